package batch

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

const (
	// maxSetKeys bounds the memory of a KeySet. One with more keys holds every value.
	maxSetKeys = 1 << 22
	// A bitmap has a bit for each integer between the least and the greatest key if those are few, and otherwise
	// hashedBitsPerKey, with which about one in that many other values seems to be a key.
	maxExactBits     = 1 << 26
	hashedBitsPerKey = 16
	leastHashedBits  = 1 << 16
)

// KeySet gathers the values of one build key from all subtasks of a hash join, for a source to prune by.
type KeySet struct {
	column   int
	complete chan struct{}

	mutex    sync.Mutex
	building int
	// codes are the keys, or their hashes where they are no integers.
	codes               []int64
	hasNull, overflowed bool

	// A code's bit is (code - least) * factor >> shift.
	bitmap               []uint64
	least, factor, shift uint64
}

// NewKeySet returns an empty set for a column of the build input.
func NewKeySet(column, subtasks int) *KeySet {
	return &KeySet{column: column, building: subtasks, complete: make(chan struct{})}
}

// Complete is closed when the build input has ended in every subtask.
func (s *KeySet) Complete() <-chan struct{} { return s.complete }

// MayHold reports, once the set is complete, whether a value can find a match.
func (s *KeySet) MayHold(v *vec.Vector, row int) bool {
	if v.IsNull(row) {
		return s.hasNull || s.overflowed
	}
	return s.overflowed || s.bit(codeOf(v, row)) != 0
}

// Keep writes over kept, which may be rows itself, those of the rows for which MayHold is true.
func (s *KeySet) Keep(kept []int32, v *vec.Vector, rows []int32) []int32 {
	if v.Layout != vec.LayoutInt || v.MayHaveNulls() || s.overflowed {
		return slices.DeleteFunc(append(kept[:0], rows...), func(row int32) bool { return !s.MayHold(v, int(row)) })
	}
	kept, count := slices.Grow(kept[:0], len(rows))[:len(rows)], 0
	// A store at a place that each lookup decides would make the next lookup wait.
	for some := range slices.Chunk(rows, 64) {
		var held uint64
		for i, row := range some {
			held |= uint64(s.bit(v.Ints[row])) << (i & 63)
		}
		for ; held != 0; held, count = held&(held-1), count+1 {
			kept[count] = some[bits.TrailingZeros64(held)]
		}
	}
	return kept[:count]
}

func codeOf(v *vec.Vector, row int) int64 {
	if v.Layout == vec.LayoutInt {
		return v.Ints[row]
	}
	var room [64]byte
	return int64(xxhash.Sum64(state.AppendValue(room[:0], v, row)))
}

// place sends every code outside the bitmap to its last word, which stays empty.
func (s *KeySet) place(code int64) uint64 {
	return min((uint64(code)-s.least)*s.factor>>(s.shift&63), uint64(64*len(s.bitmap)-1))
}

func (s *KeySet) bit(code int64) int {
	place := s.place(code)
	return int(s.bitmap[place/64] >> (place % 64) & 1)
}

func (s *KeySet) add(batch *vec.Batch) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.overflowed = s.overflowed || len(s.codes) > maxSetKeys; s.overflowed {
		s.codes = nil
		return
	}
	column := batch.Columns[s.column]
	for _, row := range batch.Rows {
		if column.IsNull(int(row)) {
			s.hasNull = true
		} else {
			s.codes = append(s.codes, codeOf(column, int(row)))
		}
	}
}

func (s *KeySet) endSubtask() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.building--; s.building == 0 {
		s.fillBitmap()
		close(s.complete)
	}
}

func (s *KeySet) fillBitmap() {
	var last uint64
	if s.factor = 1; len(s.codes) > 0 {
		s.least = uint64(slices.Min(s.codes))
		last = uint64(slices.Max(s.codes)) - s.least
	}
	if last >= maxExactBits {
		size := bits.Len(uint(max(len(s.codes)*hashedBitsPerKey, leastHashedBits) - 1))
		last, s.factor, s.shift = 1<<size-1, 0x9e3779b97f4a7c15, uint64(64-size)
	}
	s.bitmap = make([]uint64, last/64+2)
	for _, code := range s.codes {
		place := s.place(code)
		s.bitmap[place/64] |= 1 << (place % 64)
	}
	s.codes = nil
}
