package state

import (
	"math"
	"slices"
	"unsafe"
)

// A lookup in large state is a chain of loads, each of which may miss the cache. The functions here
// take one step for all rows of a batch before the next, so that the misses overlap.

// cachedItems is how many keys or entries are taken to stay in the processor's cache by themselves.
const cachedItems = 1 << 9

// RowsAtOnce returns how many rows an operator should look up together. In large state, what was prefetched
// for a whole batch would leave the cache, and the processor's table of pages, before it was used.
func (s *Store) RowsAtOnce() int {
	const cachedBytes, few = 1 << 18, 96
	if _, size := s.Size(); size > cachedBytes {
		return few
	}
	return math.MaxInt32
}

// nearCells is how many cells of an index likeliest looks at.
const nearCells = 4

// likeliest returns the likeliest id of each hash, which is 0 where that is probably absent. It takes no branch on a cell.
func (x *index) likeliest(ids, hashes []uint32) []uint32 {
	cells, mask := x.cells, x.mask()
	if x.count >= cachedItems {
		touchCells(cells, hashes)
	}
	ids = sized(ids, len(hashes))
	for i, hash := range hashes {
		// A cell with the hash becomes its id, and any other stays larger.
		near, sought := (*[nearCells]uint64)(cells[min(hash&mask, mask+1-nearCells):]), uint64(hash)<<32
		least := min(near[0]^sought, near[1]^sought, near[2]^sought, near[3]^sought)
		if least > math.MaxUint32 {
			least = 0
		}
		ids[i] = uint32(least)
	}
	return ids
}

// prefetchKeys reads all that lies at the ids of some keys: their slots, Records, and where their other states are.
func (k *Keys) prefetchKeys(ids []uint32) {
	if k.index.count < cachedItems {
		return
	}
	k.slots.touch(ids)
	for _, value := range k.values {
		value.touchCells(ids)
	}
	for _, c := range k.collections {
		if c.kind != kindTimers {
			c.chains.touch(ids)
		}
	}
}

// prefetchStates prepares for the next step into each state of the keys.
func (k *Keys) prefetchStates(keys []Key) {
	k.prefetchValues(keys)
	for _, c := range k.collections {
		if c.kind == kindTimers || c.ids.inUse() < cachedItems {
			continue
		}
		if sorted, ok := c.lookup.(interface{ prefetchSearches([]Key) }); ok {
			sorted.prefetchSearches(keys)
		} else if c.kind == kindList && c.appends > 0 {
			c.prefetchLast(keys, 1)
		}
		c.appends = 0
	}
}

func (k *Keys) prefetchValues(keys []Key) {
	for _, state := range k.values {
		if value, ok := state.(*Value); ok && k.index.count >= cachedItems {
			for _, key := range keys {
				if bytes := value.Get(key); len(bytes) > 0 {
					k.store.lines.add(unsafe.Pointer(&bytes[0]))
				}
			}
		}
	}
	k.store.lines.read()
}

func (r *Record) touchCells(ids []uint32) { touchItems(r.pages, 8*r.stride, ids) }
func (v *Value) touchCells(ids []uint32)  { v.cells.touch(ids) }

// prefetchSearches reads what searches have lately gone through: the last entries of each key, or the root of its
// tree and, where that holds only a few, all of its entries.
func (s *Sorted) prefetchSearches(keys []Key) {
	walks, steps, descents := s.walks, s.steps, s.descents
	if s.walks, s.steps, s.descents = 0, 0, 0; walks > descents/8 {
		s.prefetchLast(keys, 1+2*steps/walks)
	}
	if descents <= len(keys)/4 {
		return
	}
	roots := s.keys.likely[:0]
	for i, key := range keys {
		if (i == 0 || key != keys[i-1]) && s.hasTree(key) {
			roots = append(roots, uint32(s.root(key)))
		}
	}
	s.prefetchNodes(roots)
	entries := roots[len(roots):]
	for _, root := range roots {
		if n := s.node(block(root)); n.height == 0 && n.count <= longestWalk {
			for _, it := range n.items() {
				entries = append(entries, it.id())
			}
		}
	}
	s.touchAll(entries)
	s.keys.likely = slices.Grow(roots, len(entries))
}

func (s *Sorted) prefetchNodes(nodes []uint32) {
	l := &s.keys.store.lines
	for _, b := range nodes {
		l.add(s.nodes.pointer(block(b)))
	}
	l.read()
	for _, b := range nodes {
		items := s.node(block(b)).items()
		l.addAll(unsafe.Pointer(&items[0]), len(items)*int(unsafe.Sizeof(items[0])))
	}
	l.read()
}

// PrefetchFirst prepares for reading the first entries of each key, at most so many.
func (c *collection) PrefetchFirst(keys []Key, depth int) { c.prefetchChains(keys, depth, false) }

