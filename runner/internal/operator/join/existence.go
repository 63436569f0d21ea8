package join

import (
	"bytes"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// In a semi or anti join with no condition beside its keys, or with that of a NOT IN, a left row's matches are counted
// without visiting them. So only the first and the last right row of a value concern the left rows, whose counts need be
// exact only in a checkpoint.

// recountLimit is the most left rows whose counts follow each right row.
const recountLimit = 32

func (j *regular) joinByCount(side int, batch *vec.Batch, keys []state.Key) {
	defer j.probeWith(side, batch).Complete()
	for i, row := range batch.Rows {
		key, value, matches, change := keys[i], j.comparedValue(row), 0, 0
		if j.canMatch(side, batch, row) {
			if side == left {
				matches = j.matchesOf(key, value)
			}
			change = j.store(key, row, matches)
		}
		if side == left && (matches > 0) == (j.joinType == relplan.SemiJoin) {
			j.emitAlone(batch.Kinds[row], row)
		} else if side == right && change != 0 {
			j.followRight(key, value, batch.Kinds[row])
		}
	}
}

// comparedValue encodes the probing row's operand of the NOT IN, and is nil where there is none.
func (j *regular) comparedValue(row int32) []byte {
	if j.alternatives == nil {
		return nil
	}
	j.sought[0] = state.AppendValue(j.sought[0][:0], j.probe.Columns[j.alternatives[0].Columns[j.side]], int(row))
	return j.sought[0]
}

// count returns how many of a side's rows hold a value. Nil stands for any.
func (j *regular) count(side int, key state.Key, value []byte) int {
	if rows := j.rows[side]; value != nil {
		return rows.findersOf(key)[0].Count(key, value)
	}
	return j.rows[side].count(key)
}

// matching returns the values, of the other side, that a value of one side matches.
func (j *regular) matching(side int, value []byte) [][]byte {
	j.values = j.values[:0]
	isNull := bytes.Equal(value, state.EncodedNull)
	if value == nil || isNull && j.alternatives[0].NullMatches[side] {
		return append(j.values, nil)
	}
	if !isNull {
		j.values = append(j.values, value)
	}
	if j.alternatives[0].NullMatches[1-side] {
		j.values = append(j.values, state.EncodedNull)
	}
	return j.values
}

func (j *regular) matchesOf(key state.Key, leftValue []byte) (matches int) {
	for _, value := range j.matching(left, leftValue) {
		matches += j.count(right, key, value)
	}
	return matches
}

// followRight lets in or out the left rows that a right row is the only match of.
func (j *regular) followRight(key state.Key, rightValue []byte, kind types.RowKind) {
	var groups [2][]byte
	for _, leftValue := range groups[:copy(groups[:], j.matching(right, rightValue))] {
		others := j.count(right, key, rightValue)
		if leftValue != nil {
			others = j.matchesOf(key, leftValue)
		}
		if kind.Adds() {
			others--
		}
		if others == 0 || j.count(left, key, leftValue) <= recountLimit {
			j.recountAll(key, leftValue, kind)
		} else if encoded := j.table.Bytes(key); !j.uncounted[string(encoded)] {
			j.uncounted[string(encoded)] = true
		}
	}
}

func (j *regular) recountAll(key state.Key, leftValue []byte, kind types.RowKind) {
	lefts := j.rows[left].of(key)
	e, next := lefts.First(key), lefts.Next
	if leftValue != nil {
		finder := j.rows[left].findersOf(key)[0]
		e, next = finder.First(key, leftValue), finder.Next
	}
	for ; e != 0; e = next(e) {
		if recount(lefts, e, j.matchesOfStored(key, lefts.Value(e))-int(lefts.Words(e)[0])) {
			j.emitStoredAlone(j.existenceKind(kind), left, lefts.Value(e))
		}
	}
}

func (j *regular) matchesOfStored(key state.Key, leftRow []byte) int {
	if j.alternatives == nil {
		return j.matchesOf(key, nil)
	}
	return j.matchesOf(key, j.comparedInLeft(leftRow))
}

// Flush brings the counts up to date. As in Flink, a left row is not told of matches that have expired.
func (j *regular) Flush() error {
	for encoded := range j.uncounted {
		key := j.table.Lookup([]byte(encoded), 0)
		lefts := j.rows[left].of(key)
		for e := lefts.First(key); e != 0; e = lefts.Next(e) {
			if matches := int64(j.matchesOfStored(key, lefts.Value(e))); matches > 0 && lefts.Words(e)[0] != matches {
				lefts.EditWords(e)[0] = matches
			}
		}
		if err := j.settle(); err != nil {
			return err
		}
	}
	clear(j.uncounted)
	return nil
}
