package csv

import (
	"bytes"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/format/scalar"
)

func (d *decoder) Load(buffer []byte) {
	d.Builder.Load(buffer)
	if delimiter := d.delimiter[0]; len(d.delimiter) == 1 && d.escape == absent && max(int(delimiter), d.quote) < utf8.RuneSelf {
		d.stops = d.stops.Build(buffer, delimiter, byte(max(d.quote, 0)))
	}
}

// splitUsual is split for a record whose quotes are all around cells, or doubled inside them. It reports
// false for any other, and for one that is not UTF-8.
func (d *decoder) splitUsual(start, end int) bool {
	if d.stops == nil || d.spaced || d.trim || d.isComment(d.Data[start:end]) {
		return false
	}
	data, cells, delimiter, checked := d.Data, d.cells[:0], d.delimiter[0], false
	c, quotes := cell{start: start}, 0
	for i := start; ; i++ {
		i = min(d.stops.Next(i), end)
		switch char := data[i]; {
		case i == end || char == delimiter && quotes%2 == 0:
			if c.end = i; quotes%2 != 0 {
				return false
			} else if quotes > 0 {
				c, data = d.unquote(c, data, quotes > 2)
			}
			if cells = append(cells, c); i == end {
				d.cells, d.Data = cells, data
				return true
			}
			c, quotes = cell{start: i + 1}, 0
		case int(char) == d.quote:
			opens := quotes%2 == 0
			if quotes == 0 && i != c.start || !opens && i+1 < end && data[i+1] != char && data[i+1] != delimiter {
				return false
			}
			quotes++
		case char >= utf8.RuneSelf && !checked:
			if checked = utf8.Valid(data[i:end]); !checked {
				return false
			}
		}
	}
}

// unquote drops the quotes around a cell. One with doubled quotes inside is written again at the end of data.
func (d *decoder) unquote(c cell, data []byte, doubled bool) (cell, []byte) {
	if !doubled {
		return cell{c.start + 1, c.end - 1, true}, data
	}
	start := len(data)
	data = append(data, data[c.start+1:c.end-1]...)
	text, size, quote := data[start:], 0, byte(d.quote)
	for i := 0; i < len(text); i, size = i+1, size+1 {
		if text[size] = text[i]; text[i] == quote {
			i++
		}
	}
	return cell{start, start + size, true}, data[:start+size]
}

func (d *decoder) isQuick(t types.Type) bool {
	return t.IsText() && d.null == nil && !d.emptyIsNull || t.IsNumeric() && !bytes.ContainsAny(d.null, "0123456789")
}

// setUsual is setCell for text and plain numbers.
func (d *decoder) setUsual(v *vec.Vector, row int, at cell) bool {
	if v.Layout == vec.LayoutBytes {
		format.SetSpan(v, row, at.start, at.end)
		return true
	}
	size := scalar.SetPlainNumber(v, row, d.Data[at.start:at.end])
	if size > 0 && size < at.end-at.start {
		v.SetNull(row)
		return false
	}
	return size > 0
}
