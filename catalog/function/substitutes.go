package function

import (
	"slices"
	"strings"
	"unicode/utf8"
)

func translate(Call) func(*cursor) {
	var table substitutes
	return func(c *cursor) {
		if c.isNull(0) || c.isNull(1) {
			copyFirst(c)
			return
		}
		data, text, from, to := c.buffer(), c.text(0), c.text(1), ""
		if !c.isNull(2) {
			to = c.text(2)
		}
		if isASCII(text) && table.load(from, to) {
			c.setAppended(table.appendTranslated(data, text))
			return
		}
		for _, r := range text {
			if at := strings.IndexRune(from, r); at >= 0 {
				data = append(data, firstCharacters(afterCharacters(to, length(from[:at])), 1)...)
			} else {
				data = utf8.AppendRune(data, r)
			}
		}
		c.setAppended(data)
	}
}

// substitutes has what TRANSLATE makes of each character of ASCII, for the arguments that it last had.
type substitutes struct {
	from, to string
	changes  [utf8.RuneSelf]substitute
}

// substitute is zero for a character that stays.
type substitute struct{ flips, drops byte }

// load reports whether the arguments are ASCII too.
func (s *substitutes) load(from, to string) bool {
	if from == s.from && to == s.to {
		return true
	} else if !isASCII(from) || !isASCII(to) {
		return false
	}
	*s = substitutes{from: strings.Clone(from), to: strings.Clone(to)}
	for i, c := range slices.Backward([]byte(from)) {
		if s.changes[c] = (substitute{drops: 1}); i < len(to) {
			s.changes[c] = substitute{flips: c ^ to[i]}
		}
	}
	return true
}

func (s *substitutes) appendTranslated(dst []byte, text string) []byte {
	end := len(dst)
	dst = append(dst, text...)
	for _, c := range []byte(text) {
		change := s.changes[c%utf8.RuneSelf]
		dst[end] = c ^ change.flips
		end += 1 - int(change.drops)
	}
	return dst[:end]
}
