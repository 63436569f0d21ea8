// Package govalue moves values between the runner's vectors and a Go program's own types. Reflection chooses the code for a type
// once, and that code then takes the address of each value, which must be of that type.
package govalue

import (
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/catalog/types"
)

// Decimal is the exact digits of a DECIMAL, such as "12.50".
type Decimal string

var (
	timeType     = reflect.TypeFor[time.Time]()
	locationType = reflect.TypeFor[*time.Location]()
	durationType = reflect.TypeFor[time.Duration]()
	decimalType  = reflect.TypeFor[Decimal]()
	listType     = reflect.TypeFor[[]any]()
)

// TypeOf returns the SQL type that a Go type stands for. It is nullable, as are all its parts.
func TypeOf(t reflect.Type) (types.Type, error) { return typeOf(t, nil) }

func typeOf(t reflect.Type, enclosing []reflect.Type) (types.Type, error) {
	if slices.Contains(enclosing, t) {
		return types.Unknown, fmt.Errorf("%s holds itself, which no SQL type does", t)
	}
	enclosing = append(enclosing, t)
	switch {
	case t == timeType:
		return types.Timestamp(3), nil
	case t == durationType:
		return types.Interval(types.Day, types.Second), nil
	case t == decimalType:
		return types.Decimal(38, 18), nil
	case isBytes(t):
		return types.Bytes, nil
	}
	switch t.Kind() {
	case reflect.Pointer:
		return typeOf(t.Elem(), enclosing)
	case reflect.Slice:
		element, err := typeOf(t.Elem(), enclosing)
		return types.Array(element), err
	case reflect.Map:
		key, err := typeOf(t.Key(), enclosing)
		if err != nil {
			return key, err
		}
		value, err := typeOf(t.Elem(), enclosing)
		return types.Map(key, value), err
	case reflect.Struct:
		return rowTypeOf(t, enclosing)
	}
	if simple, ok := simpleType(t.Kind()); ok {
		return simple, nil
	}
	return types.Unknown, fmt.Errorf("no SQL type stands for %s", t)
}

func simpleType(kind reflect.Kind) (types.Type, bool) {
	t, ok := map[reflect.Kind]types.Type{
		reflect.Bool: types.Boolean, reflect.String: types.String, reflect.Float32: types.Float, reflect.Float64: types.Double,
		reflect.Int8: types.TinyInt, reflect.Int16: types.SmallInt, reflect.Int32: types.Int,
		reflect.Int64: types.BigInt, reflect.Int: types.BigInt,
	}[kind]
	return t, ok
}

func rowTypeOf(t reflect.Type, enclosing []reflect.Type) (types.Type, error) {
	var fields []types.Field
	for _, field := range exportedFields(t) {
		fieldType, err := typeOf(field.Type, enclosing)
		if err != nil {
			return fieldType, err
		}
		fields = append(fields, types.Field{Name: columnName(field), Type: fieldType})
	}
	if len(fields) == 0 {
		return types.Unknown, fmt.Errorf("%s has no exported field", t)
	}
	return types.Row(fields...), nil
}

// natural returns the Go type in which a value of a SQL type is given to an `any`.
func natural(t types.Type) reflect.Type {
	switch {
	case t.IsBinary():
		return reflect.TypeFor[[]byte]()
	case t.IsTimestamp(), t.Kind == types.KindDate:
		return timeType
	case t.IsComposite(), t.Kind == types.KindArray:
		return listType
	case t.IsCollection():
		return reflect.TypeFor[map[any]any]()
	}
	switch t.Kind {
	case types.KindBoolean:
		return reflect.TypeFor[bool]()
	case types.KindTinyInt:
		return reflect.TypeFor[int8]()
	case types.KindSmallInt:
		return reflect.TypeFor[int16]()
	case types.KindInt, types.KindIntervalYearMonth:
		return reflect.TypeFor[int32]()
	case types.KindBigInt, types.KindNull:
		return reflect.TypeFor[int64]()
	case types.KindFloat:
		return reflect.TypeFor[float32]()
	case types.KindDouble:
		return reflect.TypeFor[float64]()
	case types.KindDecimal:
		return decimalType
	case types.KindTime, types.KindIntervalDayTime:
		return durationType
	}
	return reflect.TypeFor[string]()
}

