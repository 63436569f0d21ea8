package serializer

import (
	"strconv"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/savepoint/binaryrow"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// rowOf makes a ROW of names and types in turn.
func rowOf(members ...any) types.Type {
	t := types.Row()
	for i := 0; i < len(members); i += 2 {
		t.Fields = append(t.Fields, types.Field{Name: members[i].(string), Type: members[i+1].(types.Type)})
	}
	return t
}

// setParts also works out the type of the values.
func (s *Serializer) setParts(parts []*Serializer) {
	if len(parts) == 0 {
		wire.Fail("a serializer has no parts")
	}
	s.Parts = parts
	first, last := parts[0].Type, parts[len(parts)-1].Type
	switch s.Class {
	case ListClass, linkedListClass:
		s.Type = types.Array(first)
	case MapClass, SortedMapClass:
		s.Type = types.Map(first, last)
	case TupleClass:
		s.Type = types.Row()
		for i, part := range parts {
			s.Type.Fields = append(s.Type.Fields, types.Field{Name: "f" + strconv.Itoa(i), Type: part.Type})
		}
	case TTLClass:
		if parts[0].Class != longClass {
			wire.Fail("a time of last access is no long")
		}
		s.Type = rowOf("last_access", types.TimestampLTZ(3), "value", last)
	case lockableClass:
		s.Type = rowOf("locks", types.Int, "value", first)
	case ExternalClass:
		// The declared type says more than the serializer's, as of a DATE that is stored as an int.
		if stored := scalars[s.Type.Kind].snapshot; stored != parts[0].Class || s.Type.Precision != first.Precision && first.Kind != types.KindVarChar && stored != intClass {
			s.Type = first
		}
	case TimerClass, rawClass:
		s.Type, s.holdsLinkedList = Opaque, s.Class == rawClass && parts[0].Class == linkedListClass
	default:
		s.Type = patternTypes[s.Class]
	}
}

// Decode reads a value into an unwritten row of a vector of the serializer's Type, in which an array may stand for a linked list.
func (s *Serializer) Decode(in *wire.Reader, out *vec.Vector, row int) {
	if s.holdsLinkedList {
		s.decodeUnpacked(in.Bytes(), out, row)
		return
	}
	var v binaryrow.Value
	switch s.Class {
	case booleanClass, byteClass:
		v.Int = int64(int8(in.Byte()))
	case shortClass:
		v.Int = int64(int16(in.Short()))
	case intClass, floatClass:
		v.Int = int64(in.Int())
	case longClass, doubleClass, rowWindowClass:
		v.Int = in.Long()
	case stringClass, bytesClass, rawClass, arrayClass, mapDataClass, RowClass:
		v.Bytes = in.Bytes()
	case VoidClass, nullClass:
		v.Null, v.Bytes = true, in.Take(1)
	case decimalClass:
		if s.Type.Precision > binaryrow.MaxCompactDigits {
			v.Digits = binaryrow.Digits(in.Bytes())
		} else {
			v.Digits = decimal.FromInt64(in.Long())
		}
	case timestampClass:
		if v.Int = in.Long(); s.Type.Precision > binaryrow.MaxCompactFraction {
			v.Nanos = int32(in.Int())
		}
	default:
		s.decodeComposite(in, out, row)
		return
	}
	binaryrow.Decode(&v, out, row)
}

func (s *Serializer) decodeComposite(in *wire.Reader, out *vec.Vector, row int) {
	switch s.Class {
	case ExternalClass:
		s.Parts[0].Decode(in, out, row)
	case timeWindowClass:
		out.Children[0].Ints[row], out.Children[1].Ints[row] = in.Long(), in.Long()
	case TupleClass, TTLClass:
		for i, part := range s.Parts {
			part.Decode(in, out.Children[i], row)
		}
	case lockableClass:
		out.Children[0].Ints[row] = int64(in.Int())
		s.Parts[0].Decode(in, out.Children[1], row)
	case ListClass:
		decodeList(in.Count(), out, row, func(_, at int) { s.Parts[0].Decode(in, out.Children[0], at) })
	case linkedListClass:
		s.decodeLinkedList(in, out, row)
	case MapClass, SortedMapClass:
		decodeList(in.Count(), out, row, func(_, at int) {
			s.Parts[0].Decode(in, out.Children[0], at)
			s.Parts[1].DecodeNullable(in, out.Children[1], at)
		})
	default:
		s.decodePattern(in, out, row)
	}
}

// Skipper returns a function that reads a value, and returns its bytes.
func (s *Serializer) Skipper() func(*wire.Reader) []byte {
	decoded := vec.New(s.Type)
	return func(in *wire.Reader) []byte {
		start := *in
		decoded.Reset(1)
		s.Decode(in, decoded, 0)
		return in.Since(start)
	}
}

// DecodeNullable is Decode for a value after a flag that says whether it is NULL.
func (s *Serializer) DecodeNullable(in *wire.Reader, out *vec.Vector, row int) {
	if in.Bool() {
		out.SetNull(row)
	} else {
		s.Decode(in, out, row)
	}
}

func decodeList(length int, out *vec.Vector, row int, element func(i, at int)) {
	start := out.Children[0].Len()
	for i := range length {
		for _, child := range out.Children {
			child.Grow()
		}
		element(i, start+i)
	}
	out.EndList(row, start)
}
