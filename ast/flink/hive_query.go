package flink

import (
	"cmp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// sameFunctions are those whose results Hive and Flink agree on.
var sameFunctions = sync.OnceValue(func() map[string]bool {
	return setOf(`COUNT MIN MAX ROW_NUMBER RANK DENSE_RANK LAG LEAD COALESCE NULLIF IF ABS UPPER LOWER CONCAT TRIM LTRIM RTRIM REVERSE
		CHAR_LENGTH CHARACTER_LENGTH MD5 YEAR QUARTER MONTH DAYOFMONTH HOUR MINUTE SECOND CURRENT_DATE`)
})

// keepHiveMeaning gives a node the meaning that it has in Hive, or fails where Flink's dialect may give another.
func (p *parser) keepHiveMeaning(node ast.Node) bool {
	other := ""
	switch n := node.(type) {
	case *ast.Select:
		for i, item := range n.Items {
			switch item.Expr.(type) {
			case *ast.Reference, *ast.Star:
			default:
				n.Items[i].Alias = cmp.Or(item.Alias, &ast.Ident{Loc: item.Loc, Name: "_c" + strconv.Itoa(i)})
			}
		}
		if n.Hints != nil || n.Qualify != nil {
			other = "hints or QUALIFY"
		}
	case *ast.TableName:
		if n.AsOf != nil {
			other = "FOR SYSTEM_TIME"
		}
	case *ast.Join:
		// A JOIN with no condition is a cross join.
		if n.Kind == ast.InnerJoin && n.On == nil && n.Using == nil && !n.Natural {
			n.Kind = ast.CrossJoin
		}
	case *ast.Call:
		other = hiveCall(n)
	case *ast.Operator:
		other = hiveOperator(n)
	case *ast.Cast:
		// Hive's cast gives NULL where it fails, and reads and writes times and booleans in its own way.
		if n.Try = !isLiteral(n.Operand, ast.IntegerLiteral); !n.Type.IsNumeric() && !isWrittenDate(n) && !isLiteral(n.Operand, ast.NullLiteral) {
			other = "a cast to " + n.Type.String()
		}
	case *ast.Literal:
		if n.Kind == ast.TimeLiteral || n.Value == "UNKNOWN" && n.Kind == ast.BooleanLiteral {
			other = "this literal"
		}
	case *ast.TableFunction, *ast.Unnest, *ast.MatchRecognize, *ast.Interval, *ast.TimeDifference, *ast.Quantified:
		other = "this syntax"
	}
	if other != "" {
		p.fail(p.notInHive(node.Span(), other).WithHelp("it may mean something else in Flink's dialect; write the statement in that one"))
	}
	return true
}

func hiveCall(call *ast.Call) (other string) {
	switch name := strings.ToUpper(call.Name.String()); {
	case name == "NVL":
		call.Name[0].Name = "COALESCE"
	case name == "SUM" && len(call.Args) == 1:
		// Hive sums every integer as a BIGINT.
		one := &ast.Cast{Loc: call.Loc, Operand: &ast.Literal{Loc: call.Loc, Kind: ast.IntegerLiteral, Value: "1"}, Type: types.BigInt}
		call.Args[0] = &ast.Operator{Loc: call.Loc, Op: ast.OpTimes, Operands: []ast.Expr{call.Args[0], one}}
	case name == "AVG" && len(call.Args) == 1 && isDouble(call.Args[0]):
	case !sameFunctions()[name]:
		return "this call of " + name
	}
	return ""
}

func hiveOperator(op *ast.Operator) (other string) {
	switch op.Op {
	case ast.OpDivide, ast.OpModulo:
		// Hive divides integers as doubles, and gives NULL for a division by zero.
		divisor, _ := op.Operands[1].(*ast.Literal)
		if divisor == nil || !strings.ContainsAny(strings.Split(strings.ToUpper(divisor.Value), "E")[0], "123456789") {
			return "a division by anything but a number other than 0"
		}
		if op.Op == ast.OpDivide && !isDouble(op.Operands[0]) && !isDouble(divisor) {
			return "a division of anything but a DOUBLE"
		}
	case ast.OpItem:
		if !isLiteral(op.Operands[1], ast.StringLiteral) {
			return "an index, which counts from 0,"
		}
	case ast.OpArray, ast.OpMap, ast.OpOverlaps, ast.OpSimilar, ast.OpNotSimilar:
		return string(op.Op)
	}
	return ""
}

func isLiteral(e ast.Expr, kind ast.LiteralKind) bool {
	literal, ok := e.(*ast.Literal)
	return ok && literal.Kind == kind
}

func isWrittenDate(cast *ast.Cast) bool {
	text, ok := cast.Operand.(*ast.Literal)
	if !ok || cast.Type.Kind != types.KindDate {
		return false
	}
	_, err := time.Parse(time.DateOnly, text.Value)
	return err == nil
}

func isDouble(e ast.Expr) bool {
	cast, ok := e.(*ast.Cast)
	return ok && cast.Type.Kind == types.KindDouble || isLiteral(e, ast.DoubleLiteral)
}
