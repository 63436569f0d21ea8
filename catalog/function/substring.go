package function

import (
	"math"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

const substringSignature = "text STRING, start INTEGER, length INTEGER?"

// The string functions that have syntax of their own.
var (
	Substring = &Definition{
		Name: "SUBSTRING", Signature: substringSignature, Returns: nullably(firstVarying), Bind: eachRow(substring),
		Usage:   "SUBSTRING(text FROM start [FOR length]) | SUBSTRING(text, start [, length])",
		Doc:     "A part of the text. The start counts from 1, or from the end where negative.",
		Example: Example{"SUBSTRING('hello' FROM 2 FOR 3)", "ell"},
	}
	Overlay = &Definition{
		Name: "OVERLAY", Signature: "text STRING, replacement STRING, start INTEGER, length INTEGER?", Bind: eachRow(overlay),
		Returns: strictly(func(args []Argument) types.Type { return varying(joinedType(args)) }),
		Usage:   "OVERLAY(text PLACING replacement FROM start [FOR length])",
		Example: Example{"OVERLAY('hello' PLACING 'EY' FROM 2 FOR 3)", "hEYo"},
		Doc:     "The text with a part replaced, by default one as long as the replacement. A negative length replaces the rest.",
	}
	Trim = &Definition{
		Name: "TRIM", Signature: "side KEYWORD, characters STRING, text STRING",
		Returns: strictly(func(args []Argument) types.Type { return varying(args[2].Type) }),
		Bind: prepared(func(call Call) func(*cursor) {
			trim := trimmer(call.Arguments[0].keyword())
			return func(c *cursor) { c.setText(trim(c.text(2), c.text(1))) }
		}),
		Usage:   "TRIM([BOTH or LEADING or TRAILING] [characters] [FROM] text)",
		Example: Example{"TRIM(LEADING '0' FROM '0070')", "70"},
		Doc:     "The text without the characters, by default spaces, at its ends.",
	}
)

func substringFunctions() []*Definition {
	btrim := trimFunction("BTRIM", "BOTH", "Trims both ends, by default of spaces.", Example{"BTRIM('xyaxy', 'yx')", "a"})
	btrim.Instead = "write TRIM(BOTH characters FROM text)"
	btrim.Flink, btrim.Returns, btrim.TakesBareNull = since22, strict(types.String), true
	return []*Definition{Substring, {
		Name: "SUBSTR", Signature: substringSignature, Returns: nullably(firstVarying), Bind: eachRow(substring),
		Doc: "The same as SUBSTRING.", Example: Example{"SUBSTR('hello', -2)", "lo"},
	}, {
		Name: "LEFT", Signature: "text STRING, length INTEGER", Returns: nullably(firstVarying),
		Bind: eachRow(func(c *cursor) { c.setText(firstCharacters(c.text(0), c.int(1))) }),
		Doc:  "The first characters.", Example: Example{"LEFT('hello', 2)", "he"},
	}, {
		Name: "RIGHT", Signature: "text STRING, length INTEGER", Returns: nullably(firstVarying),
		Bind: eachRow(func(c *cursor) { c.setText(afterCharacters(c.text(0), length(c.text(0))-max(c.int(1), 0))) }),
		Doc:  "The last characters.", Example: Example{"RIGHT('hello', 2)", "lo"},
	}, Overlay, Trim, btrim,
		trimFunction("LTRIM", "LEADING", "Trims the start, by default of spaces.", Example{"LTRIM('  a')", "a"}),
		trimFunction("RTRIM", "TRAILING", "Trims the end, by default of spaces.", Example{"RTRIM('1.500', '0')", "1.5"}),
		{
			Name:      "SPLIT_INDEX",
			Signature: "text STRING, separator STRING, index INTEGER | text STRING, code INTEGER, index INTEGER",
			Returns:   exactly(types.String), Bind: prepared(splitIndex),
			Doc:     "The part between separators at an index, counted from 0, or NULL. A code is that of a character, from 1 to 255.",
			Example: Example{"SPLIT_INDEX('a/b/c', '/', 1)", "b"},
		}, {
			Name: "SPLIT", TakesBareNull: true, Signature: "text STRING, separator STRING",
			Returns: strict(types.Array(types.String)),
			Bind:    eachRow(split), Example: Example{"SPLIT('a,,b', ',')", "[a, , b]"},
			Doc: "The parts between separators. An empty separator gives the characters.",
		}}
}

func substring(c *cursor) {
	text, start, wanted := c.text(0), c.int(1), c.intOr(2, math.MaxInt64)
	skip := max(start-1, 0)
	if start < 0 {
		if skip = length(text) + start; skip < 0 {
			text = ""
		}
	}
	c.setTextIf(firstCharacters(afterCharacters(text, skip), wanted), wanted >= 0)
}

func overlay(c *cursor) {
	text, replacement, start := c.text(0), c.text(1), c.int(2)
	if start < 1 || start > length(text) {
		c.setText(text)
		return
	}
	head := firstCharacters(text, start-1)
	var tail string
	if replaced := c.intOr(3, length(replacement)); replaced >= 0 {
		tail = afterCharacters(text[len(head):], replaced)
	}
	c.setAppended(append(append(append(c.buffer(), head...), replacement...), tail...))
}

func trimmer(side string) func(text, characters string) string {
	switch side {
	case "LEADING":
		return strings.TrimLeft
	case "TRAILING":
		return strings.TrimRight
	}
	return strings.Trim
}

func trimFunction(name, side, doc string, example Example) *Definition {
	trim := trimmer(side)
	return &Definition{
		Name: name, Signature: "text STRING, characters STRING?", Returns: strictly(firstVarying),
		Bind: eachRow(func(c *cursor) { c.setText(trim(c.text(0), c.textOr(1, " "))) }), Doc: doc, Example: example,
	}
}

func splitIndex(call Call) func(*cursor) {
	if call.Arguments[1].Type.IsInteger() {
		return func(c *cursor) {
			part, ok := partAt(c.text(0), string(rune(c.int(1))), c.int(2))
			c.setTextIf(part, ok && c.int(1) >= 1 && c.int(1) <= math.MaxUint8)
		}
	}
	return func(c *cursor) { c.setTextIf(partAt(c.text(0), c.text(1), c.int(2))) }
}

// partAt takes an empty separator for any one white space.
func partAt(text, separator string, index int64) (string, bool) {
	if text == "" || index < 0 {
		return "", false
	}
	if len(separator) == 1 {
		text, index = skipSeparators(text, separator[0], index)
		if rest, left := skipSeparators(text, separator[0], 1); index == 0 && left == 0 {
			return text[:len(text)-len(rest)-1], true
		}
	}
	for ; ; index-- {
		at, size := strings.Index(text, separator), len(separator)
		if separator == "" {
			at = strings.IndexFunc(text, unicode.IsSpace)
			_, size = utf8.DecodeRuneInString(text[max(at, 0):])
		}
		switch {
		case at < 0:
			return text, index == 0
		case index == 0:
			return text[:at], true
		}
		text = text[at+size:]
	}
}

// skipSeparators passes over up to n separators, eight bytes at a time, and returns how many are left to pass.
func skipSeparators(text string, separator byte, n int64) (rest string, left int64) {
	for ; n > 0 && len(text) >= wordBytes; text = text[wordBytes:] {
		differing := firstWord(text) ^ everyByte*uint64(separator)
		found := ^(differing&^highBits + ^uint64(highBits) | differing) & highBits
		for ; found != 0; found &= found - 1 {
			if n--; n == 0 {
				return text[bits.TrailingZeros64(found)/8+1:], 0
			}
		}
	}
	return text, n
}

func split(c *cursor) {
	c.buildArray(func(parts *vec.Vector) {
		if c.text(0) == "" {
			return
		}
		for part := range strings.SplitSeq(c.text(0), c.text(1)) {
			parts.SetText(parts.Grow(), part)
		}
	})
}
