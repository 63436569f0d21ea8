package implement

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// TimeAttributes settles which columns are still time attributes.
var TimeAttributes = rule.Rule{
	Name: "materialize-time-attributes",
	Doc: "Turns a time attribute into an ordinary timestamp wherever it is computed on, or passes an operator " +
		"that does not keep rows in step with watermarks. A batch job has no event-time attributes at all.",
	Pass: func(ctx *rule.Context, roots []relplan.Node) ([]relplan.Node, error) {
		return physical.Rewrite(roots, timeKeeper{props: props.New(), batch: ctx.Settings.IsBatch(), flink: ctx.Flink}.rewrite), nil
	},
}

// timeKeeper rewrites a node whose inputs already have their final types.
type timeKeeper struct {
	props *props.Query
	batch bool
	flink settings.FlinkVersion
}

func (k timeKeeper) rewrite(node relplan.Node) relplan.Node {
	switch n := node.(type) {
	case *relplan.Scan:
		if k.batch {
			c := *n
			c.Columns = withAttributes(n.Columns, nil)
			return &c
		}
	case *relplan.Values:
		// An empty table stands for a stream that no row passes, and a window over it still needs that stream's time.
		if k.batch || len(n.Rows) > 0 {
			return withoutAttributes(*n)
		}
	case *relplan.Calc:
		return materializeCalc(*n)
	case *relplan.WatermarkAssigner:
		return k.watermark(*n)
	case *relplan.Expand:
		return materializeExpand(*n)
	case *relplan.Aggregate:
		return k.aggregate(*n)
	case *relplan.GroupWindowAggregate:
		return groupWindow(*n)
	case *relplan.OverAggregate:
		return k.over(*n)
	case *relplan.Join:
		return k.join(*n)
	case *relplan.MultiJoin:
		return materializeMultiJoin(*n)
	case *relplan.Correlate:
		return materializeCorrelate(*n)
	case *relplan.SetOp:
		return materializeUnion(*n)
	case *relplan.Match:
		return materializeMatch(*n)
	case *relplan.ProcessCall:
		return materializeProcess(*n)
	case *relplan.Sink:
		c := *n
		in := n.Input.Schema()
		if values, ok := n.Input.(*relplan.Values); ok {
			c.Input = withoutAttributes(*values)
		} else {
			c.Input = materializeColumns(n.Input, func(column int) bool { return in[column].Type.TimeAttribute == types.Proctime })
		}
		c.Columns = withAttributes(n.Columns, c.Input.Schema().Types())
		return &c
	}
	return passAttributes(node)
}

func withoutAttributes(n relplan.Values) relplan.Node {
	n.Columns = withAttributes(n.Columns, nil)
	return &n
}

// passAttributes handles the nodes whose output begins with their input.
func passAttributes(node relplan.Node) relplan.Node {
	switch n := node.(type) {
	case *relplan.Sort:
		c := *n
		c.Columns = withAttributes(n.Columns, n.Input.Schema().Types())
		return &c
	case *relplan.Snapshot:
		c := *n
		c.Columns = withAttributes(n.Columns, n.Input.Schema().Types())
		return &c
	case *relplan.Predict:
		c := *n
		c.Columns = withAttributes(n.Columns, n.Input.Schema().Types())
		return &c
	case *relplan.Rank:
		c := *n
		c.Columns = withAttributes(n.Columns, n.Input.Schema().Types())
		return &c
	case *relplan.WindowTableFunction:
		c := *n
		in := n.Input.Schema().Types()
		c.Columns = withAttributes(n.Columns, append(in, types.Type{}, types.Type{}, in[n.TimeColumn]))
		return &c
	}
	return node
}

func materializeCalc(n relplan.Calc) relplan.Node {
	in := n.Input.Schema()
	n.Exprs = rex.Each(n.Exprs, func(e rex.Expr) rex.Expr { return Materialize(e, in) })
	n.Condition = Materialize(n.Condition, in)
	n.Columns = withAttributes(n.Columns, typesOf(n.Exprs))
	return &n
}

