package jdbc

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/connector"
)

// sink writes rows as they come. With a primary key it upserts and deletes, and a restart first takes back
// what came after the checkpoint. Without one it serves only a job that would never commit.
type sink struct {
	*database
	env         connector.Env
	all, others []int
	maxRows     int
	interval    time.Duration
	retries     int64
	// journal is nil where the job cannot resume.
	journal *journal
	// postpones says that writers keep their changes until the job's end.
	postpones bool
	guess     newKeyGuess
}

const (
	// maxArguments is how many values both databases take in one statement.
	maxArguments = 65535
	// maxStatementRows keeps a statement quick to plan, and maxBufferedRows bounds a writer's memory.
	maxStatementRows = 1000
	maxBufferedRows  = 100_000
	// maxBufferedBytes of strings keep a statement within MySQL's default packet size.
	maxBufferedBytes = 2 << 20
)

func newSink(spec connector.SinkSpec) (connector.Sink, error) {
	s := &sink{database: newDatabase(spec.Table, spec.Env), env: spec.Env}
	if s.maxRows = int(specs.JDBCBufferRows.Get(s.options)); s.maxRows <= 0 {
		s.maxRows = maxBufferedRows
	}
	s.interval, s.retries = specs.JDBCBufferTime.Get(s.options), specs.JDBCSinkRetries.Get(s.options)
	for ordinal := range s.physical {
		if s.all = append(s.all, ordinal); !slices.Contains(s.keys, ordinal) {
			s.others = append(s.others, ordinal)
		}
	}
	if spec.Journal != nil && (spec.Checkpointing || len(s.keys) == 0 && spec.Bounded) {
		s.journal = &journal{Journal: *spec.Journal}
	}
	if len(s.keys) == 0 && (spec.Bounded || spec.Checkpointing) {
		return &appendSink{sink: s, spec: spec, loads: map[int64]*load{}}, s.options.Err()
	}
	s.postpones = spec.Bounded && s.journal == nil && (spec.Changelog.Has(types.Delete) || spec.Changelog.Has(types.UpdateBefore))
	return s, s.options.Err()
}

func (*sink) External() bool { return true }

func (s *sink) Commit(context.Context, [][]byte) error {
	if s.journal == nil {
		return nil
	}
	s.journal.Checkpoint++
	return connector.Failure(s.definition, s.journal.forget())
}

func (s *sink) connect(ctx context.Context) error {
	if err := s.open(ctx, s.all); err != nil {
		return err
	}
	if err := s.findBulk(ctx); err != nil {
		return err
	}
	return s.checkUniqueKey(ctx)
}

func (s *sink) Open(ctx context.Context, parallelism int, _ [][]byte) ([]connector.Writer, error) {
	if err := s.connect(ctx); err != nil {
		return nil, s.failure(err)
	}
	writers := make([]connector.Writer, parallelism)
	for i := range writers {
		w := &writer{sink: s, positions: map[string]int{}}
		if w.pass = w.writeNow; s.postpones {
			w.pass = w.postpone
		}
		if writers[i] = w; s.journal != nil {
			w.noted, w.nextCheckpoint = map[string]struct{}{}, s.journal.Checkpoint+1
		}
	}
	if s.journal == nil {
		return writers, nil
	}
	return writers, connector.Failure(s.definition, s.undo(ctx))
}

// writer keeps the last change of each key until it flushes.
type writer struct {
	*sink
	// pass takes the buffered changes.
	pass      func(context.Context, changeSet) error
	changes   []change
	positions map[string]int
	bytes     int
	count     int64
	since     time.Time
	key       []byte

	// noted holds keys that the journal has for nextCheckpoint, or gets from unnoted before the next flush.
	noted          map[string]struct{}
	unnoted        [][]any
	nextCheckpoint int64

	postponed postponed
}

// change has a row's values, or for a delete its key's.
type change struct {
	values  []any
	deletes bool
	// order counts the writer's changes.
	order int64
}

func (w *writer) Write(ctx context.Context, batch *connector.Batch) error {
	for _, row := range batch.Rows {
		if len(w.changes) == 0 {
			w.since = time.Now()
		}
		w.add(batch, int(row))
		// A file of the journal is taken back by one statement that names all its keys and some more.
		if len(w.changes) >= w.maxRows || w.bytes >= maxBufferedBytes || (len(w.unnoted)+maxStatementRows)*len(w.keys) >= maxArguments/2 {
			if err := w.empty(ctx); err != nil {
				return err
			}
		}
	}
	if w.interval > 0 && time.Since(w.since) >= w.interval {
		return w.Flush(ctx)
	}
	return nil
}

func (w *writer) values(batch *connector.Batch, row int, ordinals []int) []any {
	values := make([]any, len(ordinals))
	for i, ordinal := range ordinals {
		values[i] = w.argument(batch.Columns[ordinal], row, w.writeZone(ordinal))
		if v := batch.Columns[ordinal]; v.Spans != nil && !v.IsNull(row) {
			w.bytes += int(v.Spans[row].Len)
		}
	}
	return values
}

