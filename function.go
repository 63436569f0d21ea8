package fsqlc

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/govalue"
)

// Function is a SQL function, for Config.Functions. Set Volatile on one whose results may differ for equal arguments.
type Function = function.Definition

// ScalarFunc makes a SQL function of f, which is a func(A, B, ...) R or a func(A, B, ...) (R, error).
// Several goroutines may call f at once, and an error fails the job. A pointer parameter takes NULL as nil;
// NULL for any other gives NULL without a call. ScalarFunc panics if SQL has no types for f's.
func ScalarFunc(name string, f any) *Function {
	g := newGoFunc(name, f)
	return g.define(function.KindScalar, g.result)
}

// TableFunc makes a table function of f, which is as for ScalarFunc but returns a slice: a row an element.
// The fields of a struct are the columns. A call that is skipped for a NULL gives no rows.
func TableFunc(name string, f any) *Function {
	g := newGoFunc(name, f)
	if g.result.Kind != types.KindArray {
		panic(fmt.Sprintf("fsqlc: the table function %s must return a slice", name))
	}
	return g.define(function.KindTable, g.result.Element())
}

type goFunc struct {
	name       string
	value      reflect.Value
	parameters []types.Type
	result     types.Type
}

func newGoFunc(name string, f any) *goFunc {
	t := reflect.TypeOf(f)
	if t == nil || t.Kind() != reflect.Func || t.IsVariadic() ||
		t.NumOut() != 1 && (t.NumOut() != 2 || t.Out(1) != reflect.TypeFor[error]()) {
		panic(fmt.Sprintf("fsqlc: the function %s is a %v, and must be a func(A, B) R or a func(A, B) (R, error)", name, t))
	}
	g := &goFunc{name: name, value: reflect.ValueOf(f), result: mustTypeOf(name, t.Out(0))}
	for parameter := range t.Ins() {
		g.parameters = append(g.parameters, mustTypeOf(name, parameter))
	}
	return g
}

func mustTypeOf(name string, t reflect.Type) types.Type {
	sql, err := govalue.TypeOf(t)
	if err != nil {
		panic(fmt.Sprintf("fsqlc: the function %s: %v", name, err))
	}
	return sql
}

func (g *goFunc) define(kind function.Kind, result types.Type) *Function {
	d := function.Declare(g.name, kind, function.User{}, g.parameters, result)
	d.Coerce = func(function.Call) []types.Type { return g.parameters }
	d.Bind = func(call function.Call) (function.Kernel, error) {
		if !fillsIn(g.result, call.Result) {
			return nil, fmt.Errorf("the Go function %s returns %s, and the plan expects %s", g.name, g.result, call.Result)
		}
		return g.kernel()
	}
	return d
}

// fillsIn reports whether a Go function's values can stand for those of the Java function that a plan names.
func fillsIn(own, planned types.Type) bool {
	if own.IsCollection() || own.IsComposite() {
		return vec.LayoutOf(own) == vec.LayoutOf(planned) &&
			slices.EqualFunc(own.Fields, planned.Fields, func(a, b types.Field) bool { return fillsIn(a.Type, b.Type) })
	}
	return own.IsText() && planned.IsText() || own.IsBinary() && planned.IsBinary() || own.IsInteger() && planned.IsInteger() ||
		own.Materialized().SameValues(planned.Materialized())
}

func (g *goFunc) kernel() (function.Kernel, error) {
	t, call := g.value.Type(), govalue.NewCall(g.value)
	arguments, err := newArguments(g.parameters, slices.Collect(t.Ins()), call.Arguments)
	if err != nil {
		return nil, err
	}
	write, err := govalue.NewWriter(g.result, t.Out(0))
	callOnce := func(out *vec.Vector, args []*vec.Vector, row int) error {
		if present, err := arguments.read(args, row); !present || err != nil {
			out.SetNull(row)
			return err
		}
		if err := call.Run(); err != nil {
			return err
		}
		return write(out, row, govalue.One(call.Result))
	}
	return func(out *vec.Vector, args []*vec.Vector, rows []int32) error {
		return guardedAs(g.name, func() error {
			for _, row := range rows {
				if err := callOnce(out, args, int(row)); err != nil {
					return err
				}
			}
			return nil
		})
	}, err
}

// guardedAs is guarded, and names the function in an error.
func guardedAs(name string, call func() error) error {
	if err := guarded(call); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// arguments are the Go variables that one task passes to a function.
type arguments []argument

type argument struct {
	variable  unsafe.Pointer
	read      govalue.Reader
	isPointer bool
}

func newArguments(sql []types.Type, parameters []reflect.Type, variables []unsafe.Pointer) (all arguments, err error) {
	for i, t := range parameters {
		read, err := govalue.NewPresentReader(sql[i], t)
		if err != nil {
			return nil, err
		}
		all = append(all, argument{variables[i], read, t.Kind() == reflect.Pointer})
	}
	return all, nil
}

// read fills the variables from a row. It returns false for a NULL that its parameter does not take.
func (all arguments) read(args []*vec.Vector, row int) (bool, error) {
	for i, a := range all {
		switch {
		case !args[i].IsNull(row):
			if err := a.read(a.variable, args[i], row); err != nil {
				return false, err
			}
		case a.isPointer:
			*(*unsafe.Pointer)(a.variable) = nil
		default:
			return false, nil
		}
	}
	return true, nil
}
