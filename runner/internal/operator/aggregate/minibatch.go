package aggregate

import (
	"math"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

func miniBatches(ctx *operator.Context) bool { return settings.MiniBatch.Get(ctx.Settings) }

func miniBatchRows(ctx *operator.Context) int {
	const byDefault = 10_000
	if rows := settings.MiniBatchSize.Get(ctx.Settings); rows > 0 {
		return int(min(rows, math.MaxInt32))
	}
	return byDefault
}

// bundle counts the rows of a mini-batch, which ends when it is full, at a watermark and before a checkpoint.
type bundle struct {
	rows, capacity int
}

// fill hands the rows to add, and calls flush after each row that fills the bundle.
func (b *bundle) fill(rows []int32, add func(rows []int32), flush func() error) error {
	for len(rows) > 0 {
		n := min(len(rows), b.capacity-b.rows)
		add(rows[:n])
		rows = rows[n:]
		if b.rows += n; b.rows == b.capacity {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// miniBatch updates its groups at once, but emits one change for each group of a mini-batch.
type miniBatch struct {
	*groups
	bundle
	// partial is the column in which a local emits its groups, or -1. The columns after it are the rows that it has passed on.
	partial int
	// touched are the groups of this mini-batch, and before the results of those that it did not start.
	touched *state.Keys
	before  *state.Value
	encoded []byte
	// flushed, if there is one, is called after the changes of a mini-batch.
	flushed func() error
}

func newMiniBatch(ctx *operator.Context, groups *groups, merges bool) *miniBatch {
	touched, partial := state.NewScratch(), -1
	for i, field := range ctx.Inputs[0] {
		if merges && field.Name == partialField.Name {
			partial = i
		}
	}
	return &miniBatch{
		groups: groups, bundle: bundle{capacity: miniBatchRows(ctx)}, partial: partial,
		touched: touched, before: touched.Value(state.Spec{}),
	}
}

func (m *miniBatch) Process(_ int, batch *vec.Batch) error {
	if columns := batch.Columns[m.partial+1:]; len(columns) > 0 {
		m.table.Bind(columns)
	}
	return m.fill(batch.Rows, func(rows []int32) {
		for len(rows) > 0 {
			merges, count := m.isPartial(batch, rows[0]), 1
			for count < len(rows) && m.isPartial(batch, rows[count]) == merges {
				count++
			}
			m.add(batch, rows[:count], merges)
			rows = rows[count:]
		}
	}, m.Flush)
}

func (m *miniBatch) isPartial(batch *vec.Batch, row int32) bool {
	return m.partial >= 0 && !batch.Columns[m.partial].IsNull(int(row))
}

func (m *miniBatch) add(batch *vec.Batch, rows []int32, merges bool) {
	keys := m.keys.ResolveIn(batch.Columns, m.ordinals, rows, nil)
	if m.table.prefetchResults(keys); !merges {
		m.table.Prepare(keys, rows)
	}
	m.noteBefore(batch, rows, keys)
	for i, key := range keys {
		switch row := int(rows[i]); {
		case merges:
			m.merge(key, batch.Columns[m.partial].Bytes(row))
		case batch.Kinds[row].Adds() || m.table.Has(key):
			m.table.UpdatePrepared(i, key, row, batch.Kinds[row])
			m.forgive(key)
		}
	}
}

// noteBefore keeps the results of the groups that this mini-batch meets for the first time.
func (m *miniBatch) noteBefore(batch *vec.Batch, rows []int32, keys []state.Key) {
	known := state.Key(m.touched.Len())
	for i, touched := range m.touched.ResolveIn(batch.Columns, m.ordinals, rows, nil) {
		if touched > known && m.table.Has(keys[i]) {
			m.encoded = m.table.AppendResults(m.encoded[:0], keys[i])
			m.before.Set(touched, m.encoded)
		}
		known = max(known, touched)
	}
}

func (m *miniBatch) merge(key state.Key, sent []byte) {
	length, partials := state.DecodeInt(sent)
	if length > 0 {
		m.table.MergePartial(key, partials[:length])
		m.forgive(key)
	}
	m.table.MergePartial(key, partials[length:])
	m.forgive(key)
}

// forgive empties a group that has lost all its rows. As without mini-batches, it owes nothing for rows that it never saw.
func (m *miniBatch) forgive(key state.Key) {
	if m.retracts && m.table.Rows(key) <= 0 {
		m.table.Clear(key)
		m.table.record.Edit(key)
	}
}

func (m *miniBatch) OnWatermark(int64) error { return m.Flush() }

func (m *miniBatch) Flush() error {
	if m.rows == 0 {
		return nil
	}
	for touched := range m.touched.All() {
		// A group that has expired meanwhile goes without a word, as any other that expires.
		if key := m.keys.Lookup(m.touched.Bytes(touched), 0); m.table.Has(key) {
			before := m.before.Get(touched)
			m.announce(key, before != nil, before)
		}
	}
	m.touched.Reset()
	m.rows = 0
	if err := m.table.Err(); err != nil || m.flushed == nil {
		return err
	}
	return m.flushed()
}

// newIncremental joins the two halves of a split DISTINCT: it merges the partial accumulators of each
// bucket, and folds the changes of the buckets' results into partial accumulators of the final keys.
func newIncremental(ctx *operator.Context, op *execnode.IncrementalGroupAggregate, spec Spec) (operator.Operator, error) {
	final := Spec{Input: ctx.Inputs[0].Select(op.PartialKeys), Retracts: true, CallRetracts: op.CallRetracts, Env: ctx.Env}
	for _, call := range op.Calls {
		combine := relplan.AggCall{Function: call.Function, Args: []int{len(final.Input)}, Filter: relplan.NoFilter, Result: call.Result}
		if call.Function == function.Count {
			combine.Function = function.Sum0
		}
		final.Calls, final.Input = append(final.Calls, combine), append(final.Input, types.Field{Type: call.Result})
	}
	second, err := newLocal(ctx.Out, op.FinalKeys, final, math.MaxInt)
	if err != nil {
		return nil, err
	}
	changes := operator.NewOutput(final.Input.Types(), vec.BatchRows, func(batch *vec.Batch) error { return second.Process(0, batch) })
	buckets, err := newGroups(ctx, changes, op.PartialKeys, spec, true)
	if err != nil {
		return nil, err
	}
	first := newMiniBatch(ctx, buckets, true)
	first.flushed = func() error {
		changes.Flush()
		return second.Flush()
	}
	return first, nil
}
