package state

import "math"

// A Sorted whose entries have a count in their first word can be searched by the sum of those counts. Any other can be
// searched by place, as if each count were 1.

// AddCount changes the count of an entry, and returns the new one.
func (s *Sorted) AddCount(e Entry, change int64) int64 {
	if s.hasSums && s.hasTree(s.slot(e).owner) {
		s.locate(e)
		s.forgetSums(s.slot(e).owner)
	}
	words := s.EditWords(e)
	words[0] += change
	return words[0]
}

// SeekCount returns the entry at which the counts that are positive reach a sum, and their sum before it.
// It returns 0 where they do not.
func (s *Sorted) SeekCount(key Key, sum int64) (found Entry, before int64) {
	if s.hasSums = true; s.Len(key) == 0 {
		return 0, 0
	} else if !s.hasTree(key) {
		s.buildTree(key)
	}
	return s.seekUnder(s.node(s.root(key)), max(sum, 1))
}

// seekUnder works out the sums only of the nodes that it passes, so that a search near the start stays short while the rest changes.
func (s *Sorted) seekUnder(n *node, sum int64) (found Entry, before int64) {
	items := n.items()
	if n.height == 0 && s.byPlace && sum <= int64(len(items)) {
		return items[sum-1].entry(), sum - 1
	} else if n.height == 0 && s.byPlace {
		return 0, int64(len(items))
	}
	for _, it := range items {
		var own int64
		if n.height == 0 {
			if own = s.sumOf(it, 0); before+own >= sum {
				return it.entry(), before
			}
		} else if child := s.node(block(it.id())); child.sum != 0 && before+child.sum-1 < sum {
			own = child.sum - 1
		} else if found, own = s.seekUnder(child, sum-before); found != 0 {
			return found, before + own
		} else {
			child.sum = own + 1
		}
		before += own
	}
	return 0, before
}

// AtPlace returns the entry at a place, from 1, or 0.
func (s *Sorted) AtPlace(key Key, place int64) Entry {
	s.byPlace = true
	found, _ := s.SeekCount(key, place)
	return found
}

// Place returns that of an entry, from 1.
func (s *Sorted) Place(e Entry) int64 {
	key := s.slot(e).owner
	if s.hasSums, s.byPlace = true, true; !s.hasTree(key) {
		s.buildTree(key)
	}
	s.locate(e)
	place := int64(1)
	for height, on := range s.path[:s.node(s.root(key)).height+1] {
		for _, before := range s.node(on.node).items()[:on.at] {
			place += s.sumOf(before, uint8(height))
		}
	}
	return place
}

// sumOf returns that of the counts under an item of a node of some height.
func (s *Sorted) sumOf(it item, height uint8) int64 {
	if height == 0 && s.byPlace {
		return 1
	} else if height == 0 {
		return max(s.Words(it.entry())[0], 0)
	}
	n := s.node(block(it.id()))
	if n.sum == 0 {
		_, sum := s.seekUnder(n, math.MaxInt64)
		n.sum = sum + 1
	}
	return n.sum - 1
}

// forgetSums clears those on the path.
func (s *Sorted) forgetSums(key Key) {
	if s.hasSums {
		for _, on := range s.path[:s.node(s.root(key)).height+1] {
			s.node(on.node).sum = 0
		}
	}
}
