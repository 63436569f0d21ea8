// Package types defines Flink's logical types, row kinds and changelog modes.
package types

import (
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/settings"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds. KindUnknown is the type of whatever was not checked or already has an error: it fits
// everywhere, so that one mistake gives one diagnostic, and it never reaches a plan.
const (
	KindUnknown Kind = iota
	KindNull
	KindBoolean
	KindTinyInt
	KindSmallInt
	KindInt
	KindBigInt
	KindDecimal
	KindFloat
	KindDouble
	KindChar
	KindVarChar
	KindBinary
	KindVarBinary
	KindDate
	KindTime
	KindTimestamp
	KindTimestampLTZ
	KindIntervalYearMonth
	KindIntervalDayTime
	KindArray
	KindMultiset
	KindMap
	KindRow
	KindStructured
	KindVariant
	KindRaw
	KindSymbol
	KindDescriptor
	KindBitmap
)

// Limits on type parameters.
const (
	MaxLength           = math.MaxInt32
	MaxDecimalPrecision = 38
	MaxSecondPrecision  = 9
)

// TimeAttribute says whether a timestamp column drives event time or processing time.
type TimeAttribute uint8

// The time attributes.
const (
	NoTimeAttribute TimeAttribute = iota
	Rowtime
	Proctime
)

// Unit is a field of an interval type.
type Unit uint8

// The units, the largest first.
const (
	Year Unit = iota + 1
	Month
	Day
	Hour
	Minute
	Second
)

// Type is a logical type. It is an immutable value: nobody writes to Fields.
type Type struct {
	Kind          Kind
	NotNull       bool
	TimeAttribute TimeAttribute
	// From and To are the first and last unit of an interval.
	From, To Unit
	// Precision is a string's length, a DECIMAL's digits, a time's fractional digits, or the
	// digits of an interval's years or days.
	Precision int
	// Scale is the fractional digits of a DECIMAL, or of an interval's seconds.
	Scale int
	// Fields are a row's fields, an array's or multiset's element, or a map's key and value.
	Fields []Field
	// Class is the Java class of a structured or raw type.
	Class string
}

// Field is a named part of a row.
type Field struct {
	Name    string
	Type    Type
	Comment string
}

// The types without parameters. Like every constructor's result, they are nullable.
var (
	Unknown    = Type{}
	Null       = Type{Kind: KindNull}
	Boolean    = Type{Kind: KindBoolean}
	TinyInt    = Type{Kind: KindTinyInt}
	SmallInt   = Type{Kind: KindSmallInt}
	Int        = Type{Kind: KindInt}
	BigInt     = Type{Kind: KindBigInt}
	Float      = Type{Kind: KindFloat}
	Double     = Type{Kind: KindDouble}
	String     = Type{Kind: KindVarChar, Precision: MaxLength}
	Bytes      = Type{Kind: KindVarBinary, Precision: MaxLength}
	Date       = Type{Kind: KindDate}
	Variant    = Type{Kind: KindVariant}
	Bitmap     = Type{Kind: KindBitmap}
	Symbol     = Type{Kind: KindSymbol}
	Descriptor = Type{Kind: KindDescriptor}
)

// FinestTime returns the digits of a second that a version of Flink keeps in a TIME.
func FinestTime(flink settings.FlinkVersion) int {
	if settings.Before23.Has(flink) {
		return 0
	}
	return 3
}

// Decimal returns DECIMAL(precision, scale).
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: precision, Scale: scale}
}

// Char returns CHAR(length).
func Char(length int) Type { return Type{Kind: KindChar, Precision: length} }

// VarChar returns VARCHAR(length).
func VarChar(length int) Type { return Type{Kind: KindVarChar, Precision: length} }

// Binary returns BINARY(length).
func Binary(length int) Type { return Type{Kind: KindBinary, Precision: length} }

// VarBinary returns VARBINARY(length).
func VarBinary(length int) Type { return Type{Kind: KindVarBinary, Precision: length} }

// Time returns TIME(precision).
func Time(precision int) Type { return Type{Kind: KindTime, Precision: precision} }

// Timestamp returns TIMESTAMP(precision).
func Timestamp(precision int) Type { return Type{Kind: KindTimestamp, Precision: precision} }

// TimestampLTZ returns TIMESTAMP_LTZ(precision).
func TimestampLTZ(precision int) Type { return Type{Kind: KindTimestampLTZ, Precision: precision} }

// Interval returns INTERVAL from TO to, with the default precisions.
func Interval(from, to Unit) Type {
	if from <= Month {
		return Type{Kind: KindIntervalYearMonth, From: from, To: to, Precision: 2}
	}
	return Type{Kind: KindIntervalDayTime, From: from, To: to, Precision: 2, Scale: 6}
}

// Array returns ARRAY<element>.
func Array(element Type) Type { return Type{Kind: KindArray, Fields: []Field{{Type: element}}} }

// Multiset returns MULTISET<element>.
func Multiset(element Type) Type { return Type{Kind: KindMultiset, Fields: []Field{{Type: element}}} }

// Map returns MAP<key, value>.
func Map(key, value Type) Type {
	return Type{Kind: KindMap, Fields: []Field{{Type: key}, {Type: value}}}
}

// Row returns ROW<fields>.
func Row(fields ...Field) Type { return Type{Kind: KindRow, Fields: fields} }

// Element returns the element type of an array or multiset, or the key type of a map.
func (t Type) Element() Type { return t.Fields[0].Type }

// MapValue returns the value type of a map. A multiset maps its elements to their counts.
func (t Type) MapValue() Type {
	if t.Kind == KindMultiset {
		return Int.AsNotNull()
	}
	return t.Fields[1].Type
}

