package state

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// Where many keys and entries are dirty, they are journaled in the order of their records, and spilled piece by piece.
// So they make one run and take little memory, and only the keys are sorted.

// touchedAtOnce is how many keys, entries or records are prefetched together.
const touchedAtOnce = 8

func (s *Store) journalInOrder(pieceBytes int64) {
	j := s.journal
	if j.pending.Len() > 0 {
		j.spill(false)
	}
	j.pending.ordered = true
	walk := &orderedWalk{Journal: j, pieceBytes: pieceBytes}
	walk.order.keyOf = func(ref uint64) []byte { return walk.address(ref)[sharedAddressBytes:] }
	var tables []*dirtyTable
	for _, keys := range s.tables {
		tables = append(tables, walk.gather(keys))
	}
	walk.buckets = nil
	for group := j.FirstGroup; group < j.EndGroup; group++ {
		for _, table := range tables {
			walk.journalGroup(table, group)
		}
		j.pending.endStretch()
	}
	j.spill(false)
}

// dirtyTable has the owners of a table: the keys that are dirty or have dirty entries.
type dirtyTable struct {
	keys     *Keys
	hasHeads bool
	// byGroup has the owners in the order of their key groups, which gives each its place, and starts has where each group does.
	byGroup []uint32
	starts  [KeyGroups + 1]uint32
	entries []*dirtyEntries
}

// dirtyEntries are those of one collection.
type dirtyEntries struct {
	*collection
	// byOwner has them in the order of their owners' places, and starts where those of each owner do.
	byOwner, starts []uint32
	// inSequence says that their ids rise as their sequence numbers do, which holds until an id is used again.
	inSequence bool

	// due has those of the owners in hand, in the owners' order, and counts how many each has. next is the first still to do.
	due, counts []uint32
	next        int
}

type orderedWalk struct {
	*Journal
	pieceBytes int64
	buckets    []uint32
	// addresses has that of each owner in hand, after its length. The ref of an item of order is where, above the owner's position.
	addresses      []byte
	order          radix
	owners, places []uint32
	bySequence     radix
}

// sharedAddressBytes are the key group and the table.
const sharedAddressBytes = 2

func (w *orderedWalk) gather(keys *Keys) *dirtyTable {
	t := &dirtyTable{keys: keys, hasHeads: len(keys.values) > 0 || keys.expiry.ttl > 0 || keys.journaled.count() > 0}
	var owners rankedSet
	owners.addAll(&keys.dirty)
	for _, c := range keys.collections {
		// Any other entry makes its key dirty.
		if c.kind == kindTimers {
			for id := range c.dirty.all() {
				owners.add(uint32(c.entries.at(id).owner))
			}
		}
	}
	t.byGroup = make([]uint32, owners.number())
	places := make([]uint32, 0, len(t.byGroup))
	for id := range owners.all() {
		places = append(places, uint32(keys.groupOf(Key(id))))
	}
	arrange(t.byGroup, t.starts[:], &owners.idSet, places)
	for _, c := range keys.collections {
		if count := c.dirty.count(); count > 0 {
			t.entries = append(t.entries, w.gatherEntries(c, count, &owners, places))
			w.pending.Replaced += int64(c.journaled.addAll(&c.dirty))
		}
	}
	return t
}

// gatherEntries takes the place of each owner by its rank.
func (w *orderedWalk) gatherEntries(c *collection, count int, owners *rankedSet, places []uint32) *dirtyEntries {
	d := &dirtyEntries{collection: c, byOwner: make([]uint32, 0, count), starts: make([]uint32, len(places)+1), inSequence: true}
	d.byOwner, w.buckets = slices.AppendSeq(d.byOwner, c.dirty.all()), sized(w.buckets, count)
	var sequence uint64
	for i, id := range d.byOwner {
		if i%touchedAtOnce == 0 {
			c.touchAll(ahead(d.byOwner, i, 4))
		}
		slot := c.entries.at(id)
		if slot.sequence < sequence {
			d.inSequence = false
		}
		w.buckets[i], sequence = uint32(slot.owner), slot.sequence
	}
	for i, owner := range w.buckets {
		w.buckets[i] = places[owners.rank(owner)]
	}
	arrange(d.byOwner, d.starts, &c.dirty, w.buckets)
	return d
}

// ahead returns the items that are prefetched together, so many steps after a position.
func ahead[T any](items []T, position, steps int) []T {
	start := min(position+steps*touchedAtOnce, len(items))
	return items[start:min(start+touchedAtOnce, len(items))]
}

