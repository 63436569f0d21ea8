package state

const minIndexCells = 16

// index is an open-addressed hash table of ids. A cell holds 32 bits of the hash above the id, so
// that a probe rarely looks at a key that is not the one sought, and growth looks at none.
type index struct {
	cells []uint64
	count int
	pool  *pool
}

func newIndex() index { return index{cells: make([]uint64, minIndexCells)} }

func (x *index) mask() uint32 { return uint32(len(x.cells) - 1) }

// candidate returns the first id with the given hash at or after a position, and the position after it.
// It returns the id 0 where there is none. The first position to try is the hash itself.
func (x *index) candidate(hash, position uint32) (id, next uint32) {
	for mask := x.mask(); ; position++ {
		cell := x.cells[position&mask]
		if cell == 0 || uint32(cell>>32) == hash {
			return uint32(cell), position + 1
		}
	}
}

func (x *index) insert(hash, id uint32) { x.insertAt(hash, hash, id) }

// insertAt is insert after a search, which has found all cells taken from the hash's own up to a position.
func (x *index) insertAt(position, hash, id uint32) {
	// A small table stays sparse, so that a probe seldom takes a second step.
	const smallCells = 1 << 13
	if x.count++; 8*x.count > 5*len(x.cells) || len(x.cells) < smallCells && 4*x.count > len(x.cells) {
		x.grow()
		position = hash
	}
	x.place(position, uint64(hash)<<32|uint64(id))
}

func (x *index) grow() {
	old, taken := x.cells, 0
	x.cells = allocateCells[uint64](x.pool, 2*len(old))
	// The cells are packed first, since a branch on each would be wrong half the time.
	for _, cell := range old {
		old[taken] = cell
		taken += int((cell | -cell) >> 63)
	}
	for _, cell := range old[:taken] {
		x.place(uint32(cell>>32), cell)
	}
	deallocate(x.pool, old)
}

func (x *index) place(position uint32, cell uint64) {
	cells, mask := x.cells, x.mask()
	for cells[position&mask] != 0 {
		position++
	}
	cells[position&mask] = cell
}

// remove closes the gap by moving later cells back, so there are no tombstones to slow a probe.
func (x *index) remove(hash, id uint32) {
	mask := x.mask()
	gap := hash & mask
	for uint32(x.cells[gap]) != id {
		gap = (gap + 1) & mask
	}
	for next := (gap + 1) & mask; x.cells[next] != 0; next = (next + 1) & mask {
		home := uint32(x.cells[next] >> 32)
		if (next-home)&mask >= (next-gap)&mask {
			x.cells[gap], gap = x.cells[next], next
		}
	}
	x.cells[gap] = 0
	x.count--
}

func (x *index) reset() {
	if len(x.cells) > 64*max(x.count, minIndexCells) {
		x.cells, x.count = newIndex().cells, 0
		return
	}
	clear(x.cells)
	x.count = 0
}
