package match

import (
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// history is the recent rows of one partition, by position.
type history interface {
	row(position int) []byte
	time(position int) int64
	// serial tells a row from all others that the partition has had.
	serial(position int) uint64
	// partition returns the encoded partition keys.
	partition() []byte
}

// attempt is a match, finished or not.
type attempt struct {
	start int
	// term is the one that took the last row.
	term int
	// taken counts the rows of each term.
	taken    []int
	finished bool
	// riders counts the attempts from the next rows that this one stands for. In each, the term stretch has one row less.
	riders, stretch int
}

// rows returns the positions that a term took, or all terms for allTerms.
func (a *attempt) rows(term int) (from, to int) {
	to = a.start
	for t, count := range a.taken {
		if from, to = to, to+count; t == term {
			return from, to
		}
	}
	return a.start, to
}

// automaton follows every way in which the pattern may match the rows of a partition.
type automaton struct {
	spec    relplan.MatchSpec
	history history
	out     *operator.Output
	// within is math.MaxInt64 where a match may take any time.
	within int64
	// conditions has one entry a term, which is nil where any row will do.
	conditions []*formula
	measures   *formula
	// readings are what the conditions look at, and volatile says that one may answer otherwise for the same rows.
	readings []reading
	volatile bool
	pruneAt  int

	// attempts are ordered by their start.
	attempts, next []attempt
	now            int64
	// counts is where the attempts' slices lie, until the next load.
	counts []int
	// foreseen is the place of the next row in the batch that foresee had, or -1.
	foreseen int
}

func newAutomaton(ctx *operator.Context, spec relplan.MatchSpec, output types.Schema, history history) (_ *automaton, err error) {
	m := &automaton{spec: spec, history: history, out: ctx.Out, foreseen: -1, within: math.MaxInt64, conditions: make([]*formula, len(spec.Pattern))}
	if spec.Within != nil {
		m.within = spec.Within.Value.Int
	}
	for _, definition := range spec.Definitions {
		if term := m.termOf(definition.Name); term >= 0 {
			if m.conditions[term], err = newCondition(ctx, m, term, definition.Expr); err != nil {
				return nil, err
			}
		}
	}
	m.measures, err = newMeasures(ctx, m, output[len(spec.PartitionKeys):])
	return m, err
}

// allTerms is the term of a variable that is not in the pattern, such as "*".
const allTerms = -1

func (m *automaton) termOf(variable string) int {
	return slices.IndexFunc(m.spec.Pattern, func(t relplan.PatternTerm) bool { return t.Variable == variable })
}

// foresee tests, for a whole batch at once, the conditions that read only the new row.
func (m *automaton) foresee(rows *vec.Batch) {
	for _, condition := range m.conditions {
		condition.foresee(rows)
	}
}

// newCounts returns a copy of the rows that each term took, or zeros for nil.
func (m *automaton) newCounts(from []int) []int {
	const attemptsAtOnce = 256
	terms := len(m.spec.Pattern)
	if cap(m.counts)-len(m.counts) < terms {
		m.counts = make([]int, 0, attemptsAtOnce*terms)
	}
	end := len(m.counts) + terms
	counts := m.counts[len(m.counts):end:end]
	m.counts = m.counts[:end]
	clear(counts[copy(counts, from):])
	return counts
}

// step offers the row at a position to each attempt, and starts one more there.
func (m *automaton) step(position int) error {
	m.now, m.next = m.history.time(position), m.next[:0]
	for _, condition := range m.conditions {
		condition.begin(m.foreseen)
	}
	m.foreseen, m.attempts = -1, append(m.attempts, attempt{start: position, taken: m.newCounts(nil)})
	for _, a := range m.attempts {
		from := len(m.next)
		if a.finished {
			m.next = append(m.next, a)
		} else if err := m.extend(a, a.term); err != nil {
			return err
		} else if a.riders > 0 {
			m.dismount(from)
		}
	}
	m.attempts, m.next = m.next, m.attempts
	err := m.emitSettled()
	m.prune()
	return err
}

// extend adds to next each way in which the term, or one after it, can take the new row.
func (m *automaton) extend(a attempt, term int) error {
	if term == len(m.spec.Pattern) {
		return nil
	}
	t, takes := &m.spec.Pattern[term], false
	var longer attempt
	if (t.Max < 0 || a.taken[term] < t.Max) && !m.conditions[term].isKnownToFail() {
		longer = attempt{start: a.start, term: term, taken: m.newCounts(a.taken), riders: a.riders, stretch: a.stretch}
		longer.taken[term]++
		var err error
		if takes, err = m.conditions[term].holds(longer); err != nil {
			return err
		}
	}
	// As in Flink, a greedy term never leaves a row that it can take to the next. B? is not greedy.
	greedy := !t.Reluctant && (t.Min != 0 || t.Max != 1)
	if takes && !t.Reluctant {
		m.keep(longer)
	}
	if a.taken[term] >= t.Min && (!takes || !greedy) {
		if err := m.extend(a, term+1); err != nil {
			return err
		}
	}
	if takes && t.Reluctant {
		m.keep(longer)
	}
	return nil
}

// keep adds an attempt to next. It is finished as soon as nothing more is required, since any longer
// match from the same row would be skipped.
func (m *automaton) keep(a attempt) {
	a.finished = true
	for term, taken := range a.taken {
		a.finished = a.finished && taken >= m.spec.Pattern[term].Min
	}
	m.next = append(m.next, a)
}

// expire drops the unfinished attempts that have run out of time.
func (m *automaton) expire(now int64) error {
	if m.within == math.MaxInt64 {
		return nil
	}
	if now != operator.EndWatermark {
		m.now = now
	}
	// Attempts are in the order of their times, so most often the first tells that none has run out.
	if len(m.attempts) == 0 || m.history.time(m.attempts[0].start) > now-m.within {
		return nil
	}
	m.dropStarts(false, func(start int) bool { return m.history.time(start) <= now-m.within })
	return m.emitSettled()
}

// emitSettled emits each finished match that no attempt from an earlier row can still displace.
func (m *automaton) emitSettled() error {
	for len(m.attempts) > 0 {
		i := slices.IndexFunc(m.attempts, func(a attempt) bool { return a.finished || a.start != m.attempts[0].start })
		if i < 0 || m.attempts[i].start != m.attempts[0].start {
			return nil
		}
		match := m.attempts[i]
		resume, err := m.resumeAt(match)
		if err == nil {
			err = m.emit(match)
		}
		if err != nil {
			return err
		}
		m.dropStarts(true, func(start int) bool { return start < resume })
	}
	return nil
}

// resumeAt returns the first position at which the next match may start.
func (m *automaton) resumeAt(match attempt) (int, error) {
	if m.spec.Skip == relplan.SkipToNextRow {
		return match.start + 1, nil
	}
	if m.spec.Skip == relplan.SkipPastLastRow {
		_, end := match.rows(allTerms)
		return end, nil
	}
	resume, end := match.rows(m.termOf(m.spec.SkipVariable))
	if resume == end {
		return 0, operator.Failf("AFTER MATCH cannot skip to %s, which took no row in a match", m.spec.SkipVariable)
	}
	if m.spec.Skip == relplan.SkipToLast {
		resume = end - 1
	}
	if resume == match.start {
		return 0, operator.Failf("AFTER MATCH cannot skip to %s, which is the first row of a match and would repeat it", m.spec.SkipVariable)
	}
	return resume, nil
}

func (m *automaton) emit(match attempt) error {
	_, values, err := m.measures.evaluate(match)
	if err != nil {
		return err
	}
	at, keys := m.out.Add(types.Insert), len(m.spec.PartitionKeys)
	state.DecodeRow(m.history.partition(), m.out.Columns[:keys], at)
	m.out.Copy(at, keys, values, 0)
	return nil
}

// oldestStart returns the first position that an attempt needs, or math.MaxInt.
func (m *automaton) oldestStart() int {
	if len(m.attempts) == 0 {
		return math.MaxInt
	}
	return m.attempts[0].start
}

// appendAttempts encodes the attempts, with positions counted from origin. One number holds the term, the stretch and the riders.
func (m *automaton) appendAttempts(dst []byte, origin int) []byte {
	terms := len(m.spec.Pattern)
	for _, a := range m.attempts {
		term := a.term + terms*(a.stretch+terms*a.riders)
		if a.finished {
			term = -1
		}
		dst = appendInts(appendInts(dst, a.start-origin, term), a.taken...)
	}
	return dst
}

func appendInts(dst []byte, values ...int) []byte {
	for _, value := range values {
		dst = state.AppendInt(dst, int64(value))
	}
	return dst
}

func (m *automaton) load(encoded []byte) {
	next := func() int {
		value, rest := state.DecodeInt(encoded)
		encoded = rest
		return int(value)
	}
	for m.attempts, m.counts = m.attempts[:0], m.counts[:0]; len(encoded) > 0; {
		a := attempt{start: next(), term: next(), taken: m.newCounts(nil)}
		if terms := len(a.taken); a.term >= terms {
			a.term, a.stretch, a.riders = a.term%terms, a.term/terms%terms, a.term/terms/terms
		}
		a.finished = a.term < 0
		for term := range a.taken {
			a.taken[term] = next()
		}
		m.attempts = append(m.attempts, a)
	}
}
