package finding

import (
	"fmt"
	"slices"

	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/analysis"
)

var unboundedState = Kind{
	Code:    "unbounded-state",
	Summary: "An operator's state grows for as long as the job runs",
	Doc: "A join, an aggregate, a Top-N or a deduplication over an endless stream of inserts keeps something for each row or key, " +
		"and nothing frees it. Checkpoints get slower until the job fails. State that follows a changing table, whose deletes free it, " +
		"is no finding. Operators that only inherit the growth of an earlier one share its finding.\n\n" +
		"Use a window, an interval join or `WITHIN`, which are exact. Or set a TTL, with `table.exec.state.ttl` or a `STATE_TTL` hint, " +
		"and accept that a key which returns after it starts afresh. If the keys are few, as with countries, silence the finding.",
	Example: "SELECT customer, SUM(amount) FROM orders GROUP BY customer;",
	Fixed:   "SELECT /*+ STATE_TTL('orders' = '30 d') */ customer, SUM(amount) FROM orders GROUP BY customer;",
	Job: func(p *JobPass) {
		inherits := map[*analysis.Operator]bool{}
		for _, o := range p.Operators {
			inherits[o] = slices.ContainsFunc(o.Inputs, func(input *analysis.Operator) bool { return inherits[input] || input.Unbounded() })
			if o.Unbounded() && !inherits[o] && !p.blamed[o] {
				p.ReportOn(o, o.Node.Span, "the state of this %s grows for ever: it keeps %s", o.Noun, growing(o)).Help = boundingFix(o)
			}
		}
	},
}

func growing(o *analysis.Operator) string {
	states := slices.DeleteFunc(slices.Clone(o.States), func(s analysis.State) bool { return s.Bound != analysis.Unbounded })
	if _, isJoin := o.Node.Operator.(*execnode.Join); isJoin && len(states) == 2 {
		return "every row of both inputs"
	} else if isJoin || len(states[0].Key) == 0 {
		return states[0].Keeps
	}
	return fmt.Sprintf("%s; the key is %s", states[0].Keeps, quoted(spoken(o.Inputs[states[0].Input], states[0].Key)))
}

func boundingFix(o *analysis.Operator) string {
	const setting = "SET 'table.exec.state.ttl'"
	switch op := o.Node.Operator.(type) {
	case *execnode.Match:
		return "end the pattern with WITHIN INTERVAL ...; no TTL applies to it"
	case *execnode.Join:
		return "bound the join by time, look the other side up FOR SYSTEM_TIME AS OF, or " + setting + " or a STATE_TTL hint"
	case *execnode.OverAggregate:
		return "bound the frame by a RANGE of time, or " + setting
	case *execnode.TemporalJoin:
		return setting + ", to forget the keys that get no more versions"
	case *execnode.GroupAggregate:
		for _, key := range op.Keys {
			if _, _, ok := (column{o.Inputs[0], key}).windowBound(); ok {
				return "group by both window_start and window_end, straight after the window, to make this a window aggregate"
			}
		}
	case *execnode.Rank, *execnode.Deduplicate, *execnode.SortLimit, *execnode.Limit:
		return "rank within windows, by PARTITION BY window_start, window_end, or " + setting
	}
	if o.States[0].TTL > 0 {
		return "aggregate in windows, since a TTL never expires a list that keeps getting rows; if every key goes quiet, silence this"
	}
	return "aggregate in windows, or " + setting + " or a STATE_TTL hint; if the keys are few, silence this"
}
