package vec

// Set copies one value from a vector of the same layout.
func (v *Vector) Set(row int, from *Vector, fromRow int) {
	if from.IsNull(fromRow) {
		v.SetNull(row)
		return
	}
	switch v.Layout {
	case LayoutInt:
		v.Ints[row] = from.Ints[fromRow]
	case LayoutFloat:
		v.Floats[row] = from.Floats[fromRow]
	case LayoutWide:
		v.Wides[row] = from.Wides[fromRow]
	case LayoutBytes:
		v.SetBytes(row, from.Bytes(fromRow))
	case LayoutList:
		start := v.Children[0].length
		first, end := from.List(fromRow)
		for c, child := range v.Children {
			child.AppendRange(from.Children[c], first, end)
		}
		v.EndList(row, start)
	case LayoutStruct:
		for c, child := range v.Children {
			child.Set(row, from.Children[c], fromRow)
		}
	}
}

// SetRows is Set for many rows.
func (v *Vector) SetRows(rows []int32, from *Vector, fromRows []int32) {
	switch {
	case v.Layout != from.Layout || v.Layout > LayoutBytes:
		for i, row := range rows {
			v.Set(int(row), from, int(fromRows[i]))
		}
		return
	case v.Layout == LayoutInt:
		scatter(v.Ints, rows, from.Ints, fromRows)
	case v.Layout == LayoutFloat:
		scatter(v.Floats, rows, from.Floats, fromRows)
	case v.Layout == LayoutWide:
		scatter(v.Wides, rows, from.Wides, fromRows)
	default:
		v.setStrings(rows, from, fromRows)
	}
	for i, nulls := 0, from.HasNullIn(fromRows); nulls && i < len(rows); i++ {
		if from.IsNull(int(fromRows[i])) {
			v.SetNull(int(rows[i]))
		}
	}
}

// setStrings copies a row that repeats only once.
func (v *Vector) setStrings(rows []int32, from *Vector, fromRows []int32) {
	for i, row := range rows {
		if fromRow := fromRows[i]; i > 0 && fromRow == fromRows[i-1] {
			v.Spans[row] = v.Spans[rows[i-1]]
		} else if !from.IsNull(int(fromRow)) {
			v.SetBytes(int(row), from.Bytes(int(fromRow)))
		}
	}
}

// Append adds a copy of one value from a vector of the same layout.
func (v *Vector) Append(from *Vector, fromRow int) { v.Set(v.Grow(), from, fromRow) }

// AppendRange adds copies of the rows from start up to end, which may be the vector's own.
func (v *Vector) AppendRange(from *Vector, start, end int) {
	const few = 4
	if end-start <= few || from.anyNull || from.Layout != v.Layout || v.Layout != LayoutInt && v.Layout != LayoutBytes {
		for row := start; row < end; row++ {
			v.Append(from, row)
		}
		return
	}
	base := v.length
	if v.extendAlone(base + end - start); v.Layout == LayoutInt {
		copy(v.Ints[base:], from.Ints[start:end])
		return
	}
	// Strings that lie back to back are copied together.
	for to, spans := v.Spans[base:], from.Spans[start:end]; len(spans) > 0; {
		first, next, count := spans[0].Start, spans[0].Start, 0
		for shift := uint32(len(v.Data)) - first; count < len(spans) && spans[count].Start == next; count++ {
			to[count] = Span{Start: next + shift, Len: spans[count].Len}
			next += spans[count].Len
		}
		v.Data, to, spans = append(v.Data, from.Data[first:next]...), to[count:], spans[count:]
	}
}

// AppendRows adds copies of the given rows, which may repeat and come in any order.
func (v *Vector) AppendRows(from *Vector, rows []int32) {
	base := v.length
	if from.Layout != v.Layout {
		// Only a column of the type NULL differs from the one that it fills.
		v.Extend(base + len(rows))
		for i := range rows {
			v.SetNull(base + i)
		}
		return
	}
	switch v.extendAlone(base + len(rows)); v.Layout {
	case LayoutInt:
		gather(v.Ints[base:], from.Ints, rows)
	case LayoutFloat:
		gather(v.Floats[base:], from.Floats, rows)
	case LayoutWide:
		gather(v.Wides[base:], from.Wides, rows)
	case LayoutBytes:
		v.appendStrings(base, from, rows)
	case LayoutList:
		v.appendLists(base, from, rows)
	case LayoutStruct:
		for c, child := range v.Children {
			child.AppendRows(from.Children[c], rows)
		}
	}
	v.gatherNulls(base, from, rows)
}

