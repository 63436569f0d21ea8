package state

import (
	"math"
	"unsafe"
)

// A lookup in large state is a chain of loads, each of which may miss the cache. The functions here
// take one step for all rows of a batch before the next, so that the misses overlap. They return or
// keep a sum of what they read only so that the compiler does not drop the loads.

// cachedItems is how many keys or entries are taken to stay in the processor's cache by themselves.
const cachedItems = 1 << 12

// RowsAtOnce returns how many rows an operator should look up together. In large state, what was prefetched
// for a whole batch would leave the cache, and the processor's table of pages, before it was used.
func (s *Store) RowsAtOnce() int {
	const cachedBytes, few = 2 << 20, 96
	if _, size := s.Size(); size > cachedBytes {
		return few
	}
	return math.MaxInt32
}

// prefetch returns the likeliest id of each hash, which is 0 where that is probably absent.
func (x *index) prefetch(ids, hashes []uint32) []uint32 {
	ids = sized(ids, len(hashes))
	cells, mask := x.cells, x.mask()
	for i, hash := range hashes {
		ids[i] = uint32(cells[hash&mask])
	}
	for i, hash := range hashes {
		ids[i], _ = x.candidate(hash, hash)
	}
	return ids
}

// prefetchSlots prepares for looking up the hashes in hand.
func (k *Keys) prefetchSlots() {
	if k.index.count < cachedItems {
		return
	}
	var sum uint32
	k.likely = k.index.prefetch(k.likely, k.hashes)
	for _, id := range k.likely {
		sum += k.slots.at(id).size
	}
	k.prefetched += sum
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
		k.likely = sized(k.likely, len(keys))
		k.prefetched += c.prefetchLast(k.likely, keys)
		if sorted, ok := c.lookup.(*Sorted); ok {
			k.prefetched += sorted.prefetchSearches(k.likely, keys)
		}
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

// prefetchLast reads the last entry of each key, to which a new one is linked.
func (c *collection) prefetchLast(entries []uint32, keys []Key) (sum uint32) {
	for i, key := range keys {
		entries[i] = uint32(c.Last(key))
	}
	for _, e := range entries {
		sum += c.entries.touch(e)
	}
	return sum
}

// touch reads both ends of a slot and its room.
func (c *entries) touch(id uint32) uint32 {
	slot := c.at(id)
	return uint32(slot.sequence) + uint32(*(*byte)(unsafe.Add(unsafe.Pointer(slot), slotBytes+c.room-1)))
}

// prefetchSearches reads what searches have lately started from: the last entry of each key, or the root of its tree.
func (s *Sorted) prefetchSearches(last []uint32, keys []Key) (sum uint32) {
	walks, descents := s.walks, s.descents
	if s.walks, s.descents = 0, 0; walks > descents/8 {
		s.prefetchContents(last)
	}
	if descents == 0 {
		return 0
	}
	roots := last[:0]
	for _, key := range keys {
		if s.hasTree(key) {
			roots = append(roots, uint32(s.root(key)))
		}
	}
	for _, root := range roots {
		sum += uint32(s.node(block(root)).count)
	}
	for _, root := range roots {
		const lineItems = 2
		items := s.node(block(root)).items()
		for at := len(items) - 1; at >= 0; at -= lineItems {
			sum += items[at].id()
		}
	}
	return sum
}

// PrefetchFirst prepares for reading the first entries of each key, at most so many.
func (c *collection) PrefetchFirst(keys []Key, depth int) {
	if c.ids.inUse() < cachedItems {
		return
	}
	entries := c.keys.likely[:0]
	for _, key := range keys {
		if first := c.First(key); first != 0 {
			entries = append(entries, uint32(first))
		}
	}
	c.keys.likely = entries
	for ; depth > 0 && len(entries) > 0; depth-- {
		c.prefetchContents(entries)
		kept := 0
		for _, e := range entries {
			next := uint32(c.entries.at(e).next)
			entries[kept] = next
			kept += int(min(next, 1))
		}
		entries = entries[:kept]
	}
}

func (c *collection) prefetchContents(entries []uint32) {
	var sum uint32
	for _, e := range entries {
		sum += c.entries.touch(e)
	}
	for i := 0; c.arena.used > 0 && i < len(entries); i++ {
		if slot := c.entries.at(entries[i]); c.length(slot) > c.entries.room {
			sum += uint32(c.arena.bytes(slot.block, 1)[0])
		}
	}
	c.keys.prefetched += sum
}

// prefetchEntries prepares for looking up the hashes in hand.
func (m *Map) prefetchEntries() {
	if m.index.count >= cachedItems {
		m.likely = m.index.prefetch(m.likely, m.hashes)
		m.prefetchContents(m.likely)
	}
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
	k.journaled = k.journaled[:0]
	for _, id := range ids {
		k.journaled = append(k.journaled, Key(id))
		k.prefetched += k.slots.at(id).size
	}
	for _, value := range k.values {
		k.prefetched += value.prefetch(k.journaled)
	}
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
