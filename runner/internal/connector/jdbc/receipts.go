package jdbc

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/vfs"
)

// receipts are how a database tells afterwards whether a transaction was committed.
type receipts interface {
	// transactionStatements returns those that begin, commit and roll back a transaction with a name.
	transactionStatements(name string) (begin, commit, rollback string)
	// prepare precedes the commit.
	prepare(ctx context.Context, conn *sql.Conn, name string) (receipt string, _ error)
	// settle learns what has become of a transaction after its prepare.
	settle(ctx context.Context, conn *sql.Conn, receipt string) (outcome, error)
	// abandon ends a transaction that may have been prepared, and whose receipt was not kept.
	abandon(ctx context.Context, conn *sql.Conn, name string) error
}

type outcome uint8

const (
	unknownOutcome outcome = iota
	wasCommitted
	wasRolledBack
)

var errStillOpen = connector.Passing(errors.New("the transaction of an earlier run is still open"))

// chooseReceipts tries them, since other databases speak these protocols too.
func (s *appendSink) chooseReceipts(ctx context.Context) error {
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer disconnect(conn)
	name := s.transactionName(-1)
	begin, _, rollback := s.transactionStatements(name)
	if err = s.abandon(ctx, conn, name); err == nil {
		_, err = conn.ExecContext(ctx, begin)
	}
	if err == nil {
		_, err = s.prepare(ctx, conn, name)
	}
	if err == nil {
		s.receipts = s.dialect
		_, _ = conn.ExecContext(ctx, rollback) // An empty transaction may be over already.
	} else if s.isPassing(err) {
		return err
	}
	return nil
}

// recover commits the rows of the latest checkpoint, unless that was done, and discards those after it.
func (s *appendSink) recover(ctx context.Context, restored [][]byte) error {
	files := s.journal.Files
	if err := files.MakeFolder(s.journal.Folder, vfs.Private); err != nil {
		return err
	}
	later, err := s.journal.list(func(checkpoint int64, _ string) bool { return checkpoint > s.last })
	if err == nil {
		err = files.Remove(later...)
	}
	if err != nil {
		return err
	}
	paths, err := s.journal.list(func(checkpoint int64, name string) bool {
		return checkpoint == s.last && strings.HasPrefix(name, rowsPrefix)
	})
	if err != nil {
		return err
	}
	receipt, err := vfs.ReadFile(files, s.pathOf(s.last, receiptName))
	if vfs.IgnoreMissing(err) != nil {
		return err
	}
	hasReceipt := err == nil
	if _, writers := countRows(restored); !hasReceipt && !s.spec.Committed && len(paths) < writers {
		if err := s.env.Refuse(s.definition, "output-missing", "rows of the checkpoint were not yet committed, and are not in "+vfs.Location(s.journal.Folder),
			"resume in the folder that holds the checkpoint", "goes on without those rows"); err != nil {
			return err
		}
	}
	if len(paths) == 0 {
		return nil
	}
	switch found, err := s.outcomeOfLast(ctx, string(receipt), hasReceipt); {
	case err != nil:
		return s.failure(err)
	case found == wasCommitted:
		return s.tidy()
	case found == unknownOutcome:
		if err := s.env.Refuse(s.definition, codeChanged, "the job ended during a commit, and the database cannot tell whether that happened",
			"if the table has the rows of that commit, remove "+vfs.Location(strings.Join(paths, " and ")), "writes those rows again"); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if err := s.insertAgain(ctx, path); connector.IsPassing(err) || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		} else if err != nil {
			return s.giveUpLast(err)
		}
	}
	return s.commitLast(ctx)
}

// giveUpLast follows a refusal of rows that the table once took.
func (s *appendSink) giveUpLast(cause error) error {
	s.disconnectAll()
	if err := s.env.Refuse(s.definition, codeChanged, "the rows of the checkpoint cannot be committed: "+s.causeOf(cause),
		"remove that cause and run the job again", "goes on without those rows"); err != nil {
		return err
	}
	return s.tidy()
}

func (s *appendSink) outcomeOfLast(ctx context.Context, receipt string, hasReceipt bool) (outcome, error) {
	if s.receipts == nil && !hasReceipt {
		return wasRolledBack, nil
	} else if s.receipts == nil || hasReceipt && receipt == "" {
		return unknownOutcome, nil
	}
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return unknownOutcome, err
	}
	defer disconnect(conn)
	if hasReceipt {
		return s.receipts.settle(ctx, conn, receipt)
	}
	return wasRolledBack, s.receipts.abandon(ctx, conn, s.transactionName(s.last))
}

func (s *appendSink) insertAgain(ctx context.Context, path string) error {
	file, err := s.journal.Files.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return eachSet(io.NewSectionReader(file, 0, math.MaxInt64), func(set changeSet) error { return s.insert(ctx, s.last, set) })
}
