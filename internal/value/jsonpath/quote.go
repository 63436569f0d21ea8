package jsonpath

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/fsqlc/fsqlc/internal/value/javatext"
)

// AppendString writes a JSON string, escaping only what must be, with U+FFFD for each byte that is not UTF-8.
func AppendString(dst []byte, text string) []byte {
	if !utf8.ValidString(text) {
		text = string(javatext.AppendValidUTF8(nil, text))
	}
	return appendQuoted(dst, text)
}

// AppendQuoted is AppendString with no check that the text is UTF-8.
func AppendQuoted(dst, text []byte) []byte {
	return appendQuoted(dst, unsafe.String(unsafe.SliceData(text), len(text)))
}

func appendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for written := 0; ; {
		at := nextToEscape(text, written)
		if dst = append(dst, text[written:at]...); at == len(text) {
			return append(dst, '"')
		}
		dst, written = appendEscape(dst, text[at], "0123456789ABCDEF"), at+1
	}
}

// AppendASCIIString writes a JSON string as JSON_QUOTE does, which also escapes slashes and all but ASCII.
func AppendASCIIString(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for _, r := range text {
		switch c := byte(r); {
		case r >= utf8.RuneSelf:
			for _, unit := range utf16.AppendRune(nil, r) {
				dst = fmt.Appendf(dst, `\u%04x`, unit)
			}
		case mustEscape(c) || c == '/':
			dst = appendEscape(dst, c, "0123456789abcdef")
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

// nextToEscape returns the position of the first byte from i on that must be escaped, or else the text's length.
// It looks at eight at a time.
func nextToEscape(text string, i int) int {
	bytes, last := unsafe.Slice(unsafe.StringData(text), len(text)), len(text)-8
	for ; i <= last; i += 8 {
		if found := marksToEscape(binary.LittleEndian.Uint64(bytes[i:])); found != 0 {
			return i + bits.TrailingZeros64(found)>>3
		}
	}
	// The last word overlaps the one before. What is shifted in counts as found.
	if last >= 0 && i < len(text) {
		return i + bits.TrailingZeros64(marksToEscape(binary.LittleEndian.Uint64(bytes[last:])>>(8*(i-last)&63)))>>3
	}
	for i < len(text) && !mustEscape(text[i]) {
		i++
	}
	return min(i, len(text))
}

// marksToEscape sets the high bit of the first such byte, and perhaps of later ones: there a difference borrows.
func marksToEscape(word uint64) uint64 {
	const low, high = 0x0101010101010101, 0x8080808080808080
	return ((word - low*' ') | ((word ^ low*'"') - low) | ((word ^ low*'\\') - low)) &^ word & high
}

func mustEscape(c byte) bool { return c < ' ' || c == '"' || c == '\\' }

func appendEscape(dst []byte, c byte, hexDigits string) []byte {
	switch c {
	case '"', '\\', '/':
		return append(dst, '\\', c)
	case '\b', '\t', '\n', '\f', '\r':
		return append(dst, '\\', "btn.fr"[c-'\b'])
	}
	return append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
}
