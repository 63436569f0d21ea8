package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// newRepository commits a job and its plan in a new working directory, and returns a way to run Git there.
func newRepository(t *testing.T) func(args ...string) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Chdir(t.TempDir())
	git := func(args ...string) {
		t.Helper()
		if said, err := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
	}
	putFile(t, "fsqlc.yaml", "catalogs: [tables.sql]")
	putFile(t, "tables.sql", upgradeTables+otherSink)
	putFile(t, "plans/other.json", "{}")
	// A second version leaves ids that a fresh plan would not have.
	for _, job := range []string{maxJob, sumJob} {
		putFile(t, "jobs/sum.sql", job)
		call(t, "", "compile", "jobs/sum.sql", "-o", "plans/sum.json").expect(t, 0, "", "")
	}
	git("init", "--initial-branch=main")
	git("add", ".")
	git("commit", "-m", "first")
	return git
}

func TestDiffAgainstACommit(t *testing.T) {
	git := newRepository(t)
	call(t, "", "diff", "--against", "HEAD").expect(t, 0, "No job's plan has changed", "")
	call(t, "", "diff", "--against", "nowhere").expect(t, 1, "", "no commit nowhere")

	git("mv", "jobs/sum.sql", "jobs/totals.sql")
	putFile(t, "jobs/max.sql", maxJob)
	call(t, "", "diff", "--against", "HEAD", "jobs").expect(t, 0, "jobs/max.sql: the job is new", "")

	call(t, "", "compile", "jobs/max.sql", "-o", "plans/sum.json").expect(t, 0, "", "")
	call(t, "", "diff", "--against", "HEAD", "plans").expect(t, 1, "plans/sum.json: state would be lost", "")
	call(t, "", "diff", "--against", "HEAD", "fsqlc.yaml").expect(t, 1, "", "no script or plan")

	putFile(t, "tables.sql", strings.Replace(upgradeTables, "customer STRING, amount", "customer STRING NOT NULL, amount", 1))
	call(t, "", "diff", "--against", "HEAD", "jobs").expect(t, 1, "jobs/totals.sql: state would be lost", "")

	git("rm", "-f", "jobs/totals.sql")
	call(t, "", "diff", "--against", "HEAD", ".").expect(t, 1, "state would be lost", "")
	if err := os.Remove("jobs/max.sql"); err != nil {
		t.Fatal(err)
	}
	call(t, "", "diff", "--against", "HEAD", ".").expect(t, 1, "is dropped", "")
}

func TestDiffAgainstLeavesOutWhatTheOtherBranchDidSince(t *testing.T) {
	git := newRepository(t)
	git("branch", "work")
	putFile(t, "jobs/sum.sql", maxJob)
	git("commit", "-am", "second")
	git("checkout", "work")
	call(t, "", "diff", "--against", "main", "jobs").expect(t, 0, "No job's plan has changed", "")
	call(t, "", "diff", "--against", "main", "--merge-base=false", "jobs").expect(t, 1, "MAX(amount)", "")
}

func TestDiffAgainstChecksTheIDsOfCommittedPlans(t *testing.T) {
	git := newRepository(t)
	call(t, "", "compile", "jobs/sum.sql", "-o", "plans/sum.json", "--fresh").expect(t, 0, "", "")
	call(t, "", "diff", "--against", "HEAD", "jobs").expect(t, 1, "its id changed", "")
	git("checkout", "plans")

	// The job moves where Git does not follow it, and its old plan stays behind.
	if err := os.Rename("jobs/sum.sql", "jobs/totals.sql"); err != nil {
		t.Fatal(err)
	}
	call(t, "", "compile", "jobs/totals.sql", "-o", "plans/totals.json").expect(t, 0, "", "")
	call(t, "", "diff", "--against", "HEAD", "jobs").expect(t, 1, "plans/totals.json: state would be lost", "")
	call(t, "", "compile", "jobs/totals.sql", "-o", "plans/totals.json", "--baseline", "plans/sum.json").expect(t, 0, "", "")
	call(t, "", "diff", "--against", "HEAD", "jobs").expect(t, 0, "No job's plan has changed", "")

	putFile(t, "jobs/totals.sql", maxJob)
	waiver := regexp.MustCompile(`--waive (\w+)`).FindStringSubmatch(call(t, "", "diff", "--against", "HEAD", "jobs").stdout)[1]
	putFile(t, "jobs/totals.sql", maxJob+"-- fsqlc:waive "+waiver)
	call(t, "", "compile", "jobs/totals.sql", "-o", "plans/totals.json").expect(t, 0, "", "")
	call(t, "", "diff", "--against", "HEAD", "jobs").expect(t, 0, "as waived", "")
}

