package function

import (
	"bytes"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// The comparisons.
var (
	Equals         = comparison("=", equal, "Whether the two are equal.", Example{"1 = 1.0", "TRUE"})
	NotEquals      = comparison("<>", less|greater, "Whether the two differ.", Example{"'a' <> 'a '", "TRUE"})
	Less           = comparison("<", less, "Whether a comes before b. Strings compare by code point.", Example{"'Z' < 'a'", "TRUE"})
	LessOrEqual    = comparison("<=", less|equal, "Whether a is at most b.", Example{"2 <= 1.5", "FALSE"})
	Greater        = comparison(">", greater, "Whether a comes after b.", Example{"DATE '2024-03-01' > '2024-02-29'", "TRUE"})
	GreaterOrEqual = comparison(">=", greater|equal, "Whether a is at least b.", Example{"TRUE >= FALSE", "TRUE"})

	IsDistinctFrom = distinctness("IS DISTINCT FROM", true, "Like `<>`, but NULL counts as a value.",
		Example{"1 IS DISTINCT FROM CAST(NULL AS INT)", "TRUE"})
	IsNotDistinctFrom = distinctness("IS NOT DISTINCT FROM", false, "Like `=`, but NULL counts as a value.",
		Example{"1 IS NOT DISTINCT FROM CAST(NULL AS INT)", "FALSE"})

	// Search tests a value against a rex.Sarg. The evaluator runs it.
	Search = &Definition{
		Name: "SEARCH", Syntax: SyntaxInternal, SeesNulls: true, Signature: "value ANY, ranges ANY", Returns: strict(types.Boolean),
	}
)

func comparisonFunctions() []*Definition {
	return []*Definition{
		Equals, NotEquals, Less, LessOrEqual, Greater, GreaterOrEqual, IsDistinctFrom, IsNotDistinctFrom,
		extreme("GREATEST", 1, "The largest of the values, or NULL if any is NULL.", Example{"GREATEST(1, 2.5, 2)", "2.5"}),
		extreme("LEAST", -1, "The smallest of the values, or NULL if any is NULL.", Example{"LEAST('b', 'ab')", "ab"}),
	}
}

// outcomes is the set of orders for which a comparison is true.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
)

// bit returns 1 if the set has an order of -1, 0 or 1, and otherwise 0.
func (o outcomes) bit(order int) int64 { return int64(o >> (order + 1) & 1) }

func (o outcomes) isEquality() bool { return o == equal || o == less|greater }

func comparison(name string, wanted outcomes, doc string, example Example) *Definition {
	returns := orderingType
	if wanted.isEquality() {
		returns = equalityType
	}
	return &Definition{
		Name: name, Syntax: SyntaxBinary, Signature: "a ANY/NULL, b ANY/NULL", Returns: returns,
		Coerce: comparedTypes, Bind: ifComparable(func(call Call) (Kernel, error) { return comparisonKernel(call, wanted), nil }),
		Doc: doc, Example: example,
	}
}

func distinctness(name string, distinct bool, doc string, example Example) *Definition {
	return &Definition{
		Name: name, Syntax: SyntaxBinary, SeesNulls: true, Signature: "a ANY/NULL, b ANY/NULL",
		Returns: func(args []Argument) (Inference, error) {
			inference, err := equalityType(args)
			inference.Result.NotNull = true
			return inference, err
		},
		Coerce: comparedTypes,
		Bind: ifComparable(prepared(func(call Call) func(*cursor) {
			order := orderOf(call)
			return func(c *cursor) {
				if c.isNull(0) || c.isNull(1) {
					c.setBool((c.isNull(0) != c.isNull(1)) == distinct)
				} else {
					c.setBool((order(c.args[0], c.args[1], c.row) != 0) == distinct)
				}
			}
		})),
		Doc: doc, Example: example,
	}
}

