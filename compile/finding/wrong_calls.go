package finding

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/value/cast"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/relplan/simplify"
)

var wrongCalls = []trap{
	{
		what:  "FLOOR or CEIL of a TIMESTAMP_LTZ to a day or more, in a zone with daylight saving",
		wrong: "is an hour off on the days of the change",
		fix:   "cast to TIMESTAMP first", call: roundsAcrossDaylightSaving,
	},
	{
		what:  "CEIL of a DATE to DAY, of a timestamp to WEEK or more, or of either to QUARTER or to more than a year",
		wrong: "is a unit off on the first day of a unit",
		fix:   "take FLOOR, and add the unit where that is earlier than the value", call: roundsUpByDays,
	},
	{
		what: "EXTRACT(EPOCH ...) of a TIMESTAMP_LTZ in a zone other than UTC", wrong: "adds the zone's offset",
		fix: "write TIMESTAMPDIFF(SECOND, TO_TIMESTAMP_LTZ(0, 0), ...)",
		call: func(c *rex.Call, zone *time.Location) bool {
			january, july := offsets(zone)
			return c.Function == function.Extract && textOf(c.Args[0]) == "EPOCH" && c.Args[1].Type().Kind == types.KindTimestampLTZ &&
				(january != 0 || july != 0)
		},
	},
	{
		what: "TO_TIMESTAMP_LTZ of a DECIMAL number of seconds", wrong: "drops the fraction",
		fix: "multiply by 1000 and pass precision 3",
		call: func(c *rex.Call, _ *time.Location) bool {
			return c.Function.Name == "TO_TIMESTAMP_LTZ" && len(c.Args) == 2 &&
				c.Args[0].Type().Kind == types.KindDecimal && c.Args[0].Type().Scale > 0 && isZero(c.Args[1])
		},
	},
	{
		what: "TO_TIMESTAMP_LTZ of a text with an offset or a zone", wrong: "ignores that",
		fix: "cut the text, and pass its zone as the third argument",
		call: func(c *rex.Call, _ *time.Location) bool {
			return c.Function.Name == "TO_TIMESTAMP_LTZ" && hasZonePattern(c)
		},
	},
	{
		what: "ROUND or TRUNCATE of a DECIMAL to a number of places that is no constant", wrong: "misplaces the point",
		fix: "cast to DOUBLE first",
		call: func(c *rex.Call, _ *time.Location) bool {
			return isAny(c, "ROUND", "TRUNCATE") && len(c.Args) == 2 && c.Args[0].Type().Kind == types.KindDecimal && len(rex.Inputs(c.Args[1])) > 0
		},
	},
	{
		what: "OVERLAY ... FOR 0", wrong: "drops the rest of the text", fix: "join two SUBSTRINGs and the new text with ||",
		call: func(c *rex.Call, _ *time.Location) bool {
			return c.Function == function.Overlay && len(c.Args) == 4 && isZero(c.Args[3])
		},
	},
	{
		what: "PRINTF of a DECIMAL with %f, or of a date or a time", wrong: "gives NULL or an internal number",
		fix: "cast the value to DOUBLE or STRING", call: printsInternalForm,
	},
	{
		what: "IS_DIGIT or IS_DECIMAL of a number", wrong: "is TRUE for NULL", fix: "write IS NOT NULL",
		call: func(c *rex.Call, _ *time.Location) bool {
			return isAny(c, "IS_DIGIT", "IS_DECIMAL") && c.Args[0].Type().IsNumeric() && isNullable(c.Args[0])
		},
	},
	{
		what: "a BOOLEAN compared with a text", wrong: "never finds them equal", fix: "write TRUE or FALSE without quotes, or cast the text",
		call: func(c *rex.Call, _ *time.Location) bool {
			return (c.Function == function.Equals || c.Function == function.NotEquals) &&
				slices.ContainsFunc(c.Args, func(arg rex.Expr) bool { return arg.Type().Kind == types.KindBoolean }) &&
				slices.ContainsFunc(c.Args, func(arg rex.Expr) bool { return arg.Type().IsText() })
		},
	},
	{
		what: "IN with a number that is too large for its operand", wrong: "cuts the number down to that type",
		fix: "cast the operand to BIGINT", planAvoids: true, call: listsOversizedNumber,
	},
	{
		what: "UUID() = UUID()", wrong: "finds them equal", fix: "drop the comparison",
		call: func(c *rex.Call, _ *time.Location) bool {
			return c.Result.Kind == types.KindBoolean && len(c.Args) == 2 && isAny(c.Args[0], "UUID") && isAny(c.Args[1], "UUID")
		},
	},
	{
		what: "a key that a MAP literal of strings lacks", wrong: "gives '' and not NULL", fix: "write a CASE",
		call: func(c *rex.Call, _ *time.Location) bool {
			return c.Function == function.Item && isAny(c.Args[0], "MAP") && c.Result.IsText()
		},
	},
	{
		what: "an index past the end of an array of NOT NULL elements", wrong: "gives -1 or '' and not NULL",
		fix: "test CARDINALITY first, or let the elements be NULL", call: mayIndexPastEnd,
	},
	{
		what: "LAG or LEAD with IGNORE NULLS", wrong: "ignores the clause", fix: "filter the NULLs out first",
		over: func(o *relplan.Over, _ settings.Settings) bool {
			return isOffset(o) && o.IgnoreNulls && isNullable(o.Args[0])
		},
	},
	{
		what: "LAG or LEAD with a default, of a value that can be NULL", wrong: "gives -1 or '' for a NULL",
		fix: "drop the default, and put COALESCE around the call",
		over: func(o *relplan.Over, _ settings.Settings) bool {
			return isOffset(o) && len(o.Args) == 3 && isNullable(o.Args[0]) && !isNullable(o.Args[2])
		},
	},
	{
		what: "DISTINCT in an OVER that is ordered by an ordinary column", wrong: "ignores DISTINCT", fix: "order by a time attribute",
		over: func(o *relplan.Over, s settings.Settings) bool {
			return o.Distinct && !o.Function.Aggregate.Extreme && streamsWithoutTime(o, s)
		},
	},
}

