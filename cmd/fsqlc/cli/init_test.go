package cli

import (
	"strings"
	"testing"
)

func TestInitMakesARepositoryPassAsItIs(t *testing.T) {
	inRepository(t, map[string]string{
		"pom.xml":                   "<artifactId>flink-streaming-java</artifactId>\n<version>2.2.0</version>",
		".env":                      "LEAST=3\nDB_PASSWORD=hunter2\n",
		"mysql/schema.sql":          "CREATE TABLE users (id INT AUTO_INCREMENT, name TEXT) ENGINE=InnoDB;",
		"mysql/rows.sql":            "INSERT INTO users VALUES (1, 'a');",
		"dbt/model.sql":             "SELECT * FROM {{ ref('users') }}",
		"target/classes/copy.sql":   "SELECT PROCTIME() FROM nowhere;",
		"stream/tables.sql":         endlessEvents,
		"stream/job.sql":            "SELECT n FROM events WHERE n > ${LEAST} LIMIT ${MOST};",
		"stream/later.sql.template": "SELECT name, PROCTIME() FROM events;",
		"lake/init.sql":             openLake + lakeOrders,
		"lake/job.sql":              "CREATE TABLE copied (id BIGINT, amount INT, PRIMARY KEY (id) NOT ENFORCED); INSERT INTO copied SELECT * FROM orders;",
	})
	said := call(t, "", "init", "--workflow")
	for _, choice := range []string{"flink: 2.2, from pom.xml", "such as mysql/rows.sql", "Jinja", "variables: LEAST", "stand-ins: MOST", "init: lake/init.sql"} {
		said.expect(t, 0, choice, "Wrote fsqlc.yaml")
	}
	call(t, "", "check").expect(t, 0, "", "planned 3 of 3 jobs in 5 scripts")
	if written := textOf(t, "fsqlc.yaml") + textOf(t, ".github/workflows/flink-sql.yml"); strings.Contains(written, "hunter2") ||
		!strings.Contains(written, "uses: fsqlc/fsqlc@") {
		t.Errorf("init wrote:\n%s", written)
	}
	// A stand-in is for check alone.
	call(t, "", "compile", "stream/job.sql").expect(t, 1, "", "MOST")
	call(t, "", "init").expect(t, 1, "", "--force replaces it")
}

func TestInitKnowsAManagedPlatform(t *testing.T) {
	inRepository(t, map[string]string{
		"tables.sql": "CREATE TABLE clicks (page STRING) WITH ('changelog.mode' = 'append');", "job.sql": "SELECT $rowtime, page FROM clicks;",
	})
	call(t, "", "init").expect(t, 0, "platform: Confluent", "")
	call(t, "", "check").expect(t, 0, "", "planned 1 of 1 job")
	putFile(t, "job.sql", "INSERT INTO clicks SELECT page FROM clicks;")
	call(t, "", "check").lacks(t, "no-checkpoints")
	putFile(t, "job.sql", "SET 'client.statement-name' = 'pages'; SET 'sql.state-ttl' = '1 d'; SELECT page, COUNT(*) FROM clicks GROUP BY page;")
	call(t, "", "check", "--strict").expect(t, 0, "", "0 warnings")
}

func TestInitNeedsFlinkSQL(t *testing.T) {
	inRepository(t, map[string]string{"schema.sql": "CREATE TABLE a (id SERIAL PRIMARY KEY);"})
	call(t, "", "init").expect(t, 1, "", "no Flink SQL was found in .: excluded: 1 file in other dialects")
}

func TestInitReadsTheCommandsThatRunTheScripts(t *testing.T) {
	inRepository(t, map[string]string{
		"Makefile":       "run:\n\tdocker run flink:1.20.1 sql-client.sh embedded -i /opt/sql/batch.sql \\\n\t  -f /opt/sql/sorted.sql\n",
		"sql/batch.sql":  "SET 'execution.runtime-mode' = 'batch';",
		"sql/sorted.sql": "SELECT n FROM (VALUES (2), (1)) AS t(n) ORDER BY n;",
		"sql/topic.sql":  strings.Replace(readerOf("id INT"+asJSON), "9092", "KAFKA_PORT", 1),
		"sql/trino.sql":  "SELECT approx_distinct(id) FROM received;",
	})
	said := call(t, "", "init")
	for _, choice := range []string{"flink: 1.20, from Makefile", "init: sql/batch.sql", "markers: KAFKA_PORT", "such as sql/trino.sql"} {
		said.expect(t, 0, choice, "")
	}
	call(t, "", "check").expect(t, 0, "", "planned 2 of 2 jobs")
}

