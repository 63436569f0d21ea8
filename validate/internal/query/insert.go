package query

import (
	"slices"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/relplan"
)

// BuildInsert builds the plan of an INSERT. The sink is nil where the diagnostics hold an error.
func BuildInsert(env Env, insert *ast.Insert) (*relplan.Sink, source.Diagnostics) {
	b := newBuilder(env)
	found, err := env.Catalogs.Relation(b.database, insert.Table)
	if table, ok := found.(*catalog.Table); ok && err == nil {
		sink := b.insert(table, insert)
		return sink, b.findings()
	}
	if err != nil {
		b.reportAll(source.DiagnosticsOf(err))
	} else {
		b.errorf(insert.Table, codeBadInsert, "`%s` is a view, and INSERT writes only to tables", insert.Table)
	}
	b.query(insert.Query, &scope{}, true)
	// The table would give a bare NULL its type.
	return nil, slices.DeleteFunc(b.findings(), func(d *source.Diagnostic) bool { return d.Code == codeUntypedNull })
}

// BuildInsertInto is BuildInsert for a table that need not be in the catalog yet, as in CREATE TABLE AS.
func BuildInsertInto(env Env, table *catalog.Table, insert *ast.Insert) (*relplan.Sink, source.Diagnostics) {
	b := newBuilder(env)
	sink := b.insert(table, insert)
	return sink, b.findings()
}

func (b *builder) insert(definition *catalog.Table, insert *ast.Insert) *relplan.Sink {
	use, hint := insert.Table.Span().Or(insert.Span()), b.optionsHint(insert.Hints)
	sink := &relplan.Sink{Base: relplan.Base{Origin: use}, OnConflict: relplan.Conflict{Action: insert.OnConflict}}
	sink.Table, sink.HintedOptions = withOptions(b.resolve(definition), hint)
	target := b.insertTarget(sink, insert)
	r := b.targetRows(target, insert)

	var diagnostics source.Diagnostics
	sink.Traits, diagnostics = b.Catalogs.SinkTraits(definition, hint, use)
	b.reportAll(diagnostics)
	if !diagnostics.HasErrors() && !sink.Traits.Unchecked {
		b.checkAbilities(sink, insert)
	}
	if b.failed {
		return nil
	}
	sink.Input = inSinkOrder(b.castForSink(r.node, target.columns), sink)
	sink.Columns = sink.Input.Schema()
	return sink
}

func (b *builder) checkAbilities(sink *relplan.Sink, insert *ast.Insert) {
	at, name := ast.Loc{At: sink.Origin}, sink.Table.ID.Name
	sink.Abilities.Overwrite = insert.Overwrite
	switch {
	case insert.Overwrite && !sink.Traits.Overwrite:
		b.errorf(at, codeBadInsert, "the connector of `%s` cannot overwrite a table", name)
	case sink.Table.PartitionKeys != nil && !sink.Traits.Partitioning:
		b.errorf(at, codeBadInsert, "`%s` has PARTITIONED BY, but its connector cannot write partitions", name)
	case sink.Table.Distribution != nil && !sink.Traits.Bucketing:
		b.errorf(at, codeBadInsert, "`%s` has DISTRIBUTED, but its connector cannot write buckets", name)
	}
}
