package function

import (
	"math/bits"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// wordKernel computes, with no rounding, a batch whose operands and results are all single words, as most are whatever their types.
func (op operation) wordKernel(a, b, result types.Type, otherwise Kernel) Kernel {
	xFactor, yFactor := decimal.Pow10(result.Scale-a.Scale).Int64(), decimal.Pow10(result.Scale-b.Scale).Int64()
	if op == subtract {
		yFactor = -yFactor
	}
	limit := decimal.Pow10(min(result.Precision, decimal.MaxCompactPrecision)).Int64()
	var xRoom, yRoom, resultRoom []int64
	return func(out *vec.Vector, args []*vec.Vector, rows []int32) error {
		x, xBits := asWords(&xRoom, args[0], rows)
		y, yBits := asWords(&yRoom, args[1], rows)
		needed := max(xBits+magnitudeBits(xFactor), yBits+magnitudeBits(yFactor)) + 1
		if op == multiply {
			needed = xBits + yBits
		}
		if needed >= 63 {
			return otherwise(out, args, rows)
		}
		results := wordsFor(&resultRoom, out)
		if op == multiply {
			for _, row := range rows {
				results[row] = x[row] * y[row]
			}
		} else {
			for _, row := range rows {
				results[row] = x[row]*xFactor + y[row]*yFactor
			}
		}
		if wides := out.Wides; out.Layout == vec.LayoutWide {
			for _, row := range rows {
				wides[row] = decimal.FromInt64(results[row])
			}
		} else if 1<<needed >= limit && slices.ContainsFunc(rows, func(row int32) bool { return max(results[row], -results[row]) >= limit }) {
			return otherwise(out, args, rows)
		}
		return nil
	}
}

// wordsFor returns a vector's integers or, where it is wide, room for as many.
func wordsFor(room *[]int64, v *vec.Vector) []int64 {
	if v.Layout != vec.LayoutWide {
		return v.Ints
	}
	*room = slices.Grow((*room)[:0], v.Len())
	return (*room)[:v.Len()]
}

// asWords returns some digits as integers, and a power of two that no magnitude among them passes.
func asWords(room *[]int64, v *vec.Vector, rows []int32) (words []int64, power int) {
	var union, beyond int64
	if words = wordsFor(room, v); v.Layout != vec.LayoutWide {
		for _, row := range rows {
			union |= words[row] ^ words[row]>>63
		}
		return words, magnitudeBits(union)
	}
	for _, row := range rows {
		low := int64(v.Wides[row].Lo)
		words[row], union, beyond = low, union|(low^low>>63), beyond|(v.Wides[row].Hi^low>>63)
	}
	if beyond != 0 {
		return nil, 128
	}
	return words, magnitudeBits(union)
}

func magnitudeBits(n int64) int { return bits.Len64(uint64(max(n, -n))) }
