package fsqlc_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc"
)

// sortedTables has the same rows in "plain", a CSV file, and in "grouped", a Parquet file of several row groups or pages.
// "narrow" is that file with a type that its last rows do not fit.
func sortedTables(t *testing.T, small string) *fsqlc.Session {
	t.Helper()
	dir := t.TempDir()
	var text strings.Builder
	for n := range 5000 {
		at, nullable := time.Date(2024, 1, 1, n, 0, 0, 0, time.UTC), fmt.Sprint(2500-n)
		if n/1000 == 2 || n%7 == 0 {
			nullable = ""
		}
		fmt.Fprintf(&text, "%d,%s,%c%04d,%s,%s,%d\n", n, nullable, []rune("azé世😀")[n/1000], n, at.Format(time.DateOnly), at.Format(time.DateTime), n/4900<<40)
	}
	if err := os.WriteFile(filepath.Join(dir, "plain"), []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	const columns = "n INT, m BIGINT, s STRING, d DATE, ts TIMESTAMP(3)"
	parquet := fmt.Sprintf(`'connector' = 'filesystem', 'format' = 'parquet', 'path' = '%s/grouped', 'parquet.%s.size' = '1 kb',
		'parquet.write.int64.timestamp' = 'true', 'parquet.utc-timezone' = 'true'`, dir, small)
	session := sessionWith(t, fsqlc.Config{}, fmt.Sprintf(`
		CREATE TABLE plain (%[1]s, big BIGINT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%[2]s/plain');
		CREATE TABLE grouped (%[1]s, big BIGINT, list ARRAY<BIGINT>, odd BOOLEAN, kind STRING) WITH (%[3]s);
		CREATE TABLE narrow (big INT, %[1]s) WITH (%[3]s)`, columns, dir, parquet))
	const more = `CREATE VIEW widened AS SELECT *, CASE WHEN n % 3 > 0 THEN ARRAY[m, n, m] END AS list, m % 2 = 1 AS odd,
		SUBSTRING(s, 4) AS kind FROM plain;`
	if err := session.Exec(t.Context(), more+"INSERT INTO grouped SELECT * FROM widened"); err != nil {
		t.Fatal(err)
	}
	return session
}

func TestFiltersSkipRowGroupsAndPages(t *testing.T) {
	for _, small := range []string{"block", "page"} {
		t.Run(small, func(t *testing.T) {
			session := sortedTables(t, small)
			checkSkips(t, session)
			checkSkippedPartsHoldNoWantedRow(t, session)
		})
	}
}

func checkSkips(t *testing.T, session *fsqlc.Session) {
	for filter, skips := range map[string]bool{
		"n < 10": true, "10 >= n": true, "n IN (1, 3000)": true, "n BETWEEN 5 AND 9.5": true, "m > 2490": true, "s = 'a0001'": true,
		"d <= DATE '2024-01-02'": true, "ts < TIMESTAMP '2024-01-02 00:00:00'": true, "n < 10 AND s LIKE '%1'": true,
		"n > 10": false, "n < 10 OR s LIKE '%1'": false, "m IS NULL": false, "n <> 4999": false, "-n < 0": false,
	} {
		got, err := amounts(t, session, "SELECT n + big FROM narrow WHERE "+filter)
		if skips && (err != nil || len(got) == 0) || !skips && (err == nil || !strings.Contains(err.Error(), "does not fit")) {
			t.Errorf("%s: got %d rows, %v", filter, len(got), err)
		}
	}
}

func checkSkippedPartsHoldNoWantedRow(t *testing.T, session *fsqlc.Session) {
	const digest = "SELECT CAST(HASH_CODE(CONCAT_WS('|', s, CAST(m AS STRING), CAST(list AS STRING), CAST(odd AS STRING), kind)) AS BIGINT) FROM "
	random := rand.New(rand.NewPCG(1, 2))
	comparison := func() string {
		// Most constants lie at the edge of a row group.
		n := 1024*random.IntN(6) + random.IntN(3) - 1
		at := time.Date(2024, 1, 1, n, 0, 0, 0, time.UTC)
		sides := [][]string{
			{"n", fmt.Sprint(n)}, {"n", fmt.Sprint(n, ".5")}, {"m", fmt.Sprint(2500 - n)}, {"CAST(n AS TINYINT)", "3"}, {"CAST(n AS STRING)", "'2'"},
			{"s", fmt.Sprintf("'%c%04d'", []rune("azé世😀😀")[n/1000], n)},
			{"d", at.Format("DATE '2006-01-02'")}, {"ts", at.Format("TIMESTAMP '2006-01-02 15:04:05'")}, {"CAST(d AS TIMESTAMP(0))", at.Format("TIMESTAMP '2006-01-02 15:04:05'")},
		}[random.IntN(9)]
		first := random.IntN(2)
		return sides[first] + []string{" = ", " <> ", " < ", " <= ", " > ", " >= "}[random.IntN(6)] + sides[1-first]
	}
	for range 100 {
		filter := comparison()
		for range random.IntN(3) {
			filter = fmt.Sprintf([]string{"(%s) AND %s", "(%s) OR %s", "NOT (%s) AND %s"}[random.IntN(3)], filter, comparison())
		}
		want, err := amounts(t, session, digest+"widened WHERE "+filter)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := amounts(t, session, digest+"grouped WHERE "+filter); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %d rows, want %d; %v", filter, len(got), len(want), err)
		}
	}
}
