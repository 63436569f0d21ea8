package spill

import (
	"cmp"
	"iter"
	"slices"
	"unsafe"
)

// item points to a record, under a hash or a time.
type item struct {
	key   int64
	order uint64
	place
}

const itemBytes = int(unsafe.Sizeof(item{}))

func (a *item) before(b *item) bool { return a.key < b.key || a.key == b.key && a.order < b.order }

// asBytes serves for a file that no other process reads.
func asBytes(items []item) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*itemBytes)
}

// blockItems is how many items a search reads at once.
const blockItems = 64

// run is items in order, which are searched, or read once from the start.
type run struct {
	tape
	count int
	// fences has the first key of each block.
	fences []int64
	// ahead is the rest of the first fetched items.
	fetched       int
	ahead, buffer []item
}

func (r *run) left() int { return r.count - r.fetched + len(r.ahead) }

func (r *run) itemsAt(buffer []item, first, most int) []item {
	count := min(most, r.count-first)
	buffer = slices.Grow(buffer[:0], count)[:count]
	r.readAt(asBytes(buffer), int64(first)*int64(itemBytes))
	return buffer
}

// first returns nil at the end.
func (r *run) first() *item {
	if len(r.ahead) == 0 {
		if r.fetched == r.count {
			return nil
		}
		r.buffer = r.itemsAt(r.buffer, r.fetched, r.bufferBytes()/4/itemBytes+1)
		r.ahead, r.fetched = r.buffer, r.fetched+len(r.buffer)
	}
	return &r.ahead[0]
}

// earliest returns the run whose first item comes first, or nil where all have ended.
func earliest(runs []*run) (found *run) {
	var least *item
	for _, r := range runs {
		if first := r.first(); first != nil && (least == nil || first.before(least)) {
			found, least = r, first
		}
	}
	return found
}

// sorted is a set of items in a few runs. Nothing is deleted from it: a merge leaves out the items whose records are gone.
type sorted struct {
	log *log
	// runs has the oldest first, and each held more than all later ones when it was last looked at.
	runs []*run
	// pending waits for flush.
	pending []item
	block   []item
}

// mergesFrom returns the first run that the next flush merges with the pending items.
func (s *sorted) mergesFrom() int {
	from, newer := len(s.runs), len(s.pending)
	for i, r := range slices.Backward(s.runs) {
		if 2*r.left() <= 3*newer {
			from = i
		}
		newer += r.left()
	}
	return from
}

// flush makes a run of the pending items and some newer runs, and shows its items to a caller that asks for them.
func (s *sorted) flush(show func([]item)) {
	if len(s.pending) == 0 {
		return
	}
	slices.SortFunc(s.pending, func(a, b item) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Compare(a.order, b.order)
	})
	from, merged := s.mergesFrom(), &run{tape: tape{Config: s.log.Config}}
	// The new run is among the others from the start, so that it is closed with them should a write fail.
	inputs := append(slices.Clone(s.runs[from:]), &run{ahead: s.pending})
	s.runs = append(s.runs, merged)
	for r := earliest(inputs); r != nil; {
		for s.block = s.block[:0]; r != nil && len(s.block) < blockItems; r = earliest(inputs) {
			if s.log.holder(r.ahead[0].serial) != nil {
				s.block = append(s.block, r.ahead[0])
			}
			r.ahead = r.ahead[1:]
		}
		if len(s.block) > 0 {
			merged.append(asBytes(s.block))
			merged.count, merged.fences = merged.count+len(s.block), append(merged.fences, s.block[0].key)
			if show != nil {
				show(s.block)
			}
		}
	}
	merged.seal()
	for _, r := range inputs {
		r.close()
	}
	s.runs, s.pending = append(s.runs[:from], merged), s.pending[:0]
}

// withKey yields the places of the records that are left under a key, the newer runs' first.
func (s *sorted) withKey(key int64) iter.Seq[place] {
	return func(yield func(place) bool) {
		for _, r := range slices.Backward(s.runs) {
			block, _ := slices.BinarySearch(r.fences, key)
			for block = max(block-1, 0); block < len(r.fences) && r.fences[block] <= key; block++ {
				s.block = r.itemsAt(s.block, block*blockItems, blockItems)
				for i := range s.block {
					if found := &s.block[i]; found.key == key && s.log.holder(found.serial) != nil && !yield(found.place) {
						return
					}
				}
			}
		}
	}
}

// first returns the first item whose record is left, or nil. It uses up those before it, so the set is then only a queue.
func (s *sorted) first() *item {
	for r := earliest(s.runs); r != nil; r = earliest(s.runs) {
		if s.log.holder(r.ahead[0].serial) != nil {
			return &r.ahead[0]
		}
		r.ahead = r.ahead[1:]
	}
	return nil
}

func (s *sorted) clear() {
	for _, r := range s.runs {
		r.close()
	}
	s.runs, s.pending = nil, s.pending[:0]
}
