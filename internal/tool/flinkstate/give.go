package flinkstate

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/savepoint/binaryrow"
	"github.com/fsqlc/fsqlc/internal/savepoint/serializer"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// Write writes a canonical savepoint, with its plan, from which Flink goes on with some state. Each operator has one subtask,
// whose state Flink deals out. The target needs no Diff. Where it fails, it leaves no files.
func Write(ctx context.Context, state handover.Job, to Target) error {
	if err := otherLayout(to.Plan); err != nil {
		return err
	}
	for _, n := range to.Plan.Nodes {
		if state[n.ID] != nil && isLeftOut(to.Plan, n) {
			state[n.ID].Keys = nil
		}
	}
	return write(ctx, state, to)
}

func write(ctx context.Context, state handover.Job, to Target) error {
	sites, writers := to.Plan.Sites(), map[*execnode.Node]*keyWriter{}
	err := state.Check(to.Plan, func(n *execnode.Node) (err error) {
		if state[n.ID].Keys != nil {
			writers[n], err = newKeyWriter(to, n, sites[n])
		}
		return handover.Refuse(n, err)
	})
	if err != nil {
		return err
	}
	return to.write(savepoint.MetadataFor(to.Plan.Flink), func(out *savepoint.Output) (err error) {
		for _, n := range to.Plan.Nodes {
			taken := state[n.ID]
			if err != nil || taken == nil || taken.Position == nil && writers[n] == nil {
				continue
			}
			p := mainPart(n)
			if taken.Position != nil {
				p = part{name: "source"}
			}
			subtask, uid := &savepoint.Subtask{}, p.uid(to.Plan, n)
			o := &savepoint.Operator{
				Name: operatorName(n), UID: uid, ID: savepoint.IDOf(uid), Parallelism: 1, MaxParallelism: plandiff.KeyGroups(to.Plan, n), Subtasks: []*savepoint.Subtask{subtask},
			}
			if out.Operators = append(out.Operators, o); taken.Position == nil {
				err = writers[n].write(ctx, taken, o, out)
			} else {
				var position handover.Position
				position, err = taken.Position()
				source := sourceAt(n, position)
				o.Coordinator, subtask.Lists = source.Coordinator, source.Readers
			}
		}
		return err
	})
}

func operatorName(n *execnode.Node) string {
	if _, isSink := n.Operator.(*execnode.Sink); isSink {
		return fmt.Sprintf("%s[%d]", materializerName, n.ID)
	}
	return handover.Name(n)
}

// otherLayout refuses the settings under which Flink's operators keep other states than their nodes declare, or have no uids.
func otherLayout(plan *execnode.Plan) error {
	for key, usual := range map[string]string{
		"table.exec.async-state.enabled": "", "table.exec.uid.generation": "", "table.exec.sink.upsert-materialize-strategy": "LEGACY",
	} {
		if value := plandiff.RecordedSettings(plan)[key]; value != "" && !strings.EqualFold(value, usual) {
			return source.Unsupportedf(source.Span{}, "moving a job to Flink with '%s' = '%s'", key, value)
		}
	}
	return nil
}

// keyWriter turns the keys of one node into entries.
type keyWriter struct {
	header savepoint.Header
	now    int64
	sorted *shuffle
	groups int
	// stores has one for each state of the header but the timers, which come last.
	stores    []storeWriter
	namespace execnode.Namespace
	encodeKey serializer.Encoder

	entry            savepoint.Entry
	key, rest, value wire.Writer
}

type storeWriter struct {
	mapKey, value serializer.Encoder
	hasTTL        bool
}

func newKeyWriter(to Target, n *execnode.Node, site *execnode.Site) (*keyWriter, error) {
	key, err := handover.NewKey(site)
	if err = cmp.Or(err, serializer.Obstacle(site.Key().Row(), false)); err != nil {
		return nil, err
	}
	d := serializer.Dialect{Flink: to.Plan.Flink}
	w := &keyWriter{header: savepoint.Header{Key: d.Of(key.Columns.Type)}, now: to.Now.UnixMilli(), sorted: to.newShuffle(), namespace: key.Stores[0].Namespace}
	w.encodeKey = w.header.Key.NewEncoder(key.Columns.Type, binaryrow.AsKey)
	namespace := [...]*serializer.Serializer{
		execnode.NoNamespace: serializer.Void, execnode.WindowEnd: serializer.NewScalar(types.BigInt), execnode.WindowBounds: serializer.TimeWindow,
	}[w.namespace]
	for _, store := range key.Stores {
		if err := cmp.Or(obstacleIn(store.Value), obstacleIn(store.MapKey)); err != nil {
			return nil, err
		}
		value := describe(d, store.Value)
		s := storeWriter{value: value.NewEncoder(store.Values.Type, binaryrow.AsRow), hasTTL: n.TTL(store.Kept) > 0 && !store.Lasting}
		var mapKey *serializer.Serializer
		if store.MapKeys != nil {
			mapKey = describe(d, store.MapKey)
			s.mapKey = mapKey.NewEncoder(store.MapKeys.Type, binaryrow.Use(store.MapKey.Projected))
		}
		w.stores, w.header.States = append(w.stores, s), append(w.header.States, layout{mapKey, value}.state(store.Store, namespace, s.hasTTL))
	}
	if kept := site.States()[0]; kept.Timers != "" {
		domain := "processing_"
		if kept.EventTime {
			domain = "event_"
		}
		w.header.States = append(w.header.States,
			savepoint.NewState(timersPrefix+domain+kept.Timers, savepoint.TimersShape, namespace, serializer.NewTimers(w.header.Key, namespace)))
	}
	return w, nil
}

