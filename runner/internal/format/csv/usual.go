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

// runLines is how many lines are split before their columns are read. A line with a problem wastes the rest of its run.
const runLines = 64

func (d *decoder) Load(buffer []byte) {
	d.Builder.Load(buffer)
	d.lastLineFeed = bytes.LastIndexByte(buffer[:len(buffer)-format.Padding], '\n')
	if delimiter := d.delimiter[0]; len(d.delimiter) == 1 && max(int(delimiter), d.quote) < utf8.RuneSelf {
		d.stops = d.stops.Build(buffer, delimiter, byte(max(d.quote, 0)))
	}
}

func (d *decoder) hasUsualDialect() bool { return d.stops != nil && !d.spaced && !d.trim }

func (d *decoder) decodeLines(start, limit int) int {
	return d.decodeUsual(start, limit, d.lastLineFeed)
}

func (d *decoder) skipLines(start, limit int) int {
	for d.hasUsualDialect() && start < limit && !d.isComment(d.Data[start:]) {
		_, end := d.splitUsual(nil, start, d.lastLineFeed)
		if end < 0 {
			break
		}
		start = end + 1
	}
	return start
}

// decodeUsual takes the records that splitUsual does, a column at a time. They start before a limit, and end at last or before.
func (d *decoder) decodeUsual(start, limit, last int) int {
	for d.hasUsualDialect() && start < limit && d.Len() < vec.BatchRows {
		most, first := min(max(d.soundLines, 1), runLines, vec.BatchRows-d.Len()), d.Len()
		lines := d.splitLines(start, limit, last, most)
		d.AddRows(lines)
		sound := lines
		for i := range d.read {
			sound = d.setColumn(&d.read[i], first, sound)
		}
		for line, complete := 0, d.HasAllRequired(); line < sound && !complete; line++ {
			if d.CheckRequired(first+line) != nil {
				sound = line
			}
		}
		d.DropRows(first + sound)
		d.mayBeHeader = d.mayBeHeader && sound == 0
		if d.soundLines += sound; sound < lines {
			d.soundLines = 0
		}
		if start = d.starts[sound]; sound < most {
			break
		}
	}
	return start
}

// splitLines fills usual with the cells of some records, and starts with where each and the next one start.
func (d *decoder) splitLines(start, limit, last, most int) (lines int) {
	d.usual = slices.Grow(d.usual[:0], most*d.width)[:most*d.width]
	for d.starts[0] = start; lines < most && start < limit; lines++ {
		cells := d.usual[lines*d.width:][:d.width]
		count, end := d.splitUsual(cells, start, last)
		if end < 0 || count != d.width && !d.dropsRest(cells, count, end) || !d.holdsRow(cells) {
			break
		}
		start, d.starts[lines+1] = end+1, end+1
	}
	return lines
}

// dropsRest reports whether a record with another number of cells surely has those of its columns, and no others that count.
func (d *decoder) dropsRest(cells []vec.Span, count, end int) bool {
	if count < d.width {
		return false
	}
	afterLast := int(cells[d.width-1].Start+cells[d.width-1].Len) + 1
	return d.dropsExtra || d.trailingComma && format.WithoutReturn(d.Data, afterLast, end) == afterLast
}

// holdsRow reports whether a line is surely neither empty nor a comment.
func (d *decoder) holdsRow(cells []vec.Span) bool {
	if first := d.Data[cells[0].Start]; cells[0].Len > 0 && first-'!' <= '~'-'!' && int(first) != d.quote {
		return first != '#' || !d.comments
	}
	return !d.isComment(d.Data[cells[0].Start:]) && slices.ContainsFunc(cells, func(c vec.Span) bool {
		return len(bytes.TrimSpace(bytes.Trim(d.Data[c.Start:][:c.Len], string(rune(d.quote))))) > 0
	})
}

// splitUsual finds the first cells of a record that is UTF-8, has no escape, and has quotes only around cells or doubled inside them.
// They keep their quotes. It returns how many there are in all, and the record's line break, which is at last or before. For any other, that is -1.
func (d *decoder) splitUsual(cells []vec.Span, start, last int) (count, end int) {
	data, delimiter, quote := d.Data, d.delimiter[0], d.quote
	quoted, first, valid := false, start, start
	for from := start; ; from += stops.Reach {
		for marks := d.stops.From(from); marks != 0; marks &= marks - 1 {
			i := from + bits.TrailingZeros64(marks)
			switch char := data[i]; {
			case char == delimiter:
				if quoted {
					continue
				} else if count < len(cells) {
					cells[count] = vec.SpanOf(start, i)
				}
				count, start = count+1, i+1
			case int(char) == quote:
				after := data[i+1]
				if after == '\r' && (data[i+2] == '\n' || i+1 == last) {
					after = '\n'
				}
				if data[start] != char || quoted && after != char && after != delimiter && after != '\n' {
					return 0, -1
				}
				quoted = !quoted
			case char == '\n' && !quoted, i == last:
				if quoted || d.escape != absent && bytes.IndexByte(data[first:i], byte(d.escape)) >= 0 {
					return 0, -1
				} else if count < len(cells) {
					cells[count] = vec.SpanOf(start, format.WithoutReturn(data, start, i))
				}
				return count + 1, i
			case char >= utf8.RuneSelf && i >= valid:
				r, size := utf8.DecodeRune(data[i:])
				if valid = i + size; r == utf8.RuneError && size == 1 {
					return 0, -1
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
		return vec.SpanOf(start, end)
	}
	d.Data = format.AppendPadded(data, data[start:end])
	return vec.SpanOf(rewritten, len(d.Data))
}

func (d *decoder) isQuick(t types.Type) bool {
	return t.IsText() && d.null == nil && !d.emptyIsNull || t.IsNumeric() && !bytes.ContainsAny(d.null, "0123456789")
}
