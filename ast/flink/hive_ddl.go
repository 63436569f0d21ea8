package flink

import (
	"slices"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// The options under which Flink hands the clauses of Hive's DDL to its Hive catalog.
const (
	hiveLocation         = "hive.location-uri"
	hiveDatabaseLocation = "hive.database.location-uri"
	hiveSerde            = "hive.serde.lib.class.name"
	hiveSerdeProperty    = "hive.serde.info.prop."
)

func optionAt(key string, value ast.Text) ast.Option {
	return ast.Option{Key: ast.Text{Loc: value.Loc, Value: key}, Value: value}
}

// textOption parses keywords and a string as an option, if the first keyword comes next.
func (p *parser) textOption(key string, keywords ...string) ast.Options {
	if !p.phrase(keywords...) {
		return nil
	}
	return ast.Options{optionAt(key, p.text())}
}

// properties parses keywords and a list of options, if the first keyword comes next.
func (p *parser) properties(prefix string, keywords ...string) (options ast.Options) {
	if p.phrase(keywords...) {
		options = p.options()
	}
	for i := range options {
		options[i].Key.Value = prefix + options[i].Key.Value
	}
	return options
}

func (p *parser) hiveTable() locatable {
	loc := ast.Loc{At: p.here()}
	table := &ast.CreateTable{Options: ast.Options{optionAt("connector", ast.Text{Loc: loc, Value: "hive"})}}
	if p.expect("CREATE"); p.accept("EXTERNAL") {
		table.Options = append(table.Options, optionAt("hive.is-external", ast.Text{Loc: loc, Value: "true"}))
	}
	p.expect("TABLE")
	table.IfNotExists, table.Name = p.phrase("IF", "NOT", "EXISTS"), p.definedName(objectHead{kind: ast.TableObject})
	if p.accept("(") {
		for more := true; more; more = p.expectAny(",", ")") == "," {
			if p.atAny("CONSTRAINT", "PRIMARY") {
				table.Keys = append(table.Keys, p.hiveKey())
			} else {
				table.Columns = append(table.Columns, p.hiveColumn())
			}
		}
	}
	if table.Comment = p.comment(); p.phrase("PARTITIONED", "BY") {
		for _, column := range parenthesized(p, p.hiveColumn) {
			table.Columns, table.PartitionedBy = append(table.Columns, column), append(table.PartitionedBy, column.Name)
		}
	}
	table.Options = slices.Concat(table.Options, p.hiveStorage(), p.textOption(hiveLocation, "LOCATION"), p.properties("", "TBLPROPERTIES"))
	switch {
	case p.at("AS") && table.Columns != nil:
		p.fail(source.Errorf(p.here(), codeSyntax, "a table that a query fills has no columns or partitions of its own"))
	case p.accept("AS"):
		table.As = p.query()
	case p.at("WITH"):
		p.fail(p.unexpected(0, "`TBLPROPERTIES`").WithHelp("for a table of Flink's, SET 'table.sql-dialect' = 'default'"))
	case table.Columns == nil:
		p.expected("columns, or `AS` and a query")
	}
	return table
}

func (p *parser) hiveColumn() ast.ColumnDef {
	mark := p.mark()
	column := ast.ColumnDef{Name: p.name(), Type: p.hiveType()}
	if p.phrase("NOT", "NULL") {
		column.Type.NotNull = p.isRelied()
	}
	column.Comment = p.comment()
	column.Loc = p.since(mark)
	return column
}

func (p *parser) hiveKey() ast.KeyDef {
	key := p.key(p.names)
	if !p.at("DISABLE") {
		p.expected("`DISABLE`, since Hive enforces no key")
	}
	if key.NotEnforced = true; !p.isRelied() {
		p.fail(p.notInHive(key.At, "a primary key with NORELY"))
	}
	return key
}

// isRelied parses the traits of a constraint, and reports whether a planner may count on it.
func (p *parser) isRelied() bool {
	p.acceptAny("ENABLE", "DISABLE")
	p.acceptAny("VALIDATE", "NOVALIDATE")
	return p.acceptAny("RELY", "NORELY") != "NORELY"
}

var hiveTypes = sync.OnceValue(func() map[string]bool {
	return setOf("BOOLEAN TINYINT SMALLINT INT INTEGER BIGINT FLOAT DOUBLE DECIMAL STRING DATE")
})

func (p *parser) hiveType() (t types.Type) {
	defer p.nest()()
	switch {
	case hiveTypes()[p.peek(0).key]:
		return p.typeName()
	case p.at("CHAR"):
		return p.hiveText(255)
	case p.at("VARCHAR"):
		return p.hiveText(65535)
	case p.accept("BINARY"):
		return types.Bytes
	case p.accept("TIMESTAMP"):
		return types.Timestamp(types.MaxSecondPrecision)
	case p.phrase("ARRAY", "<"):
		t = types.Array(p.hiveType())
	case p.phrase("MAP", "<"):
		key := p.hiveType()
		p.expect(",")
		t = types.Map(key, p.hiveType())
	case p.phrase("STRUCT", "<"):
		return p.hiveStruct()
	default:
		p.expected("one of the types that Flink takes from Hive")
	}
	p.expect(">")
	return t
}

func (p *parser) hiveText(longest int) types.Type {
	at, sized := p.here(), p.peek(1).key == "("
	t := p.typeName()
	if !sized || t.Precision > longest {
		p.fail(source.Errorf(at, codeBadType, "in Hive, this type needs a length from 1 to %d", longest).WithHelp("or write STRING"))
	}
	return t
}

// hiveStruct parses fields, whose names keep their letter case.
func (p *parser) hiveStruct() types.Type {
	var written []string
	fields := p.fields(">", func() types.Type {
		written = append(written, p.tokens[p.position-1].value)
		p.expect(":")
		field := p.hiveType()
		p.comment()
		return field
	})
	for i := range fields {
		fields[i].Name = written[i]
	}
	return types.Row(fields...)
}

// hiveLineEnd parses LINES TERMINATED BY, which takes only the usual end.
func (p *parser) hiveLineEnd() ast.Options {
	option := p.textOption(hiveSerdeProperty+"line.delim", "LINES", "TERMINATED", "BY")
	if option != nil && option[0].Value.Value != "\n" && option[0].Value.Value != "10" {
		p.fail(source.Errorf(option[0].Value.At, codeSyntax, `Hive ends lines only by '\n'`))
	}
	return option
}

func (p *parser) hiveStorage() (options ast.Options) {
	if p.atAny("CLUSTERED", "SKEWED", "LIKE") {
		p.fail(p.notInHive(p.here(), "CREATE TABLE with "+p.peek(0).key))
	}
	switch {
	case !p.phrase("ROW", "FORMAT"):
	case p.at("SERDE"):
		options = p.hiveSerde()
	default:
		p.expectAny("DELIMITED", "SERDE")
		options = slices.Concat(
			p.textOption(hiveSerdeProperty+"field.delim", "FIELDS", "TERMINATED", "BY"),
			p.textOption(hiveSerdeProperty+"escape.delim", "ESCAPED", "BY"),
			p.textOption(hiveSerdeProperty+"collection.delim", "COLLECTION", "ITEMS", "TERMINATED", "BY"),
			p.textOption(hiveSerdeProperty+"mapkey.delim", "MAP", "KEYS", "TERMINATED", "BY"),
			p.hiveLineEnd(),
			p.textOption(hiveSerdeProperty+"serialization.null.format", "NULL", "DEFINED", "AS"))
	}
	if p.at("STORED", "BY") {
		p.fail(p.notInHive(p.here(), "STORED BY"))
	}
	if p.phrase("STORED", "AS") {
		options = append(options, p.hiveFileFormat()...)
	}
	return options
}

func (p *parser) hiveSerde() ast.Options {
	return append(p.textOption(hiveSerde, "SERDE"), p.properties(hiveSerdeProperty, "WITH", "SERDEPROPERTIES")...)
}

func (p *parser) hiveFileFormat() ast.Options {
	if input := p.textOption("hive.stored.as.input.format", "INPUTFORMAT"); input != nil {
		p.expect("OUTPUTFORMAT")
		return append(input, optionAt("hive.stored.as.output.format", p.text()))
	}
	mark := p.mark()
	name := p.expectAny("TEXTFILE", "ORC", "PARQUET", "AVRO", "RCFILE", "SEQUENCEFILE", "ORCFILE", "PARQUETFILE", "AVROFILE")
	return ast.Options{optionAt("hive.storage.file-format", ast.Text{Loc: p.since(mark), Value: strings.ToLower(name)})}
}

func (p *parser) hiveView() locatable {
	view := &ast.CreateView{IfNotExists: p.phrase("IF", "NOT", "EXISTS"), Name: p.definedName(objectHead{kind: ast.ViewObject})}
	if p.at("(") {
		view.Columns = parenthesized(p, func() ast.Ident {
			name := p.name()
			p.comment()
			return name
		})
	}
	view.Comment = p.comment()
	p.properties("", "TBLPROPERTIES")
	p.expect("AS")
	view.Query = p.query()
	return view
}

func (p *parser) hiveDatabase() locatable {
	return &ast.CreateNamespace{
		Kind: ast.DatabaseObject, IfNotExists: p.phrase("IF", "NOT", "EXISTS"), Name: p.definedName(objectHead{kind: ast.DatabaseObject}),
		Comment: p.comment(), Options: append(p.textOption(hiveDatabaseLocation, "LOCATION"), p.properties("", "WITH", "DBPROPERTIES")...),
	}
}

func (p *parser) hiveAlter(kind ast.ObjectKind, change func() locatableChange) locatable {
	name, mark := p.path(), p.mark()
	parsed := change()
	parsed.Locate(p.since(mark).At)
	return &ast.Alter{Kind: kind, Name: name, Change: parsed}
}

func (p *parser) hiveDatabaseChange() locatableChange {
	if p.expect("SET"); !p.atAny("DBPROPERTIES", "LOCATION") {
		p.fail(p.notInHive(p.here(), "this change of a database"))
	}
	return &ast.SetOptions{Options: append(p.properties("", "DBPROPERTIES"), p.textOption(hiveDatabaseLocation, "LOCATION")...)}
}

func (p *parser) hiveTableChange() locatableChange {
	switch {
	case p.at("RENAME", "TO"), p.at("DROP", "PARTITION"), p.at("DROP", "IF"):
		change := p.change(ast.TableObject)
		p.accept("PURGE")
		return change
	case p.accept("SET", "FILEFORMAT"):
		return &ast.SetOptions{Options: p.hiveFileFormat()}
	case p.at("SET") && slices.Contains([]string{"TBLPROPERTIES", "LOCATION", "SERDE", "SERDEPROPERTIES"}, p.peek(1).key):
		p.next()
		return &ast.SetOptions{Options: slices.Concat(
			p.properties("", "TBLPROPERTIES"), p.textOption(hiveLocation, "LOCATION"), p.hiveSerde(), p.properties(hiveSerdeProperty, "SERDEPROPERTIES"))}
	case p.at("ADD", "COLUMNS"), p.at("REPLACE", "COLUMNS"), p.at("CHANGE"):
		return p.hiveColumnChange()
	case p.at("ADD", "PARTITION"), p.at("ADD", "IF"):
		p.next()
		add := &ast.AlterPartitions{Lenient: p.phrase("IF", "NOT", "EXISTS")}
		for more := true; more; more = p.accept(",") || p.at("PARTITION") {
			add.Partitions = append(add.Partitions, p.partition())
			p.textOption(hiveLocation, "LOCATION")
		}
		return add
	}
	p.fail(p.notInHive(p.here(), "this change of a table"))
	return nil
}

func (p *parser) hiveColumnChange() locatableChange {
	change := &ast.PutStoredColumns{Replace: p.at("REPLACE")}
	if p.next().key != "CHANGE" {
		p.expect("COLUMNS")
		change.Columns = parenthesized(p, p.hiveColumn)
	} else {
		p.accept("COLUMN")
		change.Old = new(p.name())
		column := p.hiveColumn()
		if column.First = p.accept("FIRST"); p.accept("AFTER") {
			column.After = new(p.name())
		}
		change.Columns = []ast.ColumnDef{column}
	}
	p.acceptAny("CASCADE", "RESTRICT")
	return change
}
