package state

import (
	"math"

	"github.com/fsqlc/fsqlc/runner/internal/state/spill"
)

const (
	// A key with more entries than manyEntries costs much to bring back, so it is evicted only when it has lain unused, and once.
	manyEntries = 256
	// A key whose entries have more than hugeKeyBytes is never evicted.
	hugeKeyBytes = 1 << 20
)

// shrink evicts keys, those first that were not used lately, until the store is well within its budget.
func (s *Store) shrink() {
	if s.disk == nil {
		s.openDisk()
	}
	if s.journal != nil {
		s.journalDirty()
	}
	// Each round looks at the same share of every table. Two turns of the hand clear every mark of recent use.
	const roundsPerTurn = 64
	target := s.budget.bytes * 3 / 4
	_, size := s.Size()
	for round := 0; size > target && round < 2*roundsPerTurn; round++ {
		for _, keys := range s.tables {
			last, step := int(keys.ids.last), round%roundsPerTurn
			keys.sweep(last*(step+1)/roundsPerTurn-last*step/roundsPerTurn, round < roundsPerTurn)
		}
		_, size = s.Size()
	}
	s.disk.Flush()
	for _, timers := range s.timers {
		timers.dropEvicted()
	}
	if s.budget.stuck = 0; size > target {
		s.budget.stuck = size
	}
}

func (k *Keys) sweep(count int, firstTurn bool) {
	for range count {
		k.hand = k.hand%k.ids.last + 1
		switch flags := k.marks.reach(k.hand); {
		case k.slots.at(k.hand).size == 0 || *flags&pinned != 0:
		case *flags&recent != 0:
			*flags &^= recent
		case firstTurn || k.entries(Key(k.hand)) <= manyEntries:
			k.evict(Key(k.hand), flags)
		}
	}
	k.freeEmpty()
}

func (k *Keys) entries(key Key) (count int) {
	for _, c := range k.collections {
		count += c.Len(key)
	}
	return count
}

func (k *Keys) isHuge(key Key) bool {
	const bytesPerEntry = 16
	bytes := 0
	for _, c := range k.collections {
		for e := c.First(key); e != 0 && bytes <= hugeKeyBytes; e = c.Next(e) {
			bytes += c.length(c.slot(e)) + bytesPerEntry
		}
	}
	return bytes > hugeKeyBytes
}

// evict moves a key to the disk, or pins it where it is huge. The journal has taken its changes.
func (k *Keys) evict(key Key, flags *mark) {
	if k.isHuge(key) {
		*flags |= pinned
		return
	}
	disk := k.store.disk
	disk.dues = disk.dues[:0]
	if expires := k.firstExpiry(key); expires != math.MaxInt64 {
		disk.dues = append(disk.dues, spill.Due{Queue: expiryQueue, Time: expires})
	}
	for _, t := range k.store.timers {
		if t.set.keys == k && t.Len(key) > 0 {
			first := t.turnOf(t.set.First(key))
			disk.dues = append(disk.dues, spill.Due{Queue: t.queue, Time: first.time, Order: first.sequence})
		}
	}
	encoded, namespace := k.Bytes(key), k.Namespace(key)
	disk.address, disk.value = k.appendAddress(disk.address[:0], encoded, namespace), k.appendContents(disk.value[:0], key)
	disk.Put(k.diskHash(keyHash(encoded, namespace)), disk.address, disk.value, disk.dues)
	k.watched = false
	k.expiry.forget(uint32(key))
	for _, value := range k.values {
		value.Clear(key)
	}
	for _, c := range k.collections {
		for e := c.Last(key); e != 0; e = c.Last(key) {
			c.forget(uint32(e))
			c.remove(e)
		}
	}
	k.forget(uint32(key))
	k.watched, *flags = true, 0
}

func (k *Keys) firstExpiry(key Key) int64 {
	first := int64(math.MaxInt64)
	if !k.waitsForWatermark(key) {
		first = k.expiry.due(uint32(key))
	}
	for _, c := range k.collections {
		for e := c.First(key); e != 0 && c.expiry.ttl > 0; e = c.Next(e) {
			first = min(first, c.expiry.due(uint32(e)))
		}
	}
	return first
}

// appendContents writes the name and value of each of a key's records.
func (k *Keys) appendContents(dst []byte, key Key) []byte {
	record := k.store.disk.record
	if k.needsHead(key) {
		record = k.appendHead(record[:0], key)
		dst = appendOptional(appendOptional(dst, []byte{headState}), record)
	}
	for _, c := range k.collections {
		for e := c.First(key); e != 0; e = c.Next(e) {
			slot := c.slot(e)
			record = c.appendEntryName(record[:0], slot)
			dst = appendOptional(dst, record)
			record = append(c.appendEntryFront(record[:0], e, slot), c.contents(slot)...)
			dst = appendOptional(dst, record)
		}
	}
	k.store.disk.record = record
	return dst
}
