package logical

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// SplitDistinct spreads the values of a hot key over many tasks.
var SplitDistinct = rule.Rule{
	Name: "split-distinct",
	Doc: "With `table.optimizer.distinct-agg.split.enabled`, computes an aggregate that has DISTINCT in two steps, " +
		"the first also grouped by a hash bucket of the values.",
	Optional: true,
	Apply:    rule.On(splitDistinct),
}

func splitDistinct(ctx *rule.Context, a *relplan.Aggregate) relplan.Node {
	if !settings.SplitDistinct.Get(ctx.Settings) || ctx.Settings.IsBatch() || a.Stage != relplan.WholeStage || !canSplit(a) {
		return nil
	}
	a = withWideAverages(a)
	input, sets := withBuckets(a, settings.SplitDistinctBuckets.Get(ctx.Settings))
	keys := ascending(sets...)
	if len(keys) > maxExpandedKeys {
		return nil
	}
	var partials []relplan.AggCall
	var partialSets [][]int
	for i, call := range a.Calls {
		for _, f := range partialFunctions(call) {
			partial := call
			partial.Function, partial.Name = f, ""
			if f != call.Function {
				partial.Result = infer(f, refs(input.Schema(), call.Args)...).Type()
			}
			partials, partialSets = append(partials, partial), append(partialSets, sets[i])
		}
	}
	if bucketed, _ := split(sets, func(set []int) bool { return len(set) > len(a.Keys) }); len(distinctSets(keys, bucketed)) > 1 ||
		slices.ContainsFunc(a.Calls, func(call relplan.AggCall) bool { return needsWholeGroup(a, call) }) {
		input, partials = routeToSets(input, keys, partials, partialSets)
	}
	partial := relplan.NewAggregate(input, keys, partials, a.Origin)
	partial.Stage, partial.Hints = relplan.PartialStage, a.Hints
	return mergeBuckets(a, partial)
}

// needsWholeGroup reports whether a call must see all rows of a key in one place. Buckets do not know which of them was first or last.
func needsWholeGroup(a *relplan.Aggregate, call relplan.AggCall) bool {
	return call.Distinct && len(hashedArgs(a, call)) == 0 || call.Function == function.FirstValue || call.Function == function.LastValue
}

func canSplit(a *relplan.Aggregate) bool {
	for node := range relplan.All(a.Input) {
		if w, ok := node.(*relplan.WindowTableFunction); ok &&
			(w.Window.Kind == relplan.Session || w.Input.Schema()[w.TimeColumn].Type.TimeAttribute == types.Proctime) {
			return false
		}
	}
	for _, call := range a.Calls {
		for _, arg := range refs(a.Input.Schema(), hashedArgs(a, call)) {
			if _, err := tryInfer(function.HashCode, arg); err != nil {
				return false
			}
		}
	}
	return slices.ContainsFunc(a.Calls, func(call relplan.AggCall) bool { return call.Distinct }) &&
		!slices.ContainsFunc(a.Calls, func(call relplan.AggCall) bool { return partialFunctions(call) == nil })
}

// partialFunctions returns what the first step computes for a call, or nil where buckets cannot be merged.
func partialFunctions(call relplan.AggCall) []*function.Definition {
	switch f := call.Function; f {
	case function.Avg:
		return []*function.Definition{function.Sum0, function.Count}
	case function.Count, function.Sum, function.Sum0, function.Min, function.Max:
		return []*function.Definition{f}
	case function.ListAgg, function.FirstValue, function.LastValue:
		// The second step would not know a separator.
		if len(call.Args) == 1 && (f == function.ListAgg || !call.Distinct) {
			return []*function.Definition{f}
		}
	}
	return nil
}

// withWideAverages gives AVG of a narrow type a wide argument, since its partial sums would overflow.
func withWideAverages(a *relplan.Aggregate) *relplan.Aggregate {
	schema := a.Input.Schema()
	wide, columns := *a, rex.NewIndex(rex.Refs(schema)...)
	wide.Calls = slices.Clone(a.Calls)
	for i, call := range a.Calls {
		if call.Function == function.Avg && !sumsAsWidely(call) {
			to := types.BigInt
			if call.Result.IsApproximate() {
				to = types.Double
			}
			at, _ := columns.Add(castValues(rex.Ref(schema, call.Args[0]), to))
			wide.Calls[i].Args = []int{at}
		}
	}
	wide.Input = relplan.NewCalc(a.Input, columns.Exprs, nil, nil, a.Origin)
	return &wide
}

