package rank

import (
	"github.com/fsqlc/fsqlc/internal/plan/migration"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

func (t *top) Migrate(old operator.Operator, m *migration.Migration) state.Carry {
	mover, rows := operator.MoverOf(m, 0), old.(*top).rows
	return func(_ int, from, to state.Key) {
		for e := range rows.All(from) {
			t.keep(to, mover.Move(rows.Value(e)).Columns, 0)
		}
	}
}

// carryTimed carries a row that follows its event time.
func carryTimed(to, from *state.Value, mover *operator.Mover) state.Carry {
	return func(_ int, oldKey, key state.Key) {
		if kept := from.Get(oldKey); kept != nil {
			time, row := state.DecodeInt(kept)
			to.Set(key, append(state.AppendInt(nil, time), mover.Encode(row)...))
		}
	}
}

func (r *replacing) Migrate(old operator.Operator, m *migration.Migration) state.Carry {
	return carryTimed(r.kept, old.(*replacing).kept, operator.MoverOf(m, 0))
}

func (f *first) Migrate(old operator.Operator, m *migration.Migration) state.Carry {
	carryRow := func(int, state.Key, state.Key) {}
	if f.earliest != nil {
		carryRow = carryTimed(f.earliest, old.(*first).earliest, operator.MoverOf(m, 0))
	}
	return func(table int, from, to state.Key) {
		f.emitted.CopyFrom(to, old.(*first).emitted, from)
		carryRow(table, from, to)
	}
}
