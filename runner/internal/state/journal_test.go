package state

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
)

// One key has half of the entries, which takes many pieces, and later rounds use the ids of removed entries again.
func TestManyChangesAreSpilledInOrder(t *testing.T) {
	r := &trial{T: t, Rand: rand.New(rand.NewPCG(1, 2)), saved: map[string][]byte{}}
	r.restart()
	want := map[string][]string{}
	for round := range 3 {
		for step := range 60_000 {
			name := "a long start that all keys share " + strconv.Itoa(r.IntN(2)*r.IntN(5000))
			s := r.subject
			key := s.keys.Lookup([]byte(name), 0)
			if round > 0 && len(want[name]) > 0 && r.IntN(3) == 0 {
				s.list.Remove(s.list.First(key))
				want[name] = want[name][1:]
			} else {
				want[name] = append(want[name], strconv.Itoa(step))
				s.list.Append(key, []byte(strconv.Itoa(step)))
			}
		}
		r.must(r.subject.Settle())
		r.restart()
		for name, values := range want {
			if got := r.subject.read(r.subject.keys.Lookup([]byte(name), 0)).List; !slices.Equal(got, values) {
				t.Fatalf("round %d: %q has %d entries, want %d, or has them in another order", round, name, len(got), len(values))
			}
		}
	}
}

func TestGrowthIsSpilledBeforeTheBarrierByAllSubtasks(t *testing.T) {
	const valueBytes, perMiB = 1 << 16, 16
	var rounds atomic.Int64
	var spilled [3]int
	var lists [3]*List
	for i := range lists {
		store := NewStore()
		lists[i] = store.Keys(Spec{}).List(Spec{})
		store.KeepJournal(Journal{EndGroup: KeyGroups, Rounds: &rounds, Spill: func(changes *Changes) error {
			spilled[i] += changes.Len()
			return nil
		}})
	}
	grow := func(i, mebibytes int) {
		for range mebibytes * perMiB {
			lists[i].Append(lists[i].keys.Lookup(nil, 0), make([]byte, valueBytes))
			if err := lists[i].keys.store.Settle(); err != nil {
				t.Fatal(err)
			}
		}
	}
	sizes := [3]int{36, 4, 66}
	if grow(0, sizes[0]-1); spilled[0] != 0 {
		t.Errorf("little growth has spilled %d records", spilled[0])
	}
	grow(2, sizes[2])
	grow(1, sizes[1])
	grow(0, 1)
	for i, list := range lists {
		early := spilled[i]
		if waiting := list.keys.store.TakeChanges().Len(); (early == 0) != (i == 1) || spilled[i]+waiting != sizes[i]*perMiB {
			t.Errorf("subtask %d has spilled %d records, %d of them early, and %d wait", i, spilled[i], early, waiting)
		}
	}
}
