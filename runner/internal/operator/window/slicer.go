package window

import (
	"math"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// slicer finds the slice of each row, and drops the rows whose windows have all closed.
type slicer struct {
	clock
	grid
	strategy  execnode.WindowStrategy
	endColumn int

	// The slice of the last row, which the next one is likely to share.
	lastSlice, lastDue int64
	inNoWindow         bool

	rows      []int32
	sliceEnds []int64
}

func newSlicer(ctx *operator.Context, w execnode.Windowing) slicer {
	return slicer{clock: newClock(ctx, w), grid: newGrid(w.Window), strategy: w.Strategy, endColumn: w.End, lastSlice: math.MinInt64}
}

// shared reports whether windows are put together from slices. Otherwise each is one slice.
func (s *slicer) shared() bool {
	return s.strategy != execnode.ByAttachedWindow && (s.slice != s.size || s.step != s.size)
}

// windowsOf returns the ends of the first and the last window that hold a slice.
func (s *slicer) windowsOf(sliceEnd int64) (first, last int64) {
	if s.strategy == execnode.ByAttachedWindow {
		return sliceEnd, sliceEnd
	}
	return s.ends(sliceEnd - 1)
}

// firstOpen returns the end of the first window that holds a slice and has not closed.
func (s *slicer) firstOpen(sliceEnd int64) int64 {
	end, last := s.windowsOf(sliceEnd)
	for end < last && s.closed(end) {
		end += s.step
	}
	return end
}

// cut returns the rows that count, and the ends of their slices. Both are valid until the next cut.
func (s *slicer) cut(batch *vec.Batch) (rows []int32, sliceEnds []int64, err error) {
	rows, sliceEnds = s.rows[:0], s.sliceEnds[:0]
	times := s.plainTimes(batch)
	for rest := batch.Rows; len(rest) > 0; rest = rest[1:] {
		row := rest[0]
		end, ok := s.sliceOf(batch, int(row))
		if !ok {
			return nil, nil, errNoTime
		}
		if end != s.lastSlice {
			first, last := s.windowsOf(end)
			s.lastSlice, s.lastDue, s.inNoWindow = end, s.FiresAt(last), first > last
		}
		switch {
		case s.inNoWindow:
		case s.passed(s.lastDue):
			s.ctx.Late(0, batch, int(row))
		default:
			alike := rest[:1+countWithin(times, rest[1:], end-s.slice, s.slice)]
			rows, rest = append(rows, alike...), rest[len(alike)-1:]
			for range alike {
				sliceEnds = append(sliceEnds, end)
			}
		}
	}
	s.rows, s.sliceEnds = rows, sliceEnds
	return rows, sliceEnds, nil
}

// plainTimes returns the times of a batch's rows where those are held as they are, and else nil.
func (s *slicer) plainTimes(batch *vec.Batch) []int64 {
	if s.strategy != execnode.ByTimeAttribute || s.domain != state.EventTime || s.zone != nil || batch.Columns[s.column].HasNullIn(batch.Rows) {
		return nil
	}
	return batch.Columns[s.column].Ints
}

// countWithin returns how many of the first rows have times in a stretch.
func countWithin(times []int64, rows []int32, start, length int64) int {
	for i, row := range rows {
		if int(row) >= len(times) || uint64(times[row]-start) >= uint64(length) {
			return i
		}
	}
	return len(rows)
}

func (s *slicer) sliceOf(batch *vec.Batch, row int) (int64, bool) {
	if s.strategy != execnode.ByTimeAttribute {
		ends := batch.Columns[s.endColumn]
		if ends.IsNull(row) {
			return 0, false
		}
		end, _ := ends.Timestamp(row)
		return end, true
	}
	t, ok := s.timeOf(batch, row)
	if t < s.lastSlice && t >= s.lastSlice-s.slice {
		return s.lastSlice, ok
	}
	return s.sliceEnd(t), ok
}
