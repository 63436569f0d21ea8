package flinkstate

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/tool/realflink"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/vfs"
	"github.com/google/go-cmp/cmp"
)

const movingTables = `
CREATE TABLE t (id BIGINT, k VARCHAR(20), n SMALLINT, x BIGINT, d DECIMAL(24, 2), fine TIMESTAMP(6), ts TIMESTAMP(3), p AS PROCTIME(),
  WATERMARK FOR ts AS ts) WITH ('connector' = 'filesystem', 'path' = '${T}', 'format' = 'json', 'source.monitor-interval' = '100 ms');
CREATE VIEW last AS SELECT MOD(id, 9) AS slot, MAX(id) AS id, MOD(SUM(x), 4) AS x, MOD(COUNT(*), 2) AS odd, MAX(k) AS k FROM t GROUP BY MOD(id, 9);
CREATE VIEW nested AS SELECT id, x, ROW(k, d) AS r, MAP['a', d] AS m, ARRAY[ROW(n, fine)] AS a, ARRAY[ARRAY[k]] AS aa, CAST(k AS BYTES) AS b, CAST(n AS FLOAT) AS f FROM t;
SET 'table.exec.state.ttl' = '1 d';
`

func window(call string) string {
	return "SELECT k, window_end, SUM(x), MIN(fine), COUNT(DISTINCT x), COUNT(DISTINCT x) FILTER (WHERE n < 0), AVG(d) FROM TABLE(" +
		strings.Replace(call, "(", "(TABLE t, DESCRIPTOR(ts), ", 1) + ") GROUP BY k, window_start, window_end"
}

func top(from, order string, n int) string {
	return fmt.Sprintf("SELECT id, x FROM (SELECT *, ROW_NUMBER() OVER (%s) AS r FROM %s) WHERE r <= %d", order, from, n)
}

// One job has every kind of state that moves.
var movingQueries = []string{
	"SELECT d, fine, COUNT(*), SUM(n), SUM(d), AVG(x), AVG(CAST(n AS FLOAT)), MIN(k), MAX(n), MAX(CAST(ts AS TIME)), FIRST_VALUE(k), LAST_VALUE(x), LISTAGG(k, '; ') FROM t GROUP BY d, fine",
	"SELECT COUNT(DISTINCT k), SUM(DISTINCT d), COUNT(DISTINCT d) FILTER (WHERE id > 20), COLLECT(n) FILTER (WHERE n = 300) FROM t",
	"SELECT odd, SUM(x), MIN(x), MAX(k), COUNT(DISTINCT x), SUM(DISTINCT x), COUNT(DISTINCT k), CHAR_LENGTH(LISTAGG(k)), CHAR_LENGTH(LISTAGG(k, '--')) FROM last GROUP BY odd",
	"SELECT slot, FIRST_VALUE(x), LAST_VALUE(k), FIRST_VALUE(id) FROM last GROUP BY slot",
	"SELECT a.id, b.fine, b.n FROM t a FULL JOIN (SELECT d, fine, n FROM t WHERE id > 30 AND x = 1) b ON a.d = b.d AND a.n < b.n",
	"SELECT a.id, b.r, b.m, b.a, b.aa, b.b, b.f FROM nested a JOIN nested b ON a.id = b.id + 25",
	"SELECT l.slot, t.id FROM last l LEFT JOIN t ON l.x = t.id",
	"SELECT l.id, s.n FROM last l JOIN (SELECT x, COUNT(*) AS n FROM t GROUP BY x) s ON l.x = s.x",
	"SELECT id FROM t WHERE NOT EXISTS (SELECT * FROM last WHERE last.id = t.id + 3)",
	top("t", "PARTITION BY k ORDER BY n DESC", 3),
	top("t", "PARTITION BY k ORDER BY d, id DESC", 1),
	top("t", "PARTITION BY x ORDER BY p", 9),
	top("(SELECT slot AS id, x, odd, k, CAST(x AS DOUBLE) AS f, CAST(x AS DECIMAL(20, 1)) AS d, x > 1 AS b FROM last)", "PARTITION BY odd ORDER BY k DESC, b, f, d DESC, id", 2),
	top("(SELECT MOD(id, 11) AS id, COUNT(*) AS x FROM t GROUP BY MOD(id, 11))", "ORDER BY x DESC, id", 4),
	"SELECT id, x FROM t LIMIT 40",
	top("t", "PARTITION BY d ORDER BY ts DESC", 1),
	top("t", "PARTITION BY MOD(id, 30) ORDER BY p", 1),
	"SELECT id, k FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id / 4 ORDER BY ts) AS r FROM t) WHERE r = 1",
	window("TUMBLE(INTERVAL '20' SECOND)"),
	window("HOP(INTERVAL '4' SECOND, INTERVAL '16' SECOND)"),
	window("CUMULATE(INTERVAL '2' SECOND, INTERVAL '32' SECOND)"),
	"SELECT x, TUMBLE_END(ts, INTERVAL '9' SECOND), SUM(id) FROM t GROUP BY x, TUMBLE(ts, INTERVAL '9' SECOND)",
	"SELECT x, HOP_END(ts, INTERVAL '6' SECOND, INTERVAL '15' SECOND), SUM(id), COUNT(DISTINCT k) FROM t GROUP BY x, HOP(ts, INTERVAL '6' SECOND, INTERVAL '15' SECOND)",
	"SELECT x, ARRAY_AGG(k), COUNT(DISTINCT k), ARRAY_AGG(d IGNORE NULLS), ARRAY_AGG(fine) FILTER (WHERE id > 30), ARRAY_AGG(ROW(n, ARRAY[k])), SUM(d) FROM t GROUP BY x",
	"SELECT odd, CARDINALITY(ARRAY_AGG(x)), ARRAY_MAX(ARRAY_AGG(id)) FROM last GROUP BY odd",
	"SELECT x, window_end, ARRAY_AGG(n) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '20' SECOND)) GROUP BY x, window_start, window_end",
}

