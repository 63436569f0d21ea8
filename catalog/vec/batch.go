package vec

import "github.com/fsqlc/fsqlc/catalog/types"

// BatchRows is how many rows a batch holds when input flows freely. Nothing may depend on it.
const BatchRows = 1024

// BatchBytes is the size of strings at which a batch that is being filled goes out with fewer rows.
const BatchBytes = 1 << 20

// Batch is a run of changelog rows. Whoever is handed one may read it until the call returns,
// and never writes to it.
type Batch struct {
	Columns []*Vector
	// Kinds has one entry a position, so its length is the length of every column.
	Kinds []types.RowKind
	// Rows lists, ascending, the positions that are part of the stream. A filter narrows it.
	Rows []int32
	// Watermarks lie between the rows, in order.
	Watermarks []Watermark
}

// Watermark says that event time reached Time just before the position Before, which may be the
// batch's length.
type Watermark struct {
	Before int32
	Time   int64
}

// NewBatch returns an empty batch.
func NewBatch(columns []types.Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Columns[i] = New(t)
	}
	return b
}

// Len returns the number of positions, whether Rows lists them or not.
func (b *Batch) Len() int { return len(b.Kinds) }

// DataSize returns about how many bytes the batch's strings and collections take.
func (b *Batch) DataSize() int { return dataSize(b.Columns) }

func dataSize(vectors []*Vector) int {
	size := 0
	for _, v := range vectors {
		size += len(v.Data) + dataSize(v.Children)
		if v.Layout == LayoutList {
			size += 8 * v.Children[0].length
		}
	}
	return size
}

// Reset makes the batch n unwritten inserts, with no watermark. It keeps its memory.
func (b *Batch) Reset(n int) {
	for _, column := range b.Columns {
		column.Reset(n)
	}
	b.Kinds = extend(b.Kinds, n)
	clear(b.Kinds)
	b.Rows, b.Watermarks = AllRows(n), b.Watermarks[:0]
}

// Grow adds one unwritten row to a batch that has no filter, and returns its position.
func (b *Batch) Grow(kind types.RowKind) int {
	b.Kinds = append(b.Kinds, kind)
	for _, column := range b.Columns {
		column.Extend(len(b.Kinds))
	}
	b.Rows = growRows(b.Rows, len(b.Kinds))
	return len(b.Kinds) - 1
}

// Extend makes a batch that has no filter n rows long. New rows are unwritten inserts.
func (b *Batch) Extend(n int) {
	for _, column := range b.Columns {
		column.Extend(n)
	}
	had := min(len(b.Kinds), n)
	b.Kinds, b.Rows = extend(b.Kinds, n), growRows(b.Rows, n)
	clear(b.Kinds[had:])
}

// AppendRows adds copies of rows, with their kinds, to a batch that has no filter.
func (b *Batch) AppendRows(from *Batch, rows []int32) {
	for c, column := range b.Columns {
		column.AppendRows(from.Columns[c], rows)
	}
	base := len(b.Kinds)
	b.Kinds = extend(b.Kinds, base+len(rows))
	gather(b.Kinds[base:], from.Kinds, rows)
	b.Rows = growRows(b.Rows, len(b.Kinds))
}

// AddWatermark puts a watermark after the last row, in place of one that is already there.
func (b *Batch) AddWatermark(time int64) {
	b.Watermarks = AppendWatermark(b.Watermarks, Watermark{Before: int32(b.Len()), Time: time})
}

// AppendWatermark adds a watermark to a list, in place of a last one at the same position.
func AppendWatermark(marks []Watermark, mark Watermark) []Watermark {
	if n := len(marks); n > 0 && marks[n-1].Before == mark.Before {
		marks = marks[:n-1]
	}
	return append(marks, mark)
}

// Truncate shortens a batch that has no filter to its first n rows.
func (b *Batch) Truncate(n int) { b.Extend(n) }

var sharedRows = countTo(4 * BatchRows)

// AllRows returns the positions 0 to n-1. The slice is shared: never write or append to it.
func AllRows(n int) []int32 { return growRows(nil, n) }

// growRows lengthens a result of AllRows, doubling past the shared slice to keep Grow cheap.
func growRows(rows []int32, n int) []int32 {
	switch {
	case n <= len(sharedRows):
		return sharedRows[:n:n]
	case n <= cap(rows):
		return rows[:n]
	default:
		return countTo(2 * n)[:n]
	}
}

func countTo(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}
