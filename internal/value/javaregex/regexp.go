// Package javaregex runs Java's regular expressions.
//
// Go's regexp has no lookaround or back references, differs from Java's in what a line and a word are, and
// is several times slower than backtracking on the short texts of a row. So a pattern is parsed to a tree,
// compiled to a program, and run by a backtracking machine.
package javaregex

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// ErrTooMuchWork says that a pattern is too large, or backtracked too often on one text. The limits count
// steps, so the answer is the same on every machine.
var ErrTooMuchWork = errors.New("a regular expression takes too many steps on one value")

// Regexp is a compiled pattern. It belongs to one goroutine.
type Regexp struct {
	machine
	// These rule out places at which no match can start.
	starts   [256]bool
	landmark landmark
	anchored bool
	// matchesNothing says that a match may take no character, and so may start at the end.
	matchesNothing bool
	// leading is the set of a run of any length with which a match starts. Where the match fails, so does any from within that run.
	leading *charset
	// runs, unless nil, spares the machine.
	runs *byteRuns
}

// Match holds the byte offsets at which each group starts and ends, or -1 for one that took no part.
type Match []int

// Group returns the part of text that a group took. Group 0 is the whole match.
func (m Match) Group(text string, group int) (string, bool) {
	if group < 0 || group >= len(m)/2 || m[2*group] < 0 {
		return "", false
	}
	return text[m[2*group]:m[2*group+1]], true
}

// Compile reads a pattern in the syntax of java.util.regex.
func Compile(pattern string) (*Regexp, error) {
	tree, groups, err := parse(pattern)
	if err != nil {
		return nil, err
	}
	p, nodes := newProgram(tree, groups), tree.inOrder()
	opening := p.openingAt(0)
	r := &Regexp{
		machine: machine{program: p, slots: make([]int, p.slots)}, matchesNothing: opening.any, runs: byteRunsOf(p),
		landmark: landmarkOf(nodes), anchored: len(nodes) > 0 && nodes[0].kind == nodeStart,
	}
	if run, _ := p.leadingRun(); run != nil && run.max == endless && !p.contextual {
		r.leading = run.set
	}
	for b := range r.starts {
		r.starts[b] = utf8.RuneStart(byte(b)) && (opening.any || opening.bytes.has(byte(b)))
	}
	return r, nil
}

// Groups returns the number of capturing groups.
func (r *Regexp) Groups() int { return r.groups }

// Literal returns the text that a pattern of only plain characters matches, and is empty for any other.
func (r *Regexp) Literal() string {
	if len(r.code) == 2 && r.code[0].op == opLiteral {
		return r.code[0].literal
	}
	return ""
}

// Find returns the first match, or nil. It is valid until the next call.
func (r *Regexp) Find(text string) (first Match, err error) {
	err = r.Each(text, 1, func(m Match) { first = m })
	return first, err
}

// Each visits up to limit matches in turn, or all where limit is negative.
func (r *Regexp) Each(text string, limit int, visit func(Match)) error {
	if r.tooLarge || len(text) >= endless {
		return ErrTooMuchWork
	}
	r.load(text)
	return r.each(limit, visit)
}

func (r *Regexp) each(limit int, visit func(Match)) error {
	match := Match(r.slots[:2*r.groups+2])
	if r.runs != nil {
		r.runs.each(r.text, limit, match, visit)
		return nil
	}
	for from := 0; limit != 0 && r.find(from, match); limit-- {
		visit(match)
		r.forget(match[1])
		if from, r.resume = match[1], match[1]; from == match[0] {
			_, size := utf8.DecodeRuneInString(r.text[from:])
			from += max(size, 1)
		}
	}
	if r.exhausted {
		return ErrTooMuchWork
	}
	return nil
}

// find fills match with the first one that starts at or after a place.
func (r *Regexp) find(from int, match Match) bool {
	for i := range match {
		match[i] = -1
	}
	text, last := r.text, len(r.text)
	if r.trail = r.trail[:0]; r.anchored {
		last = 0
	}
	for from <= last && !r.exhausted {
		until := last
		if r.landmark.text != "" && !r.anchored {
			distance := strings.Index(text[from:], r.landmark.text)
			if distance < 0 {
				return false
			}
			from, until = from+max(distance-r.landmark.reach, 0), from+distance
		}
		for ; from <= until && !r.exhausted; from++ {
			if from = r.nextStart(from, until); from > until {
				break
			}
			if end := r.run(0, from); end >= 0 {
				match[0], match[1] = from, end
				return !r.exhausted
			}
			if r.leading != nil {
				from, _ = r.leading.take(text, from, endless)
			}
		}
	}
	return false
}

// nextStart returns the first place up to a last one at which a match may start, or the place after that.
func (r *Regexp) nextStart(from, until int) int {
	text := r.text[:min(until+1, len(r.text))]
	for ; uint(from) < uint(len(text)); from++ {
		if r.starts[text[from]] {
			return from
		}
	}
	if from <= until && r.matchesNothing {
		return from
	}
	return until + 1
}
