package plandiff_test

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, text string) *fsqlc.Job {
	t.Helper()
	session, err := fsqlc.NewSession(fsqlc.Config{})
	check(t, err)
	script, err := session.Load(source.NewFile("job", text))
	check(t, err)
	job := script.Jobs()[0]
	if job.Logical != nil {
		plandiff.RecordSettings(job.Plan, job.Settings, job.SecretSettings)
	}
	return job
}

// stored returns a job's plan as its file has it.
func stored(t *testing.T, job *fsqlc.Job) *execnode.Plan {
	t.Helper()
	text, err := job.JSON()
	check(t, err)
	return load(t, string(text)).Plan
}

func expectVerdict(t *testing.T, diff *plandiff.Diff, verdict, reason string) {
	t.Helper()
	gravest := plandiff.Stateless
	for _, c := range diff.Changes {
		gravest = max(gravest, c.Verdict)
	}
	if report := (plandiff.Report{Diff: diff}).Text(); gravest.String() != verdict || !strings.Contains(report, reason) {
		t.Errorf("want %q with %q, got %q in\n%s", verdict, reason, gravest, report)
	}
}

func TestTheEditsThatAreTriedOnFlink(t *testing.T) {
	type edit struct {
		Name, SQL, Verdict, Reason string
		Edits                      []edit
	}
	var file struct {
		Tables string
		Jobs   []edit
	}
	text, err := os.ReadFile("testdata/edits.yaml")
	check(t, cmp.Or(err, yaml.Unmarshal(text, &file)))
	for _, job := range file.Jobs {
		for _, e := range job.Edits {
			t.Run(job.Name+"/"+e.Name, func(t *testing.T) {
				before, after := stored(t, load(t, file.Tables+job.SQL)), load(t, file.Tables+e.SQL)
				diff := plandiff.CompareAsStored(before, after.Plan)
				expectVerdict(t, diff, e.Verdict, e.Reason)

				diff.KeepIDs()
				byID := plandiff.CompareAsStored(before, stored(t, after))
				byID.HoldToIDs()
				expectVerdict(t, byID, e.Verdict, e.Reason)
				if again := plandiff.Compare(stored(t, after), load(t, file.Tables+e.SQL).Plan); !again.Unchanged() {
					t.Errorf("the job differs from its own plan file:\n%s", plandiff.Report{Diff: again}.Text())
				}
			})
		}
	}
}

const tables = `
	CREATE TABLE orders (id BIGINT, customer STRING, amount BIGINT, at_ms BIGINT, ts AS TO_TIMESTAMP_LTZ(at_ms, 3), WATERMARK FOR ts AS ts)
	WITH ('connector' = 'kafka', 'topic' = 'orders', 'properties.bootstrap.servers' = 'one:9092', 'format' = 'json',
		'scan.startup.mode' = 'earliest-offset');
	CREATE TABLE refunds WITH ('topic' = 'refunds') LIKE orders;
	CREATE TABLE changes (id BIGINT, customer STRING, amount BIGINT)
	WITH ('connector' = 'filesystem', 'path' = 'changes', 'format' = 'debezium-json');
	CREATE TABLE a (k STRING, n BIGINT) WITH ('connector' = 'print');
	CREATE TABLE keyed (k STRING, n BIGINT, PRIMARY KEY (k) NOT ENFORCED)
	WITH ('connector' = 'upsert-kafka', 'topic' = 'k', 'properties.bootstrap.servers' = 'one:9092', 'key.format' = 'json', 'value.format' = 'json');`

const (
	sums    = `INSERT INTO a SELECT customer, SUM(amount) FROM orders GROUP BY customer`
	meaning = "restores with another meaning"
)

