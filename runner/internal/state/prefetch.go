package state

import (
	"math"
	"slices"
	"unsafe"
)

// A lookup in large state is a chain of loads, each of which may miss the cache. The functions here
// take one step for all rows of a batch before the next, so that the misses overlap. They return or
// keep a sum of what they read only so that the compiler does not drop the loads.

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

// prefetch returns the likeliest id of each hash, which is 0 where that is probably absent.
func (x *index) prefetch(ids, hashes []uint32) []uint32 {
	ids = sized(ids, len(hashes))
	cells, mask := x.cells, x.mask()
	for i := 0; x.count >= cachedItems && i < len(hashes); i++ {
		ids[i] = uint32(cells[hashes[i]&mask] ^ cells[(hashes[i]+2)&mask])
	}
	for i, hash := range hashes {
		ids[i], _ = x.candidate(hash, hash)
	}
	return ids
}

// prefetchStates prepares for the first step into each state of the keys.
func (k *Keys) prefetchStates(keys []Key) {
	if k.index.count >= cachedItems {
		for _, value := range k.values {
			k.prefetched += value.prefetch(keys)
		}
	}
	for _, c := range k.collections {
		if c.kind == kindTimers || c.ids.inUse() < cachedItems {
			continue
		}
		if sorted, ok := c.lookup.(*Sorted); ok {
			sorted.prefetchSearches(keys)
		} else if c.kind == kindList && c.appends > 0 {
			c.prefetchLast(keys, 1)
		}
		c.appends = 0
	}
}

func (r *Record) prefetch(keys []Key) (sum uint32) {
	const lineWords = 8
	for _, key := range keys {
		cell := r.cell(key)
		for word := len(cell) - 1; word > 0; word -= lineWords {
			sum += uint32(cell[word])
		}
		sum += uint32(cell[0])
	}
	return sum
}

func (v *Value) prefetch(keys []Key) (sum uint32) {
	for _, key := range keys {
		sum += v.cells.get(uint32(key)).size
	}
	for _, key := range keys {
		if cell := v.cells.get(uint32(key)); cell.size > 1 {
			sum += uint32(v.arena.bytes(cell.block, 1)[0])
		}
	}
	return sum
}

// touch reads both ends of a slot and its room.
func (c *entries) touch(id uint32) uint32 {
	slot := c.at(id)
	return uint32(slot.sequence) + uint32(*(*byte)(unsafe.Add(unsafe.Pointer(slot), slotBytes+c.room-1)))
}

// prefetchSearches reads what searches have lately gone through: the last entries of each key, or the root of its
// tree and, where that holds only a few, all of its entries.
func (s *Sorted) prefetchSearches(keys []Key) {
	walks, steps, descents := s.walks, s.steps, s.descents
	if s.walks, s.steps, s.descents = 0, 0, 0; walks > descents/8 {
		s.prefetchLast(keys, 1+2*steps/walks)
	}
	if descents == 0 {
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
	var sum uint32
	for _, b := range nodes {
		sum += uint32(s.node(block(b)).count)
	}
	for _, b := range nodes {
		const lineItems = 2
		items := s.node(block(b)).items()
		for at := len(items) - 1; at >= 0; at -= lineItems {
			sum += items[at].id()
		}
	}
	s.keys.prefetched += sum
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
	var sum uint32
	for _, e := range entries {
		sum += c.entries.touch(e)
	}
	c.keys.prefetched += sum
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
	keys.inHand = keys.inHand[:0]
	for _, e := range entries {
		keys.inHand = append(keys.inHand, t.set.entries.at(e).owner)
	}
	keys.prefetchValues(keys.inHand)
	for _, c := range keys.collections {
		c.PrefetchFirst(keys.inHand, depth)
	}
	return len(keys.inHand)
}

func (c *collection) prefetchContents(entries []uint32) {
	c.touchAll(entries)
	var sum uint32
	for i := 0; c.arena.used > 0 && i < len(entries); i++ {
		if slot := c.entries.at(entries[i]); c.length(slot) > c.entries.room {
			sum += uint32(c.arena.bytes(slot.block, 1)[0])
		}
	}
	c.keys.prefetched += sum
}

// prefetchEntries prepares for looking up the hashes in hand, and for adding those that are new under the keys beside them.
func (m *Map) prefetchEntries(keys []Key) {
	if m.likely = m.index.prefetch(m.likely, m.hashes); m.index.count < cachedItems {
		return
	}
	for i, key := range keys {
		// This is the likely entry, or else the key's last.
		m.likely[i] |= uint32(m.Last(key)) & uint32((int64(m.likely[i])-1)>>63)
	}
	m.prefetchContents(m.likely)
}

// prefetch prepares for copying some records.
func (c *Changes) prefetch(records []changedRecord) {
	var sum byte
	for _, record := range records {
		sum += touchLines(c.from(record)[:max(record.keyLength+record.valueLength, 0)])
	}
	c.prefetched += sum
}

func (k *Keys) prefetchRecords(ids []uint32) {
	k.inHand = k.inHand[:0]
	for _, id := range ids {
		k.inHand = append(k.inHand, Key(id))
	}
	k.prefetchValues(k.inHand)
}

// prefetchValues reads the slots of some keys, and their Records and Values.
func (k *Keys) prefetchValues(keys []Key) {
	var sum uint32
	for _, key := range keys {
		sum += k.slots.at(uint32(key)).size
	}
	for _, value := range k.values {
		sum += value.prefetch(keys)
	}
	k.prefetched += sum
}

func (c *collection) prefetchRecords(ids []uint32) {
	var sum uint32
	for _, id := range ids {
		sum += c.entries.touch(id)
	}
	for _, id := range ids {
		slot := c.entries.at(id)
		sum += c.keys.slots.at(uint32(slot.owner)).size + uint32(touchLines(c.contents(slot)))
	}
	c.keys.prefetched += sum
}

// touchLines reads from the first cache lines of some bytes.
func touchLines(bytes []byte) (sum byte) {
	const lineBytes, mostLines = 64, 8
	for at := min(len(bytes), mostLines*lineBytes) - 1; at > -lineBytes && len(bytes) > 0; at -= lineBytes {
		sum += bytes[max(at, 0)]
	}
	return sum
}
