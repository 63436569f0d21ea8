package flinkstate

import (
	"encoding/binary"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/savepoint/binaryrow"
	"github.com/fsqlc/fsqlc/internal/savepoint/serializer"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// rowsOf returns the projection from whole rows of the old input to some columns of a new one.
func (r *rewrite) rowsOf(input int, old *serializer.Serializer, is execnode.Content, use binaryrow.Use) *projection {
	in, places := r.Inputs[input], make([]int, len(is.From))
	for i, column := range is.From {
		places[i] = in.Columns[column]
	}
	return newProjection(old, r.Old.Rows(in.From), is.Type.Fields, places, use)
}

// addRows is for the operators with one input, whose stores keep their shapes. The key of a map is columns of the
// first row in its value.
func (r *rewrite) addRows(stores []execnode.Store) {
	for _, store := range stores {
		row := store.Value
		for len(row.Parts) > 0 {
			row = row.Parts[0]
		}
		if row.Form != execnode.RowForm || store.Value.Form == execnode.SortedMapForm {
			r.add(0, store, store.Name, unchanged)
			continue
		}
		r.add(0, store, store.Name, func(old layout) (layout, converter) { return r.convertRows(old, store, row) })
	}
}

// convertRows converts a value that is a row, a list of rows, or a row and a number.
func (r *rewrite) convertRows(old layout, store execnode.Store, row execnode.Content) (now layout, _ converter) {
	oldRow, form := old.value, store.Value.Form
	if form != execnode.RowForm {
		oldRow = old.value.Parts[0]
	}
	rows := r.rowsOf(0, oldRow, row, binaryrow.AsRow)
	if now.value = rows.serializer; form != execnode.RowForm {
		now.value = old.value.WithParts(append([]*serializer.Serializer{rows.serializer}, old.value.Parts[1:]...)...)
	}
	var key *projection
	if old.mapKey != nil {
		key = r.rowsOf(0, oldRow, store.MapKey, binaryrow.AsKey)
		now.mapKey = key.serializer
	}
	return now, func(mapKey, value *wire.Reader, newMapKey, newValue *wire.Writer) bool {
		count := 1
		if form == execnode.ListForm {
			count = value.Count()
			newValue.Int(count)
		}
		for i := range count {
			data := value.Bytes()
			if rows.write(newValue, rows.load(data)); i == 0 && key != nil {
				key.load(data)
				key.write(newMapKey, types.Insert)
			}
		}
		if form == execnode.TupleForm {
			newValue.Int(value.Int())
		}
		mapKey.Take(len(*mapKey))
		return count > 0
	}
}

// joinLayout is how one side of a join is stored. Where rows may repeat, each is the key of its count. Otherwise it is
// the value, under its unique key or alone. An outer side has the number of partners after the value.
type joinLayout struct {
	counted, outer bool
	row            execnode.Content
}

func joinLayoutOf(store execnode.Store) (l joinLayout) {
	if l.row, l.outer = store.Value, store.Value.Form == execnode.TupleForm; l.outer {
		l.row = store.Value.Parts[0]
	}
	if l.counted = l.row.Form != execnode.RowForm; l.counted {
		l.row = store.MapKey
	}
	return l
}

func (r *rewrite) addJoinSide(input int, store execnode.Store) {
	oldStore := r.Old.States()[r.Inputs[input].From].Stores[0]
	was, is := joinLayoutOf(oldStore), joinLayoutOf(store)
	// Rows that differed only in a dropped column become one.
	for column := range was.row.From {
		if is.counted && !slices.Contains(r.Inputs[input].Columns, column) {
			r.shuffles, r.merges[store.Name] = true, mergeCounts(r.node.TTL(input) > 0)
		}
	}
	r.add(input, store, oldStore.Name, func(old layout) (layout, converter) {
		oldRow := old.value
		if was.counted {
			oldRow = old.mapKey
		} else if was.outer {
			oldRow = old.value.Parts[0]
		}
		rows, number := r.rowsOf(input, oldRow, is.row, binaryrow.AsRow), serializer.NewScalar(types.Int)
		now := layout{value: rows.serializer}
		var uniqueKey *projection
		if is.counted {
			now = layout{rows.serializer, number}
		} else if store.Shape == execnode.MapStore {
			uniqueKey = r.rowsOf(input, oldRow, store.MapKey, binaryrow.AsKey)
			now.mapKey = uniqueKey.serializer
		}
		if is.outer {
			now.value = serializer.NewPair(now.value, number)
		}
		return now, convertJoined(was, is, rows, uniqueKey)
	})
}

func convertJoined(was, is joinLayout, rows, uniqueKey *projection) converter {
	return func(mapKey, value *wire.Reader, newMapKey, newValue *wire.Writer) bool {
		var data []byte
		count := 1
		if was.counted {
			data, count = mapKey.Bytes(), value.Int()
		} else {
			data, _ = value.Bytes(), mapKey.Take(len(*mapKey))
		}
		if kind := rows.load(data); is.counted {
			rows.write(newMapKey, types.Insert)
			newValue.Int(count)
		} else {
			rows.write(newValue, kind)
		}
		if uniqueKey != nil {
			uniqueKey.load(data)
			uniqueKey.write(newMapKey, types.Insert)
		}
		if is.outer {
			newValue.Int(value.Int())
		}
		return true
	}
}

// mergeCounts adds up the counts of a row, and keeps its later access. Its partners are the same in both values.
func mergeCounts(hasTTL bool) func(into, value []byte) {
	return func(into, value []byte) {
		if into, value = into[1:], value[1:]; hasTTL {
			binary.BigEndian.PutUint64(into, max(binary.BigEndian.Uint64(into), binary.BigEndian.Uint64(value)))
			into, value = into[8:], value[8:]
		}
		binary.BigEndian.PutUint32(into, binary.BigEndian.Uint32(into)+binary.BigEndian.Uint32(value))
	}
}
