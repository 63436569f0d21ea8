package cli

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"
)

const versionTables = `CREATE TABLE orders (id BIGINT, customer STRING, amount DOUBLE, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
WITH ('connector' = 'filesystem', 'path' = 'orders', 'format' = 'csv');
CREATE TABLE shown (customer STRING, n DOUBLE) WITH ('connector' = 'print');
CREATE TABLE latest (customer STRING, n DOUBLE, PRIMARY KEY (customer) NOT ENFORCED)
WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db/shop', 'table-name' = 'latest');
`

func TestTheTargetComesFromTheFlagOrTheProject(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "job.sql", versionTables+"INSERT INTO shown SELECT customer, amount FROM orders WHERE STARTSWITH(customer, 'a');")
	call(t, "", "compile", "job.sql").expect(t, 0, `"flinkVersion": "2.2"`, "")
	putFile(t, "fsqlc.yaml", "flink: 1.20")
	call(t, "", "check", ".").expect(t, 1, "Flink 1.20 does not have the function STARTSWITH; Flink 2.2 does", "")
	call(t, "", "compile", "job.sql", "--flink", "2.3").expect(t, 0, "stream-exec-sink_2", "")
	call(t, "", "compile", "job.sql", "--flink", "2.1").expect(t, 3, "", "the nearest target is 1.20")
	call(t, "", "compile", "job.sql", "--flink", "new").expect(t, 2, "", "not a version")
	putFile(t, "job.sql", "SET 'table.optimizer.multi-join.enabled' = 'true'; SET 'table.exec.shuffle-mode' = 'pipelined';")
	call(t, "", "check", ".").expect(t, 0, "Flink 1.20 has no setting 'table.optimizer.multi-join.enabled'", "")
	call(t, "", "check", ".", "--flink", "2.2").expect(t, 0, "it is a setting of Flink 1.20", "")
}

func TestAnOptionNeedsItsVersion(t *testing.T) {
	job := strings.Replace(versionTables, "'csv'", "'csv', 'csv.trim-spaces' = 'true'", 1) + "INSERT INTO shown SELECT customer, amount FROM orders"
	call(t, job, "explain", "-", "--flink", "2.3").expect(t, 0, "Sink", "")
	call(t, job, "check", "-").expect(t, 0, "Flink 2.3", "")
	const kafka = `CREATE TABLE sent (n INT) WITH ('connector' = 'kafka', 'topic' = 't', 'format' = 'json', 'properties.bootstrap.servers' = 'b:9092',
		'sink.transaction-naming-strategy' = 'POOLING'); INSERT INTO sent VALUES (1)`
	call(t, kafka, "explain", "-", "--flink", "1.20").expect(t, 1, "", "error[newer-flink]")
}

func TestFlinksFaultsAreFoundForTheirVersions(t *testing.T) {
	job := versionTables + "INSERT INTO shown SELECT CAST(FLOOR(TO_TIMESTAMP_LTZ(amount, 3) TO MINUTE) AS STRING), amount FROM orders"
	call(t, job, "check", "-", "--flink", "1.20").expect(t, 0, "warning[flink-fails]", "")
	if found := call(t, job, "check", "-").stdout; strings.Contains(found, "flink-fails") {
		t.Errorf("on the default target: %s", found)
	}
	call(t, runningMeanPlan, "check", "-").expect(t, 0, "cannot load the plan", "")
}

func TestABatchJobFor120RunsButHasNoPlanFile(t *testing.T) {
	const job = "SET 'execution.runtime-mode' = 'batch'; CREATE TABLE shown (n INT) WITH ('connector' = 'print'); INSERT INTO shown VALUES (7)"
	call(t, job, "run", "-", "--flink", "1.20").expect(t, 0, "+I[7]", "")
	call(t, job, "compile", "-", "--flink", "1.20").expect(t, 1, "", "does not have compiled plans of batch jobs")
}

