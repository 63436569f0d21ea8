package catalog

import (
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// Relation is a *Table or a *View. The two share one set of names. Nobody writes to a stored one.
type Relation interface {
	Header() *Object
}

// Object is what tables, views and functions have in common.
type Object struct {
	ID        Identifier
	Temporary bool
	Comment   string
	// Span is the definition.
	Span source.Span
	// Unchecked, where it is set, says what fsqlc cannot see that the columns come from.
	Unchecked *source.Diagnostic
	// Tentative marks a table or view from a catalog file that is itself a job's script. A CREATE replaces it.
	Tentative bool
}

// Header returns the object itself.
func (o *Object) Header() *Object { return o }

// Table is a table as it was declared: its expressions are still syntax.
type Table struct {
	Object
	// Columns are in declared order. Those of the primary key are NOT NULL.
	Columns       []ast.ColumnDef
	Watermark     *ast.WatermarkDef
	PrimaryKey    *ast.KeyDef
	PartitionKeys []string
	Distribution  *ast.Distribution
	Options       ast.Options
	// Partitions are those that ALTER TABLE added, each with a value for every partition key.
	Partitions []map[string]string
	// RowCount is the user's estimate of the table's size, or 0.
	RowCount int64
	Indexes  []Index
	// Materialized is set for a materialized table.
	Materialized *Materialization
	// SystemColumn names the column, if any, that the catalog added and that * leaves out.
	SystemColumn string
}

// Index is some columns by which a table's connector can look rows up.
type Index struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

// Materialization is the query that fills a materialized table, and how often it does.
type Materialization struct {
	// View has the query, and the columns that it gave.
	View      *View
	Freshness time.Duration
	// Full says that a batch job overwrites the table on a schedule. Otherwise a streaming job writes it.
	Full      bool
	Suspended bool
	// Formatters are the options that name the partition of a refresh. They are not the connector's.
	Formatters ast.Options
}

// ColumnIndex returns the ordinal of the column with the given name, or -1.
func (t *Table) ColumnIndex(name string) int {
	return slices.IndexFunc(t.Columns, func(c ast.ColumnDef) bool { return c.Name.Name == name })
}

// DefaultKeyName returns the name of a primary key that was given none.
func DefaultKeyName(columns []ast.Ident) string { return "PK_" + strings.Join(ast.Names(columns), "_") }

// View is a named query.
type View struct {
	Object
	Query ast.Query
	// Scope is where the names in Query are looked up: the database that was current at its definition.
	Scope Scope
	// Columns are the view's names for the query's columns, and their types at its definition.
	Columns types.Schema
	// QueryNames are the query's own names for them then. They tell which columns a * stood for, once a table has changed.
	QueryNames []string
}

// Function is a function that the user declared or registered. A system function's ID has only a Name.
type Function struct {
	Object
	ast.FunctionDef
	Signature Signature
	// Definition has an unknown result where nobody gave the signature, so that calls are not checked.
	Definition *function.Definition
}

// Scope is a current catalog and database.
type Scope struct {
	Catalog, Database string
}

// Database is a named group of tables, views and functions.
type Database struct {
	Name, Comment string
	Options       ast.Options
}
