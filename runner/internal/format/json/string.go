package json

import (
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/format"
)

// readString reads the string at i into a row. One without escapes is not copied.
func (p *Parser) readString(v *vec.Vector, row, i int) int {
	end := p.stops.Next(i + 1)
	for p.byteAt(end) >= utf8.RuneSelf {
		if end = p.skipBeyondASCII(end); end < 0 {
			return failed
		}
		end = p.stops.Next(end)
	}
	if p.byteAt(end) == '"' {
		format.SetSpan(v, row, i+1, end)
		return end + 1
	}
	text, end := p.appendString(p.rows.Data, i)
	p.rows.SetAppended(v, row, text)
	return end
}

// appendString decodes the string at i, and returns its end as Skip does.
func (p *Parser) appendString(dst []byte, i int) (_ []byte, end int) {
	for i++; ; {
		stop := p.stops.Next(i)
		dst = format.AppendPadded(dst, p.data[i:stop])
		switch c, plain := p.byteAt(stop), unescaped[p.byteAt(stop+1)]; {
		case c == '\\' && plain != 0:
			dst, i = append(dst, plain), stop+2
		case c == '"':
			return dst, stop + 1
		default:
			if dst, i = p.appendUnits(dst, stop); i > stop {
				continue
			}
			if i = p.skipSpecial(stop); i < 0 {
				return dst, failed
			}
			dst = append(dst, p.data[stop:i]...)
		}
	}
}

// skipRestOfString checks a string from one of its stops on.
func (p *Parser) skipRestOfString(i int) int {
	for ; p.byteAt(i) != '"'; i = p.stops.Next(i) {
		if p.byteAt(i) == '\\' && unescaped[p.byteAt(i+1)] != 0 {
			i += 2
		} else if i = p.skipSpecial(i); i < 0 {
			return failed
		}
	}
	return i + 1
}

// skipSpecial checks a stop in a string that is neither its end nor an escape of one letter.
func (p *Parser) skipSpecial(i int) int {
	switch c := p.data[i]; {
	case c >= utf8.RuneSelf:
		return p.skipBeyondASCII(i)
	case c != '\\':
		return p.unexpected(i, "the string's closing quote")
	case escapedUnit(p.data[i:]) < 0:
		return p.unexpected(i, `an escape such as \n, \\ or \u00e9`)
	}
	return i + unitEscapeSize
}

func (p *Parser) skipBeyondASCII(i int) int {
	for p.data[i] >= utf8.RuneSelf {
		_, size := utf8.DecodeRune(p.data[i:])
		if size == 1 {
			return p.unexpected(i, "UTF-8")
		}
		i += size
	}
	return i
}

// unescaped has the character for each letter that may follow a backslash.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

const unitEscapeSize = len(`\u0000`)

// escapedUnit returns the UTF-16 unit whose escape starts a text, or -1. The padding after a record keeps the text long enough.
func escapedUnit(text []byte) rune {
	text = text[:unitEscapeSize]
	if text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	return max(digitValues[text[2]]<<12|digitValues[text[3]]<<8|digitValues[text[4]]<<4|digitValues[text[5]], -1)
}

// digitValues has -1 for a byte that is no hexadecimal digit.
var digitValues = func() (values [256]rune) {
	for b := range values {
		values[b] = -1
	}
	for value, digit := range "0123456789abcdef" {
		values[digit], values[unicode.ToUpper(digit)] = rune(value), rune(value)
	}
	return values
}()

// appendUnits decodes the escapes of UTF-16 units from i on. Half a surrogate pair becomes U+FFFD.
func (p *Parser) appendUnits(dst []byte, i int) (_ []byte, end int) {
	for r := escapedUnit(p.data[i:]); r >= 0; r = escapedUnit(p.data[i:]) {
		if i += unitEscapeSize; utf16.IsSurrogate(r) {
			if r = utf16.DecodeRune(r, escapedUnit(p.data[i:])); r != utf8.RuneError {
				i += unitEscapeSize
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst, i
}
