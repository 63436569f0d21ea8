package state

import "unsafe"

const (
	pageShift = 10
	pageItems = 1 << pageShift
)

// column is an array that grows by pages, so that nothing is copied and no pointer into it goes stale.
type column[T any] struct {
	pages []*[pageItems]T
	pool  *pool
}

func (c *column[T]) at(id uint32) *T { return &c.pages[id>>pageShift][id&(pageItems-1)] }

// reach is at for an item whose page may not exist yet.
func (c *column[T]) reach(id uint32) *T {
	if !c.covers(id) {
		c.growTo(id)
	}
	return c.at(id)
}

// get returns the zero value for an item whose page does not exist yet.
func (c *column[T]) get(id uint32) (item T) {
	if c.covers(id) {
		item = *c.at(id)
	}
	return item
}

func (c *column[T]) covers(id uint32) bool { return int(id>>pageShift) < len(c.pages) }

func (c *column[T]) growTo(id uint32) {
	for !c.covers(id) {
		c.pages = append(c.pages, (*[pageItems]T)(newPage[T](c.pool, pageItems)))
	}
}

// zero clears the items up to last.
func (c *column[T]) zero(last uint32) {
	for p, page := range c.pages {
		if remaining := int(last) + 1 - p<<pageShift; remaining > 0 {
			clear(page[:min(remaining, pageItems)])
		}
	}
}

// ids hands out small numbers from 1, and reuses those that come back.
type ids struct {
	last uint32
	free freeList[uint32]
}

func (p *ids) take() uint32 {
	if p.free.len() > 0 {
		return p.free.take()
	}
	p.last++
	return p.last
}

func (p *ids) release(id uint32) { p.free.put(id) }
func (p *ids) inUse() int        { return int(p.last) - p.free.len() }
func (p *ids) reset() {
	p.last = 0
	p.free.reset()
}

// asWords views the start of an 8-aligned block as n words.
func asWords(block []byte, n int) []int64 {
	return unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(block))), n)
}
