package flink

import (
	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
)

func (p *parser) startsQuery(ahead int) bool {
	key := p.peek(ahead).key
	return key == "SELECT" || key == "WITH" || key == "VALUES" || key == "TABLE" ||
		key == "VALUE" && (p.peek(ahead+1).key == "(" || p.peek(ahead+1).key == "ROW")
}

func (p *parser) query() ast.Query {
	if p.guest != nil {
		return fromGuest[ast.Query](p)
	}
	defer p.nest()()
	mark := p.mark()
	if p.readsQuery = true; !p.accept("WITH") {
		return p.queryAfter(mark, p.queryPrimary())
	}
	with := &ast.With{Recursive: p.accept("RECURSIVE")}
	with.Items = list(p, p.withItem)
	if p.at("INSERT") {
		p.fail(p.unexpected(0, "a query").WithHelp("write INSERT INTO table WITH ... SELECT ..."))
	}
	with.Body = p.queryAfter(p.mark(), p.queryPrimary())
	with.Loc = p.since(mark)
	return with
}

func (p *parser) withItem() ast.WithItem {
	mark, item := p.mark(), ast.WithItem{Name: p.name()}
	if p.at("(") {
		item.Columns = p.names()
	}
	p.expect("AS")
	item.Query = p.parenthesizedQuery()
	item.Loc = p.since(mark)
	return item
}

func (p *parser) parenthesizedQuery() ast.Query {
	p.expect("(")
	query := p.query()
	if !p.accept(")") {
		p.expectedName("`)`")
	}
	return query
}

// queryAfter parses the set operations and the ordering that follow a query's first part.
func (p *parser) queryAfter(mark int, first ast.Query) ast.Query {
	intersections := func(mark int, first ast.Query) ast.Query {
		return p.setOperations(mark, first, p.queryPrimary, "INTERSECT")
	}
	query := p.setOperations(mark, intersections(mark, first), func() ast.Query {
		return intersections(p.mark(), p.queryPrimary())
	}, "UNION", "EXCEPT")
	if p.at("MINUS") {
		p.notFlink(p.here(), "MINUS", "EXCEPT")
	}
	return p.ordering(mark, query)
}

func (p *parser) setOperations(mark int, left ast.Query, operand func() ast.Query, operators ...string) ast.Query {
	var run *ast.SetOperation
	for length := 0; p.atAny(operators...); {
		op := ast.SetOperator(p.next().key)
		all := p.acceptAny("ALL", "DISTINCT") == "ALL"
		if run == nil || run.Op != op || run.All != all {
			length++
			p.checkChain(length)
			run = &ast.SetOperation{Op: op, All: all, Inputs: []ast.Query{left}}
		}
		run.Inputs = append(run.Inputs, operand())
		run.Loc, left = p.since(mark), run
	}
	return left
}

func (p *parser) ordering(mark int, query ast.Query) ast.Query {
	sorted := &ast.Sorted{Query: query, OrderBy: p.orderBy()}
	if p.accept("LIMIT") && !p.accept("ALL") {
		if sorted.Fetch = p.count(); p.at(",") {
			p.notFlink(p.here(), "LIMIT start, count", "LIMIT count OFFSET start")
		}
	}
	if p.accept("OFFSET") {
		sorted.Offset = p.count()
		if p.acceptAny("ROW", "ROWS"); p.at("LIMIT") {
			p.notFlink(p.here(), "OFFSET before LIMIT", "LIMIT count OFFSET start")
		}
	}
	if sorted.Fetch == nil && p.accept("FETCH") {
		p.expectAny("FIRST", "NEXT")
		sorted.Fetch = p.count()
		p.expectAny("ROW", "ROWS")
		p.expect("ONLY")
	}
	if sorted.OrderBy == nil && sorted.Offset == nil && sorted.Fetch == nil {
		return query
	}
	sorted.Loc = p.since(mark)
	return sorted
}

func (p *parser) count() ast.Expr {
	if p.peek(0).kind != numberLiteral && !p.at("?") {
		p.expected("a number of rows")
	}
	return p.primary()
}

func (p *parser) orderBy() []ast.OrderItem {
	if !p.phrase("ORDER", "BY") {
		return nil
	}
	return exprList(p, p.orderItem)
}

func (p *parser) orderItem() ast.OrderItem {
	mark := p.mark()
	item := ast.OrderItem{Expr: p.expr(), Descending: p.acceptAny("ASC", "DESC") == "DESC"}
	if p.accept("NULLS", "FIRST") {
		item.Nulls = ast.NullsFirst
	} else if p.accept("NULLS", "LAST") {
		item.Nulls = ast.NullsLast
	}
	item.Loc = p.since(mark)
	return item
}

