// Package csv reads and writes the format 'csv'.
package csv

import (
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/format"
)

// Format returns the format 'csv'.
func Format() format.Factory {
	return format.Factory{Name: specs.CSV.Name, Spec: specs.CSV, Decoding: decoding, Encoding: encoding}
}

// absent stands for a quote or escape character that a dialect lacks. It equals no byte.
const absent = -1

// dialect is how a table's options say that cells are written.
type dialect struct {
	delimiter, elementDelimiter []byte
	quote, escape               int
	// null is the text of a NULL cell, or nil.
	null     []byte
	comments bool
	// spaced says that a space after a delimiter belongs to it, as the file's header shows.
	spaced bool
	// trim drops the blanks around a cell, outside its quotes.
	trim bool
}

func readDialect(options format.Options) dialect {
	d := dialect{
		delimiter:        []byte(specs.CSVDelimiter.Get(options)),
		elementDelimiter: []byte(specs.CSVElementDelimiter.Get(options)),
		quote:            character(specs.CSVQuote.Get(options)),
		escape:           character(specs.CSVEscape.Get(options)),
		comments:         specs.CSVComments.Get(options),
		trim:             specs.CSVTrim.Get(options),
	}
	if specs.CSVNoQuotes.Get(options) {
		d.quote = absent
	}
	if d.escape == d.quote {
		d.escape = absent // A doubled quote is read as one in any case.
	}
	if specs.CSVNull.IsSet(options) {
		d.null = append([]byte{}, specs.CSVNull.Get(options)...)
	}
	return d
}

func character(text string) int {
	if text == "" {
		return absent
	}
	return int(text[0])
}
