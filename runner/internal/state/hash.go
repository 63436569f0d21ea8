package state

import (
	"encoding/binary"
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

// shortBytes is the length up to which a key is hashed and compared as two words.
const shortBytes = 16

// short is a short key, padded with zeros.
type short struct{ first, second uint64 }

// shortMasks covers a key of each length.
var shortMasks = func() (masks [shortBytes + 1]short) {
	for size := range masks {
		masks[size] = short{1<<(8*size) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

func wordsOf(bytes []byte) short {
	return short{binary.LittleEndian.Uint64(bytes), binary.LittleEndian.Uint64(bytes[8:shortBytes])}
}

// padded is shortOf for a key that has room behind it.
func padded(key []byte) short {
	words, mask := wordsOf(key[:shortBytes]), &shortMasks[len(key)]
	return short{words.first & mask.first, words.second & mask.second}
}

// shortOf reads no further than a key that was just written, since a load that spans several stores waits for them.
func shortOf(key []byte) short {
	switch n := uint(len(key)); {
	case n >= 8:
		return short{binary.LittleEndian.Uint64(key), binary.LittleEndian.Uint64(key[n-8:]) >> (128 - 8*n)}
	case n >= 4:
		return short{first: uint64(binary.LittleEndian.Uint32(key)) | uint64(binary.LittleEndian.Uint32(key[n-4:]))<<((8*n-32)&63)}
	case n > 0:
		return short{first: uint64(key[0]) | uint64(key[n>>1])<<(8*(n>>1)&63) | uint64(key[n-1])<<((8*n-8)&63)}
	}
	return short{}
}

func (s short) folded() uint64 {
	high, low := bits.Mul64(s.first^0xa0761d6478bd642f, s.second^0xe7037ed1a0b428db)
	return high ^ low
}

func (s short) hash(size int, scope uint64) uint32 { return mix(s.folded()+uint64(size), scope) }

// hashIn hashes a key within a scope, such as a namespace. Unlike a key group, it is never stored.
func hashIn(key []byte, scope uint64) uint32 {
	switch n := len(key); {
	case n <= shortBytes:
		return shortOf(key).hash(n, scope)
	case n <= 2*shortBytes:
		return wordsOf(key[n-shortBytes:]).hash(n, scope^wordsOf(key).folded())
	}
	return mix(xxhash.Sum64(key), scope)
}

// mix spreads a hash and a number over 32 bits.
func mix(hash, number uint64) uint32 {
	h := hash + number*0x9e3779b97f4a7c15
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return uint32(h >> 32)
}
