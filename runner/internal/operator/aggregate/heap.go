package aggregate

import (
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// heap is a bag that knows only its first value.
type heap struct {
	counted
	counts *state.Heap
	// prepared are the rows that are encoded and prefetched, from the position next on.
	prepared []int32
	next     int
}

func (s *storage) Heap(element types.Type, descending bool) function.Heap {
	if s.declareSliding() {
		return s.slidingHeap(element, descending)
	}
	counts := s.keys.Heap(s.stateSpec(1, element))
	s.table.states = append(s.table.states, counts)
	s.call.heap = &heap{counted: counted{entries: counts, addEncoded: counts.AddCount, descending: descending}, counts: counts}
	return hold(s, s.call.heap)
}

func (h *heap) ReadFirst(group function.Group, out *vec.Vector, row int) {
	h.readOrNull(h.counts.Least(keyOf(group)), out, row)
}

// prepare is for rows of the bound columns, each under the key beside it.
func (h *heap) prepare(keys []state.Key, values *vec.Vector, rows []int32) {
	h.counts.PrefetchAll(keys, values, rows, h.descending)
	h.prepared, h.next = rows, 0
}

func (h *heap) Add(group function.Group, values *vec.Vector, row int, count int64) {
	for ; h.next < len(h.prepared); h.next++ {
		if int(h.prepared[h.next]) == row {
			h.counts.AddPrefetched(keyOf(group), h.next, count)
			h.next++
			return
		}
	}
	h.counted.Add(group, values, row, count)
}
