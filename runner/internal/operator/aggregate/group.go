package aggregate

import (
	"bytes"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// groups is the state of a streaming GROUP BY, and the changelog that it emits.
type groups struct {
	out          *operator.Output
	ordinals     []int
	keys         *state.Keys
	table        *Table
	updateBefore bool
	retracts     bool
	// repeats says that an unchanged result goes out again, to keep it alive in state further on.
	repeats bool
	after   []byte
	// keyCopier, unless nil, takes the keys from the input row in hand.
	keyCopier *operator.Copier
	inputRow  int
}

func newGroups(ctx *operator.Context, out *operator.Output, ordinals []int, spec Spec, updateBefore bool) (*groups, error) {
	keys := ctx.State.Keys(state.Spec{Name: "groups", Types: ctx.Inputs[0].Select(ordinals).Types(), TTL: spec.TTL})
	table, err := NewTable(keys, "accumulators", spec)
	return &groups{
		out: out, ordinals: ordinals, keys: keys, table: table, updateBefore: updateBefore, retracts: spec.Retracts, repeats: spec.TTL > 0,
	}, err
}

// add starts a row with a group's key.
func (g *groups) add(kind types.RowKind, key state.Key) int {
	row := g.out.Add(kind)
	if g.keyCopier != nil {
		g.keyCopier.Copy(row, g.inputRow)
	} else {
		state.DecodeRow(g.keys.Bytes(key), g.out.Columns[:len(g.ordinals)], row)
	}
	return row
}

// emit writes a group's present results.
func (g *groups) emit(kind types.RowKind, key state.Key) {
	g.table.Results(key, g.out.Columns[len(g.ordinals):], g.add(kind, key))
}

func (g *groups) emitEncoded(kind types.RowKind, key state.Key, results []byte) {
	state.DecodeRow(results, g.out.Columns[len(g.ordinals):], g.add(kind, key))
}

// announce emits how a group has changed. If it existed, before holds the results that it had.
func (g *groups) announce(key state.Key, existed bool, before []byte) {
	switch {
	case g.table.Rows(key) <= 0:
		if existed {
			g.emitEncoded(types.Delete, key, before)
		}
		g.table.Clear(key)
	case !existed:
		g.emit(types.Insert, key)
	default:
		g.after = g.table.AppendResults(g.after[:0], key)
		if !g.repeats && bytes.Equal(before, g.after) {
			return
		}
		if g.updateBefore {
			g.emitEncoded(types.UpdateBefore, key, before)
		}
		g.emitEncoded(types.UpdateAfter, key, g.after)
	}
}

// groupAggregate emits a change for each row.
type groupAggregate struct {
	*groups
	alwaysChanges, wordsTellResults bool

	before      []byte
	wordsBefore []int64
	keyColumns  []*vec.Vector
}

func newGroupAggregate(g *groups) *groupAggregate {
	g.keyCopier = g.out.Copier(0)
	return &groupAggregate{groups: g, alwaysChanges: g.repeats || g.table.countsRows(), wordsTellResults: g.table.wordsTellResults()}
}

func (g *groupAggregate) Process(_ int, batch *vec.Batch) error {
	g.table.Bind(batch.Columns)
	keys := g.keys.Resolve(batch, g.ordinals)
	g.table.Prepare(keys, batch.Rows)
	g.keyColumns = state.Select(g.keyColumns, batch.Columns, g.ordinals)
	g.keyCopier.From(g.keyColumns)
	for i, key := range keys {
		row, words := int(batch.Rows[i]), g.table.words(key)
		kind := batch.Kinds[row]
		g.inputRow = row
		switch survives := kind.Adds() || words[rowCount] > 1; {
		case words[rowCount] == 0:
			// With no group, a retraction is of a row whose state has expired.
			if kind.Adds() {
				g.table.UpdatePrepared(i, key, row, kind)
				g.emit(types.Insert, key)
			}
		case survives && g.alwaysChanges:
			if g.updateBefore {
				g.emit(types.UpdateBefore, key)
			}
			g.table.UpdatePrepared(i, key, row, kind)
			g.emit(types.UpdateAfter, key)
		case survives && g.wordsTellResults:
			// Most rows leave a maximum or a distinct count as it was, and then need no results at all.
			g.wordsBefore = append(g.wordsBefore[:0], words...)
			if g.table.UpdatePrepared(i, key, row, kind); !slices.Equal(g.wordsBefore[rowCount+1:], words[rowCount+1:]) {
				g.before = g.table.appendResultsOf(g.before[:0], key, g.wordsBefore)
				g.announce(key, true, g.before)
			}
		default:
			g.before = g.table.AppendResults(g.before[:0], key)
			g.table.UpdatePrepared(i, key, row, kind)
			g.announce(key, true, g.before)
		}
	}
	return g.table.Err()
}
