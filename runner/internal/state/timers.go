package state

import (
	"container/heap"
	"math"
	"slices"
)

// TimeDomain says which time drives a timer.
type TimeDomain uint8

// The time domains.
const (
	EventTime TimeDomain = iota
	ProcessingTime
)

// Timers calls back when time reaches what was set for a key. There is at most one timer for a key
// and a time. Timers fire in order of time, and then in the order in which they were set.
type Timers struct {
	// Ahead, unless nil, learns of some keys whose timers fire next, so that it can prefetch. It changes nothing.
	Ahead func(keys []Key)

	domain TimeDomain
	fire   func(key Key, time int64) error

	// set holds each timer as an entry whose key is its time.
	set Sorted
	// Windows set the same time for many keys, so only distinct times are in the heap.
	times   deadlines
	buckets column[timerBucket]
	ids     ids
	byTime  index
	latest  deadline
	links   column[timerLink]
	loaded  loadedTimers
	// queue is that of the disk in which a key waits for its first timer.
	queue int
	// ahead counts the timers that were prefetched and have not fired.
	ahead int
}

type timerBucket struct {
	time        int64
	first, last Entry
}

type timerLink struct {
	prev, next Entry
	bucket     uint32
}

// Timers declares timers on the keys. The callback may set more, and those that are due fire at once after it.
func (k *Keys) Timers(name string, domain TimeDomain, fire func(key Key, time int64) error) *Timers {
	t := &Timers{domain: domain, fire: fire, byTime: newIndex(), queue: expiryQueue + 1 + len(k.store.timers)}
	pool := &k.store.pool
	t.set.nodes.pool, t.buckets.pool, t.links.pool, t.byTime.pool, t.loaded.pool = pool, pool, pool, pool, pool
	t.set.declare(k, Spec{Name: name}, kindTimers, t)
	k.store.timers = append(k.store.timers, t)
	return t
}

// Set sets a timer, unless it is set already. It fires when the watermark next advances and is at
// least time, or when the clock has passed time.
func (t *Timers) Set(key Key, time int64) {
	if e, added := t.set.PutAt(key, time, nil); added {
		t.enqueue(e, time)
	}
}

// Delete removes a timer, if it is set.
func (t *Timers) Delete(key Key, time int64) {
	if e := t.find(key, time); e != 0 {
		t.set.remove(e)
	}
}

func (t *Timers) find(key Key, time int64) Entry {
	if e := t.set.FloorAt(key, time); e != 0 && t.set.Time(e) == time {
		return e
	}
	return 0
}

// Clear removes all of a key's timers.
func (t *Timers) Clear(key Key) { t.set.Clear(key) }

// Len returns the number of a key's timers.
func (t *Timers) Len(key Key) int { return t.set.Len(key) }

func (t *Timers) enqueue(e Entry, time int64) {
	if t.latest.id == 0 || t.latest.time != time {
		t.latest = deadline{time: time, id: t.bucketAt(time)}
	}
	bucket := t.buckets.at(t.latest.id)
	*t.links.reach(uint32(e)) = timerLink{prev: bucket.last, bucket: t.latest.id}
	if bucket.last == 0 {
		bucket.first = e
	} else {
		t.links.at(uint32(bucket.last)).next = e
	}
	bucket.last = e
}

func timeHash(time int64) uint32 { return mix(0, uint64(time)) }

func (t *Timers) bucketAt(time int64) uint32 {
	hash := timeHash(time)
	for id, next := t.byTime.candidate(hash, hash); id != 0; id, next = t.byTime.candidate(hash, next) {
		if t.buckets.at(id).time == time {
			return id
		}
	}
	id := t.ids.take()
	*t.buckets.reach(id) = timerBucket{time: time}
	t.byTime.insert(hash, id)
	t.times = withRoom(t.byTime.pool, t.times)
	t.times.push(deadline{time: time, id: id})
	return id
}

func (t *Timers) unlink(e Entry) {
	t.set.unlink(e)
	keys, key := t.set.keys, t.set.slot(e).owner
	if keys.expiry.ttl > 0 {
		keys.expiry.resume(uint32(key), keys.store.now)
	}
	link := t.links.at(uint32(e))
	if link.bucket == loadedBucket {
		link.bucket = 0
		return
	}
	bucket := t.buckets.at(link.bucket)
	if link.prev == 0 {
		bucket.first = link.next
	} else {
		t.links.at(uint32(link.prev)).next = link.next
	}
	if link.next == 0 {
		bucket.last = link.prev
	} else {
		t.links.at(uint32(link.next)).prev = link.prev
	}
}

