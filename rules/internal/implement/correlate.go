package implement

import (
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// Correlate implements UNNEST and lateral table functions.
var Correlate = rule.Rule{
	Name:  "implement-correlate",
	Doc:   "Calls a table function for each row, and joins the row with what it returns.",
	Apply: rule.Try(implementCorrelate),
}

// TableFunction implements a table function that reads no row.
var TableFunction = rule.Rule{
	Name: "implement-table-function",
	Doc:  "Calls a table function of constants once, for a row of no columns.",
	Apply: rule.Try(func(ctx *rule.Context, n *relplan.TableFunctionScan) (relplan.Node, error) {
		return implementCorrelate(ctx, &relplan.Correlate{Base: n.Base, Left: singleRow(n.Origin), Right: n, Type: relplan.InnerJoin})
	}),
}

// singleRow returns one row of no columns.
func singleRow(span source.Span) relplan.Node {
	return physical.New(&execnode.Values{Rows: [][]*rex.Literal{{}}}, nil, span)
}

func implementCorrelate(ctx *rule.Context, n *relplan.Correlate) (relplan.Node, error) {
	right := flatten(n.Right)
	function, ok := right.input.(*relplan.TableFunctionScan)
	if !ok || n.Type != relplan.InnerJoin && n.Type != relplan.LeftJoin {
		return nil, source.Unsupportedf(n.Origin, "this correlated subquery").WithHelp("write it as a join")
	}
	left := n.Left.Schema()
	var own, correlated []rex.Expr
	for _, term := range rex.Conjuncts(right.condition) {
		// Only a plain table function takes a condition itself.
		if readsOuterRow(term) || function.Search != nil || function.Call.Function.Async {
			correlated = append(correlated, decorrelate(term, n.ID, len(left)))
		} else {
			own = append(own, term)
		}
	}
	if n.Type == relplan.LeftJoin && (correlated != nil || !onlyColumns(right.exprs)) {
		return nil, source.Unsupportedf(n.Origin, "a LEFT JOIN with a query that computes on the rows of a table function").
			WithHelp("join the function itself ON TRUE, and compute in the outer query")
	}
	if ctx.Settings.IsBatch() && firstAsync(function.Call) != nil {
		return nil, streamingOnly(function.Origin, "an asynchronous function")
	}
	joined := callForEachRow(ctx, n, function, conjunction(own))
	if called, ok := joined.(*physical.Node); ok && function.Search == nil && correlated == nil && relplan.IsIdentity(right.exprs, function) {
		return physical.Implement(n, called.Operator, called.From...), nil
	}
	exprs := slices.Concat(rex.Refs(left), rex.Each(right.exprs, func(e rex.Expr) rex.Expr {
		return retyped(decorrelate(e, n.ID, len(left)), joined.Schema())
	}))
	return relplan.NewCalc(joined, exprs, n.Columns.Names(), conjunction(correlated), n.Origin), nil
}

// callForEachRow returns each row of the left input, joined with what a table function returns for it.
func callForEachRow(ctx *rule.Context, n *relplan.Correlate, function *relplan.TableFunctionScan, condition rex.Expr) relplan.Node {
	if function.Search != nil {
		return withoutArguments(searchFor(ctx, n.Left, n.ID, n.Type, function), n, function)
	}
	left, plain := n.Left, execnode.Correlate{Type: n.Type, Call: function.Call, Condition: condition}
	if firstAsync(function.Call) != nil {
		left, plain.Call = computeArguments(left, n.ID, function.Call)
	}
	var op execnode.Operator = &plain
	if function.Call.Function.Async {
		op = &execnode.AsyncCorrelate{Correlate: plain}
	}
	return withoutArguments(physical.New(op, n.Type.Schema(left.Schema(), function.Columns), n.Origin, left), n, function)
}

// withoutArguments drops the columns that were computed for a call, which lie between the left input's and the function's.
func withoutArguments(joined relplan.Node, n *relplan.Correlate, function *relplan.TableFunctionScan) relplan.Node {
	columns := rex.Refs(joined.Schema())
	first, end := len(n.Left.Schema()), len(columns)-len(function.Columns)
	if first == end {
		return joined
	}
	return relplan.NewCalc(joined, slices.Delete(columns, first, end), nil, nil, function.Origin)
}

// program is a chain of Calcs as one filter and one projection over the node below them.
type program struct {
	input     relplan.Node
	exprs     []rex.Expr
	condition rex.Expr
}

func flatten(node relplan.Node) program {
	switch n := node.(type) {
	case *relplan.Calc:
		below := flatten(n.Input)
		inline := func(e rex.Expr) rex.Expr { return rex.Inline(e, below.exprs) }
		return program{below.input, rex.Each(n.Exprs, inline), conjunction(rex.Conjuncts(rex.And(below.condition, inline(n.Condition))))}
	case *relplan.WatermarkAssigner:
		// Only a table that is looked up gets here, and a lookup has no use for watermarks.
		return flatten(n.Input)
	}
	return program{input: node, exprs: rex.Refs(node.Schema())}
}

// conjunction is rex.And, but nil where there are no terms.
func conjunction(terms []rex.Expr) rex.Expr {
	if len(terms) == 0 {
		return nil
	}
	return rex.And(terms...)
}

func onlyColumns(exprs []rex.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e rex.Expr) bool {
		_, isColumn := e.(*rex.InputRef)
		return !isColumn
	})
}

func readsOuterRow(e rex.Expr) bool {
	return rex.Contains(e, func(part rex.Expr) bool {
		_, ok := part.(*rex.CorrelVariable)
		return ok
	})
}

// decorrelate moves an expression of a Correlate's right input to the joined row.
func decorrelate(e rex.Expr, variable, leftWidth int) rex.Expr {
	return rex.Rewrite(rex.Shift(e, leftWidth), func(part rex.Expr) rex.Expr {
		if access, ok := part.(*rex.FieldAccess); ok {
			if row, ok := access.Row.(*rex.CorrelVariable); ok && row.ID == variable {
				return &rex.InputRef{Index: access.Index, Result: access.Field().Type}
			}
		}
		return part
	})
}
