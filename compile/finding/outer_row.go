package finding

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/relplan/simplify"
)

// outerRow is the variable by which a subquery or a LATERAL query sees the row of the query around it.
type outerRow int

func (row outerRow) isReadBy(e rex.Expr) bool {
	return rex.Contains(e, func(part rex.Expr) bool {
		variable, ok := part.(*rex.CorrelVariable)
		return ok && variable.ID == int(row)
	})
}

// reaches reports whether the rows of a node depend on the outer row.
func (row outerRow) reaches(node relplan.Node) bool {
	return hasNode(node, func(n relplan.Node) bool { return slices.ContainsFunc(relplan.ExpressionsOf(n), row.isReadBy) })
}

// isReadUnder reports whether a query has a node of some kind whose rows depend on the outer row.
func isReadUnder[N relplan.Node](row outerRow, query relplan.Node, matches func(N) bool) bool {
	return hasNode(query, func(n N) bool { return matches(n) && slices.ContainsFunc(n.Inputs(), row.reaches) })
}

// matchesNull reports whether a query has a filter that may pass rows where a column of the outer row is NULL.
func (row outerRow) matchesNull(query relplan.Node) bool {
	return hasNode(query, func(filter *relplan.Filter) bool {
		width := len(filter.Input.Schema())
		condition := rex.Rewrite(filter.Condition, func(e rex.Expr) rex.Expr {
			if field, ok := e.(*rex.FieldAccess); ok && isNullable(field) && row.isReadBy(field.Row) {
				return &rex.InputRef{Index: width + field.Index, Result: field.Type()}
			}
			return e
		})
		return slices.ContainsFunc(rex.Inputs(condition), func(read int) bool {
			return read >= width && !simplify.RejectsNulls(condition, func(column int) bool { return column == read })
		})
	})
}

// picksPartitions reports whether the outer row only chooses among the partitions of a window function over a node.
func (row outerRow) picksPartitions(over *relplan.Over, input relplan.Node) bool {
	filter, ok := input.(*relplan.Filter)
	return ok && !row.reaches(filter.Input) && !slices.ContainsFunc(rex.Conjuncts(filter.Condition), func(term rex.Expr) bool {
		equality, ok := rex.AsCall(term, function.Equals)
		return row.isReadBy(term) && (!ok || !slices.ContainsFunc(over.PartitionBy, func(key rex.Expr) bool {
			return rex.Equal(key, equality.Args[0]) || rex.Equal(key, equality.Args[1])
		}))
	})
}

func hasNode[N relplan.Node](root relplan.Node, matches func(N) bool) bool {
	for node := range relplan.All(root) {
		if n, ok := node.(N); ok && matches(n) {
			return true
		}
	}
	return false
}
