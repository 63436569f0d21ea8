package ast

import (
	"cmp"

	"github.com/fsqlc/fsqlc/catalog/types"
)

// ObjectKind is a kind of thing that DDL defines.
type ObjectKind string

// The kinds of object.
const (
	CatalogObject      ObjectKind = "CATALOG"
	DatabaseObject     ObjectKind = "DATABASE"
	TableObject        ObjectKind = "TABLE"
	ViewObject         ObjectKind = "VIEW"
	FunctionObject     ObjectKind = "FUNCTION"
	ModelObject        ObjectKind = "MODEL"
	MaterializedObject ObjectKind = "MATERIALIZED TABLE"
)

// CreateTable is CREATE TABLE in all its forms, and REPLACE TABLE.
type CreateTable struct {
	Loc
	Temporary, IfNotExists bool
	// Replace is REPLACE TABLE, and with OrCreate it is CREATE OR REPLACE TABLE.
	Replace, OrCreate bool
	Name              Path
	TableElements
	// ColumnOrder is the list of bare names that AS SELECT allows in the place of columns.
	ColumnOrder   []Ident
	Comment       *Text
	Distribution  *Distribution
	PartitionedBy []Ident
	Options       Options
	Like          *Like
	As            Query
	// Materialized is set for CREATE MATERIALIZED TABLE.
	Materialized *Refresh
}

// Kind says whether the table is a materialized one.
func (t *CreateTable) Kind() ObjectKind {
	if t.Materialized != nil {
		return MaterializedObject
	}
	return TableObject
}

// Refresh says how a materialized table is kept up to date.
type Refresh struct {
	// Freshness is nil, and Mode is empty, where it is left to the settings.
	Freshness *Interval
	// Mode is CONTINUOUS or FULL.
	Mode string
	// Start is the START_MODE, or empty, and StartAt its interval or timestamp, or nil.
	Start   string
	StartAt Expr
	// OrAlter is CREATE OR ALTER.
	OrAlter bool
}

// CreateModel is CREATE MODEL.
type CreateModel struct {
	Loc
	Temporary, IfNotExists bool
	Name                   Path
	Input, Output          []ColumnDef
	Comment                *Text
	Options                Options
}

// TableElements is what stands between the parentheses of CREATE TABLE.
type TableElements struct {
	Columns []ColumnDef
	// Keys holds the constraints of columns too.
	Keys       []KeyDef
	Watermarks []WatermarkDef
}

// ColumnDef defines a physical, computed or metadata column.
type ColumnDef struct {
	Loc
	Name Ident
	// Type is unknown for a computed column.
	Type     types.Type
	Computed Expr
	Metadata bool
	// MetadataKey is empty where the column's name is its key.
	MetadataKey string
	Virtual     bool
	Comment     *Text
	// First and After place the column in ALTER TABLE.
	First bool
	After *Ident
}

// IsPhysical reports whether the column is stored in the table's rows.
func (c ColumnDef) IsPhysical() bool { return c.Computed == nil && !c.Metadata }

// Key returns the connector's name for a metadata column.
func (c ColumnDef) Key() string { return cmp.Or(c.MetadataKey, c.Name.Name) }

// KeyDef is a PRIMARY KEY or UNIQUE constraint.
type KeyDef struct {
	Loc
	// Name is empty where none was given.
	Name        string
	Unique      bool
	Columns     []Ident
	NotEnforced bool
}

// WatermarkDef is WATERMARK FOR column AS expression.
type WatermarkDef struct {
	Loc
	Column Path
	Expr   Expr
}

// Distribution is DISTRIBUTED BY HASH (a) INTO 4 BUCKETS.
type Distribution struct {
	Loc
	// Kind is HASH, RANGE or empty.
	Kind    string
	Columns []Ident
	// Buckets is 0 where no count was given.
	Buckets int
}

// Like is the LIKE clause of CREATE TABLE.
type Like struct {
	Loc
	Table   Path
	Options []LikeOption
}

// LikeOption says what to take from the other table.
type LikeOption struct {
	Loc
	// Strategy is INCLUDING, EXCLUDING or OVERWRITING.
	Strategy string
	// Feature is ALL, CONSTRAINTS, DISTRIBUTION, GENERATED, METADATA, OPTIONS, PARTITIONS or WATERMARKS.
	Feature string
}

