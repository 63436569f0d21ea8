//go:build integration

package flinkstate

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/tool/realflink"
	"github.com/fsqlc/fsqlc/vfs"
)

const earlyRows, allRows = 40, 70

// The edited job has the second of each pair of types, and a TTL.
const tables = `
CREATE TABLE t (id BIGINT, k {VARCHAR(20)|STRING}, n {SMALLINT|BIGINT}, x BIGINT, d {DECIMAL(10, 2)|DECIMAL(24, 2)}, fine TIMESTAMP(6), ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '1' DAY) WITH ('connector' = 'filesystem', 'path' = '${T}', 'format' = 'json' ${MONITOR});
CREATE VIEW last AS SELECT MOD(id, 9) AS slot, MAX(id) AS id, MOD(SUM(x), 4) AS x, MOD(COUNT(*), 2) AS odd FROM t GROUP BY MOD(id, 9);
{|SET 'table.exec.state.ttl' = '1 d';}
`

// One job has every kind of rewrite, since Flink is slow to start one.
var edits = []string{
	"SELECT {k, d, fine|fine, d, k}, {COUNT(*), SUM(x), COUNT(x), MAX(n)|MAX(n), AVG(x)} FROM t GROUP BY {k, d, fine|fine, d, k}",
	"SELECT k, {AVG(d), COUNT(DISTINCT x), COUNT(DISTINCT id), |SUM(d), COUNT(d), }SUM(DISTINCT x) FILTER (WHERE id > 5) FROM t GROUP BY k",
	"SELECT odd, {COUNT(DISTINCT x), MIN(id), |}MAX(x), SUM(DISTINCT x), {COUNT(DISTINCT id), |}COUNT(DISTINCT id) FILTER (WHERE x > 0), SUM(DISTINCT id) FROM last GROUP BY odd",
	"SELECT {a.id, |}a.n, b.fine FROM {t a LEFT JOIN t b|t b RIGHT JOIN t a} ON a.d = b.d AND a.x = b.x",
	"SELECT {l.slot, |}l.odd, t.k FROM last l JOIN t ON l.x = t.x",
	"SELECT {l.id, |}l.slot, t.d FROM last l LEFT JOIN t ON l.x = t.id",
	"SELECT {x, |}id, d FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY n DESC, id) AS r FROM t) WHERE r <= 2",
	"SELECT {id, |}slot FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY odd ORDER BY x, slot) AS r FROM last) WHERE r <= 2",
	"SELECT {x, |}id, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY d ORDER BY ts DESC) AS r FROM t) WHERE r = 1",
	"SELECT d, window_end, {SUM(x), |}MAX(n), COUNT(DISTINCT x), {COUNT(DISTINCT id), |}COUNT(DISTINCT id) FILTER (WHERE x > 1) FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '30' SECOND, INTERVAL '60' SECOND)) GROUP BY d, window_start, window_end",
}

// added go into the second job with a waiver. They count only later rows, so a run from the start is told to do the same.
const added = "SELECT x, MAX(k), COUNT(*){|, COUNT(DISTINCT n) LATER, MIN(k) LATER, AVG(d) LATER} FROM t GROUP BY x"

// job returns the old or the edited version. For Flink it reads on, and otherwise it is the reference.
func job(t *testing.T, folder string, edited int, forFlink bool, printed *strings.Builder) (*fsqlc.Session, *fsqlc.Job) {
	choose := func(text string) string {
		for strings.Contains(text, "|") {
			middle := strings.Index(text, "|")
			start, end := strings.LastIndex(text[:middle], "{"), middle+strings.Index(text[middle:], "}")
			text = text[:start] + strings.Split(text[start+1:end], "|")[edited] + text[end+1:]
		}
		return text
	}
	monitor, later := "", fmt.Sprintf("FILTER (WHERE id >= %d)", earlyRows)
	if forFlink {
		monitor, later = ", 'source.monitor-interval' = '200 ms'", ""
	}
	session, err := fsqlc.NewSession(fsqlc.Config{Output: printed})
	check(t, err)
	check(t, session.Exec(t.Context(), strings.NewReplacer("${T}", folder, "${MONITOR}", monitor).Replace(choose(tables))))
	var queries []string
	for _, query := range append(edits, strings.ReplaceAll(added, "LATER", later)) {
		queries = append(queries, choose(query))
	}
	return session, printingJob(t, session, queries)
}

func TestFlinkRestoresEveryKindOfRewrite(t *testing.T) {
	flink, err := realflink.Start(t.Context(), realflink.Options{})
	check(t, err)
	defer flink.Close()
	folder := t.TempDir()
	ask := func(j *fsqlc.Job, parallelism, backend string, request realflink.Request) realflink.Answer {
		plan, err := j.JSON()
		check(t, err)
		request.Plan, request.Timeout, request.Settings = string(plan), time.Hour, map[string]string{"parallelism.default": parallelism, "state.backend.type": backend}
		answer, err := flink.Ask(request)
		check(t, err)
		check(t, answer.Err())
		return answer
	}
	reference := func() string {
		var printed strings.Builder
		session, j := job(t, folder, 1, false, &printed)
		check(t, session.Run(t.Context(), j))
		return printed.String()
	}
	_, before := job(t, folder, 0, true, &strings.Builder{})
	_, after := job(t, folder, 1, true, &strings.Builder{})
	diff := plandiff.Compare(before.Plan, after.Plan)
	if t.Log(plandiff.Report{Diff: diff}.Text()); len(diff.Unsafe()) != 1 || diff.LeavesState() {
		t.Fatal("the edits do not migrate")
	}
	diff.KeepIDs()
	addRows(t, folder, 0, earlyRows)
	// The reference closes its windows, and the stopped job does not.
	early := regexp.MustCompile(`(?m)^s9\b.*\n`).ReplaceAllString(reference(), "")
	stopped, err := savepoint.Open(vfs.Local(), ask(before, "1", "hashmap", realflink.Request{Stop: &realflink.Stop{AfterRows: earlyRows}}).Savepoint)
	check(t, err)
	old, err := Tie(stopped, Match{Plan: before.Plan, HasIDs: true})
	check(t, err)
	migrated := t.TempDir()
	check(t, old.Migrate(t.Context(), Target{Files: vfs.Local(), Folder: migrated, Plan: after.Plan, Diff: diff, Now: time.Now()}))
	addRows(t, folder, earlyRows, allRows)
	table := func(printed string) map[string]int {
		return realflink.FinalTable(regexp.MustCompile(`(?m)^(s\d+):\d+>`).ReplaceAllString(printed, "$1>"))
	}
	want := table(reference())
	for _, backend := range []string{"hashmap", "rocksdb"} {
		answer := ask(after, "2", backend, realflink.Request{Restore: migrated, Stop: &realflink.Stop{AfterRows: allRows - earlyRows, Drain: true}})
		if difference := cmp.Diff(want, table(early+answer.Printed)); difference != "" {
			t.Errorf("%s: %s", backend, difference)
		}
		t.Logf("%s: %d rows", backend, len(want))
	}
}
