package flink

import (
	"math"

	"github.com/fsqlc/fsqlc/ast"
)

// createTable parses what follows the keyword TABLE.
func (p *parser) createTable(table *ast.CreateTable) locatable {
	table.IfNotExists = p.phrase("IF", "NOT", "EXISTS")
	table.Name = p.definedName(objectHead{kind: ast.TableObject, temporary: table.Temporary})
	p.tableSchema(table)
	p.tableProperties(table)
	switch {
	case !table.Replace && p.accept("LIKE"):
		table.Like = p.like()
	case p.accept("AS"):
		table.As = p.query()
		p.requireTableAs(table)
	case table.Replace && !table.OrCreate:
		p.expected("`AS` and a query")
	}
	return table
}

func (p *parser) tableSchema(table *ast.CreateTable) {
	switch {
	case p.at("(") && p.peek(1).isName() && (p.peek(2).key == "," || p.peek(2).key == ")"):
		table.ColumnOrder = p.names()
	case p.accept("("):
		for more := true; more; more = p.expectAny(",", ")") == "," {
			p.tableElement(&table.TableElements)
		}
	}
}

func (p *parser) tableProperties(table *ast.CreateTable) {
	table.Comment = p.comment()
	if p.accept("DISTRIBUTED") {
		table.Distribution = p.distribution()
	}
	if p.phrase("PARTITIONED", "BY") {
		table.PartitionedBy = p.names()
	}
	table.Options = p.withOptions()
}

func (p *parser) tableElement(elements *ast.TableElements) {
	switch mark := p.mark(); {
	case p.at("WATERMARK") && (p.peek(1).key == "FOR" || p.peek(1).isName()):
		p.expect("WATERMARK", "FOR")
		watermark := p.watermark()
		watermark.Loc = p.since(mark)
		elements.Watermarks = append(elements.Watermarks, watermark)
	case p.atKey():
		elements.Keys = append(elements.Keys, p.key(p.names))
	default:
		p.columnAfterName(p.name(), elements)
	}
}

func (p *parser) watermark() ast.WatermarkDef {
	mark := p.mark()
	watermark := ast.WatermarkDef{Column: p.path(), Expr: p.exprAfter("AS")}
	watermark.Loc = p.since(mark)
	return watermark
}

func (p *parser) atKey() bool { return p.atAny("CONSTRAINT", "PRIMARY", "UNIQUE") }

func (p *parser) key(columns func() []ast.Ident) ast.KeyDef {
	mark, key := p.mark(), ast.KeyDef{}
	if p.accept("CONSTRAINT") {
		key.Name = p.name().Name
	}
	if key.Unique = p.accept("UNIQUE"); !key.Unique {
		p.expect("PRIMARY", "KEY")
	}
	key.Columns = columns()
	key.NotEnforced = !p.accept("ENFORCED") && p.phrase("NOT", "ENFORCED")
	key.Loc = p.since(mark)
	return key
}

func (p *parser) columnAfterName(name ast.Ident, elements *ast.TableElements) {
	mark, column := p.mark(), ast.ColumnDef{Name: name}
	if p.accept("AS") {
		column.Computed = p.expr()
	} else if column.Type = p.columnType(); p.accept("METADATA") {
		if column.Metadata = true; p.accept("FROM") {
			column.MetadataKey = p.text().Value
		}
		column.Virtual = p.accept("VIRTUAL")
	} else if p.atKey() {
		elements.Keys = append(elements.Keys, p.key(func() []ast.Ident { return []ast.Ident{name} }))
	}
	column.Comment = p.comment()
	column.At = name.At.To(p.since(mark).At)
	elements.Columns = append(elements.Columns, column)
}

func (p *parser) distribution() *ast.Distribution {
	mark, d := p.mark(), &ast.Distribution{}
	if !p.at("INTO") {
		p.expectAny("BY", "INTO")
		d.Kind, d.Columns = p.acceptAny("HASH", "RANGE"), p.names()
	}
	if p.accept("INTO") {
		d.Buckets = p.integerIn("the number of buckets", 1, math.MaxInt32)
		p.expect("BUCKETS")
	}
	d.Loc = p.since(mark)
	return d
}

func (p *parser) like() *ast.Like {
	mark := p.mark()
	like := &ast.Like{Table: p.path()}
	if p.accept("(") {
		for !p.accept(")") {
			mark := p.mark()
			option := ast.LikeOption{
				Strategy: p.expectAny("INCLUDING", "EXCLUDING", "OVERWRITING", ")"),
				Feature:  p.expectAny("ALL", "CONSTRAINTS", "DISTRIBUTION", "GENERATED", "METADATA", "OPTIONS", "PARTITIONS", "WATERMARKS"),
			}
			option.Loc = p.since(mark)
			like.Options = append(like.Options, option)
		}
	}
	like.Loc = p.since(mark)
	return like
}
