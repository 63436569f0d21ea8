package decimal

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// The reasons why a text is not a DECIMAL of the wanted type.
var (
	ErrSyntax   = errors.New("not a decimal number")
	ErrOverflow = errors.New("too many digits before the decimal point")
)

// numeral is a number as written: sign, digits around a point, and an exponent.
type numeral struct {
	negative        bool
	whole, fraction string
	exponent        int
}

func scan(text string) (n numeral, ok bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		n.negative, text = text[0] == '-', text[1:]
	}
	n.whole, text = cutDigits(text)
	if text != "" && text[0] == '.' {
		n.fraction, text = cutDigits(text[1:])
	}
	if text != "" {
		exponent, err := strconv.ParseInt(text[1:], 10, 32)
		if err != nil || text[0]|0x20 != 'e' {
			return n, false
		}
		n.exponent = int(exponent)
	}
	return n, n.whole != "" || n.fraction != ""
}

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return text[:i], text[i:]
}

// at returns the numeral's digits at a scale, rounded half up.
func (n numeral) at(scale int) (x Int128, ok bool) {
	written := len(n.whole) + len(n.fraction)
	kept := len(n.whole) + n.exponent + scale
	for i := 0; i < written && i <= kept; i++ {
		var digit uint64
		if i < len(n.whole) {
			digit = uint64(n.whole[i] - '0')
		} else {
			digit = uint64(n.fraction[i-len(n.whole)] - '0')
		}
		switch {
		case i == kept:
			x = x.Add(Int128{Lo: digit / 5})
		case i < MaxCompactPrecision:
			x.Lo = x.Lo*10 + digit
		case !x.Fits(MaxPrecision - 1):
			return x, false
		default:
			x, _ = x.mulWord(10)
			x = x.Add(Int128{Lo: digit})
		}
	}
	x, ok = Rescale(x, 0, max(kept-written, 0))
	return x.negatedIf(n.negative), ok
}

// Parse reads a number such as "-12.5" or "1.2E3" as a DECIMAL(precision, scale), rounding half up.
// It keeps no reference to text.
func Parse(text string, precision, scale int) (Int128, error) {
	n, ok := scan(text)
	if !ok {
		return Int128{}, ErrSyntax
	}
	x, ok := n.at(scale)
	if !ok || !x.Fits(precision) {
		return Int128{}, ErrOverflow
	}
	return x, nil
}

// ParseExact reads a number with every digit as written. The precision counts the digits of x, and is
// at least the scale.
func ParseExact(text string) (x Int128, precision, scale int, err error) {
	n, ok := scan(text)
	if !ok {
		return x, 0, 0, ErrSyntax
	}
	scale = max(len(n.fraction)-n.exponent, 0)
	if x, ok = n.at(scale); !ok || scale > MaxPrecision {
		return Int128{}, 0, 0, ErrOverflow
	}
	return x, max(x.Digits(), scale), scale, nil
}

// ParseUnscaled reads a number as Java's BigDecimal holds it: the digits as written, and any scale.
func ParseUnscaled(text string) (x Int128, scale int, ok bool) {
	n, ok := scan(text)
	scale = len(n.fraction) - n.exponent
	x, fits := n.at(scale)
	return x, scale, ok && fits
}

// Append writes x with exactly scale digits after the point, and no exponent.
func Append(dst []byte, x Int128, scale int) []byte {
	if x.Hi < 0 {
		dst = append(dst, '-')
	}
	var buffer [MaxPrecision + 3]byte
	if magnitude := x.Abs(); magnitude.Hi == 0 && scale > 0 && scale <= MaxPrecision {
		return append(dst, fillWithPoint(buffer[:], magnitude.Lo, scale)...)
	}
	digits := appendMagnitude(buffer[:0], x.Abs())
	whole := len(digits) - scale
	switch {
	case scale <= 0:
		return append(dst, digits...)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	}
	return append(appendZeros(append(dst, "0."...), -whole), digits...)
}

// Format returns what Append writes.
func Format(x Int128, scale int) string { return string(Append(nil, x, scale)) }

// AppendJava writes x as Java's BigDecimal.toString does: like Append, but with an exponent for a
// negative scale or a number below 1E-6.
func AppendJava(dst []byte, x Int128, scale int) []byte {
	digits := x.Digits()
	exponent := digits - 1 - scale
	if scale >= 0 && exponent >= -6 {
		return Append(dst, x, scale)
	}
	dst = append(Append(dst, x, digits-1), 'E')
	if exponent > 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(exponent), 10)
}

// TrimZeros returns the same number with no trailing zero digits. The scale may become negative.
func TrimZeros(x Int128, scale int) (Int128, int) {
	if x == (Int128{}) {
		return x, 0
	}
	for magnitude := x.Abs(); ; scale-- {
		if magnitude.Hi == 0 && magnitude.Lo%10 != 0 {
			return magnitude.negatedIf(x.Hi < 0), scale
		}
		quotient, remainder := magnitude.divWord(10)
		if remainder != 0 {
			return magnitude.negatedIf(x.Hi < 0), scale
		}
		magnitude = quotient
	}
}

// fillWithPoint writes a number at the end of a buffer, and returns that part.
func fillWithPoint(buffer []byte, digits uint64, scale int) []byte {
	i, point := len(buffer), len(buffer)-1-scale
	for i >= point || digits > 0 {
		if i--; i == point {
			buffer[i] = '.'
		} else {
			buffer[i], digits = byte('0'+digits%10), digits/10
		}
	}
	return buffer[i:]
}

func appendMagnitude(dst []byte, x Int128) []byte {
	if x.Hi == 0 {
		return strconv.AppendUint(dst, x.Lo, 10)
	}
	high, low := x.divWord(powersOfTen[maxWordPower].Lo)
	dst = strconv.AppendUint(dst, high.Lo, 10)
	return strconv.AppendUint(appendZeros(dst, maxWordPower-Int128{Lo: low}.Digits()), low, 10)
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}

// ToFloat returns the nearest float64.
func ToFloat(x Int128, scale int) float64 {
	const exactDigits, exactPower = 15, 22 // Within these, both operands of the division are exact.
	if x.Fits(exactDigits) && scale <= exactPower {
		return float64(x.Int64()) / math.Pow10(scale)
	}
	var buffer [MaxPrecision + 4]byte
	f, _ := strconv.ParseFloat(string(Append(buffer[:0], x, scale)), 64)
	return f
}

// ShortUnit is the digits that ShortDigits gives for 1, and shortScale their scale.
const ShortUnit, shortScale = 1e8, 8

// ShortDigits returns those of a number below 1e7 that has few decimals, as most in data do. They are at most 15,
// so no fewer name the same double.
func ShortDigits(f float64) (digits int64, ok bool) {
	digits = int64(f*ShortUnit + math.Copysign(0.5, f))
	return digits, math.Abs(f) < 1e7 && float64(digits)/ShortUnit == f
}

// FromFloat returns the shortest digits that identify f, as a DECIMAL(precision, scale).
func FromFloat(f float64, precision, scale int) (Int128, error) {
	if digits, ok := ShortDigits(f); ok {
		if x, fits := Convert(FromInt64(digits), shortScale, precision, scale); fits {
			return x, nil
		}
	}
	var buffer [32]byte
	return Parse(string(strconv.AppendFloat(buffer[:0], f, 'e', -1, 64)), precision, scale)
}

// IsNumeral reports whether text, less spaces around it, is a number that Parse can read.
func IsNumeral(text string) bool {
	_, ok := scan(strings.TrimSpace(text))
	return ok
}
