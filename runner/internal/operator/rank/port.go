package rank

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

func (t *top) Port(stores []execnode.Store) (operator.Port, error) {
	export, load := t.exportTies, t.loadTies
	switch stores[0].Value.Form {
	case execnode.ScalarForm:
		export, load = t.exportCount, t.loadCount
	case execnode.RowForm:
		export = func(to *handover.Key) { operator.ExportRow(to.Stores[0], t.rows.Value(t.rows.First(t.key))) }
		load = func(from *handover.Entries) { t.keep(t.key, from.Values.Children, 0) }
	case execnode.TupleForm:
		export, load = t.exportByUniqueKey, t.loadByUniqueKey
	}
	return operator.Port{
		Export: func(key []byte, to *handover.Key) error {
			if t.key = t.partitions.Lookup(key, 0); t.rows.Len(t.key) > 0 {
				t.rows.OrderAll(t.key)
				export(to)
			}
			return nil
		},
		Import: func(key []byte, from *handover.Key) {
			t.key = t.partitions.Lookup(key, 0)
			// Flink may keep all the rows that tie for the last rank.
			for load(from.Stores[0]); t.Strategy.Kind != execnode.Retract && int64(t.rows.Len(t.key)) > t.end; {
				t.rows.Remove(t.rows.Last(t.key))
			}
		},
	}, nil
}

// keep adds a row after those that it ties with, and tells nobody.
func (t *top) keep(key state.Key, columns []*vec.Vector, row int) {
	t.sortKey = state.AppendSortKey(t.sortKey[:0], columns, t.Order, row)
	t.encoded = state.AppendRow(t.encoded[:0], columns, row)
	keyOffset := len(t.encoded)
	t.encoded = state.AppendColumns(t.encoded, columns, t.Strategy.Keys, row)
	if added := t.rows.Add(key, t.sortKey, t.encoded); t.Strategy.Kind == execnode.UpdateFast {
		t.rows.EditWords(added)[0] = int64(keyOffset)
	}
}

func (t *top) endsTie(e state.Entry) bool {
	next := t.rows.Next(e)
	return next == 0 || !bytes.Equal(t.rows.Key(e), t.rows.Key(next))
}

// exportTies writes a list of rows for each sort key and, under the Retract strategy, one map of the lists' lengths.
func (t *top) exportTies(to *handover.Key) {
	ties := to.Stores[0]
	rows, start := ties.Values.Children[0], 0
	for e := range t.rows.All(t.key) {
		if state.DecodeRow(t.rows.Value(e), rows.Children, rows.Grow()); t.endsTie(e) {
			tie := ties.Add(handover.Window{})
			operator.CopyColumns(ties.MapKeys, tie, ties.MapKey, rows.Children, start)
			ties.Values.EndList(tie, start)
			start = rows.Len()
		}
	}
	if t.Strategy.Kind == execnode.Retract {
		sorted := to.Stores[1]
		sortKeys, lengths := sorted.Values.Children[0], sorted.Values.Children[1]
		lengths.Extend(ties.Len())
		for tie := range ties.Len() {
			sortKeys.Append(ties.MapKeys, tie)
			lengths.Ints[tie] = int64(ties.Values.Spans[tie].Len)
		}
		sorted.Values.EndList(sorted.Add(handover.Window{}), 0)
	}
}

func (t *top) loadTies(from *handover.Entries) {
	rows := from.Values.Children[0]
	for row := range rows.Len() {
		t.keep(t.key, rows.Children, row)
	}
}

func (t *top) exportByUniqueKey(to *handover.Key) {
	store, amongTies := to.Stores[0], int64(1)
	rows := store.Values.Children[0]
	for e := range t.rows.All(t.key) {
		row := store.Add(handover.Window{})
		state.DecodeRow(t.rows.Value(e), rows.Children, row)
		operator.CopyColumns(store.MapKeys, row, store.MapKey, rows.Children, row)
		if store.Values.Children[1].Ints[row], amongTies = amongTies, amongTies+1; t.endsTie(e) {
			amongTies = 1
		}
	}
}

func (t *top) loadByUniqueKey(from *handover.Entries) {
	rows, amongTies := slices.Clone(from.Within(handover.Window{})), from.Values.Children[1].Ints
	slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(amongTies[a], amongTies[b]) })
	for _, row := range rows {
		t.keep(t.key, from.Values.Children[0].Children, row)
	}
}

// exportCount is for the first rows to arrive, which Flink only counts.
func (t *top) exportCount(to *handover.Key) {
	row := to.Stores[0].Add(handover.Window{})
	to.Stores[0].Values.Ints[row] = int64(t.rows.Len(t.key))
}

// loadCount fills the places with NULLs. No row sorts before them, so they never go out.
func (t *top) loadCount(from *handover.Entries) {
	for range min(from.Values.Ints[0], t.end) {
		t.rows.Add(t.key, nil, make([]byte, t.width))
	}
}

func (r *replacing) Port([]execnode.Store) (operator.Port, error) {
	return operator.Port{
		Export: func(key []byte, to *handover.Key) error {
			if kept := r.kept.Get(r.keys.Lookup(key, 0)); kept != nil {
				_, row := state.DecodeInt(kept)
				operator.ExportRow(to.Stores[0], row)
			}
			return nil
		},
		Import: func(key []byte, from *handover.Key) {
			var time int64
			columns := from.Stores[0].Values.Children
			if r.Rowtime {
				time, _ = columns[r.time].Timestamp(0)
			}
			r.encoded = state.AppendRow(state.AppendInt(r.encoded[:0], time), columns, 0)
			r.kept.Set(r.keys.Lookup(key, 0), r.encoded)
		},
	}, nil
}

// Port relies on the mark being the last store. By event time, the row that waits comes before it.
func (f *first) Port(stores []execnode.Store) (operator.Port, error) {
	mark := len(stores) - 1
	return operator.Port{
		Export: func(encoded []byte, to *handover.Key) error {
			if key := f.keys.Lookup(encoded, 0); f.emitted.Get(key) != nil {
				to.Stores[mark].Values.SetBool(to.Stores[mark].Add(handover.Window{}), true)
			} else if f.earliest != nil && f.earliest.Get(key) != nil {
				time, row := state.DecodeInt(f.earliest.Get(key))
				operator.ExportRow(to.Stores[0], row)
				to.Timers = append(to.Timers, handover.Timer{Time: time})
			}
			return nil
		},
		Import: func(encoded []byte, from *handover.Key) {
			if key := f.keys.Lookup(encoded, 0); from.Stores[mark].Len() > 0 {
				f.emitted.Edit(key)
			} else if from.Stores[0].Len() > 0 {
				f.consider(key, &vec.Batch{Columns: from.Stores[0].Values.Children}, 0)
			}
		},
	}, nil
}
