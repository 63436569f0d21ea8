package state

import (
	"math/rand/v2"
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

func TestASearchedListFindsTheFirstOfAnIdentityInFewSteps(t *testing.T) {
	const rounds = 20000
	keys, r, looks := NewStore().Keys(Spec{}), rand.New(rand.NewPCG(1, 2)), 0
	var list *SearchedList
	list = keys.SearchedList(Spec{}, func(e Entry) []byte { looks++; return list.Value(e) })
	for round := range rounds {
		key, identity := keys.Lookup([]byte{byte(r.IntN(2))}, 0), []byte{byte(r.IntN(200))}
		want := list.First(key)
		for want != 0 && list.Value(want)[0] != identity[0] {
			want = list.Next(want)
		}
		if got := list.Find(key, identity); got != want {
			t.Fatalf("found %d, want %d", got, want)
		}
		switch {
		case round%5000 == 0:
			list.Clear(key)
		case r.IntN(10) == 0 && list.Len(key) > 0:
			list.Remove(list.Last(key))
		case r.IntN(3) == 0 && want != 0:
			list.Remove(want)
		default:
			list.Append(key, identity)
		}
	}
	if looks > 10*rounds {
		t.Errorf("%d searches looked at %d entries", rounds, looks)
	}
}
