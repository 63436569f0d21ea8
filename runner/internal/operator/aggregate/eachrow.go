package aggregate

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// groupAggregate emits a change for each row. Its calls know nothing of each other, so it takes many rows
// through one call and then through the next.
//
// The i-th row of the input has two positions in the output: 2i for the results before it, and 2i+1 for those after.
type groupAggregate struct {
	*groups
	alwaysChanges bool
	// showsBefore says that the results before a row are needed, where its group existed.
	showsBefore bool

	changes, results *vec.Batch
	// origins has the input row of each position, and emitted the positions that go out next.
	origins, emitted []int32
	// unbounded are the calls whose results can have any size, and large those results. They go a row at a time.
	unbounded []*call
	large     vec.Batch

	run run
	// steps has 1 for each row of the run that a call adds, -1 for each that it takes back, and 0 for the others.
	steps [][]int64
}

// run is some rows, in which no group ends, and their groups.
type run struct {
	// first is its place among the rows of the input.
	first   int
	rows    []int32
	keys    []state.Key
	records [][]int64
	signs   []int64
	existed []bool
	// announced counts the rows whose changes have gone out.
	announced int
}

func newGroupAggregate(groups *groups) *groupAggregate {
	g := &groupAggregate{groups: groups, alwaysChanges: groups.repeats || groups.table.countsRows(), changes: vec.NewBatch(nil)}
	g.showsBefore, g.steps = g.updateBefore || !g.alwaysChanges, make([][]int64, len(g.table.calls))
	for _, column := range g.out.Columns {
		g.changes.Columns = append(g.changes.Columns, vec.New(column.Type))
	}
	g.results = &vec.Batch{Columns: g.changes.Columns[len(g.ordinals):]}
	for _, c := range g.table.calls {
		if g.isUnbounded(c) {
			g.unbounded, g.large.Columns = append(g.unbounded, c), append(g.large.Columns, g.results.Columns[c.index])
		}
	}
	return g
}

func (g *groupAggregate) isUnbounded(c *call) bool {
	return g.results.Columns[c.index].Layout >= vec.LayoutBytes
}

func (g *groupAggregate) Process(_ int, batch *vec.Batch) error {
	g.table.Bind(batch.Columns)
	keys := g.keys.Resolve(batch, g.ordinals)
	g.table.Prepare(keys, batch.Rows)
	g.table.prefetchResults(keys)
	g.begin(batch)
	for next := 0; next < len(keys) && g.table.Err() == nil; next++ {
		if g.gather(batch, keys, next); len(g.run.rows) > 0 {
			g.applyRun()
		}
		if next += len(g.run.rows); next < len(keys) {
			g.endGroup(keys[next], 2*next)
		}
	}
	g.send()
	return g.table.Err()
}

// begin readies the output, whose keys are those of the input's rows.
func (g *groupAggregate) begin(batch *vec.Batch) {
	g.changes.Reset(2 * len(batch.Rows))
	origins := sized(g.origins, 2*len(batch.Rows))
	for i, row := range batch.Rows {
		origins[2*i], origins[2*i+1] = row, row
	}
	for i, ordinal := range g.ordinals {
		g.changes.Columns[i].ViewRows(batch.Columns[ordinal], origins)
	}
	g.origins = origins
}

// gather makes a run of the rows from first up to one that retracts the last of its group, and counts them.
func (g *groupAggregate) gather(batch *vec.Batch, keys []state.Key, first int) {
	rows, keys, r := batch.Rows[first:], keys[first:], &g.run
	records, signs, existed, n := sized(r.records, len(rows)), sized(r.signs, len(rows)), sized(r.existed, len(rows)), 0
	for ; n < len(rows); n++ {
		sign := int64(1)
		if !batch.Kinds[rows[n]].Adds() {
			if sign = -1; g.table.Rows(keys[n]) <= 1 {
				break
			}
		}
		record, _ := g.table.record.Edit(keys[n])
		records[n], signs[n], existed[n] = record, sign, record[rowCount] != 0
		record[rowCount] += sign
	}
	r.first, r.rows, r.keys, r.records, r.signs, r.existed = first, rows[:n], keys[:n], records[:n], signs[:n], existed[:n]
	r.announced = 0
}

