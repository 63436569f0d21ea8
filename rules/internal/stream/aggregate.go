package stream

import (
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

var groupAggregate = rule.Rule{
	Name: "stream-group-aggregate",
	Doc:  "Runs GROUP BY by keeping accumulators for each key, and updating its result for each row.",
	Apply: rule.Try(func(_ *rule.Context, n *relplan.Aggregate) (relplan.Node, error) {
		if n.GroupingSets != nil {
			return nil, nil
		}
		return newGroupAggregate(n), checkCalls(n.Calls, n.Input.Schema(), n.Origin)
	}),
}

var groupWindowAggregate = rule.Rule{
	Name:  "stream-group-window-aggregate",
	Doc:   "Runs GROUP BY TUMBLE, HOP or SESSION.",
	Apply: rule.Try(implementGroupWindow),
}

func newGroupAggregate(n *relplan.Aggregate) *physical.Node {
	op := &execnode.GroupAggregate{Aggregation: execnode.Aggregation{Keys: n.Keys, Calls: n.Calls}, CallRetracts: make([]bool, len(n.Calls))}
	aggregate := physical.Implement(n, op, physical.KeyBy(n.Input, n.Keys, n.Origin))
	aggregate.Hints, aggregate.Stage = n.Hints, n.Stage
	return aggregate
}

func implementGroupWindow(ctx *rule.Context, n *relplan.GroupWindowAggregate) (relplan.Node, error) {
	timeField := n.Input.Schema()[n.TimeColumn]
	if n.FormerAttribute != types.NoTimeAttribute {
		timeField.Type.TimeAttribute = n.FormerAttribute
	} else if err := requireTimeAttribute(n.Input, n.TimeColumn, n.Origin, "a window"); err != nil {
		return nil, err
	}
	if err := checkCalls(n.Calls, n.Input.Schema(), n.Origin); err != nil {
		return nil, err
	}
	if w := n.Window; w.Kind == relplan.Session || w.Kind == relplan.Hop && w.Size > w.Slide && w.Size%w.Slide == 0 {
		if err := checkMergeable(n.Calls, w, n.Origin); err != nil {
			return nil, err
		}
	}
	n = withoutClockColumn(n)
	aggregate := physical.Implement(n, &execnode.GroupWindowAggregate{
		Aggregation: execnode.Aggregation{Keys: n.Keys, Calls: n.Calls},
		Window:      execnode.GroupWindow{Window: n.Window, Time: n.TimeColumn, TimeField: timeField},
		Properties:  n.Properties,
	}, physical.KeyBy(n.Input, n.Keys, n.Origin))
	var earlyErr, lateErr error
	aggregate.EarlyFire, earlyErr = fireDelay(ctx.Settings, settings.EarlyFire, settings.EarlyFireDelay, n.Origin)
	if timeField.Type.TimeAttribute == types.Rowtime {
		aggregate.LateFire, lateErr = fireDelay(ctx.Settings, settings.LateFire, settings.LateFireDelay, n.Origin)
	}
	return aggregate, firstError(earlyErr, lateErr, checkLateness(ctx.Settings, aggregate.LateFire, n.Origin))
}

// withoutClockColumn drops a Calc that computes nothing but the window's PROCTIME(), which the operator does not read.
func withoutClockColumn(n *relplan.GroupWindowAggregate) *relplan.GroupWindowAggregate {
	calc, ok := n.Input.(*relplan.Calc)
	if !ok || calc.Condition != nil {
		return n
	}
	if _, isClock := rex.AsCall(calc.Exprs[n.TimeColumn], function.Proctime); !isClock {
		return n
	}
	below := make(rex.Mapping, len(calc.Exprs))
	for _, column := range slices.Concat(n.Keys, relplan.CallInputs(n.Calls)) {
		ref, ok := calc.Exprs[column].(*rex.InputRef)
		if !ok {
			return n
		}
		below[column] = ref.Index
	}
	direct := *n
	direct.Input, direct.Keys, direct.Calls = calc.Input, below.Columns(n.Keys), relplan.RemapCalls(n.Calls, below)
	// Flink's operators expect the keys in the order of their columns.
	if !slices.IsSorted(direct.Keys) || len(slices.Compact(slices.Clone(direct.Keys))) < len(n.Keys) {
		return n
	}
	return &direct
}

func checkLateness(s settings.Settings, lateDelay *time.Duration, span source.Span) error {
	if lateness := settings.Lateness(s); lateDelay != nil && lateness > 0 && lateness < *lateDelay {
		return source.Errorf(span, "bad-window-aggregate", "a window is kept for %s after it closes, which is less than '%s'",
			settings.FormatDuration(lateness), settings.LateFireDelay.Name).WithHelp("raise '%s'", settings.AllowLateness.Name)
	}
	return nil
}

func fireDelay(s settings.Settings, enabled settings.Setting[bool], delay settings.Setting[time.Duration], span source.Span) (*time.Duration, error) {
	switch {
	case !enabled.Get(s):
		return nil, nil
	case !delay.IsSet(s):
		return nil, source.Errorf(span, "missing-setting", "'%s' needs '%s'", enabled.Name, delay.Name).
			WithHelp("SET '%s' = '10 s', or '0 s' for a result after each row", delay.Name)
	}
	return new(delay.Get(s)), nil
}

// checkCalls refuses the calls that Flink cannot run on a stream.
func checkCalls(calls []relplan.AggCall, in types.Schema, span source.Span) error {
	for _, call := range calls {
		if call.Approximate || call.Function.Aggregate.Estimates {
			return source.Errorf(span, "batch-only", "APPROX_COUNT_DISTINCT runs only in batch jobs").WithHelp("write COUNT(DISTINCT ...)")
		}
		if t := call.Result; call.Function.Aggregate.Extreme && (t.IsBinary() || t.IsInterval() || len(t.Fields) > 0) {
			return source.Errorf(span, "bad-aggregate", "%s cannot compare values of type %s", call.Function.Name, t.Kind)
		}
		for _, arg := range call.Args {
			if arg >= len(in) || !call.Distinct {
				continue
			}
			if t := in[arg].Type; t.IsBinary() || t.IsComposite() || t.Kind == types.KindMap || t.Kind == types.KindMultiset {
				return source.Errorf(span, "bad-distinct", "a streaming job cannot compute %s(DISTINCT ...) over %s", call.Function.Name, t.Kind).
					WithHelp("cast the value to STRING")
			}
		}
	}
	return nil
}

// checkMergeable refuses the calls that depend on the order of rows, in windows that are put together from parts.
func checkMergeable(calls []relplan.AggCall, w relplan.Window, span source.Span) error {
	for _, call := range calls {
		if call.RefusesMerge() {
			return source.Errorf(span, "bad-window-aggregate", "%s cannot be computed over %s windows, which are merged from parts", call.Function.Name, w.Kind).
				WithHelp("use a TUMBLE window, or keep the first or last row of each window with ROW_NUMBER")
		}
	}
	return nil
}

func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
