package eval

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/vec"
)

// The functions here write their results over the buffers that they are given. A buffer may be the very
// slice that rows is, since none writes ahead of what it has read.

func sized(buffer []int32, n int) []int32 { return slices.Grow(buffer[:0], n)[:n] }

// whereTrue returns the rows at which a BOOLEAN is TRUE.
func whereTrue(buffer []int32, truth *vec.Vector, rows []int32) []int32 {
	kept, n := sized(buffer, len(rows)), 0
	if values := truth.Ints; !truth.HasNullIn(rows) {
		for _, row := range rows {
			kept[n] = row
			n += int(values[row] & 1)
		}
		return kept[:n]
	}
	for _, row := range rows {
		if kept[n] = row; !truth.IsNull(int(row)) {
			n += int(truth.Ints[row] & 1)
		}
	}
	return kept[:n]
}

// partition returns the rows at which a BOOLEAN is TRUE, and the others.
func partition(takenBuffer, restBuffer []int32, truth *vec.Vector, rows []int32) (taken, rest []int32) {
	taken, rest = sized(takenBuffer, len(rows)), sized(restBuffer, len(rows))
	n, values, nulls := 0, truth.Ints, truth.MayHaveNulls()
	for i, row := range rows {
		if taken[n], rest[i-n] = row, row; !nulls || !truth.IsNull(int(row)) {
			n += int(values[row] & 1)
		}
	}
	return taken[:n], rest[:len(rows)-n]
}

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
