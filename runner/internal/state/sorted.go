package state

import "bytes"

// Sorted is, for each key, entries in the byte order of keys of their own, which AppendSortKey and
// AppendSortInt make. Entries with equal keys keep the order in which they were added.
//
// Beside its chain, each key has a B-tree of the entries. A search reads adjacent memory there, and seldom an entry.
type Sorted struct {
	collection
	nodes arena
	// path leads from the root to the place that the last search found, which is path[0].
	path [maxHeight]place
	// searches counts those since the last prefetch, and inner those that ended before the last entry.
	searches, inner int
	// hasSums says that SeekCount has been used.
	hasSums bool
}

// Sorted declares an ordered map for each key.
func (k *Keys) Sorted(spec Spec) *Sorted {
	s := &Sorted{}
	s.declare(k, spec, kindSorted, s)
	s.nodes.slab.pool = &k.store.pool
	return s
}

// Get returns the first entry with the given key, or 0.
func (s *Sorted) Get(key Key, sortKey []byte) Entry {
	if s.Len(key) == 0 {
		return 0
	}
	bound := itemOf(sortKey)
	items, at := s.before(key, bound, sortKey)
	if at < len(items) {
		return s.ifEqual(items[at], bound, sortKey)
	}
	if e := s.Next(items[at-1].entry()); e != 0 && bytes.Equal(s.Key(e), sortKey) {
		return e
	}
	return 0
}

// Seek returns the first entry whose key is at least the given one, or 0.
func (s *Sorted) Seek(key Key, sortKey []byte) Entry {
	if s.Len(key) == 0 {
		return 0
	}
	items, at := s.before(key, itemOf(sortKey), sortKey)
	if at < len(items) {
		return items[at].entry()
	}
	return s.Next(items[at-1].entry())
}

// Floor returns the last entry whose key is at most the given one, or 0.
func (s *Sorted) Floor(key Key, sortKey []byte) Entry {
	if s.Len(key) == 0 {
		return 0
	}
	return s.entryBefore(s.after(key, itemOf(sortKey), sortKey))
}

// Put returns the last entry with the given key. Where there was none, it adds one with a copy of
// value; an entry that was there keeps its own.
func (s *Sorted) Put(key Key, sortKey, value []byte) (e Entry, added bool) {
	if s.Len(key) == 0 {
		return s.Add(key, sortKey, value), true
	}
	bound := itemOf(sortKey)
	items, at := s.after(key, bound, sortKey)
	floor := s.entryBefore(items, at)
	if at > 0 && s.ifEqual(items[at-1], bound, sortKey) != 0 || at == 0 && floor != 0 && bytes.Equal(s.Key(floor), sortKey) {
		return floor, false
	}
	return s.addFound(key, floor, bound, sortKey, value), true
}

// Add adds an entry with a copy of value, after any that have the same key.
func (s *Sorted) Add(key Key, sortKey, value []byte) Entry {
	bound := itemOf(sortKey)
	if s.Len(key) == 0 {
		e := s.insert(key, 0, sortKey, value)
		s.setRoot(key, s.newNode(0, 1, bound.with(uint32(e))))
		return e
	}
	return s.addFound(key, s.entryBefore(s.after(key, bound, sortKey)), bound, sortKey, value)
}

// addFound adds an entry at the place that the last search found, which is after floor.
func (s *Sorted) addFound(key Key, floor Entry, bound item, sortKey, value []byte) Entry {
	e := s.insert(key, floor, sortKey, value)
	s.forgetSums(key)
	s.insertItem(key, 0, bound.with(uint32(e)))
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
	return SortInt(s.arena.bytes(s.slot(e).block, s.wordBytes+8)[s.wordBytes:])
}

// before finds the place before all entries with a key. It returns a leaf's items, and how many of them precede the place.
func (s *Sorted) before(key Key, bound item, sortKey []byte) (items []item, at int) {
	if bound.hasWholeKey() {
		return s.descend(key, bound, nil)
	}
	return s.descend(key, bound, func(e Entry) bool { return bytes.Compare(s.Key(e), sortKey) < 0 })
}

// after is before for the place after those entries.
func (s *Sorted) after(key Key, bound item, sortKey []byte) (items []item, at int) {
	if bound.hasWholeKey() {
		return s.descend(key, bound.successor(), nil)
	}
	return s.descend(key, bound, func(e Entry) bool { return bytes.Compare(s.Key(e), sortKey) <= 0 })
}

// locate finds the place of an entry.
func (s *Sorted) locate(e Entry) {
	slot, sortKey := s.slot(e), s.Key(e)
	s.descend(slot.owner, itemOf(sortKey), func(other Entry) bool {
		if other == e {
			return true
		}
		order := bytes.Compare(s.Key(other), sortKey)
		return order < 0 || order == 0 && s.slot(other).sequence < slot.sequence
	})
	s.path[0].at--
}

func (s *Sorted) entryBefore(items []item, at int) Entry {
	if at == 0 {
		return s.Prev(items[0].entry())
	}
	return items[at-1].entry()
}

func (s *Sorted) ifEqual(it item, bound item, sortKey []byte) Entry {
	if it.ties(bound) && (bound.hasWholeKey() || bytes.Equal(s.Key(it.entry()), sortKey)) {
		return it.entry()
	}
	return 0
}

func (s *Sorted) unlink(e Entry) {
	key := s.slot(e).owner
	root := s.root(key)
	if n := s.node(root); n.height > 0 {
		s.locate(e)
	} else {
		s.path[0] = place{root, n.indexOf(uint32(e))}
	}
	s.forgetSums(key)
	s.removeItem(key, 0)
}

func (s *Sorted) resetLookup() { s.nodes.reset() }

func (s *Sorted) relink(key Key, sortKey, value []byte) Entry { return s.Add(key, sortKey, value) }
