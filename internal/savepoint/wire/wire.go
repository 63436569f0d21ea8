// Package wire reads and writes the big-endian primitives of Java's DataOutput, from input that nobody vouches for.
//
// A decoder that meets damage or a layout that it does not know panics through Fail or Refuse, which spares every
// field an error. Each entry point defers Catch.
package wire

import (
	"encoding/binary"
	"fmt"
	"unicode/utf16"

	"github.com/fsqlc/fsqlc/ast/source"
)

// CodeDamaged marks a savepoint that cannot be read as Flink wrote it.
const CodeDamaged source.Code = "damaged-savepoint"

type failure struct {
	text        string
	unsupported bool
}

// Fail ends the decoding of damaged input.
func Fail(format string, args ...any) { panic(failure{text: fmt.Sprintf(format, args...)}) }

// Refuse ends the decoding of a layout that is not read. The text follows "fsqlc does not support".
func Refuse(format string, args ...any) { panic(failure{fmt.Sprintf(format, args...), true}) }

// Catch, when deferred, turns Fail and Refuse into a diagnostic that names a file.
func Catch(err *error, file string) {
	switch f := recover().(type) {
	case nil:
	case failure:
		if *err = source.Errorf(source.Span{}, CodeDamaged, "%s is damaged: %s", file, f.text); f.unsupported {
			*err = source.Unsupportedf(source.Span{}, "%s, in %s", f.text, file)
		}
	default:
		panic(f)
	}
}

// Reader is the bytes that are yet to be read. What it returns points into them.
type Reader []byte

// Take returns the next n bytes.
func (r *Reader) Take(n int) []byte {
	if n < 0 || n > len(*r) {
		Fail("a part of %d bytes has only %d", n, len(*r))
	}
	taken := (*r)[:n:n]
	*r = (*r)[n:]
	return taken
}

// Since returns what was read since the reader stood at start.
func (r *Reader) Since(start Reader) []byte { return start.Take(len(start) - len(*r)) }

// Byte reads 8 bits.
func (r *Reader) Byte() byte { return r.Take(1)[0] }

// Bool reads a byte that is 0 or 1.
func (r *Reader) Bool() bool {
	b := r.Byte()
	if b > 1 {
		Fail("a flag is %d", b)
	}
	return b == 1
}

// Short reads 16 bits without a sign.
func (r *Reader) Short() int { return int(binary.BigEndian.Uint16(r.Take(2))) }

// Int reads 32 bits.
func (r *Reader) Int() int { return int(int32(binary.BigEndian.Uint32(r.Take(4)))) }

// Long reads 64 bits.
func (r *Reader) Long() int64 { return int64(binary.BigEndian.Uint64(r.Take(8))) }

// Text reads a 16-bit length and so many bytes.
func (r *Reader) Text() string { return string(r.Take(r.Short())) }

// Bytes reads a 32-bit length and so many bytes.
func (r *Reader) Bytes() []byte { return r.Take(r.Int()) }

// Chars reads varints: one more than the length, or 0 for no text at all, and then each UTF-16 unit.
func (r *Reader) Chars() (text string, ok bool) {
	next := func() uint64 {
		n, size := binary.Uvarint(*r)
		r.Take(max(size, 1))
		return n
	}
	length := next()
	var units []uint16
	for range max(length, 1) - 1 {
		units = append(units, uint16(next()))
	}
	return string(utf16.Decode(units)), length > 0
}

// Count reads the number of the items that follow, each of at least one byte.
func (r *Reader) Count() int {
	n := r.Int()
	if n < 0 || n > len(*r) {
		Fail("it counts %d items in %d bytes", n, len(*r))
	}
	return n
}

// Expect reads 32 bits that have only one right value.
func (r *Reader) Expect(want int, what string) {
	if got := r.Int(); got != want {
		Fail("%s is %d, and not %d", what, got, want)
	}
}

// End fails unless all was read.
func (r *Reader) End(what string) {
	if len(*r) > 0 {
		Fail("%d bytes follow %s", len(*r), what)
	}
}

// Writer is the bytes that were written. Its methods mirror those of Reader.
type Writer []byte

// Raw writes bytes as they are.
func (w *Writer) Raw(data ...byte) { *w = append(*w, data...) }

// Bool writes a byte.
func (w *Writer) Bool(value bool) {
	if w.Raw(0); value {
		(*w)[len(*w)-1] = 1
	}
}

// Short writes 16 bits.
func (w *Writer) Short(n int) { *w = binary.BigEndian.AppendUint16(*w, uint16(n)) }

// Int writes 32 bits.
func (w *Writer) Int(n int) { *w = binary.BigEndian.AppendUint32(*w, uint32(n)) }

// Long writes 64 bits.
func (w *Writer) Long(n int64) { *w = binary.BigEndian.AppendUint64(*w, uint64(n)) }

// Text writes a 16-bit length and the bytes.
func (w *Writer) Text(text string) {
	w.Short(len(text))
	*w = append(*w, text...)
}

// Bytes writes a 32-bit length and the bytes.
func (w *Writer) Bytes(data []byte) {
	w.Int(len(data))
	w.Raw(data...)
}

// Chars writes a text as varints.
func (w *Writer) Chars(text string) {
	units := utf16.Encode([]rune(text))
	*w = binary.AppendUvarint(*w, uint64(len(units))+1)
	for _, unit := range units {
		*w = binary.AppendUvarint(*w, uint64(unit))
	}
}
