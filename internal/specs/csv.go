package specs

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// The options of CSV.
var (
	CSVDelimiter        = oneCharacter(catalog.NewKey("field-delimiter", ",", unescapeJava))
	CSVElementDelimiter = oneCharacter(catalog.TextKey("array-element-delimiter", ";"))
	CSVQuote            = oneCharacter(catalog.TextKey("quote-character", `"`))
	CSVEscape           = oneCharacter(catalog.TextKey("escape-character", ""))
	CSVNoQuotes         = catalog.BooleanKey("disable-quote-character", "false")
	CSVNull             = catalog.TextKey("null-literal", "")
	CSVComments         = catalog.BooleanKey("allow-comments", "false")
	CSVIgnoreErrors     = catalog.BooleanKey("ignore-parse-errors", "false")
	CSVScientific       = catalog.BooleanKey("write-bigdecimal-in-scientific-notation", "true")

	CSVTrim          = catalog.BooleanKey("trim-spaces", "false")
	CSVEmptyIsNull   = catalog.BooleanKey("empty-string-as-null", "false")
	CSVDropExtra     = catalog.BooleanKey("ignore-trailing-unmappable", "false")
	CSVTrailingComma = catalog.BooleanKey("allow-trailing-comma", "true")
	CSVNeedsAllCells = catalog.BooleanKey("fail-on-missing-columns", "false")
)

// CSV holds a row as a line of cells.
var CSV = &catalog.Format{
	Name: "csv", Changelog: types.InsertOnly, Validate: validateCSV,
	Match: catalog.ByPosition, Incidental: []string{CSVIgnoreErrors.Name, CSVComments.Name},
	OptionSet: catalog.OptionSet{Options: catalog.Declare(
		CSVDelimiter, CSVElementDelimiter, CSVQuote, CSVEscape, CSVNoQuotes, CSVNull, CSVComments, CSVIgnoreErrors, CSVScientific,
		catalog.Declare(CSVTrim, CSVEmptyIsNull, CSVDropExtra, CSVTrailingComma, CSVNeedsAllCells).For(catalog.Reading).From(settings.Flink23),
	)},
}

func oneCharacter(key catalog.Key[string]) catalog.Key[string] {
	return key.Where("one character", func(text string) bool { return utf8.RuneCountInString(text) == 1 }).
		OnFlink(0, "a character of 16 bits", func(text string) bool { return len(utf16.Encode([]rune(text))) == 1 })
}

// unescapeJava reads Java's escapes, such as \t, \001 and \u0001. Any other character stands for itself after a backslash.
func unescapeJava(text string) (string, error) {
	escaped, ok := strings.CutPrefix(text, `\`)
	if !ok || escaped == "" {
		return text, nil
	}
	if code, err := strconv.ParseUint(escaped, 8, 8); err == nil {
		return string(rune(code)), nil
	}
	if unescaped, err := strconv.Unquote(`"` + text + `"`); err == nil {
		return unescaped, nil
	}
	return escaped, nil
}

func validateCSV(u *catalog.Use, record catalog.Record) {
	for _, column := range record.Fields {
		parts := []types.Field{column}
		if column.Type.Kind == types.KindArray || column.Type.IsComposite() {
			parts = column.Type.Fields
		}
		if slices.ContainsFunc(parts, func(f types.Field) bool { return !isPlain(f.Type) }) {
			rejectType(u, column, "CSV holds only plain values, or an ARRAY or a ROW of them")
		}
	}
	flinkRefusesTypes(u, record.Fields, "its CSV format has no intervals", "declare a number", func(t types.Type) bool { return !t.IsInterval() })
	if CSVQuote.IsSet(u.Options) && CSVNoQuotes.Get(u.Options) {
		u.Reject(CSVQuote, "a quote character is both set and disabled")
	}
	for _, key := range []catalog.Key[string]{CSVQuote, CSVEscape} {
		if len(key.Get(u.Options)) > 1 {
			u.Unsupportedf("a '%s' outside ASCII", key.In(u.Options))
		}
	}
}
