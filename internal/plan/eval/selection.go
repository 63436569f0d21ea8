package eval

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/vec"
)

// sized returns a buffer for a selection. It may be the very slice that is selected from, since nothing writes ahead of what it has read.
func sized(buffer []int32, n int) []int32 { return slices.Grow(buffer[:0], n)[:n] }

// copyRows copies some rows of one vector to the same rows of another.
func copyRows(to, from *vec.Vector, rows []int32) {
	switch {
	case to.Layout == vec.LayoutInt:
		to.SetRows(rows, from, rows)
	case to.Layout == vec.LayoutBytes && !from.HasNullIn(rows):
		for i, row := range rows {
			if i > 0 && from.Spans[row] == from.Spans[rows[i-1]] {
				to.Spans[row] = to.Spans[rows[i-1]] // A constant is copied once.
			} else {
				to.SetBytes(int(row), from.Bytes(int(row)))
			}
		}
	default:
		for _, row := range rows {
			to.Set(int(row), from, int(row))
		}
	}
}