// fits reports whether a Go type holds the values of a SQL type that has no parts. Widths may differ.
func fits(sql types.Type, t reflect.Type) bool {
	switch want := natural(sql); {
	case want == timeType, want == durationType:
		return t == want
	case isInteger(want):
		return isInteger(t) && t != durationType
	case sql.IsApproximate():
		return t.Kind() == reflect.Float64 || t.Kind() == want.Kind()
	case sql.IsBinary():
		return isBytes(t)
	default:
		return t.Kind() == want.Kind()
	}
}

func isInteger(t reflect.Type) bool { return t.Kind() >= reflect.Int && t.Kind() <= reflect.Int64 }

type integer interface{ int8 | int16 | int32 | int64 }

// bySize picks, for an integer type, one of the choices for 1, 2, 4 and 8 bytes.
func bySize[T any](t reflect.Type, choices ...T) T {
	return choices[bits.TrailingZeros(uint(t.Size()))]
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

func isAny(t reflect.Type) bool { return t.Kind() == reflect.Interface && t.NumMethod() == 0 }

// IsRecord reports whether a type is a struct whose fields are columns.
func IsRecord(t reflect.Type) bool { return t.Kind() == reflect.Struct && t != timeType }

func mismatch(sql types.Type, t reflect.Type) error {
	better := strings.Replace(natural(sql).String(), "govalue", "fsqlc", 1)
	return fmt.Errorf("the Go type %s does not hold %s; %s does", t, sql.AsNullable(), better)
}

func exportedFields(t reflect.Type) (fields []reflect.StructField) {
	for field := range t.Fields() {
		if field.IsExported() && field.Tag.Get("sql") != "-" {
			fields = append(fields, field)
		}
	}
	return fields
}

func columnName(field reflect.StructField) string {
	if name := field.Tag.Get("sql"); name != "" {
		return name
	}
	return field.Name
}

// cell is the place of one column in a Go value that is a whole row.
type cell struct {
	reflect.Type
	// offset is from the start of a struct, or of the elements of a []any.
	offset uintptr
}

// cells finds each column in a row type: a struct's field by name, a place in a []any, or the value itself.
func cells(columns []types.Field, t reflect.Type) ([]cell, error) {
	found := make([]cell, len(columns))
	taken := map[int]bool{}
	for i, column := range columns {
		switch {
		case IsRecord(t):
			field, ok := fieldFor(column.Name, t)
			if !ok || taken[field.Index[0]] {
				return nil, fmt.Errorf("%s has no exported field for the column `%s`; tag one with `sql:%[2]q`", t, column.Name)
			}
			taken[field.Index[0]] = true
			found[i] = cell{field.Type, field.Offset}
		case t == listType:
			found[i] = cell{t.Elem(), uintptr(i) * t.Elem().Size()}
		case len(columns) == 1:
			found[i] = cell{Type: t}
		default:
			return nil, fmt.Errorf("a row of %d columns needs a struct or a []any, not %s", len(columns), t)
		}
	}
	return found, nil
}

// fieldFor prefers the exact name, and else lets OrderID stand for order_id.
func fieldFor(column string, t reflect.Type) (reflect.StructField, bool) {
	fields := exportedFields(t)
	i := slices.IndexFunc(fields, func(field reflect.StructField) bool { return columnName(field) == column })
	if i < 0 {
		i = slices.IndexFunc(fields, func(field reflect.StructField) bool {
			return field.Tag.Get("sql") == "" && strings.EqualFold(field.Name, strings.ReplaceAll(column, "_", ""))
		})
	}
	if i < 0 {
		return reflect.StructField{}, false
	}
	return fields[i], true
}
