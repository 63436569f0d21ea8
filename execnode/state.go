package execnode

import (
	"slices"
	"strconv"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// Kept is what an operator keeps of one input.
type Kept struct {
	Input int
	// Key is the input's columns by which the state is spread over tasks. With none, one task has it all.
	Key []int
	// Keeps is a phrase for people.
	Keeps string
	// PerKey says that the state has a bounded size for each key. Otherwise it grows with the input's rows.
	PerKey   bool
	Lifetime Lifetime
	// Until says, for people, what ends a Lifetime other than UntilTTL.
	Until string
	// TTLName is that of the plan's State with this state's TTL. Without one, a TTL is that of the setting.
	TTLName string
	// Renewed says that every row renews the TTL of all that is kept.
	Renewed bool
	// EventTime says that the operator holds results back until the watermark passes them.
	EventTime bool
	// Stores are the keyed states in which Flink holds it, without timers. They are nil where that layout
	// is not described, and such state can be neither read nor rewritten.
	Stores []Store
	// Timers is the name under which Flink keeps the timers of those stores, where it is described.
	Timers string
}

// Lifetime says what frees state.
type Lifetime uint8

// The lifetimes.
const (
	// UntilTTL is freed only by a TTL or a retraction.
	UntilTTL Lifetime = iota
	// UntilTime is freed as the watermark or the clock moves on.
	UntilTime
	// UntilRow is freed by a later row, and takes no TTL.
	UntilRow
)

// Store is one of Flink's keyed states. With a TTL, Flink puts the time of last access before each value.
type Store struct {
	// Name is the state's name in a savepoint.
	Name      string
	Shape     Shape
	Namespace Namespace
	// MapKey is set for a MapStore. Value is the value, an element of the list, or that of an entry.
	MapKey, Value Content
	// Lasting says that the store takes no TTL, whatever its state has.
	Lasting bool
}

// Shape is the kind of a Store, as a savepoint names it.
type Shape string

// The shapes.
const (
	ValueStore Shape = "VALUE"
	ListStore  Shape = "LIST"
	MapStore   Shape = "MAP"
)

// Namespace says what tells apart the entries of a Store that have one key.
type Namespace uint8

// The namespaces.
const (
	NoNamespace Namespace = iota
	// WindowEnd is the end of a window or slice, in milliseconds.
	WindowEnd
	// WindowBounds is the start and the end of a window.
	WindowBounds
)

// Content is the type and the meaning of something that is stored.
type Content struct {
	Form Form
	// Name says what a scalar or an opaque content is, such as "count".
	Name string
	// Type is a ROW for a row or for accumulators, and the type of a scalar.
	Type types.Type
	// From has, for a row of the input's columns, the ordinal of each. It is nil for any other row.
	From []int
	// Accumulators says which call each column of an AccumulatorForm belongs to.
	Accumulators *Accumulators
	// Projected says that Flink picks the columns out of a row, as it does those of a key.
	Projected bool
	// Parts are the element of a list, the members of a tuple, or the key and the value of a sorted map.
	Parts []Content
	// Order is that of a sorted map's keys, whose fields it lists in turn.
	Order []relplan.SortField
	// Conversion is set for the contents of an accumulator's maps and lists.
	Conversion Conversion
}

// Conversion says which Java objects Flink makes of a value that it keeps for a function.
type Conversion uint8

// The conversions. They differ only in what an array becomes: Flink's own ArrayData, a List, or a Java array.
const (
	Unconverted Conversion = iota
	ToInternal
	ToLists
	ToArrays
)

func (c Content) converted(to Conversion) Content {
	c.Conversion = to
	return c
}

// Form is the kind of a Content.
type Form uint8

// The forms.
const (
	// OpaqueForm is a Java object whose layout is not described.
	OpaqueForm Form = iota
	ScalarForm
	RowForm
	AccumulatorForm
	ListForm
	TupleForm
	SortedMapForm
)

func opaque(name string) Content { return Content{Name: name} }

func scalar(name string, t types.Type) Content { return Content{Form: ScalarForm, Name: name, Type: t} }

func long(name string) Content { return scalar(name, types.BigInt.AsNotNull()) }

func integer(name string) Content { return scalar(name, types.Int.AsNotNull()) }

func flag(name string) Content { return scalar(name, types.Boolean.AsNotNull()) }

func listOf(element Content) Content { return Content{Form: ListForm, Parts: []Content{element}} }

func tupleOf(members ...Content) Content { return Content{Form: TupleForm, Parts: members} }

// row is the content of a whole output row of the site, as its reader stores it.
func (s *Site) row() Content {
	return Content{Form: RowForm, Type: s.Output.Row(), From: append([]int{}, rex.Ordinals(0, len(s.Output))...)}
}

func (s *Site) rowOf(columns []int) Content {
	return Content{Form: RowForm, Type: s.Output.Select(columns).Row(), From: append([]int{}, columns...), Projected: true}
}

func valueStore(name string, value Content) Store {
	return Store{Name: name, Shape: ValueStore, Value: value}
}

func listStore(name string, element Content) Store {
	return Store{Name: name, Shape: ListStore, Value: element}
}

func mapStore(name string, key, value Content) Store {
	return Store{Name: name, Shape: MapStore, MapKey: key, Value: value}
}

func within(namespace Namespace, stores ...Store) []Store {
	for i := range stores {
		stores[i].Namespace = namespace
	}
	return stores
}

// timed returns a state that is freed as time passes.
func timed(input int, key []int, keeps string, eventTime bool, until string, stores ...Store) Kept {
	return Kept{Input: input, Key: key, Keeps: keeps, Lifetime: UntilTime, Until: until, EventTime: eventTime, Stores: stores}
}

// stores returns the row of accumulators under a name, and then the maps and lists that Flink keeps apart
// from it. The row has a RAW placeholder for each of those. It returns nil where an accumulator is not known.
func (a Accumulators) stores(name string) []Store {
	if slices.ContainsFunc(a.Calls, func(acc Accumulator) bool { return acc.Columns == nil }) {
		return nil
	}
	stores := []Store{valueStore(name, Content{Form: AccumulatorForm, Type: a.AllColumns().Row(), Accumulators: &a})}
	for i, acc := range a.Calls {
		for _, column := range acc.Columns {
			for _, field := range column.Type.Fields {
				stores = append(stores, viewStores("agg"+strconv.Itoa(i)+"$"+field.Name, field.Type)...)
			}
		}
	}
	return append(stores, a.distinctStores()...)
}

func (a Accumulators) distinctStores() (stores []Store) {
	for i, set := range a.Distinct {
		name, seen := "distinctAcc_"+strconv.Itoa(i), set.Column.Type.Fields[0].Type
		key, marks := scalar("value", seen.Fields[0].Type).converted(ToInternal), scalar("marks", seen.Fields[1].Type).converted(ToArrays)
		if len(set.Args) > 1 {
			key = opaque("values")
		}
		stores = append(stores, mapStore(name, key, marks), valueStore(name+"_null_state", marks))
	}
	return stores
}

// viewStores returns the store of a field of an accumulator that is a MapView or a ListView.
func viewStores(name string, view types.Type) []Store {
	switch view.Class {
	case function.MapViewClass:
		entry := view.Fields[0].Type.Fields
		return []Store{mapStore(name, scalar("key", entry[0].Type).converted(ToInternal), scalar("value", entry[1].Type).converted(ToLists))}
	case function.ListViewClass:
		return []Store{listStore(name, scalar("element", view.Fields[0].Type.Fields[0].Type).converted(ToInternal))}
	}
	return nil
}