func (t *Timers) resetLookup() {}

// earliest returns the timer that fires next, which is 0 where its key is on the disk. It drops the buckets that have emptied.
func (t *Timers) earliest() (e Entry, time int64, found bool) {
	for e == 0 && len(t.times) > 0 {
		top := t.times[0]
		if e, time = t.buckets.at(top.id).first, top.time; e == 0 {
			t.dropBucket(t.times.pop())
		}
	}
	found = e != 0
	if turn, exists := t.firstLoaded(); exists && (!found || turn.before(t.turnOf(e))) {
		e, time, found = turn.entry, turn.time, true
	}
	if disk := t.set.keys.store.disk; disk != nil {
		if due, exists := disk.Next(t.queue); exists && (!found || (timerTurn{time: due.Time, sequence: due.Order}).before(t.turnOf(e))) {
			return 0, due.Time, true
		}
	}
	return e, time, found
}

// dropEvicted frees the places of timers that have left memory, which could otherwise pile up behind an early one.
func (t *Timers) dropEvicted() {
	all := t.times
	t.times, t.latest.id = all[:0], 0
	for _, d := range all {
		if t.buckets.at(d.id).first != 0 {
			t.times.push(d)
		} else {
			t.dropBucket(d)
		}
	}
	t.loaded.turns = slices.DeleteFunc(t.loaded.turns, t.isGone)
	heap.Init(&t.loaded)
}

func (t *Timers) dropBucket(d deadline) {
	t.byTime.remove(timeHash(d.time), d.id)
	t.ids.release(d.id)
	t.latest.id = 0
}

func (s *Store) earliestTimer(domain TimeDomain) (owner *Timers, first Entry, time int64) {
	time = math.MaxInt64
	for _, timers := range s.timers {
		if timers.domain != domain {
			continue
		}
		if e, at, found := timers.earliest(); found && (owner == nil || at < time) {
			owner, first, time = timers, e, at
		}
	}
	return owner, first, time
}

// HasEventTimers reports whether the store has declared timers that wait for the watermark.
func (s *Store) HasEventTimers() bool {
	return slices.ContainsFunc(s.timers, func(t *Timers) bool { return t.domain == EventTime })
}

// NextTimer returns the time of the earliest timer of a domain, or the largest time there is.
func (s *Store) NextTimer(domain TimeDomain) int64 {
	_, _, time := s.earliestTimer(domain)
	return time
}

// AwaitsWatermark reports whether a timer or a row does.
func (s *Store) AwaitsWatermark() bool {
	return s.NextTimer(EventTime) != math.MaxInt64 || slices.ContainsFunc(s.inboxes, func(b *Inbox) bool { return b.queue.count > 0 })
}

// firedPerSettle bounds the keys that timers may empty, or load from the disk, before the store settles.
const firedPerSettle = 4096

// FireTimers fires the timers of a domain up to and including a time.
func (s *Store) FireTimers(domain TimeDomain, until int64) error {
	for {
		if _, err := s.fireSome(domain, until); err != nil || s.fired < firedPerSettle {
			return err
		}
		if err := s.Settle(); err != nil {
			return err
		}
	}
}

// FireBefore fires the event-time timers before a time and keeps every Key valid, so it may stop short.
// It returns the time of the first timer that is left.
func (s *Store) FireBefore(time int64) (next int64, err error) { return s.fireSome(EventTime, time-1) }

func (s *Store) fireSome(domain TimeDomain, until int64) (next int64, err error) {
	for ; ; s.fired++ {
		timers, e, time := s.earliestTimer(domain)
		if timers == nil || time > until || s.fired >= firedPerSettle {
			return time, nil
		}
		if e == 0 {
			s.fetchNext(timers.queue)
			continue
		}
		if timers.ahead--; timers.ahead <= 0 {
			timers.ahead = timers.prefetchFiring(e)
		}
		key := timers.set.slot(e).owner
		timers.set.remove(e)
		if err := timers.fire(key, time); err != nil {
			return time, err
		}
	}
}
