package changelog

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// materializer stands before a keyed sink whose key is not its input's upsert key. Changes of one sink
// key may then arrive out of order, so it keeps every live row of a key and emits the newest.
type materializer struct {
	out                   *operator.Output
	primaryKey, upsertKey []int
	keys                  *state.Keys
	// rows are in the order of arrival. Each value starts with what identifies the row, its upsert key
	// or else all of it, and its word is the offset of the row.
	rows       *state.List
	byIdentity *state.Finder
	encoded    []byte
}

// NewMaterializer returns the upsert materializer of a sink. Its input is partitioned by primaryKey.
func NewMaterializer(ctx *operator.Context, node *execnode.Node, sink *execnode.Sink, primaryKey []int) (operator.Operator, error) {
	in := ctx.Inputs[0]
	keys := ctx.State.Keys(state.Spec{Name: "sink-keys", Types: in.Select(primaryKey).Types(), TTL: node.TTL(0)})
	m := &materializer{out: ctx.Out, primaryKey: primaryKey, upsertKey: sink.InputUpsertKey, keys: keys}
	m.rows = keys.List(state.Spec{Name: "rows", Types: in.Types(), Words: 1})
	keyColumns := vec.NewBatch(in.Select(m.upsertKey).Types()).Columns
	m.byIdentity = m.rows.Finder(func(value []byte) []byte { return identityOf(value, len(state.Leading(value, keyColumns))) })
	return m, nil
}

func identityOf(value []byte, offset int) []byte {
	if offset > 0 {
		return value[:offset]
	}
	return value
}

func (m *materializer) Process(_ int, batch *vec.Batch) error {
	for i, key := range m.keys.Resolve(batch, m.primaryKey) {
		row := int(batch.Rows[i])
		m.encoded = state.AppendColumns(m.encoded[:0], batch.Columns, m.upsertKey, row)
		offset := len(m.encoded)
		m.encoded = state.AppendRow(m.encoded, batch.Columns, row)
		identity := identityOf(m.encoded, offset)
		if !batch.Kinds[row].Adds() {
			m.retract(key, m.byIdentity.First(key, identity), batch, row)
			continue
		}
		kind := types.UpdateAfter
		if m.rows.Len(key) == 0 {
			kind = types.Insert
		} else if offset > 0 {
			if old := m.byIdentity.First(key, identity); old != 0 {
				m.rows.Remove(old)
			}
		}
		m.rows.EditWords(m.rows.Append(key, m.encoded))[0] = int64(offset)
		m.out.Copy(m.out.Add(kind), 0, batch.Columns, row)
	}
	return nil
}

func (m *materializer) retract(key state.Key, e state.Entry, batch *vec.Batch, row int) {
	if e == 0 {
		return
	}
	wasNewest := e == m.rows.Last(key)
	m.rows.Remove(e)
	if newest := m.rows.Last(key); newest == 0 {
		m.out.Copy(m.out.Add(types.Delete), 0, batch.Columns, row)
	} else if wasNewest {
		state.DecodeRow(m.rows.Value(newest)[m.rows.Words(newest)[0]:], m.out.Columns, m.out.Add(types.UpdateAfter))
	}
}
