package eval

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

var errSearch = errors.New("SEARCH needs a value and a set of ranges of its type")

func (c *compiler) search(e *rex.Call) node {
	sarg, ok := e.Args[len(e.Args)-1].(*rex.Sarg)
	if !ok || len(e.Args) != 2 {
		return c.fail(errSearch, e.Result)
	}
	common, ok := function.ComparedAs(e.Args[0].Type(), sarg.Result)
	if !ok {
		return c.fail(errSearch, e.Result)
	}
	ranges := make([]rex.Range, len(sarg.Ranges))
	for i, r := range sarg.Ranges {
		ranges[i] = rex.Range{Lower: c.boundAs(r.Lower, sarg.Result, common), Upper: c.boundAs(r.Upper, sarg.Result, common)}
	}
	value := c.compileAs(e.Args[0], common)
	return folded(&application{
		kernel: searchKernel(membership(ranges, vec.LayoutOf(common)), sarg.NullAs),
		args:   []node{value}, values: make([]*vec.Vector, 1), out: vec.New(e.Result),
	}, e.Result, value)
}

func (c *compiler) boundAs(bound rex.Bound, from, to types.Type) rex.Bound {
	if bound.Kind == rex.Unbounded || from.SameValues(to) {
		return bound
	}
	value := valueOf(c.coerce(newConstant(from, bound.Value), from, to))
	if value == nil {
		c.fail(errSearch, to)
		return bound
	}
	return rex.Bound{Kind: bound.Kind, Value: *value}
}

// test writes, for rows that are not NULL, whether a set holds their values.
type test func(out []int64, v *vec.Vector, rows []int32)

func searchKernel(contains test, nullAs rex.Truth) function.Kernel {
	var present []int32
	return func(out *vec.Vector, args []*vec.Vector, rows []int32) error {
		if args[0].MayHaveNulls() {
			present = present[:0]
			for _, row := range rows {
				switch {
				case !args[0].IsNull(int(row)):
					present = append(present, row)
				case nullAs == rex.Unknown:
					out.SetNull(int(row))
				default:
					out.SetBool(int(row), nullAs == rex.True)
				}
			}
			rows = present
		}
		contains(out.Ints, args[0], rows)
		return nil
	}
}

// fewRanges is how many ranges are quicker to try in turn than to search.
const fewRanges = 8

func membership(ranges []rex.Range, layout vec.Layout) test {
	switch {
	case layout == vec.LayoutInt && len(ranges) <= fewRanges:
		return inSpans(integerSpans(ranges))
	case layout == vec.LayoutInt:
		set := newRangeSet(ranges, func(v vec.Value) int64 { return v.Int }, cmp.Compare[int64])
		return eachValue(func(v *vec.Vector, row int) bool { return set.contains(v.Ints[row]) })
	case layout == vec.LayoutFloat:
		set := newRangeSet(ranges, func(v vec.Value) float64 { return v.Float }, cmp.Compare[float64])
		return eachValue(func(v *vec.Vector, row int) bool { return set.contains(v.Floats[row]) })
	case layout == vec.LayoutWide:
		set := newRangeSet(ranges, func(v vec.Value) decimal.Int128 { return v.Wide }, decimal.Int128.Compare)
		return eachValue(func(v *vec.Vector, row int) bool { return set.contains(v.Wides[row]) })
	}
	if texts, ok := fewTexts(ranges); ok {
		return func(out []int64, v *vec.Vector, rows []int32) {
			for _, row := range rows {
				out[row] = 0
			}
			for _, text := range texts {
				v.MarkText(out, text, rows)
			}
		}
	}
	set := newRangeSet(ranges, func(v vec.Value) string { return v.Text }, strings.Compare)
	return eachValue(func(v *vec.Vector, row int) bool { return set.contains(v.Text(row)) })
}

func eachValue(contains func(v *vec.Vector, row int) bool) test {
	return func(out []int64, v *vec.Vector, rows []int32) {
		for _, row := range rows {
			out[row] = truthBit(contains(v, int(row)))
		}
	}
}

func truthBit(truth bool) int64 {
	if truth {
		return 1
	}
	return 0
}

func fewTexts(ranges []rex.Range) (texts []string, ok bool) {
	for _, r := range ranges {
		if r.Lower.Kind != rex.Closed || r.Upper.Kind != rex.Closed || r.Lower.Value.Text != r.Upper.Value.Text {
			return nil, false
		}
		texts = append(texts, r.Lower.Value.Text)
	}
	return texts, len(texts) <= fewRanges
}

// span is the integers from low to low+width.
type span struct{ low, width int64 }

// bit is 1 for a value in the span, and else 0.
func (s span) bit(value int64) int64 { return truthBit(uint64(value-s.low) <= uint64(s.width)) }

func integerSpans(ranges []rex.Range) (spans []span) {
	for _, r := range ranges {
		low, high := int64(math.MinInt64), int64(math.MaxInt64)
		if r.Lower.Kind == rex.Open && r.Lower.Value.Int == high || r.Upper.Kind == rex.Open && r.Upper.Value.Int == low {
			continue
		}
		if r.Lower.Kind != rex.Unbounded {
			low = r.Lower.Value.Int + truthBit(r.Lower.Kind == rex.Open)
		}
		if r.Upper.Kind != rex.Unbounded {
			high = r.Upper.Value.Int - truthBit(r.Upper.Kind == rex.Open)
		}
		if low <= high {
			spans = append(spans, span{low, high - low})
		}
	}
	return spans
}

// inSpans takes no branch that depends on a value.
func inSpans(spans []span) test {
	if len(spans) == 1 {
		return func(out []int64, v *vec.Vector, rows []int32) {
			values, span := v.Ints, spans[0]
			for _, row := range rows {
				out[row] = span.bit(values[row])
			}
		}
	}
	return func(out []int64, v *vec.Vector, rows []int32) {
		for _, row := range rows {
			value, inside := v.Ints[row], int64(0)
			for _, span := range spans {
				inside |= span.bit(value)
			}
			out[row] = inside
		}
	}
}

// rangeSet is the points where membership changes, ascending. A value is in the set where it lies past an
// odd number of them.
type rangeSet[T any] struct {
	edges []edge[T]
	// startsInside says that the first range has no lower bound, which counts as one more edge.
	startsInside bool
	compare      func(a, b T) int
}

// edge lies just before its value, or just after it.
type edge[T any] struct {
	value T
	after bool
}

func newRangeSet[T any](ranges []rex.Range, read func(vec.Value) T, compare func(a, b T) int) *rangeSet[T] {
	set := &rangeSet[T]{compare: compare, startsInside: len(ranges) > 0 && ranges[0].Lower.Kind == rex.Unbounded}
	for _, r := range ranges {
		if r.Lower.Kind != rex.Unbounded {
			set.edges = append(set.edges, edge[T]{read(r.Lower.Value), r.Lower.Kind == rex.Open})
		}
		if r.Upper.Kind != rex.Unbounded {
			set.edges = append(set.edges, edge[T]{read(r.Upper.Value), r.Upper.Kind == rex.Closed})
		}
	}
	return set
}

func (s *rangeSet[T]) contains(value T) bool {
	low, high := 0, len(s.edges)
	for low < high {
		middle := (low + high) / 2
		if order := s.compare(value, s.edges[middle].value); order > 0 || order == 0 && !s.edges[middle].after {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return (low%2 == 1) != s.startsInside
}
