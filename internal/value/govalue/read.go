package govalue

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// Reader copies a value to dst, which points to a variable of its Go type. Nothing in that then points into the vector.
type Reader func(dst unsafe.Pointer, v *vec.Vector, row int) error

// RowReader is a Reader of a whole row. It leaves the fields that are no columns as they are.
type RowReader func(dst unsafe.Pointer, columns []*vec.Vector, row int) error

// NewRowReader returns the reader of rows into a struct, a []any or, for one column, the type of its values.
func NewRowReader(columns []types.Field, t reflect.Type) (RowReader, error) {
	places, err := cells(columns, t)
	if err != nil {
		return nil, err
	}
	readers := make([]Reader, len(columns))
	for i, column := range columns {
		if readers[i], err = NewReader(column.Type, places[i].Type); err != nil {
			return nil, inColumn(column, err)
		}
	}
	isList := t == listType
	return func(dst unsafe.Pointer, vectors []*vec.Vector, row int) error {
		if isList {
			list := make([]any, len(columns))
			*(*[]any)(dst), dst = list, unsafe.Pointer(unsafe.SliceData(list))
		}
		for i, read := range readers {
			if err := read(unsafe.Add(dst, places[i].offset), vectors[i], row); err != nil {
				return inColumn(columns[i], err)
			}
		}
		return nil
	}, nil
}

func inColumn(column types.Field, err error) error {
	return fmt.Errorf("column `%s`: %w", column.Name, err)
}

// NewReader returns the reader of a SQL type into a Go type.
func NewReader(sql types.Type, t reflect.Type) (Reader, error) {
	read, err := NewPresentReader(sql, t)
	holdsNull := t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface || t.Kind() == reflect.Slice || t.Kind() == reflect.Map
	return func(dst unsafe.Pointer, v *vec.Vector, row int) error {
		switch {
		case !v.IsNull(row):
			return read(dst, v, row)
		case holdsNull:
			reflect.NewAt(t, dst).Elem().SetZero()
			return nil
		}
		return fmt.Errorf("the Go type %s does not hold NULL; *%[1]s does", t)
	}, err
}

// NewPresentReader is NewReader for values that are not NULL.
func NewPresentReader(sql types.Type, t reflect.Type) (Reader, error) {
	switch {
	case t.Kind() == reflect.Pointer:
		read, err := NewPresentReader(sql, t.Elem())
		return func(dst unsafe.Pointer, v *vec.Vector, row int) error {
			target := reflect.New(t.Elem()).UnsafePointer()
			*(*unsafe.Pointer)(dst) = target
			return read(target, v, row)
		}, err
	case isAny(t) && (sql.IsComposite() || sql.IsCollection()):
		concrete := natural(sql)
		read, err := NewPresentReader(sql, concrete)
		return func(dst unsafe.Pointer, v *vec.Vector, row int) error {
			value := reflect.New(concrete)
			err := read(value.UnsafePointer(), v, row)
			*(*any)(dst) = value.Elem().Interface()
			return err
		}, err
	case isAny(t):
		return simpleReader(sql, natural(sql), true), nil
	case sql.IsComposite():
		read, err := NewRowReader(sql.Fields, t)
		return func(dst unsafe.Pointer, v *vec.Vector, row int) error { return read(dst, v.Children, row) }, err
	case !fits(sql, t):
		return nil, mismatch(sql, t)
	case sql.Kind == types.KindArray:
		return arrayReader(sql, t)
	case sql.IsCollection():
		return mapReader(sql, t)
	}
	return simpleReader(sql, t, false), nil
}

func arrayReader(sql types.Type, t reflect.Type) (Reader, error) {
	read, err := NewReader(sql.Element(), t.Elem())
	size := int(t.Elem().Size())
	return func(dst unsafe.Pointer, v *vec.Vector, row int) error {
		start, end := v.List(row)
		list := reflect.MakeSlice(t, end-start, end-start)
		reflect.NewAt(t, dst).Elem().Set(list)
		for i, first := start, list.UnsafePointer(); i < end; i++ {
			if err := read(unsafe.Add(first, (i-start)*size), v.Children[0], i); err != nil {
				return err
			}
		}
		return nil
	}, err
}