func (g *groupAggregate) applyRun() {
	r := &g.run
	for _, c := range g.table.direct {
		steps := g.stepsOf(c)
		c.markSteps(steps, r.signs, r.rows)
		g.applyBounded(c, steps)
	}
	for _, set := range g.table.distinct {
		fresh, gone := set.changesOf(r.first, r.keys, r.signs, r.rows)
		for bit, c := range set.calls {
			steps := g.stepsOf(c)
			stepsFromBits(steps, fresh, gone, bit)
			g.applyBounded(c, steps)
		}
	}
	for i := 0; len(g.unbounded) > 0 && i < len(r.rows); i++ {
		for _, c := range g.unbounded {
			g.applyKernel(c, g.steps[c.index], i, i+1)
		}
		if g.large.DataSize() >= vec.BatchBytes {
			g.announceUpTo(i + 1)
			g.send()
		}
	}
	g.announceUpTo(len(r.rows))
}

func (g *groupAggregate) stepsOf(c *call) []int64 {
	g.steps[c.index] = sized(g.steps[c.index], len(g.run.rows))
	return g.steps[c.index]
}

func stepsFromBits(steps []int64, fresh, gone []uint64, bit int) {
	fresh, gone = fresh[:len(steps)], gone[:len(steps)]
	for i := range steps {
		steps[i] = int64(fresh[i]>>(bit&63)&1) - int64(gone[i]>>(bit&63)&1)
	}
}

func (g *groupAggregate) applyBounded(c *call, steps []int64) {
	if c.kernel == nil {
		applyCount(g.results.Columns[c.index].Ints[2*g.run.first:], g.run.records, c.offset, steps)
	} else if !g.isUnbounded(c) {
		g.applyKernel(c, steps, 0, len(steps))
	}
}

func applyCount(counts []int64, records [][]int64, offset int, steps []int64) {
	steps = steps[:len(records)]
	for i, record := range records {
		before := record[offset]
		after, pair := before+steps[i], counts[2*i:2*i+2:2*i+2]
		record[offset], pair[0], pair[1] = after, before, after
	}
}

// applyKernel takes the rows of the run from start up to end.
func (g *groupAggregate) applyKernel(c *call, steps []int64, start, end int) {
	r, out := &g.run, g.results.Columns[c.index]
	for i := start; i < end; i++ {
		group, before := c.group(r.keys[i], r.records[i]), 2*(r.first+i)
		shown := g.showsBefore && r.existed[i]
		// The two halves of an update mostly have one group.
		if shown && i > r.announced && r.keys[i] == r.keys[i-1] {
			out.Set(before, out, before-1)
		} else if shown {
			c.kernel.Result(group, out, before)
		}
		if steps[i] != 0 {
			c.kernel.Update(group, c.args, int(r.rows[i]), steps[i])
		} else if shown {
			out.Set(before+1, out, before)
			continue
		}
		if c.growing != nil && shown && !out.IsNull(before) {
			c.growing.ExtendResult(group, out, before+1, before)
		} else {
			c.kernel.Result(group, out, before+1)
		}
	}
}

func (g *groupAggregate) announceUpTo(end int) {
	start := g.run.announced
	kinds, emitted, before := g.changes.Kinds, g.emitted, int32(2*(g.run.first+start))
	for _, existed := range g.run.existed[start:end] {
		switch {
		case !existed:
			emitted = append(emitted, before+1)
		case !g.alwaysChanges && g.isUnchanged(int(before)):
		case g.updateBefore:
			kinds[before], kinds[before+1], emitted = types.UpdateBefore, types.UpdateAfter, append(emitted, before, before+1)
		default:
			kinds[before+1], emitted = types.UpdateAfter, append(emitted, before+1)
		}
		before += 2
	}
	g.emitted, g.run.announced = emitted, end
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
func (g *groupAggregate) endGroup(key state.Key, position int) {
	if g.table.Rows(key) <= 0 {
		return
	}
	g.table.Results(key, g.results.Columns, position)
	g.changes.Kinds[position], g.emitted = types.Delete, append(g.emitted, int32(position))
	if g.table.Clear(key); g.large.DataSize() >= vec.BatchBytes {
		g.send()
	}
}

// send also frees the large results so far.
func (g *groupAggregate) send() {
	if g.changes.Rows = g.emitted; len(g.emitted) > 0 && g.table.Err() == nil {
		g.out.Forward(g.changes)
	}
	for _, column := range g.large.Columns {
		column.Reset(g.changes.Len())
	}
	g.emitted = g.emitted[:0]
}

func sized[T any](items []T, n int) []T { return slices.Grow(items[:0], n)[:n] }
