package over_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/connector/connectortest"
	"github.com/fsqlc/fsqlc/runner/internal/operator/operatortest"
	"github.com/fsqlc/fsqlc/runner/internal/operator/over"
)

type row = operatortest.Row

const unbounded = -1

var (
	call = operatortest.Call
	sum  = call(function.Sum, types.Int, 1)

	framedCalls = []relplan.AggCall{
		sum, call(function.Min, types.Int, 1), call(function.Max, types.Int, 1), call(function.FirstValue, types.Int, 1), call(function.LastValue, types.Int, 1),
	}
)

func literal(value int) *rex.Literal {
	return &rex.Literal{Value: vec.Value{Int: int64(value)}, Result: types.Int}
}

// node is OVER (PARTITION BY k ORDER BY t), with the constants 2 and 99 as columns 3 and 4.
func node(t *testing.T, order types.TimeAttribute, rows bool, reach int, calls ...relplan.AggCall) *execnode.Node {
	input := operatortest.Input(t, "k INT, v INT, t BIGINT")
	input.Output[2].Type.TimeAttribute = order
	frame := relplan.Frame{Rows: rows, Upper: relplan.FrameBound{Kind: relplan.CurrentRow}}
	if reach != unbounded {
		frame.Lower = relplan.FrameBound{Kind: relplan.Preceding, Offset: literal(reach)}
	}
	output := slices.Clone(input.Output)
	for _, c := range calls {
		output = append(output, types.Field{Type: c.Result})
	}
	return &execnode.Node{Inputs: []*execnode.Node{input}, Output: output, Operator: &execnode.OverAggregate{Spec: execnode.OverSpec{
		PartitionKeys: []int{0}, Constants: []*rex.Literal{literal(2), literal(99)}, InputColumns: 3,
		Groups: []relplan.OverGroup{{Order: []relplan.SortField{{Index: 2}}, Frame: frame, Calls: calls}},
	}}}
}

// framed computes each row's frame from its definition, and then its sum, least, greatest, first and last.
func framed(input []row, rows bool, reach int) (want []string) {
	for key := range 2 {
		partition := slices.DeleteFunc(slices.Clone(input), func(r row) bool { return r[0] != key })
		slices.SortStableFunc(partition, func(a, b row) int { return cmp.Compare(a[2].(int), b[2].(int)) })
		for i, current := range partition {
			total, frame := 0, []int{}
			for j, other := range partition {
				distance := current[2].(int) - other[2].(int)
				if rows {
					distance = i - j
				}
				if distance >= 0 && (reach == unbounded || distance <= reach) {
					total, frame = total+other[1].(int), append(frame, other[1].(int))
				}
			}
			want = append(want, fmt.Sprintf("[%d, %d, %d, %d, %d, %d, %d, %d]",
				key, current[1], current[2], total, slices.Min(frame), slices.Max(frame), frame[0], frame[len(frame)-1]))
		}
	}
	return want
}

func TestFramesInEventTime(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 4))
		rows, reach := seed%2 == 0, random.IntN(12)-1
		h := operatortest.New(t, over.New, nil, node(t, types.Rowtime, rows, reach, framedCalls...))
		var input []row
		for i := range 50 {
			input = append(input, row{random.IntN(2), random.IntN(2 + int(seed)), i - 20 + random.IntN(5)})
			h.Push(input[i])
			if h.Watermark(0, int64(i-20)); i == int(seed) {
				h.Restart()
			}
		}
		h.Finish()
		h.ExpectTable(framed(input, rows, reach)...)
		if !rows && reach != unbounded {
			h.ExpectNoState()
		}
	}
}

func TestOrderByAnOrdinaryColumnFollowsAChangelog(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 5))
		h := operatortest.New(t, over.New, nil, node(t, types.NoTimeAttribute, seed%2 == 0, unbounded, framedCalls...))
		var survivors []row
		for i := range 40 {
			if i == int(seed) {
				h.Restart()
			}
			if gone := random.IntN(3*len(survivors) + 1); gone < len(survivors) {
				h.Push(append(row{types.Delete}, survivors[gone]...))
				survivors = slices.Delete(survivors, gone, gone+1)
			} else {
				survivors = append(survivors, row{random.IntN(2), i, random.IntN(6)})
				h.Push(survivors[len(survivors)-1])
			}
		}
		h.ExpectTable(framed(survivors, seed%2 == 0, unbounded)...)
	}
}

func TestRanksAndLagOverTiedTimes(t *testing.T) {
	h := operatortest.New(t, over.New, nil, node(t, types.Rowtime, false, unbounded,
		call(function.Rank, types.BigInt), call(function.DenseRank, types.BigInt), call(function.RowNumber, types.BigInt),
		call(function.Lag, types.Int, 1), call(function.Lag, types.Int, 1, 3, 4)))
	h.Push(row{0, 7, 1}, row{0, nil, 1}, row{0, 8, 2}, row{0, 9, 3})
	h.Finish()
	h.Expect("+I[0, 7, 1, 1, 1, 1, null, 99]", "+I[0, null, 1, 1, 1, 2, 7, 99]",
		"+I[0, 8, 2, 3, 2, 3, null, 7]", "+I[0, 9, 3, 4, 3, 4, 8, null]")
}

func TestLateRows(t *testing.T) {
	for reach, late := range map[int][]string{unbounded: {"+I[0, 1, 5]", "+I[0, 1, 6]"}, 2: {"+I[0, 1, 5]"}} {
		h := operatortest.New(t, over.New, nil, node(t, types.Rowtime, true, reach, sum))
		h.Push(row{0, 1, 5})
		h.Watermark(0, 6)
		h.Push(row{0, 1, 5}, row{0, 1, 6}, row{0, 1, 7})
		connectortest.Equal(t, h.Late, late...)
	}
}

func TestARowWhoseRangeWasFreedIsLate(t *testing.T) {
	h := operatortest.New(t, over.New, nil, node(t, types.Rowtime, false, 10, sum))
	h.Push(row{0, 1, 5})
	h.Watermark(0, 100)
	h.Push(row{0, 2, 15}, row{1, 4, 15}, row{0, 8, 16})
	h.Watermark(0, 200)
	h.Expect("+I[0, 1, 5, 1]", "+I[1, 4, 15, 4]", "+I[0, 8, 16, 8]")
	h.Restart()
	h.Push(row{1, 16, 20})
	connectortest.Equal(t, h.Late, "+I[0, 2, 15]", "+I[1, 16, 20]")
}

func TestRangeOfProcessingTime(t *testing.T) {
	h := operatortest.New(t, over.New, nil, node(t, types.Proctime, false, 10, sum))
	h.Push(row{0, 1, nil}, row{0, 2, nil})
	h.SetClock(10)
	h.Expect("+I[0, 1, null, 3]", "+I[0, 2, null, 3]")
	h.Push(row{0, 4, nil})
	h.SetClock(11)
	h.Push(row{0, 8, nil})
	h.Finish()
	h.Expect("+I[0, 4, null, 7]", "+I[0, 8, null, 12]")
}

func TestTTLTakesAccumulatorsButNoWaitingRow(t *testing.T) {
	h := operatortest.New(t, over.New, settings.Settings{settings.StateTTL.Name: "1 s"}, node(t, types.Rowtime, true, unbounded, sum))
	h.Push(row{0, 1, 1}, row{0, 2, 2})
	h.Watermark(0, 1)
	h.SetClock(2000)
	h.Watermark(0, 2)
	h.Expect("+I[0, 1, 1, 1]", "+I[0, 2, 2, 2]")
	h.SetClock(4000)
	h.ExpectNoState()
}
