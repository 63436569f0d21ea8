package serializer

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/savepoint/binaryrow"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// Encoder writes a row of a vector, which is not NULL, as Decode reads it.
type Encoder func(out *wire.Writer, in *vec.Vector, row int)

// NewEncoder returns one for vectors of a type, where the serializer is one that a Dialect made, without a TTL. use is that of its rows.
func (s *Serializer) NewEncoder(t types.Type, use binaryrow.Use) Encoder {
	if s.holdsLinkedList {
		return s.unpackedEncoder(t, use)
	}
	switch s.Class {
	case ExternalClass:
		return s.Parts[0].NewEncoder(t, use)
	case TupleClass, ListClass, SortedMapClass:
		return s.compositeEncoder(t, use)
	}
	values := binaryrow.NewEncoder(t)
	values.Use = use
	var v binaryrow.Value
	return func(out *wire.Writer, in *vec.Vector, row int) {
		values.Encode(in, row, &v)
		s.write(out, &v)
	}
}

func (s *Serializer) write(out *wire.Writer, v *binaryrow.Value) {
	switch s.Class {
	case booleanClass, byteClass:
		out.Raw(byte(v.Int))
	case shortClass:
		out.Short(int(v.Int))
	case intClass, floatClass:
		out.Int(int(v.Int))
	case longClass, doubleClass:
		out.Long(v.Int)
	case decimalClass:
		if digits, size := binaryrow.ShortestDigits(v.Digits); s.Type.Precision > binaryrow.MaxCompactDigits {
			out.Bytes(digits[:size])
		} else {
			out.Long(v.Digits.Int64())
		}
	case timestampClass:
		if out.Long(v.Int); s.Type.Precision > binaryrow.MaxCompactFraction {
			out.Int(int(v.Nanos))
		}
	default:
		out.Bytes(v.Bytes)
	}
}

func (s *Serializer) compositeEncoder(t types.Type, use binaryrow.Use) Encoder {
	var parts []Encoder
	for i, part := range s.Parts {
		parts = append(parts, part.NewEncoder(t.Fields[i].Type, use))
	}
	return func(out *wire.Writer, in *vec.Vector, row int) {
		start, end := row, row+1
		if s.Class != TupleClass {
			start, end = in.List(row)
			out.Int(end - start)
		}
		for element := start; element < end; element++ {
			for i, encode := range parts {
				if i == 1 && s.Class == SortedMapClass {
					out.Bool(false)
				}
				encode(out, in.Children[i], element)
			}
		}
	}
}
