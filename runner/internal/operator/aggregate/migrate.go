package aggregate

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/internal/plan/migration"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

func (g *groups) accumulators() *Table { return g.table }

func (g *groups) Migrate(old operator.Operator, m *migration.Migration) state.Carry {
	return g.table.Migrate(old.(interface{ accumulators() *Table }).accumulators(), m)
}

// Migrate carries the groups of an earlier version of the table.
func (t *Table) Migrate(old *Table, m *migration.Migration) state.Carry {
	was := migration.Accumulators(m.Old).Calls
	return func(_ int, from, to state.Key) {
		if record := old.record.Get(from); record != nil {
			words, _ := t.record.Edit(to)
			words[rowCount] = record[rowCount]
			for i := range t.calls {
				own, source := t.wordsOf(i, words), m.Calls[i]
				// The words of a sum start with its count, so it has all that a sum, a mean and a count need.
				switch whole := max(source.From, source.Sum); {
				case whole != migration.None:
					if copy(own, old.wordsOf(whole, record)); migration.Sums(was[whole].Function) {
						function.WrapSum(own, was[whole].Columns[0].Type)
					}
					// A sum that came from Flink has its count only where Flink keeps one.
					if source.From == migration.None && source.Count != migration.None {
						own[0] = old.wordsOf(source.Count, record)[0]
					}
				case source.Count != migration.None:
					copy(own, old.wordsOf(source.Count, record))
				}
			}
		}
		for i, c := range t.calls {
			for n, part := range c.containers {
				if source := m.Calls[i].From; source != migration.None {
					carryContainer(part, to, old.calls[source].containers[n], from)
				}
			}
		}
		for _, set := range old.distinct {
			for entry := range set.values.All(from) {
				t.carryDistinct(to, old, set, entry, m.Calls)
			}
		}
	}
}

// wordsOf returns a call's part of a record. One past the calls is the COUNT(*) that Flink adds for itself.
func (t *Table) wordsOf(call int, record []int64) []int64 {
	switch {
	case call == len(t.calls):
		return record[rowCount : rowCount+1]
	case call+1 == len(t.calls):
		return record[t.calls[call].offset:]
	}
	return record[t.calls[call].offset:t.calls[call+1].offset]
}

// carryContainer knows those of the built-in functions. No other has a migration.
func carryContainer(part container, to state.Key, old container, from state.Key) {
	switch part := part.(type) {
	case *arrivalPick:
		part.value.CopyFrom(to, old.(*arrivalPick).value, from)
	case *extremePick:
		part.best.CopyFrom(to, old.(*extremePick).best, from)
	case *heap:
		part.counts.CopyFrom(to, old.(*heap).counts, from)
	case *bag:
		part.counts.CopyFrom(to, old.(*bag).counts, from)
	default:
		rows, oldRows := part.(*sequence), old.(*sequence)
		if rows.byArrival.CopyFrom(to, oldRows.byArrival, from); rows.byValue != nil {
			rows.byValue.CopyFrom(to, oldRows.byValue, from)
		}
	}
}

// carryDistinct gives a value of an old set to the calls that go on from those which had seen it.
func (t *Table) carryDistinct(to state.Key, old *Table, from *distinctSet, entry state.Entry, sources []migration.Call) {
	words := from.values.Words(entry)
	for _, set := range t.distinct {
		for place, c := range set.calls {
			source := sources[slices.Index(t.calls, c)].From
			if source == migration.None {
				continue
			}
			switch oldPlace := slices.Index(from.calls, old.calls[source]); {
			case oldPlace < 0:
			case set.counted && words[oldPlace] != 0:
				added, _ := set.values.Put(to, from.values.Key(entry), nil)
				set.values.EditWords(added)[place] = words[oldPlace]
			case !set.counted && words[0]>>oldPlace&1 != 0:
				added, _ := set.values.Put(to, from.values.Key(entry), nil)
				set.mark(added, 1<<place)
			}
		}
	}
}
