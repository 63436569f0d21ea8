package state

import (
	"container/heap"
	"math"
)

// loadedBucket stands for the bucket of a timer that came from a checkpoint or the disk. It was set before some in
// the buckets, so it cannot go to the end of one.
const loadedBucket = math.MaxUint32

// timerTurn is a timer's place in the order of firing.
type timerTurn struct {
	time     int64
	sequence uint64
	entry    Entry
}

func (a timerTurn) before(b timerTurn) bool {
	return a.time < b.time || a.time == b.time && a.sequence < b.sequence
}

func (t *Timers) turnOf(e Entry) timerTurn {
	return timerTurn{t.set.Time(e), t.set.slot(e).sequence, e}
}

// loadedTimers is a heap of such timers, some of which may have been removed since.
type loadedTimers struct {
	turns []timerTurn
	pool  *pool
}

func (h *loadedTimers) Len() int           { return len(h.turns) }
func (h *loadedTimers) Less(i, j int) bool { return h.turns[i].before(h.turns[j]) }
func (h *loadedTimers) Swap(i, j int)      { h.turns[i], h.turns[j] = h.turns[j], h.turns[i] }
func (h *loadedTimers) Push(turn any)      { h.turns = append(withRoom(h.pool, h.turns), turn.(timerTurn)) }

// Pop returns nothing, which spares an allocation.
func (h *loadedTimers) Pop() any {
	h.turns = h.turns[:len(h.turns)-1]
	return nil
}

func (t *Timers) relink(key Key, entryKey, value []byte) Entry {
	e := t.set.relink(key, entryKey, value)
	*t.links.reach(uint32(e)) = timerLink{bucket: loadedBucket}
	heap.Push(&t.loaded, t.turnOf(e))
	return e
}

func (t *Timers) isGone(turn timerTurn) bool {
	return t.links.at(uint32(turn.entry)).bucket != loadedBucket || t.set.slot(turn.entry).sequence != turn.sequence
}

func (t *Timers) firstLoaded() (_ timerTurn, found bool) {
	for ; t.loaded.Len() > 0; heap.Pop(&t.loaded) {
		if first := t.loaded.turns[0]; !t.isGone(first) {
			return first, true
		}
	}
	return timerTurn{}, false
}
