package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// recorded copies Flink's savepoints of job.sql into the working directory, compiles its plan, and writes an edited job.
func recorded(t *testing.T, edits ...string) {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../../../internal/savepoint/testdata")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	script, _ := os.ReadFile("job.sql")
	job := strings.NewReplacer("${BROKERS}", "broker:9092", "${OUT}", "hourly").Replace(string(script))
	overwrite(t, "job.sql", job)
	overwrite(t, "edited.sql", strings.NewReplacer(edits...).Replace(job))
	call(t, "", "compile", "job.sql", "-o", "plan.json").expect(t, 0, "", "")
}

// queried returns the cells of a query's rows, with a comma between cells and a semicolon between rows.
func queried(t *testing.T, path, query string, flags ...string) string {
	t.Helper()
	got := call(t, "", append([]string{"state", path, "--query", query}, flags...)...)
	got.expect(t, 0, " in set", "")
	var rows []string
	for line := range strings.Lines(got.stdout) {
		if strings.HasPrefix(line, "|") {
			rows = append(rows, regexp.MustCompile(` *\| *`).ReplaceAllString(strings.Trim(line, "| \n"), ","))
		}
	}
	return strings.Join(rows, ";")
}

// tableOf returns the name of the one table that matches a pattern.
func tableOf(t *testing.T, path, pattern string) string {
	t.Helper()
	return regexp.MustCompile(pattern).FindString(call(t, "", "state", path).stdout)
}

func TestStateSumsUpFlinksSavepointsInEveryFormat(t *testing.T) {
	recorded(t)
	for _, path := range []string{"canonical", "bare/_metadata", "native"} {
		got := call(t, "", "state", path, "--verify")
		got.expect(t, 0, "  3     (ann) 353 B, (bartholomew) 311 B, (<NULL>) 248 B\n", "")
		got.expect(t, 0, "group_aggregate_4_distinct_acc_0                11       626 B", "")
		got.expect(t, 0, "Source: orders[1]  recorded-orders  0          8\nSource: orders[1]  recorded-orders  1          4\n", "")
	}
}

func TestStateIsQueriedWithTheNamesOfThePlan(t *testing.T) {
	recorded(t)
	for query, want := range map[string]string{
		"SELECT customer, orders, total, prices FROM group_aggregate_4_acc_state ORDER BY total":                "customer,orders,total,prices;bartholomew,3,150,3;<NULL>,3,210,3;ann,6,300,5",
		"SELECT id, tags FROM join_10_right_records WHERE id = 7":                                               "id,tags;7,[t7, NULL]",
		"SELECT elements[1].id AS id FROM rank_15_data_state_with_append WHERE customer = 'ann' ORDER BY price": "id;8;4",
		"SELECT MIN(window_end) AS e, MAX(due) AS d FROM global_window_aggregate_21_event_window_timers":        "e,d;2024-03-01 11:00:00.000,2024-03-01 10:59:59.999",
	} {
		if got := queried(t, "native", query, "--job", "plan.json"); got != want {
			t.Errorf("%s gives %s", query, got)
		}
	}
}

