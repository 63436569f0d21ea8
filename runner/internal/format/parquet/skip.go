package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go"
	annotation "github.com/parquet-go/parquet-go/format"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/relplan/simplify"
	"github.com/fsqlc/fsqlc/runner/format"
)

// A filter on a file's rows becomes one on its parts, which are row groups or pages. Their columns are the least and the greatest
// value of each of the file's. It is FALSE for a part in which no row passes, and NULL where a bound is unknown.
const least, greatest = 0, 1

// largestFilter, in nodes, is still quicker to compile for each file than a small file is to read.
const largestFilter = 2000

// groupFilter returns nil where bounds can rule nothing out.
func groupFilter(filters []rex.Expr) rex.Expr {
	filters = slices.DeleteFunc(slices.Clone(filters), func(filter rex.Expr) bool { return rex.Size(filter) > largestFilter })
	if filter := mayPass(rex.And(filters...)); len(rex.Inputs(filter)) > 0 {
		return filter
	}
	return nil
}

func mayPass(filter rex.Expr) rex.Expr {
	call, isCall := filter.(*rex.Call)
	switch {
	case !isCall:
	case call.Function == function.And:
		return rex.And(rex.Each(call.Args, mayPass)...)
	case call.Function == function.Or:
		return rex.Or(rex.Each(call.Args, mayPass)...)
	case simplify.IsComparison(call.Function):
		if value, ok := call.Args[1].(*rex.Literal); ok {
			return mayCompare(call.Function, call.Args[0], value)
		} else if value, ok := call.Args[0].(*rex.Literal); ok {
			return mayCompare(simplify.Mirrored(call.Function), call.Args[1], value)
		}
	}
	return rex.Bool(true)
}

func mayCompare(comparison *function.Definition, operand rex.Expr, value *rex.Literal) rex.Expr {
	column, ok := simplify.Unwidened(operand).(*rex.InputRef)
	if !ok || !sortAlike(column.Result, value.Result) {
		return rex.Bool(true)
	}
	holds := func(comparison *function.Definition, bound int) rex.Expr {
		return rex.Predicate(comparison, &rex.InputRef{Index: 2*column.Index + bound, Result: column.Result.AsNullable()}, value)
	}
	switch comparison {
	case function.Less, function.LessOrEqual:
		return holds(comparison, least)
	case function.Greater, function.GreaterOrEqual:
		return holds(comparison, greatest)
	case function.Equals:
		return rex.And(holds(function.LessOrEqual, least), holds(function.GreaterOrEqual, greatest))
	}
	return rex.Or(holds(comparison, least), holds(comparison, greatest))
}

// sortAlike reports whether a comparison of two types keeps the order of the first. Bounds leave out NaN, so floats do not count.
func sortAlike(a, b types.Type) bool {
	isExact := func(t types.Type) bool { return t.IsInteger() || t.Kind == types.KindDecimal }
	return isExact(a) && isExact(b) || a.IsText() && b.IsText() || a.Kind == b.Kind && (a.Kind == types.KindDate || a.IsTimestamp())
}

// partFilter is a groupFilter that is bound to a file.
type partFilter struct {
	// failing is nil where nothing can be ruled out.
	failing *eval.Program
	columns types.Schema
	inputs  []int
	// leaves has, by column, those whose bounds can be trusted.
	leaves map[int]*leaf
}

func (r *fileReader) bindFilter(filter rex.Expr, columns types.Schema) (err error) {
	if filter == nil || len(r.file.RowGroups()) == 0 {
		return nil
	}
	r.filter = partFilter{columns: columns, inputs: rex.Inputs(filter), leaves: map[int]*leaf{}}
	for _, input := range r.filter.inputs {
		at := slices.IndexFunc(r.leaves, func(l *leaf) bool { return l.vector == r.Columns[input/2] })
		// Without the order of its columns, a file's bounds have no meaning.
		if at >= 0 && r.leaves[at].index < len(r.file.Metadata().ColumnOrders) && r.keepsOrder(r.storedType(r.leaves[at]), columns[input/2].Type) {
			r.filter.leaves[input/2] = r.leaves[at]
		}
	}
	r.filter.failing, err = eval.Compile(rex.Predicate(function.IsFalse, filter), nil, nil)
	return err
}

func (r *fileReader) storedType(l *leaf) parquet.Type {
	return r.file.RowGroups()[0].ColumnChunks()[l.index].Type()
}

// storedBound returns a bound of a column in one part, as the file has it, or nil.
type storedBound func(l *leaf, part, bound int) []byte

func (r *fileReader) groupBound(l *leaf, group, bound int) []byte {
	statistics := r.file.Metadata().RowGroups[group].Columns[l.index].MetaData.Statistics
	return slices.Clone([...][]byte{least: statistics.MinValue, greatest: statistics.MaxValue}[bound])
}

// ruledOut returns, for each of some parts, whether its bounds fail the filter.
func (r *fileReader) ruledOut(parts int, boundOf storedBound) ([]bool, error) {
	out := make([]bool, parts)
	if r.filter.failing == nil {
		return out, nil
	}
	bounds := make([]*vec.Vector, 2*len(r.filter.columns))
	for _, input := range r.filter.inputs {
		bounds[input] = r.bounds(parts, input/2, input%2, boundOf)
	}
	failing, _, err := r.filter.failing.Run(bounds, parts, vec.AllRows(parts))
	for _, part := range failing {
		out[part] = true
	}
	return out, err
}

// bounds returns the least or the greatest value that a column has in each part.
func (r *fileReader) bounds(parts, column, bound int, boundOf storedBound) *vec.Vector {
	l, v := r.filter.leaves[column], vec.New(r.filter.columns[column].Type.AsNullable())
	v.Reset(parts)
	if v.SetAllNull(); l == nil {
		return v
	}
	stored := r.storedType(l)
	// The converter gathers strings in its reader's builder, which must not be that of the rows.
	own := fileReader{Builder: format.NewBuilder(format.DecodeSpec{}), zone: r.zone, byFlink: r.byFlink}
	convert := own.converter(stored, v)
	for row := range parts {
		encoded := boundOf(l, row, bound)
		if len(encoded) == 0 || stored.Kind() != parquet.ByteArray && 8*len(encoded) != stored.Length() {
			continue
		}
		values := stored.NewValues(encoded, []uint32{0, uint32(len(encoded))})
		if v.ClearNull(row); convert([]int32{int32(row)}, &values, []int32{0}) != nil {
			v.SetNull(row)
		}
	}
	v.Data = own.Data
	return v
}

// keepsOrder reports whether a column's values sort as they are stored. Some writers sort a DECIMAL in bytes without its
// sign, and a change of zone sets clocks back.
func (r *fileReader) keepsOrder(stored parquet.Type, t types.Type) bool {
	switch logical := annotationOf(stored).(type) {
	case *annotation.NullType:
		return false
	case *annotation.TimestampType:
		isMoved := logical.IsAdjustedToUTC && t.Kind == types.KindTimestamp || !logical.IsAdjustedToUTC && r.byFlink
		return !isMoved || r.inUTC
	}
	return stored.Kind() == parquet.Int32 || stored.Kind() == parquet.Int64 || stored.Kind() == parquet.ByteArray && t.IsText()
}
