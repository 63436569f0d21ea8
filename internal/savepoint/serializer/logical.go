package serializer

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/savepoint/javastream"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

const logicalPackage = flink + "table.types.logical."

// scalar is one of Flink's logical types that has no other in it.
type scalar struct {
	class, root string
	// precision is the name of the field that holds it, if any.
	precision string
	// snapshot is the class of its serializer's snapshot.
	snapshot string
	// object is the class of its values in Flink's own code.
	object string
}

const (
	javaLang  = "java.lang."
	tableData = flink + "table.data."
)

var scalars = map[types.Kind]scalar{
	types.KindBoolean:      {"BooleanType", "BOOLEAN", "", booleanClass, javaLang + "Boolean"},
	types.KindTinyInt:      {"TinyIntType", "TINYINT", "", byteClass, javaLang + "Byte"},
	types.KindSmallInt:     {"SmallIntType", "SMALLINT", "", shortClass, javaLang + "Short"},
	types.KindInt:          {"IntType", "INTEGER", "", intClass, javaLang + "Integer"},
	types.KindBigInt:       {"BigIntType", "BIGINT", "", longClass, javaLang + "Long"},
	types.KindFloat:        {"FloatType", "FLOAT", "", floatClass, javaLang + "Float"},
	types.KindDouble:       {"DoubleType", "DOUBLE", "", doubleClass, javaLang + "Double"},
	types.KindDecimal:      {"DecimalType", "DECIMAL", "precision", decimalClass, tableData + "DecimalData"},
	types.KindChar:         {"CharType", "CHAR", "length", stringClass, tableData + "StringData"},
	types.KindVarChar:      {"VarCharType", "VARCHAR", "length", stringClass, tableData + "StringData"},
	types.KindBinary:       {"BinaryType", "BINARY", "length", bytesClass, "[B"},
	types.KindVarBinary:    {"VarBinaryType", "VARBINARY", "length", bytesClass, "[B"},
	types.KindDate:         {"DateType", "DATE", "", intClass, javaLang + "Integer"},
	types.KindTime:         {"TimeType", "TIME_WITHOUT_TIME_ZONE", "precision", intClass, javaLang + "Integer"},
	types.KindTimestamp:    {"TimestampType", "TIMESTAMP_WITHOUT_TIME_ZONE", "precision", timestampClass, tableData + "TimestampData"},
	types.KindTimestampLTZ: {"LocalZonedTimestampType", "TIMESTAMP_WITH_LOCAL_TIME_ZONE", "precision", timestampClass, tableData + "TimestampData"},
}

// The limits on a type, which back references could make endless.
const (
	maxTypeDepth = 64
	maxTypeParts = 1 << 14
)

// logicalType returns the type of a LogicalType object. A structured type becomes a ROW.
func logicalType(value any) types.Type {
	parts := 0
	return readType(value, 0, &parts)
}

func readType(value any, depth int, parts *int) types.Type {
	if *parts++; *parts > maxTypeParts || depth > maxTypeDepth {
		wire.Fail("a type has more than %d parts or %d levels", maxTypeParts, maxTypeDepth)
	}
	o := javastream.As[*javastream.Object](value)
	part := func(value any) types.Type { return readType(value, depth+1, parts) }
	var t types.Type
	switch root := javastream.As[javastream.Enum](o.Fields["typeRoot"]).Name; root {
	case "ARRAY":
		t = types.Array(part(o.Fields["elementType"]))
	case "MULTISET":
		t = types.Map(part(o.Fields["elementType"]), types.Int)
	case "MAP":
		t = types.Map(part(o.Fields["keyType"]), part(o.Fields["valueType"]))
	case "ROW", "STRUCTURED_TYPE":
		t = types.Row()
		for _, item := range slices.Concat(elements(o.Fields["fields"]), elements(o.Fields["attributes"])) {
			field := javastream.As[*javastream.Object](item).Fields
			t.Fields = append(t.Fields, types.Field{Name: javastream.As[string](field["name"]), Type: part(field["type"])})
		}
	case "RAW":
		t = Opaque
	case "NULL":
		t = types.Null
	case "INTERVAL_YEAR_MONTH":
		t = types.Interval(types.Month, types.Month)
	case "INTERVAL_DAY_TIME":
		t = types.Interval(types.Second, types.Second).AsColumn()
	default:
		t = readScalar(root, o)
	}
	return t.WithNullable(javastream.As[bool](o.Fields["isNullable"]))
}

// Opaque is the type of a RAW value, which is read as its bytes.
var Opaque = types.Type{Kind: types.KindVarBinary, Precision: types.MaxLength, Class: "RAW"}

// elements returns those of one of Java's lists, which may be wrapped as unmodifiable, or of nil.
func elements(list any) []any {
	if list == nil {
		return nil
	}
	o := javastream.As[*javastream.Object](list)
	for range maxTypeDepth {
		if o.Fields["list"] == nil {
			break
		}
		o = javastream.As[*javastream.Object](o.Fields["list"])
	}
	switch o.Class.Name {
	case "java.util.ArrayList", "java.util.LinkedList", "java.util.CollSer", "java.util.Collections$EmptyList":
		return o.Items
	case "java.util.Arrays$ArrayList":
		return javastream.As[[]any](o.Fields["a"])
	case "java.util.Collections$SingletonList":
		return []any{o.Fields["element"]}
	}
	wire.Refuse("the fields of a type in a %q", o.Class.Name)
	return nil
}

func readScalar(root string, o *javastream.Object) types.Type {
	for kind, s := range scalars {
		if s.root != root {
			continue
		}
		t := types.Type{Kind: kind}
		if s.precision != "" {
			t.Precision = int(javastream.As[int64](o.Fields[s.precision]))
		}
		if kind == types.KindDecimal {
			t.Scale = int(javastream.As[int64](o.Fields["scale"]))
		}
		return checked(t)
	}
	wire.Refuse("state of the type %q", root)
	return types.Unknown
}

func checked(t types.Type) types.Type {
	if t.Scale < 0 || t.Precision < t.Scale || t.Kind == types.KindDecimal && t.Precision > types.MaxDecimalPrecision ||
		t.IsDatetime() && t.Precision > types.MaxSecondPrecision {
		wire.Fail("a %v has the precision %d and the scale %d", t.Kind, t.Precision, t.Scale)
	}
	return t
}
