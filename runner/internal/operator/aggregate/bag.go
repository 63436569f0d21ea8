package aggregate

import (
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// bag keeps values in order.
type bag struct {
	counted
	counts *state.Sorted
}

func (s *storage) Bag(element types.Type) function.Bag {
	b := &bag{counts: s.sorted(1, element)}
	b.counted = counted{entries: b.counts, addEncoded: b.addCount}
	return hold(s, b)
}

func (b *bag) addCount(key state.Key, sortKey, value []byte, count int64) {
	entry, _ := b.counts.Put(key, sortKey, value)
	if b.counts.AddCount(entry, count) == 0 {
		b.counts.Remove(entry)
	}
}

func (b *bag) First(group function.Group) (function.Entry, int64) {
	return b.present(b.counts.First(keyOf(group)))
}

func (b *bag) Next(entry function.Entry) (function.Entry, int64) {
	return b.present(b.counts.Next(state.Entry(entry)))
}

func (b *bag) Seek(group function.Group, position int64) (_ function.Entry, before, count int64) {
	entry, before := b.counts.SeekCount(keyOf(group), position)
	found, count := b.present(entry)
	return found, before, count
}

// present skips the values that were only retracted.
func (b *bag) present(from state.Entry) (function.Entry, int64) {
	for entry := from; entry != 0; entry = b.counts.Next(entry) {
		if count := b.counts.Words(entry)[0]; count > 0 {
			return function.Entry(entry), count
		}
	}
	return 0, 0
}
