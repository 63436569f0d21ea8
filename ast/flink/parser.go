// Package flink parses Flink's dialect of SQL by recursive descent.
//
// An error is reported where Flink reports it. Flink looks two tokens ahead before it commits to an
// operator, a comma or a join, so the error for "a = FROM" is at the operator.
package flink

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// Limits on the shape of a statement, which bound the depth of every later walk over it.
const (
	// MaxNesting is how deep parentheses, calls, queries and types may nest.
	MaxNesting = 500
	// MaxChain is how many operators or joins may follow one another. AND, OR and UNION have no limit.
	MaxChain = 5000
)

// Dialect is Flink's own dialect.
type Dialect struct {
	// Guest, if it is set, parses the queries, INSERTs, and definitions of tables and views. The
	// statements around them stay Flink's, and # also starts a comment.
	Guest Guest
}

// Guest parses the text from an offset to the end of its statement, and returns the offset of that end.
type Guest func(in *ast.Input, offset int) (statement ast.Statement, end int, err error)

// Statement implements ast.Parser.
func (d Dialect) Statement(in *ast.Input, offset int) (ast.Statement, int, error) {
	p := newParser(in, offset)
	p.guest, p.lexer.hashComments = d.Guest, d.Guest != nil
	return p.wholeStatement(p.statement)
}

// wholeStatement is ast.Parser's method for a rule.
func (p *parser) wholeStatement(rule func() ast.Statement) (ast.Statement, int, error) {
	for p.accept(";") {
		p.first = p.position
	}
	if p.peek(0).kind == endOfInput {
		return nil, len(p.in.Text), nil
	}
	var statement ast.Statement
	p.attempt(func() {
		statement = rule()
		p.endOfStatement()
	})
	if p.errors == nil {
		return statement, p.consumed(), nil
	}
	if p.defining != nil {
		return p.defining, p.consumed(), p.errors
	}
	return nil, p.consumed(), p.errors
}

// Parse returns the well-formed statements of a file, and a diagnostic for each of the others.
func Parse(file *source.File) ([]ast.Statement, source.Diagnostics) {
	return ParseScript(ast.NewInput(file))
}

// ParseScript is Parse for any input.
func ParseScript(in *ast.Input) ([]ast.Statement, source.Diagnostics) {
	var statements []ast.Statement
	var diagnostics source.Diagnostics
	for offset := 0; offset < len(in.Text); {
		statement, next, err := Dialect{}.Statement(in, offset)
		if diagnostics = append(diagnostics, source.DiagnosticsOf(err)...); err == nil && statement != nil {
			statements = append(statements, statement)
		}
		offset = next
	}
	return statements, diagnostics
}

// ParseExpr parses one expression.
func ParseExpr(in *ast.Input) (ast.Expr, error) { return parseWhole(in, (*parser).expr) }

// ParseQuery parses one query.
func ParseQuery(in *ast.Input) (ast.Query, error) { return parseWhole(in, (*parser).query) }

// ParseName parses a name of one or more parts.
func ParseName(in *ast.Input) (ast.Path, error) { return parseWhole(in, (*parser).path) }

// ParseColumnType parses a type as CREATE TABLE spells it.
func ParseColumnType(in *ast.Input) (types.Type, error) { return parseWhole(in, (*parser).columnType) }

// ParseColumn parses what follows a column's name in CREATE TABLE.
func ParseColumn(name ast.Ident, in *ast.Input) (ast.TableElements, error) {
	return parseWhole(in, func(p *parser) (elements ast.TableElements) {
		p.columnAfterName(name, &elements)
		return elements
	})
}

// ParseWatermark parses what follows WATERMARK FOR.
func ParseWatermark(in *ast.Input) (ast.WatermarkDef, error) {
	return parseWhole(in, (*parser).watermark)
}

// ParseDistribution parses what follows DISTRIBUTED.
func ParseDistribution(in *ast.Input) (*ast.Distribution, error) {
	return parseWhole(in, (*parser).distribution)
}

// ParseOptions parses what follows WITH.
func ParseOptions(in *ast.Input) (ast.Options, error) { return parseWhole(in, (*parser).options) }

// ParseLike parses what follows LIKE in CREATE TABLE.
func ParseLike(in *ast.Input) (*ast.Like, error) { return parseWhole(in, (*parser).like) }

// ParseType parses a type as a plan spells it, which allows some that no column can have.
func ParseType(text string) (types.Type, error) {
	t, err := parseWhole(ast.NewInput(source.NewFile("type", text)), func(p *parser) types.Type {
		p.planTypes = true
		return p.columnType()
	})
	if err != nil {
		return t, fmt.Errorf("bad type %q: %s", text, source.DiagnosticsOf(err)[0].Message)
	}
	return t, nil
}

func parseWhole[T any](in *ast.Input, rule func(*parser) T) (result T, err error) {
	p := newParser(in, 0)
	p.attempt(func() {
		result = rule(p)
		if p.accept(";"); p.peek(0).kind != endOfInput {
			p.expected("nothing more")
		}
	})
	return result, p.errors.Err()
}

type parser struct {
	in    *ast.Input
	lexer lexer
	// tokens holds those read so far, position is the next one's index, and first the statement's.
	tokens          []token
	position, first int
	depth           int
	errors          source.Diagnostics
	// defining is set once a CREATE has named its object.
	defining  *ast.Malformed
	planTypes bool
	guest     Guest
	// readsQuery is set once a query has begun.
	readsQuery bool
}

