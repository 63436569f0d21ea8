// Package binaryrow reads and writes Flink's binary rows.
//
// A row is its change kind in byte 0 and null bits from bit 8, padded to 8 bytes; a little-endian slot of 8 bytes for
// each field; and a variable part. Flink compares keys by these bytes, so every padding byte counts.
package binaryrow

import (
	"encoding/binary"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

const (
	slotBytes = 8
	kindBits  = 8
	// inSlot marks, in the last byte of a slot, a string of up to 7 bytes that lies in it.
	inSlot = 0x80
	// MaxCompactDigits and MaxCompactFraction are the precisions up to which a DECIMAL and a timestamp are one long.
	MaxCompactDigits   = 18
	MaxCompactFraction = 3
	decimalBytes       = 16
)

// storage is how a type lies in a row.
type storage uint8

const (
	fixed storage = iota
	// text lies in its slot where it fits.
	text
	variable
	// A wideDecimal has 16 bytes of the variable part, and a fineTimestamp 8.
	wideDecimal
	fineTimestamp
)

// layoutOf also returns the size of a fixed value, or else that of a slot.
func layoutOf(t *types.Type) (storage, int) {
	switch t.Kind {
	case types.KindBoolean, types.KindTinyInt:
		return fixed, 1
	case types.KindSmallInt:
		return fixed, 2
	case types.KindInt, types.KindFloat, types.KindDate, types.KindTime, types.KindIntervalYearMonth:
		return fixed, 4
	case types.KindBigInt, types.KindDouble, types.KindIntervalDayTime, types.KindNull:
		return fixed, slotBytes
	case types.KindDecimal:
		if t.Precision > MaxCompactDigits {
			return wideDecimal, slotBytes
		}
		return fixed, slotBytes
	case types.KindTimestamp, types.KindTimestampLTZ:
		if t.Precision > MaxCompactFraction {
			return fineTimestamp, slotBytes
		}
		return fixed, slotBytes
	case types.KindChar, types.KindVarChar, types.KindBinary, types.KindVarBinary:
		// The bytes of a Java object never lie in their slot.
		if t.Class == "" {
			return text, slotBytes
		}
	}
	return variable, slotBytes
}

// SameLayout reports whether a value has the same bytes in a type and in one that it widens to.
func SameLayout(from, to types.Type) bool {
	was, oldSize := layoutOf(&from)
	is, newSize := layoutOf(&to)
	return was == is && oldSize == newSize
}

// Value is one field. It is as a vector holds it, but that the bits of a FLOAT or DOUBLE lie in Int, and that
// a nested value is its bytes.
type Value struct {
	Null bool
	// Int is all of a fixed value, or the milliseconds of a timestamp.
	Int   int64
	Nanos int32
	// Digits are those of a DECIMAL of any precision.
	Digits decimal.Int128
	Bytes  []byte
}

// Row reads the fields of a row, or the elements of an array.
type Row struct {
	data []byte
	// nullBits is the bit, and slots the byte, of the first field. stride is the size of a slot.
	nullBits, slots, stride int
	// unread is what is left of the variable part. It keeps fields that overlap from multiplying the work.
	unread int
}

func headerBytes(fields int) int { return (kindBits + fields + 63) / 64 * 8 }

// Open starts to read a row of so many fields. Each may be read once.
func Open(data []byte, fields int) Row {
	return open(data, kindBits, headerBytes(fields), slotBytes, fields)
}

func open(data []byte, nullBits, slots, stride, fields int) Row {
	unread := len(data) - slots - stride*fields
	if unread < 0 {
		wire.Fail("%d bytes are too few for %d values", len(data), fields)
	}
	return Row{data, nullBits, slots, stride, unread}
}

// Kind returns the row's change kind.
func (r *Row) Kind() types.RowKind { return types.RowKind(r.data[0]) }

// Field reads a field into a value.
func (r *Row) Field(i int, t *types.Type, v *Value) {
	if bit := r.nullBits + i; r.data[bit/8]>>(bit%8)&1 != 0 {
		*v = Value{Null: true}
		return
	}
	slot := r.data[r.slots+i*r.stride:]
	storage, size := layoutOf(t)
	*v = Value{}
	switch {
	case storage == fixed:
		if v.Int = signed(slot, size); t.Kind == types.KindDecimal {
			v.Digits = decimal.FromInt64(v.Int)
		}
		return
	case storage == text && slot[7]&inSlot != 0:
		in := wire.Reader(slot[:7])
		v.Bytes = in.Take(int(slot[7] &^ inSlot))
		return
	}
	size, offset := int(binary.LittleEndian.Uint32(slot)), int(binary.LittleEndian.Uint32(slot[4:]))
	switch storage {
	case fineTimestamp:
		v.Int, v.Nanos = signed(r.part(offset, slotBytes), slotBytes), int32(size)
	case wideDecimal:
		v.Digits = Digits(r.part(offset, size))
	default:
		v.Bytes = r.part(offset, size)
	}
}

func (r *Row) part(offset, size int) []byte {
	if r.unread -= size; r.unread < 0 || offset+size > len(r.data) {
		wire.Fail("a field lies outside its row")
	}
	return r.data[offset : offset+size]
}

func signed(slot []byte, size int) int64 {
	switch size {
	case 1:
		return int64(int8(slot[0]))
	case 2:
		return int64(int16(binary.LittleEndian.Uint16(slot)))
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(slot)))
	}
	return int64(binary.LittleEndian.Uint64(slot))
}

// Digits reads the big-endian two's complement of a DECIMAL's digits.
func Digits(data []byte) decimal.Int128 {
	if len(data) == 0 || len(data) > decimalBytes {
		wire.Fail("a DECIMAL has %d bytes", len(data))
	}
	digits := decimal.FromInt64(int64(int8(data[0])))
	for _, b := range data[1:] {
		digits = decimal.Int128{Hi: digits.Hi<<8 | int64(digits.Lo>>56), Lo: digits.Lo<<8 | uint64(b)}
	}
	return digits
}
