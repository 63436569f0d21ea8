package state

import "bytes"

// SearchedList is a List in which an entry is found by an identity, such as a part of its value. It is stored as a List is.
//
// A search of a long list first adds its new entries to an index. The root of a key's chain is the last that was added.
type SearchedList struct {
	List
	identity func(e Entry) []byte
	// index holds the first entry of each identity, and rings link it with the later ones.
	index index
	rings column[ring]
}

// longestWalk is how many entries a search passes before an index is cheaper.
const longestWalk = 12

// ring is zero for an entry that is not in the index.
type ring struct{ prev, next Entry }

// SearchedList declares one for each key. An entry's identity must not change once the list has been searched.
func (k *Keys) SearchedList(spec Spec, identity func(e Entry) []byte) *SearchedList {
	l := &SearchedList{identity: identity, index: newIndex()}
	l.declare(k, spec, kindList, l)
	l.index.pool, l.rings.slab.pool = &k.store.pool, &k.store.pool
	return l
}

// Find returns the first entry with an identity, or 0.
func (l *SearchedList) Find(key Key, identity []byte) Entry {
	if l.Len(key) <= longestWalk {
		e := l.First(key)
		for e != 0 && !bytes.Equal(l.identity(e), identity) {
			e = l.Next(e)
		}
		return e
	}
	for chain := l.chains.at(uint32(key)); chain.root != chain.last; {
		if chain.root == 0 {
			chain.root = chain.first
		} else {
			chain.root = l.Next(chain.root)
		}
		l.add(key, chain.root)
	}
	return l.probe(key, identity)
}

func (l *SearchedList) probe(key Key, identity []byte) Entry {
	hash := entryHash(key, identity)
	for id, next := l.index.candidate(hash, hash); id != 0; id, next = l.index.candidate(hash, next) {
		if e := Entry(id); l.slot(e).owner == key && bytes.Equal(l.identity(e), identity) {
			return e
		}
	}
	return 0
}

func (l *SearchedList) add(key Key, e Entry) {
	own, first := l.rings.reach(uint32(e)), l.probe(key, l.identity(e))
	if first == 0 {
		*own = ring{e, e}
		l.index.insert(entryHash(key, l.identity(e)), uint32(e))
		return
	}
	last := l.rings.at(uint32(first)).prev
	*own = ring{last, first}
	l.rings.at(uint32(last)).next, l.rings.at(uint32(first)).prev = e, e
}

func (l *SearchedList) unlink(e Entry) {
	own := l.rings.get(uint32(e))
	if own.next == 0 {
		return
	}
	key := l.slot(e).owner
	if chain := l.chains.at(uint32(key)); chain.root == e {
		chain.root = l.Prev(e)
	}
	if identity := l.identity(e); l.probe(key, identity) == e {
		if l.index.remove(entryHash(key, identity), uint32(e)); own.next != e {
			l.index.insert(entryHash(key, identity), uint32(own.next))
		}
	}
	l.rings.at(uint32(own.prev)).next, l.rings.at(uint32(own.next)).prev = own.next, own.prev
	*l.rings.at(uint32(e)) = ring{}
}

func (l *SearchedList) resetLookup() {
	l.index.reset()
	l.rings = column[ring]{}
}

func (l *SearchedList) relink(key Key, _, value []byte) Entry { return l.Append(key, value) }