func (k timeKeeper) watermark(n relplan.WatermarkAssigner) relplan.Node {
	if k.batch {
		return n.Input
	}
	columns := n.Input.Schema().Types()
	columns[n.Rowtime].TimeAttribute = types.Rowtime
	n.Columns = withAttributes(n.Columns, columns)
	return &n
}

// materializeExpand keeps an attribute only where every projection passes it on.
func materializeExpand(n relplan.Expand) relplan.Node {
	var dropped []int
	for _, projection := range n.Projections {
		for i, e := range projection {
			if slices.ContainsFunc(n.Projections, func(other []rex.Expr) bool { return !rex.Equal(e, other[i]) }) {
				dropped = append(dropped, rex.Inputs(e)...)
			}
		}
	}
	n.Input = materializeColumns(n.Input, among(dropped))
	n.Projections = slices.Clone(n.Projections)
	for i, projection := range n.Projections {
		n.Projections[i] = rex.Each(projection, func(e rex.Expr) rex.Expr { return retyped(e, n.Input.Schema()) })
	}
	n.Columns = withAttributes(n.Columns, typesOf(n.Projections[0]))
	return &n
}

func (k timeKeeper) aggregate(n relplan.Aggregate) relplan.Node {
	keys := n.Keys
	if w := k.props.AggregateWindow(&n); w != nil {
		keys = props.Without(keys, w.Time)
	}
	n.Input = materializeColumns(n.Input, among(slices.Concat(keys, relplan.CallInputs(n.Calls))))
	n.Calls = ordinaryResults(n.Calls)
	n.Columns = withAttributes(n.Columns, n.Input.Schema().Select(n.Keys).Types())
	return &n
}

func groupWindow(n relplan.GroupWindowAggregate) relplan.Node {
	in := n.Input.Schema()
	time, read := in[n.TimeColumn].Type, slices.Concat(n.Keys, relplan.CallInputs(n.Calls))
	if slices.Contains(read, n.TimeColumn) && time.TimeAttribute != types.NoTimeAttribute {
		n.FormerAttribute = time.TimeAttribute
	}
	n.Input = materializeColumns(n.Input, among(read))
	n.Calls = ordinaryResults(n.Calls)
	attributes := make([]types.Type, len(n.Keys)+len(n.Calls))
	for _, column := range n.Columns[len(attributes):] {
		if time.TimeAttribute == types.NoTimeAttribute {
			column.Type = column.Type.Materialized()
		}
		attributes = append(attributes, column.Type)
	}
	n.Columns = withAttributes(n.Columns, attributes)
	return &n
}

// overKeepsAttribute is the versions whose operator expects a call such as LAG to have the very type of its argument.
var overKeepsAttribute = settings.Before23

// over makes ordinary timestamps of the calls' results, which are the times of other rows.
func (k timeKeeper) over(n relplan.OverAggregate) relplan.Node {
	in := n.Input.Schema()
	isRowtime := func(arg int) bool { return arg < len(in) && in[arg].Type.TimeAttribute == types.Rowtime }
	attributes := in.Types()
	n.Groups = slices.Clone(n.Groups)
	for i, group := range n.Groups {
		n.Groups[i].Calls = ordinaryResults(group.Calls)
		for j, call := range n.Groups[i].Calls {
			if overKeepsAttribute.Has(k.flink) && call.Result.IsTimestamp() && slices.ContainsFunc(call.Args, isRowtime) {
				n.Groups[i].Calls[j].Result.TimeAttribute = types.Rowtime
			}
			attributes = append(attributes, n.Groups[i].Calls[j].Result)
		}
	}
	n.Columns = withAttributes(n.Columns, attributes)
	return materializeColumns(&n, func(column int) bool { return column >= len(in) })
}

