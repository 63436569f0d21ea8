// Package serializer reads and writes the snapshots in which a savepoint describes its serializers, and decodes
// values by them. A snapshot has no length, so only the classes that Flink SQL uses can be read.
package serializer

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/savepoint/javastream"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

const (
	flink  = "org.apache.flink."
	common = flink + "api.common.typeutils."
	table  = flink + "table.runtime.typeutils."
	cep    = flink + "cep.nfa."
)

// The classes of the snapshots that are taken apart.
const (
	RowClass       = table + "RowDataSerializer$RowDataSerializerSnapshot"
	ListClass      = common + "base.ListSerializerSnapshot"
	MapClass       = common + "base.MapSerializerSnapshot"
	SortedMapClass = table + "SortedMapSerializerSnapshot"
	TupleClass     = flink + "api.java.typeutils.runtime.TupleSerializerSnapshot"
	TTLClass       = flink + "runtime.state.ttl.TtlStateFactory$TtlSerializerSnapshot"
	TimerClass     = flink + "streaming.api.operators.TimerSerializerSnapshot"
	VoidClass      = flink + "runtime.state.VoidNamespaceSerializer$VoidNamespaceSerializerSnapshot"
	ExternalClass  = table + "ExternalSerializer$ExternalSerializerSnapshot"
)

const (
	booleanClass    = common + "base.BooleanSerializer$BooleanSerializerSnapshot"
	byteClass       = common + "base.ByteSerializer$ByteSerializerSnapshot"
	shortClass      = common + "base.ShortSerializer$ShortSerializerSnapshot"
	intClass        = common + "base.IntSerializer$IntSerializerSnapshot"
	longClass       = common + "base.LongSerializer$LongSerializerSnapshot"
	floatClass      = common + "base.FloatSerializer$FloatSerializerSnapshot"
	doubleClass     = common + "base.DoubleSerializer$DoubleSerializerSnapshot"
	bytesClass      = common + "base.array.BytePrimitiveArraySerializer$BytePrimitiveArraySerializerSnapshot"
	stringClass     = table + "StringDataSerializer$StringDataSerializerSnapshot"
	decimalClass    = table + "DecimalDataSerializer$DecimalSerializerSnapshot"
	timestampClass  = table + "TimestampDataSerializer$TimestampDataSerializerSnapshot"
	arrayClass      = table + "ArrayDataSerializer$ArrayDataSerializerSnapshot"
	mapDataClass    = table + "MapDataSerializer$MapDataSerializerSnapshot"
	rawClass        = table + "RawValueDataSerializer$RawValueDataSerializerSnapshot"
	linkedListClass = table + "LinkedListSerializer$LinkedListSerializerSnapshot"
	nullClass       = flink + "table.dataview.NullSerializer$NullSerializerSnapshot"
	timeWindowClass = flink + "table.runtime.operators.window.TimeWindow$Serializer$TimeWindowSerializerSnapshot"
	rowWindowClass  = flink + "table.runtime.operators.window.CountWindow$Serializer$CountWindowSerializerSnapshot"

	deweyClass    = cep + "DeweyNumber$DeweyNumberSerializer$DeweyNumberSerializerSnapshot"
	automataClass = cep + "NFAStateSerializerSnapshot"
	eventIDClass  = cep + "sharedbuffer.EventId$EventIdSerializer$EventIdSerializerSnapshot"
	nodeIDClass   = cep + "sharedbuffer.NodeId$NodeIdSerializer$NodeIdSerializerSnapshot"
	lockableClass = cep + "sharedbuffer.LockableTypeSerializerSnapshot"
	edgeClass     = cep + "sharedbuffer.SharedBufferEdge$SharedBufferEdgeSerializer$SharedBufferEdgeSerializerSnapshot"
	nodeClass     = cep + "sharedbuffer.SharedBufferNodeSerializerSnapshotV2"
)

const (
	compositeMagic   = 911108
	nestedMagic      = 1333245
	compositeVersion = 3
	maxDepth         = 64
)

// Serializer says how values are stored.
type Serializer struct {
	Class string
	// Type is that of the vectors into which its values are decoded.
	Type types.Type
	// Fields are those of a row, and Parts the serializers in any other that has some.
	Fields []Field
	Parts  []*Serializer

	version int
	// own is the bytes between the version and the fields or parts.
	own []byte
	// extended says that a linked list has null bits, or that the states of a pattern have a second time.
	extended bool
	// holdsLinkedList says that it is a linked list as a RAW value, or a row with one at any depth.
	holdsLinkedList bool
}

// Field is a field of a row, as the row's snapshot describes it.
type Field struct {
	Type   types.Type
	stream []byte
	nested *Serializer
}

// plain are the classes whose snapshots have no body, by the types of their values.
var plain = map[string]types.Type{
	booleanClass: types.Boolean, byteClass: types.TinyInt, shortClass: types.SmallInt, intClass: types.Int, longClass: types.BigInt,
	floatClass: types.Float, doubleClass: types.Double, bytesClass: types.Bytes, stringClass: types.String,
	VoidClass: Opaque, nullClass: Opaque, rowWindowClass: types.BigInt,
	timeWindowClass: rowOf("window_start", types.Timestamp(3), "window_end", types.Timestamp(3)),
	deweyClass:      versionType, eventIDClass: eventType,
}

// composites are the classes whose snapshots are made of others, by how many. A tuple has any number.
var composites = map[string]int{
	ListClass: 1, MapClass: 2, TupleClass: 0, TTLClass: 2, TimerClass: 2, ExternalClass: 1, rawClass: 1, linkedListClass: 1,
	automataClass: 3, nodeIDClass: 1, lockableClass: 1, edgeClass: 2, nodeClass: 1,
}

