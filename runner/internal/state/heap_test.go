package state

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// Counts go below zero too, and the heap is restored from records that a Sorted wrote.
func TestAHeapKnowsTheLeastPositiveCount(t *testing.T) {
	r, spec := rand.New(rand.NewPCG(5, 6)), Spec{Words: 1}
	sortedStore := NewStore()
	sortedKeys := sortedStore.Keys(Spec{})
	sorted := sortedKeys.Sorted(spec)
	sortedStore.KeepJournal(Journal{EndGroup: KeyGroups})
	records := map[string][]byte{}
	var keys *Keys
	var heap *Heap
	restore := func() {
		for record := range sortedStore.TakeChanges().Sorted() {
			if key, value, _ := DecodeRecord(record); value == nil {
				delete(records, string(key))
			} else {
				records[string(key)] = value
			}
		}
		store := NewStore()
		keys = store.Keys(Spec{})
		if heap = keys.Heap(spec); !slices.Equal(store.Schema(), sortedStore.Schema()) {
			t.Fatalf("the schema is %q", store.Schema())
		}
		for _, key := range slices.Sorted(maps.Keys(records)) {
			if err := store.Restore([]byte(key), records[key], 0); err != nil {
				t.Fatal(err)
			}
		}
	}
	for step := range 60000 {
		if step%7000 == 0 {
			restore()
		}
		group := r.IntN(3)
		name, sortKey, change := []byte{byte(group)}, []byte(strconv.Itoa(r.IntN(5<<(4*group)))), int64(r.IntN(4)-1)
		key, sortedKey := keys.Lookup(name, 0), sortedKeys.Lookup(name, 0)
		if least := heap.Least(key); least != 0 && r.IntN(3) == 0 {
			sortKey, change = slices.Clone(heap.Key(least)), -1-int64(r.IntN(2))
		}
		heap.AddCount(key, sortKey, sortKey, change)
		if e, _ := sorted.Put(sortedKey, sortKey, sortKey); sorted.AddCount(e, change) == 0 {
			sorted.Remove(e)
		}
		if r.IntN(9000) == 0 {
			heap.Clear(key)
			sorted.Clear(sortedKey)
		}
		want := sorted.First(sortedKey)
		for want != 0 && sorted.Words(want)[0] <= 0 {
			want = sorted.Next(want)
		}
		if got := heap.Least(key); heap.Len(key) != sorted.Len(sortedKey) || (got == 0) != (want == 0) ||
			got != 0 && string(heap.Value(got)) != string(sorted.Value(want)) {
			t.Fatalf("step %d: the least of %d entries is wrong", step, heap.Len(key))
		}
	}
}
