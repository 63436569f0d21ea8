package workspace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/internal/tool/project"
)

// CodeConflict marks a definition in a lasting catalog that differs from another script's.
const CodeConflict source.Code = "conflicting-definition"

// Conflicts returns a warning for each such definition in a script, which the session has loaded from file. Each
// is followed by a note at the other definition.
func (w *Workspace) Conflicts(session *fsqlc.Session, file *source.File) (found source.Diagnostics) {
	catalogs := session.Catalogs()
	if !slices.ContainsFunc(catalogs.CatalogNames(), catalogs.IsExternal) || !mayDefine(file.Text, false) {
		return nil
	}
	x, script := w.index(), w.absolute(file.Name)
	for _, own := range x.byScript[script] {
		if !own.Lasting || own.Database != nil || own.Relation != nil && own.Relation.Header().Unchecked != nil {
			continue
		}
		other := x.earlier(own)
		if other == nil || other.Relation != nil && other.Relation.Header().Unchecked != nil {
			continue
		}
		if what := difference(*other, *own); what != "" && !project.AreApart(script, other.Script) {
			at, there := spanOf(*own), spanOf(*other)
			found = append(found,
				source.Warningf(file.Span(int(at.Start), int(at.End)), CodeConflict, "`%s`.`%s` has another definition in the same catalog: %s",
					own.Identifier.Database, own.Name, what).
					WithHelp("the catalog keeps only one: make the two agree, or define it in one script"),
				&source.Diagnostic{Severity: source.Note, Code: CodeConflict, Span: there, Message: "the other definition is here"})
		}
	}
	return found
}

// earlier returns the nearest definition of the same object that comes before one, or nil.
func (x *index) earlier(h *catalog.Definition) *catalog.Definition {
	for folder := range project.FoldersAbove(h.Script) {
		if first := x.groups[groupKey{h.Address, folder}].first; first != h {
			return first
		}
	}
	return nil
}

func spanOf(d catalog.Definition) source.Span {
	if d.Function != nil {
		return d.Function.Span
	}
	return d.Relation.Header().Span
}

// difference says how a definition differs from the other one of its address, or is "". Comments do not count.
func difference(other, own catalog.Definition) string {
	return cmp.Or(shapeDifference(other, own), optionDifference(disputedOptions(other, own)))
}

func disputedOptions(other, own catalog.Definition) []string {
	there, isTable := other.Relation.(*catalog.Table)
	if here, bothAre := own.Relation.(*catalog.Table); isTable && bothAre {
		return differingKeys(there.Options, here.Options)
	}
	return nil
}

// shapeDifference is difference, but for the options of a table.
func shapeDifference(other, own catalog.Definition) string {
	switch {
	case own.Entry != nil:
		return cmp.Or(differing("the store", other.Store, own.Store), differing("the database", other.Entry.DefaultDatabase, own.Entry.DefaultDatabase))
	case own.Function != nil:
		return differing("the class", other.Function.Class.Value, own.Function.Class.Value)
	case own.Relation == nil:
		return ""
	case own.Relation.Header().Unchecked != nil || other.Relation.Header().Unchecked != nil:
		return differing("the definition", fmt.Sprint(other.Relation.Header().Unchecked == nil), fmt.Sprint(own.Relation.Header().Unchecked == nil))
	case catalog.KindOf(other.Relation) != catalog.KindOf(own.Relation):
		return "one is a table, and the other a view"
	}
	if view, ok := own.Relation.(*catalog.View); ok {
		if there := other.Relation.(*catalog.View); ast.SQL(there.Query) != ast.SQL(view.Query) || !slices.Equal(there.Columns.Names(), view.Columns.Names()) {
			return "the queries differ"
		}
		return ""
	}
	return tableDifference(other.Relation.(*catalog.Table), own.Relation.(*catalog.Table))
}

func tableDifference(there, here *catalog.Table) string {
	for i, column := range here.Columns {
		j := there.ColumnIndex(column.Name.Name)
		switch {
		case j < 0:
			return fmt.Sprintf("only this one has the column `%s`", column.Name.Name)
		case spelling(there.Columns[j]) != spelling(column):
			return differing("`"+column.Name.Name+"`", spelling(there.Columns[j]), spelling(column))
		case i != j && len(here.Columns) == len(there.Columns):
			return fmt.Sprintf("`%s` is column %d here, and %d there", column.Name.Name, i+1, j+1)
		}
	}
	for _, column := range there.Columns {
		if here.ColumnIndex(column.Name.Name) < 0 {
			return fmt.Sprintf("only the other has the column `%s`", column.Name.Name)
		}
	}
	return cmp.Or(
		differing("the primary key", keyOf(there), keyOf(here)),
		differing("the partition key", listed(there.PartitionKeys), listed(here.PartitionKeys)),
		differing("the watermark", watermarkOf(there), watermarkOf(here)),
	)
}

func differing(what, there, here string) string {
	if there == here {
		return ""
	}
	return fmt.Sprintf("%s is %s here, and %s there", what, here, there)
}

// optionDifference names no value, since one may be a secret.
func optionDifference(keys []string) string {
	if keys == nil {
		return ""
	}
	return fmt.Sprintf("the option '%s' differs", keys[0])
}

// differingKeys allows for a catalog that supplies the connector of a table that names none.
func differingKeys(other, own ast.Options) (keys []string) {
	there, here := other.Map(), own.Map()
	if there[catalog.ConnectorOption] == "" || here[catalog.ConnectorOption] == "" {
		delete(there, catalog.ConnectorOption)
		delete(here, catalog.ConnectorOption)
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(here)), slices.Sorted(maps.Keys(there))) {
		if here[key] != there[key] && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func spelling(column ast.ColumnDef) string {
	switch {
	case column.Computed != nil:
		return "AS " + ast.ExprSQL(column.Computed)
	case column.Metadata:
		return fmt.Sprintf("%s METADATA FROM '%s'", column.Type, column.Key())
	}
	return column.Type.String()
}

func listed(names []string) string {
	if len(names) == 0 {
		return "missing"
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func keyOf(table *catalog.Table) string {
	if table.PrimaryKey == nil {
		return listed(nil)
	}
	return listed(ast.Names(table.PrimaryKey.Columns))
}

func watermarkOf(table *catalog.Table) string {
	if table.Watermark == nil {
		return listed(nil)
	}
	return ast.ExprSQL(table.Watermark.Expr)
}
