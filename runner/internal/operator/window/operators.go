package window

import (
	"fmt"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/operator/aggregate"
)

// New returns the operator of a window table function or of a window aggregate of any phase, in a
// plan that aggregate.WithOwnPartials made.
func New(ctx *operator.Context, node *execnode.Node) (operator.Operator, error) {
	switch op := node.Operator.(type) {
	case *execnode.WindowTableFunction:
		return newTableFunction(ctx, op.Windowing), nil
	case *execnode.LocalWindowAggregate:
		if op.Windowing.Window.Kind == relplan.Session {
			return nil, source.Unsupportedf(node.Span, "a SESSION aggregate in two phases")
		}
		return newLocalAggregate(ctx, op)
	case *execnode.WindowAggregate:
		return newAggregate(ctx, op, ctx.Inputs[0], false)
	case *execnode.GlobalWindowAggregate:
		return newAggregate(ctx, &op.WindowAggregate, op.LocalInput, true)
	case *execnode.GroupWindowAggregate:
		return newGroupWindowAggregate(ctx, op)
	}
	return nil, fmt.Errorf("%T is not a window aggregate", node.Operator)
}

func newAggregate(ctx *operator.Context, op *execnode.WindowAggregate, callInput types.Schema, merges bool) (operator.Operator, error) {
	spec := specOf(ctx, op.Aggregation, callInput)
	if op.Windowing.Window.Kind == relplan.Session {
		if merges {
			return nil, source.Unsupportedf(source.Span{}, "a SESSION aggregate in two phases")
		}
		return newSessionAggregate(ctx, op, spec)
	}
	a, err := newSlicedAggregate(ctx, op, spec)
	if err != nil {
		return nil, err
	}
	// Flink lists the newest slice of a HOP first. That would turn FIRST_VALUE, which it refuses here, around.
	a.merges, a.newestFirst = merges, !slices.ContainsFunc(op.Calls, relplan.AggCall.RefusesMerge)
	return a, nil
}

func newGroupWindowAggregate(ctx *operator.Context, group *execnode.GroupWindowAggregate) (operator.Operator, error) {
	op := &execnode.WindowAggregate{Aggregation: group.Aggregation, Properties: group.Properties, Windowing: group.Window.Windowing()}
	spec := specOf(ctx, op.Aggregation, ctx.Inputs[0])
	if op.Windowing.Window.Kind == relplan.Session {
		return newSessionAggregate(ctx, op, spec)
	}
	if f, updates := readFiring(ctx.Settings, op.Windowing.IsRowtime()); updates {
		return newTriggeredAggregate(ctx, op, spec, f)
	}
	return newSlicedAggregate(ctx, op, spec)
}

func specOf(ctx *operator.Context, a execnode.Aggregation, callInput types.Schema) aggregate.Spec {
	return aggregate.Spec{Calls: a.Calls, Input: callInput, Retracts: a.Retracts, Env: ctx.Env}
}

// stateName holds the window's measures, so that a checkpoint of other windows is refused.
func stateName(name string, w relplan.Window) string {
	g := newGrid(w)
	return fmt.Sprintf("%s(%s %d %d %d)", name, w.Kind, g.size, g.step, g.offset)
}
