package jsonpath

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fsqlc/fsqlc/internal/value/decimal"
	"github.com/fsqlc/fsqlc/internal/value/javatext"
)

// Writer writes values with no spaces and with each object's keys sorted.
type Writer struct {
	// Variant writes numbers as a VARIANT holds them, and not as Java's BigDecimal does.
	Variant bool
	// Doubles writes a number with a fraction or an exponent as the nearest DOUBLE.
	Doubles bool
	// RepeatedKey is set once an object has a key twice. The last value wins.
	RepeatedKey bool
}

// Append writes a value.
func (w *Writer) Append(dst []byte, v Value) []byte {
	switch {
	case v.Type == gjson.Null:
		return append(dst, "null"...)
	case v.Type == gjson.String:
		return AppendString(dst, v.Str)
	case v.Type == gjson.Number && w.Variant:
		return appendVariantNumber(dst, v)
	case v.Type == gjson.Number && w.Doubles && strings.ContainsAny(v.Raw, ".eE"):
		return javatext.AppendDouble(dst, v.Num)
	case v.Type == gjson.Number:
		return AppendNumber(dst, v.Raw)
	case v.IsObject():
		return w.appendObject(dst, v)
	case v.IsArray():
		dst = append(dst, '[')
		eachChild(v, func(_, element Value) { dst = append(w.Append(dst, element), ',') })
		return Close(dst, ']')
	}
	return append(dst, v.String()...)
}

// Close ends an array or an object whose every item is followed by a comma.
func Close(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}

func (w *Writer) appendObject(dst []byte, v Value) []byte {
	type entry struct {
		key   string
		value Value
	}
	entries := make([]entry, 0, 8)
	eachChild(v, func(key, value Value) { entries = append(entries, entry{key.Str, value}) })
	slices.SortStableFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	dst = append(dst, '{')
	for i, e := range entries {
		if i+1 < len(entries) && entries[i+1].key == e.key {
			w.RepeatedKey = true
			continue
		}
		dst = append(w.Append(append(AppendString(dst, e.key), ':'), e.value), ',')
	}
	return Close(dst, '}')
}

// AppendNumber writes a numeral as Java's BigDecimal does: 1.50 stays, and 1e2 becomes 1E+2.
func AppendNumber(dst []byte, numeral string) []byte {
	digits, scale, ok := decimal.ParseUnscaled(numeral)
	if !ok {
		return append(dst, numeral...)
	}
	return decimal.AppendJava(dst, digits, scale)
}

func appendVariantNumber(dst []byte, v Value) []byte {
	digits, _, scale, err := decimal.ParseExact(v.Raw)
	if err != nil || strings.ContainsAny(v.Raw, "eE") {
		return javatext.AppendDouble(dst, v.Num)
	}
	_, needed := decimal.TrimZeros(digits, scale)
	digits, _ = decimal.Rescale(digits, scale, max(needed, 0))
	return decimal.Append(dst, digits, max(needed, 0))
}
