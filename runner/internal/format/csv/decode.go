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
	"github.com/fsqlc/fsqlc/runner/internal/format/stops"
)

func decoding(spec format.DecodeSpec) format.Decoding {
	d := decoder{
		dialect:       readDialect(spec.Options),
		options:       spec.Options,
		names:         spec.Columns.Names(),
		ignoreErrors:  specs.CSVIgnoreErrors.Get(spec.Options),
		emptyIsNull:   specs.CSVEmptyIsNull.Get(spec.Options),
		dropsExtra:    specs.CSVDropExtra.Get(spec.Options),
		trailingComma: specs.CSVTrailingComma.Get(spec.Options),
		needsAllCells: specs.CSVNeedsAllCells.Get(spec.Options),
		onlyStrings:   !slices.ContainsFunc(spec.Columns, func(f types.Field) bool { return !f.Type.IsText() }),
	}
	return format.Decoding{NewDecoder: func() format.Decoder {
		d := d
		d.Builder = format.NewBuilder(spec)
		d.scalars = scalar.NewParser(d.Builder, spec)
		for i := range spec.Columns {
			if !spec.Need.Field(i).Unread {
				d.read = append(d.read, column{ordinal: i, vector: d.Columns[i], quick: d.isQuick(d.Columns[i].Type)})
			}
		}
		d.mapCells(nil, len(d.names))
		return &d
	}}
}

type decoder struct {
	*format.Builder
	dialect
	options                                format.Options
	names                                  []string
	ignoreErrors, onlyStrings, emptyIsNull bool
	// These say which records of another width are taken.
	dropsExtra, trailingComma, needsAllCells bool

	scalars *scalar.Parser
	read    []column
	// width is the number of cells in a record: the table's columns, or the header's.
	width int
	cells []cell
	// stops is nil for a dialect that splitUsual does not read.
	stops stops.Index
	// The run of usual lines in hand: their cells, where they start, and the cells of one column without their quotes.
	usual  []vec.Span
	starts [runLines + 1]int
	texts  [runLines]vec.Span
	// soundLines counts those since the last with a problem, and no run is longer.
	soundLines   int
	lastLineFeed int
	// mayBeHeader says that the next record is the first of a file in which no header was found.
	mayBeHeader bool
	// inFile says that the records are lines of a file, and not messages.
	inFile bool
}

// column is a column that the job reads.
type column struct {
	ordinal, cell int
	vector        *vec.Vector
	minute        scalar.Minute
	// quick says that no text, and no plain number, stands for NULL in the column.
	quick bool
}

// mapCells says which cell holds each column. Nil stands for the table's order.
func (d *decoder) mapCells(cellOf []int, width int) {
	d.width = width
	for i := range d.read {
		c := &d.read[i]
		if c.cell = c.ordinal; cellOf != nil {
			c.cell = cellOf[c.ordinal]
		}
	}
}

func (d *decoder) Decode(start, end int) error {
	first := d.Len()
	if !d.inFile && end > start && d.Data[end-1] != '\r' {
		if d.decodeUsual(start, start+1, end) == end+1 {
			return nil
		}
		d.DropRows(first)
	}
	problem := d.decode(start, end)
	if problem != nil && d.ignoreErrors && d.inFile && bytes.ContainsAny(bytes.TrimSpace(d.Data[start:end]), "\r\n") && !d.isWellQuoted(start, end) {
		d.DropRows(first)
		return problem.WithHelp("a stray quote may have joined good lines to this record, so it is not ignored: mend it, " +
			"or set 'csv.disable-quote-character' = 'true'")
	}
	if problem != nil {
		if d.DropRows(first); !d.ignoreErrors {
			return problem
		}
		d.Skip()
	}
	d.mayBeHeader = false
	return nil
}

func (d *decoder) isWellQuoted(start, end int) bool {
	if !d.hasUsualDialect() {
		return false
	}
	_, found := d.splitUsual(nil, start, end)
	return found == end
}

func (d *decoder) decode(start, end int) (problem *format.DataError) {
	record := d.Data[start:end]
	if d.isComment(record) {
		return nil
	}
	if !utf8.Valid(record) {
		return format.NotUTF8(record)
	}
	if d.cells, d.Data, problem = d.split(d.cells[:0], d.Data, start, end); problem != nil {
		return d.suggestDelimiter(problem, record)
	}
	return d.addCells(record)
}

// addCells makes a row of the cells in hand.
func (d *decoder) addCells(record []byte) (problem *format.DataError) {
	if d.isEmptyRow() {
		d.scalars.Note("an empty row is skipped")
		return nil
	}
	if len(d.cells) != d.width && !d.toleratesWidth(record) {
		problem = format.Problemf("expected %d cells, found %d: %s", d.width, len(d.cells), format.Quote(record))
		return d.suggestDelimiter(problem, record)
	}
	row := d.AddRow(types.Insert)
	for i := range d.read {
		c := &d.read[i]
		if c.cell >= len(d.cells) {
			continue
		}
		at := d.cells[c.cell]
		if problem := d.setCell(c, row, at.start, at.end); problem != nil && !d.ignoreErrors {
			return d.explain(problem.In(d.names[c.ordinal]), d.Data[at.start:at.end])
		}
	}
	return d.CheckRequired(row)
}

