package vec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
)

// Compare orders two values of the same type. The order is total: NULL comes first, -0.0 before
// 0.0, NaN after every other number, and nested values go part by part.
func Compare(a *Vector, i int, b *Vector, j int) int {
	switch aNull, bNull := a.IsNull(i), b.IsNull(j); {
	case aNull && bNull:
		return 0
	case aNull:
		return -1
	case bNull:
		return 1
	}
	switch a.Layout {
	case LayoutInt:
		return cmp.Compare(a.Ints[i], b.Ints[j])
	case LayoutFloat:
		return cmp.Compare(FloatOrder(a.Floats[i]), FloatOrder(b.Floats[j]))
	case LayoutWide:
		return a.Wides[i].Compare(b.Wides[j])
	case LayoutBytes:
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	case LayoutList:
		aStart, aEnd := a.List(i)
		bStart, bEnd := b.List(j)
		for k := range min(aEnd-aStart, bEnd-bStart) {
			if order := compareChildren(a, aStart+k, b, bStart+k); order != 0 {
				return order
			}
		}
		return cmp.Compare(aEnd-aStart, bEnd-bStart)
	default:
		return compareChildren(a, i, b, j)
	}
}

func compareChildren(a *Vector, i int, b *Vector, j int) int {
	for c, child := range a.Children {
		if order := Compare(child, i, b.Children[c], j); order != 0 {
			return order
		}
	}
	return 0
}

// FloatOrder maps a float to an integer that sorts as Compare sorts the float.
func FloatOrder(x float64) int64 {
	if math.IsNaN(x) {
		return math.MaxInt64
	}
	bits := int64(math.Float64bits(x))
	return bits ^ int64(uint64(bits>>63)>>1)
}

// MarkText sets the mark of each of the rows, none NULL, that holds a text. It takes no branch on a short one.
func (v *Vector) MarkText(marks []int64, text string, rows []int32) {
	const wordBytes = 8
	var padded [wordBytes]byte
	mask := uint64(1)<<(8*copy(padded[:], text)) - 1
	head, data, spans := binary.LittleEndian.Uint64(padded[:]), v.Data, v.Spans
	for _, row := range rows {
		span := spans[row]
		differs := uint64(span.Len) ^ uint64(len(text))
		isWhole := int(span.Start)+wordBytes <= len(data)
		if isWhole {
			differs |= binary.LittleEndian.Uint64(data[span.Start:])&mask ^ head
		}
		if (len(text) > wordBytes || !isWhole) && differs == 0 && v.Text(int(row)) != text {
			differs = 1
		}
		marks[row] |= int64((differs|-differs)>>63 ^ 1)
	}
}
