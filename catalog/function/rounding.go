package function

import (
	"math"
	"strconv"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/value/cast"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

const wholeSignature = "x NUMERIC | time DATETIME, unit KEYWORD"

// Rounding of numbers and of datetimes, for which the second argument is a unit.
var (
	Floor = &Definition{
		Name: "FLOOR", Signature: wholeSignature, Returns: derived(wholeType), Bind: bindWhole(decimal.Floor, math.Floor),
		Usage:   "FLOOR(x NUMERIC) | FLOOR(time DATETIME TO unit)",
		Example: Example{"FLOOR(DATE '2024-02-29' TO MONTH)", "2024-02-01"},
		Doc:     "Rounds down to a whole number, or to the start of a unit. Weeks start on Sunday.",
	}
	Ceil = &Definition{
		Name: "CEIL", Aliases: []string{"CEILING"}, Signature: wholeSignature, Returns: derived(wholeType),
		Bind: bindWhole(decimal.Ceiling, math.Ceil), Usage: "CEIL(x NUMERIC) | CEIL(time DATETIME TO unit)",
		Doc: "Rounds up to a whole number, or to the start of a unit.", Example: Example{"CEIL(-1.5)", "-1"},
	}
)

func roundingFunctions() []*Definition {
	return []*Definition{Floor, Ceil, {
		Name: "ROUND", Signature: "x NUMERIC, places INTEGER?", Returns: strictly(roundedType),
		Bind:    prepared(rounder(decimal.HalfUp)),
		Doc:     "Rounds to a number of decimal places, by default 0. A tie goes away from zero.",
		Example: Example{"ROUND(2.345, 2)", "2.35"},
	}, {
		Name: "TRUNCATE", Signature: "x NUMERIC, places INTEGER?", Returns: strictly(roundedType),
		Bind: prepared(rounder(decimal.Down)),
		Doc:  "Truncates towards zero at a number of decimal places, by default 0.", Example: Example{"TRUNCATE(149, -1)", "140"},
	}}
}

func wholeType(args []Argument) types.Type {
	t := first(args)
	t.Scale = 0
	return t
}

func bindWhole(rounding decimal.Rounding, round func(float64) float64) binder {
	return func(call Call) (Kernel, error) {
		switch {
		case call.Result.IsDatetime():
			return roundDatetime(call, rounding == decimal.Ceiling)
		case call.Result.IsApproximate():
			return rowKernel(func(c *cursor) { c.setFloat(round(c.float(0))) }), nil
		}
		return rowKernel(rounder(rounding)(call)), nil
	}
}

func roundedType(args []Argument) types.Type {
	t, places, known := args[0].Type, int64(0), true
	if len(args) > 1 {
		_, places, known = args[1].constant()
	}
	if t.Kind != types.KindDecimal || !known || places >= int64(t.Scale) {
		return t
	}
	scale := int(max(places, 0))
	return types.Decimal(min(1+t.Precision-t.Scale+scale, types.MaxDecimalPrecision), scale)
}

// maxPlaces is past every digit that a DOUBLE has, on either side of the point.
const maxPlaces = 400

func rounder(rounding decimal.Rounding) func(call Call) func(*cursor) {
	return func(call Call) func(*cursor) {
		scale, result := call.Arguments[0].Type.Scale, call.Result
		return func(c *cursor) {
			places := int(min(max(c.intOr(1, 0), -maxPlaces), maxPlaces))
			if result.IsApproximate() {
				c.setFloat(cast.Narrow(roundFloat(c.float(0), places, rounding), result.Kind))
				return
			}
			places = min(places, scale)
			digits, _ := decimal.Round(c.args[0].Decimal(c.row), scale, places, rounding)
			digits, fits := decimal.Rescale(digits, places, result.Scale)
			if result.IsInteger() {
				c.setInt(cast.Wrap(digits.Int64(), result.IntegerBits()))
			} else {
				cast.SetDecimal(c.out, c.row, digits, fits && digits.Fits(result.Precision))
			}
		}
	}
}

// roundFloat is roundDigits, which it calls only for a number that is too near a tie for its binary value to decide.
func roundFloat(x float64, places int, rounding decimal.Rounding) float64 {
	const exactPower, mostScaled, margin = 22, 1e13, 0.01
	factor := math.Pow10(places)
	scaled := math.Abs(x) * factor
	if rounding == decimal.HalfUp {
		scaled += 0.5
	}
	whole := math.Floor(scaled)
	isClear := whole >= 1 && whole < mostScaled && math.Abs(scaled-whole-0.5) < 0.5-margin
	if !isClear || places < 0 || places > exactPower || rounding > decimal.Down {
		return roundDigits(x, places, rounding)
	}
	return math.Copysign(whole/factor, x)
}

// roundDigits rounds the digits that x prints with, so that 1.005 goes up though its binary value lies below.
func roundDigits(x float64, places int, rounding decimal.Rounding) float64 {
	var buffer [48]byte
	digits, scale, finite := decimal.ParseUnscaled(string(strconv.AppendFloat(buffer[:0], x, 'e', -1, 64)))
	if !finite {
		return x
	}
	places = min(places, scale)
	digits, _ = decimal.Round(digits, scale, places, rounding)
	text := strconv.AppendInt(append(decimal.Append(buffer[:0], digits, 0), 'e'), int64(-places), 10)
	x, _ = strconv.ParseFloat(string(text), 64)
	return x
}
