package window

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

func newTableFunction(ctx *operator.Context, w execnode.Windowing) operator.Operator {
	if w.Window.Kind != relplan.Session {
		return &tableFunction{clock: newClock(ctx, w), grid: newGrid(w.Window), input: ctx.Out.Copier(0)}
	}
	s := newSessions(ctx, w, w.Window.PartitionKeys)
	rows := s.partitions.List(state.Spec{Name: "rows", Types: ctx.Inputs[0].Types(), Words: 1})
	s.contents = &sessionRows{clock: &s.clock, rows: rows}
	// A plan does not say whether this input retracts.
	s.holdRows(rex.Ordinals(0, len(ctx.Inputs[0])))
	return s
}

// writeWindow fills the last three columns of an output row.
func (c *clock) writeWindow(row int, start, end int64) {
	columns := c.ctx.Out.Columns[len(c.ctx.Inputs[0]):]
	columns[0].SetTimestamp(row, start, 0)
	columns[1].SetTimestamp(row, end, 0)
	columns[2].SetTimestamp(row, c.WindowTime(end), 0)
}

// tableFunction emits each row at once, for each of its windows. A row with no time has none.
type tableFunction struct {
	clock
	grid
	input *operator.Copier
	// The slice of the last row, which the next is likely to share, and the ends of its first and last window.
	from, to, first, last int64
}

func (f *tableFunction) Process(_ int, batch *vec.Batch) error {
	out := f.ctx.Out
	f.input.From(batch.Columns)
	for _, row := range batch.Rows {
		t, ok := f.timeOf(batch, int(row))
		if !ok {
			continue
		}
		if t < f.from || t >= f.to {
			f.to = f.sliceEnd(t)
			f.from = f.to - f.slice
			f.first, f.last = f.ends(t)
		}
		for end := f.first; end <= f.last && out.Err() == nil; end += f.step {
			position := out.Add(batch.Kinds[row])
			f.input.Copy(position, int(row))
			f.writeWindow(position, f.start(end), end)
		}
	}
	return nil
}

// sessionRows holds the rows of each session, with their kinds, until its bounds are known.
type sessionRows struct {
	clock   *clock
	rows    *state.List
	encoded []byte
}

func (*sessionRows) bind(*vec.Batch) {}
func (*sessionRows) err() error      { return nil }

func (s *sessionRows) has(session state.Key) bool { return s.rows.Len(session) > 0 }

func (s *sessionRows) add(session state.Key, batch *vec.Batch, row int) {
	s.encoded = state.AppendRow(s.encoded[:0], batch.Columns, row)
	s.rows.EditWords(s.rows.Append(session, s.encoded))[0] = int64(batch.Kinds[row])
}

func (s *sessionRows) absorb(session, other state.Key) {
	for entry := range s.rows.All(other) {
		kind := s.rows.Words(entry)[0]
		s.rows.EditWords(s.rows.Append(session, s.rows.Value(entry)))[0] = kind
		s.rows.Remove(entry)
	}
}

func (s *sessionRows) close(session state.Key, start, end int64) {
	ctx := s.clock.ctx
	for entry := range s.rows.All(session) {
		row := ctx.Out.Add(types.RowKind(s.rows.Words(entry)[0]))
		state.DecodeRow(s.rows.Value(entry), ctx.Out.Columns[:len(ctx.Inputs[0])], row)
		s.clock.writeWindow(row, start, end)
		s.rows.Remove(entry)
	}
}
