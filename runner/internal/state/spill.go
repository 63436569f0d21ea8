package state

import (
	"fmt"
	"math"

	"github.com/fsqlc/fsqlc/runner/internal/state/spill"
)

// spilling holds the keys that do not fit in memory. A key leaves and enters memory whole, with its timers,
// so that operators run at the speed of memory on the keys that they are using.
type spilling struct {
	*spill.Disk

	address, value, record []byte
	dues                   []spill.Due
}

// expiryQueue has the keys in which something expires. Each Timers has a queue after it.
const expiryQueue = 0

// loadsPerSettle bounds the keys that expiry or a loop over all keys brings into memory at once.
const loadsPerSettle = 1024

func (s *Store) openDisk() {
	config := spill.Config{NewFile: s.budget.NewFile, Check: checkDisk, Memory: s.budget.bytes}
	s.disk = &spilling{Disk: spill.New(config, 1+len(s.timers))}
	s.watchAll()
	for _, keys := range s.tables {
		for id := uint32(1); id <= keys.ids.last; id++ {
			if keys.entries(Key(id)) > manyEntries {
				*keys.marks.reach(id) |= recent
			}
		}
	}
}

func check(err error) {
	if err != nil {
		panic(Failure{err})
	}
}

func checkDisk(err error) {
	if err != nil {
		check(fmt.Errorf("cannot keep state on disk ('state.backend.disk.localdir' names another folder): %w", err))
	}
}

// diskHash tells apart the equal keys of several tables.
func (k *Keys) diskHash(hash uint32) uint32 { return hash + uint32(k.number)*0x9e3779b9 }

// fetch is probe for a store that has a disk.
func (k *Keys) fetch(encoded []byte, namespace int64, hash uint32) Key {
	key, _ := k.probe(encoded, namespace, hash)
	if key != 0 {
		*k.marks.reach(uint32(key)) |= recent
		return key
	}
	disk := k.store.disk
	if !disk.MayHold(k.diskHash(hash)) {
		return 0
	}
	disk.address = k.appendAddress(disk.address[:0], encoded, namespace)
	contents, found := disk.Take(k.diskHash(hash), disk.address)
	if !found {
		return 0
	}
	key = k.add(encoded, namespace, hash)
	k.loadContents(key, contents)
	return key
}

// fetchNext brings in the key that is first in a queue.
func (s *Store) fetchNext(queue int) {
	address, contents := s.disk.TakeNext(queue)
	table, encoded, namespace, _ := decodeAddress(address)
	k := s.tables[table]
	k.loadContents(k.add(encoded, namespace, keyHash(encoded, namespace)), contents)
}

func (k *Keys) loadContents(key Key, contents []byte) {
	for len(contents) > 0 {
		var name, value []byte
		name, contents = decodeOptional(contents)
		value, contents = decodeOptional(contents)
		k.load(key, name, value)
	}
	flags := k.marks.reach(uint32(key))
	if *flags |= recent; k.entries(key) > manyEntries {
		*flags |= pinned
	}
	k.expire(k.store.now)
}

// nextExpiryOnDisk returns the largest time there is where nothing there expires.
func (s *Store) nextExpiryOnDisk() int64 {
	if s.disk != nil {
		if due, found := s.disk.Next(expiryQueue); found {
			return due.Time
		}
	}
	return math.MaxInt64
}

// expireOnDisk loads some of the keys in which something has expired, which removes it.
func (s *Store) expireOnDisk() {
	for loads := 0; loads < loadsPerSettle && s.nextExpiryOnDisk() <= min(s.now, math.MaxInt64-1); loads++ {
		s.fetchNext(expiryQueue)
	}
}

// eachSpilled is All for a store that has a disk. It settles the store as it goes, so that it needs no more memory.
func (k *Keys) eachSpilled(yield func(Key) bool) {
	addresses, loads := k.store.disk.Addresses(), 0
	for key := range k.inMemory() {
		if !yield(key) {
			return
		}
	}
	for address := range addresses {
		table, encoded, namespace, _ := decodeAddress(address)
		if table != k.number {
			continue
		}
		if key := k.Find(encoded, namespace); k.slots.at(uint32(key)).uses > 0 && !yield(key) {
			return
		}
		if loads++; loads%loadsPerSettle == 0 {
			check(k.store.Settle())
		}
	}
}
