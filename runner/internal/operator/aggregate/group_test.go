package aggregate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector/connectortest"
	"github.com/fsqlc/fsqlc/runner/internal/operator/aggregate"
	"github.com/fsqlc/fsqlc/runner/internal/operator/operatortest"
)

func maxByKey(t *testing.T) *execnode.Node {
	a := execnode.Aggregation{Keys: []int{0}, Calls: []relplan.AggCall{call(function.Max, types.Int, 1)}, Retracts: true}
	return groupBy(operatortest.Input(t, "k STRING, v INT"), a, false)[0]
}

func TestChangelog(t *testing.T) {
	h := operatortest.New(t, aggregate.New, nil, maxByKey(t))
	h.Push(row{"a", 5}, row{"a", 3}, row{"a", 7})
	h.Expect("+I[a, 5]", "-U[a, 5]", "+U[a, 7]")
	h.Push(row{types.Delete, "b", 1}, row{types.Delete, "a", 5}, row{types.UpdateBefore, "a", 7}, row{types.Delete, "a", 3})
	h.Expect("-U[a, 7]", "+U[a, 3]", "-D[a, 3]")
	h.ExpectNoState()
}

func TestTTLRepeatsResultsAndFreesGroups(t *testing.T) {
	node := maxByKey(t)
	node.State = []execnode.State{{TTL: time.Second}}
	h := operatortest.New(t, aggregate.New, nil, node)
	h.Push(row{"a", 5}, row{"a", 3})
	h.Expect("+I[a, 5]", "-U[a, 5]", "+U[a, 5]")
	h.SetClock(1001)
	h.ExpectNoState()
	h.Push(row{"a", 1})
	h.Expect("+I[a, 1]")
}

func TestMiniBatchEndsWhenFullAndAtWatermarks(t *testing.T) {
	h := operatortest.New(t, aggregate.New, miniBatchOf("3"), maxByKey(t))
	h.Push(row{"a", 1}, row{"a", 2})
	h.Expect()
	h.Push(row{"a", 3}, row{"a", 4}, row{"b", 1}, row{types.Delete, "b", 1}, row{"a", 5})
	h.Expect("+I[a, 3]", "-U[a, 3]", "+U[a, 4]")
	h.Watermark(0, 1)
	h.Expect("-U[a, 4]", "+U[a, 5]")
}

func mixedCalls() []relplan.AggCall {
	filtered := distinct(call(function.Count, types.BigInt, 1))
	filtered.Filter = 3
	return []relplan.AggCall{
		call(function.Count, types.BigInt), call(function.Sum, types.Int, 1), call(function.Min, types.Int, 1),
		call(function.Max, types.String, 2), distinct(call(function.Avg, types.Int, 1)), filtered,
		call(function.Collect, types.Multiset(types.Int), 1),
	}
}

const mixedColumns = "k INT, v INT, s STRING, chosen BOOLEAN"

func randomRow(random *rand.Rand) row {
	r := row{random.IntN(4), random.IntN(7) - 2, fmt.Sprint(random.IntN(30)), random.IntN(2)}
	if random.IntN(5) == 0 {
		r[1+random.IntN(3)] = nil
	}
	return r
}

// Every plan must leave what the insert-only accumulators make of the rows that were never retracted.
func TestRetractionsLeaveTheResultOfTheSurvivors(t *testing.T) {
	input := operatortest.Input(t, mixedColumns)
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		count, groups, capacity := 80, 1, 1+seed%9
		if seed < 2 {
			// The first phase folds too little of these, and passes rows on for a while.
			count, groups, capacity = 20_000, 100, 520
		}
		var changes, survivors []row
		for range count {
			if i := random.IntN(2*len(survivors) + 1); i < len(survivors) {
				changes = append(changes, append(row{types.Delete}, survivors[i]...))
				survivors = slices.Delete(survivors, i, i+1)
			} else {
				survivors = append(survivors, randomRow(random))
				survivors[len(survivors)-1][0] = random.IntN(4 * groups)
				changes = append(changes, survivors[len(survivors)-1])
			}
		}
		a := execnode.Aggregation{Keys: []int{0}, Calls: mixedCalls()}
		expected := operatortest.New(t, aggregate.New, miniBatchOf("100000"), groupBy(input, a, false)...)
		expected.Push(survivors...)
		expected.Finish()
		var want []string
		for _, line := range expected.Lines {
			want = append(want, line[2:])
		}
		a.Retracts = true
		size := miniBatchOf(fmt.Sprint(capacity))
		for _, h := range []*operatortest.Harness{
			operatortest.New(t, aggregate.New, nil, groupBy(input, a, false)...),
			operatortest.New(t, aggregate.New, size, groupBy(input, a, false)...),
			operatortest.New(t, aggregate.New, size, groupBy(input, a, true)...),
		} {
			h.Push(changes[:2*seed]...)
			h.Restart()
			for rows := range slices.Chunk(changes[2*seed:], 300) {
				h.Push(rows...)
			}
			h.Finish()
			h.ExpectTable(want...)
		}
	}
}

