package state

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	prefixBytes = 8
	fewItems    = 16
	// superseded is the ref of an item that has the key of a later one.
	superseded = math.MaxUint64
)

type sortItem struct {
	// prefix is the bytes of the key that the sort has reached.
	prefix, ref uint64
}

// radix is a stable sort that reads a key once for each eight bytes, where comparisons would miss the cache each time.
type radix struct {
	items, scratch []sortItem
	// keyOf is asked only about items whose prefixes are equal. No key starts with another.
	keyOf func(ref uint64) []byte
	// keepsTies has no item superseded.
	keepsTies bool
}

func (r *radix) sort() {
	r.scratch = sized(r.scratch, len(r.items))
	r.sortFrom(r.items, 0)
}

// sortFrom orders items whose keys agree before depth and whose prefixes are the bytes from there.
func (r *radix) sortFrom(items []sortItem, depth int) {
	differing, ordered := comparePrefixes(items)
	for ; differing == 0 && !ordered; differing, ordered = comparePrefixes(items) {
		if depth += prefixBytes; !r.reachDepth(items, depth) {
			return
		}
	}
	if ordered {
		return
	}
	shift := 0
	if len(items) <= fewItems {
		sortFew(items)
	} else {
		shift = max(bits.Len64(differing)-8, 0)
		distribute(items, r.scratch, shift)
	}
	for start, end := 0, 1; start < len(items); start, end = end, end+1 {
		for end < len(items) && items[end].prefix>>shift == items[start].prefix>>shift {
			end++
		}
		if end-start > 1 {
			r.sortFrom(items[start:end], depth)
		}
	}
}

func sortFew(items []sortItem) {
	for i, item := range items {
		for ; i > 0 && items[i-1].prefix > item.prefix; i-- {
			items[i] = items[i-1]
		}
		items[i] = item
	}
}

// comparePrefixes returns the bits in which they differ, and whether each is greater than the one before.
func comparePrefixes(items []sortItem) (differing uint64, ordered bool) {
	var unordered uint64
	for i, item := range items[min(1, len(items)):] {
		_, rises := bits.Sub64(items[i].prefix, item.prefix, 0)
		differing, unordered = differing|(item.prefix^items[i].prefix), unordered|(rises^1)
	}
	return differing, unordered == 0
}

// reachDepth gives new prefixes to items whose own are used up. It returns false where their keys end, and so are equal.
func (r *radix) reachDepth(items []sortItem, depth int) bool {
	if len(r.keyOf(items[0].ref)) <= depth {
		for i := 0; i < len(items)-1 && !r.keepsTies; i++ {
			items[i].ref = superseded
		}
		return false
	}
	for i := range items {
		items[i].prefix = wordAt(r.keyOf(items[i].ref)[depth:])
	}
	return true
}

// wordAt returns the first eight bytes of a key, padded with zeros, as a number that sorts as they do.
func wordAt(key []byte) uint64 {
	if cap(key) < prefixBytes {
		var padded [prefixBytes]byte
		copy(padded[:], key)
		return binary.BigEndian.Uint64(padded[:])
	}
	return binary.BigEndian.Uint64(key[:prefixBytes]) &^ (math.MaxUint64 >> (8 * uint(len(key))))
}

// distribute orders items stably by the byte of their prefixes that starts at a bit.
func distribute(items, scratch []sortItem, shift int) {
	var next [256]int32
	for _, item := range items {
		next[byte(item.prefix>>shift)]++
	}
	var start int32
	for digit, count := range next {
		next[digit], start = start, start+count
	}
	for _, item := range items {
		place := &next[byte(item.prefix>>shift)]
		scratch[*place] = item
		*place++
	}
	copy(items, scratch)
}
