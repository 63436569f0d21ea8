package govalue

import (
	"reflect"
	"unsafe"
)

// Call is a Go function with a variable for each of its parameters and for its first result. It belongs to one goroutine.
type Call struct {
	Arguments []unsafe.Pointer
	Result    unsafe.Pointer
	// Run calls the function, and returns its second result where it has one.
	Run func() error
}

// NewCall takes a function that returns a value, and perhaps an error.
func NewCall(f reflect.Value) *Call {
	t := f.Type()
	result := reflect.New(t.Out(0))
	c := &Call{Result: result.UnsafePointer()}
	var arguments []reflect.Value
	for parameter := range t.Ins() {
		variable := reflect.New(parameter)
		c.Arguments, arguments = append(c.Arguments, variable.UnsafePointer()), append(arguments, variable.Elem())
	}
	function := reflect.New(t)
	function.Elem().Set(f)
	if c.Run = (direct{c, t, function.UnsafePointer()}).bind(); c.Run != nil {
		return c
	}
	c.Run = func() error {
		results := f.Call(arguments)
		if len(results) == 2 && !results[1].IsNil() {
			return results[1].Interface().(error)
		}
		result.Elem().Set(results[0])
		return nil
	}
	return c
}

// direct calls a function of one or two parameters without reflection, which takes 200 ns. It sees the function as
// one of types that are laid out alike: int64 for every integer of that size, []byte for every slice, and so on.
type direct struct {
	*Call
	signature reflect.Type
	function  unsafe.Pointer
}

type binder func(d direct) func() error

// byLayout applies the binder for a type's layout. It returns nil where there is none.
func (d direct) byLayout(t reflect.Type, int32s, int64s, floats, texts, pointers, lists binder) func() error {
	switch kind := t.Kind(); {
	case isInteger(t) && t.Size() == 4:
		return int32s(d)
	case isInteger(t) && t.Size() == 8:
		return int64s(d)
	case kind == reflect.Float64:
		return floats(d)
	case kind == reflect.String:
		return texts(d)
	case kind == reflect.Pointer, kind == reflect.Map:
		return pointers(d)
	case kind == reflect.Slice:
		return lists(d)
	}
	return nil
}

func (d direct) bind() func() error {
	switch result := d.signature.Out(0); {
	case len(d.Arguments) == 0 || len(d.Arguments) > 2:
		return nil
	case result.Kind() == reflect.Bool:
		return bindResult[bool](d)
	default:
		return d.byLayout(result, bindResult[int32], bindResult[int64], bindResult[float64], bindResult[string],
			bindResult[unsafe.Pointer], bindResult[[]byte])
	}
}

func bindResult[R any](d direct) func() error {
	return d.byLayout(d.signature.In(0), bindFirst[R, int32], bindFirst[R, int64], bindFirst[R, float64], bindFirst[R, string],
		bindFirst[R, unsafe.Pointer], bindFirst[R, []byte])
}

func bindFirst[R, A any](d direct) func() error {
	if len(d.Arguments) == 2 {
		return d.byLayout(d.signature.In(1), bindSecond[R, A, int32], bindSecond[R, A, int64], bindSecond[R, A, float64],
			bindSecond[R, A, string], bindSecond[R, A, unsafe.Pointer], bindSecond[R, A, []byte])
	}
	a, result := (*A)(d.Arguments[0]), (*R)(d.Result)
	if d.signature.NumOut() == 1 {
		f := *(*func(A) R)(d.function)
		return func() error { *result = f(*a); return nil }
	}
	f := *(*func(A) (R, error))(d.function)
	return func() (err error) { *result, err = f(*a); return err }
}

func bindSecond[R, A, B any](d direct) func() error {
	a, b, result := (*A)(d.Arguments[0]), (*B)(d.Arguments[1]), (*R)(d.Result)
	if d.signature.NumOut() == 1 {
		f := *(*func(A, B) R)(d.function)
		return func() error { *result = f(*a, *b); return nil }
	}
	f := *(*func(A, B) (R, error))(d.function)
	return func() (err error) { *result, err = f(*a, *b); return err }
}