func (v *Vector) appendLists(base int, from *Vector, rows []int32) {
	first, elements := v.Children[0].length, v.elements[:0]
	for i, row := range rows {
		if from.IsNull(int(row)) {
			continue
		}
		span := from.Spans[row]
		v.Spans[base+i] = Span{Start: uint32(first + len(elements)), Len: span.Len}
		for element := range span.Len {
			elements = append(elements, int32(span.Start+element))
		}
	}
	for c, child := range v.Children {
		child.AppendRows(from.Children[c], elements)
	}
	v.elements = elements
}

// ViewRows makes the vector the given rows of another. Strings stay the other's, so it lasts only as long as they do.
func (v *Vector) ViewRows(from *Vector, rows []int32) {
	if v.Reset(0); v.Layout != LayoutBytes || from.Layout != LayoutBytes {
		v.AppendRows(from, rows)
		return
	}
	v.Extend(len(rows))
	v.Borrow(from.Data)
	gather(v.Spans, from.Spans, rows)
	v.gatherNulls(0, from, rows)
}

// Mirror is ViewRows that shares the elements of collections too. The vector must never be Reset or written to.
func (v *Vector) Mirror(from *Vector, rows []int32) {
	if v.Children == nil || v.Layout != from.Layout {
		v.ViewRows(from, rows)
		return
	}
	v.nulls, v.anyNull = v.nulls[:0], false
	if v.extendAlone(len(rows)); v.Layout == LayoutList {
		v.Children = from.Children
		gather(v.Spans, from.Spans, rows)
	} else {
		for c, child := range v.Children {
			child.Mirror(from.Children[c], rows)
		}
	}
	v.gatherNulls(0, from, rows)
}

func (v *Vector) gatherNulls(base int, from *Vector, rows []int32) {
	if !from.HasNullIn(rows) {
		return
	}
	// The fields of a NULL row are NULL already, since they are copied alike.
	v.anyNull = true
	for nulls := from.nulls; len(rows) > 0; {
		count, word := min(64-base&63, len(rows)), uint64(0)
		for i, row := range rows[:count] {
			word |= nulls[row>>6] >> (row & 63) & 1 << (i & 63)
		}
		v.nulls[base>>6] |= word << (base & 63)
		base, rows = base+count, rows[count:]
	}
}

func (v *Vector) appendStrings(base int, from *Vector, rows []int32) {
	spans, total := v.Spans[base:][:len(rows)], 0
	gather(spans, from.Spans, rows)
	for i, nulls := 0, from.HasNullIn(rows); nulls && i < len(rows); i++ {
		present := uint32(from.nulls[rows[i]>>6]>>(rows[i]&63)&1) - 1
		spans[i] = Span{Start: spans[i].Start & present, Len: spans[i].Len & present}
	}
	for _, s := range spans {
		total += int(s.Len)
	}
	if total == 0 {
		clear(spans)
		return
	}
	end, source := uint32(len(v.Data)), from.Data
	if total >= len(source) {
		// The rows share strings, as a join's do, or take them all. One copy of the whole is no larger.
		for i := range spans {
			spans[i].Start += end
		}
		v.Data = append(v.Data, source...)
		return
	}
	const short = 16
	data := extend(v.Data, int(end)+total+short)
	for i, s := range spans {
		if s.Len <= short && int(s.Start)+short <= len(source) {
			*(*[short]byte)(data[end:]) = [short]byte(source[s.Start:])
		} else {
			copy(data[end:], source[s.Start:s.Start+s.Len])
		}
		spans[i].Start = end
		end += s.Len
	}
	v.Data = data[:end]
}

func gather[T any](to, from []T, rows []int32) {
	to = to[:len(rows)]
	for i, row := range rows {
		to[i] = from[row]
	}
}

func scatter[T any](to []T, rows []int32, from []T, fromRows []int32) {
	fromRows = fromRows[:len(rows)]
	for i, row := range rows {
		to[row] = from[fromRows[i]]
	}
}