func isAny(e rex.Expr, names ...string) bool {
	call, ok := e.(*rex.Call)
	return ok && slices.Contains(names, call.Function.Name)
}

func isZero(e rex.Expr) bool {
	literal, ok := e.(*rex.Literal)
	return ok && literal.Result.IsInteger() && !literal.Value.Null && literal.Value.Int == 0
}

func isNullable(e rex.Expr) bool { return !e.Type().NotNull }

// textOf returns the value of a constant text or keyword, and "" for anything else.
func textOf(e rex.Expr) string {
	if literal, ok := e.(*rex.Literal); ok {
		return literal.Value.Text
	}
	return ""
}

func isOffset(o *relplan.Over) bool { return o.Function == function.Lag || o.Function == function.Lead }

func streamsWithoutTime(o *relplan.Over, s settings.Settings) bool {
	return !s.IsBatch() && len(o.OrderBy) > 0 && o.OrderBy[0].Type().TimeAttribute == types.NoTimeAttribute
}

func roundsAcrossDaylightSaving(call *rex.Call, zone *time.Location) bool {
	if !isAny(call, "FLOOR", "CEIL") || len(call.Args) != 2 || call.Args[0].Type().Kind != types.KindTimestampLTZ {
		return false
	}
	january, july := offsets(zone)
	return january != july && slices.Contains([]string{"DAY", "WEEK", "MONTH", "QUARTER", "YEAR"}, textOf(call.Args[1]))
}

func roundsUpByDays(call *rex.Call, _ *time.Location) bool {
	if call.Function != function.Ceil || len(call.Args) != 2 {
		return false
	}
	switch isDate := call.Args[0].Type().Kind == types.KindDate; textOf(call.Args[1]) {
	case "DAY":
		return isDate
	case "WEEK", "MONTH", "YEAR":
		return !isDate
	case "QUARTER", "DECADE", "CENTURY", "MILLENNIUM":
		return true
	}
	return false
}

// mayIndexPastEnd leaves out a constant index into a constructor, which its author can see to be in range.
func mayIndexPastEnd(call *rex.Call, _ *time.Location) bool {
	if call.Function != function.Item || call.Args[0].Type().Kind != types.KindArray {
		return false
	}
	element := call.Args[0].Type().Element()
	return element.NotNull && (element.IsNumeric() || element.IsText()) && (!isAny(call.Args[0], "ARRAY") || len(rex.Inputs(call.Args[1])) > 0)
}

// hasZonePattern reports whether a call's second argument is a date pattern with a zone or an offset.
func hasZonePattern(call *rex.Call) bool {
	return len(call.Args) > 1 && strings.ContainsAny(patternLetters(textOf(call.Args[1])), "XxZzVO")
}

func printsInternalForm(call *rex.Call, _ *time.Location) bool {
	return call.Function.Name == "PRINTF" && slices.ContainsFunc(call.Args[1:], func(arg rex.Expr) bool {
		kind := arg.Type().Kind
		return kind >= types.KindDate && kind <= types.KindTimestampLTZ ||
			kind == types.KindDecimal && regexp.MustCompile(`%[-+ ,.\d$]*[efg]`).MatchString(textOf(call.Args[0]))
	})
}

// listsOversizedNumber goes by the SQL, since IN is by now a comparison like any other.
func listsOversizedNumber(call *rex.Call, _ *time.Location) bool {
	if call.Function != function.Equals && call.Function != function.NotEquals {
		return false
	}
	number, ok := call.Args[1].(*rex.Literal)
	bits := map[types.Kind]int{types.KindTinyInt: 8, types.KindSmallInt: 16, types.KindInt: 32}[simplify.Unwidened(call.Args[0]).Type().Kind]
	return ok && bits > 0 && number.Result.IsInteger() && cast.Wrap(number.Value.Int, bits) != number.Value.Int &&
		call.Span.IsValid() && regexp.MustCompile(`(?i)\bIN\s*\(`).MatchString(call.Span.Text())
}
