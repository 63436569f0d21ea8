package fsqlc

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/govalue"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector"
)

// Source is a connector whose rows, all inserts, come from Go. T is as for Change.
type Source[T any] struct {
	// Name is the value of the table option 'connector'.
	Name string
	// Options are the other options that a table may have.
	Options []string
	// Bounded says that Read ends by itself, as batch mode needs.
	Bounded bool
	// Read runs once for each scan of a table, in a goroutine of its own, and calls emit for each row from there.
	// Emit copies the row, and waits while the job is behind. Read must return once ctx is done or emit fails.
	Read func(ctx context.Context, scan Scan, emit func(T) error) error
}

// Scan says what a Source is to read.
type Scan struct {
	// Options are the table's.
	Options map[string]string
	// From counts the rows that the job already has, where it resumes from a checkpoint. Read leaves those out.
	From int64
}

// Values returns a source of the given rows.
func Values[T any](name string, rows ...T) Source[T] {
	return Source[T]{Name: name, Bounded: true, Read: func(_ context.Context, scan Scan, emit func(T) error) error {
		for _, row := range rows[min(scan.From, int64(len(rows))):] {
			if err := emit(row); err != nil {
				return err
			}
		}
		return nil
	}}
}

// Factory implements Connector.
func (s Source[T]) Factory() connector.Factory {
	described := plainSpec(s.Options)
	described.Source = &catalog.SourceTraits{Scan: true, Bounded: s.Bounded, Changelog: types.InsertOnly}
	return connector.Factory{Name: s.Name, Spec: described, Source: func(spec connector.SourceSpec) (connector.Source, error) {
		columns := spec.Table.Schema(relplan.Column.IsPhysical)
		write, err := govalue.NewRowWriter(columns, reflect.TypeFor[T]())
		return &goSource[T]{
			source: s, table: spec.Table, shape: govalue.ShapeOf(reflect.TypeFor[T]()),
			filling: &emitted[T]{batch: connector.NewBatch(columns), write: write},
			handed:  &emitted[T]{batch: connector.NewBatch(columns), write: write},
			arrived: make(chan struct{}, 1), taken: make(chan struct{}, 1),
		}, connector.Failure(spec.Table, err)
	}}
}

// So many rows may wait that neither goroutine spends much of its time waking the other.
const mostWaitingRows, mostWaitingBytes = 64 * vec.BatchRows, 4 * vec.BatchBytes

// goSource is also the reader of the first subtask. The user's goroutine fills some rows while the job has the others.
type goSource[T any] struct {
	source Source[T]
	table  *relplan.Table
	shape  govalue.Shape

	handed   *emitted[T]
	position int64
	// gathersUntil is when rows that do not fill a batch are next taken, and gathered signals that.
	gathersUntil   time.Time
	gathered       *time.Timer
	stop           context.CancelFunc
	running        sync.WaitGroup
	arrived, taken chan struct{}

	mutex         sync.Mutex
	filling       *emitted[T]
	isFull, ended bool
	failure       error
}

func (s *goSource[T]) Bounded() bool { return s.source.Bounded }

func (s *goSource[T]) Open(_ context.Context, parallelism int, restored [][]byte) ([]connector.Reader, error) {
	for _, snapshot := range restored {
		position, err := strconv.ParseInt(string(snapshot), 10, 64)
		if err != nil {
			return nil, tableFailure(s.table, err)
		}
		s.position += position
	}
	return append([]connector.Reader{s}, slices.Repeat([]connector.Reader{noRows{}}, parallelism-1)...), nil
}

func (s *goSource[T]) start(ctx context.Context) {
	ctx, s.stop = context.WithCancel(ctx)
	s.gathered = time.AfterFunc(0, func() { signal(s.arrived) })
	scan := Scan{Options: maps.Clone(s.table.Options), From: s.position}
	s.running.Go(func() {
		err := guarded(func() error { return s.source.Read(ctx, scan, func(row T) error { return s.emit(ctx, &row) }) })
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.ended, s.failure = true, cmp.Or(s.failure, err)
		signal(s.arrived)
	})
}

func (s *goSource[T]) emit(ctx context.Context, row *T) error {
	s.mutex.Lock()
	e, full := s.filling, false
	// A row that the user could go on to change is written at once, and any other by the job's goroutine.
	if e.add(row, &s.shape); s.shape.Refers && s.failure == nil {
		full, s.failure = e.writeRows()
	}
	err, count := s.failure, e.len()
	full = full || count >= mostWaitingRows || e.bytes >= mostWaitingBytes
	s.isFull = full
	s.mutex.Unlock()
	if count == 1 || full || err != nil {
		signal(s.arrived)
	}
	if err == nil && full {
		select {
		case <-s.taken:
		case <-ctx.Done():
		}
	}
	if err != nil {
		return err
	}
	return ctx.Err()
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (s *goSource[T]) Read(ctx context.Context) (connector.Input, error) {
	if s.stop == nil {
		s.start(ctx)
	}
	if s.handed.batch.Reset(0); s.handed.len() == 0 {
		switch ended, err := s.swap(); {
		case err != nil:
			return connector.Input{}, tableFailure(s.table, err)
		case s.handed.len() > 0:
		case ended:
			// A Read that returns for a cancelled job has not come to the end of its table.
			return connector.Input{End: true}, ctx.Err()
		default:
			return connector.Input{Paused: s.arrived}, nil
		}
	}
	if _, err := s.handed.writeRows(); err != nil {
		return connector.Input{}, tableFailure(s.table, err)
	}
	s.position += int64(s.handed.batch.Len())
	return connector.Input{Batch: s.handed.batch}, nil
}

// swap takes the rows that have been emitted. While they come fast, it gives them a moment to fill a batch.
func (s *goSource[T]) swap() (ended bool, err error) {
	const moment = time.Millisecond
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch count, left := s.filling.len(), time.Until(s.gathersUntil); {
	case count == 0:
	case left > 0 && !s.isFull && !s.ended:
		s.gathered.Reset(left)
	default:
		s.handed, s.filling = s.filling, s.handed
		if s.isFull {
			s.isFull = false
			signal(s.taken)
		}
		if s.gathersUntil = (time.Time{}); count > 1 {
			s.gathersUntil = time.Now().Add(moment)
		}
	}
	return s.ended, s.failure
}

func (s *goSource[T]) Snapshot() ([]byte, error) { return strconv.AppendInt(nil, s.position, 10), nil }

func (s *goSource[T]) Close() error {
	if s.stop != nil {
		s.stop()
		s.running.Wait()
		s.gathered.Stop()
	}
	return nil
}

// noRows is the reader of the other subtasks.
type noRows struct{}

func (noRows) Read(context.Context) (connector.Input, error) { return connector.Input{End: true}, nil }
func (noRows) Snapshot() ([]byte, error)                     { return []byte("0"), nil }
func (noRows) Close() error                                  { return nil }
