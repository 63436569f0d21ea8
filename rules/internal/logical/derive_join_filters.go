package logical

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/relplan/simplify"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// DeriveJoinFilters finds filters for the inputs of a join in an OR that reads both.
var DeriveJoinFilters = rule.Rule{
	Name: "derive-join-filters",
	Doc: "Filters each input of an inner join by what an OR in the condition implies for it: " +
		"`a.x = 1 AND b.y = 2 OR a.x = 3 AND b.y = 4` keeps only the rows of `a` with x in 1 and 3.",
	Optional: true,
	Apply:    rule.On(deriveJoinFilters),
}

// mirrorsRepeats is the versions that write a > 1 as 1 < a where a condition has that comparison for the second time.
var mirrorsRepeats = settings.FlinkRange{Since: settings.Flink22, Before: settings.Flink23}

func deriveJoinFilters(ctx *rule.Context, j *relplan.Join) relplan.Node {
	if j.Type != relplan.InnerJoin || relplan.IsEventTimeJoin(j) {
		return nil
	}
	leftWidth := len(j.Left.Schema())
	left, right := impliedFor(leftSide, j.Condition, leftWidth), impliedFor(rightSide, j.Condition, leftWidth)
	if rex.IsBool(left, true) && rex.IsBool(right, true) {
		return nil
	}
	if mirrorsRepeats.Has(ctx.Flink) {
		left, right = mirrored(left), mirrored(right)
	}
	return j.WithInputs([]relplan.Node{filter(j.Left, j.Origin, left), filter(j.Right, j.Origin, rex.Shift(right, -leftWidth))})
}

// impliedFor returns a condition on one input that holds wherever e does.
func impliedFor(input side, e rex.Expr, leftWidth int) rex.Expr {
	implied := func(part rex.Expr) rex.Expr { return impliedFor(input, part, leftWidth) }
	if call, ok := rex.AsCall(e, function.And); ok {
		return rex.And(rex.Each(call.Args, implied)...)
	}
	if call, ok := rex.AsCall(e, function.Or); ok {
		branches := rex.Each(call.Args, implied)
		if !slices.ContainsFunc(branches, func(branch rex.Expr) bool { return rex.IsBool(branch, true) }) {
			return rex.Or(branches...)
		}
	} else if sideOf(e, leftWidth) == input && !rex.IsVolatile(e) {
		return e
	}
	return rex.Bool(true)
}

// mirrored swaps the operands of each outermost comparison.
func mirrored(e rex.Expr) rex.Expr {
	call, ok := e.(*rex.Call)
	if !ok || !simplify.IsComparison(call.Function) {
		return rex.MapOperands(e, mirrored)
	}
	return &rex.Call{Function: simplify.Mirrored(call.Function), Args: []rex.Expr{call.Args[1], call.Args[0]}, Result: call.Result, Span: call.Span}
}
