package state

import "bytes"

// identities finds some of a collection's entries by an identity, such as a part of their values.
type identities struct {
	entries  *collection
	identity func(e Entry) []byte
	// index holds the first entry of each identity, and rings link it with the later ones.
	index index
	rings column[ring]
}

// ring is zero for an entry that is not in the index.
type ring struct{ prev, next Entry }

func newIdentities(entries *collection, identity func(e Entry) []byte) identities {
	x := identities{entries: entries, identity: identity, index: newIndex()}
	x.index.pool, x.rings.slab.pool = &entries.keys.store.pool, &entries.keys.store.pool
	return x
}

func (x *identities) has(e Entry) bool { return x.rings.get(uint32(e)).next != 0 }

func (x *identities) probe(key Key, identity []byte) Entry {
	hash := entryHash(key, identity)
	for id, next := x.index.candidate(hash, hash); id != 0; id, next = x.index.candidate(hash, next) {
		if e := Entry(id); x.entries.slot(e).owner == key && bytes.Equal(x.identity(e), identity) {
			return e
		}
	}
	return 0
}

func (x *identities) add(key Key, e Entry) {
	own, first := x.rings.reach(uint32(e)), x.probe(key, x.identity(e))
	if first == 0 {
		*own = ring{e, e}
		x.index.insert(entryHash(key, x.identity(e)), uint32(e))
		return
	}
	last := x.rings.at(uint32(first)).prev
	*own = ring{last, first}
	x.rings.at(uint32(last)).next, x.rings.at(uint32(first)).prev = e, e
}

func (x *identities) remove(e Entry) {
	if !x.has(e) {
		return
	}
	own, key := x.rings.get(uint32(e)), x.entries.slot(e).owner
	if identity := x.identity(e); x.probe(key, identity) == e {
		if x.index.remove(entryHash(key, identity), uint32(e)); own.next != e {
			x.index.insert(entryHash(key, identity), uint32(own.next))
		}
	}
	x.rings.at(uint32(own.prev)).next, x.rings.at(uint32(own.next)).prev = own.next, own.prev
	*x.rings.at(uint32(e)) = ring{}
}

func (x *identities) reset() {
	x.index.reset()
	x.rings = column[ring]{}
}