func (w *writer) add(batch *connector.Batch, row int) {
	w.count++
	c, ordinals := change{deletes: !batch.Kinds[row].Adds(), order: w.count}, w.all
	if c.deletes {
		ordinals = w.keys
	}
	c.values = w.values(batch, row, ordinals)
	if len(w.keys) > 0 {
		w.key = w.key[:0]
		for _, ordinal := range w.keys {
			w.key = w.appendKey(w.key, batch.Columns[ordinal], row)
		}
		if at, ok := w.positions[string(w.key)]; ok {
			w.changes[at] = c
			return
		}
		key := string(w.key)
		w.positions[key] = len(w.changes)
		if _, noted := w.noted[key]; !noted && w.journal != nil {
			w.noted[key], w.unnoted = struct{}{}, append(w.unnoted, w.values(batch, row, w.keys))
		}
	}
	w.changes = append(w.changes, c)
}

func (w *writer) Flush(ctx context.Context) error {
	if w.postpones {
		return nil
	}
	return w.empty(ctx)
}

func (w *writer) empty(ctx context.Context) error {
	if len(w.changes) == 0 {
		return nil
	}
	if err := w.note(ctx); err != nil {
		return err
	}
	if len(w.noted) > maxNotedKeys {
		clear(w.noted)
	}
	err := w.pass(ctx, w.buffered())
	clear(w.changes)
	clear(w.positions)
	w.changes, w.bytes = w.changes[:0], 0
	return err
}

func (w *writer) writeNow(ctx context.Context, set changeSet) error {
	if w.copyNew(ctx, set) {
		return nil
	}
	err := w.execute(ctx, func(rowsEach int, run runStatements) error { return run(w.statements(set, rowsEach)) })
	if err == nil && len(set.Written) > 0 {
		w.guess.upserted()
	}
	return err
}

type runStatements func([]*statement) error

// execute runs statements of so many rows each in one transaction. Keys that differ here may be one key to
// PostgreSQL, which then takes them only in statements of their own.
func (s *sink) execute(ctx context.Context, work func(rowsEach int, run runStatements) error) error {
	return s.retry(ctx, s.retries, func() error {
		err := s.inTransaction(ctx, maxStatementRows, work)
		if isRowChangedTwice(err) {
			err = s.inTransaction(ctx, 1, work)
		}
		return err
	})
}

func (s *sink) inTransaction(ctx context.Context, rowsEach int, work func(int, runStatements) error) error {
	transaction, err := s.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	err = work(rowsEach, func(statements []*statement) error {
		for _, q := range statements {
			if _, err := transaction.ExecContext(ctx, q.sql.String(), q.arguments...); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return errors.Join(err, transaction.Rollback())
	}
	return transaction.Commit()
}

// changeSet has each key once: among the keys that are deleted, or in a row that is written.
type changeSet struct{ Deleted, Written [][]any }

// buffered keeps the order of the keys' last changes, in which one row frees a unique value before another takes it.
func (w *writer) buffered() (set changeSet) {
	slices.SortFunc(w.changes, func(a, b change) int { return cmp.Compare(a.order, b.order) })
	for _, c := range w.changes {
		if c.deletes {
			set.Deleted = append(set.Deleted, c.values)
		} else {
			set.Written = append(set.Written, c.values)
		}
	}
	return set
}

// statements has the deletes first, since they may free values that another unique column needs.
func (s *sink) statements(set changeSet, rowsEach int) (statements []*statement) {
	keys, upsert := s.names(s.keys), ""
	for chunk := range slices.Chunk(set.Deleted, rowsEach) {
		statements = append(statements, s.deleting(keys, chunk))
	}
	if len(keys) > 0 {
		upsert = s.onConflict(keys, s.names(s.others))
	}
	return append(statements, s.inserting(s.columns, upsert, set.Written, rowsEach)...)
}

func (d *database) deleting(columns []string, keys [][]any) *statement {
	q := &statement{database: d}
	q.sql.WriteString("DELETE FROM " + d.name + " WHERE " + q.among(columns, keys))
	return q
}

func (d *database) inserting(columns []string, tail string, rows [][]any, rowsEach int) (statements []*statement) {
	for chunk := range slices.Chunk(rows, max(1, min(rowsEach, maxArguments/len(columns)))) {
		q := &statement{database: d}
		q.sql.WriteString("INSERT INTO " + d.name + " (" + strings.Join(columns, ", ") + ") " + q.rows(columns, chunk) + tail)
		statements = append(statements, q)
	}
	return statements
}

func (w *writer) Prepare(ctx context.Context, _ connector.Barrier) ([]byte, error) {
	err := w.empty(ctx)
	if err == nil {
		err = w.writePostponed(ctx)
	}
	clear(w.noted)
	w.nextCheckpoint++
	return nil, err
}

func (w *writer) Close() error { return w.postponed.discard() }
