package changelog

import (
	"github.com/fsqlc/fsqlc/internal/plan/migration"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

func (n *normalize) Migrate(old operator.Operator, m *migration.Migration) state.Carry {
	mover := operator.MoverOf(m, 0)
	return func(_ int, from, to state.Key) {
		if row := old.(*normalize).last.Get(from); row != nil {
			n.last.Set(to, mover.Encode(row))
		}
	}
}

func (m *materializer) Migrate(old operator.Operator, how *migration.Migration) state.Carry {
	mover, rows := operator.MoverOf(how, 0), old.(*materializer).rows
	return func(_ int, from, to state.Key) {
		for e := range rows.All(from) {
			m.keep(to, mover.Move(rows.Value(e)[rows.Words(e)[0]:]).Columns, 0)
		}
	}
}
