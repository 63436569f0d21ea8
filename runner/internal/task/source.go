package task

import (
	"math"
	"time"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
)

// sourceStep is the head of a task that reads from a connector.
type sourceStep struct {
	passive
	place
	out *fanOut
	// splits is nil unless the plan pushed watermarks into the source.
	splits    *splitWatermarks
	empty     *vec.Batch
	ended     bool
	batchRows int

	// assigned is the meter of the watermark assigner in the source's chain, if there is one, and trail its watermarks.
	assigned *Meter
	trail    trail
	// aligner is nil where no operator waits for the source's watermarks.
	aligner *aligner
	chunk   vec.Batch
	joins   joinFilters
}

func newSourceStep(at place, out *fanOut, config Config) (*sourceStep, error) {
	s := &sourceStep{place: at, out: out, batchRows: config.BatchRows, empty: vec.NewBatch(at.node.Output.Types())}
	s.joins = joinFilters{filters: s.binding.JoinFilters, resting: make([]int, len(s.binding.JoinFilters))}
	var err error
	s.splits, err = newSplitWatermarks(at.node, at.task.clock, out, at.lead(config))
	return s, err
}

func (s *sourceStep) reader() connector.Reader { return s.binding.Readers[s.subtask] }

func (s *sourceStep) start() error {
	if s.splits != nil {
		s.splits.backlog, _ = s.reader().(connector.BacklogReader)
	}
	return nil
}

// run reads once before each barrier, so that the clock never finds the source idle on an old answer.
func (s *sourceStep) run(t *Task) error {
	var barrier *Barrier
	for {
		var paused <-chan struct{}
		var err error
		held := s.aligner != nil && s.align()
		if !held {
			err = t.timed(s.meter, func() (err error) {
				paused, err = s.read()
				return err
			})
			t.hasBacklog = paused == nil && !s.ended
		}
		if err == nil {
			err = t.keepTime()
		}
		if err == nil && barrier != nil {
			if err = t.passBarrier(*barrier); barrier.Last {
				return err
			}
		}
		if err != nil {
			return err
		}
		if barrier = nil; held || !t.hasBacklog {
			barrier, err = s.wait(t, paused)
		} else if len(t.barriers) > 0 {
			barrier = new(<-t.barriers)
		}
		if err != nil {
			return err
		}
	}
}

// read passes on one input of the reader, and returns the channel to wait on where that is a pause.
func (s *sourceStep) read() (<-chan struct{}, error) {
	if s.ended {
		return nil, nil
	}
	if building := s.joins.incomplete(); building != nil {
		return building, nil
	}
	input, err := s.reader().Read(s.task.ctx)
	if err == nil {
		err = s.pass(input)
	}
	if err != nil || !input.End {
		return input.Paused, err
	}
	s.ended = true
	if err := s.task.each(step.finish); err != nil {
		return nil, err
	}
	return nil, s.task.report(Event{SourceEnded: true})
}

// pass cuts the reader's batch to the job's batch size.
func (s *sourceStep) pass(input connector.Input) (err error) {
	if s.splits != nil && input.Splits != nil {
		s.splits.list(input.Splits)
	}
	if input.Batch == nil {
		return nil
	}
	for rest := s.joins.apply(*input.Batch); err == nil && len(rest.Rows)+len(rest.Watermarks) > 0; {
		if s.chunk, rest = operator.CutBatch(rest, s.batchRows); s.splits != nil {
			err = s.splits.push(input.Split, &s.chunk)
		} else {
			err = s.out.push(&s.chunk)
		}
	}
	if s.assigned != nil {
		s.trail.add(s.assigned.Watermark.Load())
	}
	return err
}

// wait sleeps until there is work, and returns the barrier where that is one.
func (s *sourceStep) wait(t *Task, paused <-chan struct{}) (*Barrier, error) {
	if err := t.flush(); err != nil {
		return nil, err
	}
	ring, stop := t.alarm()
	defer stop()
	var moved <-chan struct{}
	var poll <-chan time.Time
	if s.aligner != nil && s.aligner.isEngaged() {
		moved, poll = s.aligner.wake, time.After(alignmentPoll)
	}
	var barrier *Barrier
	select {
	case b := <-t.barriers:
		barrier = &b
	case <-paused:
	case <-ring:
	case <-moved:
	case <-poll:
	case <-t.ctx.Done():
	}
	err := t.resume()
	// What comes next answers all of these, so it does not matter which of them was first.
	take(paused)
	take(moved)
	if barrier == nil && len(t.barriers) > 0 {
		barrier = new(<-t.barriers)
	}
	return barrier, err
}

func take(signal <-chan struct{}) {
	select {
	case <-signal:
	default:
	}
}

func (s *sourceStep) deadline() int64 {
	if s.splits == nil || s.ended {
		return math.MaxInt64
	}
	return s.splits.due
}

func (s *sourceStep) tick() error { return s.splits.tick() }

func (s *sourceStep) finish() error {
	if s.meter.Idle.Load() {
		if err := s.out.setIdle(false); err != nil {
			return err
		}
	}
	s.empty.AddWatermark(operator.EndWatermark)
	return s.out.push(s.empty)
}

func (s *sourceStep) barrier(b Barrier, parts []Part) (_ []Part, err error) {
	part := s.part()
	if b.Snapshot {
		part.Data, err = s.reader().Snapshot()
	}
	if part.Progress.Finished = s.ended; s.splits != nil {
		part.Progress.Watermark = max(s.splits.sent, s.binding.Restored.Watermark)
	}
	return append(parts, part), err
}
