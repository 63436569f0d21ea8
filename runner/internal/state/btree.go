package state

import (
	"math"
	"math/bits"
	"slices"
	"sort"
	"unsafe"
)

// The B-trees of a Sorted. A node doubles until it has room for fanout items and then splits. It halves once it is
// three quarters empty, and goes with its last item. So nodes never merge, and yet stay in proportion to their entries.
//
// The item of a child is at most every key under that child, and at least every key under the children before it.
// That of a node's first child is never looked at.

const (
	fanout = 32
	// maxHeight is never reached: each level takes half a fanout of splits below it, and entries are numbered in 64 bits.
	maxHeight = 17
)

// node is the head of a block, in which room items follow it.
type node struct {
	// sum is one more than the sum of the counts under the node, or 0 where that has to be worked out again.
	sum int64
	// The items in use are those from start on, so that taking the first moves none.
	start, count, room uint8
	// height is 0 for a leaf, whose items are entries.
	height uint8
}

// place is a position among the items of a node.
type place struct {
	node block
	at   int
}

func nodeBytes(room int) int { return int(unsafe.Sizeof(node{})) + room*int(unsafe.Sizeof(item{})) }

func (n *node) space() []item {
	return unsafe.Slice((*item)(unsafe.Add(unsafe.Pointer(n), unsafe.Sizeof(*n))), n.room)
}

func (n *node) items() []item { return n.space()[n.start : n.start+n.count] }

func (n *node) indexOf(id uint32) int {
	return slices.IndexFunc(n.items(), func(it item) bool { return it.id() == id })
}

func (s *Sorted) node(b block) *node { return (*node)(s.nodes.pointer(b)) }

// A chain holds one more than the block of its root, and 0 where it has no tree.
func (s *Sorted) hasTree(key Key) bool     { return s.chains.get(uint32(key)).root != 0 }
func (s *Sorted) root(key Key) block       { return block(s.chains.at(uint32(key)).root - 1) }
func (s *Sorted) setRoot(key Key, b block) { s.chains.at(uint32(key)).root = Entry(b + 1) }

// buildTree indexes the entries of a key that has some.
func (s *Sorted) buildTree(key Key) {
	s.setRoot(key, s.newNode(0, min(1<<bits.Len(uint(s.Len(key))), fanout)))
	for e, end := s.First(key), s.Next(s.lastInOrder(key)); e != end; e = s.Next(e) {
		s.appendToTree(key, e)
	}
}

func (s *Sorted) appendToTree(key Key, e Entry) {
	s.descend(key, item{math.MaxUint64, math.MaxUint64, math.MaxUint64}, nil)
	s.forgetSums(key)
	s.insertItem(key, 0, itemOf(s.Key(e)).with(uint32(e)))
}

func (s *Sorted) newNode(height uint8, room int, items ...item) block {
	b := s.nodes.allocate(nodeBytes(room))
	n := s.node(b)
	*n = node{count: uint8(len(items)), room: uint8(room), height: height}
	copy(n.space(), items)
	return b
}

func (s *Sorted) freeNode(b block) { s.nodes.release(b, nodeBytes(int(s.node(b).room))) }

// descend sets the path to the place after the entries that are below a bound, and after those that tie with it and pass
// a test, which may be nil. It returns the items of the leaf, and how many of them precede the place.
func (s *Sorted) descend(key Key, bound item, passes func(Entry) bool) (items []item, at int) {
	s.descents++
	for b := s.root(key); ; b = block(items[at].id()) {
		n := s.node(b)
		items = n.items()
		searched := items[min(n.height, 1):]
		if at = countBelow(searched, bound); passes != nil && at < len(searched) && searched[at].ties(bound) {
			at += s.countPassing(searched[at:], n.height, bound, passes)
		}
		if s.path[n.height] = (place{b, at}); n.height == 0 {
			s.searched = key
			return items, at
		}
	}
}

// countPassing returns how many of the first items tie with a bound, and have a first entry that passes a test.
func (s *Sorted) countPassing(items []item, height uint8, bound item, passes func(Entry) bool) int {
	return sort.Search(countBelow(items, bound.successor()), func(i int) bool {
		first := items[i]
		for range height {
			first = s.node(block(first.id())).items()[0]
		}
		return !passes(first.entry())
	})
}

// insertItem puts an item at the path's place in its node of some height.
func (s *Sorted) insertItem(key Key, height uint8, it item) {
	s.searched = 0
	at, n := s.path[height].at, s.node(s.path[height].node)
	switch {
	case n.count == fanout:
		s.split(key, height, it)
		return
	case n.count == n.room:
		n = s.resize(key, height, min(max(2*int(n.room), 4), fanout))
	case n.start+n.count == n.room:
		copy(n.space(), n.items())
		n.start = 0
	}
	n.count++
	items := n.items()
	if at+1 < len(items) {
		copy(items[at+1:], items[at:])
	}
	items[at] = it
}

func (s *Sorted) split(key Key, height uint8, it item) {
	left, at := s.path[height].node, s.path[height].at
	n := s.node(left)
	var all [fanout + 1]item
	items := slices.Insert(append(all[:0], n.items()...), at, it)
	// Keys that come in order leave full leaves behind.
	kept := fanout / 2
	if at == fanout && height == 0 {
		kept = fanout
	}
	n.count = uint8(copy(n.space(), items[:kept]))
	right := items[kept].with(uint32(s.newNode(height, fanout, items[kept:]...)))
	if left == s.root(key) {
		s.setRoot(key, s.newNode(height+1, 2, items[0].with(uint32(left)), right))
		return
	}
	s.path[height+1].at++
	s.insertItem(key, height+1, right)
}

// resize moves the path's node of some height to a block with another room.
func (s *Sorted) resize(key Key, height uint8, room int) *node {
	old := s.path[height].node
	moved := s.newNode(height, room, s.node(old).items()...)
	if s.freeNode(old); old == s.root(key) {
		s.setRoot(key, moved)
	} else {
		link := &s.node(s.path[height+1].node).items()[s.path[height+1].at]
		*link = link.with(uint32(moved))
	}
	s.path[height].node = moved
	return s.node(moved)
}

// removeItem removes the item at the path's place in its node of some height.
func (s *Sorted) removeItem(key Key, height uint8) {
	s.searched = 0
	b, at := s.path[height].node, s.path[height].at
	n, isRoot := s.node(b), b == s.root(key)
	if items := n.items(); at == 0 {
		n.start++
	} else {
		copy(items[at:], items[at+1:])
	}
	switch n.count--; {
	case n.count == 0 && !isRoot:
		s.freeNode(b)
		s.removeItem(key, height+1)
	case n.count == 0:
		s.freeNode(b)
		s.chains.at(uint32(key)).root = 0
	case n.count == 1 && height > 0 && isRoot:
		s.setRoot(key, block(n.items()[0].id()))
		s.freeNode(b)
	case n.room > 4 && n.count <= n.room/4:
		s.resize(key, height, int(n.room/2))
	}
}
