package runner_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsqlc/fsqlc/catalog/settings"
)

// A condition that calls RAND keeps the operator from treating any two attempts as one.
func TestAttemptsThatAreFollowedAsOneMatchAsTheyWouldAlone(t *testing.T) {
	r, matched := rand.New(rand.NewPCG(1, 2)), 0
	oneOf := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	const trials = 40
	for range trials {
		query := fmt.Sprintf(`SELECT * FROM orders MATCH_RECOGNIZE (ORDER BY ts MEASURES FIRST(A.id) AS a, COUNT(B.id) AS b, C.id AS c
			AFTER MATCH SKIP %s PATTERN (%s C) %s DEFINE A AS %s @, B AS %s, C AS %s)`,
			oneOf("PAST LAST ROW", "PAST LAST ROW", "TO NEXT ROW", "TO LAST C"),
			oneOf("A+ B", "A+? B", "A B+?", "A B*?", "A{2,} B?", "A B+", "A+? B+?", "A{1,3} B*?"),
			oneOf("", "WITHIN INTERVAL '15' SECOND", "WITHIN INTERVAL '25' SECOND"),
			oneOf("amount > 4", "amount > 2", "amount >= 0"), oneOf("amount > 5", "amount < 60", "id <> COALESCE(LAST(B.id, 1), 0)"),
			oneOf("amount < 7", "MOD(id, 20) = 19", "MOD(id, 20) = 19 AND COUNT(B.id) < 18"))
		alone, together := newTrial(t), newTrial(t).checkpointed()
		alone.run(compile(t, strings.Replace(query, "@", "AND RAND() >= 0", 1)), -1)
		plan := compile(t, strings.Replace(query, "@", "", 1))
		together.run(plan, 30+r.IntN(60))
		if together.run(plan, -1); together.printed.String() != alone.printed.String() {
			t.Fatalf("%s\ngives\n%s\nwant\n%s", query, &together.printed, &alone.printed)
		}
		matched += min(alone.printed.Len(), 1)
	}
	if matched < trials/2 {
		t.Errorf("only %d queries have a match", matched)
	}
}

// The stored rows have only the columns that the old definition read.
func TestAMatchWithOtherMeasuresTakesNoStoredRows(t *testing.T) {
	const query = `SELECT * FROM orders MATCH_RECOGNIZE (PARTITION BY customer ORDER BY ts MEASURES FIRST(A.%s) AS a
		PATTERN (A+ B) DEFINE A AS id < 100, B AS id >= 100)`
	r, edited := newTrial(t).checkpointed(), compile(t, fmt.Sprintf(query, "amount"))
	r.run(compile(t, fmt.Sprintf(query, "id")), 50)
	_, err := r.try(edited, -1)
	expectError(t, err, "incompatible-checkpoint", "Match")
	r.options.Settings[settings.IgnoreUnclaimedState.Name] = "true"
	if r.run(edited, -1); r.printed.Len() == 0 || strings.Contains(strings.ToLower(r.printed.String()), "null") {
		t.Errorf("the edited job prints\n%s", &r.printed)
	}
}

func TestALateRowOfAMatchKeepsTheColumnsThatNothingReads(t *testing.T) {
	path, late := filepath.Join(t.TempDir(), "rows.csv"), &strings.Builder{}
	check(t, os.WriteFile(path, []byte("1,first,2024-03-01 10:00:09\n2,unread,2024-03-01 10:00:00\n"), 0o600))
	r := newTrial(t)
	r.options.LateRows = late
	r.run(compile(t, `CREATE TABLE t (id INT, note STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
		WITH ('connector' = 'filesystem', 'path' = '`+path+`', 'format' = 'csv');
		SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES A.id AS a PATTERN (A) DEFINE A AS id > 0)`), -1)
	if !strings.Contains(late.String(), `"note":"unread"`) {
		t.Errorf("the late rows are %q", late)
	}
}
