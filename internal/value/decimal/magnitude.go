package decimal

import "math/bits"

// MaxPrecision is the most digits that a DECIMAL has.
const MaxPrecision = 38

// maxWordPower is the largest n for which 10^n fits a uint64.
const maxWordPower = 19

var powersOfTen = func() (powers [MaxPrecision + 1]Int128) {
	powers[0] = FromInt64(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].mulWord(10)
	}
	return powers
}()

// Pow10 returns 10^n, for n from 0 to 38.
func Pow10(n int) Int128 { return powersOfTen[n] }

// Abs returns |x|.
func (x Int128) Abs() Int128 { return x.negatedIf(x.Hi < 0) }

// Fits reports whether x has at most the given number of digits.
func (x Int128) Fits(precision int) bool {
	// -limit < x < limit is one unsigned comparison: x + limit - 1 < 2*limit - 1.
	limit := &powersOfTen[precision]
	lo, carry := bits.Add64(x.Lo, limit.Lo-1, 0)
	_, borrow := bits.Sub64(lo, 2*limit.Lo-1, 0)
	_, borrow = bits.Sub64(uint64(x.Hi+limit.Hi)+carry, uint64(limit.Hi)<<1|limit.Lo>>63, borrow)
	return borrow != 0
}

// Digits returns how many digits x has. Zero has one.
func (x Int128) Digits() int {
	// Each bit adds a little over 1233/4096 of a digit.
	n := max(bits.Len64(x.Abs().Lo)*1233>>12, 1)
	for n <= MaxPrecision && !x.Fits(n) {
		n++
	}
	return n
}

// Mul64 returns the full product of two int64 values.
func Mul64(x, y int64) Int128 {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	return Int128{Hi: int64(hi) - (x>>63)&y - (y>>63)&x, Lo: lo}
}

func (x Int128) negatedIf(negative bool) Int128 {
	if negative {
		return x.Neg()
	}
	return x
}

// mulWord multiplies a non-negative x, and reports whether the product fits 127 bits.
func (x Int128) mulWord(y uint64) (Int128, bool) {
	carry, lo := bits.Mul64(x.Lo, y)
	over, hi := bits.Mul64(uint64(x.Hi), y)
	hi, spilled := bits.Add64(hi, carry, 0)
	return Int128{Hi: int64(hi), Lo: lo}, over|spilled|hi>>63 == 0
}

// mul returns x * y, and whether it fits.
func (x Int128) mul(y Int128) (Int128, bool) {
	a, b := x.Abs(), y.Abs()
	if b.Hi != 0 {
		a, b = b, a
	}
	product, ok := a.mulWord(b.Lo)
	return product.negatedIf(x.Hi^y.Hi < 0), ok && b.Hi == 0
}

// divWord divides a non-negative x.
func (x Int128) divWord(y uint64) (quotient Int128, remainder uint64) {
	high := uint64(x.Hi)
	if high >= y {
		quotient.Hi, high = int64(high/y), high%y
	}
	quotient.Lo, remainder = bits.Div64(high, x.Lo, y)
	return quotient, remainder
}
