package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// cursor is at one record of a table.
type cursor struct {
	next       func() ([]byte, []byte, bool)
	key, value []byte
}

var errNoMoreWanted = errors.New("no more records are wanted")

// RecordsByKey is Records for all key groups, with the records that a key has in any of so many tables together.
// After each key it calls end with its encoded columns.
func (m *Manifest) RecordsByKey(ctx context.Context, n *Node, tables int, visit func(key, value []byte) error, end func(encoded []byte) error) error {
	var failure error
	cursors := make([]cursor, tables)
	for table := range cursors {
		c := &cursors[table]
		next, stop := iter.Pull2(func(yield func(key, value []byte) bool) {
			failure = cmp.Or(failure, m.Records(ctx, n, 0, state.KeyGroups, func(key, value []byte) error {
				if of, _, _, _ := state.RecordOwner(key); of == table && !yield(key, value) {
					return errNoMoreWanted
				}
				return nil
			}))
		})
		defer stop()
		c.next = next
		c.key, c.value, _ = next()
	}
	var least []byte
	for failure == nil {
		if least = append(least[:0], slices.MinFunc(cursors, func(a, b cursor) int { return compareOwners(a.key, b.key) }).key...); len(least) == 0 {
			return nil
		}
		for i := range cursors {
			for c := &cursors[i]; compareOwners(c.key, least) == 0; c.key, c.value, _ = c.next() {
				if err := visit(c.key, c.value); err != nil {
					return err
				}
			}
		}
		if _, _, _, encoded := state.RecordOwner(least); failure == nil {
			if err := end(encoded); err != nil {
				return err
			}
		}
	}
	return failure
}

// compareOwners orders records by their keys alone. nil, for a table that has no more, comes last.
func compareOwners(a, b []byte) int {
	if a == nil || b == nil {
		return len(b) - len(a)
	}
	_, groupA, keyA, _ := state.RecordOwner(a)
	_, groupB, keyB, _ := state.RecordOwner(b)
	return cmp.Or(groupA-groupB, bytes.Compare(keyA, keyB))
}
