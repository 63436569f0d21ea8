package operator

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// Output collects an operator's rows and watermarks into batches, and sends them downstream.
//
// An error downstream does not interrupt the operator: later rows are dropped, and the runtime finds
// the error when the operator returns. A long loop may ask Err.
type Output struct {
	// Columns are where to write the row that Add returned. The vectors stay the same for good.
	Columns []*vec.Vector

	batch    *vec.Batch
	count    int
	capacity int
	// checkAt is the count at which the batch's size is next looked at, and stride the rows between two looks.
	checkAt, stride int
	send            func(*vec.Batch) error
	sendIdle        func(bool) error
	copiers         []*Copier
	idle            bool
	err             error
}

// NewOutput returns an output that sends batches of at most capacity rows.
func NewOutput(columns []types.Type, capacity int, send func(*vec.Batch) error) *Output {
	batch := vec.NewBatch(columns)
	batch.Reset(capacity)
	return &Output{Columns: batch.Columns, batch: batch, capacity: capacity, checkAt: 1, stride: 1, send: send}
}

// Add starts a row and returns its position. Write every column of it before the next Add, which
// may send the batch away.
func (o *Output) Add(kind types.RowKind) int {
	if o.count == o.checkAt {
		o.checkSize()
	}
	o.batch.Kinds[o.count] = kind
	o.count++
	return o.count - 1
}

// Len returns the number of rows that are not sent yet.
func (o *Output) Len() int { return o.count }

// checkSize sends a batch that is full. It looks again sooner the wider the rows are.
func (o *Output) checkSize() {
	const mostUnchecked = 64
	o.completeCopies()
	rows, bytes := o.count, o.batch.DataSize()
	if rows == o.capacity || bytes >= vec.BatchBytes {
		o.Flush()
	}
	o.stride = min(RowsWithin(rows, bytes), mostUnchecked)
	o.checkAt = min(o.count+o.stride, o.capacity)
}

// Copy writes one row of the vectors into the output's row, from the column first onwards.
func (o *Output) Copy(row, first int, from []*vec.Vector, fromRow int) {
	for c, column := range from {
		o.Columns[first+c].Set(row, column, fromRow)
	}
}

// SetNulls makes count columns of a row NULL, from the column first onwards.
func (o *Output) SetNulls(row, first, count int) {
	for _, column := range o.Columns[first : first+count] {
		column.SetNull(row)
	}
}

// AddWatermark puts a watermark after the rows so far. Only a Stateless operator needs to.
func (o *Output) AddWatermark(time int64) {
	o.batch.Watermarks = vec.AppendWatermark(o.batch.Watermarks, vec.Watermark{Before: int32(o.count), Time: time})
}

// Forward sends a whole batch with its watermarks and without copying it, after the rows so far.
func (o *Output) Forward(batch *vec.Batch) {
	o.Flush()
	if o.err == nil && (len(batch.Rows) > 0 || len(batch.Watermarks) > 0) {
		o.err = o.send(batch)
	}
}

// Flush sends the rows so far. The runtime calls it after each batch of input.
func (o *Output) Flush() {
	if o.count == 0 && len(o.batch.Watermarks) == 0 {
		return
	}
	o.completeCopies()
	o.batch.Truncate(o.count)
	if o.err == nil {
		o.err = o.send(o.batch)
	}
	o.batch.Reset(o.capacity)
	o.count, o.checkAt = 0, min(o.stride, o.capacity)
}

// SetIdle says whether the operators downstream should stop waiting for this one's watermarks. Only an
// operator that makes watermarks needs to.
func (o *Output) SetIdle(idle bool) {
	if idle == o.idle {
		return
	}
	o.Flush()
	if o.idle = idle; o.err == nil && o.sendIdle != nil {
		o.err = o.sendIdle(idle)
	}
}

// Err returns the first error from downstream.
func (o *Output) Err() error { return o.err }

// CutBatch returns a batch's first rows, at most count, and the rest. Each part has its own watermarks.
func CutBatch(batch vec.Batch, count int) (first, rest vec.Batch) {
	count = min(count, len(batch.Rows))
	marked := len(batch.Watermarks)
	for count < len(batch.Rows) && marked > 0 && batch.Watermarks[marked-1].Before > batch.Rows[count] {
		marked--
	}
	first, rest = batch, batch
	first.Rows, first.Watermarks = batch.Rows[:count], batch.Watermarks[:marked]
	rest.Rows, rest.Watermarks = batch.Rows[count:], batch.Watermarks[marked:]
	return first, rest
}

// UnmeasuredRows is how many rows make a batch before their width is known.
const UnmeasuredRows = 4

// RowsWithin returns how many rows make a batch of about vec.BatchBytes, where the last rows made so many bytes.
// It rises only in steps, since a few rows say little of the next.
func RowsWithin(rows, bytes int) int {
	const growth = 8
	return max(min(rows*vec.BatchBytes/max(bytes, 1), growth*rows), 1)
}
