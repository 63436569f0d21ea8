package flinkstate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/savepoint/serializer"
)

// storesOf returns the keyed states of a node, and whether all are described.
func storesOf(site *execnode.Site) (stores []execnode.Store, described bool) {
	described = site.States() != nil
	for _, kept := range site.States() {
		stores, described = append(stores, kept.Stores...), described && kept.Stores != nil
	}
	return stores, described
}

func storeNamed(stores []execnode.Store, name string) *execnode.Store {
	if i := slices.IndexFunc(stores, func(s execnode.Store) bool { return s.Name == name }); i >= 0 {
		return &stores[i]
	}
	return nil
}

// misfit says how an operator's keyed state differs from what a node keeps, as far as that is described, or is "".
func (j *Job) misfit(o *savepoint.Operator, site *execnode.Site) (why string, err error) {
	stores, described := storesOf(site)
	if !described {
		return "", nil
	}
	err = j.eachKeyed(o, func(_ *savepoint.Keyed, h *savepoint.Header) error {
		if key := site.Key().Row(); !fitsFields(h.Key.Type, key) {
			why = cmp.Or(why, fmt.Sprintf("its key is %s, and not %s", typesOf(h.Key.Type), typesOf(key)))
		}
		for _, state := range h.States {
			if state.Shape != savepoint.TimersShape {
				why = cmp.Or(why, stateMisfit(state, storeNamed(stores, state.Name)))
			}
		}
		return nil
	})
	return why, err
}

func typesOf(row types.Type) string { return fmt.Sprint(types.Schema(row.Fields).Types()) }

func stateMisfit(state *savepoint.State, store *execnode.Store) string {
	if store == nil || string(store.Shape) != string(state.Shape) {
		return fmt.Sprintf("it has the %s state %q", state.Shape, state.Name)
	}
	mapKey, value, _ := partsOf(state)
	if mapKey != nil && !fits(mapKey, store.MapKey) || !fits(value, store.Value) {
		return fmt.Sprintf("its state %q holds other types: %v", state.Name, state.Value.Type)
	}
	return ""
}

// partsOf returns the serializers of a map's keys, if any, and of the values or elements, without their time of last access.
func partsOf(state *savepoint.State) (mapKey, value *serializer.Serializer, hasTTL bool) {
	switch value = state.Value; state.Shape {
	case savepoint.MapShape:
		mapKey, value = value.Parts[0], value.Parts[1]
	case savepoint.ListShape:
		value = value.Parts[0]
	}
	if value.Class == serializer.TTLClass {
		return mapKey, value.Parts[1], true
	}
	return mapKey, value, false
}

func fits(s *serializer.Serializer, c execnode.Content) bool {
	switch c.Form {
	case execnode.RowForm, execnode.AccumulatorForm:
		return s.Class == serializer.RowClass && fitsFields(s.Type, c.Type)
	case execnode.SortedMapForm:
		return s.Class == serializer.SortedMapClass && slices.EqualFunc(s.Parts, c.Parts, fits)
	case execnode.ScalarForm:
		return fitsType(s.Type, c.Type) || s.Type.IsText() && c.Type.IsText()
	case execnode.ListForm:
		return s.Class == serializer.ListClass && fits(s.Parts[0], c.Parts[0])
	case execnode.TupleForm:
		return s.Class == serializer.TupleClass && slices.EqualFunc(s.Parts, c.Parts, fits)
	}
	return c.Form == execnode.OpaqueForm
}

// fitsFields also compares the nullability of the fields, as Flink does when it restores.
func fitsFields(stored, declared types.Type) bool {
	return slices.EqualFunc(stored.Fields, declared.Fields, func(s, d types.Field) bool {
		return fitsType(s.Type, d.Type) && (s.Type.NotNull == d.Type.NotNull || !serializer.IsScalar(d.Type))
	})
}

func fitsType(stored, declared types.Type) bool {
	switch {
	case declared.Kind == types.KindRaw:
		return stored.Class == serializer.Opaque.Class
	case declared.Kind == types.KindMultiset:
		return stored.Kind == types.KindMap && fitsType(stored.Element(), declared.Element())
	case declared.IsComposite() && stored.IsComposite(), declared.IsCollection() && stored.Kind == declared.Kind:
		return slices.EqualFunc(stored.Fields, declared.Fields, func(s, d types.Field) bool { return fitsType(s.Type, d.Type) })
	case declared.IsInterval():
		return stored.Kind == declared.Kind
	}
	return stored.SameValues(declared)
}
