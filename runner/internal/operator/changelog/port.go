package changelog

import (
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

func (n *normalize) Port([]execnode.Store) (operator.Port, error) {
	return operator.Port{
		Export: func(key []byte, to *handover.Key) error {
			if row := n.last.Get(n.keys.Lookup(key, 0)); row != nil {
				operator.ExportRow(to.Stores[0], row)
			}
			return nil
		},
		Import: func(key []byte, from *handover.Key) {
			n.encoded = state.AppendRow(n.encoded[:0], from.Stores[0].Values.Children, 0)
			n.last.Set(n.keys.Lookup(key, 0), n.encoded)
		},
	}, nil
}

func (m *materializer) Port([]execnode.Store) (operator.Port, error) {
	return operator.Port{
		Export: func(key []byte, to *handover.Key) error {
			list := to.Stores[0]
			rows := list.Values.Children[0]
			for e := range m.rows.All(m.keys.Lookup(key, 0)) {
				state.DecodeRow(m.rows.Value(e)[m.rows.Words(e)[0]:], rows.Children, rows.Grow())
			}
			if rows.Len() > 0 {
				list.Values.EndList(list.Add(handover.Window{}), 0)
			}
			return nil
		},
		Import: func(key []byte, from *handover.Key) {
			sinkKey, rows := m.keys.Lookup(key, 0), from.Stores[0].Values.Children[0]
			for row := range rows.Len() {
				m.keep(sinkKey, rows.Children, row)
			}
		},
	}, nil
}

// keep adds a row after those of its key.
func (m *materializer) keep(key state.Key, columns []*vec.Vector, row int) {
	m.encoded = state.AppendColumns(m.encoded[:0], columns, m.upsertKey, row)
	offset := len(m.encoded)
	m.encoded = state.AppendRow(m.encoded, columns, row)
	m.rows.EditWords(m.rows.Append(key, m.encoded))[0] = int64(offset)
}
