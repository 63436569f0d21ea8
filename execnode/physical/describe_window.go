package physical

import (
	"fmt"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
)

func (d describer) window() Description {
	switch op := d.Operator.(type) {
	case *execnode.WindowTableFunction:
		return named("WindowTableFunction").With("window", windowText(op.Windowing, d.in))
	case *execnode.WindowAggregate:
		calls := d.wholeCalls(execnode.WindowAccumulators(d.in, op.Aggregation, op.Windowing.Window))[:len(op.Calls)]
		return d.windowed("WindowAggregate", op.Keys, op.Windowing).
			With("select", d.selection(op.Keys, slices.Concat(calls, each(op.Properties, propertyText))))
	case *execnode.LocalWindowAggregate:
		parts := d.localCalls(op.Keys, execnode.WindowAccumulators(d.in, op.Aggregation, op.Windowing.Window))
		return d.windowed("LocalWindowAggregate", op.Keys, op.Windowing).
			With("select", list(append(parts, aliased("slice_end('w$)", d.Columns[len(d.Columns)-1].Name))))
	case *execnode.GlobalWindowAggregate:
		calls := d.mergingCalls(execnode.WindowAccumulators(op.LocalInput, op.Aggregation, op.Windowing.Window), len(op.Keys))
		return d.windowed("GlobalWindowAggregate", op.Keys, op.Windowing).
			With("select", d.selection(op.Keys, slices.Concat(calls, each(op.Properties, propertyText))))
	case *execnode.GroupWindowAggregate:
		names := each(op.Properties, func(p relplan.NamedWindowProperty) string { return p.Name })
		return d.grouped("GroupWindowAggregate", op.Keys).With("window", GroupWindowText(op.Window.Window, op.Window.TimeField.Name)).
			WithIf(len(names) > 0, "properties", list(names)).
			With("select", d.selection(op.Keys, slices.Concat(plainCalls(op.Calls, d.exprs.Names), each(op.Properties, propertyText)))).
			WithIf(d.EarlyFire != nil || d.LateFire != nil, "emit", list(slices.Concat(fireText("early", d.EarlyFire), fireText("late", d.LateFire))))
	case *execnode.WindowRank:
		return d.ranking(named("WindowRank").With("window", windowText(op.Windowing, d.in)), op.Function, op.Range, op.PartitionKeys).
			With("orderBy", orderText(op.Order, d.in)).With("select", d.allColumns())
	case *execnode.WindowDeduplicate:
		return named("WindowDeduplicate").With("window", windowText(op.Windowing, d.in)).With("keep", keepText(op.KeepLast)).
			With("partitionKeys", columnList(d.in, op.PartitionKeys)).With("orderKey", d.in[op.Time].Name).
			With("order", op.Windowing.TimeType.TimeAttribute)
	}
	return Description{}
}

func (d describer) windowed(name string, keys []int, windowing execnode.Windowing) Description {
	return named(name).WithIf(len(keys) > 0, "groupBy", columnList(d.in, keys)).With("window", windowText(windowing, d.in))
}

func windowText(w execnode.Windowing, in types.Schema) string {
	d := named(w.Window.Kind.String())
	switch w.Strategy {
	case execnode.ByTimeAttribute:
		d = d.With("time_col", in[w.Time].Name)
	case execnode.ByAttachedSlice:
		d = d.With("slice_end", in[w.End].Name)
	default:
		if w.Start >= 0 {
			d = d.With("win_start", in[w.Start].Name)
		}
		d = d.With("win_end", in[w.End].Name)
	}
	size, slide := millisText(w.Window.Size), millisText(w.Window.Slide)
	switch w.Window.Kind {
	case relplan.Tumble:
		d = d.With("size", size)
	case relplan.Hop:
		d = d.With("size", size).With("slide", slide)
	case relplan.Cumulate:
		d = d.With("max_size", size).With("step", slide)
	case relplan.Session:
		d = d.With("gap", size).WithIf(len(w.Window.PartitionKeys) > 0, "partition keys", columnList(in, w.Window.PartitionKeys))
	}
	if w.Window.Offset != nil {
		d = d.With("offset", millisText(*w.Window.Offset))
	}
	return d.String()
}

func millisText(millis int64) string {
	return settings.FormatDuration(time.Duration(millis) * time.Millisecond)
}

// GroupWindowText writes the window of GROUP BY TUMBLE, HOP or SESSION.
func GroupWindowText(w relplan.Window, timeColumn string) string {
	switch w.Kind {
	case relplan.Hop:
		return fmt.Sprintf("SlidingGroupWindow('w$, %s, %d, %d)", timeColumn, w.Size, w.Slide)
	case relplan.Session:
		return fmt.Sprintf("SessionGroupWindow('w$, %s, %d)", timeColumn, w.Size)
	}
	return fmt.Sprintf("TumblingGroupWindow('w$, %s, %d)", timeColumn, w.Size)
}

func propertyText(p relplan.NamedWindowProperty) string {
	return [...]string{"start", "end", "rowtime", "proctime", "slice_end"}[p.Property] + "('w$)"
}

func fireText(when string, delay *time.Duration) []string {
	switch {
	case delay == nil:
		return nil
	case *delay == 0:
		return []string{when + " no delay"}
	}
	return []string{fmt.Sprintf("%s delay %d millisecond", when, delay.Milliseconds())}
}
