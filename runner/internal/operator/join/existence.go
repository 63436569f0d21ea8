package join

import (
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// In a semi or anti join with no condition beside its keys and no TTL, a left row matches all the right rows of its key.
// So only the first and the last of those concern the left rows, whose counts need be exact only in a checkpoint.

// recountLimit is the most left rows whose counts follow each right row.
const recountLimit = 32

func (s *storedRows) count(key state.Key) int { return s.appended.Len(key) + s.indexed.Len(key) }

func (j *regular) joinByCount(side int, batch *vec.Batch, keys []state.Key) {
	j.side, j.probe = side, batch
	for i, row := range batch.Rows {
		key, matches, change := keys[i], 0, 0
		if j.canMatch(side, batch, row) {
			matches = j.rows[right].count(key)
			change = j.store(key, row, matches)
		}
		switch {
		case side == left:
			if (matches > 0) == (j.joinType == relplan.SemiJoin) {
				j.emitAlone(batch.Kinds[row], row)
			}
		case change == 0:
		case matches > 0 && matches+change > 0 && j.rows[left].count(key) > recountLimit:
			if encoded := j.table.Bytes(key); !j.uncounted[string(encoded)] {
				j.uncounted[string(encoded)] = true
			}
		default:
			kind, lefts := j.existenceKind(batch.Kinds[row]), j.rows[left].of(key)
			for e := lefts.First(key); e != 0; e = lefts.Next(e) {
				if recount(lefts, e, matches+change-int(lefts.Words(e)[0])) {
					j.emitStoredAlone(kind, left, lefts.Value(e))
				}
			}
		}
	}
}

// Flush brings the counts up to date.
func (j *regular) Flush() error {
	for encoded := range j.uncounted {
		key := j.table.Lookup([]byte(encoded), 0)
		lefts, matches := j.rows[left].of(key), int64(j.rows[right].count(key))
		for e := lefts.First(key); e != 0; e = lefts.Next(e) {
			if lefts.Words(e)[0] != matches {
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