func TestVerdicts(t *testing.T) {
	const daily = `INSERT INTO a SELECT 'all', COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' DAY)) GROUP BY window_start, window_end`
	const byDay = `INSERT INTO a SELECT DATE_FORMAT(ts, 'yyyy-MM-dd'), COUNT(*) FROM orders GROUP BY DATE_FORMAT(ts, 'yyyy-MM-dd')`
	const respelled = `INSERT INTO a SELECT customer, CAST(PERCENTILE(z - y, 0.5) AS BIGINT) FROM orders MATCH_RECOGNIZE (PARTITION BY customer
		ORDER BY ts MEASURES Z.id AS z, Y.id AS y PATTERN (Z Y) DEFINE Z AS amount > 1, Y AS amount > 2) GROUP BY customer`
	const tokyo = `SET 'table.local-time-zone' = 'Asia/Tokyo';`
	replaced := func(old, new string) string { return strings.ReplaceAll(sums, old, new) }
	for _, c := range []struct{ name, before, after, verdict, reason string }{
		{"another topic", sums, `ALTER TABLE orders SET ('topic' = 'sales');` + sums, meaning, "would count twice"},
		{"other brokers", sums, `ALTER TABLE orders SET ('properties.bootstrap.servers' = 'two:9092');` + sums, "is not proven safe", "may be another cluster"},
		{"one more broker", sums, `ALTER TABLE orders SET ('properties.bootstrap.servers' = 'two:9092, one:9092');` + sums, "restores", ""},
		{"a count of another table", `INSERT INTO a SELECT 'all', COUNT(*) FROM orders`, `INSERT INTO a SELECT 'all', COUNT(*) FROM refunds`,
			meaning, "from orders to refunds"},
		{"one more branch of a union", sums, replaced("FROM orders", "FROM (SELECT * FROM orders UNION ALL SELECT * FROM refunds)"), "starts empty", "it now also reads refunds"},
		{"another constant", replaced("amount", "amount * 2"), replaced("amount", "amount * 3"), meaning, "(amount * 3)"},
		{"another decimal", replaced("amount", "CAST(amount * 1.5 AS BIGINT)"), replaced("amount", "CAST(amount * 2.5 AS BIGINT)"), meaning, "2.5"},
		{"what a plan file spells in its own way", respelled, respelled, "restores", "the plan is unchanged"},
		{"a filter on a change log", replaced("orders", "changes"), replaced("orders", "changes WHERE id > 5"), meaning, "its input changed"},
		{"another time zone of a window", daily, tokyo + daily, meaning, "Asia/Tokyo"},
		{"another time zone of a key", byDay, tokyo + byDay, meaning, "Asia/Tokyo"},
		{"a time zone that nothing reads", sums, tokyo + sums, "restores", ""},
		{"a new materializer", replaced("INTO a", "INTO keyed"), `SET 'table.exec.sink.upsert-materialize' = 'FORCE';` + replaced("INTO a", "INTO keyed"),
			"cannot restore", "upsert materializer changed from off to on"},
		{"batch mode", replaced("orders", "(VALUES ('c', 1)) t (customer, amount)"),
			`SET 'execution.runtime-mode' = 'batch';` + replaced("orders", "(VALUES ('c', 1)) t (customer, amount)"), "is dropped", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			expectVerdict(t, plandiff.Compare(stored(t, load(t, tables+c.before)), load(t, tables+c.after).Plan), c.verdict, c.reason)
		})
	}
}

func TestARetiredIDIsNeverHandedOutAgain(t *testing.T) {
	plan := stored(t, load(t, tables+sums))
	retired, highest := map[int]bool{}, 0
	// The second edit takes away the highest id, which the third must not take for free.
	for _, sql := range []string{strings.Replace(sums, "SUM", "MAX", 1), `INSERT INTO a SELECT customer, amount FROM orders`, sums} {
		next := load(t, tables+sql)
		diff := plandiff.Compare(plan, next.Plan)
		diff.KeepIDs()
		for _, c := range diff.Changes {
			if c.Old != nil && (c.New == nil || c.New.ID != c.Old.ID) {
				retired[c.Old.ID] = true
			}
		}
		for _, n := range next.Plan.Nodes {
			if highest = max(highest, n.ID); retired[n.ID] {
				t.Errorf("%s has the retired id %d", n.Description, n.ID)
			}
		}
		plan = stored(t, next)
	}
	if len(retired) < 2 || retired[highest] {
		t.Errorf("the retired ids are %v", retired)
	}
}

