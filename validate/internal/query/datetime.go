package query

import (
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// extractedUnit returns the unit for which a function such as YEAR is short.
func extractedUnit(name string) (unit string, ok bool) {
	switch name {
	case "YEAR", "QUARTER", "MONTH", "WEEK", "HOUR", "MINUTE", "SECOND":
		return name, true
	case "DAYOFYEAR":
		return "DOY", true
	case "DAYOFMONTH":
		return "DAY", true
	case "DAYOFWEEK":
		return "DOW", true
	}
	return "", false
}

func (b *builder) extractPart(call *ast.Call, s *scope) rex.Expr {
	name := strings.ToUpper(call.Name.String())
	unit, _ := extractedUnit(name)
	args := b.typedExprs(call.Args, s)
	if len(args) != 1 {
		return b.errorf(call, codeBadArguments, "%s takes 1 argument, not %d", name, len(args))
	}
	if t := args[0].Type(); !t.IsDatetime() && !t.IsInterval() && !t.IsUnknown() {
		return b.report(notATime(call, t))
	}
	return b.apply(function.Extract, call.Span(), keywordArgument(unit), args[0])
}

func notATime(call *ast.Call, t types.Type) *source.Diagnostic {
	d := source.Errorf(call.Span(), codeBadArguments, "%s needs a date, a time or a timestamp, but is given %s", call.Name,
		typeName(t))
	if t.IsText() {
		d.Help = "read the text with TO_TIMESTAMP or TO_DATE first"
	}
	return d
}

// unitAndOperands builds the arguments of TIMESTAMPADD or TIMESTAMPDIFF.
func (b *builder) unitAndOperands(call *ast.Call, s *scope) (unit string, first, second rex.Expr, ok bool) {
	if len(call.Args) == 3 {
		if symbol, ok := call.Args[0].(*ast.Symbol); ok {
			args := b.typedExprs(call.Args[1:], s)
			return symbol.Name, args[0], args[1], !isUnknown(args[0]) && !isUnknown(args[1])
		}
	}
	b.errorf(call, codeBadArguments, "%s takes a unit such as DAY, and two values", call.Name)
	return "", nil, nil, false
}

func (b *builder) timestampAdd(call *ast.Call, s *scope) rex.Expr {
	name, count, time, ok := b.unitAndOperands(call, s)
	unit, isUnit := timeUnitNamed(name)
	switch {
	case !ok:
		return unknown()
	case !isUnit:
		return b.errorf(call, codeNotInFlink, "TIMESTAMPADD takes the units from MILLISECOND to YEAR, not %s", name)
	case !count.Type().IsInteger():
		return b.errorf(call, codeBadArguments, "TIMESTAMPADD adds a whole number of units, but is given %s", typeName(count.Type()))
	case !time.Type().IsDatetime():
		return b.report(notATime(call, time.Type()))
	}
	result := time.Type().Materialized()
	if result.Kind == types.KindDate && unit.field > types.Day {
		result = types.Timestamp(6)
	}
	if name == "MILLISECOND" && result.IsTimestamp() {
		result.Precision = max(result.Precision, 3)
	}
	result = result.WithNullable(time.Type().Nullable() || count.Type().Nullable())
	one := unit.one()
	length := rex.NewCall(function.Times, one.Type().WithNullable(count.Type().Nullable()), one, count)
	return &rex.Call{Function: function.DatetimePlus, Args: []rex.Expr{time, length}, Result: result, Span: call.Span()}
}

var timeDifference = settings.Feature{Name: "TIMESTAMPDIFF of two TIMEs", Since: settings.Flink23, Instead: "CAST both to TIMESTAMP(3)"}

// timestampDiff divides the difference of two times, in months or milliseconds, down to the unit.
func (b *builder) timestampDiff(call *ast.Call, s *scope) rex.Expr {
	name, from, to, ok := b.unitAndOperands(call, s)
	if !ok {
		return unknown()
	}
	for _, t := range []types.Type{from.Type(), to.Type()} {
		if !t.IsDatetime() {
			return b.report(notATime(call, t))
		}
	}
	if unit, _ := timeUnitNamed(name); unit.length > 0 && unit.field <= types.Month {
		from, to = b.timeOnFirstDay(from), b.timeOnFirstDay(to)
	}
	fromKind, toKind := from.Type().Kind, to.Type().Kind
	if fromKind == types.KindTime && toKind == types.KindTime && !timeDifference.In(b.Functions.Flink()) {
		return b.report(timeDifference.Refusal(b.Functions.Flink(), call.Span()))
	}
	if (fromKind == types.KindTime) != (toKind == types.KindTime) ||
		(fromKind == types.KindTimestampLTZ) != (toKind == types.KindTimestampLTZ) {
		return b.report(source.Errorf(call.Span(), codeBadArguments, "TIMESTAMPDIFF cannot measure from %s to %s",
			typeName(from.Type()), typeName(to.Type())).
			WithHelp("CAST both to TIMESTAMP(3), or both to TIMESTAMP_LTZ(3)"))
	}
	// Flink counts some units by way of another.
	counted, times, per := name, int64(1), int64(1)
	switch name {
	case "QUARTER":
		counted, per = "MONTH", 3
	case "WEEK":
		counted, per = "SECOND", 7*secondsPerDay
	case "MICROSECOND":
		counted, times = "MILLISECOND", 1000
	case "NANOSECOND":
		counted, times = "MILLISECOND", 1_000_000
	}
	unit, ok := timeUnitNamed(counted)
	if !ok {
		return b.errorf(call, codeNotInFlink, "TIMESTAMPDIFF takes the units from NANOSECOND to YEAR, not %s", name)
	}
	nullable := from.Type().Nullable() || to.Type().Nullable()
	raw, result := types.BigInt.WithNullable(nullable), types.Int.WithNullable(nullable)
	if name == "NANOSECOND" {
		result = raw
	}
	difference := rex.NewCall(function.DatetimeMinus, unit.one().Type().WithNullable(nullable), to, from)
	count := scaled(rex.NewCall(function.Reinterpret, raw, difference), function.DivideInteger, unit.length)
	if name != "NANOSECOND" {
		count = rex.NewCall(function.Cast, result, count)
	}
	return scaled(scaled(count, function.DivideInteger, per), function.Times, times)
}

// timeOnFirstDay makes a TIME a timestamp on 1970-01-01, from which Flink counts months.
func (b *builder) timeOnFirstDay(e rex.Expr) rex.Expr {
	if e.Type().Kind == types.KindTime {
		return b.coerce(e, types.Timestamp(3))
	}
	return e
}

func scaled(e rex.Expr, operator *function.Definition, factor int64) rex.Expr {
	if factor == 1 {
		return e
	}
	return rex.NewCall(operator, e.Type(), e, rex.Int(factor, types.Int))
}
