package validate

import (
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/internal/value/javahash"
)

// showsTidily is the versions that sort a table's options, and start a line for each clause.
var showsTidily = settings.Since22

func (s *Session) showCreate(statement *ast.ShowCreate) (Operation, error) {
	if statement.Kind == ast.ModelObject {
		return s.showCreateModel(statement.Name)
	}
	printer := ast.Printer{LikeFlink: true}
	if statement.Kind == ast.CatalogObject {
		entry, err := s.declaredCatalog(statement.Name)
		if err != nil {
			return nil, err
		}
		text := printer.Print(&ast.CreateNamespace{
			Kind: ast.CatalogObject, Name: statement.Name, Comment: commentOf(entry.Comment), Options: s.shownOptions(entry.Options),
		})
		if !showsTidily.Has(s.Flink) {
			text = strings.NewReplacer("\nCOMMENT ", " COMMENT ", "\nWITH (", " WITH (").Replace(text)
		}
		return listing("result", text+"\n"), nil
	}
	relation, err := s.Catalogs.Relation(s.Catalogs.Scope(), statement.Name)
	if err != nil {
		return nil, err
	}
	if kind := catalog.KindOf(relation); kind != statement.Kind {
		return nil, wrongKind(relation, statement.Name, "write SHOW CREATE %s", kind)
	}
	if view, ok := relation.(*catalog.View); ok {
		printer.Replacements = s.qualifiedNames(view)
		return listing("result", s.Catalogs.Specs.SecretKeys("").RedactHints(printer.Print(&ast.CreateView{
			Temporary: view.Temporary, Name: view.ID.Path(), Columns: idents(view.Columns.Names()),
			Comment: commentOf(view.Comment), Query: view.Query,
		}))+"\n"), nil
	}
	table := relation.(*catalog.Table)
	if table.Materialized != nil {
		if s.Flink.OrDefault() != settings.Flink22 {
			return nil, source.Unsupportedf(statement.Span(), "SHOW CREATE MATERIALIZED TABLE for this version of Flink")
		}
		printer.Replacements = s.qualifiedNames(table.Materialized.View)
		return listing("result", s.Catalogs.Specs.SecretKeys("").RedactHints(printer.Print(s.materializedDefinition(table)))+"\n"), nil
	}
	definition := s.definitionOf(table)
	if showsTidily.Has(s.Flink) {
		return listing("result", printer.Print(definition)+"\n"), nil
	}
	// The options are in a copy of a HashMap, which has just enough buckets.
	buckets := uint32(1) << bits.Len(uint(len(definition.Options)*4/3))
	definition.Options = javahash.MapOrder(definition.Options, func(o ast.Option) int32 {
		hash := uint32(javahash.String(o.Key.Value))
		return int32((hash ^ hash>>16) % buckets)
	})
	return listing("result", strings.Replace(printer.Print(definition)+"\n", "\n)\n", "\n) ", 1)), nil
}

func (s *Session) definitionOf(table *catalog.Table) *ast.CreateTable {
	create := &ast.CreateTable{
		Temporary: table.Temporary, Name: table.ID.Path(), TableElements: ast.TableElements{Columns: table.Columns},
		Comment: commentOf(table.Comment), Distribution: table.Distribution, PartitionedBy: idents(table.PartitionKeys),
		Options: s.shownOptions(table.Options),
	}
	if table.Watermark != nil {
		create.Watermarks = []ast.WatermarkDef{*table.Watermark}
	}
	if table.PrimaryKey != nil {
		create.Keys = []ast.KeyDef{*table.PrimaryKey}
	}
	return create
}

func commentOf(text string) *ast.Text {
	if text == "" {
		return nil
	}
	return &ast.Text{Value: text}
}

func idents(names []string) (list []ast.Ident) {
	for _, name := range names {
		list = append(list, ast.Ident{Name: name})
	}
	return list
}

// shownOptions returns options in the order of their keys, with secrets hidden.
func (s *Session) shownOptions(options ast.Options) (shown ast.Options) {
	values := options.Map()
	secretKeys := s.Catalogs.Specs.SecretKeys(values[catalog.ConnectorOption])
	for _, key := range slices.Sorted(maps.Keys(values)) {
		shown = append(shown, ast.Option{Key: ast.Text{Value: key}, Value: ast.Text{Value: secretKeys.Shown(key, values[key])}})
	}
	return shown
}
