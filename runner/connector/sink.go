package connector

import (
	"context"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/vfs"
)

// SinkSpec says what to write to a table. Batches hold the table's physical columns, partition
// keys included, and then one column for each of Abilities.MetadataKeys.
type SinkSpec struct {
	Env
	// Table has its options resolved, secrets included.
	Table     *relplan.Table
	Abilities relplan.SinkAbilities
	// Changelog holds the row kinds that arrive.
	Changelog types.ChangelogMode
	// Identity is the same for this sink in every run that shares a checkpoint folder, even one
	// that finds no checkpoint there, and differs from any other sink's. It is a short run of
	// letters, digits and hyphens. A sink finds its own uncommitted leftovers by it.
	Identity string
	// Committed says that what Open is to restore is known to have been committed once already.
	Committed bool
	// Bounded says that the job's input ends.
	Bounded bool
	// Interval is the time between barriers, where Checkpointing is set.
	Interval time.Duration
	// Journal is nil unless the job keeps checkpoints.
	Journal *Journal
}

// Journal is a place beside the checkpoints where a sink can note what it does between two of them.
type Journal struct {
	Files vfs.FS
	// Folder is the sink's own in every run, and need not exist.
	Folder string
	// Checkpoint is the number of the latest checkpoint as the sink opens. Each barrier belongs to the next.
	Checkpoint int64
	// Witness, unless empty, is a path in Env.Files outside the checkpoint folder. A sink whose table cannot tell
	// how far it has been written notes that there.
	Witness string
}

// ResumesInFolder reports whether what Open is to restore is the latest checkpoint of the job's own folder, and
// not a savepoint that the user has chosen.
func (s SinkSpec) ResumesInFolder(restored [][]byte) bool {
	return restored != nil && s.Journal != nil && s.Journal.Checkpoint > 0
}

// RefuseOldCheckpoint is for a table that has output of a later checkpoint than the one that the job resumes from.
func (s SinkSpec) RefuseOldCheckpoint(evidence string) error {
	return s.Refuse(s.Table, "checkpoint-outdated", "the checkpoint folder is an old copy: "+evidence,
		"put back the newest copy of the folder, or start afresh with an empty --checkpoint-dir and an empty output",
		"writes the rows since this checkpoint again")
}

// Sink is a table to write to, in two phases. At a barrier each writer prepares; once the
// checkpoint that holds the results is durable, the sink commits them. Every job ends with one
// last barrier, whether it keeps checkpoints or not.
type Sink interface {
	// External reports whether rows outlive the process, so that an endless job should keep checkpoints.
	External() bool
	// Open returns one writer a subtask. restored holds what every writer prepared for the checkpoint
	// that the job resumes from, and is nil on a fresh start. Open commits that again, and discards
	// whatever was written after it.
	Open(ctx context.Context, parallelism int, restored [][]byte) ([]Writer, error)
	// Commit publishes what all the writers prepared for one checkpoint. It runs beside the writers.
	// Every checkpoint is committed, in order, before the next one's barrier is sent.
	Commit(ctx context.Context, prepared [][]byte) error
	// Close is called last, after the writers' Close, also where Open failed.
	Close() error
}

// Rewriter is a Sink that may find rows of its checkpoint discarded by its system. It writes them again,
// and they are prepared at its first barrier, which even a job that has finished then sends.
type Rewriter interface {
	// Rewrites reports, after Open, whether there are such rows.
	Rewrites() bool
}

// Appender is a Sink whose rows another run of its job may add once more. A script that goes on after a failure
// or a stop passes over a finished job with such a sink, as long as the table holds its rows.
type Appender interface {
	// Appends is false where the rows replace those of an earlier run.
	Appends() bool
	// StillHolds is called in place of Open and Close, with what the writers prepared at a job's only barrier.
	StillHolds(ctx context.Context, prepared [][]byte) (bool, error)
}

// Writer is one subtask's share of a sink.
type Writer interface {
	// Write takes the rows that batch.Rows lists, and its watermarks.
	Write(ctx context.Context, batch *Batch) error
	// Flush says that input has paused: rows that need no commit should go out now.
	Flush(ctx context.Context) error
	// Prepare makes all rows so far ready to commit, and returns what Commit needs to do so.
	Prepare(ctx context.Context, barrier Barrier) ([]byte, error)
	// Close discards rows that were not prepared, and keeps those that were.
	Close() error
}

// Barrier is a point in a sink's input up to which rows are committed together.
type Barrier struct {
	// EndOfInput says that the writer has had all its rows. A stop with a savepoint is not that.
	// Later barriers of the job reach a finished writer too, each with EndOfInput.
	EndOfInput bool
	// Stopping says that the job stops after this barrier, to go on from a savepoint some other time.
	Stopping bool
}

// Immediate is the commit side of a Sink whose writers publish rows by themselves.
type Immediate struct{}

// Commit does nothing.
func (Immediate) Commit(context.Context, [][]byte) error { return nil }

// Close does nothing.
func (Immediate) Close() error { return nil }

// Discard is a Sink, and its own Writer, that takes every row and keeps none.
type Discard struct{ Immediate }

// External returns false.
func (Discard) External() bool { return false }

// Open returns the sink itself for each subtask.
func (d Discard) Open(_ context.Context, parallelism int, _ [][]byte) ([]Writer, error) {
	return slices.Repeat([]Writer{d}, parallelism), nil
}

// Write does nothing.
func (Discard) Write(context.Context, *Batch) error { return nil }

// Flush does nothing.
func (Discard) Flush(context.Context) error { return nil }

// Prepare has nothing to commit.
func (Discard) Prepare(context.Context, Barrier) ([]byte, error) { return nil, nil }
