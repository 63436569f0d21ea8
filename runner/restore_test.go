package runner_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/jsonplan"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/runner/internal/checkpoint"
	"github.com/fsqlc/fsqlc/vfs"
)

var update = flag.Bool("update", false, "store a savepoint for each job that has none in the current format")

const (
	miniBatch = `SET 'table.exec.mini-batch.enabled' = 'true'; SET 'table.exec.mini-batch.size' = '20';
		SET 'table.exec.mini-batch.allow-latency' = '1 h';`
	tumbling = `TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '20' SECOND))`
	totals   = `(SELECT customer, SUM(amount) AS total, COUNT(*) AS n FROM orders GROUP BY customer)`
	latest   = `(SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY ts DESC) AS n FROM orders) WHERE n = 1)`
)

// statefulJobs has a job for each operator that keeps state.
var statefulJobs = map[string]string{
	"aggregate":            `SELECT customer, COUNT(DISTINCT MOD(amount, 9)), AVG(amount), MAX(ts), LISTAGG(CAST(id AS STRING)) FROM orders GROUP BY customer`,
	"aggregate-retracting": `SELECT MOD(n, 3), MIN(total), MAX(customer), COUNT(DISTINCT n) FROM ` + totals + ` GROUP BY MOD(n, 3)`,
	"aggregate-incremental": miniBatch + `SET 'table.optimizer.distinct-agg.split.enabled' = 'true';
		SELECT customer, COUNT(DISTINCT MOD(amount, 9)), SUM(amount) FROM orders GROUP BY customer`,
	"aggregate-kernels": `SELECT customer, SUM(amount * 0.5), SUM(CAST(amount AS DOUBLE)), MIN(CAST(amount AS STRING)), FIRST_VALUE(id),
		LAST_VALUE(amount), ARRAY_AGG(id), COLLECT(MOD(amount, 4)), PERCENTILE(amount, 0.3), JSON_ARRAYAGG(id),
		JSON_OBJECTAGG(KEY CAST(id AS STRING) VALUE amount) FROM orders GROUP BY customer`,
	"over-kernels": `SELECT id, FIRST_VALUE(id) OVER w, LAST_VALUE(amount) OVER w, LISTAGG(CAST(id AS STRING), '-') OVER w, ARRAY_AGG(id) OVER w,
		COLLECT(MOD(amount, 4)) OVER w, PERCENTILE(amount, 0.3) OVER w FROM orders WINDOW w AS (PARTITION BY customer ORDER BY ts ROWS 3 PRECEDING)`,
	"window-hop": `SELECT customer, window_end, SUM(amount), COUNT(DISTINCT MOD(id, 3))
		FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '30' SECOND)) GROUP BY customer, window_start, window_end`,
	"window-cumulate": `SET 'table.optimizer.agg-phase-strategy' = 'ONE_PHASE'; SELECT window_end, SUM(amount)
		FROM TABLE(CUMULATE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '40' SECOND)) GROUP BY window_start, window_end`,
	"window-session": `SELECT customer, window_start, COUNT(*)
		FROM TABLE(SESSION(TABLE orders PARTITION BY customer, DESCRIPTOR(ts), INTERVAL '8' SECOND)) GROUP BY customer, window_start, window_end`,
	"window-session-rows": `SELECT id, window_start FROM TABLE(SESSION(TABLE orders PARTITION BY customer, DESCRIPTOR(ts), INTERVAL '8' SECOND))`,
	"window-group":        `SELECT customer, TUMBLE_END(ts, INTERVAL '20' SECOND), MAX(amount) FROM orders GROUP BY customer, TUMBLE(ts, INTERVAL '20' SECOND)`,
	"window-rank": `SELECT id, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY amount) AS n
		FROM ` + tumbling + `) WHERE n <= 2`,
	"window-deduplicate": `SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, customer ORDER BY ts DESC) AS n
		FROM ` + tumbling + `) WHERE n = 1`,
	"window-join": `SELECT a.id, b.id FROM (SELECT * FROM ` + tumbling + `) a FULL JOIN (SELECT * FROM ` + tumbling + ` WHERE amount < 30) b
		ON a.customer = b.customer AND a.window_start = b.window_start AND a.window_end = b.window_end`,
	"over-unbounded": `SELECT id, SUM(amount) OVER (PARTITION BY customer ORDER BY ts) FROM orders`,
	"over-rows":      `SELECT id, MAX(amount) OVER (PARTITION BY customer ORDER BY ts ROWS 2 PRECEDING) FROM orders`,
	"over-range":     `SELECT id, SUM(amount) OVER (PARTITION BY customer ORDER BY ts RANGE INTERVAL '20' SECOND PRECEDING) FROM orders`,
	"join":           `SELECT a.id, b.id FROM orders a LEFT JOIN orders b ON a.amount = b.id + 60`,
	"join-updating":  `SELECT id, total FROM orders o JOIN ` + totals + ` t ON o.customer = t.customer WHERE id < 20`,
	"join-anti":      `SELECT id FROM orders WHERE id NOT IN (SELECT amount * 2 FROM orders)`,
	"join-interval": `SELECT a.id, b.id FROM orders a LEFT JOIN orders b
		ON a.customer = b.customer AND b.ts BETWEEN a.ts + INTERVAL '1' SECOND AND a.ts + INTERVAL '9' SECOND`,
	"join-temporal": `CREATE VIEW latest AS SELECT customer, amount, ts FROM ` + latest + `;
		SELECT o.id, l.amount FROM orders o JOIN latest FOR SYSTEM_TIME AS OF o.ts AS l ON o.customer = l.customer`,
	"top-append":   `SELECT * FROM (SELECT id, customer, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY amount DESC) AS n FROM orders) WHERE n <= 3`,
	"top-update":   `SELECT customer, n FROM ` + totals + ` ORDER BY n DESC, customer LIMIT 3`,
	"top-retract":  `SELECT customer, total FROM ` + totals + ` ORDER BY total, customer LIMIT 3`,
	"limit":        `SELECT id FROM orders LIMIT 70`,
	"keep-last":    `SELECT id FROM ` + latest,
	"keep-first":   `SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY MOD(amount, 50) ORDER BY ts) AS n FROM orders) WHERE n = 1`,
	"sort-by-time": `SELECT id, ts FROM orders ORDER BY ts`,
	"match": `SELECT * FROM orders MATCH_RECOGNIZE (PARTITION BY customer ORDER BY ts MEASURES A.id AS opens, C.id AS closes, COUNT(B.id) AS n
		PATTERN (A B+ C) DEFINE B AS B.amount > A.amount, C AS C.amount < A.amount)`,
	"normalize": `SET 'table.exec.source.cdc-events-duplicate' = 'true';
		CREATE TABLE changes (id INT, amount INT, PRIMARY KEY (id) NOT ENFORCED)
		WITH ('connector' = 'filesystem', 'path' = 'testdata/changes.jsonl', 'format' = 'debezium-json');
		SELECT id, amount FROM changes`,
	"materializer": `SET 'table.exec.sink.upsert-materialize' = 'FORCE';
		CREATE TABLE sizes (customer STRING, n BIGINT, PRIMARY KEY (customer) NOT ENFORCED) WITH ('connector' = 'print');
		INSERT INTO sizes SELECT UPPER(customer), n FROM ` + totals,
}

