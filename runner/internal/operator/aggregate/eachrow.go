package aggregate

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// groupAggregate emits a change for each row. Its calls know nothing of each other, so it takes many rows
// through one call and then through the next.
//
// The i-th row of the input has two positions in the output: 2i for the results before it, and 2i+1 for those after.
type groupAggregate struct {
	*groups
	alwaysChanges bool
	// mostRows bounds a run. Where a result can have any size, it is a few, and runRows follows the sizes.
	mostRows, runRows int

	changes, results *vec.Batch
	// origins has the input row of each position, and emitted the positions that go out.
	origins, emitted []int32

	// The run in hand, in which no group ends. It starts at the first of the prepared rows, and at a position of the output.
	first, position int
	rows            []int32
	members         []member
	// steps has, for one call, 1 for each row that it adds, -1 for each that it takes back, and 0 for the others.
	steps []int64
}

// member is the group of a row.
type member struct {
	record []int64
	sign   int64
	key    state.Key
	// showsBefore says that the results before the row are needed.
	showsBefore, existed bool
}

func newGroupAggregate(g *groups) *groupAggregate {
	changes := vec.NewBatch(nil)
	for _, column := range g.out.Columns {
		changes.Columns = append(changes.Columns, vec.New(column.Type))
	}
	results, mostRows := &vec.Batch{Columns: changes.Columns[len(g.ordinals):]}, vec.BatchRows
	if slices.ContainsFunc(results.Columns, func(column *vec.Vector) bool { return column.Layout >= vec.LayoutBytes }) {
		mostRows = 8
	}
	return &groupAggregate{
		groups: g, alwaysChanges: g.repeats || g.table.countsRows(), mostRows: mostRows, runRows: 1, changes: changes, results: results,
	}
}

func (g *groupAggregate) Process(_ int, batch *vec.Batch) error {
	g.table.Bind(batch.Columns)
	keys := g.keys.Resolve(batch, g.ordinals)
	g.table.Prepare(keys, batch.Rows)
	for g.first = 0; g.first < len(keys); {
		start := g.first
		g.changes.Reset(2 * (len(keys) - start))
		g.position, g.emitted = 0, g.emitted[:0]
		for size := 0; g.first < len(keys) && size < vec.BatchBytes; {
			end, before := min(g.first+g.runRows, len(keys)), size
			if g.applyRun(batch, keys[:end]); g.first < end {
				g.endGroup(keys[g.first])
			}
			size = g.results.DataSize()
			g.runRows = min(operator.RowsWithin(g.runRows, size-before), g.mostRows)
		}
		if err := g.table.Err(); err != nil {
			return err
		}
		g.send(batch, batch.Rows[start:g.first])
	}
	return nil
}

// applyRun takes the rows up to one that retracts the last of its group.
func (g *groupAggregate) applyRun(batch *vec.Batch, keys []state.Key) {
	g.members = g.members[:0]
	for i, key := range keys[g.first:] {
		m := member{key: key, sign: 1}
		if !batch.Kinds[batch.Rows[g.first+i]].Adds() {
			if m.sign = -1; g.table.Rows(key) <= 1 {
				break
			}
		}
		m.record, _ = g.table.record.Edit(key)
		m.existed = m.record[rowCount] != 0
		m.showsBefore = m.existed && (g.updateBefore || !g.alwaysChanges)
		m.record[rowCount] += m.sign
		g.members = append(g.members, m)
	}
	if len(g.members) == 0 {
		return
	}
	g.rows, g.steps = batch.Rows[g.first:][:len(g.members)], slices.Grow(g.steps[:0], len(g.members))[:len(g.members)]
	for _, c := range g.table.direct {
		c.markSteps(g.steps, g.members, g.rows)
		g.applyCall(c)
	}
	for _, set := range g.table.distinct {
		fresh, gone := set.changesOf(g.first, g.members, g.rows)
		for bit, c := range set.calls {
			for i := range g.steps {
				g.steps[i] = int64(fresh[i]>>(bit&63)&1) - int64(gone[i]>>(bit&63)&1)
			}
			g.applyCall(c)
		}
	}
	g.announceRun()
}

func (g *groupAggregate) applyCall(c *call) {
	out, members, steps := g.results.Columns[c.index], g.members, g.steps[:len(g.members)]
	if c.kernel == nil {
		counts, offset := out.Ints[g.position:], c.offset
		for i := range members {
			count, pair := &members[i].record[offset], counts[2*i:2*i+2]
			pair[0], pair[1] = *count, *count+steps[i]
			*count = pair[1]
		}
		return
	}
	for i, row := range g.rows {
		group, before := c.group(members[i].key, members[i].record), g.position+2*i
		if members[i].showsBefore {
			c.kernel.Result(group, out, before)
		}
		if steps[i] != 0 {
			c.kernel.Update(group, c.args, int(row), steps[i])
		}
		c.kernel.Result(group, out, before+1)
	}
}

func (g *groupAggregate) announceRun() {
	kinds, emitted, before := g.changes.Kinds, g.emitted, int32(g.position)
	for i := range g.members {
		switch {
		case !g.members[i].existed:
			emitted = append(emitted, before+1)
		case !g.alwaysChanges && g.isUnchanged(int(before)):
		case g.updateBefore:
			kinds[before], kinds[before+1], emitted = types.UpdateBefore, types.UpdateAfter, append(emitted, before, before+1)
		default:
			kinds[before+1], emitted = types.UpdateAfter, append(emitted, before+1)
		}
		before += 2
	}
	g.emitted, g.position, g.first = emitted, int(before), g.first+len(g.members)
}

func (g *groupAggregate) isUnchanged(before int) bool {
	for _, column := range g.results.Columns {
		if column.Layout == vec.LayoutInt && !column.MayHaveNulls() {
			if column.Ints[before] != column.Ints[before+1] {
				return false
			}
		} else if vec.Compare(column, before, column, before+1) != 0 {
			return false
		}
	}
	return true
}

// endGroup takes a retraction that leaves no row. With no group, that is of a row whose state has expired.
func (g *groupAggregate) endGroup(key state.Key) {
	if g.table.Rows(key) > 0 {
		g.table.Results(key, g.results.Columns, g.position)
		g.changes.Kinds[g.position], g.emitted = types.Delete, append(g.emitted, int32(g.position))
		g.table.Clear(key)
	}
	g.position, g.first = g.position+2, g.first+1
}

// send adds the keys, which are those of the input's rows.
func (g *groupAggregate) send(batch *vec.Batch, rows []int32) {
	if len(g.emitted) == 0 {
		return
	}
	g.changes.Truncate(2 * len(rows))
	g.origins = g.origins[:0]
	for _, row := range rows {
		g.origins = append(g.origins, row, row)
	}
	for i, ordinal := range g.ordinals {
		g.changes.Columns[i].ViewRows(batch.Columns[ordinal], g.origins)
	}
	g.changes.Rows = g.emitted
	g.out.Forward(g.changes)
}