// ifComparable refuses the collections of unlike elements that a plan from Flink may compare.
func ifComparable(bind func(Call) (Kernel, error)) func(Call) (Kernel, error) {
	return func(call Call) (Kernel, error) {
		if a, b := call.Arguments[0].Type, call.Arguments[1].Type; len(a.Fields) > 0 {
			if err := checkComparable(a, b); err != nil {
				return nil, err
			}
		}
		return bind(call)
	}
}

func checkComparable(a, b types.Type) error {
	if a.Kind == types.KindBitmap || b.Kind == types.KindBitmap {
		return refusef("bitmaps cannot be compared").WithHelp("compare the results of BITMAP_TO_BYTES")
	}
	if _, ok := ComparedAs(a, b); ok {
		return nil
	}
	return refusef("%s and %s cannot be compared", a.Materialized().AsNullable(), b.Materialized().AsNullable()).
		WithHelp("CAST one to the type of the other")
}

func equalityType(args []Argument) (Inference, error) {
	a, b := args[0].Type, args[1].Type
	if a.IsText() && b.IsNumeric() || a.IsNumeric() && b.IsText() {
		return Inference{}, refusef("%s and %s cannot be tested for equality", a.AsNullable(), b.AsNullable()).
			WithHelp("Flink does not convert between strings and numbers here: CAST one to the type of the other")
	}
	inference := strictResult(types.Boolean, args)
	if common, ok := types.Common(a, b); ok {
		inference.Arguments = castsTo(common, args)
	}
	return inference, checkComparable(a, b)
}

// orderingType casts only a string, to the type that it is compared with.
func orderingType(args []Argument) (Inference, error) {
	a, b := args[0].Type, args[1].Type
	inference := strictResult(types.Boolean, args)
	if a.IsText() || a.Kind == types.KindNull {
		a, b = b, a
	}
	switch {
	case len(a.Fields) > 0:
		return Inference{}, refusef("values of type %s have no order", a.AsNullable())
	case a.IsNumeric() && b.IsText():
		common, _ := types.Common(a, types.BigInt)
		inference.Arguments = castsTo(common, args)
	case b.Kind == types.KindNull, b.IsText() && !a.IsText() && a.Kind != types.KindNull:
		inference.Arguments = castsTo(a.Materialized(), args)
	}
	return inference, checkComparable(args[0].Type, args[1].Type)
}

// ComparedAs returns the type in which values of two types are compared.
func ComparedAs(a, b types.Type) (types.Type, bool) {
	if a.IsText() {
		a, b = b, a
	}
	switch {
	case b.IsText() && (a.IsNumeric() || a.IsDatetime() || a.Kind == types.KindBoolean):
		return a, true
	case a.IsApproximate() && b.IsApproximate(), a.IsTimestamp() && b.IsTimestamp():
		return types.CommonArgument(a, b)
	}
	return types.Common(a, b)
}

func comparedTypes(call Call) []types.Type {
	a, b := call.Arguments[0].Type, call.Arguments[1].Type
	common, ok := ComparedAs(a, b)
	if !ok || common.Kind == types.KindDecimal && common.Scale < max(a.Scale, b.Scale) {
		return nil // No DECIMAL holds both: the kernel compares across scales.
	}
	return []types.Type{common, common}
}

