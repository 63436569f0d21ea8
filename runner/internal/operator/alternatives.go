package operator

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// Alternative is one way for a pair of rows to pass a join's condition: a column of each input holds the same value.
type Alternative struct {
	Columns [2]int
	// NullMatches says that a NULL in an input's column matches every row, as it does in NOT IN.
	NullMatches [2]bool
}

// Alternatives returns some of which each pair that passes a condition meets one, so that a join can look its pairs up.
// It returns nil where there are none. whole says that each pair that meets one passes.
func Alternatives(condition rex.Expr, leftWidth int) (alternatives []Alternative, whole bool) {
	if condition == nil {
		return nil, false
	}
	conjuncts := rex.Conjuncts(condition)
	for _, conjunct := range conjuncts {
		if alternatives, whole = alternativesIn(rex.Disjuncts(conjunct), leftWidth); alternatives != nil {
			return alternatives, whole && len(conjuncts) == 1
		}
	}
	return nil, false
}

func alternativesIn(disjuncts []rex.Expr, leftWidth int) (alternatives []Alternative, whole bool) {
	var nullTested []int
	whole = true
	for _, disjunct := range disjuncts {
		if test, ok := rex.AsCall(disjunct, function.IsNull); ok {
			if column, ok := test.Args[0].(*rex.InputRef); ok {
				nullTested = append(nullTested, column.Index)
				continue
			}
		}
		terms := rex.Conjuncts(disjunct)
		at := slices.IndexFunc(terms, func(term rex.Expr) bool { return equatesSides(term, leftWidth) })
		if at < 0 {
			return nil, false
		}
		columns := rex.Inputs(terms[at])
		alternatives, whole = append(alternatives, Alternative{Columns: [2]int{columns[0], columns[1] - leftWidth}}), whole && len(terms) == 1
	}
	for _, column := range nullTested {
		side := 0
		if column >= leftWidth {
			side, column = 1, column-leftWidth
		}
		at := slices.IndexFunc(alternatives, func(a Alternative) bool { return a.Columns[side] == column })
		if at < 0 {
			return nil, false
		}
		alternatives[at].NullMatches[side] = true
	}
	return alternatives, whole
}

func equatesSides(term rex.Expr, leftWidth int) bool {
	equals, ok := rex.AsCall(term, function.Equals)
	if !ok {
		return false
	}
	a, aIsColumn := equals.Args[0].(*rex.InputRef)
	b, bIsColumn := equals.Args[1].(*rex.InputRef)
	return aIsColumn && bIsColumn && (a.Index < leftWidth) != (b.Index < leftWidth) && EqualByBytes(a.Result, b.Result)
}

// EqualByBytes reports whether values of two types are equal exactly where state encodes them alike. The two zeros of a
// DOUBLE are not.
func EqualByBytes(a, b types.Type) bool {
	switch {
	case a.IsInteger() && b.IsInteger(), a.IsText() && b.IsText(), a.IsBinary() && b.IsBinary():
		return true
	case a.Kind == types.KindDecimal, a.IsDatetime(), a.Kind == types.KindBoolean:
		return a.Kind == b.Kind && a.Scale == b.Scale && vec.LayoutOf(a) == vec.LayoutOf(b)
	}
	return false
}

// MatchesAll reports whether a row of one input meets an alternative with every row of the other.
func MatchesAll(alternatives []Alternative, side int, columns []*vec.Vector, row int) bool {
	for _, a := range alternatives {
		if a.NullMatches[side] && columns[a.Columns[side]].IsNull(row) {
			return true
		}
	}
	return false
}

// Sought is the encoded values that the other input's column may hold for a row to meet the alternative. They are nil where
// there are fewer than two. The row's own is written to buffer.
func (a Alternative) Sought(buffer *[]byte, side int, columns []*vec.Vector, row int) (values [2][]byte) {
	if column := columns[a.Columns[side]]; !column.IsNull(row) {
		*buffer = state.AppendValue((*buffer)[:0], column, row)
		values[0] = *buffer
	}
	if a.NullMatches[1-side] {
		values[1] = state.EncodedNull
	}
	return values
}
