package simplify

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// IsComparison reports whether f is one of =, <>, <, <=, > and >=.
func IsComparison(f *function.Definition) bool { return Mirrored(f) != nil }

// Mirrored returns the comparison that holds with the operands swapped, or nil for another function.
func Mirrored(f *function.Definition) *function.Definition {
	if f == function.Equals || f == function.NotEquals {
		return f
	}
	return partner(f, function.Less, function.Greater, function.LessOrEqual, function.GreaterOrEqual)
}

// negated returns the function that gives NOT of f's result, or nil.
func negated(f *function.Definition) *function.Definition {
	return partner(f,
		function.Equals, function.NotEquals, function.Less, function.GreaterOrEqual, function.Greater, function.LessOrEqual,
		function.IsNull, function.IsNotNull, function.IsTrue, function.IsNotTrue, function.IsFalse, function.IsNotFalse,
		function.IsDistinctFrom, function.IsNotDistinctFrom)
}

// partner returns the other half of f's pair, or nil.
func partner(f *function.Definition, pairs ...*function.Definition) *function.Definition {
	if at := slices.Index(pairs, f); at >= 0 {
		return pairs[at^1]
	}
	return nil
}

// isStrict reports whether any NULL argument makes the result NULL.
func isStrict(f *function.Definition) bool {
	return f == function.Cast || f == function.Item || isNullOnlyByArgument(f)
}

// isNullOnlyByArgument reports whether the result is NULL exactly where an argument is.
func isNullOnlyByArgument(f *function.Definition) bool {
	switch f {
	case function.Not, function.Like, function.Plus, function.Minus, function.Times, function.Divide, function.Negate,
		function.DatetimePlus, function.DatetimeMinus, function.Reinterpret, function.Trim, function.Floor, function.Ceil,
		function.Extract:
		return true
	}
	return IsComparison(f)
}

// CannotFail reports whether e may be evaluated on rows that a CASE would have kept from it.
func CannotFail(e rex.Expr) bool {
	return !rex.Contains(e, func(part rex.Expr) bool {
		switch part := part.(type) {
		case *rex.InputRef, *rex.Literal, *rex.Sarg, *rex.FieldAccess, *rex.CorrelVariable:
			return false
		case *rex.Call:
			switch part.Function {
			case function.And, function.Or, function.Not, function.Case, function.Search, function.Like, function.Plus,
				function.Minus, function.Times, function.Negate, function.DatetimePlus, function.DatetimeMinus,
				function.Trim, function.Floor, function.Ceil:
				return false
			}
			return negated(part.Function) == nil
		}
		return true
	})
}

// RejectsNulls reports whether a condition cannot be TRUE while the chosen columns are all NULL.
// Like Flink it does not look into SEARCH or named functions, so the same joins stay outer.
func RejectsNulls(condition rex.Expr, isChosen func(column int) bool) bool {
	rejects := func(e rex.Expr) bool { return RejectsNulls(e, isChosen) }
	if call, ok := condition.(*rex.Call); ok {
		switch call.Function {
		case function.And:
			return slices.ContainsFunc(call.Args, rejects)
		case function.Or:
			return all(call.Args, rejects)
		case function.IsTrue:
			return rejects(call.Args[0])
		case function.IsNotNull, function.IsFalse:
			return becomesNull(call.Args[0], isChosen)
		}
	}
	return becomesNull(condition, isChosen)
}

func becomesNull(e rex.Expr, isChosen func(column int) bool) bool {
	becomes := func(operand rex.Expr) bool { return becomesNull(operand, isChosen) }
	switch e := e.(type) {
	case *rex.InputRef:
		return isChosen(e.Index)
	case *rex.Call:
		if e.Function == function.And || e.Function == function.Or {
			return all(e.Args, becomes)
		}
		return isStrict(e.Function) && slices.ContainsFunc(e.Args, becomes)
	}
	return isNull(e)
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
