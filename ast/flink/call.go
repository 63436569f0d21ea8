package flink

import (
	"strings"

	"github.com/fsqlc/fsqlc/ast"
)

// call parses what follows the name of a function.
func (p *parser) call(mark int, name ast.Path) ast.Expr {
	call := &ast.Call{Name: name}
	key := p.tokens[p.position-1].key
	if len(name) > 1 {
		key = ""
	}
	switch {
	case !p.accept("("):
		call.Bare = true
	case key == "CAST", key == "TRY_CAST":
		cast := &ast.Cast{Try: key == "TRY_CAST", Operand: p.expr()}
		p.expect("AS")
		cast.Type = p.castType()
		p.expect(")")
		cast.Loc = p.since(mark)
		return cast
	default:
		if call.Args = p.keywordArguments(key); call.Args != nil {
			name[0].Name = strings.Replace(key, "CEILING", "CEIL", 1)
		} else {
			p.arguments(call, key)
		}
		p.expectAny(",", ")")
		p.aggregateClauses(call)
	}
	call.Loc = p.since(mark)
	return call
}

func (p *parser) arguments(call *ast.Call, key string) {
	mark := p.mark()
	switch {
	case p.at(")"):
	case p.at("*", ")"):
		p.next()
		call.Args = []ast.Expr{&ast.Star{Loc: p.since(mark)}}
	default:
		call.Distinct = p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
		call.Args = list(p, p.argument)
		if key == "ARRAY_AGG" {
			call.Nulls = p.nullTreatment()
			call.WithinGroup = p.orderBy()
		}
	}
}

func (p *parser) nullTreatment() ast.NullTreatment {
	switch {
	case p.accept("RESPECT", "NULLS"):
		return ast.RespectNulls
	case p.accept("IGNORE", "NULLS"):
		return ast.IgnoreNulls
	}
	return ast.NoNullTreatment
}

func (p *parser) aggregateClauses(call *ast.Call) {
	call.Nulls = max(call.Nulls, p.nullTreatment())
	if p.accept("WITHIN", "GROUP") {
		if p.expect("("); !p.at("ORDER") {
			p.expected("`ORDER BY`")
		}
		call.WithinGroup = p.orderBy()
		p.expect(")")
	}
	if p.phrase("FILTER", "(", "WHERE") {
		call.Filter = p.expr()
		p.expect(")")
	}
	switch {
	case !p.accept("OVER"):
	case p.at("("):
		call.Over = p.window()
	default:
		base := p.name()
		call.Over = &ast.Window{Loc: base.Loc, Base: &base}
	}
}

func (p *parser) argument() ast.Expr {
	if !p.peek(0).isName() || p.peek(1).key != "=>" {
		return p.argumentValue()
	}
	mark, name := p.mark(), p.name()
	p.expect("=>")
	value := p.argumentValue()
	return &ast.NamedArgument{Loc: p.since(mark), Name: name, Value: value}
}

func (p *parser) argumentValue() ast.Expr {
	mark := p.mark()
	switch {
	case p.accept("DEFAULT"):
		return &ast.DefaultArgument{Loc: p.since(mark)}
	case p.at("DESCRIPTOR", "("):
		p.next()
		descriptor := &ast.Descriptor{}
		if !p.accept("(", ")") {
			descriptor.Columns = parenthesized(p, p.path)
		}
		descriptor.Loc = p.since(mark)
		return descriptor
	case p.accept("TABLE"):
		name := p.path()
		return p.tableArgument(mark, &ast.TableName{Loc: ast.Loc{At: name.Span()}, Name: name})
	case p.at("MODEL") && p.peek(1).isName():
		p.next()
		name := p.path()
		return &ast.ModelArgument{Loc: p.since(mark), Name: name}
	case p.startsQuery(0):
		query := p.query()
		return &ast.Subquery{Loc: p.since(mark), Query: query}
	}
	value := p.expr()
	if subquery, ok := value.(*ast.Subquery); ok && p.atAny("PARTITION", "ORDER") {
		return p.tableArgument(mark, &ast.DerivedTable{Loc: subquery.Loc, Query: subquery.Query})
	}
	return value
}

func (p *parser) tableArgument(mark int, table ast.TableRef) ast.Expr {
	argument := &ast.TableArgument{Table: table}
	if p.phrase("PARTITION", "BY") {
		argument.PartitionBy = oneOrParenthesized(p, p.expr)
	}
	if p.phrase("ORDER", "BY") {
		argument.OrderBy = oneOrParenthesized(p, p.orderItem)
	}
	argument.Loc = p.since(mark)
	return argument
}

func oneOrParenthesized[T any](p *parser, item func() T) []T {
	if p.at("(") {
		return parenthesized(p, item)
	}
	return []T{item()}
}

