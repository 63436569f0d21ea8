package window

import (
	"math"

	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/operator/aggregate"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// slicePort translates the slices of a key, and the timers of its windows.
type slicePort struct {
	*slicedAggregate
	groupPort *aggregate.Port
	// everyWindow says that Flink has a timer for each window with a row. Otherwise one window's timer sets that of the next.
	everyWindow bool
}

func (a *slicedAggregate) Port(stores []execnode.Store) (operator.Port, error) {
	groups, err := a.table.NewPort(stores)
	p := &slicePort{a, groups, stores[0].Namespace == execnode.WindowBounds}
	return operator.Port{Export: p.export, Import: p.load}, err
}

func (p *slicePort) export(key []byte, to *handover.Key) error {
	if p.groups != nil {
		p.exportShared(key, to)
	}
	for slice := range p.slices.All() {
		end := p.slices.Namespace(slice)
		if p.groups == nil && p.table.Has(slice) {
			p.addTimer(end, to)
		}
		if err := p.groupPort.Export(slice, handover.Window{Start: end - p.slice, End: end}, to); err != nil {
			return err
		}
	}
	return nil
}

func (p *slicePort) addTimer(end int64, to *handover.Key) {
	to.Timers = append(to.Timers, handover.Timer{Time: p.FiresAt(end), Window: handover.Window{Start: p.start(end), End: end}})
}

// exportShared adds the timers. It also merges what a CUMULATE has emitted into its first slice, where Flink looks for that.
func (p *slicePort) exportShared(key []byte, to *handover.Key) {
	group := p.groups.Lookup(key, 0)
	if p.next.Get(group) == nil {
		return
	}
	next := p.next.Get(group)[0]
	p.addTimer(next, to)
	latest := next
	for entry := range p.index.All(group) {
		sliceEnd := p.index.Time(entry)
		first, last := p.windowsOf(sliceEnd)
		if !p.everyWindow {
			last = first
		}
		for end := max(first, latest+p.step); end <= last; end += p.step {
			p.addTimer(end, to)
			latest = end
		}
		if total := p.start(sliceEnd) + p.step; p.cumulates && sliceEnd < next && sliceEnd != total {
			slice := p.sliceAt(group, entry)
			p.table.Merge(p.slices.Lookup(key, total), p.table, slice)
			p.table.Clear(slice)
		}
	}
}

func (p *slicePort) load(key []byte, from *handover.Key) {
	p.groupPort.Import(from, func(w handover.Window) state.Key {
		slice := p.slices.Lookup(key, w.End)
		if p.groups == nil {
			p.timers.Set(slice, p.FiresAt(w.End))
		} else {
			p.index.PutAt(p.groups.Lookup(key, 0), w.End, nil)
		}
		return slice
	})
	if p.groups != nil {
		fired := int64(math.MaxInt64)
		for _, timer := range from.Timers {
			fired = min(fired, timer.Window.End-p.step)
		}
		p.advance(p.groups.Lookup(key, 0), fired)
	}
}
