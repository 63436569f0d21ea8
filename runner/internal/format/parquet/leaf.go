package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go"
	stored "github.com/parquet-go/parquet-go/encoding"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/format"
)

// step is a ROW or a collection on the way from a table's column to a leaf.
type step struct {
	vector *vec.Vector
	// defined is the definition level from which it is not NULL. One more gives a collection an element.
	defined byte
	// repeats is a collection's repetition level, and 0 for a ROW.
	repeats byte
	// count is how many elements its children have so far.
	count int
}

// leaf reads one stored column. Each entry in it has a definition level, which says how much of the
// path is not NULL, and a repetition level, which says which collection it continues.
type leaf struct {
	index int
	name  string
	path  []step
	// vector is nil where only the path is wanted.
	vector           *vec.Vector
	convert          converter
	defined, repeats byte

	chunk                    parquet.ColumnChunk
	pages                    parquet.Pages
	page                     parquet.Page
	definitions, repetitions []byte
	// entries is how many the page has left. Its next value is the taken-th, among values or keys.
	entries, taken int
	values         stored.Values
	// keys are places in values, which are then a dictionary.
	keys []int32

	// rows are the positions of the values that are met but not yet converted.
	rows []int32
	// sequence counts from 0, for pages that have no keys.
	sequence []int32
}

func newLeaf(column *parquet.Column, path []step, name string, v *vec.Vector, convert converter) *leaf {
	return &leaf{
		index: column.Index(), name: name, path: slices.Clone(path), vector: v, convert: convert,
		defined: byte(column.MaxDefinitionLevel()), repeats: byte(column.MaxRepetitionLevel()),
	}
}

func (l *leaf) close() {
	parquet.Release(l.page)
	if l.pages != nil {
		l.pages.Close()
	}
	l.pages, l.page, l.entries = nil, nil, 0
}

func (l *leaf) nextPage() (err error) {
	parquet.Release(l.page)
	if l.page, err = l.pages.ReadPage(); err != nil {
		l.page = nil
		return err
	}
	l.definitions, l.repetitions = l.page.DefinitionLevels(), l.page.RepetitionLevels()
	l.entries, l.taken, l.values, l.keys = int(l.page.NumValues()), 0, l.page.Data(), nil
	if dictionary := l.page.Dictionary(); dictionary != nil {
		l.keys, l.values = l.values.Int32(), dictionary.Page().Data()
	}
	return nil
}

func (l *leaf) damage(err error) error {
	if errors.Is(err, io.EOF) {
		return format.Problemf("the file has fewer values than rows").In(l.name)
	}
	return format.Problemf("the file is damaged: %v", err).In(l.name)
}

// read fills the next rows of the path's vectors, which are NULL so far.
func (l *leaf) read(rows int) error {
	for i := range l.path {
		l.path[i].count = 0
	}
	// In a collection the last row may go on in the next page.
	for done := 0; done < rows || l.repeats > 0 && (l.entries == 0 || l.repetitions[0] > 0); {
		if l.entries == 0 {
			if err := l.nextPage(); errors.Is(err, io.EOF) && done == rows {
				return nil
			} else if err != nil {
				return l.damage(err)
			}
			continue
		}
		if l.repeats == 0 {
			done += l.readFlat(done, min(rows-done, l.entries))
		} else {
			done = l.readRepeated(done, rows)
		}
		if problem := l.flush(); problem != nil {
			return problem.In(l.name)
		}
	}
	return nil
}

// readFlat reads entries that are one row each, up to 64 at a time.
func (l *leaf) readFlat(first, count int) int {
	l.entries -= count
	if l.vector != nil && len(l.path) == 0 && l.skipDefined(count) {
		l.vector.ClearNullsBetween(first, first+count)
		l.rows = append(l.rows, vec.AllRows(first + count)[first:]...)
		return count
	}
	for row, end := first, first+count; row < end; {
		size := min(64-row&63, end-row)
		var levels []byte
		if l.defined > 0 {
			levels, l.definitions = l.definitions[:size], l.definitions[size:]
		}
		for _, s := range l.path {
			s.vector.ClearNulls(row, atLeast(levels, size, s.defined))
		}
		if l.vector != nil {
			present := atLeast(levels, size, l.defined)
			l.vector.ClearNulls(row, present)
			if bits.OnesCount64(present) == size {
				l.rows, present = append(l.rows, vec.AllRows(end)[row:row+size]...), 0
			}
			for ; present != 0; present &= present - 1 {
				l.rows = append(l.rows, int32(row+bits.TrailingZeros64(present)))
			}
		}
		row += size
	}
	return count
}

// skipDefined passes so many levels if none of them stands for a NULL.
func (l *leaf) skipDefined(count int) bool {
	if l.defined == 0 {
		return true
	}
	all := bytes.Count(l.definitions[:count], []byte{l.defined}) == count
	if all {
		l.definitions = l.definitions[count:]
	}
	return all
}

// atLeast returns a bit for each of size levels, set where it reaches a level. It compares eight at once.
func atLeast(levels []byte, size int, level byte) (mask uint64) {
	if level == 0 {
		return ^uint64(0) >> (64 - size)
	}
	const lowBits, highBits = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(levels) && level < 64; i += 8 {
		reached := (binary.LittleEndian.Uint64(levels[i:]) | highBits - lowBits*uint64(level)) & highBits
		mask |= reached >> 7 * 0x0102040810204080 >> 56 << i
	}
	for ; i < len(levels); i++ {
		if levels[i] >= level {
			mask |= 1 << i
		}
	}
	return mask
}

// readRepeated reads entries up to the end of the page or of the rows, and returns how many rows have begun.
func (l *leaf) readRepeated(begun, rows int) int {
	for ; l.entries > 0 && (begun < rows || l.repetitions[0] > 0); l.entries-- {
		repetition, definition := l.repetitions[0], l.definitions[0]
		l.repetitions, l.definitions = l.repetitions[1:], l.definitions[1:]
		if repetition == 0 {
			begun++
		}
		if at := l.descend(begun-1, repetition, definition); definition == l.defined && l.vector != nil {
			l.vector.ClearNull(at)
			l.rows = append(l.rows, int32(at))
		}
	}
	return begun
}

// descend walks one entry down the path, and returns its position at the leaf. All leaves of a
// collection see the same elements, so each may write its spans.
func (l *leaf) descend(at int, repetition, definition byte) int {
	for i := range l.path {
		s := &l.path[i]
		if definition < s.defined {
			break
		}
		if s.vector.ClearNull(at); s.repeats == 0 {
			continue
		}
		if repetition < s.repeats {
			s.vector.Spans[at] = vec.Span{Start: uint32(s.count)}
		}
		if definition == s.defined {
			break
		}
		if repetition <= s.repeats {
			s.vector.Spans[at].Len++
			if s.count++; s.vector.Children[0].Len() < s.count {
				format.AddElement(s.vector)
			}
		}
		at = s.count - 1
	}
	return at
}

// flush converts the values that were met.
func (l *leaf) flush() *format.DataError {
	rows, first := l.rows, l.taken
	if len(rows) == 0 {
		return nil
	}
	l.rows, l.taken = rows[:0], first+len(rows)
	if l.keys != nil {
		return l.convert(rows, &l.values, l.keys[first:l.taken])
	}
	for len(l.sequence) < l.taken {
		l.sequence = append(l.sequence, int32(len(l.sequence)))
	}
	return l.convert(rows, &l.values, l.sequence[first:l.taken])
}
