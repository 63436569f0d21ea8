package state

import (
	"math/rand/v2"
	"slices"
	"strconv"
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