func (p *parser) queryPrimary() ast.Query {
	mark := p.mark()
	switch {
	case p.at("SELECT"):
		return p.selectQuery()
	case p.at("("):
		return p.parenthesizedQuery()
	case p.atAny("VALUES", "VALUE"):
		if p.at("VALUE") {
			p.require(singularValues, p.here())
		}
		p.next()
		rows := list(p, p.valuesRow)
		return &ast.Values{Loc: p.since(mark), Rows: rows}
	case !p.accept("TABLE"):
		p.expected("a query")
	}
	name := p.path()
	loc := p.since(mark)
	return &ast.Select{
		Loc: loc, Items: []ast.SelectItem{{Loc: loc, Expr: &ast.Star{Loc: loc}}},
		From: &ast.TableName{Loc: ast.Loc{At: name.Span()}, Name: name},
	}
}

func (p *parser) valuesRow() ast.ValuesRow {
	mark, row := p.mark(), ast.ValuesRow{}
	if p.at("(") && !p.startsQuery(1) || p.accept("ROW") {
		row.Items = parenthesized(p, p.expr)
	} else {
		row.Items = []ast.Expr{p.expr()}
	}
	row.Loc = p.since(mark)
	return row
}

func (p *parser) selectQuery() *ast.Select {
	mark := p.mark()
	p.expect("SELECT")
	s := &ast.Select{Hints: p.hints()}
	if !p.lexer.hive {
		p.accept("STREAM")
	}
	s.Distinct = p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
	s.Items = list(p, p.selectItem)
	if p.accept("FROM") {
		s.From = p.from()
	} else if p.atAny("WHERE", "GROUP", "HAVING") {
		p.expected("`FROM`")
	}
	s.Where = p.clause("WHERE")
	if p.phrase("GROUP", "BY") {
		s.GroupDistinct = p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
		s.GroupBy = p.groupItems()
	}
	s.Having = p.clause("HAVING")
	if p.accept("WINDOW") {
		s.Windows = list(p, func() ast.NamedWindow {
			name := p.name()
			p.expect("AS")
			return ast.NamedWindow{Name: name, Window: p.window()}
		})
	}
	p.requireQualify()
	s.Qualify = p.clause("QUALIFY")
	s.Loc = p.since(mark)
	return s
}

// clause parses a keyword and an expression, or returns nil.
func (p *parser) clause(keyword string) ast.Expr {
	if !p.accept(keyword) {
		return nil
	}
	return p.expr()
}

func (p *parser) selectItem() ast.SelectItem {
	mark := p.mark()
	if p.accept("*") {
		if p.at("EXCEPT", "(") && p.peek(2).isName() {
			p.notFlink(p.here(), "* EXCEPT", "the columns that you want")
		}
		return ast.SelectItem{Loc: p.since(mark), Expr: &ast.Star{Loc: p.since(mark)}}
	}
	item := ast.SelectItem{Expr: p.expr()}
	item.Alias = p.alias()
	item.Loc = p.since(mark)
	return item
}

func (p *parser) alias() *ast.Ident {
	explicit := p.accept("AS")
	if p.peek(0).kind == stringLiteral {
		p.fail(source.Errorf(p.here(), codeSyntax, "an alias cannot be a string").WithHelp("put it in backticks"))
	}
	if !explicit && !p.peek(0).isName() {
		return nil
	}
	return new(p.name())
}

func (p *parser) groupItems() []ast.Expr {
	defer p.nest()()
	items := []ast.Expr{p.groupItem()}
	for p.at(",") {
		key := p.peek(1).key
		p.needAfter(1, p.startsExpr(1) || key == "ROLLUP" || key == "CUBE", "an expression")
		p.next()
		items = append(items, p.groupItem())
	}
	return items
}

func (p *parser) groupItem() ast.Expr {
	mark, grouping := p.mark(), &ast.Grouping{Kind: ast.GroupingSets}
	switch {
	case p.accept("(", ")"):
		return p.operator(mark, ast.OpRow)
	case p.atAny("ROLLUP", "CUBE"):
		grouping.Kind = ast.GroupingKind(p.next().key)
	case !p.accept("GROUPING", "SETS"):
		return p.expr()
	}
	p.expect("(")
	grouping.Items = p.groupItems()
	p.expectAny(",", ")")
	grouping.Loc = p.since(mark)
	return grouping
}
