package runner_test

import (
	"strings"
	"testing"

	"github.com/fsqlc/fsqlc/ast/source"
)

func intoTable(columns, settings, query string) string {
	return settings + `CREATE TABLE t (` + columns + `) WITH ('connector' = 'print'); INSERT INTO t ` + query
}

// Only a legacy CAST leaves a string of the wrong length for the sink to deal with.
const (
	legacyCast = `SET 'table.exec.legacy-cast-behaviour' = 'ENABLED';`
	trimPad    = legacyCast + `SET 'table.exec.sink.type-length-enforcer' = 'TRIM_PAD';`
)

func TestStatelessOperators(t *testing.T) {
	const lists = `(SELECT id, CASE WHEN id > 0 THEN ARRAY[id, id * 10] END AS xs FROM orders WHERE id < 2)`
	for sql, want := range map[string]string{
		`SELECT id, x FROM ` + lists + ` LEFT JOIN UNNEST(xs) AS u (x) ON TRUE`:                        "+I[0, null] +I[1, 1] +I[1, 10]",
		`SELECT x, n FROM ` + lists + ` CROSS JOIN UNNEST(xs) WITH ORDINALITY AS u (x, n) WHERE x > 1`: "+I[10, 2]",
		`SELECT k, v FROM UNNEST(MAP['a', 1]) AS u (k, v)`:                                             "+I[a, 1]",
		`SELECT id, COUNT(*) FROM orders WHERE id = 3 GROUP BY ROLLUP (id)`:                            "+I[3, 1] +I[null, 1]",

		intoTable(`n INT NOT NULL`, `SET 'table.exec.sink.not-null-enforcer' = 'DROP';`, `SELECT NULLIF(id, 1) FROM orders WHERE id < 3`): "+I[0] +I[2]",
		intoTable(`a CHAR(4), b VARCHAR(2)`, trimPad, `SELECT CAST(id AS CHAR(2)), 'é😀' || customer FROM orders WHERE id = 10`):           "+I[10  , é😀]",
		intoTable(`a ROW<b VARCHAR(1), c VARCHAR(1)>`, trimPad+`SET 'table.exec.sink.nested-constraint-enforcer' = 'ROWS';`,
			`SELECT ROW(customer, CAST(NULL AS STRING)) FROM orders WHERE id = 0`): "+I[+I[c, null]]",
	} {
		r := newTrial(t)
		r.run(compile(t, sql), -1)
		if got := strings.ReplaceAll(strings.TrimSpace(r.printed.String()), "\n", " "); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", sql, got, want)
		}
	}
}

func TestARowThatBreaksAConstraintFailsTheJob(t *testing.T) {
	_, err := newTrial(t).try(compile(t, intoTable(`n INT NOT NULL`, ``, `SELECT NULLIF(id, 1) FROM orders`)), -1)
	expectError(t, err, "null-in-not-null", "`n`")
	_, err = newTrial(t).try(compile(t, intoTable(`name VARCHAR(1)`, legacyCast+`SET 'table.exec.sink.type-length-enforcer' = 'ERROR';`,
		`SELECT customer FROM orders`)), -1)
	expectError(t, err, "wrong-length", "`name`")
}

func TestAnOperatorThatFailsPointsAtItsSQL(t *testing.T) {
	_, err := newTrial(t).try(compile(t, `SELECT (SELECT id FROM orders) FROM orders`), -1)
	if expectError(t, err, "row-failed", "more than one row"); !t.Failed() && source.DiagnosticsOf(err)[0].Span == (source.Span{}) {
		t.Error("the error has no place")
	}
}
