package function

import (
	"encoding/base64"
	"math"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/cast"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
	"github.com/fsqlc/fsqlc/internal/value/javatext"
	"github.com/fsqlc/fsqlc/internal/value/jsonpath"
)

// jsonWriter appends a value, which may be NULL, as JSON.
type jsonWriter func(dst []byte, v *vec.Vector, row int) []byte

// jsonStyle is how a version of Flink spells numbers.
type jsonStyle struct{ trimsNumbers bool }

var builtJSONChanges = []Change{{
	Flink: settings.Before22, What: "writes the DECIMAL 2.50 as 2.5, and a large DOUBLE with an exponent",
	Affects: func(args []Argument, _ types.Type) bool {
		return slices.ContainsFunc(args, func(arg Argument) bool { return holdsFractions(arg.Type) })
	},
}}

func holdsFractions(t types.Type) bool {
	return t.IsNumeric() && !t.IsInteger() || slices.ContainsFunc(t.Fields, func(f types.Field) bool { return holdsFractions(f.Type) })
}

func (s jsonStyle) newJSONWriter(t types.Type) (jsonWriter, error) {
	write, err := s.presentJSONWriter(t)
	return func(dst []byte, v *vec.Vector, row int) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		return write(dst, v, row)
	}, err
}

func (s jsonStyle) presentJSONWriter(t types.Type) (jsonWriter, error) {
	switch {
	case t.IsText():
		return func(dst []byte, v *vec.Vector, row int) []byte { return jsonpath.AppendString(dst, v.Text(row)) }, nil
	case t.IsBinary():
		return func(dst []byte, v *vec.Vector, row int) []byte {
			return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.Bytes(row)), '"')
		}, nil
	case t.Kind == types.KindDecimal:
		return func(dst []byte, v *vec.Vector, row int) []byte {
			digits, scale := v.Decimal(row), t.Scale
			if s.trimsNumbers {
				digits, scale = decimal.TrimZeros(digits, scale)
			}
			return decimal.AppendJava(dst, digits, scale)
		}, nil
	case t.IsApproximate():
		return s.appendJSONFloat, nil
	case t.IsTimestamp():
		return func(dst []byte, v *vec.Vector, row int) []byte {
			millis, nanos := v.Timestamp(row)
			if dst = datetime.AppendISOTimestamp(append(dst, '"'), millis, nanos, datetime.Shortest); t.Kind == types.KindTimestampLTZ {
				dst = append(dst, 'Z')
			}
			return append(dst, '"')
		}, nil
	case t.Kind == types.KindArray:
		return s.arrayJSONWriter(t)
	case t.IsComposite():
		return s.rowJSONWriter(t)
	case t.IsCollection() && t.Element().IsText():
		return s.mapJSONWriter(t)
	case t.IsDatetime(), t.IsInterval(), t.IsCollection(), t.Kind == types.KindRaw, t.Kind == types.KindBitmap:
		return nil, refusef("a value of type %s cannot be written as JSON", t.AsNullable()).
			WithHelp("CAST dates, times, intervals and the keys of maps to STRING")
	}
	return jsonWriter(cast.Options{Legacy: true}.Text(t)), nil
}

func (s jsonStyle) appendJSONFloat(dst []byte, v *vec.Vector, row int) []byte {
	x := v.Floats[row]
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(javatext.AppendDouble(append(dst, '"'), x), '"')
	}
	if s.trimsNumbers {
		return javatext.AppendDouble(dst, x)
	}
	var buffer [32]byte
	return jsonpath.AppendNumber(dst, string(javatext.AppendDouble(buffer[:0], x)))
}

func (s jsonStyle) arrayJSONWriter(t types.Type) (jsonWriter, error) {
	write, err := s.newJSONWriter(t.Element())
	return func(dst []byte, v *vec.Vector, row int) []byte {
		dst = append(dst, '[')
		for i, end := v.List(row); i < end; i++ {
			dst = append(write(dst, v.Children[0], i), ',')
		}
		return jsonpath.Close(dst, ']')
	}, err
}

func (s jsonStyle) rowJSONWriter(t types.Type) (_ jsonWriter, err error) {
	members := make([]fixedMember, len(t.Fields))
	for i, field := range t.Fields {
		members[i] = fixedMember{key: field.Name, column: i}
		if members[i].write, err = s.newJSONWriter(field.Type); err != nil {
			return nil, err
		}
	}
	object := newFixedObject(members)
	return func(dst []byte, v *vec.Vector, row int) []byte { return object.append(dst, v.Children, row, false) }, nil
}

// fixedObject writes objects whose keys are known beforehand, as appendJSONObject does.
type fixedObject []fixedMember

type fixedMember struct {
	key    string
	column int
	write  jsonWriter
	// label is the key in quotes, and a colon. repeats says that the next member has it too.
	label   []byte
	repeats bool
}

func newFixedObject(members []fixedMember) fixedObject {
	slices.SortStableFunc(members, func(a, b fixedMember) int { return strings.Compare(a.key, b.key) })
	for i := range members {
		m := &members[i]
		m.label, m.repeats = append(jsonpath.AppendString(nil, m.key), ':'), i+1 < len(members) && members[i+1].key == m.key
	}
	return members
}

func (o fixedObject) append(dst []byte, columns []*vec.Vector, row int, omitsNulls bool) []byte {
	dst = append(dst, '{')
	keyStart := len(dst)
	for i := range o {
		m := &o[i]
		if v := columns[m.column]; !omitsNulls || !v.IsNull(row) {
			dst = append(m.write(append(dst[:keyStart], m.label...), v, row), ',')
		}
		if !m.repeats {
			keyStart = len(dst)
		}
	}
	return jsonpath.Close(dst, '}')
}

func (s jsonStyle) mapJSONWriter(t types.Type) (jsonWriter, error) {
	write, err := s.newJSONWriter(t.MapValue())
	return func(dst []byte, v *vec.Vector, row int) []byte {
		members := make([]jsonMember, 0, fewMembers)
		for i, end := v.List(row); i < end; i++ {
			key := "null"
			if !v.Children[0].IsNull(i) {
				key = v.Children[0].Text(i)
			}
			members = append(members, jsonMember{key, write, v.Children[1], i})
		}
		return appendJSONObject(dst, members)
	}, err
}

type jsonMember struct {
	key    string
	write  jsonWriter
	vector *vec.Vector
	row    int
}

// fewMembers is how many members of an object are gathered on the stack.
const fewMembers = 16

// appendJSONObject sorts the members by key. Of equal keys, the last wins.
func appendJSONObject(dst []byte, members []jsonMember) []byte {
	slices.SortStableFunc(members, func(a, b jsonMember) int { return strings.Compare(a.key, b.key) })
	dst = append(dst, '{')
	for i, m := range members {
		if i+1 == len(members) || members[i+1].key != m.key {
			dst = append(m.write(append(jsonpath.AppendString(dst, m.key), ':'), m.vector, m.row), ',')
		}
	}
	return jsonpath.Close(dst, '}')
}
