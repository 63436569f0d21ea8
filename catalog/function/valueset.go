package function

import (
	"github.com/cespare/xxhash/v2"

	"github.com/fsqlc/fsqlc/catalog/vec"
)

// valueSet numbers distinct values in the order in which they come. It goes through the hashes of a few, and
// indexes those of more, so that long arrays take linear time.
type valueSet struct {
	members []member
	// latest holds, for each hash, the place of the last member that has it.
	latest map[uint64]int
}

type member struct {
	vector *vec.Vector
	row    int
	hash   uint64
	// earlier is the place of the previous member with the same hash, or -1.
	earlier int
}

const maxUnindexedMembers = 48

func (s *valueSet) reset() {
	if len(s.members) > maxUnindexedMembers {
		s.latest = nil
	}
	s.members = s.members[:0]
}

// find returns the place of a value, or -1.
func (s *valueSet) find(v *vec.Vector, row int) int { return s.findHashed(v, row, hashValue(v, row)) }

func (s *valueSet) findHashed(v *vec.Vector, row int, hash uint64) int {
	if s.latest == nil {
		for place := range s.members {
			if m := &s.members[place]; m.hash == hash && sameValue(m.vector, m.row, v, row) {
				return place
			}
		}
		return -1
	}
	place := s.latest[hash] - 1
	for place >= 0 && !sameValue(s.members[place].vector, s.members[place].row, v, row) {
		place = s.members[place].earlier
	}
	return place
}

// add returns the place of a value, and whether it is new.
func (s *valueSet) add(v *vec.Vector, row int) (place int, added bool) {
	hash := hashValue(v, row)
	if place = s.findHashed(v, row, hash); place >= 0 {
		return place, false
	}
	place = len(s.members)
	s.members = append(s.members, member{vector: v, row: row, hash: hash})
	switch {
	case place == maxUnindexedMembers:
		s.latest = map[uint64]int{}
		for i := range s.members {
			s.index(i)
		}
	case place > maxUnindexedMembers:
		s.index(place)
	}
	return place, true
}

// index stores places plus one, so that a missing hash reads as -1.
func (s *valueSet) index(place int) {
	m := &s.members[place]
	m.earlier, s.latest[m.hash] = s.latest[m.hash]-1, place+1
}

// hashValue agrees with sameValue, so it ignores the order of a collection's elements.
func hashValue(v *vec.Vector, row int) (hash uint64) {
	const spread = 0x9E3779B97F4A7C15
	if v.IsNull(row) {
		return 0
	}
	switch v.Layout {
	case vec.LayoutInt:
		return uint64(v.Ints[row])
	case vec.LayoutFloat:
		return uint64(vec.FloatOrder(v.Floats[row]))
	case vec.LayoutWide:
		return uint64(v.Wides[row].Hi)*spread + v.Wides[row].Lo
	case vec.LayoutBytes:
		return xxhash.Sum64(v.Bytes(row))
	case vec.LayoutList:
		for i, end := v.List(row); i < end; i++ {
			element := hashValue(v.Children[0], i) * spread
			hash += element ^ element>>32
		}
	case vec.LayoutStruct:
		for _, field := range v.Children {
			hash = hash*spread + hashValue(field, row)
		}
	}
	return hash
}