func mapReader(sql types.Type, t reflect.Type) (Reader, error) {
	readKey, keyErr := NewReader(sql.Element(), t.Key())
	readValue, valueErr := NewReader(sql.MapValue(), t.Elem())
	hasAnyKeys := isAny(t.Key())
	return func(dst unsafe.Pointer, v *vec.Vector, row int) error {
		start, end := v.List(row)
		entries, key, value := reflect.MakeMapWithSize(t, end-start), reflect.New(t.Key()), reflect.New(t.Elem())
		reflect.NewAt(t, dst).Elem().Set(entries)
		for i := start; i < end; i++ {
			if err := errors.Join(readKey(key.UnsafePointer(), v.Children[0], i), readValue(value.UnsafePointer(), v.Children[1], i)); err != nil {
				return err
			}
			if hasAnyKeys && !key.Elem().IsNil() && !key.Elem().Comparable() {
				// A slice or a map cannot be a key in Go, but a pointer to it can.
				*(*any)(key.UnsafePointer()) = new(key.Elem().Interface())
			}
			entries.SetMapIndex(key.Elem(), value.Elem())
		}
		return nil
	}, errors.Join(keyErr, valueErr)
}

// simpleReader reads a type that has no parts. With boxed, dst is an any that is to hold a t.
func simpleReader(sql types.Type, t reflect.Type, boxed bool) Reader {
	switch {
	case sql.Kind == types.KindDecimal:
		return storing(boxed, func(v *vec.Vector, row int) (Decimal, error) {
			return Decimal(decimal.Format(v.Decimal(row), v.Type.Scale)), nil
		})
	case sql.Kind == types.KindDate:
		return storing(boxed, func(v *vec.Vector, row int) (time.Time, error) {
			return time.UnixMilli(v.Ints[row] * datetime.MillisPerDay).UTC(), nil
		})
	case t == timeType:
		return storing(boxed, timestampAt)
	case t == durationType:
		return storing(boxed, durationAt)
	}
	switch t.Kind() {
	case reflect.Bool:
		return storing(boxed, func(v *vec.Vector, row int) (bool, error) { return v.Bool(row), nil })
	case reflect.String:
		return storing(boxed, func(v *vec.Vector, row int) (string, error) { return strings.Clone(v.Text(row)), nil })
	case reflect.Slice:
		return storing(boxed, func(v *vec.Vector, row int) ([]byte, error) { return append([]byte{}, v.Bytes(row)...), nil })
	case reflect.Float32:
		return storing(boxed, func(v *vec.Vector, row int) (float32, error) { return float32(v.Floats[row]), nil })
	case reflect.Float64:
		return storing(boxed, func(v *vec.Vector, row int) (float64, error) { return v.Floats[row], nil })
	}
	return bySize(t, integerReader[int8], integerReader[int16], integerReader[int32], integerReader[int64])(t, boxed)
}

func storing[T any](boxed bool, get func(v *vec.Vector, row int) (T, error)) Reader {
	if boxed {
		return func(dst unsafe.Pointer, v *vec.Vector, row int) (err error) {
			*(*any)(dst), err = get(v, row)
			return err
		}
	}
	return func(dst unsafe.Pointer, v *vec.Vector, row int) (err error) {
		*(*T)(dst), err = get(v, row)
		return err
	}
}

func integerReader[T integer](t reflect.Type, boxed bool) Reader {
	return storing(boxed, func(v *vec.Vector, row int) (T, error) {
		n := v.Ints[row]
		if int64(T(n)) != n {
			return 0, fmt.Errorf("the Go type %s does not hold %d", t, n)
		}
		return T(n), nil
	})
}

func timestampAt(v *vec.Vector, row int) (time.Time, error) {
	millis, nanos := v.Timestamp(row)
	return time.Unix(millis/datetime.MillisPerSecond, millis%datetime.MillisPerSecond*int64(time.Millisecond)+int64(nanos)).UTC(), nil
}

func durationAt(v *vec.Vector, row int) (time.Duration, error) {
	millis := v.Ints[row]
	if max(millis, -millis) > math.MaxInt64/int64(time.Millisecond) {
		return 0, fmt.Errorf("the Go type time.Duration does not hold %d ms", millis)
	}
	return time.Duration(millis) * time.Millisecond, nil
}
