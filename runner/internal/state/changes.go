package state

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// Changes are the records of a store that were written or removed in some span of time.
//
// A record's key is the key group, the table's number, the encoded key with its length, the namespace,
// the state's number and, for an entry, its sequence number. So the records of a key sort together,
// and those of a collection in the order in which they were added.
type Changes struct {
	// Epoch is the number of barriers that the store had passed when these changes were made.
	Epoch int
	// Replaced counts the earlier records that these replace or remove.
	Replaced int64
	// Continues says that the next changes to be spilled come at once, and that their keys all follow these.
	Continues bool

	// The bytes lie in chunks, so that they are never copied again. data is the last, still being filled.
	chunks           [][]byte
	data             []byte
	records, scratch []changedRecord
	spare            spare
	lines            lines
}

// spare takes memory back for the store's later changes. Fresh memory costs a page fault for each 4 KiB.
type spare struct {
	chunks  chan []byte
	records chan []changedRecord
}

func newSpare() spare { return spare{make(chan []byte, spareChunks), make(chan []changedRecord, 4)} }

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
func (c *Changes) successor(epoch int) *Changes {
	return &Changes{Epoch: epoch, spare: c.spare, records: reuse(c.spare.records)}
}

const (
	chunkBytes   = 1 << 17
	spareChunks  = 128
	spareRecords = 1 << 16
	prefixBytes  = 8
	fewRecords   = 16
	// superseded is the key length of a change that a later one of the same record has replaced.
	superseded = 0
)

type changedRecord struct {
	// prefix is the bytes of the key that the sort has reached.
	prefix       uint64
	chunk, start int32
	// valueLength is -1 for a removal.
	keyLength, valueLength int32
}

// Len returns the number of changes.
func (c *Changes) Len() int { return len(c.records) }

// Sorted yields the last change of each record, in the order of their keys. A nil value is a removal.
// It is called once.
func (c *Changes) Sorted() iter.Seq2[[]byte, []byte] {
	c.scratch = sized(reuse(c.spare.records), len(c.records))
	c.sort(c.records, c.scratch, 0)
	return func(yield func(key, value []byte) bool) {
		const ahead = 32
		for i, record := range c.records {
			if i%ahead == 0 {
				c.prefetch(c.records[i:min(i+ahead, len(c.records))])
			}
			if record.keyLength == superseded {
				continue
			}
			key := c.key(record)
			var value []byte
			if record.valueLength >= 0 {
				value = c.from(record)[len(key):][:record.valueLength]
			}
			if !yield(key, value) {
				return
			}
		}
	}
}

// sort orders records whose keys agree before depth and whose prefixes are the bytes from there. It is a
// stable radix sort, which reads a key once for each eight bytes, where comparisons would miss the cache each time.
func (c *Changes) sort(records, scratch []changedRecord, depth int32) {
	if len(records) < 2 {
		return
	}
	var differing, unordered uint64
	for i, record := range records[1:] {
		_, rises := bits.Sub64(records[i].prefix, record.prefix, 0)
		differing, unordered = differing|(record.prefix^records[i].prefix), unordered|(rises^1)
	}
	if unordered == 0 {
		return
	}
	if differing == 0 {
		c.sortDeeper(records, scratch, depth+prefixBytes)
		return
	}
	shift := 0
	if len(records) <= fewRecords {
		sortFew(records)
	} else {
		shift = max(bits.Len64(differing)-8, 0)
		distribute(records, scratch, shift)
	}
	for start, end := 0, 1; start < len(records); start, end = end, end+1 {
		for end < len(records) && records[end].prefix>>shift == records[start].prefix>>shift {
			end++
		}
		if end-start > 1 {
			c.sort(records[start:end], scratch, depth)
		}
	}
}

func sortFew(records []changedRecord) {
	for i, record := range records {
		for ; i > 0 && records[i-1].prefix > record.prefix; i-- {
			records[i] = records[i-1]
		}
		records[i] = record
	}
}

// sortDeeper is sort for records whose prefixes are used up. No key starts with another, so keys that end here are equal.
func (c *Changes) sortDeeper(records, scratch []changedRecord, depth int32) {
	if records[0].keyLength <= depth {
		for i := range records[1:] {
			records[i].keyLength = superseded
		}
		return
	}
	for i := range records {
		records[i].prefix = wordAt(c.key(records[i])[depth:])
	}
	c.sort(records, scratch, depth)
}

