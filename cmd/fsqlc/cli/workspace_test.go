package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

const (
	openLake   = "CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = 'file:///data/lake'); USE CATALOG lake;\n"
	lakeOrders = "CREATE TABLE IF NOT EXISTS orders (id BIGINT, amount INT, PRIMARY KEY (id) NOT ENFORCED);\n"
)

func (o outcome) lacks(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(o.stdout+o.stderr, text) {
		t.Errorf("%q is in:\n%s%s", text, o.stdout, o.stderr)
	}
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestScriptsSeeWhatOthersCreateInALastingCatalog(t *testing.T) {
	inRepository(t, map[string]string{
		"a/report.sql": "CREATE CATALOG other_name WITH ('type' = 'paimon', 'warehouse' = '/data/lake/');\n" +
			"CREATE TABLE shown WITH ('connector' = 'print') AS SELECT id, doubled FROM other_name.`default`.doubled;",
		"b/view.sql":     openLake + "CREATE VIEW doubled AS SELECT id, amount * 2 AS doubled FROM orders;",
		"c/tables.sql":   openLake + lakeOrders + "CREATE TEMPORARY TABLE private (n INT) WITH ('connector' = 'datagen');",
		"d/alter.sql":    openLake + "ALTER TABLE orders ADD note STRING;",
		"e/altered.sql":  openLake + "SELECT note FROM orders;",
		"f/misspelt.sql": openLake + "SELECT amont FROM orders;",
		"f/private.sql":  openLake + "SELECT n FROM private;",
		"f/apart.sql":    strings.Replace(openLake, "data/lake", "data/pond", 1) + "SELECT id FROM orders;",
		"f/dropped.sql":  openLake + "DROP TABLE orders; SELECT id FROM orders;",
	})
	call(t, "", "check", "a", "e").expect(t, 0, "", "planned 2 of 2 jobs")
	call(t, "", "compile", "a/report.sql").expect(t, 0, `"path": "/data/lake/default.db/orders"`, "")
	call(t, "", "check", "f/misspelt.sql").expect(t, 1, "did you mean `amount`?", "")
	for _, script := range []string{"f/private.sql", "f/apart.sql", "f/dropped.sql"} {
		call(t, "", "check", script).expect(t, 3, "since no script creates it", "planned 0 of 1 job")
	}
}

func TestTwoDefinitionsOfOneTableConflict(t *testing.T) {
	reader := openLake + "SELECT id FROM orders;"
	for other, difference := range map[string]string{
		strings.Replace(lakeOrders, "INT,", "INT COMMENT 'x',", 1):                       "",
		strings.Replace(lakeOrders, "amount INT", "amount DOUBLE", 1):                    "`amount` is DOUBLE here, and INT there",
		strings.Replace(lakeOrders, "amount", "total", 1):                                "only this one has the column `total`",
		strings.Replace(lakeOrders, "KEY (id)", "KEY (id, amount)", 1):                   "`amount` is INT NOT NULL here",
		strings.Replace(lakeOrders, ");", ") WITH ('changelog-producer' = 'input');", 1): "the option 'changelog-producer' differs",
		"CREATE VIEW orders AS SELECT 1 AS id;":                                          "one is a table, and the other a view",
	} {
		inRepository(t, map[string]string{"a.sql": openLake + lakeOrders, "b.sql": openLake + other, "c.sql": reader})
		if difference == "" {
			call(t, "", "check").lacks(t, "conflicting-definition")
			continue
		}
		call(t, "", "check").expect(t, 3, difference, "planned 0 of 1 job")
		call(t, "", "check", "b.sql").expect(t, 0, "a.sql:2:1: note[conflicting-definition]", "1 warning")
		call(t, "", "compile", "c.sql").expect(t, 1, "", "`orders` is not checked, since")
	}
}

func TestAnOptionThatNoPlanDependsOnKeepsNoJobFromBeingPlanned(t *testing.T) {
	bucketed := openLake + strings.Replace(lakeOrders, ");", ") WITH ('bucket' = '4');", 1)
	inRepository(t, map[string]string{"a/t.sql": bucketed, "b/t.sql": openLake + lakeOrders, "c.sql": openLake + "INSERT INTO orders VALUES (1, 2);"})
	call(t, "", "check").expect(t, 0, "the option 'bucket' differs", "planned 1 of 1 job")
	call(t, "", "compile", "c.sql").lacks(t, "bucket")
	putFile(t, "a/compose.yaml", "")
	putFile(t, "b/docker-compose.yml", "")
	call(t, "", "check").lacks(t, "conflicting-definition")
}

func TestAJobOverATableThatIsNotKnownHasNoErrorsForThat(t *testing.T) {
	call(t, openLake+"INSERT INTO elsewhere VALUES (1, NULL); INSERT INTO elsewhere SELECT NULL;", "check", "-").expect(t, 3, "", "0 errors")
}

func TestSharedAndInitScriptsMakeOneSession(t *testing.T) {
	files := map[string]string{
		"one/tables.sql": endlessEvents, "one/job.sql": "SELECT n FROM events;",
		"two/tables.sql": strings.Replace(endlessEvents, "n INT", "m INT", 1), "two/job.sql": "SELECT m FROM events;",
		"lake/init.sql": openLake + lakeOrders + "SET 'execution.runtime-mode' = 'batch';", "lake/job.sql": "SELECT id FROM orders ORDER BY amount;",
	}
	inRepository(t, files)
	call(t, "", "check").expect(t, 1, "error[unknown-table]", "planned 0 of 3 jobs")
	putFile(t, "fsqlc.yaml", "shared: ['**/tables.sql']\ninit: {lake/init.sql: lake}")
	call(t, "", "check").expect(t, 0, "", "planned 3 of 3 jobs")
	call(t, "", "explain", "lake/job.sql").expect(t, 0, "Sort(", "")
}

func TestAnyScriptIsACatalog(t *testing.T) {
	inRepository(t, map[string]string{
		"fsqlc.yaml":                "catalogs: ['ddl/**/*.tmpl']",
		"ddl/deep/er/load.sql.tmpl": endlessEvents + "SET 'table.exec.state.ttl' = '1 h';\nSELECT broken FROM;\nINSERT INTO nowhere SELECT 1;",
		"job.sql":                   growingCount,
		"own.sql":                   strings.Replace(endlessEvents, "n INT", "m INT", 1) + "SELECT m FROM events;",
	})
	call(t, "", "check").expect(t, 0, "job.sql:1:44: warning[unbounded-state]", "planned 2 of 2 jobs")
}

func TestAJinjaTemplateIsNamedAsOne(t *testing.T) {
	for _, text := range []string{"{{ config(materialized='table') }}\nSELECT 1", "{% set a = 1 %}", "SELECT * FROM {{ ref('a') }}"} {
		call(t, text, "check", "-").expect(t, 3, "Jinja template", "")
	}
	call(t, "SELECT '{{a}}' -- {% b %}", "check", "-").expect(t, 0, "", "planned 1 of 1 job")
}

func TestAManagedPlatformsTablesNeedNoConnector(t *testing.T) {
	inRepository(t, map[string]string{
		"fsqlc.yaml": "settings: {fsqlc.platform: confluent}",
		"tables.sql": "CREATE TABLE clicks (page STRING); CREATE TABLE pages (page STRING); CREATE TABLE counts (page STRING, n BIGINT);",
		"star.sql":   "INSERT INTO pages SELECT * FROM clicks;",
		"window.sql": "INSERT INTO counts SELECT page, COUNT(*) FROM TUMBLE(TABLE clicks, DESCRIPTOR($rowtime), INTERVAL '1' MINUTE)\n" +
			"GROUP BY page, window_start, window_end;",
		"updates.sql": "INSERT INTO counts SELECT page, COUNT(*) FROM clicks GROUP BY page;",
	})
	call(t, "", "check", "star.sql", "window.sql").expect(t, 0, "", "planned 2 of 2 jobs")
	call(t, "", "check", "updates.sql").expect(t, 1, "error[", "")
}

func TestCheckAgainstACommitReportsOnlyNewFindings(t *testing.T) {
	git := newRepository(t)
	putFile(t, "old/grows.sql", "CREATE TEMPORARY "+endlessEvents[len("CREATE "):]+growingCount)
	git("add", ".")
	git("commit", "-m", "second")
	call(t, "", "check", "--strict", "old").expect(t, 1, "unbounded-state", "")

	git("mv", "old/grows.sql", "old/moved.sql")
	putFile(t, "old/moved.sql", "-- a comment\n"+textOf(t, "old/moved.sql"))
	call(t, "", "check", "--strict", "--against", "HEAD", "old").expect(t, 0, "", "left out 2 findings")

	putFile(t, "old/moved.sql", textOf(t, "old/moved.sql")+growingCount)
	putFile(t, "new/wrong.sql", "SELECT nothing;")
	call(t, "", "check", "--strict", "--against", "HEAD", "old").expect(t, 1, "old/moved.sql:4:44", "1 warning")
	call(t, "", "check", "--against", "HEAD", "new").expect(t, 1, "unknown-column", "")
}

func TestSARIFHasFingerprintsAndRelatedLocations(t *testing.T) {
	type result struct {
		PartialFingerprints map[string]string
		RelatedLocations    []struct {
			PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
		}
	}
	only := func(lead string) result {
		inRepository(t, map[string]string{"a.sql": openLake + lakeOrders, "b.sql": lead + openLake + strings.Replace(lakeOrders, "amount", "total", 1)})
		var log struct{ Runs []struct{ Results []result } }
		if err := json.Unmarshal([]byte(call(t, "", "check", "--format", "sarif").stdout), &log); err != nil || len(log.Runs[0].Results) != 1 {
			t.Fatal(log, err)
		}
		return log.Runs[0].Results[0]
	}
	before, after := only(""), only("\n\n")
	if mark := before.PartialFingerprints["fsqlc/v1"]; mark == "" || mark != after.PartialFingerprints["fsqlc/v1"] {
		t.Errorf("the fingerprint was %v, and is %v", before, after)
	}
	if len(after.RelatedLocations) != 1 || after.RelatedLocations[0].PhysicalLocation.ArtifactLocation.URI != "a.sql" {
		t.Errorf("got the related locations %v", after.RelatedLocations)
	}
}

func TestCompileTakesAFolder(t *testing.T) {
	inRepository(t, map[string]string{
		"jobs/tables.sql": openLake + lakeOrders, "jobs/query.sql": "SELECT 1;",
		"jobs/deep/fill.sql": openLake + "INSERT INTO orders VALUES (1, 2);",
	})
	call(t, "", "compile", "jobs").expect(t, 2, "", "-o must name the folder")
	call(t, "", "compile", "jobs", "-o", "plans", "--check").expect(t, 1, "", "stale-plan")
	call(t, "", "compile", "jobs", "-o", "plans").expect(t, 0, "", "")
	call(t, "", "compile", "jobs/deep/fill.sql", "-o", "plans/deep/fill.json", "--check").expect(t, 0, "", "")

	putFile(t, "jobs/a.sql", "INSERT INTO nowhere VALUES (1);")
	putFile(t, "jobs/b.sql", printNumbers)
	call(t, "", "compile", "jobs", "-o", "plans").expect(t, 1, "", "jobs/a.sql:1:13: error[unknown-table]")
	call(t, "", "run", "plans/b.json").expect(t, 0, "+I[1]", "")
}

func TestWhatIsSaidOfSQLFromOtherPlatformsIsTrue(t *testing.T) {
	call(t, "SELECT * FROM TABLE(to_change(orders))", "check", "-").expect(t, 1, "unknown-function", "1 error")
	call(t, "SELECT t.a.b FROM (VALUES (ARRAY[1])) AS t(a)", "check", "-").expect(t, 1, "which has no fields", "")
	call(t, `CREATE TABLE t (n INT) WITH ('properties.sasl.jaas.config' = 'a.Login required password="${env:SECRET}";')`, "check", "-").
		expect(t, 0, "", "0 warnings")
}

func TestALongChainOfViews(t *testing.T) {
	var script strings.Builder
	script.WriteString("CREATE TABLE v0 (n INT) WITH ('connector' = 'datagen');")
	for i := range 600 {
		fmt.Fprintf(&script, "CREATE VIEW v%d AS SELECT n FROM v%d;", i+1, i)
	}
	call(t, script.String()+"SELECT n FROM v600;", "check", "-").expect(t, 0, "", "planned 1 of 1 job")
	// What was kept of a view must not outlast its table.
	call(t, script.String()+"DROP TABLE v0; CREATE VIEW late AS SELECT n FROM v600;", "check", "-").expect(t, 1, "cannot be read", "")
}

func TestCompileFindsThePlansOfNoScript(t *testing.T) {
	inRepository(t, map[string]string{
		"jobs/a.sql": printNumbers + "INSERT INTO numbers VALUES (2);", "jobs/b.sql": printNumbers, "plans/notes.json": "{}",
	})
	call(t, "", "compile", "jobs", "-o", "plans").expect(t, 0, "", "")
	call(t, "", "compile", "jobs", "-o", "plans", "--check").expect(t, 0, "", "")
	putFile(t, "jobs/a.sql", "INSERT INTO nowhere VALUES (1);")
	call(t, "", "compile", "jobs", "-o", "plans", "--check").lacks(t, "stale-plan")
	putFile(t, "jobs/a.sql", printNumbers)
	call(t, "", "compile", "jobs", "-o", "plans").expect(t, 0, "", "a-2.json:1:1: warning[stale-plan]")
	call(t, "", "compile", "jobs", "-o", "plans", "--check").expect(t, 1, "", "a-1.json:1:1: error[stale-plan]: no script under jobs has this plan")

	putFile(t, "jobs/b.sql", printNumbers+"INSERT INTO numbers VALUES (2);")
	putFile(t, "jobs/b-2.sql", printNumbers)
	call(t, "", "compile", "jobs", "-o", "plans").expect(t, 1, "", "would be the plan of both this script and")
}

func TestWhatIsSaidOfOldAndOwnConnectorsIsTrue(t *testing.T) {
	for options, want := range map[string]string{
		"'connector.type' = 'kafka'":      "error[removed-option]: cannot read `t`: the 'kafka' connector for Flink 1.20 no longer takes",
		"'connector.type' = 'filesystem'": "warning[not-checked]",
		"'connector' = 'mykafka'":         "warning[not-checked]",
		"'connector' = 'jdbcx'":           "warning[not-checked]",
		"'connector' = 'kafkaa'":          "did you mean 'kafka'",
	} {
		if said := call(t, "CREATE TABLE t (n INT) WITH ("+options+"); SELECT * FROM t;", "check", "-", "--flink", "1.20"); !strings.Contains(said.stdout, want) {
			t.Errorf("%s gives:\n%s", options, said.stdout)
		}
	}
	call(t, "SET 'table.sql-dialect' = 'hive'; CREATE TABLE t (n INT) TBLPROPERTIES ('a' = 'b');", "check", "-", "--flink", "1.20").expect(t, 0, "", "0 errors")
}

func TestWhatHiveProtobufAndORCRefuse(t *testing.T) {
	const files = "WITH ('connector' = 'filesystem', 'path' = '/data', 'format' = "
	call(t, "CREATE TABLE t (n INT) "+files+"'protobuf', 'protobuf.message-class-name' = 'a.B'); SELECT * FROM t;", "check", "-").
		expect(t, 1, "'protobuf' is a format of messages", "")
	call(t, "CREATE TABLE t (times ARRAY<TIME>) "+files+"'orc'); INSERT INTO t SELECT * FROM t;", "check", "-").
		expect(t, 1, "the 'orc' format cannot write `times`", "1 error")
	for include, status := range map[string]int{"all": 1, "latest": 0} {
		call(t, `CREATE CATALOG h WITH ('type' = 'hive'); USE CATALOG h;
CREATE TABLE names (n INT) WITH ('connector' = 'hive', 'streaming-source.enable' = 'true', 'streaming-source.partition.include' = '`+include+`');
CREATE TEMPORARY TABLE events (n INT, p AS PROCTIME()) WITH ('connector' = 'datagen');
SELECT * FROM events JOIN names FOR SYSTEM_TIME AS OF p ON events.n = names.n;`, "check", "-").expect(t, status, "", "")
	}
}

func TestFindingsOverALakehouseNameTheTrueCause(t *testing.T) {
	call(t, openLake+lakeOrders+"SELECT * FROM orders LIMIT 3;", "check", "-").lacks(t, "in files")
	said := call(t, openLake+`CREATE TABLE totals (id BIGINT, n BIGINT, PRIMARY KEY (id) NOT ENFORCED);
CREATE TEMPORARY TABLE events (id INT, day_ INT) WITH ('connector' = 'datagen');
INSERT INTO totals SELECT id, COUNT(*) FROM events GROUP BY id, day_;`, "check", "-")
	said.expect(t, 0, "`day_`, of the key of the changes, is not selected", "")
}

func TestAKeyThatThePlannerNamedIsSpelledInSQL(t *testing.T) {
	const table = "CREATE TABLE t (bid ROW<item INT>, name STRING, p AS PROCTIME()) WITH ('connector' = 'datagen');"
	call(t, table+"SELECT COUNT(*) FROM t GROUP BY UPPER(name);", "check", "-").expect(t, 0, "the key is `UPPER(name)`", "")
	call(t, table+"SELECT name FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY bid.item ORDER BY p) AS n FROM t) WHERE n = 1;", "check", "-").
		expect(t, 0, "the key is `bid.item`", "")
}
