package state

import (
	"encoding/binary"
	"iter"
	"math"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// Inbox holds rows until the watermark passes them, and then hands them out in order of time.
//
// It is in no checkpoint. Its operator moves the rows into keyed state, under timers, before a checkpoint and when
// the inbox is full. Most rows wait too briefly for either, and so cost no entry and no timer.
type Inbox struct {
	keys     *Keys
	ordinals []int
	limit    int64

	// A block of the arena holds a header, the key and the row.
	arena    arena
	queue    timeQueue
	arrivals uint32

	key, row []byte
	taken    []deadline
	due      []Due
}

// Due is a row out of an Inbox.
type Due struct {
	Key  Key
	Time int64
	Kind types.RowKind
	// Row is as AppendRow encodes it.
	Row []byte
}

// The header of a block.
const (
	keyLengthAt, rowLengthAt, kindAt = 0, 4, 8
	inboxHeader                      = 9
)

// inboxBytes is what the inboxes of all subtasks of an operator's input may hold.
const inboxBytes = 64 << 20

// Inbox declares one for rows whose key columns are at the given ordinals, in one of so many subtasks.
func (k *Keys) Inbox(ordinals []int, parallelism int) *Inbox {
	b := &Inbox{keys: k, ordinals: ordinals, limit: inboxBytes / int64(parallelism)}
	b.arena.pool = &k.store.heap
	k.store.inboxes, k.store.KeepsWaitingRows = append(k.store.inboxes, b), true
	return b
}

// Add keeps a copy of a row.
func (b *Inbox) Add(batch *vec.Batch, row int, time int64) {
	b.key = AppendColumns(b.key[:0], batch.Columns, b.ordinals, row)
	b.row = AppendRow(b.row[:0], batch.Columns, row)
	length := inboxHeader + len(b.key) + len(b.row)
	at := b.arena.allocate(length)
	contents := b.arena.bytes(at, length)
	binary.LittleEndian.PutUint32(contents[keyLengthAt:], uint32(len(b.key)))
	binary.LittleEndian.PutUint32(contents[rowLengthAt:], uint32(len(b.row)))
	contents[kindAt] = byte(batch.Kinds[row])
	copy(contents[inboxHeader:], b.key)
	copy(contents[inboxHeader+len(b.key):], b.row)
	b.arrivals++
	b.queue.push(deadline{time: time, id: uint32(at), order: b.arrivals})
}

// Full reports whether the rows have to move into keyed state, which can go to disk.
func (b *Inbox) Full() bool {
	limit := b.limit
	if budget := b.keys.store.budget; budget != nil {
		limit = min(limit, budget.allowed()/8)
	}
	return b.size() > limit || b.arrivals > math.MaxInt32
}

func (b *Inbox) size() int64 { return b.arena.used + 16*int64(b.queue.count) }

// takenAtOnce keeps in the cache what is prefetched for the rows.
const takenAtOnce = 256

// Take removes the first rows that are not after a time, in order of time and then of arrival: about takenAtOnce of
// them, and all of those that have the same time. They are valid until the next Take.
func (b *Inbox) Take(until int64) []Due {
	for _, d := range b.taken {
		key, row := b.contents(d)
		b.arena.release(block(d.id), inboxHeader+len(key)+len(row))
	}
	b.taken = b.taken[:0]
	for first, found := b.queue.popUntil(until); found; first, found = b.queue.popUntil(until) {
		if b.taken = append(b.taken, first); len(b.taken) == takenAtOnce {
			until = first.time
		}
	}
	if b.queue.count == 0 {
		b.arrivals = 0
	}
	if len(b.taken) == 0 {
		return nil
	}
	return b.resolveTaken()
}

// Keys returns the key of each row that was just taken. It is valid until the table next resolves a batch.
func (b *Inbox) Keys() []Key { return b.keys.resolved }

// Release hands out all rows that are not after a time. The store settles after each Take.
func (b *Inbox) Release(until int64, take func([]Due) error) error {
	for due := b.Take(until); due != nil; due = b.Take(until) {
		if err := take(due); err != nil {
			return err
		}
		if err := b.keys.store.Settle(); err != nil {
			return err
		}
	}
	return nil
}

// Drain is Release a row at a time.
func (b *Inbox) Drain(until int64, take func(Due)) error {
	return b.Release(until, func(due []Due) error {
		for _, row := range due {
			take(row)
		}
		return nil
	})
}

// DecodeDue makes a batch of some rows.
func DecodeDue(due []Due, batch *vec.Batch) {
	batch.Reset(len(due))
	for i, row := range due {
		batch.Kinds[i] = row.Kind
		DecodeRow(row.Row, batch.Columns, i)
	}
}

// ByTime yields the runs of rows that have the same time.
func ByTime(due []Due) iter.Seq[[]Due] {
	return func(yield func([]Due) bool) {
		for start, end := 0, 1; start < len(due); start, end = end, end+1 {
			for end < len(due) && due[end].Time == due[start].Time {
				end++
			}
			if !yield(due[start:end]) {
				return
			}
		}
	}
}

func (b *Inbox) resolveTaken() []Due {
	b.due = sized(b.due, len(b.taken))
	for i, d := range b.taken {
		b.due[i] = Due{Time: d.time, Kind: types.RowKind(b.arena.bytes(block(d.id), inboxHeader)[kindAt])}
	}
	b.keys.encoded.reset()
	for i, d := range b.taken {
		var key []byte
		key, b.due[i].Row = b.contents(d)
		b.keys.encoded.addAppended(append(b.keys.encoded.bytes, key...))
	}
	for i, key := range b.keys.resolveEncoded(len(b.due), nil) {
		b.due[i].Key = key
	}
	return b.due
}

func (b *Inbox) contents(d deadline) (key, row []byte) {
	header := b.arena.bytes(block(d.id), inboxHeader)
	keyEnd := inboxHeader + int(binary.LittleEndian.Uint32(header[keyLengthAt:]))
	contents := b.arena.bytes(block(d.id), keyEnd+int(binary.LittleEndian.Uint32(header[rowLengthAt:])))
	return contents[inboxHeader:keyEnd], contents[keyEnd:]
}
