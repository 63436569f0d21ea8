package batch

import (
	"iter"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

const endOfChain = -1

// chains links the build rows that have equal keys.
type chains struct {
	// ends has the first and last row of each key, and next the row after each with the same key.
	ends [][2]int32
	next []int32
}

// add links one more row for each key. There will be room for so many in all.
func (c *chains) add(keys []state.Key, room int) {
	if cap(c.next) < room {
		c.next, c.ends = slices.Grow(c.next, room-len(c.next)), slices.Grow(c.ends, min(len(c.ends), room-len(c.ends)))
	}
	for _, key := range keys {
		row := int32(len(c.next))
		if c.next = append(c.next, endOfChain); int(key) > len(c.ends) {
			c.ends = append(c.ends, [2]int32{row, row})
		} else {
			ends := &c.ends[key-1]
			c.next[ends[1]], ends[1] = row, row
		}
	}
}

func (c *chains) first(key state.Key) int32 { return c.ends[key-1][0] }
func (c *chains) reset()                    { c.ends, c.next = c.ends[:0], c.next[:0] }

func (c *chains) size() int64 {
	const bytesPerLink = 10
	return bytesPerLink * int64(len(c.next))
}

// lookups chains the build rows of each key by the value that each alternative of the condition compares.
type lookups struct {
	alternatives []operator.Alternative
	// values has, for each alternative, a table whose namespace is the join key.
	values  []*state.Keys
	byValue []chains
	// offeredIn has the number of the search that last found each row, so that two alternatives do not both offer it.
	offeredIn []int64
	searches  int64

	namespaces []int64
	sought     []byte
}

func newLookups(alternatives []operator.Alternative) *lookups {
	l := &lookups{alternatives: alternatives, byValue: make([]chains, len(alternatives))}
	for range alternatives {
		l.values = append(l.values, state.NewScratch())
	}
	return l
}

func (l *lookups) add(side int, batch *vec.Batch, keys []state.Key, room int) {
	l.namespaces = l.namespaces[:0]
	for _, key := range keys {
		l.namespaces, l.offeredIn = append(l.namespaces, int64(key)), append(l.offeredIn, 0)
	}
	for i, a := range l.alternatives {
		l.byValue[i].add(l.values[i].ResolveIn(batch.Columns, a.Columns[side:side+1], batch.Rows, l.namespaces), room)
	}
}

// candidates yields the build rows of a key that meet an alternative with a probe row.
func (l *lookups) candidates(side int, key state.Key, columns []*vec.Vector, row int) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		l.searches++
		for i, a := range l.alternatives {
			for _, value := range a.Sought(&l.sought, side, columns, row) {
				found := l.values[i].Find(value, int64(key))
				if found == 0 {
					continue
				}
				for other := l.byValue[i].first(found); other != endOfChain; other = l.byValue[i].next[other] {
					if l.offeredIn[other] != l.searches && !yield(other) {
						return
					}
					l.offeredIn[other] = l.searches
				}
			}
		}
	}
}

func (l *lookups) size() (size int64) {
	if l == nil {
		return 0
	}
	for i, values := range l.values {
		size += values.Size() + l.byValue[i].size()
	}
	return size + 8*int64(len(l.offeredIn))
}

func (l *lookups) reset() {
	if l == nil {
		return
	}
	for i, values := range l.values {
		values.Reset()
		l.byValue[i].reset()
	}
	l.offeredIn = l.offeredIn[:0]
}
