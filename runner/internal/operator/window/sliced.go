package window

import (
	"errors"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/operator/aggregate"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// slicedAggregate is TUMBLE, HOP and CUMULATE. A row updates one slice, however many windows hold it.
type slicedAggregate struct {
	slicer
	writer   resultWriter
	ordinals []int
	// merges says that rows hold partial accumulators, after their keys.
	merges bool
	// slices has the end of a slice as its namespace.
	slices *state.Keys
	table  *aggregate.Table
	timers *state.Timers

	// The rest is for windows that share slices. A group has an index of its slices, and the end of
	// its next window to fire.
	groups      *state.Keys
	index       *state.Sorted
	next        *state.Record
	window      *aggregate.Fold
	newestFirst bool
	// held has the slices of the window that fires, and heldEnds their ends.
	held     []state.Key
	heldEnds []int64
}

func newSlicedAggregate(ctx *operator.Context, op *execnode.WindowAggregate, spec aggregate.Spec) (*slicedAggregate, error) {
	keyTypes := ctx.Inputs[0].Select(op.Keys).Types()
	a := &slicedAggregate{slicer: newSlicer(ctx, op.Windowing), ordinals: op.Keys}
	a.writer = newResultWriter(ctx.Out, a.Timeline, op)
	a.slices = ctx.State.Keys(state.Spec{Name: stateName("slices", op.Windowing.Window), Types: keyTypes})
	var err error
	if a.table, err = aggregate.NewTable(a.slices, "accumulators", spec); err != nil {
		return nil, err
	}
	if !a.shared() {
		a.timers = a.slices.Timers("ends", a.domain, a.fireSlice)
		return a, nil
	}
	a.groups = ctx.State.Keys(state.Spec{Name: "groups", Types: keyTypes})
	a.index = a.groups.Sorted(state.Spec{Name: "index"})
	a.next = a.groups.Record(state.Spec{Name: "next", Words: 1})
	a.timers = a.groups.Timers("ends", a.domain, a.fireGroup)
	a.timers.Ahead = a.prefetchSlices
	a.window, err = aggregate.NewFold(spec)
	ctx.State.Page(a.window.Keys)
	return a, err
}

func (a *slicedAggregate) Process(_ int, batch *vec.Batch) error {
	rows, sliceEnds, err := a.cut(batch)
	if err != nil {
		return err
	}
	if a.merges && a.cumulates && a.shared() {
		a.joinFirstSlices(batch, rows, sliceEnds)
	}
	keys := a.slices.ResolveIn(batch.Columns, a.ordinals, rows, sliceEnds)
	if !a.merges {
		a.table.Bind(batch.Columns)
		a.table.Prepare(keys, rows)
	}
	for i, slice := range keys {
		if !a.table.Has(slice) {
			a.open(slice, sliceEnds[i])
		}
		if row := int(rows[i]); a.merges {
			a.table.MergePartial(slice, batch.Columns[len(a.ordinals)].Bytes(row))
		} else {
			a.table.UpdatePrepared(i, slice, row, batch.Kinds[row])
		}
	}
	return a.table.Err()
}

// joinFirstSlices has the rows of a group's next window go to the slice into which that window would merge them.
func (a *slicedAggregate) joinFirstSlices(batch *vec.Batch, rows []int32, sliceEnds []int64) {
	for i, group := range a.groups.ResolveIn(batch.Columns, a.ordinals, rows, nil) {
		if next := a.next.Get(group); next != nil && sliceEnds[i] <= next[0] {
			sliceEnds[i] = min(sliceEnds[i], a.index.Time(a.index.First(group)))
		}
	}
}

// open sees to it that the windows of a new slice fire.
func (a *slicedAggregate) open(slice state.Key, sliceEnd int64) {
	if a.groups == nil {
		a.timers.Set(slice, a.FiresAt(sliceEnd))
		return
	}
	group, end := a.groups.Lookup(a.slices.Bytes(slice), 0), a.firstOpen(sliceEnd)
	a.index.PutAt(group, sliceEnd, nil)
	if next := a.next.Get(group); next == nil || end < next[0] {
		a.schedule(group, end)
	}
}

func (a *slicedAggregate) schedule(group state.Key, end int64) {
	next, _ := a.next.Edit(group)
	next[0] = end
	a.timers.Set(group, a.FiresAt(end))
}

func (a *slicedAggregate) fireSlice(slice state.Key, _ int64) error {
	a.emit(slice, a.slices.Namespace(slice))
	a.table.Clear(slice)
	return a.table.Err()
}

func (a *slicedAggregate) emit(slice state.Key, end int64) {
	if a.table.Rows(slice) > 0 {
		a.table.Results(slice, a.writer.results, a.writer.add(types.Insert, a.slices.Bytes(slice), a.start(end), end))
	}
}

func (a *slicedAggregate) fireGroup(group state.Key, time int64) error {
	next := a.next.Get(group)
	if next == nil || a.FiresAt(next[0]) > time {
		return nil
	}
	end := next[0]
	if a.cumulates {
		a.emitCumulated(group, end)
	} else {
		a.emitHop(group, end)
	}
	a.advance(group, end)
	return errors.Join(a.table.Err(), a.window.Err())
}

func (a *slicedAggregate) prefetchSlices(groups []state.Key) {
	const mostSlices, entriesEach = 12, 32
	if a.index.PrefetchFirst(groups, mostSlices); a.table.Compact() {
		return
	}
	for _, group := range groups {
		for entry, left := a.index.First(group), mostSlices; entry != 0 && left > 0; entry, left = a.index.Next(entry), left-1 {
			a.slices.Expect(a.groups.Bytes(group), a.index.Time(entry))
		}
	}
	a.slices.PrefetchExpected(entriesEach)
}

func (a *slicedAggregate) sliceAt(group state.Key, entry state.Entry) state.Key {
	return a.slices.Find(a.groups.Bytes(group), a.index.Time(entry))
}

// emitCumulated merges the slices for good, since every later window holds them too.
func (a *slicedAggregate) emitCumulated(group state.Key, end int64) {
	first := a.index.First(group)
	total := a.sliceAt(group, first)
	for entry := a.index.Next(first); entry != 0 && a.index.Time(entry) <= end; entry = a.index.Next(first) {
		slice := a.sliceAt(group, entry)
		a.table.Merge(total, a.table, slice)
		a.table.Clear(slice)
		a.index.Remove(entry)
	}
	a.emit(total, end)
}

// appendSliceEnds adds those of a group up to a time. Where few are missing, it adds those too, and spares reading the index.
func (a *slicedAggregate) appendSliceEnds(dst []int64, group state.Key, until int64) []int64 {
	first, last := a.index.Time(a.index.First(group)), a.index.Time(a.index.Last(group))
	if steps := uint64(last-first) / uint64(a.slice); steps < 2*uint64(a.index.Len(group)) {
		for i := int64(0); i <= int64(steps) && first+i*a.slice <= until; i++ {
			dst = append(dst, first+i*a.slice)
		}
		return dst
	}
	for entry := a.index.First(group); entry != 0 && a.index.Time(entry) <= until; entry = a.index.Next(entry) {
		dst = append(dst, a.index.Time(entry))
	}
	return dst
}

func (a *slicedAggregate) emitHop(group state.Key, end int64) {
	a.heldEnds = a.appendSliceEnds(a.heldEnds[:0], group, end)
	a.held = a.slices.FindEach(a.held[:0], a.groups.Bytes(group), a.heldEnds)
	if a.held = slices.DeleteFunc(a.held, func(slice state.Key) bool { return !a.table.Has(slice) }); len(a.held) == 1 {
		a.emit(a.held[0], end)
		return
	}
	if a.newestFirst {
		slices.Reverse(a.held)
	}
	a.window.Reset()
	for _, slice := range a.held {
		a.window.Merge(a.table, slice)
	}
	if a.window.Rows() > 0 {
		a.window.Results(a.writer.results, a.writer.add(types.Insert, a.groups.Bytes(group), a.start(end), end))
	}
}

// advance drops the slices whose last window has just fired, and schedules the next that holds one.
func (a *slicedAggregate) advance(group state.Key, fired int64) {
	for entry := range a.index.All(group) {
		if first, last := a.windowsOf(a.index.Time(entry)); last > fired {
			a.schedule(group, max(first, fired+a.step))
			return
		}
		a.table.Clear(a.sliceAt(group, entry))
		a.index.Remove(entry)
	}
	a.next.Clear(group)
}
