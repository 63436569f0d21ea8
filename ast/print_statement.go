package ast

import (
	"strings"

	"github.com/fsqlc/fsqlc/catalog/types"
)

func (p *printer) statement(statement Statement) {
	switch s := statement.(type) {
	case *Insert:
		p.write("INSERT ", pick(s.Overwrite, "OVERWRITE ", "INTO "), s.Table)
		listed(p, " /*+ ", s.Hints, " */")
		listed(p, " PARTITION (", s.Partition, ")")
		listed(p, " (", s.Columns, ")")
		p.write("\n", s.Query, pick(s.OnConflict == "", "", "\nON CONFLICT DO "+string(s.OnConflict)))
	case *StatementSet:
		p.write("EXECUTE ")
		p.job(s)
	case *Explain:
		listed(p, "EXPLAIN ", s.Details, " ")
		p.write(pick(s.Details == nil, "EXPLAIN ", ""), s.Target)
	case *CompilePlan:
		p.write("COMPILE ", pick(s.Execute, "AND EXECUTE ", ""), "PLAN ", s.File, pick(s.IfNotExists, " IF NOT EXISTS", ""), " FOR ")
		p.job(s.Target)
	case *ExecutePlan:
		p.write("EXECUTE PLAN ", s.File)
	case *Set:
		p.write("SET")
		optional(p, " ", s.Option)
	case *Reset:
		p.write("RESET")
		optional(p, " ", s.Key)
	case *Use:
		p.write("USE ", pick(s.Kind == CatalogObject, "CATALOG ", ""), s.Name)
	case *Show:
		p.show(s)
	case *ShowCreate:
		p.write("SHOW CREATE ", string(s.Kind), " ", s.Name)
	case *Describe:
		p.write("DESCRIBE ", pick(s.Kind == TableObject, "", string(s.Kind)+" "), pick(s.Extended, "EXTENDED ", ""), s.Name)
	case *LoadModule:
		p.write("LOAD MODULE ", s.Name)
		p.withOptions(s.Options)
	case *UnloadModule:
		p.write("UNLOAD MODULE ", s.Name)
	case *UseModules:
		listed(p, "USE MODULES ", s.Names, "")
	case *Jar:
		p.write(pick(s.Remove, "REMOVE", "ADD"), " JAR ", s.Path)
	case *ClientCommand:
		p.write(s.Name)
	case *Unsupported, *Malformed:
		p.write(s.Span().Text())
	default:
		p.ddl(statement)
	}
}

func optional[T any](p *printer, before string, part *T) {
	if part != nil {
		p.write(before, *part)
	}
}

func (p *printer) job(statement Statement) {
	set, ok := statement.(*StatementSet)
	if !ok {
		p.write(statement)
		return
	}
	p.write("STATEMENT SET BEGIN\n")
	separated(p, ";\n", set.Inserts)
	p.write(";\nEND")
}

func (p *printer) show(s *Show) {
	p.write("SHOW ", string(s.What))
	p.writeIf(s.From != nil, pick(s.What == ShowPartitions, " ", " FROM "), s.From)
	listed(p, " PARTITION (", s.Partition, ")")
	if f := s.Filter; f != nil {
		p.write(pick(f.Negated, " NOT", ""), pick(f.IgnoreCase, " ILIKE ", " LIKE "), f.Pattern)
	}
}

func (p *printer) withOptions(options Options) {
	if len(options) > 0 {
		p.write("\nWITH (\n  ")
		separated(p, ",\n  ", options)
		p.write("\n)")
	}
}

func (p *printer) head(verb string, temporary, system bool, kind ObjectKind, condition string, name Path) {
	p.write(verb, pick(temporary, " TEMPORARY", ""), pick(system, " SYSTEM ", " "), string(kind), condition, " ", name)
}

func (p *printer) ddl(statement Statement) {
	ifNotExists := func(set bool) string { return pick(set, " IF NOT EXISTS", "") }
	ifExists := func(set bool) string { return pick(set, " IF EXISTS", "") }
	switch s := statement.(type) {
	case *CreateTable:
		verb := pick(s.OrCreate, "CREATE OR REPLACE", pick(s.Replace, "REPLACE", "CREATE"))
		verb += pick(s.Materialized != nil && s.Materialized.OrAlter, " OR ALTER", "")
		p.head(verb, s.Temporary, false, s.Kind(), ifNotExists(s.IfNotExists), s.Name)
		p.tableBody(s)
	case *CreateModel:
		p.head("CREATE", s.Temporary, false, ModelObject, ifNotExists(s.IfNotExists), s.Name)
		listed(p, "\nINPUT (", s.Input, ")")
		listed(p, "\nOUTPUT (", s.Output, ")")
		optional(p, "\nCOMMENT ", s.Comment)
		p.withOptions(s.Options)
	case *CreateView:
		p.head("CREATE", s.Temporary, false, ViewObject, ifNotExists(s.IfNotExists), s.Name)
		if s.Columns != nil {
			p.write(" (\n  ")
			separated(p, ",\n  ", s.Columns)
			p.write("\n)")
		}
		optional(p, "\nCOMMENT ", s.Comment)
		p.write("\nAS ", s.Query)
	case *CreateFunction:
		condition := pick(s.Alter, ifExists(s.Lenient), ifNotExists(s.Lenient))
		p.head(pick(s.Alter, "ALTER", "CREATE"), s.Temporary, s.System, FunctionObject, condition, s.Name)
		p.write(" AS ", s.Class, pick(s.Language != "", " LANGUAGE ", ""), s.Language)
		p.writeIf(s.Jars != nil, " USING JAR ")
		separated(p, ", JAR ", s.Jars)
		p.withOptions(s.Options)
	case *CreateNamespace:
		p.head("CREATE", false, false, s.Kind, ifNotExists(s.IfNotExists), s.Name)
		optional(p, "\nCOMMENT ", s.Comment)
		p.withOptions(s.Options)
	case *Drop:
		p.head("DROP", s.Temporary, s.System, s.Kind, ifExists(s.IfExists), s.Name)
		p.writeIf(s.Cascade, " CASCADE")
	case *Alter:
		p.head("ALTER", false, false, s.Kind, ifExists(s.IfExists), s.Name)
		p.change(s.Change)
	}
}

