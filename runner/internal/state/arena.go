package state

import (
	"errors"
	"math/bits"
	"unsafe"
)

var errTooLarge = errors.New("one state of a task has outgrown 32 GiB of memory: raise the parallelism, or lower 'state.backend.disk.memory'")

const (
	unitShift      = 3
	arenaPageShift = 13 // in units
	arenaPageBytes = 1 << (arenaPageShift + unitShift)
	maxArenaPages  = 1 << (32 - arenaPageShift)
	exactClasses   = 32
	// A block larger than this has a page to itself.
	maxSharedBlock = arenaPageBytes / 8
	sizeClasses    = exactClasses + 5*8 + 1
)

// block is the address of bytes in an arena: a page, and an offset in units of 8 bytes.
type block uint32

// arena hands out 8-aligned blocks from pages that hold no pointers, with a free list for each size
// class. The owner of a block remembers its length.
type arena struct {
	pages     [][]byte
	freePages []int
	pool      *pool
	// shared lists the pages that are cut into blocks, and current counts those begun.
	shared    []int
	current   int
	next, end block
	// free lies apart from the blocks, since a free block is seldom in the cache.
	free [sizeClasses]freeList[block]
	used int64
}

// sizeClass rounds a length up to units: exactly for small ones, and then in steps of an eighth.
func sizeClass(length int) (class, units int) {
	units = (length + 7) >> unitShift
	if units <= exactClasses {
		return units, units
	}
	shift := bits.Len(uint(units-1)) - 4
	steps := (units-1)>>shift + 1
	return exactClasses + (shift-2)*8 + steps - 8, steps << shift
}

func (a *arena) bytes(b block, length int) []byte {
	if length == 0 {
		return []byte{}
	}
	start := int(b&(1<<arenaPageShift-1)) << unitShift
	return a.pages[b>>arenaPageShift][start : start+length]
}

// pointer returns the start of a block that is not empty.
func (a *arena) pointer(b block) unsafe.Pointer {
	return unsafe.Pointer(&a.pages[b>>arenaPageShift][int(b&(1<<arenaPageShift-1))<<unitShift])
}

func (a *arena) allocate(length int) block {
	if length == 0 {
		return 0
	}
	if length > maxSharedBlock {
		a.used += int64(length)
		return block(a.addPage(allocate[byte](a.pool, length)) << arenaPageShift)
	}
	class, units := sizeClass(length)
	a.used += int64(units) << unitShift
	if free := &a.free[class]; free.len() > 0 {
		return free.take()
	}
	if a.end-a.next < block(units) {
		a.beginSharedPage()
	}
	a.next += block(units)
	return a.next - block(units)
}

func (a *arena) beginSharedPage() {
	if a.current == len(a.shared) {
		a.shared = append(a.shared, a.addPage(newPage[byte](a.pool, arenaPageBytes)))
	}
	a.next = block(a.shared[a.current] << arenaPageShift)
	a.end = a.next + 1<<arenaPageShift
	a.current++
}

func (a *arena) addPage(page []byte) int {
	if n := len(a.freePages); n > 0 {
		number := a.freePages[n-1]
		a.freePages, a.pages[number] = a.freePages[:n-1], page
		return number
	}
	if len(a.pages) == maxArenaPages-1 {
		panic(Failure{errTooLarge})
	}
	a.pages = append(a.pages, page)
	return len(a.pages) - 1
}

func (a *arena) release(b block, length int) {
	switch {
	case length == 0:
	case length > maxSharedBlock:
		a.used -= int64(length)
		deallocate(a.pool, a.pages[b>>arenaPageShift])
		a.pages[b>>arenaPageShift] = nil
		a.freePages = append(a.freePages, int(b>>arenaPageShift))
	default:
		class, units := sizeClass(length)
		a.used -= int64(units) << unitShift
		a.free[class].put(b)
	}
}

// fits reports whether a block that was allocated for one length also serves another.
func fits(allocated, wanted int) bool {
	if allocated > maxSharedBlock || wanted > maxSharedBlock {
		return allocated == wanted
	}
	have, _ := sizeClass(allocated)
	want, _ := sizeClass(wanted)
	return have == want
}

// reset frees every block, and keeps the shared pages.
func (a *arena) reset() {
	if len(a.pages) > len(a.shared) {
		kept := make([][]byte, len(a.shared))
		for i, number := range a.shared {
			kept[i], a.shared[i] = a.pages[number], i
		}
		a.pages = kept
	}
	for class := range a.free {
		a.free[class].reset()
	}
	a.freePages, a.current, a.next, a.end, a.used = nil, 0, 0, 0, 0
}
