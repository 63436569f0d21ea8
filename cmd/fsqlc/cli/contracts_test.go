package cli

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// topicTable takes the columns, then a bar, then the options beside the topic's.
func topicTable(name, topic, definition string) string {
	columns, options, _ := strings.Cut(definition, "|")
	if !strings.Contains(options, "'connector'") {
		options += ", 'connector' = 'kafka', 'scan.startup.mode' = 'earliest-offset'"
	}
	return fmt.Sprintf("CREATE TABLE %s (%s) WITH ('topic' = '%s', 'properties.bootstrap.servers' = 'broker:9092', %s);\n", name, columns, topic, options)
}

func writerOf(definition string) string {
	columns, _, _ := strings.Cut(definition, "|")
	return topicTable("sent", "orders", definition) + "CREATE TABLE made (" + columns + ") WITH ('connector' = 'datagen');\nINSERT INTO sent SELECT * FROM made;"
}

func readerOf(definition string) string {
	return topicTable("received", "orders", definition) + "SELECT * FROM received;"
}

const (
	asJSON       = "|'format' = 'json'"
	asCSV        = "|'format' = 'csv'"
	asRegistered = "|'format' = 'avro-confluent', 'avro-confluent.url' = 'http://registry'"
	asUpserts    = ", PRIMARY KEY (id) NOT ENFORCED|'connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json'"
)

func TestAReaderIsHeldToItsWriter(t *testing.T) {
	for _, c := range [][3]string{
		{"id INT, total INT" + asJSON, "total BIGINT" + asJSON, ""},
		{"id INT, total INT" + asJSON, "id STRING, total DOUBLE" + asJSON, ""},
		{"id INT, total INT" + asJSON, "id INT, totals INT" + asJSON, "`totals` is not written, so it is always NULL; the writer has `total`"},
		{"id BIGINT" + asJSON, "id INT" + asJSON, "`id` is read as INT, and written as BIGINT"},
		{"r ROW<a INT>" + asJSON, "r ROW<a ARRAY<INT>>" + asJSON, "`r.a` is read as ARRAY<INT>"},
		{"id INT" + asJSON, "id INT" + asCSV, "the format is 'csv' here, and 'json' is written"},
		{"id INT|'format' = 'debezium-json'", "id INT" + asJSON, "and 'debezium-json' is written"},
		{"id INT|'format' = 'debezium-json'", "after ROW<id INT>, op STRING" + asJSON, ""},
		{"id INT" + asJSON, "line STRING|'format' = 'raw'", ""},
		{"a INT, b INT" + asCSV, "x INT, y INT" + asCSV, ""},
		{"a INT, b INT" + asCSV, "b INT, a INT" + asCSV, "`b` is read as column 1 but written as column 2"},
		{"a INT, b INT" + asCSV, "a INT, b INT" + asCSV + ", 'csv.field-delimiter' = ';'", "'csv.field-delimiter'"},
		{"ts TIMESTAMP(3)" + asJSON, "ts TIMESTAMP(3)" + asJSON + ", 'json.timestamp-format.standard' = 'ISO-8601'", "timestamp-format"},
		{"id INT" + asRegistered, "id BIGINT" + asRegistered, ""},
		{"id INT" + asRegistered, "id STRING" + asRegistered, "`id` is read as STRING"},
		{"id INT" + asJSON, "id INT" + asUpserts, "needs a key in each message"},
	} {
		inRepository(t, map[string]string{"writer.sql": writerOf(c[0]), "reader.sql": readerOf(c[1])})
		if checked := call(t, "", "check"); c[2] == "" {
			checked.expect(t, 0, "", "planned 2 of 2 jobs")
			checked.lacks(t, "broken-contract")
		} else {
			checked.expect(t, 0, c[2], "")
			checked.expect(t, 0, "writer.sql:3:13: note[broken-contract]", "")
			call(t, "", "check", "reader.sql").expect(t, 0, c[2], "")
		}
	}
}

