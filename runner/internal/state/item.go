package state

import (
	"encoding/binary"
	"math/bits"
)

// itemKeyBytes reaches the last digit of a wide DECIMAL, or of a second integer.
const itemKeyBytes = 19

// item is an entry or a child in a node of a B-tree, under the start of its sort key. Its words hold the key's first bytes,
// padded with zeros, the key's length up to one more than those, and the id. Less their ids, items are ordered as their
// keys are, except that longer keys may tie.
type item struct{ first, second, last uint64 }

const idBits = 32

// itemOf returns the item of a key, with the id 0.
func itemOf(sortKey []byte) item {
	var it item
	switch n := len(sortKey); {
	case n < 8:
		it.first = wordAt(sortKey)
	case n <= 16:
		it.first, it.second = binary.BigEndian.Uint64(sortKey), binary.BigEndian.Uint64(sortKey[n-8:])<<uint(128-8*n)
	default:
		n = min(n, itemKeyBytes)
		it = item{binary.BigEndian.Uint64(sortKey), binary.BigEndian.Uint64(sortKey[8:]), binary.BigEndian.Uint64(sortKey[n-8:]) << uint(192-8*n)}
	}
	it.last |= uint64(min(len(sortKey), itemKeyBytes+1)) << idBits
	return it
}

func (it item) id() uint32   { return uint32(it.last) }
func (it item) entry() Entry { return Entry(it.last) }

func (it item) with(id uint32) item {
	return item{it.first, it.second, it.last>>idBits<<idBits | uint64(id)}
}

// hasWholeKey reports whether only equal keys tie with the item.
func (it item) hasWholeKey() bool { return byte(it.last>>idBits) <= itemKeyBytes }

// successor returns what is just above the item and all that tie with it.
func (it item) successor() item { return item{it.first, it.second, it.last + 1<<idBits} }

func (it item) ties(other item) bool {
	return (it.first^other.first)|(it.second^other.second)|(it.last^other.last)>>idBits == 0
}

// below is 1 where an item is less than a bound whose id is 0, and else 0. It takes no branch.
func (it *item) below(bound item) int {
	_, borrow := bits.Sub64(it.last, bound.last, 0)
	_, borrow = bits.Sub64(it.second, bound.second, borrow)
	_, borrow = bits.Sub64(it.first, bound.first, borrow)
	return int(borrow)
}

// countBelow returns how many of some sorted items are less than a bound.
func countBelow(items []item, bound item) int {
	size := len(items)
	if size == 0 || items[size-1].below(bound) == 1 {
		return size
	}
	at := 0
	for size > 1 {
		half := size >> 1
		at += half & -items[at+half-1].below(bound)
		size -= half
	}
	return at
}
