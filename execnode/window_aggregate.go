package execnode

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
)

// WindowAggregate emits the keys, calls and properties of each window when it closes.
type WindowAggregate struct {
	Aggregation
	Windowing  Windowing                     `json:"windowing"`
	Properties []relplan.NamedWindowProperty `json:"namedWindowProperties"`
}

func (op *WindowAggregate) check(c *checker) { op.checkOver(c, c.input()) }

func (*WindowAggregate) class() Class {
	return Class{"WindowAggregate", WindowAggregates, "window aggregate"}
}

func (*WindowAggregate) settings(*Site) []Setting { return timeZone() }

func (*WindowAggregate) changelog(*Site) types.ChangelogMode { return types.InsertOnly }

func (op *WindowAggregate) columns(s *Site) []Origin {
	return append(op.origins(s, EachInput), op.Windowing.origins(op.Properties...)...)
}

func (*WindowAggregate) keys(*Site, props.InputKeys) props.Keys { return nil }

func (op *WindowAggregate) states(s *Site) []Kept { return op.windows(op.Windowing, s.in(), WindowEnd) }

func (op *WindowAggregate) flow(*Site) Flow {
	return Flow{Takes: TakesRetractions, Thins: true, IgnoresWatermarks: !op.Windowing.IsRowtime()}
}

func (op *WindowAggregate) checkOver(c *checker, callInput types.Schema) {
	in := c.input()
	c.windowing(in, op.Windowing)
	c.outputThen(c.aggregation(op.Aggregation, in, callInput), len(op.Properties))
}

// LocalWindowAggregate folds rows into partial accumulators for each slice, before an exchange.
type LocalWindowAggregate struct {
	Aggregation
	Windowing Windowing `json:"windowing"`
}

func (op *LocalWindowAggregate) check(c *checker) {
	in := c.input()
	c.windowing(in, op.Windowing)
	c.aggregation(op.Aggregation, in, in)
}

func (*LocalWindowAggregate) class() Class {
	return Class{"LocalWindowAggregate", PartialAggregates, "window aggregate"}
}

func (*LocalWindowAggregate) settings(*Site) []Setting { return timeZone() }

func (*LocalWindowAggregate) changelog(s *Site) types.ChangelogMode { return s.passedOn() }

func (op *LocalWindowAggregate) columns(s *Site) []Origin {
	slice := Origin{Reads: op.Windowing.telling()}
	return append(s.picked(op.Keys), slices.Repeat([]Origin{slice}, max(len(s.Output)-len(op.Keys), 0))...)
}

func (*LocalWindowAggregate) keys(*Site, props.InputKeys) props.Keys { return nil }

func (*LocalWindowAggregate) states(*Site) []Kept { return nil }

func (*LocalWindowAggregate) flow(*Site) Flow {
	return Flow{Takes: TakesRetractions, Rows: RowsAsInputs, Thins: true}
}

func (*LocalWindowAggregate) callInput(s *Site) []Origin { return s.copied() }

// GlobalWindowAggregate merges partial accumulators into windows. The calls read LocalInput.
type GlobalWindowAggregate struct {
	WindowAggregate
	LocalInput types.Schema `json:"localAggInputRowType"`
}

func (op *GlobalWindowAggregate) check(c *checker) { op.checkOver(c, op.LocalInput) }

func (*GlobalWindowAggregate) class() Class {
	return Class{"GlobalWindowAggregate", WindowAggregates, "window aggregate"}
}

func (op *GlobalWindowAggregate) columns(s *Site) []Origin {
	return append(op.origins(s, FirstPhaseInput), op.Windowing.origins(op.Properties...)...)
}

func (op *GlobalWindowAggregate) states(*Site) []Kept {
	return op.windows(op.Windowing, op.LocalInput, WindowEnd)
}

func (*GlobalWindowAggregate) flow(*Site) Flow { return Flow{Takes: TakesRetractions} }

