package state

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"testing"
)

// The chain grows, loses its best again and again, and shrinks to nothing, under keys that tie much, little, or come best last.
func TestARankingHasItsFirstEntriesInOrder(t *testing.T) {
	for seed, depth := range []int{1, 2, 4, 21, 150, 3} {
		store, r := NewStore(), rand.New(rand.NewPCG(7, uint64(seed)))
		keys := store.Keys(Spec{})
		ranking, key := keys.Ranking(Spec{}, int64(depth)), keys.Lookup(nil, 0)
		var model []Entry
		mostLoose := 0
		for step := range 16000 {
			sortKey := AppendSortInt(nil, []int64{r.Int64N(5), r.Int64N(1 << 20), int64(-step)}[seed%3])
			if grows := step%8000 < 3600; len(model) > 0 && (r.IntN(4) == 0) == grows {
				i := []int{0, r.IntN(min(depth+2, len(model))), r.IntN(len(model))}[r.IntN(3)]
				ranking.Remove(model[i])
				model = slices.Delete(model, i, i+1)
			} else {
				after := sort.Search(len(model), func(i int) bool { return bytes.Compare(ranking.Key(model[i]), sortKey) > 0 })
				model = slices.Insert(model, after, ranking.Add(key, sortKey, []byte(strconv.Itoa(step))))
			}
			if step%1500 == 0 {
				if ranking.OrderAll(key); !slices.Equal(slices.Collect(ranking.All(key)), model) {
					t.Fatalf("seed %d, step %d: the entries are not all in order", seed, step)
				}
			}
			first, e := model[:min(depth, len(model))], ranking.First(key)
			for place, want := range first {
				if e != want || ranking.IsLoose(e) {
					t.Fatalf("seed %d, step %d: place %d of %d is wrong", seed, step, place+1, len(model))
				}
				e = ranking.Next(e)
			}
			if i := r.IntN(depth); i < len(first) && (ranking.Place(first[i]) != int64(i+1) || ranking.AtPlace(key, int64(i+1)) != first[i]) {
				t.Fatalf("seed %d, step %d: a search for place %d goes wrong", seed, step, i+1)
			}
			mostLoose = max(mostLoose, ranking.loose.count())
		}
		if ranking.Clear(key); mostLoose < 1000 || ranking.nodes.used != 0 || ranking.Horizon(key) != 0 || ranking.loose.count() > 0 {
			t.Errorf("seed %d: at most %d entries were loose, or something outlasts them", seed, mostLoose)
		}
	}
}
