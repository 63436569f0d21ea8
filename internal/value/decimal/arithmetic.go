package decimal

import "math/bits"

// Rounding says what becomes of digits that a smaller scale has no room for.
type Rounding uint8

// The roundings. HalfUp takes a tie away from zero, and Down cuts towards zero.
const (
	HalfUp Rounding = iota
	Down
	Floor
	Ceiling
)

// Rescale returns x at another scale, rounded half up, or false where that needs over 38 digits.
func Rescale(x Int128, from, to int) (Int128, bool) { return Round(x, from, to, HalfUp) }

// Convert returns x as a DECIMAL(precision, scale), rounded half up, or false where it does not fit.
func Convert(x Int128, from, precision, scale int) (Int128, bool) {
	if from == scale {
		return x, x.Fits(precision)
	} else if uint(scale-from) <= MaxCompactPrecision && x.IsInt64() {
		x = Mul64(x.Int64(), powersOfTen[scale-from].Int64())
		return x, x.Fits(precision)
	}
	x, ok := Round(x, from, scale, HalfUp)
	return x, ok && x.Fits(precision)
}

// Round returns x at another scale, which may be negative, or false where that needs over 38 digits.
func Round(x Int128, from, to int, rounding Rounding) (Int128, bool) {
	switch {
	case from == to || x == Int128{}:
		return x, true
	case to-from > MaxPrecision:
		return Int128{}, false
	case to > from:
		x, ok := x.mul(powersOfTen[to-from])
		return x, ok && x.Fits(MaxPrecision)
	}
	negative, magnitude, inexact := x.Hi < 0, x.Abs(), false
	drop := min(from-to, MaxPrecision+2)
	for ; drop > maxWordPower; drop -= maxWordPower {
		var remainder uint64
		magnitude, remainder = magnitude.divWord(powersOfTen[maxWordPower].Lo)
		inexact = inexact || remainder != 0
	}
	magnitude, remainder := magnitude.divWord(powersOfTen[drop].Lo)
	var away bool
	switch half := powersOfTen[drop].Lo / 2; rounding {
	case HalfUp:
		away = remainder >= half
	case Floor, Ceiling:
		away = (inexact || remainder != 0) && negative == (rounding == Floor)
	}
	if away {
		magnitude = magnitude.Add(Int128{Lo: 1})
	}
	return magnitude.negatedIf(negative), true
}

// Compare orders two numbers of any scales.
func Compare(x Int128, xScale int, y Int128, yScale int) int {
	if xScale > yScale {
		return -Compare(y, yScale, x, xScale)
	}
	if aligned, ok := Rescale(x, xScale, yScale); ok {
		return aligned.Compare(y)
	}
	return x.Sign()
}

// Add returns x + y as a DECIMAL(precision, scale), or false where it does not fit.
func Add(x Int128, xScale int, y Int128, yScale, precision, scale int) (Int128, bool) {
	common := max(xScale, yScale)
	a, aFits := Rescale(x, xScale, common)
	b, bFits := Rescale(y, yScale, common)
	if sum := a.Add(b); aFits && bFits && sum.Fits(MaxPrecision) {
		return Convert(sum, common, precision, scale)
	}
	sum, added := x.wide(common-xScale), y.wide(common-yScale)
	return convertWide(sum.Add(&sum, &added), common, precision, scale)
}

// Sub returns x - y as a DECIMAL(precision, scale), or false where it does not fit.
func Sub(x Int128, xScale int, y Int128, yScale, precision, scale int) (Int128, bool) {
	return Add(x, xScale, y.Neg(), yScale, precision, scale)
}

// Mul returns x * y as a DECIMAL(precision, scale), or false where it does not fit.
func Mul(x Int128, xScale int, y Int128, yScale, precision, scale int) (Int128, bool) {
	if product, ok := x.mul(y); ok {
		return Convert(product, xScale+yScale, precision, scale)
	}
	product, factor := x.wide(0), y.wide(0)
	return convertWide(product.Mul(&product, &factor), xScale+yScale, precision, scale)
}

// Div returns x / y as a DECIMAL(precision, scale), or false where it does not fit or y is zero.
func Div(x Int128, xScale int, y Int128, yScale, precision, scale int) (Int128, bool) {
	if y == (Int128{}) {
		return Int128{}, false
	}
	shift := scale + yScale - xScale
	up, down := max(shift, 0), max(-shift, 0)
	dividend, fits := x.Abs().mulWord(powersOfTen[min(up, maxWordPower)].Lo)
	if fits && up > maxWordPower {
		dividend, fits = Rescale(dividend, maxWordPower, up)
	}
	divisor := y.Abs()
	if fits && down > 0 {
		divisor, fits = Rescale(divisor, 0, down)
	}
	if !fits || divisor.Hi != 0 {
		a, b := x.wide(0), y.wide(down)
		return wideQuotient(&a, up, &b, precision)
	}
	quotient, remainder := dividend.divWord(divisor.Lo)
	_, below := bits.Sub64(remainder, divisor.Lo-remainder, 0)
	quotient = quotient.Add(Int128{Lo: 1 - below})
	return quotient.negatedIf(x.Hi^y.Hi < 0), quotient.Fits(precision)
}

// Mod returns the remainder of x / y, with the sign of x, as a DECIMAL(precision, scale). It returns
// false where that does not fit or y is zero.
func Mod(x Int128, xScale int, y Int128, yScale, precision, scale int) (Int128, bool) {
	if y == (Int128{}) {
		return Int128{}, false
	}
	common := max(xScale, yScale)
	dividend, dividendFits := Rescale(x.Abs(), xScale, common)
	divisor, divisorFits := Rescale(y.Abs(), yScale, common)
	if dividendFits && divisorFits && divisor.Hi == 0 {
		_, remainder := dividend.divWord(divisor.Lo)
		return Convert(Int128{Lo: remainder}.negatedIf(x.Hi < 0), common, precision, scale)
	}
	remainder, modulus := x.wide(common-xScale), y.wide(common-yScale)
	return convertWide(remainder.SMod(&remainder, &modulus), common, precision, scale)
}
