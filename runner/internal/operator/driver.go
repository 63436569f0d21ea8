package operator

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
	"github.com/fsqlc/fsqlc/vfs"
)

// Constructor makes one subtask of an operator.
type Constructor func(ctx *Context) (Operator, error)

// Config is what a Driver needs. Only Inputs, Output and Send have no default.
type Config struct {
	Job      context.Context
	Flink    settings.FlinkVersion
	Settings settings.Settings
	Inputs   []types.Schema
	Output   types.Schema
	// Send takes the operator's output.
	Send      func(*vec.Batch) error
	SendIdle  func(idle bool) error
	BatchRows int
	Clock     Clock
	Files     vfs.FS
	// QueryStart is set in batch mode, where functions such as CURRENT_TIMESTAMP stand still at it.
	QueryStart time.Time
	State      *state.Store
	Late       func(input int, batch *vec.Batch, row int)
	Lead       Lead
	HasBacklog func() bool

	Subtask, Parallelism int
}

// Driver runs one subtask of an operator: it cuts batches at their watermarks, combines the
// watermarks of the inputs, fires timers and keeps the state tidy. Tasks and tests both use it.
type Driver struct {
	ctx       Context
	operator  Operator
	stateless bool
	handler   WatermarkHandler
	mapper    WatermarkMapper
	ticker    Ticker
	// halted says that the input has ended, so that the clock has no more effect.
	halted bool

	inputs *Watermarks
	sent   int64
	// run is the rows that the operator has in hand, which are at most runRows.
	run     vec.Batch
	runRows int
	// whole is the batch that a Stateless operator is working on.
	whole *vec.Batch
}

// NewDriver constructs an operator. Restore its state, if there is any, and then call Start.
func NewDriver(config Config, construct Constructor) (*Driver, error) {
	config = config.withDefaults()
	d := &Driver{inputs: NewWatermarks(len(config.Inputs)), sent: NoWatermark}
	d.ctx = Context{
		Job: config.Job, Settings: config.Settings, Inputs: config.Inputs, State: config.State, Files: config.Files,
		Lead: config.Lead, HasBacklog: config.HasBacklog, Subtask: config.Subtask, Parallelism: config.Parallelism,
		Out:   NewOutput(config.Output.Types(), config.BatchRows, config.Send),
		clock: config.Clock, late: config.Late, watermark: NoWatermark, now: config.Clock.Now().UnixMilli(),
	}
	d.ctx.Out.sendIdle = config.SendIdle
	d.ctx.Env = NewEnv(config.Flink, config.Settings, func() time.Time { return time.UnixMilli(d.ctx.now) })
	d.ctx.Env.Watermark, d.ctx.Env.QueryStart = d.watermarkBefore, config.QueryStart
	var err error
	if d.operator, err = construct(&d.ctx); err != nil {
		return nil, err
	}
	_, d.stateless = d.operator.(Stateless)
	d.handler, _ = d.operator.(WatermarkHandler)
	d.mapper, _ = d.operator.(WatermarkMapper)
	d.ticker, _ = d.operator.(Ticker)
	return d, nil
}

func (c Config) withDefaults() Config {
	if c.Job == nil {
		c.Job = context.Background()
	}
	if c.BatchRows == 0 {
		c.BatchRows = vec.BatchRows
	}
	if c.Clock == nil {
		c.Clock = SystemClock{}
	}
	if c.Files == nil {
		c.Files = vfs.Local()
	}
	if c.State == nil {
		c.State = state.NewStore()
	}
	if c.Late == nil {
		c.Late = func(int, *vec.Batch, int) {}
	}
	if c.HasBacklog == nil {
		c.HasBacklog = func() bool { return false }
	}
	c.Parallelism = max(c.Parallelism, 1)
	return c
}

// NewEnv returns what expressions know of a job, where there is no watermark.
func NewEnv(flink settings.FlinkVersion, s settings.Settings, now func() time.Time) *function.Env {
	return &function.Env{
		Flink: flink, Zone: settings.TimeZone.Get(s), LegacyCast: settings.LegacyCast.Get(s) == "ENABLED", Now: now,
		Watermark: func(int) (int64, bool) { return 0, false },
	}
}

func (d *Driver) watermarkBefore(row int) (int64, bool) {
	time := d.ctx.watermark
	if d.whole != nil {
		marks := d.whole.Watermarks
		passed, _ := slices.BinarySearchFunc(marks, row+1, func(mark vec.Watermark, position int) int {
			return int(mark.Before) - position
		})
		if passed > 0 {
			time = max(time, marks[passed-1].Time)
		}
	}
	return time, time != NoWatermark
}

// Watermark returns the event time that the operator has reached.
func (d *Driver) Watermark() int64 { return d.ctx.watermark }

// Start readies the operator, at the watermark that a checkpoint held or at NoWatermark.
func (d *Driver) Start(watermark int64) error {
	d.ctx.watermark = watermark
	d.inputs.Restore(watermark)
	return d.step(func() error {
		if starter, ok := d.operator.(Starter); ok {
			if err := starter.Start(); err != nil {
				return err
			}
		}
		if watermark != NoWatermark && !d.stateless {
			d.sendWatermark(watermark)
		}
		return nil
	})
}

