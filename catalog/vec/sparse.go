package vec

// ExtendNull lengthens the vector to n rows, the new ones NULL. With ClearNull and Truncate, it
// fills a vector from input in which absent values must cost nothing.
func (v *Vector) ExtendNull(n int) {
	from := v.length
	if v.Layout == LayoutStruct {
		for _, child := range v.Children {
			child.ExtendNull(n)
		}
	}
	v.extendAlone(n)
	if from < n {
		words := v.nulls[from>>6 : (n+63)>>6]
		words[0] |= ^uint64(0) << (from & 63)
		for i := 1; i < len(words); i++ {
			words[i] = ^uint64(0)
		}
		words[len(words)-1] &= ^uint64(0) >> (-n & 63)
	}
	v.anyNull = true
}

// GrowNull is ExtendNull by one row.
func (v *Vector) GrowNull() {
	row := v.length
	if v.length++; row>>6 == len(v.nulls) {
		v.nulls = append(v.nulls, 0)
	}
	v.nulls[row>>6] |= 1 << (row & 63)
	switch {
	case v.Layout == LayoutInt && row < cap(v.Ints):
		v.Ints = v.Ints[:row+1]
	case v.Layout == LayoutBytes && row < cap(v.Spans):
		v.Spans = v.Spans[:row+1]
	case v.Layout != LayoutStruct:
		v.extendAlone(row + 1)
	}
	if v.anyNull = true; v.Layout == LayoutStruct {
		for _, child := range v.Children {
			child.GrowNull()
		}
	}
}

// Truncate shortens the vector to n rows, and finds out afresh whether any is NULL, at every depth.
func (v *Vector) Truncate(n int) {
	for _, child := range v.Children {
		if v.Layout == LayoutStruct {
			child.Truncate(n)
		} else {
			child.Truncate(child.length)
		}
	}
	v.nulls = v.nulls[:(n+63)>>6]
	if tail := n & 63; tail != 0 {
		v.nulls[n>>6] &= 1<<tail - 1
	}
	v.extendAlone(n)
	var union uint64
	for _, word := range v.nulls {
		union |= word
	}
	v.anyNull = union != 0
}

// NullBits returns where the vector keeps its bit for each NULL row, for assembly that clears them as ClearNull does.
func (v *Vector) NullBits() *[]uint64 { return &v.nulls }

// ClearNulls is ClearNull for row+i wherever bit i is set. All those rows lie before the next multiple of 64.
func (v *Vector) ClearNulls(row int, present uint64) { v.nulls[row>>6] &^= present << (row & 63) }

// ClearNullsBetween is ClearNull for the rows from first up to end.
func (v *Vector) ClearNullsBetween(first, end int) {
	for row := first; row < end; row = (row | 63) + 1 {
		v.ClearNulls(row, ^uint64(0)>>(64-min(64-row&63, end-row)))
	}
}

// HasNullBefore reports whether any of the first n rows is NULL.
func (v *Vector) HasNullBefore(n int) bool {
	var union uint64
	for _, word := range v.nulls[:n>>6] {
		union |= word
	}
	if tail := n & 63; tail != 0 {
		union |= v.nulls[n>>6] & (1<<tail - 1)
	}
	return union != 0
}

// HasNullIn reports whether any of some rows is NULL. A filter has often dropped all that are.
func (v *Vector) HasNullIn(rows []int32) bool {
	if !v.anyNull {
		return false
	}
	for nulls := v.nulls; len(rows) > 0; rows = rows[1:] {
		if row := uint32(rows[0]); nulls[row>>6]>>(row&63)&1 != 0 {
			return true
		}
	}
	return false
}
