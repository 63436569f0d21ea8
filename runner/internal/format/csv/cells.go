package csv

import (
	"bytes"

	"github.com/fsqlc/fsqlc/runner/format"
)

// cell is a run of a buffer's bytes, its quotes and escapes resolved.
type cell struct {
	start, end int
	quoted     bool
}

func (d *dialect) isComment(record []byte) bool {
	return d.comments && bytes.HasPrefix(bytes.TrimLeft(record, " "), []byte{'#'})
}

func (d *dialect) isPlain(text []byte) bool {
	return (d.quote == absent || bytes.IndexByte(text, byte(d.quote)) < 0) &&
		(d.escape == absent || bytes.IndexByte(text, byte(d.escape)) < 0)
}

// recordEnd finds the first line break that is neither quoted nor escaped, or returns -1.
func (d *dialect) recordEnd(data []byte, lineBreak byte) int {
	end := bytes.IndexByte(data, lineBreak)
	if end < 0 || d.isPlain(data[:end]) || d.isComment(data[:end]) {
		return end
	}
	cellStart, quoted := d.skipBlanks(data, 0), false
	for i := 0; i < len(data); i++ {
		switch c := int(data[i]); {
		case c == d.escape:
			i++
		case c == d.quote && quoted:
			quoted, cellStart = false, i+1 // A second quote opens the cell again.
		case c == d.quote:
			quoted = i == cellStart
		case quoted:
		case c == int(lineBreak):
			return i
		case c == int(d.delimiter[0]) && bytes.HasPrefix(data[i:], d.delimiter):
			cellStart = d.cellAfter(data, i)
		}
	}
	return -1
}

// cellAfter returns where the cell after a delimiter starts.
func (d *dialect) cellAfter(data []byte, delimiter int) int {
	start := delimiter + len(d.delimiter)
	if d.spaced && start < len(data) && data[start] == ' ' {
		start++
	}
	return d.skipBlanks(data, start)
}

func (d *dialect) skipBlanks(data []byte, start int) int {
	for d.trim && start < len(data) && isBlank(data[start]) && data[start] != d.delimiter[0] {
		start++
	}
	return start
}

func isBlank(char byte) bool { return char == ' ' || char == '\t' }

// trimmed returns a cell without the blanks around it, if the dialect drops those.
func (d *dialect) trimmed(data []byte, c cell) cell {
	if d.trim && !c.quoted {
		c.start = d.skipBlanks(data[:c.end], c.start)
		for c.end > c.start && isBlank(data[c.end-1]) {
			c.end--
		}
	}
	return c
}

// split appends the cells of the record data[start:end]. Cells that need rewriting are appended to data.
func (d *dialect) split(cells []cell, data []byte, start, end int) ([]cell, []byte, *format.DataError) {
	plain := d.isPlain(data[start:end])
	start = d.skipBlanks(data[:end], start)
	for {
		length := bytes.Index(data[start:end], d.delimiter)
		if length < 0 {
			length = end - start
		}
		c, next := cell{start: start, end: start + length}, start+length
		if !plain && (start < end && int(data[start]) == d.quote || !d.isPlain(data[start:next])) {
			var problem *format.DataError
			if c, data, next, problem = d.rewrite(data, start, end); problem != nil {
				return cells, data, problem
			}
		}
		if cells = append(cells, d.trimmed(data, c)); next == end {
			return cells, data, nil
		}
		start = d.cellAfter(data[:end], next)
	}
}

// rewrite reads a cell that has quotes or escapes, and returns where its delimiter is.
func (d *dialect) rewrite(data []byte, start, end int) (c cell, _ []byte, next int, _ *format.DataError) {
	c = cell{start: len(data), quoted: int(data[start]) == d.quote}
	open, i := c.quoted, start
	if open {
		i++
	}
	for ; i < end && (open || !bytes.HasPrefix(data[i:end], d.delimiter)); i++ {
		switch char := data[i]; {
		case c.quoted && !open && !isBlank(char):
			return c, data, 0, format.Problemf("text follows the closing quote of %s", format.Quote(data[start:end])).
				WithHelp("write a quote inside a quoted cell twice, or check 'csv.field-delimiter'")
		case c.quoted && !open:
		case int(char) == d.escape && i+1 < end:
			i++
			data = append(data, unescape(data[i]))
		case int(char) != d.quote || !open:
			data = append(data, char)
		case i+1 < end && data[i+1] == char:
			i++
			data = append(data, char)
		default:
			open = false
		}
	}
	if open {
		return c, data, 0, format.Problemf("the quote of %s is never closed", format.Quote(data[start:end])).
			WithHelp("if quotes are ordinary text here, set 'csv.disable-quote-character' = 'true'")
	}
	c.end = len(data)
	return c, data, i, nil
}

func unescape(letter byte) byte {
	switch letter {
	case '0':
		return 0
	case 'n':
		return '\n'
	case 'r':
		return '\r'
	case 't':
		return '\t'
	}
	return letter
}
