package json

import (
	"encoding/hex"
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
			if i = p.skipSpecial(stop); i < 0 {
				return dst, failed
			}
			if c == '\\' {
				dst, i = p.appendUnit(dst, stop)
			} else {
				dst = append(dst, p.data[stop:i]...)
			}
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
	var unit [2]byte
	if text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	if _, err := hex.Decode(unit[:], text[2:unitEscapeSize]); err != nil {
		return -1
	}
	return rune(unit[0])<<8 | rune(unit[1])
}

// appendUnit decodes a checked escape, or the two of a surrogate pair. Half a pair becomes U+FFFD.
func (p *Parser) appendUnit(dst []byte, i int) (_ []byte, end int) {
	r, end := escapedUnit(p.data[i:]), i+unitEscapeSize
	if whole := utf16.DecodeRune(r, escapedUnit(p.data[end:])); whole != utf8.RuneError {
		r, end = whole, end+unitEscapeSize
	}
	return utf8.AppendRune(dst, r), end
}
