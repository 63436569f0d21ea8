package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// ResolveTable resolves the computed columns and the watermark of a table. A column that is wrong or not
// checked has the unknown type.
func ResolveTable(env Env, table *catalog.Table) (*relplan.Table, source.Diagnostics) {
	b := newBuilder(env)
	resolved := b.resolve(table)
	return resolved, b.findings()
}

func (b *builder) resolve(written *catalog.Table) *relplan.Table {
	if resolved, ok := b.tables[written]; ok {
		return resolved
	}
	table := b.Catalogs.Completed(written)
	resolved := &relplan.Table{
		ID: table.ID, Comment: table.Comment, PartitionKeys: table.PartitionKeys, Options: table.Options.Map(), Span: table.Span,
		RowCount: table.RowCount, Indexes: table.Indexes, Specs: b.Catalogs.Specs,
	}
	for _, def := range table.Columns {
		resolved.Columns = append(resolved.Columns, declaredColumn(def))
	}
	s := scopeOver(resolved.Schema(isStored), table.ID.Name).in("a computed column")
	for i, def := range table.Columns {
		if def.Computed != nil {
			e := b.typed(b.expr(def.Computed, s), def.Computed)
			resolved.Columns[i].Type = e.Type()
			resolved.Columns[i].Computed = relplan.TableExpr{Expr: e, SQL: ast.ExprSQL(def.Computed)}
		}
	}
	if table.Watermark != nil {
		b.watermark(resolved, table.Watermark)
	}
	if key := table.PrimaryKey; key != nil {
		resolved.PrimaryKey = &relplan.PrimaryKey{Name: key.Name, Columns: ast.Names(key.Columns)}
		if key.Name == "" {
			resolved.PrimaryKey.Name = "PK_" + strings.Join(resolved.PrimaryKey.Columns, "_")
		}
	}
	if d := table.Distribution; d != nil {
		resolved.Distribution = &relplan.Bucketing{Kind: d.Kind, Keys: ast.Names(d.Columns), Count: d.Buckets}
		if d.Kind == "" {
			resolved.Distribution.Kind = "UNKNOWN"
		}
	}
	b.tables[written] = resolved
	return resolved
}

func declaredColumn(def ast.ColumnDef) relplan.Column {
	column := relplan.Column{
		Field: types.Field{Name: def.Name.Name, Type: def.Type}, MetadataKey: def.MetadataKey, Virtual: def.Virtual,
	}
	switch {
	case def.Computed != nil:
		column.Kind = relplan.ComputedColumn
	case def.Metadata:
		column.Kind = relplan.MetadataColumn
	}
	if def.Comment != nil {
		column.Comment = def.Comment.Value
	}
	return column
}

func isStored(c relplan.Column) bool { return c.Kind != relplan.ComputedColumn }

func anyColumn(relplan.Column) bool { return true }

// scopeOver returns the scope of an expression in a table's definition, which has no subqueries.
func scopeOver(columns types.Schema, table string) *scope {
	return &scope{from: newRelation(rowsOf(&relplan.Values{Base: relplan.Base{Columns: columns}}), []string{table}, source.Span{})}
}

func (b *builder) watermark(table *relplan.Table, def *ast.WatermarkDef) {
	columns := table.Schema(anyColumn)
	name := def.Column.String()
	rowtime := columns.Index(name)
	if rowtime < 0 {
		d := source.Errorf(def.Column.Span(), codeUnknownColumn, "the table has no column `%s` to put a watermark on", name)
		if len(def.Column) > 1 {
			d.Help = "a field of a ROW cannot be the event time: copy it into a computed column"
		}
		b.report(d.Suggest(name, columns.Names()))
		return
	}
	t := columns[rowtime].Type
	if t.TimeAttribute == types.Proctime {
		b.errorf(def.Column, codeBadWatermark, "`%s` is processing time, which has no watermark", name)
		return
	}
	if !t.IsUnknown() && !isEventTime(t) {
		b.report(source.Errorf(def.Column.Span(), codeBadWatermark, "`%s` is %s, but an event time is TIMESTAMP or TIMESTAMP_LTZ "+
			"with a precision from 0 to 3", name, typeName(t)).WithHelp("%s", eventTimeAdvice(t, name)))
		return
	}
	e := b.expr(def.Expr, scopeOver(columns, table.ID.Name).in("WATERMARK"))
	if call, ok := rex.AsCall(e, function.SourceWatermark); ok {
		e = rex.NewCall(call.Function, t)
	}
	if !isUnknown(e) && !t.IsUnknown() && (!isEventTime(e.Type()) || e.Type().Kind != t.Kind) {
		b.report(source.Errorf(def.Expr.Span(), codeBadWatermark, "the watermark is %s, but `%s` is %s", typeName(e.Type()), name,
			typeName(t)).
			WithHelp("the usual form is %s - INTERVAL '5' SECOND", name))
	}
	table.Watermark = &relplan.Watermark{Column: name, TableExpr: relplan.TableExpr{Expr: e, SQL: ast.ExprSQL(def.Expr)}}
	if !t.IsUnknown() && !b.Settings.IsBatch() {
		table.Columns[rowtime].Type = t.WithTimeAttribute(types.Rowtime)
	}
}

func isEventTime(t types.Type) bool { return t.IsTimestamp() && t.Precision <= 3 }

func eventTimeAdvice(t types.Type, column string) string {
	switch {
	case t.IsNumeric():
		return "for epoch milliseconds, add a column `event_time AS TO_TIMESTAMP_LTZ(" + column + ", 3)`"
	case t.IsText():
		return "add a column `event_time AS TO_TIMESTAMP(" + column + ")`"
	}
	return "declare the column as TIMESTAMP(3) or TIMESTAMP_LTZ(3)"
}

// withOptions returns a table with the options of a hint on top of its own.
func withOptions(table *relplan.Table, hint ast.Options) (*relplan.Table, map[string]string) {
	if hint == nil {
		return table, nil
	}
	hinted, options := *table, hint.Map()
	hinted.Options = maps.Clone(table.Options)
	maps.Copy(hinted.Options, options)
	return &hinted, options
}

// metadataColumns returns the table's metadata columns that keep holds for, in the connector's
// order and with the connector's types, and their keys.
func metadataColumns(table *relplan.Table, offered types.Schema, keep func(relplan.Column) bool) (types.Schema, []string) {
	var declared []relplan.Column
	for _, column := range table.Columns {
		if column.Kind == relplan.MetadataColumn && keep(column) {
			declared = append(declared, column)
		}
	}
	slices.SortStableFunc(declared, func(a, b relplan.Column) int { return offered.Index(a.Key()) - offered.Index(b.Key()) })
	var columns types.Schema
	var keys []string
	for _, column := range declared {
		field := types.Field{Name: column.Name, Type: column.Type.Materialized()}
		if i := offered.Index(column.Key()); i >= 0 {
			field.Type = offered[i].Type
		}
		columns, keys = append(columns, field), append(keys, column.Key())
	}
	return columns, keys
}

// physicalColumns returns the columns that are stored in a table's rows.
func physicalColumns(table *relplan.Table) types.Schema {
	columns := table.Schema(relplan.Column.IsPhysical)
	for i := range columns {
		columns[i] = types.Field{Name: columns[i].Name, Type: columns[i].Type.Materialized()}
	}
	return columns
}

// ordinalsByName indexes a schema, so that work on each of its columns stays linear.
func ordinalsByName(schema types.Schema) map[string]int {
	ordinals := make(map[string]int, len(schema))
	for i, field := range schema {
		ordinals[field.Name] = i
	}
	return ordinals
}
