package state

// Queue is a List that loses only its first entries, and whose entries are found by their positions. It is stored as a List is.
type Queue struct {
	List
	// long has the first entries of each queue in whose middle one was sought.
	long map[Key][]Entry
}

// Queue declares one for each key.
func (k *Keys) Queue(spec Spec) *Queue {
	q := &Queue{long: map[Key][]Entry{}}
	q.declare(k, spec, kindList, q)
	return q
}

// At returns the entry at a position, from 0.
func (q *Queue) At(key Key, position int) Entry {
	chain := q.chains.at(uint32(key))
	switch fromEnd := int(chain.count) - 1 - position; {
	case min(position, fromEnd) > longestWalk:
		return q.reach(key, position)
	case position < fromEnd:
		e := chain.first
		for range position {
			e = q.Next(e)
		}
		return e
	default:
		e := chain.last
		for range fromEnd {
			e = q.Prev(e)
		}
		return e
	}
}

func (q *Queue) reach(key Key, position int) Entry {
	known := q.long[key]
	if position < len(known) {
		return known[position]
	}
	if len(known) == 0 {
		known = append(known, q.First(key))
	}
	for len(known) <= position {
		known = append(known, q.Next(known[len(known)-1]))
	}
	q.long[key] = known
	return known[position]
}

func (q *Queue) unlink(e Entry) {
	if len(q.long) == 0 {
		return
	}
	key := q.slot(e).owner
	if known := q.long[key]; len(known) > 1 && known[0] == e {
		q.long[key] = known[1:]
	} else {
		delete(q.long, key)
	}
}

func (q *Queue) resetLookup() { clear(q.long) }

func (q *Queue) relink(key Key, _, value []byte) Entry { return q.Append(key, value) }
