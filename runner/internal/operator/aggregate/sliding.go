package aggregate

import (
	"bytes"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// slidingRevision marks a store that lacks values which a release before it would look for.
const slidingRevision = "sliding frames keep only the values that can still count"

// slidingHeap is a heap for rows that are retracted in the order in which they came. A value that a better one follows can
// never be the first again, so it goes at once. Those that stay are in the order of both their sort keys and their arrival.
//
// Their counts are stored negated. One that is positive is from before slidingRevision, and covers every row with its value.
// Such entries precede all others.
type slidingHeap struct {
	counted
	values *state.Sorted
}

func (s *storage) slidingHeap(element types.Type, descending bool) function.Heap {
	h := &slidingHeap{values: s.sorted(1, element)}
	h.counted = counted{entries: h.values, addEncoded: h.slide, descending: descending}
	return h
}

// declareSliding gives the table its sliding form if the call's rows are retracted in the order in which they came, and reports that.
func (s *storage) declareSliding() bool {
	slides := s.spec.Slides && !s.distinct
	if slides {
		s.keys.Revise(slidingRevision)
		s.table.mergeable = false
	}
	return slides
}

func (h *slidingHeap) ReadFirst(group function.Group, out *vec.Vector, row int) {
	h.readOrNull(h.values.First(keyOf(group)), out, row)
}

func (h *slidingHeap) slide(key state.Key, sortKey, value []byte, sign int64) {
	if sign > 0 {
		h.enter(key, sortKey, value)
	} else {
		h.leave(key, sortKey)
	}
}

func (h *slidingHeap) enter(key state.Key, sortKey, value []byte) {
	for last := h.values.Last(key); last != 0; last = h.values.Last(key) {
		order := bytes.Compare(h.values.Key(last), sortKey)
		if order < 0 {
			break
		} else if order == 0 {
			count := &h.values.EditWords(last)[0]
			*count += signOf(*count)
			return
		}
		h.values.Remove(last)
	}
	h.values.EditWords(h.values.Add(key, sortKey, value))[0] = -1
}

func (h *slidingHeap) leave(key state.Key, sortKey []byte) {
	e := h.values.First(key)
	if e == 0 {
		return
	}
	if words, first := h.values.WordsAndKey(e); words[0] > 0 {
		if e = h.values.Get(key, sortKey); e == 0 || h.values.Words(e)[0] < 0 {
			return
		}
	} else if !bytes.Equal(first, sortKey) {
		return
	}
	count := &h.values.EditWords(e)[0]
	if *count -= signOf(*count); *count == 0 {
		h.values.Remove(e)
	}
}

func signOf(count int64) int64 { return count>>63 | 1 }
