// Package join holds the streaming joins: regular, multi-way, interval, temporal, window, lookup and delta.
package join

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// The inputs of a join. The other side of one is 1 - side.
const (
	left  = 0
	right = 1
)

// pairs tests probing rows against stored rows of the other side, many pairs at a time, and writes
// joined rows. While one side probes, the other side's rows do not change, so the condition can be
// evaluated as vectors before the probing rows are applied one by one.
type pairs struct {
	out       *operator.Output
	condition *eval.Program
	keys      [2][]int
	// strictKeys are the key columns in which NULL matches nothing.
	strictKeys [2][]int
	// first is where each side's columns start in a joined row.
	first, width [2]int
	padded       [2]bool
	// inner says that matches are the whole output, so a chunk of pairs can be sent on as it is.
	inner bool
	// oneMatchDecides says that a probing row needs no second match.
	oneMatchDecides bool
	// alternatives, unless nil, lead to the pairs that may pass the condition. sought holds a probing row's value for each.
	alternatives []operator.Alternative
	sought       [][]byte
	searches     []search
	// alternativesSuffice says that they are the whole condition.
	alternativesSuffice bool

	side  int
	probe *vec.Batch
	// copiers write the probing rows of each side.
	copiers [2]*operator.Copier
	err     error
	// inIndex says which of a side's two collections the offered entries are from, since each numbers its own.
	inIndex bool

	// One chunk of candidates: each pairs a probing row with a position in decoded.
	probeRows, positions []int32
	entries              []state.Entry
	decoded              [2]*vec.Batch
	decodedRows          int32
	recent               [256]decodedEntry
	joined               *vec.Batch

	matches []match
}

type match struct {
	row   int32
	entry state.Entry
}

// decodedEntry remembers where a stored row lies in this chunk, so that a hot one is decoded once.
type decodedEntry struct {
	entry    state.Entry
	position int32
	inIndex  bool
}

func newPairs(ctx *operator.Context, spec execnode.JoinSpec) (*pairs, error) {
	leftTypes, rightTypes := ctx.Inputs[left].Types(), ctx.Inputs[right].Types()
	p := &pairs{
		out: ctx.Out, keys: [2][]int{spec.LeftKeys, spec.RightKeys},
		first: [2]int{0, len(leftTypes)}, width: [2]int{len(leftTypes), len(rightTypes)},
		padded:  [2]bool{spec.Type.PadsRight(), spec.Type.PadsLeft()},
		decoded: [2]*vec.Batch{vec.NewBatch(leftTypes), vec.NewBatch(rightTypes)},
		joined:  vec.NewBatch(slices.Concat(leftTypes, rightTypes)),
	}
	p.copiers = [2]*operator.Copier{ctx.Out.Copier(0), ctx.Out.Copier(len(leftTypes))}
	for k, strict := range spec.FilterNulls {
		if strict {
			p.strictKeys[left] = append(p.strictKeys[left], spec.LeftKeys[k])
			p.strictKeys[right] = append(p.strictKeys[right], spec.RightKeys[k])
		}
	}
	p.alternatives, p.alternativesSuffice = operator.Alternatives(spec.Condition, len(leftTypes))
	p.sought = make([][]byte, len(p.alternatives))
	var err error
	if spec.Condition != nil {
		p.condition, err = eval.Compile(spec.Condition, nil, ctx.Env)
	}
	return p, err
}

// declareKeys declares the table of join keys that both sides share.
func declareKeys(ctx *operator.Context, spec execnode.JoinSpec, table state.Spec) *state.Keys {
	table.Name, table.Types = "join-keys", ctx.Inputs[left].Select(spec.LeftKeys).Types()
	return ctx.State.Keys(table)
}

// canMatch is false for a row whose key has a NULL that equals nothing.
func (p *pairs) canMatch(side int, batch *vec.Batch, row int32) bool {
	for _, column := range p.strictKeys[side] {
		if batch.Columns[column].IsNull(int(row)) {
			return false
		}
	}
	return true
}

