// Package jsonpath selects from JSON documents and writes them again, as Flink's JSON functions do.
package jsonpath

import (
	"errors"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Value is a part of a document. The zero Value is JSON's null.
type Value = gjson.Result

// ErrSyntax says that a text is not a path.
var ErrSyntax = errors.New("not a valid JSON path")

// Path is a compiled path such as "lax $.lines[0].sku".
type Path struct {
	// Lax makes an empty result of what a strict path takes for an error.
	Lax   bool
	steps []step
}

// step selects from an object or an array in one way: by whichever of its fields is set.
type step struct {
	names    []string
	indexes  []int
	slice    *[2]int
	filter   *filter
	wildcard bool
	length   bool
	// deep applies the step at every depth.
	deep bool
}

// isDefinite reports whether the step gives one value, and not a list of those that it finds.
func (s *step) isDefinite() bool {
	return !s.deep && (s.names != nil || len(s.indexes) == 1 || s.length)
}

// Compile reads a path. One with no mode is strict.
func Compile(text string) (*Path, error) {
	p := new(Path)
	text = strings.TrimSpace(text)
	if mode, rest, _ := strings.Cut(text, " "); strings.EqualFold(mode, "lax") || strings.EqualFold(mode, "strict") {
		p.Lax, text = strings.EqualFold(mode, "lax"), strings.TrimSpace(rest)
	}
	if text == "" {
		return p, ErrSyntax
	}
	if text[0] != '$' && text[0] != '@' {
		text = "$." + text
	}
	for rest := text[1:]; rest != ""; {
		s, after, ok := cutStep(rest)
		if !ok {
			return p, ErrSyntax
		}
		p.steps, rest = append(p.steps, s), after
	}
	return p, nil
}

func cutStep(text string) (s step, rest string, ok bool) {
	text, dotted := strings.CutPrefix(text, ".")
	text, s.deep = strings.CutPrefix(text, ".")
	if strings.HasPrefix(text, "[") {
		end := indexOutside(text[1:], "]")
		if end < 0 {
			return s, "", false
		}
		ok = s.readSubscript(strings.TrimSpace(text[1 : 1+end]))
		return s, text[end+2:], ok
	}
	name := text[:strings.IndexAny(text+".", ".[")]
	switch name {
	case "*":
		s.wildcard = true
	case "length()", "size()":
		s.length = true
	default:
		s.names = []string{name}
	}
	return s, text[len(name):], dotted && name != "" && (s.length || !strings.ContainsAny(name, " ("))
}

// indexOutside finds the first token that is not within quotes, brackets or parentheses.
func indexOutside(text, token string) int {
	var quote byte
	for i, depth := 0, 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case depth == 0 && strings.HasPrefix(text[i:], token):
			return i
		case c == '\'' || c == '"':
			quote = c
		case c == '[' || c == '(':
			depth++
		case c == ']' || c == ')':
			depth--
		}
	}
	return -1
}

func cutOutside(text, token string) (before, after string, found bool) {
	if i := indexOutside(text, token); i >= 0 {
		return strings.TrimSpace(text[:i]), strings.TrimSpace(text[i+len(token):]), true
	}
	return text, "", false
}

func (s *step) readSubscript(text string) (ok bool) {
	if condition, isFilter := strings.CutPrefix(text, "?"); isFilter {
		s.filter = compileFilter(strings.TrimSpace(condition))
		return s.filter != nil
	}
	if from, to, isSlice := cutOutside(text, ":"); isSlice {
		start, startOK := indexOr(from, 0)
		end, endOK := indexOr(to, int(^uint(0)>>1))
		s.slice = &[2]int{start, end}
		return startOK && endOK
	}
	s.wildcard = text == "*"
	for more := !s.wildcard; more; {
		var item string
		item, text, more = cutOutside(text, ",")
		if name, isName := unquote(item); isName {
			s.names = append(s.names, name)
		} else if index, err := strconv.Atoi(item); err == nil {
			s.indexes = append(s.indexes, index)
		} else {
			return false
		}
	}
	return s.names == nil || s.indexes == nil
}

func indexOr(text string, absent int) (int, bool) {
	if text == "" {
		return absent, true
	}
	n, err := strconv.Atoi(text)
	return n, err == nil
}

func unquote(text string) (string, bool) {
	if len(text) < 2 || text[0] != text[len(text)-1] || text[0] != '\'' && text[0] != '"' {
		return "", false
	}
	return strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`).Replace(text[1 : len(text)-1]), true
}
