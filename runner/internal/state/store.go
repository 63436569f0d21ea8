// Package state holds the keyed state of operators, as bytes in pages that the garbage collector
// need not scan.
//
// An operator declares a table of Keys, and on it any number of states: Record, Value, List, Map,
// Sorted and Timers. It resolves the keys of a batch together, and then applies the rows in order.
// Checkpoints, expiry and spilling to disk happen between the calls of an operator, unseen by it.
//
// A Key or an Entry is valid until the operator's method or timer callback returns. The bytes and
// words that a state returns are valid until that value or entry is next set or removed, and at most
// as long. Nothing may be appended to them. A key that has no state and no timer is freed.
package state

// KeyGroups is the number of parts into which keys are hashed, and so the highest parallelism.
const KeyGroups = 128

// Failure is the panic of a store that cannot go on, because its disk fails or it is too large. It spares
// operators an error from every lookup. Whoever calls the operator recovers it, and fails with Err.
type Failure struct{ Err error }

// GroupsOf returns the key groups that a subtask holds.
func GroupsOf(subtask, parallelism int) (first, end int) {
	start := func(subtask int) int { return (subtask*KeyGroups + parallelism - 1) / parallelism }
	return start(subtask), start(subtask + 1)
}

// Store is the state of one subtask of one operator. It belongs to one goroutine.
type Store struct {
	// KeepsWaitingRows says that the state grows by a row for each that is ahead of the watermark.
	KeepsWaitingRows bool

	tables  []*Keys
	timers  []*Timers
	inboxes []*Inbox
	// revisions end the schema.
	revisions []string
	// fired counts the timers since the store last settled.
	fired int
	// now is the processing time, in milliseconds, as of the last call of Expire.
	now int64

	// journal is nil where there are no checkpoints, budget where all state stays in memory, and disk while it does.
	journal *Journal
	budget  *budget
	// pool is for entries, which may be more than fit in memory, and heap for what eviction keeps within the budget.
	pool, heap pool
	// guests are the pools of scratch tables that page out with the store.
	guests []*pool
	disk   *spilling

	lines lines

	restoring struct {
		address []byte
		key     Key
	}
}

// NewStore returns an empty store in memory.
func NewStore() *Store { return &Store{} }

// Keys declares a table of keys. Its key columns must be those by which the operator's input is
// partitioned, in the same order, since a key's hash says which subtask restores it.
func (s *Store) Keys(spec Spec) *Keys {
	keys := newKeys(s, spec)
	keys.number = byte(len(s.tables))
	s.tables = append(s.tables, keys)
	return keys
}

// NewScratch returns a table for a buffer that the operator empties itself, such as a mini-batch.
// It is in no checkpoint and has no timers. Its keys are valid until Reset, and All yields them in
// the order in which they first came.
func NewScratch() *Keys {
	keys := newKeys(NewStore(), Spec{})
	keys.scratch = true
	return keys
}

// Settle frees the keys that have become empty, and moves to disk what does not fit in memory.
// It ends the life of every Key and Entry.
func (s *Store) Settle() error {
	s.fired = 0
	for _, keys := range s.tables {
		keys.freeEmpty()
	}
	if s.budget == nil && !s.writesAhead() {
		return nil
	}
	if _, size := s.Size(); s.budget != nil && s.budget.isPassedBy(size) {
		s.shrink()
	} else if s.writesAhead() {
		s.journalGrowth(size)
	}
	return nil
}

// Expire tells the store the processing time, and removes what has outlived its TTL.
func (s *Store) Expire(now int64) {
	s.now = now
	for _, keys := range s.tables {
		keys.expire(now)
	}
	if s.disk != nil {
		s.expireOnDisk()
	}
}

// NextExpiry returns the processing time before which Expire has nothing to do.
func (s *Store) NextExpiry() int64 {
	next := s.nextExpiryOnDisk()
	for _, keys := range s.tables {
		next = min(next, keys.expiry.next())
		for _, c := range keys.collections {
			next = min(next, c.expiry.next())
		}
	}
	return next
}

// Size returns the number of keys in memory, and about how many bytes they and their states take.
func (s *Store) Size() (keys, bytes int64) {
	for _, table := range s.tables {
		keys += int64(table.ids.inUse())
		bytes += table.Size()
	}
	for _, inbox := range s.inboxes {
		bytes += inbox.size()
	}
	return keys, bytes
}
