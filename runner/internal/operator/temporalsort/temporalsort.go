// Package temporalsort runs ORDER BY on a stream: as a time attribute moves on, or else at the end of the input.
package temporalsort

import (
	"bytes"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// temporalSort holds rows until time has passed them, and puts them out in order.
type temporalSort struct {
	ctx     *operator.Context
	rowtime bool
	time    int
	ties    []relplan.SortField

	keys    *state.Keys
	waiting *state.Sorted
	// emitted is the event time of the last row that went out.
	emitted *state.Record
	timers  *state.Timers

	// inbox takes the rows that are ahead of the watermark. due holds those in hand, and order their positions as they go out.
	inbox *state.Inbox
	due   *vec.Batch
	order []int32

	sortKey, encoded []byte
}

// New returns the operator of a TemporalSort.
func New(ctx *operator.Context, sort *execnode.TemporalSort) (operator.Operator, error) {
	in, time := ctx.Inputs[0], sort.Order[0].Index
	s := &temporalSort{ctx: ctx, rowtime: in[time].Type.TimeAttribute == types.Rowtime, time: time, ties: sort.Order[1:]}
	s.keys = ctx.State.Keys(state.Spec{Name: "all"})
	s.waiting = s.keys.Sorted(state.Spec{Name: "waiting", Types: in.Types()})
	s.emitted = s.keys.Record(state.Spec{Name: "emitted", Words: 1})
	domain := state.ProcessingTime
	if s.rowtime {
		domain = state.EventTime
	}
	s.timers = s.keys.Timers("due", domain, s.emitUntil)
	s.inbox, s.due = s.keys.Inbox(nil, 1), vec.NewBatch(in.Types())
	return s, nil
}

func (s *temporalSort) Process(_ int, batch *vec.Batch) error {
	key := s.keys.Lookup(nil, 0)
	for _, row := range batch.Rows {
		time := s.ctx.Now()
		if s.rowtime {
			time, _ = batch.Columns[s.time].Timestamp(int(row))
			if last := s.emitted.Get(key); last != nil && time <= last[0] {
				s.ctx.Late(0, batch, int(row))
				continue
			}
		}
		if s.rowtime && time > s.ctx.Watermark() {
			s.inbox.Add(batch, int(row), time)
		} else {
			s.hold(key, time, batch, int(row))
		}
	}
	if s.inbox.Full() {
		return s.Flush()
	}
	return nil
}

// hold has a row wait for its timer.
func (s *temporalSort) hold(key state.Key, time int64, batch *vec.Batch, row int) {
	s.sortKey = state.AppendSortKey(state.AppendSortInt(s.sortKey[:0], time), batch.Columns, s.ties, row)
	s.encoded = state.AppendRow(s.encoded[:0], batch.Columns, row)
	s.waiting.Add(key, s.sortKey, s.encoded)
	s.timers.Set(key, time)
}

// Flush moves the rows of the inbox into the state.
func (s *temporalSort) Flush() error { return s.inbox.Release(operator.EndWatermark, s.holdAll) }

func (s *temporalSort) holdAll(due []state.Due) error {
	state.DecodeDue(due, s.due)
	for i, row := range due {
		s.hold(row.Key, row.Time, s.due, i)
	}
	return nil
}

func (s *temporalSort) OnWatermark(time int64) error { return s.inbox.Release(time, s.takeDue) }

// takeDue emits rows straight from the inbox, unless they have to take their turn among those of the state.
func (s *temporalSort) takeDue(due []state.Due) error {
	key, latest := due[0].Key, due[len(due)-1].Time
	if first := s.waiting.First(key); first != 0 && s.waiting.Time(first) <= latest {
		return s.holdAll(due)
	}
	state.DecodeDue(due, s.due)
	s.order = append(s.order[:0], s.due.Rows...)
	start := 0
	for peers := range state.ByTime(due) {
		s.sortTies(s.order[start : start+len(peers)])
		start += len(peers)
	}
	for _, row := range s.order {
		s.ctx.Out.Copy(s.ctx.Out.Add(types.Insert), 0, s.due.Columns, int(row))
	}
	return s.emitUntil(key, latest)
}

func (s *temporalSort) sortTies(rows []int32) {
	slices.SortStableFunc(rows, func(a, b int32) int {
		s.sortKey = state.AppendSortKey(s.sortKey[:0], s.due.Columns, s.ties, int(a))
		s.encoded = state.AppendSortKey(s.encoded[:0], s.due.Columns, s.ties, int(b))
		return bytes.Compare(s.sortKey, s.encoded)
	})
}

func (s *temporalSort) emitUntil(key state.Key, time int64) error {
	for e := s.waiting.First(key); e != 0 && s.waiting.Time(e) <= time; e = s.waiting.First(key) {
		state.DecodeRow(s.waiting.Value(e), s.ctx.Out.Columns, s.ctx.Out.Add(types.Insert))
		s.waiting.Remove(e)
	}
	last, _ := s.emitted.Edit(key)
	last[0] = time
	return nil
}

// Finish emits the rows that still wait for the clock.
func (s *temporalSort) Finish() error {
	if key := s.keys.Find(nil, 0); key != 0 {
		return s.emitUntil(key, operator.EndWatermark)
	}
	return nil
}