// mover takes a job from run to run, and gathers what it prints.
type mover struct {
	*testing.T
	flink   settings.FlinkVersion
	folder  string
	queries []string
	printed strings.Builder
}

func (m *mover) job() *fsqlc.Job {
	session := must(fsqlc.NewSession(fsqlc.Config{Flink: m.flink}))
	check(m.T, session.Exec(m.Context(), strings.Replace(movingTables, "${T}", m.folder, 1)))
	return printingJob(m.T, session, m.queries)
}

// run goes on from a savepoint, if any, until the source has emitted so many rows, and returns the next.
func (m *mover) run(from string, rows int64) string {
	stop := make(chan struct{})
	job := must(runner.NewJob(m.job().Plan, runner.Options{From: from, CheckpointDir: m.TempDir(), Stdout: &m.printed, Stop: stop}))
	go func() {
		for read := int64(0); read < rows && m.Context().Err() == nil; time.Sleep(5 * time.Millisecond) {
			if nodes := job.Report().Nodes; len(nodes) > 0 {
				read = nodes[0].RowsOut
			}
		}
		close(stop)
	}()
	check(m.T, job.Run(m.Context()))
	return job.Report().Savepoint
}

func (m *mover) toFlink(from string) string {
	plan, folder := m.job().Plan, m.TempDir()
	state := must(runner.NewJob(plan, runner.Options{})).ReadState(must(runner.LoadCheckpoint(vfs.Local(), from)), nil)
	check(m.T, Write(m.Context(), state, Target{Files: vfs.Local(), Folder: folder, Plan: plan, Now: time.Now(), Memory: 4096}))
	return folder
}

func (m *mover) toRunner(from string) string {
	before, after, folder := m.job().Plan, m.job().Plan, m.TempDir()
	old, err := Tie(must(savepoint.Open(vfs.Local(), from)), Match{Plan: before, HasIDs: true})
	check(m.T, err)
	check(m.T, old.Summarize(m.Context(), io.Discard, true))
	check(m.T, must(runner.NewJob(after, runner.Options{})).WriteSavepoint(m.Context(), folder, old.State(after, plandiff.CompareEngines(before, after), time.Now())))
	return folder
}

// expectAsOneRun compares the tables with those of a job that has read all the rows, and never moved.
func (m *mover) expectAsOneRun(rows int64) {
	moved := realflink.FinalTable(m.printed.String())
	m.printed.Reset()
	m.run("", rows)
	if difference := cmp.Diff(realflink.FinalTable(m.printed.String()), moved); difference != "" || len(moved) < 10*len(m.queries) {
		m.Errorf("of %d rows: %s", len(moved), difference)
	}
}

func TestEveryKindOfStateComesBackFromFlinksFormat(t *testing.T) {
	for _, flink := range []settings.FlinkVersion{settings.Flink120, settings.Flink23} {
		m := &mover{T: t, flink: flink, folder: t.TempDir(), queries: append(movingQueries, "SELECT k, VAR_POP(CAST(x AS DOUBLE)) FROM t GROUP BY k")}
		addRows(t, m.folder, 0, 38)
		back := m.toRunner(m.toFlink(m.run("", 38)))
		addRows(t, m.folder, 38, 70)
		m.run(back, 32)
		m.expectAsOneRun(70)
	}
}

