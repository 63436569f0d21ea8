package function

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/value/javatext"
)

// Concat is the operator that joins two strings.
var Concat = &Definition{
	Name: "||", Syntax: SyntaxBinary, Signature: "a STRING, b STRING", Returns: strictly(joinedType),
	Bind: eachRow(concat), Doc: "One string after the other.", Example: Example{"'a' || 'b'", "ab"},
}

func stringFunctions() []*Definition {
	return []*Definition{Concat, {
		Name: "CONCAT", Signature: "text STRING, text STRING...", Returns: strict(types.String), Bind: eachRow(concat),
		Doc: "The strings joined, or NULL if any is NULL.", Example: Example{"CONCAT('a', 'b', 'c')", "abc"},
	}, {
		Name: "CONCAT_WS", SeesNulls: true, Signature: "separator STRING, text STRING...", Returns: strict(types.String),
		Bind: eachRow(concatWithSeparator), Doc: "The strings that are not NULL, with the separator between them.",
		Example: Example{"CONCAT_WS('-', 'a', CAST(NULL AS STRING), 'c')", "a-c"},
	}, {
		Name: "CHAR_LENGTH", Aliases: []string{"CHARACTER_LENGTH"}, Signature: "text STRING", Returns: strict(types.Int),
		Bind: eachRow(func(c *cursor) { c.setInt(length(c.text(0))) }),
		Doc:  "The number of characters.", Example: Example{"CHAR_LENGTH('café')", "4"},
	}, {
		Name: "UPPER", Signature: "text STRING", Returns: derived(first), Bind: changeCase('a', unicode.ToUpper, cases.Upper),
		Doc: "The text in upper case.", Example: Example{"UPPER('Straße')", "STRASSE"},
	}, {
		Name: "LOWER", Signature: "text STRING", Returns: derived(first), Bind: changeCase('A', unicode.ToLower, cases.Lower),
		Doc: "The text in lower case.", Example: Example{"LOWER('ÉCOLE')", "école"},
	}, {
		Name: "INITCAP", Signature: "text STRING", Returns: derived(first), Bind: eachRow(initialCapitals),
		Doc:     "Each run of ASCII letters and digits with only its first in upper case.",
		Example: Example{"INITCAP('jean-LUC')", "Jean-Luc"},
	}, {
		Name: "LPAD", Signature: "text STRING, length INTEGER, fill STRING", Returns: strict(types.String), Bind: pad(true),
		Doc: "The text padded on the left, or truncated, to a length.", Example: Example{"LPAD('7', 3, '0')", "007"},
	}, {
		Name: "RPAD", Signature: "text STRING, length INTEGER, fill STRING", Returns: strict(types.String), Bind: pad(false),
		Doc: "The text padded on the right, or truncated, to a length.", Example: Example{"RPAD('a', 4, '.-')", "a.-."},
	}, {
		Name: "REPEAT", Signature: "text STRING, times INTEGER", Returns: strict(types.String),
		Bind: eachRow(func(c *cursor) {
			if c.hasRoomFor(c.int(1), c.text(0)) {
				c.setAppended(appendRepeated(c.buffer(), c.text(0), c.int(1)))
			}
		}),
		Doc: "The text a number of times.", Example: Example{"REPEAT('ab', 2)", "abab"},
	}, {
		Name: "REVERSE", Signature: "text STRING", Returns: exactly(types.String), Bind: eachRow(reverse),
		Doc: "The characters in reverse order.", Example: Example{"REVERSE('café')", "éfac"},
	}, {
		Name: "TRANSLATE3", Flink: since22, Aliases: []string{"TRANSLATE"}, SeesNulls: true, TakesBareNull: true,
		Instead:   "write a REPLACE for each character",
		Signature: "text STRING, from STRING, to STRING", Usage: "TRANSLATE(text STRING, from STRING, to STRING)",
		Returns: derived(func(args []Argument) types.Type { return strictResult(types.String, args[:1]).Result }),
		Bind:    prepared(translate), Example: Example{"TRANSLATE('1.2-3', '.-', ',')", "1,23"},
		Doc: "Replaces each character of from with the one at its place in to, or removes it.",
	}, {
		Name: "ASCII", Signature: "text STRING", Returns: strict(types.Int),
		Bind: eachRow(func(c *cursor) {
			r, _ := utf8.DecodeRuneInString(cmp.Or(c.text(0), "\x00"))
			c.setInt(int64(r))
		}),
		Doc: "The code of the first character, or 0.", Example: Example{"ASCII('Abc')", "65"},
	}, {
		Name: "CHR", Signature: "code INTEGER", Returns: exactly(types.String),
		Bind: eachRow(func(c *cursor) {
			if c.setText(""); c.int(0) >= 0 {
				c.setAppended(utf8.AppendRune(c.buffer(), rune(c.int(0)%256)))
			}
		}),
		Doc: "The character with the code modulo 256. A negative code gives the empty string.", Example: Example{"CHR(97)", "a"},
	}, {
		Name: "ELT", Flink: since22, SeesNulls: true, TakesBareNull: true,
		Instead:   "write CASE index WHEN 1 THEN ... END",
		Signature: "index INTEGER, text STRING, text STRING... | index INTEGER, bytes BYTES, bytes BYTES...",
		Returns: func(args []Argument) (Inference, error) {
			if _, index, _ := args[0].constant(); index < 0 {
				return Inference{}, refusef("the index of ELT counts from 1")
			}
			common, _ := commonArgument(args[1:])
			return Inference{Result: common.AsNullable()}, nil
		},
		Bind: eachRow(func(c *cursor) {
			if index := c.int(0); c.isNull(0) || index < 1 || index >= int64(len(c.args)) {
				c.setNull()
			} else {
				c.out.Set(c.row, c.args[index], c.row)
			}
		}),
		Doc: "The string at an index, counted from 1.", Example: Example{"ELT(2, 'a', 'b')", "b"},
	}, {
		Name: "PRINTF", Flink: since22, SeesNulls: true, TakesBareNull: true, Signature: "format STRING, value ANY/NULL...",
		Instead: "write CONCAT, with CAST and LPAD",
		Returns: exactly(types.String), Bind: prepared(printf),
		Example: Example{"PRINTF('%s: %,d', 'total', 12000)", "total: 12,000"},
		Doc:     "Formats as Java's String.format does, or gives NULL where the values do not suit the format.",
	}, {
		Name: "CURRENT_DATABASE", Volatile: true, Returns: strict(types.String),
		Bind: eachRow(func(c *cursor) { c.setText("default_database") }),
		Doc:  "The name of the current database.", Example: Example{"CURRENT_DATABASE()", "default_database"},
	},
		textTest("IS_DIGIT", types.Type.IsInteger, consistsOf(unicode.IsDigit), "Whether there are only digits.",
			Example{"IS_DIGIT('-7')", "FALSE"}),
		textTest("IS_ALPHA", kindIs(), consistsOf(unicode.IsLetter), "Whether there are only letters.",
			Example{"IS_ALPHA('café')", "TRUE"}),
		textTest("IS_DECIMAL", types.Type.IsNumeric, isNumeral, "Whether the text is a number.",
			Example{"IS_DECIMAL('-1.5e3')", "TRUE"}),
	}
}

