package json

import (
	"bytes"

	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/format/scalar"
	"github.com/fsqlc/fsqlc/runner/internal/format/stops"
)

// Settings are the options that all JSON formats share.
type Settings struct {
	// IgnoreErrors makes a bad value NULL, and drops a record that is not JSON.
	IgnoreErrors  bool
	FailOnMissing bool
	ISOTimestamps bool
}

// ReadSettings reads the options that all JSON formats share.
func ReadSettings(options format.Options) Settings {
	return Settings{IgnoreErrors: specs.JSONIgnoreErrors.Get(options), ISOTimestamps: specs.JSONTimestamps.Get(options) == specs.ISOTimestamps}
}

// Parser reads JSON straight into a Builder's columns, and checks all that it skips. Formats that wrap
// rows in an envelope steer it through their records.
type Parser struct {
	Settings
	rows    *format.Builder
	scalars *scalar.Parser
	record  *object

	data    []byte
	stops   stops.Index
	scratch []byte
	open    []byte

	// visits numbers the calls of readObject, so that a member can tell whether it came in one.
	visits uint64
	// skipped counts the objects and arrays that are learned only to be checked.
	skipped    int
	vectorized bool

	// end is negative while a line is read whose end is not yet found.
	start, end, depth int
	// linesEnd is where the lines end that readUsual may go on to by itself, with a new row and visit for each.
	linesEnd     int
	problem      *format.DataError
	tableAtFault bool
}

// NewParser returns a parser that fills rows with the spec's columns.
func NewParser(rows *format.Builder, spec format.DecodeSpec, settings Settings) *Parser {
	p := &Parser{Settings: settings, rows: rows, scalars: scalar.NewParser(rows, spec), vectorized: hasVectors}
	p.record = rowObject("", spec.Columns, rows.Columns, spec.Need)
	if settings.ISOTimestamps {
		p.scalars.Separator = 'T'
	}
	return p
}

// Load gives the parser and its builder the buffer, as format.Decoder describes it.
func (p *Parser) Load(buffer []byte) {
	p.rows.Load(buffer)
	p.data, p.stops = buffer, p.stops.Build(buffer, '"', '\\')
}

// Record calls read for each value of a record: there is one as a rule, and none on a blank line.
// read returns the value's end, as Skip does. Where it fails, the record's rows are dropped.
func (p *Parser) Record(start, end int, read func(value int) int) error {
	p.begin(start, end)
	first := p.rows.Len()
	if p.data[start] > 0x7f {
		start += format.ByteOrderMarkSize(p.data[start:end])
	}
	for i := p.skipSpace(start); i < end; i = p.skipSpace(i) {
		if i = read(i); i < 0 {
			p.rows.DropRows(first)
			if p.IgnoreErrors && !p.tableAtFault {
				p.rows.Skip()
				return nil
			}
			return p.problem
		}
		if p.data[i] == ',' {
			i++
		}
	}
	return nil
}

func (p *Parser) begin(start, end int) {
	_ = p.data[end+format.Padding-1] // The loads without bounds checks rely on this.
	p.start, p.end, p.depth = start, end, 0
}

// findEnd finds that of the line in hand, from a place in it.
func (p *Parser) findEnd(i int) {
	p.end = format.WithoutReturn(p.data, p.start, i+bytes.IndexByte(p.data[i:], '\n'))
}

// Fail stops the record with a problem. Return its result in place of a value's end.
func (p *Parser) Fail(problem *format.DataError) int { return p.fail(problem) }

// ReadRow reads the object at i into a row, and returns its end as Skip does. Columns that the
// object lacks keep their values.
func (p *Parser) ReadRow(row, i int) int {
	if p.data[i] != '{' {
		return p.unexpected(i, "an object")
	}
	if i = p.readObject(p.record, row, i); i >= 0 {
		if problem := p.rows.CheckRequired(row); problem != nil {
			return p.fail(problem)
		}
	}
	return i
}
