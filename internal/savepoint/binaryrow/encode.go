package binaryrow

import (
	"encoding/binary"
	"math"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// Encoder turns the rows of vectors of one type into values.
type Encoder struct {
	// Use is that of the outermost row.
	Use Use

	parts  []*Encoder
	fields []types.Type
	values []Value
	nested []byte
}

// NewEncoder returns an encoder for a type.
func NewEncoder(t types.Type) *Encoder { return encoderOf(vec.New(t)) }

func encoderOf(v *vec.Vector) *Encoder {
	e := &Encoder{values: make([]Value, len(v.Children))}
	for _, child := range v.Children {
		e.parts, e.fields = append(e.parts, encoderOf(child)), append(e.fields, child.Type)
	}
	return e
}

// Placeholder stands, in a row of accumulators, for a map or a list which is a state of its own.
var Placeholder = []byte{0}

// Java has one NaN of each size, and compares keys by their bytes.
const floatNaN, doubleNaN = 0x7fc00000, 0x7ff8000000000000

// Encode is the reverse of Decode. The value's bytes are valid until the next call.
func (e *Encoder) Encode(in *vec.Vector, row int, v *Value) {
	*v = Value{}
	switch t := &in.Type; {
	case t.Kind == types.KindRaw:
		v.Bytes = Placeholder
	case in.IsNull(row):
		v.Null = true
	case t.Kind == types.KindDecimal:
		v.Digits = in.Decimal(row)
	case in.Layout == vec.LayoutInt:
		v.Int = in.Ints[row]
	case in.Layout == vec.LayoutWide:
		v.Int, v.Nanos = in.Timestamp(row)
	case in.Layout == vec.LayoutBytes:
		v.Bytes = in.Bytes(row)
	case t.Kind == types.KindFloat:
		if v.Int = floatNaN; !math.IsNaN(in.Floats[row]) {
			v.Int = int64(math.Float32bits(float32(in.Floats[row])))
		}
	case t.Kind == types.KindDouble:
		if v.Int = doubleNaN; !math.IsNaN(in.Floats[row]) {
			v.Int = int64(math.Float64bits(in.Floats[row]))
		}
	case in.Layout == vec.LayoutStruct:
		for i, part := range e.parts {
			part.Encode(in.Children[i], row, &e.values[i])
		}
		e.nested = Append(e.nested[:0], types.Insert, e.fields, e.values, e.Use)
		v.Bytes = e.nested
	default:
		v.Bytes = e.encodeCollection(in, row)
	}
}

func (e *Encoder) encodeCollection(in *vec.Vector, row int) []byte {
	start, end := in.List(row)
	elementsOf := func(part int) func(int, *Value) {
		return func(i int, v *Value) { e.parts[part].Encode(in.Children[part], start+i, v) }
	}
	if len(e.parts) == 1 {
		e.nested = AppendArray(e.nested[:0], &e.fields[0], end-start, elementsOf(0))
		return e.nested
	}
	e.nested = AppendArray(append(e.nested[:0], 0, 0, 0, 0), &e.fields[0], end-start, elementsOf(0))
	binary.LittleEndian.PutUint32(e.nested, uint32(len(e.nested)-4))
	e.nested = AppendArray(e.nested, &e.fields[1], end-start, elementsOf(1))
	return e.nested
}
