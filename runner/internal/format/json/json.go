// Package json reads and writes the format 'json': one object a message, or a line of a file.
package json

import (
	"bytes"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/format"
)

// Format returns the format 'json'.
func Format() format.Factory {
	return format.Factory{Name: specs.JSON.Name, Spec: specs.JSON, Decoding: decoding, Encoding: encoding}
}

func decoding(spec format.DecodeSpec) format.Decoding {
	settings := ReadSettings(spec.Options)
	settings.FailOnMissing = specs.JSONFailOnMissing.Get(spec.Options)
	return format.Decoding{NewDecoder: func() format.Decoder {
		rows := format.NewBuilder(spec)
		return &decoder{Builder: rows, parser: NewParser(rows, spec, settings)}
	}}
}

type decoder struct {
	*format.Builder
	parser *Parser
	// inArray says that the file is one array, whose opening bracket is already read.
	inArray bool
}

func (d *decoder) Load(buffer []byte) { d.parser.Load(buffer) }

func (d *decoder) Decode(start, end int) error {
	if p := d.parser; p.data[start] == '{' {
		// Nearly every record is one sound object. Any other is read again, the long way.
		p.begin(start, end)
		row := d.AddRow(types.Insert)
		if p.readObject(p.record, row, start) == end && d.CheckRequired(row) == nil {
			return nil
		}
		d.DropRows(row)
	}
	return d.parser.Record(start, end, d.readValue)
}

// decodeLines takes the lines that are each one sound object.
func (d *decoder) decodeLines(start, limit int) int {
	p := d.parser
	for p.begin(start, limit); start < limit && d.Len() < vec.BatchRows && p.data[start] == '{'; start++ {
		row, end := p.readLines(start, limit)
		if end >= 0 && p.data[end] == '\r' {
			end++
		}
		if end < 0 || p.data[end] != '\n' || d.CheckRequired(row) != nil {
			d.DropRows(row)
			return p.start
		}
		start = end
	}
	return start
}

// readLines is readObject for a line, and for as many after it as readUsual takes without a stop. It returns
// the row and the end of the last, which starts at p.start.
func (p *Parser) readLines(start, limit int) (row, end int) {
	p.visits++
	row, visit := p.rows.AddRow(types.Insert), p.visits
	if p.start, p.end = start, -1; !p.rows.HasRequired() {
		p.linesEnd = limit
	}
	at, end, stop := p.readUsual(p.record, &p.record.start, start, row, visit, afterValue)
	if p.linesEnd = 0; p.visits > visit {
		p.rows.AddRows(int(p.visits - visit))
		row = p.rows.Len() - 1
	}
	return row, p.readRest(p.record, at, end, row, p.visits, stop)
}

func (d *decoder) readValue(i int) int {
	switch c := d.parser.data[i]; {
	case c == '[':
		return d.parser.Elements(i, d.readRow)
	case c == ']' && d.inArray:
		return i + 1
	}
	return d.readRow(i)
}

func (d *decoder) readRow(i int) int { return d.parser.ReadRow(d.AddRow(types.Insert), i) }

// StartFile tells indented JSON, whose first line only opens an array or object, from JSON lines.
func (d *decoder) StartFile(head []byte) (format.Framing, error) {
	content := bytes.TrimLeft(head[format.ByteOrderMarkSize(head):], " \t\r\n")
	firstLine, _, _ := bytes.Cut(content, []byte{'\n'})
	firstLine = bytes.TrimSpace(firstLine)
	d.inArray = bytes.HasPrefix(firstLine, []byte{'['}) && bytes.IndexByte([]byte("[{,"), firstLine[len(firstLine)-1]) >= 0
	if !d.inArray && string(firstLine) != "{" {
		return format.Framing{DecodeLines: d.decodeLines}, nil
	}
	d.parser.scalars.Note("JSON that spreads over several lines is read value by value")
	framing := format.Framing{RecordEnd: indentedRecordEnd}
	if d.inArray {
		framing.Skip = len(head) - len(content) + 1
	}
	return framing, nil
}

// indentedRecordEnd finds the first line break outside all brackets.
func indentedRecordEnd(data []byte) int {
	depth, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\n' && (depth <= 0 || inString):
			return i
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return -1
}
