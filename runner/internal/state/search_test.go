package state

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSeekCountAgreesWithAWalk(t *testing.T) {
	keys, r := NewStore().Keys(Spec{}), rand.New(rand.NewPCG(1, 2))
	counts := keys.Sorted(Spec{Words: 1})
	for range 20000 {
		key := keys.Lookup([]byte{byte(r.IntN(3))}, 0)
		e, _ := counts.PutAt(key, r.Int64N(10+1500*int64(keys.Bytes(key)[0])), nil)
		if counts.AddCount(e, r.Int64N(5)-2) == 0 || r.IntN(4) == 0 {
			counts.Remove(e)
		}
		sum, want, wantBefore := 1+r.Int64N(1+int64(counts.Len(key))), counts.First(key), int64(0)
		for ; want != 0 && wantBefore+max(counts.Words(want)[0], 0) < sum; want = counts.Next(want) {
			wantBefore += max(counts.Words(want)[0], 0)
		}
		if got, before := counts.SeekCount(key, sum); got != want || before != wantBefore {
			t.Fatalf("the sum %d is reached at %d after %d, want at %d after %d", sum, got, before, want, wantBefore)
		}
	}
}

func TestPlacesAgreeWithAWalk(t *testing.T) {
	keys, r := NewStore().Keys(Spec{}), rand.New(rand.NewPCG(1, 2))
	sorted := keys.Sorted(Spec{})
	for range 10000 {
		key := keys.Lookup([]byte{byte(r.IntN(3))}, 0)
		sorted.AddAt(key, r.Int64N(3+1500*int64(keys.Bytes(key)[0])), nil)
		place, want := 1+r.Int64N(int64(sorted.Len(key))), sorted.First(key)
		for range place - 1 {
			want = sorted.Next(want)
		}
		if got := sorted.Place(want); got != place {
			t.Fatalf("the entry at %d is said to be at %d", place, got)
		}
		if got := sorted.AtPlace(key, place); got != want {
			t.Fatalf("found %d at %d, want %d", got, place, want)
		}
		if r.IntN(3) == 0 {
			sorted.Remove(want)
		}
	}
}

func TestAFinderFindsWhatAWalkFindsInFewSteps(t *testing.T) {
	const rounds = 6000
	s, r, looks := newSubject(false), rand.New(rand.NewPCG(5, 6)), 0
	s.KeepWithin(NewMemory(30_000), testOverflow())
	finder := s.sorted.Finder(func(value []byte) []byte { looks++; return value[:1] })
	for round := range rounds {
		key, identity := s.keys.Lookup([]byte{byte(round / 700 % 3)}, 0), []byte{byte(r.IntN(100))}
		var got, want []Entry
		for e := range s.sorted.All(key) {
			if s.sorted.Value(e)[0] == identity[0] {
				want = append(want, e)
			}
		}
		for e := finder.First(key, identity); e != 0; e = finder.Next(e) {
			got = append(got, e)
		}
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) || finder.Count(key, identity) != len(want) {
			t.Fatalf("round %d finds %v and counts %d, want %v", round, got, finder.Count(key, identity), want)
		}
		switch choice := r.IntN(4); {
		case want != nil && choice == 0:
			s.sorted.Remove(want[r.IntN(len(want))])
		case want != nil && choice == 1:
			s.sorted.SetValue(want[0], []byte{byte(r.IntN(100)), 0})
		default:
			s.sorted.AddAt(key, r.Int64N(50), identity)
		}
		_ = s.Settle()
	}
	if finder.indexed == 0 || s.disk == nil || looks > 50*rounds {
		t.Errorf("%d entries are indexed, a disk is used: %t, and the searches looked at %d entries", finder.indexed, s.disk != nil, looks)
	}
}

func TestAQueueFindsEachPosition(t *testing.T) {
	keys, r := NewStore().Keys(Spec{}), rand.New(rand.NewPCG(1, 2))
	queue, want := keys.Queue(Spec{}), map[Key][]Entry{}
	for round := range 10000 {
		key := keys.Lookup([]byte{byte(r.IntN(3))}, 0)
		if round%3000 == 0 {
			queue.Clear(key)
			delete(want, key)
		} else if r.IntN(3) == 0 && queue.Len(key) > 0 {
			queue.Remove(queue.First(key))
			want[key] = want[key][1:]
		}
		want[key] = append(want[key], queue.Append(key, nil))
		if position := r.IntN(queue.Len(key)); queue.At(key, position) != want[key][position] {
			t.Fatalf("found %d at %d, want %d", queue.At(key, position), position, want[key][position])
		}
	}
}
