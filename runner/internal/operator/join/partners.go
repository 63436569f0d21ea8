package join

import (
	"slices"

	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// search is the stored rows that hold a value in some column.
type search struct {
	finder *state.Finder
	value  []byte
}

// comparedIn returns what cuts the value that an alternative compares out of a side's stored row.
func (p *pairs) comparedIn(side int, a operator.Alternative) func(row []byte) []byte {
	return state.ColumnOf(p.decoded[side].Columns, a.Columns[side])
}

// offerPartners offers the rows of a key that the probing row may match. There is a finder for each alternative.
func (p *pairs) offerPartners(row int32, key state.Key, rows chain, finders []*state.Finder) {
	if p.alternatives == nil || operator.MatchesAll(p.alternatives, p.side, p.probe.Columns, int(row)) {
		for e := rows.First(key); e != 0 && !p.isDecided(row); e = rows.Next(e) {
			p.offer(row, e, rows.Value(e))
		}
		return
	}
	p.searches = p.searches[:0]
	for i, a := range p.alternatives {
		earlier := p.searches
		for _, value := range a.Sought(&p.sought[i], p.side, p.probe.Columns, int(row)) {
			if value == nil {
				continue
			}
			p.searches = append(p.searches, search{finders[i], value})
			for e := finders[i].First(key, value); e != 0 && !p.isDecided(row); e = finders[i].Next(e) {
				if !slices.ContainsFunc(earlier, func(s search) bool { return s.finder.Is(e, s.value) }) {
					p.offer(row, e, rows.Value(e))
				}
			}
		}
	}
}

func (p *pairs) isDecided(row int32) bool {
	return p.oneMatchDecides && len(p.matches) > 0 && p.matches[len(p.matches)-1].row == row
}
