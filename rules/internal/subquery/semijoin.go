package subquery

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/relplan/simplify"
	"github.com/fsqlc/fsqlc/rules/rule"
)

func toSemiJoin() rule.Rule {
	return rule.Rule{
		Name:     "subquery-to-semi-join",
		Doc:      "Turns an IN or EXISTS that is a term of a filter into a semi join, and its negation into an anti join.",
		Optional: true,
		Apply: rule.On(func(_ *rule.Context, filter *relplan.Filter) relplan.Node {
			if !relplan.HasSubquery(filter.Condition) {
				return nil
			}
			input := filter.Input
			var rest []rex.Expr
			for _, term := range rex.Conjuncts(simplify.Condition(filter.Condition)) {
				if joined := semiJoin(input, term); joined != nil {
					input = joined
				} else {
					rest = append(rest, term)
				}
			}
			if input == filter.Input {
				return nil
			}
			return relplan.NewFilter(input, rex.And(rest...), filter.Origin)
		}),
	}
}

// semiJoin returns the rows of left on which a term holds, or nil where no single join can test it.
func semiJoin(left relplan.Node, term rex.Expr) relplan.Node {
	negated := false
	for not, ok := rex.AsCall(term, function.Not); ok; not, ok = rex.AsCall(term, function.Not) {
		term, negated = not.Args[0], !negated
	}
	subquery, ok := term.(*relplan.Subquery)
	if !ok || subquery.Kind != relplan.InSubquery && subquery.Kind != relplan.ExistsSubquery ||
		slices.ContainsFunc(subquery.Args, relplan.HasSubquery) {
		return nil
	}
	outer := newOuterRow(subquery.ID)
	right, ok := outer.pull(subquery.Query)
	if aggregate, isAggregate := subquery.Query.(*relplan.Aggregate); !ok && isAggregate && !negated &&
		isNullWhenEmpty(aggregate, subquery) {
		right, ok = outer.pullThroughAggregate(aggregate)
	}
	if !ok {
		return nil
	}

	width := len(left.Schema())
	var terms []rex.Expr
	switch {
	case subquery.Kind == relplan.InSubquery:
		left, terms = matchTerms(left, subquery, right.node, negated)
	case right.conditions == nil:
		right.node = hasRows(right.node, subquery)
		terms = []rex.Expr{columnAt(right.node, 0, width)}
	default:
		used := rex.Inputs(right.conditions...)
		right.conditions = rex.Keeping(len(right.node.Schema()), used).Exprs(right.conditions)
		right.node = relplan.SelectColumns(right.node, used, subquery.Span)
	}
	terms = append(terms, outer.overJoin(rex.And(right.conditions...), left))
	joinType := relplan.SemiJoin
	if negated {
		joinType = relplan.AntiJoin
	}
	join := relplan.NewJoin(left, right.node, joinType, rex.And(terms...), subquery.Span)
	return relplan.SelectColumns(relplan.ProjectJoinKeys(join), rex.Ordinals(0, width), subquery.Span)
}

// isNullWhenEmpty reports whether IN cannot tell an aggregate's row for no input from no row at all.
func isNullWhenEmpty(aggregate *relplan.Aggregate, subquery *relplan.Subquery) bool {
	return subquery.Kind == relplan.InSubquery &&
		slices.ContainsFunc(aggregate.Calls, func(call relplan.AggCall) bool { return call.Function.NullWhenEmpty })
}

// matchTerms compares the operands of IN with the query's columns, and returns left with those
// operands computed. For NOT IN, a NULL on either side counts as a match.
func matchTerms(left relplan.Node, in *relplan.Subquery, right relplan.Node, negated bool) (relplan.Node, []rex.Expr) {
	exprs, operands := rex.Refs(left.Schema()), slices.Clone(in.Args)
	for i, operand := range operands {
		if _, isColumn := operand.(*rex.InputRef); !isColumn && rex.Inputs(operand) != nil {
			operands[i], exprs = &rex.InputRef{Index: len(exprs), Result: operand.Type()}, append(exprs, operand)
		}
	}
	if len(exprs) > len(left.Schema()) {
		left = relplan.NewProject(left, exprs, nil, in.Span)
	}
	terms := make([]rex.Expr, len(operands))
	for i, operand := range operands {
		column := columnAt(right, i, len(exprs))
		if terms[i] = compared(function.Equals, operand, column); negated {
			terms[i] = mayEqual(operand, column)
		}
	}
	return left, terms
}

// mayEqual holds unless two values are known to differ.
func mayEqual(left, right rex.Expr) rex.Expr {
	var terms []rex.Expr
	for _, e := range []rex.Expr{left, right} {
		if e.Type().Nullable() {
			terms = append(terms, isNull(e))
		}
	}
	if terms == nil {
		return compared(function.Equals, left, right)
	}
	return rex.Or(append(terms, rex.Predicate(function.Equals, left, right))...)
}

// hasRows returns one row that says whether a query has any.
func hasRows(query relplan.Node, at *relplan.Subquery) relplan.Node {
	marked := relplan.NewProject(query, []rex.Expr{rex.Bool(true)}, []string{"i"}, at.Span)
	least := relplan.AggCall{Function: function.Min, Args: []int{0}, Filter: relplan.NoFilter, Name: "m", Result: types.Boolean}
	aggregate := relplan.NewAggregate(marked, nil, []relplan.AggCall{least}, at.Span)
	return relplan.NewProject(aggregate, []rex.Expr{isNotNull(rex.Ref(aggregate.Columns, 0))}, nil, at.Span)
}

func countToExists() rule.Rule {
	return rule.Rule{
		Name:     "count-to-exists",
		Doc:      "Turns (SELECT COUNT(*) ...) > 0 in a filter into EXISTS.",
		Optional: true,
		Apply: rule.On(func(_ *rule.Context, filter *relplan.Filter) relplan.Node {
			if condition := rex.Rewrite(filter.Condition, existsForCount); condition != filter.Condition {
				return relplan.NewFilter(filter.Input, condition, filter.Origin)
			}
			return nil
		}),
	}
}

func existsForCount(e rex.Expr) rex.Expr {
	call, ok := e.(*rex.Call)
	if !ok || len(call.Args) != 2 {
		return e
	}
	count, bound := call.Args[0], call.Args[1]
	if call.Function == function.Less || call.Function == function.LessOrEqual {
		count, bound = bound, count
	}
	subquery, isCount := count.(*relplan.Subquery)
	literal, isLiteral := bound.(*rex.Literal)
	if !isCount || !isLiteral || subquery.Kind != relplan.ScalarSubquery || !literal.Result.IsInteger() || literal.Value.Null {
		return e
	}
	aggregate, ok := subquery.Query.(*relplan.Aggregate)
	if !ok || len(aggregate.Keys) > 0 {
		return e
	}
	only := aggregate.Calls[0]
	countsRows := only.Function == function.Count && len(only.Args) == 0 && only.Filter == relplan.NoFilter
	isAboveZero := literal.Value.Int == 0 && (call.Function == function.Greater || call.Function == function.Less) ||
		literal.Value.Int == 1 && (call.Function == function.GreaterOrEqual || call.Function == function.LessOrEqual)
	if !countsRows || !isAboveZero {
		return e
	}
	return exists(aggregate.Input, subquery)
}

// exists returns EXISTS over a query, in the place of another subquery.
func exists(query relplan.Node, in *relplan.Subquery) *relplan.Subquery {
	return &relplan.Subquery{Kind: relplan.ExistsSubquery, Query: query, ID: in.ID, Result: types.Boolean.AsNotNull(), Span: in.Span}
}
