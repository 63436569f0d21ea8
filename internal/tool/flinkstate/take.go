package flinkstate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/savepoint/binaryrow"
	"github.com/fsqlc/fsqlc/internal/savepoint/serializer"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// State returns what the nodes of an edited plan take of the savepoint, migrated as far as the diff says.
// now counts as the last access of the entries whose TTL is turned on.
func (j *Job) State(plan *execnode.Plan, diff *plandiff.Diff, now time.Time) handover.Job {
	taken, sites := handover.Job{}, plan.Sites()
	for _, n := range plan.Nodes {
		if change := diff.OfNew(n); change.TakesState() || change.KeepsCommits {
			taken[n.ID] = &handover.Node{Watermark: handover.NoWatermark}
		}
	}
	for _, o := range j.Operators {
		owner := j.owners[o]
		if owner == nil {
			continue
		}
		change, isMain := diff.OfOld(owner.Node), owner.part == mainPart(owner.Node)
		if !change.TakesState() && (!change.KeepsCommits || isMain) {
			continue
		}
		n, to := change.New, taken[change.New.ID]
		to.Ended = to.Ended || o.Finished
		var obstacle error
		switch family := owner.Site.Class().Family; {
		case family == execnode.Scans:
			obstacle = j.takePosition(o, n, to)
		case family == execnode.Sinks && !isMain:
			obstacle = j.pending(o)
		default:
			obstacle = j.takeKeyed(o, change, sites[n], now, to)
		}
		to.Refusal = cmp.Or(to.Refusal, handover.Refuse(n, obstacle))
	}
	return taken
}

func (j *Job) takeKeyed(o *savepoint.Operator, change *plandiff.Change, site *execnode.Site, now time.Time, to *handover.Node) (err error) {
	if slices.ContainsFunc(o.FilledLists(), func(name string) bool { return name != savepoint.WatermarkState }) && site.States() == nil {
		return errors.New("rows that wait for a call")
	} else if slices.ContainsFunc(o.Subtasks, func(s *savepoint.Subtask) bool { return s.RawKeyed != nil }) {
		return handover.Obstacle("take a canonical savepoint", "timers that are kept apart from its other state")
	} else if !isKeyed(o) || site.States() == nil {
		return nil
	}
	to.Keys = func(ctx context.Context, visit func(*handover.Key) error) (err error) {
		r := &keyReader{job: j, operator: o, visit: visit, sorted: Target{}.newShuffle()}
		defer r.sorted.close()
		if r.key, err = handover.NewKey(site); err == nil && change.Migration() != nil {
			r.rewrite, err = j.rewriteOf(o, change, now)
		}
		if err != nil {
			return err
		}
		return j.eachKeyed(o, func(k *savepoint.Keyed, h *savepoint.Header) error { return r.read(ctx, k, h) })
	}
	to.Watermark, err = j.Watermark(o)
	return err
}

// keyReader gathers the entries of each key, which lie apart in their key group.
type keyReader struct {
	job      *Job
	operator *savepoint.Operator
	// rewrite is nil where the state stays as it is. header describes the entries after it.
	rewrite *rewrite
	header  *savepoint.Header
	sorted  *shuffle
	visit   func(*handover.Key) error

	key *handover.Key
	// stores has the key's entries for each state of the header, or nil for timers.
	stores []*handover.Entries
	// row is the key in hand as Flink has it, and empty before the first.
	row    []byte
	record wire.Writer
}

func (r *keyReader) read(ctx context.Context, k *savepoint.Keyed, h *savepoint.Header) (err error) {
	defer wire.Catch(&err, r.job.Folder)
	add := r.add
	if r.header = h; r.rewrite != nil {
		rules := r.rewrite.rulesFor(h)
		r.header, add = &r.rewrite.header, func(e *savepoint.Entry) error { return r.rewrite.apply(rules[e.State], e, r.add) }
	}
	r.stores = make([]*handover.Entries, len(r.header.States))
	for _, store := range r.key.Stores {
		if i := r.header.State(store.Name); i >= 0 {
			r.stores[i] = store
		}
	}
	group := -1
	err = r.job.Entries(r.operator, k, h, func(e *savepoint.Entry) error {
		if e.Group != group {
			if err := cmp.Or(ctx.Err(), r.endGroup()); err != nil {
				return err
			}
		}
		group = e.Group
		return add(e)
	})
	if err != nil {
		return err
	}
	return r.endGroup()
}

func (r *keyReader) add(e *savepoint.Entry) error {
	r.record = r.record[:0]
	r.record.Short(e.State)
	r.record.Long(e.Time)
	r.record.Bytes(e.Rest)
	r.record.Raw(e.Value...)
	return r.sorted.add(0, e.Key, r.record)
}

func (r *keyReader) endGroup() error {
	err := r.sorted.drain(func(_ int, row, record []byte) error {
		if !bytes.Equal(row, r.row) {
			if err := r.endKey(); err != nil {
				return err
			}
			r.row = append(r.row, row...)
			r.key.Reset()
			binaryrow.Decode(&binaryrow.Value{Bytes: row}, r.key.Columns, 0)
		}
		in := wire.Reader(record)
		state, time, rest := in.Short(), in.Long(), in.Bytes()
		r.decode(state, time, rest, in)
		return nil
	})
	if err != nil {
		return err
	}
	return r.endKey()
}

func (r *keyReader) endKey() error {
	if len(r.row) == 0 {
		return nil
	}
	r.row = r.row[:0]
	return r.visit(r.key)
}

func (r *keyReader) decode(number int, time int64, rest, value wire.Reader) {
	state, store := r.header.States[number], r.stores[number]
	window := readWindow(&rest, state.Namespace)
	if state.Shape == savepoint.TimersShape {
		r.key.Timers = append(r.key.Timers, handover.Timer{Time: time, Window: window})
		return
	} else if state.Shape == savepoint.MapShape && value.Bool() {
		wire.Refuse("moving a NULL in the map state %q", state.Name)
	}
	mapKey, element, hasTTL := partsOf(state)
	for more := len(value) > 0; more; more = state.Shape == savepoint.ListShape && savepoint.NextElement(&value) {
		row := store.Add(window)
		if mapKey != nil {
			mapKey.Decode(&rest, store.MapKeys, row)
		}
		if hasTTL {
			store.Written[row] = value.Long()
		}
		element.Decode(&value, store.Values, row)
	}
	rest.End("a key")
	value.End("a value")
}

// readWindow reads a namespace: a zero byte, the end of a slice, or the bounds of a window.
func readWindow(in *wire.Reader, namespace *serializer.Serializer) (w handover.Window) {
	switch namespace.Class {
	case serializer.VoidClass:
		in.Byte()
	case serializer.TimeWindow.Class:
		w.Start, w.End = in.Long(), in.Long()
	default:
		w.End = in.Long()
	}
	return w
}

func writeWindow(out *wire.Writer, namespace execnode.Namespace, w handover.Window) {
	switch namespace {
	case execnode.NoNamespace:
		out.Raw(0)
	case execnode.WindowBounds:
		out.Long(w.Start)
		out.Long(w.End)
	case execnode.WindowEnd:
		out.Long(w.End)
	}
}
