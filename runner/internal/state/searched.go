package state

import "bytes"

// SearchedList is a List in which an entry is found by an identity, such as a part of its value. It is stored as a List is.
//
// A search of a long list first adds its new entries to an index. The root of a key's chain is the last that was added.
type SearchedList struct {
	List
	found identities
}

// longestWalk is how many entries a search passes before an index is cheaper.
const longestWalk = 12

// SearchedList declares one for each key. An entry's identity must not change once the list has been searched.
func (k *Keys) SearchedList(spec Spec, identity func(e Entry) []byte) *SearchedList {
	l := &SearchedList{}
	l.declare(k, spec, kindList, l)
	l.found = newIdentities(&l.collection, identity)
	return l
}

// Find returns the first entry with an identity, or 0.
func (l *SearchedList) Find(key Key, identity []byte) Entry {
	if l.Len(key) <= longestWalk {
		e := l.First(key)
		for e != 0 && !bytes.Equal(l.found.identity(e), identity) {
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
		l.found.add(key, chain.root)
	}
	return l.found.probe(key, identity)
}

func (l *SearchedList) unlink(e Entry) {
	if chain := l.chains.at(uint32(l.slot(e).owner)); chain.root == e {
		chain.root = l.Prev(e)
	}
	l.found.remove(e)
}

func (l *SearchedList) resetLookup() { l.found.reset() }

func (l *SearchedList) relink(key Key, _, value []byte) Entry { return l.Append(key, value) }
