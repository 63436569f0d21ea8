package state

import (
	"bytes"
	"encoding/binary"
)

// Sorted is, for each key, entries in the byte order of keys of their own, which AppendSortKey and
// AppendSortInt make. Entries with equal keys keep the order in which they were added.
//
// Most searches end within a few steps of a chain's ends. The first that does not builds a B-tree over that chain.
type Sorted struct {
	collection
	nodes arena
	// path leads from the root to the place that the last descent found, which is path[0]. It lies in the tree of
	// the key searched, which is 0 once that tree has changed.
	path     [maxHeight]place
	searched Key
	// walks and descents count the searches since the last prefetch, and steps the entries that the walks have passed.
	walks, steps, descents int
	// hasSums says that nodes hold sums, and byPlace that those count entries.
	hasSums, byPlace bool
	// horizons are those of a Ranking. Searches and trees end there.
	horizons column[horizon]
}

// Sorted declares an ordered map for each key.
func (k *Keys) Sorted(spec Spec) *Sorted {
	s := &Sorted{}
	s.declare(k, spec, kindSorted, s)
	s.nodes.pool = &k.store.pool
	return s
}

// Get returns the first entry with the given key, or 0.
func (s *Sorted) Get(key Key, sortKey []byte) Entry {
	if e := s.Seek(key, sortKey); s.isAt(key, e, 0, sortKey) {
		return e
	}
	return 0
}

// Seek returns the first entry whose key is at least the given one, or 0.
func (s *Sorted) Seek(key Key, sortKey []byte) Entry {
	before, found := s.walk(key, sortKey, 0)
	if !found {
		items, at := s.search(key, sortKey, 0)
		if at < len(items) {
			return items[at].entry()
		}
		before = items[at-1].entry()
	}
	if before == 0 {
		return s.First(key)
	}
	return s.Next(before)
}

// Floor returns the last entry whose key is at most the given one, or 0.
func (s *Sorted) Floor(key Key, sortKey []byte) Entry {
	if e, found := s.walk(key, sortKey, 1); found {
		return e
	}
	items, at := s.search(key, sortKey, 1)
	if at == 0 {
		return s.Prev(items[0].entry())
	}
	return items[at-1].entry()
}

// Put returns the last entry with the given key. Where there was none, it adds one with a copy of
// value; an entry that was there keeps its own.
func (s *Sorted) Put(key Key, sortKey, value []byte) (e Entry, added bool) {
	floor := s.Floor(key, sortKey)
	if s.isAt(key, floor, -1, sortKey) {
		return floor, false
	}
	return s.addFound(key, floor, sortKey, value), true
}

// Add adds an entry with a copy of value, after any that have the same key.
func (s *Sorted) Add(key Key, sortKey, value []byte) Entry {
	return s.addFound(key, s.Floor(key, sortKey), sortKey, value)
}

// addFound adds an entry at the place that the last search found, which is after floor.
func (s *Sorted) addFound(key Key, floor Entry, sortKey, value []byte) Entry {
	e := s.insert(key, floor, sortKey, value)
	if s.hasTree(key) {
		s.forgetSums(key)
		s.insertItem(key, 0, itemOf(sortKey).with(uint32(e)))
	}
	return e
}

// AddAt is Add for a key that is a time, or any other integer.
func (s *Sorted) AddAt(key Key, time int64, value []byte) Entry {
	var sortKey [8]byte
	return s.Add(key, AppendSortInt(sortKey[:0], time), value)
}

// PutAt is Put for a key that is a time.
func (s *Sorted) PutAt(key Key, time int64, value []byte) (e Entry, added bool) {
	var sortKey [8]byte
	return s.Put(key, AppendSortInt(sortKey[:0], time), value)
}

// SeekAt is Seek for a key that is a time.
func (s *Sorted) SeekAt(key Key, time int64) Entry {
	var sortKey [8]byte
	return s.Seek(key, AppendSortInt(sortKey[:0], time))
}

