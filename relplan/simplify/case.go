package simplify

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// branch is WHEN condition THEN result. ELSE is a last branch whose condition is TRUE.
type branch struct {
	condition, result rex.Expr
}

func (s Simplifier) conditional(call *rex.Call, unknownAs rex.Truth) rex.Expr {
	branches := s.reachableBranches(call, unknownAs)
	if len(branches) == 1 {
		if only := branches[0].result; !narrows(only.Type(), call.Result) {
			return s.simplify(rex.Cast(only, call.Result), rex.Unknown)
		}
		return branches[0].result
	}
	if call.Result.Kind == types.KindBoolean && rex.Size(call) <= maxLogicSize {
		if logic, ok := asLogic(branches); ok {
			if logic = s.simplify(logic, unknownAs); unknownAs != rex.Unknown || narrows(logic.Type(), call.Result) {
				return logic
			}
		}
	}
	var args []rex.Expr
	for _, b := range branches[:len(branches)-1] {
		args = append(args, b.condition, b.result)
	}
	return call.WithOperands(append(args, branches[len(branches)-1].result))
}

// reachableBranches drops branches that no row takes, and joins neighbours that have the same result.
func (s Simplifier) reachableBranches(call *rex.Call, unknownAs rex.Truth) []branch {
	plain := Simplifier{Env: s.Env}
	var branches []branch
	// run is the conditions of the neighbours that have the last branch's result.
	var run []rex.Expr
	endRun := func() (isLast bool) {
		last := &branches[len(branches)-1]
		if len(run) > 1 {
			last.condition = plain.simplify(rex.Or(run...), rex.False)
		}
		return rex.IsBool(last.condition, true)
	}
	for rest := call.Args; ; rest = rest[2:] {
		next := branch{rex.Bool(true), rest[0]}
		if len(rest) > 1 {
			next = branch{plain.simplify(rest[0], rex.False), rest[1]}
		}
		if rex.IsBool(next.condition, false) {
			continue
		}
		next.result = s.simplify(next.result, unknownAs)
		switch {
		case len(run) > 0 && rex.Equal(branches[len(branches)-1].result, next.result) && CannotFail(next.condition):
			run = append(run, next.condition)
		case len(run) > 0 && endRun():
			return branches
		default:
			branches, run = append(branches, next), []rex.Expr{next.condition}
		}
		if rex.IsBool(next.condition, true) {
			endRun()
			return branches
		}
	}
}

// maxLogicSize bounds what asLogic takes, since its result grows with the square of the branches.
const maxLogicSize = 80

// asLogic writes a BOOLEAN CASE with AND and OR, where no branch guards another against failing.
func asLogic(branches []branch) (rex.Expr, bool) {
	var taken, passed []rex.Expr
	for i, b := range branches {
		if i > 0 && !CannotFail(b.condition) || !CannotFail(b.result) || rex.IsVolatile(b.condition) {
			return nil, false
		}
		if b.condition.Type().Nullable() {
			b.condition = Test(function.IsTrue, b.condition)
		}
		taken = append(taken, rex.And(append([]rex.Expr{b.condition, b.result}, passed...)...))
		passed = append(passed, not(b.condition))
	}
	return rex.Or(taken...), true
}

// mapResults returns a CASE with the same conditions and other results.
func mapResults(call *rex.Call, result types.Type, replace func(rex.Expr) rex.Expr) *rex.Call {
	args := slices.Clone(call.Args)
	for i := range args {
		if i%2 == 1 || i == len(args)-1 {
			args[i] = replace(args[i])
		}
	}
	return &rex.Call{Function: function.Case, Args: args, Result: result, Span: call.Span}
}

// pushIntoCase moves a predicate on a CASE into its branches, where it often becomes constant.
func pushIntoCase(e rex.Expr) rex.Expr {
	call, ok := e.(*rex.Call)
	if !ok || call.Result.Kind != types.KindBoolean ||
		call.Function == function.Case || call.Function == function.And || call.Function == function.Or {
		return e
	}
	isCase := func(arg rex.Expr) bool { _, ok := rex.AsCall(arg, function.Case); return ok }
	at := slices.IndexFunc(call.Args, isCase)
	if at < 0 || slices.ContainsFunc(call.Args[at+1:], isCase) || mayBeJoinKey(call) {
		return e
	}
	return mapResults(call.Args[at].(*rex.Call), call.Result, func(result rex.Expr) rex.Expr {
		args := slices.Clone(call.Args)
		args[at] = result
		return pushIntoCase(call.WithOperands(args))
	})
}

func mayBeJoinKey(call *rex.Call) bool {
	if call.Function != function.Equals {
		return false
	}
	left, right := rex.Inputs(call.Args[0]), rex.Inputs(call.Args[1])
	return len(left) > 0 && len(right) > 0 && len(rex.Inputs(call)) == len(left)+len(right)
}
