package implement

import (
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/relplan/simplify"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// Calc implements a filter and a projection.
var Calc = rule.Rule{
	Name: "implement-calc",
	Doc:  "Runs a filter and a projection as one operator.",
	Apply: rule.On(func(_ *rule.Context, n *relplan.Calc) relplan.Node {
		spell := firstSpelling()
		return physical.Implement(n, &execnode.Calc{Projection: rex.Each(n.Exprs, spell), Condition: spell(n.Condition)}, n.Input)
	}),
}

// firstSpelling returns a function that writes b = a as a = b once it has met that, so that the two are computed once.
// It does the same for AND and OR, unless one operand may guard the other against failing.
func firstSpelling() func(rex.Expr) rex.Expr {
	var met rex.Index
	return func(e rex.Expr) rex.Expr {
		return rex.Rewrite(e, func(part rex.Expr) rex.Expr {
			call, ok := part.(*rex.Call)
			if !ok || !commutes(call) {
				return part
			}
			if swapped := call.WithOperands([]rex.Expr{call.Args[1], call.Args[0]}); met.Has(swapped) {
				return swapped
			}
			met.Add(part)
			return part
		})
	}
}

func commutes(call *rex.Call) bool {
	if call.Function == function.And || call.Function == function.Or {
		return len(call.Args) == 2 && simplify.CannotFail(call)
	}
	return call.Function == function.Equals || call.Function == function.NotEquals
}

// Values implements constant rows.
var Values = rule.Rule{
	Name: "implement-values",
	Doc:  "Runs VALUES as a source of its constant rows.",
	Apply: rule.On(func(_ *rule.Context, n *relplan.Values) relplan.Node {
		return physical.Implement(n, &execnode.Values{Rows: n.Rows})
	}),
}

// Expand implements grouping sets.
var Expand = rule.Rule{
	Name: "implement-expand",
	Doc:  "Repeats each row once for each grouping set.",
	Apply: rule.On(func(_ *rule.Context, n *relplan.Expand) relplan.Node {
		return physical.Implement(n, &execnode.Expand{Projections: n.Projections}, n.Input)
	}),
}

// Union implements UNION ALL.
var Union = rule.Rule{
	Name: "implement-union",
	Doc:  "Runs UNION ALL by merging its inputs.",
	Apply: rule.On(func(_ *rule.Context, n *relplan.SetOp) relplan.Node {
		if n.Kind != relplan.Union || !n.All {
			return nil
		}
		return physical.Implement(n, &execnode.Union{}, n.Operands...)
	}),
}
