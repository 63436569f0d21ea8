package javatext

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// Operand is one argument of a Format.
type Operand struct {
	Kind OperandKind
	// Text is what %s writes. For a number it is digits that math/big reads, or "NaN" or "Infinity" with a sign.
	Text string
	// Bits is the width of an integer.
	Bits int
}

// OperandKind says which conversions an operand allows.
type OperandKind uint8

// The kinds.
const (
	OperandNull OperandKind = iota
	OperandText
	OperandBoolean
	OperandInteger
	OperandFraction
)

// Format is a compiled format string of java.util.Formatter.
type Format struct {
	directives []directive
	tail       string
}

type directive struct {
	before                    string
	operand, width, precision int
	flags                     string
	conversion, timeLetter    byte
}

// maxWidth bounds a directive's width and precision.
const maxWidth = 1 << 16

var (
	errFormat = errors.New("not a valid format string")

	directiveSyntax = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^%(?:([1-9]\d*)\$)?([-#+ 0,(<]*)(\d+)?(?:\.(\d+))?([sSbBcCdoxXeEfgG%n]|[tT][A-Za-z])`)
	})
)

// CompileFormat reads a format string.
func CompileFormat(text string) (*Format, error) {
	f, next, previous := new(Format), 0, 0
	for at := strings.IndexByte(text, '%'); at >= 0; at = strings.IndexByte(text, '%') {
		parts := directiveSyntax().FindStringSubmatch(text[at:])
		if parts == nil {
			return nil, errFormat
		}
		d := directive{before: text[:at], flags: parts[2], conversion: parts[5][0], timeLetter: parts[5][len(parts[5])-1]}
		d.operand, d.width, d.precision = numberOr(parts[1], 0)-1, numberOr(parts[3], 0), numberOr(parts[4], -1)
		switch {
		case max(d.width, d.precision) > maxWidth, d.width == 0 && strings.ContainsAny(d.flags, "-0"):
			return nil, errFormat
		case d.conversion == '%' || d.conversion == 'n':
			d.operand = previous
		case d.has('<'):
			d.operand = previous
		case d.operand < 0:
			d.operand, next = next, next+1
		}
		f.directives, previous, text = append(f.directives, d), d.operand, text[at+len(parts[0]):]
	}
	f.tail = text
	return f, nil
}

func numberOr(digits string, absent int) int {
	if digits == "" {
		return absent
	}
	n, _ := strconv.Atoi(digits)
	return n
}

func (d directive) has(flag byte) bool { return d.flags != "" && strings.IndexByte(d.flags, flag) >= 0 }

// Append writes the operands, or reports that one is missing or does not suit its conversion.
func (f *Format) Append(dst []byte, operands []Operand) (_ []byte, ok bool) {
	for _, d := range f.directives {
		var text string
		switch {
		case d.conversion == '%':
			text = "%"
		case d.conversion == 'n':
			text = "\n"
		case d.operand >= len(operands):
			return dst, false
		default:
			if text, ok = d.convert(operands[d.operand]); !ok {
				return dst, false
			}
		}
		if d.conversion >= 'A' && d.conversion <= 'Z' {
			text = strings.ToUpper(text)
		}
		var padding string
		if d.width > 0 {
			padding = strings.Repeat(" ", max(d.width-utf8.RuneCountInString(text), 0))
		}
		if d.has('-') {
			text, padding = padding, text
		}
		dst = append(append(append(dst, d.before...), padding...), text...)
	}
	return append(dst, f.tail...), true
}

func (d directive) convert(operand Operand) (string, bool) {
	text := operand.Text
	switch conversion := d.conversion | 0x20; {
	case conversion == 'b' && operand.Kind != OperandBoolean:
		text = strconv.FormatBool(operand.Kind != OperandNull)
	case operand.Kind == OperandNull:
		text = "null"
	case conversion == 's' || conversion == 'b':
	case conversion == 't':
		return timePart(d.timeLetter, operand)
	case conversion >= 'e' && conversion <= 'g':
		if operand.Kind != OperandFraction {
			return "", false
		}
		return d.fraction(text), true
	default:
		return d.integer(operand), operand.Kind == OperandInteger && d.precision < 0
	}
	if d.precision >= 0 && d.precision < utf8.RuneCountInString(text) {
		text = string([]rune(text)[:d.precision])
	}
	return text, true
}

func (d directive) integer(operand Operand) string {
	n, _ := strconv.ParseInt(operand.Text, 10, 64)
	unsigned, prefix := uint64(n)&(math.MaxUint64>>(64-operand.Bits)), ""
	switch d.conversion | 0x20 {
	case 'c':
		return string(rune(n))
	case 'o':
		if d.has('#') {
			prefix = "0"
		}
		return d.zeroPadded(prefix, strconv.FormatUint(unsigned, 8), "")
	case 'x':
		if d.has('#') {
			prefix = "0x"
		}
		return d.zeroPadded(prefix, strconv.FormatUint(unsigned, 16), "")
	}
	return d.signed(n < 0, strings.TrimPrefix(operand.Text, "-"))
}

// fraction rounds half up from the shortest digits of the number, as Java does.
func (d directive) fraction(text string) string {
	text, negative := strings.CutPrefix(text, "-")
	precision := d.precision
	if precision < 0 {
		precision = 6
	}
	if d.conversion == 'f' && precision <= decimal.MaxCompactPrecision {
		if digits, err := decimal.Parse(text, decimal.MaxPrecision, precision); err == nil {
			return d.signed(negative, decimal.Format(digits, precision))
		}
	}
	x, ok := new(big.Rat).SetString(text)
	if !ok {
		return directive{flags: d.flags}.signed(negative, text)
	}
	if d.conversion == 'f' {
		return d.signed(negative, x.FloatString(precision))
	}
	if d.conversion|0x20 == 'e' {
		precision++
	}
	precision = max(precision, 1)
	mantissa, exponent := scientific(x, precision)
	if d.conversion|0x20 == 'g' && exponent >= -4 && exponent < precision {
		return d.signed(negative, x.FloatString(precision-exponent-1))
	}
	return d.signed(negative, fmt.Sprintf("%se%+03d", mantissa, exponent))
}

func scientific(x *big.Rat, digits int) (mantissa string, exponent int) {
	if approximate, _ := x.Float64(); approximate > 0 {
		exponent = int(math.Floor(math.Log10(approximate))) - 1
	}
	for ; ; exponent++ {
		unit, _ := new(big.Rat).SetString("1e" + strconv.Itoa(exponent))
		if mantissa = unit.Quo(x, unit).FloatString(digits - 1); len(mantissa) == 1 || mantissa[1] == '.' {
			return mantissa, exponent
		}
	}
}

func (d directive) signed(negative bool, digits string) string {
	if d.has(',') {
		for at := len(digits) - len(strings.TrimLeft(digits, "0123456789")) - 3; at > 0; at -= 3 {
			digits = digits[:at] + "," + digits[at:]
		}
	}
	switch {
	case negative && d.has('('):
		return d.zeroPadded("(", digits, ")")
	case negative:
		return d.zeroPadded("-", digits, "")
	case d.has('+'):
		return d.zeroPadded("+", digits, "")
	case d.has(' '):
		return d.zeroPadded(" ", digits, "")
	}
	return d.zeroPadded("", digits, "")
}

func (d directive) zeroPadded(prefix, digits, suffix string) string {
	if d.has('0') {
		prefix += strings.Repeat("0", max(d.width-len(prefix)-len(digits)-len(suffix), 0))
	}
	return prefix + digits + suffix
}
