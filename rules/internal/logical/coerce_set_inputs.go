package logical

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// CoerceSetInputs gives every input of a set operation its column types.
var CoerceSetInputs = rule.Rule{
	Name: "coerce-set-inputs",
	Doc:  "Casts the columns of each input of UNION, INTERSECT and EXCEPT to the types of the result.",
	Apply: rule.On(func(_ *rule.Context, op *relplan.SetOp) relplan.Node {
		return relplan.MapInputs(op, func(input relplan.Node) relplan.Node {
			wanted := slices.Clone(input.Schema())
			same := true
			for i, column := range op.Columns {
				same = same && wanted[i].Type.Equal(column.Type)
				wanted[i].Type = column.Type
			}
			if same {
				return input
			}
			return withNumbersRespelled(conform(input, rex.Refs(input.Schema()), wanted, input.Span()), input.Schema())
		})
	}),
}

// withNumbersRespelled shows each number that has left its former type as a value of the new one: 4 as 4.00.
func withNumbersRespelled(node relplan.Node, former types.Schema) relplan.Node {
	p, ok := node.(*relplan.Project)
	if !ok {
		return node
	}
	respelled := *p
	respelled.Exprs = slices.Clone(p.Exprs)
	for i, e := range p.Exprs {
		if cast, ok := rex.AsCall(e, function.Cast); ok {
			e = cast.Args[0]
		}
		if literal, ok := e.(*rex.Literal); ok && literal.Written != "" && !former[i].Type.SameValues(literal.Result) {
			respelled.Exprs[i] = rex.Cast(&rex.Literal{Value: literal.Value, Result: literal.Result}, p.Columns[i].Type)
		}
	}
	return &respelled
}
