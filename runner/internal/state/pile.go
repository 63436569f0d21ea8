package state

import (
	"encoding/binary"
	"iter"
	"slices"
	"unsafe"
)

// Pile holds values in memory, and sorts them by the bytes of their keys and then by arrival. No key may start with another.
type Pile struct {
	// blocks hold the records. They never grow, so nothing is copied.
	blocks [][]byte
	bytes  int64
	// order has an item for each record, whose ref is its block and its start.
	order radix
	lines lines
}

// Len returns the number of values.
func (p *Pile) Len() int { return len(p.order.items) }

// Size returns about how many bytes the values take while they are sorted.
func (p *Pile) Size() int64 { return p.bytes + int64(p.Len())*2*int64(unsafe.Sizeof(sortItem{})) }

// Add stores copies.
func (p *Pile) Add(key, value []byte) {
	const leastBlock = 64 << 10
	length, last := 2*binary.MaxVarintLen32+len(key)+len(value), len(p.blocks)-1
	if last < 0 || len(p.blocks[last])+length > cap(p.blocks[last]) {
		p.blocks, last = append(p.blocks, allocate[byte](nil, max(length, leastBlock, int(min(p.bytes/4, slabBytes))))[:0]), last+1
	}
	block := p.blocks[last]
	p.order.items = append(withRoom(nil, p.order.items), sortItem{wordAt(key), uint64(last)<<32 | uint64(len(block))})
	p.blocks[last] = AppendRecord(block, key, value)
	p.bytes += int64(len(p.blocks[last]) - len(block))
}

func (p *Pile) from(ref uint64) []byte { return p.blocks[ref>>32][uint32(ref):] }

// Sorted yields the keys and values in order. It is called once.
func (p *Pile) Sorted() iter.Seq2[[]byte, []byte] {
	p.order.keepsTies, p.order.scratch = true, allocate[sortItem](nil, p.Len())
	p.order.keyOf = func(ref uint64) []byte {
		key, _, _ := DecodeRecord(p.from(ref))
		return key
	}
	p.order.sort()
	return func(yield func(key, value []byte) bool) {
		usual := int(p.bytes / int64(max(p.Len(), 1)))
		for items := range slices.Chunk(p.order.items, 4*touchedAtOnce) {
			for _, item := range items {
				record := p.from(item.ref)
				p.lines.addBytes(record[:min(usual, len(record))])
			}
			p.lines.read()
			for _, item := range items {
				if key, value, _ := DecodeRecord(p.from(item.ref)); !yield(key, value) {
					return
				}
			}
		}
	}
}
