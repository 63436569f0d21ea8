package relplan

import "github.com/fsqlc/fsqlc/catalog/types"

// WindowKind names a way to cut time into windows.
type WindowKind uint8

// The kinds of window.
const (
	Tumble WindowKind = iota
	Hop
	Cumulate
	Session
)

func (k WindowKind) String() string { return [...]string{"TUMBLE", "HOP", "CUMULATE", "SESSION"}[k] }

// Window describes time windows. Lengths are in milliseconds.
type Window struct {
	Kind WindowKind
	// Size is a window's length, CUMULATE's largest length, or SESSION's gap.
	Size int64
	// Slide is HOP's slide or CUMULATE's step.
	Slide int64
	// Offset is nil where the query gives none.
	Offset *int64
	// PartitionKeys are the input columns by which sessions are kept apart.
	PartitionKeys []int
}

// WindowTableFunction adds window_start, window_end and window_time to each row.
type WindowTableFunction struct {
	Base
	Input      Node
	Window     Window
	TimeColumn int
}

// WindowProperty is a fact about a window that an aggregate can emit.
type WindowProperty uint8

// The window properties. SliceEnd is the end of the slice that a local aggregate covers.
const (
	WindowStart WindowProperty = iota
	WindowEnd
	WindowRowtime
	WindowProctime
	SliceEnd
)

// NamedWindowProperty is an output column that holds a window property.
type NamedWindowProperty struct {
	Name     string
	Property WindowProperty
	// TimeType is the type of the window's time attribute.
	TimeType types.Type
}

// GroupWindowAggregate is GROUP BY TUMBLE, HOP or SESSION. Its output is the keys, the calls and
// then the properties.
type GroupWindowAggregate struct {
	Base
	Input      Node
	Keys       []int
	Calls      []AggCall
	Window     Window
	TimeColumn int
	// FormerAttribute is what the time column was, where a key or a call has made it an ordinary timestamp.
	FormerAttribute types.TimeAttribute
	Properties      []NamedWindowProperty
}
