// Package aggregate keeps the accumulators of groups for the kernels of aggregate functions, and has the
// operators that run a streaming GROUP BY on them. Windows, OVER and batch mode use the same accumulators.
package aggregate

import (
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// Spec is the calls of one aggregate. Tables whose specs differ at most in their filters can merge
// each other's groups.
type Spec struct {
	Calls []relplan.AggCall
	// Input is the row that the calls read.
	Input types.Schema
	// Retracts says that rows may be taken back.
	Retracts bool
	// Slides says that they are taken back in the order in which they came. Such groups cannot be merged.
	Slides bool
	// CallRetracts is false for a MIN or MAX that no retraction can change. Nil leaves that to Retracts.
	CallRetracts []bool
	// TTL is how long a DISTINCT call remembers a value. 0 is for ever.
	TTL time.Duration
	// Env is for functions written in Go.
	Env *function.Env
}

// Table keeps the accumulators of a Spec for each key of a table of keys.
//
// A group is one record of words: its number of rows, and then each call's own. A call whose
// accumulator grows keeps the rest in states beside the record.
//
// A function that fails does not interrupt a loop over rows: ask Err after it.
type Table struct {
	record *state.Record
	calls  []*call
	// direct are the calls that each row updates, and distinct feed the others.
	direct   []*call
	distinct []*distinctSet
	// containers and held are those of the direct calls.
	containers []container
	held       []*heldAggregate
	states     []clearer
	// empty is the record of a group that has had no row.
	empty     []int64
	mergeable bool
	err       error

	results  []*vec.Vector
	other    []int64
	contents []byte
}

type clearer interface{ Clear(key state.Key) }

// rowCount is the word of a record that counts its rows.
const rowCount = 0

// NewTable declares the accumulators as states of keys, under names that start with name.
func NewTable(keys *state.Keys, name string, spec Spec) (*Table, error) {
	t := &Table{mergeable: true}
	b := builder{table: t, keys: keys, name: name, spec: spec, words: rowCount + 1}
	var names []string
	var stored []types.Type
	for i, definition := range spec.Calls {
		c, err := b.call(i)
		if err != nil {
			return nil, err
		}
		t.calls, t.results = append(t.calls, c), append(t.results, vec.New(definition.Result))
		names = append(names, c.signature)
		stored = append(append(stored, spec.Input.Select(definition.Args).Types()...), definition.Result)
	}
	b.declareDistinctSets()
	// The name holds the functions, so that the sum in a checkpoint is never restored as a maximum.
	t.record = keys.Record(state.Spec{Name: name + "(" + strings.Join(names, ", ") + ")", Types: stored, Words: b.words})
	t.empty, t.other = make([]int64, b.words), make([]int64, b.words)
	return t, nil
}

// Bind says which columns the rows of later updates lie in.
func (t *Table) Bind(columns []*vec.Vector) {
	for _, c := range t.calls {
		for i, ordinal := range c.ordinals {
			c.args[i] = columns[ordinal]
		}
		if c.filterOrdinal != relplan.NoFilter {
			c.filter = columns[c.filterOrdinal]
		}
		if c.heap != nil {
			c.heap.prepared = nil
		}
	}
}

// Prepare does together what it can of the updates of these rows, each into the group beside it.
// UpdatePrepared must follow for every row that adds, in order.
func (t *Table) Prepare(keys []state.Key, rows []int32) {
	for _, set := range t.distinct {
		set.prepare(keys, rows)
	}
	for _, c := range t.direct {
		if c.heap != nil {
			c.heap.prepare(keys, c.args[0], rows)
		}
	}
}

// prefetchResults prepares for reading the values that some groups keep in order.
func (t *Table) prefetchResults(keys []state.Key) {
	const depth = 16
	for _, part := range t.containers {
		switch part := part.(type) {
		case *bag:
			part.counts.PrefetchFirst(keys, depth)
		case *sequence:
			part.byArrival.PrefetchFirst(keys, depth)
		}
	}
}

// UpdatePrepared is Update for the i-th of the prepared rows.
func (t *Table) UpdatePrepared(i int, key state.Key, row int, kind types.RowKind) {
	words, sign := t.updateDirect(key, row, kind)
	for _, set := range t.distinct {
		set.updatePrepared(i, key, words, row, sign)
	}
}

// Update adds a row to a group or retracts it, as its kind says.
func (t *Table) Update(key state.Key, row int, kind types.RowKind) {
	words, sign := t.updateDirect(key, row, kind)
	for _, set := range t.distinct {
		set.update(key, words, row, sign)
	}
}

func (t *Table) updateDirect(key state.Key, row int, kind types.RowKind) (words []int64, sign int64) {
	if sign = 1; !kind.Adds() {
		sign = -1
	}
	words, _ = t.record.Edit(key)
	words[rowCount] += sign
	for _, c := range t.direct {
		if taken := c.takes(row); c.kernel == nil {
			words[c.offset] += sign * taken
		} else if taken != 0 {
			c.kernel.Update(c.group(key, words), c.args, row, sign)
		}
	}
	return words, sign
}

// Has reports whether a group exists. It does from its first update or merge until it is cleared.
func (t *Table) Has(key state.Key) bool { return t.record.Get(key) != nil }

// Rows returns how many rows a group has had, less those that were retracted.
func (t *Table) Rows(key state.Key) int64 { return t.words(key)[rowCount] }

func (t *Table) words(key state.Key) []int64 {
	if words := t.record.Get(key); words != nil {
		return words
	}
	return t.empty
}

// Results writes the result of each call into an unwritten row of the first columns.
func (t *Table) Results(key state.Key, columns []*vec.Vector, row int) {
	words := t.words(key)
	columns = columns[:len(t.calls)]
	for i, c := range t.calls {
		if c.kernel == nil {
			columns[i].Ints[row] = words[c.offset]
		} else {
			c.kernel.Result(c.group(key, words), columns[i], row)
		}
	}
}

// AppendResults encodes the results as state.AppendRow does.
func (t *Table) AppendResults(dst []byte, key state.Key) []byte {
	for _, column := range t.results {
		column.Reset(1)
	}
	t.Results(key, t.results, 0)
	return state.AppendRow(dst, t.results, 0)
}

// Clear removes a group.
func (t *Table) Clear(key state.Key) {
	t.record.Clear(key)
	for _, s := range t.states {
		s.Clear(key)
	}
}

// Mergeable reports whether groups can be merged. Only those that slide, and a function written in Go, may lack that.
func (t *Table) Mergeable() bool { return t.mergeable }

// Compact reports whether groups can be merged, and stay small however many rows they have. Those of a function
// written in Go are taken to.
func (t *Table) Compact() bool {
	return t.mergeable && !slices.ContainsFunc(t.states, func(s clearer) bool {
		switch s.(type) {
		case *state.Value, *state.Objects[function.Held]:
			return false
		}
		return true
	})
}

// Merge adds the rows of another group, of this table or of one like it, after a group's own.
func (t *Table) Merge(key state.Key, from *Table, fromKey state.Key) {
	t.contents = from.appendContainers(t.contents[:0], fromKey)
	words, _ := t.mergeDirect(key, from.words(fromKey), t.contents)
	for i, h := range t.held {
		h.mergeFrom(key, from.held[i], fromKey)
	}
	for i, set := range t.distinct {
		set.mergeFrom(key, words, from.distinct[i], fromKey)
	}
}

// AppendPartial encodes a group for MergePartial.
func (t *Table) AppendPartial(dst []byte, key state.Key) []byte {
	for _, word := range t.words(key) {
		dst = state.AppendInt(dst, word)
	}
	dst = t.appendContainers(dst, key)
	for _, h := range t.held {
		dst = h.appendPartial(dst, key)
	}
	for _, set := range t.distinct {
		dst = set.appendValues(dst, key)
	}
	return dst
}

// MergePartial is Merge for a group that AppendPartial encoded.
func (t *Table) MergePartial(key state.Key, partial []byte) {
	for i := range t.other {
		t.other[i], partial = state.DecodeInt(partial)
	}
	words, partial := t.mergeDirect(key, t.other, partial)
	for _, h := range t.held {
		partial = h.mergePartial(key, partial)
	}
	for _, set := range t.distinct {
		partial = set.merge(key, words, partial)
	}
}

func (t *Table) appendContainers(dst []byte, key state.Key) []byte {
	for _, part := range t.containers {
		dst = part.appendContents(dst, key)
	}
	return dst
}

func (t *Table) mergeDirect(key state.Key, other []int64, contents []byte) (words []int64, rest []byte) {
	words, _ = t.record.Edit(key)
	words[rowCount] += other[rowCount]
	for _, c := range t.direct {
		if c.kernel == nil {
			words[c.offset] += other[c.offset]
		} else if c.mergeWords != nil {
			c.mergeWords(words[c.offset:], other[c.offset:])
		}
		for _, part := range c.containers {
			contents = part.merge(key, words[c.offset:], other[c.offset:], contents)
		}
	}
	return words, contents
}

// Err returns the first failure of a function, such as a duplicate key in JSON_OBJECTAGG.
func (t *Table) Err() error { return t.err }

// Fail notes a failure for Err, unless there has been one.
func (t *Table) Fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// countsRows reports whether a call is a plain COUNT(*), so that every row changes the results.
func (t *Table) countsRows() bool {
	return slices.ContainsFunc(t.calls, func(c *call) bool {
		return c.kernel == nil && len(c.args) == 0 && c.filterOrdinal == relplan.NoFilter
	})
}
