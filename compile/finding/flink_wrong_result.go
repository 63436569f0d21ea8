package finding

import (
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/analysis"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

var wrongOperators = []trap{
	{
		what: "Top-1 by an ascending ordinary column, or by several", wrong: "emits updates as if they were inserts, so stale rows stay",
		fix: "order by one column, descending; negate a number for its smallest", operator: isMisplannedTop1, flink: settings.Since22,
	},
	{
		what: "a window aggregate with an offset", wrong: "may lose windows",
		fix: "shift the time column in the table's definition, and drop the offset", flink: settings.Before23,
		operator: func(o *analysis.Operator) bool {
			w := aggregatedWindow(o)
			return w.Window.Offset != nil && *w.Window.Offset != 0
		},
	},
	{
		what: "CUMULATE in a time zone that is not whole hours from UTC", wrong: "may lose windows",
		fix: "window a TIMESTAMP column that holds local time", operator: cumulatesInOddZone,
	},
	{
		what: "SESSION over rows that change", wrong: "keeps the bounds that retracted rows gave a session",
		fix: "find the sessions in a stream that only inserts", operator: findsSessionsInChanges,
	},
	{
		what:  "a two-phase aggregate that may get the retraction of a row from before its start or its TTL",
		wrong: "emits a group with a negative count",
		fix:   "SET 'table.optimizer.agg-phase-strategy' = 'ONE_PHASE'", operator: mergesStrayRetractions,
	},
	{
		what: "RANK or DENSE_RANK over a stream", wrong: "counts rows with equal times apart",
		fix: "use ROW_NUMBER if that is what you mean", operator: ranksOverTime,
	},
	{
		what: "OFFSET over rows that change", wrong: "retracts rows that it never emitted",
		fix: "keep the first rows with ROW_NUMBER, select the number, and filter by it in the reader", planAvoids: true, operator: skipsChangingRows,
	},
	{
		what: "a greedy quantifier such as {2,3}", wrong: "misses the match when one more row qualifies",
		fix: "write an exact count such as {3}, or an open one such as {2,}", operator: hasGreedyRange,
	},
	{
		what: "MIN, MAX or a Top-N of the primary key of upserts", wrong: "goes on counting a row that was deleted",
		fix: "read a format that has the old row, with no ChangelogNormalize", planAvoids: true, operator: ordersByNormalizedKey,
	},
	{
		what: "a numbered Top-N into a table with the key of its input", wrong: "leaves the rows that drop out of it in the table",
		fix: "make the number a part of the table's key, or do not select it", planAvoids: true, operator: writesPlacesByRowKey,
	},
	{
		what:  "an aggregate in one phase with mini-batches, over a changelog that may start midway or under a TTL",
		wrong: "drops the rest of a mini-batch at a retraction for a group that it does not have",
		fix:   "switch 'table.exec.mini-batch.enabled' off", planAvoids: true, operator: buffersStrayRetractions,
	},
	{
		what: "LIMIT of a changelog in files", wrong: "stops reading after that many changes",
		fix: "add an ORDER BY", planAvoids: true, operator: limitsChangelogSource,
	},
	{
		what: "an interval join by months or years", wrong: "takes their lengths from the months after January 1970",
		fix: "bound the join in days", operator: joinsByMonths,
	},
	{
		what: "a window in processing time over an input that ends", wrong: "loses the windows that are open at the end",
		fix: "window by event time",
		operator: func(o *analysis.Operator) bool {
			return o.Ends && o.Family == execnode.WindowAggregates && o.Stateful() && !o.WaitsForWatermarks()
		},
	},
	{
		what: "event time from a table that ends beside one with an idle timeout", wrong: "takes all later rows as late once that one is idle",
		fix: "drop the idle timeout, or keep the first table open", operator: mixesEndedAndIdle,
	},
}

var flinkWrongResult = slices.Concat[trapList](wrongOperators, lostRetractions, wrongCalls, wrongQueries, wrongSyntax).kind(Kind{
	Code:    "flink-wrong-result",
	Summary: "Flink 2.2.0 gives a wrong result for this SQL",
	Doc: "`fsqlc run` gives the right answer, so a test can pass here and the job still be wrong on Flink. " +
		"If the job never runs on Flink, turn the finding off. Faults that depend on the data alone, such as a Canal update of " +
		"several rows or a timestamp before 1970, get no finding. [Differences from Flink](differences.md) lists those too.",
	Example: "SELECT id, ts + INTERVAL '2' WEEK FROM orders;",
	Fixed:   "SELECT id, ts + INTERVAL '14' DAY FROM orders;",
})

func isMisplannedTop1(o *analysis.Operator) bool {
	rank, ok := o.Node.Operator.(*execnode.Rank)
	if !ok || rank.Function != "ROW_NUMBER" || rank.Range.End != 1 || rank.Range.EndColumn >= 0 || rank.Strategy.Kind != execnode.AppendFast {
		return false
	}
	if len(rank.Order) != 1 {
		return true
	}
	first := rank.Order[0]
	return !first.Descending && (column{o.Inputs[0], first.Index}).origin().field().Type.TimeAttribute == types.NoTimeAttribute
}

func aggregatedWindow(o *analysis.Operator) execnode.Windowing {
	switch op := o.Node.Operator.(type) {
	case *execnode.WindowAggregate:
		return op.Windowing
	case *execnode.GlobalWindowAggregate:
		return op.Windowing
	}
	return execnode.Windowing{}
}

func findsSessionsInChanges(o *analysis.Operator) bool {
	w := aggregatedWindow(o)
	switch op := o.Node.Operator.(type) {
	case *execnode.WindowTableFunction:
		w = op.Windowing
	case *execnode.GroupWindowAggregate:
		w.Window = op.Window.Window
	}
	return w.Window.Kind == relplan.Session && w.Strategy != execnode.ByAttachedWindow && o.Inputs[0].Changelog.Updates()
}

func mergesStrayRetractions(o *analysis.Operator) bool {
	_, onePhase := o.Node.Operator.(*execnode.GroupAggregate)
	return o.Physical != nil && o.Physical.StrayRetractions && !onePhase
}

// offsets returns a zone's seconds from UTC in the winter and the summer of a fixed year, so that findings do not depend on the day.
func offsets(zone *time.Location) (january, july int) {
	_, january = time.Date(2025, time.January, 1, 0, 0, 0, 0, zone).Zone()
	_, july = time.Date(2025, time.July, 1, 0, 0, 0, 0, zone).Zone()
	return january, july
}

func cumulatesInOddZone(o *analysis.Operator) bool {
	w := aggregatedWindow(o)
	if w.Window.Kind != relplan.Cumulate || w.TimeType.Kind != types.KindTimestampLTZ {
		return false
	}
	offset, _ := offsets(settings.TimeZone.Get(o.Node.Config))
	return offset%3600 != 0
}

func ranksOverTime(o *analysis.Operator) bool {
	over, ok := o.Node.Operator.(*execnode.OverAggregate)
	return ok && o.WaitsForWatermarks() && o.Stateful() && slices.ContainsFunc(over.Spec.Groups[0].Calls, func(call relplan.AggCall) bool {
		return call.Function == function.Rank || call.Function == function.DenseRank
	})
}

func skipsChangingRows(o *analysis.Operator) bool {
	return o.Physical != nil && o.Physical.NumberUnread
}

func hasGreedyRange(o *analysis.Operator) bool {
	match, ok := o.Node.Operator.(*execnode.Match)
	return ok && slices.ContainsFunc(match.Spec.Pattern, func(term relplan.PatternTerm) bool {
		return !term.Reluctant && term.Max > max(term.Min, 1)
	})
}

// isNormalizedKey reports whether a column is computed from the key of a ChangelogNormalize alone.
func isNormalizedKey(c column) bool {
	if normalize, ok := c.of.Node.Operator.(*execnode.ChangelogNormalize); ok {
		return slices.Contains(normalize.Keys, c.index)
	}
	if c.of.Family != execnode.Routers && c.of.Family != execnode.Projections {
		return false
	}
	read := rex.Inputs(c.of.Columns()[c.index].Exprs...)
	return len(read) > 0 && !slices.ContainsFunc(read, func(index int) bool { return !isNormalizedKey(column{c.of.Inputs[0], index}) })
}

func ordersByNormalizedKey(o *analysis.Operator) bool {
	if rank := execnode.RankOf(o.Node.Operator); rank != nil {
		return len(rank.Order) > 0 && o.Inputs[0].UpsertKey != nil &&
			!slices.ContainsFunc(rank.Order, func(by relplan.SortField) bool { return !isNormalizedKey(column{o.Inputs[0], by.Index}) })
	}
	var calls []relplan.AggCall
	switch op := o.Node.Operator.(type) {
	case *execnode.GroupAggregate:
		calls = op.Calls
	case *execnode.LocalGroupAggregate:
		calls = op.Calls
	}
	return slices.ContainsFunc(calls, func(call relplan.AggCall) bool {
		return call.Function.Aggregate.Extreme && isNormalizedKey(column{o.Inputs[0], call.Args[0]})
	})
}

func writesPlacesByRowKey(o *analysis.Operator) bool {
	sink, ok := o.Node.Operator.(*execnode.Sink)
	if !ok || sink.PrimaryKey() == nil {
		return false
	}
	var ranked *analysis.Operator
	var key []string
	for _, index := range sink.PrimaryKey() {
		origin := column{o.Inputs[0], index}.origin()
		if rank := execnode.RankOf(origin.of.Node.Operator); rank == nil || !rank.OutputsRank {
			return false
		}
		ranked, key = origin.of, append(key, origin.field().Name)
	}
	rows := ranked.Inputs[0]
	if rows.Family == execnode.Routers {
		rows = rows.Inputs[0]
	}
	return slices.Equal(slices.Sorted(slices.Values(key)), slices.Sorted(slices.Values(rows.UpsertKey)))
}

func buffersStrayRetractions(o *analysis.Operator) bool {
	_, onePhase := o.Node.Operator.(*execnode.GroupAggregate)
	return o.Physical != nil && o.Physical.StrayRetractions && onePhase
}

func limitsChangelogSource(o *analysis.Operator) bool {
	if _, ok := o.Node.Operator.(*execnode.Limit); !ok {
		return false
	}
	for _, from := range o.Upstream() {
		if calc, ok := from.Node.Operator.(*execnode.Calc); from.Family != execnode.Routers && (!ok || calc.Condition != nil) {
			return from.Site.Source.Limit && from.Changelog.Updates() && from.Table().Connector() == specs.Filesystem.Name
		}
	}
	return false
}

func joinsByMonths(o *analysis.Operator) bool {
	_, ok := o.Node.Operator.(*execnode.IntervalJoin)
	return ok && o.Physical != nil &&
		rex.Contains(o.Physical.Condition, func(e rex.Expr) bool { return e.Type().Kind == types.KindIntervalYearMonth })
}

func mixesEndedAndIdle(o *analysis.Operator) bool {
	if !o.WaitsForWatermarks() || o.Ends {
		return false
	}
	upstream := o.Upstream()
	return slices.ContainsFunc(upstream, func(from *analysis.Operator) bool { return from.Family == execnode.Scans && from.Ends }) &&
		slices.ContainsFunc(upstream, func(from *analysis.Operator) bool { return !from.Ends && idleTimeout(from) > 0 })
}
