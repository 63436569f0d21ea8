package flink

import (
	"strings"

	"github.com/fsqlc/fsqlc/ast"
)

func (p *parser) expr() ast.Expr { return p.exprAbove(0) }

// exprAbove parses an expression whose operators all bind more tightly than floor.
func (p *parser) exprAbove(floor ast.Precedence) ast.Expr {
	defer p.nest()()
	mark := p.mark()
	left := p.prefixed()
	for length := 0; ; length++ {
		p.checkChain(length)
		precedence := p.infixPrecedence()
		if precedence <= floor {
			return left
		}
		left = p.infix(mark, left, precedence)
	}
}

// infixPrecedence returns that of the operator that comes next, or 0.
func (p *parser) infixPrecedence() ast.Precedence {
	t := p.peek(0)
	switch t.key {
	case "OR", "AND", "=", "<>", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "||", "OVERLAPS":
		return ast.Op(t.key).Precedence()
	case "IS":
		if p.at("IS", "DISTINCT") || p.at("IS", "NOT", "DISTINCT") {
			return ast.ComparisonPrecedence
		}
		return ast.PostfixPrecedence
	case "NOT":
		if t = p.peek(1); t.key == "NULL" || t.key == "ENFORCED" {
			return 0
		}
	case "!=":
		p.notFlink(p.here(), "the operator !=", "<>")
	}
	switch t.key {
	case "IN", "BETWEEN", "LIKE", "SIMILAR", "ILIKE", "RLIKE":
		return ast.PredicatePrecedence
	}
	return 0
}

func (p *parser) infix(mark int, left ast.Expr, precedence ast.Precedence) ast.Expr {
	switch {
	case p.at("IS"):
		return p.isTest(mark, left)
	case precedence == ast.PredicatePrecedence:
		return p.predicate(mark, left)
	case precedence == ast.ComparisonPrecedence && p.atQuantifier():
		q := &ast.Quantified{Operand: left, Op: ast.Op(p.next().key), All: p.next().key == "ALL"}
		q.List, q.Query = p.listOrQuery()
		q.Loc = p.since(mark)
		return q
	}
	op, operands := ast.Op(p.peek(0).key), []ast.Expr{left}
	for {
		operands = append(operands, p.operandAfter(1, precedence))
		if op != ast.OpAnd && op != ast.OpOr || !p.at(string(op)) {
			return p.operator(mark, op, operands...)
		}
	}
}

func (p *parser) atQuantifier() bool {
	key := p.peek(1).key
	return (key == "ALL" || key == "ANY" || key == "SOME") && p.peek(2).key == "("
}

// operandAfter passes an operator of some tokens, and parses its right operand.
func (p *parser) operandAfter(tokens int, precedence ast.Precedence) ast.Expr {
	p.needAfter(tokens, p.startsExpr(tokens), "an expression")
	p.position += tokens
	return p.exprAbove(precedence)
}

func (p *parser) operator(mark int, op ast.Op, operands ...ast.Expr) *ast.Operator {
	loc := p.since(mark)
	// Flink places (a + b) * c at the a.
	if len(operands) > 0 && p.in.Text[mark] == '(' && op != ast.OpRow {
		loc.At.Start = operands[0].Span().Start
	}
	return &ast.Operator{Loc: loc, Op: op, Operands: operands}
}

func (p *parser) isTest(mark int, operand ast.Expr) ast.Expr {
	const tests = "NULL, TRUE, FALSE, UNKNOWN, DISTINCT FROM or JSON"
	p.needAfter(1, p.peek(1).kind == word, tests)
	p.expect("IS")
	negated, name := p.accept("NOT"), "IS "
	if negated {
		name = "IS NOT "
	}
	switch {
	case p.atAny("NULL", "TRUE", "FALSE", "UNKNOWN"):
		return p.operator(mark, ast.Op(name+p.next().key), operand)
	case p.phrase("DISTINCT", "FROM"):
		return p.operator(mark, ast.Op(name+"DISTINCT FROM"), operand, p.exprAbove(ast.ComparisonPrecedence))
	case p.atAny("EMPTY", "A"):
		p.unsupported("tests on multisets")
	case !p.accept("JSON"):
		p.expected(tests)
	}
	op := ast.OpIsJSONValue
	if shape := p.acceptAny("VALUE", "OBJECT", "ARRAY", "SCALAR"); shape != "" {
		op = ast.Op("IS JSON " + shape)
	}
	if negated {
		return p.operator(mark, ast.OpNot, p.operator(mark, op, operand))
	}
	return p.operator(mark, op, operand)
}

