package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// TypeOption is the option that names a catalog's type.
const TypeOption = "type"

// Type is the spec of a type of catalog that outlasts a session, such as Paimon's.
type Type struct {
	Name string
	// Connector is that of a table that names none. With OnlyOwnTables none may name another, and with
	// IgnoresConnector that has no effect.
	Connector                       string
	OnlyOwnTables, IgnoresConnector bool
	// PlainColumns says that a table can have no computed column and no watermark.
	PlainColumns bool
	// Place lists the options that tell one store of this type from another. Where it is nil, all do.
	Place           []string
	DefaultDatabase string
	// TableOptions are added to those of each table of Connector. In a value, {catalog}, {database} and {table}
	// stand for its names, and any other {key} for the catalog's option. One that lacks such an option is left out.
	TableOptions map[string]string
	// QueryOptions are the defaults of a table with no primary key that is made from a query.
	QueryOptions ast.Options
	// KeyOption, if set, names an option that may list the primary key.
	KeyOption string
	// EventTime, if set, names a column that each table has and * leaves out. It has the default watermark.
	EventTime string
	// Settings are those of a platform, with the key in Flink that each stands for, or "". A key may end in *.
	Settings map[string]string
}

// Setting reports whether a key is the platform's own, and returns the key in Flink that it stands for, or else itself.
func (t *Type) Setting(key string) (inFlink string, isOwn bool) {
	if t == nil {
		return key, false
	}
	for own := range t.Settings {
		start, wild := strings.CutSuffix(own, "*")
		isOwn = isOwn || own == key || wild && strings.HasPrefix(key, start)
	}
	return cmp.Or(t.Settings[key], key), isOwn
}

// Platform returns the type that UsePlatform gave, or nil.
func (m *Manager) Platform() *Type {
	if m.platform == "" {
		return nil
	}
	return m.Specs.CatalogType(m.platform)
}

// ExternalType is that of a catalog of which only the name is known.
const ExternalType = "external"

// TypeOf returns the spec of a catalog's type, or nil where it has none.
func (m *Manager) TypeOf(catalog string) *Type {
	entry, ok := m.store.Get(catalog)
	if !ok || !entry.External {
		return nil
	}
	kind, _ := entry.Options.Find(TypeOption)
	return m.Specs.CatalogType(kind.Value.Value)
}

// UsePlatform gives a type to the default catalog, and to any other that is named and was not created.
func (m *Manager) UsePlatform(catalogType string) error {
	m.platform = catalogType
	entry, _ := m.store.Get(DefaultCatalog)
	return m.store.Put(ofType(*entry, catalogType))
}

func ofType(entry Entry, catalogType string) *Entry {
	entry.External, entry.Options = true, ast.Options{option(TypeOption, catalogType)}
	return &entry
}

func option(key, value string) ast.Option {
	return ast.Option{Key: ast.Text{Value: key}, Value: ast.Text{Value: value}}
}

// storeOf returns what is equal for two catalogs that open one store, whatever their names.
func (m *Manager) storeOf(entry *Entry) string {
	options := entry.Options.Map()
	keys := slices.Sorted(maps.Keys(options))
	if kind := m.Specs.CatalogType(options[TypeOption]); kind != nil && kind.Place != nil {
		keys = kind.Place
	}
	var parts []string
	for _, key := range keys {
		if value := options[key]; value != "" && key != TypeOption && key != "default-database" && !IsSecretName(key) {
			parts = append(parts, key+"="+NormalPlace(value))
		}
	}
	return options[TypeOption] + "\x00" + cmp.Or(strings.Join(parts, "\x00"), entry.Name)
}

// NormalPlace returns the spelling in which two paths or addresses of one place are equal.
func NormalPlace(value string) string {
	parts := strings.FieldsFunc(strings.TrimPrefix(strings.TrimSpace(value), "file:"), func(r rune) bool { return r == '/' })
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "." }), "/")
}

