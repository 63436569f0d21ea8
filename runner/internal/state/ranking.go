package state

import (
	"bytes"
	"cmp"
	"math"
	"slices"
)

// Ranking is a Sorted of which only the first entries of each key, up to some depth, are asked for by place or sort key.
//
// A long chain has a horizon well past that depth. The entries beyond it are loose: they follow all the others, but lie
// in no order, so they come and go in constant time. Among equal sort keys, the chain always has the order of arrival.
type Ranking struct {
	Sorted
	depth int
	loose idSet
	// nearing are the loose entries that a horizon is about to pass.
	nearing []Entry
}

// horizon is zero for a chain that is all in order.
type horizon struct {
	// last is the last entry in order, and count how many those are.
	last  Entry
	count uint32
}

// Ranking declares a ranking for each key. A checkpoint holds it as it does a Sorted.
func (k *Keys) Ranking(spec Spec, depth int64) *Ranking {
	r := &Ranking{depth: int(min(depth, math.MaxInt32/4))}
	r.declare(k, spec, kindSorted, r)
	r.nodes.pool, r.horizons.pool = &k.store.pool, &k.store.heap
	return r
}

// orderedPart is the part of a chain that is kept in order. Moving the horizon outwards reads the whole chain,
// and so takes a constant time for each entry that had to leave before.
const orderedPart = 32

// samplesInReach is how many of a sample's entries a horizon passes as it moves outwards.
const samplesInReach = 8

// reach returns how many entries a horizon that moves is to leave in order.
func (r *Ranking) reach(key Key) int { return r.depth + samplesInReach + r.Len(key)/orderedPart }

// Horizon returns the last entry in order of a key that may have loose ones, and 0 for any other.
func (r *Ranking) Horizon(key Key) Entry { return r.horizons.get(uint32(key)).last }

// IsLoose reports whether an entry lies beyond the horizon, and so past the depth.
func (r *Ranking) IsLoose(e Entry) bool { return r.loose.has(uint32(e)) }

// Add adds an entry with a copy of value, after any that have the same key.
func (r *Ranking) Add(key Key, sortKey, value []byte) Entry {
	last := r.Horizon(key)
	if last != 0 && bytes.Compare(sortKey, r.Key(last)) >= 0 {
		e := r.insert(key, r.Last(key), sortKey, value)
		r.loose.add(uint32(e))
		return e
	}
	e, ordered := r.Sorted.Add(key, sortKey, value), r.Len(key)
	if last != 0 {
		h := r.horizons.at(uint32(key))
		h.count++
		ordered = int(h.count)
	}
	if ordered > 2*r.reach(key) {
		r.loosen(key)
	}
	return e
}

// Remove removes an entry.
func (r *Ranking) Remove(e Entry) {
	key := r.slot(e).owner
	for !r.IsLoose(e) && r.Horizon(key) != 0 && int(r.horizons.at(uint32(key)).count) <= r.depth {
		r.orderUpTo(key, r.pivot(key))
	}
	r.Sorted.Remove(e)
}

// OrderAll leaves none of a key's entries loose, until the next is added.
func (r *Ranking) OrderAll(key Key) {
	if r.Horizon(key) != 0 {
		r.orderUpTo(key, 0)
	}
}

// loosen moves the horizon inwards.
func (r *Ranking) loosen(key Key) {
	h := r.horizons.reach(uint32(key))
	if h.last == 0 {
		*h = horizon{r.Last(key), uint32(r.Len(key))}
	}
	for reach := r.reach(key); int(h.count) > reach; {
		e := h.last
		r.unlink(e)
		r.loose.add(uint32(e))
	}
}

func (r *Ranking) compare(a, b Entry) int {
	if order := bytes.Compare(r.Key(a), r.Key(b)); order != 0 {
		return order
	}
	return cmp.Compare(r.Serial(a), r.Serial(b))
}

// pivot judges from a sample which loose entry lies at the reach. It returns 0 where none does.
func (r *Ranking) pivot(key Key) Entry {
	h := r.horizons.get(uint32(key))
	stride, sample, passed := (r.reach(key)-int(h.count))/samplesInReach, r.nearing[:0], 0
	for e := r.Next(h.last); e != 0; e = r.Next(e) {
		if passed++; passed == stride {
			sample, passed = append(sample, e), 0
		}
	}
	if r.nearing = sample; len(sample) < samplesInReach {
		return 0
	}
	slices.SortFunc(sample, r.compare)
	return sample[samplesInReach-1]
}

// orderUpTo moves the horizon outwards to a loose entry, or with 0 takes it away.
func (r *Ranking) orderUpTo(key Key, pivot Entry) {
	h := r.horizons.at(uint32(key))
	r.nearing = r.nearing[:0]
	for e := r.Next(h.last); e != 0; e = r.Next(e) {
		if pivot == 0 || r.compare(e, pivot) <= 0 {
			r.nearing = append(r.nearing, e)
		}
	}
	slices.SortFunc(r.nearing, r.compare)
	for _, e := range r.nearing {
		r.loose.remove(uint32(e))
		if r.moveAfter(e, h.last); r.hasTree(key) {
			r.appendToTree(key, e)
		}
		*h = horizon{e, h.count + 1}
	}
	if pivot == 0 {
		*h = horizon{}
	}
}

// moveAfter takes an entry from later in the chain.
func (r *Ranking) moveAfter(e, after Entry) {
	slot, before := r.slot(e), r.slot(after)
	if before.next == e {
		return
	}
	if r.slot(slot.prev).next = slot.next; slot.next == 0 {
		r.chains.at(uint32(slot.owner)).last = slot.prev
	} else {
		r.slot(slot.next).prev = slot.prev
	}
	slot.prev, slot.next = after, before.next
	before.next, r.slot(slot.next).prev = e, e
}

func (r *Ranking) unlink(e Entry) {
	if r.loose.take(uint32(e)) {
		return
	}
	r.Sorted.unlink(e)
	if key := r.slot(e).owner; r.Horizon(key) != 0 {
		h := r.horizons.at(uint32(key))
		if h.count--; h.last == e {
			h.last = r.Prev(e)
		}
	}
}

func (r *Ranking) resetLookup() {
	r.Sorted.resetLookup()
	r.loose.clear()
	r.horizons.zero(r.keys.ids.last)
}

func (r *Ranking) relink(key Key, sortKey, value []byte) Entry { return r.Add(key, sortKey, value) }
