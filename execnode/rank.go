package execnode

import (
	"fmt"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// Partition is the columns of a PARTITION BY.
type Partition []int

// RankStrategy says what a Rank may assume of its input.
type RankStrategy struct {
	Kind RankStrategyKind `json:"type"`
	// Keys identify a row for UpdateFast.
	Keys []int `json:"primaryKeys,omitzero"`
}

// RankStrategyKind names a RankStrategy.
type RankStrategyKind string

// The strategies.
const (
	// AppendFast takes only inserts.
	AppendFast RankStrategyKind = "AppendFast"
	// UpdateFast takes upserts that never move a row down.
	UpdateFast RankStrategyKind = "UpdateFast"
	// Retract takes any changelog, and keeps every row.
	Retract RankStrategyKind = "Retract"
)

// Rank keeps the first rows of each partition up to date.
type Rank struct {
	// Function is ROW_NUMBER, RANK or DENSE_RANK.
	Function      string              `json:"rankType"`
	PartitionKeys Partition           `json:"partition"`
	Order         []relplan.SortField `json:"orderBy"`
	Range         relplan.RankRange   `json:"rankRange"`
	Strategy      RankStrategy        `json:"rankStrategy"`
	OutputsRank   bool                `json:"outputRowNumber"`
	UpdateBefore  bool                `json:"generateUpdateBefore"`
}

func (op *Rank) check(c *checker) {
	in := c.input()
	c.rank(in, op.PartitionKeys, op.Order, op.Range, op.OutputsRank)
	c.columns(in, op.Strategy.Keys...)
	kind := op.Strategy.Kind
	c.require(kind == AppendFast || kind == UpdateFast || kind == Retract, "its rank strategy %q is unknown", kind)
}

func (*Rank) class() Class { return Class{"Rank", Ranks, "Top-N"} }

func (*Rank) settings(*Site) []Setting { return []Setting{always(settings.TopNCacheSize)} }

func (op *Rank) changelog(s *Site) types.ChangelogMode { return s.replacing(op.UpdateBefore) }

func (*Rank) columns(s *Site) []Origin { return s.copied() }

func (op *Rank) keys(s *Site, in props.InputKeys) props.Keys {
	return op.lasting(s, in).Ranked(op.Function, op.PartitionKeys, op.Range, op.OutputsRank, len(s.Output))
}

// UpdatesPlaces reports whether the rank tells a change as updates of the places that it shifts, each from one row to
// another. Otherwise it tells of the row that enters and the row that leaves.
func (op *Rank) UpdatesPlaces() bool {
	return op.OutputsRank || op.Range.Start > 1 || op.Range.End == 1 && op.Strategy.Kind != Retract
}

// lasting returns the input's keys where they still identify the rank's changes. An update of a place does not say that
// its old row has left unless it has a -U. And Flink's Retract strategy gives a row its new place before it takes the old.
func (op *Rank) lasting(s *Site, in props.InputKeys) props.InputKeys {
	planned := op.Strategy.Kind != "" && s.Changelog.Updates()
	if in.Ordered && planned && op.UpdatesPlaces() && (!op.UpdateBefore || op.Strategy.Kind == Retract) {
		in.Of = func(int) props.Keys { return nil }
	}
	return in
}

func (op *Rank) states(s *Site) []Kept {
	kept := Kept{Key: op.PartitionKeys, PerKey: op.Strategy.Kind != Retract, TTLName: "rankState", Stores: op.stores(s)}
	switch {
	case !kept.PerKey:
		kept.Keeps = "every row of its input, since any may move up"
	case op.Range.EndColumn >= 0:
		kept.Keeps = "the first rows"
	case op.Range.End == 1:
		kept.Keeps = "the first row"
	default:
		kept.Keeps = fmt.Sprintf("the first %d rows", op.Range.End)
	}
	if kept.PerKey && len(op.PartitionKeys) > 0 {
		kept.Keeps += " of each key"
	}
	return []Kept{kept}
}

func (op *Rank) flow(s *Site) Flow {
	flow := Flow{Takes: TakesRetractions, Rows: RowsByKey, Key: op.PartitionKeys}
	if op.Strategy.Kind == UpdateFast {
		flow.Takes = TakesUpserts
	}
	flow.IgnoresWatermarks = RowtimeColumn(s.in().Select(relplan.OrderColumns(op.Order))) < 0
	return flow
}

// stores follows Flink's choice among its Top-N operators. It describes none whose last rank is a column.
func (op *Rank) stores(s *Site) []Store {
	input := s.Inputs[0]
	order := input.rowOf(relplan.OrderColumns(op.Order))
	switch {
	case op.Range.EndColumn >= 0:
		return nil
	case op.Strategy.Kind == Retract:
		counts := Content{Form: SortedMapForm, Name: "counts by sort key", Parts: []Content{order, long("count")}, Order: op.Order}
		return []Store{mapStore("data-state", order, listOf(input.row())), valueStore("sorted-map", counts)}
	case op.Strategy.Kind == AppendFast && len(op.Order) == 1 && s.leadingTime(op.Order) == types.Proctime && !op.Order[0].Descending:
		return []Store{valueStore("counterState", integer("count"))}
	case op.Range.End == 1:
		return []Store{valueStore("Top1-Rank-State", input.row())}
	case op.Strategy.Kind == UpdateFast:
		return []Store{mapStore("data-state-with-update", input.rowOf(op.Strategy.Keys), tupleOf(input.row(), integer("rank among ties")))}
	}
	return []Store{mapStore("data-state-with-append", order, listOf(input.row()))}
}

// KeepsOneRow reports whether the rank leaves at most one row in each partition, and does not number it.
func (op *Rank) KeepsOneRow() bool { return props.KeepsOneRow(op.Function, op.Range, op.OutputsRank) }

func (op *Rank) rank() *Rank { return op }

// RankOf returns the rank that a Rank, SortLimit or Limit operator holds, or nil.
func RankOf(operator Operator) *Rank {
	if ranked, ok := operator.(interface{ rank() *Rank }); ok {
		return ranked.rank()
	}
	return nil
}

// SortLimit is ORDER BY with LIMIT: a Rank with no partitions.
type SortLimit struct{ Rank }

func (*SortLimit) class() Class { return Class{"SortLimit", Ranks, "Top-N"} }

func (op *SortLimit) keys(s *Site, in props.InputKeys) props.Keys {
	return op.lasting(s, in).Shuffled(0, relplan.OrderColumns(op.Order))
}

func (op *SortLimit) flow(s *Site) Flow {
	flow := op.Rank.flow(s)
	flow.IgnoresWatermarks = true
	return flow
}

// Limit is LIMIT alone: a Rank with no partitions and no order.
type Limit struct{ Rank }

func (*Limit) class() Class { return Class{"Limit", Ranks, "LIMIT"} }

func (op *Limit) changelog(s *Site) types.ChangelogMode {
	if s.passedOn().Updates() {
		return s.replacing(op.UpdateBefore)
	}
	return types.InsertOnly
}

func (op *Limit) keys(s *Site, in props.InputKeys) props.Keys { return op.lasting(s, in).Of(0) }

func (c *checker) rank(in types.Schema, partition []int, order []relplan.SortField, ranks relplan.RankRange, outputsRank bool) {
	c.columns(in, partition...)
	c.order(in, order)
	if ranks.EndColumn != -1 && c.columns(in, ranks.EndColumn) {
		c.require(in[ranks.EndColumn].Type.IsExactNumeric(), "its last rank is not a number")
	}
	if outputsRank {
		in = append(in[:len(in):len(in)], types.Field{Type: types.BigInt})
	}
	c.output(in)
}

// Deduplicate keeps the first or last row of each key, by event time or by arrival.
type Deduplicate struct {
	Keys         []int `json:"uniqueKeys"`
	Rowtime      bool  `json:"isRowtime"`
	KeepLast     bool  `json:"keepLastRow"`
	InsertOnly   bool  `json:"outputInsertOnly"`
	UpdateBefore bool  `json:"generateUpdateBefore"`
}

func (op *Deduplicate) check(c *checker) {
	in := c.input()
	c.columns(in, op.Keys...)
	c.require(!op.Rowtime || RowtimeColumn(in) >= 0, "its input has no rowtime attribute")
	c.output(in)
}

func (*Deduplicate) class() Class { return Class{"Deduplicate", Ranks, "deduplication"} }

func (*Deduplicate) settings(*Site) []Setting {
	return miniBatch(always(settings.DeduplicateSensitive), always(settings.DeduplicateCompact))
}

func (op *Deduplicate) changelog(s *Site) types.ChangelogMode {
	if op.InsertOnly {
		return types.InsertOnly
	}
	return s.replacing(op.UpdateBefore)
}

func (*Deduplicate) columns(s *Site) []Origin { return s.copied() }

func (op *Deduplicate) keys(*Site, props.InputKeys) props.Keys { return props.KeysOf(op.Keys) }

func (op *Deduplicate) states(s *Site) []Kept {
	kept := Kept{Key: op.Keys, Keeps: "a mark for each key that it has seen", PerKey: true, TTLName: "deduplicateState"}
	switch {
	case op.KeepLast || op.Rowtime && !op.InsertOnly:
		kept.Keeps, kept.Stores = "one row of each key", []Store{valueStore(deduplicateState, s.Inputs[0].row())}
	case op.Rowtime:
		kept.Stores = []Store{valueStore("waiting-to-emit-on-timer", s.Inputs[0].row()), valueStore("already-emitted-state-boolean", flag("seen"))}
		kept.Stores[0].Lasting, kept.Timers = true, "user-timers"
	default:
		kept.Stores = []Store{valueStore(deduplicateState, flag("seen"))}
	}
	kept.EventTime = op.Rowtime && op.InsertOnly
	return []Kept{kept}
}

func (op *Deduplicate) flow(*Site) Flow {
	return Flow{Usage: "a deduplication", Rows: RowsByKey, Key: op.Keys, IgnoresWatermarks: !op.Rowtime}
}

const deduplicateState = "deduplicate-state"

// ChangelogNormalize turns upserts into a full changelog of the rows that pass Filter, which may be nil.
type ChangelogNormalize struct {
	Keys         []int    `json:"uniqueKeys"`
	UpdateBefore bool     `json:"generateUpdateBefore"`
	Filter       rex.Expr `json:"filterCondition,omitzero"`
}

func (op *ChangelogNormalize) check(c *checker) {
	in := c.input()
	c.columns(in, op.Keys...)
	c.condition(in, op.Filter)
	c.output(in)
}

func (*ChangelogNormalize) class() Class {
	return Class{"ChangelogNormalize", Normalizers, "ChangelogNormalize"}
}

func (*ChangelogNormalize) settings(*Site) []Setting { return miniBatch() }

func (op *ChangelogNormalize) changelog(s *Site) types.ChangelogMode {
	return s.replacing(op.UpdateBefore)
}

func (*ChangelogNormalize) columns(s *Site) []Origin { return s.copied() }

func (op *ChangelogNormalize) keys(*Site, props.InputKeys) props.Keys { return props.KeysOf(op.Keys) }

func (op *ChangelogNormalize) states(s *Site) []Kept {
	return []Kept{{
		Key: op.Keys, Keeps: "the latest row of each key", TTLName: "changelogNormalizeState",
		Stores: []Store{valueStore(deduplicateState, s.Inputs[0].row())},
	}}
}

func (*ChangelogNormalize) flow(*Site) Flow {
	return Flow{Takes: TakesUpserts, Rows: RowsAsInputs, IgnoresWatermarks: true}
}
