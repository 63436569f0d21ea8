package join

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// chain is what a List, a Map and a Sorted have in common.
type chain interface {
	First(key state.Key) state.Entry
	Next(e state.Entry) state.Entry
	Value(e state.Entry) []byte
	SetValue(e state.Entry, value []byte)
	Words(e state.Entry) []int64
	EditWords(e state.Entry) []int64
	Remove(e state.Entry)
	Written(e state.Entry) int64
	Backdate(e state.Entry, written int64)
	Len(key state.Key) int
	PrefetchFirst(keys []state.Key, depth int)
	Finder(identity func(value []byte) []byte) *state.Finder
}

// storedRows is one side of a regular join.
//
// A plan does not say whether an input ever retracts, and most never do. So a key's rows are simply
// appended to a list, and move to an index only when one must be found among many.
type storedRows struct {
	appended *state.List
	// indexed is byUpsertKey where there is such a key, and else byHash.
	indexed     chain
	byUpsertKey *state.Map
	byHash      *state.Sorted
	// upsertKey is nil where rows may repeat.
	upsertKey []int
	// single says that a join key has at most one row.
	single bool
	// inAppended and inIndexed find the rows of each collection by some of their columns.
	inAppended, inIndexed []*state.Finder

	encoded, indexKey []byte
	selected          []*vec.Vector
}

// searchLimit is the longest list in which a row is looked for one by one.
const searchLimit = 8

func newStoredRows(keys *state.Keys, spec state.Spec, joinKey []int, upsertKeys [][]int) *storedRows {
	s := &storedRows{appended: keys.List(spec)}
	for _, upsertKey := range upsertKeys {
		s.single = s.single || !slices.ContainsFunc(upsertKey, func(c int) bool { return !slices.Contains(joinKey, c) })
		if s.upsertKey == nil || len(upsertKey) < len(s.upsertKey) {
			s.upsertKey = append([]int{}, upsertKey...)
		}
	}
	if spec.Name += "-index"; s.upsertKey != nil {
		s.byUpsertKey = keys.Unsorted(spec)
		s.indexed = s.byUpsertKey
	} else {
		s.byHash = keys.Sorted(spec)
		s.indexed = s.byHash
	}
	return s
}

// prefetchChanges prepares for storing or finding the rows of a batch, each under the key beside it.
func (s *storedRows) prefetchChanges(keys []state.Key, batch *vec.Batch) {
	if s.upsertKey != nil && !s.single {
		s.selected = state.Select(s.selected, batch.Columns, s.upsertKey)
		s.byUpsertKey.PrefetchAll(keys, s.selected, batch.Rows)
	}
}

// prefetch prepares for reading the rows of some keys.
func (s *storedRows) prefetch(keys []state.Key) {
	s.appended.PrefetchFirst(keys, searchLimit)
	s.indexed.PrefetchFirst(keys, searchLimit)
}

// of returns the collection that holds a key's rows.
func (s *storedRows) of(key state.Key) chain {
	if s.indexed.Len(key) > 0 {
		return s.indexed
	}
	return s.appended
}

func (s *storedRows) count(key state.Key) int { return s.appended.Len(key) + s.indexed.Len(key) }

// findBy adds a search by a part of the row, and returns its place among the finders.
func (s *storedRows) findBy(identity func(row []byte) []byte) int {
	s.inAppended, s.inIndexed = append(s.inAppended, s.appended.Finder(identity)), append(s.inIndexed, s.indexed.Finder(identity))
	return len(s.inAppended) - 1
}

// findersOf returns those of the collection that holds a key's rows.
func (s *storedRows) findersOf(key state.Key) []*state.Finder {
	if s.indexed.Len(key) > 0 {
		return s.inIndexed
	}
	return s.inAppended
}

// add stores a row, in place of the one with the same upsert key if there is one.
func (s *storedRows) add(key state.Key, columns []*vec.Vector, row int) (in chain, e state.Entry, replaced bool) {
	s.encoded = state.AppendRow(s.encoded[:0], columns, row)
	switch {
	case s.single && s.appended.Len(key) > 0:
		e = s.appended.First(key)
		s.appended.SetValue(e, s.encoded)
		return s.appended, e, true
	case s.single:
	case s.upsertKey != nil:
		s.indexKey = state.AppendColumns(s.indexKey[:0], columns, s.upsertKey, row)
		e, added := s.byUpsertKey.Put(key, s.indexKey, s.encoded)
		if !added {
			s.byUpsertKey.SetValue(e, s.encoded)
		}
		return s.indexed, e, !added
	case s.byHash.Len(key) > 0:
		return s.indexed, s.byHash.Add(key, s.hash(s.encoded), s.encoded), false
	}
	return s.appended, s.appended.Append(key, s.encoded), false
}

// find returns the stored row that a given one retracts or replaces, or the zero Entry.
func (s *storedRows) find(key state.Key, columns []*vec.Vector, row int) (chain, state.Entry) {
	if s.single {
		return s.appended, s.appended.First(key)
	}
	if s.upsertKey != nil {
		s.indexKey = state.AppendColumns(s.indexKey[:0], columns, s.upsertKey, row)
		return s.indexed, s.byUpsertKey.Get(key, s.indexKey)
	}
	if s.appended.Len(key) > searchLimit {
		s.buildIndex(key)
	}
	s.encoded = state.AppendRow(s.encoded[:0], columns, row)
	in, e := chain(s.appended), s.appended.First(key)
	if e == 0 {
		in, e = s.indexed, s.byHash.Get(key, s.hash(s.encoded))
	}
	for e != 0 && !bytes.Equal(in.Value(e), s.encoded) {
		e = in.Next(e)
	}
	return in, e
}

func (s *storedRows) buildIndex(key state.Key) {
	for e := range s.appended.All(key) {
		value := s.appended.Value(e)
		moved := s.byHash.Add(key, s.hash(value), value)
		copy(s.indexed.EditWords(moved), s.appended.Words(e))
		s.indexed.Backdate(moved, s.appended.Written(e))
		s.appended.Remove(e)
	}
}

func (s *storedRows) hash(encoded []byte) []byte {
	s.indexKey = state.AppendSortInt(s.indexKey[:0], int64(xxhash.Sum64(encoded)))
	return s.indexKey
}
