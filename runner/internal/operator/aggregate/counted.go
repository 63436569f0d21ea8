package aggregate

import (
	"iter"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// counted is what a bag and a heap share: an entry for each value, under its sort key and with its count. A count is
// negative where a retraction came before its row, as it may in a first phase.
type counted struct {
	entries interface {
		First(key state.Key) state.Entry
		Next(e state.Entry) state.Entry
		Len(key state.Key) int
		WordsAndKey(e state.Entry) ([]int64, []byte)
		Value(e state.Entry) []byte
	}
	addEncoded func(key state.Key, sortKey, value []byte, count int64)
	descending bool
	encoded    []byte
}

func (c *counted) Add(group function.Group, values *vec.Vector, row int, count int64) {
	c.encoded = state.AppendSortValue(c.encoded[:0], values, row, c.descending, false)
	keyLength := len(c.encoded)
	c.encoded = state.AppendValue(c.encoded, values, row)
	c.addEncoded(keyOf(group), c.encoded[:keyLength], c.encoded[keyLength:], count)
}

func (c *counted) All(group function.Group) iter.Seq2[function.Entry, int64] {
	return func(yield func(function.Entry, int64) bool) {
		for entry := c.entries.First(keyOf(group)); entry != 0; entry = c.entries.Next(entry) {
			if words, _ := c.entries.WordsAndKey(entry); !yield(function.Entry(entry), words[0]) {
				return
			}
		}
	}
}

func (c *counted) Read(entry function.Entry, out *vec.Vector, row int) {
	state.DecodeValue(c.entries.Value(state.Entry(entry)), out, row)
}

func (c *counted) readOrNull(entry state.Entry, out *vec.Vector, row int) {
	if entry == 0 {
		out.SetNull(row)
	} else {
		c.Read(function.Entry(entry), out, row)
	}
}

func (c *counted) appendContents(dst []byte, key state.Key) []byte {
	dst = state.AppendInt(dst, int64(c.entries.Len(key)))
	for entry := c.entries.First(key); entry != 0; entry = c.entries.Next(entry) {
		words, sortKey := c.entries.WordsAndKey(entry)
		dst = state.AppendInt(appendChunk(appendChunk(dst, sortKey), c.entries.Value(entry)), words[0])
	}
	return dst
}

func (c *counted) merge(key state.Key, _, _ []int64, contents []byte) []byte {
	entries, contents := state.DecodeInt(contents)
	for range entries {
		sortKey, rest := decodeChunk(contents)
		value, rest := decodeChunk(rest)
		count, rest := state.DecodeInt(rest)
		c.addEncoded(key, sortKey, value, count)
		contents = rest
	}
	return contents
}
