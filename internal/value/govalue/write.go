package govalue

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// Values are Go values of one type that lie evenly apart.
type Values struct {
	first         unsafe.Pointer
	count, stride int
}

// One takes the address of a single value.
func One(value unsafe.Pointer) Values { return Values{value, 1, 0} }

// Each takes the elements of a slice.
func Each[T any](slice []T) Values {
	return Values{unsafe.Pointer(unsafe.SliceData(slice)), len(slice), int(unsafe.Sizeof(slice[0]))}
}

func (src Values) at(i int) unsafe.Pointer { return unsafe.Add(src.first, i*src.stride) }

// Writer copies Go values into the unwritten rows from first on. It belongs to one goroutine.
type Writer func(v *vec.Vector, first int, src Values) error

// RowWriter is a Writer of whole rows.
type RowWriter func(columns []*vec.Vector, first int, src Values) error

// oneByOne makes a Writer or a RowWriter of a function for one value.
func oneByOne[V any](write func(v V, row int, src unsafe.Pointer) error) func(V, int, Values) error {
	return func(v V, first int, src Values) error {
		for i := range src.count {
			if err := write(v, first+i, src.at(i)); err != nil {
				return err
			}
		}
		return nil
	}
}

// NewRowWriter is the reverse of NewRowReader.
func NewRowWriter(columns []types.Field, t reflect.Type) (RowWriter, error) {
	places, err := cells(columns, t)
	if err != nil {
		return nil, err
	}
	writers := make([]Writer, len(columns))
	for i, column := range columns {
		if writers[i], err = NewWriter(column.Type, places[i].Type); err != nil {
			return nil, inColumn(column, err)
		}
	}
	writeColumns := func(vectors []*vec.Vector, first int, src Values) error {
		for i, write := range writers {
			if err := write(vectors[i], first, Values{unsafe.Add(src.first, places[i].offset), src.count, src.stride}); err != nil {
				return inColumn(columns[i], err)
			}
		}
		return nil
	}
	if t != listType {
		return writeColumns, nil
	}
	return oneByOne(func(vectors []*vec.Vector, row int, src unsafe.Pointer) error {
		list := *(*[]any)(src)
		if len(list) != len(columns) {
			return fmt.Errorf("a row has %d values for %d columns", len(list), len(columns))
		}
		return writeColumns(vectors, row, One(Each(list).first))
	}), nil
}

// NewWriter returns the writer of a Go type as a SQL type. A nil slice or map is an empty one.
func NewWriter(sql types.Type, t reflect.Type) (Writer, error) {
	switch {
	case t.Kind() == reflect.Pointer:
		write, err := NewWriter(sql, t.Elem())
		notNull := sql.NotNull
		return oneByOne(func(v *vec.Vector, row int, src unsafe.Pointer) error {
			if target := *(*unsafe.Pointer)(src); target != nil {
				return write(v, row, One(target))
			}
			return writeNull(v, row, notNull)
		}), err
	case isAny(t):
		return dynamicWriter(sql), nil
	case sql.IsComposite():
		write, err := NewRowWriter(sql.Fields, t)
		return func(v *vec.Vector, first int, src Values) error { return write(v.Children, first, src) }, err
	case !fits(sql, t):
		return nil, mismatch(sql, t)
	case sql.Kind == types.KindArray:
		return arrayWriter(sql, t)
	case sql.IsCollection():
		return mapWriter(sql, t)
	}
	return simpleWriter(sql, t), nil
}

func writeNull(v *vec.Vector, row int, notNull bool) error {
	if notNull {
		return errors.New("the value is nil, and its type is NOT NULL")
	}
	v.SetNull(row)
	return nil
}

// valueWriter is a Writer of values that have no address. It copies each into a variable of its own.
type valueWriter struct {
	variable reflect.Value
	address  unsafe.Pointer
	write    Writer
}

func newValueWriter(sql types.Type, t reflect.Type) (*valueWriter, error) {
	write, err := NewWriter(sql, t)
	variable := reflect.New(t)
	return &valueWriter{variable.Elem(), variable.UnsafePointer(), write}, err
}

func (w *valueWriter) writeValue(v *vec.Vector, row int, value reflect.Value) error {
	w.variable.Set(value)
	return w.write(v, row, One(w.address))
}

func dynamicWriter(sql types.Type) Writer {
	var lastType reflect.Type
	var last *valueWriter
	byType := map[reflect.Type]*valueWriter{}
	return oneByOne(func(v *vec.Vector, row int, src unsafe.Pointer) (err error) {
		value := *(*any)(src)
		if value == nil {
			return writeNull(v, row, sql.NotNull)
		}
		if t := reflect.TypeOf(value); t != lastType {
			known := byType[t]
			if known == nil {
				if known, err = newValueWriter(sql, t); err != nil {
					return err
				}
			}
			lastType, last, byType[t] = t, known, known
		}
		return last.writeValue(v, row, reflect.ValueOf(value))
	})
}

func arrayWriter(sql types.Type, t reflect.Type) (Writer, error) {
	write, err := NewWriter(sql.Element(), t.Elem())
	size := int(t.Elem().Size())
	return oneByOne(func(v *vec.Vector, row int, src unsafe.Pointer) error {
		list, elements := Each(*(*[]byte)(src)), v.Children[0]
		start := elements.Len()
		elements.Extend(start + list.count)
		if v.EndList(row, start); list.count == 0 {
			return nil
		}
		return write(elements, start, Values{list.first, list.count, size})
	}), err
}

func mapWriter(sql types.Type, t reflect.Type) (Writer, error) {
	key, keyErr := newValueWriter(sql.Element(), t.Key())
	value, valueErr := newValueWriter(sql.MapValue(), t.Elem())
	return oneByOne(func(v *vec.Vector, row int, src unsafe.Pointer) error {
		keys, values := v.Children[0], v.Children[1]
		start := keys.Len()
		for _, entry := range sortedEntries(reflect.NewAt(t, src).Elem()) {
			if err := errors.Join(key.writeValue(keys, keys.Grow(), entry.key), value.writeValue(values, values.Grow(), entry.value)); err != nil {
				return err
			}
		}
		v.EndList(row, start)
		return nil
	}), errors.Join(keyErr, valueErr)
}

type entry struct {
	order      string
	key, value reflect.Value
}

// sortedEntries gives equal maps one order, so that a retraction matches the row that it takes back.
func sortedEntries(m reflect.Value) []entry {
	entries := make([]entry, 0, m.Len())
	for key, value := range m.Seq2() {
		entries = append(entries, entry{fmt.Sprint(reflect.Indirect(key)), key, value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.order, b.order) })
	return entries
}