// CheckStorable reports what a table's catalog cannot hold.
func (m *Manager) CheckStorable(table *Table) (found source.Diagnostics) {
	kind := m.TypeOf(table.ID.Catalog)
	if kind == nil || table.Temporary {
		return nil
	}
	const help = "write CREATE TEMPORARY TABLE, or create it in another catalog"
	named, ok := table.Options.Find(ConnectorOption)
	switch at := named.Value.At.Or(table.Span); {
	case !ok || named.Value.Value == kind.Connector || HasPlaceholder(named.Value.Value):
	case kind.OnlyOwnTables:
		found.Add(source.Errorf(at, CodeBadOption, "a catalog of the type '%s' holds only its own tables, and `%s` has the connector '%s'",
			kind.Name, table.ID.Name, named.Value.Value).WithHelp(help))
	case kind.IgnoresConnector:
		found.Add(source.Warningf(at, CodeIgnoredOption, "a catalog of the type '%s' ignores the connector '%s', and makes `%s` a table of its own",
			kind.Name, named.Value.Value, table.ID.Name).WithHelp(help))
	}
	if i := slices.IndexFunc(table.Columns, func(c ast.ColumnDef) bool { return c.Computed != nil }); i >= 0 && kind.PlainColumns {
		found.Add(source.Errorf(table.Columns[i].At, "bad-table", "a catalog of the type '%s' cannot hold a computed column", kind.Name).WithHelp(help))
	} else if table.Watermark != nil && kind.PlainColumns {
		found.Add(source.Errorf(table.Watermark.At, "bad-table", "a catalog of the type '%s' cannot hold a watermark", kind.Name).WithHelp(help))
	}
	return found
}

// Completed returns a table as its catalog hands it to a job, with the options and the column that the catalog adds.
func (m *Manager) Completed(table *Table) *Table {
	kind := m.TypeOf(table.ID.Catalog)
	if kind == nil || kind.Connector == "" || table.Temporary {
		return table
	}
	if named, ok := table.Options.Find(ConnectorOption); ok && named.Value.Value != kind.Connector && !kind.IgnoresConnector {
		return table
	}
	entry, _ := m.store.Get(table.ID.Catalog)
	values := entry.Options.Map()
	values["catalog"], values["database"], values["table"] = table.ID.Catalog, table.ID.Database, table.ID.Name
	added := ast.Options{option(ConnectorOption, kind.Connector)}
	for _, key := range slices.Sorted(maps.Keys(kind.TableOptions)) {
		if value, ok := fillTemplate(kind.TableOptions[key], values); ok {
			added = append(added, option(key, value))
		}
	}
	completed := *table
	completed.Options = append(added, slices.DeleteFunc(slices.Clone(table.Options), func(o ast.Option) bool { return o.Key.Value == ConnectorOption })...)
	if key, ok := table.Options.Find(kind.KeyOption); ok && table.PrimaryKey == nil {
		completed.addKey(strings.Split(key.Value.Value, ","))
	}
	if kind.EventTime != "" {
		completed.addEventTime(kind.EventTime)
	}
	return &completed
}

// addKey does nothing unless each name is a column's.
func (t *Table) addKey(names []string) {
	columns, key := slices.Clone(t.Columns), &ast.KeyDef{NotEnforced: true}
	for _, name := range names {
		i := t.ColumnIndex(strings.TrimSpace(name))
		if i < 0 {
			return
		}
		columns[i].Type.NotNull, key.Columns = true, append(key.Columns, columns[i].Name)
	}
	t.Columns, t.PrimaryKey = columns, key
}

func (t *Table) addEventTime(name string) {
	column := ast.Ident{Loc: ast.Loc{At: t.Span}, Name: name}
	if t.ColumnIndex(name) < 0 {
		t.Columns = append(slices.Clip(t.Columns),
			ast.ColumnDef{Loc: column.Loc, Name: column, Type: types.TimestampLTZ(3).AsNotNull(), Metadata: true, Virtual: true})
		t.SystemColumn = name
	}
	if t.Watermark == nil {
		call := &ast.Call{Loc: column.Loc, Name: ast.Path{{Loc: column.Loc, Name: "SOURCE_WATERMARK"}}}
		t.Watermark = &ast.WatermarkDef{Loc: column.Loc, Column: ast.Path{column}, Expr: call}
	}
}

func fillTemplate(template string, values map[string]string) (string, bool) {
	var filled strings.Builder
	for {
		before, rest, found := strings.Cut(template, "{")
		if filled.WriteString(before); !found {
			return filled.String(), true
		}
		var key string
		key, template, _ = strings.Cut(rest, "}")
		value, ok := values[key]
		if !ok {
			return "", false
		}
		if strings.HasPrefix(template, "/") {
			value = strings.TrimRight(value, "/")
		}
		filled.WriteString(value)
	}
}
