package finding

import (
	"iter"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode/analysis"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// trap is something that Flink gets wrong, with the tests that find it.
type trap struct {
	what, wrong, fix string
	// flink leaves out the targets that are known to be right. Otherwise the fault was seen on 2.2.0, and is assumed of all.
	flink settings.FlinkRange
	// planAvoids says that only Flink's planner is at fault, so that the plan from `fsqlc compile` is right on Flink.
	planAvoids bool

	operator func(*analysis.Operator) bool
	// misled looks at a join that Flink plans without a -U that it needs.
	misled func(*physical.Node) bool
	// The next four look at the query as it is written, before the optimizer folds anything away.
	node     func(relplan.Node, settings.Settings) bool
	call     func(*rex.Call, *time.Location) bool
	over     func(*relplan.Over, settings.Settings) bool
	subquery func(subqueryUse) bool
	syntax   func(ast.Node) bool
}

type trapList []trap

// kind completes a kind that reports the traps.
func (traps trapList) kind(kind Kind) Kind {
	escape := strings.NewReplacer("|", `\|`, "*", `\*`)
	kind.Doc += "\n\nWhere the last column says so, the fault is in Flink's planner, and the plan from `fsqlc compile` is right on Flink.\n\n" +
		"| for | Flink | instead | plan is right |\n|---|---|---|---|"
	for _, t := range traps {
		what := t.what
		if targets := t.flink.String(); targets != "" {
			what += " (" + targets + ")"
		}
		kind.Doc += "\n| " + escape.Replace(what) + " | " + t.wrong + " | " + escape.Replace(t.fix) + " | " + map[bool]string{true: "yes "}[t.planAvoids] + "|"
	}
	own := kind.Job
	kind.Text, kind.Job = traps.inText, func(p *JobPass) {
		if traps.inJob(p); own != nil {
			own(p)
		}
	}
	return kind
}

func (traps trapList) on(flink settings.FlinkVersion) iter.Seq2[int, *trap] {
	return func(yield func(int, *trap) bool) {
		for i := range traps {
			if traps[i].flink.Has(flink) && !yield(i, &traps[i]) {
				return
			}
		}
	}
}

func (traps trapList) inJob(p *JobPass) {
	for _, t := range traps.on(p.Plan.Flink) {
		for _, o := range p.Operators {
			if t.operator != nil && t.operator(o) && (!t.planAvoids || o.Physical != nil) {
				p.ReportOn(o, o.Node.Span, "%s", t.message()).Help = t.help()
			}
			if t.misled == nil || o.Physical == nil {
				continue
			}
			for _, join := range o.Physical.Misled {
				if t.misled(join) {
					p.Report(join.Origin, "%s", t.message()).Help = t.help()
				}
			}
		}
		for _, span := range t.placesIn(p.query) {
			p.Report(span, "%s", t.message()).Help = t.help()
		}
	}
}

func (traps trapList) inText(p *TextPass) {
	for _, t := range traps.on(p.Flink) {
		for _, node := range p.Nodes {
			if t.syntax != nil && t.syntax(node) {
				p.Report(node.Span(), "%s", t.message()).Help = t.help()
			}
		}
	}
}

func (t trap) message() string {
	seenOn := "Flink 2.2.0"
	if !t.flink.Has(settings.Flink22) {
		seenOn = t.flink.String()
	}
	return "for " + t.what + ", " + seenOn + " " + t.wrong
}

func (t trap) help() string {
	if t.planAvoids {
		return t.fix + "; or give Flink the plan from `fsqlc compile`, which is right"
	}
	return t.fix
}

func (t trap) placesIn(query *queryParts) (places []source.Span) {
	places = appendMatches(places, query.nodes, func(n relplan.Node) bool { return t.node != nil && t.node(n, query.settings) })
	places = appendMatches(places, query.calls, func(c *rex.Call) bool { return t.call != nil && t.call(c, query.zone) })
	places = appendMatches(places, query.overs, func(o *relplan.Over) bool { return t.over != nil && t.over(o, query.settings) })
	return appendMatches(places, query.subqueries, func(s subqueryUse) bool { return t.subquery != nil && t.subquery(s) })
}

type placed[T any] struct {
	part T
	span source.Span
}

func appendMatches[T any](places []source.Span, parts []placed[T], matches func(T) bool) []source.Span {
	for _, p := range parts {
		if matches(p.part) {
			places = append(places, p.span)
		}
	}
	return places
}
