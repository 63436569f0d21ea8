package function

import "github.com/fsqlc/fsqlc/catalog/vec"

// Accumulator runs one call of an aggregate function that is written in Go. It belongs to one task.
//
// What it knows of a group is a string of bytes that the runner keeps, so checkpoints need nothing of
// it. That state is empty before the first row. A method may change the state that it is given and
// return it, but must not keep it. An error fails the job.
type Accumulator interface {
	// Accumulate adds one row of the arguments, which may be NULL.
	Accumulate(state []byte, args []*vec.Vector, row int) ([]byte, error)
	// Result writes the group's value into an unwritten row of out, and leaves the state as it is.
	Result(state []byte, out *vec.Vector, row int) error
}

// Retractor is an Accumulator that can take a row back. Updating inputs and sliding OVER frames need one.
type Retractor interface {
	Retract(state []byte, args []*vec.Vector, row int) ([]byte, error)
}

// Merger is an Accumulator that can add one group to another. Hopping, cumulating and session windows
// need one, and so does an aggregate in two phases.
type Merger interface {
	Merge(state, other []byte) ([]byte, error)
}

// Storer is an Accumulator whose state has a quicker form in memory than on disk. Its methods take either form.
type Storer interface {
	// Stored returns the form for a checkpoint.
	Stored(state []byte) ([]byte, error)
}

// Holder is an Accumulator whose groups may grow, so that it would be slow to decode one for each row.
type Holder interface {
	// Holds asks the runner to keep each group as a Held, and to call no method of the Accumulator.
	Holds() bool
	// Hold decodes a state.
	Hold(state []byte) (Held, error)
	// Copy returns a group that shares nothing with another, which may be of another task's call.
	Copy(group Held) (Held, error)
}

// Held is a group of a Holder.
type Held interface {
	// Update adds a row for the sign 1, and takes it back for -1, if the Holder is a Retractor.
	Update(args []*vec.Vector, row int, sign int64) error
	// Merge adds another group and leaves that as it is, if the Holder is a Merger.
	Merge(other Held) error
	Result(out *vec.Vector, row int) error
	// State returns the bytes for Hold, of which there is at least one.
	State() ([]byte, error)
	// Size returns about how many bytes of memory the group takes.
	Size() int64
}