// GroupWindow is the window of a GroupWindowAggregate, over the input column Time. In processing time
// the input need not have that column, and in event time the column need not be an attribute any more.
type GroupWindow struct {
	Window    relplan.Window
	Time      int
	TimeField types.Field
}

// Windowing returns the window in the form that the other window operators have.
func (w GroupWindow) Windowing() Windowing {
	if w.TimeField.Type.TimeAttribute == types.Proctime {
		w.Time = ByClock
	}
	return Windowing{Strategy: ByTimeAttribute, Window: w.Window, Time: w.Time, TimeType: w.TimeField.Type}
}

// GroupWindowAggregate is GROUP BY TUMBLE, HOP or SESSION.
type GroupWindowAggregate struct {
	Aggregation
	Window     GroupWindow                   `json:"window"`
	Properties []relplan.NamedWindowProperty `json:"namedWindowProperties"`
}

func (op *GroupWindowAggregate) check(c *checker) {
	in := c.input()
	c.window(in, op.Window.Window)
	if op.Window.TimeField.Type.TimeAttribute != types.Proctime {
		c.timeColumn(in, op.Window.Time)
	}
	c.outputThen(c.aggregation(op.Aggregation, in, in), len(op.Properties))
}

func (*GroupWindowAggregate) class() Class {
	return Class{"GroupWindowAggregate", WindowAggregates, "window aggregate"}
}

func (*GroupWindowAggregate) settings(*Site) []Setting {
	return slices.Concat(miniBatch(), timeZone(), ifSet(settings.StateTTL.Name, settings.AllowLateness.Name,
		settings.EarlyFire.Name, settings.EarlyFireDelay.Name, settings.LateFire.Name, settings.LateFireDelay.Name))
}

func (op *GroupWindowAggregate) changelog(s *Site) types.ChangelogMode {
	if op.firesAgain(s.Config) {
		return s.updating(s.OldRows == OldRowsWanted)
	}
	return types.InsertOnly
}

func (op *GroupWindowAggregate) columns(s *Site) []Origin {
	return append(op.origins(s, EachInput), op.Window.Windowing().origins(op.Properties...)...)
}

func (op *GroupWindowAggregate) keys(*Site, props.InputKeys) props.Keys {
	return props.GroupWindowKeys(len(op.Keys), len(op.Calls), op.Properties)
}

func (op *GroupWindowAggregate) states(s *Site) []Kept {
	kept := op.windows(op.Window.Windowing(), s.in(), WindowBounds)
	if op.firesAgain(s.Config) {
		// Triggers have state of their own.
		kept[0].Stores = nil
	}
	return kept
}

func (*GroupWindowAggregate) flow(*Site) Flow { return Flow{Takes: TakesRetractions, Thins: true} }

// FiresLate reports whether, under these settings, a late row updates a window that has closed.
func (op *GroupWindowAggregate) FiresLate(config settings.Settings) bool {
	return settings.LateFire.Get(config) && op.Window.Windowing().IsRowtime()
}

func (op *GroupWindowAggregate) firesAgain(config settings.Settings) bool {
	return settings.EarlyFire.Get(config) || op.FiresLate(config)
}

// windows returns the state of a window aggregate. namespace is that of windows other than sessions.
func (a Aggregation) windows(w Windowing, callInput types.Schema, namespace Namespace) []Kept {
	accumulators := WindowAccumulators(callInput, a, w.Window)
	if namespace == WindowBounds {
		accumulators = Accumulate(callInput, a.Calls, func(int) bool { return a.Retracts }, a.Retracts)
	}
	stores := within(namespace, accumulators.stores("window-aggs")...)
	if w.Window.Kind == relplan.Session && stores != nil {
		stores = append(within(WindowBounds, stores...), sessionMapping())
	}
	kept := timed(0, a.Keys, "accumulators for each key and open window", w.IsRowtime(), windowEnd, stores...)
	kept.Timers = "window-timers"
	return []Kept{kept}
}
