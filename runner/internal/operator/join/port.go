package join

import (
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

func (j *regular) Port([]execnode.Store) (operator.Port, error) {
	return operator.Port{
		Export: func(key []byte, to *handover.Key) error {
			for side, store := range to.Stores {
				j.export(side, j.table.Lookup(key, 0), store)
			}
			return nil
		},
		Import: func(key []byte, from *handover.Key) {
			for side, store := range from.Stores {
				j.load(side, j.table.Lookup(key, 0), store)
			}
		},
	}, nil
}

// partsOf returns the vectors of a side's store. counts is nil unless rows may repeat, and partners unless they are counted.
func partsOf(store *handover.Entries) (rows, counts, partners *vec.Vector) {
	if rows = store.Values; store.Value.Form == execnode.TupleForm {
		rows, partners = rows.Children[0], rows.Children[1]
	}
	if rows.Layout != vec.LayoutStruct {
		rows, counts = store.MapKeys, rows
	}
	return rows, counts, partners
}

func (j *regular) export(side int, key state.Key, to *handover.Entries) {
	rows, counts, partners := partsOf(to)
	in, places := j.rows[side].of(key), map[string]int{}
	for e := in.First(key); e != 0; e = in.Next(e) {
		row, repeats := places[string(in.Value(e))]
		if !repeats {
			row = to.Add(handover.Window{})
			state.DecodeRow(in.Value(e), rows.Children, row)
		}
		switch {
		case repeats:
			counts.Ints[row]++
		case counts != nil:
			counts.Ints[row], places[string(in.Value(e))] = 1, row
		case to.MapKeys != nil:
			operator.CopyColumns(to.MapKeys, row, to.MapKey, rows.Children, row)
		}
		if to.Written[row] = max(to.Written[row], in.Written(e)); partners != nil {
			partners.Ints[row] = in.Words(e)[0]
		}
	}
}

func (j *regular) load(side int, key state.Key, from *handover.Entries) {
	rows, counts, partners := partsOf(from)
	batch := vec.Batch{Columns: rows.Children}
	for row := range from.Len() {
		copies := int64(1)
		if !j.canMatch(side, &batch, int32(row)) {
			// Only Flink keeps a row whose key is NULL.
			continue
		} else if counts != nil {
			copies = counts.Ints[row]
		}
		for range copies {
			in, e, _ := j.rows[side].add(key, rows.Children, row)
			if partners != nil {
				in.EditWords(e)[0] = partners.Ints[row]
			}
			in.Backdate(e, from.Written[row])
		}
	}
}