// arrange fills dst with the ids of a set by their buckets, and starts with where each bucket does. It replaces each
// id's bucket with its place in dst.
func arrange(dst, starts []uint32, ids *idSet, buckets []uint32) {
	for _, bucket := range buckets {
		starts[bucket+1]++
	}
	var start uint32
	for i, count := range starts {
		starts[i], start = start, start+count
	}
	for i, bucket := range buckets {
		buckets[i] = starts[bucket+1]
		starts[bucket+1]++
	}
	for id := range ids.all() {
		dst[buckets[0]], buckets = id, buckets[1:]
	}
}

func (w *orderedWalk) address(ref uint64) []byte {
	stored := w.addresses[ref>>32:]
	return stored[4 : 4+binary.LittleEndian.Uint32(stored)]
}

// sortOwners leaves those of a key group in order, owners and places, by their addresses.
func (w *orderedWalk) sortOwners(t *dirtyTable, group int) {
	keys, ids := t.keys, t.byGroup[t.starts[group]:t.starts[group+1]]
	w.addresses, w.order.items = w.addresses[:0], sized(w.order.items, len(ids))
	for i, id := range ids {
		if i%touchedAtOnce == 0 {
			keys.slots.touch(ahead(ids, i, 2))
		}
		start := len(w.addresses)
		w.addresses = keys.appendAddressOf(append(w.addresses, 0, 0, 0, 0), Key(id))
		binary.LittleEndian.PutUint32(w.addresses[start:], uint32(len(w.addresses)-start-4))
		w.order.items[i] = sortItem{wordAt(w.addresses[start+4+sharedAddressBytes:]), uint64(start)<<32 | uint64(i)}
	}
	w.order.sort()
	w.owners, w.places = sized(w.owners, len(ids)), sized(w.places, len(ids))
	for i, item := range w.order.items {
		w.owners[i], w.places[i] = ids[uint32(item.ref)], t.starts[group]+uint32(item.ref)
	}
}

func (w *orderedWalk) journalGroup(t *dirtyTable, group int) {
	keys := t.keys
	w.sortOwners(t, group)
	for _, d := range t.entries {
		d.takeDue(w.places)
	}
	for i, item := range w.order.items {
		if i%touchedAtOnce == 0 {
			for _, value := range keys.values {
				value.touchCells(ahead(w.owners, i, 2))
			}
			for _, next := range ahead(w.order.items, i, 1) {
				keys.store.lines.add(unsafe.Pointer(&w.addresses[next.ref>>32]))
			}
			keys.touchValues(ahead(w.owners, i, 1))
		}
		address := slices.Grow(append(w.front[:0], w.address(item.ref)...), roomAfterAddress)
		if w.front = address; t.hasHeads && keys.dirty.has(w.owners[i]) {
			w.spillFull()
			keys.journalHead(w.pending, address, Key(w.owners[i]))
		}
		for _, d := range t.entries {
			w.journalEntries(d, int(d.counts[i]), address)
		}
	}
}

func (d *dirtyEntries) takeDue(places []uint32) {
	d.due, d.counts, d.next = d.due[:0], sized(d.counts, len(places)), 0
	for i, place := range places {
		own := d.byOwner[d.starts[place]:d.starts[place+1]]
		d.due, d.counts[i] = append(d.due, own...), uint32(len(own))
	}
}

// journalEntries takes the next entries that are due, which have one owner.
func (w *orderedWalk) journalEntries(d *dirtyEntries, count int, address []byte) {
	if count > 1 && !d.inSequence {
		w.sortBySequence(d.collection, d.due[d.next:d.next+count])
	}
	for range count {
		if d.next%touchedAtOnce == 0 {
			d.touchAll(ahead(d.due, d.next, 2))
			d.touchContents(ahead(d.due, d.next, 1))
			w.spillFull()
		}
		d.journalEntry(w.pending, address, Entry(d.due[d.next]))
		d.next++
	}
}

func (w *orderedWalk) sortBySequence(c *collection, ids []uint32) {
	r := &w.bySequence
	r.items = sized(r.items, len(ids))
	for i, id := range ids {
		r.items[i] = sortItem{c.entries.at(id).sequence, uint64(id)}
	}
	r.sort()
	for i, item := range r.items {
		ids[i] = uint32(item.ref)
	}
}

func (w *orderedWalk) spillFull() {
	if w.pending.size() >= w.pieceBytes {
		w.spill(true)
	}
}
