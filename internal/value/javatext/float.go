// Package javatext reads and writes values as Java does, where Flink's results depend on it.
package javatext

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// AppendDouble writes x as Double.toString does: "1.0", "0.001", "1.0E7", "NaN", "-Infinity".
func AppendDouble(dst []byte, x float64) []byte { return appendFloat(dst, x, 64) }

// AppendFloat writes a widened float32 as Float.toString does.
func AppendFloat(dst []byte, x float64) []byte { return appendFloat(dst, x, 32) }

// Double returns what AppendDouble writes.
func Double(x float64) string { return string(AppendDouble(nil, x)) }

// Float returns what AppendFloat writes.
func Float(x float64) string { return string(AppendFloat(nil, x)) }

func appendFloat(dst []byte, x float64, bitSize int) []byte {
	switch magnitude := math.Abs(x); {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case x == 0 || magnitude >= 1e-3 && magnitude < 1e7:
		if digits, ok := decimal.ShortDigits(magnitude); ok && bitSize == 64 && x != 0 {
			return appendShort(dst, x < 0, uint64(digits))
		}
		dst = strconv.AppendFloat(dst, x, 'f', -1, bitSize)
		if x == math.Trunc(x) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], x, 'e', -1, bitSize)
	if digits := legacyDigits(x, bitSize); digits > 0 {
		text = strconv.AppendFloat(buffer[:0], x, 'e', digits-1, bitSize)
	} else if bytes.IndexByte(text, '.') < 0 {
		// Java writes two digits at least, and picks the nearest two: 4.9E-324.
		text = strconv.AppendFloat(buffer[:0], x, 'e', 1, bitSize)
	}
	e := bytes.IndexByte(text, 'e')
	dst = append(append(dst, text[:max(len(bytes.TrimRight(text[:e], "0")), bytes.IndexByte(text, '.')+2)]...), 'E')
	if text[e+1] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(text[e+2:], "0")...)
}

// appendShort takes the digits that decimal.ShortDigits gives.
func appendShort(dst []byte, negative bool, scaled uint64) []byte {
	if negative {
		dst = append(dst, '-')
	}
	dst = strconv.AppendUint(dst, scaled/decimal.ShortUnit, 10)
	// The point takes the place of a leading 1, which keeps the fraction's zeros.
	point := len(dst)
	dst = strconv.AppendUint(dst, decimal.ShortUnit+scaled%decimal.ShortUnit, 10)
	dst[point] = '.'
	for len(dst) > point+2 && dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// legacyDigits returns how many digits Java 17 writes, where that may be more than the fewest that identify
// the number. It is 0 elsewhere.
func legacyDigits(x float64, bitSize int) int {
	significantBits := 53
	if bitSize == 32 {
		significantBits = 24
	}
	fraction, exponent := math.Frexp(math.Abs(x))
	switch noiseBits := exponent - significantBits - 2; {
	case noiseBits >= -1 && exponent <= 63:
		// A whole number within a long keeps every digit that lies above its precision.
		return countDigits(uint64(math.Abs(x))) - countDigits(1<<max(noiseBits, 0)) + 1
	case fraction == 0.5 && (exponent > -126 || bitSize == 64 && exponent > -1022):
		// A power of two must lie, on either side, within the narrower gap to its neighbours.
		return digitsWithin(x, math.Ldexp(1, noiseBits))
	}
	return 0
}

func countDigits(n uint64) (digits int) {
	for ; n > 0; n /= 10 {
		digits++
	}
	return digits
}

func digitsWithin(x, margin float64) (digits int) {
	for digits = 2; digits < 17; digits++ {
		miss, _, _ := big.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 10, 128, big.ToNearestEven)
		if miss.Abs(miss.Sub(miss, big.NewFloat(x))).Cmp(big.NewFloat(margin)) < 0 {
			break
		}
	}
	return digits
}

// Trim removes what String.trim does: spaces and control characters at both ends.
func Trim(text string) string {
	for text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	for text != "" && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// ParseFloat reads a number as Double.parseDouble does, or Float.parseFloat where bitSize is 32.
func ParseFloat(text string, bitSize int) (float64, bool) {
	text = Trim(text)
	switch text {
	case "NaN", "+NaN", "-NaN":
		return math.NaN(), true
	case "Infinity", "+Infinity":
		return math.Inf(1), true
	case "-Infinity":
		return math.Inf(-1), true
	case "":
		return 0, false
	}
	if last := text[len(text)-1] | 0x20; last == 'd' || last == 'f' {
		text = text[:len(text)-1]
	}
	// Go alone takes underscores, and the words "inf" and "nan".
	if strings.IndexByte(text, '_') >= 0 {
		return 0, false
	}
	x, err := strconv.ParseFloat(text, bitSize)
	return x, err == nil && !math.IsInf(x, 0) && !math.IsNaN(x) || errors.Is(err, strconv.ErrRange)
}
