package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

const visitTables = `CREATE TABLE visits (page STRING, seconds INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
WITH ('connector' = 'filesystem', 'path' = 'visits.csv', 'format' = 'csv');
CREATE TABLE pages (page STRING, n BIGINT) WITH ('connector' = 'print');
`

func TestAPlanWithoutOptionsTakesThemFromTheCatalog(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "visits.csv", "home,3,2024-03-01 10:00:00\n")
	putFile(t, "tables.sql", visitTables)
	putFile(t, "moved.sql", strings.Replace(visitTables, "visits.csv", "other.csv", 1))
	putFile(t, "retyped.sql", strings.Replace(visitTables, "seconds INT", "seconds STRING", 1))
	putFile(t, "job.sql", visitTables+"INSERT INTO pages SELECT page, COUNT(*) FROM visits GROUP BY page;")
	call(t, "", "compile", "job.sql", "-o", "whole.json").expect(t, 0, "", "")
	whole, err := os.ReadFile("whole.json")
	if err != nil {
		t.Fatal(err)
	}
	putFile(t, "bare.json", regexp.MustCompile(`,\s*"options"\s*:\s*\{[^}]*\}`).ReplaceAllString(string(whole), ""))

	call(t, "", "explain", "bare.json", "--catalog", "tables.sql").expect(t, 0, "GroupAggregate", "")
	call(t, "", "graph", "bare.json", "--catalog", "tables.sql").expect(t, 0, "Source: visits", "")
	call(t, "", "run", "bare.json", "--catalog", "tables.sql").expect(t, 0, "+I[home, 1]", "")
	call(t, "", "run", "bare.json", "--catalog", "retyped.sql").expect(t, 1, "", "changed-table")
	call(t, "", "run", "bare.json").expect(t, 1, "", "--catalog")
	call(t, "", "diff", "bare.json", "whole.json", "--catalog", "tables.sql").expect(t, 0, "the plan is unchanged", "")
	call(t, "", "diff", "bare.json", "whole.json", "--catalog", "moved.sql").expect(t, 1, "its place changed", "")
	call(t, "", "diff", "bare.json", "job.sql").expect(t, 3, "but not its options", "")
}

func TestDiffSeesThroughHowAPlanSpellsAValue(t *testing.T) {
	t.Chdir(t.TempDir())
	const countBy = "INSERT INTO pages SELECT MAX(page), COUNT(*) FROM visits GROUP BY "
	for old, edited := range map[string]string{
		"JSON_EXISTS(page, '$.a')":               "JSON_EXISTS(page, '$.a' FALSE ON ERROR)",
		"JSON_VALUE(page, '$.a' ERROR ON ERROR)": "JSON_VALUE(page, '$.a' NULL ON EMPTY ERROR ON ERROR)",
	} {
		putFile(t, "old.sql", visitTables+countBy+old)
		call(t, visitTables+countBy+edited, "diff", "old.sql", "-").expect(t, 0, "no state is lost", "")
		call(t, visitTables+countBy+strings.NewReplacer("FALSE", "TRUE", "NULL", "ERROR").Replace(edited), "diff", "old.sql", "-").
			expect(t, 1, "its key changed", "")
	}

	const window = " FROM visits GROUP BY TUMBLE(ts, INTERVAL '1' HOUR)"
	putFile(t, "old.sql", visitTables+"INSERT INTO pages SELECT CAST(MAX(ts) AS STRING), COUNT(*)"+window)
	dropped := call(t, visitTables+"INSERT INTO pages SELECT 'all', COUNT(*)"+window, "diff", "old.sql", "-")
	if dropped.expect(t, 1, "migrat", ""); strings.Contains(dropped.stdout, "its window changed") {
		t.Errorf("the window is the same, but:\n%s", dropped.stdout)
	}
}
