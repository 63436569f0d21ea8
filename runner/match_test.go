package runner_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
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
