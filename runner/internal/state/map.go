package state

import (
	"encoding/binary"

	"github.com/fsqlc/fsqlc/catalog/vec"
)

// Map is, for each key, entries that are found by keys of their own. They iterate in the order in
// which they were added.
type Map struct {
	collection
	index index

	// The batch in hand.
	encoded        EncodedRows
	hashes, likely []uint32
	resolved       []Entry
	// doomed are the hashes of the entries that Clear is about to remove.
	doomed []uint32
}

// Map declares a map for each key.
func (k *Keys) Map(spec Spec) *Map { return k.newMap(spec, kindMap) }

// Unsorted declares a Map that a checkpoint holds as it does a Sorted whose keys all differ.
func (k *Keys) Unsorted(spec Spec) *Map { return k.newMap(spec, kindUnsorted) }

func (k *Keys) newMap(spec Spec, kind collectionKind) *Map {
	m := &Map{index: newIndex()}
	m.declare(k, spec, kind, m)
	m.index.pool = &k.store.pool
	return m
}

func entryHash(key Key, entryKey []byte) uint32 { return hashIn(entryKey, uint64(key)) }

// Get returns the entry with the given key, or 0.
func (m *Map) Get(key Key, entryKey []byte) Entry {
	e, _ := m.probe(key, entryKey, entryHash(key, entryKey))
	return e
}

// Put returns the entry with the given key. Where there was none, it adds one with a copy of value;
// an entry that was there keeps its own.
func (m *Map) Put(key Key, entryKey, value []byte) (e Entry, added bool) {
	return m.put(key, entryKey, value, entryHash(key, entryKey))
}

// PutAll is Put for each of the rows, as AppendRow encodes it, under the key beside it and with no value.
// The result is valid until the next PutAll.
func (m *Map) PutAll(keys []Key, columns []*vec.Vector, rows []int32) []Entry {
	m.PrefetchAll(keys, columns, rows)
	for _, i := range m.confirmLikely(keys) {
		m.resolved[i], _ = m.PutPrefetched(keys[i], int(i))
	}
	return m.resolved
}

// confirmLikely resolves the rows in hand whose likeliest entries are theirs, and returns the positions of the others.
// It takes no branch on an entry whose key is short.
func (m *Map) confirmLikely(keys []Key) []uint32 {
	m.resolved = sized(m.resolved, len(keys))
	left, likely, resolved := 0, m.likely[:len(keys)], m.resolved
	longest := min(m.entries.room-m.wordBytes, 8)
	for i, id := range likely {
		entryKey, differs := m.encoded.At(i), uint64(1)
		if len(entryKey) <= longest {
			slot := m.entries.at(id)
			own := binary.LittleEndian.Uint64(slot.beside(m.wordBytes + 8)[m.wordBytes:])
			differs = (own^binary.LittleEndian.Uint64(entryKey[:8]))&shortMasks[len(entryKey)].first |
				uint64(uint32(slot.owner^keys[i])|(slot.keyLength^uint32(len(entryKey)))|slot.valueLength)
		} else if id != 0 && m.holds(Entry(id), keys[i], entryKey) {
			differs = 0
		}
		resolved[i], likely[left] = Entry(id), uint32(i)
		left += int((differs | -differs) >> 63)
	}
	return likely[:left]
}

// SetBits sets bits in the first word of each entry, and leaves of them only those that were not set before.
func (m *Map) SetBits(entries []Entry, bits []uint64) {
	for i, e := range entries {
		word := &asWords(m.contents(m.slot(e)), 1)[0]
		fresh := bits[i] &^ uint64(*word)
		if *word, bits[i] = *word|int64(fresh), fresh; m.watched && fresh != 0 {
			m.noteWrite(e)
		}
	}
}

// PrefetchAll prepares for a PutPrefetched of each of the rows under the key beside it.
func (m *Map) PrefetchAll(keys []Key, columns []*vec.Vector, rows []int32) {
	m.encoded.Encode(columns, rows)
	m.hashes = m.encoded.hashesUnder(m.hashes, keys)
	m.prefetchEntries(keys)
}

// PutAllUnder is Put for each of some entry keys under one key, with no value. The result is valid until the next PutAll.
func (m *Map) PutAllUnder(key Key, entryKeys [][]byte) []Entry {
	m.hashes, m.resolved = sized(m.hashes, len(entryKeys)), sized(m.resolved, len(entryKeys))
	for i, entryKey := range entryKeys {
		m.hashes[i] = entryHash(key, entryKey)
	}
	if m.index.count >= cachedItems {
		m.prefetchEntries(nil)
	}
	for i, entryKey := range entryKeys {
		m.resolved[i], _ = m.put(key, entryKey, nil, m.hashes[i])
	}
	return m.resolved
}

// PutPrefetched is Put for the i-th row that PrefetchAll had, with no value.
func (m *Map) PutPrefetched(key Key, i int) (e Entry, added bool) {
	return m.put(key, m.encoded.At(i), nil, m.hashes[i])
}

// Clear removes all of a key's entries.
func (m *Map) Clear(key Key) {
	if m.keys.scratch && m.keys.ids.last == 1 && m.Len(key) > longestWalk {
		m.keys.release(key)
		m.reset()
	}
	for m.Len(key) > longestWalk && m.index.count >= cachedItems {
		m.doomed = m.doomed[:0]
		for e := m.Last(key); e != 0 && len(m.doomed) < vec.BatchRows; e = m.Prev(e) {
			m.doomed = append(m.doomed, entryHash(key, m.Key(e)))
		}
		m.likely = m.index.likeliest(m.likely, m.doomed)
		for range m.doomed {
			m.Remove(m.Last(key))
		}
	}
	m.collection.Clear(key)
}

func (m *Map) put(key Key, entryKey, value []byte, hash uint32) (e Entry, added bool) {
	e, position := m.probe(key, entryKey, hash)
	if e != 0 {
		return e, false
	}
	e = m.insert(key, m.Last(key), entryKey, value)
	m.index.insertAt(position, hash, uint32(e))
	return e, true
}

// probe returns an entry, or else where the index has room for it.
func (m *Map) probe(key Key, entryKey []byte, hash uint32) (_ Entry, position uint32) {
	id, next := m.index.candidate(hash, hash)
	for id != 0 && !m.holds(Entry(id), key, entryKey) {
		id, next = m.index.candidate(hash, next)
	}
	return Entry(id), next - 1
}

func (m *Map) holds(e Entry, key Key, entryKey []byte) bool {
	slot := m.slot(e)
	if slot.owner != key || int(slot.keyLength) != len(entryKey) {
		return false
	}
	own := m.contents(slot)[m.wordBytes:][:len(entryKey)]
	if len(own) <= 8 && min(cap(own), cap(entryKey)) >= 8 {
		return (binary.LittleEndian.Uint64(own[:8])^binary.LittleEndian.Uint64(entryKey[:8]))&shortMasks[len(own)].first == 0
	}
	if n := len(own); n >= 8 && n <= shortBytes {
		first, last := binary.LittleEndian.Uint64(own)^binary.LittleEndian.Uint64(entryKey), binary.LittleEndian.Uint64(own[n-8:])^binary.LittleEndian.Uint64(entryKey[n-8:])
		return first|last == 0
	}
	return string(own) == string(entryKey)
}

func (m *Map) unlink(e Entry) { m.index.remove(entryHash(m.slot(e).owner, m.Key(e)), uint32(e)) }
func (m *Map) resetLookup()   { m.index.reset() }

func (m *Map) relink(key Key, entryKey, value []byte) Entry {
	e, _ := m.Put(key, entryKey, value)
	return e
}
