package batch

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// joinSide is one input of a join.
type joinSide struct {
	input int
	keys  []int
	// first is where its columns start in a joined row.
	first int
	// A row goes out alone, or padded with NULLs, if it has found a match or if it has found none.
	emitsMatched, emitsUnmatched bool
}

func (s joinSide) tracksMatches() bool { return s.emitsMatched || s.emitsUnmatched }

func (s joinSide) hasIntegerKey(ctx *operator.Context) bool {
	return len(s.keys) == 1 && vec.LayoutOf(ctx.Inputs[s.input][s.keys[0]].Type) == vec.LayoutInt
}

// joinTable holds build rows in memory, chained by key, and matches probe rows with them.
type joinTable struct {
	ctx          *operator.Context
	build, probe joinSide
	filterNulls  []bool
	emitsPairs   bool
	condition    *eval.Program

	rows  *vec.Batch
	keys  joinKeys
	byKey chains
	// lookups is nil unless the condition has alternatives.
	lookups *lookups
	matched []bool

	// The pairs that have equal keys and await the condition.
	buildPairs, probePairs []int32
	joined                 *vec.Batch
}

func newJoinTable(ctx *operator.Context, spec execnode.JoinSpec, leftIsBuild bool) (*joinTable, error) {
	left := joinSide{
		input: 0, keys: spec.LeftKeys,
		emitsMatched: spec.Type == relplan.SemiJoin, emitsUnmatched: spec.Type.PadsRight() || spec.Type == relplan.AntiJoin,
	}
	right := joinSide{input: 1, keys: spec.RightKeys, first: len(ctx.Inputs[0]), emitsUnmatched: spec.Type.PadsLeft()}
	t := &joinTable{
		ctx: ctx, build: right, probe: left, filterNulls: spec.FilterNulls, emitsPairs: spec.Type.ProjectsRight(),
		keys: state.NewScratch(), joined: vec.NewBatch(slices.Concat(ctx.Inputs[0], ctx.Inputs[1]).Types()),
	}
	if leftIsBuild {
		t.build, t.probe = left, right
	}
	if left.hasIntegerKey(ctx) && right.hasIntegerKey(ctx) {
		t.keys = newIntegerKeys()
	}
	if alternatives, _ := operator.Alternatives(spec.Condition, len(ctx.Inputs[0])); alternatives != nil {
		t.lookups = newLookups(alternatives)
	}
	t.rows = vec.NewBatch(ctx.Inputs[t.build.input].Types())
	var err error
	if spec.Condition != nil {
		t.condition, err = eval.Compile(spec.Condition, nil, ctx.Env)
	}
	return t, err
}

func (t *joinTable) add(batch *vec.Batch) {
	t.rows.AppendRows(batch, batch.Rows)
	room, keys := cap(t.rows.Kinds), t.keys.Resolve(batch, t.build.keys)
	t.matched = append(slices.Grow(t.matched, room-len(t.matched)), make([]bool, len(keys))...)
	t.byKey.add(keys, room)
	if t.lookups != nil {
		t.lookups.add(t.build.input, batch, keys, room)
	}
}

func (t *joinTable) size() int64 {
	return t.keys.Size() + t.byKey.size() + t.lookups.size() + sizeOf(t.rows.Columns)
}

func sizeOf(columns []*vec.Vector) (size int64) {
	for _, v := range columns {
		size += int64(8*(len(v.Ints)+len(v.Floats)+2*len(v.Wides)+len(v.Spans))+len(v.Data)) + sizeOf(v.Children)
	}
	return size
}

func (t *joinTable) reset() {
	t.rows.Reset(0)
	t.keys.Reset()
	t.byKey.reset()
	t.lookups.reset()
	t.matched = t.matched[:0]
}

// hasNullKey reports whether a probe row's key has a NULL that equals nothing.
func (t *joinTable) hasNullKey(batch *vec.Batch, row int) bool {
	for i, ordinal := range t.probe.keys {
		if t.filterNulls[i] && batch.Columns[ordinal].IsNull(row) {
			return true
		}
	}
	return false
}

