// Package match runs MATCH_RECOGNIZE.
//
// The rows of a match follow each other without gaps. So a partition keeps just its recent rows, and
// an attempt to match is the row at which it started and how many rows each term has taken.
package match

import (
	"errors"
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

var errNoTime = errors.New("MATCH_RECOGNIZE cannot place a row whose time is NULL")

// prefetchedRows is about as many as the attempts of most patterns span.
const prefetchedRows = 16

// recognizer puts each partition's rows in time order, and feeds them to the automaton.
type recognizer struct {
	ctx     *operator.Context
	spec    relplan.MatchSpec
	rowtime bool
	// ties orders the rows of one millisecond.
	ties    []relplan.SortField
	matcher *automaton

	partitions *state.Keys
	// waiting holds the rows that time has not passed yet.
	waiting *state.Sorted
	// recent holds the rows from the start of the oldest attempt, each with its time in a word.
	recent   *state.Queue
	attempts *state.Value
	timers   *state.Timers
	// inbox takes the rows that are ahead of the watermark, and due holds the columns of those in hand.
	inbox *state.Inbox
	due   *vec.Batch

	// The partition in hand.
	key state.Key
	// timed is the start of the attempt whose time limit has a timer already.
	timed int

	sortKey, encoded, stored []byte
}

// New returns a MATCH_RECOGNIZE operator.
func New(ctx *operator.Context, match *execnode.Match, output types.Schema) (operator.Operator, error) {
	in, spec := ctx.Inputs[0], match.Spec
	attribute := in[spec.Order[0].Index].Type.TimeAttribute
	r := &recognizer{ctx: ctx, spec: spec, rowtime: attribute != types.Proctime, ties: spec.Order[1:]}
	if attribute == types.NoTimeAttribute {
		// A batch job orders by any timestamp, which may be finer than a millisecond.
		r.ties = spec.Order
	}
	r.partitions = ctx.State.Keys(state.Spec{Name: "partitions", Types: in.Select(spec.PartitionKeys).Types()})
	r.waiting = r.partitions.Sorted(state.Spec{Name: "waiting", Types: in.Types()})
	r.recent = r.partitions.Queue(state.Spec{Name: "recent", Types: in.Types(), Words: 1})
	r.attempts = r.partitions.Value(state.Spec{Name: "attempts", Types: slices.Repeat([]types.Type{types.Int}, len(spec.Pattern))})
	domain := state.ProcessingTime
	if r.rowtime {
		domain = state.EventTime
	}
	r.timers = r.partitions.Timers("due", domain, r.advance)
	r.inbox, r.due = r.partitions.Inbox(spec.PartitionKeys, ctx.Parallelism), vec.NewBatch(in.Types())
	var err error
	r.matcher, err = newAutomaton(ctx, spec, output, r)
	return r, err
}

func (r *recognizer) Process(_ int, batch *vec.Batch) error {
	if !r.rowtime {
		return r.processByClock(batch)
	}
	times := batch.Columns[r.spec.Order[0].Index]
	for _, position := range batch.Rows {
		row := int(position)
		if times.IsNull(row) {
			return errNoTime
		}
		if time, _ := times.Timestamp(row); time <= r.ctx.Watermark() {
			r.ctx.Late(0, batch, row)
		} else {
			r.inbox.Add(batch, row, time)
		}
	}
	if r.inbox.Full() {
		return r.Flush()
	}
	return nil
}

func (r *recognizer) processByClock(batch *vec.Batch) error {
	for i, key := range r.partitions.Resolve(batch, r.spec.PartitionKeys) {
		row := int(batch.Rows[i])
		r.encoded = state.AppendRow(r.encoded[:0], batch.Columns, row)
		if due := (state.Due{Key: key, Time: r.ctx.Now(), Row: r.encoded}); len(r.ties) > 0 {
			r.hold(due, batch, row)
		} else if err := r.matchNow(due); err != nil {
			return err
		}
	}
	return nil
}

// Flush moves the rows of the inbox into the state.
func (r *recognizer) Flush() error {
	return r.inbox.Release(operator.EndWatermark, func(due []state.Due) error {
		state.DecodeDue(due, r.due)
		for i, row := range due {
			r.hold(row, r.due, i)
		}
		return nil
	})
}

// hold has a row, which is also at a position of a batch, wait for its timer.
func (r *recognizer) hold(row state.Due, batch *vec.Batch, position int) {
	r.sortKey = state.AppendSortKey(state.AppendSortInt(r.sortKey[:0], row.Time), batch.Columns, r.ties, position)
	r.waiting.Add(row.Key, r.sortKey, row.Row)
	r.timers.Set(row.Key, row.Time)
}

func (r *recognizer) OnWatermark(time int64) error { return r.inbox.Release(time, r.takeDue) }

// takeDue matches rows straight from the inbox, but for those that have to take their turn among others.
func (r *recognizer) takeDue(due []state.Due) error {
	state.DecodeDue(due, r.due)
	r.matcher.foresee(r.due)
	r.recent.PrefetchFirst(r.inbox.Keys(), prefetchedRows)
	for i, row := range due {
		next, err := r.ctx.State.FireBefore(row.Time)
		if err != nil {
			return err
		}
		tied := len(r.ties) > 0 && i+1 < len(due) && due[i+1].Time == row.Time
		if first := r.waiting.First(row.Key); next < row.Time || tied || first != 0 && r.waiting.Time(first) <= row.Time {
			r.hold(row, r.due, i)
			continue
		}
		r.matcher.foreseen = i
		if err := r.matchNow(row); err != nil {
			return err
		}
	}
	return nil
}

// matchNow takes a partition up to a row that no other precedes.
func (r *recognizer) matchNow(row state.Due) error {
	r.load(row.Key)
	if err := r.step(row.Time, row.Row); err != nil {
		return err
	}
	return r.storeAt(row.Time)
}

// Finish matches the rows that still wait for the clock.
func (r *recognizer) Finish() error {
	for key := range r.partitions.All() {
		if err := r.advance(key, operator.EndWatermark); err != nil {
			return err
		}
	}
	return nil
}

// advance takes a partition up to a time.
func (r *recognizer) advance(key state.Key, time int64) error {
	r.load(key)
	for e := r.waiting.First(key); e != 0 && r.waiting.Time(e) <= time; e = r.waiting.First(key) {
		if err := r.step(r.waiting.Time(e), r.waiting.Value(e)); err != nil {
			return err
		}
		r.waiting.Remove(e)
	}
	return r.storeAt(time)
}

func (r *recognizer) load(key state.Key) {
	r.key = key
	r.matcher.load(r.attempts.Get(key))
	r.timed = r.matcher.oldestStart()
}

func (r *recognizer) step(time int64, row []byte) error {
	if err := r.matcher.expire(time); err != nil {
		return err
	}
	e := r.recent.Append(r.key, row)
	r.recent.EditWords(e)[0] = time
	return r.matcher.step(r.recent.Len(r.key) - 1)
}

// storeAt keeps the attempts that are left at a time, and only the rows that they need.
func (r *recognizer) storeAt(time int64) error {
	if err := r.matcher.expire(time); err != nil {
		return err
	}
	oldest := min(r.matcher.oldestStart(), r.recent.Len(r.key))
	if oldest == r.recent.Len(r.key) {
		r.attempts.Clear(r.key)
	} else {
		r.stored = r.matcher.appendAttempts(r.stored[:0], oldest)
		r.attempts.Set(r.key, r.stored)
		if within := r.matcher.within; within != math.MaxInt64 && oldest != r.timed {
			r.timers.Set(r.key, r.time(oldest)+within)
		}
	}
	for range oldest {
		r.recent.Remove(r.recent.First(r.key))
	}
	return nil
}

func (r *recognizer) row(position int) []byte { return r.recent.Value(r.recent.At(r.key, position)) }
func (r *recognizer) time(position int) int64 { return r.recent.Words(r.recent.At(r.key, position))[0] }
func (r *recognizer) serial(position int) uint64 {
	return r.recent.Serial(r.recent.At(r.key, position))
}
func (r *recognizer) partition() []byte { return r.partitions.Bytes(r.key) }
