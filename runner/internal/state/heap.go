package state

import (
	"bytes"

	"github.com/fsqlc/fsqlc/catalog/vec"
)

// Heap counts, for each key, entries with sort keys of their own, and knows the least that has a positive count. Unlike
// a Sorted, it orders the others only as far as it must, so that most changes take constant time. A checkpoint holds both alike.
//
// The entries of a key are a Map and a pairing heap. One whose count is not positive leaves the heap when it comes to the top.
type Heap struct {
	Map
	links column[heapLink]
	// keyLengths has where the sort key of each row in hand ends, and its value starts.
	keyLengths []int
}

type heapLink struct {
	// prev is the sibling before, or for a first child the parent. It is 0 at the top, and outside the heap.
	child, prev, next Entry
}

// Heap declares a heap for each key. The one word of its entries is the count.
func (k *Keys) Heap(spec Spec) *Heap {
	h := &Heap{Map: Map{index: newIndex()}}
	h.declare(k, spec, kindHeap, h)
	h.index.pool, h.links.pool = &k.store.pool, &k.store.pool
	return h
}

func (h *Heap) link(e Entry) *heapLink { return h.links.at(uint32(e)) }
func (h *Heap) top(key Key) *Entry     { return &h.chains.at(uint32(key)).root }

// AddCount changes the count of a sort key, which has an entry with a copy of value as long as that is not 0.
func (h *Heap) AddCount(key Key, sortKey, value []byte, change int64) {
	h.addCount(key, sortKey, value, entryHash(key, sortKey), change)
}

// AddPrefetched is AddCount for the i-th row that PrefetchAll had.
func (h *Heap) AddPrefetched(key Key, i int, change int64) {
	encoded := h.encoded.At(i)
	h.addCount(key, encoded[:h.keyLengths[i]], encoded[h.keyLengths[i]:], h.hashes[i], change)
}

func (h *Heap) addCount(key Key, sortKey, value []byte, hash uint32, change int64) {
	e, added := h.put(key, sortKey, value, hash)
	if added {
		*h.links.reach(uint32(e)) = heapLink{}
	}
	count := &h.EditWords(e)[0]
	before := *count
	switch *count += change; {
	case *count == 0:
		h.Remove(e)
	case before <= 0 && *count > 0 && h.link(e).prev == 0 && *h.top(key) != e:
		*h.top(key) = h.meld(*h.top(key), e)
	}
}

// Least returns the entry with the least sort key of those with a positive count, or 0.
func (h *Heap) Least(key Key) Entry {
	for {
		top := h.chains.get(uint32(key)).root
		if top == 0 || h.Words(top)[0] > 0 {
			return top
		}
		h.cut(key, top)
	}
}

// Clear removes all of a key's entries.
func (h *Heap) Clear(key Key) {
	for e := range h.All(key) {
		*h.link(e), *h.top(key) = heapLink{}, 0
	}
	h.Map.Clear(key)
}

// CopyFrom adds the entries that a key of another state has.
func (h *Heap) CopyFrom(to Key, other *Heap, from Key) {
	for e := range other.All(from) {
		h.AddCount(to, other.Key(e), other.Value(e), other.Words(e)[0])
	}
}

// meld joins two heaps, of which the first may be 0. It leaves the siblings of the new top to its caller.
func (h *Heap) meld(a, b Entry) Entry {
	if a == 0 {
		return b
	}
	if bytes.Compare(h.Key(b), h.Key(a)) < 0 {
		a, b = b, a
	}
	parent, child := h.link(a), h.link(b)
	if child.prev, child.next = a, parent.child; parent.child != 0 {
		h.link(parent.child).prev = b
	}
	parent.child = b
	return a
}

// meldSiblings makes one heap of them: in pairs from the first on, and then those from the last back.
func (h *Heap) meldSiblings(first Entry) (top Entry) {
	var pairs Entry
	for first != 0 {
		pair, second := first, h.link(first).next
		if first = 0; second != 0 {
			first = h.link(second).next
			pair = h.meld(pair, second)
		}
		h.link(pair).next, pairs = pairs, pair
	}
	for pairs != 0 {
		pair := pairs
		pairs = h.link(pair).next
		top = h.meld(top, pair)
	}
	return top
}

// cut takes an entry out of the heap, if it is there. Its children, as one heap, take its place.
func (h *Heap) cut(key Key, e Entry) {
	own := *h.link(e)
	*h.link(e) = heapLink{}
	heir := h.meldSiblings(own.child)
	follower, before := own.next, own.prev
	if heir != 0 {
		link := h.link(heir)
		link.prev, link.next, follower, before = own.prev, own.next, heir, heir
	}
	if own.next != 0 {
		h.link(own.next).prev = before
	}
	switch {
	case own.prev == 0:
		if top := h.top(key); *top == e {
			*top = heir
		}
	case h.link(own.prev).child == e:
		h.link(own.prev).child = follower
	default:
		h.link(own.prev).next = follower
	}
}

func (h *Heap) unlink(e Entry) {
	h.cut(h.slot(e).owner, e)
	h.Map.unlink(e)
}

func (h *Heap) relink(key Key, sortKey, value []byte) Entry {
	e := h.Map.relink(key, sortKey, value)
	*h.links.reach(uint32(e)) = heapLink{}
	*h.top(key) = h.meld(*h.top(key), e)
	return e
}

// PrefetchAll prepares for counting some values, each under the key beside it and with the sort key of AppendSortValue.
func (h *Heap) PrefetchAll(keys []Key, values *vec.Vector, rows []int32, descending bool) {
	h.encoded.reset()
	h.keyLengths, h.hashes = sized(h.keyLengths, len(rows)), sized(h.hashes, len(rows))
	for i, row := range rows {
		sortKey := AppendSortValue(h.encoded.bytes, values, int(row), descending, false)
		h.keyLengths[i] = len(sortKey) - len(h.encoded.bytes)
		h.encoded.addAppended(AppendValue(sortKey, values, int(row)))
	}
	for i, key := range keys {
		h.hashes[i] = entryHash(key, h.encoded.At(i)[:h.keyLengths[i]])
	}
	if h.prefetchEntries(keys); h.index.count < cachedItems {
		return
	}
	h.links.touch(h.likely)
	for i, key := range keys {
		h.likely[i] = uint32(h.chains.get(uint32(key)).root)
	}
	h.links.touch(h.likely)
	h.touchAll(h.likely)
}
