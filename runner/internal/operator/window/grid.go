package window

import (
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/relplan"
)

// grid is the arithmetic of TUMBLE, HOP and CUMULATE. The ends of the windows that hold one time are
// step apart. A slice is the longest stretch of time whose rows all have the same windows.
type grid struct {
	cumulates                 bool
	size, step, slice, offset int64
}

func newGrid(w relplan.Window) grid {
	g := grid{cumulates: w.Kind == relplan.Cumulate, size: w.Size, step: w.Slide}
	if w.Kind == relplan.Tumble {
		g.step = w.Size
	}
	if w.Offset != nil {
		g.offset = *w.Offset
	}
	g.slice = g.size
	for rest := g.step; rest != 0; {
		g.slice, rest = rest, g.slice%rest
	}
	return g
}

// floor returns the latest time that is no later than t, and is a multiple of unit past the offset.
func (g *grid) floor(t, unit int64) int64 { return t - datetime.FloorMod(t-g.offset, unit) }

func (g *grid) sliceEnd(t int64) int64 { return g.floor(t, g.slice) + g.slice }

// ends returns the ends of the first and last window that hold a time. Between the windows of a HOP
// that slides by more than its size, first is after last.
func (g *grid) ends(t int64) (first, last int64) {
	if g.cumulates {
		return g.floor(t, g.step) + g.step, g.floor(t, g.size) + g.size
	}
	return g.floor(t-g.size, g.step) + g.step + g.size, g.floor(t, g.step) + g.size
}

func (g *grid) start(end int64) int64 {
	if g.cumulates {
		return g.floor(end-1, g.size)
	}
	return end - g.size
}
