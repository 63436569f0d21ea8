// Package datagen is the connector 'datagen', which makes up rows: sequences and random values.
package datagen

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector"
)

// Factory returns the connector 'datagen'.
func Factory() connector.Factory {
	return connector.Factory{Name: specs.Datagen.Name, Spec: specs.Datagen, Source: newSource}
}

// endless is the number of rows of a table that sets no end.
const endless = math.MaxInt64

// source numbers its rows from 0. A sequence's value follows from the number alone.
type source struct {
	spec       connector.SourceSpec
	generators []generator
	rows       int64
	perSecond  int64
}

func newSource(spec connector.SourceSpec) (connector.Source, error) {
	use := spec.Use(spec.Table, catalog.Reading)
	s := &source{spec: spec, rows: specs.DatagenRows.GetOr(use.Options, endless), perSecond: specs.DatagenRate.Get(use.Options)}
	if limit := connector.Ability[*relplan.LimitPushDown](spec); limit != nil {
		s.rows = min(s.rows, limit.Limit)
	}
	for _, field := range specs.DatagenFields(use) {
		s.generators = append(s.generators, s.newGenerator(field))
	}
	return s, use.Err()
}

func (s *source) Bounded() bool { return s.rows != endless }

// stride is the row numbers Next, Next + Step and so on. Readers interleave, so that a sequence that
// serves as event time advances evenly in all of them.
type stride struct {
	Next int64 `json:"next"`
	Step int64 `json:"step"`
}

func (s *source) Open(_ context.Context, parallelism int, restored [][]byte) ([]connector.Reader, error) {
	var strides []stride
	for _, snapshot := range restored {
		var own []stride
		if err := json.Unmarshal(snapshot, &own); err != nil {
			return nil, fmt.Errorf("reading the position of datagen from the checkpoint: %w", err)
		}
		strides = append(strides, own...)
	}
	if len(strides) == 0 {
		strides = []stride{{Next: 0, Step: 1}}
	}
	if shares := int64(parallelism / len(strides)); shares > 1 {
		strides = divide(strides, shares)
	}
	readers := make([]connector.Reader, parallelism)
	for i := range readers {
		r := &reader{source: s, physical: connector.NewBatch(s.spec.Table.Schema(relplan.Column.IsPhysical)), columns: s.spec.Columns()}
		for own := i; own < len(strides); own += parallelism {
			r.strides = append(r.strides, strides[own])
			r.rate += float64(s.perSecond) / float64(strides[own].Step)
		}
		readers[i] = r
	}
	return readers, nil
}

func divide(strides []stride, shares int64) (divided []stride) {
	for _, s := range strides {
		for i := range shares {
			divided = append(divided, stride{Next: s.Next + i*s.Step, Step: s.Step * shares})
		}
	}
	return divided
}

type reader struct {
	*source
	strides  []stride
	numbers  []int64
	columns  []connector.Column
	physical *vec.Batch
	batch    vec.Batch

	// rate is this reader's rows a second, and allowance how many it may make at the time checked.
	rate, allowance float64
	checked         time.Time
}

func (r *reader) Read(context.Context) (connector.Input, error) {
	if len(r.strides) == 0 || r.earliest().Next >= r.rows {
		return connector.Input{End: true}, nil
	}
	now := time.Now()
	// As in Flink, a second's rows may come at once, at the start or after a stall.
	r.allowance, r.checked = min(r.allowance+now.Sub(r.checked).Seconds()*r.rate, max(r.rate, 1)), now
	if r.allowance < 1 {
		return connector.PauseFor(max(time.Duration((1-r.allowance)/r.rate*float64(time.Second)), time.Millisecond)), nil
	}
	r.generate(now)
	r.batch = vec.Batch{Columns: r.batch.Columns[:0], Kinds: r.physical.Kinds, Rows: r.physical.Rows}
	for _, column := range r.columns {
		r.batch.Columns = append(r.batch.Columns, column.Within(r.physical.Columns[column.Path[0]]))
	}
	return connector.Input{Batch: &r.batch}, nil
}

// generate fills the batch a column at a time, in steps that start small since rows may be large.
func (r *reader) generate(now time.Time) {
	_, offset := now.In(cmp.Or(r.spec.Zone, time.UTC)).Zone()
	at := moment{now: now.UnixMilli(), wallClock: now.UnixMilli() + int64(offset)*datetime.MillisPerSecond}
	r.physical.Reset(0)
	for first := 0; r.physical.DataSize() < vec.BatchBytes && r.takeNumbers(min(first+1, vec.BatchRows-first)); first = r.physical.Len() {
		r.physical.Extend(first + len(r.numbers))
		for i, generate := range r.generators {
			for row, number := range r.numbers {
				at.number = number
				generate(r.physical.Columns[i], first+row, at)
			}
		}
	}
}

// takeNumbers finds those of the next rows, and reports whether there is any.
func (r *reader) takeNumbers(most int) bool {
	for r.numbers = r.numbers[:0]; len(r.numbers) < most && r.allowance >= 1; r.allowance-- {
		next := r.earliest()
		if next.Next >= r.rows {
			break
		}
		r.numbers, next.Next = append(r.numbers, next.Next), next.Next+next.Step
	}
	return len(r.numbers) > 0
}

func (r *reader) earliest() *stride {
	first := &r.strides[0]
	for i := range r.strides {
		if r.strides[i].Next < first.Next {
			first = &r.strides[i]
		}
	}
	return first
}

func (r *reader) Snapshot() ([]byte, error) { return json.Marshal(r.strides) }

func (r *reader) Close() error { return nil }
