package operator

import (
	"sync"
	"time"
)

// Clock is the source of processing time.
type Clock interface {
	Now() time.Time
	// Alarm returns a channel that receives once the clock has reached a time, and a function that
	// releases the alarm.
	Alarm(at time.Time) (ring <-chan time.Time, stop func())
}

// Scheduler is a Clock that also decides in which order a job's goroutines run, so that a simulation repeats.
type Scheduler interface {
	// AwaitTurn is called by a goroutine that has started or may have been woken, before it does anything that
	// another could see. Those that are woken together have different names.
	AwaitTurn(who string)
}

// TurnsOf returns a clock's AwaitTurn, or a function that does nothing.
func TurnsOf(clock Clock) func(who string) {
	if scheduler, ok := clock.(Scheduler); ok {
		return scheduler.AwaitTurn
	}
	return func(string) {}
}

// SystemClock is the machine's clock.
type SystemClock struct{}

// Now returns the time.
func (SystemClock) Now() time.Time { return time.Now() }

// Alarm implements Clock.
func (SystemClock) Alarm(at time.Time) (<-chan time.Time, func()) {
	timer := time.NewTimer(time.Until(at))
	return timer.C, func() { timer.Stop() }
}

// ManualClock stands still until it is set. Its zero value is not usable.
type ManualClock struct {
	mutex  sync.Mutex
	now    time.Time
	alarms map[chan time.Time]time.Time
}

// NewManualClock returns a clock that shows the given time.
func NewManualClock(now time.Time) *ManualClock {
	return &ManualClock{now: now, alarms: map[chan time.Time]time.Time{}}
}

// Now returns the time that was last set.
func (c *ManualClock) Now() time.Time {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.now
}

// Set moves the clock, and rings the alarms that are due.
func (c *ManualClock) Set(now time.Time) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.now = now
	c.ringDue()
}

// Alarm implements Clock.
func (c *ManualClock) Alarm(at time.Time) (<-chan time.Time, func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	ring := make(chan time.Time, 1)
	c.alarms[ring] = at
	c.ringDue()
	return ring, func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		delete(c.alarms, ring)
	}
}

func (c *ManualClock) ringDue() {
	for ring, at := range c.alarms {
		if !at.After(c.now) {
			ring <- c.now
			delete(c.alarms, ring)
		}
	}
}
