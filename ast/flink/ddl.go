package flink

import (
	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
)

// objectHead is the words between CREATE, DROP or ALTER and a name.
type objectHead struct {
	kind              ast.ObjectKind
	temporary, system bool
}

func (p *parser) head() (h objectHead) {
	h.temporary = p.accept("TEMPORARY")
	if p.at("SYSTEM", "FUNCTION") && !h.temporary {
		p.notFlink(p.here(), "permanent system functions", "TEMPORARY SYSTEM FUNCTION")
	}
	switch h.system = p.accept("SYSTEM"); {
	case !h.system && p.at("MODEL"):
		p.require(models, p.spanOf(p.next()))
		h.kind = ast.ModelObject
	case !h.temporary && p.phrase("MATERIALIZED", "TABLE"):
		h.kind = ast.MaterializedObject
	case h.system:
		h.kind = ast.ObjectKind(p.expectAny("FUNCTION"))
	case h.temporary:
		h.kind = ast.ObjectKind(p.expectAny("TABLE", "VIEW", "FUNCTION"))
	default:
		h.kind = ast.ObjectKind(p.expectAny("TABLE", "VIEW", "FUNCTION", "DATABASE", "CATALOG"))
	}
	return h
}

func (p *parser) objectName(h objectHead) ast.Path {
	if h.system || h.kind == ast.CatalogObject {
		return ast.Path{p.name()}
	}
	return p.path()
}

// definedName parses the name after CREATE, and remembers it in case the rest has a mistake.
func (p *parser) definedName(h objectHead) ast.Path {
	name := p.objectName(h)
	p.defining = &ast.Malformed{Loc: ast.Loc{At: name.Span()}, Kind: h.kind, Temporary: h.temporary, System: h.system, Name: name}
	return name
}

func (p *parser) create() locatable {
	if p.at("OR", "ALTER") {
		p.next()
		p.require(createOrAlter, p.here())
		p.expect("ALTER", "MATERIALIZED", "TABLE")
		return p.createMaterialized(&ast.Refresh{OrAlter: true})
	}
	replace := p.accept("OR", "REPLACE")
	h := p.head()
	switch {
	case h.kind == ast.MaterializedObject && !replace:
		return p.createMaterialized(&ast.Refresh{})
	case h.kind == ast.MaterializedObject:
		p.notFlink(p.here(), "CREATE OR REPLACE MATERIALIZED TABLE", "ALTER MATERIALIZED TABLE t AS query")
	case h.kind == ast.TableObject:
		return p.createTable(&ast.CreateTable{Temporary: h.temporary, Replace: replace, OrCreate: replace})
	}
	ifNotExists, name := p.phrase("IF", "NOT", "EXISTS"), p.definedName(h)
	switch h.kind {
	case ast.ModelObject:
		return p.modelBody(&ast.CreateModel{Temporary: h.temporary, IfNotExists: ifNotExists, Name: name})
	case ast.FunctionObject:
		return &ast.CreateFunction{
			Temporary: h.temporary, System: h.system, Lenient: ifNotExists, Name: name, FunctionDef: p.functionDef(),
		}
	case ast.ViewObject:
		view := &ast.CreateView{Temporary: h.temporary, IfNotExists: ifNotExists, Name: name}
		if p.at("(") {
			view.Columns = p.names()
		}
		view.Comment = p.comment()
		p.expect("AS")
		view.Query = p.query()
		return view
	}
	return &ast.CreateNamespace{Kind: h.kind, IfNotExists: ifNotExists, Name: name, Comment: p.comment(), Options: p.withOptions()}
}

func (p *parser) modelBody(model *ast.CreateModel) locatable {
	columns := func(keyword string) []ast.ColumnDef {
		if !p.accept(keyword) {
			return nil
		}
		return parenthesized(p, func() ast.ColumnDef {
			mark := p.mark()
			column := ast.ColumnDef{Name: p.name(), Type: p.columnType(), Comment: p.comment()}
			column.Loc = p.since(mark)
			return column
		})
	}
	model.Input, model.Output, model.Comment, model.Options = columns("INPUT"), columns("OUTPUT"), p.comment(), p.withOptions()
	if p.at("AS") {
		p.unsupported("a model that is trained on a query")
	}
	return model
}

func (p *parser) comment() *ast.Text {
	if !p.accept("COMMENT") {
		return nil
	}
	return new(p.text())
}

func (p *parser) functionDef() ast.FunctionDef {
	p.expect("AS")
	def := ast.FunctionDef{Class: p.text()}
	if p.accept("LANGUAGE") {
		def.Language = p.expectAny("JAVA", "SCALA", "PYTHON", "SQL")
	}
	if p.at("USING") && (def.Language == "PYTHON" || def.Language == "SQL") {
		p.fail(source.Errorf(p.here(), codeSyntax, "a function in %s cannot come from a JAR", def.Language))
	}
	if p.accept("USING") {
		def.Jars = list(p, func() ast.Text {
			if p.at("ARTIFACT") {
				p.require(functionArtifact, p.here())
			}
			p.expectAny("JAR", "ARTIFACT")
			return p.text()
		})
	}
	if p.at("WITH") {
		p.require(functionOptions, p.here())
	}
	def.Options = p.withOptions()
	return def
}

