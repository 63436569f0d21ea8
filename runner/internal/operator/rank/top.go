// Package rank holds the operators that keep the first rows of an order: Top-N, LIMIT and deduplication.
package rank

import (
	"bytes"
	"math"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// top keeps the first rows of each partition up to date, with the changelog that Flink gives.
type top struct {
	*execnode.Rank
	out   *operator.Output
	width int
	// byPlace is UpdatesPlaces.
	byPlace bool

	partitions *state.Keys
	// rows are in rank order, ties by arrival. Only the Retract strategy keeps any past the last rank.
	// Under UpdateFast, a row's unique key follows it, at the offset in its word.
	rows *state.Ranking
	// finder finds a row by its unique key under UpdateFast, and else by all of it.
	finder *state.Finder
	// ends holds a partition's last rank where that comes from a column. Its first row decides.
	ends *state.Record

	// The partition and last rank of the row in hand.
	key state.Key
	end int64

	sortKey, encoded []byte
	// inHand is the batch, under the Retract strategy.
	inHand state.EncodedRows
}

// NewTop returns a Top-N, which also serves LIMIT with and without ORDER BY.
func NewTop(ctx *operator.Context, node *execnode.Node, rank *execnode.Rank) (operator.Operator, error) {
	if err := requireRowNumber(rank.Function); err != nil {
		return nil, err
	}
	in := ctx.Inputs[0]
	t := &top{Rank: rank, out: ctx.Out, width: len(in), end: rank.Range.End}
	t.byPlace = rank.UpdatesPlaces()
	t.partitions = ctx.State.Keys(state.Spec{Name: "partitions", Types: in.Select(rank.PartitionKeys).Types(), TTL: node.TTL(0)})
	spec := state.Spec{Name: "rows", Types: in.Types()}
	var beforeIdentity []*vec.Vector
	if rank.Strategy.Kind == execnode.UpdateFast {
		spec.Words, beforeIdentity = 1, vec.NewBatch(spec.Types).Columns
	}
	depth := int64(math.MaxInt32)
	if rank.Strategy.Kind == execnode.Retract && rank.Range.EndColumn < 0 {
		depth = min(rank.Range.End, depth) + 1
	}
	t.rows = t.partitions.Ranking(spec, depth)
	t.finder = t.rows.Finder(func(value []byte) []byte { return state.SkipRow(value, beforeIdentity) })
	if rank.Range.EndColumn >= 0 {
		t.ends = t.partitions.Record(state.Spec{Name: "last-rank", Words: 1})
	}
	return t, nil
}

func requireRowNumber(function string) error {
	if function != "ROW_NUMBER" {
		return source.Unsupportedf(source.Span{}, "a streaming Top-N by %s, and neither does Flink", function)
	}
	return nil
}

func (t *top) isTopOne() bool { return t.Range.End == 1 && t.Strategy.Kind != execnode.Retract }

func (t *top) Process(_ int, batch *vec.Batch) error {
	keys := t.partitions.Resolve(batch, t.PartitionKeys)
	if t.Strategy.Kind == execnode.Retract {
		t.processChanges(batch, keys)
		return nil
	}
	for i, key := range keys {
		row := int(batch.Rows[i])
		t.take(key, batch, row)
		switch t.encodeSortKey(batch, row); {
		case t.Strategy.Kind == execnode.UpdateFast:
			t.upsert(batch, row)
		case !batch.Kinds[row].Adds():
			t.retract(batch, row, t.encode(batch, row))
		case t.qualifies():
			t.enter(t.rows.Add(key, t.sortKey, t.encode(batch, row)))
		}
	}
	return nil
}

func (t *top) processChanges(batch *vec.Batch, keys []state.Key) {
	t.inHand.Encode(batch.Columns, batch.Rows)
	t.finder.PrefetchAll(keys, &t.inHand)
	for i := 0; i < len(keys); i++ {
		row, encoded := int(batch.Rows[i]), t.inHand.At(i)
		if t.take(keys[i], batch, row); !batch.Kinds[row].Adds() {
			t.retract(batch, row, encoded)
			continue
		}
		// An aggregate over a changelog emits, for each update, a row that the next takes back, unless an older one is equal.
		passes := i+1 < len(keys) && keys[i+1] == t.key && !batch.Kinds[batch.Rows[i+1]].Adds() && bytes.Equal(encoded, t.inHand.At(i+1))
		if t.encodeSortKey(batch, row); passes && t.ranksOutside() && t.find(batch, row, encoded) == 0 {
			t.partitions.Touch(t.key)
			i++
		} else if e := t.rows.Add(t.key, t.sortKey, encoded); !t.rows.IsLoose(e) {
			t.enter(e)
		}
	}
}

// take makes a row the one in hand.
func (t *top) take(key state.Key, batch *vec.Batch, row int) {
	if t.key = key; t.ends != nil {
		t.readEnd(batch.Columns[t.Range.EndColumn], row)
	}
}

func (t *top) encodeSortKey(batch *vec.Batch, row int) {
	t.sortKey = state.AppendSortKey(t.sortKey[:0], batch.Columns, t.Order, row)
}

func (t *top) readEnd(column *vec.Vector, row int) {
	words, added := t.ends.Edit(t.key)
	if added && !column.IsNull(row) {
		end, _ := decimal.Rescale(column.Decimal(row), column.Type.Scale, 0)
		words[0] = end.Int64()
	}
	t.end = words[0]
}

func (t *top) encode(batch *vec.Batch, row int) []byte {
	t.encoded = state.AppendRow(t.encoded[:0], batch.Columns, row)
	return t.encoded
}

// qualifies reports whether a new row with the sort key in hand would be among the first.
func (t *top) qualifies() bool {
	return int64(t.rows.Len(t.key)) < t.end || t.end > 0 && bytes.Compare(t.sortKey, t.rows.Key(t.rows.Last(t.key))) < 0
}

// ranksOutside reports whether all rows with the sort key in hand rank past the one that is next after the first.
func (t *top) ranksOutside() bool {
	follows := func(e state.Entry) bool { return e != 0 && bytes.Compare(t.sortKey, t.rows.Key(e)) > 0 }
	return follows(t.rows.Horizon(t.key)) || follows(t.firstOutside())
}

func (t *top) retract(batch *vec.Batch, row int, encoded []byte) {
	if e := t.find(batch, row, encoded); e != 0 {
		t.leave(e)
	}
}

// enter tells of a row that was just added, and drops the one that it pushes out for good.
func (t *top) enter(e state.Entry) {
	keepsAll := t.Strategy.Kind == execnode.Retract
	switch {
	case t.byPlace:
		if last, place := t.shiftDown(e, t.placeOf(e), 0); place <= t.end {
			t.emit(types.Insert, t.rows.Value(last), place)
		}
	case !keepsAll || t.placeOf(e) <= t.end:
		if leaving := t.firstOutside(); leaving != 0 {
			t.emit(types.Delete, t.rows.Value(leaving), t.end)
		}
		t.emit(types.Insert, t.rows.Value(e), t.end)
	}
	if !keepsAll && int64(t.rows.Len(t.key)) > t.end {
		t.rows.Remove(t.rows.Last(t.key))
	}
}

// shiftDown tells that e took a place and that each row after it, up to stop, took the next one's.
// It returns the last row that moved, and the place that it still has to be told in.
func (t *top) shiftDown(e state.Entry, place int64, stop state.Entry) (state.Entry, int64) {
	if place+longestWalk < t.Range.Start {
		last := int64(t.rows.Len(t.key))
		if stop != 0 {
			last = t.rows.Place(stop) - 1
		}
		place = min(t.Range.Start, last)
		e = t.rows.AtPlace(t.key, place)
	}
	for next := t.rows.Next(e); next != stop && place <= t.end; next = t.rows.Next(e) {
		t.update(t.rows.Value(next), t.rows.Value(e), place)
		e, place = next, place+1
	}
	return e, place
}

// shiftUp tells that e left a place and that each row after it took the one before. A row gives up its
// old place first, since a consumer that goes by the row's own key would lose one that stood in two.
func (t *top) shiftUp(leaving state.Entry, place int64) {
	e := leaving
	if place+longestWalk < t.Range.Start {
		e, place = t.rows.AtPlace(t.key, t.Range.Start), t.Range.Start
	}
	for ; e != 0 && place-1 <= t.end; e, place = t.rows.Next(e), place+1 {
		switch {
		case place > t.end:
		case t.rows.Next(e) == 0:
			t.emit(types.Delete, t.rows.Value(e), place)
		case t.UpdateBefore:
			t.emit(types.UpdateBefore, t.rows.Value(e), place)
		}
		if e != leaving {
			t.emit(types.UpdateAfter, t.rows.Value(e), place-1)
		}
	}
}

// leave removes a row, and tells of it and of the rows that move up.
func (t *top) leave(e state.Entry) {
	switch place := t.placeOf(e); {
	case place > t.end:
	case t.byPlace:
		t.shiftUp(e, place)
	default:
		t.emit(types.Delete, t.rows.Value(e), place)
		if entering := t.firstOutside(); entering != 0 {
			t.emit(types.Insert, t.rows.Value(entering), t.end)
		}
	}
	t.rows.Remove(e)
}

// upsert applies a row that replaces the one with the same unique key, and never ranks below it.
func (t *top) upsert(batch *vec.Batch, row int) {
	keyOffset := len(t.encode(batch, row))
	t.encoded = state.AppendColumns(t.encoded, batch.Columns, t.Strategy.Keys, row)
	old := t.finder.First(t.key, t.encoded[keyOffset:])
	if old != 0 && (!batch.Kinds[row].Adds() || bytes.Compare(t.sortKey, t.rows.Key(old)) > 0) {
		t.leave(old)
		old = 0
	}
	e := old
	switch {
	case !batch.Kinds[row].Adds(), old == 0 && !t.qualifies():
		return
	case old == 0:
		e = t.rows.Add(t.key, t.sortKey, t.encoded)
		t.enter(e)
	case bytes.Equal(t.sortKey, t.rows.Key(old)):
		if !t.isTopOne() || !bytes.Equal(t.rows.Value(old), t.encoded) {
			t.update(t.rows.Value(old), t.encoded, t.placeOf(old))
		}
		t.rows.SetValue(old, t.encoded)
	default:
		oldPlace := t.placeOf(old)
		if t.UpdateBefore {
			t.emit(types.UpdateBefore, t.rows.Value(old), oldPlace)
		}
		e = t.rows.Add(t.key, t.sortKey, t.encoded)
		last := e
		if t.byPlace {
			last, _ = t.shiftDown(e, t.placeOf(e), old)
		}
		t.emit(types.UpdateAfter, t.rows.Value(last), oldPlace)
		t.rows.Remove(old)
	}
	t.rows.EditWords(e)[0] = int64(keyOffset)
}

func (t *top) update(before, after []byte, place int64) {
	if t.UpdateBefore {
		t.emit(types.UpdateBefore, before, place)
	}
	t.emit(types.UpdateAfter, after, place)
}

func (t *top) emit(kind types.RowKind, encoded []byte, place int64) {
	if place < t.Range.Start {
		return
	}
	at := t.out.Add(kind)
	state.DecodeRow(encoded, t.out.Columns[:t.width], at)
	if t.OutputsRank {
		t.out.Columns[t.width].Ints[at] = place
	}
}
