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
func (k *Keys) Map(spec Spec) *Map {
	m := &Map{index: newIndex()}
	m.declare(k, spec, kindMap, m)
	m.index.pool = &k.store.pool
	return m
}

func entryHash(key Key, entryKey []byte) uint32 { return hashIn(entryKey, uint64(key)) }

// Get returns the entry with the given key, or 0.
func (m *Map) Get(key Key, entryKey []byte) Entry {
	return m.probe(key, entryKey, entryHash(key, entryKey))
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
	m.resolved = sized(m.resolved, len(rows))
	for i, key := range keys {
		if m.resolved[i] = Entry(m.likely[i]); m.resolved[i] == 0 || !m.holds(m.resolved[i], key, m.encoded.At(i)) {
			m.resolved[i], _ = m.PutPrefetched(key, i)
		}
	}
	return m.resolved
}

// PrefetchAll prepares for a PutPrefetched of each of the rows under the key beside it.
func (m *Map) PrefetchAll(keys []Key, columns []*vec.Vector, rows []int32) {
	m.encoded.Encode(columns, rows)
	m.hashes = sized(m.hashes, len(rows))
	for i, key := range keys {
		m.hashes[i] = m.encoded.hash(i, uint64(key))
	}
	m.prefetchEntries(keys)
}

// PrefetchUnder prepares for a Put of each of some entry keys under one key.
func (m *Map) PrefetchUnder(key Key, entryKeys [][]byte) {
	m.hashes = sized(m.hashes, len(entryKeys))
	for i, entryKey := range entryKeys {
		m.hashes[i] = entryHash(key, entryKey)
	}
	m.prefetchEntries(nil)
}

// PutPrefetched is Put for the i-th row that PrefetchAll had, with no value.
func (m *Map) PutPrefetched(key Key, i int) (e Entry, added bool) {
	return m.put(key, m.encoded.At(i), nil, m.hashes[i])
}

// Clear removes all of a key's entries.
func (m *Map) Clear(key Key) {
	for m.Len(key) > longestWalk && m.index.count >= cachedItems {
		m.doomed = m.doomed[:0]
		for e := m.Last(key); e != 0 && len(m.doomed) < vec.BatchRows; e = m.Prev(e) {
			m.doomed = append(m.doomed, entryHash(key, m.Key(e)))
		}
		m.likely = m.index.prefetch(&m.keys.store.lines, m.likely, m.doomed)
		for range m.doomed {
			m.Remove(m.Last(key))
		}
	}
	m.collection.Clear(key)
}

func (m *Map) put(key Key, entryKey, value []byte, hash uint32) (e Entry, added bool) {
	if e = m.probe(key, entryKey, hash); e != 0 {
		return e, false
	}
	e = m.insert(key, m.Last(key), entryKey, value)
	m.index.insert(hash, uint32(e))
	return e, true
}

func (m *Map) probe(key Key, entryKey []byte, hash uint32) Entry {
	for id, next := m.index.candidate(hash, hash); id != 0; id, next = m.index.candidate(hash, next) {
		if e := Entry(id); m.holds(e, key, entryKey) {
			return e
		}
	}
	return 0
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
	return string(own) == string(entryKey)
}

func (m *Map) unlink(e Entry) { m.index.remove(entryHash(m.slot(e).owner, m.Key(e)), uint32(e)) }
func (m *Map) resetLookup()   { m.index.reset() }

func (m *Map) relink(key Key, entryKey, value []byte) Entry {
	e, _ := m.Put(key, entryKey, value)
	return e
}
