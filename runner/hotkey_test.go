package runner_test

import (
	"fmt"
	"strings"
	"testing"
)

// Each of these would take billions of steps if a row visited all others of its key.
func TestManyRowsOfOneKey(t *testing.T) {
	const rows = 40_000
	definitions := fmt.Sprintf(`CREATE TABLE numbers (i INT, ts AS TO_TIMESTAMP_LTZ(i, 3), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen',
			'rows-per-second' = '1000000000', 'fields.i.kind' = 'sequence', 'fields.i.start' = '1', 'fields.i.end' = '%d');
		CREATE VIEW n AS SELECT i, i / 100000 AS k, MOD(i * 7919, %[1]d) AS shuffled, NULLIF(i, 5) AS gapped, ts FROM numbers;
		CREATE VIEW changing AS SELECT shuffled / 2 AS id, MAX(i) AS latest, MIN(shuffled) - COUNT(*) AS score FROM n GROUP BY shuffled / 2;
		CREATE VIEW windowed AS SELECT * FROM TUMBLE(TABLE n, DESCRIPTOR(ts), INTERVAL '1' DAY);`, rows)
	const batch, multi = `SET 'execution.runtime-mode' = 'batch';`, `SET 'table.optimizer.multi-join.enabled' = 'true';`
	for _, c := range []struct {
		settings, query string
		want            int
	}{
		{"", `SELECT i FROM n WHERE gapped NOT IN (SELECT shuffled * 2 FROM n)`, rows/2 - 1},
		{"", `SELECT i FROM n WHERE i NOT IN (SELECT gapped FROM n) UNION ALL SELECT 1`, 1},
		{batch, `SELECT i FROM n WHERE (gapped, k) NOT IN (SELECT shuffled * 2, k FROM n)`, rows/2 - 1},
		{`SET 'table.exec.state.ttl' = '1 d';`, `SELECT i FROM n WHERE k IN (SELECT k FROM n)`, rows},
		{"", `SELECT a.i FROM n a JOIN n b ON a.i = b.i OR a.shuffled = b.shuffled`, rows},
		{batch, `SELECT a.i FROM n a JOIN n b ON a.i = b.i OR a.shuffled = b.shuffled`, rows},
		{multi, `SELECT a.i FROM n a LEFT JOIN n b ON a.k = b.k AND a.i = b.i JOIN n c ON c.k = a.k AND c.shuffled = a.i`, rows - 1},
		{"", `SELECT i FROM windowed a WHERE i NOT IN (SELECT shuffled FROM windowed b WHERE a.window_start = b.window_start AND a.window_end = b.window_end)`, 1},
		{"", `SELECT id FROM changing ORDER BY score LIMIT 15000`, 15000},
		{"", `SELECT id FROM changing ORDER BY latest DESC LIMIT 15000`, 15000},
		{"", `SELECT i FROM n ORDER BY shuffled LIMIT 3 OFFSET 30000`, 3},
		{"", `SELECT * FROM n MATCH_RECOGNIZE (ORDER BY ts MEASURES COUNT(B.i) AS taken PATTERN (A B+ C)
			DEFINE A AS i = 1, B AS COUNT(B.i) < 39000 AND B.i > A.i) WHERE taken = 38999`, 1},
		{"", `SELECT * FROM n MATCH_RECOGNIZE (ORDER BY ts MEASURES FIRST(B.i) AS began PATTERN (B+ C) WITHIN INTERVAL '30' SECOND
			DEFINE B AS i < 39000, C AS i = 39000) WHERE began = 9001`, 1},
	} {
		r := newTrial(t)
		r.options.Settings["parallelism.default"] = "1"
		r.run(compile(t, c.settings+definitions+"SELECT COUNT(*) FROM ("+c.query+")"), -1)
		lines := strings.Fields(r.printed.String())
		if got := lines[len(lines)-1][2:]; got != fmt.Sprint("[", c.want, "]") {
			t.Errorf("%s\ngot %s rows, want %d", c.query, got, c.want)
		}
	}
}
