package join

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// regular keeps every row of both inputs, and turns each change of one into changes of the join.
type regular struct {
	*pairs
	joinType relplan.JoinType
	table    *state.Keys
	rows     [2]*storedRows
	// counted says that each stored row of a side has a word with its number of matches.
	counted [2]bool
	// replacers has one for each side that has an upsert key, where there is a condition.
	replacers [2]*replacer
	// uncounted holds the keys whose counts wait for Flush. It is nil unless the join goes by count.
	uncounted map[string]bool
	settle    func() error
	// comparedInLeft cuts the operand of a NOT IN out of a left row, and values is room for those that one matches.
	comparedInLeft func(row []byte) []byte
	values         [][]byte
}

// NewRegular returns an inner, outer, semi or anti join.
func NewRegular(ctx *operator.Context, node *execnode.Node, join *execnode.Join) (operator.Operator, error) {
	p, err := newPairs(ctx, join.Spec)
	if err != nil {
		return nil, err
	}
	j := &regular{pairs: p, joinType: join.Spec.Type, table: declareKeys(ctx, join.Spec, state.Spec{}), counted: p.padded}
	p.inner = j.joinType == relplan.InnerJoin
	j.counted[left] = j.counted[left] || !j.joinType.ProjectsRight()
	for side, upsertKeys := range [2][][]int{join.LeftUpsertKeys, join.RightUpsertKeys} {
		spec := state.Spec{Name: [2]string{"left", "right"}[side], Types: ctx.Inputs[side].Types(), TTL: node.TTL(side)}
		if j.counted[side] {
			spec.Words = 1
		}
		j.rows[side] = newStoredRows(j.table, spec, p.keys[side], upsertKeys)
		for _, a := range p.alternatives {
			j.rows[side].findBy(p.comparedIn(side, a))
		}
		if j.condition != nil && j.rows[side].upsertKey != nil {
			j.replacers[side] = newReplacer(j.rows[side], spec.Types, func(run *vec.Batch, keys []state.Key) error { return j.join(side, run, keys) })
		}
	}
	isNotIn := p.alternativesSuffice && len(p.alternatives) == 1
	if !j.joinType.ProjectsRight() && (j.condition == nil || isNotIn) {
		j.uncounted, j.settle, j.values = map[string]bool{}, ctx.State.Settle, make([][]byte, 0, 2)
		if isNotIn {
			j.comparedInLeft = p.comparedIn(left, p.alternatives[0])
		}
	}
	return j, nil
}

func (j *regular) Process(side int, batch *vec.Batch) error {
	keys := j.table.Resolve(batch, j.keys[side])
	if j.rows[side].prefetchChanges(keys, batch); j.uncounted == nil {
		j.rows[1-side].prefetch(keys)
	}
	if r := j.replacers[side]; r != nil && slices.Contains(batch.Kinds, types.UpdateAfter) {
		return r.process(batch, keys)
	}
	return j.join(side, batch, keys)
}

func (j *regular) join(side int, batch *vec.Batch, keys []state.Key) error {
	if j.uncounted != nil {
		j.joinByCount(side, batch, keys)
		return nil
	}
	others := j.rows[1-side]
	candidates := func(i int, row int32) {
		if j.canMatch(side, batch, row) {
			in := others.of(keys[i])
			j.inIndex = in == others.indexed
			j.offerPartners(row, keys[i], in, others.findersOf(keys[i]))
		}
	}
	return j.each(side, batch, candidates, func(i int, row int32, matches []match) {
		change := 0
		if j.canMatch(side, batch, row) {
			change = j.store(keys[i], row, len(matches))
		}
		switch {
		case j.inner:
		case j.joinType.ProjectsRight():
			j.emitOuter(row, matches, others.of(keys[i]), change)
		case side == left:
			if (len(matches) > 0) == (j.joinType == relplan.SemiJoin) {
				j.emitAlone(batch.Kinds[row], row)
			}
		default:
			j.emitExistence(j.existenceKind(batch.Kinds[row]), matches, others.of(keys[i]), change)
		}
	})
}

// store applies the probing row to its side, and returns by how much that side's rows grew.
func (j *regular) store(key state.Key, row int32, matches int) int {
	own := j.rows[j.side]
	if !j.probe.Kinds[row].Adds() {
		in, e := own.find(key, j.probe.Columns, int(row))
		if e == 0 {
			return 0
		}
		in.Remove(e)
		return -1
	}
	in, e, replaced := own.add(key, j.probe.Columns, int(row))
	if j.counted[j.side] {
		in.EditWords(e)[0] = int64(matches)
	}
	if replaced {
		return 0
	}
	return 1
}

// recount changes a stored row's number of matches, and reports whether it got its first or lost its last.
func recount(in chain, e state.Entry, change int) bool {
	words := in.EditWords(e)
	before := words[0]
	words[0] = max(before+int64(change), 0)
	return (before == 0) != (words[0] == 0)
}

// emitOuter writes the changes of an outer join. As in Flink, they are inserts and deletes, but for
// the retractions of a side that is never padded.
func (j *regular) emitOuter(row int32, matches []match, others chain, change int) {
	kind, other := j.probe.Kinds[row], 1-j.side
	if kind.Adds() {
		kind = types.Insert
	} else if j.padded[j.side] {
		kind = types.Delete
	}
	if len(matches) == 0 && j.padded[j.side] {
		j.emitAlone(kind, row)
	}
	for _, m := range matches {
		flipped := j.padded[other] && recount(others, m.entry, change)
		stored := others.Value(m.entry)
		if flipped && kind.Adds() {
			j.emitStoredAlone(types.Delete, other, stored)
		}
		j.emitJoined(kind, row, stored)
		if flipped && !kind.Adds() {
			j.emitStoredAlone(types.Insert, other, stored)
		}
	}
}

// emitExistence writes the left rows of a semi or anti join that a right row lets in or out.
func (j *regular) emitExistence(kind types.RowKind, matches []match, lefts chain, change int) {
	for _, m := range matches {
		if recount(lefts, m.entry, change) {
			j.emitStoredAlone(kind, left, lefts.Value(m.entry))
		}
	}
}

// existenceKind returns the kind of the left rows that a right row of some kind lets in or out.
func (j *regular) existenceKind(kind types.RowKind) types.RowKind {
	switch {
	case j.joinType == relplan.SemiJoin:
		return kind
	case kind.Adds():
		return types.Delete
	}
	return types.Insert
}