func TestFlinkHandsOutStateByIDAlone(t *testing.T) {
	const filtered = `INSERT INTO a SELECT customer, SUM(amount) FROM changes GROUP BY customer`
	before := stored(t, load(t, tables+filtered))
	renumbered := stored(t, load(t, tables+filtered))
	for _, n := range renumbered.Nodes {
		n.ID += 100
	}
	diff := plandiff.Compare(before, renumbered)
	diff.HoldToIDs()
	expectVerdict(t, diff, "cannot restore", "its id changed from 1 to 101")

	diff = plandiff.Compare(before, stored(t, load(t, tables+strings.Replace(filtered, "SUM(amount)", "SUM(id)", 1))))
	waiver := diff.Unsafe()[0].Waiver
	if diff.HoldToIDs(); len(diff.Unsafe(waiver)) == 0 {
		t.Error("a waiver lets state be misread")
	}
}

func TestAWaiverCoversOneChangeAndWhatFollowsFromIt(t *testing.T) {
	const top = sums + ` ORDER BY 2 LIMIT 3`
	before := load(t, tables+top).Plan
	diff := plandiff.Compare(before, load(t, tables+strings.Replace(top, "SUM(amount)", "SUM(id)", 1)).Plan)
	waivers := plandiff.WaiversIn("-- fsqlc:waive " + diff.Unsafe()[0].Waiver + " ids, not amounts")
	if len(diff.Unsafe()) != 2 || len(diff.Unsafe(waivers...)) != 0 {
		t.Errorf("with %v:\n%s", waivers, plandiff.Report{Diff: diff, Waivers: waivers}.Text())
	}
	if other := plandiff.Compare(before, load(t, tables+strings.Replace(top, "SUM(amount)", "SUM(at_ms)", 1)).Plan); len(other.Unsafe(waivers...)) != 2 {
		t.Error("the waiver covers another change")
	}
}

func TestMarkdownKeepsNamesAsText(t *testing.T) {
	hostile := strings.ReplaceAll(sums, "customer", "customer || '|<b>@team\n```'")
	markdown := plandiff.Report{Title: "a_*.sql", Diff: plandiff.Compare(load(t, tables+sums).Plan, load(t, tables+hostile).Plan)}.Markdown()
	table, _, _ := strings.Cut(markdown, "<details>")
	if !strings.Contains(table, `a\_\*.sql`) || !strings.Contains(table, `\|\<b\>@&#8203;team`) || strings.Count(markdown, "\n```") != 2 {
		t.Error(markdown)
	}
}

// Users commit these tokens in their SQL, so a change to one needs an upgrade step in the changelog.
func TestWaiverTokensStayAsTheyAre(t *testing.T) {
	const joined = `INSERT INTO a SELECT o.customer, r.amount FROM orders o JOIN refunds r ON o.id = r.id AND o.amount > r.amount`
	const top = `INSERT INTO a SELECT customer, amount FROM orders ORDER BY amount LIMIT 3`
	for _, c := range []struct{ before, after, token string }{
		{sums, strings.Replace(sums, "SUM", "MAX", 1), "0ab2c67e"},
		{joined, strings.Replace(joined, ">", "<", 1), "a80ada92"},
		{top, strings.Replace(top, "3", "4", 1), "082c290e"},
	} {
		before, after := load(t, tables+c.before), load(t, tables+c.after)
		for _, diff := range []*plandiff.Diff{plandiff.Compare(before.Plan, after.Plan), plandiff.Compare(stored(t, before), stored(t, after))} {
			if got := diff.Unsafe()[0].Waiver; got != c.token {
				t.Errorf("%s\nhas the token %s, want %s", c.after, got, c.token)
			}
		}
	}
}
