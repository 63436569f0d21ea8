// Package decimal does exact DECIMAL arithmetic on unscaled 128-bit integers.
package decimal

import "math/bits"

// MaxCompactPrecision is the most digits that always fit an int64.
const MaxCompactPrecision = 18

// Int128 is a two's complement integer: the digits of a DECIMAL, whose scale is in its type.
type Int128 struct {
	Hi int64
	Lo uint64
}

// FromInt64 widens x.
func FromInt64(x int64) Int128 { return Int128{Hi: x >> 63, Lo: uint64(x)} }

// Int64 returns the low word.
func (x Int128) Int64() int64 { return int64(x.Lo) }

// IsInt64 reports whether x fits an int64.
func (x Int128) IsInt64() bool { return x.Hi == int64(x.Lo)>>63 }

// Compare returns -1, 0 or 1 as x is less than, equal to or greater than y.
func (x Int128) Compare(y Int128) int {
	return int(y.below(x) - x.below(y))
}

// below is 1 where x is less than y, and else 0. It takes no branch.
func (x Int128) below(y Int128) uint64 {
	_, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	_, borrow = bits.Sub64(uint64(x.Hi)^1<<63, uint64(y.Hi)^1<<63, borrow)
	return borrow
}

// Sign returns -1, 0 or 1.
func (x Int128) Sign() int { return x.Compare(Int128{}) }

// Add returns x + y, wrapping on overflow. A wrapped sum of two DECIMALs has more than 38 digits.
func (x Int128) Add(y Int128) Int128 {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	return Int128{Hi: x.Hi + y.Hi + int64(carry), Lo: lo}
}

// Sub returns x - y, wrapping on overflow.
func (x Int128) Sub(y Int128) Int128 {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	return Int128{Hi: x.Hi - y.Hi - int64(borrow), Lo: lo}
}

// Neg returns -x.
func (x Int128) Neg() Int128 { return Int128{}.Sub(x) }