func (p *printer) tableBody(t *CreateTable) {
	listed(p, " (", t.ColumnOrder, ")")
	p.elements(t.TableElements)
	optional(p, "\nCOMMENT ", t.Comment)
	optional(p, "\nDISTRIBUTED ", t.Distribution)
	listed(p, "\nPARTITIONED BY (", t.PartitionedBy, ")")
	p.withOptions(t.Options)
	if t.Like != nil {
		p.write("\nLIKE ", t.Like.Table, " (")
		separated(p, " ", t.Like.Options)
		p.write(")")
	}
	if r := t.Materialized; r != nil {
		p.writeIf(r.Start != "", "\nSTART_MODE = ", r.Start)
		p.writeIf(r.StartAt != nil, "(", r.StartAt, ")")
		p.writeIf(r.Freshness != nil, "\nFRESHNESS = ", r.Freshness)
		p.writeIf(r.Mode != "", "\nREFRESH_MODE = ", r.Mode)
	}
	p.writeIf(t.As != nil, "\nAS ", t.As)
}

func (p *printer) elements(e TableElements) {
	var all []any
	for _, column := range e.Columns {
		all = append(all, column)
	}
	for _, watermark := range e.Watermarks {
		all = append(all, watermark)
	}
	for _, key := range e.Keys {
		all = append(all, key)
	}
	if all != nil {
		p.write(" (\n  ")
		separated(p, ",\n  ", all)
		p.write("\n)")
	}
}

func (p *printer) change(change Change) {
	switch c := change.(type) {
	case *Rename:
		p.write(" RENAME TO ", c.To)
	case *RenameColumn:
		p.write(" RENAME ", c.From, " TO ", c.To)
	case *SetOptions:
		p.write(" SET (")
		separated(p, ", ", c.Options)
		p.write(")")
	case *ResetOptions:
		p.write(" RESET (")
		separated(p, ", ", c.Keys)
		p.write(")")
	case *SetComment:
		p.write(" COMMENT ", c.Comment)
	case *SetQuery:
		p.write(" AS ", c.Query)
	case *PutElements:
		p.write(pick(c.Modify, " MODIFY", " ADD"))
		p.elements(c.TableElements)
		optional(p, " DISTRIBUTION ", c.Distribution)
	case *PutStoredColumns:
		optional(p, " CHANGE ", c.Old)
		p.writeIf(c.Old == nil, pick(c.Replace, " REPLACE", " ADD"), " COLUMNS")
		p.elements(TableElements{Columns: c.Columns})
	case *DropElements:
		p.write(" DROP", pick(c.PrimaryKey, " PRIMARY KEY", ""), pick(c.Watermark, " WATERMARK", ""),
			pick(c.Distribution, " DISTRIBUTION", ""))
		optional(p, " CONSTRAINT ", c.Constraint)
		listed(p, " (", c.Columns, ")")
	case *ControlRefresh:
		p.write(" ", c.Verb)
		listed(p, " PARTITION (", c.Partition, ")")
		p.withOptions(c.Options)
	case *AlterPartitions:
		p.write(pick(c.Drop, " DROP", " ADD"), pick(c.Lenient, pick(c.Drop, " IF EXISTS", " IF NOT EXISTS"), ""))
		for i, partition := range c.Partitions {
			listed(p, pick(c.Drop && i > 0, ",", "")+" PARTITION (", partition, ")")
		}
	}
}

// definition writes a part of a table's definition.
func (p *printer) definition(part any) {
	switch d := part.(type) {
	case ColumnDef:
		p.write(d.Name, " ")
		if d.Computed != nil {
			p.write("AS ", d.Computed)
		} else {
			p.write(strings.TrimSpace(d.Type.SQL() + " " + d.MetadataSQL()))
		}
		if d.Comment != nil && (d.Comment.Value != "" || !p.LikeFlink) {
			p.write(" COMMENT ", *d.Comment)
		}
		p.writeIf(d.First, " FIRST")
		optional(p, " AFTER ", d.After)
	case WatermarkDef:
		p.write("WATERMARK FOR ", d.Column, " AS ", d.Expr)
	case KeyDef:
		p.writeIf(d.Name != "", "CONSTRAINT ", Ident{Name: d.Name}, " ")
		listed(p, pick(d.Unique, "UNIQUE (", "PRIMARY KEY ("), d.Columns, pick(d.NotEnforced, ") NOT ENFORCED", ")"))
	case Distribution:
		listed(p, "BY "+d.Kind+"(", d.Columns, pick(d.Buckets > 0, ") ", ")"))
		p.writeIf(d.Buckets > 0, "INTO ", d.Buckets, " BUCKETS")
	case LikeOption:
		p.write(d.Strategy, " ", d.Feature)
	case PartitionValue:
		p.write(d.Column, " = ", d.Value)
	}
}

// MetadataSQL returns what follows the type of a metadata column, and "" for any other column.
func (c ColumnDef) MetadataSQL() string {
	if !c.Metadata {
		return ""
	}
	return "METADATA" + pick(c.MetadataKey != "", " FROM "+types.QuoteText(c.MetadataKey), "") + pick(c.Virtual, " VIRTUAL", "")
}
