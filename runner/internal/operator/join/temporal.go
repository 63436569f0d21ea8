package join

import (
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// temporal holds each left row until the watermark passes it, when its version of the right row is known.
type temporal struct {
	*pairs
	ctx   *operator.Context
	time  [2]int
	table *state.Keys
	// rows are ordered by time, and each has its kind in a word. The right side has one row a time.
	rows   [2]*state.Sorted
	timers *state.Timers
	// inboxes take the rows that are ahead of the watermark. A join with a TTL leaves them empty, since only
	// a timer keeps the TTL from taking the versions that a row waits for.
	inboxes [2]*state.Inbox
	hasTTL  bool
	// reached is the watermark up to which rows holds every version.
	reached int64

	due     *vec.Batch
	waiting []state.Due
	encoded []byte
}

// NewTemporal returns a join with the versions of a table, by event time.
func NewTemporal(ctx *operator.Context, join *execnode.TemporalJoin) (operator.Operator, error) {
	if join.RightTime < 0 {
		return nil, source.Unsupportedf(source.Span{}, "a temporal join by processing time, but for a lookup join")
	}
	p, err := newPairs(ctx, join.Spec)
	if err != nil {
		return nil, err
	}
	p.inner = join.Spec.Type == relplan.InnerJoin
	ttl := settings.StateTTL.Get(ctx.Settings)
	j := &temporal{
		pairs: p, ctx: ctx, time: [2]int{join.LeftTime, join.RightTime}, due: vec.NewBatch(ctx.Inputs[left].Types()),
		table: declareKeys(ctx, join.Spec, state.Spec{TTL: ttl}), hasTTL: ttl > 0,
	}
	for side, name := range [2]string{"waiting", "versions"} {
		j.rows[side] = j.table.Sorted(state.Spec{Name: name, Types: ctx.Inputs[side].Types(), Words: 1})
		j.inboxes[side] = j.table.Inbox(j.keys[side], ctx.Parallelism)
	}
	j.timers = j.table.Timers("due", state.EventTime, j.joinDue)
	return j, nil
}

func (j *temporal) Process(side int, batch *vec.Batch) error {
	times := batch.Columns[j.time[side]]
	if err := requireTimes(times, batch.Rows); err != nil {
		return err
	}
	for _, position := range batch.Rows {
		row, time := int(position), times.Ints[position]
		if time > j.ctx.Watermark() && !j.hasTTL {
			j.inboxes[side].Add(batch, row, time)
			continue
		}
		j.encoded = state.AppendColumns(j.encoded[:0], batch.Columns, j.keys[side], row)
		key := j.table.Lookup(j.encoded, 0)
		if side == left && batch.Kinds[row] != types.Delete && j.mayBeFreed(key, time) {
			j.ctx.Late(left, batch, row)
			continue
		}
		j.encoded = state.AppendRow(j.encoded[:0], batch.Columns, row)
		j.hold(side, state.Due{Key: key, Time: time, Kind: batch.Kinds[row], Row: j.encoded})
	}
	if j.inboxes[side].Full() {
		return j.Flush()
	}
	return nil
}

// Flush moves the rows of the inboxes into the state.
func (j *temporal) Flush() error { return j.holdUntil(operator.EndWatermark) }

func (j *temporal) holdUntil(time int64) error {
	for side, inbox := range j.inboxes {
		if err := inbox.Drain(time, func(row state.Due) { j.hold(side, row) }); err != nil {
			return err
		}
	}
	return nil
}

func (j *temporal) hold(side int, row state.Due) {
	j.store(side, row)
	j.timers.Set(row.Key, row.Time)
}

func (j *temporal) store(side int, row state.Due) {
	rows := j.rows[side]
	e := rows.AddAt(row.Key, row.Time, row.Row)
	rows.EditWords(e)[0] = int64(row.Kind)
	if older := rows.Prev(e); side == right && older != 0 && rows.Time(older) == row.Time {
		rows.Remove(older)
	}
}

func (j *temporal) Start() error {
	j.reached = j.ctx.Watermark()
	return nil
}

// OnWatermark joins rows straight from the inboxes, unless they have to take their turn among rows in the state.
func (j *temporal) OnWatermark(watermark int64) error {
	if err := j.ctx.State.FireTimers(state.EventTime, j.reached); err != nil {
		return err
	}
	if j.reached = watermark; j.ctx.State.NextTimer(state.EventTime) <= min(watermark, operator.EndWatermark-1) {
		return j.holdUntil(watermark)
	}
	if err := j.inboxes[right].Release(watermark, j.takeVersions); err != nil {
		return err
	}
	return j.inboxes[left].Release(watermark, j.joinAll)
}

func (j *temporal) takeVersions(versions []state.Due) error {
	for _, version := range versions {
		j.store(right, version)
	}
	until := versions[len(versions)-1].Time
	for due := j.inboxes[left].Take(until); due != nil; due = j.inboxes[left].Take(until) {
		if err := j.joinAll(due); err != nil {
			return err
		}
	}
	for _, version := range versions {
		j.dropVersionsBefore(version.Key, until)
	}
	return nil
}

// mayBeFreed reports whether the version of a time can no longer be told from none, since the watermark has passed it.
func (j *temporal) mayBeFreed(key state.Key, time int64) bool {
	return time < j.ctx.Watermark() && j.rows[right].FloorAt(key, time) == 0
}

func (j *temporal) joinDue(key state.Key, _ int64) error {
	waiting := j.rows[left]
	j.waiting = j.waiting[:0]
	for e := waiting.First(key); e != 0 && waiting.Time(e) <= j.reached; e = waiting.Next(e) {
		j.waiting = append(j.waiting, state.Due{Key: key, Time: waiting.Time(e), Kind: types.RowKind(waiting.Words(e)[0]), Row: waiting.Value(e)})
	}
	err := j.joinAll(j.waiting)
	for range j.waiting {
		waiting.Remove(waiting.First(key))
	}
	j.dropVersionsBefore(key, j.reached)
	return err
}

func (j *temporal) joinAll(rows []state.Due) error {
	if len(rows) == 0 {
		return nil
	}
	versions := j.rows[right]
	state.DecodeDue(rows, j.due)
	candidates := func(i int, row int32) {
		if version := versions.FloorAt(rows[i].Key, rows[i].Time); j.exists(version) && j.canMatch(left, j.due, row) {
			j.offer(row, version, versions.Value(version))
		}
	}
	return j.each(left, j.due, candidates, func(_ int, row int32, matches []match) {
		if len(matches) > 0 {
			j.emitJoined(j.due.Kinds[row], row, versions.Value(matches[0].entry))
		} else if j.padded[left] {
			j.emitAlone(j.due.Kinds[row], row)
		}
	})
}

func (j *temporal) exists(version state.Entry) bool {
	return version != 0 && types.RowKind(j.rows[right].Words(version)[0]).Adds()
}

// dropVersionsBefore keeps only the version that holds at a time, and later ones. A delete stays too, or a
// late version from before it would bring its key back.
func (j *temporal) dropVersionsBefore(key state.Key, time int64) {
	versions := j.rows[right]
	current := versions.FloorAt(key, time)
	if current == 0 {
		return
	}
	for versions.First(key) != current {
		versions.Remove(versions.First(key))
	}
}
