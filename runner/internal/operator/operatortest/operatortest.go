// Package operatortest drives one operator, or a chain of them, from a test.
package operatortest

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector/connectortest"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// Row is one row of input: a types.RowKind unless it is an insert, and then an int, a float64, a
// string, a vec.Value or nil for each column.
type Row []any

// Constructor makes the operator of a node.
type Constructor func(ctx *operator.Context, node *execnode.Node) (operator.Operator, error)

// Harness is a chain of operators, each of which feeds the next.
type Harness struct {
	// Lines is the output as the print connector writes it, and Late the rows that were dropped.
	Lines, Late []string
	// Discard, once set, keeps the output out of Lines.
	Discard bool

	t         testing.TB
	construct Constructor
	settings  settings.Settings
	inputs    []types.Schema
	clock     *operator.ManualClock
	stages    []*stage
}

// stage is one operator of the chain, with its last checkpoint.
type stage struct {
	node       *execnode.Node
	driver     *operator.Driver
	store      *state.Store
	checkpoint map[string][]byte
	watermark  int64
}

// Input returns a node that stands for an input with the given columns, such as "k INT, v STRING".
func Input(t testing.TB, columns string) *execnode.Node {
	return &execnode.Node{Operator: &execnode.Values{}, Output: connectortest.Schema(t, columns)}
}

// Call returns an aggregate call with no filter.
func Call(f *function.Definition, result types.Type, args ...int) relplan.AggCall {
	return relplan.AggCall{Function: f, Args: args, Filter: relplan.NoFilter, Result: result}
}

// New starts a chain of nodes. In a test their output batches are small, so that rows cross their bounds.
func New(t testing.TB, construct Constructor, s settings.Settings, chain ...*execnode.Node) *Harness {
	t.Helper()
	h := &Harness{
		t: t, clock: operator.NewManualClock(time.UnixMilli(0)), construct: construct,
		settings: settings.Settings{settings.TimeZone.Name: "UTC"}.Merged(s),
	}
	for _, node := range chain {
		h.stages = append(h.stages, &stage{node: node, watermark: operator.NoWatermark, checkpoint: map[string][]byte{}})
	}
	h.inputs = inputsOf(chain[0])
	h.start()
	return h
}

func inputsOf(node *execnode.Node) (inputs []types.Schema) {
	for _, input := range node.Inputs {
		inputs = append(inputs, input.Output)
	}
	return inputs
}

func (h *Harness) start() {
	t := h.t
	send := func(batch *vec.Batch) error {
		if !h.Discard {
			h.Lines = append(h.Lines, connectortest.Lines(batch)...)
		}
		return nil
	}
	for _, s := range slices.Backward(h.stages) {
		s.store = state.NewStore()
		driver, err := operator.NewDriver(operator.Config{
			Settings: h.settings, Inputs: inputsOf(s.node), Output: s.node.Output,
			Send: send, BatchRows: h.batchRows(), Clock: h.clock, State: s.store, Late: h.noteLate,
		}, func(ctx *operator.Context) (operator.Operator, error) { return h.construct(ctx, s.node) })
		connectortest.Check(t, err)
		t.Cleanup(func() { connectortest.Check(t, driver.Close()) })
		if !h.timed() {
			s.store.KeepJournal(state.Journal{EndGroup: state.KeyGroups})
		}
		for _, key := range slices.Sorted(maps.Keys(s.checkpoint)) {
			connectortest.Check(t, s.store.Restore([]byte(key), s.checkpoint[key], h.clock.Now().UnixMilli()))
		}
		connectortest.Check(t, s.store.EndRestore())
		connectortest.Check(t, driver.Start(s.watermark))
		s.driver, send = driver, func(batch *vec.Batch) error { return driver.Push(0, batch) }
	}
}

