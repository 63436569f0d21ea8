package state

import (
	"math"
	"math/bits"
)

// deadline is something that falls due at a time.
type deadline struct {
	time int64
	id   uint32
	// order settles a tie.
	order uint32
}

// before is 1 where a deadline comes before another, and else 0. It takes no branch.
func (d deadline) before(other deadline) int {
	_, borrow := bits.Sub64(uint64(d.order), uint64(other.order), 0)
	_, borrow = bits.Sub64(uint64(d.time)^1<<63, uint64(other.time)^1<<63, borrow)
	return int(borrow)
}

// deadlines is a heap with the earliest on top. container/heap would box each element.
type deadlines []deadline

// next returns the earliest time, or the largest time there is.
func (h deadlines) next() int64 {
	if len(h) == 0 {
		return math.MaxInt64
	}
	return h[0].time
}

func (h *deadlines) push(d deadline) {
	*h = append(*h, d)
	h.raise(len(*h)-1, d)
}

// raise puts a deadline in the gap at i, or as far above it as it belongs.
func (h deadlines) raise(i int, d deadline) {
	for i > 0 && d.before(h[(i-1)/2]) != 0 {
		h[i], i = h[(i-1)/2], (i-1)/2
	}
	h[i] = d
}

// pop moves the gap down to a leaf before it fills it, which takes no branch that depends on the times.
func (h *deadlines) pop() deadline {
	heap := *h
	top, last := heap[0], len(heap)-1
	gap := 0
	for left := 1; left < last; left = 2*gap + 1 {
		right := heap[left+1].before(heap[left])
		heap[gap], gap = heap[left+right], left+right
	}
	if gap < last {
		heap.raise(gap, heap[last])
	}
	*h = heap[:last]
	return top
}
