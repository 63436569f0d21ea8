package implement

import (
	"cmp"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// SplitAsync gives each call of an asynchronous scalar function an operator of its own.
var SplitAsync = rule.Rule{
	Name: "split-async-calls",
	Doc:  "Moves each call of an asynchronous scalar function out of its projection, filter or inner join, into an operator of its own.",
	Apply: func(ctx *rule.Context, node relplan.Node) (relplan.Node, error) {
		call := firstAsync(expressionsOf(node)...)
		if call == nil {
			return nil, nil
		}
		if ctx.Settings.IsBatch() {
			return nil, streamingOnly(call.Span.Or(node.Span()), "an asynchronous function")
		}
		switch n := node.(type) {
		case *relplan.Calc:
			return splitCalc(n, call), nil
		case *relplan.Join:
			if _, isSnapshot := n.Right.(*relplan.Snapshot); n.Type == relplan.InnerJoin && !isSnapshot {
				join := *n
				plain, async := splitTerms(n.Condition)
				join.Condition = rex.And(plain...)
				return relplan.NewCalc(&join, rex.Refs(n.Columns), n.Columns.Names(), rex.And(async...), n.Origin), nil
			}
		}
		return nil, source.Unsupportedf(call.Span.Or(node.Span()), "an asynchronous function in this place").
			WithHelp("call it in the select list of a subquery")
	},
}

// expressionsOf returns the expressions of a logical node that may call a user's function.
func expressionsOf(node relplan.Node) (exprs []rex.Expr) {
	switch n := node.(type) {
	case *relplan.Calc:
		return append([]rex.Expr{n.Condition}, n.Exprs...)
	case *relplan.Join:
		return []rex.Expr{n.Condition}
	case *relplan.MultiJoin:
		return n.Conditions
	case *relplan.ProcessCall:
		return n.Call.Args
	case *relplan.WatermarkAssigner:
		return []rex.Expr{n.Watermark}
	case *relplan.Scan:
		for _, ability := range n.Abilities {
			if pushed, ok := ability.(*relplan.WatermarkPushDown); ok {
				exprs = append(exprs, pushed.Watermark)
			}
		}
	case *relplan.Match:
		for _, named := range slices.Concat(n.Measures, n.Definitions) {
			exprs = append(exprs, named.Expr)
		}
	}
	return exprs
}

// firstAsync returns the first asynchronous call that has none among its arguments, or nil.
func firstAsync(exprs ...rex.Expr) *rex.Call {
	for _, e := range exprs {
		for part := range rex.All(e) {
			if call, ok := part.(*rex.Call); ok && call.Function.Async {
				return cmp.Or(firstAsync(call.Args...), call)
			}
		}
	}
	return nil
}

func splitTerms(condition rex.Expr) (plain, async []rex.Expr) {
	for _, term := range rex.Conjuncts(condition) {
		if firstAsync(term) == nil {
			plain = append(plain, term)
		} else {
			async = append(async, term)
		}
	}
	return plain, async
}

// splitCalc computes what one call needs, then the call, and then the rest, which may hold more calls.
func splitCalc(n *relplan.Calc, call *rex.Call) relplan.Node {
	in := n.Input.Schema()
	plain, async := splitTerms(n.Condition)
	result := &rex.InputRef{Index: len(in), Result: call.Result}
	rest := rex.Each(append([]rex.Expr{conjunction(async)}, n.Exprs...), func(e rex.Expr) rex.Expr {
		return rex.Rewrite(e, func(part rex.Expr) rex.Expr {
			if rex.Equal(part, call) {
				return result
			}
			return part
		})
	})
	passed := slices.DeleteFunc(rex.Inputs(rest...), func(column int) bool { return column == result.Index })

	input, ready := n.Input, *call
	projection := make([]rex.Expr, len(passed))
	for i, column := range passed {
		projection[i] = rex.Ref(in, column)
	}
	if isComputed := func(e rex.Expr) bool { return rex.Size(e) > 1 }; plain != nil || slices.ContainsFunc(call.Args, isComputed) {
		before := slices.Clone(projection)
		ready.Args = rex.Each(call.Args, func(arg rex.Expr) rex.Expr {
			if _, isLiteral := arg.(*rex.Literal); isLiteral {
				return arg
			}
			at := slices.IndexFunc(before, func(e rex.Expr) bool { return rex.Equal(e, arg) })
			if at < 0 {
				at, before = len(before), append(before, arg)
			}
			return &rex.InputRef{Index: at, Result: arg.Type()}
		})
		input = relplan.NewCalc(input, before, intermediate(in, before).Names(), conjunction(plain), n.Origin)
		projection = rex.Refs(input.Schema())[:len(passed)]
	}

	projection = append(projection, &ready)
	called := physical.New(&execnode.AsyncCalc{Projection: projection}, intermediate(input.Schema(), projection), n.Origin, input)
	rest = rex.Each(rest, func(e rex.Expr) rex.Expr {
		return rex.ReplaceInputs(e, func(ref *rex.InputRef) rex.Expr {
			at, _ := slices.BinarySearch(passed, ref.Index)
			return rex.Ref(called.Columns, at)
		})
	})
	if rest[0] == nil && relplan.IsIdentity(rest[1:], called) {
		called.Columns = n.Columns
		return called
	}
	return relplan.NewCalc(called, rest[1:], n.Columns.Names(), rest[0], n.Origin)
}

// withAsyncSplit returns a Calc with each of its asynchronous calls in an operator of its own.
func withAsyncSplit(node relplan.Node) relplan.Node {
	if calc, ok := node.(*relplan.Calc); ok {
		if call := firstAsync(expressionsOf(calc)...); call != nil {
			return withAsyncSplit(splitCalc(calc, call))
		}
	}
	return node
}

// computeArguments returns left with a column for each computed argument of a table function, and the call over those.
func computeArguments(left relplan.Node, variable int, call *rex.Call) (relplan.Node, *rex.Call) {
	in, ready := left.Schema(), *call
	exprs := rex.Refs(in)
	ready.Args = rex.Each(call.Args, func(arg rex.Expr) rex.Expr {
		if arg = decorrelate(arg, variable, 0); rex.Size(arg) == 1 {
			return arg
		}
		exprs = append(exprs, arg)
		return &rex.InputRef{Index: len(exprs) - 1, Result: arg.Type()}
	})
	if len(exprs) > len(in) {
		left = withAsyncSplit(relplan.NewCalc(left, exprs, intermediate(in, exprs).Names(), nil, call.Span))
	}
	return left, &ready
}

// intermediate returns the columns of a projection whose computed ones have no names of their own.
func intermediate(input types.Schema, exprs []rex.Expr) types.Schema {
	columns := make(types.Schema, len(exprs))
	for i, e := range exprs {
		if columns[i] = (types.Field{Name: "f0", Type: e.Type()}); onlyColumns(exprs[i : i+1]) {
			columns[i].Name = input[e.(*rex.InputRef).Index].Name
		}
	}
	return columns.Uniquified()
}
