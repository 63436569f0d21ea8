package validate

import (
	"maps"
	"slices"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
)

func (s *Session) alter(statement *ast.Alter) (Operation, error) {
	switch statement.Kind {
	case ast.CatalogObject:
		return s.alterCatalog(statement)
	case ast.ModelObject:
		return s.alterModel(statement)
	case ast.DatabaseObject:
		return s.alterDatabase(statement)
	}
	if id, err := s.identify(statement.Name); err == nil && statement.IfExists {
		if s.Catalogs.FindRelation(id, false) == nil || s.Catalogs.FindRelation(id, true) != nil {
			return noChange()
		}
	}
	relation, err := s.Catalogs.Relation(s.Catalogs.Scope(), statement.Name)
	switch {
	case err != nil:
		return nil, err
	case relation.Header().Temporary:
		return nil, wrongKind(relation, statement.Name, "what is temporary cannot be altered; DROP it and CREATE it again")
	case catalog.KindOf(relation) != statement.Kind:
		return nil, wrongKind(relation, statement.Name, "write ALTER %s", catalog.KindOf(relation))
	case statement.Kind == ast.MaterializedObject:
		return s.alterMaterialized(statement, relation.(*catalog.Table))
	case statement.Kind == ast.ViewObject:
		return s.alterView(statement, relation.(*catalog.View))
	}
	return s.alterTable(statement, relation.(*catalog.Table))
}

// rename replaces a table or view by a copy of it under another name. As in Flink, it stays in its database.
func (s *Session) rename(old, renamed catalog.Relation, to ast.Path) (Operation, error) {
	id := &renamed.Header().ID
	id.Name = to.Last().Name
	if existing := s.Catalogs.FindRelation(*id, false); existing != nil {
		return nil, source.Errorf(to.Span(), codeExists, "%s `%s` already exists", kindName(existing), id.Name)
	}
	return change(func() error {
		if err := s.Catalogs.PutRelation(renamed); err != nil {
			return err
		}
		return s.Catalogs.DropRelation(old)
	})
}

func (s *Session) alterTable(statement *ast.Alter, existing *catalog.Table) (Operation, error) {
	table := new(*existing)
	table.Columns = slices.Clone(table.Columns)
	var err error
	switch c := statement.Change.(type) {
	case *ast.Rename:
		return s.rename(existing, table, c.To)
	case *ast.SetOptions, *ast.ResetOptions:
		table.Options, err = changedOptions(table.Options, c, "connector")
	case *ast.PutElements:
		err = putElements(table, c)
	case *ast.PutStoredColumns:
		err = putStoredColumns(table, c)
	case *ast.DropElements:
		err = dropElements(table, c)
	case *ast.RenameColumn:
		err = renameColumn(table, c)
	case *ast.AlterPartitions:
		err = alterPartitions(table, c, s.Catalogs.IsExternal(table.ID.Catalog))
	}
	if err == nil {
		err = within(statement.Change.Span(), s.completeTable(table, nil))
	}
	if err != nil {
		return nil, err
	}
	return change(func() error { return s.Catalogs.PutRelation(table) })
}

// within moves the diagnostics that point into an earlier statement to the span of the one at fault.
func within(span source.Span, err error) error {
	for _, d := range source.DiagnosticsOf(err) {
		if d.Code != catalog.CodeNotChecked && (d.Span.File != span.File || d.Span.End <= span.Start) {
			d.Span = span
		}
	}
	return err
}

// checkPresence checks that ADD brings something new, and that MODIFY or DROP finds something.
func checkPresence(at source.Span, what string, has, shouldHave bool) error {
	switch {
	case has && !shouldHave:
		return source.Errorf(at, codeExists, "the table already has %s", what).WithHelp("write MODIFY to change it")
	case !has && shouldHave:
		return source.Errorf(at, codeBadTable, "the table does not have %s", what)
	}
	return nil
}

func putElements(table *catalog.Table, put *ast.PutElements) error {
	key, watermark, err := constraints(put.TableElements)
	var errors source.Diagnostics
	note := func(err error) { errors.AddError(err, put.At, codeBadTable) }
	note(err)
	var names []ast.Ident
	for _, column := range put.Columns {
		names = append(names, column.Name)
		note(putColumn(table, column, put.Modify))
	}
	if repeated, ok := firstRepeat(names); ok && put.Modify {
		note(source.Errorf(repeated.At, codeDuplicate, "column `%s` is modified twice", repeated.Name))
	}
	if key != nil {
		note(checkPresence(key.At, "a primary key", table.PrimaryKey != nil, put.Modify))
		table.PrimaryKey = key
	}
	if watermark != nil {
		note(checkPresence(watermark.At, "a watermark", table.Watermark != nil, put.Modify))
		table.Watermark = watermark
	}
	if put.Distribution != nil {
		note(checkPresence(put.Distribution.At, "a distribution", table.Distribution != nil, put.Modify))
		table.Distribution = put.Distribution
	}
	return errors.Err()
}

func putStoredColumns(table *catalog.Table, put *ast.PutStoredColumns) error {
	if put.Old != nil {
		column := put.Columns[0]
		if column.Name.Name != put.Old.Name {
			if err := renameColumn(table, &ast.RenameColumn{From: *put.Old, To: column.Name}); err != nil {
				return err
			}
		}
		return putColumn(table, column, true)
	}
	var stored, partitions []ast.ColumnDef
	for _, column := range table.Columns {
		if slices.Contains(table.PartitionKeys, column.Name.Name) {
			partitions = append(partitions, column)
		} else if !put.Replace {
			stored = append(stored, column)
		}
	}
	table.Columns = slices.Concat(stored, put.Columns, partitions)
	return nil
}

