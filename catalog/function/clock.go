package function

import (
	"time"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
)

var (
	instantType  = types.TimestampLTZ(3)
	proctimeType = instantType.AsNotNull().WithTimeAttribute(types.Proctime)
)

// Processing time and event time.
var (
	Proctime = &Definition{
		Name: "PROCTIME", Volatile: true, Returns: exactly(proctimeType), Bind: bindClock,
		Doc: "A processing-time attribute.", Example: Example{"PROCTIME() > TIMESTAMP '2020-01-01 00:00:00'", "TRUE"},
	}
	// ProctimeMaterialize reads the clock in place of a processing-time attribute.
	ProctimeMaterialize = &Definition{
		Name: "PROCTIME_MATERIALIZE", Volatile: true, SeesNulls: true, Signature: "time TIMESTAMP",
		Returns: strict(instantType), Bind: bindClock,
	}
	CurrentWatermark = &Definition{
		Name: "CURRENT_WATERMARK", Volatile: true, SeesNulls: true, Signature: "rowtime TIMESTAMP",
		Returns: watermarkType, Bind: prepared(currentWatermark),
		Doc: "The watermark before this row, or NULL where there is none yet.",
	}
	SourceWatermark = &Definition{
		Name: "SOURCE_WATERMARK", Volatile: true, Returns: exactly(types.TimestampLTZ(3)),
		Bind: eachRow(func(c *cursor) {
			c.failf("SOURCE_WATERMARK() needs a connector that makes watermarks, and this table's makes none")
		}),
		Doc: "In a WATERMARK clause, takes the watermarks that the connector makes. With any other connector, the first row fails the job.",
	}
)

func clockFunctions() []*Definition {
	rowTimestamp := clock("CURRENT_ROW_TIMESTAMP", SyntaxFunction, instantType, "The instant at which the row is computed.", "> '2020-01-01'")
	rowTimestamp.Bind, rowTimestamp.OnceARow = bindClock, false
	return []*Definition{
		clock("CURRENT_DATE", SyntaxFunctionID, types.Date, "Today, in the session's time zone.", "> DATE '2020-01-01'"),
		clock("CURRENT_TIME", SyntaxFunctionID, types.Time(0), "The time of day, in the session's time zone.", ">= TIME '00:00:00'"),
		clock("LOCALTIME", SyntaxFunctionID, types.Time(0), "The same as CURRENT_TIME.", ">= TIME '00:00:00'"),
		clock("LOCALTIMESTAMP", SyntaxFunctionID, types.Timestamp(3), "The wall clock in the session's time zone.", "> '2020-01-01'"),
		clock("CURRENT_TIMESTAMP", SyntaxFunctionID, instantType, "The present instant.", "> '2020-01-01'"),
		clock("NOW", SyntaxFunction, instantType, "The same as CURRENT_TIMESTAMP.", "> '2020-01-01'"),
		rowTimestamp, Proctime, CurrentWatermark, SourceWatermark,
	}
}

// clock defines a function that reads the clock. Flink takes a precision, and ignores it.
func clock(name string, syntax Syntax, t types.Type, doc, truth string) *Definition {
	d := &Definition{
		Name: name, Syntax: syntax, Volatile: true, OnceARow: true, Signature: "precision INTEGER?", Returns: exactly(t.AsNotNull()),
		Bind: bindQueryClock, Usage: name, Doc: doc,
	}
	if syntax == SyntaxFunction {
		d.Usage += "()"
	}
	d.Example = Example{d.Usage + " " + truth, "TRUE"}
	return d
}

// bindQueryClock is bindClock with a clock that stands still in batch mode.
func bindQueryClock(call Call) (Kernel, error) {
	if env := *call.Env; !env.QueryStart.IsZero() {
		env.Now = func() time.Time { return env.QueryStart }
		call.Env = &env
	}
	return bindClock(call)
}

// bindClock reads the clock once a batch, as the type of the result.
func bindClock(call Call) (Kernel, error) {
	zone := datetime.NewZone(call.Env.Zone)
	return func(out *vec.Vector, _ []*vec.Vector, rows []int32) error {
		now := call.Env.Now().UnixMilli()
		if call.Result.Kind != types.KindTimestampLTZ {
			now = zone.ToLocal(now)
		}
		c := cursor{out: out}
		for _, row := range rows {
			c.row = int(row)
			c.setMoment(call.Result.Kind, now, 0)
		}
		return nil
	}, nil
}

func watermarkType(args []Argument) (Inference, error) {
	t := args[0].Type
	if t.TimeAttribute != types.Rowtime {
		return Inference{}, refusef("CURRENT_WATERMARK needs an event-time attribute, not a plain %s", t.Materialized().AsNullable()).
			WithHelp("pass the column that the table's WATERMARK clause names")
	}
	return Inference{Result: types.Type{Kind: t.Kind, Precision: 3}}, nil
}

func currentWatermark(call Call) func(*cursor) {
	return func(c *cursor) { c.setIntIf(call.Env.Watermark(c.row)) }
}
