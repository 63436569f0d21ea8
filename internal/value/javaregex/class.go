package javaregex

import (
	"cmp"
	"math"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// class is a set of characters, as ranges in any order.
type class [][2]rune

// classOf reads a class in Go's syntax.
func classOf(expression string) (set class, ok bool) {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil || parsed.Op != syntax.OpCharClass {
		return nil, false
	}
	for pair := range slices.Chunk(parsed.Rune, 2) {
		set = append(set, [2]rune(pair))
	}
	return set, true
}

func (c class) negated() (rest class) {
	slices.SortFunc(c, func(a, b [2]rune) int { return cmp.Compare(a[0], b[0]) })
	next := rune(0)
	for _, r := range c {
		if r[0] > next {
			rest = append(rest, [2]rune{next, r[0] - 1})
		}
		next = max(next, r[1]+1)
	}
	if next <= unicode.MaxRune {
		rest = append(rest, [2]rune{next, unicode.MaxRune})
	}
	return rest
}

func (c class) intersected(other class) class {
	return append(c.negated(), other.negated()...).negated()
}

// folded adds the other letter cases of the characters up to last.
func (c class) folded(last rune) class {
	const lastWithCase = 0x1e943
	all := slices.Clone(c)
	for _, span := range c {
		for r := max(span[0], 'A'); r <= min(span[1], last, lastWithCase); r++ {
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				if other <= last && (other < span[0] || other > span[1]) {
					all = append(all, [2]rune{other, other})
				}
			}
		}
	}
	return all
}

// charset is a class in the form that matching needs.
type charset struct {
	// bounds holds the first and last character of each range, in order.
	bounds []rune
	// ascii is false for every byte outside ASCII.
	ascii [256]bool
	// starts holds the bytes with which a member may start.
	starts byteSet
}

func newCharset(c class) *charset {
	set := new(charset)
	for _, span := range c.negated().negated() {
		set.bounds = append(set.bounds, span[0], span[1])
		for r := span[0]; r <= min(span[1], unicode.MaxASCII); r++ {
			set.ascii[r] = true
			set.starts.add(byte(r))
		}
		if span[1] > unicode.MaxASCII {
			set.starts.union(beyondASCII)
		}
	}
	return set
}

func (s *charset) has(r rune) bool {
	i, onBound := slices.BinarySearch(s.bounds, r)
	return onBound || i%2 == 1
}

func (s *charset) hasAllBeyondASCII() bool {
	n := len(s.bounds)
	return n > 0 && s.bounds[n-2] <= utf8.RuneSelf && s.bounds[n-1] == unicode.MaxRune
}

// take passes over up to limit members, and returns where they end and how many they are.
func (s *charset) take(text string, at, limit int) (end, taken int) {
	for {
		start, stop := at, at+min(limit-taken, len(text)-at)
		for at < stop && s.ascii[text[at]] {
			at++
		}
		if taken += at - start; at == stop || text[at] < utf8.RuneSelf {
			return at, taken
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if !s.has(r) {
			return at, taken
		}
		at, taken = at+size, taken+1
	}
}

// byteSet has a bit for each value of a byte.
type byteSet [4]uint64

var beyondASCII = byteSet{2: math.MaxUint64, 3: math.MaxUint64}

func (s *byteSet) add(b byte)      { s[b>>6] |= 1 << (b & 63) }
func (s *byteSet) has(b byte) bool { return s[b>>6]>>(b&63)&1 != 0 }

func (s *byteSet) union(other byteSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s *byteSet) overlaps(other byteSet) bool {
	return s[0]&other[0]|s[1]&other[1]|s[2]&other[2]|s[3]&other[3] != 0
}

// shorthands are ASCII only in Java, but for \h and \v.
var shorthands = map[rune]string{
	'd': `\d`, 'w': `\w`, 's': `[\t-\r ]`, 'v': `[\n-\r\x85\x{2028}\x{2029}]`,
	'h': `[ \t\xA0\x{1680}\x{180e}\x{2000}-\x{200a}\x{202f}\x{205f}\x{3000}]`,
}

var unicodeShorthands = map[rune]string{'d': `\p{Nd}`, 'w': `[\pL\pM\p{Nd}\p{Pc}]`, 's': `[\t-\r\x85\pZ]`}

var properties = map[string]string{
	"IsAlphabetic": `[\pL\p{Nl}]`, "IsLetter": `\pL`, "IsDigit": `\p{Nd}`, "IsPunctuation": `\pP`, "IsUppercase": `\p{Lu}`,
	"IsLowercase": `\p{Ll}`, "IsWhite_Space": `[\t-\r\x85\pZ]`, "IsIdeographic": `\p{Han}`, "javaLowerCase": `\p{Ll}`,
	"javaUpperCase": `\p{Lu}`, "javaLetter": `\pL`, "javaDigit": `\p{Nd}`, "javaWhitespace": `[\t-\r\x1c-\x1f\pZ]`,
	"InBasicLatin": `[\x00-\x7f]`, "InCJKUnifiedIdeographs": `[\x{4e00}-\x{9fff}]`, "InCombiningDiacriticalMarks": `[\x{300}-\x{36f}]`,
}

// property returns the class that \p{name} stands for.
func property(name string) (class, bool) {
	if expression, ok := properties[name]; ok {
		return classOf(expression)
	}
	if set, ok := classOf("[[:" + strings.ToLower(name) + ":]]"); ok {
		return set, true
	}
	if _, value, ok := strings.Cut(name, "="); ok {
		name = value
	}
	return classOf(`\p{` + strings.TrimPrefix(strings.TrimPrefix(name, "Is"), "In") + `}`)
}
