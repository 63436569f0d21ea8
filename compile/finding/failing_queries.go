package finding

import (
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
)

func holds[N ast.Node](root ast.Node, test func(N) bool) (found bool) {
	ast.Inspect(root, func(node ast.Node) bool {
		n, ok := node.(N)
		found = found || ok && test(n)
		return !found
	})
	return found
}

func aliasesVectorSearch(node ast.Node) bool {
	aliased, ok := node.(*ast.Aliased)
	if !ok {
		return false
	}
	table, ok := aliased.Table.(*ast.TableFunction)
	if !ok || !table.Lateral {
		return false
	}
	call, ok := isCallOf(table.Call, "VECTOR_SEARCH")
	return ok && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		if named, isNamed := arg.(*ast.NamedArgument); isNamed {
			arg = named.Value
		}
		switch arg.(type) {
		case *ast.TableArgument, *ast.Descriptor:
			return false
		}
		return holds(arg, func(*ast.Reference) bool { return true })
	})
}

func partitionsByListInView(node ast.Node) bool {
	view, ok := node.(*ast.CreateView)
	return ok && holds(view.Query, func(table *ast.TableArgument) bool { return len(table.PartitionBy) > 1 })
}

func namesDataLater(node ast.Node) bool {
	call, ok := isCallOf(node, "TUMBLE", "HOP", "CUMULATE", "SESSION")
	if !ok {
		return false
	}
	first, ok := call.Args[0].(*ast.NamedArgument)
	return ok && !strings.EqualFold(first.Name.Name, "DATA")
}

func buildsJSONOfBareNull(node ast.Node) bool {
	call, ok := isCallOf(node, "JSON_ARRAY", "JSON_OBJECT")
	return ok && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		literal, ok := arg.(*ast.Literal)
		return ok && literal.Kind == ast.NullLiteral
	})
}

func sortsByMap(node relplan.Node, s settings.Settings) bool {
	var keys types.Schema
	switch n := node.(type) {
	case *relplan.Aggregate:
		keys = n.Input.Schema().Select(n.Keys)
		for _, call := range n.Calls {
			if call.Distinct {
				keys = append(keys, n.Input.Schema().Select(call.Args)...)
			}
		}
	case *relplan.SetOp:
		if n.Kind == relplan.Union && !n.All {
			keys = n.Schema()
		}
	case *relplan.Sort:
		for _, field := range n.Order {
			keys = append(keys, n.Schema()[field.Index])
		}
	}
	return s.IsBatch() && slices.ContainsFunc(keys.Types(), types.Type.HasMap)
}

func mixesExactAndApproximate(n *relplan.Aggregate) bool {
	isEstimate := func(call relplan.AggCall) bool {
		return call.Approximate || call.Function == function.ApproxCountDistinct
	}
	return slices.ContainsFunc(n.Calls, isEstimate) && slices.ContainsFunc(n.Calls, func(call relplan.AggCall) bool {
		return call.Distinct && !isEstimate(call) && call.Function != function.Min && call.Function != function.Max
	})
}
