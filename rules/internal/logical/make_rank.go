package logical

import (
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/relplan/simplify"
	"github.com/fsqlc/fsqlc/rules/rule"
)

const codeRankRange source.Code = "rank-range"

// MakeRank recognises Top-N and deduplication.
var MakeRank = rule.Rule{
	Name:  "make-rank",
	Doc:   "Turns a filter on ROW_NUMBER, RANK or DENSE_RANK into a Rank, which keeps only the first rows of each partition.",
	Apply: rule.Try(makeRank),
}

func makeRank(ctx *rule.Context, calc *relplan.Calc) (relplan.Node, error) {
	over, ok := calc.Input.(*relplan.OverAggregate)
	if !ok || len(over.Groups) != 1 || len(over.Groups[0].Calls) != 1 || len(over.Groups[0].Order) == 0 {
		return nil, nil
	}
	group, number := over.Groups[0], len(over.Input.Schema())
	f := group.Calls[0].Function
	if f != function.RowNumber && f != function.Rank && (f != function.DenseRank || ctx.Settings.IsBatch()) {
		return nil, nil
	}
	bounds, ok := rankBoundsOf(calc.Condition, number)
	if !ok || ctx.Settings.IsBatch() && (bounds.End == noEnd || bounds.End < 1) {
		return nil, nil
	}
	if err := bounds.check(calc.Origin); err != nil {
		return nil, err
	}
	rank := &relplan.Rank{
		Base:  relplan.Base{Columns: over.Input.Schema(), Origin: over.Origin},
		Input: over.Input, Function: f, PartitionKeys: group.PartitionKeys, Order: group.Order, Range: bounds.RankRange,
	}
	if bounds.EndColumn != noColumn {
		rank.Range.End = 0
	}
	rest := rex.And(bounds.rest...)
	if rank.OutputsRank = slices.Contains(rex.Inputs(append(slices.Clone(calc.Exprs), rest)...), number); rank.OutputsRank {
		column := over.Columns[number]
		for at, e := range calc.Exprs {
			if rex.Equal(e, rex.Ref(over.Columns, number)) {
				column.Name = calc.Columns[at].Name
			}
		}
		rank.Columns = relplan.Extended(rank.Columns, column)
	}
	return relplan.NewCalc(rank, calc.Exprs, calc.Columns.Names(), rest, calc.Origin), nil
}

const (
	noEnd    = math.MaxInt64
	noColumn = -1
)

// rankBounds is a filter as a range of ranks, and the terms that remain to be tested.
type rankBounds struct {
	relplan.RankRange
	rest []rex.Expr
}

// rankBoundsOf returns false where no term bounds the rank, or where one reads it in another way.
func rankBoundsOf(condition rex.Expr, number int) (rankBounds, bool) {
	onRank, rest := split(rex.Conjuncts(condition), func(term rex.Expr) bool { return slices.Contains(rex.Inputs(term), number) })
	b := rankBounds{relplan.RankRange{Start: 1, End: noEnd, EndColumn: noColumn}, rest}
	terms := rex.Conjuncts(simplify.ExpandSearch(rex.And(onRank...)))
	for _, term := range terms {
		call, ok := term.(*rex.Call)
		if !ok || !simplify.IsComparison(call.Function) || call.Function == function.NotEquals {
			return b, false
		}
		comparison, rank, bound := call.Function, call.Args[0], call.Args[1]
		if !rex.Equal(rank, &rex.InputRef{Index: number}) {
			comparison, rank, bound = simplify.Mirrored(comparison), bound, rank
		}
		if !rex.Equal(rank, &rex.InputRef{Index: number}) || !bound.Type().IsInteger() {
			return b, false
		}
		switch bound := bound.(type) {
		case *rex.Literal:
			b.narrow(comparison, bound.Value.Int)
		case *rex.InputRef:
			if len(terms) > 1 || comparison == function.Greater || comparison == function.GreaterOrEqual {
				return b, false
			}
			if b.EndColumn = bound.Index; comparison != function.LessOrEqual {
				b.rest = append(b.rest, term)
			}
		default:
			return b, false
		}
	}
	return b, len(terms) > 0
}

func (b *rankBounds) narrow(comparison *function.Definition, bound int64) {
	bound = min(max(bound, -1), noEnd-1)
	switch comparison {
	case function.Less:
		b.End = min(b.End, bound-1)
	case function.LessOrEqual:
		b.End = min(b.End, bound)
	case function.Greater:
		b.Start = max(b.Start, bound+1)
	case function.GreaterOrEqual:
		b.Start = max(b.Start, bound)
	default:
		b.Start, b.End = max(b.Start, bound), min(b.End, bound)
	}
}

func (b *rankBounds) check(span source.Span) error {
	switch {
	case b.End == noEnd && b.EndColumn == noColumn:
		return source.Errorf(span, codeRankRange, "this Top-N has no last rank, so it would keep every row").
			WithHelp("bound the row number from above too, as in `rn BETWEEN 2 AND 10`")
	case b.End < 1:
		return source.Errorf(span, codeRankRange, "this Top-N keeps no row").WithHelp("ranks start at 1")
	}
	return nil
}
