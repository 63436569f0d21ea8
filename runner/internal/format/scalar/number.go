package scalar

import (
	"encoding/binary"
	"math/bits"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
	"github.com/fsqlc/fsqlc/runner/internal/format/stops"
)

// PowersOfTen are all that fit an integer.
var PowersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// ExactLimits returns the largest integer part of an integer or a DECIMAL that fits one, and its digits after the point.
func ExactLimits(v *vec.Vector) (limit int64, scale int, isExact bool) {
	switch t := &v.Type; {
	case t.IsInteger():
		return t.Kind.MaxInteger(), 0, true
	case t.Kind == types.KindDecimal && v.Layout == vec.LayoutInt:
		return PowersOfTen[t.Precision-t.Scale] - 1, t.Scale, true
	}
	return 0, 0, false
}

// SetPlainNumbers is SetPlainNumber for texts that are each one whole number, into the rows from first on. It returns
// how many it has set before the first that is not.
func SetPlainNumbers(v *vec.Vector, first int, data []byte, texts []vec.Span) (count int) {
	limit, wanted, isExact := ExactLimits(v)
	isDouble := v.Type.Kind == types.KindDouble
	for ; count < len(texts); count++ {
		text, row := data[texts[count].Start:][:texts[count].Len], first+count
		switch digits, scale, isShort := shortNumber(text); {
		case isShort && isExact && scale <= wanted && (limit >= 1e8 || digits < (limit+1)*PowersOfTen[scale]):
			v.Ints[row] = digits * PowersOfTen[wanted-scale]
		case isShort && isDouble:
			v.Floats[row] = float64(digits) / float64(PowersOfTen[scale])
		case len(text) == 0 || SetPlainNumber(v, row, text) < len(text):
			v.SetNull(row)
			texts = texts[:count]
		}
	}
	v.ClearNullsBetween(first, first+len(texts))
	return len(texts)
}

// shortNumber reads up to eight characters that are digits with at most a point between them, and takes no branch on those.
func shortNumber(text []byte) (digits int64, scale int, isShort bool) {
	if uint(len(text)-1) >= 8 || cap(text) < 8 || text[0]-'0' > 9 {
		return 0, 0, false
	}
	word := (binary.LittleEndian.Uint64(text[:8]) ^ stops.LowBits*'0') << ((64 - 8*len(text)) & 63)
	others := stops.NonDigits(word)
	point := others & -others >> 7
	isShort = others == point<<7 && word&(point*0xff) == point*('.'^'0')
	before := (point - 1) & uint64(int64(-point)>>63)
	word = word&^(before|point*0xff) | word&before<<8
	return stops.DigitsValue(word), max(7-bits.TrailingZeros64(point)>>3, 0), isShort
}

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
		v.Floats[row] = float64(sign) * (float64(digits) / float64(PowersOfTen[scale]))
	case t.Kind == types.KindDecimal && scale <= t.Scale && count <= t.Precision-t.Scale && t.Scale-scale <= decimal.MaxCompactPrecision:
		if factor := PowersOfTen[t.Scale-scale]; v.Layout == vec.LayoutInt {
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
