package validate

import (
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/validate/internal/query"
)

const codeBadTable source.Code = "bad-table"

func (s *Session) createTable(statement *ast.CreateTable) (Operation, error) {
	id, err := s.identify(statement.Name)
	if err != nil {
		return nil, err
	}
	table := &catalog.Table{
		Object:        catalog.Object{ID: id, Temporary: statement.Temporary, Comment: textOf(statement.Comment), Span: statement.At},
		Columns:       slices.Clone(statement.Columns),
		PartitionKeys: ast.Names(statement.PartitionedBy),
		Distribution:  statement.Distribution,
		Options:       s.unmarked(statement.Options),
	}
	if table.PrimaryKey, table.Watermark, err = constraints(statement.TableElements); err != nil {
		return nil, err
	}
	switch {
	case statement.Materialized != nil:
		return s.createMaterialized(statement, table)
	case statement.As != nil:
		return s.createTableAs(statement, table)
	case statement.ColumnOrder != nil:
		return nil, source.Errorf(statement.ColumnOrder[0].At, codeBadTable, "column `%s` has no type", statement.ColumnOrder[0].Name)
	case statement.Like != nil:
		if err := s.inherit(table, statement.Like); err != nil {
			return nil, err
		}
	}
	if err := s.completeTable(table, statement.PartitionedBy); err != nil && statement.Like != nil {
		return nil, within(statement.At, err)
	} else if err != nil {
		return nil, err
	}
	if err := s.checkHasConnector(table, statement.Name); err != nil {
		return nil, err
	}
	return s.putNew(table, statement.Name, statement.IfNotExists)
}

// bareTables is refused where Flink takes such a table for a managed one, and has nothing to manage it with.
var bareTables = settings.Feature{
	Name: "tables with no 'connector' option", Since: settings.Flink22, Instead: "name a connector; any will do for a table that only LIKE uses",
}

func (s *Session) checkHasConnector(table *catalog.Table, name ast.Path) error {
	options := table.Options.Map()
	if bareTables.In(s.Flink) || options[catalog.ConnectorOption]+options["connector.type"] != "" || s.Catalogs.IsExternal(table.ID.Catalog) {
		return nil
	}
	return bareTables.Refusal(s.Flink, name.Span())
}

// putNew stores a table or view under a name that must be free.
func (s *Session) putNew(relation catalog.Relation, name ast.Path, ifNotExists bool) (Operation, error) {
	object := relation.Header()
	object.Tentative = s.tentative
	if existing := s.Catalogs.FindRelation(object.ID, object.Temporary); existing != nil && !existing.Header().Tentative {
		return taken(ifNotExists, kindName(existing), name)
	}
	return change(func() error { return s.Catalogs.PutRelation(relation) })
}

// constraints returns the one key and the one watermark that a table may have.
func constraints(elements ast.TableElements) (key *ast.KeyDef, watermark *ast.WatermarkDef, err error) {
	var errors source.Diagnostics
	for _, k := range elements.Keys {
		switch {
		case k.Unique:
			errors.Add(source.Errorf(k.At, codeBadTable, "Flink does not have UNIQUE constraints").
				WithHelp("write PRIMARY KEY, or leave it out"))
		case !k.NotEnforced:
			errors.Add(source.Errorf(k.At, codeBadTable, "Flink cannot enforce a primary key").WithHelp("write NOT ENFORCED after it"))
		case key != nil:
			errors.Add(source.Errorf(k.At, codeBadTable, "the table already has a primary key").
				WithHelp("a key of several columns is PRIMARY KEY (a, b) NOT ENFORCED"))
		case k.Name == "":
			k.Name = catalog.DefaultKeyName(k.Columns)
		}
		key = &k
	}
	for _, w := range elements.Watermarks {
		if watermark != nil {
			errors.Add(source.Errorf(w.At, codeBadTable, "the table already has a watermark"))
		}
		watermark = &w
	}
	return key, watermark, errors.Err()
}

// completeTable checks a table's definition as a whole, and makes the columns of its key NOT NULL.
// partitionedBy says where the partition keys were written, if this statement wrote them.
func (s *Session) completeTable(table *catalog.Table, partitionedBy []ast.Ident) error {
	errors := checkColumns(table.Columns)
	if table.PrimaryKey != nil {
		errors = append(errors, checkKeys(table, table.PrimaryKey.Columns, "the primary key")...)
		for _, name := range table.PrimaryKey.Columns {
			if i := table.ColumnIndex(name.Name); i >= 0 {
				table.Columns[i].Type.NotNull = true
			}
		}
	}
	if partitionedBy == nil {
		for _, name := range table.PartitionKeys {
			partitionedBy = append(partitionedBy, ast.Ident{Name: name})
		}
	}
	errors = append(errors, checkKeys(table, partitionedBy, "PARTITIONED BY")...)
	if table.Distribution != nil {
		errors = append(errors, checkKeys(table, table.Distribution.Columns, "the distribution")...)
	}
	if errors.AddError(s.errorsIn(s.Catalogs.CheckStorable(table)), table.Span, codeBadTable); errors != nil {
		return errors
	}
	_, diagnostics := query.ResolveTable(s.env(), table)
	return s.faultsIn(diagnostics)
}

func checkColumns(columns []ast.ColumnDef) (errors source.Diagnostics) {
	named, readers := make(map[string]bool, len(columns)), map[string]string{}
	for _, c := range columns {
		if named[c.Name.Name] {
			errors.Add(source.Errorf(c.Name.At, codeDuplicate, "the table already has a column `%s`", c.Name.Name))
			continue
		}
		named[c.Name.Name] = true
		if !c.Metadata {
			continue
		}
		if first, ok := readers[c.Key()]; ok {
			errors.Add(source.Errorf(c.Name.At, codeDuplicate, "column `%s` already holds the metadata '%s'", first, c.Key()).
				WithHelp("write `%s` AS `%s`", c.Name.Name, first))
		}
		readers[c.Key()] = c.Name.Name
	}
	return errors
}

// checkKeys checks that names are those of distinct physical columns.
func checkKeys(table *catalog.Table, names []ast.Ident, owner string) (errors source.Diagnostics) {
	for _, name := range names {
		if i := table.ColumnIndex(name.Name); i < 0 {
			errors.Add(unknownColumn(table, name))
		} else if !table.Columns[i].IsPhysical() {
			errors.Add(source.Errorf(name.At, codeBadTable, "%s takes only physical columns, and `%s` is not one", owner, name.Name))
		}
	}
	if repeated, ok := firstRepeat(names); ok {
		errors.Add(source.Errorf(repeated.At, codeDuplicate, "%s names `%s` twice", owner, repeated.Name))
	}
	return errors
}

func unknownColumn(table *catalog.Table, name ast.Ident) *source.Diagnostic {
	names := make([]string, len(table.Columns))
	for i, c := range table.Columns {
		names[i] = c.Name.Name
	}
	d := source.Errorf(name.At, "unknown-column", "table `%s` has no column `%s`", table.ID.Name, name.Name)
	if len(names) > 0 && len(names) <= 12 {
		d.Help = "it has " + strings.Join(names, ", ")
	}
	return d.Suggest(name.Name, names)
}
