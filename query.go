package fsqlc

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"unsafe"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/value/govalue"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/validate"
)

// Row is the values of a row, in the order of its columns. NULL is nil.
type Row = []any

// Decimal is the exact digits of a DECIMAL, such as "12.50". It is a kind of string.
type Decimal = govalue.Decimal

// ChangeKind says what a change does to a table. It prints as +I, -U, +U or -D.
type ChangeKind = types.RowKind

// The kinds of change. An update takes the old row back, and then adds the new one.
const (
	Insert       = types.Insert
	UpdateBefore = types.UpdateBefore
	UpdateAfter  = types.UpdateAfter
	Delete       = types.Delete
)

// Change is a row that enters or leaves a table. T is Row, a struct with a field for each column or, for
// a single column, the type of its values.
type Change[T any] struct {
	Kind ChangeKind
	Row  T
}

// Exec carries out a script: its DDL and SETs change the session, and each INSERT runs to its end or until
// ctx is done. No job starts if any statement is wrong.
func (s *Session) Exec(ctx context.Context, sql string) error {
	script, err := s.WithFileSizes().Load(source.NewFile("<sql>", sql))
	if err != nil {
		return err
	}
	for _, step := range script.Steps {
		if _, runs := step.Operation.(*validate.Job); runs {
			if err := checkHasSink(step.Job); err != nil {
				return err
			}
		}
	}
	return s.Execute(ctx, script, s.config.Output, s.Run)
}

// Run runs an INSERT or a statement set to its end, or until ctx is done. NewRun offers checkpoints and metrics.
func (s *Session) Run(ctx context.Context, job *Job) error {
	if err := checkHasSink(job); err != nil {
		return err
	}
	run, err := s.NewRun(job, runner.Options{Stdout: s.config.Output})
	if err != nil {
		return err
	}
	return run.Run(ctx)
}

func checkHasSink(j *Job) error {
	if _, isQuery := j.Query(); isQuery {
		return source.Errorf(j.Span, "query-has-no-sink", "nothing takes the rows of this query").
			WithHelp("read them with Session.Query, or put INSERT INTO before it")
	}
	return nil
}

// Query compiles a query, and returns its Changes.
func (s *Session) Query(ctx context.Context, sql string) iter.Seq2[Change[Row], error] {
	job, err := s.WithFileSizes().Compile(sql)
	return s.changesOr(ctx, job, err)
}

func (s *Session) changesOr(ctx context.Context, job *Job, err error) iter.Seq2[Change[Row], error] {
	if err != nil {
		return func(yield func(Change[Row], error) bool) { yield(Change[Row]{}, err) }
	}
	return Changes[Row](ctx, s, job)
}

// Changes runs a query for each loop over the result, which goes at the loop's pace. An error is the last
// item. Leaving the loop stops the job.
func Changes[T any](ctx context.Context, s *Session, job *Job) iter.Seq2[Change[T], error] {
	return func(yield func(Change[T], error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		batches := make(chan []Change[T])
		run, err := newQueryRun(ctx, s, job, batches)
		if err != nil {
			yield(Change[T]{}, err)
			return
		}
		go func() {
			defer close(batches)
			err = run.Run(ctx)
		}()
		defer func() {
			// The job has ended once the channel is closed.
			cancel()
			for range batches {
			}
		}()
		for batch := range batches {
			for _, change := range batch {
				if !yield(change, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(Change[T]{}, err)
		}
	}
}

func newQueryRun[T any](ctx context.Context, s *Session, job *Job, batches chan<- []Change[T]) (*runner.Job, error) {
	columns, isQuery := job.Query()
	if !isQuery {
		return nil, errors.New("the job writes to tables, so it has no rows to return; use Session.Run")
	}
	read, err := govalue.NewRowReader(columns, reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	return s.NewRun(job, runner.Options{Collect: func(batch *connector.Batch) error {
		changes, err := changesOf[T](batch, read)
		if err != nil {
			return err
		}
		select {
		case batches <- changes:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}})
}

func changesOf[T any](batch *connector.Batch, read govalue.RowReader) ([]Change[T], error) {
	changes := make([]Change[T], len(batch.Rows))
	for i, row := range batch.Rows {
		changes[i].Kind = batch.Kinds[row]
		if err := read(unsafe.Pointer(&changes[i].Row), batch.Columns, int(row)); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// guarded runs the user's code, whose panic is a failure of the job and not a fault in fsqlc.
func guarded(call func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return call()
}