func TestAContractConcernsOnlyWhatIsReadOnOneCluster(t *testing.T) {
	reader := readerOf("id INT, other INT" + asJSON)
	for _, healthy := range []string{
		strings.Replace(reader, "*", "id", 1), strings.Replace(reader, "broker:", "elsewhere:", 1),
		strings.Replace(reader, "SELECT", "-- fsqlc:ignore broken-contract\nSELECT", 1),
	} {
		inRepository(t, map[string]string{"writer.sql": writerOf("id INT" + asJSON), "reader.sql": healthy})
		call(t, "", "check").expect(t, 0, "", "0 errors, 0 warnings")
	}
	inRepository(t, map[string]string{
		"writer.sql": endlessEvents + topicTable("sent", "orders", "id INT, n BIGINT"+asUpserts) + "INSERT INTO sent SELECT n, COUNT(*) FROM events GROUP BY n;",
		"reader.sql": readerOf("id INT, n BIGINT" + asJSON),
	})
	call(t, "", "check").expect(t, 0, "takes each update for a new row", "")
}

func chainOfJobs() map[string]string {
	return map[string]string{
		"jobs/first.sql": writerOf("id INT, total INT" + asJSON),
		"jobs/second.sql": topicTable("received", "orders", "id INT, total INT"+asJSON) + topicTable("taxed", "taxed", "id INT, tax INT"+asJSON) +
			"INSERT INTO taxed SELECT id, total / 5 FROM received WHERE id > 1;",
		"jobs/third.sql": topicTable("taxed", "taxed", "tax INT"+asJSON) + "CREATE TABLE shown (due INT) WITH ('connector' = 'print');\n" +
			"INSERT INTO shown SELECT tax FROM taxed;",
		"jobs/apart.sql": printNumbers,
	}
}

