package aggregate

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// call is a function's kernel with the rows that it takes, and its part of every group.
type call struct {
	// kernel is nil for a count, which is the word at offset.
	kernel function.Aggregator
	// growing is the kernel where that can extend its last result, and else nil.
	growing function.GrowingAggregator
	// index is the call's place among the results.
	index, offset int
	filter        *vec.Vector
	args          []*vec.Vector
	// strict are the first of args. A NULL in one of them skips the row.
	strict []*vec.Vector

	// mergeWords is nil where the kernel has no words but those of its containers.
	mergeWords func(words, other []int64)
	containers []container
	// heap, unless nil, is the one of them that counts the first argument.
	heap *heap

	ordinals      []int
	filterOrdinal int
	signature     string
	typed         function.AggregateCall
}

// takes is 1 for a row that the call takes, and else 0. A number spares a branch on each filter.
func (c *call) takes(row int) int64 {
	for _, arg := range c.strict {
		if arg.IsNull(row) {
			return 0
		}
	}
	switch {
	case c.filter == nil:
		return 1
	case c.filter.IsNull(row):
		return 0
	}
	return c.filter.Ints[row]
}

// markTaken sets a bit in the mark of each of the rows that the call takes.
func (c *call) markTaken(marks []uint64, bit uint64, rows []int32) {
	switch marks = marks[:len(rows)]; {
	case c.mayMeetNulls(rows):
		for i, row := range rows {
			marks[i] |= bit * uint64(c.takes(int(row)))
		}
	case c.filter != nil:
		passes := c.filter.Ints
		for i, row := range rows {
			marks[i] |= bit * uint64(passes[row])
		}
	default:
		for i := range marks {
			marks[i] |= bit
		}
	}
}

// markSteps writes the sign of each of the rows that the call takes, and 0 for the others.
func (c *call) markSteps(steps, signs []int64, rows []int32) {
	switch signs, rows = signs[:len(steps)], rows[:len(steps)]; {
	case c.mayMeetNulls(rows):
		for i, row := range rows {
			steps[i] = signs[i] * c.takes(int(row))
		}
	case c.filter != nil:
		passes := c.filter.Ints
		for i, row := range rows {
			steps[i] = signs[i] * passes[row]
		}
	default:
		copy(steps, signs)
	}
}

func (c *call) mayMeetNulls(rows []int32) bool {
	return c.filter != nil && c.filter.HasNullIn(rows) || slices.ContainsFunc(c.strict, func(arg *vec.Vector) bool { return arg.HasNullIn(rows) })
}

func (c *call) group(key state.Key, record []int64) function.Group {
	return function.Group{Key: uint32(key), Words: record[c.offset:]}
}

func (c *call) update(key state.Key, record []int64, args []*vec.Vector, row int, sign int64) {
	if c.kernel == nil {
		record[c.offset] += sign
	} else {
		c.kernel.Update(c.group(key, record), args, row, sign)
	}
}
