package execnode

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
)

// WindowStrategy says how a row tells its window.
type WindowStrategy string

// The strategies.
const (
	// ByTimeAttribute derives windows from the column Time.
	ByTimeAttribute WindowStrategy = "TimeAttribute"
	// ByAttachedWindow reads the columns Start, which may be -1, and End.
	ByAttachedWindow WindowStrategy = "WindowAttached"
	// ByAttachedSlice reads the end of a slice from the column End.
	ByAttachedSlice WindowStrategy = "SliceAttached"
)

// Windowing is a window, and how rows are assigned to it.
type Windowing struct {
	Strategy WindowStrategy
	Window   relplan.Window
	// TimeType is the type of the time attribute that the windows were first derived from.
	TimeType         types.Type
	Time, Start, End int
}

// IsRowtime reports whether windows close by watermarks, and not by the clock.
func (w Windowing) IsRowtime() bool { return w.TimeType.TimeAttribute == types.Rowtime }

// Columns returns the input columns that the windowing reads. Its other ordinals may hold anything.
func (w Windowing) Columns() []int {
	if w.Strategy == ByAttachedWindow {
		return []int{w.Start, w.End}
	}
	return w.telling()
}

// ByClock is the Time of a windowing that reads no column.
const ByClock = -1

const windowEnd = "the end of the window"

// WindowTableFunction adds window_start, window_end and window_time to each row.
type WindowTableFunction struct {
	Windowing Windowing `json:"windowing"`
}

func (op *WindowTableFunction) check(c *checker) {
	in := c.input()
	c.windowing(in, op.Windowing)
	c.outputThen(in, 3)
}

func (*WindowTableFunction) class() Class { return Class{"WindowTableFunction", Windows, "window"} }

func (*WindowTableFunction) settings(*Site) []Setting { return timeZone() }

func (*WindowTableFunction) changelog(s *Site) types.ChangelogMode { return s.passedOn() }

func (op *WindowTableFunction) columns(s *Site) []Origin {
	added := []relplan.NamedWindowProperty{{Property: relplan.WindowStart}, {Property: relplan.WindowEnd}, {Property: relplan.WindowRowtime}}
	return append(s.copied(), op.Windowing.origins(added...)...)
}

func (*WindowTableFunction) keys(*Site, props.InputKeys) props.Keys { return nil }

func (op *WindowTableFunction) states(s *Site) []Kept {
	window := op.Windowing.Window
	if window.Kind != relplan.Session {
		return nil
	}
	return []Kept{timed(0, window.PartitionKeys, "the rows of open sessions", op.Windowing.IsRowtime(), "the end of the session",
		valueStore("session-window-tvf-counter", long("next index")), sessionMapping(),
		within(WindowBounds, mapStore("session-window-tvf-acc", long("index"), s.Inputs[0].row()))[0])}
}

func (op *WindowTableFunction) flow(*Site) Flow {
	return Flow{Takes: TakesAsReaders, Rows: RowsAsInputs, IgnoresWatermarks: !op.Windowing.IsRowtime()}
}

// sessionMapping leads from each session to the window under which its state is kept.
func sessionMapping() Store {
	return mapStore("session-window-mapping", opaque("window"), opaque("window"))
}

// WindowRank emits the first rows of each partition of each window.
type WindowRank struct {
	Function      string              `json:"rankType"`
	PartitionKeys Partition           `json:"partitionSpec"`
	Order         []relplan.SortField `json:"sortSpec"`
	Range         relplan.RankRange   `json:"rankRange"`
	OutputsRank   bool                `json:"outputRowNumber"`
	Windowing     Windowing           `json:"windowing"`
}

func (op *WindowRank) check(c *checker) {
	in := c.input()
	c.windowing(in, op.Windowing)
	c.rank(in, op.PartitionKeys, op.Order, op.Range, op.OutputsRank)
}

func (*WindowRank) class() Class { return Class{"WindowRank", Ranks, "Top-N"} }

func (*WindowRank) settings(*Site) []Setting { return timeZone() }

func (*WindowRank) changelog(*Site) types.ChangelogMode { return types.InsertOnly }

func (*WindowRank) columns(s *Site) []Origin { return s.copied() }

func (*WindowRank) keys(*Site, props.InputKeys) props.Keys { return nil }

func (op *WindowRank) states(s *Site) []Kept {
	input := s.Inputs[0]
	return []Kept{timed(0, op.PartitionKeys, "the first rows of each key and open window", op.Windowing.IsRowtime(), windowEnd,
		within(WindowEnd, mapStore("window_rank", input.rowOf(relplan.OrderColumns(op.Order)), listOf(input.row())))...)}
}

func (*WindowRank) flow(*Site) Flow {
	return Flow{Usage: "a Top-N within windows", Rows: RowsAsInputs, Thins: true}
}

// WindowDeduplicate emits the first or last row, by the column Time, of each partition of each window.
type WindowDeduplicate struct {
	PartitionKeys []int     `json:"partitionKeys"`
	Time          int       `json:"orderKey"`
	KeepLast      bool      `json:"keepLastRow"`
	Windowing     Windowing `json:"windowing"`
}

func (op *WindowDeduplicate) check(c *checker) {
	in := c.input()
	c.windowing(in, op.Windowing)
	c.columns(in, op.PartitionKeys...)
	c.timeColumn(in, op.Time)
	c.output(in)
}

func (*WindowDeduplicate) class() Class { return Class{"WindowDeduplicate", Ranks, "deduplication"} }

func (*WindowDeduplicate) settings(*Site) []Setting { return timeZone() }

func (*WindowDeduplicate) changelog(*Site) types.ChangelogMode { return types.InsertOnly }

func (*WindowDeduplicate) columns(s *Site) []Origin { return s.copied() }

func (*WindowDeduplicate) keys(*Site, props.InputKeys) props.Keys { return nil }

func (op *WindowDeduplicate) states(s *Site) []Kept {
	return []Kept{timed(0, op.PartitionKeys, "one row of each key and open window", op.Windowing.IsRowtime(), windowEnd,
		within(WindowEnd, valueStore("window_deduplicate", s.Inputs[0].row()))...)}
}

func (*WindowDeduplicate) flow(*Site) Flow {
	return Flow{Usage: "a Top-N within windows", Rows: RowsAsInputs}
}

func (c *checker) windowing(in types.Schema, w Windowing) {
	c.window(in, w.Window)
	switch w.Strategy {
	case ByTimeAttribute:
		c.timeColumn(in, w.Time)
	case ByAttachedWindow, ByAttachedSlice:
		c.columns(in, w.End)
	default:
		c.fail("its windowing strategy %q is unknown", w.Strategy)
	}
}

func (c *checker) window(in types.Schema, w relplan.Window) {
	c.require(w.Size > 0, "its window's size is not positive")
	c.require(w.Slide > 0 || w.Kind == relplan.Tumble || w.Kind == relplan.Session, "its window's slide is not positive")
	c.columns(in, w.PartitionKeys...)
}
