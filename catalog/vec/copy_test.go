package vec

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fsqlc/fsqlc/catalog/types"
)

func randomStrings(r *rand.Rand, n int) *Vector {
	v := New(types.String)
	for range n {
		if row := v.Grow(); r.IntN(5) == 0 {
			v.Spans[row] = Span{Start: 1 << 30, Len: 1 << 30} // What a NULL holds is undefined.
			v.SetNull(row)
		} else {
			v.SetText(row, strings.Repeat(string(rune('a'+row%26)), r.IntN(40)))
		}
	}
	return v
}

func TestCopiesAndViewsHoldThePickedStrings(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		from, rows := randomStrings(r, 1+r.IntN(20)), make([]int32, r.IntN(30))
		for i := range rows {
			rows[i] = r.Int32N(int32(from.Len()))
		}
		copied, viewed := randomStrings(r, r.IntN(3)), randomStrings(r, r.IntN(3))
		copied.AppendRows(from, rows)
		viewed.ViewRows(from, rows)
		for _, to := range []*Vector{copied, viewed} {
			for i, row := range rows {
				want, wanted := from.Value(int(row))
				if got, ok := to.Value(to.Len() - len(rows) + i); ok != wanted || got.Null != want.Null || got.Text != want.Text {
					t.Fatalf("row %d is %+v, want %+v", i, got, want)
				}
			}
		}
	}
}

func TestRowsThatShareAStringShareItsCopy(t *testing.T) {
	from, to := New(types.String), New(types.String)
	from.Fill(100, Value{Text: "one text for all"})
	if to.AppendRows(from, AllRows(100)); len(to.Data) != len("one text for all") {
		t.Errorf("the copy takes %d bytes", len(to.Data))
	}
}

func TestHasNullBefore(t *testing.T) {
	for _, null := range []int{0, 63, 64, 127} {
		v := New(types.Int)
		v.Reset(128)
		if v.SetNull(null); v.HasNullBefore(null) || !v.HasNullBefore(null+1) || !v.HasNullBefore(128) {
			t.Errorf("the NULL at %d is found in the wrong place", null)
		}
	}
}

// The strings lie in order, out of order or on top of each other.
func TestAVectorAppendsARangeOfItself(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		v, want := New(types.String), []string{}
		for row := range 1 + r.IntN(20) {
			if earlier := r.IntN(4*row + 1); earlier < row {
				v.Grow()
				v.Spans[row], want = v.Spans[earlier], append(want, want[earlier])
			} else {
				want = append(want, strings.Repeat(string(rune('a'+row)), r.IntN(4)))
				v.SetText(v.Grow(), want[row])
			}
		}
		start := r.IntN(len(want))
		end := start + r.IntN(len(want)-start+1)
		v.AppendRange(v, start, end)
		for row, text := range append(want, want[start:end]...) {
			if v.Len() != len(want)+end-start || v.Text(row) != text {
				t.Fatalf("row %d of %d is %q, want %q", row, v.Len(), v.Text(row), text)
			}
		}
	}
}
