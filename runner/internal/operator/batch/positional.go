package batch

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/operator/over"
)

// positional is a function of a row's place in its partition, and not of its frame.
type positional interface {
	begin(rows int) error
	write(p *place, at int)
}

// ranking is a positional function that has no arguments.
type ranking func(p *place, at int)

func (ranking) begin(int) error          { return nil }
func (r ranking) write(p *place, at int) { r(p, at) }

// newPositional returns nil for a call that is an ordinary aggregate.
func (o *overAggregate) newPositional(call relplan.AggCall, schema types.Schema, out *vec.Vector) (positional, error) {
	switch f := call.Function; {
	case f == function.Lag || f == function.Lead:
		program, err := over.CompileOffsetArguments(call, schema, o.ctx.Env)
		return &offset{program: program, arguments: o.arguments, out: out, backwards: f == function.Lag, ignoresNulls: call.IgnoreNulls}, err
	case f == function.CumeDist && call.Result.IsApproximate():
		return ranking(func(p *place, at int) { out.Floats[at] = float64(p.peersEnd) / float64(p.rows) }), nil
	case f == function.PercentRank && call.Result.IsApproximate():
		return ranking(func(p *place, at int) { out.Floats[at] = float64(p.peersStart) / float64(max(p.rows-1, 1)) }), nil
	case !call.Result.IsInteger():
	case f == function.RowNumber:
		return ranking(func(p *place, at int) { out.Ints[at] = int64(p.passed + p.row + 1) }), nil
	case f == function.Rank:
		return ranking(func(p *place, at int) { out.Ints[at] = int64(p.passed + p.peersStart + 1) }), nil
	case f == function.DenseRank:
		return ranking(func(p *place, at int) { out.Ints[at] = int64(p.denseRank) }), nil
	case f == function.Ntile && len(call.Args) == 1 && schema[call.Args[0]].Type.IsInteger():
		return &ntile{buckets: o.arguments[call.Args[0]], out: out}, nil
	}
	return nil, nil
}

// ntile deals the rows into buckets, of which the first are larger by one where they do not divide.
type ntile struct {
	buckets, out *vec.Vector
}

func (n *ntile) begin(int) error {
	if n.buckets.IsNull(0) || n.buckets.Ints[0] <= 0 {
		return operator.Failf("NTILE needs at least one bucket")
	}
	return nil
}

func (n *ntile) write(p *place, at int) {
	row, rows, buckets := int64(p.row), int64(p.rows), n.buckets.Ints[0]
	size, larger := rows/buckets, rows%buckets
	if row < larger*(size+1) {
		n.out.Ints[at] = row/(size+1) + 1
	} else {
		n.out.Ints[at] = (row-larger)/size + 1
	}
}

// offset is LAG or LEAD.
type offset struct {
	program                 *eval.Program
	arguments               []*vec.Vector
	out                     *vec.Vector
	backwards, ignoresNulls bool

	values, distances, defaults *vec.Vector
	// present lists the rows whose values are not NULL, for IGNORE NULLS.
	present []int
}

func (o *offset) begin(rows int) error {
	_, args, err := o.program.Run(o.arguments, rows, vec.AllRows(rows))
	if err != nil {
		return err
	}
	o.values, o.distances, o.defaults, o.present = args[0], args[1], args[2], o.present[:0]
	for row := 0; o.ignoresNulls && row < rows; row++ {
		if !o.values.IsNull(row) {
			o.present = append(o.present, row)
		}
	}
	return nil
}

func (o *offset) write(p *place, at int) {
	if o.distances.IsNull(p.row) {
		o.out.SetNull(at)
		return
	}
	distance := int(max(min(o.distances.Ints[p.row], int64(p.rows)), -int64(p.rows)))
	if o.backwards {
		distance = -distance
	}
	if row, ok := o.find(p, distance); ok {
		o.out.Set(at, o.values, row)
	} else {
		o.out.Set(at, o.defaults, p.row)
	}
}

func (o *offset) find(p *place, distance int) (int, bool) {
	if !o.ignoresNulls || distance == 0 {
		row := p.row + distance
		return row, row >= 0 && row < p.rows
	}
	index, own := slices.BinarySearch(o.present, p.row)
	if !own && distance > 0 {
		index--
	}
	if index += distance; index < 0 || index >= len(o.present) {
		return 0, false
	}
	return o.present[index], true
}