func joinedType(args []Argument) types.Type {
	a, b := args[0].Type, args[1].Type
	if a.Precision = min(a.Precision+b.Precision, types.MaxLength); a.Kind != b.Kind || a.Precision == types.MaxLength {
		return varying(a)
	}
	return a
}

func concat(c *cursor) {
	data := c.buffer()
	for i := range c.args {
		data = append(data, c.text(i)...)
	}
	c.setAppended(data)
}

func concatWithSeparator(c *cursor) {
	if c.isNull(0) {
		c.setNull()
		return
	}
	data, separator := c.buffer(), ""
	for i := 1; i < len(c.args); i++ {
		if !c.isNull(i) {
			data, separator = append(append(data, separator...), c.text(i)...), c.text(0)
		}
	}
	c.setAppended(data)
}

func initialCapitals(c *cursor) {
	c.setText(c.text(0))
	changed, inWord := c.out.Bytes(c.row), false
	for i, b := range changed {
		letter := (b|0x20)-'a' < 26
		if letter && inWord {
			changed[i] = b | 0x20
		} else if letter {
			changed[i] = b &^ 0x20
		}
		inWord = letter || b-'0' <= 9
	}
}

func appendRepeated(dst []byte, text string, times int64) []byte {
	for ; times > 0 && text != ""; times-- {
		dst = append(dst, text...)
	}
	return dst
}

func pad(left bool) binder {
	return eachRow(func(c *cursor) {
		text, wanted, fill := c.text(0), c.int(1), c.text(2)
		if wanted < 0 || fill == "" {
			c.setNull()
			return
		}
		before, after, missing := firstCharacters(text, wanted), "", max(wanted-length(text), 0)
		if left {
			before, after = after, before
		}
		if copies := missing / length(fill); c.hasRoomFor(copies, fill) {
			data := appendRepeated(append(c.buffer(), before...), fill, copies)
			c.setAppended(append(append(data, firstCharacters(fill, missing%length(fill))...), after...))
		}
	})
}

// reverse turns all bytes round, and then those of each character back.
func reverse(c *cursor) {
	c.setText(c.text(0))
	reversed := c.out.Bytes(c.row)
	if slices.Reverse(reversed); isASCII(c.text(0)) {
		return
	}
	start := 0
	for i, b := range reversed {
		if utf8.RuneStart(b) {
			slices.Reverse(reversed[start : i+1])
			start = i + 1
		}
	}
}

// textTest defines a test that is never NULL, and that a number passes or fails by its type.
func textTest(name string, numberPasses func(types.Type) bool, passes func(string) bool, doc string, example Example) *Definition {
	return &Definition{
		Name: name, SeesNulls: true, Signature: "text STRING | number NUMERIC", Returns: exactly(types.Boolean.AsNotNull()),
		Bind: prepared(func(call Call) func(*cursor) {
			t := call.Arguments[0].Type
			return func(c *cursor) { c.setBool(!c.isNull(0) && (numberPasses(t) || t.IsText() && passes(c.text(0)))) }
		}),
		Doc: doc, Example: example,
	}
}

func consistsOf(is func(rune) bool) func(string) bool {
	return func(text string) bool { return text != "" && strings.TrimFunc(text, is) == "" }
}

func isNumeral(text string) bool {
	_, ok := javatext.ParseFloat(text, 64)
	return ok
}
