package join

import (
	"fmt"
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
)

// Updates come with and without their retractions, and a batch has several of one row.
func TestAnUpdateTakesBackTheMatchesOfTheRowThatItReplaces(t *testing.T) {
	in := operatortest.Input(t, "k INT, id INT, v INT")
	output := slices.Concat(in.Output, in.Output)
	both := rex.Refs(output)
	for _, upsertKey := range [][]int{{0}, {1}} {
		join := &execnode.Join{LeftUpsertKeys: [][]int{upsertKey}, RightUpsertKeys: [][]int{upsertKey}, Spec: execnode.JoinSpec{
			Type: relplan.InnerJoin, LeftKeys: []int{0}, RightKeys: []int{0}, FilterNulls: []bool{true},
			Condition: rex.Predicate(function.Less, both[2], both[5]),
		}}
		h := operatortest.New(t, func(ctx *operator.Context, node *execnode.Node) (operator.Operator, error) {
			return NewRegular(ctx, node, join)
		}, nil, &execnode.Node{Operator: join, Inputs: []*execnode.Node{in, in}, Output: output})
		r, tables := rand.New(rand.NewPCG(7, 8)), [2]map[int][3]int{{}, {}}
		for range 60 {
			side, rows := r.IntN(2), []operatortest.Row(nil)
			for range 1 + r.IntN(40) {
				id := r.IntN(50)
				row := [3]int{id % 10, id, r.IntN(9)}
				identity, choice := row[upsertKey[0]], r.IntN(4)
				if old, found := tables[side][identity]; found && choice < 2 {
					rows = append(rows, operatortest.Row{[]types.RowKind{types.Delete, types.UpdateBefore}[choice], old[0], old[1], old[2]})
					delete(tables[side], identity)
				}
				if choice > 0 {
					rows, tables[side][identity] = append(rows, operatortest.Row{types.UpdateAfter, row[0], row[1], row[2]}), row
				}
			}
			connectortest.Check(t, h.Send(side, h.Batch(side, rows...)))
		}
		var want []string
		for _, a := range tables[left] {
			for _, b := range tables[right] {
				if a[0] == b[0] && a[2] < b[2] {
					want = append(want, fmt.Sprintf("[%d, %d, %d, %d, %d, %d]", a[0], a[1], a[2], b[0], b[1], b[2]))
				}
			}
		}
		h.ExpectTable(want...)
	}
}
