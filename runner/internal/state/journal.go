package state

import "errors"

// mark is what a store knows of a key or an entry beside its contents.
type mark uint8

const (
	// dirty: it has changed since the journal last took it.
	dirty mark = 1 << iota
	// listed: it is the first of a stretch of ids that is in the list of those with dirty ones. That outlasts its removal.
	listed
	// journaled: the journal has a record of it, so its removal needs one too.
	journaled
	// pinned: the key is too large to move to the disk whole.
	pinned
	// recent: the key was used since eviction last looked at it.
	recent
)

// marks tracks the keys of a table, or the entries of a collection.
type marks struct {
	column[mark]
	changed []uint32
}

// stretchIDs is how many ids share a place in the list.
const stretchIDs = 64

// set adds marks, and lists the id's stretch where dirty is new among them.
func (m *marks) set(id uint32, added mark) {
	flags := m.reach(id)
	if added&^*flags&dirty != 0 {
		if first := id &^ (stretchIDs - 1); *m.at(first)&listed == 0 {
			*m.at(first) |= listed
			m.changed = append(m.changed, first)
		}
	}
	*flags |= added
}

// forget clears the marks of something that is removed, and returns them.
func (m *marks) forget(id uint32) mark {
	flags := m.get(id)
	if flags != 0 {
		*m.at(id) &= listed
	}
	return flags
}

// takeDirty calls take for each id that is dirty, and makes it clean.
func (m *marks) takeDirty(take func(id uint32, flags *mark)) {
	for _, first := range m.changed {
		stretch := m.pages[first>>pageShift][first&(pageItems-1):][:stretchIDs]
		for i := range stretch {
			if stretch[i]&dirty != 0 {
				take(first+uint32(i), &stretch[i])
				stretch[i] &^= dirty
			}
		}
		stretch[0] &^= listed
	}
	m.changed = m.changed[:0]
}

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

// journalDirty copies every dirty key and entry into the pending changes.
func (s *Store) journalDirty() {
	for _, keys := range s.tables {
		keys.marks.takeDirty(keys.journalHead)
		for _, c := range keys.collections {
			c.marks.takeDirty(c.journalEntry)
		}
	}
}

// pendingChanges returns the changes to add a record to. It spills them first, where they have grown to a
// small part of the state. So a checkpoint takes little memory, and its records are sorted while they are in the cache.
func (s *Store) pendingChanges() *Changes {
	j := s.journal
	if j.pending.size() <= j.limit || j.Spill == nil {
		return j.pending
	}
	const leastSpill = 4 << 20
	_, size := s.Size()
	if j.limit = max(size/64, leastSpill); s.budget != nil {
		j.limit = min(j.limit, s.budget.allowed()/8)
	}
	if changes := j.pending; changes.size() > j.limit {
		check(j.Spill(changes))
		j.pending = changes.successor(changes.Epoch)
	}
	return j.pending
}

// headState is the state number of the record that holds a key's age, Records and Values.
const headState = 0

// appendAddress writes the part of a record's key that names a Key.
func (k *Keys) appendAddress(dst, encoded []byte, namespace int64) []byte {
	if encoded == nil {
		encoded = []byte{}
	}
	return AppendInt(appendOptional(append(dst, byte(KeyGroup(encoded)), k.number), encoded), namespace)
}

func decodeAddress(src []byte) (table byte, encoded []byte, namespace int64, rest []byte) {
	encoded, rest = decodeOptional(src[2:])
	namespace, rest = DecodeInt(rest)
	return src[1], encoded, namespace, rest
}

func (k *Keys) appendRecordKey(changes *Changes, key Key, state byte) []byte {
	data := k.appendAddress(changes.room(), k.Bytes(key), k.Namespace(key))
	if group, j := int(data[len(changes.data)]), k.store.journal; group < j.FirstGroup || group >= j.EndGroup {
		panic(Failure{errForeignKey})
	}
	return append(data, state)
}

func (k *Keys) journalHead(id uint32, flags *mark) {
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

func (c *collection) journalEntry(id uint32, flags *mark) {
	changes := c.beginRecord(Entry(id))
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
