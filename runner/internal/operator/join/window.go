package join

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/operator/window"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// windowed collects the rows of each window, and joins them once when it closes.
type windowed struct {
	*pairs
	joinType relplan.JoinType
	end      [2]int
	windows  *window.Attached
	// A word of each right row says that it has found a match.
	rows    [2]*state.List
	finders []*state.Finder
	lefts   *vec.Batch
	encoded []byte
}

// NewWindow returns a join of the rows that lie in the same window.
func NewWindow(ctx *operator.Context, join *execnode.WindowJoin) (operator.Operator, error) {
	p, err := newPairs(ctx, join.Spec)
	if err != nil {
		return nil, err
	}
	p.inner, p.oneMatchDecides = join.Spec.Type == relplan.InnerJoin, !join.Spec.Type.ProjectsRight()
	j := &windowed{pairs: p, joinType: join.Spec.Type, end: [2]int{join.Left.End, join.Right.End}, lefts: vec.NewBatch(ctx.Inputs[left].Types())}
	ctx.State.KeepsWaitingRows = true
	table := declareKeys(ctx, join.Spec, state.Spec{})
	j.rows[left] = table.List(state.Spec{Name: "left", Types: ctx.Inputs[left].Types()})
	j.rows[right] = table.List(state.Spec{Name: "right", Types: ctx.Inputs[right].Types(), Words: 1})
	for _, a := range p.alternatives {
		j.finders = append(j.finders, j.rows[right].Finder(p.comparedIn(right, a)))
	}
	j.windows = window.NewAttached(ctx, table, join.Left, j.close)
	return j, nil
}

func (j *windowed) Process(side int, batch *vec.Batch) error {
	for row, key := range j.windows.Assign(side, batch, j.keys[side], j.end[side]) {
		j.encoded = state.AppendRow(j.encoded[:0], batch.Columns, row)
		j.rows[side].Append(key, j.encoded)
	}
	return nil
}

func (j *windowed) close(key state.Key) error {
	lefts, rights := j.rows[left], j.rows[right]
	candidates := func(_ int, row int32) {
		if j.canMatch(left, j.lefts, row) {
			j.offerPartners(row, key, rights, j.finders)
		}
	}
	for lefts.Len(key) > 0 {
		j.lefts.Reset(min(lefts.Len(key), vec.BatchRows))
		for row := range j.lefts.Len() {
			e := lefts.First(key)
			state.DecodeRow(lefts.Value(e), j.lefts.Columns, row)
			lefts.Remove(e)
		}
		if err := j.each(left, j.lefts, candidates, j.emit); err != nil {
			return err
		}
	}
	for e := range rights.All(key) {
		if j.padded[right] && rights.Words(e)[0] == 0 {
			j.emitStoredAlone(types.Insert, right, rights.Value(e))
		}
		rights.Remove(e)
	}
	return nil
}

func (j *windowed) emit(_ int, row int32, matches []match) {
	if len(matches) == 0 && (j.padded[left] || j.joinType == relplan.AntiJoin) || len(matches) > 0 && j.joinType == relplan.SemiJoin {
		j.emitAlone(types.Insert, row)
		return
	}
	if j.joinType.ProjectsRight() {
		for _, m := range matches {
			j.rows[right].EditWords(m.entry)[0] = 1
			j.emitJoined(types.Insert, row, j.rows[right].Value(m.entry))
		}
	}
}