func TestTheMapLinksJobsAndFollowsAColumn(t *testing.T) {
	inRepository(t, chainOfJobs())
	call(t, "", "graph", "jobs", "--format", "mmd").expect(t, 0, "n2 --> n5\n  n5 --> n3\n  n3 --> n6\n  n6 --> n4\n", "")
	around := call(t, "", "graph", "jobs", "--around", "taxed")
	around.expect(t, 0, "first.sql", "")
	around.lacks(t, "apart.sql")
	call(t, "", "graph", "jobs", "--column", "taxed.tx").expect(t, 1, "", "did you mean taxed.tax?")

	type column struct{ Column string }
	var lineage struct {
		Jobs []struct {
			Name    string
			Columns []struct {
				From, To column
				Copied   bool
			}
		}
	}
	if err := json.Unmarshal([]byte(call(t, "", "graph", "jobs", "--column", "taxed.tax", "--format", "json").stdout), &lineage); err != nil {
		t.Fatal(err)
	}
	const want = "[{jobs/apart.sql []} {jobs/first.sql [{{total} {total} true}]} {jobs/second.sql [{{total} {tax} false}]} {jobs/third.sql [{{tax} {due} true}]}]"
	if got := fmt.Sprint(lineage.Jobs); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestGraphAgainstACommit(t *testing.T) {
	git := newRepository(t)
	putFile(t, "jobs/gone.sql", printNumbers)
	git("add", ".")
	git("commit", "-m", "second")
	git("rm", "jobs/gone.sql")
	putFile(t, "jobs/sum.sql", maxJob)
	drawn := call(t, "", "graph", "jobs", "--against", "HEAD")
	drawn.expect(t, 0, "gone.sql", "")
	drawn.expect(t, 0, "dashed", "")
	call(t, "", "graph", "jobs/sum.sql", "--against", "HEAD").expect(t, 0, `fillcolor="#ffd8d3"`, "")
}

func TestDiffNamesTheReadersThatAnOutputBreaks(t *testing.T) {
	git := newRepository(t)
	old := writerOf("id INT, total INT, spare INT" + asJSON)
	putFile(t, "jobs/writer.sql", old)
	putFile(t, "jobs/reader.sql", readerOf("id INT, total INT"+asJSON))
	call(t, "", "compile", "jobs/writer.sql", "-o", "old.json").expect(t, 0, "", "")
	git("add", ".")
	git("commit", "-m", "second")
	diff := func(flags ...string) outcome {
		return call(t, "", append([]string{"diff", "--against", "HEAD", "jobs/writer.sql"}, flags...)...)
	}
	rename := func(from, to string) {
		putFile(t, "jobs/writer.sql", strings.Replace(old, from, to, 1))
	}

	rename("spare", "extra")
	diff().expect(t, 0, "its output changed\n\nWhat `sent` writes to 'orders':\n  - `spare` is no longer written\n  - `extra` is new\n", "")
	rename("'orders'", "'other'")
	diff().expect(t, 1, "no job writes there any more", "")

	rename("total", "amount")
	broken := diff()
	broken.expect(t, 1, "jobs/reader.sql:2:15 reads 'orders' as `received`: `total` is not written", "")
	for format, text := range map[string]string{"json": `"brokenReaders"`, "sarif": "broken-contract", "github": "::error", "markdown": "Readers that"} {
		diff("--format", format).expect(t, 1, text, "")
	}
	_, token, _ := strings.Cut(broken.stdout, "--waive ")
	diff("--waive", token[:8]).expect(t, 0, "(waived)", "")
	call(t, "", "compile", "jobs/writer.sql", "-o", "new.json").expect(t, 0, "", "")
	call(t, "", "diff", "old.json", "new.json").expect(t, 1, "a reader would break", "")

	putFile(t, "jobs/reader.sql", readerOf("id INT, amount INT"+asJSON))
	diff().expect(t, 0, "`total` is no longer written", "")
}

func TestDiffKnowsTheRegistrysRule(t *testing.T) {
	for columns, refused := range map[string]bool{"id BIGINT": false, "id INT, n INT": false, "id STRING": true, "id INT, n INT NOT NULL": true} {
		inRepository(t, map[string]string{"old.sql": writerOf("id INT" + asRegistered), "new.sql": writerOf(columns + asRegistered)})
		if said := call(t, "", "diff", "old.sql", "new.sql").stdout; strings.Contains(said, "BACKWARD") != refused || !strings.Contains(said, "its output changed") {
			t.Errorf("for %s:\n%s", columns, said)
		}
	}
}

func TestDiffFailsWhereAnotherScriptBreaksAJob(t *testing.T) {
	git := newRepository(t)
	putFile(t, "lake/tables.sql", openLake+lakeOrders)
	putFile(t, "lake/job.sql", openLake+"INSERT INTO orders (id, amount) VALUES (1, 2);")
	git("add", ".")
	git("commit", "-m", "second")
	putFile(t, "lake/tables.sql", openLake+strings.Replace(lakeOrders, "amount", "total", 1))
	call(t, "", "diff", "--against", "HEAD").expect(t, 1, "lake/job.sql: changed, and cannot be compared", "")
}

func TestEachBrokenReaderHasItsOwnWaiver(t *testing.T) {
	reader := readerOf("id INT, total INT" + asJSON)
	inRepository(t, map[string]string{
		"old.sql": writerOf("id INT, total INT" + asJSON), "new.sql": writerOf("id INT" + asJSON), "a/job.sql": reader, "b/job.sql": reader,
		"fsqlc.yaml": "exclude: [old.sql]",
	})
	waivers := regexp.MustCompile(`NULL. To accept (\w+)`).FindAllStringSubmatch(call(t, "", "diff", "old.sql", "new.sql").stdout, -1)
	if len(waivers) != 2 || waivers[0][1] == waivers[1][1] {
		t.Errorf("the waivers are %v", waivers)
	}
}