func newParser(in *ast.Input, offset int) *parser {
	return &parser{in: in, lexer: lexer{text: in.Text, offset: offset, flink: in.Flink}}
}

// bailout unwinds the parser from an error to the nearest attempt.
type bailout struct{}

// attempt runs a rule. If that fails, it skips what is left of the statement.
func (p *parser) attempt(rule func()) {
	defer func(depth int) {
		recovered := recover()
		if _, failed := recovered.(bailout); failed {
			p.depth = depth
			for p.peek(0).kind != endOfInput && !p.accept(";") {
				p.position++
			}
		} else if recovered != nil {
			panic(recovered)
		}
	}(p.depth)
	rule()
}

func (p *parser) fail(d *source.Diagnostic) {
	p.errors.Add(d)
	panic(bailout{})
}

// passTo takes the text up to an offset as one token, which something other than the lexer has read.
func (p *parser) passTo(end int) {
	p.tokens = append(p.tokens[:p.position], token{kind: stringLiteral, start: p.mark(), end: end})
	p.position++
	p.lexer.offset = end
}

// fromGuest has the guest parse the rest of the statement, which must be a T.
func fromGuest[T ast.Statement](p *parser) T {
	at := p.here()
	statement, end, err := p.guest(p.in, p.mark())
	p.passTo(end)
	result, ok := statement.(T)
	if err != nil {
		p.defining, _ = statement.(*ast.Malformed)
		p.fail(source.DiagnosticsOf(err)[0])
	} else if !ok {
		p.fail(source.Errorf(at, codeSyntax, "this kind of statement is not allowed here"))
	}
	return result
}

// nest counts one level of nesting, until its result is called.
func (p *parser) nest() (leave func()) {
	if p.depth++; p.depth > MaxNesting {
		p.fail(source.Errorf(p.here(), "limit", "this is nested more than %d levels deep", MaxNesting))
	}
	return func() { p.depth-- }
}

func (p *parser) checkChain(length int) {
	if length > MaxChain {
		p.fail(source.Errorf(p.here(), "limit", "more than %d operators or joins follow one another here", MaxChain))
	}
}

// peek returns the token that is ahead places after the next one.
func (p *parser) peek(ahead int) token {
	for p.position+ahead >= len(p.tokens) {
		if len(p.tokens) == cap(p.tokens) {
			p.tokens = slices.Grow(p.tokens, max(len(p.tokens), 16))
		}
		p.tokens = append(p.tokens, p.lexer.next())
	}
	return p.tokens[p.position+ahead]
}

func (p *parser) next() token {
	t := p.peek(0)
	p.position++
	return t
}

// at reports whether the given keywords or symbols come next, in order.
func (p *parser) at(keys ...string) bool {
	for i, key := range keys {
		if p.peek(i).key != key {
			return false
		}
	}
	return true
}

func (p *parser) atAny(keys ...string) bool { return slices.Contains(keys, p.peek(0).key) }

// accept takes the given keywords or symbols if all of them come next.
func (p *parser) accept(keys ...string) bool {
	if !p.at(keys...) {
		return false
	}
	p.position += len(keys)
	return true
}

// acceptAny takes and returns whichever of the keys comes next, or returns "".
func (p *parser) acceptAny(keys ...string) string {
	if !p.atAny(keys...) {
		return ""
	}
	return p.next().key
}

// expect takes the given keywords or symbols, in order.
func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		p.expectAny(key)
	}
}

func (p *parser) expectAny(keys ...string) string {
	if !p.atAny(keys...) {
		p.expected("`" + strings.Join(keys, "` or `") + "`")
	}
	return p.next().key
}

// phrase takes several keywords once the first of them comes next.
func (p *parser) phrase(keys ...string) bool {
	if !p.at(keys[0]) {
		return false
	}
	p.expect(keys...)
	return true
}

func (p *parser) spanOf(t token) source.Span { return p.in.Span(t.start, t.end) }

// here is the span of the next token.
func (p *parser) here() source.Span { return p.spanOf(p.peek(0)) }

// mark returns a place to give to since.
func (p *parser) mark() int { return p.peek(0).start }

func (p *parser) since(mark int) ast.Loc {
	return ast.Loc{At: p.in.Span(mark, max(mark, p.consumed()))}
}

// consumed is the offset that follows the last token taken.
func (p *parser) consumed() int {
	if p.position == 0 {
		return p.peek(0).start
	}
	return p.tokens[p.position-1].end
}

// list parses one or more items with commas between them.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// parenthesized parses a list in parentheses.
func parenthesized[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := list(p, item)
	p.expectAny(",", ")")
	return items
}

// exprList is list for items that start like an expression, where Flink blames a comma that nothing follows.
func exprList[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.at(",") {
		p.needAfter(1, p.startsExpr(1), "an expression")
		p.next()
		items = append(items, item())
	}
	return items
}

func (p *parser) name() ast.Ident {
	t := p.peek(0)
	if !t.isName() || t.value == "" {
		p.expectedName("a name")
	}
	if p.next(); p.lexer.hive {
		t.value = strings.ToLower(t.value)
	}
	return ast.Ident{Loc: ast.Loc{At: p.spanOf(t)}, Name: t.value}
}

func (p *parser) path() ast.Path {
	path := ast.Path{p.name()}
	for p.at(".") {
		p.needAfter(1, p.peek(1).isName(), "a name")
		p.next()
		path = append(path, p.name())
	}
	return path
}

func (p *parser) names() []ast.Ident { return parenthesized(p, p.name) }