func (c *collection) prefetchLast(keys []Key, depth int) { c.prefetchChains(keys, depth, true) }

func (c *collection) prefetchChains(keys []Key, depth int, backwards bool) {
	if c.ids.inUse() < cachedItems {
		return
	}
	c.keys.likely = sized(c.keys.likely, len(keys))
	entries := c.keys.likely
	for i, key := range keys {
		chain := c.chains.get(uint32(key))
		if entries[i] = uint32(chain.first); backwards {
			entries[i] = uint32(chain.last)
		}
	}
	for entries = withoutZeros(entries); len(entries) > 0; entries = withoutZeros(entries) {
		if backwards && c.kind != kindSorted {
			c.touchAll(entries)
		} else {
			c.prefetchContents(entries)
		}
		if depth--; depth == 0 {
			return
		}
		for i, e := range entries {
			slot := c.entries.at(e)
			if entries[i] = uint32(slot.next); backwards {
				entries[i] = uint32(slot.prev)
			}
		}
	}
}

func withoutZeros(ids []uint32) []uint32 {
	kept := 0
	for _, id := range ids {
		ids[kept] = id
		kept += int((uint64(id) + math.MaxUint32) >> 32)
	}
	return ids[:kept]
}

func (c *collection) touchAll(entries []uint32) {
	touchItems(c.entries.pages, slotBytes+c.entries.room, entries)
}

// prefetchFiring prepares for firing the next timers of the same time, from one on, and returns how many those are.
func (t *Timers) prefetchFiring(first Entry) int {
	const atOnce, depth = 64, 4
	keys, entries := t.set.keys, t.set.keys.likely[:0]
	for e := first; e != 0 && len(entries) < atOnce; e = t.links.at(uint32(e)).next {
		entries = append(entries, uint32(e))
	}
	if keys.likely = entries; len(entries) < atOnce/8 {
		return len(entries)
	}
	t.set.touchAll(entries)
	for i, e := range entries {
		entries[i] = uint32(t.set.entries.at(e).owner)
	}
	keys.prefetchWhole(entries, depth)
	if t.Ahead != nil {
		t.Ahead(keys.inHand)
	}
	return len(keys.inHand)
}

// Expect notes a key that will soon be read whole, for PrefetchExpected.
func (k *Keys) Expect(encoded []byte, namespace int64) {
	k.expected = append(k.expected, keyHash(encoded, namespace))
}

// PrefetchExpected reads the keys, and the first entries of each.
func (k *Keys) PrefetchExpected(depth int) {
	k.likely = k.index.likeliest(k.likely, k.expected)
	k.prefetchWhole(withoutZeros(k.likely), depth)
	k.expected = k.expected[:0]
}

func (c *collection) prefetchContents(entries []uint32) {
	c.touchAll(entries)
	l := &c.keys.store.lines
	for i := 0; c.arena.used > 0 && i < len(entries); i++ {
		if slot := c.entries.at(entries[i]); c.length(slot) > c.entries.room {
			l.add(c.arena.pointer(slot.block))
		}
	}
	l.read()
}

// prefetchEntries prepares for looking up the hashes in hand, and for adding those that are new under the keys beside them.
func (m *Map) prefetchEntries(keys []Key) {
	if m.likely = m.index.likeliest(m.likely, m.hashes); m.index.count < cachedItems {
		return
	}
	for i, key := range keys {
		// This is the likely entry, or else the key's last.
		m.likely[i] |= uint32(m.Last(key)) & uint32((int64(m.likely[i])-1)>>63)
	}
	m.prefetchContents(m.likely)
}

// prefetchWhole reads some keys with their Records, their Values and so many of their first entries, and leaves them in inHand.
func (k *Keys) prefetchWhole(ids []uint32, depth int) {
	k.inHand = k.inHand[:0]
	for _, id := range ids {
		k.inHand = append(k.inHand, Key(id))
	}
	k.prefetchKeys(ids)
	k.prefetchValues(k.inHand)
	for _, c := range k.collections {
		c.PrefetchFirst(k.inHand, depth)
	}
}

// touchValues starts to load all of the Values of some keys, whose cells are on their way.
func (k *Keys) touchValues(ids []uint32) {
	for _, state := range k.values {
		if value, ok := state.(*Value); ok {
			for _, id := range ids {
				k.store.lines.addBytes(value.Get(Key(id)))
			}
		}
	}
	k.store.lines.read()
}

// touchContents starts to load all of some entries, whose slots are on their way.
func (c *collection) touchContents(ids []uint32) {
	l := &c.keys.store.lines
	for i := 0; c.arena.used > 0 && i < len(ids); i++ {
		l.addBytes(c.contents(c.entries.at(ids[i])))
	}
	l.read()
}
