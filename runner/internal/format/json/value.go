package json

import (
	"bytes"
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/javatext"
	"github.com/fsqlc/fsqlc/internal/value/jsonpath"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/format/scalar"
)

// Value reads JSON values into one vector.
type Value struct {
	method method
	// limit is the largest integer part that the vector takes, and scale the digits that it keeps after the point.
	limit  int64
	scale  int
	vector *vec.Vector
	nulls  *[]uint64
	minute scalar.Minute
	// object reads a ROW, and element the elements of an array or the values of a map.
	object   *object
	element  *Value
	byFormat func(i int) int
	// name is the path from the table's column, for messages.
	name string
}

type method uint8

const (
	skipValue method = iota
	// readExact is for an integer, and a DECIMAL that fits one.
	readExact
	readString
	// readMillis is for a TIMESTAMP up to precision 3, and readTimestamp for all others.
	readMillis
	readTimestamp
	// readNumber is for any other number.
	readNumber
	readScalar
	readVariant
	readRow
	readArray
	readMap
	readByFormat
)

func skipped() Value { return Value{method: skipValue, limit: math.MaxInt64} }

// NewValue returns a reader of as much of a vector's values as is needed.
func NewValue(name string, v *vec.Vector, need format.Need) *Value {
	value := skipped()
	value.name, value.vector, value.nulls = name, v, v.NullBits()
	limit, scale, isExact := scalar.ExactLimits(v)
	switch t := v.Type; {
	case need.Unread:
	case isExact:
		value.method, value.limit, value.scale = readExact, limit, scale
	case t.IsNumeric():
		value.method = readNumber
	case t.IsText():
		value.method = readString
	case t.Kind == types.KindTimestamp && v.Layout == vec.LayoutInt:
		value.method = readMillis
	case t.IsTimestamp():
		value.method = readTimestamp
	case t.Kind == types.KindVariant:
		value.method = readVariant
	case t.IsComposite():
		value.method, value.object = readRow, rowObject(name+".", t.Fields, v.Children, need)
	case t.Kind == types.KindArray:
		value.method, value.element = readArray, NewValue(name, v.Children[0], format.Need{})
	case t.IsCollection():
		value.method, value.element = readMap, NewValue(name, v.Children[1], format.Need{})
	default:
		value.method = readScalar
	}
	return &value
}

func rowObject(prefix string, fields []types.Field, vectors []*vec.Vector, need format.Need) *object {
	o := newObject()
	for i, field := range fields {
		m := o.newMember(field.Name, *NewValue(prefix+field.Name, vectors[i], need.Field(i)))
		o.members[field.Name] = m
		if m.method != skipValue {
			o.fields = append(o.fields, m)
		}
	}
	return o
}

// Read reads the value at i into a row, in place of what it held, and returns the end as Skip does.
func (p *Parser) Read(v *Value, row, i int) int {
	if v.method == skipValue {
		return p.Skip(i)
	}
	if !v.vector.IsNull(row) {
		v.vector.SetNull(row)
	}
	if v.method == readExact || v.method == readNumber {
		if size := scalar.SetPlainNumber(v.vector, row, p.data[i:p.end]); size > 0 {
			if p.isWholeNumber(i, i+size) {
				return i + size
			}
			v.vector.SetNull(row)
		}
	}
	switch c := p.data[i]; {
	case v.method == readRow && c == '{':
		v.vector.ClearNull(row)
		return p.readObject(v.object, row, i)
	case v.method == readString && c == '"':
		return p.readString(v.vector, row, i)
	case c == 'n':
		return p.scanWord(i, "null")
	case v.method == readArray && c == '[':
		return p.readArray(v, row, i)
	case v.method == readMap && c == '{':
		return p.readMap(v, row, i)
	case v.method == readVariant, v.method == readString && (c == '{' || c == '['):
		return p.readAsJSON(v, row, i)
	}
	text, end := p.Text(i)
	if end < 0 {
		return failed
	}
	var problem *format.DataError
	if v.method >= readRow {
		problem = format.Problemf("%s is not a valid %s", format.Quote(p.data[i:end]), v.vector.Type.Kind)
	} else {
		problem = p.scalars.Set(v.vector, row, text)
	}
	if problem != nil && !p.IgnoreErrors {
		return p.fail(problem.In(v.name))
	}
	return end
}

func (p *Parser) readArray(v *Value, row, i int) int {
	first := v.element.vector.Len()
	end := p.Elements(i, func(element int) int { return p.Read(v.element, format.AddElement(v.vector), element) })
	v.vector.EndList(row, first)
	v.vector.ClearNull(row)
	return end
}

// linearKeys is the size up to which a map is searched for a repeated key without a hash table.
const linearKeys = 32

func (p *Parser) readMap(v *Value, row, i int) int {
	keys := v.vector.Children[0]
	first := keys.Len()
	var positions map[string]int
	find := func(key []byte) int {
		for at := first; at < min(keys.Len(), first+linearKeys); at++ {
			if span := keys.Spans[at]; bytes.Equal(p.rows.Data[span.Start:span.Start+span.Len], key) {
				return at
			}
		}
		if at, ok := positions[string(key)]; ok {
			return at
		}
		at := format.AddElement(v.vector)
		p.rows.SetAppended(keys, at, append(p.rows.Data, key...))
		if at >= first+linearKeys {
			if positions == nil {
				positions = map[string]int{}
			}
			positions[string(key)] = at
		}
		return at
	}
	end := p.Members(i, func(key []byte, value int) int { return p.Read(v.element, find(key), value) })
	v.vector.EndList(row, first)
	v.vector.ClearNull(row)
	return end
}

// readAsJSON keeps a value as JSON text, respelt as Flink does: no spaces, and fractions as Java's doubles.
func (p *Parser) readAsJSON(v *Value, row, i int) int {
	end := p.Skip(i)
	if end < 0 {
		return failed
	}
	text := slices.Grow(p.rows.Data, end-i)
	for i < end {
		next := i + 1
		switch c := p.data[i]; {
		case c == '"':
			var content []byte
			content, next = p.Text(i)
			text = jsonpath.AppendQuoted(text, content)
		case c == '-' || isDigit(c):
			next = p.scanNumber(i)
			text = appendNumber(text, p.data[i:next])
		case !isSpace(c):
			text = append(text, c)
		}
		i = next
	}
	p.rows.SetAppended(v.vector, row, text)
	return end
}

// exactDigits is the length up to which a number survives the trip through a double.
const exactDigits = 17

func appendNumber(dst, number []byte) []byte {
	if bytes.ContainsAny(number, ".eE") && len(number) <= exactDigits {
		if x, _ := javatext.ParseFloat(string(number), 64); !math.IsInf(x, 0) {
			return javatext.AppendDouble(dst, x)
		}
	}
	return append(dst, number...)
}