func TestInitNotesTablesThatAreDefinedElsewhere(t *testing.T) {
	const job = "INSERT INTO a SELECT PROCTIME() FROM b;"
	inRepository(t, map[string]string{"1.sql": job, "2.sql": job, "3.sql": job, "4.sql": endlessEvents + "SELECT n FROM events;"})
	call(t, "", "init").expect(t, 0, "platform: external, since 3 of 4", "")
	call(t, "", "check").expect(t, 3, "not-checked", "planned 1 of 4 jobs in 4 scripts: 0 errors")
}

func TestFunctionsComeFromAJarOrItsSource(t *testing.T) {
	const testdata = "../../../internal/tool/udfjar/testdata/"
	inRepository(t, map[string]string{
		"udfs/Functions.java": textOf(t, testdata+"Functions.java"), "udfs.jar": textOf(t, testdata+"functions.jar"),
		"job.sql": endlessEvents + "CREATE FUNCTION words AS 'example.Functions$Words'; CREATE FUNCTION joined AS 'example.Functions$Joined';\n" +
			"SELECT joined('-', word, n, size) FROM events, LATERAL TABLE(words(name));",
		"named.sql": endlessEvents + "SELECT hide(name), hide(2, n) + 1 FROM events;",
	})
	call(t, "", "catalog", "import", "udfs.jar", "-o", "functions.json").expect(t, 0, "", "Left out example.Functions$Unhinted")
	call(t, "", "check", "job.sql").expect(t, 3, "", "planned 0 of 1 job")
	call(t, "", "check", "job.sql", "--catalog", "functions.json").expect(t, 0, "", "planned 1 of 1 job")

	call(t, "", "init").expect(t, 0, "functions: from 1 source file", "")
	call(t, "", "check").expect(t, 0, "", "planned 2 of 2 jobs")
	call(t, "SELECT hide(TRUE)", "check", "-").expect(t, 1, "wrong-arguments", "")
	call(t, endlessEvents+"SELECT hide(n, 2) FROM events", "check", "-").expect(t, 1, "wrong-arguments", "")
	call(t, "SELECT infer('a')", "check", "-").expect(t, 3, "not-checked", "")
}

func TestInitTriesTheVersionsWhereNoneIsSure(t *testing.T) {
	// Only Flink 1.20 reserves the word.
	const job = "SELECT model, PROCTIME() FROM (VALUES (1)) AS t(model);"
	for image, choice := range map[string]string{"1.18": "flink: 2.2, under which", "1.20": "flink: 1.20, from Dockerfile"} {
		inRepository(t, map[string]string{"Dockerfile": "FROM flink:" + image, "job.sql": job})
		call(t, "", "init").expect(t, 0, choice, "")
	}
}

func TestInitTellsDialectsByMoreThanTheNamesOfColumns(t *testing.T) {
	inRepository(t, map[string]string{
		"sql/tables.sql":  endlessEvents,
		"sql/view.sql":    "CREATE VIEW notes AS SELECT n AS `dateTime`, name AS text, n AS serial, n AS go FROM events;",
		"sql/slip.sql":    "SELEC n FROM events; SELEC 1; SELEC 2;",
		"sql/mysql.sql":   "CREATE TABLE notes (id INT, made DATETIME DEFAULT NULL);",
		"sql/cut.sql":     "/* a dump\nCREATE TABLE a (id INT) ENGINE=InnoDB;",
		"sql/unknown.sql": "ATTACH 'a.db'; PRAGMA threads = 2; SUMMARIZE rides; SELECT 1;",
	})
	call(t, "", "init").expect(t, 0, "scripts: 3 files", "")
	if want := "exclude:\n  - sql/cut.sql\n  - sql/mysql.sql\n  - sql/unknown.sql\n"; !strings.HasSuffix(textOf(t, "fsqlc.yaml"), want) {
		t.Errorf("init wrote:\n%s", textOf(t, "fsqlc.yaml"))
	}
}