// each calls candidates for the i-th of the batch's rows, which offers the stored rows that it may
// match, and later apply with those that it does match. Both calls come in the order of the rows.
// An inner join's matches go straight to the output, and apply gets none.
func (p *pairs) each(side int, batch *vec.Batch, candidates func(i int, row int32), apply func(i int, row int32, matches []match)) error {
	defer p.probeWith(side, batch).Complete()
	applied := 0
	for i, row := range batch.Rows {
		candidates(i, row)
		if len(p.matches) < vec.BatchRows && i < len(batch.Rows)-1 {
			continue
		}
		if p.testChunk(); p.err != nil {
			return p.err
		}
		for rest := p.matches; applied <= i; applied++ {
			count := 0
			for count < len(rest) && rest[count].row == batch.Rows[applied] {
				count++
			}
			apply(applied, batch.Rows[applied], rest[:count])
			rest = rest[count:]
		}
		p.matches = p.matches[:0]
	}
	return nil
}

// probeWith returns what must be completed before the batch changes.
func (p *pairs) probeWith(side int, batch *vec.Batch) *operator.Copier {
	p.side, p.probe = side, batch
	p.copiers[side].From(batch.Columns)
	return p.copiers[side]
}

// offer pairs a probing row with a stored one.
func (p *pairs) offer(row int32, entry state.Entry, encoded []byte) {
	if p.condition == nil && !p.inner {
		p.matches = append(p.matches, match{row, entry})
		return
	}
	seen := &p.recent[uint8(entry)]
	if seen.entry != entry || seen.inIndex != p.inIndex {
		decoded := p.decoded[1-p.side]
		if p.decodedRows == 0 {
			decoded.Reset(vec.BatchRows)
		}
		*seen = decodedEntry{entry, p.decodedRows, p.inIndex}
		state.DecodeRow(encoded, decoded.Columns, int(p.decodedRows))
		p.decodedRows++
	}
	p.probeRows, p.positions, p.entries = append(p.probeRows, row), append(p.positions, seen.position), append(p.entries, entry)
	if len(p.entries) == vec.BatchRows {
		p.testChunk()
	}
}

func (p *pairs) testChunk() {
	count, other := len(p.entries), 1-p.side
	if count == 0 {
		return
	}
	p.joined.Reset(count)
	view(p.joined.Columns[p.first[p.side]:], p.probe.Columns, p.probeRows)
	view(p.joined.Columns[p.first[other]:], p.decoded[other].Columns, p.positions)
	if p.condition != nil && p.err == nil {
		p.joined.Rows, _, p.err = p.condition.Run(p.joined.Columns, count, p.joined.Rows)
	}
	switch {
	case p.err != nil:
	case p.inner:
		for i, row := range p.probeRows {
			p.joined.Kinds[i] = p.probe.Kinds[row]
		}
		p.out.Forward(p.joined)
	default:
		for _, i := range p.joined.Rows {
			p.matches = append(p.matches, match{p.probeRows[i], p.entries[i]})
		}
	}
	for _, entry := range p.entries {
		p.recent[uint8(entry)].entry = 0
	}
	p.probeRows, p.positions, p.entries = p.probeRows[:0], p.positions[:0], p.entries[:0]
	p.decodedRows = 0
}

// view fills each vector of to with the given rows of its counterpart, sharing the bytes of strings.
func view(to, from []*vec.Vector, rows []int32) {
	for c, column := range from {
		to[c].ViewRows(column, rows)
	}
}

// emitJoined writes the probing row beside a stored one.
func (p *pairs) emitJoined(kind types.RowKind, row int32, stored []byte) {
	at := p.out.Add(kind)
	p.copiers[p.side].Copy(at, int(row))
	p.decodeInto(at, 1-p.side, stored)
}

// emitAlone writes the probing row, padded with NULLs where the output has the other side's columns.
func (p *pairs) emitAlone(kind types.RowKind, row int32) {
	at := p.out.Add(kind)
	p.copiers[p.side].Copy(at, int(row))
	p.pad(at, 1-p.side)
}

// emitStoredAlone is emitAlone for a stored row of either side.
func (p *pairs) emitStoredAlone(kind types.RowKind, side int, stored []byte) {
	at := p.out.Add(kind)
	p.decodeInto(at, side, stored)
	p.pad(at, 1-side)
}

func (p *pairs) decodeInto(at, side int, stored []byte) {
	state.DecodeRow(stored, p.out.Columns[p.first[side]:][:p.width[side]], at)
}

func (p *pairs) pad(at, side int) {
	if p.first[side] < len(p.out.Columns) {
		p.out.SetNulls(at, p.first[side], p.width[side])
	}
}