func TestTheUpgradeReport(t *testing.T) {
	git := newRepository(t)
	git("rm", "-r", "jobs", "plans")
	putFile(t, "fsqlc.yaml", "flink: 2.2\ncatalogs: [tables.sql]")
	putFile(t, "tables.sql", versionTables)
	for name, sql := range map[string]string{
		"sum":      "INSERT INTO shown SELECT customer, SUM(amount) FROM orders GROUP BY customer",
		"variance": "INSERT INTO shown SELECT customer, VAR_POP(amount) FROM orders GROUP BY customer",
		"like":     `INSERT INTO shown SELECT customer, amount FROM orders WHERE customer LIKE 'a\_%'`,
		"conflict": "INSERT INTO latest SELECT customer, amount FROM orders",
	} {
		putFile(t, "jobs/"+name+".sql", sql)
	}
	putFile(t, "plans/.keep", "")
	call(t, "", "compile", "jobs/sum.sql", "-o", "plans/sum.json").expect(t, 0, "", "")
	git("add", ".")
	git("commit", "-m", "second")
	putFile(t, "fsqlc.yaml", "flink: 2.3\ncatalogs: [tables.sql]")
	call(t, "", "check", "jobs").expect(t, 1, "so Flink 2.3 needs ON CONFLICT", "")

	type outcome struct {
		Restores bool
		Results  []string
	}
	var report struct {
		Jobs []struct {
			File  string
			Flink struct{ Compiled, Kept *outcome }
		}
	}
	written := call(t, "", "diff", "--against", "HEAD", "--format", "json").stdout
	if err := json.Unmarshal([]byte(written), &report); err != nil || len(report.Jobs) != 4 {
		t.Fatal(err, written)
	}
	for _, job := range report.Jobs {
		kept, compiled := job.Flink.Kept, job.Flink.Compiled
		if kept == nil || !kept.Restores || len(kept.Results) > 0 || (compiled == nil) != (job.File == "jobs/conflict.sql") {
			t.Fatalf("%s in %s", job.File, written)
		}
		if compiled != nil && (!compiled.Restores || (len(compiled.Results) > 0) != (job.File == "jobs/like.sql")) {
			t.Errorf("%s, compiled again: %v", job.File, compiled)
		}
	}
	like := call(t, "", "diff", "--against", "HEAD", "jobs/like.sql")
	like.expect(t, 1, "on Flink 2.2, and not on 2.3, LIKE takes a backslash", "")
	waiver := regexp.MustCompile(`--waive (\w+)`).FindStringSubmatch(like.stdout)[1]
	call(t, "", "diff", "--against", "HEAD", "jobs/like.sql", "--waive", waiver).expect(t, 0, "with the old plan kept, its state restores", "")
	call(t, "", "diff", "--against", "HEAD", "jobs/sum.sql", "--flink", "1.20").expect(t, 1, "Flink 1.20 does not read the savepoints of 2.2", "")

	call(t, "", "compile", "jobs/sum.sql", "-o", "plans/sum.json").expect(t, 0, "", "")
	if plan, _ := os.ReadFile("plans/sum.json"); !strings.Contains(string(plan), `"2.3"`) || !strings.Contains(string(plan), "table-source-scan_1") {
		t.Errorf("the source has another version, and so another uid: %s", plan)
	}
	call(t, "", "diff", "--against", "HEAD", "jobs/sum.sql").expect(t, 0, "with the plan compiled again, its state restores", "")
	call(t, "", "compile", "jobs/sum.sql", "-o", "plans/sum.json", "--fresh").expect(t, 0, "", "")
	call(t, "", "diff", "--against", "HEAD", "jobs/sum.sql").expect(t, 1, "by another uid", "")
}

func TestALookAheadNeedsNoCommittedVersion(t *testing.T) {
	git := newRepository(t)
	putFile(t, "fsqlc.yaml", "catalogs: []")
	putFile(t, "job.sql", versionTables+"INSERT INTO shown SELECT customer, VAR_POP(amount) FROM orders GROUP BY customer")
	git("add", ".")
	git("commit", "-m", "second")
	lookAhead := func(more ...string) outcome {
		return call(t, "", append([]string{"diff", "--against", "HEAD", "job.sql", "--flink", "2.3"}, more...)...)
	}
	lookAhead().expect(t, 0, "", "--from-flink")
	lookAhead("--from-flink", "2.2").expect(t, 0, "compiled again, its state restores", "")
	lookAhead("--from-flink", "2.1").expect(t, 3, "", "the nearest target")
	call(t, "", "diff", "job.sql", "job.sql", "--from-flink", "1.20").expect(t, 0, "From Flink 1.20 to 2.2", "")
	putFile(t, "fsqlc.yaml", "flink: 1.20")
	lookAhead().expect(t, 0, "From Flink 1.20 to 2.3", "")
}

func TestAPlanIsRefusedForAnOlderTarget(t *testing.T) {
	t.Chdir(t.TempDir())
	call(t, "CREATE TABLE o (n INT) WITH ('connector' = 'print'); INSERT INTO o VALUES (1);", "compile", "-", "--flink", "2.3", "-o", "plan.json").expect(t, 0, "", "")
	call(t, "", "explain", "plan.json").expect(t, 0, "Values", "")
	call(t, "", "explain", "plan.json", "--flink", "2.2").expect(t, 1, "", "newer-flink")
}
