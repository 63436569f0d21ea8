package aggregate

import (
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// heldAggregate runs a function that is written in Go, and whose groups are Go values. It is no container, since it
// merges a group without encoding it.
type heldAggregate struct {
	userCode
	holder function.Holder
	groups *state.Objects[function.Held]
}

func (s *storage) held(code userCode, holder function.Holder) *heldAggregate {
	groups := state.DeclareObjects(s.keys, s.stateSpec(0, types.Bytes), holder.Hold)
	s.table.states = append(s.table.states, groups)
	return &heldAggregate{userCode: code, holder: holder, groups: groups}
}

func (h *heldAggregate) Update(group function.Group, args []*vec.Vector, row int, sign int64) {
	if own, err := h.groups.Get(keyOf(group)); h.passes(err) && h.passes(own.Update(args, row, sign)) {
		h.groups.Set(keyOf(group), own)
	}
}

func (h *heldAggregate) Result(group function.Group, out *vec.Vector, row int) {
	if own, err := h.groups.Get(keyOf(group)); !h.passes(err) || !h.passes(own.Result(out, row)) {
		out.SetNull(row)
	}
}

func (h *heldAggregate) mergeFrom(key state.Key, from *heldAggregate, fromKey state.Key) {
	if !from.groups.Has(fromKey) {
		return
	}
	other, err := from.groups.Get(fromKey)
	if err == nil && !h.groups.Has(key) {
		other, err = h.holder.Copy(other)
	}
	if h.passes(err) {
		h.add(key, other)
	}
}

// add keeps the other group itself where the key has none.
func (h *heldAggregate) add(key state.Key, other function.Held) {
	if !h.groups.Has(key) {
		h.groups.Set(key, other)
	} else if own, err := h.groups.Get(key); h.passes(err) && h.canMerge() && h.passes(own.Merge(other)) {
		h.groups.Set(key, own)
	}
}

func (h *heldAggregate) appendPartial(dst []byte, key state.Key) []byte {
	stored, err := h.groups.Encoded(key)
	h.passes(err)
	return appendChunk(dst, stored)
}

func (h *heldAggregate) mergePartial(key state.Key, partial []byte) (rest []byte) {
	stored, rest := decodeChunk(partial)
	if len(stored) == 0 {
		return rest
	}
	if other, err := h.holder.Hold(stored); h.passes(err) {
		h.add(key, other)
	}
	return rest
}