func TestDiffAgainstListsWhatItCannotCompare(t *testing.T) {
	git := newRepository(t)
	putFile(t, "jobs/broken.sql", "INSERT INTO counts SELECT customer, nothing FROM orders")
	call(t, "", "diff", "--against", "HEAD").expect(t, 1, "jobs/broken.sql: changed, and cannot be compared", "")
	git("add", ".")
	git("commit", "-m", "second")
	call(t, "", "diff", "--against", "HEAD").expect(t, 0, "jobs/broken.sql: cannot be compared, but has not changed", "")

	putFile(t, "jobs/broken.sql", countJob)
	skipped := call(t, "", "diff", "--against", "HEAD", "--format", "markdown")
	skipped.expect(t, 3, "it does not compile at HEAD: jobs/broken.sql:1:", "")
	waiver := regexp.MustCompile(`--waive (\w+)`).FindStringSubmatch(skipped.stdout)[1]
	call(t, "", "diff", "--against", "HEAD", "--waive", waiver).expect(t, 0, "is not compared, as waived", "")

	putFile(t, "jobs/sum.sql", maxJob)
	call(t, "", "diff", "--against", "HEAD").expect(t, 1, "jobs/sum.sql: state would be lost", "")

	git("checkout", "jobs")
	putFile(t, "tables.sql", upgradeTables+otherSink+"CREATE VIEW more AS SELECT 1;")
	call(t, "", "diff", "--against", "HEAD").expect(t, 1, "jobs/broken.sql: changed, and cannot be compared", "")
}

func TestDiffWritesFormatsForPrograms(t *testing.T) {
	newRepository(t)
	putFile(t, "jobs/sum.sql", "\n"+maxJob)
	call(t, "", "diff", "--against", "HEAD", "--format", "github").expect(t, 1, "::error file=jobs/sum.sql,line=2,", "")
	call(t, "", "diff", "--against", "HEAD", "--format", "sarif").expect(t, 1, `"ruleId": "state-misread"`, "")
	call(t, "", "diff", "--against", "HEAD", "--format", "xml").expect(t, 2, "", "--format")

	var report struct {
		Fails bool
		Jobs  []struct {
			File, Status string
			IfWaived     map[string][]string
			Nodes        []struct {
				Verdict, Waiver string
				WaysOn          []string
			}
		}
	}
	written := call(t, "", "diff", "--against", "HEAD", "--format", "json").stdout
	if err := json.Unmarshal([]byte(written), &report); err != nil || !report.Fails || len(report.Jobs) != 1 {
		t.Fatal(err, written)
	}
	job, waiver := report.Jobs[0], ""
	for _, node := range job.Nodes {
		if node.Verdict == "misread" && node.WaysOn != nil {
			waiver = node.Waiver
		}
	}
	if job.File != "jobs/sum.sql" || job.Status != "unsafe" || job.IfWaived["Sink: totals"] == nil {
		t.Error(written)
	}
	call(t, "", "diff", "--against", "HEAD", "--format", "github", "--waive", waiver).expect(t, 0, "::notice file=jobs/sum.sql", "")
}

func TestDiffAgainstChecksAPlanThatWasCompiledWithOtherSettings(t *testing.T) {
	git := newRepository(t)
	compile := []string{"compile", "jobs/sum.sql", "-o", "plans/sum.json", "-D", "table.exec.state.ttl=7d"}
	call(t, "", compile...).expect(t, 0, "", "")
	git("commit", "-am", "second")
	call(t, "", append(compile, "--fresh")...).expect(t, 0, "", "")
	call(t, "", "diff", "--against", "HEAD", "jobs").expect(t, 1, "its id changed", "")
}

func TestDiffOfPlansWithoutTheirCatalog(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		format, changelog string
		statusWithCatalog int
	}{{"ledger", "insert", 0}, {"json", "retract", 1}} {
		putFile(t, "catalog.yaml", "formats: {"+c.format+": {changelog: "+c.changelog+"}}")
		for name, filter := range map[string]string{"old": "", "new": "WHERE n > 1"} {
			putFile(t, name+".sql", `CREATE TABLE t (k STRING, n INT) WITH ('connector' = 'filesystem', 'path' = 't', 'format' = '`+c.format+`');
				CREATE TABLE p (k STRING, n INT) WITH ('connector' = 'print');
				INSERT INTO p SELECT k, SUM(n) FROM t `+filter+` GROUP BY k`)
		}
		call(t, "", "compile", "--catalog", "catalog.yaml", "old.sql", "-o", "old.json", "--fresh").expect(t, 0, "", "")
		call(t, "", "compile", "--catalog", "catalog.yaml", "new.sql", "-o", "new.json", "--baseline", "old.json").expect(t, 0, "", "")
		call(t, "", "diff", "--catalog", "catalog.yaml", "old.json", "new.json").expect(t, c.statusWithCatalog, "GroupAggregate", "")
		call(t, "", "diff", "old.json", "new.json").expect(t, 1, "describe: pass the catalog", "")
	}
}

