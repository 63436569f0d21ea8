package props

import (
	"cmp"
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

const (
	// unknownRows is taken for a table of which nothing is known, so that it is never broadcast.
	unknownRows = 1e8
	maxRows     = 1e18
)

// size is the estimated rows of a node, and those of the largest table that they come from.
type size struct {
	rows, tableRows float64
}

// Rows estimates how many rows a logical node emits, from those of its tables.
func (q *Query) Rows(node relplan.Node) float64 { return q.size(node).rows }

// TableRows is Rows as if nothing had been filtered out.
func (q *Query) TableRows(node relplan.Node) float64 { return q.size(node).tableRows }

// Bytes estimates the size of all that a logical node emits.
func (q *Query) Bytes(node relplan.Node) float64 {
	return q.Rows(node) * float64(RowBytes(node.Schema()))
}

// RowBytes estimates the size of a row in memory.
func RowBytes(schema types.Schema) int {
	bytes := 0
	for _, column := range schema {
		switch t := column.Type; {
		case t.IsText(), t.IsBinary():
			bytes += min(t.Precision, 24)
		case len(t.Fields) > 0:
			bytes += 4 * RowBytes(t.Fields)
		default:
			bytes += 8
		}
	}
	return max(bytes, 1)
}

func (q *Query) size(node relplan.Node) size {
	return remember(q.sizes, node, func(node relplan.Node) size {
		s := q.deriveSize(node)
		s.rows = min(max(s.rows, 1), maxRows)
		s.tableRows = max(s.tableRows, s.rows)
		return s
	})
}

func (q *Query) deriveSize(node relplan.Node) size {
	var in size
	for _, input := range node.Inputs() {
		in = size{in.rows + q.Rows(input), max(in.tableRows, q.TableRows(input))}
	}
	switch n := node.(type) {
	case *relplan.Scan:
		return size{rows: float64(cmp.Or(q.knownRows(n.Table), unknownRows))}
	case *relplan.Values:
		return size{rows: float64(len(n.Rows))}
	case *relplan.Filter:
		in.rows *= Selectivity(n.Condition)
	case *relplan.Calc:
		in.rows *= Selectivity(n.Condition)
	case *relplan.Expand:
		in.rows *= float64(len(n.Projections))
	case *relplan.Aggregate:
		if len(n.Keys) == 0 {
			return size{rows: 1}
		}
		const groupsPerRow = 0.2
		return size{in.rows * groupsPerRow, in.tableRows * groupsPerRow}
	case *relplan.Sort:
		if n.Fetch != relplan.NoLimit {
			in.rows = min(in.rows, float64(n.Fetch))
		}
	case *relplan.Join:
		in.rows = q.joinRows(n)
	case *relplan.Correlate:
		const rowsPerCall = 4
		in.rows = q.Rows(n.Left) * rowsPerCall
	}
	return in
}

// joinRows takes the keys of a join to be those of the smaller table.
func (q *Query) joinRows(n *relplan.Join) float64 {
	left, right, spec := q.size(n.Left), q.size(n.Right), SpecOf(n)
	rows := left.rows * right.rows * Selectivity(spec.Condition)
	if len(spec.LeftKeys) > 0 {
		rows /= min(left.tableRows, right.tableRows)
	}
	switch n.Type {
	case relplan.LeftJoin:
		return max(rows, left.rows)
	case relplan.RightJoin:
		return max(rows, right.rows)
	case relplan.FullJoin:
		return max(rows, left.rows+right.rows)
	case relplan.SemiJoin:
		return min(rows, left.rows/2)
	case relplan.AntiJoin:
		return left.rows / 2
	}
	return rows
}

// Selectivity guesses, from its form alone, the share of rows on which a condition holds. All pass a nil one.
func Selectivity(condition rex.Expr) float64 {
	const equality, other = 0.1, 0.3
	call, ok := condition.(*rex.Call)
	if !ok {
		return 1
	}
	share := 1.0
	switch call.Function {
	case function.And:
		for _, term := range call.Args {
			share *= Selectivity(term)
		}
	case function.Or:
		for _, term := range call.Args {
			share *= 1 - Selectivity(term)
		}
		return 1 - share
	case function.Not:
		return 1 - Selectivity(call.Args[0])
	case function.Equals, function.IsNotDistinctFrom, function.IsNull, function.Like:
		return equality
	case function.NotEquals, function.IsNotNull:
		return 1 - equality
	case function.Search:
		ranges := call.Args[1].(*rex.Sarg).Ranges
		if slices.ContainsFunc(ranges, func(r rex.Range) bool { return r.Lower != r.Upper }) {
			return min(other*float64(len(ranges)), 1-equality)
		}
		return 1 - math.Pow(1-equality, float64(len(ranges)))
	default:
		return other
	}
	return share
}

// Statistics estimates the rows of a table for which the catalog has no count. It returns 0 where it cannot.
type Statistics func(*relplan.Table) int64

// NewWith is New for a Query that asks statistics, unless those are nil, about the sizes of tables.
func NewWith(statistics Statistics) *Query {
	q := New()
	q.statistics = statistics
	return q
}

// HasStatistics reports whether the Query may look at the tables' data, as only one for a job that runs here does.
func (q *Query) HasStatistics() bool { return q.statistics != nil }

// knownRows returns 0 for a table of which nothing is known.
func (q *Query) knownRows(table *relplan.Table) int64 {
	if table.RowCount == 0 && q.statistics != nil {
		return q.statistics(table)
	}
	return table.RowCount
}

// SizeIsGuessed reports whether a node reads tables, and the size of none is known.
func (q *Query) SizeIsGuessed(node relplan.Node) (guessed bool) {
	for below := range relplan.All(node) {
		if scan, ok := below.(*relplan.Scan); ok {
			if guessed = q.knownRows(scan.Table) == 0; !guessed {
				break
			}
		}
	}
	return guessed
}
