package decimal

import "github.com/holiman/uint256"

// What does not fit 128 bits on the way to a result is worked out in 256, in two's complement. Those hold 76 digits.

var widePowersOfTen = func() (powers [2*MaxPrecision + 1]uint256.Int) {
	powers[0].SetOne()
	for i := 1; i < len(powers); i++ {
		powers[i].Mul(&powers[i-1], uint256.NewInt(10))
	}
	return powers
}()

// wide returns x * 10^n, for n up to 38.
func (x Int128) wide(n int) uint256.Int {
	z := uint256.Int{x.Lo, uint64(x.Hi), uint64(x.Hi >> 63), uint64(x.Hi >> 63)}
	if n > 0 {
		z.Mul(&z, &widePowersOfTen[n])
	}
	return z
}

// convertWide is Convert for wide digits.
func convertWide(z *uint256.Int, from, precision, scale int) (Int128, bool) {
	return wideQuotient(z, max(scale-from, 0), &widePowersOfTen[max(from-scale, 0)], precision)
}

// wideQuotient returns x * 10^n / y, rounded half up. Where n is not 0, y has at most 38 digits.
func wideQuotient(x *uint256.Int, n int, y *uint256.Int, precision int) (Int128, bool) {
	var dividend, divisor, quotient, remainder uint256.Int
	if _, overflows := dividend.MulOverflow(dividend.Abs(x), &widePowersOfTen[n]); overflows {
		return Int128{}, false
	}
	quotient.DivMod(&dividend, divisor.Abs(y), &remainder)
	if !remainder.Lt(divisor.Sub(&divisor, &remainder)) {
		quotient.AddUint64(&quotient, 1)
	}
	return Int128{Hi: int64(quotient[1]), Lo: quotient[0]}.negatedIf(x.Sign()*y.Sign() < 0), quotient.Lt(&widePowersOfTen[precision])
}