// hashedArgs returns the columns whose values a call keeps, less those that are keys anyway.
func hashedArgs(a *relplan.Aggregate, call relplan.AggCall) []int {
	if !call.Distinct && call.Function != function.Min && call.Function != function.Max {
		return nil
	}
	_, args := split(call.Args, func(arg int) bool { return slices.Contains(a.Keys, arg) })
	return args
}

// withBuckets adds a bucket for each column whose values a call keeps, and returns each call's grouping keys.
func withBuckets(a *relplan.Aggregate, buckets int64) (relplan.Node, [][]int) {
	var hashed []int
	for _, call := range a.Calls {
		hashed = ascending(hashed, hashedArgs(a, call))
	}
	schema := a.Input.Schema()
	var added []rex.Expr
	m := rex.Keeping(len(schema), nil)
	for i, column := range hashed {
		added = append(added, infer(function.Mod, infer(function.HashCode, rex.Ref(schema, column)), rex.Int(buckets, types.Int)))
		m[column] = len(schema) + i
	}
	sets := make([][]int, len(a.Calls))
	for i, call := range a.Calls {
		sets[i] = ascending(a.Keys, m.Columns(hashedArgs(a, call)))
	}
	return relplan.NewCalc(a.Input, append(rex.Refs(schema), added...), nil, nil, a.Origin), sets
}

func distinctSets(keys []int, sets [][]int) [][]int {
	sets = slices.Clone(sets)
	slices.SortFunc(sets, func(a, b []int) int { return cmp.Compare(absentBits(keys, a), absentBits(keys, b)) })
	return slices.CompactFunc(sets, slices.Equal)
}

// routeToSets repeats each row for each set of keys, and filters each call to the copies for its own set.
func routeToSets(input relplan.Node, keys []int, calls []relplan.AggCall, callSets [][]int) (relplan.Node, []relplan.AggCall) {
	sets := distinctSets(keys, callSets)
	if len(sets) == 1 {
		return input, calls
	}
	expand, _ := expandFor(input, keys, sets, nil, input.Span())
	exprs, names := rex.Refs(input.Schema()), input.Schema().Names()
	exprs = rex.Each(exprs, func(e rex.Expr) rex.Expr { return retyped(e, expand.Columns) })
	var filters rex.Index
	for i, call := range calls {
		id := absentBits(keys, callSets[i])
		var isOwn rex.Expr = rex.Predicate(function.Equals, rex.Ref(expand.Columns, expand.IDColumn), bigint(id))
		if call.Filter != relplan.NoFilter {
			isOwn = rex.And(isOwn, rex.Ref(expand.Columns, call.Filter))
		}
		at, added := filters.Add(isOwn)
		if added {
			names = append(names, "$g_"+strconv.FormatInt(id, 10))
		}
		calls[i].Filter = len(exprs) + at
		if f := call.Function; f != function.Count && f != function.Sum0 {
			calls[i].Result = call.Result.AsNullable()
		}
	}
	return relplan.NewCalc(expand, append(exprs, filters.Exprs...), names, nil, input.Span()), calls
}

// mergeBuckets returns the columns of the original aggregate from those of its first step.
func mergeBuckets(a, partial *relplan.Aggregate) relplan.Node {
	var calls []relplan.AggCall
	for i, call := range partial.Calls {
		merge := call.Function
		if merge == function.Count {
			merge = function.Sum0
		}
		calls = append(calls, aggCall(merge, partial.Columns, "", len(partial.Keys)+i))
	}
	final := relplan.NewAggregate(partial, rex.Ordinals(0, len(a.Keys)), calls, a.Origin)
	final.Stage, final.Hints = relplan.FinalStage, a.Hints

	columns := rex.Refs(final.Columns)
	output, results := slices.Clone(columns[:len(a.Keys)]), columns[len(a.Keys):]
	for _, call := range a.Calls {
		value := results[0]
		if call.Function == function.Avg {
			isNone := rex.Predicate(function.Equals, results[1], bigint(0))
			mean := castValues(infer(function.Divide, results[0], results[1]), call.Result)
			value = rex.NewCall(function.If, call.Result.AsNullable(), isNone, rex.Null(call.Result), mean)
		}
		if value.Type().Nullable() && call.Result.NotNull {
			value = rex.Cast(value, call.Result)
		}
		output, results = append(output, value), results[len(partialFunctions(call)):]
	}
	return relplan.NewCalc(final, output, nil, nil, a.Origin)
}
