package query

import (
	"maps"
	"slices"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// namedWindows resolves the WINDOW clause. A window that is wrong is there as nil.
func (b *builder) namedWindows(declared []ast.NamedWindow) map[string]*ast.Window {
	windows := make(map[string]*ast.Window, len(declared))
	for _, named := range declared {
		if _, taken := windows[named.Name.Name]; taken {
			b.errorf(named.Name, codeDuplicateName, "two windows are named `%s`", named.Name.Name)
		}
		windows[named.Name.Name] = b.completedWindow(named.Window, windows)
	}
	return windows
}

// checkWindowKeys checks the WINDOW clause, of which no call may use every window.
func (b *builder) checkWindowKeys(declared []ast.NamedWindow, s *scope) {
	for _, named := range declared {
		for _, key := range operandsOf(&ast.Call{Over: named.Window}) {
			b.clauseExpr(key, s)
		}
	}
}

// completedWindow fills a window in from the one that it names. It returns nil where that fails.
func (b *builder) completedWindow(window *ast.Window, named map[string]*ast.Window) *ast.Window {
	if window.Base == nil {
		return window
	}
	name := window.Base.Name
	base, ok := named[name]
	switch {
	case !ok:
		b.report(source.Errorf(window.Base.Span(), codeUnknownWindow, "there is no window `%s`", name).
			WithHelp("define it after HAVING: WINDOW %s AS (...)", name).Suggest(name, slices.Collect(maps.Keys(named))))
	case base == nil:
	case window.PartitionBy == nil && window.OrderBy == nil && window.Frame == nil:
		return base
	case window.PartitionBy != nil:
		b.errorf(window.PartitionBy[0], codeBadWindow, "a window that builds on `%s` cannot have a PARTITION BY of its own", name)
	case window.OrderBy != nil && base.OrderBy != nil, base.Frame != nil:
		b.errorf(window, codeBadWindow, "a window can only add an ORDER BY and a frame to `%s`, and only where that has none", name)
	default:
		return &ast.Window{Loc: window.Loc, PartitionBy: base.PartitionBy, OrderBy: slices.Concat(base.OrderBy, window.OrderBy),
			Frame: window.Frame}
	}
	return nil
}

func (b *builder) over(f *function.Definition, call *ast.Call, s *scope) rex.Expr {
	switch {
	case s.enclosingCall != nil:
		return b.report(source.Errorf(s.enclosingCall.Span(), codeMisplaced, "a call with OVER is not allowed inside %s",
			s.enclosingCall.Name).
			WithHelp("compute the inner one in a subquery"))
	case s.windows == nil:
		return b.report(source.Errorf(call.Span(), codeMisplaced, "a call with OVER is not allowed in %s", s.clause).
			WithHelp("compute it in a subquery and use its column here, or filter on it with QUALIFY"))
	}
	window := b.completedWindow(call.Over, s.windows)
	if window == nil {
		return unknown()
	}
	inner := s.in("another call with OVER")
	inner.windows = nil
	f, args := b.aggregateArguments(f, call, inner)
	over := relplan.Over{Distinct: call.Distinct, IgnoreNulls: call.Nulls == ast.IgnoreNulls, Span: call.Span()}
	for _, key := range window.PartitionBy {
		over.PartitionBy = append(over.PartitionBy, b.typed(b.clauseExpr(key, inner), key))
	}
	for i, item := range window.OrderBy {
		key := b.typed(b.clauseExpr(item.Expr, inner), item.Expr)
		b.checkOrderable(key.Type(), item.Expr)
		over.OrderBy, over.Order = append(over.OrderBy, key), append(over.Order, sortField(item, i))
	}
	var ok bool
	if over.Frame, ok = b.frame(f, window, over.OrderBy, inner); !ok {
		return unknown()
	}
	return b.expandedOver(over, f, args)
}

func (b *builder) frame(f *function.Definition, window *ast.Window, orderBy []rex.Expr, s *scope) (relplan.Frame, bool) {
	written := window.Frame
	if f.Kind == function.KindWindow && written != nil {
		b.errorf(written, codeBadWindow, "%s takes no ROWS or RANGE", f.Name)
		return relplan.Frame{}, false
	}
	if f.Kind == function.KindWindow && orderBy == nil {
		b.errorf(window, codeBadWindow, "%s needs an ORDER BY in its window", f.Name)
		return relplan.Frame{}, false
	}
	if written == nil {
		frame := relplan.Frame{Rows: f == function.RowNumber, Upper: relplan.FrameBound{Kind: relplan.CurrentRow}}
		if orderBy == nil {
			frame.Upper.Kind = relplan.UnboundedFollowing
		}
		return frame, true
	}
	lower, upper := written.Lower, written.Upper
	switch {
	case lower.Kind == ast.UnboundedFollowing:
		b.errorf(lower, codeBadWindow, "a frame cannot start at UNBOUNDED FOLLOWING")
	case upper.Kind == ast.UnboundedPreceding || upper.Kind < lower.Kind:
		b.report(source.Errorf(upper.Span().Or(lower.Span()), codeBadWindow, "the frame ends before it starts"))
	case !written.Rows && len(orderBy) != 1 && (lower.Offset != nil || upper.Offset != nil):
		b.errorf(written, codeBadWindow, "RANGE with a distance needs exactly one key in ORDER BY")
	default:
		isWhole := lower.Kind == ast.UnboundedPreceding && upper.Kind == ast.UnboundedFollowing
		lowerBound, lowerOK := b.frameBound(lower, written.Rows, orderBy, s)
		upperBound, upperOK := b.frameBound(upper, written.Rows, orderBy, s)
		return relplan.Frame{Rows: written.Rows && !isWhole, Lower: lowerBound, Upper: upperBound}, lowerOK && upperOK
	}
	return relplan.Frame{}, false
}

var computedDistance = settings.Feature{Name: "a computed distance in a frame", Since: settings.Flink22, Instead: "write its value"}

func (b *builder) frameBound(bound ast.Bound, rows bool, orderBy []rex.Expr, s *scope) (relplan.FrameBound, bool) {
	result := relplan.FrameBound{Kind: relplan.FrameBoundKind(bound.Kind)}
	if bound.Offset == nil {
		return result, true
	}
	offset := b.expr(bound.Offset, s)
	if isUnknown(offset) {
		return result, false
	}
	_, isLiteral := offset.(*rex.Literal)
	literal, isConstant := b.fold(offset)
	switch t := offset.Type(); {
	case !isConstant || literal.Value.Null:
		b.errorf(bound.Offset, codeBadWindow, "the distance of a frame is a constant")
	case !isLiteral && !computedDistance.In(b.Functions.Flink()):
		b.report(computedDistance.Refusal(b.Functions.Flink(), bound.Offset.Span()))
	case rows && literal.Value.Int < 0:
		b.errorf(bound.Offset, codeBadWindow, "ROWS takes no negative number")
	case rows && t.IsInterval():
		b.report(source.Warningf(bound.Offset.Span(), codeBadWindow, "ROWS counts rows, so this is %d rows and no length of time",
			literal.Value.Int).
			WithHelp("write RANGE"))
		result.Offset = rex.Int(literal.Value.Int, types.BigInt)
		return result, true
	case rows && !t.IsInteger():
		b.errorf(bound.Offset, codeBadWindow, "ROWS takes a whole number")
	case rows, isDistanceAlong(t, orderBy[0].Type()):
		result.Offset = literal
		return result, true
	default:
		b.errorf(bound.Offset, codeBadWindow, "RANGE cannot measure %s along an ORDER BY of %s", typeName(t),
			typeName(orderBy[0].Type()))
	}
	return result, false
}

func isDistanceAlong(distance, key types.Type) bool {
	return key.IsUnknown() || key.IsNumeric() && distance.IsNumeric() || key.IsDatetime() && distance.IsInterval()
}

// overCall calls a function over a window.
func (b *builder) overCall(window relplan.Over, f *function.Definition, args ...rex.Expr) rex.Expr {
	window.Function = f
	if window.Args, window.Result = b.infer(f, window.Span, args); window.Result.IsUnknown() {
		return unknown()
	}
	mayBeEmpty := window.Frame.Lower.Offset != nil || window.Frame.Upper.Offset != nil
	window.Result = resultOver(f, window.Result, mayBeEmpty)
	return &window
}

// expandedOver builds a call, with AVG, the variances and a SUM that may be NULL spelled by sums and counts, as Flink does.
func (b *builder) expandedOver(window relplan.Over, f *function.Definition, args []rex.Expr) rex.Expr {
	whole, ok := b.overCall(window, f, args...).(*relplan.Over)
	if !ok {
		return unknown()
	}
	switch span := window.Span; f {
	case function.Sum:
		return b.sumOver(window, whole.Args[0])
	case function.Avg:
		sum := b.coerce(b.sumOver(window, whole.Args[0]), whole.Result)
		return rex.Cast(b.apply(function.Divide, span, sum, b.overCall(window, function.Count, whole.Args[0])), whole.Result)
	case function.VarPop, function.VarSamp, function.Variance:
		return rex.Cast(b.varianceOver(window, whole, f == function.VarPop), whole.Result)
	case function.StddevPop, function.StddevSamp, function.Stddev:
		return rex.Cast(b.rootOf(b.varianceOver(window, whole, f == function.StddevPop), span), whole.Result)
	}
	return whole
}

func (b *builder) sumOver(window relplan.Over, arg rex.Expr) rex.Expr {
	arg = b.repeatable(arg, window.Span)
	sum, ok := b.overCall(window, function.Sum, arg).(*relplan.Over)
	if !ok {
		return unknown()
	}
	if sum.Result.NotNull {
		return sum
	}
	result := sum.Result
	sum.Function, sum.Result = function.Sum0, result.AsNotNull()
	hasValues := rex.Predicate(function.Greater, b.overCall(window, function.Count, arg), rex.Int(0, types.BigInt))
	return rex.NewCall(function.Case, result, hasValues, sum, rex.Null(result))
}

// varianceOver is (SUM(x*x) - SUM(x)*SUM(x) / COUNT(x)) / n, where n is the count or, for a sample, one less.
func (b *builder) varianceOver(window relplan.Over, call *relplan.Over, population bool) rex.Expr {
	span, t := window.Span, call.Result
	x := b.coerce(call.Args[0], t)
	sumOfSquares := b.coerce(b.sumOver(window, b.apply(function.Times, span, x, x)), t)
	sum, count := b.coerce(b.sumOver(window, x), t), b.overCall(window, function.Count, x)
	n := b.coerce(count, t)
	spread := b.apply(function.Minus, span, sumOfSquares, b.apply(function.Divide, span, b.apply(function.Times, span, sum, sum), n))
	if !population {
		one := rex.Int(1, types.Int)
		n = rex.NewCall(function.Case, types.BigInt,
			rex.Predicate(function.Equals, count, one), rex.Null(types.BigInt), b.apply(function.Minus, span, count, one))
	}
	return b.apply(function.Divide, span, spread, n)
}
