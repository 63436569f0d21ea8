package aggregate

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// local folds each mini-batch into partial accumulators.
//
// A group's debt is its changes up to the last that took it below no rows. It is sent apart, before the rest and after its
// length, so that the next phase can ignore the retractions of rows that it never saw.
//
// Where folding saves little, rows go on as they are for a while: in the columns after the partial one, which is then NULL.
type local struct {
	bundle
	out      *operator.Output
	ordinals []int
	partials *Partials
	// debts is nil where no row is retracted.
	debts *Table
	debt  []byte

	// passes counts the rows that are still to go on unfolded.
	passes     int
	passed     vec.Batch
	noPartials *vec.Vector
}

func newLocal(out *operator.Output, ordinals []int, spec Spec, capacity int) (_ *local, err error) {
	l := &local{bundle: bundle{capacity: capacity}, out: out, ordinals: ordinals, noPartials: vec.New(partialField.Type)}
	if l.partials, err = NewPartials(spec); err == nil && spec.Retracts {
		spec.TTL = 0
		l.debts, err = NewTable(l.partials.Keys, "debts", spec)
	}
	return l, err
}

func (l *local) Process(_ int, batch *vec.Batch) error {
	if l.passes > 0 {
		// The rest of the batch in which the last mini-batch ended goes first.
		err := l.Flush()
		l.pass(batch)
		return err
	}
	return l.fill(batch.Rows, func(rows []int32) { l.add(batch, rows) }, l.Flush)
}

func (l *local) pass(batch *vec.Batch) {
	l.passes -= len(batch.Rows)
	l.noPartials.Reset(0)
	l.noPartials.ExtendNull(batch.Len())
	columns := append(append(state.Select(l.passed.Columns, batch.Columns, l.ordinals), l.noPartials), batch.Columns...)
	l.passed = vec.Batch{Columns: columns, Kinds: batch.Kinds, Rows: batch.Rows}
	l.out.Forward(&l.passed)
}

// judge looks at a mini-batch that has ended. A group costs the next phase about twice what a row or a kept value does.
func (l *local) judge() {
	const leastToJudge, passedForEach = 500, 32
	if keys := l.partials.Keys; l.rows >= leastToJudge && 2*keys.Len()+keys.Entries() > l.rows {
		l.passes = passedForEach * l.rows
	}
}

func (l *local) add(batch *vec.Batch, rows []int32) {
	if l.debts == nil {
		l.partials.Add(batch, l.ordinals, rows, nil)
		return
	}
	table := l.partials.Table
	table.Bind(batch.Columns)
	for i, key := range l.partials.Keys.ResolveIn(batch.Columns, l.ordinals, rows, nil) {
		if table.Update(key, int(rows[i]), batch.Kinds[rows[i]]); table.Rows(key) < 0 {
			l.debts.Merge(key, table, key)
			table.Clear(key)
		}
	}
}

func (l *local) OnWatermark(int64) error { return l.Flush() }

func (l *local) Flush() error {
	keys, column := l.partials.Keys, l.out.Columns[len(l.ordinals)]
	unfolded := len(l.out.Columns) - len(l.ordinals) - 1
	if unfolded > 0 && l.passes <= 0 {
		l.judge()
	}
	if l.rows = 0; keys.Len() == 0 {
		return nil
	}
	for key := range keys.All() {
		if l.debt = l.debt[:0]; l.debts != nil && l.debts.Has(key) {
			l.debt = l.debts.AppendPartial(l.debt, key)
		}
		row := l.out.Add(types.Insert)
		state.DecodeRow(keys.Bytes(key), l.out.Columns[:len(l.ordinals)], row)
		l.out.SetNulls(row, len(l.ordinals)+1, unfolded)
		column.SetAppended(row, l.partials.Table.AppendPartial(append(state.AppendInt(column.Data, int64(len(l.debt))), l.debt...), key))
	}
	keys.Reset()
	if l.debts != nil && l.debts.Err() != nil {
		return l.debts.Err()
	}
	return l.partials.Table.Err()
}
