package aggregate

import (
	"math/bits"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// Partials is the first phase of an aggregate: groups that are in no checkpoint, and soon sent on.
type Partials struct {
	Keys  *state.Keys
	Table *Table

	records [][]int64
	// rows counts those since the last Drain, and revisits those among them whose group was not a recent one.
	rows, revisits int
}

// NewPartials returns an empty first phase.
func NewPartials(spec Spec) (*Partials, error) {
	keys := state.NewScratch()
	spec.TTL = 0
	table, err := NewTable(keys, "partials", spec)
	return &Partials{Keys: keys, Table: table}, err
}

// Add folds rows into the groups of their key columns and, unless that is nil, of their slices.
func (p *Partials) Add(batch *vec.Batch, ordinals []int, rows []int32, sliceEnds []int64) {
	p.Table.Bind(batch.Columns)
	recent := p.Keys.Len() - vec.BatchRows
	keys := p.Keys.ResolveIn(batch.Columns, ordinals, rows, sliceEnds)
	if p.rows += len(keys); recent > 0 {
		for _, key := range keys {
			p.revisits += int(uint(int(key)-recent) >> (bits.UintSize - 1))
		}
	}
	if len(p.Table.distinct) == 0 && !slices.ContainsFunc(rows, func(row int32) bool { return !batch.Kinds[row].Adds() }) {
		p.addByCall(keys, rows)
		return
	}
	p.Table.Prepare(keys, rows)
	for i, key := range keys {
		p.Table.UpdatePrepared(i, key, int(rows[i]), batch.Kinds[rows[i]])
	}
}

// SeldomRevisits reports whether the groups have outgrown the cache, and hardly a row has needed an older one. That is so
// where the input is in the order of its keys, or where few keys repeat.
func (p *Partials) SeldomRevisits() bool {
	const cachedGroups, seldom = 1 << 14, 64
	return p.Keys.Len() > cachedGroups && p.revisits < p.rows/seldom
}

// addByCall adds all rows to one call and then to the next, which lets a kernel take them in one loop.
func (p *Partials) addByCall(keys []state.Key, rows []int32) {
	p.records = p.Table.record.EditAll(p.records, keys)
	for _, words := range p.records {
		words[rowCount]++
	}
	for _, c := range p.Table.direct {
		if kernel, ok := c.kernel.(function.BatchAggregator); ok && c.filter == nil && !c.args[0].MayHaveNulls() {
			kernel.AddAll(p.records, c.offset, c.args[0], rows)
			continue
		}
		for i, row := range rows {
			if taken := c.takes(int(row)); c.kernel == nil {
				p.records[i][c.offset] += taken
			} else if taken != 0 {
				c.kernel.Update(c.group(keys[i], p.records[i]), c.args, int(row), 1)
			}
		}
	}
}

// Drain emits every group and forgets it: its keys, its accumulators and, where out has one more
// column, its slice.
func (p *Partials) Drain(out *operator.Output, keyColumns int) error {
	if p.Keys.Len() == 0 {
		return nil
	}
	partials := out.Columns[keyColumns]
	for key := range p.Keys.All() {
		row := out.Add(types.Insert)
		state.DecodeRow(p.Keys.Bytes(key), out.Columns[:keyColumns], row)
		partials.SetAppended(row, p.Table.AppendPartial(partials.Data, key))
		if len(out.Columns) > keyColumns+1 {
			out.Columns[keyColumns+1].Ints[row] = p.Keys.Namespace(key)
		}
	}
	p.Keys.Reset()
	p.rows, p.revisits = 0, 0
	return p.Table.Err()
}

// WithOwnPartials returns a copy of a plan in which each first phase emits what Drain does. The
// plan itself describes Flink's accumulators there, some of which are Java objects.
func WithOwnPartials(plan *execnode.Plan) *execnode.Plan {
	result := plan.Clone()
	// producers maps each node that emits partial accumulators to the operator that made them.
	producers := map[*execnode.Node]execnode.Operator{}
	for _, node := range result.Nodes {
		if len(node.Inputs) > 0 {
			producers[node] = retype(node, producers[node.Inputs[0]])
		}
	}
	return result
}

var partialField = types.Field{Name: "$partial", Type: types.Bytes}

// retype adapts a node, whose input holds partial accumulators if it has a producer. It returns the
// producer of those in its own output.
func retype(node *execnode.Node, producer execnode.Operator) execnode.Operator {
	input := node.Inputs[0].Output
	produce := func(keys []int, more ...types.Field) execnode.Operator {
		node.Output = slices.Concat(input.Select(keys), types.Schema{partialField}, more)
		return node.Operator
	}
	switch op := node.Operator.(type) {
	case *execnode.LocalGroupAggregate:
		unfolded := make([]types.Field, len(input))
		for i, field := range input {
			unfolded[i].Type = field.Type.AsNullable()
		}
		return produce(op.Keys, unfolded...)
	case *execnode.IncrementalGroupAggregate:
		return produce(op.FinalKeys)
	case *execnode.LocalWindowAggregate:
		return produce(op.Keys, types.Field{Name: "$slice_end", Type: types.BigInt.AsNotNull()})
	case *execnode.HashAggregate:
		if !op.Final {
			return produce(op.OutputKeys())
		}
	case *execnode.SortAggregate:
		if !op.Final {
			return produce(op.OutputKeys())
		}
	case *execnode.Exchange, *execnode.Sort:
		if producer != nil {
			node.Output = input
		}
		return producer
	case *execnode.GlobalWindowAggregate:
		op.Windowing.End = len(input) - 1
	case *execnode.GlobalGroupAggregate:
		if incremental, ok := producer.(*execnode.IncrementalGroupAggregate); ok {
			op.Retracts, op.CallRetracts = true, incremental.CallRetracts
		}
	}
	return nil
}
