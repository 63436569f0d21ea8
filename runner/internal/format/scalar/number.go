package scalar

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// SetPlainNumber is Parser.Set for the number that starts a text, if that has only a minus, digits and a point, and
// needs no rounding. It returns the number's length, or 0 where it has set nothing.
func SetPlainNumber(v *vec.Vector, row int, text []byte) (size int) {
	start := 0
	if len(text) > 0 && text[0] == '-' {
		start = 1
	}
	digits, size := appendDigits(0, text, start)
	count, scale := size-start, 0
	if size < len(text) && text[size] == '.' {
		point := size
		digits, size = appendDigits(digits, text, point+1)
		scale = size - point - 1
	}
	if count == 0 || count+scale > decimal.MaxCompactPrecision {
		return 0
	}
	sign := int64(1 - 2*start)
	switch t := &v.Type; {
	case t.Kind == types.KindDouble && digits < 1<<53:
		// Both operands are exact, so the quotient is the nearest double.
		v.Floats[row] = float64(sign) * (float64(digits) / float64(decimal.Pow10(scale).Int64()))
	case t.Kind == types.KindDecimal && scale <= t.Scale && count <= t.Precision-t.Scale && t.Scale-scale <= decimal.MaxCompactPrecision:
		if factor := decimal.Pow10(t.Scale - scale).Int64(); v.Layout == vec.LayoutInt {
			v.Ints[row] = sign * digits * factor
		} else {
			v.Wides[row] = decimal.Mul64(sign*digits, factor)
		}
	case t.IsInteger() && scale == 0 && digits <= t.Kind.MaxInteger():
		v.Ints[row] = sign * digits
	default:
		return 0
	}
	v.ClearNull(row)
	return size
}

// appendDigits adds the digits from a place on to the end of a number.
func appendDigits(number int64, text []byte, i int) (_ int64, end int) {
	for ; uint(i) < uint(len(text)) && text[i]-'0' <= 9; i++ {
		number = number*10 + int64(text[i]-'0')
	}
	return number, i
}
