package state

import "math"

// A store that hands state over, or takes it in, holds one key at a time, in all its tables and namespaces.

// RecordOwner returns the table of a checkpoint's record, and its key's group and columns. Within a table, records are in
// the order of the group and then of sorted.
func RecordOwner(recordKey []byte) (table, group int, sorted, encoded []byte) {
	encoded, rest := decodeOptional(recordKey[2:])
	return int(recordKey[1]), int(recordKey[0]), recordKey[2 : len(recordKey)-len(rest)], encoded
}

// Tables returns the number of tables of keys.
func (s *Store) Tables() int { return len(s.tables) }

// Written returns when any key in memory was last written, or 0 where keys have no TTL.
func (s *Store) Written() (latest int64) {
	for _, keys := range s.tables {
		for key := range keys.inMemory() {
			if age := keys.expiry.ages.get(uint32(key)); age.live {
				latest = max(latest, age.written)
			}
		}
	}
	return latest
}

// Written returns when an entry was last written, or 0 where it has no TTL of its own.
func (c *collection) Written(e Entry) int64 { return c.expiry.ages.get(uint32(e)).written }

// Backdate has an entry's TTL count from a time, unless that is 0.
func (c *collection) Backdate(e Entry, written int64) {
	if written != 0 {
		c.expiry.wrote(uint32(e), written)
	}
}

// Eject empties the store and its queues. A journal gets all that was written, and none of these removals.
func (s *Store) Eject() error {
	if s.journal != nil {
		s.journalDirty()
	}
	for _, keys := range s.tables {
		for key := range keys.inMemory() {
			for _, c := range keys.collections {
				for e := range c.All(key) {
					c.forget(uint32(e))
					c.remove(e)
				}
			}
			keys.Clear(key)
			keys.forget(uint32(key))
		}
	}
	s.restoring.address = s.restoring.address[:0]
	err := s.Settle()
	// What is gone leaves the queues only when it comes up.
	s.NextTimer(EventTime)
	s.NextTimer(ProcessingTime)
	s.Expire(math.MaxInt64 - 1)
	return err
}

// Journaled returns about how many bytes TakeChanges would return, once the store is ejected.
func (s *Store) Journaled() int64 { return s.journal.pending.size() }
