package aggregate

import (
	"bytes"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

func (s *storage) Pick(t types.Type, choice function.Choice) function.Aggregator {
	if choice == function.PickFirst || choice == function.PickLast {
		return hold(s, &arrivalPick{value: s.value(t), last: choice == function.PickLast})
	}
	return hold(s, &extremePick{best: s.value(t), word: s.word(), greatest: choice == function.PickGreatest})
}

// arrivalPick keeps the first or the last value to arrive.
type arrivalPick struct {
	value   *state.Value
	last    bool
	encoded []byte
}

func (p *arrivalPick) Update(group function.Group, args []*vec.Vector, row int, _ int64) {
	if p.last || p.value.Get(keyOf(group)) == nil {
		p.encoded = state.AppendValue(p.encoded[:0], args[0], row)
		p.value.Set(keyOf(group), p.encoded)
	}
}

func (p *arrivalPick) appendContents(dst []byte, key state.Key) []byte {
	return appendChunk(dst, p.value.Get(key))
}

func (p *arrivalPick) merge(key state.Key, _, _ []int64, contents []byte) []byte {
	value, contents := decodeChunk(contents)
	if len(value) > 0 && (p.last || p.value.Get(key) == nil) {
		p.value.Set(key, value)
	}
	return contents
}

func (p *arrivalPick) Result(group function.Group, out *vec.Vector, row int) {
	if value := p.value.Get(keyOf(group)); value != nil {
		state.DecodeValue(value, out, row)
	} else {
		out.SetNull(row)
	}
}

// extremePick keeps a sort key, by which the best value is the least, and then that value. Its word
// is the length of the sort key.
type extremePick struct {
	best     *state.Value
	word     int
	greatest bool
	encoded  []byte
}

func (p *extremePick) Update(group function.Group, args []*vec.Vector, row int, sign int64) {
	// Most strings lose, and need no sort key for that.
	if length := group.Words[p.word]; length != 0 && args[0].Layout == vec.LayoutBytes {
		order := bytes.Compare(args[0].Bytes(row), state.DecodeBytes(p.best.Get(keyOf(group))[length:]))
		if order == 0 || order < 0 == p.greatest {
			return
		}
	}
	p.encoded = state.AppendSortValue(p.encoded[:0], args[0], row, p.greatest, false)
	if sign > 0 && p.improves(keyOf(group), group.Words[p.word], p.encoded) {
		group.Words[p.word] = int64(len(p.encoded))
		p.encoded = state.AppendValue(p.encoded, args[0], row)
		p.best.Set(keyOf(group), p.encoded)
	}
}

func (p *extremePick) improves(key state.Key, length int64, sortKey []byte) bool {
	return length == 0 || bytes.Compare(sortKey, p.best.Get(key)[:length]) < 0
}

func (p *extremePick) appendContents(dst []byte, key state.Key) []byte {
	return appendChunk(dst, p.best.Get(key))
}

func (p *extremePick) merge(key state.Key, words, other []int64, contents []byte) []byte {
	best, contents := decodeChunk(contents)
	if length := other[p.word]; length != 0 && p.improves(key, words[p.word], best[:length]) {
		words[p.word] = length
		p.best.Set(key, best)
	}
	return contents
}

func (p *extremePick) Result(group function.Group, out *vec.Vector, row int) {
	if length := group.Words[p.word]; length == 0 {
		out.SetNull(row)
	} else {
		state.DecodeValue(p.best.Get(keyOf(group))[length:], out, row)
	}
}
