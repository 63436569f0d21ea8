package rank

import (
	"bytes"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// longestWalk is how many rows are passed one by one before the tree or an index is cheaper.
const longestWalk = 48

// find returns the first row that equals the given one, or 0.
func (t *top) find(batch *vec.Batch, row int, encoded []byte) state.Entry {
	if !t.finder.Indexes(t.key) && t.rows.Horizon(t.key) == 0 {
		t.encodeSortKey(batch, row)
		for e, passed := t.rows.Get(t.key, t.sortKey), 0; passed < longestWalk; e, passed = t.rows.Next(e), passed+1 {
			if e == 0 || !bytes.Equal(t.rows.Key(e), t.sortKey) {
				return 0
			} else if bytes.Equal(t.rows.Value(e), encoded) {
				return e
			}
		}
	}
	return t.finder.First(t.key, encoded)
}

// placeOf returns a row's rank, or any number past the last rank.
func (t *top) placeOf(e state.Entry) int64 {
	count := int64(t.rows.Len(t.key))
	if t.rows.IsLoose(e) || t.rows.Next(e) == 0 {
		return count
	} else if min(t.end, count) > longestWalk {
		if outside := t.firstOutside(); outside != 0 && bytes.Compare(t.rows.Key(e), t.rows.Key(outside)) > 0 {
			return count
		}
		return t.rows.Place(e)
	}
	// The first rows are in the cache, and those before a row far down are not.
	place := int64(1)
	for ahead := t.rows.First(t.key); ahead != e && place <= t.end; ahead = t.rows.Next(ahead) {
		place++
	}
	return place
}

// firstOutside returns the row just past the last rank, or 0.
func (t *top) firstOutside() state.Entry {
	switch past := int64(t.rows.Len(t.key)) - t.end; {
	case past <= 0:
		return 0
	case past == 1:
		return t.rows.Last(t.key)
	case t.end > longestWalk:
		return t.rows.AtPlace(t.key, t.end+1)
	}
	e := t.rows.First(t.key)
	for range t.end {
		e = t.rows.Next(e)
	}
	return e
}
