package fsqlc

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/huandu/go-clone"
)

// stateForm is how the state of an Aggregate is kept between checkpoints, in which it is JSON.
type stateForm[State any] struct {
	// flat has it kept as the bytes of its own memory, and holds as a Go value. With neither, it is JSON for each row,
	// since a field that JSON leaves out must then be zero each time.
	flat, holds bool
	// refers says that a plain copy shares memory that may change, and codesItself that only the type knows how its parts belong together.
	refers, codesItself bool
}

// inMemory is the first byte of a state that is not JSON.
const inMemory = 0

func newStateForm[State any]() stateForm[State] {
	f := stateForm[State]{flat: true, holds: true}
	f.inspect(reflect.TypeFor[State](), map[reflect.Type]bool{})
	f.holds = f.holds && !f.flat
	return f
}

func (f *stateForm[State]) inspect(t reflect.Type, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time](), kind == reflect.String && !codesItself(t):
		f.flat = false
	case codesItself(t):
		f.flat, f.refers, f.codesItself = false, true, true
	case kind == reflect.Array:
		f.inspect(t.Elem(), seen)
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if f.inspect(field.Type, seen); field.Tag.Get("json") == "-" {
				f.flat, f.holds = false, false
			}
		}
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
		f.flat, f.refers = false, true
		f.inspect(t.Elem(), seen)
	case kind > reflect.Float64:
		f.flat, f.holds = false, false
	}
}

func codesItself(t reflect.Type) bool {
	return decodesItself(t) || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())
}

// copyOf returns a state that shares nothing that may change.
func (f stateForm[State]) copyOf(state State) (State, error) {
	switch {
	case f.codesItself:
		return throughJSON(state)
	case f.refers:
		// Clone would not end on a cycle.
		return clone.Slowly(state).(State), nil
	}
	return state, nil
}

func throughJSON[State any](state State) (anew State, err error) {
	text, err := json.Marshal(&state)
	if err == nil {
		err = json.Unmarshal(text, &anew)
	}
	return anew, err
}

func decodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

func memoryOf[State any](state *State) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(state)), unsafe.Sizeof(*state))
}

func (f stateForm[State]) isInMemory(stored []byte) bool {
	return f.flat && len(stored) > 0 && stored[0] == inMemory
}

func (f stateForm[State]) decode(stored []byte, state *State) error {
	var zero State
	switch *state = zero; {
	case f.isInMemory(stored):
		copy(memoryOf(state), stored[1:])
	case len(stored) > 0:
		return json.Unmarshal(stored, state)
	}
	return nil
}

func (f stateForm[State]) encode(room []byte, state *State) ([]byte, error) {
	if f.flat {
		return append(append(room, inMemory), memoryOf(state)...), nil
	}
	return json.Marshal(state)
}

func (f stateForm[State]) asJSON(stored []byte) ([]byte, error) {
	if !f.isInMemory(stored) {
		return stored, nil
	}
	var state State
	copy(memoryOf(&state), stored[1:])
	return json.Marshal(&state)
}

// lostInJSON describes a part of a type that JSON would drop or change without an error, or returns "".
func lostInJSON(t reflect.Type, seen map[reflect.Type]bool) string {
	if seen[t] || decodesItself(t) {
		return ""
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Interface:
		return t.String() + " does not say which type it holds"
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return lostInJSON(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() {
				return fmt.Sprintf("the field %s of %s is not exported", field.Name, t)
			}
			if lost := lostInJSON(field.Type, seen); lost != "" {
				return lost
			}
		}
	}
	return ""
}