func ordinaryResults(calls []relplan.AggCall) []relplan.AggCall {
	calls = slices.Clone(calls)
	for i := range calls {
		calls[i].Result = calls[i].Result.Materialized()
	}
	return calls
}

func (k timeKeeper) join(n relplan.Join) relplan.Node {
	both := func() types.Schema { return slices.Concat(n.Left.Schema(), n.Right.Schema()) }
	n.Condition = retyped(n.Condition, both())
	_, isSnapshot := n.Right.(*relplan.Snapshot)
	_, isInterval := FindInterval(&n)
	if !isSnapshot && (k.batch || !isInterval && !k.props.JoinsWindows(&n)) {
		n.Left, n.Right = materializeColumns(n.Left, everyColumn), materializeColumns(n.Right, everyColumn)
		n.Condition = retyped(n.Condition, both())
	} else if !isInterval {
		n.Condition = rex.And(rex.Each(rex.Conjuncts(n.Condition), func(term rex.Expr) rex.Expr {
			// An event time is in the row, but a processing time must be read off the clock.
			if !rex.Contains(term, func(e rex.Expr) bool { return e.Type().TimeAttribute == types.Proctime }) {
				return term
			}
			return Materialize(term, both())
		})...)
	}
	n.Columns = withAttributes(n.Columns, both().Types())
	if isSnapshot {
		// Rows come out in step with the left input's watermark, whatever the time of their version.
		return materializeColumns(&n, func(column int) bool { return column >= len(n.Left.Schema()) })
	}
	return &n
}

func materializeCorrelate(n relplan.Correlate) relplan.Node {
	left := n.Left.Schema()
	var visit func(relplan.Node) relplan.Node
	visit = func(node relplan.Node) relplan.Node {
		scan, ok := node.(*relplan.TableFunctionScan)
		if !ok {
			return relplan.MapInputs(node, visit)
		}
		c := *scan
		c.Call = rex.Rewrite(scan.Call, func(part rex.Expr) rex.Expr {
			if row, ok := part.(*rex.CorrelVariable); ok && row.ID == n.ID {
				fields := slices.Clone(left)
				for i := range min(len(fields), len(row.Result.Fields)) {
					fields[i].Name = row.Result.Fields[i].Name
				}
				return &rex.CorrelVariable{ID: row.ID, Result: fields.Row().AsNotNull()}
			}
			return part
		}).(*rex.Call)
		c.Call = Materialize(c.Call, left).(*rex.Call)
		return &c
	}
	n.Right = visit(n.Right)
	n.Columns = withAttributes(n.Columns, left.Types())
	return &n
}

// materializeUnion keeps an attribute only where every input has it, since each must bring watermarks.
func materializeUnion(n relplan.SetOp) relplan.Node {
	operands := n.Operands
	differs := func(column int) bool {
		return slices.ContainsFunc(operands, func(operand relplan.Node) bool {
			return operand.Schema()[column].Type.TimeAttribute != operands[0].Schema()[column].Type.TimeAttribute
		})
	}
	n.Operands = nil
	for _, operand := range operands {
		n.Operands = append(n.Operands, materializeColumns(operand, differs))
	}
	n.Columns = withAttributes(n.Columns, n.Operands[0].Schema().Types())
	return &n
}

func materializeMatch(n relplan.Match) relplan.Node {
	in := n.Input.Schema()
	materialize := func(named []relplan.NamedExpr) []relplan.NamedExpr {
		named = slices.Clone(named)
		for i := range named {
			named[i].Expr = Materialize(named[i].Expr, in)
		}
		return named
	}
	n.Measures, n.Definitions = materialize(n.Measures), materialize(n.Definitions)
	attributes := make([]types.Type, len(n.PartitionKeys))
	for _, measure := range n.Measures {
		attributes = append(attributes, measure.Expr.Type())
	}
	n.Columns = withAttributes(n.Columns, attributes)
	return &n
}
