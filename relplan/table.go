package relplan

import (
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// Table is a catalog table with its expressions resolved, as a plan carries it.
type Table struct {
	ID      catalog.Identifier
	Comment string
	// Columns are in declared order. The watermarked column has the rowtime attribute.
	Columns       []Column
	Watermark     *Watermark
	PrimaryKey    *PrimaryKey
	PartitionKeys []string
	Distribution  *Bucketing
	Indexes       []catalog.Index
	// Model is set for a model, which has a name and options as a table has. Its Columns are those that it emits.
	Model *Model
	// Options are the table's own, with those of an OPTIONS hint on top.
	Options map[string]string
	// RowCount is the catalog's estimate of the table's size, or 0.
	RowCount int64
	// Specs describe connectors and formats, and are the built-in ones where empty. No plan holds them.
	Specs catalog.Specs
	// Span is the table's definition.
	Span source.Span
}

// ColumnKind says where a column's values come from.
type ColumnKind uint8

// The kinds of column.
const (
	PhysicalColumn ColumnKind = iota
	ComputedColumn
	MetadataColumn
)

// Column is a column of a Table.
type Column struct {
	types.Field
	Kind ColumnKind
	// Computed defines a computed column over the table's physical and metadata columns.
	Computed TableExpr
	// MetadataKey is empty where a metadata column's name is its key.
	MetadataKey string
	// Virtual marks a metadata column that is read but never written.
	Virtual bool
}

// TableExpr is an expression in a table's definition, resolved and as SQL.
type TableExpr struct {
	Expr rex.Expr
	SQL  string
}

// Watermark is a table's event-time column, and its watermark over all the table's columns.
type Watermark struct {
	Column string
	TableExpr
}

// PrimaryKey is a table's key constraint.
type PrimaryKey struct {
	Name    string
	Columns []string
}

// Model is what a model has and a table lacks.
type Model struct {
	Input types.Schema
}

// Bucketing is a table's DISTRIBUTED clause.
type Bucketing struct {
	// Kind is HASH, RANGE or UNKNOWN.
	Kind string
	Keys []string
	// Count is 0 where the connector chooses.
	Count int
}

// Schema returns the columns that keep holds for.
func (t *Table) Schema(keep func(Column) bool) types.Schema {
	var schema types.Schema
	for i, c := range t.Columns {
		if keep(c) {
			schema = append(slices.Grow(schema, len(t.Columns)-i), c.Field)
		}
	}
	return slices.Clip(schema)
}

// KeyIn returns the columns of a schema that are the table's primary key, in the key's order.
// It returns nil where the table has no key, or the schema lacks a part of it.
func (t *Table) KeyIn(columns types.Schema) []int {
	if t.PrimaryKey == nil {
		return nil
	}
	key := make([]int, len(t.PrimaryKey.Columns))
	for i, name := range t.PrimaryKey.Columns {
		if key[i] = columns.Index(name); key[i] < 0 {
			return nil
		}
	}
	return key
}

// IsPhysical reports whether the column is stored in the table's rows.
func (c Column) IsPhysical() bool { return c.Kind == PhysicalColumn }

// IsPersisted reports whether INSERT writes the column.
func (c Column) IsPersisted() bool { return c.IsPhysical() || c.Kind == MetadataColumn && !c.Virtual }

// Key returns the connector's name for a metadata column.
func (c Column) Key() string {
	if c.MetadataKey != "" {
		return c.MetadataKey
	}
	return c.Name
}

// SourceAbility is work that was pushed into a source. A source applies its abilities in order.
type SourceAbility interface{ sourceAbility() }

// ProjectPushDown keeps some physical columns. A path longer than one leads into a ROW.
type ProjectPushDown struct {
	Paths    [][]int
	Produced types.Schema
}

// ReadingMetadata adds metadata columns after the physical ones.
type ReadingMetadata struct {
	Keys     []string
	Produced types.Schema
}

// FilterPushDown offers predicates over the columns that the source has at this step.
type FilterPushDown struct {
	Predicates []rex.Expr
}

// PartitionPushDown keeps only the listed partitions.
type PartitionPushDown struct {
	Partitions []map[string]string
}

// LimitPushDown lets the source stop after some rows.
type LimitPushDown struct {
	Limit int64
}

// WatermarkPushDown has the source assign watermarks, for each of its splits apart.
type WatermarkPushDown struct {
	Watermark rex.Expr
	// Rowtime gives a row's event time.
	Rowtime           rex.Expr
	IdleTimeoutMillis int64
	// OnEvent asks for a watermark after each row, and not at intervals.
	OnEvent   bool
	Alignment WatermarkAlignment
	Produced  types.Schema
}

// SourceWatermark has the source hand on the watermarks that its system makes.
type SourceWatermark struct {
	Produced types.Schema
}

// WatermarkAlignment pauses a split that runs ahead of the others of its group. With no group it does nothing.
type WatermarkAlignment struct {
	Group                                string
	MaxDriftMillis, UpdateIntervalMillis int64
}

func (*ProjectPushDown) sourceAbility()   {}
func (*ReadingMetadata) sourceAbility()   {}
func (*FilterPushDown) sourceAbility()    {}
func (*PartitionPushDown) sourceAbility() {}
func (*LimitPushDown) sourceAbility()     {}
func (*SourceWatermark) sourceAbility()   {}
func (*WatermarkPushDown) sourceAbility() {}

// SinkAbilities is what a statement asks of a sink beside its rows.
type SinkAbilities struct {
	Overwrite       bool
	StaticPartition map[string]string
	// MetadataKeys name the columns that follow the physical ones.
	MetadataKeys []string
	// TargetColumns are the paths of INSERT's column list, and nil where it has none.
	TargetColumns [][]int
}
