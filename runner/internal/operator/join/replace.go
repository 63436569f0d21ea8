package join

import (
	"bytes"

	"github.com/cespare/xxhash/v2"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// replacer puts a delete of the stored row before each update of it, since a new version may match other rows than the old did.
// It cuts a batch into runs, and ends one only where an update has to see what an earlier row of it stores.
type replacer struct {
	rows *storedRows
	join func(batch *vec.Batch, keys []state.Key) error

	// upsertKeys has that of each row of the batch, and latest the position after the last row with each hash of both its keys.
	upsertKeys state.EncodedRows
	latest     [4 * vec.BatchRows]int32
	// old has the stored rows that the run replaces, and replacing the position in the run of the update of each.
	old       *vec.Batch
	replacing []int

	order    []int32
	keys     []state.Key
	complete *vec.Batch
}

func newReplacer(rows *storedRows, columns []types.Type, join func(*vec.Batch, []state.Key) error) *replacer {
	return &replacer{rows: rows, join: join, old: vec.NewBatch(columns), complete: vec.NewBatch(columns)}
}

func (r *replacer) process(batch *vec.Batch, keys []state.Key) error {
	identity := r.rows.upsertKey
	if r.rows.single {
		identity = nil
	}
	r.upsertKeys.EncodeColumns(batch.Columns, identity, batch.Rows)
	clear(r.latest[:])
	start := 0
	for i, row := range batch.Rows {
		latest := &r.latest[(xxhash.Sum64(r.upsertKeys.At(i))+uint64(keys[i]))%uint64(len(r.latest))]
		earlier := int(*latest) - 1
		if *latest = int32(i + 1); batch.Kinds[row] != types.UpdateAfter {
			continue
		}
		if earlier >= 0 && !batch.Kinds[batch.Rows[earlier]].Adds() && keys[earlier] == keys[i] && bytes.Equal(r.upsertKeys.At(earlier), r.upsertKeys.At(i)) {
			continue
		}
		if earlier >= start || len(r.replacing) > 0 && r.old.DataSize() >= vec.BatchBytes {
			if err := r.joinRun(*batch, keys, start, i); err != nil {
				return err
			}
			start = i
		}
		if in, e := r.rows.find(keys[i], batch.Columns, int(row)); e != 0 {
			state.DecodeRow(in.Value(e), r.old.Columns, r.old.Grow(types.Delete))
			r.replacing = append(r.replacing, i-start)
		}
	}
	return r.joinRun(*batch, keys, start, len(keys))
}

func (r *replacer) joinRun(run vec.Batch, keys []state.Key, start, end int) error {
	if run.Rows, keys = run.Rows[start:end], keys[start:end]; len(r.replacing) == 0 {
		return r.join(&run, keys)
	}
	r.order, r.keys = r.order[:0], r.keys[:0]
	deleted := 0
	for i, key := range keys {
		if deleted < len(r.replacing) && r.replacing[deleted] == i {
			r.order, r.keys = append(r.order, int32(deleted)), append(r.keys, key)
			deleted++
		}
		r.order, r.keys = append(r.order, int32(len(r.replacing)+i)), append(r.keys, key)
	}
	r.old.AppendRows(&run, run.Rows)
	r.complete.Reset(0)
	r.complete.AppendRows(r.old, r.order)
	r.old.Reset(0)
	r.replacing = r.replacing[:0]
	return r.join(r.complete, r.keys)
}
