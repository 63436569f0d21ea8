package cli

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/rules"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// inRepository moves to a new folder that holds the given files.
func inRepository(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	files[".git/HEAD"] = ""
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

const (
	endlessEvents = "CREATE TABLE events (name STRING, n INT) WITH ('connector' = 'datagen');\n"
	growingCount  = "SELECT name, COUNT(*) FROM events GROUP BY name;\n"
)

func TestCheckExitStatuses(t *testing.T) {
	call(t, endlessEvents+"SELECT n FROM events", "check", "--strict", "-").expect(t, 0, "", "1 job in 1 script: 0 errors, 0 warnings")
	call(t, endlessEvents+growingCount, "check", "-").expect(t, 0, "<stdin>:2:44: warning[unbounded-state]", "1 warning")
	call(t, endlessEvents+growingCount, "check", "--strict", "-").expect(t, 1, "warning[unbounded-state]", "")
	call(t, endlessEvents+"SELECT nme FROM events;\n"+growingCount, "check", "-").expect(t, 1, "error[unknown-column]", "1 error, 1 warning")
	call(t, "SET 'table.sql-dialect' = 'hive'; SELECT 1 / 2", "check", "-").expect(t, 3, "error[unsupported]", "")
	call(t, "", "check", "--format", "yaml", "-").expect(t, 2, "", "github, json, junit, sarif, text")
	call(t, "", "check", t.TempDir()).expect(t, 1, "", "no script was found")
}

func TestAJobThatIsNotPlannedFailsTheCheckUnlessSilenced(t *testing.T) {
	const tables = endlessEvents + "CREATE FUNCTION f AS 'a.F';\nCREATE FUNCTION g AS 'a.G';\n" +
		"CREATE CATALOG lake WITH ('type' = 'iceberg');\nCREATE TABLE odd (n INT) WITH ('connector' = 'pulsar');\n" +
		"CREATE VIEW over_odd AS SELECT n FROM odd;\nSELECT 1;\n"
	for _, job := range []string{"SELECT f(n) FROM events", "SELECT * FROM lake.a.b", "SELECT n FROM odd", "SELECT n FROM over_odd", "SELECT f(n).x FROM events"} {
		inRepository(t, map[string]string{"a.sql": tables + job, "b.sql": tables + "-- fsqlc:ignore unplanned\n" + job})
		call(t, "", "check", "a.sql").expect(t, 3, "a.sql:8:1: warning[unplanned]", "planned 1 of 2 jobs")
		call(t, "", "check", "a.sql", "--format", "json").expect(t, 3, `"unplanned": 1`, "")
		call(t, "", "check", "a.sql", "--format", "junit").expect(t, 3, `failures="1"`, "")
		call(t, "", "check", "b.sql").expect(t, 0, "", "planned 1 of 2 jobs")
		for _, severity := range []string{"unplanned: off", "unplanned: note", "not-checked: off"} {
			inRepository(t, map[string]string{"a.sql": tables + job, "fsqlc.yaml": "severities: {" + severity + "}"})
			call(t, "", "check", "a.sql").expect(t, 0, "", "planned 1 of 2 jobs")
		}
	}
	inRepository(t, map[string]string{})
	oneAccepted := strings.Replace(tables, "'a.F';", "'a.F'; -- fsqlc:ignore not-checked", 1)
	call(t, oneAccepted+"SELECT f(n) FROM events", "check", "-").expect(t, 0, "", "")
	call(t, oneAccepted+"SELECT f(n), g(n) FROM events", "check", "-").expect(t, 3, "not planned: calls of `g`", "")
}

func TestAnExecutedPlanCountsAsAJob(t *testing.T) {
	const tables, insert = endlessEvents + "CREATE TABLE sunk (n INT) WITH ('connector' = 'blackhole');\n", "INSERT INTO sunk SELECT n FROM events;"
	inRepository(t, map[string]string{"job.sql": tables + insert, "cut.json": `{"flinkVersion": "2.2", "nodes": [`})
	call(t, "", "compile", "job.sql", "-o", "plan.json").expect(t, 0, "", "")
	call(t, "EXECUTE PLAN 'plan.json'", "check", "-").expect(t, 0, "", "planned 1 of 1 job")
	call(t, tables+"COMPILE PLAN 'new.json' FOR "+insert+"EXECUTE PLAN 'new.json'", "check", "-").expect(t, 0, "", "planned 1 of 1 job")
	for _, path := range []string{"missing.json", "cut.json", "s3://bucket/plan.json"} {
		call(t, "EXECUTE PLAN '"+path+"'", "check", "-").expect(t, 3, "its plan cannot be read", "planned 0 of 1 job")
	}
}

func TestAColumnCannotBeAddedAfterItself(t *testing.T) {
	call(t, endlessEvents+"ALTER TABLE events ADD z INT AFTER z", "check", "-").expect(t, 1, "error[unknown-column]", "")
}

func TestCheckPlansPastAFunctionWithNoSignature(t *testing.T) {
	const tables = endlessEvents + "CREATE FUNCTION f AS 'a.F'; CREATE FUNCTION g AS 'a.G';\n" +
		"CREATE TABLE log (at_time TIMESTAMP(3), n BIGINT) WITH ('connector' = 'filesystem', 'path' = 'log', 'format' = 'csv');\n" +
		"CREATE TABLE timed (line STRING, ts AS f(line), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen');\n" +
		"CREATE VIEW masked AS SELECT f(name) AS m, n FROM events;\n"
	for _, job := range []string{
		"SELECT f(name), COUNT(*) FROM events GROUP BY f(name)",
		"SELECT name, f(n) + 1 FROM events WHERE g(name) GROUP BY name",
		"SELECT m, SUM(g(f(n))) FROM masked GROUP BY m",
		"SELECT word, SUM(size) FROM events, LATERAL TABLE(f(name)) AS t(word, size) WHERE size > 1 GROUP BY word",
		"SELECT ts, COUNT(*) FROM timed GROUP BY ts",
		"CREATE TABLE c WITH ('connector' = 'print') AS SELECT DISTINCT f(n) AS v FROM events",
	} {
		call(t, tables+job, "check", "-").expect(t, 3, "warning[unbounded-state]", "planned 0 of 1 job")
	}
	call(t, tables+"INSERT INTO log SELECT f(name), COUNT(*) FROM events GROUP BY name", "check", "-").expect(t, 1, "error[", "1 error")
	call(t, tables+"INSERT INTO log SELECT f(name), n FROM events", "compile", "-").expect(t, 1, "", "error[not-checked]")
}

func TestEachScriptGetsItsNearestProjectAndASessionOfItsOwn(t *testing.T) {
	redefines := "DROP TABLE events; CREATE TABLE events (other INT) WITH ('connector' = 'datagen'); SELECT other FROM events;"
	inRepository(t, map[string]string{
		"fsqlc.yaml":       "catalogs: tables/*.sql\nvariables: {LEAST: 3}\nseverities: {unbounded-state: Error}\nexclude: [drafts]",
		"tables/main.sql":  endlessEvents,
		"a.sql":            redefines,
		"b.SQL":            "SELECT name FROM events WHERE n > ${LEAST};" + redefines,
		"count.sql":        growingCount,
		"drafts/bad.sql":   "SELEC",
		".cache/bad.sql":   "SELEC",
		"other/fsqlc.yaml": "catalogs: [../tables/main.sql]\nsettings:\n  table.exec.state.ttl: 1 d",
		"other/count.sql":  growingCount,
	})
	call(t, "", "check", ".", "count.sql", "--catalog", "./tables/main.sql").
		expect(t, 1, "count.sql:1:44: error[unbounded-state]", "5 jobs in 4 scripts: 1 error, 0 warnings")
	call(t, "", "check", "count.sql", "-D", "table.exec.state.ttl=1h").expect(t, 0, "", "0 errors")
	call(t, "", "check", "drafts/bad.sql").expect(t, 1, "error[syntax]", "")
	t.Chdir("other")
	call(t, "", "explain", "--state", "count.sql").expect(t, 0, "1 d, from 'table.exec.state.ttl'", "")
}

func TestMistakesInAProjectHaveAPosition(t *testing.T) {
	for text, want := range map[string]string{
		"catalog: [a.yaml]":                     "fsqlc.yaml:1:1: error[bad-project]: unknown key `catalog`",
		"catalogs: [gone.yaml]":                 "fsqlc.yaml:1:12: error[bad-project]: there is no file gone.yaml",
		"severities:\n  unbounded-stat: error":  "did you mean `unbounded-state`?",
		"severities:\n  single-task: loud":      "fsqlc.yaml:2:16: error[bad-project]: a severity is",
		"settings:\n  table:\n    exec: 1":      "fsqlc.yaml:3:5: error[bad-project]: a single value",
		"settings: {table.exec.state.ttl: day}": "is not a duration",
		"settings: [":                           "not valid YAML",
	} {
		inRepository(t, map[string]string{"fsqlc.yaml": text, "a.sql": "SELECT 1"})
		call(t, "", "check", ".").expect(t, 1, want, "skipped 1 script")
	}
}

func TestACauseInACatalogIsReportedOnce(t *testing.T) {
	inRepository(t, map[string]string{
		"fsqlc.yaml": "catalogs: [c.yaml]",
		"c.yaml": "tables:\n  t:\n    columns: {n: INT}\n    options: {connector: datagen, rows-per-secnd: 1}\n" +
			"  u:\n    columns: {n: INT}\n    options: {connector: datagen}\n" +
			"views:\n  loud: SELECT n, COUNT(*) AS c FROM u GROUP BY n\n" +
			"  quiet: SELECT n, SUM(n) AS c FROM u GROUP BY n # fsqlc:ignore unbounded-state\n",
		"a.sql": "SELECT * FROM t; SELECT * FROM loud;", "b.sql": "SELECT * FROM t; SELECT * FROM loud; SELECT * FROM quiet;",
		"c.sql": "-- fsqlc:ignore unbounded-state\nSELECT * FROM loud;",
	})
	call(t, "", "check", ".").expect(t, 1, "c.yaml:9:", "1 error, 1 warning")
	call(t, "", "check", "c.sql", "--strict").expect(t, 0, "", "0 warnings")
	call(t, "", "check", ".", "--format", "junit").expect(t, 1, `tests="4" failures="2"`, "")
}

func TestEveryFormatHidesSecretsAndKeepsNamesText(t *testing.T) {
	const name = "a\n::error::100% <b>&[x](y){0}"
	inRepository(t, map[string]string{
		"fsqlc.yaml": "variables:\n  DB_PASSWORD: hunter2\n",
		"odd, job.sql": "CREATE TABLE t (n INT) WITH ('connector' = 'kafka', 'topic' = 't', 'format' = 'json',\n" +
			"'properties.bootstrap.servers' = 'kafka:9092', 'properties.group.id' = 'g', 'properties.ssl.key.password' = 'hunter3');\n" +
			"SET '" + name + "' = '1';\nSELECT ${DB_PASSWORD} FROM t;\n" +
			"CREATE TABLE u (n INT) WITH ('password' 'hunter4');",
	})
	for _, format := range []string{"text", "json", "sarif", "github", "junit"} {
		got := call(t, "", "check", ".", "--strict", "--format", format)
		if got.expect(t, 1, "literal-secret", "2 errors, 3 warnings"); strings.Contains(got.stdout, "hunter") {
			t.Errorf("%s shows a secret:\n%s", format, got.stdout)
		}
		switch format {
		case "json":
			var report struct{ Findings []struct{ Message string } }
			if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || !strings.Contains(report.Findings[2].Message, name) {
				t.Errorf("%v:\n%s", err, got.stdout)
			}
		case "sarif":
			if rules := strings.Count(got.stdout, `"id":`); strings.Count(got.stdout, `"fullDescription"`) != rules || strings.Count(got.stdout, `"help"`) != rules {
				t.Errorf("GitHub needs a description and help for each rule:\n%s", got.stdout)
			}
			got.expect(t, 1, `"uri": "odd,%20job.sql"`, "")
			got.expect(t, 1, `\\[x\\](y){{0}}`, "")
		case "github":
			if got.expect(t, 1, "::warning file=odd%2C job.sql,line=", ""); strings.Count(got.stdout, "\n") != 5 {
				t.Errorf("five findings are not five lines:\n%s", got.stdout)
			}
		case "junit":
			var report struct {
				Failures []string `xml:"testsuite>testcase>failure"`
			}
			if err := xml.Unmarshal([]byte(got.stdout), &report); err != nil || !strings.Contains(report.Failures[1], name) {
				t.Errorf("%v:\n%s", err, got.stdout)
			}
		}
	}
}

func TestAPanicOnOneScriptHidesNoOtherFinding(t *testing.T) {
	inRepository(t, map[string]string{"a.sql": "SELECT 1 AS boom", "b.sql": endlessEvents + growingCount})
	broken := rule.Rule{Name: "broken", Pass: func(_ *rule.Context, roots []relplan.Node) ([]relplan.Node, error) {
		if roots[0].Inputs()[0].Schema().Index("boom") >= 0 {
			panic("oops")
		}
		return roots, nil
	}}
	config := fsqlc.Config{Rules: append(rule.Program{{Name: "first", Rules: []rule.Rule{broken}}}, rules.Default()...)}
	var stdout, stderr strings.Builder
	got := outcome{Run(t.Context(), config, []string{"check", "."}, nil, &stdout, &stderr), stdout.String(), stderr.String()}
	got.expect(t, 70, "a.sql:1:1: error[internal-error]", "")
	got.expect(t, 70, "b.sql:2:44: warning[unbounded-state]", "")
}

// A change to what plans hold makes the example's stale. Its README has the command that rewrites them.
func TestTheExampleRepositoryIsHealthy(t *testing.T) {
	t.Chdir("../../../examples/repository")
	call(t, "", "check", "--strict", ".").expect(t, 0, "", "3 jobs in 3 scripts: 0 errors, 0 warnings")
	call(t, "", "test", "jobs").expect(t, 0, "2 passed", "")
	for _, job := range []string{"revenue", "unpaid_orders", "customer_totals"} {
		call(t, "", "compile", "jobs/"+job+".sql", "-o", "plans/"+job+".json", "--check").expect(t, 0, "", "")
	}
}

func TestCompletion(t *testing.T) {
	call(t, "", "__complete", "explain", "").expect(t, 0, "sql\njson\n:8", "")
	call(t, "", "__complete", "check", "--format", "").expect(t, 0, "sarif\n", "")
	call(t, "", "__complete", "run", "-D", "table.exec.state.").expect(t, 0, "table.exec.state.ttl=\n", "")
	call(t, "", "completion", "bash").expect(t, 0, "__start_fsqlc", "")
}