// Restart takes a checkpoint, and goes on with new operators that are restored from it.
func (h *Harness) Restart() {
	for _, s := range h.stages {
		connectortest.Check(h.t, s.driver.Flush())
		for record := range s.store.TakeChanges().Sorted() {
			key, value, _ := state.DecodeRecord(record)
			if s.checkpoint[string(key)] = value; value == nil {
				delete(s.checkpoint, string(key))
			}
		}
		s.watermark = s.driver.Watermark()
	}
	h.start()
}

func (h *Harness) noteLate(_ int, batch *vec.Batch, row int) {
	h.Late = append(h.Late, connectortest.Lines(&vec.Batch{Columns: batch.Columns, Kinds: batch.Kinds, Rows: []int32{int32(row)}})...)
}

// Batch returns rows for one input.
func (h *Harness) Batch(input int, rows ...Row) *vec.Batch {
	batch := vec.NewBatch(h.inputs[input].Types())
	for _, row := range rows {
		kind, explicit := row[0].(types.RowKind)
		if explicit {
			row = row[1:]
		}
		position := batch.Grow(kind)
		for c, value := range row {
			batch.Columns[c].SetValue(position, valueOf(value))
		}
	}
	return batch
}

func valueOf(value any) vec.Value {
	switch value := value.(type) {
	case int:
		return vec.Value{Int: int64(value)}
	case float64:
		return vec.Value{Float: value}
	case string:
		return vec.Value{Text: value}
	case vec.Value:
		return value
	}
	return vec.Value{Null: true}
}

// Send gives the first operator a batch.
func (h *Harness) Send(input int, batch *vec.Batch) error {
	return h.stages[0].driver.Push(input, batch)
}

// Push sends rows that must not fail to the first input.
func (h *Harness) Push(rows ...Row) {
	h.t.Helper()
	connectortest.Check(h.t, h.Send(0, h.Batch(0, rows...)))
}

// Watermark moves the event time of one input.
func (h *Harness) Watermark(input int, time int64) {
	h.t.Helper()
	batch := h.Batch(input)
	batch.AddWatermark(time)
	connectortest.Check(h.t, h.Send(input, batch))
}

// SetClock moves the processing time, which starts at 0.
func (h *Harness) SetClock(millis int64) {
	h.t.Helper()
	h.clock.Set(time.UnixMilli(millis))
	for _, s := range h.stages {
		connectortest.Check(h.t, s.driver.Tick())
	}
}

// Finish ends every input.
func (h *Harness) Finish() {
	h.t.Helper()
	for input := range h.inputs {
		h.Watermark(input, operator.EndWatermark)
	}
	for _, s := range h.stages {
		connectortest.Check(h.t, s.driver.Finish())
	}
}

// Expect fails the test unless these are the lines since the last Expect.
func (h *Harness) Expect(lines ...string) {
	h.t.Helper()
	connectortest.Equal(h.t, h.Lines, lines...)
	h.Lines = nil
}

// ExpectTable fails the test unless the output leaves these rows, such as "[1, a]", in any order.
func (h *Harness) ExpectTable(rows ...string) {
	h.t.Helper()
	counts := map[string]int{}
	for _, line := range h.Lines {
		if row := line[len("+I"):]; strings.HasPrefix(line, "+") {
			counts[row]++
		} else if counts[row]--; counts[row] < 0 {
			h.t.Fatalf("%s retracts a row that is not there", line)
		}
	}
	var table []string
	for _, row := range slices.Sorted(maps.Keys(counts)) {
		table = append(table, slices.Repeat([]string{row}, counts[row])...)
	}
	connectortest.SameSet(h.t, table, rows...)
}

// ExpectNoState fails the test if an operator still holds a key.
func (h *Harness) ExpectNoState() {
	h.t.Helper()
	for _, s := range h.stages {
		if keys, _ := s.store.Size(); keys != 0 {
			h.t.Errorf("%d keys are left in state", keys)
		}
	}
}

func (h *Harness) timed() bool {
	_, benchmark := h.t.(*testing.B)
	return benchmark
}

func (h *Harness) batchRows() int {
	if h.timed() {
		return vec.BatchRows
	}
	return 3
}
