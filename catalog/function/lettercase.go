package function

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/transform"
)

// changeCase flips the ASCII letters that start at from by itself, maps other characters one by one where that is all
// that Unicode's rules ask, and leaves any other word to those.
func changeCase(from byte, change func(rune) rune, newCaser func(language.Tag, ...cases.Option) cases.Caser) binder {
	simpleOnce := sync.OnceValue(func() *[simpleCaseEnd]rune { return simpleCases(change) })
	return prepared(func(Call) func(*cursor) {
		simple := simpleOnce()
		var caser transform.Transformer = newCaser(language.Und)
		return func(c *cursor) {
			changed, original, text := c.buffer(), c.bytes(0), c.text(0)
			if isASCII(text) {
				c.setText(text)
				flipLetters(c.out.Bytes(c.row), from)
				return
			}
			for text != "" {
				var done int
				if changed, done = appendSimpleWords(changed, text, simple); done == len(text) {
					break
				}
				end := done + cmp.Or(strings.IndexByte(text[done:], ' ')+1, len(text)-done)
				changed, _ = appendTransformed(changed, original[done:end], caser)
				original, text = original[end:], text[end:]
			}
			c.setAppended(changed)
		}
	})
}

// flipLetters takes ASCII, eight bytes at a time.
func flipLetters(text []byte, from byte) {
	flipped := func(word uint64) uint64 {
		// Each sum reaches the high bit of a byte from some character on.
		letters := (word + everyByte*uint64(0x80-from)) &^ (word + everyByte*uint64(0x80-26-from)) & highBits
		return word ^ letters>>2
	}
	for ; len(text) >= wordBytes; text = text[wordBytes:] {
		binary.LittleEndian.PutUint64(text, flipped(binary.LittleEndian.Uint64(text)))
	}
	for i, b := range text {
		text[i] = byte(flipped(uint64(b)))
	}
}

const simpleCaseEnd = 0x500

// simpleCases has what the characters of Latin-1 and Cyrillic change into, whatever stands beside them, and -1 for any other.
func simpleCases(change func(rune) rune) *[simpleCaseEnd]rune {
	var cases [simpleCaseEnd]rune
	for r := range rune(simpleCaseEnd) {
		if cases[r] = change(r); r == 'ß' || r > 0xff && r < 0x400 {
			cases[r] = -1
		}
	}
	return &cases
}

// appendSimpleWords changes the words before the first that has a special case, and returns how long they were.
func appendSimpleWords(dst []byte, text string, simple *[simpleCaseEnd]rune) (_ []byte, done int) {
	start := len(dst)
	for i, r := range text {
		switch {
		case r < utf8.RuneSelf:
			dst = append(dst, byte(simple[r]))
		case r < simpleCaseEnd && simple[r] >= 0:
			dst = utf8.AppendRune(dst, simple[r])
		case hasNoCase(r):
			dst = append(dst, text[i:i+utf8.RuneLen(r)]...)
		default:
			return dst[:start+bytes.LastIndexByte(dst[start:], ' ')+1], strings.LastIndexByte(text[:i], ' ') + 1
		}
	}
	return dst, len(text)
}

// hasNoCase is true for the scripts of East Asia and for emoji.
func hasNoCase(r rune) bool {
	return r >= 0x3000 && r <= 0x9fff || r >= 0xac00 && r <= 0xd7ff || r >= 0x1f300 && r <= 0x1faff
}