// keywordArguments parses the arguments of a function that has a grammar of its own, into the form
// that ast.Call describes. For any other function it returns nil.
func (p *parser) keywordArguments(name string) []ast.Expr {
	switch name {
	case "TRIM":
		return p.trimArguments()
	case "EXTRACT":
		return []ast.Expr{p.timeUnit(), p.exprAfter("FROM")}
	case "FLOOR", "CEIL", "CEILING":
		args := []ast.Expr{p.expr()}
		if p.accept("TO") {
			args = append(args, p.timeUnit())
		}
		return args
	case "TIMESTAMPADD", "TIMESTAMPDIFF":
		if p.at("MILLISECOND") {
			p.require(millisecondUnit, p.here())
		}
		return []ast.Expr{p.timeUnit(), p.exprAfter(","), p.exprAfter(",")}
	case "POSITION":
		return p.optionalArgument([]ast.Expr{p.exprAbove(ast.PredicatePrecedence), p.exprAfter("IN")}, "FROM")
	case "SUBSTRING":
		return p.optionalArgument([]ast.Expr{p.expr(), p.exprAfter("FROM", ",")}, "FOR", ",")
	case "OVERLAY":
		return p.optionalArgument([]ast.Expr{p.expr(), p.exprAfter("PLACING"), p.exprAfter("FROM")}, "FOR")
	case "JSON_EXISTS":
		return p.jsonExistsArguments()
	case "JSON_VALUE":
		return p.jsonValueArguments()
	case "JSON_QUERY":
		return p.jsonQueryArguments()
	case "JSON_OBJECT", "JSON_OBJECTAGG":
		return p.jsonObjectArguments()
	case "JSON_ARRAY", "JSON_ARRAYAGG":
		return p.jsonArrayArguments()
	}
	return nil
}

// exprAfter parses one of the keys, then an expression.
func (p *parser) exprAfter(keys ...string) ast.Expr {
	p.expectAny(keys...)
	return p.expr()
}

func (p *parser) optionalArgument(args []ast.Expr, keys ...string) []ast.Expr {
	if p.atAny(keys...) {
		return append(args, p.exprAfter(keys...))
	}
	return args
}

func (p *parser) symbolSince(mark int, name string) *ast.Symbol {
	return &ast.Symbol{Loc: p.since(mark), Name: name}
}

func (p *parser) trimArguments() []ast.Expr {
	mark := p.mark()
	written := p.acceptAny("BOTH", "LEADING", "TRAILING")
	side := p.symbolSince(mark, written)
	if written == "" {
		side.Name = "BOTH"
	}
	space := &ast.Literal{Loc: side.Loc, Kind: ast.StringLiteral, Value: " "}
	if written != "" && p.accept("FROM") {
		return []ast.Expr{side, space, p.expr()}
	}
	first := p.expr()
	if p.accept("FROM") {
		return []ast.Expr{side, first, p.expr()}
	}
	if !p.at(")") {
		p.fail(p.unexpected(0, "`FROM` or `)`").WithHelp("write TRIM(BOTH 'x' FROM text)"))
	}
	return []ast.Expr{side, space, first}
}

var unitAliases = map[string]string{"FRAC_SECOND": "MICROSECOND", "DAYOFWEEK": "DOW", "DAYOFYEAR": "DOY"}

func (p *parser) timeUnit() ast.Expr {
	mark, t := p.mark(), p.peek(0)
	if t.kind != word && t.kind != quotedName {
		p.fail(p.unexpected(0, "a unit of time").WithHelp("write a unit such as DAY, without quotes"))
	}
	unit := strings.TrimPrefix(strings.ToUpper(p.next().value), "SQL_TSI_")
	if unit == "DAYOFWEEK" || unit == "DAYOFYEAR" {
		p.require(longDayUnit, p.spanOf(t))
	}
	if usual, ok := unitAliases[unit]; ok {
		unit = usual
	}
	return p.symbolSince(mark, unit)
}

func (p *parser) window() *ast.Window {
	mark, w := p.mark(), &ast.Window{}
	if p.expect("("); p.peek(0).isName() {
		w.Base = new(p.name())
	}
	if p.phrase("PARTITION", "BY") {
		w.PartitionBy = exprList(p, p.expr)
	}
	w.OrderBy = p.orderBy()
	if p.atAny("ROWS", "RANGE") {
		w.Frame = p.frame()
	}
	p.expect(")")
	w.Loc = p.since(mark)
	return w
}

func (p *parser) frame() *ast.Frame {
	mark := p.mark()
	frame := &ast.Frame{Rows: p.next().key == "ROWS"}
	between := p.accept("BETWEEN")
	frame.Lower = p.bound()
	frame.Upper = ast.Bound{Loc: frame.Lower.Loc, Kind: ast.CurrentRow}
	if between {
		p.expect("AND")
		frame.Upper = p.bound()
	}
	frame.Loc = p.since(mark)
	return frame
}

func (p *parser) bound() ast.Bound {
	mark, bound := p.mark(), ast.Bound{Kind: ast.CurrentRow}
	switch {
	case p.phrase("CURRENT", "ROW"):
	case p.accept("UNBOUNDED", "PRECEDING"):
		bound.Kind = ast.UnboundedPreceding
	case p.accept("UNBOUNDED", "FOLLOWING"):
		bound.Kind = ast.UnboundedFollowing
	default:
		bound.Kind, bound.Offset = ast.Preceding, p.expr()
		if p.expectAny("PRECEDING", "FOLLOWING") == "FOLLOWING" {
			bound.Kind = ast.Following
		}
	}
	bound.Loc = p.since(mark)
	return bound
}
