package jsonpath

import (
	"encoding/binary"
	"strings"

	"github.com/tidwall/gjson"
)

// Outline says where the root of a document lies, and each member that names alone lead to. So one scan checks
// the document for any number of paths. It is empty for a text that is not JSON.
type Outline []byte

// An outline is a record for each value, and after each those of its members. A record has these numbers.
const (
	keyStartAt = 4 * iota
	keyEndAt
	valueStartAt
	valueEndAt
	// sizeAt is the length of the record with those of its members.
	sizeAt
	recordBytes
)

const (
	maxDepth = 10_000
	invalid  = -1
)

func (o Outline) number(at int) int { return int(binary.LittleEndian.Uint32(o[at:])) }

// AppendOutline checks a document, which may nest 10,000 deep.
func AppendOutline(dst []byte, text string) []byte {
	s := scanner{text: text, records: dst}
	if s.space(s.noted(0, 0, s.space(0), 0)) != len(text) {
		return dst
	}
	return s.records
}

// Parse checks a document as AppendOutline does, and returns its root.
func Parse(text string) (Value, bool) {
	s := scanner{text: text}
	start := s.space(0)
	end := s.value(start, 0, false)
	if s.space(end) != len(text) {
		return Value{}, false
	}
	return valueOf(text[start:end]), true
}

// valueOf takes a value that is checked, with no space around it.
func valueOf(raw string) Value {
	switch {
	case raw[0] == '{' || raw[0] == '[':
		return Value{Type: gjson.JSON, Raw: raw}
	case raw[0] == '"' && strings.IndexByte(raw, '\\') < 0:
		return Value{Type: gjson.String, Raw: raw, Str: raw[1 : len(raw)-1]}
	}
	return gjson.Parse(raw)
}

// member returns the outline of the last value that has a name, as Jackson keeps, or nil.
func (o Outline) member(text, name string) (found Outline) {
	for rest := o[recordBytes:o.number(sizeAt)]; len(rest) > 0; rest = rest[rest.number(sizeAt):] {
		start, end := rest.number(keyStartAt), rest.number(keyEndAt)
		switch key := text[start+1 : end-1]; {
		// Escapes only make a key longer.
		case len(key) < len(name), key != "" && name != "" && key[0] != name[0] && key[0] != '\\':
		case key == name && strings.IndexByte(key, '\\') < 0, len(key) > len(name) && valueOf(text[start:end]).Str == name:
			found = rest
		}
	}
	return found
}

// scanner's methods take the position of a token, and return the position after it or invalid. They pass invalid on.
type scanner struct {
	text    string
	records []byte
}

// at returns 0, which no token has, outside the text.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) space(i int) int {
	for c := s.at(i); c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r'); c = s.at(i) {
		i++
	}
	return i
}

// noted is value for one that gets a record.
func (s *scanner) noted(keyStart, keyEnd, i, depth int) int {
	first := len(s.records)
	s.records = append(s.records, make([]byte, recordBytes)...)
	end := s.value(i, depth, true)
	record := s.records[first:]
	binary.LittleEndian.PutUint32(record[sizeAt:], uint32(len(record)))
	binary.LittleEndian.PutUint32(record[keyStartAt:], uint32(keyStart))
	binary.LittleEndian.PutUint32(record[keyEndAt:], uint32(keyEnd))
	binary.LittleEndian.PutUint32(record[valueStartAt:], uint32(i))
	binary.LittleEndian.PutUint32(record[valueEndAt:], uint32(end))
	return end
}

func (s *scanner) value(i, depth int, notes bool) int {
	switch s.at(i) {
	case '"':
		return s.quoted(i)
	case '{':
		return s.items(i, '}', depth+1, notes)
	case '[':
		return s.items(i, ']', depth+1, false)
	case 't':
		return s.word(i, "true")
	case 'f':
		return s.word(i, "false")
	case 'n':
		return s.word(i, "null")
	}
	return s.number(i)
}

func (s *scanner) items(i int, closing byte, depth int, notes bool) int {
	if depth > maxDepth {
		return invalid
	}
	if i = s.space(i + 1); s.at(i) == closing {
		return i + 1
	}
	for {
		keyStart, keyEnd := i, i
		if closing == '}' {
			keyEnd = s.quoted(i)
			if i = s.space(keyEnd); s.at(keyStart) != '"' || s.at(i) != ':' {
				return invalid
			}
			i = s.space(i + 1)
		}
		if notes {
			i = s.noted(keyStart, keyEnd, i, depth)
		} else {
			i = s.value(i, depth, false)
		}
		switch i = s.space(i); s.at(i) {
		case closing:
			return i + 1
		case ',':
			i = s.space(i + 1)
		default:
			return invalid
		}
	}
}

func (s *scanner) quoted(i int) int {
	for {
		switch i = nextToEscape(s.text, i+1); {
		case s.at(i) == '"':
			return i + 1
		case s.at(i) != '\\':
			return invalid
		case s.at(i+1) == 'u' && i+6 <= len(s.text) && strings.Trim(s.text[i+2:i+6], "0123456789abcdefABCDEF") == "":
			i += 5
		case strings.IndexByte(`"\/bfnrt`, s.at(i+1)) >= 0:
			i++
		default:
			return invalid
		}
	}
}

func (s *scanner) word(i int, word string) int {
	if !strings.HasPrefix(s.text[i:], word) {
		return invalid
	}
	return i + len(word)
}

func (s *scanner) number(i int) int {
	if s.at(i) == '-' {
		i++
	}
	if s.at(i) == '0' {
		i++
	} else {
		i = s.digits(i)
	}
	if s.at(i) == '.' {
		i = s.digits(i + 1)
	}
	if s.at(i)|0x20 != 'e' {
		return i
	}
	if i++; s.at(i) == '+' || s.at(i) == '-' {
		i++
	}
	return s.digits(i)
}

func (s *scanner) digits(start int) int {
	i := start
	for s.at(i)-'0' <= 9 {
		i++
	}
	if i == start {
		return invalid
	}
	return i
}