func (p *parser) predicate(mark int, operand ast.Expr) ast.Expr {
	negated, name := p.accept("NOT"), ""
	if negated {
		name = "NOT "
	}
	switch {
	case p.at("IN"):
		p.needAfter(1, p.peek(1).key == "(", "`(`")
		p.next()
		in := &ast.In{Operand: operand, Negated: negated}
		in.List, in.Query = p.listOrQuery()
		in.Loc = p.since(mark)
		return in
	case p.accept("BETWEEN"):
		name += "BETWEEN"
		if p.acceptAny("SYMMETRIC", "ASYMMETRIC") == "SYMMETRIC" {
			name += " SYMMETRIC"
		}
		lower := p.exprAbove(ast.AndPrecedence)
		p.expect("AND")
		return p.operator(mark, ast.Op(name), operand, lower, p.exprAbove(ast.PredicatePrecedence))
	case p.at("ILIKE"):
		p.notFlink(operand.Span(), "ILIKE in queries", "LOWER(text) LIKE LOWER(pattern)")
	case p.at("RLIKE"):
		p.notFlink(operand.Span(), "RLIKE", "REGEXP(text, pattern)")
	case p.at("SIMILAR"):
		p.needAfter(1, p.peek(1).key == "TO", "`TO`")
		p.next()
		name += "SIMILAR TO"
	default:
		name += "LIKE"
	}
	operands := []ast.Expr{operand, p.operandAfter(1, ast.PredicatePrecedence)}
	if p.at("ESCAPE") {
		operands = append(operands, p.operandAfter(1, ast.PredicatePrecedence))
	}
	return p.operator(mark, ast.Op(name), operands...)
}

// listOrQuery parses expressions or one query, in parentheses.
func (p *parser) listOrQuery() (items []ast.Expr, query ast.Query) {
	p.expect("(")
	if p.startsQuery(0) {
		query = p.query()
		p.expect(")")
		return nil, query
	}
	mark := p.mark()
	items = list(p, p.expr)
	if first, ok := items[0].(*ast.Subquery); ok && len(items) == 1 {
		items, query = nil, p.queryAfter(mark, first.Query)
	}
	p.expectAny(",", ")")
	return items, query
}

func (p *parser) prefixed() ast.Expr {
	mark := p.mark()
	switch {
	case p.accept("NOT"):
		return p.operator(mark, ast.OpNot, p.exprAbove(ast.NotPrecedence))
	case p.atAny("-", "+"):
		op := ast.Op(p.next().key)
		operand := p.exprAbove(ast.PrefixPrecedence)
		return signed(p.since(mark), op, operand)
	case p.at("RUNNING"), p.at("FINAL") && (p.peek(1).isName() || p.peek(1).class == functionWord) && p.peek(2).key == "(":
		op := ast.Op(p.peek(0).key)
		return p.operator(mark, op, p.operandAfter(1, ast.PrefixPrecedence))
	}
	operand := p.primary()
	for length := 0; ; length++ {
		p.checkChain(length)
		switch {
		case p.accept("["):
			index := p.expr()
			p.expect("]")
			operand = p.operator(mark, ast.OpItem, operand, index)
		case p.at("."):
			p.needAfter(1, p.peek(1).isName(), "a name")
			p.next()
			field := p.name()
			operand = &ast.FieldAccess{Loc: p.since(mark), Operand: operand, Field: field}
		default:
			return operand
		}
	}
}

// startsExpr reports whether a token can be the first of an expression.
func (p *parser) startsExpr(ahead int) bool {
	t := p.peek(ahead)
	switch t.key {
	case "(", "+", "-", "?", "NOT", "NULL", "TRUE", "FALSE", "UNKNOWN", "CASE", "EXISTS", "INTERVAL", "ARRAY", "ROW",
		"MULTISET", "RUNNING":
		return true
	case "DECIMAL":
		return p.peek(ahead+1).kind == stringLiteral
	}
	return t.kind >= word && t.kind <= numberLiteral && t.class != reservedWord
}