func TestAJobThatIsNowOnlyExplainedIsDropped(t *testing.T) {
	newRepository(t)
	putFile(t, "jobs/sum.sql", "EXPLAIN "+sumJob)
	call(t, "", "diff", "--against", "HEAD", "jobs").expect(t, 1, "is dropped", "")
}

func TestAJobWithNoPlanHasChangedWhereAScriptThatItSeesHas(t *testing.T) {
	const view = "CREATE VIEW v AS SELECT 1 AS n;"
	for _, project := range []string{"shared: [views.sql]", "init: {views.sql: [jobs]}"} {
		git := newRepository(t)
		putFile(t, "fsqlc.yaml", project)
		putFile(t, "views.sql", view)
		putFile(t, "jobs/sum.sql", "CREATE FUNCTION f AS 'a.F'; CREATE TABLE o (n INT) WITH ('connector' = 'print'); INSERT INTO o SELECT f(n) FROM v;")
		git("add", ".")
		git("commit", "-m", "second")
		call(t, "", "diff", "--against", "HEAD", "jobs").expect(t, 0, "has not changed", "")
		putFile(t, "views.sql", strings.Replace(view, "1", "2", 1))
		call(t, "", "diff", "--against", "HEAD", "jobs").expect(t, 3, "jobs/sum.sql", "")
	}
}

func TestCheckAgainstACommitLooksAheadToAnotherFlink(t *testing.T) {
	git := newRepository(t)
	putFile(t, "fsqlc.yaml", "flink: '2.2'")
	putFile(t, "jobs/sum.sql", "SELECT * FROM (VALUES (1)) AS t (n) QUALIFY ROW_NUMBER() OVER (ORDER BY n) = 1;")
	git("commit", "-am", "second")
	call(t, "", "check", "--against", "HEAD", "jobs").expect(t, 0, "", "")
	call(t, "", "check", "--against", "HEAD", "jobs", "--flink", "1.20").expect(t, 1, "newer-flink", "")
}

func TestDiffAgainstChecksTheIDsOfCommittedManifests(t *testing.T) {
	git := newRepository(t)
	call(t, "", "manifest", "jobs/sum.sql", "--baseline", "plans/sum.json", "-o", "deploy/sum.yaml").expect(t, 0, "", "")
	git("rm", "-r", "plans")
	git("add", ".")
	git("commit", "-m", "deploy")
	call(t, "", "manifest", "jobs/sum.sql", "-o", "deploy/sum.yaml", "--image", "other").expect(t, 0, "", "")
	call(t, "", "diff", "--against", "HEAD").expect(t, 0, "No job's plan has changed", "")

	putFile(t, "deploy/sum.yaml", call(t, "", "manifest", "jobs/sum.sql").stdout)
	for _, path := range []string{"jobs", "deploy"} {
		call(t, "", "diff", "--against", "HEAD", path).expect(t, 1, "its id changed", "")
	}
}

func TestTheFirstProjectFileIsNoChangeOfTheJobs(t *testing.T) {
	git := newRepository(t)
	putFile(t, "mysql.sql", "GRANT ALL ON shop TO flink;")
	git("rm", "-r", "fsqlc.yaml", "plans")
	git("add", ".")
	git("commit", "-m", "before fsqlc")
	const project = "flink: '1.20'\ncatalogs: [tables.sql]\nexclude: [mysql.sql]\n"
	putFile(t, "fsqlc.yaml", project)
	call(t, "", "diff", "--against", "HEAD").expect(t, 0, "No job's plan has changed", "")
	putFile(t, "fsqlc.yaml", project+"settings: {table.exec.state.ttl: 1 d}")
	if said := call(t, "", "diff", "--against", "HEAD"); !strings.Contains(said.stdout, "jobs/sum.sql") || !strings.Contains(said.stdout, "TTL") {
		t.Errorf("a new setting gives:\n%s", said.stdout)
	}
}
