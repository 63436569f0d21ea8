// Package vec holds rows as columns: typed vectors, and batches of them.
package vec

import (
	"slices"
	"unsafe"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// Layout is how a type's values lie in memory. There are few, so that kernels are few.
type Layout uint8

const (
	// LayoutInt uses Ints: BOOLEAN as 0 or 1, integers, DECIMAL digits up to precision 18, DATE as days,
	// TIME as milliseconds, timestamps up to precision 3 as epoch milliseconds, and intervals as months
	// or milliseconds.
	LayoutInt Layout = iota
	// LayoutFloat uses Floats. A FLOAT is a float32 value, widened.
	LayoutFloat
	// LayoutWide uses Wides: the digits of a larger DECIMAL, or a finer timestamp with its epoch
	// milliseconds in Hi and the nanoseconds within that millisecond in Lo.
	LayoutWide
	// LayoutBytes uses Spans into Data: UTF-8 text, binary strings, symbols, VARIANT as JSON text,
	// and BITMAP in the portable form of Roaring bitmaps.
	LayoutBytes
	// LayoutList uses Spans into Children: an array's elements, a map's keys and values, or a
	// multiset's elements and counts.
	LayoutList
	// LayoutStruct has one child a field, each as long as the vector. Where a row is NULL, so are its fields.
	LayoutStruct
)

// LayoutOf returns the layout of a type.
func LayoutOf(t types.Type) Layout {
	switch {
	case t.IsApproximate():
		return LayoutFloat
	case t.Kind == types.KindDecimal && t.Precision > decimal.MaxCompactPrecision, t.IsTimestamp() && t.Precision > 3:
		return LayoutWide
	case t.IsText(), t.IsBinary(), t.Kind >= types.KindVariant:
		return LayoutBytes
	case t.IsCollection():
		return LayoutList
	case t.IsComposite():
		return LayoutStruct
	}
	return LayoutInt
}

// Span is a run of bytes in Data, or of rows in Children.
type Span struct {
	Start, Len uint32
}

// SpanOf returns the span from start up to end.
func SpanOf(start, end int) Span { return Span{Start: uint32(start), Len: uint32(end - start)} }

// Vector is a column of values of one type.
//
// Fill one by position, with Reset and then a Set for each wanted row in any order, or row by row,
// with Grow and a Set. What a NULL or unwritten row holds is undefined: never read it.
type Vector struct {
	Type   types.Type
	Layout Layout

	Ints     []int64
	Floats   []float64
	Wides    []Int128
	Spans    []Span
	Data     []byte
	Children []*Vector

	length   int
	nulls    []uint64
	anyNull  bool
	ownData  []byte
	borrowed bool
	// elements is room for the rows of Children that are being copied.
	elements []int32
}

// New returns an empty vector.
func New(t types.Type) *Vector {
	v := &Vector{Type: t, Layout: LayoutOf(t)}
	for _, f := range t.Fields {
		v.Children = append(v.Children, New(f.Type))
	}
	if t.Kind == types.KindMultiset {
		v.Children = append(v.Children, New(t.MapValue()))
	}
	return v
}

// Len returns the number of rows.
func (v *Vector) Len() int { return v.length }

// Reset makes the vector n rows long, with none NULL and none written. It keeps its memory.
func (v *Vector) Reset(n int) {
	if n == v.length && !v.anyNull && !v.borrowed && v.Children == nil {
		v.Data = v.Data[:0]
		return
	}
	if v.borrowed {
		v.Data, v.borrowed = v.ownData, false
	}
	v.Data, v.nulls, v.anyNull = v.Data[:0], v.nulls[:0], false
	for _, child := range v.Children {
		child.Reset(0)
	}
	v.Extend(n)
}

// Extend lengthens the vector to n rows.
func (v *Vector) Extend(n int) {
	if v.extendAlone(n); v.Layout == LayoutStruct {
		for _, child := range v.Children {
			child.Extend(n)
		}
	}
}

// extendAlone is Extend without the fields of a struct.
func (v *Vector) extendAlone(n int) {
	v.length = n
	if had := len(v.nulls); had<<6 < n {
		v.nulls = extend(v.nulls, (n+63)>>6)
		clear(v.nulls[had:])
	}
	switch v.Layout {
	case LayoutInt:
		v.Ints = extend(v.Ints, n)
	case LayoutFloat:
		v.Floats = extend(v.Floats, n)
	case LayoutWide:
		v.Wides = extend(v.Wides, n)
	case LayoutBytes, LayoutList:
		v.Spans = extend(v.Spans, n)
	}
}

func extend[T any](s []T, n int) []T {
	if n > cap(s) {
		return doubled(s, n)
	}
	return s[:n]
}

// doubled copies a long vector less often than append would, which grows it by a quarter.
func doubled[T any](s []T, n int) []T {
	return append(make([]T, 0, max(n, 2*cap(s))), s[:cap(s)]...)[:n]
}

// Grow adds one unwritten row and returns its position.
func (v *Vector) Grow() int {
	row := v.length
	switch hasNullBit := row&63 != 0; {
	case hasNullBit && v.Layout == LayoutBytes && row < cap(v.Spans):
		v.Spans, v.length = v.Spans[:row+1], row+1
	case hasNullBit && v.Layout == LayoutInt && row < cap(v.Ints):
		v.Ints, v.length = v.Ints[:row+1], row+1
	default:
		v.Extend(row + 1)
	}
	return row
}

// MayHaveNulls is false where no row is NULL, so that a loop can skip the test.
func (v *Vector) MayHaveNulls() bool { return v.anyNull }

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool { return v.anyNull && v.nulls[row>>6]>>(row&63)&1 != 0 }

// SetNull makes a row NULL. No Set undoes that: only ClearNull does.
func (v *Vector) SetNull(row int) {
	v.nulls[row>>6] |= 1 << (row & 63)
	v.anyNull = true
	if v.Layout == LayoutStruct {
		for _, child := range v.Children {
			child.SetNull(row)
		}
	}
}

// SetAllNull makes every row NULL.
func (v *Vector) SetAllNull() {
	for i := range v.nulls {
		v.nulls[i] = ^uint64(0)
	}
	if tail := v.length & 63; tail != 0 {
		v.nulls[v.length>>6] = 1<<tail - 1
	}
	v.anyNull = true
	if v.Layout == LayoutStruct {
		for _, child := range v.Children {
			child.SetAllNull()
		}
	}
}

// ClearNull makes a row not NULL. The fields of a struct stay as they are.
func (v *Vector) ClearNull(row int) { v.nulls[row>>6] &^= 1 << (row & 63) }

// Bool returns a BOOLEAN.
func (v *Vector) Bool(row int) bool { return v.Ints[row] != 0 }

// SetBool writes a BOOLEAN.
func (v *Vector) SetBool(row int, value bool) {
	var bit int64
	if value {
		bit = 1
	}
	v.Ints[row] = bit
}

// Bytes returns a string's bytes, which are the vector's own and valid until its next Reset.
func (v *Vector) Bytes(row int) []byte {
	s := v.Spans[row]
	return v.Data[s.Start : s.Start+s.Len : s.Start+s.Len]
}

// Text returns a string without copying it. Clone it to keep it past the vector's next Reset.
func (v *Vector) Text(row int) string {
	b := v.Bytes(row)
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// SetBytes writes a copy of a string.
func (v *Vector) SetBytes(row int, value []byte) { v.SetAppended(row, append(v.Data, value...)) }

// SetText writes a copy of a string.
func (v *Vector) SetText(row int, value string) { v.SetAppended(row, append(v.Data, value...)) }

// SetAppended writes a string that was built in place: data is v.Data with the string appended.
func (v *Vector) SetAppended(row int, data []byte) {
	v.Spans[row] = Span{Start: uint32(len(v.Data)), Len: uint32(len(data) - len(v.Data))}
	v.Data = data
}

// Borrow makes Spans point into another's bytes until the next Reset. It never writes to them.
func (v *Vector) Borrow(data []byte) {
	if !v.borrowed {
		v.ownData, v.borrowed = v.Data, true
	}
	v.Data = slices.Clip(data)
}

// Int128 is a two's complement integer, Hi<<64 + Lo: the digits of a DECIMAL, whose scale is in its type.
type Int128 = decimal.Int128

// Decimal returns the digits of a DECIMAL of any precision.
func (v *Vector) Decimal(row int) Int128 {
	if v.Layout == LayoutWide {
		return v.Wides[row]
	}
	return decimal.FromInt64(v.Ints[row])
}

// SetDecimal writes digits that fit the vector's precision.
func (v *Vector) SetDecimal(row int, digits Int128) {
	if v.Layout == LayoutWide {
		v.Wides[row] = digits
	} else {
		v.Ints[row] = digits.Int64()
	}
}

// Timestamp returns epoch milliseconds, and the nanoseconds within that millisecond.
func (v *Vector) Timestamp(row int) (millis int64, nanos int32) {
	if v.Layout == LayoutWide {
		return v.Wides[row].Hi, int32(v.Wides[row].Lo)
	}
	return v.Ints[row], 0
}

// SetTimestamp writes a timestamp. Up to precision 3, nanos is dropped.
func (v *Vector) SetTimestamp(row int, millis int64, nanos int32) {
	if v.Layout == LayoutWide {
		v.Wides[row] = Int128{Hi: millis, Lo: uint64(nanos)}
	} else {
		v.Ints[row] = millis
	}
}

// List returns the rows of Children that a collection holds.
func (v *Vector) List(row int) (start, end int) {
	s := v.Spans[row]
	return int(s.Start), int(s.Start + s.Len)
}

// EndList writes a collection: the rows of Children from start to their present end.
func (v *Vector) EndList(row, start int) {
	v.Spans[row] = Span{Start: uint32(start), Len: uint32(v.Children[0].length - start)}
}
