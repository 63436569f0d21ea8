package state

import (
	"errors"
	"slices"
	"sync/atomic"
)

// Journal collects the changes of a store for its checkpoints.
type Journal struct {
	// FirstGroup and EndGroup bound the key groups that the store holds.
	FirstGroup, EndGroup int
	// Spill takes changes that are too many to wait in memory for the next barrier, and releases them when it is done.
	// Without it, all wait.
	Spill func(*Changes) error
	// Rounds, which the subtasks of an operator share, counts the times that they have spilled what they have grown by.
	// Without it, growth waits for the barrier.
	Rounds *atomic.Int64

	pending *Changes
	// limit is the size at which pending is next compared with the store's.
	limit int64
	// front is where the key of a record is put together.
	front []byte
	// largest is the most that the store's size has been when its changes were taken, and round the last that it took part in.
	largest, round int64
}

var errForeignKey = errors.New("an operator keeps state under a key by which its input is not partitioned, " +
	"so a checkpoint could not restore it: check the exchanges of the plan")

// KeepJournal has the store note its changes. It is called once all states are declared, and before Restore.
func (s *Store) KeepJournal(journal Journal) {
	s.journal, journal.pending = &journal, &Changes{spare: newSpare()}
	s.watchAll()
}

// watchAll has every write noted.
func (s *Store) watchAll() {
	for _, keys := range s.tables {
		keys.watched = true
		for _, c := range keys.collections {
			c.watched = true
		}
	}
}

// TakeChanges returns a copy of what has changed since the last call, less what went to the journal's
// Spill. It returns nil where there is no journal.
func (s *Store) TakeChanges() *Changes {
	if s.journal == nil {
		return nil
	}
	s.journalDirty()
	changes := s.journal.pending
	s.journal.pending = changes.successor(changes.Epoch + 1)
	return changes
}

// journalDirty copies every dirty key and entry into the pending changes, or spills them where they are many.
func (s *Store) journalDirty() {
	const bytesPerRecord, piecesPerLimit = 64, 8
	count := 0
	for _, keys := range s.tables {
		count += keys.dirty.count()
		for _, c := range keys.collections {
			count += c.dirty.count()
		}
	}
	if piece := min(s.spillLimit(), leastSpill) / piecesPerLimit; s.journal.Spill != nil && int64(count)*bytesPerRecord >= 2*piece {
		s.journalInOrder(piece)
	} else {
		s.journalAsFound()
	}
	for _, keys := range s.tables {
		keys.dirty.clear()
		for _, c := range keys.collections {
			c.dirty.clear()
		}
	}
	_, size := s.Size()
	s.journal.largest = max(s.journal.largest, size)
}

// writesAhead is false for state with timers, since that may well be gone before a barrier comes.
func (s *Store) writesAhead() bool {
	return s.journal != nil && s.journal.Rounds != nil && len(s.timers) == 0
}

// journalGrowth has the disk work while state grows, and not only from the barrier on. The subtasks do it together,
// since each holds up the others.
func (s *Store) journalGrowth(size int64) {
	const leastGrowth, partOfState = 64 << 20, 8
	j := s.journal
	if size-j.largest > max(leastGrowth, size/partOfState) {
		j.Rounds.CompareAndSwap(j.round, j.round+1)
	}
	if round := j.Rounds.Load(); round > j.round {
		if j.round = round; size-j.largest > leastGrowth/2 {
			s.journalDirty()
		}
	}
}

func (s *Store) journalAsFound() {
	for _, keys := range s.tables {
		for id := range keys.dirty.all() {
			keys.journalHead(s.pendingChanges(), keys.addressOf(Key(id)), Key(id))
		}
		for _, c := range keys.collections {
			s.journal.pending.Replaced += int64(c.journaled.addAll(&c.dirty))
			for id := range c.dirty.all() {
				c.journalEntry(s.pendingChanges(), keys.addressOf(c.entries.at(id).owner), Entry(id))
			}
		}
	}
}

const leastSpill, partOfState = 2 << 20, 24

// spillLimit returns the size above which changes do not wait in memory, which is a small part of the state's.
func (s *Store) spillLimit() int64 {
	_, size := s.Size()
	limit := max(size/partOfState, leastSpill)
	if s.budget != nil {
		return min(limit, s.budget.allowed()/8)
	}
	return limit
}

// pendingChanges returns the changes to add a record to. It spills them first, where they have passed the limit.
func (s *Store) pendingChanges() *Changes {
	j := s.journal
	if j.pending.size() > j.limit && j.Spill != nil {
		if j.limit = s.spillLimit(); j.pending.size() > j.limit {
			j.spill(false)
		}
	}
	return j.pending
}

func (j *Journal) spill(continues bool) {
	changes := j.pending
	changes.Continues = continues
	check(j.Spill(changes))
	j.pending = changes.successor(changes.Epoch)
	j.pending.ordered = continues
}

func (k *Keys) appendAddressOf(dst []byte, key Key) []byte {
	slot := k.slots.at(uint32(key))
	return k.appendAddressIn(dst, k.groupOf(key), k.bytesOf(slot), slot.namespace)
}

// roomAfterAddress is enough for the name of an entry and the front of its value.
const roomAfterAddress = 32

// addressOf returns bytes that are valid until the next record is put together.
func (k *Keys) addressOf(key Key) []byte {
	j := k.store.journal
	j.front = slices.Grow(k.appendAddressOf(j.front[:0], key), roomAfterAddress)
	return j.front
}

func (k *Keys) groupOf(key Key) byte {
	slot := k.slots.at(uint32(key))
	if slot.group == 0 {
		group, j := KeyGroup(k.bytesOf(slot)), k.store.journal
		if group < j.FirstGroup || group >= j.EndGroup {
			panic(Failure{errForeignKey})
		}
		slot.group = byte(group) + 1
	}
	return slot.group - 1
}

// journalHead writes the record of a key's Records and Values, or removes one that is needed no more.
func (k *Keys) journalHead(changes *Changes, address []byte, key Key) {
	name := append(address, headState)
	if !k.needsHead(key) {
		if k.journaled.take(uint32(key)) {
			changes.remove(name)
		}
		return
	}
	if k.journaled.has(uint32(key)) {
		changes.Replaced++
	}
	k.journaled.add(uint32(key))
	k.store.journal.front = k.appendHead(name, key)
	changes.write(k.store.journal.front, len(name), nil)
}

func (k *Keys) needsHead(key Key) bool {
	for _, value := range k.values {
		if value.has(key) {
			return true
		}
	}
	return k.expiry.ttl > 0 && k.hasContents(key)
}

// hasContents reports whether a key has any state but timers.
func (k *Keys) hasContents(key Key) bool {
	uses := k.slots.at(uint32(key)).uses
	for _, c := range k.collections {
		if c.kind == kindTimers && c.Len(key) > 0 {
			uses--
		}
	}
	return uses > 0
}

func (c *collection) journalRemoval(slot *entrySlot) {
	c.keys.store.pendingChanges().remove(c.appendEntryName(c.keys.addressOf(slot.owner), slot))
}

func (c *collection) journalEntry(changes *Changes, address []byte, e Entry) {
	slot := c.slot(e)
	name := c.appendEntryName(address, slot)
	changes.write(c.appendEntryFront(name, e, slot), len(name), c.contents(slot))
}
