package finding

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

var failingConstant = Kind{
	Code:    "failing-constant",
	Summary: "Something that is written in the SQL fails the job at the first row that reaches it",
	Doc: "Flink plans such a job and starts it. The finding covers:\n\n" +
		"- a constant argument that its function cannot take: a date, a pattern, a precision, a divisor of 0, the value of a static partition;\n" +
		"- NULL for a `NOT NULL` column or a key of the sink, which is also what the totals of `ROLLUP` and `CUBE` have for their keys;\n" +
		"- `SOURCE_WATERMARK()` on a connector that makes no watermarks, such as Kafka.\n\n" +
		"Correct the value. If the job is meant to stop there, silence the finding.",
	Example: "SELECT DATE_FORMAT(ts, 'yyyy-MM-ddTHH:mm') FROM orders;",
	Fixed:   "SELECT DATE_FORMAT(ts, 'yyyy-MM-dd''T''HH:mm') FROM orders;",
	Job: func(p *JobPass) {
		env := (&rule.Context{Flink: p.Plan.Flink, Settings: p.Settings}).Env()
		for _, c := range p.query.calls {
			if err := certainFailure(c.part, env); err != nil && !hasVariable(c.span.Text()) {
				p.Report(c.span, "this fails for every row that reaches it: %v", err).Help = "correct the constant"
			}
		}
		for _, n := range p.query.nodes {
			switch node := n.part.(type) {
			case *relplan.Sink:
				reportNullsForNotNull(p, node)
			case *relplan.WatermarkAssigner:
				if isAny(node.Watermark, function.SourceWatermark.Name) && hasNode(node, makesNoWatermarks) {
					p.Report(n.span, "SOURCE_WATERMARK() fails at the first row, since this table's connector makes no watermarks").
						Help = "write the time less a delay, as in ts - INTERVAL '5' SECOND"
				}
			}
		}
	},
}

// hasVariable reports whether a value in some SQL may be a stand-in for what the deployment fills in.
func hasVariable(sql string) bool { return strings.Contains(sql, "${") || strings.Contains(sql, "{{") }

func makesNoWatermarks(scan *relplan.Scan) bool {
	return !scan.Traits.SourceWatermark && !scan.Traits.Unchecked
}

// certainFailure returns the error that a call's constant arguments cause. It runs the call with two values for each
// other argument, and blames the constants only if both fail alike.
func certainFailure(call *rex.Call, env *function.Env) error {
	if f := call.Function; f.Kind != function.KindScalar || f.User != nil || f.Bind == nil {
		return nil
	}
	args := slices.Clone(call.Args)
	var samples []*vec.Vector
	for i, arg := range args {
		if isConstant(arg) {
			continue
		}
		if folded, ok := eval.Fold(arg, env); ok {
			args[i] = folded
			continue
		}
		sample, ok := zeroAndOne(arg.Type())
		if !ok {
			return nil
		}
		args[i], samples = &rex.InputRef{Index: len(samples), Result: arg.Type()}, append(samples, sample)
	}
	if len(samples) == len(args) {
		return nil
	}
	program, err := eval.Compile(nil, []rex.Expr{call.WithOperands(args)}, env)
	if err == nil {
		err = failureOfBoth(program, samples)
	}
	if isUnsupported(err) {
		return nil
	}
	return err
}

// isUnsupported tells what only the runner lacks from a mistake.
func isUnsupported(err error) bool {
	return slices.ContainsFunc(source.DiagnosticsOf(err), func(d *source.Diagnostic) bool { return d.Code == source.CodeUnsupported })
}

func failureOfBoth(program *eval.Program, samples []*vec.Vector) error {
	_, _, first := program.Run(samples, 2, []int32{0})
	if first == nil {
		return nil
	}
	if _, _, second := program.Run(samples, 2, []int32{1}); second == nil || second.Error() != first.Error() {
		return nil
	}
	return first
}

func zeroAndOne(t types.Type) (*vec.Vector, bool) {
	if !t.IsNumeric() && !t.IsText() && !t.IsBinary() && !t.IsDatetime() && !t.IsInterval() && t.Kind != types.KindBoolean {
		return nil, false
	}
	v := vec.New(t)
	for n := range int64(2) {
		v.SetValue(v.Grow(), vec.Value{Int: n, Float: float64(n), Wide: decimal.FromInt64(n), Text: strconv.FormatInt(n, 10)})
	}
	return v, true
}

func reportNullsForNotNull(p *JobPass, sink *relplan.Sink) {
	if sink.Table == nil || settings.NotNullEnforcer.Get(p.Settings) == "DROP" {
		return
	}
	for i, column := range sink.Table.Schema(func(c relplan.Column) bool { return c.Kind == relplan.PhysicalColumn }) {
		if !column.Type.NotNull {
			continue
		}
		if from := makerOfNull(sink.Input, i); from != nil {
			p.Report(from.Span(), "this gives NULL for `%s`, which is NOT NULL in `%s`, so the job fails", column.Name, sink.Table.ID.Name).
				Help = "give it a value, as COALESCE does"
		}
	}
}

// makerOfNull returns the node that puts NULL in a column whatever the data are, unless a node after it may drop that row.
func makerOfNull(node relplan.Node, column int) relplan.Node {
	makes := false
	switch n := node.(type) {
	case *relplan.Project:
		e := n.Exprs[column]
		for isAny(e, function.Cast.Name) {
			e = e.(*rex.Call).Args[0]
		}
		if ref, ok := e.(*rex.InputRef); ok {
			return makerOfNull(n.Input, ref.Index)
		}
		literal, ok := e.(*rex.Literal)
		makes = ok && literal.Value.Null
	case *relplan.Values:
		makes = slices.ContainsFunc(n.Rows, func(row []*rex.Literal) bool { return row[column].Value.Null })
	case *relplan.Aggregate:
		makes = column < len(n.Keys) && slices.ContainsFunc(n.GroupingSets, func(set []int) bool { return !slices.Contains(set, n.Keys[column]) })
	case *relplan.SetOp:
		for _, operand := range n.Operands {
			if from := makerOfNull(operand, column); from != nil && n.Kind == relplan.Union {
				return from
			}
		}
	}
	if makes {
		return node
	}
	return nil
}
