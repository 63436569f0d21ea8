package decimal

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func randomDecimal(r *rand.Rand) (Int128, int) {
	digits := []byte{"+-"[r.IntN(2)]}
	alphabet := []string{"0123456789", "9", "05"}[r.IntN(3)]
	for range 1 + r.IntN(MaxPrecision) {
		digits = append(digits, alphabet[r.IntN(len(alphabet))])
	}
	x, _ := Parse(string(digits), MaxPrecision, 0)
	return x, r.IntN(MaxPrecision + 1)
}

func bigPow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func bigOf(x Int128) *big.Int {
	z := big.NewInt(x.Hi)
	return z.Add(z.Lsh(z, 64), new(big.Int).SetUint64(x.Lo))
}

func rational(x Int128, scale int) *big.Rat { return new(big.Rat).SetFrac(bigOf(x), bigPow10(scale)) }

func TestArithmeticAgreesWithRationals(t *testing.T) {
	remainder := func(z, x, y *big.Rat) *big.Rat {
		z.Quo(x, y)
		return z.Sub(x, z.Mul(y, z.SetInt(new(big.Int).Quo(z.Num(), z.Denom()))))
	}
	operations := []struct {
		name  string
		ours  func(Int128, int, Int128, int, int, int) (Int128, bool)
		exact func(z, x, y *big.Rat) *big.Rat
	}{
		{"+", Add, (*big.Rat).Add}, {"-", Sub, (*big.Rat).Sub}, {"*", Mul, (*big.Rat).Mul},
		{"/", Div, (*big.Rat).Quo}, {"%", Mod, remainder},
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		x, xScale := randomDecimal(r)
		y, yScale := randomDecimal(r)
		a, b, scale := rational(x, xScale), rational(y, yScale), r.IntN(MaxPrecision+1)
		precision := min(1+r.IntN(2*MaxPrecision), MaxPrecision)
		if got := Compare(x, xScale, y, yScale); got != a.Cmp(b) {
			t.Fatalf("Compare(%v, %v) = %d", a, b, got)
		}
		if b.Sign() == 0 {
			continue
		}
		for _, op := range operations {
			// FloatString rounds half away from zero, as DECIMAL does.
			exact := op.exact(new(big.Rat), a, b).FloatString(scale)
			want, _ := new(big.Int).SetString(strings.Replace(exact, ".", "", 1), 10)
			got, fits := op.ours(x, xScale, y, yScale, precision, scale)
			if fits != (want.CmpAbs(bigPow10(precision)) < 0) || fits && bigOf(got).Cmp(want) != 0 {
				t.Fatalf("%s %s %s = %s, %t; want %s", Format(x, xScale), op.name, Format(y, yScale), Format(got, scale), fits, exact)
			}
		}
	}
}

func TestTextRoundTrips(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		x, scale := randomDecimal(r)
		if text := Format(x, scale); text != rational(x, scale).FloatString(scale) {
			t.Fatalf("%v is written %s", rational(x, scale), text)
		}
		for _, text := range []string{Format(x, scale), string(AppendJava(nil, x, scale))} {
			if got, err := Parse(text, MaxPrecision, scale); got != x || err != nil {
				t.Fatalf("Parse(%s) = %s, %v", text, Format(got, scale), err)
			}
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]any{
		"1.005": "1.01", "-.125": "-0.13", "2.": "2.00", "1e2": "100.00", "+5E-3": "0.01", "1e-999999": "0.00", "0e999999": "0.00",
		"999.995": ErrOverflow, "1e999999": ErrOverflow, "": ErrSyntax, ".": ErrSyntax, "1e": ErrSyntax, "1 ": ErrSyntax,
	} {
		x, err := Parse(text, 5, 2)
		if wantErr, _ := want.(error); !errors.Is(err, wantErr) || err == nil && Format(x, 2) != want {
			t.Errorf("Parse(%q) = %s, %v; want %v", text, Format(x, 2), err, want)
		}
	}
}

func TestRound(t *testing.T) {
	for rounding, want := range map[Rounding][4]int64{
		HalfUp: {-3, -1, 2, 3}, Down: {-2, -1, 1, 2}, Floor: {-3, -2, 1, 2}, Ceiling: {-2, -1, 2, 3},
	} {
		for i, tenths := range []int64{-25, -11, 15, 25} {
			if got, _ := Round(FromInt64(tenths), 1, 0, rounding); got != FromInt64(want[i]) {
				t.Errorf("rounding %d of %d tenths = %d, want %d", rounding, tenths, got.Int64(), want[i])
			}
		}
	}
}

func TestAFloatHasItsShortestDigits(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 20000 {
		f, scale := float64(r.Int64N(1<<r.IntN(60))-r.Int64N(1<<r.IntN(60)))/math.Pow10(r.IntN(12)), r.IntN(12)
		precision := scale + 1 + r.IntN(12)
		want, wantErr := Parse(strconv.FormatFloat(f, 'e', -1, 64), precision, scale)
		if got, err := FromFloat(f, precision, scale); got != want || !errors.Is(err, wantErr) {
			t.Fatalf("%v as DECIMAL(%d, %d) is %s, %v", f, precision, scale, Format(got, scale), err)
		}
	}
}
