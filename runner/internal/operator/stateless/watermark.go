package stateless

import (
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
)

type watermarkAssigner struct {
	ctx     *operator.Context
	program *eval.Program
	rowtime int

	interval, idleTimeout int64
	// As in Flink both start at 0, so times before 1970 give no watermark.
	current, sent int64
	activity      operator.Activity
	due           int64
	result        vec.Batch
}

// NewWatermarkAssigner returns an operator that derives watermarks from rows. It sends one after a row
// that has moved it by more than the watermark interval, and otherwise once in each interval of the clock.
func NewWatermarkAssigner(ctx *operator.Context, node *execnode.WatermarkAssigner) (operator.Operator, error) {
	w := &watermarkAssigner{
		ctx: ctx, rowtime: node.Rowtime,
		interval:    settings.WatermarkInterval.Get(ctx.Settings).Milliseconds(),
		idleTimeout: settings.SourceIdleTimeout.Get(ctx.Settings).Milliseconds(),
	}
	w.activity, w.due = operator.NewActivity(w.idleTimeout), operator.NextCheck(ctx.Now(), w.interval, w.idleTimeout)
	var err error
	w.program, err = eval.Compile(nil, []rex.Expr{node.Watermark}, ctx.Env)
	return w, err
}

func (*watermarkAssigner) Stateless() {}

func (w *watermarkAssigner) Process(_ int, batch *vec.Batch) error {
	if err := w.checkRowtime(batch); err != nil {
		return err
	}
	_, results, err := w.program.Run(batch.Columns, batch.Len(), batch.Rows)
	if err != nil {
		return err
	}
	marks := w.result.Watermarks[:0]
	const rowsAtOnce = 32
	for rows := range slices.Chunk(batch.Rows, rowsAtOnce) {
		if !w.passQuietly(results[0], rows) {
			marks = w.follow(marks, results[0], rows)
		}
	}
	if ends(batch) {
		w.due, marks = math.MaxInt64, vec.AppendWatermark(marks, vec.Watermark{Before: int32(batch.Len()), Time: operator.EndWatermark})
	}
	if len(batch.Rows) > 0 || len(marks) > 0 {
		w.activity.Note()
		w.ctx.Out.SetIdle(false)
	}
	w.result = vec.Batch{Columns: batch.Columns, Kinds: batch.Kinds, Rows: batch.Rows, Watermarks: marks}
	w.ctx.Out.Forward(&w.result)
	return nil
}

// follow moves the watermark row by row, and appends those that are due.
func (w *watermarkAssigner) follow(marks []vec.Watermark, times *vec.Vector, rows []int32) []vec.Watermark {
	for _, row := range rows {
		if time, _ := times.Timestamp(int(row)); time > w.current && !times.IsNull(int(row)) && w.ctx.Lead.Follows(time, w.current, w.ctx.Now()) {
			if w.current = time; time-w.sent > w.interval {
				w.sent, marks = time, append(marks, vec.Watermark{Before: row + 1, Time: time})
			}
		}
	}
	return marks
}

// passQuietly is follow without a branch for each row. It reports false, and does nothing, unless no row is stray and none makes a watermark due.
func (w *watermarkAssigner) passQuietly(times *vec.Vector, rows []int32) bool {
	if times.Layout != vec.LayoutInt || times.MayHaveNulls() {
		return false
	}
	latest := latestOf(times.Ints, rows)
	if latest <= w.current {
		return true
	}
	if now := w.ctx.Now(); latest-w.sent > w.interval || !w.ctx.Lead.IsTimely(latest, now) || !w.ctx.Lead.Follows(latest, w.current, now) {
		return false
	}
	w.current = latest
	return true
}

func latestOf(times []int64, rows []int32) int64 {
	latest := int64(math.MinInt64)
	for _, row := range rows {
		latest = max(latest, times[row])
	}
	return latest
}

func ends(batch *vec.Batch) bool {
	n := len(batch.Watermarks)
	return n > 0 && batch.Watermarks[n-1].Time == operator.EndWatermark
}

func (w *watermarkAssigner) checkRowtime(batch *vec.Batch) error {
	column := batch.Columns[w.rowtime]
	if !column.MayHaveNulls() {
		return nil
	}
	for _, row := range batch.Rows {
		if column.IsNull(int(row)) {
			name := w.ctx.Inputs[0][w.rowtime].Name
			return source.Errorf(source.Span{}, "null-rowtime", "a row has NULL in the event-time column `%s`", name).
				WithHelp("put the WATERMARK on a computed column that is never NULL, such as COALESCE(`%s`, ...)", name)
		}
	}
	return nil
}

func (w *watermarkAssigner) Deadline() int64 { return w.due }

func (w *watermarkAssigner) Tick() error {
	w.due = operator.NextCheck(w.ctx.Now(), w.interval, w.idleTimeout)
	if w.current > w.sent {
		w.sent = w.current
		w.ctx.Out.AddWatermark(w.current)
	}
	if w.activity.Check(w.ctx.Now()); w.activity.Idle() && !w.ctx.HasBacklog() {
		w.ctx.Out.SetIdle(true)
	}
	return nil
}
