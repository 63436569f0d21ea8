package json

import (
	"unicode/utf8"
	"unsafe"

	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/format/stops"
)

// The functions of a Parser take the position of a token and return the position after it, or
// failed. None reads past the line break that follows the record, since no token holds one.
const failed = -1

// maxDepth is the deepest nesting that is read, as in Flink.
const maxDepth = 1000

// fail records why the record cannot be read.
func (p *Parser) fail(problem *format.DataError) int {
	p.problem = problem
	return failed
}

func (p *Parser) unexpected(i int, wanted string) int {
	if i >= p.end {
		return p.fail(format.Problemf("the JSON ends where %s should follow: %s", wanted, format.Quote(p.data[p.start:p.end])).
			WithHelp("a record is one JSON object on one line"))
	}
	if text := p.data[i:p.end]; !utf8.Valid(text) {
		return p.fail(format.NotUTF8(text))
	}
	return p.fail(format.Problemf("not JSON at character %d: expected %s, found %s",
		utf8.RuneCount(p.data[p.start:i])+1, wanted, format.Quote(p.data[i:p.end])))
}

func (p *Parser) tooDeep() int {
	return p.fail(format.Problemf("the JSON is nested more than %d deep", maxDepth))
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

func isDigit(c byte) bool { return c-'0' <= 9 }

func (p *Parser) skipSpace(i int) int {
	for c := p.byteAt(i); c == ' ' || c < ' ' && i < p.end && isSpace(c); c = p.byteAt(i) {
		i++
	}
	return i
}

// Skip checks the value at i and returns its end, or a negative number.
func (p *Parser) Skip(i int) int {
	// closing is the bracket that ends the innermost open value, or 0. p.open has those around it.
	var closing byte
	for p.open = p.open[:0]; ; {
		if closing == '}' {
			if i = p.skipKey(i); i < 0 {
				return failed
			}
		}
		switch c := p.byteAt(i); c {
		case '"':
			if i = p.stops.Next(i + 1); p.byteAt(i) == '"' {
				i++
			} else {
				i = p.skipRestOfString(i)
			}
		case '{', '[':
			if p.depth+len(p.open) >= maxDepth {
				return p.tooDeep()
			}
			if i = p.skipSpace(i + 1); p.byteAt(i) != c+('}'-'{') {
				p.open, closing = append(p.open, closing), c+('}'-'{')
				continue
			}
			i++
		case 't':
			i = p.scanWord(i, "true")
		case 'f':
			i = p.scanWord(i, "false")
		case 'n':
			i = p.scanWord(i, "null")
		default:
			i = p.scanNumber(i)
		}
		for {
			if i < 0 || closing == 0 {
				return i
			}
			if i = p.skipSpace(i); p.byteAt(i) != closing {
				break
			}
			last := len(p.open) - 1
			i, closing, p.open = i+1, p.open[last], p.open[:last]
		}
		if p.byteAt(i) != ',' {
			return p.unexpected(i, "',' or '"+string(closing)+"'")
		}
		i = p.skipSpace(i + 1)
	}
}

func (p *Parser) skipKey(i int) (value int) {
	if end := p.stops.Next(i + 1); p.byteAt(i) == '"' && p.byteAt(end) == '"' && p.byteAt(end+1) == ':' {
		return p.skipSpace(end + 2)
	}
	_, value = p.scanKey(i)
	return value
}

// Members visits the members of the object at i. visit returns the end of the value, as Skip does.
// The key is valid until visit reads on.
func (p *Parser) Members(i int, visit func(key []byte, value int) int) int {
	return p.sequence(i, '{', '}', func(i int) int {
		key, value := p.scanKey(i)
		if value < 0 {
			return failed
		}
		return visit(key, value)
	})
}

// Elements visits the elements of the array at i. visit returns the end of the element, as Skip does.
func (p *Parser) Elements(i int, visit func(element int) int) int {
	return p.sequence(i, '[', ']', visit)
}

func (p *Parser) sequence(i int, opening, closing byte, item func(int) int) int {
	if p.data[i] != opening {
		return p.unexpected(i, "'"+string(opening)+"'")
	}
	if p.depth++; p.depth > maxDepth {
		return p.tooDeep()
	}
	i = p.skipSpace(i + 1)
	for first := true; p.data[i] != closing; first = false {
		if !first {
			if p.data[i] != ',' {
				return p.unexpected(i, "',' or '"+string(closing)+"'")
			}
			i = p.skipSpace(i + 1)
		}
		if i = item(i); i < 0 {
			return failed
		}
		i = p.skipSpace(i)
	}
	p.depth--
	return i + 1
}

// scanKey reads a key and its colon, and returns where the value starts.
func (p *Parser) scanKey(i int) (key []byte, value int) {
	if p.data[i] != '"' {
		return nil, p.unexpected(i, "a key in double quotes")
	}
	if key, i = p.Text(i); i < 0 {
		return nil, failed
	}
	if i = p.skipSpace(i); p.data[i] != ':' {
		return nil, p.unexpected(i, "':'")
	}
	return key, p.skipSpace(i + 1)
}

// Text returns the content of the string at i, or any other value as written, and its end. The text
// is valid until the next call.
func (p *Parser) Text(i int) (text []byte, end int) {
	if p.data[i] != '"' {
		if end = p.Skip(i); end < 0 {
			return nil, failed
		}
		return p.data[i:end], end
	}
	if end = p.stops.Next(i + 1); p.data[end] == '"' {
		return p.data[i+1 : end], end + 1
	}
	p.scratch, end = p.appendString(p.scratch[:0], i)
	return p.scratch, end
}

// IsNull reports whether the checked value at i is null.
func (p *Parser) IsNull(i int) bool { return p.data[i] == 'n' }

func (p *Parser) scanWord(i int, word string) int {
	if string(p.data[i:i+len(word)]) != word {
		return p.unexpected(i, "a value")
	}
	return i + len(word)
}

func (p *Parser) scanNumber(i int) int {
	if p.data[i] == '-' {
		i++
	}
	if p.data[i] == '0' {
		i++
	} else if i = p.scanDigits(i, "a value"); i < 0 {
		return failed
	}
	if p.data[i] == '.' {
		if i = p.scanDigits(i+1, "a digit"); i < 0 {
			return failed
		}
	}
	if p.data[i]|0x20 != 'e' {
		return i
	}
	if i++; p.data[i] == '+' || p.data[i] == '-' {
		i++
	}
	return p.scanDigits(i, "a digit")
}

// isWholeNumber reports whether a minus, digits and a point are a number as JSON has it, and all of that number.
func (p *Parser) isWholeNumber(start, end int) bool {
	if p.byteAt(start) == '-' {
		start++
	}
	first := p.byteAt(start)
	return isDigit(first) && (first != '0' || !isDigit(p.byteAt(start+1))) && isDigit(p.byteAt(end-1)) && p.byteAt(end)|0x20 != 'e'
}

func (p *Parser) scanDigits(i int, wanted string) int {
	if !isDigit(p.data[i]) {
		return p.unexpected(i, wanted)
	}
	for size := 8; size == 8; i += size {
		size = stops.CountDigits(load(unsafe.Pointer(unsafe.SliceData(p.data)), i) ^ stops.LowBits*'0')
	}
	return i
}
