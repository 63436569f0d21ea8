package aggregate

import (
	"iter"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// bag keeps values in order, with a count for each. A count is negative where a retraction came
// before its row, as it may in a first phase.
type bag struct {
	counts     *state.Sorted
	descending bool
	encoded    []byte
}

func (s *storage) Bag(element types.Type, descending bool) function.Bag {
	return hold(s, &bag{counts: s.sorted(1, element), descending: descending})
}

func (b *bag) Add(group function.Group, values *vec.Vector, row int, count int64) {
	b.encoded = state.AppendSortValue(b.encoded[:0], values, row, b.descending, false)
	keyLength := len(b.encoded)
	b.encoded = state.AppendValue(b.encoded, values, row)
	b.addEncoded(keyOf(group), b.encoded[:keyLength], b.encoded[keyLength:], count)
}

func (b *bag) addEncoded(key state.Key, sortKey, value []byte, count int64) {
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

func (b *bag) All(group function.Group) iter.Seq2[function.Entry, int64] {
	return func(yield func(function.Entry, int64) bool) {
		for entry := range b.counts.All(keyOf(group)) {
			if !yield(function.Entry(entry), b.counts.Words(entry)[0]) {
				return
			}
		}
	}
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

func (b *bag) Read(entry function.Entry, out *vec.Vector, row int) {
	state.DecodeValue(b.counts.Value(state.Entry(entry)), out, row)
}

func (b *bag) appendContents(dst []byte, key state.Key) []byte {
	dst = state.AppendInt(dst, int64(b.counts.Len(key)))
	for entry := range b.counts.All(key) {
		dst = appendChunk(appendChunk(dst, b.counts.Key(entry)), b.counts.Value(entry))
		dst = state.AppendInt(dst, b.counts.Words(entry)[0])
	}
	return dst
}

func (b *bag) merge(key state.Key, _, _ []int64, contents []byte) []byte {
	entries, contents := state.DecodeInt(contents)
	for range entries {
		sortKey, rest := decodeChunk(contents)
		value, rest := decodeChunk(rest)
		count, rest := state.DecodeInt(rest)
		b.addEncoded(key, sortKey, value, count)
		contents = rest
	}
	return contents
}
