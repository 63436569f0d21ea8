package state

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
)

// Keys of every length tie often, and the map grows to a tree of three levels and shrinks to nothing.
func TestASortedMapAgreesWithASortedSlice(t *testing.T) {
	keys, r := NewStore().Keys(Spec{}), rand.New(rand.NewPCG(3, 4))
	sorted, key := keys.Sorted(Spec{}), keys.Lookup(nil, 0)
	var model []Entry
	at := func(i int) Entry {
		if i < 0 || i == len(model) {
			return 0
		}
		return model[i]
	}
	for step := range 40000 {
		sortKey := append(bytes.Repeat([]byte{7}, r.IntN(4)*itemKeyBytes/3), make([]byte, r.IntN(4))...)
		if len(sortKey) > 0 {
			sortKey[len(sortKey)-1] = byte(r.IntN(30))
		}
		low := sort.Search(len(model), func(i int) bool { return bytes.Compare(sorted.Key(model[i]), sortKey) >= 0 })
		high := sort.Search(len(model), func(i int) bool { return bytes.Compare(sorted.Key(model[i]), sortKey) > 0 })
		var equal Entry
		if high > low {
			equal = model[low]
		}
		if sorted.Seek(key, sortKey) != at(low) || sorted.Floor(key, sortKey) != at(high-1) || sorted.Get(key, sortKey) != equal {
			t.Fatalf("step %d: a search for %v among %d entries goes wrong", step, sortKey, len(model))
		}
		switch grows := step%20000 < 9000; {
		case len(model) > 0 && (r.IntN(4) == 0) == grows:
			i := []int{0, len(model) - 1, r.IntN(len(model))}[r.IntN(3)]
			sorted.Remove(model[i])
			model = slices.Delete(model, i, i+1)
		case r.IntN(4) > 0:
			model = slices.Insert(model, high, sorted.Add(key, sortKey, nil))
		default:
			if e, added := sorted.Put(key, sortKey, nil); added != (equal == 0) || !added && e != at(high-1) {
				t.Fatalf("step %d: Put of %v gives %d, %v", step, sortKey, e, added)
			} else if added {
				model = slices.Insert(model, high, e)
			}
		}
		if step%1000 == 0 && !slices.Equal(slices.Collect(sorted.All(key)), model) {
			t.Fatalf("step %d: the entries are in another order", step)
		}
	}
	if sorted.Clear(key); sorted.nodes.used != 0 {
		t.Errorf("an empty map keeps %d bytes of nodes", sorted.nodes.used)
	}
}