// Push gives the operator a batch from one of its inputs.
func (d *Driver) Push(input int, batch *vec.Batch) error {
	return d.step(func() error {
		if d.stateless {
			return d.pushWhole(batch)
		}
		return d.pushRuns(input, batch)
	})
}

func (d *Driver) pushWhole(batch *vec.Batch) error {
	d.whole = batch
	err := d.operator.Process(0, batch)
	d.whole = nil
	if n := len(batch.Watermarks); n > 0 {
		d.ctx.watermark = max(d.ctx.watermark, batch.Watermarks[n-1].Time)
	}
	return err
}

func (d *Driver) pushRuns(input int, batch *vec.Batch) error {
	rows := batch.Rows
	d.runRows = d.ctx.State.RowsAtOnce()
	for _, mark := range batch.Watermarks {
		advanced := d.inputs.Advance(input, mark.Time)
		if !advanced && mark.Time != EndWatermark {
			continue
		}
		before, _ := slices.BinarySearch(rows, mark.Before)
		if err := d.process(input, batch, rows[:before]); err != nil {
			return err
		}
		rows = rows[before:]
		if ender, ok := d.operator.(InputEnder); ok && mark.Time == EndWatermark {
			if err := ender.EndInput(input); err != nil {
				return err
			}
		}
		if !advanced {
			continue
		}
		if err := d.advance(); err != nil {
			return err
		}
	}
	return d.process(input, batch, rows)
}

func (d *Driver) process(input int, batch *vec.Batch, rows []int32) error {
	for run := range slices.Chunk(rows, d.runRows) {
		d.run = vec.Batch{Columns: batch.Columns, Kinds: batch.Kinds, Rows: run}
		err := d.operator.Process(input, &d.run)
		if d.ctx.Out.completeCopies(); err != nil {
			return err
		}
	}
	return nil
}

func (d *Driver) advance() error {
	time := d.inputs.Current()
	d.ctx.watermark = time
	if d.handler != nil {
		if err := d.handler.OnWatermark(time); err != nil {
			return err
		}
	}
	if err := d.ctx.State.FireTimers(state.EventTime, time); err != nil {
		return err
	}
	d.sendWatermark(time)
	return nil
}

func (d *Driver) sendWatermark(time int64) {
	if d.mapper != nil && time != EndWatermark {
		time = d.mapper.MapWatermark(time)
	}
	if time > d.sent {
		d.sent = time
		d.ctx.Out.AddWatermark(time)
	}
}

// SetIdle says whether the operator should stop waiting for the watermarks of an input.
func (d *Driver) SetIdle(input int, idle bool) error {
	return d.step(func() error {
		if d.inputs.SetIdle(input, idle) && !d.stateless {
			if err := d.advance(); err != nil {
				return err
			}
		}
		d.ctx.Out.SetIdle(d.inputs.Idle())
		return nil
	})
}

// Deadline returns the processing time at which Tick has something to do, or math.MaxInt64.
func (d *Driver) Deadline() int64 {
	if d.halted {
		return math.MaxInt64
	}
	deadline := min(d.ctx.State.NextTimer(state.ProcessingTime), d.ctx.State.NextExpiry(), math.MaxInt64-1) + 1
	if d.ticker != nil {
		return min(deadline, d.ticker.Deadline())
	}
	return deadline
}

// Tick does the work that the clock has made due: timers, expiry and a Ticker's.
func (d *Driver) Tick() error {
	return d.step(func() error {
		if d.ticker != nil && d.ticker.Deadline() <= d.ctx.now {
			return d.ticker.Tick()
		}
		return nil
	})
}

// Flush empties the operator's buffers, so that its state is all that a checkpoint needs.
func (d *Driver) Flush() error {
	if flusher, ok := d.operator.(Flusher); ok && !d.halted {
		return d.step(flusher.Flush)
	}
	return nil
}

// Finish ends the operator, whose inputs have all sent EndWatermark.
func (d *Driver) Finish() error {
	if err := d.Flush(); err != nil {
		return err
	}
	if finisher, ok := d.operator.(Finisher); ok {
		if err := d.step(finisher.Finish); err != nil {
			return err
		}
	}
	return d.Halt()
}

// Halt ends an operator that had finished before the checkpoint from which it was restored.
func (d *Driver) Halt() error {
	err := d.Flush()
	d.halted = true
	return err
}

// Close releases what the operator holds.
func (d *Driver) Close() error {
	if closer, ok := d.operator.(Closer); ok {
		return closer.Close()
	}
	return nil
}

// step reads the clock, does what has fallen due, then does the work and sends its output.
func (d *Driver) step(work func() error) error {
	ctx := &d.ctx
	ctx.now = max(ctx.now, ctx.clock.Now().UnixMilli())
	ctx.State.Expire(ctx.now)
	// As in Flink, a timer fires once its millisecond is over, so no row of that millisecond follows it.
	if err := ctx.State.FireTimers(state.ProcessingTime, ctx.now-1); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	ctx.Out.Flush()
	if err := ctx.Out.Err(); err != nil {
		return err
	}
	return ctx.State.Settle()
}