func comparisonKernel(call Call, wanted outcomes) Kernel {
	a, b := call.Arguments[0].Type, call.Arguments[1].Type
	layout, order := vec.LayoutOf(a), orderOf(call)
	alike := layout == vec.LayoutOf(b) && (a.Scale == b.Scale || a.IsInterval())
	constant := call.Arguments[1].Constant
	return func(out *vec.Vector, args []*vec.Vector, rows []int32) error {
		x, y := args[0], args[1]
		switch {
		case alike && layout == vec.LayoutInt:
			compareNumbers(out.Ints, x.Ints, y.Ints, rows, wanted)
		case alike && layout == vec.LayoutFloat:
			compareNumbers(out.Ints, x.Floats, y.Floats, rows, wanted)
		case alike && layout == vec.LayoutWide:
			for _, row := range rows {
				out.Ints[row] = wanted.bit(x.Wides[row].Compare(y.Wides[row]))
			}
		case alike && layout == vec.LayoutBytes && wanted == equal && constant != nil:
			for _, row := range rows {
				out.Ints[row] = 0
			}
			x.MarkText(out.Ints, constant.Text, rows)
		case alike && layout == vec.LayoutBytes && wanted.isEquality():
			for _, row := range rows {
				out.Ints[row] = bit(bytes.Equal(x.Bytes(int(row)), y.Bytes(int(row))) == (wanted == equal))
			}
		default:
			for _, row := range rows {
				out.Ints[row] = wanted.bit(order(x, y, int(row)))
			}
		}
		return nil
	}
}

func bit(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

// compareNumbers follows IEEE 754, where NaN is neither less than, equal to nor greater than anything.
func compareNumbers[T int64 | float64](out []int64, x, y []T, rows []int32, wanted outcomes) {
	if wanted == greater || wanted == greater|equal {
		x, y = y, x
	}
	switch wanted {
	case equal, less | greater:
		flip := bit(wanted != equal)
		for _, row := range rows {
			out[row] = bit(x[row] == y[row]) ^ flip
		}
	case less, greater:
		for _, row := range rows {
			out[row] = bit(x[row] < y[row])
		}
	default:
		for _, row := range rows {
			out[row] = bit(x[row] <= y[row])
		}
	}
}

func orderOf(call Call) func(x, y *vec.Vector, row int) int {
	a, b := call.Arguments[0].Type, call.Arguments[1].Type
	if a.IsExactNumeric() && b.IsExactNumeric() {
		return func(x, y *vec.Vector, row int) int {
			return decimal.Compare(x.Decimal(row), a.Scale, y.Decimal(row), b.Scale)
		}
	}
	unordered := a.HasMap()
	return func(x, y *vec.Vector, row int) int {
		if unordered && sameValue(x, row, y, row) {
			return 0
		}
		return vec.Compare(x, row, y, row)
	}
}

// sameValue is equality where NULL equals NULL, and the order of a map's entries does not count.
func sameValue(x *vec.Vector, i int, y *vec.Vector, j int) bool {
	switch {
	case x.Layout == vec.LayoutBytes && !x.IsNull(i) && !y.IsNull(j):
		return x.Text(i) == y.Text(j)
	case len(x.Children) == 0 || x.IsNull(i) || y.IsNull(j):
		return vec.Compare(x, i, y, j) == 0
	case x.Layout == vec.LayoutStruct:
		for c, field := range x.Children {
			if !sameValue(field, i, y.Children[c], j) {
				return false
			}
		}
		return true
	}
	a, b := listAt(x, i), listAt(y, j)
	if a.len() != b.len() {
		return false
	}
	last := len(x.Children) - 1
	for k := range a.len() {
		match := b.start + k
		if last > 0 {
			match = b.find(a.elements, a.start+k)
		}
		if match < 0 || !sameValue(x.Children[last], a.start+k, y.Children[last], match) {
			return false
		}
	}
	return true
}

func extreme(name string, sign int, doc string, example Example) *Definition {
	return &Definition{
		Name: name, Signature: "value ANY/NULL, value ANY/NULL...",
		Returns: func(args []Argument) (Inference, error) {
			common, err := commonArgument(args)
			if err == nil && len(common.Fields) > 0 {
				err = errMismatch
			}
			return Inference{Result: common}, err
		},
		Coerce: allAsResult,
		Bind: eachRow(func(c *cursor) {
			best := c.args[0]
			for _, arg := range c.args[1:] {
				if vec.Compare(arg, c.row, best, c.row)*sign > 0 {
					best = arg
				}
			}
			c.out.Set(c.row, best, c.row)
		}),
		Doc: doc, Example: example,
	}
}
