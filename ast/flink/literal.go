package flink

import (
	"encoding/hex"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
)

const codeBadLiteral source.Code = "bad-literal"

// literal parses a constant other than an interval, or returns nil where none comes next.
func (p *parser) literal() *ast.Literal {
	mark, t := p.mark(), p.peek(0)
	kind, value := ast.NullLiteral, ""
	switch {
	case t.kind == numberLiteral:
		kind, value = numberKind(t.value), p.next().value
	case t.kind == stringLiteral && t.prefix == "X":
		kind, value = ast.BinaryLiteral, p.text().Value
	case t.kind == stringLiteral:
		kind, value = ast.StringLiteral, p.text().Value
	case p.accept("NULL"):
	case p.atAny("TRUE", "FALSE", "UNKNOWN"):
		kind, value = ast.BooleanLiteral, p.next().key
	case p.atAny("DATE", "TIME", "TIMESTAMP") && p.peek(1).kind == stringLiteral:
		kind = datetimeLiterals[p.next().key]
		value = p.text().Value
	case p.at("DECIMAL") && p.peek(1).kind == stringLiteral:
		p.require(decimalInQuotes, p.here())
		p.next()
		value = p.plainDigits(p.text())
		kind = numberKind(value)
	case p.at("TIMESTAMP", "WITH"):
		p.require(instantLiteral, p.here())
		p.expect("TIMESTAMP", "WITH", "LOCAL", "TIME", "ZONE")
		kind, value = ast.TimestampLTZLiteral, p.text().Value
	default:
		return nil
	}
	return &ast.Literal{Loc: p.since(mark), Kind: kind, Value: value}
}

var datetimeLiterals = map[string]ast.LiteralKind{"DATE": ast.DateLiteral, "TIME": ast.TimeLiteral, "TIMESTAMP": ast.TimestampLiteral}

var quotedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]?\d{0,99}(?:\.(\d{0,99}))?(?:[eE]([+-]?\d{1,2}))?$`)
})

// plainDigits writes the number of DECIMAL '...' as a plain literal of the same type.
func (p *parser) plainDigits(text ast.Text) string {
	written := strings.TrimSpace(text.Value)
	if parts := quotedNumber().FindStringSubmatch(written); parts != nil {
		if number, ok := new(big.Rat).SetString(written); ok {
			exponent, _ := strconv.Atoi(parts[2])
			scale := max(len(parts[1])-exponent, 0)
			if scale > 0 && number.Sign() < 0 {
				// Flink counts the sign as a digit.
				return "-0" + number.Neg(number).FloatString(scale)
			}
			return number.FloatString(scale)
		}
	}
	p.fail(source.Errorf(text.Span(), codeBadLiteral, "'%s' is not a DECIMAL", text.Value))
	return ""
}

func numberKind(text string) ast.LiteralKind {
	switch {
	case strings.ContainsAny(text, "eE"):
		return ast.DoubleLiteral
	case strings.Contains(text, "."):
		return ast.DecimalLiteral
	}
	return ast.IntegerLiteral
}

// signed applies a sign to a number, as Flink does while it parses, so that -2147483648 is an INT.
func signed(loc ast.Loc, op ast.Op, operand ast.Expr) ast.Expr {
	number, ok := operand.(*ast.Literal)
	if !ok || number.Kind < ast.IntegerLiteral || number.Kind > ast.DoubleLiteral {
		return &ast.Operator{Loc: loc, Op: op, Operands: []ast.Expr{operand}}
	}
	digits, negative := strings.CutPrefix(number.Value, "-")
	if negative != (op == ast.OpMinus) {
		digits = "-" + digits
	}
	return &ast.Literal{Loc: loc, Kind: number.Kind, Value: digits}
}

// text parses a string, which may go on in further quotes on later lines.
func (p *parser) text() ast.Text {
	mark, first := p.mark(), p.peek(0)
	if first.kind != stringLiteral {
		d := p.unexpected(0, "a string")
		if first.kind == word || first.kind == numberLiteral {
			d.Message, d.Help = "expected a string", "put it in single quotes"
		}
		p.fail(d)
	}
	if first.prefix == "E" && !p.lexer.hive {
		p.require(escapedString, p.here())
	}
	var written strings.Builder
	written.WriteString(p.next().value)
	for p.peek(0).kind == stringLiteral && p.peek(0).prefix == "" {
		if p.peek(1).key == "=" && p.position > 1 && p.tokens[p.position-2].key == "=" {
			p.fail(source.Errorf(p.spanOf(p.peek(1)), codeSyntax, "a comma is missing before this option"))
		}
		if !strings.Contains(p.in.Text[p.consumed():p.mark()], "\n") {
			p.fail(source.Errorf(p.here(), codeSyntax, "a string follows another on the same line").
				WithHelp("join them with ||, or put a comma between them"))
		}
		written.WriteString(p.next().value)
	}
	value, ok := p.decode(first.prefix, written.String())
	if !ok {
		p.fail(source.Errorf(p.since(mark).At, codeBadLiteral, "this is not a valid %s'...' string", first.prefix))
	}
	return ast.Text{Loc: p.since(mark), Value: value}
}

func (p *parser) decode(prefix, written string) (string, bool) {
	switch prefix {
	case "X":
		decoded, err := hex.DecodeString(written)
		return string(decoded), err == nil
	case "U&":
		escape := `\`
		if p.accept("UESCAPE") {
			if p.peek(0).kind != stringLiteral {
				p.expected("a string")
			}
			escape = p.next().value
		}
		return unicodeEscapes(written, escape)
	case "E":
		return backslashEscapes(written)
	}
	return written, true
}

// unicodeEscapes resolves \0041 and \+01F600.
func unicodeEscapes(written, escape string) (string, bool) {
	var units []uint16
	for escape != "" {
		before, after, found := strings.Cut(written, escape)
		units = append(units, utf16.Encode([]rune(before))...)
		if !found {
			return string(utf16.Decode(units)), true
		}
		if rest, doubled := strings.CutPrefix(after, escape); doubled {
			units, written = append(units, utf16.Encode([]rune(escape))...), rest
			continue
		}
		width := 4
		if rest, long := strings.CutPrefix(after, "+"); long {
			after, width = rest, 6
		}
		code, err := strconv.ParseUint(after[:min(width, len(after))], 16, 32)
		switch {
		case err != nil || len(after) < width:
			return "", false
		case width == 4:
			units = append(units, uint16(code))
		default:
			units = utf16.AppendRune(units, rune(code))
		}
		written = after[width:]
	}
	return "", false
}

// backslashEscapes resolves C's escapes. A backslash before any other character stands for that character.
func backslashEscapes(written string) (string, bool) {
	var decoded strings.Builder
	for {
		before, after, found := strings.Cut(written, `\`)
		decoded.WriteString(before)
		if !found || after == "" {
			return decoded.String(), true
		}
		r, _, rest, err := strconv.UnquoteChar(written[len(before):], '\'')
		switch {
		case err == nil && after[0] != 'a' && after[0] != 'v':
			decoded.WriteRune(r)
			written = rest
		case after[0] == 'u' || after[0] == 'U':
			return "", false
		default:
			decoded.WriteByte(after[0])
			written = after[1:]
		}
	}
}

func (p *parser) interval() *ast.Interval {
	mark := p.mark()
	p.expect("INTERVAL")
	interval := &ast.Interval{Negative: p.acceptAny("-", "+") == "-"}
	switch t := p.peek(0); {
	case t.kind == stringLiteral, t.kind == numberLiteral:
		interval.Value = p.literal()
	case t.key == "(" && p.startsQuery(1):
		interval.Value = p.parenthesizedExpr()
	case t.key == "(":
		// The unit is the interval's, also after a difference.
		p.next()
		interval.Value = p.expr()
		p.expect(")")
	default:
		path := p.path()
		interval.Value = &ast.Reference{Loc: ast.Loc{At: path.Span()}, Path: path}
	}
	interval.Qualifier = p.intervalQualifier()
	interval.Loc = p.since(mark)
	return interval
}

// laterUnits holds each unit of an interval, and those that may follow it after TO.
var laterUnits = map[string][]string{
	"YEAR": {"MONTH"}, "QUARTER": nil, "MONTH": nil, "WEEK": nil,
	"DAY": {"HOUR", "MINUTE", "SECOND"}, "HOUR": {"MINUTE", "SECOND"}, "MINUTE": {"SECOND"}, "SECOND": nil,
}

func (p *parser) unitAt(ahead int) string { return strings.TrimSuffix(p.peek(ahead).key, "S") }

func (p *parser) intervalQualifier() ast.IntervalQualifier {
	q := ast.IntervalQualifier{From: p.unitAt(0), Precision: ast.NoPrecision, Fraction: ast.NoPrecision}
	later, ok := laterUnits[q.From]
	if !ok {
		d := p.unexpected(0, "a unit such as SECOND, HOUR or DAY")
		if d.Help == "" {
			d.Help = "the unit comes after the quotes: INTERVAL '5' MINUTE"
		}
		p.fail(d)
	}
	if q.From == "WEEK" || q.From == "QUARTER" {
		p.require(weekOrQuarter, p.here())
	}
	p.next()
	if p.accept("(") {
		q.Precision = p.integerIn("the precision of an interval", 0, 10)
		if q.From == "SECOND" && p.accept(",") {
			q.Fraction = p.integerIn("the fractional precision of an interval", 0, types.MaxSecondPrecision)
		}
		p.expect(")")
	}
	// In FLOOR(t + INTERVAL '1' HOUR TO DAY), the TO is the call's.
	if later != nil && p.at("TO") && (slices.Contains(later, p.unitAt(1)) || p.peek(2).key != ")") {
		q.To = p.unitAt(1)
		p.needAfter(1, slices.Contains(later, q.To), strings.Join(later, " or "))
		p.position += 2
		if q.To == "SECOND" {
			q.Fraction = p.parameter("the fractional precision of an interval", 0, types.MaxSecondPrecision, ast.NoPrecision)
		}
	}
	return q
}
