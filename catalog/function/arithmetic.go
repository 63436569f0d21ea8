package function

import (
	"errors"
	"math"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/cast"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

const (
	numbers          = "a NUMERIC, b NUMERIC"
	sumSignature     = numbers + " | a INTERVAL, b INTERVAL | a DATETIME, b INTERVAL"
	scalingSignature = numbers + " | a INTERVAL, b INTEGER"
)

// The arithmetic operators. A plan has DatetimePlus and DatetimeMinus for most sums with a datetime; the
// latter also gives the interval between two.
var (
	Plus = arithmetic(add, Definition{
		Name: "+", Syntax: SyntaxBinary, Signature: sumSignature + " | a INTERVAL, b DATETIME",
		Doc:     "The sum. Integers wrap on overflow, and a DECIMAL becomes NULL. Adding months stops at the month's last day.",
		Example: Example{"DATE '2024-01-31' + INTERVAL '1' MONTH", "2024-02-29"},
	})
	Minus = arithmetic(subtract, Definition{
		Name: "-", Syntax: SyntaxBinary, Signature: sumSignature, Doc: "The difference.", Example: Example{"1.50 - 2", "-0.50"},
	})
	Times = arithmetic(multiply, Definition{
		Name: "*", Syntax: SyntaxBinary, Signature: scalingSignature + " | a INTEGER, b INTERVAL",
		Doc: "The product.", Example: Example{"1.5 * 0.25", "0.375"},
	})
	Divide = arithmetic(divide, Definition{
		Name: "/", Syntax: SyntaxBinary, Signature: numbers,
		Doc:     "The quotient, which for integers is truncated towards zero. Dividing an exact number by zero fails the job.",
		Example: Example{"-7 / 2", "-3"},
	})
	Mod = arithmetic(remainder, Definition{
		Name: "MOD", Aliases: []string{"%"}, Signature: "a EXACT, b EXACT",
		Doc: "The remainder of a / b, with the sign of a.", Example: Example{"MOD(-7, 2)", "-1"},
	})
	DivideInteger = arithmetic(divide, Definition{Name: "/INT", Syntax: SyntaxBinary, Signature: scalingSignature})
	DatetimePlus  = arithmetic(add, Definition{Name: "+", Syntax: SyntaxSpecial, Signature: "a DATETIME, b INTERVAL"})
	DatetimeMinus = arithmetic(subtract, Definition{Name: "-", Syntax: SyntaxSpecial, Signature: "a DATETIME, b INTERVAL"})

	Negate = &Definition{
		Name: "-", Syntax: SyntaxPrefix, Signature: "a NUMERIC | a INTERVAL", Returns: derived(first),
		Bind: mapNumber(decimal.Int128.Neg, func(x float64) float64 { return -x }),
	}
	UnaryPlus = &Definition{
		Name: "+", Syntax: SyntaxPrefix, Signature: "a NUMERIC | a INTERVAL", Returns: derived(first), Bind: eachRow(copyFirst),
	}
)

func arithmeticFunctions() []*Definition { return []*Definition{Plus, Minus, Times, Divide, Mod} }

func copyFirst(c *cursor) { c.out.Set(c.row, c.args[0], c.row) }

type operation uint8

const (
	add operation = iota
	subtract
	multiply
	divide
	remainder
)

var errDivisionByZero = errors.New("division by zero")

func arithmetic(op operation, d Definition) *Definition {
	d.Returns, d.Coerce, d.Bind = op.resultType, op.operandTypes, op.bind
	return &d
}

func (op operation) resultType(args []Argument) (Inference, error) {
	a, b := args[0].Type, args[1].Type
	result, ok := types.Common(a, b)
	switch {
	case a.IsDatetime(), a.IsInterval() && b.IsNumeric():
		result = a.Materialized()
	case b.IsDatetime(), b.IsInterval() && a.IsNumeric():
		result = b.Materialized()
	case !ok:
		return Inference{}, errMismatch
	case op == remainder && a.Scale == 0 && b.Scale == 0:
		result = b
	case result.Kind == types.KindDecimal:
		result = op.decimalType(a.AsDecimal(), b.AsDecimal())
	}
	return strictResult(result, args), nil
}

// minDecimalScale is the fewest fractional digits that a quotient has, and that a result too long for 38 keeps.
const minDecimalScale = 6

func (op operation) decimalType(a, b types.Type) types.Type {
	aWhole, bWhole := a.Precision-a.Scale, b.Precision-b.Scale
	whole, scale := max(aWhole, bWhole)+1, max(a.Scale, b.Scale)
	switch op {
	case multiply:
		whole, scale = aWhole+bWhole+1, a.Scale+b.Scale
	case divide:
		whole, scale = aWhole+b.Scale, max(minDecimalScale, a.Scale+b.Precision+1)
	case remainder:
		whole = min(aWhole, bWhole)
	}
	if whole+scale > types.MaxDecimalPrecision {
		return types.Decimal(types.MaxDecimalPrecision, max(types.MaxDecimalPrecision-whole, min(scale, minDecimalScale)))
	}
	return types.Decimal(whole+scale, scale)
}

// operandTypes brings both operands to floating point where either is.
func (op operation) operandTypes(call Call) []types.Type {
	a, b := call.Arguments[0].Type, call.Arguments[1].Type
	switch {
	case call.Result.IsApproximate():
		return allAsResult(call)
	case a.IsApproximate() || b.IsApproximate():
		return allAs(types.Double)(call)
	}
	return nil
}

func (op operation) bind(call Call) (Kernel, error) {
	a, b := call.Arguments[0].Type, call.Arguments[1].Type
	switch {
	case a.IsDatetime() || b.IsDatetime():
		return datetimeArithmetic(call, op == subtract), nil
	case a.IsApproximate():
		return op.floatKernel(call.Result)
	case a.Kind == types.KindDecimal || b.Kind == types.KindDecimal || call.Result.Kind == types.KindDecimal:
		return op.decimalKernel(a.AsDecimal(), b.AsDecimal(), call.Result), nil
	}
	bits := call.Result.IntegerBits()
	return func(out *vec.Vector, args []*vec.Vector, rows []int32) error {
		return op.onIntegers(out.Ints, args[0].Ints, args[1].Ints, rows, bits)
	}, nil
}

// apply computes any operation but the remainder, which Go spells differently for integers and floats.
func apply[T int64 | float64](op operation, out, x, y []T, rows []int32) {
	switch op {
	case add:
		for _, row := range rows {
			out[row] = x[row] + y[row]
		}
	case subtract:
		for _, row := range rows {
			out[row] = x[row] - y[row]
		}
	case multiply:
		for _, row := range rows {
			out[row] = x[row] * y[row]
		}
	case divide:
		for _, row := range rows {
			out[row] = x[row] / y[row]
		}
	}
}

func (op operation) onIntegers(out, x, y []int64, rows []int32, bits int) error {
	if op >= divide {
		for _, row := range rows {
			if y[row] == 0 {
				return errDivisionByZero
			}
		}
	}
	if apply(op, out, x, y, rows); op == remainder {
		for _, row := range rows {
			out[row] = x[row] % y[row]
		}
	}
	if bits < 64 {
		for _, row := range rows {
			out[row] = cast.Wrap(out[row], bits)
		}
	}
	return nil
}

func (op operation) floatKernel(result types.Type) (Kernel, error) {
	compute := func(out *vec.Vector, args []*vec.Vector, rows []int32) error {
		x, y := args[0].Floats, args[1].Floats
		if apply(op, out.Floats, x, y, rows); op == remainder {
			for _, row := range rows {
				out.Floats[row] = math.Mod(x[row], y[row])
			}
		}
		return nil
	}
	if result.Kind == types.KindDouble {
		return compute, nil
	}
	doubles := vec.New(types.Double)
	convert, err := cast.New(types.Double, result, cast.Options{})
	return func(out *vec.Vector, args []*vec.Vector, rows []int32) error {
		doubles.Reset(out.Len())
		err := compute(doubles, args, rows)
		for _, row := range rows {
			convert(out, int(row), doubles, int(row))
		}
		return err
	}, err
}

func (op operation) decimalKernel(a, b, result types.Type) Kernel {
	checked, scale := op.checkedDecimalKernel(a, b, result), max(a.Scale, b.Scale)
	if op == multiply {
		scale = a.Scale + b.Scale
	}
	if op > multiply || result.Kind != types.KindDecimal || result.Scale != scale || scale > decimal.MaxCompactPrecision {
		return checked
	}
	return op.wordKernel(a, b, result, checked)
}

func (op operation) checkedDecimalKernel(a, b, result types.Type) Kernel {
	compute := [...]func(decimal.Int128, int, decimal.Int128, int, int, int) (decimal.Int128, bool){
		add: decimal.Add, subtract: decimal.Sub, multiply: decimal.Mul, divide: decimal.Div, remainder: decimal.Mod,
	}[op]
	result = result.AsDecimal()
	return func(out *vec.Vector, args []*vec.Vector, rows []int32) error {
		for _, row := range rows {
			x, y := args[0].Decimal(int(row)), args[1].Decimal(int(row))
			if op >= divide && y == (decimal.Int128{}) {
				return errDivisionByZero
			}
			digits, fits := compute(x, a.Scale, y, b.Scale, result.Precision, result.Scale)
			cast.SetDecimal(out, int(row), digits, fits)
		}
		return nil
	}
}

// mapNumber binds a function whose result has the type of its argument: a number or an interval.
func mapNumber(exact func(decimal.Int128) decimal.Int128, approximate func(float64) float64) binder {
	return prepared(func(call Call) func(*cursor) {
		switch vec.LayoutOf(call.Result) {
		case vec.LayoutFloat:
			return func(c *cursor) { c.setFloat(approximate(c.float(0))) }
		case vec.LayoutWide:
			return func(c *cursor) { c.out.Wides[c.row] = exact(c.args[0].Wides[c.row]) }
		}
		bits := call.Result.IntegerBits()
		return func(c *cursor) { c.setInt(cast.Wrap(exact(decimal.FromInt64(c.int(0))).Int64(), bits)) }
	})
}