// obstacleIn returns a type in a content for which no serializer can be described.
func obstacleIn(c execnode.Content) (err error) {
	flat := []types.Field{{Type: c.Type}}
	switch {
	case c.Form == execnode.SortedMapForm:
		flat = c.Parts[0].Type.Fields
	case c.Conversion > execnode.ToInternal && c.Type.Kind == types.KindArray:
		flat = c.Type.Fields
	case c.Conversion == execnode.Unconverted:
		flat = nil
	}
	for _, field := range flat {
		if !serializer.IsScalar(field.Type) {
			return fmt.Errorf("values of the type %v to sort or count", field.Type)
		}
	}
	for _, part := range c.Parts {
		err = cmp.Or(err, obstacleIn(part))
	}
	if c.Parts == nil && c.Form != execnode.OpaqueForm {
		return serializer.Obstacle(c.Type, c.Form == execnode.AccumulatorForm)
	}
	return err
}

// describe is the reverse of fits.
func describe(d serializer.Dialect, c execnode.Content) *serializer.Serializer {
	switch {
	case c.Form == execnode.ListForm:
		return serializer.NewList(describe(d, c.Parts[0]))
	case c.Form == execnode.TupleForm:
		return serializer.NewPair(describe(d, c.Parts[0]), describe(d, c.Parts[1]))
	case c.Form == execnode.SortedMapForm:
		var order []serializer.Ordering
		for i, field := range c.Order {
			order = append(order, serializer.Ordering{Type: c.Parts[0].Type.Fields[i].Type, Descending: field.Descending, NullsLast: field.NullsLast})
		}
		return d.SortedMap(describe(d, c.Parts[0]), describe(d, c.Parts[1]), order)
	case c.Conversion != execnode.Unconverted:
		return d.External(c.Type, c.Conversion == execnode.ToArrays)
	}
	return d.Of(c.Type)
}

// write gives an operator's one subtask its state.
func (w *keyWriter) write(ctx context.Context, from *handover.Node, o *savepoint.Operator, out *savepoint.Output) (err error) {
	defer w.sorted.close()
	w.groups = o.MaxParallelism
	if err := from.Keys(ctx, w.add); err != nil {
		return err
	}
	if w.namespace == execnode.WindowEnd {
		o.Subtasks[0].Lists = savepoint.WatermarkLists(from.Watermark)
	}
	o.Subtasks[0].Keyed, err = out.WriteKeyed(o, 0, &w.header, func(out *savepoint.KeyedWriter) error {
		return w.sorted.drain(func(group int, key, value []byte) error { return (&stored{group, key, value}).writeTo(out) })
	})
	return cmp.Or(err, ctx.Err())
}

func (w *keyWriter) add(key *handover.Key) error {
	w.key = w.key[:0]
	w.encodeKey(&w.key, key.Columns, 0)
	e := &w.entry
	e.Key = w.key[4:]
	e.Group = savepoint.KeyGroup(e.Key, w.groups)
	for state, store := range key.Stores {
		for row := 0; row < store.Len(); {
			row = w.encode(store, w.stores[state], row)
			if err := w.emit(state); err != nil {
				return err
			}
		}
	}
	for _, timer := range key.Timers {
		e.Time, w.rest, w.value = timer.Time, w.rest[:0], w.value[:0]
		writeWindow(&w.rest, w.namespace, timer.Window)
		if err := w.emit(len(w.stores)); err != nil {
			return err
		}
	}
	return nil
}

// encode sets rest and value to the entry that starts at a row, and returns the row after it.
func (w *keyWriter) encode(store *handover.Entries, s storeWriter, row int) int {
	w.rest, w.value = w.rest[:0], w.value[:0]
	if writeWindow(&w.rest, w.namespace, store.Windows[row]); s.mapKey != nil {
		s.mapKey(&w.rest, store.MapKeys, row)
		w.value.Bool(false)
	}
	for {
		if s.hasTTL {
			w.value.Long(cmp.Or(store.Written[row], w.now))
		}
		s.value(&w.value, store.Values, row)
		if row++; store.Shape != execnode.ListStore || row == store.Len() || store.Windows[row] != store.Windows[row-1] {
			return row
		}
		w.value.Raw(',')
	}
}

func (w *keyWriter) emit(state int) error {
	w.entry.State, w.entry.Rest, w.entry.Value = state, w.rest, w.value
	return w.sorted.addEntry(&w.entry, &w.header, w.groups)
}
