package join

import (
	"errors"
	"time"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// interval keeps each row for as long as a row of the other side can still match it.
type interval struct {
	*pairs
	ctx       *operator.Context
	eventTime bool
	time      [2]int
	// A row at time t matches rows of the other side from t - reach[other] to t + reach[side].
	reach [2]int64
	table *state.Keys
	// rows are ordered by time. On a padded side, a word says that the row has found a match.
	rows   [2]*state.Sorted
	expiry *state.Timers
	// grain is what expiry is rounded up to, so that one timer takes many rows. It is 1 where an expiry emits a row.
	grain   int64
	encoded []byte
}

// NewInterval returns a join of rows whose times lie within bounds of each other.
func NewInterval(ctx *operator.Context, join *execnode.IntervalJoin) (operator.Operator, error) {
	spec, bounds := join.Spec.Join, join.Spec.Bounds
	p, err := newPairs(ctx, spec)
	if err != nil {
		return nil, err
	}
	p.inner = spec.Type == relplan.InnerJoin
	j := &interval{
		pairs: p, ctx: ctx, eventTime: bounds.EventTime, time: [2]int{bounds.LeftTime, bounds.RightTime},
		reach: [2]int64{-bounds.Lower, bounds.Upper}, table: declareKeys(ctx, spec, state.Spec{}),
	}
	for side, name := range [2]string{"left", "right"} {
		j.rows[side] = j.table.Sorted(state.Spec{Name: name, Types: ctx.Inputs[side].Types(), Words: 1})
	}
	if j.grain = 1; p.inner {
		j.grain = min(max(j.reach[left]+j.reach[right], time.Second.Milliseconds()), time.Minute.Milliseconds())
	}
	ctx.State.KeepsWaitingRows = true
	domain := state.ProcessingTime
	if j.eventTime {
		domain = state.EventTime
	}
	j.expiry = j.table.Timers("expiry", domain, func(key state.Key, now int64) error {
		j.expire(key, now)
		return nil
	})
	return j, nil
}

// MapWatermark holds the watermark back by as long as a row may wait here.
func (j *interval) MapWatermark(time int64) int64 {
	if !j.eventTime {
		return time
	}
	return time - max(j.reach[left], j.reach[right], 0)
}

func (j *interval) Process(side int, batch *vec.Batch) error {
	now := j.ctx.Now()
	timeOf := func(int32) int64 { return now }
	if j.eventTime {
		times := batch.Columns[j.time[side]]
		if err := requireTimes(times, batch.Rows); err != nil {
			return err
		}
		now, timeOf = j.ctx.Watermark(), func(row int32) int64 { return times.Ints[row] }
	}
	keys, own, others := j.table.Resolve(batch, j.keys[side]), j.rows[side], j.rows[1-side]
	candidates := func(i int, row int32) {
		if !j.canMatch(side, batch, row) {
			return
		}
		from, to := timeOf(row)-j.reach[1-side], timeOf(row)+j.reach[side]
		if now != operator.NoWatermark && j.grain > 1 {
			from = max(from, now-j.reach[1-side])
		}
		for e := others.SeekAt(keys[i], from); e != 0 && others.Time(e) <= to; e = others.Next(e) {
			j.offer(row, e, others.Value(e))
		}
	}
	return j.each(side, batch, candidates, func(i int, row int32, matches []match) {
		for _, m := range matches {
			j.emitJoined(types.Insert, row, others.Value(m.entry))
			others.EditWords(m.entry)[0] = 1
		}
		lastMatch := timeOf(row) + j.reach[side]
		if canMatch := j.canMatch(side, batch, row); lastMatch < now || !canMatch {
			switch {
			case len(matches) > 0:
			case j.padded[side]:
				j.emitAlone(types.Insert, row)
			case canMatch && timeOf(row) < now:
				j.ctx.Late(side, batch, int(row))
			}
			return
		}
		j.encoded = state.AppendRow(j.encoded[:0], batch.Columns, int(row))
		e := own.AddAt(keys[i], timeOf(row), j.encoded)
		if len(matches) > 0 {
			own.EditWords(e)[0] = int64(len(matches))
		}
		if own.First(keys[i]) == e {
			j.expireAfter(keys[i], lastMatch)
		}
	})
}

func (j *interval) expireAfter(key state.Key, lastMatch int64) {
	j.expiry.Set(key, (lastMatch/j.grain+1)*j.grain)
}

// expire drops the rows that nothing from now on can match, and pads those that never matched.
func (j *interval) expire(key state.Key, now int64) {
	for side, rows := range j.rows {
		for e := range rows.All(key) {
			if lastMatch := rows.Time(e) + j.reach[side]; lastMatch >= now {
				j.expireAfter(key, lastMatch)
				break
			}
			if j.padded[side] && rows.Words(e)[0] == 0 {
				j.emitStoredAlone(types.Insert, side, rows.Value(e))
			}
			rows.Remove(e)
		}
	}
}

// Finish pads the rows that still wait for the clock, since no match can come any more.
func (j *interval) Finish() error {
	for key := range j.table.All() {
		j.expire(key, operator.EndWatermark)
	}
	return nil
}

func requireTimes(times *vec.Vector, rows []int32) error {
	for _, row := range rows {
		if times.IsNull(int(row)) {
			return errors.New("a row with a NULL event time reached a join on that time")
		}
	}
	return nil
}
