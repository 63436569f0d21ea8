package catalog

import (
	"errors"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// Signature is what a catalog file says of a function that runs elsewhere. The zero value says nothing.
type Signature struct {
	Kind function.Kind
	Overload
	// Overloads are further ways to call it. A call takes one whose types are its own, or else the first that fits.
	Overloads []Overload
	Volatile  bool
	// Async says that calls run beside the job.
	Async bool
	// Process is set for a process table function, whose parameters it has.
	Process *function.Process
}

// Overload is one list of parameters, and its result.
type Overload struct {
	// Parameters has the unknown type for one that takes any.
	Parameters []types.Type
	// Variadic says that the last parameter stands for any number of arguments, even none.
	Variadic bool
	// Result is the row of a table function, or the type of its one column.
	Result types.Type
}

var errMayBeNull = errors.New("an argument may be NULL, and its parameter is NOT NULL")

// Define returns the definition by which calls are checked and planned.
func (s Signature) Define(name string, user function.User) *function.Definition {
	definition := function.Declare(name, s.Kind, user, s.Parameters, s.resultOf(s.Overload))
	definition.Volatile, definition.Async, definition.Process = s.Volatile, s.Async, s.Process
	if s.Result.IsUnknown() || s.Process != nil {
		return definition
	}
	overloads := append([]Overload{s.Overload}, s.Overloads...)
	definition.Returns = func(args []function.Argument) (chosen function.Inference, err error) {
		fits := false
		for _, o := range overloads {
			parameters := o.parametersFor(args)
			inference, mismatch := function.Declare(name, s.Kind, user, parameters, s.resultOf(o)).Returns(args)
			if mismatch == nil && !slices.EqualFunc(args, parameters, func(a function.Argument, t types.Type) bool { return !t.NotNull || !a.Type.Nullable() }) {
				mismatch = errMayBeNull
			}
			switch {
			case mismatch != nil:
				err = mismatch
			case slices.EqualFunc(args, parameters, func(a function.Argument, t types.Type) bool { return a.Type.Kind == t.Kind }):
				return inference, nil
			case !fits:
				chosen, fits = inference, true
			}
		}
		if fits {
			return chosen, nil
		}
		return chosen, err
	}
	return definition
}

// resultOf returns the type of a call. That of a table function is a ROW in Flink's plans, even if it has one column.
func (s Signature) resultOf(o Overload) types.Type {
	if s.Kind != function.KindTable || s.Process != nil || o.Result.IsUnknown() || o.Result.IsComposite() {
		return o.Result
	}
	return types.Row(types.Field{Name: "EXPR$0", Type: o.Result})
}

func (o Overload) parametersFor(args []function.Argument) []types.Type {
	parameters := slices.Clone(o.Parameters)
	if fixed := len(parameters) - 1; o.Variadic && len(args) >= fixed {
		parameters = append(parameters[:fixed], slices.Repeat(o.Parameters[fixed:], len(args)-fixed)...)
	}
	for i := range min(len(args), len(parameters)) {
		if parameters[i].IsUnknown() {
			parameters[i] = args[i].Type.Materialized()
		}
	}
	return parameters
}
