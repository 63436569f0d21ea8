package finding

import (
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/analysis"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

var failures = trapList{
	{
		what: "COALESCE or IFNULL with a cast of text or a division after its first argument", wrong: "computes that for every row, and fails where it does",
		fix: "write TRY_CAST, or a CASE",
		call: func(c *rex.Call, _ *time.Location) bool {
			return (c.Function == function.Coalesce || c.Function == function.IfNull) && slices.ContainsFunc(c.Args[1:], mayFail)
		},
	},
	{
		what: "event time from the padded side of an outer interval join", wrong: "fails at the first unmatched row, whose time is NULL",
		fix: "use the time of the side that the join keeps, or cast this one to TIMESTAMP", operator: timesByPaddedColumn,
	},
	{
		what: "UNNEST WITH ORDINALITY of rows that can be NULL", wrong: "fails at a NULL row", fix: "declare the elements NOT NULL, if they are",
		call: func(c *rex.Call, _ *time.Location) bool {
			if c.Function != function.UnnestRowsWithOrdinality || c.Args[0].Type().Kind != types.KindArray {
				return false
			}
			element := c.Args[0].Type().Element()
			return element.IsComposite() && !element.NotNull
		},
	},
	{
		what: "DATE_FORMAT with an offset or a zone", wrong: "fails at the first row", fix: "write the offset as text",
		call: func(c *rex.Call, _ *time.Location) bool { return c.Function.Name == "DATE_FORMAT" && hasZonePattern(c) },
	},
	{
		what: "a BIGINT position in SUBSTRING, SUBSTR or SPLIT_INDEX", wrong: "fails when the job starts", fix: "cast it to INT",
		call: func(c *rex.Call, _ *time.Location) bool {
			return isAny(c, "SUBSTRING", "SUBSTR", "SPLIT_INDEX") &&
				slices.ContainsFunc(c.Args[1:], func(arg rex.Expr) bool { return arg.Type().Kind == types.KindBigInt })
		},
	},
	{
		what: "a whole number divided by the constant 0", wrong: "fails, even in a branch that no row takes", fix: "write NULL",
		call: func(c *rex.Call, _ *time.Location) bool {
			return isDivision(c) && isZero(c.Args[1]) && isConstant(c.Args[0])
		},
	},
	{
		what: "JSON_VALUE ... RETURNING DOUBLE", wrong: "fails at a number with no fraction", fix: "cast the text that JSON_VALUE returns by default",
		call: func(c *rex.Call, _ *time.Location) bool {
			return c.Function == function.JSONValue && c.Result.Kind == types.KindDouble
		},
	},
	{
		what: "FLOOR or CEIL of a TIMESTAMP_LTZ to less than an hour", wrong: "fails when the job starts", fix: "cast to TIMESTAMP first",
		flink: settings.Before22,
		call: func(c *rex.Call, _ *time.Location) bool {
			return isAny(c, "FLOOR", "CEIL") && c.Result.Kind == types.KindTimestampLTZ &&
				slices.Contains([]string{"MINUTE", "SECOND", "MILLISECOND"}, textOf(c.Args[1]))
		},
	},
	{
		what: "STDDEV or VAR in a plan file that Flink compiled", wrong: "cannot load the plan", fix: "have fsqlc compile the script",
		flink: settings.Since23, operator: func(o *analysis.Operator) bool { return execnode.KeepsRunningMean(o.Node.Operator) },
	},
	{
		what: "LAG over a stream that is ordered by an ordinary column", wrong: "fails", fix: "order by a time attribute",
		over: func(o *relplan.Over, s settings.Settings) bool { return isOffset(o) && streamsWithoutTime(o, s) },
	},
	{
		what: "a RANGE of an interval over a TIMESTAMP, in batch mode", wrong: "fails", fix: "order by a number of seconds",
		over: func(o *relplan.Over, s settings.Settings) bool {
			return s.IsBatch() && !o.Frame.Rows && (o.Frame.Lower.Offset != nil || o.Frame.Upper.Offset != nil) &&
				len(o.OrderBy) == 1 && o.OrderBy[0].Type().Kind == types.KindTimestamp
		},
	},
	{
		what: "SUM(DISTINCT ...) or LISTAGG(DISTINCT ...) over HOP", wrong: "fails with an internal error",
		fix: "group by the window and the value first", node: sumsDistinctOverHop,
	},
	{
		what: "the outer row under UNION, or under ORDER BY with LIMIT", wrong: "fails with an internal error", fix: "write a join", planAvoids: true,
		subquery: func(s subqueryUse) bool {
			return s.Kind != relplan.ExistsSubquery && resistsJoining(outerRow(s.ID), s.Query)
		},
		node: at(func(n *relplan.Correlate) bool { return resistsJoining(outerRow(n.ID), n.Right) }),
	},
	{
		what: "IN with a subquery in an ON", wrong: "fails with an internal error", fix: "filter that side before the join", planAvoids: true,
		subquery: func(s subqueryUse) bool {
			_, inJoin := s.holder.(*relplan.Join)
			return inJoin && s.Kind == relplan.InSubquery
		},
	},
	{
		what: "an alias on VECTOR_SEARCH that reads the outer row", wrong: "finds no plan", fix: "drop the alias, and name the columns alone",
		planAvoids: true, syntax: aliasesVectorSearch,
	},
	{
		what: "a delta join whose condition reads a column that is computed, or moved by a projection", wrong: "fails to generate its code",
		fix: "SET 'table.optimizer.delta-join.strategy' = 'NONE'", planAvoids: true,
		operator: func(o *analysis.Operator) bool { return o.Physical != nil && o.Physical.FailsAsDelta },
	},
	{
		what: "PARTITION BY several columns of a table argument, in a view", wrong: "cannot read the view",
		fix: "call the function in the job's query", planAvoids: true, syntax: partitionsByListInView,
	},
	{
		what: "a window function whose first named argument is not DATA", wrong: "fails with an internal error", fix: "write DATA first",
		planAvoids: true, syntax: namesDataLater,
	},
	{
		what: "a bare NULL in JSON_ARRAY or JSON_OBJECT", wrong: "fails with an internal error", fix: "write CAST(NULL AS STRING)",
		syntax: buildsJSONOfBareNull,
	},
	{
		what: "a MAP or MULTISET in a key of GROUP BY, DISTINCT, OVER or ORDER BY, in batch mode", wrong: "cannot sort it",
		fix: "use the entries that matter, or cast it to STRING", node: sortsByMap,
		over: func(o *relplan.Over, s settings.Settings) bool {
			return s.IsBatch() && slices.ContainsFunc(o.PartitionBy, func(key rex.Expr) bool { return key.Type().HasMap() })
		},
	},
	{
		what: "APPROX_COUNT_DISTINCT beside a DISTINCT aggregate", wrong: "finds no plan", fix: "write COUNT(DISTINCT ...)",
		planAvoids: true, node: at(mixesExactAndApproximate),
	},
}

var flinkFails = failures.kind(Kind{
	Code:    catalog.CodeFlinkFails,
	Summary: "Flink 2.2.0 stops with an error on this valid SQL",
	Doc: "`fsqlc run` does not, except where a row has no event time. If the job never runs on Flink, turn the finding off. " +
		"The finding also covers [tables](differences.md#tables-that-flink-does-not-take) with which Flink plans a job, and then fails.",
	Job:     reportObjections,
	Example: "SELECT COALESCE(customer, CAST(currency AS BIGINT)) FROM orders;",
	Fixed:   "SELECT COALESCE(customer, TRY_CAST(currency AS BIGINT)) FROM orders;",
})

func isDivision(c *rex.Call) bool {
	return (c.Function == function.Divide || c.Function == function.Mod) && !c.Result.IsApproximate()
}

// mayFail reports whether an expression fails on some rows, and does not guard against that itself.
func mayFail(e rex.Expr) bool {
	c, ok := e.(*rex.Call)
	if !ok || c.Function == function.Case || c.Function == function.If || len(rex.Inputs(c)) == 0 {
		return false
	}
	return c.Function == function.Cast && c.Args[0].Type().IsText() && !c.Result.IsText() && !c.Result.IsBinary() ||
		isDivision(c) && len(rex.Inputs(c.Args[1])) > 0 && !isAny(c.Args[1], function.Case.Name, "NULLIF") || slices.ContainsFunc(c.Args, mayFail)
}

func timesByPaddedColumn(o *analysis.Operator) bool {
	if !o.WaitsForWatermarks() && o.Family != execnode.PartialAggregates && o.Family != execnode.Windows {
		return false
	}
	index := -1
	switch op := o.Node.Operator.(type) {
	case *execnode.WindowTableFunction:
		index = windowedColumn(op.Windowing)
	case *execnode.LocalWindowAggregate:
		index = windowedColumn(op.Windowing)
	case *execnode.WindowAggregate:
		index = windowedColumn(op.Windowing)
	case *execnode.GroupWindowAggregate:
		index = op.Window.Windowing().Time
	case *execnode.OverAggregate:
		index = op.Spec.Groups[0].Order[0].Index
	case *execnode.Match:
		index = op.Spec.Order[0].Index
	case *execnode.TemporalSort:
		index = op.Order[0].Index
	}
	if index < 0 {
		return false
	}
	origin := column{o.Inputs[0], index}.origin()
	join, ok := origin.of.Node.Operator.(*execnode.IntervalJoin)
	if !ok || rejectsNull(column{o.Inputs[0], index}, origin.of) {
		return false
	}
	if origin.index < len(origin.of.Inputs[0].Node.Output) {
		return join.Spec.Join.Type.PadsLeft()
	}
	return join.Spec.Join.Type.PadsRight()
}

func windowedColumn(w execnode.Windowing) int {
	if w.Strategy != execnode.ByTimeAttribute {
		return -1
	}
	return w.Time
}

// rejectsNull reports whether there is a filter between a column and the operator that it comes from, which may drop padded rows.
func rejectsNull(c column, from *analysis.Operator) bool {
	for o := c.of; o != from; o = o.Inputs[0] {
		if calc, ok := o.Node.Operator.(*execnode.Calc); ok && rex.Contains(calc.Condition, func(e rex.Expr) bool { return isAny(e, function.IsNotNull.Name) }) {
			return true
		}
	}
	return false
}

func sumsDistinctOverHop(node relplan.Node, s settings.Settings) bool {
	n, ok := node.(*relplan.Aggregate)
	if !ok || s.IsBatch() || !slices.ContainsFunc(n.Calls, func(call relplan.AggCall) bool {
		return call.Distinct && (call.Function == function.Sum || call.Function == function.ListAgg)
	}) {
		return false
	}
	window := props.New().AggregateWindow(n)
	return window != nil && window.Spec.Kind == relplan.Hop
}

func resistsJoining(row outerRow, query relplan.Node) bool {
	return isReadUnder(row, query, func(n *relplan.SetOp) bool { return n.Kind == relplan.Union }) ||
		isReadUnder(row, query, func(n *relplan.Sort) bool { return isLimited(n) && len(n.Order) > 0 })
}