// Nullable reports whether the type admits NULL.
func (t Type) Nullable() bool { return !t.NotNull }

// WithNullable returns the type with the given nullability.
func (t Type) WithNullable(nullable bool) Type {
	t.NotNull = !nullable
	return t
}

// AsNotNull returns the type without NULL.
func (t Type) AsNotNull() Type { return t.WithNullable(false) }

// AsNullable returns the type with NULL.
func (t Type) AsNullable() Type { return t.WithNullable(true) }

// WithTimeAttribute returns the type with the given time attribute.
func (t Type) WithTimeAttribute(attribute TimeAttribute) Type {
	t.TimeAttribute = attribute
	return t
}

// Materialized returns the type as an ordinary value, with no time attribute.
func (t Type) Materialized() Type { return t.WithTimeAttribute(NoTimeAttribute) }

// Equal reports whether two types are the same in all but their fields' comments.
func (t Type) Equal(other Type) bool {
	return t.NotNull == other.NotNull && t.TimeAttribute == other.TimeAttribute && t.sameParameters(other) &&
		slices.EqualFunc(t.Fields, other.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// SameValues reports whether two types hold the same values other than NULL. At every depth, it
// ignores nullability, time attributes and field names.
func (t Type) SameValues(other Type) bool {
	return t.sameParameters(other) &&
		slices.EqualFunc(t.Fields, other.Fields, func(a, b Field) bool { return a.Type.SameValues(b.Type) })
}

func (t Type) sameParameters(other Type) bool {
	return t.Kind == other.Kind && t.Precision == other.Precision && t.Scale == other.Scale &&
		t.From == other.From && t.To == other.To && t.Class == other.Class
}

// IsInteger reports whether the type is TINYINT, SMALLINT, INT or BIGINT.
func (t Type) IsInteger() bool { return t.Kind >= KindTinyInt && t.Kind <= KindBigInt }

// IsExactNumeric reports whether the type is an integer or DECIMAL.
func (t Type) IsExactNumeric() bool { return t.Kind >= KindTinyInt && t.Kind <= KindDecimal }

// IsApproximate reports whether the type is FLOAT or DOUBLE.
func (t Type) IsApproximate() bool { return t.Kind == KindFloat || t.Kind == KindDouble }

// IsNumeric reports whether the type is a number.
func (t Type) IsNumeric() bool { return t.Kind.IsNumeric() }

// IsNumeric is that of a Type, for a loop over rows, where copying the type would show.
func (k Kind) IsNumeric() bool { return k >= KindTinyInt && k <= KindDouble }

// IsText reports whether the type is CHAR or VARCHAR.
func (t Type) IsText() bool { return t.Kind.IsText() }

// IsText is likewise that of a Type.
func (k Kind) IsText() bool { return k == KindChar || k == KindVarChar }

// IsBinary reports whether the type is BINARY or VARBINARY.
func (t Type) IsBinary() bool { return t.Kind == KindBinary || t.Kind == KindVarBinary }

// IsTimestamp reports whether the type is TIMESTAMP or TIMESTAMP_LTZ.
func (t Type) IsTimestamp() bool { return t.Kind == KindTimestamp || t.Kind == KindTimestampLTZ }

// IsDatetime reports whether the type is a date, a time or a timestamp.
func (t Type) IsDatetime() bool { return t.Kind >= KindDate && t.Kind <= KindTimestampLTZ }

// IsInterval reports whether the type is an interval.
func (t Type) IsInterval() bool {
	return t.Kind == KindIntervalYearMonth || t.Kind == KindIntervalDayTime
}

// IsCollection reports whether the type is an array, a multiset or a map.
func (t Type) IsCollection() bool { return t.Kind >= KindArray && t.Kind <= KindMap }

// IsComposite reports whether the type has named fields.
func (t Type) IsComposite() bool { return t.Kind == KindRow || t.Kind == KindStructured }

// IsUnknown reports whether the type was not checked.
func (t Type) IsUnknown() bool { return t.Kind == KindUnknown }

// AsDecimal returns the DECIMAL that holds every value of an integer type. Other types stay as they are.
func (t Type) AsDecimal() Type {
	if !t.IsInteger() {
		return t
	}
	return Decimal([...]int{3, 5, 10, 19}[t.Kind-KindTinyInt], 0).WithNullable(t.Nullable())
}

// IntegerBits returns the width of an integer type. Any other type that lies in an integer has 64.
func (t Type) IntegerBits() int {
	if t.IsInteger() {
		return 8 << (t.Kind - KindTinyInt)
	}
	return 64
}

// MaxInteger returns the largest value of a kind that lies in an integer.
func (k Kind) MaxInteger() int64 {
	switch k {
	case KindTinyInt:
		return math.MaxInt8
	case KindSmallInt:
		return math.MaxInt16
	case KindInt, KindIntervalYearMonth:
		return math.MaxInt32
	}
	return math.MaxInt64
}

// AsColumn returns the type that Flink gives a column of this type: an interval forgets its units.
func (t Type) AsColumn() Type {
	switch t.Kind {
	case KindIntervalYearMonth:
		t.From, t.To, t.Precision = Month, Month, 2
	case KindIntervalDayTime:
		t.From, t.To, t.Precision, t.Scale = Second, Second, 2, 3
	}
	return t
}

// Contains reports whether the type passes a test, or one at any depth within it does.
func (t Type) Contains(passes func(Type) bool) bool {
	return passes(t) || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.Contains(passes) })
}

// HasMap reports whether the type is or holds a MAP or a MULTISET, whose entries have no order.
func (t Type) HasMap() bool {
	return t.Kind == KindMap || t.Kind == KindMultiset || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.HasMap() })
}
