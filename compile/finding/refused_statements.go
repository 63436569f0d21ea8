package finding

import (
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
)

const blankName = "a name that is only spaces"

// reportRefusedStatements reports what Flink refuses as soon as it reads a statement, whether or not a job uses it.
func reportRefusedStatements(p *TextPass) {
	refuse := func(node ast.Node, what, help string) { p.Report(node.Span(), "Flink refuses %s", what).Help = help }
	unqualified := func(e ast.Expr, columns []ast.ColumnDef, table ast.Path) {
		ast.Inspect(e, func(node ast.Node) bool {
			if ref, ok := node.(*ast.Reference); ok && len(ref.Path) > 1 && ref.Path[0].Name == table[len(table)-1].Name &&
				!slices.ContainsFunc(columns, func(c ast.ColumnDef) bool { return c.Name.Name == ref.Path[0].Name }) {
				refuse(ref, "a table's name within its own definition", "write the column's name alone")
			}
			return true
		})
	}
	inElements := func(elements ast.TableElements, table ast.Path) {
		for _, column := range elements.Columns {
			if column.Computed != nil {
				unqualified(column.Computed, elements.Columns, table)
			}
			if hasBlankField(column.Type) {
				refuse(column.Name, blankName, "rename the field")
			}
		}
		for _, watermark := range elements.Watermarks {
			unqualified(watermark.Expr, elements.Columns, table)
		}
	}
	for _, node := range p.Nodes {
		for _, hint := range hintsOf(node) {
			if !slices.Contains(relplan.HintNames(), hint.Name) {
				refuse(hint, "a hint that it does not know", "correct its name, or delete it")
			}
		}
		for _, name := range namesGivenBy(node) {
			if name.Name != "" && isBlank(name.Name) {
				refuse(name, blankName, "rename it")
			}
		}
	}
	for _, statement := range p.Statements {
		switch s := statement.(type) {
		case *ast.CreateTable:
			inElements(s.TableElements, s.Name)
		case *ast.Alter:
			ast.Inspect(s, func(node ast.Node) bool {
				if put, ok := node.(*ast.PutElements); ok {
					inElements(put.TableElements, s.Name)
				}
				return true
			})
		case *ast.Jar:
			if path := strings.ToLower(s.Path.Value); !strings.Contains(path, ".jar") && !isTemplate(path+s.Path.At.Text()) {
				refuse(s.Path, "a JAR whose name does not end in .jar", "name each JAR file, and not a folder")
			}
		case *ast.CreateNamespace:
			if option, ok := s.Options.Find("default-database"); ok && isBlank(option.Value.Value) {
				refuse(option.Value, "a default database with no name", "name one, or delete the option")
			}
		case *ast.CreateFunction:
			if isBlank(s.Class.Value) {
				refuse(s.Class, "a function with no class", "name the class")
			} else if s.Language == "SQL" {
				refuse(s, "a function in SQL", "write it in Java, Scala or Python, or use a view")
			}
		}
	}
}

func hintsOf(node ast.Node) []ast.Hint {
	switch n := node.(type) {
	case *ast.Select:
		return n.Hints
	case *ast.TableName:
		return n.Hints
	case *ast.Insert:
		return n.Hints
	}
	return nil
}

// namesGivenBy returns an alias, or the names that a definition gives.
func namesGivenBy(node ast.Node) (names []ast.Ident) {
	var columns []ast.ColumnDef
	switch n := node.(type) {
	case *ast.Ident:
		return []ast.Ident{*n}
	case *ast.CreateNamespace:
		return n.Name
	case *ast.CreateView:
		return slices.Concat(n.Name, n.Columns)
	case *ast.CreateTable:
		names, columns = slices.Clone(n.Name), n.Columns
	case *ast.PutElements:
		columns = n.Columns
	}
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}

func isBlank(name string) bool { return strings.TrimSpace(name) == "" }

func hasBlankField(t types.Type) bool {
	return t.IsComposite() && slices.ContainsFunc(t.Fields, func(f types.Field) bool { return isBlank(f.Name) || hasBlankField(f.Type) })
}
