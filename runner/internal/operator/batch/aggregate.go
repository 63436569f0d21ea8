package batch

import (
	"bytes"
	"errors"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/operator/aggregate"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// phase is what both aggregates share: the node, and one group at a time.
type phase struct {
	ctx      *operator.Context
	op       *execnode.BatchAggregation
	ordinals []int
	spec     aggregate.Spec
	group    *aggregate.Fold
}

func newPhase(ctx *operator.Context, op *execnode.BatchAggregation) (phase, error) {
	spec := aggregate.Spec{Calls: op.Calls, Input: ctx.Inputs[0], Env: ctx.Env}
	if op.Merges {
		spec.Input = op.CallInput
	}
	group, err := aggregate.NewFold(spec)
	return phase{ctx: ctx, op: op, ordinals: op.OutputKeys(), spec: spec, group: group}, err
}

// start adds an output row with its keys, and returns the columns after them.
func (p *phase) start(key []byte) (rest []*vec.Vector, row int) {
	out := p.ctx.Out
	row = out.Add(types.Insert)
	state.DecodeRow(key, out.Columns[:len(p.ordinals)], row)
	return out.Columns[len(p.ordinals):], row
}

// emitGroup emits the group at hand, and empties it.
func (p *phase) emitGroup(key []byte) {
	if rest, row := p.start(key); p.op.Final {
		p.group.Results(rest, row)
	} else {
		rest[0].SetAppended(row, p.group.AppendPartial(rest[0].Data))
	}
	p.group.Reset()
}

// emitLast is emitGroup at the end. With no keys there is a result even where there was no row.
func (p *phase) emitLast(key []byte) error {
	if p.group.Rows() > 0 || p.op.Final && len(p.ordinals) == 0 {
		p.emitGroup(key)
	}
	return p.group.Err()
}

// sortAggregate emits each group when the keys of its sorted input change.
type sortAggregate struct {
	atEnd
	phase
	runs runs
}

func newSortAggregate(ctx *operator.Context, op *execnode.BatchAggregation) (operator.Operator, error) {
	p, err := newPhase(ctx, op)
	a := &sortAggregate{phase: p}
	a.atEnd = func() error { return a.emitLast(a.runs.key) }
	return a, err
}

func (a *sortAggregate) Process(_ int, batch *vec.Batch) error {
	if !a.op.Merges {
		a.group.Bind(batch.Columns)
	}
	for _, position := range batch.Rows {
		row := int(position)
		if a.runs.starts(batch, a.ordinals, row) && a.group.Rows() > 0 {
			a.emitGroup(a.runs.before)
		}
		if a.op.Merges {
			a.group.MergePartial(batch.Columns[len(a.ordinals)].Bytes(row))
		} else {
			a.group.Add(row)
		}
	}
	return a.group.Err()
}

// hashAggregate keeps its groups in a table. When that is full, a first phase sends them on, and a
// final one sorts them to disk, where the parts of each group meet again at the end.
type hashAggregate struct {
	atEnd
	phase
	*sorter
	groups  *aggregate.Partials
	spilled bool
	partial []byte
}

func newHashAggregate(ctx *operator.Context, op *execnode.BatchAggregation) (operator.Operator, error) {
	p, err := newPhase(ctx, op)
	if err != nil {
		return nil, err
	}
	a := &hashAggregate{phase: p, sorter: newSorter(ctx, budgetOf(ctx, settings.AggregateMemory), noLimit)}
	a.atEnd = a.emit
	a.groups, err = aggregate.NewPartials(p.spec)
	return a, err
}

func (a *hashAggregate) Process(_ int, batch *vec.Batch) error {
	keys, table := a.groups.Keys, a.groups.Table
	if a.op.Merges {
		for i, key := range keys.Resolve(batch, a.ordinals) {
			table.MergePartial(key, batch.Columns[len(a.ordinals)].Bytes(int(batch.Rows[i])))
		}
	} else {
		a.groups.Add(batch, a.ordinals, batch.Rows, nil)
	}
	switch {
	case keys.Size() <= a.budget && (a.op.Final || !a.groups.SeldomRevisits()) || !table.Mergeable():
	case a.op.Final:
		a.spillGroups()
	default:
		return a.groups.Drain(a.ctx.Out, len(a.ordinals))
	}
	return errors.Join(table.Err(), a.err())
}

func (a *hashAggregate) spillGroups() {
	for key := range a.groups.Keys.All() {
		a.partial = a.groups.Table.AppendPartial(a.partial[:0], key)
		a.add(a.groups.Keys.Bytes(key), a.partial)
	}
	a.spill()
	a.groups.Keys.Reset()
	a.spilled = true
}

func (a *hashAggregate) emit() error {
	keys, table := a.groups.Keys, a.groups.Table
	switch {
	case !a.op.Final:
		return a.groups.Drain(a.ctx.Out, len(a.ordinals))
	case a.spilled:
		return a.emitSpilled()
	case keys.Len() == 0:
		return a.emitLast(nil)
	}
	for key := range keys.All() {
		results, row := a.start(keys.Bytes(key))
		table.Results(key, results, row)
	}
	return table.Err()
}

func (a *hashAggregate) emitSpilled() error {
	a.spillGroups()
	var current []byte
	for key, partial := range a.all() {
		if a.group.Rows() > 0 && !bytes.Equal(key, current) {
			a.emitGroup(current)
		}
		if err := a.ctx.Out.Err(); err != nil {
			return err
		}
		current = append(current[:0], key...)
		a.group.MergePartial(partial)
	}
	if err := a.err(); err != nil {
		return err
	}
	return a.emitLast(current)
}
