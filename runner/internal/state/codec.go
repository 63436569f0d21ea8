package state

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// The row encoding is part of the checkpoint format. Two values of one layout are equal, with NULL
// equal to NULL, exactly where their bytes are. Every value starts with a byte that is 0 for NULL.
const (
	nullTag    = 0
	presentTag = 1
)

// EncodedNull is a NULL of any type.
var EncodedNull = []byte{nullTag}

// Select returns the vectors at the given ordinals, reusing the memory of dst.
func Select(dst, columns []*vec.Vector, ordinals []int) []*vec.Vector {
	dst = dst[:0]
	for _, ordinal := range ordinals {
		dst = append(dst, columns[ordinal])
	}
	return dst
}

// AppendRow encodes one row of all the columns.
func AppendRow(dst []byte, columns []*vec.Vector, row int) []byte {
	for _, column := range columns {
		// Integers and strings are most of all values, and are spared a call.
		switch {
		case column.IsNull(row):
			dst = append(dst, nullTag)
		case column.Layout == vec.LayoutInt && cap(dst)-len(dst) >= maxIntBytes:
			end := len(dst)
			dst = dst[:end+putInt(dst[end:end+maxIntBytes], column.Ints[row])]
		case column.Layout == vec.LayoutBytes:
			dst = appendBytes(dst, column.Bytes(row))
		default:
			dst = AppendValue(dst, column, row)
		}
	}
	return dst
}

// AppendColumns encodes one row of the columns at the given ordinals.
func AppendColumns(dst []byte, columns []*vec.Vector, ordinals []int, row int) []byte {
	for _, ordinal := range ordinals {
		dst = AppendValue(dst, columns[ordinal], row)
	}
	return dst
}

// DecodeRow writes one encoded value into an unwritten row of each column, and returns the bytes left over.
func DecodeRow(src []byte, columns []*vec.Vector, row int) []byte {
	for _, column := range columns {
		switch size := int(src[0]); {
		case size != nullTag && column.Layout == vec.LayoutInt && cap(src) >= maxIntBytes:
			column.Ints[row], src = getInt(src[:maxIntBytes]), src[size:]
		case size != nullTag && column.Layout == vec.LayoutBytes && size < 0x80:
			column.SetBytes(row, src[1:size])
			src = src[size:]
		default:
			src = DecodeValue(src, column, row)
		}
	}
	return src
}

// AppendValue encodes one value.
func AppendValue(dst []byte, v *vec.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, nullTag)
	}
	switch v.Layout {
	case vec.LayoutInt:
		return AppendInt(dst, v.Ints[row])
	case vec.LayoutBytes:
		return appendBytes(dst, v.Bytes(row))
	case vec.LayoutFloat:
		value := v.Floats[row]
		if math.IsNaN(value) {
			value = math.NaN()
		}
		return binary.LittleEndian.AppendUint64(append(dst, presentTag), math.Float64bits(value))
	case vec.LayoutWide:
		low := int64(v.Wides[row].Lo)
		return AppendInt(AppendInt(dst, low), v.Wides[row].Hi)
	case vec.LayoutList:
		start, end := v.List(row)
		dst = binary.AppendUvarint(dst, uint64(end-start)+1)
		for element := start; element < end; element++ {
			dst = AppendRow(dst, v.Children, element)
		}
		return dst
	default:
		return AppendRow(append(dst, presentTag), v.Children, row)
	}
}

// DecodeValue writes one encoded value into an unwritten row, and returns the bytes left over.
func DecodeValue(src []byte, v *vec.Vector, row int) []byte {
	if src[0] == nullTag {
		v.SetNull(row)
		return src[1:]
	}
	switch v.Layout {
	case vec.LayoutInt:
		v.Ints[row], src = DecodeInt(src)
		return src
	case vec.LayoutBytes:
		length, src := decodeLength(src)
		v.SetBytes(row, src[:length])
		return src[length:]
	case vec.LayoutFloat:
		v.Floats[row] = math.Float64frombits(binary.LittleEndian.Uint64(src[1:]))
		return src[9:]
	case vec.LayoutWide:
		low, src := DecodeInt(src)
		high, src := DecodeInt(src)
		v.Wides[row] = decimal.Int128{Hi: high, Lo: uint64(low)}
		return src
	case vec.LayoutList:
		length, src := decodeLength(src)
		start := v.Children[0].Len()
		for _, child := range v.Children {
			child.Extend(start + length)
		}
		for element := start; element < start+length; element++ {
			src = DecodeRow(src, v.Children, element)
		}
		v.EndList(row, start)
		return src
	default:
		return DecodeRow(src[1:], v.Children, row)
	}
}

