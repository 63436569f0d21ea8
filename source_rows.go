package fsqlc

import (
	"slices"
	"unsafe"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/govalue"
	"github.com/fsqlc/fsqlc/runner/connector"
)

// emitted are rows of a source: those of the batch, and after them those that are not yet written into it.
type emitted[T any] struct {
	batch   *connector.Batch
	rows    []T
	written int
	// bytes is of the rows and their strings.
	bytes int
	write govalue.RowWriter
}

func (e *emitted[T]) len() int { return e.batch.Len() + len(e.rows) - e.written }

// add is for the user's goroutine. Clearing the written rows here brings their memory to its core in one go,
// where each unlock would wait for a line of it.
func (e *emitted[T]) add(row *T, shape *govalue.Shape) {
	if e.written == len(e.rows) {
		clear(e.rows)
		e.rows, e.written, e.bytes = e.rows[:0], 0, 0
	}
	// Append would copy the row twice.
	e.rows = slices.Grow(e.rows, 1)[:len(e.rows)+1]
	e.rows[len(e.rows)-1] = *row
	e.bytes += int(unsafe.Sizeof(*row)) + shape.TextBytes(unsafe.Pointer(row))
}

// writeRows moves rows into the batch until that is full, which it reports.
func (e *emitted[T]) writeRows() (full bool, err error) {
	const rowsAtOnce = 32
	for e.written < len(e.rows) && !full {
		first, rows := e.batch.Len(), e.rows[e.written:min(e.written+rowsAtOnce, len(e.rows))]
		e.batch.Extend(first + len(rows))
		if err := e.write(e.batch.Columns, first, govalue.Each(rows)); err != nil {
			return false, err
		}
		e.written, full = e.written+len(rows), e.batch.Len() >= vec.BatchRows || e.batch.DataSize() >= vec.BatchBytes
	}
	return full, nil
}
