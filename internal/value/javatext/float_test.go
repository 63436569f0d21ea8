package javatext

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestFloatsAsJavaWritesThem(t *testing.T) {
	for want, got := range map[string]string{
		"-0.0": Double(math.Copysign(0, -1)), "0.001": Double(1e-3), "9.99E-4": Double(9.99e-4), "9999999.0": Double(9999999),
		"1.0E7": Double(1e7), "4.9E-324": Double(5e-324), "-Infinity": Double(math.Inf(-1)), "9.223372036854776E18": Double(1 << 63),
		"0.1": Float(float64(float32(0.1))), "1.6777216E7": Float(1 << 24), "2.14748365E9": Float(1 << 31), "1.54742505E26": Float(1 << 87),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFloatsRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		x := math.Ldexp([]float64{1, r.NormFloat64()}[r.IntN(2)], r.IntN(240)-120)
		if got, ok := ParseFloat(Double(x), 64); got != x || !ok {
			t.Fatalf("%v is written %s", x, Double(x))
		}
		x = float64(float32(x))
		if got, ok := ParseFloat(Float(x), 32); got != x || !ok {
			t.Fatalf("%v is written %s", x, Float(x))
		}
	}
}

func TestDoublesWithFewDecimalsHaveTheirShortestForm(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		x := float64(r.Int64N(1<<r.IntN(50))-5) / math.Pow10(r.IntN(11))
		if want := strconv.FormatFloat(x, 'f', -1, 64); x != math.Trunc(x) && math.Abs(x) >= 1e-3 && x < 1e7 && Double(x) != want {
			t.Fatalf("got %s, want %s", Double(x), want)
		}
	}
}
