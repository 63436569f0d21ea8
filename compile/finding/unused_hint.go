package finding

import (
	"slices"

	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/analysis"
	"github.com/fsqlc/fsqlc/relplan"
)

var unusedHint = Kind{
	Code:    "unused-hint",
	Summary: "A hint names a table, and yet changes nothing in the plan",
	Doc: "`STATE_TTL` applies only to a regular join or an aggregate without windows, in streaming mode. `LOOKUP` applies only to a " +
		"lookup join. `BROADCAST`, `SHUFFLE_HASH`, `SHUFFLE_MERGE` and `NEST_LOOP` apply only in batch mode. Flink silently drops such a hint " +
		"elsewhere. A hint that is misspelt or names no table is the compiler's `bad-hint`.\n\nDelete the hint.",
	Example: "SELECT /*+ STATE_TTL('o' = '1 h') */ o.id FROM orders o JOIN payments p\n" +
		"ON o.id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '30' MINUTE;",
	Fixed: "SELECT o.id FROM orders o JOIN payments p\nON o.id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '30' MINUTE;",
	Job: func(p *JobPass) {
		for node := range relplan.All(p.Logical...) {
			var hints []relplan.Hint
			switch n := node.(type) {
			case *relplan.Join:
				hints = n.Hints
			case *relplan.Correlate:
				hints = n.Hints
			case *relplan.Aggregate:
				hints = n.Hints
			}
			for _, hint := range hints {
				if reason := whyUnused(p, hint); reason != "" {
					p.Report(hint.Span, "this %s hint has no effect: %s", hint.Name, reason).Help = "delete it"
				}
			}
		}
	},
}

func whyUnused(p *JobPass, hint relplan.Hint) string {
	switch hint.Name {
	case relplan.StateTTLHint:
		if !slices.ContainsFunc(p.Operators, func(o *analysis.Operator) bool { return obeys(o, hint) }) {
			return "it applies only to a regular join or an aggregate without windows, in streaming mode"
		}
	case relplan.LookupHint:
		if !slices.ContainsFunc(p.Operators, func(o *analysis.Operator) bool { _, ok := o.Node.Operator.(*execnode.LookupJoin); return ok }) {
			return "it applies only to a lookup join"
		}
	case relplan.MultiJoinHint:
		if !slices.ContainsFunc(p.Operators, func(o *analysis.Operator) bool { _, ok := o.Node.Operator.(*execnode.MultiJoin); return ok }) {
			return "it applies only to a regular inner or left join"
		}
	default:
		if !p.Plan.Batch {
			return "it applies only in batch mode"
		}
	}
	return ""
}

func obeys(o *analysis.Operator, hint relplan.Hint) bool {
	return slices.ContainsFunc(o.States, func(s analysis.State) bool {
		applied, _ := o.Physical.StateTTL(s.Input)
		return s.TTLFrom == analysis.FromHint && applied.Span == hint.Span && applied.Options["ttl"] == hint.Options["ttl"]
	})
}
