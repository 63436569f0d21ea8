package csv

import (
	"bytes"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/format/scalar"
	"github.com/fsqlc/fsqlc/runner/internal/format/stops"
)

// runLines is how many lines are split before their columns are read. A line with a problem wastes at most the rest of its run.
const runLines = 64

func (d *decoder) Load(buffer []byte) {
	d.Builder.Load(buffer)
	if delimiter := d.delimiter[0]; len(d.delimiter) == 1 && d.escape == absent && max(int(delimiter), d.quote) < utf8.RuneSelf {
		d.stops = d.stops.Build(buffer, delimiter, byte(max(d.quote, 0)))
	}
}

// decodeLines takes the lines that splitUsual does, a column at a time.
func (d *decoder) decodeLines(start, limit int) int {
	for d.stops != nil && !d.spaced && !d.trim && start < limit && d.Len() < vec.BatchRows {
		lines, first := d.splitLines(start, limit, min(runLines, vec.BatchRows-d.Len())), d.Len()
		d.AddRows(lines)
		for i := range d.read {
			lines = d.setColumn(&d.read[i], first, lines)
		}
		for line, complete := 0, d.HasAllRequired(); line < lines && !complete; line++ {
			if d.CheckRequired(first+line) != nil {
				lines = line
			}
		}
		d.DropRows(first + lines)
		d.mayBeHeader = d.mayBeHeader && lines == 0
		if start = d.starts[lines]; lines < runLines {
			break
		}
	}
	return start
}

// splitLines fills usual with the cells of some lines, and starts with where each line and the next one start.
func (d *decoder) splitLines(start, limit, most int) (lines int) {
	d.usual = slices.Grow(d.usual[:0], most*d.width)[:most*d.width]
	for d.starts[0] = start; lines < most && start < limit; lines++ {
		cells := d.usual[lines*d.width:][:d.width]
		if start = d.splitUsual(cells, start); start < 0 || !d.holdsRow(cells) {
			break
		}
		d.starts[lines+1] = start
	}
	return lines
}

// holdsRow reports whether a line is surely neither empty nor a comment.
func (d *decoder) holdsRow(cells []vec.Span) bool {
	if first := d.Data[cells[0].Start]; cells[0].Len > 0 && first-'!' <= '~'-'!' {
		return first != '#' || !d.comments
	}
	return !d.isComment(d.Data[cells[0].Start:]) && slices.ContainsFunc(cells, func(c vec.Span) bool {
		return len(bytes.TrimSpace(bytes.Trim(d.Data[c.Start:][:c.Len], string(rune(d.quote))))) > 0
	})
}

func spanOf(start, end int) vec.Span { return vec.Span{Start: uint32(start), Len: uint32(end - start)} }

// splitUsual finds the cells of a line that has just so many, is UTF-8, and has quotes only around cells or doubled inside them.
// It returns where the next line starts, or -1. The cells keep their quotes.
func (d *decoder) splitUsual(cells []vec.Span, start int) (next int) {
	data, delimiter, quote := d.Data, d.delimiter[0], d.quote
	count, quoted, valid := 0, false, start
	for from := start; ; from += stops.Reach {
		for marks := d.stops.From(from); marks != 0; marks &= marks - 1 {
			i := from + bits.TrailingZeros64(marks)
			switch char := data[i]; {
			case char == delimiter:
				if quoted {
					continue
				} else if count == len(cells)-1 {
					return -1
				}
				cells[count] = spanOf(start, i)
				count, start = count+1, i+1
			case int(char) == quote:
				after := data[i+1]
				if after == '\r' && data[i+2] == '\n' {
					after = '\n'
				}
				if data[start] != char || quoted && after != char && after != delimiter && after != '\n' {
					return -1
				}
				quoted = !quoted
			case char == '\n':
				if quoted || count < len(cells)-1 {
					return -1
				}
				cells[count] = spanOf(start, format.WithoutReturn(data, start, i))
				return i + 1
			case char >= utf8.RuneSelf && i >= valid:
				r, size := utf8.DecodeRune(data[i:])
				if valid = i + size; r == utf8.RuneError && size == 1 {
					return -1
				}
			}
		}
	}
}

// setColumn reads a column of the first lines, and returns how many come before the first with a problem.
func (d *decoder) setColumn(c *column, first, lines int) int {
	texts := d.texts[:lines]
	for line := range texts {
		if texts[line] = d.usual[line*d.width+c.cell]; int(d.Data[texts[line].Start]) == d.quote {
			texts[line] = d.unquote(texts[line])
		}
	}
	if c.quick && c.vector.Layout == vec.LayoutBytes {
		copy(c.vector.Spans[first:], texts)
		c.vector.ClearNullsBetween(first, first+lines)
		return lines
	}
	for line := 0; line < lines; line++ {
		if c.quick {
			if line += scalar.SetPlainNumbers(c.vector, first+line, d.Data, texts[line:]); line == lines {
				break
			}
		}
		if text := texts[line]; d.setCell(c, first+line, int(text.Start), int(text.Start+text.Len)) != nil && !d.ignoreErrors {
			return line
		}
	}
	return lines
}

// unquote drops the quotes around a cell. One with doubled quotes inside is written again at the end of the data.
func (d *decoder) unquote(c vec.Span) vec.Span {
	data, start, end, rewritten := d.Data, int(c.Start)+1, int(c.Start+c.Len)-1, len(d.Data)
	for i := d.stops.Next(start); i < end; i = d.stops.Next(i + 1) {
		if int(data[i]) == d.quote {
			i++
			data, start = format.AppendPadded(data, data[start:i]), i+1
		}
	}
	if len(data) == rewritten {
		return spanOf(start, end)
	}
	d.Data = format.AppendPadded(data, data[start:end])
	return spanOf(rewritten, len(d.Data))
}

func (d *decoder) isQuick(t types.Type) bool {
	return t.IsText() && d.null == nil && !d.emptyIsNull || t.IsNumeric() && !bytes.ContainsAny(d.null, "0123456789")
}
