package state

import "bytes"

// Finder finds the entries of a List or Sorted by an identity, which is a part of their values.
//
// It walks the entries of a key that has few. The first search among many indexes them, and the index is in no checkpoint.
type Finder struct {
	entries  *collection
	identity func(value []byte) []byte
	// index holds the first entry of each identity, and rings link it with the later ones.
	index   index
	rings   column[ring]
	indexed int64

	// The batch in hand.
	hashes, likely []uint32
}

// ring is zero for an entry that is not in the index.
type ring struct {
	prev, next Entry
	// count is that of the ring's entries in its first, and 0 in the others.
	count uint32
	hash  uint32
}

// longestWalk is how many entries a search passes before an index is cheaper.
const longestWalk = 12

// Finder returns a search by an identity, which must be a slice of the value that it is given.
func (c *collection) Finder(identity func(value []byte) []byte) *Finder {
	return &Finder{entries: c, identity: identity}
}

// Is reports whether an entry has an identity.
func (f *Finder) Is(e Entry, identity []byte) bool { return bytes.Equal(f.identityOf(e), identity) }

// Indexes reports whether a search among a key's entries takes no walk.
func (f *Finder) Indexes(key Key) bool { return f.has(f.entries.First(key)) }

// First returns the first entry with an identity, or 0.
func (f *Finder) First(key Key, identity []byte) Entry {
	if !f.Indexes(key) {
		if f.entries.Len(key) <= longestWalk {
			return f.walk(f.entries.First(key), identity)
		}
		f.build(key)
	}
	e, _ := f.probe(key, identity, entryHash(key, identity))
	return e
}

// PrefetchAll prepares for finding or adding some identities, each under the key beside it.
func (f *Finder) PrefetchAll(keys []Key, identities *EncodedRows) {
	if f.index.count < cachedItems {
		return
	}
	f.hashes = identities.hashesUnder(f.hashes, keys)
	f.likely = withoutZeros(f.index.likeliest(f.likely, f.hashes))
	f.rings.touch(f.likely)
	f.entries.prefetchContents(f.likely)
}

// Next returns the next entry with the identity of one that was found, or 0.
func (f *Finder) Next(e Entry) Entry {
	if !f.has(e) {
		return f.walk(f.entries.Next(e), f.identityOf(e))
	}
	if next := f.rings.at(uint32(e)).next; f.rings.at(uint32(next)).count == 0 {
		return next
	}
	return 0
}

// Count returns how many entries have an identity.
func (f *Finder) Count(key Key, identity []byte) (count int) {
	e := f.First(key, identity)
	if f.has(e) {
		return int(f.rings.at(uint32(e)).count)
	}
	for ; e != 0; e = f.Next(e) {
		count++
	}
	return count
}

func (f *Finder) identityOf(e Entry) []byte { return f.identity(f.entries.Value(e)) }
func (f *Finder) has(e Entry) bool          { return f.rings.get(uint32(e)).next != 0 }

func (f *Finder) walk(e Entry, identity []byte) Entry {
	for e != 0 && !f.Is(e, identity) {
		e = f.entries.Next(e)
	}
	return e
}

func (f *Finder) build(key Key) {
	if c := f.entries; f.index.cells == nil {
		f.index, c.finders = newIndex(), append(c.finders, f)
		f.index.pool, f.rings.pool = &c.keys.store.pool, &c.keys.store.pool
	}
	for e := range f.entries.All(key) {
		f.add(key, e)
	}
}

// probe returns the first entry with an identity, or else where the index has room for it.
func (f *Finder) probe(key Key, identity []byte, hash uint32) (_ Entry, position uint32) {
	id, next := f.index.candidate(hash, hash)
	for id != 0 && (f.entries.slot(Entry(id)).owner != key || !f.Is(Entry(id), identity)) {
		id, next = f.index.candidate(hash, next)
	}
	return Entry(id), next - 1
}

func (f *Finder) add(key Key, e Entry) {
	f.indexed++
	identity := f.identityOf(e)
	own, hash := f.rings.reach(uint32(e)), entryHash(key, identity)
	first, position := f.probe(key, identity, hash)
	if first == 0 {
		*own = ring{e, e, 1, hash}
		f.index.insertAt(position, hash, uint32(e))
		return
	}
	head := f.rings.at(uint32(first))
	*own = ring{prev: head.prev, next: first, hash: hash}
	f.rings.at(uint32(head.prev)).next = e
	head.prev = e
	head.count++
}

// remove reports whether the entry was in the index.
func (f *Finder) remove(e Entry) bool {
	if !f.has(e) {
		return false
	}
	f.indexed--
	own := f.rings.get(uint32(e))
	if own.count == 0 {
		first, _ := f.probe(f.entries.slot(e).owner, f.identityOf(e), own.hash)
		f.rings.at(uint32(first)).count--
	} else if f.index.remove(own.hash, uint32(e)); own.next != e {
		f.index.insert(own.hash, uint32(own.next))
		f.rings.at(uint32(own.next)).count = own.count - 1
	}
	f.rings.at(uint32(own.prev)).next, f.rings.at(uint32(own.next)).prev = own.next, own.prev
	*f.rings.at(uint32(e)) = ring{}
	return true
}

func (f *Finder) reset() {
	f.index.reset()
	f.rings, f.indexed = column[ring]{pool: f.rings.pool}, 0
}

func (f *Finder) size() int64 {
	const bytesPerEntry = 36
	return f.indexed * bytesPerEntry
}
