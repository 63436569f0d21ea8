package query

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// castToColumns casts every column to its type in the table, unless all fit as they are. NOT NULL
// plays no part, since the sink enforces it row by row.
func castToColumns(input relplan.Node, columns types.Schema) relplan.Node {
	schema := input.Schema()
	if fitsWithoutCast(schema.Row(), columns.Row()) {
		return input
	}
	casts := make([]rex.Expr, len(columns))
	for i, column := range columns {
		casts[i] = rex.Cast(rex.Ref(schema, i), deeplyNullable(column.Type))
	}
	return relplan.NewProject(input, casts, columns.Names(), input.Span())
}

// keepsConstantsNotNull is the versions that fold a sink's cast of a constant away.
var keepsConstantsNotNull = settings.Before22

// castForSink is castToColumns for the rows of an INSERT.
func (b *builder) castForSink(input relplan.Node, columns types.Schema) relplan.Node {
	cast := castToColumns(input, columns)
	items, isProject := input.(*relplan.Project)
	if cast == input || !isProject || !keepsConstantsNotNull.Has(b.Functions.Flink()) {
		return cast
	}
	exprs := slices.Clone(cast.(*relplan.Project).Exprs)
	for i, item := range items.Exprs {
		if _, isLiteral := item.(*rex.Literal); isLiteral && item.Type().NotNull {
			exprs[i] = rex.Cast(rex.Ref(input.Schema(), i), exprs[i].Type().AsNotNull())
		}
	}
	return relplan.NewProject(input, exprs, columns.Names(), input.Span())
}

// fitsWithoutCast reports whether each value of one type is, as it lies in memory, a value of another.
func fitsWithoutCast(from, to types.Type) bool {
	switch {
	case to.Kind == types.KindVarChar && from.IsText(), to.Kind == types.KindVarBinary && from.IsBinary():
		return from.Precision <= to.Precision
	case to.Kind == types.KindTime:
		return from.Kind == to.Kind
	case len(to.Fields) > 0:
		return from.Kind == to.Kind && from.Class == to.Class &&
			slices.EqualFunc(from.Fields, to.Fields, func(a, b types.Field) bool { return fitsWithoutCast(a.Type, b.Type) })
	}
	return from.SameValues(to)
}

func deeplyNullable(t types.Type) types.Type {
	t = t.AsNullable().Materialized()
	t.Fields = slices.Clone(t.Fields)
	for i := range t.Fields {
		t.Fields[i].Type = deeplyNullable(t.Fields[i].Type)
	}
	return t
}

// inSinkOrder moves the metadata columns behind the physical ones, in the connector's order and types.
func inSinkOrder(input relplan.Node, sink *relplan.Sink) relplan.Node {
	metadata, keys := metadataColumns(sink.Table, sink.Traits.Metadata, relplan.Column.IsPersisted)
	if keys == nil {
		return input
	}
	sink.Abilities.MetadataKeys = keys
	ordinals := ordinalsByName(sink.Table.Schema(relplan.Column.IsPersisted))
	columns := append(physicalColumns(sink.Table), metadata...)
	exprs := make([]rex.Expr, len(columns))
	for i, column := range columns {
		if exprs[i] = rex.Ref(input.Schema(), ordinals[column.Name]); i >= len(columns)-len(keys) {
			exprs[i] = rex.Cast(exprs[i], column.Type)
		}
	}
	return relplan.NewProject(input, exprs, columns.Names(), input.Span())
}
