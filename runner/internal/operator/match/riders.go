package match

import "slices"

// Where a later attempt may outlive an earlier one, as under WITHIN, none can be dropped. But attempts from consecutive rows
// that no condition can tell apart are followed as one, which has the others as riders. Such an attempt is never finished,
// and shares none of its starts with another.

// shift makes an attempt one of its riders.
func (a *attempt) shift(rows int) {
	a.start, a.riders = a.start+rows, a.riders-rows
	a.taken[a.stretch] -= rows
}

// carry takes an attempt with the same outlook as a rider, if that has the next start and differs in one term alone.
func (a *attempt) carry(later attempt) bool {
	stretch := 0
	for stretch < len(a.taken)-1 && a.taken[stretch] == later.taken[stretch] {
		stretch++
	}
	if later.start != a.start+a.riders+1 || !slices.Equal(a.taken[stretch+1:], later.taken[stretch+1:]) ||
		a.riders > 0 && a.stretch != stretch || later.riders > 0 && later.stretch != stretch {
		return false
	}
	a.stretch, a.riders = stretch, a.riders+1+later.riders
	return true
}

// gatherRiders turns all the attempts that it can into riders.
func (m *automaton) gatherRiders() {
	all, kept := m.attempts, m.attempts[:0]
	var outlook, carrier []byte
	lastStart := -1
	for i, a := range all {
		alone := !a.finished && a.start != lastStart && (i+1 == len(all) || all[i+1].start != a.start)
		if lastStart, outlook = a.start, outlook[:0]; alone {
			outlook = m.appendOutlook(outlook, &a)
		}
		if !alone || !slices.Equal(outlook, carrier) || !kept[len(kept)-1].carry(a) {
			kept, carrier = append(kept, a), append(carrier[:0], outlook...)
		}
	}
	m.attempts = kept
}

// dismount gives each rider its own copy of what has become of an attempt, from a place of next on, if that has branched or finished.
func (m *automaton) dismount(from int) {
	results := m.next[from:]
	if len(results) == 0 || len(results) == 1 && !results[0].finished {
		return
	}
	for rows := range results[0].riders {
		for _, rider := range results {
			rider.taken = m.newCounts(rider.taken)
			rider.shift(rows + 1)
			rider.riders = 0
			m.next = append(m.next, rider)
		}
	}
	for i := range results {
		m.next[from+i].riders = 0
	}
}

// dropStarts removes the attempts and riders whose starts pass a test, which holds up to some position. finishedToo removes
// finished ones as well.
func (m *automaton) dropStarts(finishedToo bool, isGone func(start int) bool) {
	for i := range m.attempts {
		for a := &m.attempts[i]; a.riders > 0 && isGone(a.start); {
			a.shift(1)
		}
	}
	m.attempts = slices.DeleteFunc(m.attempts, func(a attempt) bool { return (finishedToo || !a.finished) && isGone(a.start) })
}
