package over

import (
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/operator/aggregate"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// partitions is the accumulators of each partition, and the functions that go by a row's position.
type partitions struct {
	ctx      *operator.Context
	ordinals []int
	group    relplan.OverGroup
	keys     *state.Keys
	table    *aggregate.Table
	// aggregated are the calls that table computes, and positional the others.
	aggregated []int
	positional []positional
	// rows holds decoded input rows, and arguments is what the calls read: those columns, and constants.
	rows      *vec.Batch
	arguments []*vec.Vector
	constants []*rex.Literal
	selected  []*vec.Vector
}

func newPartitions(ctx *operator.Context, spec execnode.OverSpec, ttl time.Duration, slides bool) (*partitions, error) {
	input := ctx.Inputs[0]
	p := &partitions{ctx: ctx, ordinals: spec.PartitionKeys, group: spec.Groups[0], constants: spec.Constants}
	p.keys = ctx.State.Keys(state.Spec{Name: "partitions", Types: input.Select(p.ordinals).Types(), TTL: ttl})
	p.rows = vec.NewBatch(input.Types())
	p.arguments = slices.Clone(p.rows.Columns)
	aggregates := aggregate.Spec{Input: slices.Clone(input), Retracts: slides, Slides: slides, Env: ctx.Env}
	for _, constant := range spec.Constants {
		column := vec.New(constant.Result)
		column.Fill(1, constant.Value)
		p.arguments = append(p.arguments, column)
		aggregates.Input = append(aggregates.Input, types.Field{Type: constant.Result})
	}
	for i, call := range p.group.Calls {
		function, err := p.newPositional(i, aggregates.Input)
		switch {
		case err != nil:
			return nil, err
		case function != nil:
			p.positional = append(p.positional, function)
		default:
			p.aggregated, aggregates.Calls = append(p.aggregated, i), append(aggregates.Calls, call)
		}
	}
	var err error
	if p.table, err = aggregate.NewTable(p.keys, "accumulators", aggregates); err != nil {
		return nil, err
	}
	p.table.Bind(p.arguments)
	return p, nil
}

// load decodes a row, which the table and the functions then find at position 0.
func (p *partitions) load(encoded []byte) {
	p.rows.Reset(1)
	state.DecodeRow(encoded, p.rows.Columns, 0)
}

func (p *partitions) accumulate(key state.Key, encoded []byte, kind types.RowKind) {
	if len(p.aggregated) > 0 {
		p.load(encoded)
		p.table.Update(key, 0, kind)
	}
}

// step writes the results for a partition's next row, whose frame has been accumulated. follows says
// that the row is a peer of the one before.
func (p *partitions) step(key state.Key, encoded []byte, follows bool, results []*vec.Vector, row int) {
	p.selected = state.Select(p.selected, results, p.aggregated)
	p.table.Results(key, p.selected, row)
	if len(p.positional) > 0 {
		p.load(encoded)
	}
	for _, function := range p.positional {
		if err := function.step(key, follows, results, row); err != nil {
			p.table.Fail(err)
		}
	}
}

// restart forgets the rows that a partition has had.
func (p *partitions) restart(key state.Key) {
	p.table.Clear(key)
	for _, function := range p.positional {
		function.clear(key)
	}
}
