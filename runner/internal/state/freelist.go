package state

import (
	"math/bits"
	"slices"
)

// freeList holds numbers that name free places in memory. The one that came back last goes out first, since it is
// still in the cache. But many that came back together, as when a window closes, go out in ascending order: what is
// then written lies side by side, as it did when the memory was new.
type freeList[T ~uint32] struct {
	items []T
	// ordered is how many of the first items need no sorting.
	ordered int
}

func (f *freeList[T]) len() int   { return len(f.items) }
func (f *freeList[T]) put(item T) { f.items = append(f.items, item) }
func (f *freeList[T]) reset()     { f.items, f.ordered = f.items[:0], 0 }

// take returns an item of a list that has some.
func (f *freeList[T]) take() T {
	const many = 512
	if len(f.items)-f.ordered >= many {
		sortDescending(f.items[f.ordered:])
		f.ordered = len(f.items)
	}
	last := len(f.items) - 1
	item := f.items[last]
	f.items, f.ordered = f.items[:last], min(f.ordered, last)
	return item
}

// sortDescending sorts distinct numbers through a bitmap. It leaves those that are too far apart to gain from that.
func sortDescending[T ~uint32](items []T) {
	least := slices.Min(items)
	words := int(slices.Max(items)-least)/64 + 1
	if words > 8*len(items) {
		return
	}
	present := make([]uint64, words)
	for _, item := range items {
		present[(item-least)/64] |= 1 << ((item - least) % 64)
	}
	at := len(items)
	for i, word := range present {
		for ; word != 0; word &= word - 1 {
			at--
			items[at] = least + T(64*i+bits.TrailingZeros64(word))
		}
	}
}
