package jdbc

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/vfs"
)

// appendSink inserts into a table without a key, from which no row could be taken back. So all the rows of a
// checkpoint are one transaction, which commits once that is durable.
//
// A crash ends the transaction, so the rows also go to the journal. A receipt goes there just before the commit,
// by which the next run asks the database whether that happened.
type appendSink struct {
	*sink
	spec connector.SinkSpec
	// receipts is nil where there is no journal, or the database can give none.
	receipts receipts

	mutex sync.Mutex
	// loads holds the open transactions by the number of their checkpoint, and last is the one committed last.
	loads map[int64]*load
	last  int64
}

// load is an open transaction. Writers take turns, since their own transactions could wait for each other's locks.
type load struct {
	mutex        sync.Mutex
	conn         *sql.Conn
	name, commit string
}

func (l *load) run(ctx context.Context, statements []*statement) (err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, q := range statements {
		if q.input != nil {
			err = q.copyOn(ctx, l.conn)
		} else {
			_, err = l.conn.ExecContext(ctx, q.sql.String(), q.arguments...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// disconnect keeps a connection from being used again, which rolls back whatever it has left open.
func disconnect(conn *sql.Conn) { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }

func (s *appendSink) transactionName(checkpoint int64) string {
	return fmt.Sprint("fsqlc-", s.spec.Identity, "-", checkpoint)
}

func (s *appendSink) begin(ctx context.Context, checkpoint int64) (*load, error) {
	l, begin := &load{name: s.transactionName(checkpoint), commit: "COMMIT"}, "BEGIN"
	if s.receipts != nil {
		begin, l.commit, _ = s.receipts.transactionStatements(l.name)
	}
	return l, s.retry(ctx, s.retries, func() (err error) {
		if l.conn, err = s.pool.Conn(ctx); err != nil {
			return err
		}
		if _, err = l.conn.ExecContext(ctx, begin); err != nil {
			disconnect(l.conn)
		}
		return err
	})
}

func (s *appendSink) insert(ctx context.Context, checkpoint int64, set changeSet) error {
	l, err := s.loadOf(ctx, checkpoint)
	if err != nil {
		return err
	}
	if s.bulk.copies {
		return s.failure(l.run(ctx, []*statement{s.copying(set.Written)}))
	}
	return s.failure(l.run(ctx, s.statements(set, maxStatementRows)))
}

func (s *appendSink) loadOf(ctx context.Context, checkpoint int64) (*load, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.loads[checkpoint] == nil {
		l, err := s.begin(ctx, checkpoint)
		if err != nil {
			return nil, err
		}
		s.loads[checkpoint] = l
	}
	return s.loads[checkpoint], nil
}

func (s *appendSink) Commit(ctx context.Context, _ [][]byte) error {
	s.last++
	return s.commitLast(ctx)
}

// The names of the files of a checkpoint in the journal.
const receiptName, rowsPrefix = "receipt", "rows-"

func (s *appendSink) pathOf(checkpoint int64, name string) string {
	return filepath.Join(s.journal.Folder, fmt.Sprintf("%012d-%s", checkpoint, name))
}

func (s *appendSink) commitLast(ctx context.Context) (err error) {
	s.mutex.Lock()
	l := s.loads[s.last]
	delete(s.loads, s.last)
	s.mutex.Unlock()
	if l == nil {
		return nil
	}
	var receipt string
	if s.receipts != nil {
		receipt, err = s.receipts.prepare(ctx, l.conn, l.name)
	}
	if err == nil && s.journal != nil {
		err = vfs.WriteFile(s.journal.Files, s.pathOf(s.last, receiptName), vfs.Private, []byte(receipt))
	}
	if err == nil {
		s.tellWitness()
		_, err = l.conn.ExecContext(ctx, l.commit)
	}
	if err != nil {
		disconnect(l.conn)
		return s.failure(err)
	}
	if err := l.conn.Close(); err != nil || s.journal == nil {
		return s.failure(err)
	}
	return s.tidy()
}

// tidy follows a commit. It leaves the receipt, which shows that no rows are missing, and the rows of later checkpoints.
func (s *appendSink) tidy() error {
	stale, err := s.journal.list(func(checkpoint int64, name string) bool {
		return checkpoint < s.last || checkpoint == s.last && name != receiptName
	})
	if err == nil {
		err = s.journal.Files.Remove(stale...)
	}
	return connector.Failure(s.definition, err)
}

func (s *appendSink) Open(ctx context.Context, parallelism int, restored [][]byte) ([]connector.Writer, error) {
	if err := s.connect(ctx); err != nil {
		return nil, s.failure(err)
	}
	if s.journal != nil {
		s.last = s.journal.Checkpoint
		if err := s.askWitness(ctx, restored); err != nil {
			return nil, err
		}
		if err := s.chooseReceipts(ctx); err != nil {
			return nil, s.failure(err)
		}
		if err := s.recover(ctx, restored); err != nil {
			return nil, connector.Failure(s.definition, err)
		}
	}
	writers := make([]connector.Writer, parallelism)
	for i := range writers {
		w := &appendWriter{writer: writer{sink: s.sink, nextCheckpoint: s.last + 1}, to: s}
		w.pass, writers[i] = w.insert, w
	}
	return writers, nil
}

// countRows returns the rows that were prepared, and how many writers had any.
func countRows(prepared [][]byte) (rows int64, writers int) {
	for _, data := range prepared {
		if count, err := strconv.ParseInt(string(data), 10, 64); err == nil {
			rows, writers = rows+count, writers+1
		}
	}
	return rows, writers
}

// Appends implements connector.Appender.
func (*appendSink) Appends() bool { return true }

// StillHolds can only count the rows.
func (s *appendSink) StillHolds(ctx context.Context, prepared [][]byte) (bool, error) {
	defer s.Close()
	if err := s.open(ctx, nil); err != nil {
		return false, s.failure(err)
	}
	rows, _ := countRows(prepared)
	holds, err := s.holdsAtLeast(ctx, rows)
	return holds, s.failure(err)
}

func (s *appendSink) holdsAtLeast(ctx context.Context, rows int64) (bool, error) {
	var found int64
	err := s.pool.QueryRowContext(ctx, fmt.Sprintf("SELECT COUNT(*) FROM (SELECT 1 AS one FROM %s LIMIT %d) AS kept", s.name, rows)).Scan(&found)
	return found == rows, err
}

func (s *appendSink) disconnectAll() {
	for _, l := range s.loads {
		disconnect(l.conn)
	}
	clear(s.loads)
}

func (s *appendSink) Close() error {
	s.disconnectAll()
	return s.sink.Close()
}

type appendWriter struct {
	writer
	to *appendSink
	// rows counts those since the last barrier.
	rows int64
}

func (w *appendWriter) insert(ctx context.Context, set changeSet) error {
	w.rows += int64(len(set.Written))
	if err := w.to.insert(ctx, w.nextCheckpoint, set); err != nil || w.journal == nil {
		return err
	}
	return w.postpone(ctx, set)
}

// Flush has nothing to do, since no row is seen before its commit.
func (*appendWriter) Flush(context.Context) error { return nil }

func (w *appendWriter) Prepare(ctx context.Context, barrier connector.Barrier) (prepared []byte, _ error) {
	if err := w.empty(ctx); err != nil {
		return nil, err
	}
	if w.postponed.file != nil {
		path := w.to.pathOf(w.nextCheckpoint, fmt.Sprint(rowsPrefix, w.journal.files.Add(1)))
		err := w.journal.Files.Put(path, vfs.Private, func(to io.Writer) error {
			_, err := io.Copy(to, w.postponed.content())
			return err
		})
		if err = errors.Join(err, w.postponed.discard()); err != nil {
			return nil, connector.Failure(w.definition, err)
		}
	}
	// A savepoint is made after the commit, and so need hold nothing that would tie a job to this sink.
	if w.rows > 0 && !barrier.Stopping {
		prepared = strconv.AppendInt(nil, w.rows, 10)
	}
	w.rows = 0
	w.nextCheckpoint++
	return prepared, nil
}
