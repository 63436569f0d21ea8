package conformance_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/validate"
)

var update = flag.Bool("update", false, "rewrite the golden files in described")

// describedCatalog has the functions, models and connectors that only a catalog file can give.
const describedCatalog = "described/catalog.yaml"

var describedScripts = map[settings.FlinkVersion]string{settings.Flink22: "jobs", settings.Flink23: "jobs.2.3"}

func newSession(t *testing.T, flink settings.FlinkVersion, catalogs ...string) *fsqlc.Session {
	t.Helper()
	config := fsqlc.Config{Flink: flink}
	for _, path := range catalogs {
		file, err := fsqlc.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		config.Catalogs = append(config.Catalogs, file)
	}
	session, err := fsqlc.NewSession(config)
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func describedStatements(t *testing.T, name string) []string {
	t.Helper()
	text, err := os.ReadFile("described/" + name + ".sql")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(text), ";\n"), ";\n")
}

func TestJobsOfWhatACatalogFileDescribes(t *testing.T) {
	for flink, name := range describedScripts {
		checkDescribed(t, flink, name)
	}
}

func checkDescribed(t *testing.T, flink settings.FlinkVersion, name string) {
	session, got := newSession(t, flink, describedCatalog), &strings.Builder{}
	for _, sql := range describedStatements(t, name) {
		fmt.Fprintf(got, "> %s\n", strings.TrimSpace(sql))
		script, err := session.Load(source.NewFile("job.sql", sql))
		for _, d := range append(source.DiagnosticsOf(err), script.Unchecked()...) {
			fmt.Fprintf(got, "%s: %s\n", d.Code, d.Message)
		}
		for _, step := range script.Steps {
			if result, ok := step.Operation.(*validate.Result); ok {
				fmt.Fprintln(got, result.Columns, result.Rows)
			}
		}
		for _, job := range script.Jobs() {
			_, plan, _ := strings.Cut(job.Explain(fsqlc.ExplainOptions{ChangelogMode: true}), "== Optimized Physical Plan ==\n")
			plan, _, _ = strings.Cut(plan, "\n\n")
			fmt.Fprintln(got, strings.ReplaceAll(strings.ReplaceAll(plan, "default_catalog, default_database, ", ""), "default_catalog.default_database.", ""))
			if job.Managed != nil {
				fmt.Fprintln(got, "run:", job.Managed.Message)
			}
			if text, _ := job.JSON(); bytes.Contains(text, []byte("hidden")) {
				t.Errorf("the plan of %s holds a secret", sql)
			}
		}
		fmt.Fprintln(got)
	}
	path := "described/" + name + ".golden"
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Error(diff)
	}
}

// Flink loads neither a table function whose type is no ROW, nor DEFAULT for a function's own argument.
func TestCallsHaveTheFormThatFlinkLoads(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT 1, `EXPR$0` FROM TABLE(words_of('a b'))":             "ROW<`EXPR$0` VARCHAR(2147483647)>",
		"SELECT id, 'a' FROM sessions(TABLE orders PARTITION BY id)": `{"kind":"LITERAL","value":null,"type":"INT"}`,
	} {
		script, err := newSession(t, settings.Flink22, describedCatalog).Load(source.NewFile("job.sql", "INSERT INTO texts "+sql))
		if err != nil {
			t.Fatal(err)
		}
		plan, err := script.Jobs()[0].JSON()
		var compact bytes.Buffer
		if err := errors.Join(err, json.Compact(&compact, plan)); err != nil || !strings.Contains(compact.String(), want) {
			t.Errorf("the plan of %s lacks %s: %v", sql, want, err)
		}
	}
}

func describedJob(t *testing.T, sql string) *fsqlc.Job {
	t.Helper()
	script, err := newSession(t, settings.Flink22, describedCatalog).Load(source.NewFile("job.sql", sql))
	if err != nil {
		t.Fatal(err)
	}
	return script.Jobs()[0]
}

// Flink's plan lists what was offered to a table, even where the table took none of it.
func TestDeltaJoinRestoresWhateverWasPushedIntoItsLookups(t *testing.T) {
	const sql = "INSERT INTO totals SELECT p.id, weight FROM payments p JOIN parcels x ON p.order_id = x.order_id"
	before := describedJob(t, sql).Plan
	for _, n := range before.Nodes {
		if join, ok := n.Operator.(*execnode.DeltaJoin); ok {
			table := &join.Right.Table.Source
			table.Abilities = append(slices.Clone(table.Abilities), &relplan.FilterPushDown{})
		}
	}
	for more, safe := range map[string]bool{"": true, " AND p.id > weight": false} {
		if unsafe := plandiff.Compare(before, describedJob(t, sql+more).Plan).Unsafe(); (len(unsafe) == 0) != safe {
			t.Errorf("with %q, %d changes are unsafe", more, len(unsafe))
		}
	}
}
