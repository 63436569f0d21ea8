package serializer

import (
	"fmt"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/savepoint/javastream"
)

// Ordering is that of one field of a sort key.
type Ordering struct {
	Type                  types.Type
	Descending, NullsLast bool
}

// SortedMap returns the serializer of a map in the order of its keys, which are rows of scalars.
//
// Flink takes it for its own if the fields and their directions are the same. Its heap backend then goes on sorting the
// restored maps with the class that the snapshot has the source of.
func (d Dialect) SortedMap(key, value *Serializer, order []Ordering) *Serializer {
	positions, fields := &javastream.Array{Of: "I"}, &javastream.Array{Of: logicalTypeClass}
	ascending, nullsLast := &javastream.Array{Of: "Z"}, &javastream.Array{Of: "Z"}
	for i, o := range order {
		positions.Elements, fields.Elements = append(positions.Elements, int64(i)), append(fields.Elements, d.typeObject(o.Type))
		ascending.Elements, nullsLast.Elements = append(ascending.Elements, !o.Descending), append(nullsLast.Elements, o.NullsLast)
	}
	const name, generated = "SortKeyOrder", flink + "table.runtime.generated."
	code := comparatorSource(name, generated+"RecordComparator", order)
	class := javastream.New(generated+"GeneratedClass", 7897406074992879593, nil).
		Text("className", name).Text("code", code).Array("references", &javastream.Array{Of: "java.lang.Object"}).Text("splitCode", code)
	comparator := javastream.New(flink+"table.runtime.operators.rank.ComparableRecordComparator", 4386377835781068140, nil).
		Array("compareKeyPositions", positions).Array("compareKeyTypes", fields).Array("compareOrders", ascending).
		Member("generatedRecordComparator", generated+"GeneratedRecordComparator", javastream.New(generated+"GeneratedRecordComparator", 2, class)).
		Array("nullsIsLast", nullsLast)
	return (&Serializer{Class: SortedMapClass, version: compositeVersion, own: javastream.Write(comparator)}).WithParts(key, value)
}

func comparatorSource(name, implemented string, order []Ordering) string {
	var code strings.Builder
	fmt.Fprintf(&code, "public class %s implements %s {\npublic %[1]s(Object[] references) {}\n", name, implemented)
	fmt.Fprintf(&code, "public int compare(%stable.data.RowData a, %[1]stable.data.RowData b) {\nint order = 0;\n", flink)
	for i, o := range order {
		first, second := "a", "b"
		if o.Descending {
			first, second = second, first
		}
		fmt.Fprintf(&code, "if (a.isNullAt(%d) != b.isNullAt(%[1]d)) { return a.isNullAt(%[1]d) == %t ? 1 : -1; }\n", i, o.NullsLast)
		fmt.Fprintf(&code, "if (!a.isNullAt(%d)) { order = %s; }\nif (order != 0) { return order; }\n", i, comparison(o.Type, i, first, second))
	}
	return code.String() + "return 0;\n}\n}\n"
}

// comparison returns an expression that compares a field of two rows.
func comparison(t types.Type, field int, first, second string) string {
	object, arguments := scalars[t.Kind].object, fmt.Sprint(field)
	getter := strings.TrimSuffix(strings.TrimSuffix(object[strings.LastIndex(object, ".")+1:], "Data"), "eger")
	form := "%s.compareTo(%s)"
	switch {
	case t.Kind == types.KindDecimal:
		arguments = fmt.Sprint(field, ", ", t.Precision, ", ", t.Scale)
	case t.IsTimestamp():
		arguments = fmt.Sprint(field, ", ", t.Precision)
	case t.IsBinary():
		getter, form = "Binary", flink+"table.runtime.operators.sort.SortUtil.compareBinary(%s, %s)"
	case t.IsApproximate():
		form = "%[1]s > %[2]s ? 1 : %[1]s < %[2]s ? -1 : 0"
	case !t.IsText():
		form = object + ".compare(%s, %s)"
	}
	call := ".get" + getter + "(" + arguments + ")"
	return fmt.Sprintf(form, first+call, second+call)
}
