package stops

import "math/bits"

// These take a word of text whose bytes have had '0' taken off by XOR.

// NonDigits sets the high bit of the first byte that is more than 9, and of none before it.
func NonDigits(word uint64) uint64 { return (word + LowBits*(0x80-10) | word) & HighBits }

// CountDigits returns how many of the first bytes are 9 at most.
func CountDigits(word uint64) int { return bits.TrailingZeros64(NonDigits(word)) >> 3 }

// DigitsValue joins eight digits, the first in the lowest byte, into pairs, fours and then all eight.
func DigitsValue(word uint64) int64 {
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32)
}
