package serializer

import (
	"fmt"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/savepoint/javastream"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// Dialect describes serializers from nothing, for one version of Flink. Flink compares the Java objects in them with its own,
// and gives a member that a stream leaves out its default. So they have only what is compared or used.
type Dialect struct{ Flink settings.FlinkVersion }

// Obstacle returns a part of a type that cannot be described, if there is one. Only an accumulator may hold Java's objects.
func Obstacle(t types.Type, accumulates bool) error {
	switch {
	case accumulates && function.IsView(t):
		return nil
	case accumulates && t.Class == function.LinkedListClass:
		return Obstacle(function.Unpacked(t), false)
	case !IsScalar(t) && !t.IsCollection() && t.Kind != types.KindRow && (t.Kind != types.KindStructured || !accumulates):
		return fmt.Errorf("values of the type %v", t)
	}
	for _, field := range t.Fields {
		if err := Obstacle(field.Type, accumulates); err != nil {
			return err
		}
	}
	return nil
}

// IsScalar reports whether a type has no other in it, and can be described.
func IsScalar(t types.Type) bool { return scalars[t.Kind].class != "" }

// NewScalar returns the serializer of a type that IsScalar.
func NewScalar(t types.Type) *Serializer { return Dialect{}.Of(t) }

// NewField returns a field of a row. Its type is one that IsScalar, or a view.
func NewField(t types.Type) Field { return Dialect{}.field(t) }

func (d Dialect) field(t types.Type) Field {
	f := Field{Type: t, stream: javastream.Write(d.typeObject(t)), nested: d.Of(t)}
	if t.Kind == types.KindRaw {
		f.Type = Opaque
	}
	return f
}

// Of returns the serializer of a type that has no Obstacle.
func (d Dialect) Of(t types.Type) *Serializer {
	s := &Serializer{Class: scalars[t.Kind].snapshot, version: compositeVersion, Type: t}
	switch own := (*wire.Writer)(&s.own); {
	case t.IsComposite():
		var fields []Field
		for _, field := range t.Fields {
			fields = append(fields, d.field(field.Type))
		}
		return NewRow(fields)
	case function.IsView(t):
		return newComposite(rawClass, 0, &Serializer{Class: nullClass, version: compositeVersion})
	case t.Class == function.LinkedListClass:
		return newComposite(rawClass, 0, newLinkedList(d.Of(function.Unpacked(t).Element())))
	case t.Kind == types.KindArray:
		s.Class, s.own = arrayClass, javastream.Write(d.typeObject(t.Element()), d.serializerObject(t.Element()))
	case t.IsCollection():
		key, value := t.Element(), t.MapValue()
		s.Class, s.own = mapDataClass, javastream.Write(d.typeObject(key), d.typeObject(value), d.serializerObject(key), d.serializerObject(value))
	case t.Kind == types.KindDecimal:
		own.Int(t.Precision)
		own.Int(t.Scale)
	case t.IsTimestamp():
		s.version = 1
		own.Int(t.Precision)
	}
	return s
}

const (
	logicalTypeClass = logicalPackage + "LogicalType"
	serializerClass  = common + "TypeSerializer"
)

func (d Dialect) typeObject(t types.Type) *javastream.Object {
	s := scalars[t.Kind]
	base := javastream.New(logicalTypeClass, 1, nil).Bool("isNullable", t.Nullable())
	of := func(class, root string) *javastream.Object {
		return javastream.New(logicalPackage+class, 1, base.Enum("typeRoot", logicalPackage+"LogicalTypeRoot", root))
	}
	switch t.Kind {
	case types.KindArray:
		return of("ArrayType", "ARRAY").Member("elementType", logicalTypeClass, d.typeObject(t.Element()))
	case types.KindMultiset:
		return of("MultisetType", "MULTISET").Member("elementType", logicalTypeClass, d.typeObject(t.Element()))
	case types.KindMap:
		return of("MapType", "MAP").Member("keyType", logicalTypeClass, d.typeObject(t.Element())).Member("valueType", logicalTypeClass, d.typeObject(t.MapValue()))
	case types.KindRow:
		return of("RowType", "ROW").Member("fields", "java.util.List", d.fieldList("RowType$RowField", t))
	case types.KindStructured:
		comparison := "EQUALS"
		if d.Flink.OrDefault() < settings.Flink22 {
			comparison = "NONE"
		}
		return javastream.New(logicalPackage+"StructuredType", 1, of("UserDefinedType", "STRUCTURED_TYPE").Bool("isFinal", true)).
			Bool("isInstantiable", true).Member("attributes", "java.util.List", d.fieldList("StructuredType$StructuredAttribute", t)).
			Text("className", t.Class).Enum("comparison", logicalPackage+"StructuredType$StructuredComparison", comparison).ClassName("implementationClass", t.Class)
	case types.KindRaw:
		contents := javastream.New(flink+"table.dataview.NullSerializer", -5381596724707742625, nil)
		if t.Class == function.LinkedListClass {
			contents = javastream.New(table+"LinkedListSerializer", 1, nil).Bool("hasNullMask", true).
				Member("elementSerializer", serializerClass, d.serializerObject(function.Unpacked(t).Element()))
		}
		return of("RawType", "RAW").ClassName("clazz", t.Class).Member("serializer", serializerClass, contents)
	}
	o := of(s.class, s.root)
	if s.precision != "" {
		o.Int(s.precision, t.Precision)
	}
	if t.Kind == types.KindDecimal {
		o.Int("scale", t.Scale)
	} else if t.IsTimestamp() {
		o.Enum("kind", logicalPackage+"TimestampKind", "REGULAR")
	}
	return o
}

func (d Dialect) fieldList(class string, t types.Type) *javastream.Object {
	fields := &javastream.Array{Of: "java.lang.Object"}
	for _, field := range t.Fields {
		o := javastream.New(logicalPackage+class, 1, nil)
		if field.Comment != "" {
			o.Text("description", field.Comment)
		}
		fields.Elements = append(fields.Elements, o.Text("name", field.Name).Member("type", logicalTypeClass, d.typeObject(field.Type)))
	}
	return javastream.New("java.util.Arrays$ArrayList", -2764017481108945198, nil).Array("a", fields)
}

// serializerObject is for the elements of a collection, whose snapshot holds their serializer itself.
func (d Dialect) serializerObject(t types.Type) *javastream.Object {
	switch {
	case t.IsComposite():
		fields, serializers := &javastream.Array{Of: logicalTypeClass}, &javastream.Array{Of: serializerClass}
		for _, field := range t.Fields {
			fields.Elements, serializers.Elements = append(fields.Elements, d.typeObject(field.Type)), append(serializers.Elements, d.serializerObject(field.Type))
		}
		return javastream.New(table+"RowDataSerializer", 1, nil).Array("fieldSerializers", serializers).Array("types", fields)
	case t.Kind == types.KindArray:
		return javastream.New(table+"ArrayDataSerializer", 1, nil).
			Member("eleSer", serializerClass, d.serializerObject(t.Element())).Member("eleType", logicalTypeClass, d.typeObject(t.Element()))
	case t.IsCollection():
		return javastream.New(table+"MapDataSerializer", 4073842523628732956, nil).
			Member("keySerializer", serializerClass, d.serializerObject(t.Element())).Member("keyType", logicalTypeClass, d.typeObject(t.Element())).
			Member("valueSerializer", serializerClass, d.serializerObject(t.MapValue())).Member("valueType", logicalTypeClass, d.typeObject(t.MapValue()))
	}
	class, _, _ := strings.Cut(scalars[t.Kind].snapshot, "$")
	o := javastream.New(class, 1, nil)
	if t.Kind == types.KindDecimal {
		o.Int("precision", t.Precision).Int("scale", t.Scale)
	} else if t.IsTimestamp() {
		o.Int("precision", t.Precision)
	}
	return o
}

// External returns the serializer of a type in a view, which is a scalar or an array of those. Flink's heap backend restores
// the objects that it names: an array becomes a List or, with longs, a long[].
func (d Dialect) External(t types.Type, longs bool) *Serializer {
	s := newComposite(ExternalClass, 1, d.Of(t))
	// The flag says that the function does not pass Flink's internal objects as they are.
	s.own = append(append(s.own, javastream.Write(d.dataType(t, longs))...), 0)
	return s
}

func (d Dialect) dataType(t types.Type, longs bool) *javastream.Object {
	const dataTypeClass = flink + "table.types.DataType"
	objects := scalars[t.Kind].object
	if t.Kind == types.KindArray {
		if objects = "java.util.List"; longs {
			objects = "[J"
		}
	}
	base := javastream.New(dataTypeClass, -4138822262654336147, nil).ClassName("conversionClass", objects).Member("logicalType", logicalTypeClass, d.typeObject(t))
	if t.Kind == types.KindArray {
		return javastream.New(flink+"table.types.CollectionDataType", 2464825922057708215, base).Member("elementDataType", dataTypeClass, d.dataType(t.Element(), false))
	}
	return javastream.New(flink+"table.types.AtomicDataType", 1911869481579848498, base)
}

// The serializers of namespaces that are no scalars.
var (
	Void       = &Serializer{Class: VoidClass, version: compositeVersion, Type: plain[VoidClass]}
	TimeWindow = &Serializer{Class: timeWindowClass, version: compositeVersion, Type: plain[timeWindowClass]}
)

// NewList returns the serializer of a list, or of a list state.
func NewList(element *Serializer) *Serializer { return newComposite(ListClass, 1, element) }

// NewTimers returns the serializer of timers.
func NewTimers(key, namespace *Serializer) *Serializer {
	return newComposite(TimerClass, 2, key, namespace)
}
