package runnertest

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing/synctest"
	"time"

	"github.com/fsqlc/fsqlc/runner/internal/operator"
)

// Scheduler is a clock under which the goroutines of a job run one at a time, in an order that only a seed decides.
// It works in a bubble of testing/synctest.
type Scheduler struct {
	*operator.ManualClock
	// Trace names those that have had a turn, in order.
	Trace []string

	random *rand.Rand
	mutex  sync.Mutex
	// arrived have come since the last turn, in any order, and waiting before that.
	arrived, waiting []waiter
	arrival          chan struct{}
}

type waiter struct {
	who     string
	isReady func() bool
	turn    chan struct{}
}

// NewScheduler returns one whose clock shows the given time.
func NewScheduler(now time.Time, random *rand.Rand) *Scheduler {
	return &Scheduler{ManualClock: operator.NewManualClock(now), random: random, arrival: make(chan struct{}, 1)}
}

// AwaitTurn implements operator.Scheduler.
func (s *Scheduler) AwaitTurn(who string) { s.Await(who, nil) }

// Await is AwaitTurn that also waits for a condition, which is asked while nothing runs.
func (s *Scheduler) Await(who string, isReady func() bool) {
	w := waiter{who, isReady, make(chan struct{})}
	s.mutex.Lock()
	s.arrived = append(s.arrived, w)
	s.mutex.Unlock()
	signal(s.arrival)
	<-w.turn
}

// Run gives out turns until work has returned.
func (s *Scheduler) Run(work func()) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		synctest.Wait()
		if s.giveTurn() {
			continue
		}
		// Timers go on in virtual time, and may wake someone.
		select {
		case <-done:
			return nil
		case <-s.arrival:
		case <-time.After(time.Hour):
			return errors.New("the job is stuck")
		}
	}
}

// giveTurn mostly picks among the last to come, so that some goroutines fall far behind.
func (s *Scheduler) giveTurn() bool {
	if s.random.IntN(200) == 0 {
		time.Sleep(60 * time.Millisecond)
		synctest.Wait()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	slices.SortFunc(s.arrived, func(a, b waiter) int { return cmp.Compare(a.who, b.who) })
	s.waiting, s.arrived = append(s.waiting, s.arrived...), s.arrived[:0]
	var ready []int
	for i, w := range s.waiting {
		if w.isReady == nil || w.isReady() {
			ready = append(ready, i)
		}
	}
	if len(ready) == 0 {
		return false
	}
	next := ready[max(s.random.IntN(len(ready)), s.random.IntN(len(ready)))]
	s.Trace = append(s.Trace, s.waiting[next].who)
	close(s.waiting[next].turn)
	s.waiting = slices.Delete(s.waiting, next, next+1)
	return true
}
