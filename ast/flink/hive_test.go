package flink_test

import (
	"strings"
	"testing"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/ast/source"
)

func parseHive(text string) (ast.Statement, error) {
	statement, _, err := flink.Hive{}.Statement(ast.NewInput(source.NewFile("test.sql", text)), 0)
	return statement, err
}

var hiveMeanings = [][2]string{
	{`CREATE EXTERNAL TABLE Logs (Key STRING NOT NULL DISABLE RELY COMMENT "it's", value BINARY, at TIMESTAMP, n DECIMAL,
		tags MAP<STRING, ARRAY<STRUCT<A: INT COMMENT 'x', b: VARCHAR(3)>>>, CONSTRAINT pk PRIMARY KEY (key) DISABLE NOVALIDATE)
		PARTITIONED BY (year INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\073' NULL DEFINED AS '' STORED AS TextFile
		LOCATION '/logs' TBLPROPERTIES ('k' = 'v')`,
		"CREATE TABLE logs (key STRING NOT NULL COMMENT 'it''s', `value` BYTES, `at` TIMESTAMP(9), n DECIMAL(10, 0)," +
			"tags MAP<STRING, ARRAY<ROW<A INT, b VARCHAR(3)>>>, `year` INT, CONSTRAINT pk PRIMARY KEY (key) NOT ENFORCED) PARTITIONED BY (`year`)" +
			`WITH ('connector' = 'hive', 'hive.is-external' = 'true', 'hive.serde.info.prop.field.delim' = ';',
			'hive.serde.info.prop.serialization.null.format' = '', 'hive.storage.file-format' = 'textfile', 'hive.location-uri' = '/logs', 'k' = 'v')`},
	{"CREATE TABLE t AS SELECT a, COUNT(1) FROM u GROUP BY a", "CREATE TABLE t WITH ('connector' = 'hive') AS SELECT a, `count`(1) AS _c1 FROM u GROUP BY a"},
	{"CREATE SCHEMA D LOCATION '/d' WITH DBPROPERTIES ('a' = 'b')", "CREATE DATABASE d WITH ('hive.database.location-uri' = '/d', 'a' = 'b')"},
	{"CREATE VIEW v (k COMMENT 'key') TBLPROPERTIES ('a' = 'b') AS SELECT stream FROM t", "CREATE VIEW v (k) AS SELECT `stream` FROM t"},
	{"DROP SCHEMA d CASCADE", "DROP DATABASE d CASCADE"},
	{"DROP TABLE IF EXISTS T PURGE", "DROP TABLE IF EXISTS t"},
	{"ALTER TABLE t SET SERDE 'S' WITH SERDEPROPERTIES ('a' = 'b')", "ALTER TABLE t SET ('hive.serde.lib.class.name' = 'S', 'hive.serde.info.prop.a' = 'b')"},
	{"ALTER TABLE t ADD PARTITION (d = '1') LOCATION '/1' PARTITION (d = '2')", "ALTER TABLE t ADD PARTITION (d = '1') PARTITION (d = '2')"},
	{"USE CATALOG MyHive", "USE CATALOG MyHive"},
	{"SET table.sql-dialect=default", "SET 'table.sql-dialect' = 'default'"},
	{"INSERT OVERWRITE TABLE t PARTITION (year = 2024, month) SELECT * FROM a JOIN b WHERE x != 1 AND y == \"a\\tb\" AND z LIKE '\\_'",
		"INSERT OVERWRITE t PARTITION (`year` = 2024) SELECT * FROM a CROSS JOIN b WHERE x <> 1 AND y = 'a\tb' AND z LIKE '\\_'"},
	{"EXPLAIN INSERT INTO TABLE t SELECT SUM(a) s, NVL(CAST(b AS DOUBLE) / 2, 0) h FROM u",
		"EXPLAIN INSERT INTO t SELECT `sum`(a * CAST(1 AS BIGINT)) s, COALESCE(TRY_CAST(b AS DOUBLE) / 2, 0) h FROM u"},
}

func TestHiveStatementsMeanThese(t *testing.T) {
	for _, pair := range hiveMeanings {
		got, err := parseHive(pair[0])
		want, diagnostics := parse(pair[1])
		if err != nil || diagnostics != nil {
			t.Errorf("%s: %v, %v", pair[0], err, diagnostics)
		} else if ast.SQL(got) != ast.SQL(want[0]) {
			t.Errorf("%s\ngives %s\nwant  %s", pair[0], ast.SQL(got), ast.SQL(want[0]))
		}
	}
}

func TestHiveRefusesWhatMayMeanSomethingElse(t *testing.T) {
	for marked, code := range map[string]source.Code{
		"SELECT ▶a / 2 FROM t":                                                 source.CodeUnsupported,
		"SELECT ▶a % b FROM t":                                                 source.CodeUnsupported,
		"SELECT ▶a[0] FROM t":                                                  source.CodeUnsupported,
		"SELECT ▶AVG(a) FROM t":                                                source.CodeUnsupported,
		"SELECT ▶CAST(a AS STRING) FROM t":                                     source.CodeUnsupported,
		"SELECT 1 FROM t WHERE ▶split(a, '.') IS NULL":                         source.CodeUnsupported,
		"SELECT CAST('2024-03-01' AS DATE), ▶CAST(a AS DATE)":                  source.CodeUnsupported,
		"CREATE TABLE t (a ▶VARCHAR)":                                          "bad-type",
		"CREATE TABLE t (a ▶CHAR(256))":                                        "bad-type",
		"CREATE TABLE t (a ▶NUMERIC)":                                          "syntax",
		"CREATE TABLE t (a INT, PRIMARY KEY (a)▶)":                             "syntax",
		"CREATE TABLE t (a INT) ROW FORMAT DELIMITED LINES TERMINATED BY ▶'|'": "syntax",
		"SELECT ▶1L":                                                           source.CodeUnsupported,
		"SELECT a FROM t ▶LATERAL VIEW explode(b) x":                           source.CodeUnsupported,
		"SELECT a FROM t SORT ▶BY a":                                           source.CodeUnsupported,
		"▶FROM t INSERT INTO u SELECT a":                                       source.CodeUnsupported,
		"▶LOAD DATA INPATH '/x' INTO TABLE t":                                  source.CodeUnsupported,
		"▶DESCRIBE FORMATTED t":                                                source.CodeUnsupported,
		"CREATE TABLE t (a INT) ▶CLUSTERED BY (a)":                             source.CodeUnsupported,
		"CREATE TABLE t (a INT) ▶WITH ('a' = 'b')":                             "syntax",
		"CREATE TABLE t (a ▶TIME)":                                             "syntax",
		"CREATE TABLE t (a INT) PARTITIONED BY (a▶)":                           "syntax",
		"CREATE TABLE t (a INT) STORED AS ▶SPREADSHEET":                        "syntax",
	} {
		_, err := parseHive(strings.Replace(marked, "▶", "", 1))
		if found := source.DiagnosticsOf(err); found == nil || found[0].Code != code || int(found[0].Span.Start) != strings.Index(marked, "▶") {
			t.Errorf("%s: %v", marked, err)
		}
	}
}

func FuzzHive(f *testing.F) {
	for _, pair := range hiveMeanings {
		f.Add(pair[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if statement, err := parseHive(strings.ToValidUTF8(text, "?")); err == nil && statement != nil && ast.SQL(statement) == "" {
			t.Errorf("%q prints as nothing", text)
		}
	})
}
