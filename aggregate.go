package fsqlc

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/govalue"
)

// Aggregate says how a function folds the rows of a group.
//
// State starts as its zero value. The runner keeps it as JSON in checkpoints, so all its
// fields are exported. In is the argument or, as a struct, has a field for each argument. A row with a NULL
// argument is skipped, unless that argument is a pointer.
type Aggregate[State, In, Out any] struct {
	Add    func(state *State, in In)
	Result func(state State) Out
	// Retract takes a row back. Only updating inputs and sliding OVER frames need it.
	Retract func(state *State, in In)
	// Merge adds another part of the same group. Hopping, cumulating and session windows need it.
	Merge func(state *State, other State)
	// OnlyReads promises that Result and Merge neither change nor keep the slices, maps and pointers of the State that they get by value.
	// Without it, each call gets a copy of those.
	OnlyReads bool
}

// AggregateFunc makes a SQL function of an Aggregate. It panics if SQL has no types for In or Out, or if
// JSON would lose a part of State.
func AggregateFunc[State, In, Out any](name string, a Aggregate[State, In, Out]) *Function {
	if lost := lostInJSON(reflect.TypeFor[State](), map[reflect.Type]bool{}); lost != "" {
		panic(fmt.Sprintf("fsqlc: the state of %s cannot be kept: %s", name, lost))
	}
	goTypes, _ := argumentsIn(new(In))
	var parameters []types.Type
	for _, t := range goTypes {
		parameters = append(parameters, mustTypeOf(name, t))
	}
	result := mustTypeOf(name, reflect.TypeFor[Out]())
	d := function.Declare(name, function.KindAggregate, function.User{}, parameters, result)
	d.BindAggregate = func(function.Call) (_ function.Accumulator, err error) {
		f := &folder[State, In, Out]{name: name, steps: a, form: newStateForm[State]()}
		_, variables := argumentsIn(&f.in)
		if f.arguments, err = newArguments(parameters, goTypes, variables); err != nil {
			return nil, err
		}
		f.write, err = govalue.NewWriter(result, reflect.TypeFor[Out]())
		return f.accumulator(), err
	}
	return d
}

func argumentsIn[In any](in *In) (goTypes []reflect.Type, variables []unsafe.Pointer) {
	whole := reflect.TypeFor[In]()
	if !govalue.IsRecord(whole) {
		return []reflect.Type{whole}, []unsafe.Pointer{unsafe.Pointer(in)}
	}
	for field, value := range reflect.ValueOf(in).Elem().Fields() {
		if !field.IsExported() {
			panic(fmt.Sprintf("fsqlc: the argument %s of %s must be exported", field.Name, whole))
		}
		goTypes, variables = append(goTypes, field.Type), append(variables, value.Addr().UnsafePointer())
	}
	return goTypes, variables
}

// folder runs an Aggregate for one task.
type folder[State, In, Out any] struct {
	name      string
	steps     Aggregate[State, In, Out]
	form      stateForm[State]
	state     State
	in        In
	out       Out
	arguments arguments
	write     govalue.Writer
}

// accumulator offers just the methods that the Aggregate has, so that the runner refuses a job that needs more.
func (f *folder[State, In, Out]) accumulator() function.Accumulator {
	type keeper interface {
		function.Accumulator
		function.Storer
		function.Holder
	}
	switch retracts, merges := f.steps.Retract != nil, f.steps.Merge != nil; {
	case retracts && merges:
		return f
	case retracts:
		return struct {
			keeper
			function.Retractor
		}{f, f}
	case merges:
		return struct {
			keeper
			function.Merger
		}{f, f}
	}
	return struct{ keeper }{f}
}

func (f *folder[State, In, Out]) update(stored []byte, change func(*State) error) (updated []byte, err error) {
	err = guardedAs(f.name, func() error {
		err := f.form.decode(stored, &f.state)
		if err == nil {
			err = change(&f.state)
		}
		if err == nil {
			updated, err = f.form.encode(stored[:0], &f.state)
		}
		return err
	})
	return updated, err
}

func (f *folder[State, In, Out]) Stored(state []byte) (stored []byte, err error) {
	if stored, err = f.form.asJSON(state); err != nil {
		err = fmt.Errorf("%s: %w", f.name, err)
	}
	return stored, err
}

func (f *folder[State, In, Out]) apply(step func(*State, In), stored []byte, args []*vec.Vector, row int) ([]byte, error) {
	return f.update(stored, func(state *State) error { return f.step(step, state, args, row) })
}

func (f *folder[State, In, Out]) step(step func(*State, In), state *State, args []*vec.Vector, row int) error {
	present, err := f.arguments.read(args, row)
	if present {
		step(state, f.in)
	}
	return err
}

func (f *folder[State, In, Out]) Accumulate(stored []byte, args []*vec.Vector, row int) ([]byte, error) {
	return f.apply(f.steps.Add, stored, args, row)
}

func (f *folder[State, In, Out]) Retract(stored []byte, args []*vec.Vector, row int) ([]byte, error) {
	return f.apply(f.steps.Retract, stored, args, row)
}

func (f *folder[State, In, Out]) Merge(stored, other []byte) ([]byte, error) {
	return f.update(stored, func(state *State) error {
		var part State
		err := f.form.decode(other, &part)
		if err == nil {
			f.steps.Merge(state, part)
		}
		return err
	})
}

func (f *folder[State, In, Out]) Result(stored []byte, out *vec.Vector, row int) error {
	return guardedAs(f.name, func() error {
		if err := f.form.decode(stored, &f.state); err != nil {
			return err
		}
		return f.writeResult(f.state, out, row)
	})
}

func (f *folder[State, In, Out]) writeResult(state State, out *vec.Vector, row int) error {
	f.out = f.steps.Result(state)
	return f.write(out, row, govalue.One(unsafe.Pointer(&f.out)))
}
