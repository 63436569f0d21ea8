package state

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAPileSortsByKeyAndThenByArrival(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for shared, count := range map[int]int{0: 5000, 7: 300, 20: 300, 16 << 20: 3} {
		var pile Pile
		var want [][2][]byte
		for i := range count {
			key := fmt.Append(bytes.Repeat([]byte{'k'}, shared), random.IntN(1+count/4), ";")
			pile.Add(key, fmt.Append(nil, i))
			want = append(want, [2][]byte{key, fmt.Append(nil, i)})
		}
		slices.SortStableFunc(want, func(a, b [2][]byte) int { return bytes.Compare(a[0], b[0]) })
		for key, value := range pile.Sorted() {
			if !bytes.Equal(key, want[0][0]) || !bytes.Equal(value, want[0][1]) {
				t.Fatalf("with %d bytes in common, got the value %s in place of %s", shared, value, want[0][1])
			}
			want = want[1:]
		}
		if len(want) > 0 {
			t.Errorf("%d values are missing", len(want))
		}
	}
}
