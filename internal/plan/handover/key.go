package handover

import (
	"cmp"
	"errors"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
)

// Key is all that an operator keeps for one key.
type Key struct {
	// Columns is one row of the key's columns.
	Columns *vec.Vector
	// Stores has those of each of the node's states in turn.
	Stores []*Entries
	Timers []Timer
}

// Window is the namespace of an entry or a timer, as far as its store has one.
type Window struct{ Start, End int64 }

// Timer is one that waits for the watermark or the clock, as its state says.
type Timer struct {
	Time   int64
	Window Window
}

// Entries has a row for a store's value, for each entry of its map, or for each element of its list.
// The elements of one list follow each other.
type Entries struct {
	execnode.Store
	// Kept is the node's state that the store belongs to.
	Kept    int
	Windows []Window
	// Written is when each was last written, in epoch milliseconds, or 0 where that is not known.
	Written []int64
	// MapKeys is nil but for a map.
	MapKeys, Values *vec.Vector

	byWindow []int
}

// NewKey returns an empty Key for an operator. The error is the obstacle of one whose state is not all described.
func NewKey(site *execnode.Site) (*Key, error) {
	k := &Key{Columns: vec.New(site.Key().Row())}
	for i, kept := range site.States() {
		if kept.Stores == nil {
			return nil, errors.New("state whose layout on Flink is not known")
		}
		for _, store := range kept.Stores {
			e := &Entries{Store: store, Kept: i, Values: vec.New(typeOf(store.Value))}
			if store.Shape == execnode.MapStore {
				e.MapKeys = vec.New(typeOf(store.MapKey))
			}
			k.Stores = append(k.Stores, e)
		}
	}
	k.Reset()
	return k, nil
}

func typeOf(c execnode.Content) types.Type {
	var parts []types.Field
	for _, part := range c.Parts {
		parts = append(parts, types.Field{Type: typeOf(part)})
	}
	switch c.Form {
	case execnode.AccumulatorForm:
		return function.Unpacked(c.Type)
	case execnode.ListForm:
		return types.Array(parts[0].Type)
	case execnode.TupleForm:
		return types.Row(parts...)
	case execnode.SortedMapForm:
		return types.Map(parts[0].Type, parts[1].Type)
	}
	return c.Type
}

// Reset leaves no entries and no timers, and the key's columns unwritten.
func (k *Key) Reset() {
	k.Columns.Reset(1)
	k.Timers = k.Timers[:0]
	for _, e := range k.Stores {
		e.Windows, e.Written, e.byWindow = e.Windows[:0], e.Written[:0], e.byWindow[:0]
		if e.Values.Reset(0); e.MapKeys != nil {
			e.MapKeys.Reset(0)
		}
	}
}

// Written returns the latest time at which any entry was, or 0.
func (k *Key) Written() (latest int64) {
	for _, e := range k.Stores {
		for _, written := range e.Written {
			latest = max(latest, written)
		}
	}
	return latest
}

// Date gives a time to the entries that have none.
func (k *Key) Date(written int64) {
	for _, e := range k.Stores {
		for row := range e.Written {
			e.Written[row] = cmp.Or(e.Written[row], written)
		}
	}
}

// Declared returns the stores as their node declares them.
func (k *Key) Declared() (stores []execnode.Store) {
	for _, e := range k.Stores {
		stores = append(stores, e.Store)
	}
	return stores
}

// Len returns the number of rows.
func (e *Entries) Len() int { return len(e.Windows) }

// Add adds an unwritten row.
func (e *Entries) Add(w Window) (row int) {
	if e.Windows, e.Written = append(e.Windows, w), append(e.Written, 0); e.MapKeys != nil {
		e.MapKeys.Grow()
	}
	return e.Values.Grow()
}

// Within returns the rows of a window in their order, once all have been added.
func (e *Entries) Within(w Window) []int {
	endOf := func(row int, end int64) int { return cmp.Compare(e.Windows[row].End, end) }
	if len(e.byWindow) == 0 {
		for row := range e.Len() {
			e.byWindow = append(e.byWindow, row)
		}
		slices.SortFunc(e.byWindow, func(a, b int) int { return cmp.Or(endOf(a, e.Windows[b].End), a-b) })
	}
	first, _ := slices.BinarySearchFunc(e.byWindow, w.End, endOf)
	end, _ := slices.BinarySearchFunc(e.byWindow, w.End+1, endOf)
	return e.byWindow[first:end]
}
