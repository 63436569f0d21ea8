package fsqlc

import (
	"encoding/json"
	"reflect"
	"unsafe"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/govalue"
)

// held is a group of an Aggregate whose state may grow.
type held[State, In, Out any] struct {
	folder *folder[State, In, Out]
	state  State
	// size is as of the last measuring, and updates counts them all.
	size, updates int64
	// pinned is the bytes of the long arguments so far. A part of one that the state has kept holds on to all of it.
	pinned int64
}

func (f *folder[State, In, Out]) Holds() bool { return f.form.holds }

func (f *folder[State, In, Out]) Hold(stored []byte) (function.Held, error) {
	h := &held[State, In, Out]{folder: f}
	if len(stored) == 0 {
		return h, nil
	}
	defer h.measure()
	return h, guardedAs(f.name, func() error { return f.form.decode(stored, &h.state) })
}

func (f *folder[State, In, Out]) Copy(group function.Held) (function.Held, error) {
	h := *group.(*held[State, In, Out])
	h.folder = f
	return &h, guardedAs(f.name, func() (err error) {
		h.state, err = f.form.copyOf(h.state)
		return err
	})
}

func (h *held[State, In, Out]) measure() {
	h.size = govalue.Footprint(reflect.ValueOf(&h.state).Elem())
}

func (h *held[State, In, Out]) Size() int64 { return int64(unsafe.Sizeof(*h)) + h.size + h.pinned }

func (h *held[State, In, Out]) Update(args []*vec.Vector, row int, sign int64) error {
	const longestUncounted, mostUnmeasured = 256, 256
	f, step := h.folder, h.folder.steps.Add
	if sign < 0 {
		step = f.steps.Retract
	}
	for _, arg := range args {
		if arg.Layout == vec.LayoutBytes && !arg.IsNull(row) && arg.Spans[row].Len > longestUncounted {
			h.pinned += int64(arg.Spans[row].Len)
		}
	}
	h.updates++
	return h.change(h.updates&(h.updates-1) == 0 || h.updates%mostUnmeasured == 0, func() error { return f.step(step, &h.state, args, row) })
}

// lent returns the state for Result or Merge.
func (h *held[State, In, Out]) lent() (State, error) {
	if h.folder.steps.OnlyReads {
		return h.state, nil
	}
	return h.folder.form.copyOf(h.state)
}

func (h *held[State, In, Out]) Merge(other function.Held) error {
	part := other.(*held[State, In, Out])
	h.pinned += part.pinned
	return h.change(true, func() error {
		state, err := part.lent()
		if err == nil {
			h.folder.steps.Merge(&h.state, state)
		}
		return err
	})
}

// change runs the user's code. Where the state may hold on to several times its size, it is then made anew.
func (h *held[State, In, Out]) change(measures bool, apply func() error) error {
	const pinnedPerByte = 4
	return guardedAs(h.folder.name, func() error {
		err := apply()
		if measures || h.pinned > pinnedPerByte*h.size {
			h.measure()
		}
		if err == nil && h.pinned > pinnedPerByte*h.size {
			h.pinned = 0
			h.state, err = throughJSON(h.state)
		}
		return err
	})
}

func (h *held[State, In, Out]) Result(out *vec.Vector, row int) error {
	f := h.folder
	return guardedAs(f.name, func() error {
		state, err := h.lent()
		if err != nil {
			return err
		}
		return f.writeResult(state, out, row)
	})
}

func (h *held[State, In, Out]) State() (stored []byte, err error) {
	err = guardedAs(h.folder.name, func() (err error) {
		stored, err = json.Marshal(&h.state)
		return err
	})
	return stored, err
}
