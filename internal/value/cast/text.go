package cast

import (
	"encoding/hex"
	"strconv"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/bitmap"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
	"github.com/fsqlc/fsqlc/internal/value/javatext"
)

// Writer appends the text of a value that is not NULL. It belongs to one goroutine.
type Writer func(dst []byte, v *vec.Vector, row int) []byte

// Text returns the writer that CAST to STRING uses for a type.
func (o Options) Text(t types.Type) Writer {
	switch {
	case t.Kind == types.KindBoolean:
		words := [2]string{o.keyword("FALSE", "false"), o.keyword("TRUE", "true")}
		return integerWriter(func(dst []byte, bit int64) []byte { return append(dst, words[bit]...) })
	case t.Kind == types.KindDecimal:
		return func(dst []byte, v *vec.Vector, row int) []byte { return decimal.Append(dst, v.Decimal(row), t.Scale) }
	case t.Kind == types.KindFloat:
		return func(dst []byte, v *vec.Vector, row int) []byte { return javatext.AppendFloat(dst, v.Floats[row]) }
	case t.Kind == types.KindDouble:
		return func(dst []byte, v *vec.Vector, row int) []byte { return javatext.AppendDouble(dst, v.Floats[row]) }
	case t.IsDatetime(), t.IsInterval():
		return o.temporalWriter(t)
	case t.IsBinary() && o.Display:
		return func(dst []byte, v *vec.Vector, row int) []byte {
			return append(hex.AppendEncode(append(dst, "x'"...), v.Bytes(row)), '\'')
		}
	case t.IsBinary():
		return func(dst []byte, v *vec.Vector, row int) []byte { return javatext.AppendValidUTF8(dst, v.Text(row)) }
	case t.IsCollection():
		return o.collectionWriter(t)
	case t.IsComposite():
		return o.compositeWriter(t)
	case t.Kind == types.KindBitmap:
		return func(dst []byte, v *vec.Vector, row int) []byte { return bitmap.AppendText(dst, v.Bytes(row)) }
	case vec.LayoutOf(t) == vec.LayoutBytes:
		return func(dst []byte, v *vec.Vector, row int) []byte { return append(dst, v.Bytes(row)...) }
	}
	return integerWriter(func(dst []byte, n int64) []byte { return strconv.AppendInt(dst, n, 10) })
}

func integerWriter(write func(dst []byte, n int64) []byte) Writer {
	return func(dst []byte, v *vec.Vector, row int) []byte { return write(dst, v.Ints[row]) }
}

func (o Options) keyword(current, legacy string) string {
	if o.Legacy {
		return legacy
	}
	return current
}

func (o Options) temporalWriter(t types.Type) Writer {
	zone := datetime.NewZone(nil)
	switch t.Kind {
	case types.KindDate:
		return integerWriter(datetime.AppendDate)
	case types.KindTime:
		digits := min(t.Precision, types.FinestTime(o.Flink))
		if o.Display {
			digits = t.Precision
		}
		return integerWriter(func(dst []byte, millis int64) []byte {
			dst = datetime.AppendTime(dst, millis, digits)
			// A cast drops the last zeros of a fraction, but for its first digit.
			for kept := digits; !o.Display && kept > 1 && dst[len(dst)-1] == '0'; kept-- {
				dst = dst[:len(dst)-1]
			}
			return dst
		})
	case types.KindIntervalYearMonth:
		return integerWriter(datetime.AppendYearMonth)
	case types.KindIntervalDayTime:
		return integerWriter(datetime.AppendDayTime)
	case types.KindTimestampLTZ:
		zone = datetime.NewZone(o.Zone)
	}
	return func(dst []byte, v *vec.Vector, row int) []byte {
		millis, nanos := v.Timestamp(row)
		return datetime.AppendTimestamp(dst, zone.ToLocal(millis), nanos, t.Precision)
	}
}

// partWriter is Text for a value that may be NULL.
func (o Options) partWriter(t types.Type) Writer {
	write, null := o.Text(t), o.keyword("NULL", "null")
	return func(dst []byte, v *vec.Vector, row int) []byte {
		if v.IsNull(row) {
			return append(dst, null...)
		}
		return write(dst, v, row)
	}
}

func (o Options) collectionWriter(t types.Type) Writer {
	brackets, element, value := "[]", o.partWriter(t.Element()), Writer(nil)
	if t.Kind != types.KindArray {
		brackets, value = "{}", o.partWriter(t.MapValue())
	}
	return func(dst []byte, v *vec.Vector, row int) []byte {
		dst = append(dst, brackets[0])
		start, end := v.List(row)
		for i := start; i < end; i++ {
			if i > start {
				dst = append(dst, ", "...)
			}
			if dst = element(dst, v.Children[0], i); value != nil {
				dst = value(append(dst, '='), v.Children[1], i)
			}
		}
		return append(dst, brackets[1])
	}
}

func (o Options) compositeWriter(t types.Type) Writer {
	labels, writers := make([]string, len(t.Fields)), make([]Writer, len(t.Fields))
	for i, field := range t.Fields {
		if writers[i] = o.partWriter(field.Type); i > 0 {
			labels[i] = o.keyword(", ", ",")
		}
		if t.Kind == types.KindStructured {
			labels[i] += field.Name + "="
		}
	}
	return func(dst []byte, v *vec.Vector, row int) []byte {
		dst = append(dst, '(')
		for i, write := range writers {
			dst = write(append(dst, labels[i]...), v.Children[i], row)
		}
		return append(dst, ')')
	}
}

func (o Options) toText(from, to types.Type) Converter {
	write := o.Text(from)
	fitted := !o.KeepLength && to.Precision != types.MaxLength
	return func(out *vec.Vector, row int, in *vec.Vector, inRow int) bool {
		data := write(out.Data, in, inRow)
		if fitted {
			data = fitCharacters(data, len(out.Data), to)
		}
		out.SetAppended(row, data)
		return true
	}
}

// fitCharacters cuts the text that starts at an offset of data to a type's length, and pads a CHAR.
func fitCharacters(data []byte, at int, t types.Type) []byte {
	missing := t.Precision
	for ; missing > 0 && at < len(data); missing-- {
		_, size := utf8.DecodeRune(data[at:])
		at += size
	}
	for data = data[:at]; missing > 0 && t.Kind == types.KindChar; missing-- {
		data = append(data, ' ')
	}
	return data
}

func (o Options) toBinary(to types.Type) Converter {
	return func(out *vec.Vector, row int, in *vec.Vector, inRow int) bool {
		value, padding := in.Bytes(inRow), 0
		if !o.KeepLength {
			if value = value[:min(len(value), to.Precision)]; to.Kind == types.KindBinary {
				padding = to.Precision - len(value)
			}
		}
		out.SetAppended(row, append(append(out.Data, value...), make([]byte, padding)...))
		return true
	}
}
