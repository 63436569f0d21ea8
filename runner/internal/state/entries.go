package state

import "unsafe"

type entrySlot struct {
	// sequence rises with each entry that is added. It names the entry in a checkpoint.
	sequence   uint64
	owner      Key
	prev, next Entry
	// block holds the words, the entry's key and the value, where they do not fit after the slot.
	block                  block
	keyLength, valueLength uint32
}

const (
	slotBytes = int(unsafe.Sizeof(entrySlot{}))
	// mostRoom keeps an entry within two cache lines, as a rule.
	mostRoom = 80
)

// entries is a column of slots, each followed by room for short contents. So reading a short entry misses the cache once.
type entries struct {
	pages []unsafe.Pointer
	pool  *pool
	// room is set by the length of the first entry.
	room int
}

func (c *entries) at(id uint32) *entrySlot {
	return (*entrySlot)(unsafe.Add(c.pages[id>>pageShift], int(id&(pageItems-1))*(slotBytes+c.room)))
}

// reach is at for a slot whose page may not exist yet, and whose contents will have some length.
func (c *entries) reach(id uint32, length int) *entrySlot {
	if int(id>>pageShift) >= len(c.pages) {
		c.grow(length)
	}
	return c.at(id)
}

func (c *entries) grow(length int) {
	// Integers are encoded in as few bytes as they need, and the first are often the smallest.
	if room := (length + length/4 + 7) &^ 7; c.pages == nil && room <= mostRoom {
		c.room = room
	}
	c.pages = append(c.pages, unsafe.Pointer(&newPage[uint64](c.pool, pageItems*(slotBytes+c.room)/8+1)[0]))
}

// beside returns the first bytes of the room after a slot. A word can be read from any of them.
func (slot *entrySlot) beside(length int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(slot), slotBytes)), length+8)[:length]
}
