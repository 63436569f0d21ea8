// Package operator defines what an operator implements, and what the runtime gives it.
//
// An operator's package has a constructor for each of its node types, of the form
//
//	func NewX(ctx *operator.Context, node *execnode.X) (operator.Operator, error)
//
// It is called once for each subtask. It declares its state on ctx.State but reads none, since a
// checkpoint is restored only afterwards. All methods of one operator run on one goroutine.
package operator

import (
	"math"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// The watermarks before the first one, and at the end of a bounded input.
const (
	NoWatermark  int64 = math.MinInt64
	EndWatermark int64 = math.MaxInt64
)

// Operator turns the rows of its inputs into rows on its context's Output.
type Operator interface {
	// Process takes a run of rows, never empty, from one of the inputs. No watermark falls within the
	// run, so Context.Watermark holds for all of it. Only batch.Rows are part of the run.
	Process(input int, batch *vec.Batch) error
}

// Stateless marks an operator that is handed whole batches with their watermarks, even those with no
// rows, and passes the watermarks on itself, as Output.Forward does. It has one input and no timers.
type Stateless interface {
	Operator
	Stateless()
}

// WatermarkHandler is told when the least watermark of its inputs advances. Then the event-time
// timers that are due fire, and then the runtime passes the watermark on.
type WatermarkHandler interface {
	OnWatermark(time int64) error
}

// InputEnder is told when one of its inputs has reached EndWatermark, before OnWatermark.
type InputEnder interface {
	EndInput(input int) error
}

// WatermarkMapper passes on another watermark than it received, as an interval join does.
// EndWatermark is never mapped, and a result that is no advance is dropped.
type WatermarkMapper interface {
	MapWatermark(time int64) int64
}

// Flusher holds rows outside its state, as a mini-batch does. Flush moves them into the state or
// the output. It is called before each checkpoint and at the end of input, but not at a watermark.
type Flusher interface {
	Flush() error
}

// Ticker has work that is due by the clock and belongs to no key and no checkpoint, such as sending
// a watermark. Tick is called, between batches, once the clock has reached Deadline.
type Ticker interface {
	// Deadline is in epoch milliseconds, and is math.MaxInt64 where there is no work.
	Deadline() int64
	Tick() error
}

// Starter is called once before any row, when the state has been restored.
type Starter interface {
	Start() error
}

// Finisher is called when all inputs have ended, after EndWatermark and Flush. Processing-time
// timers that are still set never fire. A job that stops with a savepoint does not finish.
type Finisher interface {
	Finish() error
}

// Closer releases what the operator holds outside memory, however the job ends.
type Closer interface {
	Close() error
}

// Failf returns the error of a row that an operator cannot take. The runtime points it at the operator's SQL.
func Failf(format string, args ...any) error {
	return source.Errorf(source.Span{}, "row-failed", format, args...)
}