func putColumn(table *catalog.Table, column ast.ColumnDef, modify bool) error {
	place := table.ColumnIndex(column.Name.Name)
	switch {
	case modify && place < 0:
		return unknownColumn(table, column.Name)
	case modify:
		if column.Comment == nil {
			column.Comment = table.Columns[place].Comment
		}
		table.Columns = slices.Delete(table.Columns, place, place+1)
	case place >= 0:
		return checkPresence(column.Name.At, "a column `"+column.Name.Name+"`", true, false)
	default:
		place = len(table.Columns)
	}
	if column.First {
		place = 0
	} else if after := column.After; after != nil && (!modify || after.Name != column.Name.Name) {
		if place = table.ColumnIndex(after.Name) + 1; place == 0 {
			return unknownColumn(table, *after)
		}
	}
	column.First, column.After = false, nil
	table.Columns = slices.Insert(table.Columns, place, column)
	return nil
}

func dropElements(table *catalog.Table, drop *ast.DropElements) (err error) {
	switch {
	case drop.Constraint != nil:
		has := table.PrimaryKey != nil && table.PrimaryKey.Name == drop.Constraint.Name
		err, table.PrimaryKey = checkPresence(drop.Constraint.At, "a constraint `"+drop.Constraint.Name+"`", has, true), nil
	case drop.PrimaryKey:
		err, table.PrimaryKey = checkPresence(drop.At, "a primary key", table.PrimaryKey != nil, true), nil
	case drop.Watermark:
		err, table.Watermark = checkPresence(drop.At, "a watermark", table.Watermark != nil, true), nil
	case drop.Distribution:
		err, table.Distribution = checkPresence(drop.At, "a distribution", table.Distribution != nil, true), nil
	}
	for _, name := range drop.Columns {
		i := table.ColumnIndex(name.Name)
		if i < 0 {
			return unknownColumn(table, name)
		}
		table.Columns = slices.Delete(table.Columns, i, i+1)
	}
	for _, name := range drop.Columns {
		if table.PrimaryKey != nil && slices.Contains(ast.Names(table.PrimaryKey.Columns), name.Name) {
			return columnInUse(name, "the primary key")
		}
		if user := userOf(table, name.Name); user != "" {
			return columnInUse(name, user)
		}
	}
	return err
}

func renameColumn(table *catalog.Table, rename *ast.RenameColumn) error {
	i := table.ColumnIndex(rename.From.Name)
	if i < 0 {
		return unknownColumn(table, rename.From)
	}
	if table.ColumnIndex(rename.To.Name) >= 0 {
		return source.Errorf(rename.To.At, codeExists, "the table already has a column `%s`", rename.To.Name)
	}
	if user := userOf(table, rename.From.Name); user != "" {
		return columnInUse(rename.From, user)
	}
	table.Columns[i].Name = rename.To
	if table.PrimaryKey != nil {
		key := *table.PrimaryKey
		key.Columns = slices.Clone(key.Columns)
		if i := slices.Index(ast.Names(key.Columns), rename.From.Name); i >= 0 {
			key.Columns[i] = rename.To
		}
		table.PrimaryKey = &key
	}
	return nil
}

func columnInUse(name ast.Ident, user string) error {
	return source.Errorf(name.At, "in-use", "%s uses column `%s`", user, name.Name)
}

// userOf names a part of the table, other than its key, that uses a column. It returns "" where none does.
func userOf(table *catalog.Table, column string) string {
	for _, c := range table.Columns {
		if c.Computed != nil && refersTo(c.Computed, column) {
			return "the computed column `" + c.Name.Name + "`"
		}
	}
	switch w := table.Watermark; {
	case w != nil && (w.Column[0].Name == column || refersTo(w.Expr, column)):
		return "the watermark"
	case slices.Contains(table.PartitionKeys, column):
		return "PARTITIONED BY"
	case table.Distribution != nil && slices.Contains(ast.Names(table.Distribution.Columns), column):
		return "the distribution"
	}
	return ""
}

func refersTo(e ast.Expr, column string) (found bool) {
	ast.Inspect(e, func(node ast.Node) bool {
		reference, ok := node.(*ast.Reference)
		found = found || ok && reference.Path[0].Name == column
		return !found
	})
	return found
}

func alterPartitions(table *catalog.Table, alter *ast.AlterPartitions, external bool) error {
	table.Partitions = slices.Clone(table.Partitions)
	for _, written := range alter.Partitions {
		partition, err := partitionValues(table, written)
		if err != nil {
			return err
		}
		at := written[0].Column.At
		i := slices.IndexFunc(table.Partitions, func(other map[string]string) bool { return maps.Equal(partition, other) })
		switch {
		case alter.Drop && i >= 0:
			table.Partitions = slices.Delete(table.Partitions, i, i+1)
		case !alter.Drop && len(partition) < len(table.PartitionKeys):
			return source.Errorf(at, codeBadTable, "a partition needs a value for each of the table's %d partition keys",
				len(table.PartitionKeys))
		case !alter.Drop && i < 0:
			table.Partitions = append(table.Partitions, partition)
		case alter.Lenient, external:
		case alter.Drop:
			return source.Errorf(at, "unknown-partition", "the table has no such partition")
		default:
			return source.Errorf(at, codeExists, "the table already has this partition")
		}
	}
	return nil
}

func partitionValues(table *catalog.Table, written []ast.PartitionValue) (map[string]string, error) {
	values := map[string]string{}
	for _, v := range written {
		if !slices.Contains(table.PartitionKeys, v.Column.Name) {
			return nil, source.Errorf(v.Column.At, "unknown-partition", "table `%s` is not partitioned by `%s`", table.ID.Name,
				v.Column.Name).
				Suggest(v.Column.Name, table.PartitionKeys)
		}
		values[v.Column.Name] = v.Value.Value
	}
	return values, nil
}
