package function

import (
	"iter"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// Aggregator is the kernel of one call of a built-in aggregate. It belongs to one task, so it may keep
// scratch space. All that it knows of a group is in its Storage.
type Aggregator interface {
	// Update adds a row of the arguments where sign is 1, and takes it back where sign is -1.
	Update(group Group, args []*vec.Vector, row int, sign int64)
	// Result writes the group's value into an unwritten row of out.
	Result(group Group, out *vec.Vector, row int)
}

// Group is the rows that share a key.
type Group struct {
	Key uint32
	// Words starts with those that the call asked for. They are zeros in a new group.
	Words []int64
}

// Storage is the runner's state, from which a kernel asks for what it keeps for each group. The runner
// checkpoints all of that, and merges it when it adds one group to another.
type Storage interface {
	// Words asks for the first words of a Group, so it comes before any other request.
	Words(count int, merge func(words, other []int64))
	// Pick keeps one value of its first argument, and is NULL before there is one. It takes nothing back.
	Pick(t types.Type, choice Choice) Aggregator
	Bag(element types.Type) Bag
	// Heap is for values of the first argument.
	Heap(element types.Type, descending bool) Heap
	// Sequence keeps all the arguments of the call.
	Sequence() Sequence
	// Fail fails the job, once the rows in hand are done.
	Fail(err error)
}

// Choice says which value a Pick keeps.
type Choice uint8

// The choices.
const (
	PickFirst Choice = iota
	PickLast
	PickLeast
	PickGreatest
)

// Entry is a place in Counts or a Sequence, and is valid until that changes. The zero Entry is none.
type Entry uint32

// Counts keeps distinct values, with a count for each.
type Counts interface {
	// Add adds a value so many times, or takes it back where the count is negative.
	Add(group Group, values *vec.Vector, row int, count int64)
	// All also yields the values that were taken back more often than they were added.
	All(group Group) iter.Seq2[Entry, int64]
	// Read writes a value into an unwritten row.
	Read(entry Entry, out *vec.Vector, row int)
}

// Bag keeps its values in ascending order.
type Bag interface {
	Counts
	First(group Group) (first Entry, count int64)
	Next(entry Entry) (next Entry, count int64)
	// Seek returns the value at a position, which counts from 1, and how many lie before the first that equals it.
	Seek(group Group, position int64) (entry Entry, before, count int64)
}

// Heap knows only which of its values comes first, and is quicker than a Bag to change.
type Heap interface {
	Counts
	// ReadFirst writes that value, or NULL, into an unwritten row.
	ReadFirst(group Group, out *vec.Vector, row int)
}

// Sequence keeps rows in the order of their arrival. A retraction removes the oldest that is equal.
type Sequence interface {
	Update(group Group, args []*vec.Vector, row int, sign int64)
	Len(group Group) int
	First(group Group) Entry
	Last(group Group) Entry
	Next(entry Entry) Entry
	// Read writes the first argument into an unwritten row.
	Read(entry Entry, out *vec.Vector, row int)
	// Texts returns arguments that are all text, with nil for a NULL. They are valid until the next call.
	Texts(entry Entry) [][]byte
}

// readsAs reports whether stored values of one type can be read into a vector of another.
func readsAs(stored, read types.Type) bool {
	return stored.Kind == types.KindNull || vec.LayoutOf(read) == vec.LayoutOf(stored) &&
		slices.EqualFunc(stored.Fields, read.Fields, func(a, b types.Field) bool { return readsAs(a.Type, b.Type) })
}

// isAllText reports whether the arguments and the result of a call are strings.
func (c AggregateCall) isAllText() bool {
	return c.Result.IsText() && !slices.ContainsFunc(c.Arguments, func(t types.Type) bool { return !readsAs(t, types.String) })
}