func TestRetractionReachesAValueOfAnEarlierMiniBatch(t *testing.T) {
	a := execnode.Aggregation{Retracts: true, Calls: []relplan.AggCall{
		call(function.ListAgg, types.String, 0), call(function.FirstValue, types.String, 0), call(function.LastValue, types.String, 0),
	}}
	h := operatortest.New(t, aggregate.New, miniBatchOf("2"), groupBy(operatortest.Input(t, "v STRING"), a, true)...)
	h.Push(row{"a"}, row{"b"}, row{"a"}, row{"c"}, row{types.Delete, "a"}, row{types.Delete, "c"})
	h.Finish()
	h.ExpectTable("[b,a, b, a]")
}

func TestKnownGroupsAllocateNothing(t *testing.T) {
	a := execnode.Aggregation{Keys: []int{0}, Calls: mixedCalls()[1:6]}
	h := operatortest.New(t, aggregate.New, nil, groupBy(operatortest.Input(t, mixedColumns), a, false)...)
	random := rand.New(rand.NewPCG(1, 1))
	var rows []row
	for range 500 {
		rows = append(rows, randomRow(random))
	}
	batch := h.Batch(0, rows...)
	h.Discard = true
	connectortest.Check(t, h.Send(0, batch))
	if allocations := testing.AllocsPerRun(5, func() { connectortest.Check(t, h.Send(0, batch)) }); allocations > 0 {
		t.Errorf("a batch took %v allocations", allocations)
	}
}

func TestSplitDistinctCountsEachValueOnce(t *testing.T) {
	input := operatortest.Input(t, "k STRING, bucket INT, v INT")
	calls := []relplan.AggCall{distinct(call(function.Count, types.BigInt, 2)), call(function.Max, types.Int, 2)}
	final := execnode.Aggregation{Keys: []int{0}, Calls: []relplan.AggCall{
		call(function.Sum0, types.BigInt, 2), call(function.Max, types.Int, 3),
	}}
	nodes := []*execnode.Node{input}
	for i, op := range []execnode.Operator{
		&execnode.LocalGroupAggregate{Aggregation: execnode.Aggregation{Keys: []int{0, 1}, Calls: calls}},
		&execnode.IncrementalGroupAggregate{PartialKeys: []int{0, 1}, FinalKeys: []int{0}, Calls: calls, LocalInput: input.Output},
		&execnode.GlobalGroupAggregate{Aggregation: final, LocalInput: connectortest.Schema(t, "k STRING, bucket INT, n BIGINT, most INT")},
	} {
		output := connectortest.Schema(t, "k STRING, n BIGINT, most INT")
		nodes = append(nodes, &execnode.Node{Operator: op, Inputs: []*execnode.Node{nodes[i]}, Output: output})
	}
	h := operatortest.New(t, aggregate.New, miniBatchOf("1"), aggregate.WithOwnPartials(&execnode.Plan{Nodes: nodes}).Nodes[1:]...)
	h.Push(row{"a", 0, 4}, row{"a", 1, 3})
	h.Restart()
	h.Push(row{"a", 0, 4}, row{"a", 1, 5})
	h.Expect("+I[a, 1, 4]", "+U[a, 2, 4]", "+U[a, 3, 5]")
}
