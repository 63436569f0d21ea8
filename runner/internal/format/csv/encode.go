package csv

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/format/scalar"
)

func encoding(spec format.EncodeSpec) format.Encoding {
	e := encoder{dialect: readDialect(spec.Options), options: spec.Options}
	e.style.PlainDecimals = !specs.CSVScientific.GetOr(spec.Options, !spec.Messages) // Flink applies the default only to files.
	delimiter, _ := utf8.DecodeRune(e.delimiter)
	e.lastQuoted = max(delimiter, rune(e.quote), '\r')
	e.numbersAreBare = !bytes.ContainsAny(e.delimiter, "0123456789.+-ENaInfity")
	e.timesAreQuoted = e.quote == '"' && !strings.ContainsRune("0123456789.+-: ", rune(e.escape))
	for c := range e.copies {
		if e.copies[c] = 1; c == e.quote || c == e.escape {
			e.copies[c] = 2
		}
	}
	return format.Encoding{NewEncoder: func() format.Encoder {
		e := e
		return e.appendRow
	}}
}

const longestUnquoted = 24

type encoder struct {
	dialect
	options format.Options
	style   scalar.Writer
	text    []byte
	// lastQuoted is the last character for which, as for all before it, a cell is quoted.
	lastQuoted rune
	// numbersAreBare says that no number can hold the delimiter.
	numbersAreBare bool
	// timesAreQuoted says that a timestamp needs quotes, for its space, and nothing more.
	timesAreQuoted bool
	// copies has how often each byte is written between quotes.
	copies [256]uint8
}

func (e *encoder) appendRow(dst []byte, columns []*vec.Vector, row int, _ types.RowKind) (_ []byte, err error) {
	start := len(dst)
	for i, v := range columns {
		if i > 0 && len(e.delimiter) == 1 {
			dst = append(dst, e.delimiter[0])
		} else if i > 0 {
			dst = append(dst, e.delimiter...)
		}
		if dst, err = e.appendCell(dst, v, row); err != nil {
			return dst, err
		}
	}
	if delimiters := len(columns) - 1; delimiters > 0 && len(dst)-start == delimiters*len(e.delimiter) && e.quote != absent {
		// Bare delimiters would be read as an empty row, and skipped.
		dst = append(append(dst[:start], byte(e.quote), byte(e.quote)), bytes.Repeat(e.delimiter, delimiters)...)
	}
	return dst, nil
}

func (e *encoder) appendCell(dst []byte, v *vec.Vector, row int) ([]byte, error) {
	switch kind := v.Type.Kind; {
	case v.IsNull(row):
		return append(dst, e.null...), nil
	case kind.IsText():
		return e.appendText(dst, v.Bytes(row))
	case kind.IsNumeric() && e.numbersAreBare:
		return e.style.Style.Append(dst, v, row), nil
	case kind == types.KindTimestamp && e.timesAreQuoted:
		return append(e.style.Append(append(dst, byte(e.quote)), v, row), byte(e.quote)), nil
	}
	e.text = e.text[:0]
	switch v.Layout {
	case vec.LayoutList:
		start, end := v.List(row)
		for at := start; at < end; at++ {
			e.appendPart(at > start, v.Children[0], at)
		}
	case vec.LayoutStruct:
		for i, field := range v.Children {
			e.appendPart(i > 0, field, row)
		}
	default:
		e.appendPart(false, v, row)
	}
	if v.Type.IsNumeric() && !bytes.Contains(e.text, e.delimiter) {
		return append(dst, e.text...), nil
	}
	return e.appendText(dst, e.text)
}

func (e *encoder) appendPart(separated bool, v *vec.Vector, row int) {
	if separated {
		e.text = append(e.text, e.elementDelimiter...)
	}
	if v.IsNull(row) {
		e.text = append(e.text, e.null...)
	} else {
		e.text = e.style.Append(e.text, v, row)
	}
}

func (e *encoder) appendText(dst, text []byte) ([]byte, error) {
	if e.quote == absent {
		return e.appendUnquoted(dst, text)
	}
	if !e.needsQuotes(text) {
		return append(dst, text...), nil
	}
	dst = append(dst, byte(e.quote))
	if len(text) > longestUnquoted && e.isPlain(text) {
		return append(append(dst, text...), byte(e.quote)), nil
	}
	end := len(dst)
	dst = slices.Grow(dst, 2*len(text))[:end+2*len(text)]
	for _, c := range text {
		dst[end], dst[end+1] = c, c
		end += int(e.copies[c])
	}
	return append(dst[:end], byte(e.quote)), nil
}

// needsQuotes quotes what Flink quotes: long text, and any character up to the delimiter or the quote.
func (e *encoder) needsQuotes(text []byte) bool {
	for rest, count := text, 1; len(rest) > 0; count++ {
		r, size := utf8.DecodeRune(rest)
		if rest = rest[size:]; r <= e.lastQuoted || int(r) == e.escape || count > longestUnquoted {
			return true
		}
	}
	return e.isComment(text)
}

func (e *encoder) appendUnquoted(dst, text []byte) ([]byte, error) {
	for i, c := range text {
		if c == '\n' || c == '\r' || int(c) == e.escape || bytes.HasPrefix(text[i:], e.delimiter) {
			if e.escape == absent {
				return dst, format.Problemf("%s holds a delimiter or a line break, and quotes are disabled", format.Quote(text)).
					WithHelp("set '%s', or allow quotes", specs.CSVEscape.In(e.options))
			}
			dst = append(dst, byte(e.escape))
			if at := bytes.IndexByte([]byte("\n\r"), c); at >= 0 {
				c = "nr"[at]
			}
		}
		dst = append(dst, c)
	}
	return dst, nil
}
