package serializer

import (
	"math"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/savepoint/binaryrow"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// A linked list is a RAW field of a row of accumulators. Its bytes are its length, a null bit for each element, and the other elements.

func newLinkedList(element *Serializer) *Serializer {
	s := newComposite(linkedListClass, 3, element)
	s.extended = true
	(*wire.Writer)(&s.own).Bool(s.extended)
	return s
}

func (s *Serializer) decodeLinkedList(in *wire.Reader, out *vec.Vector, row int) {
	length := in.Int() & math.MaxInt32
	var nulls []byte
	if s.extended {
		nulls = in.Take((length + 7) / 8)
	}
	decodeList(length, out, row, func(i, at int) {
		if s.extended && nulls[i/8]<<(i%8)&0x80 != 0 {
			out.Children[0].SetNull(at)
		} else {
			s.Parts[0].Decode(in, out.Children[0], at)
		}
	})
}

// decodeUnpacked reads the bytes of a value that holdsLinkedList. Each list becomes an array where the vector has one for it.
func (s *Serializer) decodeUnpacked(data wire.Reader, out *vec.Vector, row int) {
	switch {
	case s.Class == RowClass:
		fields := binaryrow.Open(data, len(out.Children))
		for i, child := range out.Children {
			var v binaryrow.Value
			if fields.Field(i, &s.Fields[i].Type, &v); s.Fields[i].nested.holdsLinkedList && !v.Null {
				s.Fields[i].nested.decodeUnpacked(v.Bytes, child, row)
			} else {
				binaryrow.Decode(&v, child, row)
			}
		}
	case out.Layout == vec.LayoutList:
		s.Parts[0].decodeLinkedList(&data, out, row)
		data.End("a list")
	default:
		out.SetBytes(row, data)
	}
}

// unpackedEncoder is the reverse of decodeUnpacked, for vectors with arrays. It writes the length first.
func (s *Serializer) unpackedEncoder(t types.Type, use binaryrow.Use) Encoder {
	if s.Class != RowClass {
		return linkedListEncoder(s.Parts[0].Parts[0].NewEncoder(t.Element(), binaryrow.AsRow))
	}
	var fields []func(*vec.Vector, int, *binaryrow.Value)
	for i, field := range s.Fields {
		fields = append(fields, field.nested.fieldEncoder(t.Fields[i].Type))
	}
	stored, values := types.Schema(s.Type.Fields).Types(), make([]binaryrow.Value, len(fields))
	var encoded []byte
	return func(out *wire.Writer, in *vec.Vector, row int) {
		for i, encode := range fields {
			encode(in.Children[i], row, &values[i])
		}
		encoded = binaryrow.Append(encoded[:0], types.Insert, stored, values, use)
		out.Bytes(encoded)
	}
}

func (s *Serializer) fieldEncoder(t types.Type) func(*vec.Vector, int, *binaryrow.Value) {
	if !s.holdsLinkedList {
		return binaryrow.NewEncoder(t).Encode
	}
	encode := s.unpackedEncoder(t, binaryrow.AsRow)
	var encoded wire.Writer
	return func(in *vec.Vector, row int, v *binaryrow.Value) {
		encoded = encoded[:0]
		encode(&encoded, in, row)
		*v = binaryrow.Value{Bytes: (*wire.Reader)(new(encoded)).Bytes()}
	}
}

func linkedListEncoder(element Encoder) Encoder {
	var list wire.Writer
	return func(out *wire.Writer, in *vec.Vector, row int) {
		start, end := in.List(row)
		list = list[:0]
		list.Int(end - start)
		nulls := len(list)
		list = append(list, make([]byte, (end-start+7)/8)...)
		for i := range end - start {
			if in.Children[0].IsNull(start + i) {
				list[nulls+i/8] |= 0x80 >> (i % 8)
			} else {
				element(&list, in.Children[0], start+i)
			}
		}
		out.Bytes(list)
	}
}
