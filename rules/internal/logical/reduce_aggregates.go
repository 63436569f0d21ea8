package logical

import (
	"fmt"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// ReduceAggregates builds statistics from sums and counts.
var ReduceAggregates = rule.Rule{
	Name: "reduce-aggregates",
	Doc: "Computes STDDEV and VARIANCE from simpler aggregates. It does the same for AVG and SUM where the calls then " +
		"share enough to be fewer.",
	Apply: rule.On(reduceAggregates),
}

// Flink 2.3 computes a variance from a running mean, but cannot load a plan that does. So every target gets the sums.
func reduceAggregates(_ *rule.Context, node relplan.Node) relplan.Node {
	g, ok := groupingOf(node)
	reducible := func(call relplan.AggCall) bool {
		return call.Function == function.Avg || call.Function == function.Sum || isSpread(call)
	}
	if !ok || !slices.ContainsFunc(g.calls, reducible) {
		return nil
	}
	// One round turns AVG into SUM and COUNT. The next turns that SUM into $SUM0, which others may share.
	first := reduce(g)
	once, _ := groupingOf(first.aggregate)
	second := reduce(once)
	switch fewest := min(len(g.calls), len(first.calls)); {
	case len(second.calls) < len(first.calls) && (len(second.calls) < fewest || slices.ContainsFunc(g.calls, isSpread)):
		return conform(conform(second.aggregate, second.output, once.Schema(), g.Span()), first.output, g.Schema(), g.Span())
	case len(first.calls) < len(g.calls) || slices.ContainsFunc(g.calls, isSpread):
		return conform(first.aggregate, first.output, g.Schema(), g.Span())
	}
	return nil
}

func isSpread(call relplan.AggCall) bool {
	return call.Function.IsSpread()
}

// picksKey reports whether a call picks one of the values of a grouping key, which are all the same.
func picksKey(g grouping, call relplan.AggCall) bool {
	switch call.Function {
	case function.Min, function.Max, function.FirstValue, function.LastValue:
		return g.sets() == nil && call.Filter == relplan.NoFilter && slices.Contains(g.keys, call.Args[0])
	}
	return false
}

// reduction is an aggregate of simpler calls, and how the original's columns follow from it.
type reduction struct {
	of        grouping
	squares   rex.Index
	calls     []relplan.AggCall
	places    map[callKey]int
	aggregate relplan.Node
	output    []rex.Expr
}

// callKey is what makes two calls the same.
type callKey struct {
	function                           *function.Definition
	args                               string
	filter                             int
	distinct, approximate, ignoreNulls bool
}

func reduce(g grouping) *reduction {
	r := &reduction{of: g, places: map[callKey]int{}, output: refs(g.Schema(), rex.Ordinals(0, len(g.keys)))}
	for _, call := range g.calls {
		switch {
		case picksKey(g, call):
			r.output = append(r.output, r.output[slices.Index(g.keys, call.Args[0])])
		case isSpread(call):
			r.output = append(r.output, r.spread(call, r.deviations(call)))
		case call.Function == function.Sum:
			r.output = append(r.output, r.sum(call))
		case call.Function == function.Avg && sumsAsWidely(call):
			r.output = append(r.output, r.average(call))
		default:
			r.output = append(r.output, r.add(call))
		}
	}
	r.aggregate = g.with(withColumns(g.input, r.squares.Exprs...), r.calls)
	r.output = append(r.output, rex.Refs(r.aggregate.Schema())[len(g.keys)+len(r.calls):]...)
	return r
}

// sumsAsWidely reports whether SUM has the room of AVG's own total. That of INT overflows where AVG's does not.
func sumsAsWidely(average relplan.AggCall) bool {
	kind := average.Result.Kind
	return kind == types.KindBigInt || kind == types.KindDecimal || kind == types.KindDouble
}

// add returns the column of a call, which is shared with any equal one.
func (r *reduction) add(call relplan.AggCall) rex.Expr {
	if call.Function == function.Count && !call.Distinct {
		call.Args, _ = split(call.Args, func(arg int) bool { return r.argument(arg).Type().Nullable() })
	}
	key := callKey{call.Function, fmt.Sprint(call.Args), call.Filter, call.Distinct, call.Approximate, call.IgnoreNulls}
	at, ok := r.places[key]
	if !ok {
		at = len(r.calls)
		r.places[key], r.calls = at, append(r.calls, call)
	}
	return &rex.InputRef{Index: len(r.of.keys) + at, Result: r.calls[at].Result}
}

func (r *reduction) argument(column int) rex.Expr {
	schema := r.of.input.Schema()
	if column >= len(schema) {
		return r.squares.Exprs[column-len(schema)]
	}
	return rex.Ref(schema, column)
}

// part adds a call of f on a column, over the same rows as the original call.
func (r *reduction) part(f *function.Definition, original relplan.AggCall, name string, column int) rex.Expr {
	call := original
	call.Function, call.Name, call.Args, call.Result = f, name, []int{column}, infer(f, r.argument(column)).Type()
	if f == function.Sum && (len(r.of.keys) == 0 && original.Result.Nullable() || call.Filter != relplan.NoFilter) {
		call.Result = call.Result.AsNullable()
	}
	return r.add(call)
}

func (r *reduction) sum(call relplan.AggCall) rex.Expr {
	total := r.part(function.Sum0, call, call.Name, call.Args[0])
	if call.Result.NotNull {
		return total
	}
	isNone := rex.Predicate(function.Equals, r.part(function.Count, call, "", call.Args[0]), rex.Int(0, types.Int))
	return rex.NewCall(function.Case, call.Result, isNone, rex.Null(call.Result), total)
}

func (r *reduction) average(call relplan.AggCall) rex.Expr {
	total := castValues(r.part(function.Sum, call, "", call.Args[0]), call.Result)
	return infer(function.Divide, total, r.part(function.Count, call, "", call.Args[0]))
}

// deviations computes the sum of the squared distances from the mean, as SUM(x * x) - SUM(x) * SUM(x) / n.
func (r *reduction) deviations(call relplan.AggCall) rex.Expr {
	x := castValues(r.argument(call.Args[0]), call.Result)
	square, _ := r.squares.Add(infer(function.Times, x, x))
	squares := r.part(function.Sum, call, "", len(r.of.input.Schema())+square)
	total := castValues(r.part(function.Sum, call, "", call.Args[0]), call.Result)
	count := r.part(function.Count, call, "", call.Args[0])
	return infer(function.Minus, squares, infer(function.Divide, infer(function.Times, total, total), count))
}

// spread computes a variance as those deviations over n, or over n - 1 for a sample.
func (r *reduction) spread(call relplan.AggCall, deviations rex.Expr) rex.Expr {
	count := r.part(function.Count, call, "", call.Args[0])
	if f := call.Function; f != function.StddevPop && f != function.VarPop {
		one := rex.Int(1, types.Int)
		count = rex.NewCall(function.Case, types.BigInt,
			rex.Predicate(function.Equals, count, one), rex.Null(types.BigInt), infer(function.Minus, count, one))
	}
	variance := infer(function.Divide, deviations, count)
	if f := call.Function; f == function.VarPop || f == function.VarSamp || f == function.Variance {
		return variance
	}
	return infer(function.Power, variance, rex.Int(5, types.Decimal(2, 1)))
}

// castValues casts e to a type, and keeps its own nullability.
func castValues(e rex.Expr, to types.Type) rex.Expr {
	return rex.Cast(e, to.WithNullable(e.Type().Nullable()))
}
