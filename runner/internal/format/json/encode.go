package json

import (
	"math"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/internal/value/jsonpath"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/format/scalar"
)

func encoding(spec format.EncodeSpec) format.Encoding {
	e := newEncoder(spec)
	return format.Encoding{NewEncoder: func() format.Encoder { return new(e).encode }}
}

// RowEncoder returns an encoder of rows as objects.
func RowEncoder(spec format.EncodeSpec) format.Encoder { return encoding(spec).NewEncoder() }

func newEncoder(spec format.EncodeSpec) encoder {
	options := spec.Options
	return encoder{
		record: newShape(spec.Columns),
		style: scalar.Writer{Style: scalar.Style{
			ISOTimestamps: ReadSettings(options).ISOTimestamps,
			PlainDecimals: specs.JSONPlainDecimals.Get(options),
		}},
		omitNulls:      specs.JSONOmitNulls.Get(options),
		nullKeyMode:    specs.JSONNullKeys.Get(options),
		nullKeyLiteral: specs.JSONNullKeyLiteral.Get(options),
		nullKeyOption:  specs.JSONNullKeys.In(options),
	}
}

func (e *encoder) encode(dst []byte, columns []*vec.Vector, row int, _ types.RowKind) ([]byte, error) {
	return e.appendRow(dst, e.record, columns, row)
}

type encoder struct {
	record                                     shape
	style                                      scalar.Writer
	omitNulls                                  bool
	nullKeyMode, nullKeyLiteral, nullKeyOption string
}

// shape holds the keys of a ROW, already spelt, and of the rows within it.
type shape []struct {
	key    []byte
	fields shape
}

func newShape(fields []types.Field) shape {
	s := make(shape, len(fields))
	for i, field := range fields {
		s[i].key, s[i].fields = append(jsonpath.AppendQuoted(make([]byte, 0, format.Padding), []byte(field.Name)), ':'), newShape(field.Type.Fields)
	}
	return s
}

func (e *encoder) appendRow(dst []byte, s shape, fields []*vec.Vector, row int) (_ []byte, err error) {
	dst = append(dst, '{')
	for i, field := range fields {
		if e.omitNulls && field.IsNull(row) {
			continue
		}
		if dst, err = e.appendValue(format.AppendPadded(dst, s[i].key), s[i].fields, field, row); err != nil {
			return dst, err
		}
		dst = append(dst, ',')
	}
	return closeWith(dst, '}'), nil
}

// closeWith ends a list whose every item was followed by a comma.
func closeWith(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}

func (e *encoder) appendValue(dst []byte, s shape, v *vec.Vector, row int) ([]byte, error) {
	if v.IsNull(row) {
		return append(dst, "null"...), nil
	}
	switch v.Type.Kind {
	case types.KindChar, types.KindVarChar:
		return jsonpath.AppendQuoted(dst, v.Bytes(row)), nil
	case types.KindVariant:
		return append(dst, v.Bytes(row)...), nil
	case types.KindRow, types.KindStructured:
		return e.appendRow(dst, s, v.Children, row)
	case types.KindArray, types.KindMultiset, types.KindMap:
		return e.appendCollection(dst, s, v, row)
	case types.KindFloat, types.KindDouble:
		if !math.IsNaN(v.Floats[row]) && !math.IsInf(v.Floats[row], 0) {
			break
		}
		fallthrough
	case types.KindBinary, types.KindVarBinary, types.KindDate, types.KindTime, types.KindTimestamp, types.KindTimestampLTZ:
		return append(e.style.Append(append(dst, '"'), v, row), '"'), nil
	}
	return e.style.Style.Append(dst, v, row), nil
}

func (e *encoder) appendCollection(dst []byte, s shape, v *vec.Vector, row int) (_ []byte, err error) {
	brackets, isMap := "[]", v.Type.Kind != types.KindArray
	if isMap {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	start, end := v.List(row)
	for at := start; at < end; at++ {
		switch keys := v.Children[0]; {
		case !isMap:
		case !keys.IsNull(at):
			dst = append(jsonpath.AppendQuoted(dst, keys.Bytes(at)), ':')
		case e.nullKeyMode == specs.LiteralNullKeys:
			dst = append(jsonpath.AppendQuoted(dst, []byte(e.nullKeyLiteral)), ':')
		case e.nullKeyMode == specs.DropNullKeys:
			continue
		default:
			return dst, format.Problemf("a map has a NULL key, which JSON cannot hold").
				WithHelp("set '%s' to DROP or LITERAL", e.nullKeyOption)
		}
		if dst, err = e.appendValue(dst, s[len(s)-1].fields, v.Children[len(v.Children)-1], at); err != nil {
			return dst, err
		}
		dst = append(dst, ',')
	}
	return closeWith(dst, brackets[1]), nil
}
