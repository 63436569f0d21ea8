// Package stops finds, with vector instructions, the bytes at which a reader of text has to stop.
package stops

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// blockSize is how many bytes of input make one word of an index.
const blockSize = 64

// Index has a bit for each byte of a buffer, set at two characters of the reader's choice, at control
// characters and at bytes outside ASCII. With it the end of most strings and cells is one load and one
// bit count away, however long they are.
type Index []byte

// Build returns the index of a buffer, in the memory of x. The two characters are in ASCII.
func (x Index) Build(data []byte, first, second byte) Index {
	blocks := len(data) / blockSize
	x = slices.Grow(x[:0], (blocks+2)*8)[:(blocks+2)*8]
	mark(x, data[:blocks*blockSize], first, second)
	var tail [2 * blockSize]byte
	copy(tail[:], data[blocks*blockSize:])
	mark(x[blocks*8:], tail[:], first, second)
	return x
}

// Next returns the first marked position at or after i, which must lie in the buffer. The line break after
// a record is one.
func (x Index) Next(i int) int {
	for {
		if word := Load(unsafe.Pointer(unsafe.SliceData(x)), i>>3) >> (i & 7); word != 0 {
			return i + bits.TrailingZeros64(word)
		}
		i += Reach
	}
}

// Reach is how many positions one load of an index is sure to cover.
const Reach = 56

// From returns the marks of the Reach positions from i on.
func (x Index) From(i int) uint64 {
	return Load(unsafe.Pointer(unsafe.SliceData(x)), i>>3) >> (i & 7) & (1<<Reach - 1)
}

// Load reads eight bytes without a bounds check.
func Load(base unsafe.Pointer, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(base, i))[:])
}

// The lowest and the highest bit of each byte of a word.
const (
	LowBits  = 0x0101010101010101
	HighBits = 0x8080808080808080
)

// markPortable fills the index for whole blocks, eight bytes at a time.
func markPortable(marks, data []byte, first, second byte) {
	for i := range len(data) / 8 {
		word := binary.LittleEndian.Uint64(data[i*8:])
		// Each sum sets a byte's high bit where that byte is not the one looked for. None carries.
		ascii := word &^ HighBits
		printable := ascii + LowBits*(0x80-' ')
		notFirst := (ascii ^ LowBits*uint64(first)) + LowBits*0x7f
		notSecond := (ascii ^ LowBits*uint64(second)) + LowBits*0x7f
		stops := (word | ^(printable & notFirst & notSecond)) & HighBits
		marks[i] = byte(stops >> 7 * 0x0102040810204080 >> 56)
	}
}