// toleratesWidth allows empty cells after the last column and, as Flink does, a row that stops
// short of columns that nothing reads.
func (d *decoder) toleratesWidth(record []byte) bool {
	switch {
	case len(d.cells) > d.width:
		return d.dropsExtra || d.trailingComma && d.countFilled(d.cells[d.width:]) == 0
	case d.needsAllCells:
		return false
	case d.ignoreErrors:
		return true
	case slices.ContainsFunc(d.read, func(c column) bool { return c.cell >= len(d.cells) }):
		return false
	}
	_, misread := d.otherDelimiter(record)
	return !misread
}

// isEmptyRow reports a blank line, or the bare delimiters that a spreadsheet saves for an empty row,
// unless they are a row's values to Flink too.
func (d *decoder) isEmptyRow() bool {
	if first := d.cells[0]; d.width == 1 || first.end > first.start && d.Data[first.start]-'!' <= '~'-'!' || d.countFilled(d.cells) > 0 {
		return false
	}
	emptyIsValue := d.onlyStrings || d.null != nil && len(d.null) == 0
	return len(d.cells) != d.width || !emptyIsValue && !d.cells[0].quoted
}

func (d *decoder) countFilled(cells []cell) (n int) {
	for _, c := range cells {
		if len(bytes.TrimSpace(d.Data[c.start:c.end])) > 0 {
			n++
		}
	}
	return n
}

func (d *decoder) setCell(c *column, row, start, end int) *format.DataError {
	switch v, text := c.vector, d.Data[start:end]; {
	case d.null != nil && bytes.Equal(text, d.null):
		return nil
	case v.Type.IsTimestamp():
		return d.scalars.SetTimestamp(v, row, text, &c.minute)
	case v.Children != nil:
		return d.setNested(v, row, start, end)
	default:
		return d.setPlain(v, row, start, end)
	}
}

func (d *decoder) setPlain(v *vec.Vector, row, start, end int) *format.DataError {
	text := d.Data[start:end]
	if d.emptyIsNull && start == end {
		return nil
	}
	if v.Type.IsText() {
		format.SetSpan(v, row, start, end)
		return nil
	}
	return d.scalars.Set(v, row, text)
}

// setNested reads the elements of an ARRAY, or the fields of a ROW, from one cell.
func (d *decoder) setNested(v *vec.Vector, row, start, end int) *format.DataError {
	text, isArray := d.Data[start:end], v.Layout == vec.LayoutList
	count := bytes.Count(text, d.elementDelimiter) + 1
	if len(text) == 0 {
		count = 0
	}
	switch {
	case isArray:
	case count == 0:
		return nil
	case count != len(v.Children) && !d.ignoreErrors:
		return format.Problemf("expected %d fields, found %d: %s", len(v.Children), count, format.Quote(text))
	default:
		count = min(count, len(v.Children))
	}
	first := v.Children[0].Len()
	for i := range count {
		part, _, _ := bytes.Cut(d.Data[start:end], d.elementDelimiter)
		target, at := v.Children[0], row
		if isArray {
			at = format.AddElement(v)
		} else {
			target = v.Children[i]
		}
		if d.null == nil || !bytes.Equal(part, d.null) {
			element := d.trimmed(d.Data, cell{start: start, end: start + len(part)})
			if problem := d.setPlain(target, at, element.start, element.end); problem != nil && !d.ignoreErrors {
				return problem
			}
		}
		start = min(start+len(part)+len(d.elementDelimiter), end)
	}
	if v.ClearNull(row); isArray {
		v.EndList(row, first)
	}
	return nil
}

// explain adds the help that only a CSV file calls for.
func (d *decoder) explain(problem *format.DataError, text []byte) *format.DataError {
	switch word := string(bytes.ToLower(bytes.TrimSpace(text))); {
	case slices.Contains([]string{"null", `\n`, "n/a", "na", "#n/a", "none", "nil", "-"}, word):
		return problem.WithHelp("if it stands for NULL, set '%s' = %s", specs.CSVNull.In(d.options), types.QuoteText(string(text)))
	case problem.Help == "" && d.mayBeHeader && !bytes.ContainsAny(text, "0123456789"):
		return problem.WithHelp("if this line is a header, give the table's columns its names, and it is skipped")
	}
	return problem
}

// otherDelimiter returns, spelt as an option, a usual delimiter that would give a record the right width.
func (d *decoder) otherDelimiter(record []byte) (string, bool) {
	for _, candidate := range []string{";", `\t`, "|", ",", " ", ":"} {
		other := d.dialect
		other.delimiter = unescapeTab(candidate)
		cells, _, problem := other.split(nil, slices.Clone(record), 0, len(record))
		if problem == nil && len(cells) == d.width && d.width > 1 && !bytes.Equal(other.delimiter, d.delimiter) {
			return candidate, true
		}
	}
	return "", false
}

func (d *decoder) suggestDelimiter(problem *format.DataError, record []byte) *format.DataError {
	if d.ignoreErrors {
		return problem
	}
	if other, ok := d.otherDelimiter(record); ok {
		return problem.WithHelp("if '%s' separates the cells, set '%s' = '%[1]s'", other, specs.CSVDelimiter.In(d.options))
	}
	return problem
}

func unescapeTab(delimiter string) []byte { return []byte(strings.ReplaceAll(delimiter, `\t`, "\t")) }
