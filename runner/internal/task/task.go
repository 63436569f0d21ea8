// Package task runs the chains of a stream graph, one goroutine for each subtask, and moves batches,
// watermarks and barriers between them.
package task

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// bufferTimeout is how long rows may wait in a half-filled batch while input keeps a task busy.
const bufferTimeout = 50 * time.Millisecond

// Barrier cuts every stream of a job at one consistent point.
type Barrier struct {
	// Last says that the tasks end once they have passed it on.
	Last bool
	// Snapshot says that positions and state are wanted, and not only the sinks' commits.
	Snapshot bool
}

// Part is what one subtask of a node adds to a checkpoint.
type Part struct {
	Node    *graph.Node
	Subtask int
	// Data is a reader's position, or what a writer prepared.
	Data []byte
	// State is what has changed in an operator's state since the barrier before.
	State    *state.Changes
	Progress Progress
}

// Progress is how far an operator has come.
type Progress struct {
	Watermark int64
	Finished  bool
}

// EventsPerTask is how many the channel needs room for, since a task never waits to report.
const EventsPerTask = 2

// Event is what a task tells the job: that its source has ended, or else that it has passed a barrier.
type Event struct {
	SourceEnded bool
	Parts       []Part
}

// consumer is where a node's output goes: the next node of the chain, or the channels of an edge.
type consumer interface {
	push(batch *vec.Batch) error
	setIdle(idle bool) error
}

// step is a part of a task. Each of these calls goes to the steps in the order in which rows reach them.
type step interface {
	start() error
	// deadline is the processing time at which tick has work.
	deadline() int64
	tick() error
	// flush sends on what waits in a buffer, because input has paused.
	flush() error
	finish() error
	barrier(b Barrier, parts []Part) ([]Part, error)
	close() error
}

// head feeds a task's steps until the last barrier.
type head interface {
	run(t *Task) error
}

// Task is one subtask of a chain.
type Task struct {
	name      string
	awaitTurn func(who string)
	ctx       context.Context
	clock     operator.Clock
	events    chan<- Event
	head      head
	steps     []step
	// barriers is set where the head is a source.
	barriers chan Barrier

	// hasBacklog says that the task had more input at hand when it last looked.
	hasBacklog bool
	flushed    time.Time
	// inner is the time that the calls under the current one have taken, so that each node is charged only its own.
	inner time.Duration
}

// IsSource reports whether the task starts with a source.
func (t *Task) IsSource() bool { return t.barriers != nil }

// Inject has a source task send a barrier. The one before must have been passed.
func (t *Task) Inject(b Barrier) { t.barriers <- b }

// Run works until the task has passed the last barrier, or until it fails or the job is cancelled.
func (t *Task) Run() (err error) {
	defer Recover(t.name, &err)
	if err := t.resume(); err != nil {
		return err
	}
	t.flushed = time.Now()
	// An operator may send rows as it starts, so those after it start first.
	for i := len(t.steps) - 1; i >= 0; i-- {
		if err := t.steps[i].start(); err != nil {
			return err
		}
	}
	return t.head.run(t)
}

// Close releases what the task's operators hold. It is called once Run has returned, or in its place.
func (t *Task) Close() (err error) {
	defer Recover(t.name, &err)
	for _, s := range t.steps {
		err = errors.Join(err, s.close())
	}
	return err
}

func (t *Task) each(call func(step) error) error {
	for _, s := range t.steps {
		if err := call(s); err != nil {
			return err
		}
	}
	return nil
}

func (t *Task) deadline() int64 {
	deadline := int64(math.MaxInt64)
	for _, s := range t.steps {
		deadline = min(deadline, s.deadline())
	}
	return deadline
}

// keepTime does, between two batches, what the clocks ask for.
func (t *Task) keepTime() error {
	if err := t.tickDue(); err != nil {
		return err
	}
	if time.Since(t.flushed) >= bufferTimeout {
		return t.flush()
	}
	return t.ctx.Err()
}

func (t *Task) tickDue() error {
	now := t.clock.Now().UnixMilli()
	return t.each(func(s step) error {
		if s.deadline() > now {
			return nil
		}
		return s.tick()
	})
}

func (t *Task) flush() error {
	t.flushed = time.Now()
	return t.each(step.flush)
}

// alarm returns a channel that receives when a step has work, or nil where none ever will.
func (t *Task) alarm() (ring <-chan time.Time, stop func()) {
	deadline := t.deadline()
	if deadline == math.MaxInt64 {
		return nil, func() {}
	}
	return t.clock.Alarm(time.UnixMilli(deadline))
}

func (t *Task) passBarrier(b Barrier) error {
	if err := t.tickDue(); err != nil {
		return err
	}
	var parts []Part
	for _, s := range t.steps {
		var err error
		if parts, err = s.barrier(b, parts); err != nil {
			return err
		}
	}
	return t.report(Event{Parts: parts})
}

func (t *Task) report(event Event) error {
	t.events <- event
	return t.ctx.Err()
}

// resume follows each wait, and fails once the job is cancelled.
func (t *Task) resume() error {
	t.awaitTurn(t.name)
	return t.ctx.Err()
}

// timed charges a node for the time that work takes, less that of the nodes that work calls.
func (t *Task) timed(meter *Meter, work func() error) error {
	outer, began := t.inner, time.Now()
	t.inner = 0
	err := work()
	elapsed := time.Since(began)
	meter.Busy.Add(int64(elapsed - t.inner))
	t.inner = outer + elapsed
	return err
}

// passive is a step that has nothing to do but what its embedder adds.
type passive struct{}

func (passive) start() error    { return nil }
func (passive) deadline() int64 { return math.MaxInt64 }
func (passive) tick() error     { return nil }
func (passive) flush() error    { return nil }
func (passive) close() error    { return nil }

// fanOut is all the consumers of one node.
type fanOut struct {
	meter     *Meter
	consumers []consumer
}

func (f *fanOut) push(batch *vec.Batch) error {
	f.meter.RowsOut.Add(int64(len(batch.Rows)))
	if n := len(batch.Watermarks); n > 0 {
		f.meter.Watermark.Store(batch.Watermarks[n-1].Time)
	}
	for _, c := range f.consumers {
		if err := c.push(batch); err != nil {
			return err
		}
	}
	return nil
}

func (f *fanOut) setIdle(idle bool) error {
	f.meter.Idle.Store(idle)
	for _, c := range f.consumers {
		if err := c.setIdle(idle); err != nil {
			return err
		}
	}
	return nil
}
