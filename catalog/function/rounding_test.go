package function

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

func TestAFloatRoundsAsItsDigitsDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		x, places := r.NormFloat64()*math.Pow10(r.IntN(20)-6), r.IntN(20)-2
		if r.IntN(2) == 0 {
			x = float64(r.Int64N(2e6)-1e6) * 5 / math.Pow10(places+1)
		}
		for _, rounding := range []decimal.Rounding{decimal.HalfUp, decimal.Down} {
			if got, want := roundFloat(x, places, rounding), roundDigits(x, places, rounding); math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%v to %d places gives %v, want %v", x, places, got, want)
			}
		}
	}
}
