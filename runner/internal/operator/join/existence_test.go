package join

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/connector/connectortest"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/operator/operatortest"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// Flink goes on from these counts when the job moves there.
func TestTheCountsOfANotInAreExactInACheckpoint(t *testing.T) {
	in := operatortest.Input(t, "v INT")
	both := rex.Refs(slices.Concat(in.Output, in.Output))
	notIn := &execnode.Join{Spec: execnode.JoinSpec{Type: relplan.AntiJoin, Condition: rex.Or(
		rex.Predicate(function.IsNull, both[0]), rex.Predicate(function.IsNull, both[1]), rex.Predicate(function.Equals, both...))}}
	var j *regular
	h := operatortest.New(t, func(ctx *operator.Context, node *execnode.Node) (operator.Operator, error) {
		op, err := NewRegular(ctx, node, notIn)
		j = op.(*regular)
		return op, err
	}, nil, &execnode.Node{Operator: notIn, Inputs: []*execnode.Node{in, in}, Output: in.Output})

	r, values := rand.New(rand.NewPCG(1, 2)), []any{nil, 1, 2, 3}
	var rights []any
	for range 40 {
		for range 30 {
			side, row := r.IntN(2), operatortest.Row{types.Insert, values[r.IntN(len(values))]}
			if at := slices.Index(rights, row[1]); side == right && at >= 0 && r.IntN(2) == 0 {
				row[0], rights = types.Delete, slices.Delete(rights, at, at+1)
			} else if side == right {
				rights = append(rights, row[1])
			}
			connectortest.Check(t, h.Send(side, h.Batch(side, row)))
		}
		h.Restart()
		key := j.table.Lookup(nil, 0)
		lefts := j.rows[left].of(key)
		for e := lefts.First(key); e != 0; e = lefts.Next(e) {
			want := len(rights)
			if lefts.Value(e)[0] != state.EncodedNull[0] {
				own, _ := state.DecodeInt(lefts.Value(e))
				want = len(slices.DeleteFunc(slices.Clone(rights), func(v any) bool { return v != nil && v != int(own) }))
			}
			if got := lefts.Words(e)[0]; got != int64(want) {
				t.Fatalf("the row %v counts %d matches among %v", lefts.Value(e), got, rights)
			}
		}
	}
}
