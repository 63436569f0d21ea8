package finding

import (
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

var wrongSyntax = []trap{
	{
		what: "an INTERVAL of WEEK or QUARTER", wrong: "takes a week as an hour, and a quarter as a month", fix: "count in DAY or MONTH",
		planAvoids: true, flink: settings.FlinkRange{Since: settings.Flink22, Before: settings.Flink23},
		syntax: func(node ast.Node) bool {
			interval, ok := node.(*ast.Interval)
			return ok && (interval.Qualifier.From == "WEEK" || interval.Qualifier.From == "QUARTER")
		},
	},
	{
		what: "TIMESTAMPDIFF in a unit below a second", wrong: "counts whole seconds", fix: "add the difference of the times' EXTRACT(MILLISECOND ...)",
		planAvoids: true, syntax: countsFractions,
	},
	{
		what: "a frame added to a named window", wrong: "ignores the frame", fix: "write the frame in the WINDOW clause", planAvoids: true,
		syntax: func(node ast.Node) bool { w, ok := node.(*ast.Window); return ok && w.Base != nil && w.Frame != nil },
	},
	{
		what: "USING a column that a right or full join has merged", wrong: "compares the first table's column",
		fix: "write ON with COALESCE", planAvoids: true, syntax: reusesMergedColumn,
	},
	{
		what: "a window function over a query with UNION", wrong: "reads only the first query",
		fix: "make a view of the query, and pass TABLE and its name", planAvoids: true, syntax: windowsInlineUnion,
	},
	{
		what: "IS DISTINCT FROM of two rows", wrong: "is TRUE only where all fields differ", fix: "write NOT (... IS NOT DISTINCT FROM ...)",
		planAvoids: true, syntax: tellsWrittenRowsApart, call: tellsRowValuesApart,
	},
	{
		what: "ORDER BY a position, in an INSERT with a column list", wrong: "counts the table's columns",
		fix: "order by a name", planAvoids: true, syntax: sortsListedColumnsByPosition,
	},
}

func isCallOf(node ast.Node, names ...string) (*ast.Call, bool) {
	call, ok := node.(*ast.Call)
	return call, ok && len(call.Args) > 0 && slices.Contains(names, strings.ToUpper(call.Name[0].Name))
}

func tellsWrittenRowsApart(node ast.Node) bool {
	test, ok := node.(*ast.Operator)
	return ok && test.Op == ast.OpDistinct && !slices.ContainsFunc(test.Operands, func(operand ast.Expr) bool {
		row, ok := operand.(*ast.Operator)
		return !ok || row.Op != ast.OpRow || len(row.Operands) < 2
	})
}

// tellsRowValuesApart finds the comparisons in which the validator spells IS DISTINCT FROM.
func tellsRowValuesApart(c *rex.Call, _ *time.Location) bool {
	return c.Function == function.And && slices.ContainsFunc(c.Args, func(term rex.Expr) bool {
		differs, ok := rex.AsCall(term, function.IsNotTrue)
		if !ok {
			return false
		}
		equals, ok := rex.AsCall(differs.Args[0], function.Equals)
		return ok && equals.Args[0].Type().Kind == types.KindRow && len(equals.Args[0].Type().Fields) > 1
	})
}

func countsFractions(node ast.Node) bool {
	call, ok := isCallOf(node, "TIMESTAMPDIFF")
	if !ok {
		return false
	}
	unit, ok := call.Args[0].(*ast.Symbol)
	return ok && unit.Name != "SECOND" && strings.HasSuffix(unit.Name, "SECOND")
}

func reusesMergedColumn(node ast.Node) bool {
	join, ok := node.(*ast.Join)
	if !ok {
		return false
	}
	for earlier, ok := join.Left.(*ast.Join); ok; earlier, ok = earlier.Left.(*ast.Join) {
		if (earlier.Kind == ast.RightJoin || earlier.Kind == ast.FullJoin) &&
			slices.ContainsFunc(ast.Names(join.Using), func(name string) bool { return slices.Contains(ast.Names(earlier.Using), name) }) {
			return true
		}
	}
	return false
}

func windowsInlineUnion(node ast.Node) bool {
	call, ok := isCallOf(node, "TUMBLE", "HOP", "CUMULATE", "SESSION")
	if !ok {
		return false
	}
	var query ast.Query
	switch rows := call.Args[0].(type) {
	case *ast.Subquery:
		query = rows.Query
	case *ast.TableArgument:
		if derived, ok := rows.Table.(*ast.DerivedTable); ok {
			query = derived.Query
		}
	}
	_, ok = query.(*ast.SetOperation)
	return ok
}

func sortsListedColumnsByPosition(node ast.Node) bool {
	insert, ok := node.(*ast.Insert)
	if !ok || insert.Columns == nil {
		return false
	}
	sorted, ok := insert.Query.(*ast.Sorted)
	return ok && sorted.Fetch != nil && slices.ContainsFunc(sorted.OrderBy, func(item ast.OrderItem) bool {
		position, ok := item.Expr.(*ast.Literal)
		return ok && position.Kind == ast.IntegerLiteral
	})
}
