package state

import (
	"errors"
	"slices"
)

// Journal collects the changes of a store for its checkpoints.
type Journal struct {
	// FirstGroup and EndGroup bound the key groups that the store holds.
	FirstGroup, EndGroup int
	// Spill takes changes that are too many to wait in memory for the next barrier, and releases them when it is done.
	// Without it, all wait.
	Spill func(*Changes) error

	pending *Changes
	// limit is the size at which pending is next compared with the store's.
	limit int64
}

var errForeignKey = errors.New("an operator keeps state under a key by which its input is not partitioned, " +
	"so a checkpoint could not restore it: check the exchanges of the plan")

// KeepJournal has the store note its changes. It is called once all states are declared, and before Restore.
func (s *Store) KeepJournal(journal Journal) {
	s.journal, journal.pending = &journal, &Changes{spare: newSpare()}
	s.watchAll(dirty)
}

// watchAll has every write to a key leave the given marks too.
func (s *Store) watchAll(onWrite mark) {
	s.onWrite |= onWrite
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

// journalDirty copies every dirty key and entry into the pending changes. Where they are many, it takes one key group
// after another and spills each. So they make one run, take little memory, and are sorted while they are in the cache.
func (s *Store) journalDirty() {
	const bytesPerRecord, piecesPerLimit = 64, 8
	var lists []dirtyList
	var count int64
	for _, keys := range s.tables {
		lists = append(lists, dirtyList{of: keys, ids: keys.marks.takeDirty()})
		for _, c := range keys.collections {
			lists = append(lists, dirtyList{of: c, ids: c.marks.takeDirty()})
		}
	}
	for _, list := range lists {
		count += int64(len(list.ids))
	}
	j, piece := s.journal, min(s.spillLimit(), leastSpill)/piecesPerLimit
	if j.Spill == nil || count*bytesPerRecord < 2*piece {
		for _, list := range lists {
			list.journal(list.ids)
		}
		return
	}
	if j.pending.Len() > 0 {
		j.spill(false)
	}
	for i := range lists {
		lists[i].orderByGroup()
	}
	for group := range KeyGroups {
		if j.pending.size() >= piece {
			j.spill(true)
		}
		for _, list := range lists {
			list.journal(list.ids[list.starts[group]:list.starts[group+1]])
		}
	}
	j.spill(false)
}

// dirtyList is the keys of a table, or the entries of a collection, that have changed.
type dirtyList struct {
	of interface {
		groupOf(id uint32) byte
		prefetchWhole(ids []uint32)
		journal(id uint32)
	}
	ids []uint32
	// starts has where the ids of each key group do, once they are in that order.
	starts *[KeyGroups + 1]int
}

func (l *dirtyList) orderByGroup() {
	groups, ordered := make([]byte, len(l.ids)), make([]uint32, len(l.ids))
	l.starts = new([KeyGroups + 1]int)
	for i, id := range l.ids {
		groups[i] = l.of.groupOf(id)
	}
	for _, group := range groups {
		l.starts[group]++
	}
	for group := range KeyGroups {
		l.starts[group+1] += l.starts[group]
	}
	for i, group := range slices.Backward(groups) {
		l.starts[group]--
		ordered[l.starts[group]] = l.ids[i]
	}
	l.ids = ordered
}

func (l *dirtyList) journal(ids []uint32) {
	const atOnce = 32
	for some := range slices.Chunk(ids, atOnce) {
		l.of.prefetchWhole(some)
		for _, id := range some {
			l.of.journal(id)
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
}

// headState is the state number of the record that holds a key's age, Records and Values.
const headState = 0

// appendAddress writes the part of a record's key that names a Key.
func (k *Keys) appendAddress(dst, encoded []byte, namespace int64) []byte {
	return k.appendAddressIn(dst, byte(KeyGroup(encoded)), encoded, namespace)
}

func (k *Keys) appendAddressIn(dst []byte, group byte, encoded []byte, namespace int64) []byte {
	if encoded == nil {
		encoded = []byte{}
	}
	return AppendInt(appendOptional(append(dst, group, k.number), encoded), namespace)
}

func decodeAddress(src []byte) (table byte, encoded []byte, namespace int64, rest []byte) {
	encoded, rest = decodeOptional(src[2:])
	namespace, rest = DecodeInt(rest)
	return src[1], encoded, namespace, rest
}

func (k *Keys) appendRecordKey(changes *Changes, key Key, state byte) []byte {
	slot := k.slots.at(uint32(key))
	return append(k.appendAddressIn(changes.room(), k.groupOf(uint32(key)), k.bytesOf(slot), slot.namespace), state)
}

func (k *Keys) groupOf(id uint32) byte {
	slot := k.slots.at(id)
	if slot.group == 0 {
		group, j := KeyGroup(k.bytesOf(slot)), k.store.journal
		if group < j.FirstGroup || group >= j.EndGroup {
			panic(Failure{errForeignKey})
		}
		slot.group = byte(group) + 1
	}
	return slot.group - 1
}

func (c *collection) groupOf(id uint32) byte { return c.keys.groupOf(uint32(c.entries.at(id).owner)) }

func (k *Keys) journal(id uint32) {
	flags := k.marks.at(id)
	changes, needed := k.store.pendingChanges(), k.needsHead(Key(id))
	if *flags&journaled != 0 {
		changes.Replaced++
	}
	if needed || *flags&journaled != 0 {
		changes.begin(k.appendRecordKey(changes, Key(id), headState))
	}
	if *flags &^= journaled; needed {
		changes.end(k.appendHead(changes.data, Key(id)))
		*flags |= journaled
	}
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

func (k *Keys) appendHead(dst []byte, key Key) []byte {
	dst = AppendInt(dst, k.expiry.ages.get(uint32(key)).written)
	for _, value := range k.values {
		dst = appendOptional(dst, value.raw(key))
	}
	return dst
}

func (c *collection) journalRemoval(e Entry) { c.beginRecord(e).Replaced++ }

func (c *collection) beginRecord(e Entry) *Changes {
	changes, slot := c.keys.store.pendingChanges(), c.slot(e)
	changes.begin(appendSequence(c.keys.appendRecordKey(changes, slot.owner, c.number), slot.sequence))
	return changes
}

func (c *collection) journal(id uint32) {
	changes, flags := c.beginRecord(Entry(id)), c.marks.at(id)
	if *flags&journaled != 0 {
		changes.Replaced++
	}
	changes.end(c.appendEntry(changes.data, Entry(id)))
	*flags |= journaled
}

func (c *collection) appendEntry(dst []byte, e Entry) []byte {
	slot := c.slot(e)
	dst = AppendInt(AppendInt(dst, c.expiry.ages.get(uint32(e)).written), int64(slot.keyLength))
	return append(dst, c.contents(slot)...)
}
