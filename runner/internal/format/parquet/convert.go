package parquet

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	stored "github.com/parquet-go/parquet-go/encoding"
	annotation "github.com/parquet-go/parquet-go/format"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/format/scalar"
)

// converter writes values[picks[i]] to the row rows[i] of its vector.
type converter func(rows []int32, values *stored.Values, picks []int32) *format.DataError

// annotationOf returns nil for a type that has none.
func annotationOf(stored parquet.Type) any {
	if logical := stored.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// converter returns nil where the vector's type cannot hold the stored values.
func (r *fileReader) converter(from parquet.Type, v *vec.Vector) converter {
	logical := annotationOf(from)
	if _, onlyNulls := logical.(*annotation.NullType); onlyNulls {
		return func([]int32, *stored.Values, []int32) *format.DataError { return nil }
	}
	switch kind, t := from.Kind(), v.Type; {
	case kind == parquet.Int32, kind == parquet.Int64:
		return r.fromIntegers(logical, v)
	case kind == parquet.ByteArray, kind == parquet.FixedLenByteArray:
		return r.fromBytes(logical, v)
	case kind == parquet.Int96 && t.IsTimestamp():
		return func(rows []int32, values *stored.Values, picks []int32) *format.DataError {
			all := values.Int96()
			for i, row := range rows {
				value := all[picks[i]]
				millis, nanos := scalar.SplitUnits(int64(value[1])<<32|int64(value[0]), 1)
				r.setInstant(v, row, (int64(int32(value[2]))-julianDayOf1970)*datetime.MillisPerDay+millis, nanos, r.byFlink)
			}
			return nil
		}
	case kind == parquet.Boolean && t.Kind == types.KindBoolean:
		return func(rows []int32, values *stored.Values, picks []int32) *format.DataError {
			packed := values.Boolean()
			for i, row := range rows {
				v.Ints[row] = int64(packed[picks[i]>>3] >> (picks[i] & 7) & 1)
			}
			return nil
		}
	case kind == parquet.Float && t.IsApproximate():
		return func(rows []int32, values *stored.Values, picks []int32) *format.DataError {
			scatter(v.Floats, rows, values.Float(), picks)
			return nil
		}
	case kind == parquet.Double && t.Kind == types.KindDouble:
		return func(rows []int32, values *stored.Values, picks []int32) *format.DataError {
			scatter(v.Floats, rows, values.Double(), picks)
			return nil
		}
	}
	return nil
}

type number interface {
	int32 | int64 | uint32 | float32 | float64
}

func scatter[To, From number](to []To, rows []int32, from []From, picks []int32) {
	// Rows ascend, so these have no gaps.
	if first := int(rows[0]); int(rows[len(rows)-1])-first == len(rows)-1 {
		to = to[first:][:len(picks)]
		for i, pick := range picks {
			to[i] = To(from[pick])
		}
		return
	}
	for i, pick := range picks[:len(rows)] {
		to[rows[i]] = To(from[pick])
	}
}

// setInstant is also for a TIMESTAMP_LTZ that its writer has moved as if it were a wall clock.
func (r *fileReader) setInstant(v *vec.Vector, row int32, millis int64, nanos int32, moved bool) {
	if v.Type.Kind == types.KindTimestamp || moved {
		millis = r.zone.ToLocal(millis)
	}
	v.SetTimestamp(int(row), millis, nanos)
}

// fromIntegers widens the values, and then gives them their meaning.
func (r *fileReader) fromIntegers(logical any, v *vec.Vector) converter {
	width, _ := logical.(*annotation.IntType)
	unsigned := width != nil && !width.IsSigned
	finish := r.meaningOfIntegers(logical, v)
	if unsigned && finish != nil {
		finish = asUnsigned(finish, v)
	}
	if finish == nil {
		return nil
	}
	var spare []int64
	return func(rows []int32, values *stored.Values, picks []int32) *format.DataError {
		wide := v.Ints
		if v.Layout != vec.LayoutInt {
			spare = slices.Grow(spare[:0], v.Len())
			wide = spare[:v.Len()]
		}
		switch {
		case values.Kind() == stored.Int64:
			scatter(wide, rows, values.Int64(), picks)
		case unsigned:
			scatter(wide, rows, values.Uint32(), picks)
		default:
			scatter(wide, rows, values.Int32(), picks)
		}
		if !finish(rows, wide) {
			return doesNotFit(v)
		}
		return nil
	}
}

// asUnsigned takes values whose top bit is set for large ones, where signed takes the others.
func asUnsigned(signed func([]int32, []int64) bool, v *vec.Vector) func([]int32, []int64) bool {
	return func(rows []int32, wide []int64) bool {
		if !slices.ContainsFunc(rows, func(row int32) bool { return wide[row] < 0 }) {
			return signed(rows, wide)
		}
		for _, row := range rows {
			if value := uint64(wide[row]); v.Type.Kind == types.KindDouble {
				v.Floats[row] = float64(value)
			} else if v.Type.Kind != types.KindDecimal || !setDecimal(v, row, decimal.Int128{Lo: value}, 0) {
				return false
			}
		}
		return true
	}
}

func doesNotFit(v *vec.Vector) *format.DataError {
	return format.Problemf("a number does not fit %s", v.Type.AsNullable()).WithHelp("declare the column with a wider type")
}

// meaningOfIntegers returns a function that makes the vector's values of wide[row], and reports whether all fit.
func (r *fileReader) meaningOfIntegers(logical any, v *vec.Vector) func(rows []int32, wide []int64) bool {
	each := func(set func(row int32, value int64) bool) func([]int32, []int64) bool {
		return func(rows []int32, wide []int64) bool {
			return !slices.ContainsFunc(rows, func(row int32) bool { return !set(row, wide[row]) })
		}
	}
	asTheyAre, t := func([]int32, []int64) bool { return true }, v.Type
	switch logical := logical.(type) {
	case *annotation.DateType:
		if t.Kind == types.KindDate {
			return asTheyAre
		}
	case *annotation.TimeType:
		if unit := logical.Unit.Value.Duration().Nanoseconds(); t.Kind == types.KindTime {
			return each(func(row int32, value int64) bool {
				v.Ints[row], _ = scalar.SplitUnits(value, unit)
				return true
			})
		}
	case *annotation.TimestampType:
		if t.IsTimestamp() {
			return r.timestamps(logical, v)
		}
	case *annotation.DecimalType:
		if t.Kind == types.KindDecimal && t.Scale == int(logical.Scale) && v.Layout == vec.LayoutInt {
			return within(int64(math.Pow10(t.Precision))-1, 0)
		} else if t.Kind == types.KindDecimal {
			return each(func(row int32, value int64) bool {
				return setDecimal(v, row, decimal.FromInt64(value), int(logical.Scale))
			})
		}
	default:
		switch limit := t.Kind.MaxInteger(); {
		case t.Kind == types.KindBigInt:
			return asTheyAre
		case t.IsInteger():
			return within(limit, 1)
		case t.Kind == types.KindDecimal:
			return each(func(row int32, value int64) bool { return setDecimal(v, row, decimal.FromInt64(value), 0) })
		case t.Kind == types.KindDouble:
			return each(func(row int32, value int64) bool {
				v.Floats[row] = float64(value)
				return true
			})
		}
	}
	return nil
}

// within reports whether all values are from -limit-further to limit.
func within(limit, further int64) func([]int32, []int64) bool {
	return func(rows []int32, wide []int64) bool {
		for _, row := range rows {
			if uint64(wide[row]+limit+further) > uint64(2*limit+further) {
				return false
			}
		}
		return true
	}
}

func (r *fileReader) timestamps(logical *annotation.TimestampType, v *vec.Vector) func([]int32, []int64) bool {
	unit := logical.Unit.Value.Duration().Nanoseconds()
	return func(rows []int32, wide []int64) bool {
		for _, row := range rows {
			if millis, nanos := scalar.SplitUnits(wide[row], unit); logical.IsAdjustedToUTC || r.byFlink {
				r.setInstant(v, row, millis, nanos, !logical.IsAdjustedToUTC)
			} else {
				v.SetTimestamp(int(row), millis, nanos)
			}
		}
		return true
	}
}

func setDecimal(v *vec.Vector, row int32, digits decimal.Int128, scale int) bool {
	digits, fits := decimal.Convert(digits, scale, v.Type.Precision, v.Type.Scale)
	v.SetDecimal(int(row), digits)
	return fits
}

// byteArrays gives the values of either kind of byte array.
type byteArrays struct {
	data    []byte
	offsets []uint32
	size    int
}

func newByteArrays(values *stored.Values) (b byteArrays) {
	if values.Kind() == stored.ByteArray {
		b.data, b.offsets = values.ByteArray()
	} else {
		b.data, b.size = values.FixedLenByteArray()
	}
	return b
}

func (b *byteArrays) at(i int32) []byte {
	if b.offsets == nil {
		return b.data[int(i)*b.size:][:b.size]
	}
	return b.data[b.offsets[i]:b.offsets[i+1]]
}

// appendTo appends the picked values to data, and makes each row's span that of its value.
func (b *byteArrays) appendTo(data []byte, spans []vec.Span, rows, picks []int32) []byte {
	if b.offsets != nil && len(b.data) <= len(rows) {
		// One copy of a small dictionary is less work than one of each value.
		for i, row := range rows {
			start := b.offsets[picks[i]]
			spans[row] = vec.Span{Start: uint32(len(data)) + start - b.offsets[0], Len: b.offsets[picks[i]+1] - start}
		}
		return append(data, b.data[b.offsets[0]:b.offsets[len(b.offsets)-1]]...)
	}
	if b.offsets == nil || !consecutive(picks) {
		for i, row := range rows {
			value := b.at(picks[i])
			spans[row] = vec.Span{Start: uint32(len(data)), Len: uint32(len(value))}
			data = append(data, value...)
		}
		return data
	}
	offsets := b.offsets[picks[0]:][:len(rows)+1]
	shift := uint32(len(data)) - offsets[0]
	for i, row := range rows {
		spans[row] = vec.Span{Start: offsets[i] + shift, Len: offsets[i+1] - offsets[i]}
	}
	return append(data, b.data[offsets[0]:offsets[len(rows)]]...)
}

func consecutive(picks []int32) bool {
	for i, pick := range picks {
		if pick != picks[0]+int32(i) {
			return false
		}
	}
	return true
}

func (r *fileReader) fromBytes(logical any, v *vec.Vector) converter {
	digits, isDecimal := logical.(*annotation.DecimalType)
	_, isUUID := logical.(*annotation.UUIDType)
	_, isHalf := logical.(*annotation.Float16Type)
	switch t := v.Type; {
	case isUUID && t.IsText():
		return func(rows []int32, values *stored.Values, picks []int32) *format.DataError {
			all := newByteArrays(values)
			for i, row := range rows {
				r.SetAppended(v, int(row), append(r.Data, uuid.UUID(all.at(picks[i])).String()...))
			}
			return nil
		}
	case isHalf && t.IsApproximate():
		return func(rows []int32, values *stored.Values, picks []int32) *format.DataError {
			all := newByteArrays(values)
			for i, row := range rows {
				v.Floats[row] = fromHalf(binary.LittleEndian.Uint16(all.at(picks[i])))
			}
			return nil
		}
	case isDecimal && t.Kind == types.KindDecimal:
		return func(rows []int32, values *stored.Values, picks []int32) *format.DataError {
			all := newByteArrays(values)
			for i, row := range rows {
				if value, ok := scalar.DecimalFromBytes(all.at(picks[i])); !ok || !setDecimal(v, row, value, int(digits.Scale)) {
					return doesNotFit(v)
				}
			}
			return nil
		}
	case t.IsBinary(), t.IsText() && !isDecimal:
		return func(rows []int32, values *stored.Values, picks []int32) *format.DataError {
			all := newByteArrays(values)
			data := all.appendTo(r.Data, v.Spans, rows, picks)
			added := data[len(r.Data):]
			if r.Data = data; len(data) > math.MaxInt32 {
				return format.Problemf("a thousand rows hold more than 2 GiB of strings")
			} else if t.IsText() && !utf8.Valid(added) {
				return format.Problemf("a value is not UTF-8 text").WithHelp("declare the column as BYTES")
			}
			return nil
		}
	}
	return nil
}

// fromHalf reads a float of 16 bits.
func fromHalf(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}