func (p *parser) drop() locatable {
	h := p.head()
	drop := &ast.Drop{Kind: h.kind, Temporary: h.temporary, System: h.system, IfExists: p.phrase("IF", "EXISTS"), Name: p.objectName(h)}
	drop.Cascade = h.kind == ast.DatabaseObject && p.acceptAny("CASCADE", "RESTRICT") == "CASCADE"
	return drop
}

func (p *parser) alter() locatable {
	if p.at("TEMPORARY", "TABLE") || p.at("TEMPORARY", "VIEW") || p.at("TEMPORARY", "MODEL") {
		p.needAfter(1, false, "`FUNCTION`")
	}
	h := p.head()
	if h.kind == ast.FunctionObject {
		return &ast.CreateFunction{
			Alter: true, Temporary: h.temporary, System: h.system,
			Lenient: p.phrase("IF", "EXISTS"), Name: p.objectName(h), FunctionDef: p.functionDef(),
		}
	}
	mayBeMissing := h.kind == ast.TableObject || h.kind == ast.ModelObject
	alter := &ast.Alter{Kind: h.kind, IfExists: mayBeMissing && p.phrase("IF", "EXISTS"), Name: p.objectName(h)}
	mark := p.mark()
	change := p.change(h.kind)
	if change.Locate(p.since(mark).At); h.kind == ast.MaterializedObject {
		p.requireMaterializedChange(change)
	}
	alter.Change = change
	return alter
}

type locatableChange interface {
	ast.Change
	Locate(source.Span)
}

var changeKeywords = map[ast.ObjectKind][]string{
	ast.CatalogObject:      {"SET", "RESET", "COMMENT"},
	ast.DatabaseObject:     {"SET"},
	ast.ModelObject:        {"RENAME", "SET", "RESET"},
	ast.MaterializedObject: {"AS", "REFRESH", "SUSPEND", "RESUME", "ADD", "MODIFY", "DROP"},
	ast.ViewObject:         {"RENAME", "AS"},
	ast.TableObject:        {"ADD", "MODIFY", "DROP", "RENAME", "SET", "RESET"},
}

func (p *parser) change(kind ast.ObjectKind) locatableChange {
	switch keyword := p.expectAny(changeKeywords[kind]...); keyword {
	case "SET":
		return &ast.SetOptions{Options: p.options()}
	case "RESET":
		if p.accept("(", ")") {
			return &ast.ResetOptions{}
		}
		return &ast.ResetOptions{Keys: parenthesized(p, p.text)}
	case "SUSPEND":
		return &ast.ControlRefresh{Verb: keyword}
	case "RESUME":
		return &ast.ControlRefresh{Verb: keyword, Options: p.withOptions()}
	case "REFRESH":
		refresh := &ast.ControlRefresh{Verb: keyword}
		if p.at("PARTITION") {
			refresh.Partition = p.partition()
		}
		return refresh
	case "COMMENT":
		return &ast.SetComment{Comment: p.text()}
	case "AS":
		return &ast.SetQuery{Query: p.query()}
	case "RENAME":
		if kind == ast.TableObject && !p.at("TO") {
			from := p.name()
			p.expect("TO")
			return &ast.RenameColumn{From: from, To: p.name()}
		}
		p.expect("TO")
		return &ast.Rename{To: p.path()}
	case "DROP":
		return p.dropElements()
	default:
		return p.putElements(keyword == "MODIFY")
	}
}

func (p *parser) putElements(modify bool) locatableChange {
	put := &ast.PutElements{Modify: modify}
	element := func() bool {
		columns := len(put.Columns)
		if p.tableElement(&put.TableElements); len(put.Columns) > columns {
			if put.Columns[columns].First = p.accept("FIRST"); p.accept("AFTER") {
				put.Columns[columns].After = new(p.name())
			}
		}
		return true
	}
	switch {
	case !modify && (p.at("PARTITION") || p.at("IF", "NOT")):
		add := &ast.AlterPartitions{Lenient: p.phrase("IF", "NOT", "EXISTS")}
		for more := true; more; more = p.at("PARTITION") {
			add.Partitions = append(add.Partitions, p.partition())
			p.withOptions()
		}
		return add
	case p.accept("DISTRIBUTION"):
		put.Distribution = p.distribution()
	default:
		oneOrParenthesized(p, element)
	}
	return put
}

func (p *parser) dropElements() locatableChange {
	switch {
	case p.at("PARTITION"), p.at("IF", "EXISTS"):
		return &ast.AlterPartitions{Drop: true, Lenient: p.phrase("IF", "EXISTS"), Partitions: list(p, p.partition)}
	case p.phrase("PRIMARY", "KEY"):
		return &ast.DropElements{PrimaryKey: true}
	case p.accept("CONSTRAINT"):
		return &ast.DropElements{Constraint: new(p.name())}
	case p.accept("WATERMARK"):
		return &ast.DropElements{Watermark: true}
	case p.accept("DISTRIBUTION"):
		return &ast.DropElements{Distribution: true}
	}
	return &ast.DropElements{Columns: oneOrParenthesized(p, p.name)}
}