// match joins probe rows with the table, and notes by position which have found a match. If they
// will meet no other table, it also emits those that go alone.
func (t *joinTable) match(batch *vec.Batch, matched []bool, lastTable bool) error {
	for i, key := range t.keys.FindAll(batch, t.probe.keys) {
		row := batch.Rows[i]
		if key == 0 || t.hasNullKey(batch, int(row)) {
			continue
		}
		if t.lookups != nil && !operator.MatchesAll(t.lookups.alternatives, t.probe.input, batch.Columns, int(row)) {
			if err := t.pairByLookups(batch, row, key, matched); err != nil {
				return err
			}
			continue
		}
		for other := t.byKey.first(key); other != endOfChain; other = t.byKey.next[other] {
			if !t.emitsPairs && t.settle(row, other, matched) {
				break
			}
			if t.pair(row, other) {
				if err := t.flushPairs(batch, matched); err != nil {
					return err
				}
			}
		}
	}
	if err := t.flushPairs(batch, matched); err != nil {
		return err
	}
	if lastTable {
		t.emitAlone(t.probe, batch, matched)
	}
	return nil
}

func (t *joinTable) pairByLookups(batch *vec.Batch, row int32, key state.Key, matched []bool) error {
	for other := range t.lookups.candidates(t.probe.input, key, batch.Columns, int(row)) {
		if !t.emitsPairs && t.settle(row, other, matched) {
			break
		}
		if t.pair(row, other) {
			if err := t.flushPairs(batch, matched); err != nil {
				return err
			}
		}
	}
	return nil
}

// pair notes two rows for the condition, and reports whether the pairs fill a batch.
func (t *joinTable) pair(row, other int32) bool {
	t.probePairs, t.buildPairs = append(t.probePairs, row), append(t.buildPairs, other)
	return len(t.probePairs) == vec.BatchRows
}

// settle reports whether a semi or anti join needs no pair from here on in a chain. With no
// condition it needs none at all.
func (t *joinTable) settle(row, other int32, matched []bool) bool {
	if t.condition != nil {
		return t.probe.tracksMatches() && matched[row]
	}
	matched[row] = true
	for ; t.build.tracksMatches() && other != endOfChain && !t.matched[other]; other = t.byKey.next[other] {
		t.matched[other] = true
	}
	return true
}

func (t *joinTable) flushPairs(batch *vec.Batch, matched []bool) error {
	count := len(t.probePairs)
	if count == 0 {
		return nil
	}
	t.joined.Reset(count)
	t.gather(t.probe, batch, t.probePairs)
	t.gather(t.build, t.rows, t.buildPairs)
	if t.condition != nil {
		kept, _, err := t.condition.Run(t.joined.Columns, count, t.joined.Rows)
		if err != nil {
			return err
		}
		t.joined.Rows = kept
	}
	if t.probe.tracksMatches() || t.build.tracksMatches() {
		for _, pair := range t.joined.Rows {
			matched[t.probePairs[pair]], t.matched[t.buildPairs[pair]] = true, true
		}
	}
	if t.emitsPairs {
		t.ctx.Out.Forward(t.joined)
	}
	t.probePairs, t.buildPairs = t.probePairs[:0], t.buildPairs[:0]
	return interrupted(t.ctx)
}

func (t *joinTable) gather(side joinSide, from *vec.Batch, rows []int32) {
	for c, column := range from.Columns {
		if to := t.joined.Columns[side.first+c]; side.input == t.probe.input {
			to.ViewRows(column, rows)
		} else {
			to.Reset(0)
			to.AppendRows(column, rows)
		}
	}
}

// emitBuildRows emits the build rows that go alone, once every probe row has met them.
func (t *joinTable) emitBuildRows() { t.emitAlone(t.build, t.rows, t.matched) }

func (t *joinTable) emitAlone(side joinSide, batch *vec.Batch, matched []bool) {
	if !side.tracksMatches() {
		return
	}
	out, end := t.ctx.Out, side.first+len(batch.Columns)
	for _, row := range batch.Rows {
		if matched[row] == side.emitsMatched {
			at := out.Add(types.Insert)
			out.SetNulls(at, 0, side.first)
			out.Copy(at, side.first, batch.Columns, int(row))
			out.SetNulls(at, end, len(out.Columns)-end)
		}
	}
}
