package parquet

import (
	"errors"
	"slices"
	"sort"

	"github.com/parquet-go/parquet-go"
)

// span is the rows of a row group from start up to end.
type span struct{ start, end int64 }

// pageIndex is what a file says of the pages of one column in a row group.
type pageIndex struct {
	bounds  parquet.ColumnIndex
	offsets parquet.OffsetIndex
}

// pageOf returns the page that holds a row.
func pageOf(offsets parquet.OffsetIndex, row int64) int {
	return sort.Search(offsets.NumPages(), func(page int) bool { return offsets.FirstRowIndex(page) > row }) - 1
}

// wantedSpans returns those of a row group in which the bounds of the pages do not rule the filter out.
func (r *fileReader) wantedSpans(group parquet.RowGroup) ([]span, error) {
	indexes, starts := map[*leaf]pageIndex{}, []int64{0}
	for _, l := range r.filter.leaves {
		chunk := group.ColumnChunks()[l.index]
		bounds, boundsErr := chunk.ColumnIndex()
		offsets, offsetsErr := chunk.OffsetIndex()
		// An index that is missing or damaged rules nothing out.
		if errors.Join(boundsErr, offsetsErr) == nil && bounds.NumPages() == offsets.NumPages() && pageOf(offsets, 0) == 0 {
			indexes[l] = pageIndex{bounds, offsets}
			for page := range offsets.NumPages() {
				starts = append(starts, min(offsets.FirstRowIndex(page), group.NumRows()))
			}
		}
	}
	slices.Sort(starts)
	starts = append(slices.Compact(starts), group.NumRows())
	out, err := r.ruledOut(len(starts)-1, func(l *leaf, part, bound int) []byte {
		index, ok := indexes[l]
		if !ok {
			return nil
		} else if bound == least {
			return index.bounds.MinValue(pageOf(index.offsets, starts[part])).Bytes()
		}
		return index.bounds.MaxValue(pageOf(index.offsets, starts[part])).Bytes()
	})
	var spans []span
	for part, isOut := range out {
		switch last := len(spans) - 1; {
		case isOut || starts[part] == starts[part+1]:
		case last >= 0 && spans[last].end == starts[part]:
			spans[last].end = starts[part+1]
		default:
			spans = append(spans, span{starts[part], starts[part+1]})
		}
	}
	return spans, err
}

// skip goes from one row of the row group on to a later one. It decodes only the page that holds that, where the file says which it is.
func (l *leaf) skip(from, to int64) error {
	if offsets, err := l.chunk.OffsetIndex(); err == nil && pageOf(offsets, to) > max(pageOf(offsets, from), 0) {
		from, l.entries = offsets.FirstRowIndex(pageOf(offsets, to)), 0
		if err := l.pages.SeekToRow(from); err != nil {
			return l.damage(err)
		}
	}
	for {
		for l.entries == 0 {
			if err := l.nextPage(); err != nil {
				return l.damage(err)
			}
		}
		if l.repeats == 0 || l.repetitions[0] == 0 {
			if from++; from > to {
				return nil
			}
		}
		l.skipEntry()
	}
}

func (l *leaf) skipEntry() {
	if l.entries--; l.defined == 0 || l.definitions[0] == l.defined {
		l.taken++
	}
	if l.defined > 0 {
		l.definitions = l.definitions[1:]
	}
	if l.repeats > 0 {
		l.repetitions = l.repetitions[1:]
	}
}
