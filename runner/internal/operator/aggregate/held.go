package aggregate

import (
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// heldAggregate runs a function that is written in Go, and whose groups are Go values.
type heldAggregate struct {
	userCode
	holder function.Holder
	groups *state.Objects[function.Held]
}

func (s *storage) held(code userCode, holder function.Holder) *heldAggregate {
	groups := state.DeclareObjects(s.keys, s.stateSpec(0, types.Bytes), holder.Hold)
	s.table.states = append(s.table.states, groups)
	s.call.held = &heldAggregate{userCode: code, holder: holder, groups: groups}
	return s.call.held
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
	if other, err := from.groups.Get(fromKey); h.passes(err) {
		h.add(key, other)
	}
}

func (h *heldAggregate) add(key state.Key, other function.Held) {
	own, err := h.groups.Get(key)
	switch {
	case !h.passes(err):
	case !h.groups.Has(key):
		if own, err = h.holder.Copy(other); h.passes(err) {
			h.groups.Set(key, own)
		}
	case h.canMerge() && h.passes(own.Merge(other)):
		h.groups.Set(key, own)
	}
}

func (h *heldAggregate) appendPartial(dst []byte, key state.Key) []byte {
	var stored []byte
	if own, err := h.groups.Get(key); h.passes(err) && h.groups.Has(key) {
		stored, err = own.State()
		h.passes(err)
	}
	return appendChunk(dst, stored)
}

func (h *heldAggregate) mergePartial(key state.Key, partial []byte) (rest []byte) {
	stored, rest := decodeChunk(partial)
	if other, err := h.holder.Hold(stored); h.passes(err) && len(stored) > 0 {
		h.add(key, other)
	}
	return rest
}