// FloorAt is Floor for a key that is a time.
func (s *Sorted) FloorAt(key Key, time int64) Entry {
	var sortKey [8]byte
	return s.Floor(key, AppendSortInt(sortKey[:0], time))
}

// Time returns the time with which an entry's key starts.
func (s *Sorted) Time(e Entry) int64 {
	return SortInt(s.contents(s.slot(e))[s.wordBytes:])
}

func (s *Sorted) lastInOrder(key Key) Entry {
	if last := s.horizons.get(uint32(key)).last; last != 0 {
		return last
	}
	return s.Last(key)
}

// mostSteps is how far from its end a chain is searched without a tree.
const mostSteps = 8

// walk looks, in a chain with no tree, for the last entry whose comparison with a key gives less than limit, or 0.
// Where that lies deep in the chain, it builds the tree instead.
func (s *Sorted) walk(key Key, sortKey []byte, limit int) (e Entry, found bool) {
	chain := s.chains.get(uint32(key))
	if chain.root != 0 {
		return 0, false
	}
	s.walks++
	e, start := s.lastInOrder(key), wordAt(sortKey)
	isBefore := func(e Entry) bool {
		own := s.Key(e)
		if len(own) >= 8 && len(sortKey) >= 8 && binary.BigEndian.Uint64(own) != start {
			return binary.BigEndian.Uint64(own) < start
		}
		return bytes.Compare(own, sortKey) < limit
	}
	for range mostSteps {
		if e == 0 || isBefore(e) {
			return e, true
		}
		e, s.steps = s.Prev(e), s.steps+1
	}
	if !isBefore(chain.first) {
		return 0, true
	}
	s.buildTree(key)
	return 0, false
}

// search is walk in a tree. It returns the items of a leaf, and how many of them are such entries.
func (s *Sorted) search(key Key, sortKey []byte, limit int) (items []item, at int) {
	switch bound := itemOf(sortKey); {
	case !bound.hasWholeKey():
		return s.descend(key, bound, func(e Entry) bool { return bytes.Compare(s.Key(e), sortKey) < limit })
	case limit > 0:
		return s.descend(key, bound.successor(), nil)
	default:
		return s.descend(key, bound, nil)
	}
}

// locate sets the path to an entry in a tree. Most often the last search has ended beside it.
func (s *Sorted) locate(e Entry) {
	slot := s.slot(e)
	if root := s.root(slot.owner); s.searched != slot.owner && s.node(root).height == 0 {
		s.path[0].node, s.searched = root, slot.owner
	}
	if s.searched == slot.owner {
		if s.path[0].at = s.node(s.path[0].node).indexOf(uint32(e)); s.path[0].at >= 0 {
			return
		}
	}
	sortKey := s.Key(e)
	s.descend(slot.owner, itemOf(sortKey), func(other Entry) bool {
		order := bytes.Compare(s.Key(other), sortKey)
		return order < 0 || order == 0 && s.slot(other).sequence <= slot.sequence
	})
	s.path[0].at--
}

// isAt reports whether the entry that a search has just found, which may be 0, has the key that was sought.
// In a tree, the item at an offset from the path's place can often tell, which spares reading the entry.
func (s *Sorted) isAt(key Key, e Entry, offset int, sortKey []byte) bool {
	if e != 0 && s.hasTree(key) {
		items, at := s.node(s.path[0].node).items(), s.path[0].at+offset
		if bound := itemOf(sortKey); uint(at) < uint(len(items)) && (bound.hasWholeKey() || !items[at].ties(bound)) {
			return items[at].ties(bound)
		}
	}
	return e != 0 && bytes.Equal(s.Key(e), sortKey)
}

func (s *Sorted) unlink(e Entry) {
	if key := s.slot(e).owner; s.hasTree(key) {
		s.locate(e)
		s.forgetSums(key)
		s.removeItem(key, 0)
	}
}

func (s *Sorted) resetLookup() {
	s.nodes.reset()
	s.searched = 0
}

func (s *Sorted) relink(key Key, sortKey, value []byte) Entry { return s.Add(key, sortKey, value) }
