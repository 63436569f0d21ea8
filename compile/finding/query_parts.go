package finding

import (
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// queryParts lists what a job's queries are made of, with what their subqueries are made of.
type queryParts struct {
	settings   settings.Settings
	zone       *time.Location
	nodes      []placed[relplan.Node]
	calls      []placed[*rex.Call]
	overs      []placed[*relplan.Over]
	subqueries []placed[subqueryUse]
}

// subqueryUse is a subquery in its place.
type subqueryUse struct {
	*relplan.Subquery
	holder relplan.Node
	// negated says that it stands under NOT, and filters that it is a whole term of a WHERE or HAVING.
	negated, filters bool
	batch            bool
}

func partsOf(roots []relplan.Node, inForce settings.Settings) *queryParts {
	q := &queryParts{settings: inForce, zone: settings.TimeZone.Get(inForce)}
	for node := range relplan.AllWithSubqueries(roots...) {
		q.add(node)
	}
	return q
}

func (q *queryParts) add(node relplan.Node) {
	q.nodes = append(q.nodes, placed[relplan.Node]{node, node.Span()})
	_, isFilter := node.(*relplan.Filter)
	for _, e := range relplan.ExpressionsOf(node) {
		var negated rex.Expr
		for part := range rex.All(e) {
			switch part := part.(type) {
			case *rex.Call:
				if q.calls = append(q.calls, placed[*rex.Call]{part, part.Span.Or(node.Span())}); part.Function == function.Not {
					negated = part.Args[0]
				}
			case *relplan.Over:
				q.overs = append(q.overs, placed[*relplan.Over]{part, part.Span.Or(node.Span())})
			case *relplan.Subquery:
				use := subqueryUse{Subquery: part, holder: node, negated: negated == rex.Expr(part), batch: q.settings.IsBatch()}
				use.filters = isFilter && slices.ContainsFunc(rex.Conjuncts(e), func(term rex.Expr) bool {
					not, ok := rex.AsCall(term, function.Not)
					return term == rex.Expr(part) || ok && not.Args[0] == rex.Expr(part)
				})
				q.subqueries = append(q.subqueries, placed[subqueryUse]{use, part.Span.Or(node.Span())})
			}
		}
	}
}