// wordAt returns the first eight bytes of a key, padded with zeros, as a number that sorts as they do.
func wordAt(key []byte) uint64 {
	if cap(key) < prefixBytes {
		var padded [prefixBytes]byte
		copy(padded[:], key)
		return binary.BigEndian.Uint64(padded[:])
	}
	return binary.BigEndian.Uint64(key[:prefixBytes]) &^ (math.MaxUint64 >> (8 * uint(len(key))))
}

// distribute orders records stably by the byte of their prefixes that starts at a bit.
func distribute(records, scratch []changedRecord, shift int) {
	var next [256]int32
	for _, record := range records {
		next[byte(record.prefix>>shift)]++
	}
	var start int32
	for digit, count := range next {
		next[digit], start = start, start+count
	}
	for _, record := range records {
		place := &next[byte(record.prefix>>shift)]
		scratch[*place] = record
		*place++
	}
	copy(records, scratch)
}

// Release gives the memory back to the store. The changes must not be read afterwards.
func (c *Changes) Release() {
	for _, chunk := range append(c.chunks, c.data) {
		if cap(chunk) >= chunkBytes && cap(chunk) <= 2*chunkBytes {
			offer(c.spare.chunks, chunk)
		}
	}
	for _, records := range [][]changedRecord{c.records, c.scratch} {
		if cap(records) <= spareRecords {
			offer(c.spare.records, records)
		}
	}
	c.chunks, c.data, c.records, c.scratch = nil, nil, nil, nil
}

// size includes the scratch space of the sort.
func (c *Changes) size() int64 {
	return int64(len(c.chunks))*chunkBytes + int64(len(c.records))*2*int64(unsafe.Sizeof(changedRecord{}))
}

func (c *Changes) from(record changedRecord) []byte {
	if int(record.chunk) < len(c.chunks) {
		return c.chunks[record.chunk][record.start:]
	}
	return c.data[record.start:]
}

func (c *Changes) key(record changedRecord) []byte { return c.from(record)[:record.keyLength] }

// room returns the bytes to which the next record is appended.
func (c *Changes) room() []byte {
	const slack = chunkBytes / 16
	if len(c.data) >= chunkBytes-slack {
		c.chunks, c.data = append(c.chunks, c.data), nil
	}
	if c.data == nil {
		if c.data = reuse(c.spare.chunks); c.data == nil && (len(c.chunks) > 0 || cap(c.records) > fewRecords) {
			c.data = make([]byte, 0, chunkBytes)
		}
	}
	return c.data
}

// begin adds a removal of the record whose key ends data. Appending a value and calling end makes it a write.
func (c *Changes) begin(data []byte) {
	start := len(c.data)
	c.data = data
	if len(c.records) == cap(c.records) {
		// Doubling leaves less garbage than append does.
		c.records = slices.Grow(c.records, len(c.records)+fewRecords)
	}
	c.records = append(c.records, changedRecord{wordAt(data[start:]), int32(len(c.chunks)), int32(start), int32(len(data) - start), -1})
}

func (c *Changes) end(data []byte) {
	c.records[len(c.records)-1].valueLength = int32(len(data) - len(c.data))
	c.data = data
}

// appendSequence writes a number so that its bytes sort as it does.
func appendSequence(dst []byte, sequence uint64) []byte {
	var word [8]byte
	binary.BigEndian.PutUint64(word[:], sequence)
	size := (bits.Len64(sequence) + 7) >> 3
	return append(append(dst, byte(size)), word[8-size:]...)
}

func decodeSequence(src []byte) uint64 {
	var sequence uint64
	for _, b := range src[1 : 1+src[0]] {
		sequence = sequence<<8 | uint64(b)
	}
	return sequence
}

// appendOptional writes bytes that may be nil, with their length.
func appendOptional(dst, value []byte) []byte {
	if value == nil {
		return append(dst, nullTag)
	}
	return append(binary.AppendUvarint(dst, uint64(len(value))+1), value...)
}

func decodeOptional(src []byte) (value, rest []byte) {
	length, src := decodeLength(src)
	if length < 0 {
		return nil, src
	}
	return src[:length], src[length:]
}
