package state

import (
	"slices"
	"unsafe"
)

const (
	hugePageBytes = 2 << 20
	slabBytes     = 8 << 20
	regionBytes   = 64 << 20
)

// pool is where a store's entries get their memory: from the heap while that is within the store's budget,
// and then from a mapped file. So the entries of a key that stays in memory can be any number. A pool with no budget is the heap.
type pool struct {
	budget    *budget
	heapBytes int64
	isGuest   bool
	// pageBytes counts the first pages, and slab is what is left for later ones.
	pageBytes int
	slab      []byte
	// regions are mapped, and rest is what is left of the last. free holds blocks of them by their size.
	regions     [][]byte
	rest        []byte
	mappedBytes int
	free        map[int][][]byte
}

func (p *pool) heapLimit() int64 {
	if p.isGuest {
		return p.budget.allowed() / 4
	}
	return p.budget.allowed() * 5 / 4
}

// allocate makes a slice of items that hold no pointers.
func allocate[T any](p *pool, count int) []T {
	var item T
	size := count * int(unsafe.Sizeof(item))
	if p != nil && p.budget != nil {
		if p.heapBytes+int64(size) > p.heapLimit() {
			return unsafe.Slice((*T)(unsafe.Pointer(&p.mapped(size)[0])), count)
		}
		p.heapBytes += int64(size)
	}
	if size < hugePageBytes {
		return make([]T, count)
	}
	// Large state is read at random, so it spends much of its time on TLB misses unless it lies in huge pages.
	// What is skipped to start on one is never touched.
	room := make([]byte, size+hugePageBytes)
	room = room[-uintptr(unsafe.Pointer(&room[0]))%hugePageBytes:][:size]
	adviseHugePages(room)
	return unsafe.Slice((*T)(unsafe.Pointer(&room[0])), count)
}

// NewCells returns the zeroed cells of a hash table, which must hold no pointers.
func NewCells[T any](count int) []T { return allocateCells[T](nil, count) }

// allocateCells writes to each page first. One that is read first is faulted in twice, and interrupts every core.
func allocateCells[T any](p *pool, count int) []T {
	const pageBytes = 4096
	cells := allocate[T](p, count)
	for bytes, at := bytesOf(cells), 0; at < len(bytes); at += pageBytes {
		bytes[at] = 0
	}
	return cells
}

func bytesOf[T any](items []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), cap(items)*int(unsafe.Sizeof(items[0])))
}

// deallocate takes back what allocate has made.
func deallocate[T any](p *pool, items []T) {
	if p == nil || p.budget == nil || cap(items) == 0 {
		return
	}
	block := bytesOf(items)
	address := uintptr(unsafe.Pointer(&block[0]))
	if slices.ContainsFunc(p.regions, func(region []byte) bool { return address-uintptr(unsafe.Pointer(&region[0])) < uintptr(len(region)) }) {
		size := roundedSize(len(block))
		p.free[size] = append(p.free[size], unsafe.Slice(&block[0], size))
	} else {
		p.heapBytes -= int64(len(block))
	}
}

func roundedSize(size int) int {
	_, units := sizeClass(size)
	return units << unitShift
}

func (p *pool) mapped(size int) []byte {
	size = roundedSize(size)
	if free := p.free[size]; len(free) > 0 {
		block := free[len(free)-1]
		p.free[size] = free[:len(free)-1]
		clear(block)
		return block
	}
	if size >= regionBytes/2 {
		return p.addRegion(size)
	}
	if len(p.rest) < size {
		const firstRegion = 1 << 20
		p.rest = p.addRegion(max(size, min(max(p.mappedBytes, firstRegion), regionBytes)))
	}
	block := p.rest[:size:size]
	p.rest = p.rest[size:]
	return block
}

func (p *pool) addRegion(size int) []byte {
	region, err := p.budget.Map(size)
	checkDisk(err)
	if p.free == nil {
		p.free = map[int][][]byte{}
	}
	p.regions, p.mappedBytes = append(p.regions, region), p.mappedBytes+size
	return region
}

// withRoom returns the items with room for one more.
func withRoom[T any](p *pool, items []T) []T {
	if len(items) < cap(items) {
		return items
	}
	grown := append(allocate[T](p, max(2*len(items), 16))[:0], items...)
	deallocate(p, items)
	return grown
}

// newPage makes a slice that lasts as long as the pool. Once there are many, it cuts them from slabs that can lie in huge pages.
func newPage[T any](p *pool, count int) []T {
	var item T
	size := (count*int(unsafe.Sizeof(item)) + lineBytes - 1) &^ (lineBytes - 1)
	if p == nil || p.pageBytes < hugePageBytes/2 || size > slabBytes/8 {
		if p != nil {
			p.pageBytes += size
		}
		return allocate[T](p, count)
	}
	if len(p.slab) < size {
		p.slab = allocate[byte](p, slabBytes)
	}
	page := unsafe.Slice((*T)(unsafe.Pointer(&p.slab[0])), count)
	p.slab = p.slab[size:]
	return page
}