// CreateView is CREATE VIEW.
type CreateView struct {
	Loc
	Temporary, IfNotExists bool
	Name                   Path
	Columns                []Ident
	Comment                *Text
	Query                  Query
}

// FunctionDef is AS 'class' LANGUAGE JAVA USING JAR 'path'.
type FunctionDef struct {
	Class Text
	// Language is JAVA, SCALA, PYTHON, SQL or empty.
	Language string
	Jars     []Text
	Options  Options
}

// CreateFunction is CREATE FUNCTION, or with Alter, ALTER FUNCTION.
type CreateFunction struct {
	Loc
	Alter             bool
	Temporary, System bool
	// Lenient is IF NOT EXISTS, or with Alter, IF EXISTS.
	Lenient bool
	Name    Path
	FunctionDef
}

// CreateNamespace is CREATE CATALOG or CREATE DATABASE.
type CreateNamespace struct {
	Loc
	Kind        ObjectKind
	IfNotExists bool
	Name        Path
	Comment     *Text
	Options     Options
}

// Drop is DROP of any kind of object.
type Drop struct {
	Loc
	Kind                        ObjectKind
	Temporary, System, IfExists bool
	Name                        Path
	Cascade                     bool
}

// Alter is ALTER of any kind of object but a function.
type Alter struct {
	Loc
	Kind     ObjectKind
	IfExists bool
	Name     Path
	Change   Change
}

// Change is what an Alter does.
type Change interface {
	Node
	change()
}

// Rename is RENAME TO.
type Rename struct {
	Loc
	To Path
}

// RenameColumn is RENAME a TO b.
type RenameColumn struct {
	Loc
	From, To Ident
}

// SetOptions is SET ('key' = 'value').
type SetOptions struct {
	Loc
	Options Options
}

// ResetOptions is RESET ('key').
type ResetOptions struct {
	Loc
	Keys []Text
}

// SetComment is COMMENT 'text'.
type SetComment struct {
	Loc
	Comment Text
}

// SetQuery is AS query.
type SetQuery struct {
	Loc
	Query Query
}

// PutElements is ADD, or MODIFY, of columns, a key, a watermark or a distribution.
type PutElements struct {
	Loc
	Modify bool
	TableElements
	Distribution *Distribution
}

// PutStoredColumns is Hive's ADD COLUMNS, REPLACE COLUMNS or CHANGE COLUMN, which keep the partition columns last.
type PutStoredColumns struct {
	Loc
	Replace bool
	// Old is the column that CHANGE replaces.
	Old     *Ident
	Columns []ColumnDef
}

// DropElements is DROP of one of these.
type DropElements struct {
	Loc
	Columns                             []Ident
	Constraint                          *Ident
	PrimaryKey, Watermark, Distribution bool
}

// AlterPartitions is ADD PARTITION or DROP PARTITION.
type AlterPartitions struct {
	Loc
	Drop bool
	// Lenient is IF NOT EXISTS, or with Drop, IF EXISTS.
	Lenient    bool
	Partitions [][]PartitionValue
}

// ControlRefresh is SUSPEND, RESUME or REFRESH of a materialized table.
type ControlRefresh struct {
	Loc
	Verb string
	// Options are those of RESUME WITH, and Partition is that of REFRESH PARTITION.
	Options   Options
	Partition []PartitionValue
}

func (*ControlRefresh) change()   {}
func (*AlterPartitions) change()  {}
func (*Rename) change()           {}
func (*RenameColumn) change()     {}
func (*SetOptions) change()       {}
func (*ResetOptions) change()     {}
func (*SetComment) change()       {}
func (*SetQuery) change()         {}
func (*PutElements) change()      {}
func (*PutStoredColumns) change() {}
func (*DropElements) change()     {}

func (*CreateTable) statement()     {}
func (*CreateModel) statement()     {}
func (*CreateView) statement()      {}
func (*CreateFunction) statement()  {}
func (*CreateNamespace) statement() {}
func (*Drop) statement()            {}
func (*Alter) statement()           {}
