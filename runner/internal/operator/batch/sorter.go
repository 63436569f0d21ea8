package batch

import (
	"bytes"
	"cmp"
	"container/heap"
	"iter"
	"math"

	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

const noLimit = math.MaxInt64

// sorter orders values by the bytes of their keys, and equal keys by arrival. Past its budget it
// writes what it has as a sorted run, and at the end it merges the runs.
type sorter struct {
	budget int64
	// limit is how many of the first values are wanted. No key from cutoff on is among them.
	limit  int64
	cutoff []byte

	pile state.Pile
	runs *spool
	// runEnds are the sizes of the spool after each run, in which a key and a value are a record each.
	runEnds []int64
}

func newSorter(ctx *operator.Context, budget, limit int64) *sorter {
	return &sorter{budget: budget, limit: limit, runs: newSpool(ctx, min(budget, spoolBuffer))}
}

// wants reports whether a key may be among the first.
func (s *sorter) wants(key []byte) bool { return s.cutoff == nil || bytes.Compare(key, s.cutoff) < 0 }

func (s *sorter) add(key, value []byte) {
	const leastToPrune = 1024
	s.pile.Add(key, value)
	switch count := int64(s.pile.Len()); {
	case count >= leastToPrune && count/2 >= s.limit:
		for key, value := range s.takeSorted() {
			s.pile.Add(key, value)
		}
	case s.pile.Size() > s.budget:
		s.spill()
	}
}

// takeSorted empties the pile, and yields what it had up to the limit.
func (s *sorter) takeSorted() iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		taken, left := s.pile, s.limit
		if s.pile = (state.Pile{}); left == 0 {
			s.cutoff = []byte{}
			return
		}
		for key, value := range taken.Sorted() {
			if left--; left == 0 {
				s.cutoff = append([]byte{}, key...)
			}
			if !yield(key, value) || left == 0 {
				return
			}
		}
	}
}

func (s *sorter) spill() {
	for key, value := range s.takeSorted() {
		s.runs.add(key)
		s.runs.add(value)
	}
	s.runEnds = append(s.runEnds, s.runs.size())
}

// all yields the keys and values in order, once. Ask err afterwards.
func (s *sorter) all() iter.Seq2[[]byte, []byte] {
	if s.runEnds == nil {
		return s.takeSorted()
	}
	s.spill()
	return s.merge
}

func (s *sorter) merge(yield func(key, value []byte) bool) {
	var heads runHeap
	var start int64
	for number, end := range s.runEnds {
		if head := (&runHead{reader: s.runs.read(start, end), number: number}); head.advance() {
			heap.Push(&heads, head)
		}
		start = end
	}
	for len(heads) > 0 && yield(heads[0].key, heads[0].reader.record) {
		if heads[0].advance() {
			heap.Fix(&heads, 0)
		} else {
			heap.Pop(&heads)
		}
	}
}

func (s *sorter) err() error { return s.runs.err }

// Close removes the runs.
func (s *sorter) Close() error { return s.runs.Close() }

// runHead is the next key of a run. Its value is the reader's record.
type runHead struct {
	reader *spoolReader
	key    []byte
	number int
}

func (h *runHead) advance() bool {
	if !h.reader.next() {
		return false
	}
	h.key = append(h.key[:0], h.reader.record...)
	return h.reader.next()
}

type runHeap []*runHead

func (h runHeap) Len() int      { return len(h) }
func (h runHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(x any)   { *h = append(*h, x.(*runHead)) }

func (h runHeap) Less(i, j int) bool {
	return cmp.Or(bytes.Compare(h[i].key, h[j].key), h[i].number-h[j].number) < 0
}

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
