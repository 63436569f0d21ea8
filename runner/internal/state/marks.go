package state

import (
	"iter"
	"math/bits"
)

// mark is what eviction knows of a key.
type mark uint8

const (
	// pinned: the key is too large to move to the disk whole.
	pinned mark = 1 << iota
	// recent: the key was used since eviction last looked at it.
	recent
)

// tracker is what the journal knows of the keys of a table, or of the entries of a collection.
type tracker struct {
	// dirty has those that changed since the journal last took them.
	dirty idSet
	// journaled has those of which the journal has a record, so that their removal needs one too.
	journaled idSet
}

// forget drops what is removed, and reports whether it was journaled.
func (t *tracker) forget(id uint32) bool {
	t.dirty.remove(id)
	return t.journaled.take(id)
}

// idSet has a bit for each id.
type idSet struct {
	words []uint64
	// used has a bit for each word that may not be zero, so that few ids among many are soon gone through.
	used []uint64
}

func (s *idSet) add(id uint32) {
	if int(id>>6) >= len(s.words) {
		s.grow(id)
	}
	s.words[id>>6] |= 1 << (id & 63)
	s.used[id>>12] |= 1 << (id >> 6 & 63)
}

func (s *idSet) grow(id uint32) {
	s.used = append(s.used, make([]uint64, int(id>>12)+1-len(s.used))...)
	s.words = append(s.words, make([]uint64, 64*len(s.used)-len(s.words))...)
}

func (s *idSet) has(id uint32) bool {
	return int(id>>6) < len(s.words) && s.words[id>>6]>>(id&63)&1 != 0
}

func (s *idSet) remove(id uint32) {
	if int(id>>6) < len(s.words) {
		s.words[id>>6] &^= 1 << (id & 63)
	}
}

// take removes an id, and reports whether it was there.
func (s *idSet) take(id uint32) bool {
	had := s.has(id)
	s.remove(id)
	return had
}

// usedWords yields the places of the words that may not be zero, in ascending order.
func (s *idSet) usedWords(yield func(place int) bool) {
	for i, used := range s.used {
		for ; used != 0; used &= used - 1 {
			if !yield(i<<6 + bits.TrailingZeros64(used)) {
				return
			}
		}
	}
}

// all yields the ids in ascending order.
func (s *idSet) all() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for place := range s.usedWords {
			for word := s.words[place]; word != 0; word &= word - 1 {
				if !yield(uint32(place<<6 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

func (s *idSet) count() (count int) {
	for place := range s.usedWords {
		count += bits.OnesCount64(s.words[place])
	}
	return count
}

// addAll returns how many of the other's ids were there already.
func (s *idSet) addAll(other *idSet) (common int) {
	if len(s.words) < len(other.words) {
		s.grow(uint32(len(other.words)<<6 - 1))
	}
	for place := range other.usedWords {
		common += bits.OnesCount64(s.words[place] & other.words[place])
		s.words[place] |= other.words[place]
		s.used[place>>6] |= 1 << (place & 63)
	}
	return common
}

func (s *idSet) clear() {
	for place := range s.usedWords {
		s.words[place] = 0
	}
	clear(s.used)
}

// rankedSet numbers the ids of a set from 0, in ascending order.
type rankedSet struct {
	idSet
	// before counts the ids in the words before each.
	before []uint32
}

// number follows the last add, and returns how many ids there are.
func (s *rankedSet) number() (count int) {
	s.before = sized(s.before, len(s.words))
	for place := range s.usedWords {
		s.before[place] = uint32(count)
		count += bits.OnesCount64(s.words[place])
	}
	return count
}

func (s *rankedSet) rank(id uint32) uint32 {
	return s.before[id>>6] + uint32(bits.OnesCount64(s.words[id>>6]&(1<<(id&63)-1)))
}
