package plandiff

import (
	"maps"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/execnode"
)

// markEnded marks the operators that end while their job runs on, as those that read a file of reference data do.
// A savepoint has them as finished, and they never run again.
func markEnded(operators []*operator) {
	runsOn := slices.ContainsFunc(operators, func(o *operator) bool { return !o.Ends })
	for _, o := range operators {
		o.ended = o.Ends && runsOn
	}
}

// staysEnded reports whether a source of the new plan takes over from one that has read all of its rows.
func (o *operator) staysEnded() bool { return o.isSource() && o.goesOn() && o.partner.ended }

// isEdge reports whether a node only says how rows travel, and is no operator of Flink's.
func (o *operator) isEdge() bool {
	switch o.Node.Operator.(type) {
	case *execnode.Exchange, *execnode.Union:
		return true
	}
	return false
}

// endsWith returns a source and the operators after it that end.
func (o *operator) endsWith() []*operator {
	return where(append(o.downstream(), o), func(next *operator) bool { return next.Ends })
}

func filtersOf(operators []*operator) (filters []string) {
	for _, o := range operators {
		filters = union(filters, o.filters...)
	}
	slices.Sort(filters)
	return filters
}

// judgeEnded objects to another filter on the rows of a source that will bring no more.
func (c *Change) judgeEnded() {
	if c.after == nil || !c.after.staysEnded() {
		return
	}
	if was, is := filtersOf(c.before.endsWith()), filtersOf(c.after.endsWith()); !slices.Equal(was, is) {
		c.object(doubt(Ended, readOnce+"the changed filter", was, is))
	}
}

const readOnce = "it is read only once, so none of its rows would reach "

// judgeNewAfterEnd has a source that has ended start again where it gets a new operator, since Flink refuses a task
// in which only some operators have ended.
func (c *Change) judgeNewAfterEnd() {
	if !c.after.staysEnded() {
		return
	}
	if added := first(c.after.endsWith(), func(o *operator) bool { return (o.partner == nil || !o.partner.ended) && !o.isEdge() }); added != nil {
		c.object(doubt(CannotRestore, readOnce+"the new "+added.label()))
	}
}

// otherEnd objects where a source that had an end gets another or none, since its saved splits keep the old one.
func otherEnd(before, after *operator) []objection {
	end := func(o *operator) facet {
		keys := slices.Sorted(maps.Keys(o.Table().Options))
		return meaning("end", options(o.Table(), where(keys, func(key string) bool { return strings.HasPrefix(key, "scan.bounded.") })...))
	}
	if was, is := end(before), end(after); before.Ends && was.hash != is.hash {
		return []objection{doubt(Unproven, difference(was, is)+", and a savepoint of Flink keeps the old one", was.fact, is.fact).onFlink()}
	}
	return nil
}
