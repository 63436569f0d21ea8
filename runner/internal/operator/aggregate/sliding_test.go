package aggregate_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/connector/connectortest"
	"github.com/fsqlc/fsqlc/runner/internal/operator/aggregate"
	"github.com/fsqlc/fsqlc/runner/internal/operator/operatortest"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// A table that does not slide stores what earlier releases did.
func TestASlidingFrameGoesOnFromOneThatKeptEveryValue(t *testing.T) {
	spec := aggregate.Spec{Input: connectortest.Schema(t, "v INT"), Retracts: true}
	for _, f := range []*function.Definition{function.Min, function.Max, function.FirstValue, function.LastValue} {
		spec.Calls = append(spec.Calls, operatortest.Call(f, types.Int, 0))
	}
	input, results := vec.NewBatch(spec.Input.Types()), vec.NewBatch(slices.Repeat([]types.Type{types.Int}, len(spec.Calls)))
	input.Reset(1)
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 6))
		var frame []int64
		var earlier *state.Store
		for _, spec.Slides = range []bool{false, true} {
			store := state.NewStore()
			keys := store.Keys(state.Spec{})
			table, err := aggregate.NewTable(keys, "frame", spec)
			connectortest.Check(t, err)
			table.Bind(input.Columns)
			if store.KeepJournal(state.Journal{EndGroup: state.KeyGroups}); spec.Slides {
				restoreEarlier(t, store, earlier)
			}
			key := keys.Lookup(nil, 0)
			for step := range 60 {
				kind, value := types.Insert, random.Int64N(2+int64(seed%20))
				if len(frame) > 1+random.IntN(30) {
					kind, value, frame = types.Delete, frame[0], frame[1:]
				} else {
					frame = append(frame, value)
				}
				input.Columns[0].Ints[0] = value
				table.Update(key, 0, kind)
				results.Reset(1)
				table.Results(key, results.Columns, 0)
				for i, want := range []int64{slices.Min(frame), slices.Max(frame), frame[0], frame[len(frame)-1]} {
					if got := results.Columns[i].Ints[0]; got != want {
						t.Fatalf("seed %d, step %d: %s of %v is %d", seed, step, spec.Calls[i].Function.Name, frame, got)
					}
				}
			}
			earlier = store
		}
	}
}

func restoreEarlier(t *testing.T, store, earlier *state.Store) {
	if !state.CanRestore(store.Schema(), earlier.Schema()) || state.CanRestore(earlier.Schema(), store.Schema()) {
		t.Fatalf("only the first of these is to restore the other:\n%q\n%q", store.Schema(), earlier.Schema())
	}
	for record := range earlier.TakeChanges().Sorted() {
		key, value, _ := state.DecodeRecord(record)
		connectortest.Check(t, store.Restore(key, value, 0))
	}
}
