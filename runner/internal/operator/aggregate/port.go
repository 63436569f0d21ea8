package aggregate

import (
	"fmt"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

func (g *groups) Port(stores []execnode.Store) (operator.Port, error) {
	p, err := g.table.NewPort(stores)
	return operator.Port{
		Export: func(key []byte, to *handover.Key) error {
			return p.Export(g.keys.Lookup(key, 0), handover.Window{}, to)
		},
		Import: func(key []byte, from *handover.Key) {
			p.Import(from, func(handover.Window) state.Key { return g.keys.Lookup(key, 0) })
		},
	}, err
}

// Port translates the groups of a Table. Its stores are the row of accumulators, the views of the calls in their order, and
// then two for each DISTINCT set. The second of those is for NULL, which no function that moves takes.
type Port struct {
	table    *Table
	declared *execnode.Accumulators
	// row holds the accumulators of one group, with its views. fields are the part of each call.
	row    *vec.Vector
	fields [][]*vec.Vector
	views  []*vec.Vector
	// translations has one for each call that is no count.
	translations []function.Translation
	encoded      []byte
}

// NewPort returns the obstacle of a call that does not move.
func (t *Table) NewPort(stores []execnode.Store) (*Port, error) {
	p := &Port{table: t, declared: stores[0].Value.Accumulators, row: vec.New(function.Unpacked(stores[0].Value.Type))}
	columns := p.row.Children
	for i, acc := range p.declared.Calls {
		fields := columns[:len(acc.Columns)]
		isResult := acc.Function.Aggregate.Extreme && !acc.Retracts
		if columns = columns[len(fields):]; len(fields) == 1 && fields[0].Type.IsComposite() && !isResult {
			fields = fields[0].Children
		}
		translation, err := t.translation(i, acc)
		if err != nil {
			return nil, err
		}
		p.fields, p.translations = append(p.fields, fields), append(p.translations, translation)
		for _, field := range fields {
			if function.IsView(field.Type) {
				p.views = append(p.views, field)
			}
		}
	}
	if len(p.declared.Distinct) != len(t.distinct) {
		return nil, fmt.Errorf("more than %d DISTINCT calls on one column", maxSetCalls)
	}
	return p, nil
}

func (t *Table) translation(i int, acc execnode.Accumulator) (function.Translation, error) {
	switch aggregate := acc.Function.Aggregate; {
	case acc.Distinct && (len(acc.Args) > 1 || aggregate.Extreme || aggregate.SeesNulls):
		return function.Translation{}, fmt.Errorf("%s(DISTINCT) of %d columns", acc.Function.Name, len(acc.Args))
	case aggregate.Counts:
		return function.Translation{
			Export: func(group function.Group, fields []*vec.Vector) error { fields[0].Ints[0] = group.Words[0]; return nil },
			Import: func(group function.Group, fields []*vec.Vector) { group.Words[0] = fields[0].Ints[0] },
		}, nil
	case aggregate.Translate == nil || t.calls[i].typed.Retracts != acc.Retracts:
		return function.Translation{}, fmt.Errorf("the aggregate function %s", acc.Function.Name)
	default:
		return aggregate.Translate(t.calls[i].typed, t.calls[i].kernel), nil
	}
}

func (p *Port) group(call int, key state.Key, record []int64) function.Group {
	return function.Group{Key: uint32(key), Words: p.table.wordsOf(call, record)}
}

// Export adds a group, if it exists.
func (p *Port) Export(key state.Key, w handover.Window, to *handover.Key) error {
	record := p.table.record.Get(key)
	if record == nil {
		return nil
	}
	p.row.Reset(1)
	for i, translation := range p.translations {
		if err := translation.Export(p.group(i, key, record), p.fields[i]); err != nil {
			return err
		}
	}
	to.Stores[0].Values.Set(to.Stores[0].Add(w), p.row, 0)
	for i, view := range p.views {
		store, contents := to.Stores[1+i], function.ViewOf(view)
		for entry := range contents[0].Len() {
			row := store.Add(w)
			if store.Values.Set(row, contents[len(contents)-1], entry); store.MapKeys != nil {
				store.MapKeys.Set(row, contents[0], entry)
			}
		}
	}
	for i, set := range p.table.distinct {
		set.export(key, w, p.declared.Distinct[i].Counted, to.Stores[1+len(p.views)+2*i])
	}
	return nil
}

// Import fills a group for each window that has accumulators.
func (p *Port) Import(from *handover.Key, groupOf func(handover.Window) state.Key) {
	for row, w := range from.Stores[0].Windows {
		p.row.Reset(1)
		p.row.Set(0, from.Stores[0].Values, row)
		for i, view := range p.views {
			store, contents := from.Stores[1+i], function.ViewOf(view)
			for _, entry := range store.Within(w) {
				if contents[len(contents)-1].Append(store.Values, entry); store.MapKeys != nil {
					contents[0].Append(store.MapKeys, entry)
				}
			}
		}
		key := groupOf(w)
		record, _ := p.table.record.Edit(key)
		// Where Flink does not count the rows, none is ever taken back.
		record[rowCount] = 1
		for i, translation := range p.translations {
			if translation.Import(p.group(i, key, record), p.fields[i]); execnode.CountStar([]relplan.AggCall{p.declared.Calls[i].AggCall}) == 0 {
				record[rowCount] = p.fields[i][0].Ints[0]
			}
		}
		for i, set := range p.table.distinct {
			store := from.Stores[1+len(p.views)+2*i]
			for _, entry := range store.Within(w) {
				p.encoded = state.AppendValue(p.encoded[:0], store.MapKeys, entry)
				added, _ := set.values.Put(key, p.encoded, nil)
				set.loadMarks(set.values.EditWords(added), store.Values, entry, p.declared.Distinct[i].Counted)
				set.values.Backdate(added, store.Written[entry])
			}
		}
	}
}

// export writes a bit for each call or, where Flink counts, a count for each, which are an array unless there is only one.
func (s *distinctSet) export(key state.Key, w handover.Window, counted bool, to *handover.Entries) {
	for e := range s.values.All(key) {
		row, words, marks := to.Add(w), s.values.Words(e), to.Values
		state.DecodeValue(s.values.Key(e), to.MapKeys, row)
		if to.Written[row] = s.values.Written(e); !counted || len(s.calls) == 1 {
			marks.Ints[row] = words[0]
			continue
		}
		counts := marks.Children[0]
		start := counts.Len()
		counts.Extend(start + len(s.calls))
		for call := range s.calls {
			if counts.Ints[start+call] = words[0] >> call & 1; s.counted {
				counts.Ints[start+call] = words[call]
			}
		}
		marks.EndList(row, start)
	}
}

func (s *distinctSet) loadMarks(words []int64, marks *vec.Vector, row int, counted bool) {
	if !counted {
		words[0] = marks.Ints[row]
		return
	}
	start, end := row, row+1
	if marks.Layout == vec.LayoutList {
		start, end = marks.List(row)
		marks = marks.Children[0]
	}
	for call, count := range marks.Ints[start:min(end, start+len(s.calls))] {
		if s.counted {
			words[call] = count
		} else if count > 0 {
			words[0] |= 1 << call
		}
	}
}
