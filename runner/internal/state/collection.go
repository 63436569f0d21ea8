package state

import (
	"iter"
	"unsafe"
)

// Entry is an element of a List, Map or Sorted. The zero Entry is none.
//
// Each has the state's fixed Words, which start as zeros, and a value of any length. An entry of a
// Map or Sorted also has a key of its own.
type Entry uint32

type collectionKind uint8

const (
	kindList collectionKind = iota
	kindMap
	kindSorted
	kindTimers
	kindHeap
	kindUnsorted
)

type chain struct {
	first, last Entry
	count       uint32
	// root is the block of the top of a Sorted's tree, or the top of a Heap.
	root Entry
}

// collection is what List, Map and Sorted share: a chain of entries for each key.
type collection struct {
	keys      *Keys
	spec      Spec
	kind      collectionKind
	wordBytes int
	// number names the state in a record's key.
	number byte

	chains   column[chain]
	entries  entries
	ids      ids
	arena    arena
	sequence uint64
	expiry   expiry
	watched  bool
	tracker
	// appends counts the entries added at an end since the last prefetch.
	appends int
	// lookup finds entries by their keys. A List has none.
	lookup entryLookup
	// finders are those that have built an index.
	finders []*Finder
}

type entryLookup interface {
	unlink(e Entry)
	resetLookup()
	// relink adds an entry that was stored.
	relink(key Key, entryKey, value []byte) Entry
}

func (c *collection) declare(keys *Keys, spec Spec, kind collectionKind, lookup entryLookup) {
	*c = collection{
		keys: keys, spec: spec, kind: kind, wordBytes: 8 * spec.Words, lookup: lookup, number: byte(len(keys.collections) + 1),
		expiry: newExpiry(spec.TTL), watched: keys.watched || spec.TTL > 0,
	}
	pool := &keys.store.pool
	c.entries.pool, c.arena.pool, c.expiry.pool, c.expiry.ages.pool = pool, pool, pool, pool
	c.chains.pool = &keys.store.heap
	keys.collections = append(keys.collections, c)
}

func (c *collection) slot(e Entry) *entrySlot { return c.entries.at(uint32(e)) }

func (c *collection) length(slot *entrySlot) int {
	return c.wordBytes + int(slot.keyLength) + int(slot.valueLength)
}

func (c *collection) contents(slot *entrySlot) []byte {
	length := c.length(slot)
	if length <= c.entries.room {
		return slot.beside(length)
	}
	return c.arena.bytes(slot.block, length)
}

// outside returns how many bytes of the arena some contents take.
func (c *collection) outside(length int) int {
	if length <= c.entries.room {
		return 0
	}
	return length
}

// Len returns the number of a key's entries.
func (c *collection) Len(key Key) int { return int(c.chains.get(uint32(key)).count) }

// First returns a key's first entry, or 0.
func (c *collection) First(key Key) Entry { return c.chains.get(uint32(key)).first }

// Last returns a key's last entry, or 0.
func (c *collection) Last(key Key) Entry { return c.chains.get(uint32(key)).last }

// Next returns the entry after e, or 0.
func (c *collection) Next(e Entry) Entry { return c.slot(e).next }

// Prev returns the entry before e, or 0.
func (c *collection) Prev(e Entry) Entry { return c.slot(e).prev }

// All yields a key's entries in order. The loop may remove the entry that it was given.
func (c *collection) All(key Key) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for e := c.First(key); e != 0; {
			next := c.Next(e)
			if !yield(e) {
				return
			}
			e = next
		}
	}
}

// Serial tells an entry from all others that its key has had, also after a time on disk.
func (c *collection) Serial(e Entry) uint64 { return c.slot(e).sequence }

// Key returns an entry's own key.
func (c *collection) Key(e Entry) []byte {
	slot := c.slot(e)
	end := c.wordBytes + int(slot.keyLength)
	return c.contents(slot)[c.wordBytes:end]
}

// Value returns an entry's value for reading.
func (c *collection) Value(e Entry) []byte {
	slot := c.slot(e)
	return c.contents(slot)[c.wordBytes+int(slot.keyLength):]
}

// Words returns an entry's words for reading.
func (c *collection) Words(e Entry) []int64 { return asWords(c.contents(c.slot(e)), c.spec.Words) }

// WordsAndKey is Words and Key.
func (c *collection) WordsAndKey(e Entry) ([]int64, []byte) {
	slot := c.slot(e)
	contents := c.contents(slot)
	return asWords(contents, c.spec.Words), contents[c.wordBytes:][:slot.keyLength]
}

// EditWords returns an entry's words for writing.
func (c *collection) EditWords(e Entry) []int64 {
	c.wrote(e)
	return c.Words(e)
}

// SetValue stores a copy of the bytes. The entry's words and key stay, but may move.
func (c *collection) SetValue(e Entry, value []byte) {
	slot := c.slot(e)
	var moved []*Finder
	for _, f := range c.finders {
		if !f.Is(e, f.identity(value)) && f.remove(e) {
			moved = append(moved, f)
		}
	}
	oldBlock, old := slot.block, c.contents(slot)
	kept := c.wordBytes + int(slot.keyLength)
	slot.valueLength = uint32(len(value))
	if fits(c.outside(len(old)), c.outside(kept+len(value))) {
		copy(c.contents(slot)[kept:], value)
	} else {
		slot.block = c.arena.allocate(c.outside(kept + len(value)))
		contents := c.contents(slot)
		copy(contents, old[:kept])
		copy(contents[kept:], value)
		c.arena.release(oldBlock, c.outside(len(old)))
	}
	for _, f := range moved {
		f.add(slot.owner, e)
	}
	c.wrote(e)
}