func TestDiffPassesAMigrationOnlyWhereTheDeploymentMakesIt(t *testing.T) {
	recorded(t, "b.tags FROM", "CAST(NULL AS ARRAY<STRING>) FROM")
	call(t, "", "diff", "plan.json", "edited.sql").expect(t, 1, "Flink refuses the savepoint until it is migrated", "")
	call(t, "", "diff", "plan.json", "edited.sql", "--format", "json").expect(t, 1, `"status": "needs-migration"`, "")
	call(t, "", "diff", "plan.json", "edited.sql", "--format", "github").expect(t, 1, "must be migrated", "")
	call(t, "", "diff", "plan.json", "edited.sql", "--migrate").expect(t, 0, "migrates: it drops tags", "")
	if err := os.WriteFile("fsqlc.yaml", []byte("migrate: true\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	call(t, "", "diff", "plan.json", "edited.sql").expect(t, 0, "no state is lost, once it is migrated", "")
}

func TestMigrateRewritesStateAndLeavesItsInput(t *testing.T) {
	recorded(t, "amount INT, prices", "amount BIGINT, prices",
		"COUNT(*) AS orders, SUM(amount) AS total, COUNT(DISTINCT price) AS prices", "COUNT(DISTINCT price) AS prices, SUM(amount) AS total, 0",
		"b.tags FROM", "CAST(NULL AS ARRAY<STRING>) FROM")
	before, _ := os.ReadFile("native/_metadata")
	call(t, "", "migrate", "native", "--plan", "plan.json", "--to", "edited.sql", "-o", "new").expect(t, 0, "migrates: it drops tags", "")
	if after, _ := os.ReadFile("native/_metadata"); string(before) != string(after) {
		t.Error("the savepoint changed")
	}
	totals := tableOf(t, "new", `group_aggregate_\d+_acc_state`)
	if got := queried(t, "new", "SELECT * FROM "+totals+" WHERE customer = 'ann'"); !strings.HasPrefix(got, "customer,prices,total,last_access,entry_bytes;ann,5,300,") {
		t.Error(got)
	}
	// It holds its plan, so it can be migrated again.
	call(t, "", "state", "new", "--plan").expect(t, 0, "stream-exec-join_1", "")
	call(t, "", "migrate", "new", "--to", "new/plan.json", "-o", "again").expect(t, 0, "the plan is unchanged", "")
	call(t, "", "migrate", "new", "--to", "new/plan.json", "-o", "again").expect(t, 1, "", "again is not empty")
}

func TestAnAddedAggregateNeedsAWaiver(t *testing.T) {
	recorded(t, "prices BIGINT", "prices BIGINT, latest BIGINT, ids BIGINT", "AS prices", "AS prices, MAX(id) AS latest, COUNT(DISTINCT id) AS ids")
	args := []string{"migrate", "canonical", "--plan", "plan.json", "--to", "edited.sql", "-o", "new"}
	refused := call(t, "", args...)
	refused.expect(t, 1, "migrates inexactly: MAX(id) covers only the rows from the savepoint on", "nothing was written")
	if _, err := os.Stat("new"); err == nil {
		t.Error("a refused migration made its folder")
	}
	call(t, "", append(args, regexp.MustCompile(`--waive \w+`).FindString(refused.stdout)[:7], regexp.MustCompile(`--waive (\w+)`).FindStringSubmatch(refused.stdout)[1])...).expect(t, 0, "Wrote new", "")
	if got := queried(t, "new", "SELECT total, prices, latest, ids FROM "+tableOf(t, "new", `group_aggregate_\d+_acc_state`)+" WHERE customer = 'ann'"); got != "total,prices,latest,ids;300,5,<NULL>,0" {
		t.Error(got)
	}
}

func TestAJobFromBareSQLIsAdopted(t *testing.T) {
	recorded(t, "amount INT, price", "amount BIGINT, price")
	call(t, "", "migrate", "bare", "--to", "plan.json", "-o", "new").expect(t, 2, "", "holds no plan")
	call(t, "", "migrate", "bare", "--plan", "edited.sql", "--to", "edited.sql", "-o", "new").
		expect(t, 1, "", "has state for GroupAggregate[4], and no node of the old job fits")
	call(t, "", "migrate", "bare", "--plan", "job.sql", "--to", "plan.json", "-o", "new").expect(t, 0, "Wrote new", "matched with the old job's nodes")
	metadata, _ := os.ReadFile("new/_metadata")
	for _, uid := range []string{"1_source", "4_group-aggregate", "10_join", "15_rank", "21_global-window-aggregate", "23_streaming-writer"} {
		if !strings.Contains(string(metadata), uid) {
			t.Errorf("no operator has the uid %s", uid)
		}
	}
}

func TestAnAmbiguousAdoptionIsRefused(t *testing.T) {
	recorded(t, "END;", "INSERT INTO totals SELECT /*+ STATE_TTL('orders' = '36500 d') */ customer, COUNT(*), MAX(amount), COUNT(DISTINCT price) FROM orders GROUP BY customer; END;")
	args := []string{"migrate", "bare", "--plan", "edited.sql", "--to", "edited.sql", "-o", "new"}
	call(t, "", args...).expect(t, 1, "", "the state of GroupAggregate[4] in bare fits 2 nodes")
	call(t, "", append(args, "--match", "GroupAggregate[4]=4")...).expect(t, 1, "", "has nothing for the plan's GroupAggregate")
}

func TestADamagedSavepointLeavesNoFiles(t *testing.T) {
	recorded(t)
	call(t, "", "migrate", "native", "--plan", "plan.json", "--to", "plan.json", "-o", "whole").expect(t, 0, "", "")
	files := matching(t, "whole/state-*")
	overwrite(t, files[len(files)-1], "cut")
	call(t, "", "migrate", "whole", "--to", "plan.json", "-o", "new").expect(t, 1, "", files[len(files)-1]+" is damaged: it has 3 bytes")
	if left, _ := filepath.Glob("new/*"); left != nil {
		t.Error(left)
	}
}

func TestAJobMovesFromFlinkToTheRunnerAndBack(t *testing.T) {
	recorded(t, "COUNT(*) AS orders, SUM(amount) AS total", "0, SUM(amount) AS total")
	// The savepoint is in RocksDB's own files, and the job drops an aggregate on its way.
	call(t, "", "migrate", "native", "--plan", "plan.json", "--to", "edited.sql", "-o", "here", "--for", "runner").
		expect(t, 0, "Wrote here. Go on with: fsqlc run edited.sql --from here", "")
	call(t, "", "state", "here", "--verify").expect(t, 0, "verified", "")
	totals := regexp.MustCompile(`group_aggregate_\d+_acc_state`).FindString(call(t, "", "state", "here", "--query", "SHOW TABLES").stdout)
	query, want := "SELECT customer, total, prices FROM "+totals+" ORDER BY total", "customer,total,prices;bartholomew,150,3;<NULL>,210,3;ann,300,5"
	if got := queried(t, "here", query); got != want {
		t.Error(got)
	}
	call(t, "", "migrate", "here", "--to", "edited.sql", "-o", "again", "--for", "runner").expect(t, 2, "", "is the runner's already")
	call(t, "", "migrate", "here", "--to", "edited.sql", "-o", "back").expect(t, 0, "Wrote back", "the 'path' of `hourly` is /")
	call(t, "", "state", "back", "--verify").expect(t, 0, "recorded-orders  0          8\n", "")
	if got := queried(t, "back", query); got != want {
		t.Error(got)
	}
	for _, query := range []string{
		"SELECT id, tags FROM join_10_right_records ORDER BY id", "SELECT customer, elements FROM rank_15_data_state_with_append ORDER BY customer, price",
		"SELECT * FROM global_window_aggregate_21_window_aggs ORDER BY customer", "SELECT * FROM global_window_aggregate_21_event_window_timers ORDER BY customer",
	} {
		if got, want := queried(t, "back", query), queried(t, "native", query, "--job", "plan.json"); got != want {
			t.Errorf("%s gives %s, and gave %s", query, got, want)
		}
	}
}

func TestOnlyAStoppedJobMovesToFlink(t *testing.T) {
	t.Chdir(t.TempDir())
	overwrite(t, "in.csv", "a,1\na,2\n")
	overwrite(t, "job.sql", `CREATE TABLE t (k STRING, v INT) WITH ('connector' = 'filesystem', 'path' = 'in.csv', 'format' = 'csv');
CREATE TABLE o (k STRING, v STRING) WITH ('connector' = 'blackhole'); INSERT INTO o SELECT k, JSON_ARRAYAGG(v) FROM t GROUP BY k`)
	call(t, "", "run", "job.sql", "--checkpoint-dir", "ck").expect(t, 0, "", "Finished")
	call(t, "", "migrate", "ck", "--to", "job.sql", "-o", "new").expect(t, 1, "", "only a savepoint moves to Flink")
	call(t, "", "state", "ck", "--query", "SELECT * FROM group_aggregate_4_acc_state").expect(t, 3, "", "moving GroupAggregate[")
	call(t, "", "migrate", ".", "--to", "job.sql", "-o", "new").expect(t, 1, "", "is no savepoint")
}

func TestAScriptKeepsItsRelativePathsOnceItHasMoved(t *testing.T) {
	recorded(t)
	call(t, "", "migrate", "native", "--plan", "plan.json", "--to", "job.sql", "-o", "here", "--for", "runner").expect(t, 0, "Wrote here", "")
	call(t, "", "migrate", "here", "--to", "job.sql", "-o", "moved").expect(t, 0, "Wrote moved", "the 'path' of `hourly` is /")
	call(t, "", "migrate", "moved", "--plan", "moved/plan.json", "--to", "job.sql", "-o", "back", "--for", "runner").expect(t, 0, "the plan is unchanged", "")
	call(t, "", "state", "back", "--plan").expect(t, 0, `"hourly"`, "")
	call(t, "", "migrate", "moved", "--plan", "job.sql", "--to", "job.sql", "-o", "again").expect(t, 0, "the plan is unchanged", "")
	call(t, "", "state", "again", "--plan").expect(t, 0, `/hourly"`, "")
}

func TestAPlanThatContradictsTheSavepointsOwnIsRefused(t *testing.T) {
	recorded(t, "SUM(amount) AS total", "MAX(amount) AS total")
	call(t, "", "compile", "edited.sql", "-o", "edited.json").expect(t, 0, "", "")
	call(t, "", "migrate", "native", "--plan", "plan.json", "--to", "plan.json", "-o", "whole").expect(t, 0, "", "")
	for _, wrong := range []string{"edited.json", "edited.sql"} {
		call(t, "", "migrate", "whole", "--plan", wrong, "--to", wrong, "-o", "new", "--for", "runner").expect(t, 1, "", "holds its own plan")
		call(t, "", "state", "whole", "--job", wrong).expect(t, 1, "", "holds its own plan")
	}
}

func TestSubmitComparesAJobWithThePlanInItsSavepoint(t *testing.T) {
	recorded(t, "SUM(amount) AS total", "MAX(amount) AS total")
	call(t, "", "compile", "edited.sql", "-o", "edited.json").expect(t, 0, "", "")
	call(t, "", "migrate", "native", "--plan", "plan.json", "--to", "job.sql", "-o", "here", "--for", "runner").expect(t, 0, "", "")
	call(t, "", "migrate", "here", "--to", "job.sql", "-o", "moved").expect(t, 0, "", "")
	flink := newMockFlink(t)
	submit := func(job string) outcome {
		return call(t, "", "submit", job, "--from", "moved", "--gateway", flink.url, "--steady", "0s")
	}
	submit("edited.json").expect(t, 1, "", "no job was stopped or started")
	submit("job.sql").expect(t, 0, "000001", "the plan is unchanged")
	if got := submit("moved/plan.json"); got.stdout != "000002\n" || got.stderr != "" {
		t.Error(got)
	}
}

func TestTheStateOfAnArrayAggIsQueried(t *testing.T) {
	t.Chdir(t.TempDir())
	overwrite(t, "in.csv", "a,1\na,\na,2\n")
	overwrite(t, "job.sql", `CREATE TABLE t (k STRING, v INT) WITH ('connector' = 'filesystem', 'path' = 'in.csv', 'format' = 'csv');
CREATE TABLE o (k STRING, n BIGINT, vs ARRAY<INT>) WITH ('connector' = 'print'); INSERT INTO o SELECT k, COUNT(*) AS n, ARRAY_AGG(v) AS vs FROM t GROUP BY k`)
	call(t, "", "run", "job.sql", "--checkpoint-dir", "ck").expect(t, 0, "+U[a, 3, [1, null, 2]]", "Finished")
	if got := queried(t, "ck", "SELECT * FROM group_aggregate_3_acc_state"); !strings.Contains(got, "a,3,") {
		t.Error(got)
	}
}
