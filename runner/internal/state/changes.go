package state

import (
	"iter"
	"slices"
	"unsafe"
)

// Changes are the records of a store that were written or removed in some span of time.
type Changes struct {
	// Epoch is the number of barriers that the store had passed when these changes were made.
	Epoch int
	// Replaced counts the earlier records that these replace or remove.
	Replaced int64
	// Continues says that the next changes to be spilled come at once, and that their keys all follow these.
	Continues bool

	// The records lie in chunks, so that they are never copied again. data is the last, still being filled.
	chunks [][]byte
	data   []byte
	count  int
	// ordered says that the records are added in the order of their keys. Then stretches cuts them up by chunk and
	// key group, as far as cut in data. Otherwise order has an item for each, whose ref is its chunk and its start.
	ordered   bool
	stretches []stretch
	cut       struct{ bytes, count int }
	order     radix

	spare spare
	lines lines
}

type stretch struct {
	records []byte
	count   int
}

// spare takes memory back for the store's later changes. Fresh memory costs a page fault for each 4 KiB.
type spare struct {
	chunks chan []byte
	items  chan []sortItem
}

const (
	chunkBytes  = 1 << 16
	spareChunks = 256
	spareItems  = 1 << 16
)

func newSpare() spare { return spare{make(chan []byte, spareChunks), make(chan []sortItem, 4)} }

// offer drops an item for which there is no room.
func offer[T any](spares chan []T, items []T) {
	select {
	case spares <- items[:0]:
	default:
	}
}

// reuse returns nil where there is no spare.
func reuse[T any](spares chan []T) []T {
	select {
	case items := <-spares:
		return items
	default:
		return nil
	}
}

// successor returns empty changes that share the spare memory.
func (c *Changes) successor(epoch int) *Changes { return &Changes{Epoch: epoch, spare: c.spare} }

// Len returns the number of changes.
func (c *Changes) Len() int { return c.count }

// Sorted yields the last change of each record, in the order of their keys: some records of one key group at a time, and
// how many they are. It is called once.
func (c *Changes) Sorted() iter.Seq2[[]byte, int] {
	if c.ordered {
		c.endStretch()
		return func(yield func([]byte, int) bool) {
			for _, s := range c.stretches {
				if !yield(s.records, s.count) {
					return
				}
			}
		}
	}
	c.order.scratch, c.order.keyOf = reuse(c.spare.items), func(ref uint64) []byte {
		key, _, _ := DecodeRecord(c.from(ref))
		return key
	}
	c.order.sort()
	return func(yield func([]byte, int) bool) {
		for items := range slices.Chunk(slices.DeleteFunc(c.order.items, func(item sortItem) bool { return item.ref == superseded }), touchedAtOnce) {
			for _, item := range items {
				c.lines.add(unsafe.Pointer(&c.from(item.ref)[0]))
			}
			c.lines.read()
			for _, item := range items {
				record := c.from(item.ref)
				if _, _, rest := DecodeRecord(record); !yield(record[:len(record)-len(rest)], 1) {
					return
				}
			}
		}
	}
}

// Release gives the memory back to the store. The changes must not be read afterwards.
func (c *Changes) Release() {
	for _, chunk := range append(c.chunks, c.data) {
		if cap(chunk) >= chunkBytes && cap(chunk) <= 2*chunkBytes {
			offer(c.spare.chunks, chunk)
		}
	}
	for _, items := range [][]sortItem{c.order.items, c.order.scratch} {
		if cap(items) > 0 && cap(items) <= spareItems {
			offer(c.spare.items, items)
		}
	}
	c.chunks, c.data, c.stretches, c.order = nil, nil, nil, radix{}
}

// size includes the scratch space of the sort.
func (c *Changes) size() int64 {
	return int64(len(c.chunks))*chunkBytes + int64(len(c.order.items))*2*int64(unsafe.Sizeof(sortItem{}))
}

func (c *Changes) from(ref uint64) []byte {
	if chunk := int(ref >> 32); chunk < len(c.chunks) {
		return c.chunks[chunk][uint32(ref):]
	}
	return c.data[uint32(ref):]
}

// write adds a record. front is its key and then the start of its value, and rest is the rest of that.
func (c *Changes) write(front []byte, keyLength int, rest []byte) {
	c.data = append(c.begin(front, keyLength, len(front)-keyLength+len(rest)), rest...)
}

// remove adds the removal of an earlier record.
func (c *Changes) remove(key []byte) {
	c.data = c.begin(key, len(key), -1)
	c.Replaced++
}

func (c *Changes) begin(front []byte, keyLength, valueLength int) []byte {
	const slack = chunkBytes / 16
	if len(c.data) >= chunkBytes-slack || c.data == nil {
		c.nextChunk()
	}
	if c.count++; !c.ordered {
		c.addItem(front[:keyLength])
	}
	return append(appendLengths(c.data, keyLength, valueLength), front...)
}

func (c *Changes) nextChunk() {
	if c.data != nil {
		c.endStretch()
		c.chunks, c.cut.bytes = append(c.chunks, c.data), 0
	}
	if c.data = reuse(c.spare.chunks); c.data == nil && (len(c.chunks) > 0 || c.ordered) {
		c.data = make([]byte, 0, chunkBytes)
	}
}

func (c *Changes) addItem(key []byte) {
	items := c.order.items
	if items == nil {
		items = reuse(c.spare.items)
	}
	if len(items) == cap(items) {
		// Doubling leaves less garbage than append does.
		items = slices.Grow(items, len(items)+fewItems)
	}
	c.order.items = append(items, sortItem{wordAt(key), uint64(len(c.chunks))<<32 | uint64(len(c.data))})
}

// endStretch follows the last record of a key group.
func (c *Changes) endStretch() {
	if c.ordered && c.count > c.cut.count {
		c.stretches = append(c.stretches, stretch{c.data[c.cut.bytes:], c.count - c.cut.count})
		c.cut.bytes, c.cut.count = len(c.data), c.count
	}
}
