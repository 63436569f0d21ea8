package execnode

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// TemporalSort orders rows by a time attribute first.
type TemporalSort struct {
	Order []relplan.SortField `json:"orderBy"`
}

func (op *TemporalSort) check(c *checker) {
	in := c.input()
	c.timeOrder(in, op.Order)
	c.output(in)
}

func (*TemporalSort) class() Class { return Class{"TemporalSort", Sorts, "ORDER BY"} }

func (*TemporalSort) settings(*Site) []Setting { return nil }

func (*TemporalSort) changelog(*Site) types.ChangelogMode { return types.InsertOnly }

func (*TemporalSort) columns(s *Site) []Origin { return s.copied() }

func (op *TemporalSort) keys(_ *Site, in props.InputKeys) props.Keys {
	return in.Shuffled(0, relplan.OrderColumns(op.Order))
}

func (op *TemporalSort) states(s *Site) []Kept {
	kept := timed(0, nil, "rows that wait for their turn", s.leadingTime(op.Order) == types.Rowtime, "their time")
	if kept.EventTime {
		kept.Stores = []Store{mapStore("dataState", long("time"), listOf(s.Inputs[0].row())), valueStore("lastTriggeringTsState", long("time"))}
	}
	return []Kept{kept}
}

func (op *TemporalSort) flow(s *Site) Flow {
	return Flow{Usage: "ORDER BY a time attribute", Rows: RowsAsInputs, IgnoresWatermarks: s.leadingTime(op.Order) != types.Rowtime}
}

// StreamSort holds all rows until its input ends, and then puts them out in order.
type StreamSort struct {
	Order []relplan.SortField `json:"orderBy"`
}

func (op *StreamSort) check(c *checker)                 { (&Sort{Order: op.Order}).check(c) }
func (*StreamSort) class() Class                        { return Class{"Sort", Sorts, "ORDER BY"} }
func (*StreamSort) settings(*Site) []Setting            { return ifSet(settings.SortStreams.Name) }
func (*StreamSort) changelog(*Site) types.ChangelogMode { return types.InsertOnly }
func (*StreamSort) columns(s *Site) []Origin            { return s.copied() }

func (op *StreamSort) keys(_ *Site, in props.InputKeys) props.Keys {
	return in.Shuffled(0, relplan.OrderColumns(op.Order))
}

func (*StreamSort) states(*Site) []Kept {
	return []Kept{{Keeps: "every row of its input", Lifetime: UntilRow, Until: "the end of its input"}}
}

func (*StreamSort) flow(*Site) Flow {
	return Flow{Takes: TakesRetractions, Rows: RowsAsInputs, IgnoresWatermarks: true}
}

// Match is MATCH_RECOGNIZE.
type Match struct {
	Spec relplan.MatchSpec `json:"matchSpec"`
}

func (op *Match) check(c *checker) {
	in := c.input()
	c.timeOrder(in, op.Spec.Order)
	c.require(len(op.Spec.Pattern) > 0, "its pattern is empty")
	for _, term := range op.Spec.Pattern {
		c.require(term.Min >= 0 && (term.Max == -1 || term.Max >= term.Min), "the quantifier of %s is out of range", term.Variable)
	}
	for _, definition := range op.Spec.Definitions {
		c.require(definition.Expr != nil, "%s has no condition", definition.Name)
		c.condition(in, definition.Expr)
	}
	for _, measure := range op.Spec.Measures {
		c.exprs(in, measure.Expr)
		c.require(c.node.Output.Index(measure.Name) >= 0, "the measure %s is not in its output", measure.Name)
	}
	if c.columns(in, op.Spec.PartitionKeys...) {
		c.outputThen(in.Select(op.Spec.PartitionKeys), len(op.Spec.Measures))
	}
}

func (*Match) class() Class { return Class{"Match", Patterns, "MATCH_RECOGNIZE"} }

func (*Match) settings(*Site) []Setting { return nil }

func (*Match) changelog(*Site) types.ChangelogMode { return types.InsertOnly }

func (op *Match) columns(s *Site) []Origin {
	origins := append(s.picked(op.Spec.PartitionKeys), make([]Origin, len(op.Spec.Measures))...)
	for _, measure := range op.Spec.Measures {
		origins[s.Output.Index(measure.Name)] = Origin{Reads: ColumnsRead(measure.Expr)}
	}
	return origins
}

func (*Match) keys(*Site, props.InputKeys) props.Keys { return nil }

func (op *Match) states(s *Site) []Kept {
	kept := timed(0, op.Spec.PartitionKeys, "the rows of matches that have begun", s.leadingTime(op.Spec.Order) == types.Rowtime, "the end of WITHIN",
		valueStore("nfaStateName", opaque("partial matches")),
		mapStore("eventQueuesStateName", long("time"), listOf(s.Inputs[0].row())),
		mapStore("sharedBuffer-events", opaque("event id"), opaque("event")),
		mapStore("sharedBuffer-events-count", long("time"), integer("count")),
		mapStore("sharedBuffer-entries-with-lockable-edges", opaque("node id"), opaque("node")))
	if op.Spec.Within == nil {
		kept.Lifetime, kept.Until = UntilRow, "a later row of the same key that ends the match"
		kept.PerKey = !slices.ContainsFunc(op.Spec.Pattern, func(term relplan.PatternTerm) bool { return term.Max < 0 })
	}
	return []Kept{kept}
}

func (op *Match) flow(s *Site) Flow {
	var reads []rex.Expr
	for _, key := range op.Spec.PartitionKeys {
		reads = append(reads, rex.Ref(s.in(), key))
	}
	for _, field := range op.Spec.Order {
		reads = append(reads, rex.Ref(s.in(), field.Index))
	}
	for i, column := range s.in() {
		// Without a value there, a row may not be one.
		if column.Type.NotNull {
			reads = append(reads, rex.Ref(s.in(), i))
		}
	}
	for _, named := range slices.Concat(op.Spec.Definitions, op.Spec.Measures) {
		reads = append(reads, named.Expr)
	}
	return Flow{
		Usage: "MATCH_RECOGNIZE", Rows: RowsAsInputs, Thins: true, IgnoresWatermarks: s.leadingTime(op.Spec.Order) != types.Rowtime,
		// No edit that reads other columns restores its state.
		Selective: true, Reads: reads, DropsLate: true,
	}
}

// leadingTime returns the time attribute of the input column that an order begins with.
func (s *Site) leadingTime(order []relplan.SortField) types.TimeAttribute {
	if len(order) == 0 {
		return types.NoTimeAttribute
	}
	return s.in()[order[0].Index].Type.TimeAttribute
}

func (c *checker) timeOrder(in types.Schema, order []relplan.SortField) {
	if c.require(len(order) > 0, "it has no order") {
		c.timeColumn(in, order[0].Index)
		c.order(in, order)
	}
}

func (c *checker) order(in types.Schema, order []relplan.SortField) {
	for _, field := range order {
		c.columns(in, field.Index)
	}
}
