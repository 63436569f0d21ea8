package connector

import (
	"context"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/format"
)

// SourceSpec says what to read from a table.
//
// A source applies projection, metadata and partition abilities. It may use a filter or a limit to
// read less. The plan checks both again, but for the filters that a jdbc table takes over. A watermark
// ability is the runner's to apply.
type SourceSpec struct {
	Env
	// Table has its options resolved, secrets included.
	Table     *relplan.Table
	Abilities []relplan.SourceAbility
	// Needs has an entry for each produced column. Nil means that all of every column is read.
	Needs []Need
	// AnyOrder says that the job's result is the same for any order of rows, so that a source may
	// cut one file into several splits.
	AnyOrder bool
	// KeepsLastRows says that the job keeps each primary key's last row, so that a retraction needs only its key.
	KeepsLastRows bool
	// Wanted holds, by the ordinal of a produced column, the values that the joins of a batch job can match.
	// They are complete before the first Read. A source may leave out the partitions with other values.
	Wanted map[int][]ValueSet
}

// ValueSet is a set that another part of the job fills.
type ValueSet interface {
	// Complete is closed once MayHold can be called.
	Complete() <-chan struct{}
	MayHold(v *Vector, row int) bool
}

// Need says how much of a column a job reads. A source may leave the rest NULL.
type Need = format.Need

// Column is a column that a source produces.
type Column struct {
	types.Field
	Need Need
	// Path leads from the table's physical columns to this one. It is nil for metadata.
	Path []int
	// MetadataKey is set for metadata.
	MetadataKey string
}

// Columns returns the columns of the source's batches, after its abilities.
func (s SourceSpec) Columns() []Column {
	var columns []Column
	for i, field := range s.Table.Schema(relplan.Column.IsPhysical) {
		columns = append(columns, Column{Field: field, Path: []int{i}})
	}
	for _, ability := range s.Abilities {
		switch ability := ability.(type) {
		case *relplan.ProjectPushDown:
			columns = nil
			for i, path := range ability.Paths {
				columns = append(columns, Column{Field: ability.Produced[i], Path: path})
			}
		case *relplan.ReadingMetadata:
			columns = slices.DeleteFunc(columns, func(c Column) bool { return c.Path == nil })
			first := len(ability.Produced) - len(ability.Keys)
			for i, key := range ability.Keys {
				columns = append(columns, Column{Field: ability.Produced[first+i], MetadataKey: key})
			}
		}
	}
	for i := range min(len(columns), len(s.Needs)) {
		columns[i].Need = s.Needs[i]
	}
	return columns
}

// Ability returns the source's last ability of the type A, or nil.
func Ability[A relplan.SourceAbility](s SourceSpec) (found A) {
	for _, ability := range s.Abilities {
		if match, ok := ability.(A); ok {
			found = match
		}
	}
	return found
}

// Source is a table to scan.
type Source interface {
	// Bounded reports whether the readers come to an end.
	Bounded() bool
	// Open returns one reader a subtask. restored holds the snapshot of every reader in one
	// checkpoint, finished ones too, whatever their number was. It is nil on a fresh start.
	Open(ctx context.Context, parallelism int, restored [][]byte) ([]Reader, error)
}

// Reader is one subtask's share of a source.
type Reader interface {
	// Read returns what comes next. It does not wait for input that has not arrived.
	Read(ctx context.Context) (Input, error)
	// Snapshot returns the position after the last batch that Read returned. It works after the end too.
	Snapshot() ([]byte, error)
	Close() error
}

// Input is the result of a Read: rows, a pause or the end. With none of them, read again.
type Input struct {
	// Splits, where it is not nil, names all the splits that the reader has open from here on. With
	// a watermark ability, each of them holds back the watermark. Other sources need not set it.
	Splits []string
	// Batch holds rows of one split, and no watermarks. It is valid until the next Read.
	Batch *Batch
	Split string
	// Paused, where it is not nil, says that no input is at hand. Flush, wait until this channel
	// yields or other work comes up, and read again.
	Paused <-chan struct{}
	// End says that no more rows will come.
	End bool
}

// BacklogReader is a Reader with several splits open at once, of which it can tell how far each is read.
// The runner uses that to keep the splits' watermarks close, and never takes a split with a backlog for idle.
type BacklogReader interface {
	// HasBacklog reports whether a split has rows that Read has not returned. It does not wait, and where it
	// cannot tell yet, it returns true.
	HasBacklog(split string) bool
	// Hold has Read pass over a split, or with false read it again.
	Hold(split string, held bool)
}

// PauseFor returns the Input of a reader that has nothing until some time has passed.
func PauseFor(delay time.Duration) Input {
	over := make(chan struct{})
	time.AfterFunc(delay, func() { close(over) })
	return Input{Paused: over}
}

// CheckpointListener is a Source that tells its system how far it has read.
type CheckpointListener interface {
	// Checkpointed gets the readers' snapshots once they are durable. It runs beside the readers.
	Checkpointed(ctx context.Context, snapshots [][]byte)
}

// Comparer is a bounded Source that can tell whether its input is what a job that has finished read.
type Comparer interface {
	// Changed gets the last snapshots of that job's readers. It is called in the place of Open, or before it.
	Changed(snapshots [][]byte) (changed, known bool, err error)
}

// LookupSpec says how to look rows up in a table.
type LookupSpec struct {
	SourceSpec
	// Keys are the ordinals of the key columns among the produced ones.
	Keys []int
}

// Lookup finds rows by key. Subtasks call it at once. It connects on first use.
type Lookup interface {
	// Find appends to found the rows whose key columns equal keys at row. There is one vector a key,
	// of that column's type. A NULL key matches nothing.
	Find(ctx context.Context, keys []*Vector, row int, found *Batch) error
	Close() error
}

// BatchLookup is a Lookup that is quicker for many rows at once.
type BatchLookup interface {
	// FindAll is Find for each of the rows in turn. It returns the row that asked for each that it appended.
	FindAll(ctx context.Context, keys []*Vector, rows []int32, found *Batch) (askers []int32, err error)
}