func TestJobsResumeAtAnyRowParallelismAndBackend(t *testing.T) {
	for name, sql := range statefulJobs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plan, random := compile(t, sql), rand.New(rand.NewPCG(uint64(len(sql)), 0))
			r := newTrial(t).checkpointed()
			r.options.Settings["state.backend.pebble.memory"] = "1"
			for life := 0; ; life++ {
				r.options.BatchRows = []int{1, 3, 1024}[random.IntN(3)]
				r.options.Settings["parallelism.default"] = fmt.Sprint(1 + random.IntN(3))
				r.options.Settings["state.backend.type"] = []string{"hashmap", "rocksdb", "memory"}[life%3]
				if r.run(plan, 1+random.IntN(orderRows*2/3)).Outcome == runner.Finished {
					break
				}
			}
			r.expectTable(undisturbed(t, plan))
		})
	}
}

// A savepoint that a release has stored is never written again: later releases must restore it.
func TestStoredSavepointsRestore(t *testing.T) {
	stored, _ := filepath.Glob("testdata/format*/*")
	for name, sql := range statefulJobs {
		path := filepath.Join("testdata", fmt.Sprint("format", checkpoint.Format), name)
		if _, err := os.Stat(path); err != nil && *update {
			r := newTrial(t).checkpointed()
			check(t, os.CopyFS(path, os.DirFS(r.run(compile(t, sql), storedAtRow(name)).Savepoint)))
		} else if err != nil && stored != nil {
			t.Errorf("%s has no stored savepoint: run this test with -update", name)
		}
	}
	for _, path := range stored {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			m, err := checkpoint.Load(vfs.Local(), path)
			check(t, err)
			plan, err := jsonplan.Read(source.NewFile(path, string(m.Plan)), function.Builtins())
			check(t, err)
			r := newTrial(t).checkpointed()
			r.run(plan, storedAtRow(filepath.Base(path)))
			r.checkpointed().options.From, r.options.Settings["parallelism.default"] = path, "2"
			if r.run(plan, -1); m.Bytes() == 0 {
				t.Error("the savepoint holds no state")
			}
			r.expectTable(undisturbed(t, plan))
		})
	}
}

