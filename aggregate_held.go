package fsqlc

import (
	"encoding/json"
	"reflect"
	"unsafe"

	"github.com/huandu/go-clone"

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
}

func (f *folder[State, In, Out]) Holds() bool { return !f.form.flat }

func (f *folder[State, In, Out]) Hold(stored []byte) (function.Held, error) {
	h := &held[State, In, Out]{folder: f, size: int64(unsafe.Sizeof(f.state))}
	if len(stored) == 0 {
		return h, nil
	}
	defer h.measure()
	return h, guardedAs(f.name, func() error { return f.form.decode(stored, &h.state) })
}

func (h *held[State, In, Out]) measure() {
	h.size = govalue.Footprint(reflect.ValueOf(&h.state).Elem())
}

func (h *held[State, In, Out]) Size() int64 {
	return h.size + int64(unsafe.Sizeof(*h)-unsafe.Sizeof(h.state))
}

func (h *held[State, In, Out]) Update(args []*vec.Vector, row int, sign int64) error {
	f, step := h.folder, h.folder.steps.Add
	if sign < 0 {
		step = f.steps.Retract
	}
	err := guardedAs(f.name, func() error { return f.step(step, &h.state, args, row) })
	const mostUnmeasured = 256
	if h.updates++; h.updates&(h.updates-1) == 0 || h.updates%mostUnmeasured == 0 {
		h.measure()
	}
	return err
}

// Merge passes a copy, which the user's function may keep or change.
func (h *held[State, In, Out]) Merge(other function.Held) error {
	part := other.(*held[State, In, Out])
	err := guardedAs(h.folder.name, func() error {
		h.folder.steps.Merge(&h.state, copyOf(part.state))
		return nil
	})
	h.measure()
	return err
}

func (f *folder[State, In, Out]) Copy(group function.Held) function.Held {
	h := group.(*held[State, In, Out])
	return &held[State, In, Out]{f, copyOf(h.state), h.size, h.updates}
}

func copyOf[State any](state State) State { return clone.Clone(state).(State) }

func (h *held[State, In, Out]) Result(out *vec.Vector, row int) error {
	f := h.folder
	return guardedAs(f.name, func() error {
		if !f.trial.isDue(h.size) {
			return f.writeResult(h.state, out, row)
		}
		state := copyOf(h.state)
		err := f.writeResult(state, out, row)
		f.trial.changes = f.trial.changes || !reflect.DeepEqual(state, h.state)
		return err
	})
}

func (h *held[State, In, Out]) State() (stored []byte, err error) {
	err = guardedAs(h.folder.name, func() (err error) {
		stored, err = json.Marshal(&h.state)
		return err
	})
	return stored, err
}

// resultTrial finds out whether an Aggregate's Result changes the state, as one that sorts it does. Such a one gets a copy each time.
type resultTrial struct {
	changes bool
	// spent is the bytes that were copied to find out, and largest the largest state among them.
	spent, largest int64
	calls          int64
}

// isDue says whether Result gets a copy of a state of some size: at first, for each larger state, and now and then.
func (t *resultTrial) isDue(size int64) bool {
	const firstBytes, bytesPerCall = 1 << 20, 1
	if t.calls++; !t.changes && size <= t.largest+t.largest/4 && t.spent+size > firstBytes+t.calls*bytesPerCall {
		return false
	}
	t.spent, t.largest = t.spent+size, max(t.largest, size)
	return true
}