// Read reads a snapshot.
func Read(in *wire.Reader) *Serializer { return read(in, 0) }

func read(in *wire.Reader, depth int) *Serializer {
	if depth > maxDepth {
		wire.Fail("its serializers have more than %d levels", maxDepth)
	}
	s := &Serializer{Class: in.Text(), version: in.Int()}
	start := *in
	parts, isComposite := composites[s.Class]
	t, isPlain := plain[s.Class]
	switch {
	case s.version != compositeVersion && (s.version != 1 || s.Class != timestampClass):
		wire.Refuse("version %d of the serializer %q", s.version, s.Class)
	case isPlain:
		s.Type = t
	case isComposite:
		s.readComposite(in)
		s.own = in.Since(start)
		s.setParts(readNested(in, parts, depth))
	case s.Class == SortedMapClass:
		javastream.Read(in)
		s.own = in.Since(start)
		s.setParts(readNested(in, 2, depth))
	case s.Class == RowClass:
		return readRow(in, depth)
	default:
		s.Type = readOwnType(s.Class, in)
		s.own = in.Since(start)
	}
	return s
}

func readOwnType(class string, in *wire.Reader) types.Type {
	switch class {
	case decimalClass:
		return checked(types.Decimal(in.Int(), in.Int()))
	case timestampClass:
		return checked(types.Timestamp(in.Int()))
	case arrayClass:
		element, _ := javastream.Read(in), javastream.Read(in)
		return types.Array(logicalType(element))
	case mapDataClass:
		key, value, _, _ := javastream.Read(in), javastream.Read(in), javastream.Read(in), javastream.Read(in)
		return types.Map(logicalType(key), logicalType(value))
	}
	wire.Refuse("the serializer %q", class)
	return types.Unknown
}

func (s *Serializer) readComposite(in *wire.Reader) {
	in.Expect(compositeMagic, "the mark of a serializer")
	switch version := in.Int(); {
	case s.Class == TupleClass:
		in.Text()
	case s.Class == ExternalClass:
		s.Type = logicalType(javastream.As[*javastream.Object](javastream.Read(in)).Fields["logicalType"])
		in.Bool()
	case s.Class == linkedListClass && version >= 3, s.Class == automataClass && version >= 2:
		s.extended = in.Bool()
	}
}

// readNested reads so many snapshots, or any number for 0.
func readNested(in *wire.Reader, want, depth int) (parts []*Serializer) {
	in.Expect(nestedMagic, "the mark of nested serializers")
	in.Expect(1, "the version of nested serializers")
	for range in.Count() {
		parts = append(parts, read(in, depth+1))
	}
	if want > 0 && len(parts) != want {
		wire.Fail("a serializer has %d parts for %d", len(parts), want)
	}
	return parts
}

func readRow(in *wire.Reader, depth int) *Serializer {
	var fields []Field
	for range in.Count() {
		start := *in
		t := logicalType(javastream.Read(in))
		fields = append(fields, Field{Type: t, stream: in.Since(start)})
	}
	nested := readNested(in, 0, depth)
	if len(nested) != len(fields) {
		wire.Fail("a row has %d fields and %d serializers", len(fields), len(nested))
	}
	for i := range fields {
		fields[i].nested = nested[i]
	}
	return NewRow(fields)
}

// Write writes the snapshot.
func (s *Serializer) Write(out *wire.Writer) {
	out.Text(s.Class)
	out.Int(s.version)
	out.Raw(s.own...)
	parts := slices.Clone(s.Parts)
	if s.Class == RowClass {
		out.Int(len(s.Fields))
		for _, field := range s.Fields {
			out.Raw(field.stream...)
			parts = append(parts, field.nested)
		}
	} else if parts == nil {
		return
	}
	out.Int(nestedMagic)
	out.Int(1)
	out.Int(len(parts))
	for _, part := range parts {
		part.Write(out)
	}
}

// NewRow returns the serializer of rows.
func NewRow(fields []Field) *Serializer {
	s := &Serializer{Class: RowClass, version: compositeVersion, Fields: fields, Type: types.Row()}
	for _, field := range fields {
		s.Type.Fields = append(s.Type.Fields, types.Field{Type: field.Type})
		s.holdsLinkedList = s.holdsLinkedList || field.nested.holdsLinkedList
	}
	return s
}

// NewMap returns the serializer of a map state.
func NewMap(key, value *Serializer) *Serializer { return newComposite(MapClass, 1, key, value) }

// NewPair returns the serializer of a tuple of two.
func NewPair(first, second *Serializer) *Serializer {
	s := newComposite(TupleClass, 2, first, second)
	(*wire.Writer)(&s.own).Text(flink + "api.java.tuple.Tuple2")
	return s
}

// WithTTL returns the serializer of values that follow the time of their last access.
func WithTTL(value *Serializer) *Serializer {
	return newComposite(TTLClass, 2, NewScalar(types.BigInt), value)
}

// WithParts returns a serializer like this one that is made of others.
func (s *Serializer) WithParts(parts ...*Serializer) *Serializer {
	other := *s
	other.setParts(parts)
	return &other
}

func newComposite(class string, version int, parts ...*Serializer) *Serializer {
	var own wire.Writer
	own.Int(compositeMagic)
	own.Int(version)
	return (&Serializer{Class: class, version: compositeVersion, own: own}).WithParts(parts...)
}
