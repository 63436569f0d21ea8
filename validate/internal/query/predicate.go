package query

import (
	"slices"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// compare builds a comparison. Two written rows are equal field by field.
func (b *builder) compare(f *function.Definition, span source.Span, left, right rex.Expr) rex.Expr {
	if left.Type().Kind == types.KindNull && right.Type().Kind == types.KindNull {
		return rex.Null(types.Boolean)
	}
	if lefts, rights, ok := writtenRows(left, right); ok && f == function.Equals {
		terms := make([]rex.Expr, len(lefts))
		for i := range terms {
			// Flink casts no field, though it would cast the same two values on their own.
			terms[i] = b.compare(f, span, lefts[i], rights[i])
			if isScalarColumn(lefts[i]) && isScalarColumn(rights[i]) && !isUnknown(terms[i]) {
				terms[i] = rex.Predicate(f, lefts[i], rights[i])
			}
		}
		return rex.And(terms...)
	}
	if (f == function.Equals || f == function.NotEquals) && (!b.checkTimeText(left, right.Type(), span) || !b.checkTimeText(right, left.Type(), span)) {
		return unknown()
	}
	return b.apply(f, span, coerceBareNull(left, right.Type()), coerceBareNull(right, left.Type()))
}

// checkTimeText refuses a string literal that is compared with a time and spells none, as Flink does while it plans.
func (b *builder) checkTimeText(e rex.Expr, time types.Type, span source.Span) bool {
	text, ok := e.(*rex.Literal)
	if !ok || !text.Result.IsText() || text.Value.Null || !time.IsDatetime() {
		return true
	}
	if time.IsTimestamp() {
		time = types.Timestamp(time.Precision)
	}
	if _, ok = b.fold(rex.NewCall(function.Cast, time, text)); !ok {
		b.report(source.Errorf(span, codeBadLiteral, "'%s' is not a %s", text.Value.Text, time.Kind))
	}
	return ok
}

func isScalarColumn(e rex.Expr) bool {
	_, ok := e.(*rex.InputRef)
	return ok && len(e.Type().Fields) == 0
}

func writtenRows(left, right rex.Expr) (lefts, rights []rex.Expr, ok bool) {
	leftRow, isLeftRow := rex.AsCall(left, function.Row)
	rightRow, isRightRow := rex.AsCall(right, function.Row)
	if !isLeftRow || !isRightRow || len(leftRow.Args) != len(rightRow.Args) {
		return nil, nil, false
	}
	return leftRow.Args, rightRow.Args, true
}

func (b *builder) distinctFrom(op *ast.Operator, s *scope) rex.Expr {
	left, right := b.repeatable(b.comparand(op.Operands[0], s), op.Span()), b.repeatable(b.comparand(op.Operands[1], s), op.Span())
	return b.fieldsDiffer(op, left, right, s)
}

// fieldsDiffer compares written rows field by field, at any depth.
func (b *builder) fieldsDiffer(op *ast.Operator, left, right rex.Expr, s *scope) rex.Expr {
	lefts, rights, ok := writtenRows(left, right)
	if !ok {
		return b.valuesDiffer(op, left, right, s)
	}
	terms := make([]rex.Expr, len(lefts))
	for i := range terms {
		terms[i] = b.fieldsDiffer(op, lefts[i], rights[i], s)
	}
	if op.Op == ast.OpDistinct {
		return rex.Or(terms...)
	}
	return rex.And(terms...)
}

// valuesDiffer spells IS [NOT] DISTINCT FROM with plain comparisons.
func (b *builder) valuesDiffer(op *ast.Operator, left, right rex.Expr, s *scope) rex.Expr {
	truth := types.Boolean.AsNotNull()
	isEqual := b.compare(function.Equals, op.Span(), left, right)
	comparison, ok := rex.AsCall(isEqual, function.Equals)
	switch {
	case isUnknown(isEqual):
		return isEqual
	case !ok:
		return rex.Bool(op.Op == ast.OpNotDistinct)
	case op.Op == ast.OpNotDistinct && s.inJoin:
		return rex.NewCall(function.IsNotDistinctFrom, truth, comparison.Args...)
	}
	left, right = coerceBareNull(left, right.Type()), coerceBareNull(right, left.Type())
	// Flink casts neither operand. In a filter, which may become a join's condition, the casts decide that join's key.
	isFilter, l, r := s.windows == nil, left.Type(), right.Type()
	if l.IsText() && r.IsText() || isScalarColumn(left) && isScalarColumn(right) && (l.IsInteger() && r.IsInteger() || l.IsNumeric() && !isFilter) {
		isEqual = rex.Predicate(function.Equals, left, right)
	}
	if op.Op == ast.OpNotDistinct {
		return rex.Or(rex.And(isNull(left), isNull(right)), rex.NewCall(function.IsTrue, truth, isEqual))
	}
	return rex.And(rex.Or(isNotNull(left), isNotNull(right)), rex.NewCall(function.IsNotTrue, truth, isEqual))
}

func (b *builder) between(op *ast.Operator, s *scope) rex.Expr {
	span := op.Span()
	args := rex.Each(b.exprs(op.Operands, s), func(e rex.Expr) rex.Expr { return b.repeatable(e, span) })
	within := func(low, high rex.Expr) rex.Expr {
		above := b.compare(function.GreaterOrEqual, span, args[0], low)
		if isUnknown(above) {
			return above
		}
		return rex.And(above, b.compare(function.LessOrEqual, span, args[0], high))
	}
	result := within(args[1], args[2])
	if (op.Op == ast.OpBetweenSymmetric || op.Op == ast.OpNotBetweenSymmetric) && !isUnknown(result) {
		result = rex.Or(result, within(args[2], args[1]))
	}
	if op.Op == ast.OpNotBetween || op.Op == ast.OpNotBetweenSymmetric {
		return negated(result)
	}
	return result
}

func (b *builder) in(in *ast.In, s *scope) rex.Expr {
	var result rex.Expr
	if operand := b.comparand(in.Operand, s); in.Query != nil {
		result = b.comparedWithQuery(function.Equals, operand, in.Query, in.Span(), s)
	} else {
		result = b.inList(operand, in.List, in.Span(), s)
	}
	if in.Negated {
		return negated(result)
	}
	return result
}

func (b *builder) inList(operand rex.Expr, list []ast.Expr, span source.Span, s *scope) rex.Expr {
	operand = b.repeatable(operand, span)
	items := make([]rex.Expr, len(list))
	for i, item := range list {
		items[i] = b.comparand(item, s)
	}
	if isUnknown(operand) || slices.ContainsFunc(items, isUnknown) {
		return unknown()
	}
	first := items[0].Type()
	for i, item := range items {
		if first.Kind == types.KindNull {
			first = item.Type()
		}
		isLikeRow := first.IsComposite() && len(first.Fields) == len(item.Type().Fields)
		if _, ok := commonType(first, item.Type()); !ok && !isLikeRow {
			return b.report(source.Errorf(fromParenthesis(list[0].Span().To(list[i].Span())), codeTypeMismatch,
				"the list mixes %s and %s", typeName(first), typeName(item.Type())))
		}
	}
	for i, item := range items {
		if items[i] = b.isListed(operand, item, span); isUnknown(items[i]) {
			return items[i]
		}
	}
	return rex.Or(items...)
}

// isListed compares a value with one item of IN. The item takes the value's type, unless that would change it.
func (b *builder) isListed(value, item rex.Expr, span source.Span) rex.Expr {
	if values, items, ok := writtenRows(value, item); ok {
		terms := make([]rex.Expr, len(values))
		for i := range terms {
			terms[i] = b.isListed(values[i], items[i], span)
		}
		return rex.And(terms...)
	}
	valueType, itemType := value.Type(), item.Type()
	if len(valueType.Fields) > 0 || len(itemType.Fields) > 0 || valueType.Kind == types.KindNull {
		return b.compare(function.Equals, span, value, item)
	}
	switch converted := b.coerce(item, valueType); {
	case valueType.Kind == itemType.Kind, valueType.IsText() && itemType.IsText():
		return rex.Predicate(function.Equals, value, item)
	case valueType.IsText() != itemType.IsText() && types.CanCast(itemType, valueType), b.isSameConstant(converted, item):
		return rex.Predicate(function.Equals, value, converted)
	}
	return b.compare(function.Equals, span, value, item)
}

// isSameConstant reports whether a cast has left a literal's value as it was.
func (b *builder) isSameConstant(converted, original rex.Expr) bool {
	if _, ok := converted.(*rex.Literal); !ok {
		return false
	}
	return rex.Equal(b.coerce(converted, original.Type()), original)
}

// quantified builds ALL and SOME. Over a query, ALL is the negation of SOME with the opposite comparison.
func (b *builder) quantified(syntax *ast.Quantified, s *scope) rex.Expr {
	operand, span := b.repeatable(b.comparand(syntax.Operand, s), syntax.Span()), syntax.Span()
	if syntax.Query != nil && syntax.All {
		opposite := map[ast.Op]ast.Op{
			ast.OpEqual: ast.OpNotEqual, ast.OpNotEqual: ast.OpEqual, ast.OpLess: ast.OpGreaterOrEqual,
			ast.OpGreaterOrEqual: ast.OpLess, ast.OpGreater: ast.OpLessOrEqual, ast.OpLessOrEqual: ast.OpGreater,
		}[syntax.Op]
		return negated(b.comparedWithQuery(builtin(string(opposite)), operand, syntax.Query, span, s))
	}
	comparison := builtin(string(syntax.Op))
	if syntax.Query != nil {
		return b.comparedWithQuery(comparison, operand, syntax.Query, span, s)
	}
	terms := rex.Each(b.exprs(syntax.List, s), func(item rex.Expr) rex.Expr { return b.compare(comparison, span, operand, item) })
	if syntax.All {
		return rex.And(terms...)
	}
	return rex.Or(terms...)
}

// overlaps tests that each of two periods ends no earlier than the other starts.
func (b *builder) overlaps(op *ast.Operator, s *scope) rex.Expr {
	firstStart, firstEnd := b.period(op.Operands[0], s)
	secondStart, secondEnd := b.period(op.Operands[1], s)
	reachesSecond := b.compare(function.GreaterOrEqual, op.Span(), firstEnd, secondStart)
	if isUnknown(reachesSecond) {
		return reachesSecond
	}
	return rex.And(reachesSecond, b.compare(function.GreaterOrEqual, op.Span(), secondEnd, firstStart))
}

// period returns the earlier and the later end of (time, time) or (time, interval).
func (b *builder) period(syntax ast.Expr, s *scope) (start, end rex.Expr) {
	span := syntax.Span()
	pair, ok := syntax.(*ast.Operator)
	if !ok || len(pair.Operands) != 2 {
		return b.errorf(syntax, codeBadArguments, "each side of OVERLAPS is (start, end) or (start, interval)"), unknown()
	}
	ends := rex.Each(b.typedExprs(pair.Operands, s), func(e rex.Expr) rex.Expr { return b.repeatable(e, span) })
	if t := ends[0].Type(); !t.IsDatetime() && !t.IsUnknown() {
		return b.errorf(syntax, codeTypeMismatch, "a period starts at a date, a time or a timestamp, but this is %s",
			typeName(t)), unknown()
	}
	if ends[1].Type().IsInterval() {
		ends[1] = b.additive(ast.OpPlus, span, ends[0], ends[1])
	}
	inOrder := []rex.Expr{b.compare(function.LessOrEqual, span, ends[0], ends[1])}
	if isUnknown(inOrder[0]) {
		return unknown(), unknown()
	}
	return b.choice(inOrder, []rex.Expr{ends[0], ends[1]}, span), b.choice(inOrder, []rex.Expr{ends[1], ends[0]}, span)
}
