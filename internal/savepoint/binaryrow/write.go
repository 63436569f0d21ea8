package binaryrow

import (
	"encoding/binary"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// Use tells apart the two ways in which Flink writes a NULL of a wide DECIMAL or a fine timestamp.
type Use bool

// The uses. A key, which Flink projects out of a row, keeps room for such a NULL, and a whole row does not.
const (
	AsRow Use = false
	AsKey Use = true
)

// Append writes a row with just the bytes that Flink gives it.
func Append(dst []byte, kind types.RowKind, fields []types.Type, values []Value, use Use) []byte {
	start, header := len(dst), headerBytes(len(fields))
	dst = append(dst, make([]byte, header+slotBytes*len(fields))...)
	dst[start] = byte(kind)
	for i := range fields {
		if bit := kindBits + i; values[i].Null {
			dst[start+bit/8] |= 1 << (bit % 8)
		}
		var slot uint64
		dst, slot = appendValue(dst, start, &fields[i], &values[i], use)
		binary.LittleEndian.PutUint64(dst[start+header+slotBytes*i:], slot)
	}
	return dst
}

// AppendArray writes an array of the values that element gives, one after another.
func AppendArray(dst []byte, t *types.Type, length int, element func(i int, v *Value)) []byte {
	_, stride := layoutOf(t)
	start, header := len(dst), arrayHeaderBytes(length)
	dst = append(dst, make([]byte, (header+stride*length+7)&^7)...)
	binary.LittleEndian.PutUint32(dst[start:], uint32(length))
	var v Value
	var word [slotBytes]byte
	for i := range length {
		if element(i, &v); v.Null {
			dst[start+4+i/8] |= 1 << (i % 8)
		}
		var slot uint64
		dst, slot = appendValue(dst, start, t, &v, AsRow)
		binary.LittleEndian.PutUint64(word[:], slot)
		copy(dst[start+header+stride*i:], word[:stride])
	}
	return dst
}

// appendValue adds what a value has in the variable part of the row or array at start, and returns its slot.
func appendValue(dst []byte, start int, t *types.Type, v *Value, use Use) (_ []byte, slot uint64) {
	offset := uint64(len(dst)-start) << 32
	switch storage, size := layoutOf(t); {
	case v.Null && use == AsKey && storage == wideDecimal:
		return append(dst, make([]byte, decimalBytes)...), offset
	case v.Null && use == AsKey && storage == fineTimestamp:
		return append(dst, make([]byte, slotBytes)...), offset
	case v.Null:
		return dst, 0
	case storage == fixed && t.Kind == types.KindDecimal:
		return dst, v.Digits.Lo
	case storage == fixed:
		return dst, uint64(v.Int) << (64 - 8*size) >> (64 - 8*size)
	case storage == fineTimestamp:
		return binary.LittleEndian.AppendUint64(dst, uint64(v.Int)), offset | uint64(v.Nanos)
	case storage == wideDecimal:
		digits, size := ShortestDigits(v.Digits)
		return append(dst, digits[:]...), offset | uint64(size)
	case storage == text && len(v.Bytes) < slotBytes:
		short := [slotBytes]byte{7: inSlot | byte(len(v.Bytes))}
		copy(short[:], v.Bytes)
		return dst, binary.LittleEndian.Uint64(short[:])
	}
	return append(append(dst, v.Bytes...), make([]byte, -len(v.Bytes)&7)...), offset | uint64(len(v.Bytes))
}

// ShortestDigits returns the fewest bytes that Digits reads as x, and zeros after them.
func ShortestDigits(x decimal.Int128) (padded [decimalBytes]byte, size int) {
	var whole [decimalBytes]byte
	binary.BigEndian.PutUint64(whole[:], uint64(x.Hi))
	binary.BigEndian.PutUint64(whole[8:], x.Lo)
	digits := whole[:]
	for len(digits) > 1 && int8(digits[0]) == int8(digits[1])>>7 {
		digits = digits[1:]
	}
	size = copy(padded[:], digits)
	return padded, size
}
