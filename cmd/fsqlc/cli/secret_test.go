package cli

import (
	"strings"
	"testing"
)

const describesAPin = "connectors:\n  ledger:\n    source: {changelog: insert}\n    sink: {changelog: insert}\n    secret: [pin]\n"

func showsNoSecret(t *testing.T, got outcome) outcome {
	t.Helper()
	if strings.Contains(got.stdout+got.stderr, "hunter") {
		t.Errorf("a secret shows:\n%s%s", got.stdout, got.stderr)
	}
	return got
}

func TestAnOptionThatOnlyItsSpecCallsSecretShowsNowhere(t *testing.T) {
	const table = "CREATE TABLE t (n INT) WITH ('connector' = 'ledger', 'pin' = 'hunter2');\n"
	inRepository(t, map[string]string{
		"fsqlc.yaml": "catalogs: [tables.yaml, ledger.yaml]", "ledger.yaml": describesAPin,
		"tables.yaml": "tables:\n  u:\n    columns: {n: INT}\n    options: {connector: ledger, pin: hunter3}\n",
		"t.sql":       table, "show.sql": table + "SHOW CREATE TABLE t;",
		"job.sql": table + "INSERT INTO t SELECT n FROM u /*+ OPTIONS('pin' = 'hunter4') */;",
	})
	showsNoSecret(t, call(t, "", "check", "job.sql")).expect(t, 0, "'pin' holds a secret", "3 warnings")
	showsNoSecret(t, call(t, "", "run", "show.sql")).expect(t, 0, "'pin' = '******'", "")
	showsNoSecret(t, call(t, "", "explain", "job.sql")).expect(t, 0, "pin=******", "")
	showsNoSecret(t, call(t, "", "compile", "job.sql")).expect(t, 0, "${T_PIN}", "")
	showsNoSecret(t, call(t, "", "catalog", "export", "--catalog", "ledger.yaml", "t.sql")).expect(t, 0, "${T_PIN}", "")
}

func TestASecretVariableStaysOutOfThePlanWhereverItLands(t *testing.T) {
	const job = endlessEvents + "CREATE TABLE t (n INT) WITH ('connector' = 'ledger', 'url' = 'https://host/${API_TOKEN}/send',\n" +
		"'password' = '${API_TOKEN}');\nSET 'pipeline.global-job-parameters' = 'a:${API_TOKEN}';\n"
	inRepository(t, map[string]string{
		"fsqlc.yaml": "catalogs: [ledger.yaml]", "ledger.yaml": describesAPin,
		"job.sql": job + "INSERT INTO t SELECT n FROM events", "show.sql": job + "SET; SHOW CREATE TABLE t",
		"literal.sql":  job + "INSERT INTO t SELECT n FROM events WHERE name = '${API_TOKEN}'",
		"named.sql":    job + "SET 'pipeline.name' = 'job ${API_TOKEN}'; INSERT INTO t SELECT n FROM events",
		"recorded.sql": job + "SET 'table.exec.uid.format' = '<id>_${API_TOKEN}'; SET 'state.odd' = '${API_TOKEN}'; INSERT INTO t SELECT n FROM events",
		"view.yaml":    "views: {v: \"SELECT '${API_TOKEN}'\"}",
	})
	with := func(args ...string) outcome {
		return showsNoSecret(t, call(t, "", append(args, "--var", "API_TOKEN=hunter2")...))
	}
	with("compile", "job.sql").expect(t, 0, "https://host/${API_TOKEN}/send", "API_TOKEN, T_PASSWORD")
	with("run", "show.sql").expect(t, 0, "a:******", "")
	with("graph", "named.sql").expect(t, 1, "", "error[exposed-secret]")
	with("compile", "recorded.sql").expect(t, 0, "fsqlc.setting.state.odd", "")
	with("manifest", "recorded.sql").expect(t, 0, "fsqlc.setting.state.odd", "")
	with("diff", "recorded.sql", "job.sql").expect(t, 1, "- SET 'state.odd' = '******'", "")
	with("compile", "literal.sql").expect(t, 1, "", "literal.sql:5:50: error[exposed-secret]")
	with("compile", "job.sql", "--catalog", "view.yaml").expect(t, 1, "", "error[exposed-secret]")
}

func TestASyntaxErrorShowsNoSecret(t *testing.T) {
	for _, options := range []string{
		"'password='hunter2'", "'password'='ab'hunter2'", "'password'=hunter2'", "'user'='u,'password'='hunter2'", "'password'='a'hunter'2'",
		"'url'='jdbc:mysql://u:a'hunter2@db/x'", "'url='jdbc:mysql://u:hunter2@db/x'", "'url'='jdbc:x://db?password=a'hunter2'",
		"‘password’=‘hunter2’", "'password' = \"hunter2\"", "'password': 'hunter2'",
	} {
		for _, format := range []string{"text", "sarif"} {
			showsNoSecret(t, call(t, "CREATE TABLE s (id INT) WITH ('connector'='jdbc',"+options+");", "check", "-", "--format", format)).expect(t, 1, "syntax", "")
		}
	}
	inRepository(t, map[string]string{"c.yaml": "tables:\n  t:\n    options:\n      password: *hunter2\n"})
	showsNoSecret(t, call(t, "SELECT 1", "explain", "-", "--catalog", "c.yaml")).expect(t, 1, "", "not valid YAML")
}

func TestWhatIsNoSecretStaysInThePlanAndInAnExport(t *testing.T) {
	const job = "CREATE TABLE g (token_id INT, token STRING) WITH ('connector'='datagen','number-of-rows'='1','fields.token_id.min'='1');\n" +
		"CREATE VIEW v AS SELECT * FROM g WHERE token = 'BTC';\nCREATE TABLE p WITH ('connector'='print') AS SELECT * FROM v"
	call(t, job, "compile", "-").expect(t, 0, `"fields.token_id.min": "1"`, "")
	call(t, job, "check", "--strict", "-").expect(t, 0, "", "0 warnings")
	call(t, job, "catalog", "export", "-").expect(t, 0, "token = 'BTC'", "")
}
