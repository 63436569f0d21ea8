// Package spill keeps the keys that do not fit in memory, in scratch files.
//
// A key is in memory or here, never both, and nothing outlives the process. So a record is written once, at the
// end of a log, and taking it back clears a bit. Sorted runs of small items point to the records by their hashes,
// and by the times at which they fall due. Every write is sequential, and no merge moves a record.
package spill

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
	"slices"

	"github.com/fsqlc/fsqlc/vfs"
)

// Config is what a Disk needs.
type Config struct {
	NewFile func() (vfs.ScratchFile, error)
	// Check is given every result of a file's operation, and does not return where that is an error.
	Check func(error)
	// Memory is that of the state in front of the disk, whose own buffers and filter take up to a third as much.
	Memory int64
}

func (c *Config) bufferBytes() int { return int(min(max(c.Memory/256, 256), 256<<10)) }

// Due says when a record has to be taken back, in one of several queues.
type Due struct {
	Queue int
	Time  int64
	// Order settles a tie.
	Order uint64
}

// Disk holds contents under addresses. It belongs to one goroutine. The bytes that it returns are valid until its next call.
type Disk struct {
	log    log
	index  sorted
	filter filter
	queues []sorted
	// scans counts the loops over Addresses, during which no record may move.
	scans int

	record []byte
	dues   []Due
}

// New returns an empty Disk with so many queues.
func New(config Config, queues int) *Disk {
	d := &Disk{log: log{Config: &config}, filter: make(filter, 1), queues: make([]sorted, queues)}
	d.index.log = &d.log
	for i := range d.queues {
		d.queues[i].log = &d.log
	}
	return d
}

// After its length, a record has its hash, its dues, its address and its contents.
const duesAt = lengthBytes + 4

var errTooLarge = errors.New("one key's value has outgrown 2 GiB")

// Put adds a record under an address that has none. Flush must follow before any is looked for.
func (d *Disk) Put(hash uint32, address, contents []byte, dues []Due) {
	record := binary.LittleEndian.AppendUint32(append(d.record[:0], 0, 0, 0, 0), hash)
	record = binary.AppendUvarint(record, uint64(len(dues)))
	for _, due := range dues {
		record = binary.AppendUvarint(binary.AppendVarint(binary.AppendUvarint(record, uint64(due.Queue)), due.Time), due.Order)
	}
	record = append(binary.AppendUvarint(record, uint64(len(address))), address...)
	if d.record = append(record, contents...); int64(len(d.record)) >= largestRecord {
		d.log.Check(errTooLarge)
	}
	d.enter(d.record, dues)
}

func (d *Disk) enter(record []byte, dues []Due) {
	at := d.log.append(record)
	d.index.pending = append(d.index.pending, item{key: int64(binary.LittleEndian.Uint32(record[lengthBytes:])), place: at})
	for _, due := range dues {
		queue := &d.queues[due.Queue]
		queue.pending = append(queue.pending, item{due.Time, due.Order, at})
	}
	if len(d.index.pending)*itemBytes > max(int(d.log.Memory/32), d.log.bufferBytes()) {
		d.sortPending()
	}
}

// open reads a record, and leaves its dues in d.dues.
func (d *Disk) open(at place) (address, contents []byte) {
	rest := d.log.read(at)[duesAt:]
	number := func() uint64 {
		value, length := binary.Uvarint(rest)
		rest = rest[length:]
		return value
	}
	d.dues = d.dues[:0]
	for range number() {
		queue := number()
		time, length := binary.Varint(rest)
		rest = rest[length:]
		d.dues = append(d.dues, Due{int(queue), time, number()})
	}
	length := number()
	return rest[:length], rest[length:]
}

// Flush makes the records that were put known. It also moves those of the emptiest files, to free them.
func (d *Disk) Flush() {
	for s := d.log.wasteful(); s != nil && d.scans == 0; s = d.log.wasteful() {
		for at := range d.log.places(s, d.log.nextSerial) {
			d.open(at)
			d.enter(d.log.read(at), d.dues)
			d.log.remove(at)
		}
	}
	d.sortPending()
}

func (d *Disk) sortPending() {
	// A merge of all runs passes every hash, so the filter can then forget the records that are gone, and grow.
	if len(d.index.pending) > 0 && d.index.mergesFrom() == 0 {
		count := len(d.index.pending)
		for _, r := range d.index.runs {
			count += r.count
		}
		if words := int(min(int64(count), d.log.Memory/4/8)) + 1; words > len(d.filter) {
			d.filter = make(filter, words)
		} else {
			clear(d.filter)
		}
	}
	d.index.flush(func(items []item) {
		for i := range items {
			d.filter.add(uint32(items[i].key))
		}
	})
	for i := range d.queues {
		d.queues[i].flush(nil)
	}
}

// MayHold is false for most hashes that no record has, and reads no file.
func (d *Disk) MayHold(hash uint32) bool { return d.filter.mayHold(hash) }

// Take removes the record of an address, and returns its contents.
func (d *Disk) Take(hash uint32, address []byte) (contents []byte, found bool) {
	for at := range d.index.withKey(int64(hash)) {
		if held, contents := d.open(at); bytes.Equal(held, address) {
			d.remove(at)
			return contents, true
		}
	}
	return nil, false
}

// Next returns the first due of a queue.
func (d *Disk) Next(queue int) (_ Due, found bool) {
	if first := d.queues[queue].first(); first != nil {
		return Due{queue, first.key, first.order}, true
	}
	return Due{}, false
}

// TakeNext removes the record whose due Next has found, and returns it.
func (d *Disk) TakeNext(queue int) (address, contents []byte) {
	at := d.queues[queue].first().place
	address, contents = d.open(at)
	d.remove(at)
	return address, contents
}

func (d *Disk) remove(at place) {
	if d.log.remove(at); d.log.liveBytes == 0 {
		d.Close()
	}
}

// Addresses yields those of the records that the disk holds at this call, and still holds when their turn comes.
func (d *Disk) Addresses() iter.Seq[[]byte] {
	end := d.log.nextSerial
	return func(yield func([]byte) bool) {
		d.scans++
		defer func() { d.scans-- }()
		for _, s := range slices.Clone(d.log.segments) {
			for at := range d.log.places(s, end) {
				if address, _ := d.open(at); !yield(bytes.Clone(address)) {
					return
				}
			}
		}
	}
}

// Close removes all records and their files.
func (d *Disk) Close() {
	for _, s := range d.log.segments {
		s.close()
	}
	d.log.segments, d.log.liveBytes = nil, 0
	d.index.clear()
	for i := range d.queues {
		d.queues[i].clear()
	}
}
