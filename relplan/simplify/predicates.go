package simplify

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

func (s Simplifier) comparison(call *rex.Call, unknownAs rex.Truth) rex.Expr {
	left, right := call.Args[0], call.Args[1]
	if isNull(left) || isNull(right) {
		return truth(rex.Unknown)
	}
	// NaN differs from itself, and a nested value may hold a NULL.
	if t := left.Type(); rex.Equal(left, right) && !rex.Contains(left, differsWithinRow) && !t.IsApproximate() && len(t.Fields) == 0 {
		holds := call.Function == function.Equals || call.Function == function.LessOrEqual || call.Function == function.GreaterOrEqual
		return s.simplify(constantButForNull(left, holds, rex.Unknown, unknownAs), unknownAs)
	}
	if call.Function == function.Equals || call.Function == function.NotEquals {
		for i, arg := range call.Args {
			switch other, equals := call.Args[1-i], call.Function == function.Equals; {
			case other.Type().Kind != types.KindBoolean:
			case rex.IsBool(arg, equals):
				return s.simplify(other, unknownAs)
			case rex.IsBool(arg, !equals):
				return s.not(other, unknownAs)
			}
		}
	}
	if a, ok := left.(*rex.Literal); ok {
		if b, ok := right.(*rex.Literal); ok && a.Result.SameValues(b.Result) && !a.Result.IsApproximate() {
			return rex.Bool(len(intersection(rangesOf(function.Equals, a.Value), rangesOf(call.Function, b.Value))) > 0)
		}
	}
	if call.Result.Nullable() && !left.Type().Nullable() && !right.Type().Nullable() {
		call = &rex.Call{Function: call.Function, Args: call.Args, Result: call.Result.AsNotNull(), Span: call.Span}
	}
	return s.decide(call)
}

func differsWithinRow(e rex.Expr) bool {
	call, ok := e.(*rex.Call)
	return ok && call.Function.Volatile && !call.Function.OnceARow
}

func (s Simplifier) search(call *rex.Call, unknownAs rex.Truth) rex.Expr {
	c, _ := constraintOf(s.operands(call))
	if isNull(c.operand) {
		return truth(c.nullAs)
	}
	if rex.IsVolatile(c.operand) {
		return call
	}
	return c.predicate(unknownAs)
}

func (s Simplifier) like(call *rex.Call, unknownAs rex.Truth) rex.Expr {
	if pattern, ok := call.Args[1].(*rex.Literal); ok && len(call.Args) == 2 && pattern.Value.Text == "%" {
		return s.simplify(constantButForNull(call.Args[0], true, rex.Unknown, unknownAs), unknownAs)
	}
	return call
}

// nullTest simplifies IS NULL or IS NOT NULL of an operand that is already simple.
func (s Simplifier) nullTest(test *function.Definition, operand rex.Expr) rex.Expr {
	wantsNull := test == function.IsNull
	switch {
	case isNull(operand):
		return rex.Bool(wantsNull)
	case s.known.holds(Test(test, operand)):
		return rex.Bool(true)
	case !operand.Type().Nullable() && CannotFail(operand):
		return rex.Bool(!wantsNull)
	}
	call, ok := operand.(*rex.Call)
	if !ok || !isNullOnlyByArgument(call.Function) || mayOverflowToNull(call.Result) {
		return Test(test, operand)
	}
	tests := rex.Each(call.Args, func(arg rex.Expr) rex.Expr { return s.nullTest(test, arg) })
	if slices.ContainsFunc(tests, func(e rex.Expr) bool { return rex.IsBool(e, wantsNull) }) {
		return rex.Bool(wantsNull)
	}
	if wantsNull {
		return rex.Or(distinct(tests)...)
	}
	return rex.And(distinct(tests)...)
}

// mayOverflowToNull reports whether a result type may have been capped below the digits that it needs.
func mayOverflowToNull(t types.Type) bool {
	return t.Kind == types.KindDecimal && t.Precision == types.MaxDecimalPrecision
}

// truthTest simplifies IS [NOT] TRUE and IS [NOT] FALSE.
func (s Simplifier) truthTest(test *function.Definition, operand rex.Expr, unknownAs rex.Truth) rex.Expr {
	keepsValue := test == function.IsTrue || test == function.IsNotFalse
	nullAs := rex.True
	if test == function.IsTrue || test == function.IsFalse {
		nullAs = rex.False
	}
	if unknownAs != nullAs {
		if keepsValue {
			operand = s.simplify(operand, nullAs)
		} else {
			operand = s.simplify(operand, rex.Unknown)
		}
	}
	switch negation, isNegation := rex.AsCall(operand, function.Not); {
	case isNull(operand):
		return truth(nullAs)
	case (unknownAs == nullAs || !operand.Type().Nullable()) && keepsValue:
		return s.simplify(operand, unknownAs)
	case unknownAs == nullAs || !operand.Type().Nullable():
		return s.not(operand, unknownAs)
	case isNegation:
		return Test(partner(test, function.IsTrue, function.IsFalse, function.IsNotTrue, function.IsNotFalse), negation.Args[0])
	}
	return Test(test, operand)
}
