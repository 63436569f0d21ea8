package state

import "bytes"

// Ties finds the entries of a Sorted by their values, however many have equal keys. Equal values must have equal keys,
// and no value may change. The first long search indexes all the entries of its key.
type Ties struct {
	sorted *Sorted
	values identities
}

// Ties returns the search, through which entries are added from then on.
func (s *Sorted) Ties() *Ties { return &Ties{sorted: s, values: newIdentities(&s.collection, s.Value)} }

// Add is that of the Sorted.
func (t *Ties) Add(key Key, sortKey, value []byte) Entry {
	indexed := t.isIndexed(key)
	e := t.sorted.Add(key, sortKey, value)
	if indexed {
		t.values.add(key, e)
	}
	return e
}

func (t *Ties) isIndexed(key Key) bool { return t.values.has(t.sorted.First(key)) }

// Find returns the first entry with a key and a value, or 0.
func (t *Ties) Find(key Key, sortKey, value []byte) Entry {
	s := t.sorted
	if !t.isIndexed(key) {
		const mostTies = 4 * longestWalk
		for e, passed := s.Get(key, sortKey), 0; passed < mostTies; e, passed = s.Next(e), passed+1 {
			if e == 0 || !bytes.Equal(s.Key(e), sortKey) {
				return 0
			} else if bytes.Equal(s.Value(e), value) {
				return e
			}
		}
		s.lookup = t
		for e := range s.All(key) {
			t.values.add(key, e)
		}
	}
	return t.values.probe(key, value)
}

func (t *Ties) unlink(e Entry) {
	t.values.remove(e)
	t.sorted.unlink(e)
}

func (t *Ties) resetLookup() {
	t.values.reset()
	t.sorted.resetLookup()
}

func (t *Ties) relink(key Key, entryKey, value []byte) Entry {
	return t.sorted.relink(key, entryKey, value)
}
