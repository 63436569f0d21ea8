package state

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestTiesFindWhatAWalkFinds(t *testing.T) {
	s, r := newSubject(false), rand.New(rand.NewPCG(5, 6))
	s.KeepWithin(NewMemory(30_000), testOverflow())
	ties := s.sorted.Ties()
	for step := range 6000 {
		key, n := s.keys.Lookup(fmt.Append(nil, step/700%3), 0), r.IntN(300)
		sortKey, value := fmt.Append(nil, n%2), fmt.Append(nil, n)
		want := s.sorted.First(key)
		for want != 0 && !bytes.Equal(s.sorted.Value(want), value) {
			want = s.sorted.Next(want)
		}
		if got := ties.Find(key, sortKey, value); got != want {
			t.Fatalf("step %d finds %d, want %d", step, got, want)
		}
		if want != 0 && r.IntN(4) > 0 {
			s.sorted.Remove(want)
		} else {
			ties.Add(key, sortKey, value)
		}
		_ = s.Settle()
	}
	if ties.values.index.count == 0 || s.disk == nil {
		t.Error("the search has used no index, or no disk")
	}
}
