//go:build !purego

package crc32c

import (
	"hash/crc32"
	"sync"

	"github.com/klauspost/cpuid/v2"
)

// The CRC32 instruction and carry-less multiplication run on separate units, so each takes half of a block.
const (
	blockBytes  = 16 << 10
	foldedBytes = 128
	// The second half is in parts, since each step of one waits for the step before.
	parts     = 4
	partBytes = blockBytes / 2 / parts
)

var canFold = cpuid.CPU.Supports(cpuid.VPCLMULQDQ, cpuid.AVX2, cpuid.SSE42)

// sumHalves leaves in folded some bytes with the remainder of the first half, which follows a remainder, and in
// remainders that of each part.
//
//go:noescape
func sumHalves(remainder uint32, block *[blockBytes]byte, factors *[2]uint64, folded *[foldedBytes]byte, remainders *[parts]uint32)

// divide is a CRC without the inversions at its ends, which makes it linear.
func divide(remainder uint32, data []byte) uint32 { return ^crc32.Update(^remainder, table(), data) }

type constants struct {
	// factors move the halves of 16 bytes on by foldedBytes.
	factors [2]uint64
	// pastPart moves each byte of a remainder on by partBytes.
	pastPart [4][256]uint32
}

var known = sync.OnceValue(func() *constants {
	const one = 1 << 31
	zeros := make([]byte, partBytes)
	c := &constants{factors: [2]uint64{uint64(divide(one, zeros[:foldedBytes+4])) << 1, uint64(divide(one, zeros[:foldedBytes-4])) << 1}}
	for place := range c.pastPart {
		for b := range uint32(256) {
			c.pastPart[place][b] = divide(b<<(8*place), zeros)
		}
	}
	return c
})

func updateBlocks(sum uint32, data []byte) (_ uint32, rest []byte) {
	if !canFold || len(data) < blockBytes {
		return sum, data
	}
	var folded [foldedBytes]byte
	var remainders [parts]uint32
	c, r := known(), ^sum
	for ; len(data) >= blockBytes; data = data[blockBytes:] {
		sumHalves(r, (*[blockBytes]byte)(data), &c.factors, &folded, &remainders)
		r = divide(0, folded[:])
		for _, part := range remainders {
			r = part ^ c.pastPart[0][byte(r)] ^ c.pastPart[1][byte(r>>8)] ^ c.pastPart[2][byte(r>>16)] ^ c.pastPart[3][r>>24]
		}
	}
	return ^r, data
}
