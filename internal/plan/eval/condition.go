package eval

import (
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// condition is a BOOLEAN of which only the rows where it is TRUE matter. It holds where a value lies in a span,
// so an integer that is compared with a constant needs no vector of truths.
type condition struct {
	value node
	span  span
}

func (c *compiler) condition(e rex.Expr) condition {
	if call, ok := e.(*rex.Call); ok {
		if spans := integerSpans(rangesOf(call)); len(spans) == 1 {
			return condition{c.compile(call.Args[0]), spans[0]}
		}
	}
	return condition{c.compile(e), span{low: 1}}
}

// rangesOf returns the values of a call's first argument that make it TRUE, if they are held as integers and constants bound them.
func rangesOf(call *rex.Call) []rex.Range {
	if len(call.Args) != 2 || !holdAlike(call.Args[0].Type(), call.Args[1].Type()) {
		return nil
	}
	if sarg, ok := call.Args[1].(*rex.Sarg); ok && call.Function == function.Search && sarg.NullAs != rex.True {
		return sarg.Ranges
	}
	literal, ok := call.Args[1].(*rex.Literal)
	if !ok || literal.Value.Null {
		return nil
	}
	closed, open, none := rex.Bound{Kind: rex.Closed, Value: literal.Value}, rex.Bound{Kind: rex.Open, Value: literal.Value}, rex.Bound{Kind: rex.Unbounded}
	switch call.Function {
	case function.Equals:
		return []rex.Range{{Lower: closed, Upper: closed}}
	case function.Less:
		return []rex.Range{{Lower: none, Upper: open}}
	case function.LessOrEqual:
		return []rex.Range{{Lower: none, Upper: closed}}
	case function.Greater:
		return []rex.Range{{Lower: open, Upper: none}}
	case function.GreaterOrEqual:
		return []rex.Range{{Lower: closed, Upper: none}}
	}
	return nil
}

// holdAlike reports whether two types compare as the integers that hold their values do.
func holdAlike(a, b types.Type) bool {
	sameUnit := a.Kind == b.Kind && a.Scale == b.Scale && (a.IsExactNumeric() || a.Kind == types.KindDate)
	return a.IsInteger() && b.IsInteger() || sameUnit && vec.LayoutOf(a) == vec.LayoutInt && vec.LayoutOf(b) == vec.LayoutInt
}

// keep returns the rows at which the condition holds.
func (c condition) keep(buffer []int32, in *input, rows []int32) ([]int32, error) {
	v, err := c.value.eval(in, rows)
	if err != nil {
		return nil, err
	}
	kept, n := sized(buffer, len(rows)), 0
	if values, span := v.Ints, c.span; !v.HasNullIn(rows) {
		for _, row := range rows {
			kept[n] = row
			n += int(span.bit(values[row]))
		}
		return kept[:n], nil
	}
	for _, row := range rows {
		if kept[n] = row; !v.IsNull(int(row)) {
			n += int(c.span.bit(v.Ints[row]))
		}
	}
	return kept[:n], nil
}

// split is keep that returns the other rows too.
func (c condition) split(takenBuffer, restBuffer []int32, in *input, rows []int32) (taken, rest []int32, err error) {
	v, err := c.value.eval(in, rows)
	if err != nil {
		return nil, nil, err
	}
	taken, rest = sized(takenBuffer, len(rows)), sized(restBuffer, len(rows))
	n := 0
	if values, span := v.Ints, c.span; !v.HasNullIn(rows) {
		for i, row := range rows {
			taken[n], rest[i-n] = row, row
			n += int(span.bit(values[row]))
		}
		return taken[:n], rest[:len(rows)-n], nil
	}
	for i, row := range rows {
		if taken[n], rest[i-n] = row, row; !v.IsNull(int(row)) {
			n += int(c.span.bit(v.Ints[row]))
		}
	}
	return taken[:n], rest[:len(rows)-n], nil
}
