package finding

import (
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/analysis"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// quoted writes names as in (`a`, `b`), or `a` where there is one.
func quoted(names []string) string {
	switch len(names) {
	case 0:
		return "()"
	case 1:
		return "`" + names[0] + "`"
	}
	return "(`" + strings.Join(names, "`, `") + "`)"
}

// spoken returns the names of some of an operator's columns, with the SQL of each that only the planner has named.
func spoken(o *analysis.Operator, names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		for from := o; strings.HasPrefix(name, "$") && len(from.Inputs) == 1 && from.Node.Output.Index(name) >= 0; from = from.Inputs[0] {
			if calc, ok := from.Node.Operator.(*execnode.Calc); ok {
				e := calc.Projection[from.Node.Output.Index(name)]
				name = asWritten(e, from.Inputs[0])
			}
		}
		names[i] = name
	}
	return names
}

// asWritten returns the SQL of an expression over an operator's output, on one line. A plan file has only EXPLAIN's form.
func asWritten(e rex.Expr, over *analysis.Operator) string {
	if span := spanOf(e); span.IsValid() {
		return strings.Join(strings.Fields(span.Text()), " ")
	}
	return rex.Format(e, over.Node.Output.Names(), rex.Infix)
}

// spanOf returns the SQL of the outermost call in an expression that has any.
func spanOf(e rex.Expr) source.Span {
	for part := range rex.All(e) {
		if call, ok := part.(*rex.Call); ok && call.Span.IsValid() {
			return call.Span
		}
	}
	return source.Span{}
}
