package state

import (
	"sync/atomic"

	"github.com/fsqlc/fsqlc/vfs"
)

// Memory is a number of bytes that stores share. Each takes what it needs until all is taken, and from
// then on keeps within what it has, since it reuses its pages and does not give them back.
type Memory struct {
	limit         int64
	taken, stores atomic.Int64
}

// NewMemory returns memory of so many bytes.
func NewMemory(limit int64) *Memory { return &Memory{limit: max(limit, 1)} }

// Limit returns the number of bytes.
func (m *Memory) Limit() int64 { return m.limit }

// Overflow is where a store puts what does not fit in its memory. Nothing is called before that happens.
type Overflow struct {
	// NewFile returns a place for whole keys.
	NewFile func() (vfs.ScratchFile, error)
	// Map returns zeroed memory that the system pages out to a file, for keys that are too large to move whole.
	Map func(bytes int) ([]byte, error)
}

// budget is one store's part of a Memory.
type budget struct {
	Overflow
	memory *Memory
	// taken is the most that the store has held, and bytes its limit, which is 0 while it may take more.
	taken, bytes int64
	// stuck is the size below which the last eviction could not get.
	stuck int64
}

// KeepWithin has the store share some memory, and move the rest of its state to disk. It is called once all
// states are declared, and before Restore.
func (s *Store) KeepWithin(memory *Memory, overflow Overflow) {
	memory.stores.Add(1)
	s.budget = &budget{Overflow: overflow, memory: memory}
	s.pool.budget = s.budget
	for _, guest := range s.guests {
		guest.budget, guest.isGuest = s.budget, true
	}
}

// Page has a scratch table, which may grow as large as a key, go to the store's mapped file too.
func (s *Store) Page(scratch *Keys) { s.guests = append(s.guests, &scratch.store.pool) }

// Release gives the store's memory back to the others, and removes its files. The store is not used afterwards.
func (s *Store) Release() {
	if s.disk != nil {
		s.disk.Close()
	}
	if b := s.budget; b != nil {
		b.memory.taken.Add(-b.taken)
		b.memory.stores.Add(-1)
	}
}

// allowed returns the most that the store may come to hold.
func (b *budget) allowed() int64 {
	if b.bytes > 0 {
		return b.bytes
	}
	return max(b.memory.limit-b.memory.taken.Load()+b.taken, b.leastShare())
}

func (b *budget) leastShare() int64 { return b.memory.limit/(2*b.memory.stores.Load()) + 1 }

// isPassedBy reports whether a store of some size has to evict.
func (b *budget) isPassedBy(size int64) bool {
	if b.bytes == 0 {
		if size <= b.taken {
			return false
		}
		allowed := b.allowed()
		b.memory.taken.Add(min(size, allowed) - b.taken)
		if b.taken = min(size, allowed); size <= allowed {
			return false
		}
		b.bytes = allowed
	}
	// Where large keys alone pass the budget, a sweep after every batch would gain nothing.
	b.stuck = min(b.stuck, size)
	return size > max(b.bytes, b.stuck+b.bytes/2)
}
