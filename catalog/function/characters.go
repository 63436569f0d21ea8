package function

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unicode/utf8"
)

// For looking at eight bytes at once.
const (
	wordBytes = 8
	everyByte = 0x0101010101010101
	highBits  = 0x8080808080808080
)

func firstWord(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:wordBytes])) }

func isASCII(text string) bool {
	var all uint64
	for ; len(text) >= wordBytes; text = text[wordBytes:] {
		all |= firstWord(text)
	}
	for i := range len(text) {
		all |= uint64(text[i])
	}
	return all&highBits == 0
}

// startsIn counts the bytes of a word that start a character. Any other is 10xxxxxx.
func startsIn(word uint64) int64 {
	return int64(wordBytes - bits.OnesCount64(word&^(word<<1)&highBits))
}

// length counts code points, as every position and length in SQL does. The first byte always starts one.
func length(text string) (count int64) {
	if text != "" && !utf8.RuneStart(text[0]) {
		count++
	}
	for ; len(text) >= wordBytes; text = text[wordBytes:] {
		count += startsIn(firstWord(text))
	}
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			count++
		}
	}
	return count
}

// offsetOf returns how many bytes the first n characters take, or all of them where there are fewer.
func offsetOf(text string, n int64) int {
	if n <= 0 {
		return 0
	}
	if n >= int64(len(text)) {
		return len(text)
	}
	offset := 1
	for ; offset+wordBytes <= len(text) && n > wordBytes; offset += wordBytes {
		n -= startsIn(firstWord(text[offset:]))
	}
	for ; offset < len(text); offset++ {
		if utf8.RuneStart(text[offset]) {
			if n--; n == 0 {
				break
			}
		}
	}
	return offset
}

func firstCharacters(text string, n int64) string { return text[:offsetOf(text, n)] }
func afterCharacters(text string, n int64) string { return text[offsetOf(text, n):] }

// maxStringBytes is the longest string that a function makes by repeating another.
const maxStringBytes = 64 << 20

// hasRoomFor fails the job where count copies of a text would be too long.
func (c *cursor) hasRoomFor(count int64, text string) bool {
	if size := float64(count) * float64(len(text)); size > maxStringBytes || size > float64(math.MaxInt32-len(c.buffer())) {
		c.failf("a string of %.0f bytes is too long: the limit is %d MiB", size, maxStringBytes>>20)
	}
	return c.err == nil
}