func storedAtRow(job string) int {
	if job == "normalize" {
		return 3
	}
	return orderRows / 2
}

const sums = `SELECT customer, SUM(amount) FROM orders GROUP BY customer`

func TestAFinishedJobWritesNothingAgain(t *testing.T) {
	r, plan := newTrial(t).checkpointed(), compile(t, sums)
	r.run(plan, -1)
	r.printed.Reset()
	if report := r.run(plan, -1); report.Outcome != runner.AlreadyFinished || r.printed.Len() > 0 {
		t.Errorf("outcome %v, and printed %q", report.Outcome, &r.printed)
	}
}

func TestABoundedJobThatCannotResumeFailsWhenStopped(t *testing.T) {
	r := newTrial(t)
	r.options.Variables["SUMS"] = t.TempDir()
	_, err := r.try(compile(t, runningSums), orderRows/2)
	if expectError(t, err, "stopped", "committed nothing"); committed(t, r.options.Variables["SUMS"]) != nil {
		t.Error("rows were committed")
	}
}

func TestAnEditedJobRestoresOnlyWhereItsStateMeansTheSame(t *testing.T) {
	for edited, refusedFor := range map[string]string{
		`SELECT customer AS who, SUM(amount) AS total FROM orders WHERE id >= 0 GROUP BY customer`: "",
		`SET 'table.exec.state.ttl' = '1 d'; ` + sums:                                              "",
		`SELECT customer, MAX(amount) FROM orders GROUP BY customer`:                               "GroupAggregate",
		`SELECT customer, SUM(id) FROM orders GROUP BY customer`:                                   "GroupAggregate",
		`SELECT customer, SUM(amount * 2) FROM orders GROUP BY customer`:                           "GroupAggregate",
		`SELECT UPPER(customer), SUM(amount) FROM orders GROUP BY UPPER(customer)`:                 "GroupAggregate",
		`SELECT customer, amount FROM orders`:                                                      "GroupAggregate",
	} {
		t.Run(edited, func(t *testing.T) {
			r := newTrial(t).checkpointed()
			r.run(compile(t, sums), 50)
			_, err := r.try(compile(t, edited), -1)
			if refusedFor == "" {
				check(t, err)
				r.expectTable(undisturbed(t, compile(t, sums)))
				return
			}
			expectError(t, err, "incompatible-checkpoint", refusedFor)
			r.options.Settings[settings.IgnoreUnclaimedState.Name] = "true"
			if read, _, _ := r.run(compile(t, edited), -1).Totals(); read != orderRows-50 || !strings.Contains(r.warnings.Error(), "state-dropped") {
				t.Errorf("read %d rows, and warned %v", read, r.warnings)
			}
		})
	}
}

func TestTheSameCommandWithASavepointResumesFromItsFolder(t *testing.T) {
	r, plan := newTrial(t).checkpointed(), compile(t, sums)
	savepoint, used := r.run(plan, 30).Savepoint, r.options.CheckpointDir
	r.checkpointed().options.From = savepoint
	r.run(plan, 30)
	r.run(plan, -1)
	r.expectTable(undisturbed(t, plan))

	r.options.CheckpointDir, r.options.From = used, ""
	r.run(plan, 30)
	r.options.From = savepoint
	_, err := r.try(plan, -1)
	expectError(t, err, "folder-not-empty", used)
}

func TestACheckpointHoldsNoSecret(t *testing.T) {
	r, plan := newTrial(t).checkpointed(), compile(t, sums)
	for _, table := range plan.Tables() {
		(*table).Options["print-identifier"] = "https://ada:hunter2@example.com"
	}
	delete((*plan.Tables()[0]).Options, "print-identifier")
	m, err := checkpoint.Load(vfs.Local(), r.run(plan, 10).Savepoint)
	if check(t, err); strings.Contains(string(m.Plan), "hunter2") || !strings.Contains(string(m.Plan), "example.com") {
		t.Errorf("the stored plan is %s", m.Plan)
	}
}

// With a TTL the join reads the counts that it did not need before.
