package state

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/vec"
)

// EncodedRows holds many rows as AppendRow encodes them.
//
// Reading a key straight after its bytes were stored stalls the processor, so whoever hashes the keys
// of a batch encodes them all first.
type EncodedRows struct {
	bytes    []byte
	spans    []vec.Span
	selected []*vec.Vector
	// alike says that all rows are the same, as the day of a stream's rows mostly is.
	alike bool
}

// At returns the i-th row. There is room for a short key behind its start.
func (e *EncodedRows) At(i int) []byte {
	span := e.spans[i]
	return e.bytes[span.Start : span.Start+span.Len]
}

// hash is hashIn for the i-th row.
func (e *EncodedRows) hash(i int, scope uint64) uint32 {
	key := e.At(i)
	if len(key) > shortBytes {
		return hashIn(key, scope)
	}
	return padded(key).hash(len(key), scope)
}

// hashesUnder returns, in the memory of dst, the entryHash of each row under the key beside it.
func (e *EncodedRows) hashesUnder(dst []uint32, keys []Key) []uint32 {
	dst = sized(dst, len(keys))
	for i, key := range keys {
		dst[i] = e.hash(i, uint64(key))
	}
	return dst
}

// EncodeColumns is Encode for the columns at the given ordinals.
func (e *EncodedRows) EncodeColumns(columns []*vec.Vector, ordinals []int, rows []int32) {
	e.selected = Select(e.selected, columns, ordinals)
	e.Encode(e.selected, rows)
}

// Encode replaces the contents with the given rows.
func (e *EncodedRows) Encode(columns []*vec.Vector, rows []int32) {
	if len(rows) > 1 && areAlike(columns, rows) {
		e.Encode(columns, rows[:1])
		for range rows[1:] {
			e.spans = append(e.spans, e.spans[0])
		}
		e.alike = true
		return
	}
	e.alike = false
	stride, isEven := strideOf(columns, rows)
	if !isEven {
		e.reset()
		for _, row := range rows {
			e.addAppended(AppendRow(e.bytes, columns, int(row)))
		}
		return
	}
	e.bytes, e.spans = sized(e.bytes, stride*len(rows)+shortBytes), sized(e.spans, len(rows))
	for i := range e.spans {
		e.spans[i] = vec.Span{Start: uint32(i * stride)}
	}
	for _, column := range columns {
		switch column.Layout {
		case vec.LayoutInt:
			appendInts(e.bytes, e.spans, column, rows)
		case vec.LayoutWide:
			appendWides(e.bytes, e.spans, column, rows)
		default:
			appendTexts(e.bytes, e.spans, column, rows)
		}
	}
}

// Alike reports whether all rows are known to be the same.
func (e *EncodedRows) Alike() bool { return e.alike }

// areAlike takes strings for the same only where they share their bytes.
func areAlike(columns []*vec.Vector, rows []int32) bool {
	for _, column := range columns {
		if (column.Layout != vec.LayoutInt || !allEqual(column.Ints, rows)) && (column.Layout != vec.LayoutBytes || !allEqual(column.Spans, rows)) {
			return false
		}
	}
	return !slices.ContainsFunc(columns, func(column *vec.Vector) bool { return column.HasNullIn(rows) })
}

func allEqual[T comparable](values []T, rows []int32) bool {
	first := values[rows[0]]
	return !slices.ContainsFunc(rows, func(row int32) bool { return values[row] != first })
}

// strideOf returns room enough for any of the rows, if they are only exact numbers and short strings. Those are encoded a column at a time.
func strideOf(columns []*vec.Vector, rows []int32) (stride int, isEven bool) {
	const longestText = 0x7e
	for _, column := range columns {
		switch column.Layout {
		case vec.LayoutInt:
			stride += maxIntBytes
		case vec.LayoutWide:
			stride += 2 * maxIntBytes
		case vec.LayoutBytes:
			longest := longestOf(column, rows)
			if stride += 1 + int(longest); longest > longestText {
				return 0, false
			}
		default:
			return 0, false
		}
	}
	return stride, true
}

// longestOf returns at least shortBytes.
func longestOf(texts *vec.Vector, rows []int32) uint32 {
	longest, spans := uint32(shortBytes), texts.Spans
	for _, row := range rows {
		if length := spans[row].Len; length > longest && !texts.IsNull(int(row)) {
			longest = length
		}
	}
	return longest
}

func appendInts(bytes []byte, spans []vec.Span, column *vec.Vector, rows []int32) {
	values, nullable := column.Ints, column.MayHaveNulls()
	for i, row := range rows[:len(spans)] {
		span := &spans[i]
		room := bytes[int(span.Start+span.Len):][:maxIntBytes]
		size := putInt(room, values[row])
		if nullable && column.IsNull(int(row)) {
			room[0], size = nullTag, 1
		}
		span.Len += uint32(size)
	}
}

func appendWides(bytes []byte, spans []vec.Span, column *vec.Vector, rows []int32) {
	values, nullable := column.Wides, column.MayHaveNulls()
	for i, row := range rows[:len(spans)] {
		span := &spans[i]
		room := bytes[int(span.Start+span.Len):][:2*maxIntBytes]
		size := putInt(room, int64(values[row].Lo))
		size += putInt(room[size:], values[row].Hi)
		if nullable && column.IsNull(int(row)) {
			room[0], size = nullTag, 1
		}
		span.Len += uint32(size)
	}
}

func appendTexts(bytes []byte, spans []vec.Span, column *vec.Vector, rows []int32) {
	texts, data, nullable := column.Spans, column.Data, column.MayHaveNulls()
	for i, row := range rows[:len(spans)] {
		span, text := &spans[i], texts[row]
		room := bytes[span.Start+span.Len:]
		if nullable && column.IsNull(int(row)) {
			room[0] = nullTag
			span.Len++
			continue
		}
		if room[0] = byte(text.Len + 1); text.Len <= shortBytes && int(text.Start)+shortBytes <= len(data) {
			*(*[shortBytes]byte)(room[1:]) = [shortBytes]byte(data[text.Start:])
		} else {
			copy(room[1:], data[text.Start:][:text.Len])
		}
		span.Len += 1 + text.Len
	}
}

func (e *EncodedRows) reset() { e.bytes, e.spans, e.alike = e.bytes[:0], e.spans[:0], false }

// addAppended adds a row that was appended to the bytes.
func (e *EncodedRows) addAppended(bytes []byte) {
	e.spans = append(e.spans, vec.Span{Start: uint32(len(e.bytes)), Len: uint32(len(bytes) - len(e.bytes))})
	e.bytes = slices.Grow(bytes, shortBytes)
}

// sized returns a slice of n undefined items, in the given one's memory if that is enough.
func sized[T any](items []T, n int) []T { return slices.Grow(items[:0], n)[:n] }