func (p *parser) primary() ast.Expr {
	if literal := p.literal(); literal != nil {
		return literal
	}
	mark, t := p.mark(), p.peek(0)
	switch {
	case p.at("("):
		return p.parenthesizedExpr()
	case p.accept("?"):
		return &ast.Parameter{Loc: p.since(mark)}
	case p.at("INTERVAL"):
		return p.interval()
	case p.at("CASE"):
		return p.caseExpr()
	case p.accept("EXISTS"):
		query := p.parenthesizedQuery()
		return &ast.Exists{Loc: p.since(mark), Query: query}
	case p.accept("ARRAY", "["), p.accept("MAP", "["):
		var elements []ast.Expr
		if !p.at("]") {
			elements = list(p, p.expr)
		}
		p.expectAny(",", "]")
		return p.operator(mark, ast.Op(t.key), elements...)
	case p.at("ARRAY", "("), p.at("MAP", "("):
		p.notFlink(p.here(), t.key+"(...)", t.key+"[...]")
	case p.at("MULTISET", "["), p.at("MULTISET", "("):
		p.notFlink(p.here(), "a constructor of multisets", "COLLECT(value) in a query with GROUP BY")
	case p.accept("ROW", "("):
		fields := list(p, p.expr)
		p.expectAny(",", ")")
		return p.operator(mark, ast.OpRow, fields...)
	case t.class == contextWord && !strings.Contains(t.key, "TIME") && t.key != "CURRENT_DATE" && p.peek(1).key != "(":
		// Flink has no function behind USER and its kin, so they name columns.
		p.next()
		return &ast.Reference{Loc: p.since(mark), Path: ast.Path{{Loc: p.since(mark), Name: t.value}}}
	case t.class == functionWord && p.peek(1).key == "(", t.class == contextWord:
		p.next()
		return p.call(mark, ast.Path{{Loc: p.since(mark), Name: t.key}})
	case !t.isName():
		p.expectedName("an expression")
	}
	return p.referenceOrCall()
}

func (p *parser) referenceOrCall() ast.Expr {
	mark, path := p.mark(), ast.Path{p.name()}
	for p.at(".") && p.peek(1).isName() {
		p.next()
		path = append(path, p.name())
	}
	if p.at("(") {
		return p.call(mark, path)
	}
	if p.accept(".", "*") {
		return &ast.Star{Loc: p.since(mark), Qualifier: path}
	}
	return &ast.Reference{Loc: p.since(mark), Path: path}
}

func (p *parser) parenthesizedExpr() ast.Expr {
	mark := p.mark()
	items, query := p.listOrQuery()
	switch {
	case query != nil:
		return &ast.Subquery{Loc: ast.Loc{At: query.Span()}, Query: query}
	case len(items) > 1:
		return p.operator(mark, ast.OpRow, items...)
	}
	difference, ok := items[0].(*ast.Operator)
	if _, isUnit := laterUnits[p.unitAt(0)]; ok && difference.Op == ast.OpMinus && len(difference.Operands) == 2 && isUnit {
		qualifier := p.intervalQualifier()
		return &ast.TimeDifference{Loc: p.since(mark), To: difference.Operands[0], From: difference.Operands[1], Qualifier: qualifier}
	}
	return items[0]
}

func (p *parser) caseExpr() ast.Expr {
	mark, c := p.mark(), &ast.Case{}
	if p.expect("CASE"); !p.at("WHEN") {
		c.Operand = p.expr()
	}
	for p.expect("WHEN"); ; {
		when := ast.When{Conditions: []ast.Expr{p.expr()}}
		for c.Operand != nil && p.accept(",") {
			when.Conditions = append(when.Conditions, p.expr())
		}
		p.expect("THEN")
		when.Result = p.expr()
		if c.Whens = append(c.Whens, when); !p.accept("WHEN") {
			break
		}
	}
	if p.accept("ELSE") {
		c.Else = p.expr()
	}
	p.expect("END")
	c.Loc = p.since(mark)
	return c
}