func TestWhatDoesNotMoveIsNamed(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT k, JSON_ARRAYAGG(id) FROM t GROUP BY k":                             "moving GroupAggregate[",
		"SELECT SUM(x) OVER (ORDER BY ts) FROM t":                                   "moving OverAggregate[",
		"SELECT COUNT(*) FROM t GROUP BY SESSION(ts, INTERVAL '1' HOUR)":            "moving GroupWindowAggregate[",
		"SELECT id FROM t UNION ALL VALUES (1)":                                     "moving Values[",
		"SELECT COUNT(*) FROM (SELECT x * INTERVAL '1' DAY AS i FROM t) GROUP BY i": "it has values of the type INTERVAL",
	} {
		m := &mover{T: t, folder: t.TempDir(), queries: []string{query}}
		addRows(t, m.folder, 0, 3)
		plan, folder := m.job().Plan, t.TempDir()
		state := must(runner.NewJob(plan, runner.Options{})).ReadState(must(runner.LoadCheckpoint(vfs.Local(), m.run("", 1))), nil)
		found := source.DiagnosticsOf(Write(t.Context(), state, Target{Files: vfs.Local(), Folder: folder, Plan: plan}))
		if !found.OnlyUnsupported() || !strings.Contains(found.Error(), want) || len(must(os.ReadDir(folder))) > 0 {
			t.Errorf("%s: %v", query, found)
		}
	}
}

func TestAUIDHasTheTypeOfItsNodeApartFromTheVersion(t *testing.T) {
	plan := recordedPlan()
	plandiff.RecordSettings(plan, settings.Settings{"table.exec.uid.format": "<id>_<type>_v<version>_<transformation>"}, nil)
	if got := mainPart(plan.Nodes[3]).uid(plan, plan.Nodes[3]); got != "4_stream-exec-group-aggregate_v1_group-aggregate" {
		t.Error(got)
	}
}

func TestOnlyFlink23MaterializesInserts(t *testing.T) {
	for flink, want := range map[settings.FlinkVersion]int{settings.Flink22: 0, settings.Flink23: 1} {
		plan := must(must(fsqlc.NewSession(fsqlc.Config{Flink: flink})).Load(source.NewFile("job.sql", `
			SET 'table.exec.sink.upsert-materialize' = 'FORCE'; SET 'table.exec.sink.require-on-conflict' = 'false';
			CREATE TABLE o (k INT PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'print'); INSERT INTO o VALUES (1)`))).Jobs()[0].Plan
		state, folder := handover.Job{plan.Sinks()[0].ID: {Keys: func(context.Context, func(*handover.Key) error) error { return nil }}}, t.TempDir()
		check(t, Write(t.Context(), state, Target{Files: vfs.Local(), Folder: folder, Plan: plan}))
		if got := len(must(savepoint.Open(vfs.Local(), folder)).Operators); got != want {
			t.Errorf("the savepoint for Flink %v has %d operators", flink, got)
		}
	}
}

func TestAFileThatWasReplacedAfterTheStopIsStillToBeRead(t *testing.T) {
	m := &mover{T: t, folder: t.TempDir(), queries: []string{"SELECT id FROM t"}}
	path := filepath.Join(m.folder, "rows.json")
	const row = `{"id": %d, "ts": "2024-03-01 10:00:00"}` + "\n"
	check(t, os.WriteFile(path, fmt.Appendf(nil, row, 1), 0o644))
	stopped := m.run("", 1)
	for id, want := range map[int]int{1: 1, 2: 0} {
		check(t, os.WriteFile(path, fmt.Appendf(nil, row, id), 0o644))
		check(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)))
		plan := m.job().Plan
		state := must(runner.NewJob(plan, runner.Options{})).ReadState(must(runner.LoadCheckpoint(vfs.Local(), stopped)), nil)
		if read := must(state[plan.Nodes[0].ID].Position()).Read; len(read) != want {
			t.Errorf("with the row %d, these count as read: %v", id, read)
		}
	}
}

func TestARefusalHidesTheSecretInAPath(t *testing.T) {
	m := &mover{T: t, folder: "/data/${TOKEN}", queries: []string{"SELECT id FROM t"}}
	plan := m.job().Plan
	scan := plan.Nodes[0]
	state := handover.Job{scan.ID: {Refusal: handover.Refuse(scan, handover.PartlyRead("file:/data/correct-horse/rows.json"))}}
	job := must(runner.NewJob(plan, runner.Options{Variables: map[string]string{"TOKEN": "correct-horse"}}))
	if err := job.WriteSavepoint(t.Context(), t.TempDir(), state); err == nil || strings.Contains(err.Error(), "horse") || !strings.Contains(err.Error(), "rows.json") {
		t.Error(err)
	}
}
