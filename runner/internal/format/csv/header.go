package csv

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/format"
)

// maxTitleRecords is how far into a file its header may stand.
const maxTitleRecords = 20

// StartFile looks for a header that names the table's columns, maybe below a title, and maps its
// cells to them. A file without one holds the columns in the table's order.
func (d *decoder) StartFile(head []byte) (format.Framing, error) {
	d.spaced, d.mayBeHeader, d.inFile = false, true, true
	lineBreak := byte('\n')
	if d.recordEnd(head, '\r') >= 0 && d.recordEnd(head, '\n') < 0 {
		lineBreak = '\r'
	}
	framing := format.Framing{Skip: format.ByteOrderMarkSize(head)}
	if d.quote != absent || d.escape != absent || lineBreak != '\n' {
		framing.RecordEnd = func(data []byte) int { return d.recordEnd(data, lineBreak) }
	}
	if lineBreak == '\n' {
		framing.DecodeLines, framing.SkipLines = d.decodeLines, d.skipLines
	}
	d.mapCells(nil, len(d.names))

	for at, titles := framing.Skip, 0; at < len(head) && titles < maxTitleRecords; {
		length := d.recordEnd(head[at:], lineBreak)
		if length < 0 {
			length = len(head) - at
		}
		start, record := at, bytes.TrimSuffix(head[at:at+length], []byte{'\r'})
		if at = min(at+length+1, len(head)); d.isComment(record) {
			continue
		}
		titles++
		header := d.dialect
		header.spaced = bytes.Count(record, d.delimiter) == bytes.Count(record, append(slices.Clone(d.delimiter), ' '))
		labels := header.labels(record)
		if isHeader, problem := d.readHeader(labels); problem != nil {
			return format.Framing{Skip: start}, problem
		} else if isHeader {
			d.scalars.Note("a header names the columns: it is skipped with any title above it, and cells go by its names")
			framing.Skip, d.spaced, d.mayBeHeader = at, header.spaced && len(labels) > 1, false
			break
		}
		if other, ok := d.otherDelimiter(record); ok && len(labels) <= 1 && d.namesAll(record, other) {
			return format.Framing{Skip: start}, format.Problemf("the header's cells are separated by '%s'", other).
				WithHelp("set '%s' = '%s'", specs.CSVDelimiter.In(d.options), other)
		}
		if len(d.names) == 1 || len(labels) >= len(d.names) && countNamed(labels) > 1 {
			break // This is data, so no header follows.
		}
	}
	return framing, nil
}

// labels returns a record's cells as names.
func (d *dialect) labels(record []byte) []string {
	cells, data, problem := d.split(nil, slices.Clone(record), 0, len(record))
	if problem != nil {
		return nil
	}
	labels := make([]string, len(cells))
	for i, c := range cells {
		labels[i] = simplify(string(data[c.start:c.end]))
	}
	return labels
}

// simplify makes "Order ID" and order_id the same name.
func simplify(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func countNamed(labels []string) (n int) {
	for _, label := range labels {
		if label != "" {
			n++
		}
	}
	return n
}

func (d *decoder) namesAll(record []byte, delimiter string) bool {
	other := d.dialect
	other.delimiter = unescapeTab(delimiter)
	_, missing := d.findColumns(other.labels(record))
	return len(missing) == 0
}

// findColumns returns the cell of each column, and the columns that no label names.
func (d *decoder) findColumns(labels []string) (cellOf []int, missing []string) {
	cellsOf := map[string][]int{}
	for i, label := range labels {
		cellsOf[label] = append(cellsOf[label], i)
	}
	for _, name := range d.names {
		label := simplify(name)
		if cells := cellsOf[label]; len(cells) > 0 && label != "" {
			cellOf, cellsOf[label] = append(cellOf, cells[0]), cells[1:]
		} else {
			cellOf, missing = append(cellOf, absent), append(missing, name)
		}
	}
	return cellOf, missing
}

func isNumber(label string) bool {
	return label != "" && strings.Trim(label, "0123456789.") == ""
}

// readHeader takes labels as the header if they name all the columns, or most and hold no number.
func (d *decoder) readHeader(labels []string) (isHeader bool, _ *format.DataError) {
	cellOf, missing := d.findColumns(labels)
	if len(missing) == 0 {
		d.mapCells(cellOf, len(labels))
		return true, nil
	}
	if 2*len(missing) >= len(d.names) || slices.ContainsFunc(labels, isNumber) {
		return false, nil
	}
	inOrder := len(labels) == len(d.names)
	for ordinal, cell := range cellOf {
		inOrder = inOrder && (cell == absent || cell == ordinal)
	}
	if !inOrder {
		return false, format.Problemf("the header does not name this column").In(missing[0]).
			WithHelp("give the column the name that the header has for it")
	}
	return true, nil
}
