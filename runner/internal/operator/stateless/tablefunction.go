package stateless

import (
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
)

// tableFunction makes rows by copying parts of its arguments.
type tableFunction interface {
	// parts returns the vectors that its first columns come from.
	parts(arguments []*vec.Vector) []*vec.Vector
	// generate adds to out the rows for one row of the arguments.
	generate(out *operator.Output, parts *operator.Copier, arguments []*vec.Vector, row int)
}

// bindTableFunction returns the expressions to compute for a call, and what makes rows of them.
//
// The kernel of a table function written in Go returns an ARRAY of its rows, which is then unnested.
func bindTableFunction(call *rex.Call, columns []types.Type) ([]rex.Expr, tableFunction, error) {
	switch name := call.Function.PlanName(); {
	case name == "$UNNEST_ROWS$1", name == "$UNNEST_ROWS_WITH_ORDINALITY$1":
		if len(call.Args) == 1 && call.Args[0].Type().IsCollection() {
			return bindUnnest(call, call.Args[0], columns, name != "$UNNEST_ROWS$1")
		}
	case name == "$REPLICATE_ROWS$1":
		if len(call.Args) > 0 && call.Args[0].Type().IsInteger() && sameLayouts(typesOf(call.Args[1:]), columns) {
			return call.Args, replicate{}, nil
		}
	case call.Function.Bind != nil:
		return bindUnnest(call, rex.NewCall(call.Function, types.Array(call.Result), call.Args...), columns, false)
	default:
		return nil, nil, source.Unsupportedf(call.Span, "running the table function %s", call.Function.Name).
			WithHelp("`fsqlc compile` writes a plan that Flink runs with that function")
	}
	return nil, nil, misfit(call)
}

func misfit(call *rex.Call) error {
	return source.Errorf(call.Span, "bad-plan", "the arguments of %s do not give the columns that the plan declares", call.Function.Name)
}

func typesOf(exprs []rex.Expr) []types.Type {
	var list []types.Type
	for _, e := range exprs {
		list = append(list, e.Type())
	}
	return list
}

func sameLayouts(a, b []types.Type) bool {
	return slices.EqualFunc(a, b, func(x, y types.Type) bool {
		return vec.LayoutOf(x) == vec.LayoutOf(y) && sameLayouts(types.Schema(x.Fields).Types(), types.Schema(y.Fields).Types())
	})
}

type replicate struct{}

func (replicate) parts(arguments []*vec.Vector) []*vec.Vector { return arguments[1:] }

func (replicate) generate(out *operator.Output, parts *operator.Copier, arguments []*vec.Vector, row int) {
	if arguments[0].IsNull(row) {
		return
	}
	for n := arguments[0].Ints[row]; n > 0 && out.Err() == nil; n-- {
		parts.Copy(out.Add(types.Insert), row)
	}
}

// unnest says how the elements of a collection become rows.
type unnest struct {
	kind types.Kind
	// flatten spreads the fields of an element over the columns.
	flatten    bool
	ordinality bool
}

func bindUnnest(call *rex.Call, collection rex.Expr, columns []types.Type, ordinality bool) ([]rex.Expr, tableFunction, error) {
	t := collection.Type()
	u := unnest{kind: t.Kind, ordinality: ordinality, flatten: t.Kind != types.KindMap && t.Element().IsComposite()}
	made := types.Schema(t.Fields).Types()
	if u.flatten {
		made = types.Schema(t.Element().Fields).Types()
	}
	if ordinality {
		made = append(made, types.Int)
	}
	if !sameLayouts(made, columns) {
		return nil, nil, misfit(call)
	}
	return []rex.Expr{collection}, u, nil
}

func (u unnest) parts(arguments []*vec.Vector) []*vec.Vector {
	parts := arguments[0].Children
	switch {
	case u.flatten:
		return parts[0].Children
	case u.kind == types.KindMultiset:
		return parts[:1]
	}
	return parts
}

func (u unnest) generate(out *operator.Output, parts *operator.Copier, arguments []*vec.Vector, row int) {
	collection := arguments[0]
	if collection.IsNull(row) {
		return
	}
	start, end := collection.List(row)
	var position int64
	for element := start; element < end; element++ {
		copies := int64(1)
		if u.kind == types.KindMultiset {
			copies = collection.Children[1].Ints[element]
		}
		for range copies {
			position++
			at := out.Add(types.Insert)
			parts.Copy(at, element)
			if u.ordinality {
				out.Columns[len(out.Columns)-1].Ints[at] = position
			}
		}
	}
}
