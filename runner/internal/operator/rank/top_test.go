package rank_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/operator/operatortest"
	"github.com/fsqlc/fsqlc/runner/internal/operator/rank"
)

func newTop(ctx *operator.Context, node *execnode.Node) (operator.Operator, error) {
	return rank.NewTop(ctx, node, node.Operator.(*execnode.Rank))
}

// Ties go by arrival, and a retraction takes the oldest row that is equal. Scores tie from nearly always to seldom.
func TestATopOfAChangelogHasItsFirstRows(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 8))
		start, scores := 1+random.IntN(2)*random.IntN(70), []int{1, 3, 1000}[seed%3]
		end, input := start+random.IntN(8), operatortest.Input(t, "score INT, name INT")
		node := &execnode.Node{Inputs: []*execnode.Node{input}, Output: append(slices.Clone(input.Output), types.Field{Type: types.BigInt})}
		node.Operator = &execnode.Rank{
			Function: "ROW_NUMBER", Order: []relplan.SortField{{Index: 0}}, Range: relplan.RankRange{Start: int64(start), End: int64(end), EndColumn: -1},
			Strategy: execnode.RankStrategy{Kind: execnode.Retract}, OutputsRank: true, UpdateBefore: true,
		}
		h := operatortest.New(t, newTop, nil, node)
		var kept [][2]int
		var changes []operatortest.Row
		change := func(kind types.RowKind, row [2]int) {
			if changes = append(changes, operatortest.Row{kind, row[0], row[1]}); kind.Adds() {
				kept = append(kept, row)
				slices.SortStableFunc(kept, func(a, b [2]int) int { return a[0] - b[0] })
			} else {
				at := slices.Index(kept, row)
				kept = slices.Delete(kept, at, at+1)
			}
		}
		for round := range 16 {
			for range 100 {
				row := [2]int{random.IntN(scores), random.IntN(30)}
				switch grows := round < 7; {
				case random.IntN(5) == 0:
					change(types.UpdateAfter, row)
					change(types.UpdateBefore, row)
				case len(kept) > 0 && (random.IntN(8) == 0) == grows:
					change(types.Delete, kept[random.IntN(1+random.IntN(2)*(len(kept)-1))])
				default:
					change(types.Insert, row)
				}
			}
			if h.Push(changes...); round == int(seed) {
				h.Restart()
			}
			var want []string
			for place := start; place <= min(end, len(kept)); place++ {
				want = append(want, fmt.Sprintf("[%d, %d, %d]", kept[place-1][0], kept[place-1][1], place))
			}
			h.ExpectTable(want...)
			changes = nil
		}
	}
}
