package aggregate

import (
	"bytes"

	"github.com/fsqlc/fsqlc/catalog/types"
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
	state.DecodeRow(g.keys.Bytes(key), g.out.Columns[:len(g.ordinals)], row)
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
