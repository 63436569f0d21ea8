package state

import (
	"bytes"
	"encoding/binary"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan"
)

// AppendSortKey encodes one row so that bytes.Compare gives the order of the fields, which is
// vec.Compare's where they ascend. No sort key is a prefix of another, so more bytes may follow one.
func AppendSortKey(dst []byte, columns []*vec.Vector, order []relplan.SortField, row int) []byte {
	for _, field := range order {
		dst = AppendSortValue(dst, columns[field.Index], row, field.Descending, field.NullsLast)
	}
	return dst
}

// AppendSortValue is AppendSortKey for one value.
func AppendSortValue(dst []byte, v *vec.Vector, row int, descending, nullsLast bool) []byte {
	switch {
	case !v.IsNull(row):
	case nullsLast:
		return append(dst, presentTag+1)
	default:
		return append(dst, nullTag)
	}
	var flip int64
	if dst = append(dst, presentTag); descending {
		flip = -1
	}
	switch v.Layout {
	case vec.LayoutInt:
		return AppendSortInt(dst, v.Ints[row]^flip)
	case vec.LayoutFloat:
		return AppendSortInt(dst, vec.FloatOrder(v.Floats[row])^flip)
	case vec.LayoutWide:
		return binary.BigEndian.AppendUint64(AppendSortInt(dst, v.Wides[row].Hi^flip), v.Wides[row].Lo^uint64(flip))
	}
	start := len(dst)
	dst = appendAscending(dst, v, row)
	for i := start; descending && i < len(dst); i++ {
		dst[i] = ^dst[i]
	}
	return dst
}

// AppendSortInt encodes an integer, such as a time, in eight bytes that sort as it does.
func AppendSortInt(dst []byte, value int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(value)^1<<63)
}

// SortInt reads the integer that AppendSortInt wrote at the start of a key.
func SortInt(key []byte) int64 { return int64(binary.BigEndian.Uint64(key) ^ 1<<63) }

// appendAscending is for a value of no fixed length.
func appendAscending(dst []byte, v *vec.Vector, row int) []byte {
	switch v.Layout {
	case vec.LayoutBytes:
		return appendTerminated(dst, v.Bytes(row))
	case vec.LayoutList:
		start, end := v.List(row)
		for element := start; element < end; element++ {
			dst = appendChildrenAscending(append(dst, presentTag), v, element)
		}
		return append(dst, nullTag)
	default:
		return appendChildrenAscending(dst, v, row)
	}
}

func appendChildrenAscending(dst []byte, v *vec.Vector, row int) []byte {
	for _, child := range v.Children {
		dst = AppendSortValue(dst, child, row, false, false)
	}
	return dst
}

// appendTerminated ends a string with 0 0, and writes each 0 within it as 0 255.
func appendTerminated(dst, value []byte) []byte {
	for {
		zero := bytes.IndexByte(value, 0)
		if zero < 0 {
			return append(append(dst, value...), 0, 0)
		}
		dst = append(append(dst, value[:zero]...), 0, 0xff)
		value = value[zero+1:]
	}
}