// Remove removes an entry.
func (c *collection) Remove(e Entry) {
	if c.watched && c.kind != kindTimers {
		c.keys.Touch(c.slot(e).owner)
	}
	c.remove(e)
}

// Clear removes all of a key's entries.
func (c *collection) Clear(key Key) {
	for e := c.Last(key); e != 0; e = c.Last(key) {
		c.Remove(e)
	}
}

// insert adds an entry after another, or first where that is 0.
func (c *collection) insert(key Key, after Entry, entryKey, value []byte) Entry {
	e := Entry(c.ids.take())
	c.sequence++
	length := c.wordBytes + len(entryKey) + len(value)
	slot := c.entries.reach(uint32(e), length)
	slot.sequence, slot.owner, slot.prev, slot.next, slot.block = c.sequence, key, after, 0, 0
	slot.keyLength, slot.valueLength = uint32(len(entryKey)), uint32(len(value))
	if length > c.entries.room {
		slot.block = c.arena.allocate(length)
	}
	contents := c.contents(slot)
	if c.wordBytes == 8 {
		*(*[8]byte)(contents) = [8]byte{}
	} else if c.wordBytes > 0 {
		clear(contents[:c.wordBytes])
	}
	if len(entryKey) == 8 {
		*(*[8]byte)(contents[c.wordBytes:]) = [8]byte(entryKey)
	} else if len(entryKey) > 0 {
		copy(contents[c.wordBytes:], entryKey)
	}
	if len(value) > 0 {
		copy(contents[c.wordBytes+len(entryKey):], value)
	}

	chain := c.chains.reach(uint32(key))
	link := &chain.first
	if after != 0 {
		link = &c.slot(after).next
	}
	// An entry at the end does not wait for the one before it to be read.
	if after == chain.last {
		*link, chain.last = e, e
		c.appends++
	} else {
		slot.next, *link = *link, e
		c.slot(slot.next).prev = e
	}
	if chain.count++; chain.count == 1 {
		c.keys.retain(key)
	}
	for _, f := range c.finders {
		if f.has(max(slot.prev, slot.next)) {
			f.add(key, e)
		}
	}
	c.wrote(e)
	return e
}

func (c *collection) remove(e Entry) {
	if c.watched && c.forget(uint32(e)) {
		c.journalRemoval(c.slot(e))
	}
	if c.lookup != nil {
		c.lookup.unlink(e)
	}
	for _, f := range c.finders {
		f.remove(e)
	}
	slot := c.slot(e)
	chain := c.chains.at(uint32(slot.owner))
	if slot.prev == 0 {
		chain.first = slot.next
	} else {
		c.slot(slot.prev).next = slot.next
	}
	if slot.next == 0 {
		chain.last = slot.prev
	} else {
		c.slot(slot.next).prev = slot.prev
	}
	if chain.count--; chain.count == 0 {
		c.keys.release(slot.owner)
	}
	if length := c.length(slot); length > c.entries.room {
		c.arena.release(slot.block, length)
	}
	c.expiry.forget(uint32(e))
	c.ids.release(uint32(e))
}

func (c *collection) wrote(e Entry) {
	if c.watched {
		c.noteWrite(e)
	}
}

func (c *collection) noteWrite(e Entry) {
	c.expiry.wrote(uint32(e), c.keys.store.now)
	if !c.dirty.has(uint32(e)) && c.keys.store.journal != nil {
		c.dirty.add(uint32(e))
	}
	if c.kind != kindTimers {
		c.keys.Touch(c.slot(e).owner)
	}
}

func (c *collection) reset() {
	c.chains.zero(c.keys.ids.last)
	c.ids.reset()
	c.arena.reset()
	if c.lookup != nil {
		c.lookup.resetLookup()
	}
	for _, f := range c.finders {
		f.reset()
	}
}

func (c *collection) size(keys int64) int64 {
	// A timer has a node and a link, and often a bucket to itself.
	lookupBytes := [...]int64{kindMap: 20, kindSorted: 48, kindTimers: 64, kindHeap: 32, kindUnsorted: 20}
	perEntry := int64(slotBytes+c.entries.room) + lookupBytes[c.kind]
	if c.expiry.ttl > 0 {
		perEntry += expiryBytes
	}
	size := keys*int64(unsafe.Sizeof(chain{})) + int64(c.ids.inUse())*perEntry + c.arena.used
	for _, f := range c.finders {
		size += f.size()
	}
	return size
}

// List is, for each key, entries in the order in which they were appended.
type List struct {
	collection
}

// List declares a list for each key.
func (k *Keys) List(spec Spec) *List {
	l := &List{}
	l.declare(k, spec, kindList, nil)
	return l
}

// Append adds a copy of a value at the end of a key's list.
func (l *List) Append(key Key, value []byte) Entry { return l.insert(key, l.Last(key), nil, value) }
