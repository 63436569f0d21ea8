package function_test

import (
	"slices"
	"testing"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// BenchmarkExamples runs the example of each function over a batch.
func BenchmarkExamples(b *testing.B) {
	for _, d := range function.Builtins().All() {
		if call := callIn(d.Example.SQL, d); call != nil && d.Bind != nil {
			b.Run(d.Name, func(b *testing.B) { benchmarkCall(b, call) })
		}
	}
}

// BenchmarkCasts converts between text and each other type.
func BenchmarkCasts(b *testing.B) {
	for name, text := range map[string]string{
		"BOOLEAN": "true", "BIGINT": "1234567", "FLOAT": "12.375", "DOUBLE": "1234.5678", "DECIMAL(10,2)": "1234.56", "DECIMAL(38,10)": "1234.56",
		"DATE": "2024-03-01", "TIME": "10:20:30", "TIMESTAMP(3)": "2024-03-01 10:20:30.123", "TIMESTAMP_LTZ(9)": "2024-03-01 10:20:30.123456789",
	} {
		parse := "CAST('" + text + "' AS " + name + ")"
		b.Run("to "+name, func(b *testing.B) { benchmarkCall(b, callIn(parse, function.Cast)) })
		b.Run("from "+name, func(b *testing.B) { benchmarkCall(b, callIn("CAST("+parse+" AS STRING)", function.Cast)) })
	}
}

// callIn returns the outermost call of a function in an expression, as it is before the optimizer folds it, or nil.
func callIn(expression string, d *function.Definition) (found *rex.Call) {
	session, _ := fsqlc.NewSession(fsqlc.Config{Flink: d.Flink.Since, Settings: settings.Settings{settings.TimeZone.Name: "Europe/Berlin"}})
	script, err := session.Load(source.NewFile("bench.sql", "SELECT "+expression))
	if err != nil {
		return nil
	}
	for n := script.Jobs()[0].Logical[0]; len(n.Inputs()) > 0; n = n.Inputs()[0] {
		if project, ok := n.(*relplan.Project); ok {
			rex.Rewrite(project.Exprs[0], func(e rex.Expr) rex.Expr {
				if call, ok := rex.AsCall(e, d); ok {
					found = call
				}
				return e
			})
		}
	}
	return found
}

// benchmarkCall makes the call's first value a column, and leaves its other arguments constant.
func benchmarkCall(b *testing.B, call *rex.Call) {
	const tooFewToSeekRepeats = 60
	rows, args := vec.AllRows(tooFewToSeekRepeats), slices.Clone(call.Args)
	var columns []*vec.Vector
	if at := slices.IndexFunc(args, func(e rex.Expr) bool { return e.Type().Kind != types.KindSymbol }); at >= 0 {
		_, columns, _ = compile(b, args[at]).Run(nil, len(rows), rows)
		args[at] = &rex.InputRef{Result: args[at].Type()}
	}
	b.ReportAllocs()
	for program := compile(b, rex.NewCall(call.Function, call.Result, args...)); b.Loop(); {
		if _, _, err := program.Run(columns, len(rows), rows); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(rows)), "ns/row")
}

func compile(b *testing.B, e rex.Expr) *eval.Program {
	zone, _ := settings.ParseZone("Europe/Berlin")
	program, err := eval.Compile(nil, []rex.Expr{e}, &function.Env{Zone: zone})
	if err != nil {
		b.Fatal(err)
	}
	return program
}
