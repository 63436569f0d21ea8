package changelog

import (
	"bytes"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/value/cast"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// The words of a held change.
const (
	heldWatermark = iota
	heldSign
	heldWords
)

// conflictResolver runs ON CONFLICT DO NOTHING and DO ERROR. A row may come before the retraction of the one
// that it replaces, but not by more than a watermark. So two rows conflict only if both are left at the next.
type conflictResolver struct {
	ctx        *operator.Context
	sink       *execnode.Sink
	primaryKey []int
	keys       *state.Keys
	held       *state.List
	written    *state.Value
	timers     *state.Timers
	encoded    []byte
	decoded    *vec.Batch
}

// NewConflictResolver returns the materializer of a sink that Waits. Its input is partitioned by the primary key.
func NewConflictResolver(ctx *operator.Context, node *execnode.Node, sink *execnode.Sink) (operator.Operator, error) {
	in := ctx.Inputs[0]
	r := &conflictResolver{ctx: ctx, sink: sink, primaryKey: sink.PrimaryKey(), decoded: vec.NewBatch(in.Types())}
	r.keys = ctx.State.Keys(state.Spec{Name: "conflict-keys", Types: in.Select(r.primaryKey).Types(), TTL: node.TTL(0)})
	r.held = r.keys.List(state.Spec{Name: "held", Types: in.Types(), Words: heldWords})
	r.written = r.keys.Value(state.Spec{Name: "written", Types: in.Types()})
	r.timers = r.keys.Timers("due", state.EventTime, r.settle)
	return r, nil
}

func (r *conflictResolver) Process(_ int, batch *vec.Batch) error {
	watermark := min(r.ctx.Watermark(), operator.EndWatermark-1)
	for i, key := range r.keys.Resolve(batch, r.primaryKey) {
		row, sign := int(batch.Rows[i]), int64(-1)
		if batch.Kinds[row].Adds() {
			sign = 1
		}
		r.encoded = state.AppendRow(r.encoded[:0], batch.Columns, row)
		words := r.held.EditWords(r.held.Append(key, r.encoded))
		words[heldWatermark], words[heldSign] = watermark, sign
		r.timers.Set(key, watermark+1)
	}
	return nil
}

// Finish settles the changes that came after the last watermark.
func (r *conflictResolver) Finish() error {
	return r.ctx.State.FireTimers(state.EventTime, operator.EndWatermark)
}

func (r *conflictResolver) settle(key state.Key, time int64) error {
	written := slices.Clone(r.written.Get(key))
	live := r.liveRows(key, written, time)
	switch {
	case len(live) > 1 && r.sink.OnConflict.Action == ast.FailOnConflict:
		return operator.Failf("two rows for `%s` have the primary key %s, and the INSERT says ON CONFLICT DO ERROR",
			r.sink.Target.Table.ID.Name, r.keyText(live[0]))
	case len(live) == 0 && written != nil:
		r.emit(types.Delete, written)
		r.written.Clear(key)
	case len(live) == 0 || bytes.Equal(live[0], written):
	case written == nil:
		r.emit(types.Insert, live[0])
		r.written.Set(key, live[0])
	default:
		r.emit(types.UpdateAfter, live[0])
		r.written.Set(key, live[0])
	}
	return nil
}

// liveRows takes the changes that are due, and returns the rows that they leave. The written row comes first, as does its update.
func (r *conflictResolver) liveRows(key state.Key, written []byte, time int64) (live [][]byte) {
	// A restart resets the watermark, so a change is also due if a later one is.
	last := r.held.Last(key)
	for last != 0 && r.held.Words(last)[heldWatermark] >= time {
		last = r.held.Prev(last)
	}
	type net struct {
		row   []byte
		count int64
	}
	var order []*net
	byIdentity := map[string]*net{}
	apply := func(row []byte, sign int64) {
		identity := r.identity(row)
		if byIdentity[identity] == nil {
			byIdentity[identity] = &net{}
			order = append(order, byIdentity[identity])
		}
		n := byIdentity[identity]
		if n.count += sign; r.sink.InputUpsertKey != nil {
			n.count = max(sign, 0)
		}
		if sign > 0 {
			n.row = slices.Clone(row)
		}
	}
	if written != nil {
		apply(written, 1)
	}
	for done := last == 0; !done; {
		e := r.held.First(key)
		apply(r.held.Value(e), r.held.Words(e)[heldSign])
		done = e == last
		r.held.Remove(e)
	}
	for _, n := range order {
		live = append(live, slices.Repeat([][]byte{n.row}, int(min(max(n.count, 0), 2)))...)
	}
	return live
}

// identity is a row's upsert key, or else all of it.
func (r *conflictResolver) identity(row []byte) string {
	if r.sink.InputUpsertKey == nil {
		return string(row)
	}
	r.encoded = state.AppendColumns(r.encoded[:0], r.decode(row), r.sink.InputUpsertKey, 0)
	return string(r.encoded)
}

func (r *conflictResolver) decode(row []byte) []*vec.Vector {
	r.decoded.Reset(1)
	state.DecodeRow(row, r.decoded.Columns, 0)
	return r.decoded.Columns
}

func (r *conflictResolver) emit(kind types.RowKind, row []byte) {
	state.DecodeRow(row, r.ctx.Out.Columns, r.ctx.Out.Add(kind))
}

func (r *conflictResolver) keyText(row []byte) string {
	columns, parts := r.decode(row), make([]string, len(r.primaryKey))
	for i, column := range r.primaryKey {
		value := []byte("NULL")
		if !columns[column].IsNull(0) {
			value = cast.Options{Display: true}.Text(r.ctx.Inputs[0][column].Type)(nil, columns[column], 0)
		}
		parts[i] = r.sink.Target.Table.PrimaryKey.Columns[i] + " = " + string(value)
	}
	return strings.Join(parts, ", ")
}