// SkipRow returns the bytes after one encoded value for each column.
func SkipRow(src []byte, columns []*vec.Vector) []byte {
	for _, column := range columns {
		switch size := int(src[0]); {
		case size == nullTag:
			src = src[1:]
		case column.Layout == vec.LayoutInt:
			src = src[size:]
		case column.Layout == vec.LayoutFloat:
			src = src[9:]
		case column.Layout == vec.LayoutWide:
			src = src[size+int(src[size]):]
		case column.Layout == vec.LayoutStruct:
			src = SkipRow(src[1:], column.Children)
		case column.Layout == vec.LayoutBytes:
			size, src = decodeLength(src)
			src = src[size:]
		default:
			for size, src = decodeLength(src); size > 0; size-- {
				src = SkipRow(src, column.Children)
			}
		}
	}
	return src
}

// ColumnOf returns what cuts one column's value out of an encoded row.
func ColumnOf(columns []*vec.Vector, ordinal int) func(row []byte) []byte {
	return func(row []byte) []byte { return Leading(SkipRow(row, columns[:ordinal]), columns[ordinal:ordinal+1]) }
}

// Leading returns the bytes that SkipRow passes.
func Leading(src []byte, columns []*vec.Vector) []byte {
	return src[:len(src)-len(SkipRow(src, columns))]
}

// DecodeBytes reads a string that is not NULL, without copying it.
func DecodeBytes(src []byte) []byte {
	length, src := decodeLength(src)
	return src[:length]
}

// SplitTexts adds each value of an encoded row of strings, which is nil for a NULL.
func SplitTexts(texts [][]byte, row []byte) [][]byte {
	for len(row) > 0 {
		var text []byte
		text, row = decodeOptional(row)
		texts = append(texts, text)
	}
	return texts
}

func appendBytes(dst, value []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(value))+1), value...)
}

const maxIntBytes = 9

// AppendInt encodes an integer that is not NULL: the length of the whole, then its zigzag bytes.
func AppendInt(dst []byte, value int64) []byte {
	dst = slices.Grow(dst, maxIntBytes)
	end := len(dst)
	return dst[:end+putInt(dst[end:end+maxIntBytes], value)]
}

// putInt writes maxIntBytes, and returns how many of them are the encoding.
func putInt(room []byte, value int64) int {
	zigzag := uint64(value<<1) ^ uint64(value>>63)
	size := (bits.Len64(zigzag)+7)>>3 + 1
	room[0] = byte(size)
	binary.LittleEndian.PutUint64(room[1:], zigzag)
	return size
}

// DecodeInt reads what AppendInt wrote, and returns the bytes left over.
func DecodeInt(src []byte) (int64, []byte) {
	size := int(src[0])
	if cap(src) >= maxIntBytes {
		return getInt(src[:maxIntBytes]), src[size:]
	}
	var zigzag uint64
	for i := size - 1; i > 0; i-- {
		zigzag = zigzag<<8 | uint64(src[i])
	}
	return fromZigzag(zigzag), src[size:]
}

// getInt reads maxIntBytes, whatever the length of the encoding.
func getInt(room []byte) int64 {
	return fromZigzag(binary.LittleEndian.Uint64(room[1:]) & (1<<(8*uint(room[0]-1)) - 1))
}

func fromZigzag(zigzag uint64) int64 { return int64(zigzag>>1) ^ -int64(zigzag&1) }

func decodeLength(src []byte) (int, []byte) {
	if src[0] < 0x80 {
		return int(src[0]) - 1, src[1:]
	}
	length, size := binary.Uvarint(src)
	return int(length) - 1, src[size:]
}
