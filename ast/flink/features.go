package flink

import (
	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
)

// The syntax that only some targets have.
var (
	bareTableCall = settings.Feature{
		Name: "table functions without TABLE(...)", Since: settings.Flink22,
		Instead: "write TABLE(...) around the call, as in FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR))",
	}
	qualifyClause = settings.Feature{
		Name: "QUALIFY", Since: settings.Flink22,
		Instead: "compute the window function in a subquery, and filter by it: SELECT ... FROM (SELECT *, ROW_NUMBER() OVER (...) AS n FROM t) WHERE n = 1",
	}
	escapedString = settings.Feature{
		Name: "strings with escapes, E'...'", Since: settings.Flink22, Instead: `write U&'...', in which a tab is \0009`,
	}
	singularValues  = settings.Feature{Name: "VALUE for VALUES", Since: settings.Flink22, Instead: "write VALUES"}
	decimalInQuotes = settings.Feature{Name: "DECIMAL '...'", Since: settings.Flink22, Instead: "write the number alone"}
	withOrdinality  = settings.Feature{Name: "UNNEST WITH ORDINALITY", Since: settings.Flink22}
	explainTableAs  = settings.Feature{Name: "EXPLAIN of CREATE TABLE AS", Since: settings.Flink22, Instead: "explain the query alone"}
	explainExecute  = settings.Feature{Name: "EXPLAIN EXECUTE", Since: settings.Flink22, Instead: "leave out EXECUTE"}
	weekOrQuarter   = settings.Feature{Name: "intervals of WEEK or QUARTER", Since: settings.Flink22, Instead: "count in DAY or MONTH"}
	longDayUnit     = settings.Feature{Name: "the units DAYOFWEEK and DAYOFYEAR", Since: settings.Flink22, Instead: "write DOW or DOY"}
	millisecondUnit = settings.Feature{
		Name: "the unit MILLISECOND in TIMESTAMPADD and TIMESTAMPDIFF", Since: settings.Flink22, Instead: "count in SECOND, or take a thousand of MICROSECOND",
	}
	instantLiteral = settings.Feature{
		Name: "literals of TIMESTAMP WITH LOCAL TIME ZONE", Since: settings.Flink22, Instead: "write CAST('...' AS TIMESTAMP_LTZ(3))",
	}
	tableAsWithElements = settings.Feature{
		Name: "columns, keys, watermarks, partitions or buckets in CREATE TABLE AS", Since: settings.Flink22,
		Instead: "write a CREATE TABLE with all the columns, and then an INSERT",
	}
	models           = settings.Feature{Name: "models", Since: settings.Flink22}
	functionOptions  = settings.Feature{Name: "options of a function", Since: settings.Flink22}
	describeFunction = settings.Feature{Name: "DESCRIBE FUNCTION", Since: settings.Flink22}
	filteredShow     = settings.Feature{Name: "FROM, IN or LIKE after SHOW VIEWS", Since: settings.Flink22}
	filteredCatalogs = settings.Feature{Name: "LIKE after SHOW CATALOGS", Since: settings.Flink22}

	listMaterialized = settings.Feature{Name: "SHOW MATERIALIZED TABLES", Since: settings.Flink22, Instead: "write SHOW TABLES"}
	defaultFreshness = settings.Feature{
		Name: "materialized tables with no FRESHNESS", Since: settings.Flink22, Instead: "add FRESHNESS = INTERVAL '3' MINUTE before AS",
	}
	materializedBuckets = settings.Feature{Name: "buckets in a materialized table", Since: settings.Flink22}
	materializedQuery   = settings.Feature{Name: "ALTER MATERIALIZED TABLE AS", Since: settings.Flink22, Instead: "DROP the table, and CREATE it again"}

	conflictClause = settings.Feature{
		Name: "ON CONFLICT", Since: settings.Flink23, Instead: "leave the clause out: the latest row of a key stays, as with DO DEDUPLICATE",
	}
	createOrAlter       = settings.Feature{Name: "CREATE OR ALTER MATERIALIZED TABLE", Since: settings.Flink23}
	materializedColumns = settings.Feature{
		Name: "columns or watermarks of a materialized table's own", Since: settings.Flink23, Instead: "compute the columns in its query",
	}
	startMode        = settings.Feature{Name: "START_MODE", Since: settings.Flink23}
	functionArtifact = settings.Feature{Name: "USING ARTIFACT", Since: settings.Flink23, Instead: "write USING JAR"}

	laterTypes = map[string]settings.Feature{
		"VARIANT":    {Name: "the type VARIANT", Since: settings.Flink22, Instead: "keep the JSON in a STRING, and read it with JSON_VALUE"},
		"STRUCTURED": {Name: "the type STRUCTURED", Since: settings.Flink22, Instead: "write ROW<...>"},
		"BITMAP":     {Name: "the type BITMAP", Since: settings.Flink23, Instead: "keep the numbers in an ARRAY<INT>"},
	}
)

// require fails where the version lacks a feature.
func (p *parser) require(feature settings.Feature, at source.Span) {
	if !feature.In(p.in.Flink) {
		p.fail(feature.Refusal(p.in.Flink, at))
	}
}

// requireQualify refuses QUALIFY where it is no keyword, and so may have been taken for an alias.
func (p *parser) requireQualify() {
	if p.at("QUALIFY") || p.tokens[p.position-1].key == "QUALIFY" && p.startsExpr(0) {
		p.require(qualifyClause, p.here())
	}
}

// atConflictClause tells the end of an INSERT from the condition of a join.
func (p *parser) atConflictClause() bool { return p.at("ON", "CONFLICT", "DO") }

func (p *parser) onConflict() ast.Conflict {
	if !p.at("ON", "CONFLICT") {
		return ""
	}
	p.require(conflictClause, p.here())
	p.expect("ON", "CONFLICT")
	if p.at("(") {
		p.notFlink(p.here(), "columns after ON CONFLICT", "no list: the key is the table's primary key")
	}
	p.expect("DO")
	return ast.Conflict(p.expectAny(string(ast.Deduplicate), string(ast.KeepFirst), string(ast.FailOnConflict)))
}

// requireTableAs refuses what CREATE TABLE AS takes only in later versions.
func (p *parser) requireTableAs(table *ast.CreateTable) {
	if table.Columns != nil || table.ColumnOrder != nil || table.Keys != nil || table.Watermarks != nil ||
		table.PartitionedBy != nil || table.Distribution != nil {
		p.require(tableAsWithElements, table.Name.Span())
	}
}
