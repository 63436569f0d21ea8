package match

import (
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/relplan"
)

// reading is a part of an attempt's rows that a condition looks at.
type reading struct {
	term int
	navigation
}

// prune drops each attempt that an earlier one makes needless, so that a long run of rows keeps few. Two attempts
// that no condition can tell apart fail or finish together, and then the match of the earlier skips the other.
func (m *automaton) prune() {
	// Few attempts cost less to follow than to compare. Where none can be dropped, they are compared ever less often.
	const few = 8
	if m.pruneAt = min(m.pruneAt, 2*len(m.attempts)); m.volatile || len(m.attempts) < max(few, m.pruneAt) {
		return
	}
	skipsOthers := m.spec.Skip == relplan.SkipPastLastRow && m.within == math.MaxInt64
	first, kept := map[string]int{}, m.attempts[:0]
	// A finished attempt waits for earlier ones. Its match may yet skip one of two attempts and spare the other.
	var finishedEnds []int
	var outlook []byte
	for _, a := range m.attempts {
		if a.finished {
			_, end := a.rows(allTerms)
			finishedEnds, kept = append(finishedEnds, end), append(kept, a)
			continue
		}
		outlook = m.appendOutlook(outlook[:0], &a)
		start, seen := first[string(outlook)]
		if seen && (start == a.start || skipsOthers && !endsBetween(finishedEnds, start, a.start)) {
			continue
		}
		first[string(outlook)], kept = a.start, append(kept, a)
	}
	if m.attempts = kept; !skipsOthers {
		m.gatherRiders()
	}
	m.pruneAt = 2 * len(m.attempts)
}

func endsBetween(ends []int, earlier, later int) bool {
	return slices.ContainsFunc(ends, func(end int) bool { return earlier < end && end <= later })
}

// appendOutlook encodes all that decides what becomes of an attempt.
func (m *automaton) appendOutlook(dst []byte, a *attempt) []byte {
	taken := a.taken[a.term]
	if t := m.spec.Pattern[a.term]; t.Max < 0 {
		taken = min(taken, t.Min)
	}
	dst = appendInts(dst, a.term, taken)
	for _, r := range m.readings {
		from, to := a.rows(r.term)
		if !r.fromFirst {
			from = max(from, to-1-r.offset)
		}
		dst = appendInts(dst, from, to)
	}
	return dst
}
