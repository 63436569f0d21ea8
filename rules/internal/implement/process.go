package implement

import (
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// ProcessCall implements a process table function.
var ProcessCall = rule.Rule{
	Name:  "implement-process-table-function",
	Doc:   "Calls a process table function, with each table that has set semantics brought together by its partition keys.",
	Apply: rule.Try(implementProcessCall),
}

// materializeProcess tells the call which columns of its tables are still time attributes.
func materializeProcess(n relplan.ProcessCall) relplan.Node {
	call, attributes, passed := *n.Call, n.Columns.Types(), 0
	call.Args = rex.Each(call.Args, func(arg rex.Expr) rex.Expr {
		table, ok := arg.(*rex.TableArgument)
		if !ok {
			return arg
		}
		retyped := *table
		retyped.Result = withAttributes(table.Result.Fields, n.Operands[table.Input].Schema().Types()).Row().AsNotNull()
		passed += copy(attributes[passed:], n.Passed(&retyped).Types())
		return &retyped
	})
	if rex.ConvertsChanges(&call) {
		codes, _ := rex.ChangeCodes(&call) // The validator has checked the call.
		copy(attributes, codes.Output.Types())
	}
	n.Columns = withAttributes(n.Columns, attributes)
	call.Result, n.Call = n.Columns.Row().AsNotNull(), &call
	return &n
}

func implementProcessCall(ctx *rule.Context, n *relplan.ProcessCall) (relplan.Node, error) {
	if ctx.Settings.IsBatch() {
		return nil, streamingOnly(n.Origin, "a process table function")
	}
	process := n.Call.Function.Process
	var inputs []relplan.Node
	for i, table := range rex.TableArguments(n.Call) {
		for _, column := range table.Result.Fields {
			if slices.Contains(n.OnTime(), column.Name) && column.Type.TimeAttribute != types.Rowtime {
				return nil, source.Errorf(n.Origin, "not-a-time-attribute", "`on_time` names `%s`, which is not an event-time attribute here", column.Name).
					WithHelp("name a column that has a WATERMARK, and that no join or computation has touched")
			}
		}
		if len(table.OrderKeys) > 0 {
			if first := table.Result.Fields[table.OrderKeys[0]]; first.Type.TimeAttribute == types.NoTimeAttribute {
				return nil, source.Errorf(n.Origin, "not-a-time-attribute", "a table is ordered by `%s`, which is not a time attribute here", first.Name).
					WithHelp("name a column that has a WATERMARK, and that no join or computation has touched")
			}
		}
		if inputs = append(inputs, n.Operands[i]); process.Tables()[i].Table.Has(function.SetSemantics) {
			inputs[i] = physical.KeyBy(inputs[i], table.PartitionKeys, n.Origin)
		}
	}
	if inputs == nil {
		inputs = append(inputs, singleRow(n.Origin))
	}
	op := &execnode.ProcessTableFunction{
		UID: n.UID(), Call: n.Call, Changelog: process.Changelog,
		InputChangelogs: slices.Repeat([]types.ChangelogMode{types.InsertOnly}, len(inputs)),
	}
	return physical.Implement(n, op, inputs...), nil
}

func streamingOnly(at source.Span, what string) error {
	return source.Errorf(at, "streaming-only", "Flink runs %s only in streaming mode", what).WithHelp("SET 'execution.runtime-mode' = 'streaming'")
}