func TestInitTakesTheSettingsOfTheCluster(t *testing.T) {
	const job = endlessEvents + `CREATE TABLE kept (name STRING) WITH ('connector' = 'filesystem', 'path' = '/out', 'format' = 'json');
INSERT INTO kept SELECT name FROM events;`
	for name, text := range map[string]string{
		"compose.yaml":         "services:\n  jm:\n    environment:\n      - |\n        FLINK_PROPERTIES=\n        execution.checkpointing.interval: 10 s\n",
		"conf/config.yaml":     "jobmanager: {rpc: {address: jm}}\nexecution:\n  checkpointing:\n    interval: 10 s\n",
		"conf/flink-conf.yaml": "jobmanager.rpc.address: jm\n# table.exec.state.ttl: 1 d\nexecution.checkpointing.interval: 10 s # often\n",
		"k8s/job.yaml":         "spec:\n  flinkConfiguration:\n    execution.checkpointing.interval: \"10 s\"\n",
	} {
		inRepository(t, map[string]string{name: text, "sql/job.sql": job})
		call(t, "", "check").expect(t, 0, "no-checkpoints", "")
		said := call(t, "", "init")
		said.expect(t, 0, "setting: execution.checkpointing.interval = 10 s, from "+name, "")
		said.lacks(t, "ttl")
		call(t, "", "check", "--strict").expect(t, 0, "", "0 warnings")
	}
}

func TestInitNotesCatalogsThatNoScriptCreates(t *testing.T) {
	inRepository(t, map[string]string{
		"tables.sql": "USE CATALOG stored;" + endlessEvents, "job.sql": "USE CATALOG stored; SELECT n FROM events;",
		"Main.scala": `env.registerCatalog("warehouse", hive)`, "other.sql": "SELECT PROCTIME() FROM warehouse.sales.orders;",
		"slip.sql": "USE CATALOG stroed;",
	})
	call(t, "", "init").expect(t, 0, "external catalogs: stored, warehouse,", "")
	call(t, "", "check").expect(t, 1, "there is no catalog `stroed`", "planned 1 of 2 jobs in 4 scripts: 1 error")
}

func TestInitSharesOnlyWhatAScriptNeeds(t *testing.T) {
	const job = "DROP TABLE IF EXISTS events;" + endlessEvents + "SELECT n FROM events;"
	inRepository(t, map[string]string{"a.sql": job, "b.sql": job})
	call(t, "", "init").lacks(t, "shared")
}

func TestInitFindsATableForAVariableThatNamesOne(t *testing.T) {
	inRepository(t, map[string]string{
		"other.sql": "CREATE TABLE other (x INT) WITH ('connector' = 'datagen');", "tables.sql": endlessEvents,
		"views.sql": "CREATE VIEW big AS SELECT n FROM ${SOURCE} WHERE n > 9;", "job.sql": "SELECT n FROM big;",
	})
	call(t, "", "init").expect(t, 0, "stand-ins: SOURCE", "")
	call(t, "", "check").expect(t, 0, "", "planned 1 of 1 job")
}

func TestInitFindsFunctionsThatScalaAndPythonRegister(t *testing.T) {
	inRepository(t, map[string]string{
		"Twice.java": "package shop; import org.apache.flink.table.functions.ScalarFunction;\n" +
			"public class Twice extends ScalarFunction { public Long eval(Long n) { return 2 * n; } }",
		"Main.scala": "import org.apache.flink.table.api._\nenv.createTemporarySystemFunction(\"twice\", classOf[Twice])\n" +
			"env.createTemporarySystemFunction(\"again\", new Twice)",
		"main.py": "from pyflink.table import udf\nenv.create_temporary_function('score', udf(score, result_type='INT'))",
		"a.sql":   endlessEvents + "SELECT twice(n) + again(n) FROM events;", "b.sql": endlessEvents + "SELECT score(n) FROM events;",
	})
	call(t, "", "init").expect(t, 0, "functions: from 3 source files", "")
	call(t, "", "check").expect(t, 3, "fsqlc.yaml:5:3: warning[not-checked]", "planned 1 of 2 jobs in 2 scripts: 0 errors")
}

func TestInitTriesEachVersionWhereNoFileNamesOne(t *testing.T) {
	inRepository(t, map[string]string{"job.sql": "CREATE TABLE t (qualify INT) WITH ('connector' = 'datagen'); SELECT qualify FROM t;"})
	call(t, "", "init").expect(t, 0, "flink: 1.20, under which the scripts have the fewest errors", "")
}

func TestInitFollowsACommandToTheTemplatesOfItsScripts(t *testing.T) {
	inRepository(t, map[string]string{
		"run.sh":              "sql-client.sh -i build/batch.sql -f build/sorted.sql",
		"sql/batch.sql.tmpl":  "SET 'execution.runtime-mode' = 'batch';",
		"sql/sorted.sql.tmpl": "SELECT n FROM (VALUES (2), (1)) AS t(n) ORDER BY n;",
	})
	call(t, "", "init").expect(t, 0, "init: sql/batch.sql.tmpl", "")
	call(t, "", "check").expect(t, 0, "", "planned 1 of 1 job")
}
