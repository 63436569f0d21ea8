package lower

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// withNullKeysUnmatched adds to a temporal join's condition that its keys are not NULL, since Flink's operator ignores FilterNulls.
func withNullKeysUnmatched(op execnode.TemporalJoin, left, right types.Schema) *execnode.TemporalJoin {
	for i, filtered := range op.Spec.FilterNulls {
		if key := rex.Ref(left, op.Spec.LeftKeys[i]); filtered && key.Result.Nullable() && right[op.Spec.RightKeys[i]].Type.Nullable() {
			op.Spec.Condition = rex.And(op.Spec.Condition, rex.NewCall(function.IsNotNull, types.Boolean.AsNotNull(), key))
		}
	}
	return &op
}

// withDefaultsAsNull passes NULL for each of a Java function's own arguments that the call leaves out. That is what Flink
// passes, but it cannot load a plan with DEFAULT there.
func withDefaultsAsNull(op execnode.ProcessTableFunction) *execnode.ProcessTableFunction {
	call := *op.Call.(*rex.Call)
	call.Args = slices.Clone(call.Args)
	for i, arg := range call.Args[:len(call.Function.Process.Parameters)] {
		if _, omitted := rex.AsCall(arg, function.Default); omitted && call.Function.User != nil {
			call.Args[i] = rex.Null(arg.Type())
		}
	}
	op.Call = &call
	return &op
}
