package eval

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

func TestRepeatedValuesAreComputedOnceWithTheSameResults(t *testing.T) {
	computed := 0
	parts := func(out *vec.Vector, args []*vec.Vector, rows []int32) error {
		for _, row := range rows {
			text, first := args[0].Text(int(row)), out.Children[0].Len()
			for _, letter := range text {
				out.Children[0].SetText(out.Children[0].Grow(), string(letter))
			}
			if out.EndList(int(row), first); text == "7" {
				out.SetNull(int(row))
			}
		}
		computed += len(rows)
		return nil
	}
	random, texts := rand.New(rand.NewPCG(1, 2)), vec.New(types.String)
	got, want, spared := vec.New(types.Array(types.String)), vec.New(types.Array(types.String)), &repeats{kernel: parts}
	for _, values := range []int{1, 10, 2000} {
		var rows []int32
		texts.Reset(vec.BatchRows)
		for row := range vec.BatchRows {
			if texts.SetText(row, fmt.Sprint(random.IntN(values))); row%3 > 0 {
				rows = append(rows, int32(row))
			}
		}
		got.Reset(vec.BatchRows)
		want.Reset(vec.BatchRows)
		_ = parts(want, []*vec.Vector{texts}, rows)
		computed = 0
		if err := spared.run(got, []*vec.Vector{texts}, rows); err != nil || computed > values {
			t.Errorf("%d values are computed %d times: %v", values, computed, err)
		}
		for _, row := range rows {
			if vec.Compare(got, int(row), want, int(row)) != 0 {
				t.Fatalf("the result for %s differs", texts.Text(int(row)))
			}
		}
	}
}
