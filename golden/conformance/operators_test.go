package conformance_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/analysis"
	"github.com/fsqlc/fsqlc/golden/internal/conformance"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/tool/realflink"
)

// The suites have no case for these kinds of node.
const (
	batch  = "SET 'execution.runtime-mode' = 'batch';"
	orders = `CREATE TABLE orders (id INT, ts TIMESTAMP(3), pt AS PROCTIME()) WITH ('connector' = 'filesystem', 'path' = 'o', 'format' = 'csv');
		CREATE TABLE printed (id INT) WITH ('connector' = 'print');`
	lookup = orders + `CREATE TABLE known (id INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db/shop', 'table-name' = 'known');
		INSERT INTO printed SELECT k.id FROM orders o JOIN known FOR SYSTEM_TIME AS OF o.pt k ON o.id = k.id`
	multiJoin = orders + `SET 'table.optimizer.multi-join.enabled' = 'true';
		INSERT INTO printed SELECT c.id FROM orders a JOIN orders b ON a.id = b.id LEFT JOIN orders c ON a.id = c.id`
	sort  = orders + `SET '__table.exec.sort.non-temporal.enabled__' = 'true'; INSERT INTO printed SELECT id FROM orders ORDER BY id`
	match = orders + `INSERT INTO printed SELECT * FROM orders MATCH_RECOGNIZE (ORDER BY ts MEASURES A.id AS id PATTERN (A) DEFINE A AS id > 1)`
)

// A new kind of node fails here until a case has it, and is then held to all that the tools ask of it.
func TestEveryKindOfNodeAnswersAlikeInAScriptAndItsPlan(t *testing.T) {
	suites, err := conformance.ReadSuites("suites", realflink.DefaultVersion)
	if err != nil {
		t.Fatal(err)
	}
	scripts := map[string]string{"lookup": lookup, "batch lookup": batch + lookup, "batch match": batch + match, "multi-join": multiJoin, "sort": sort}
	for _, suite := range suites {
		for _, c := range suite.Cases {
			scripts[c.ID()] = c.Script()
		}
	}
	seen := map[string]bool{}
	check := func(id string, session *fsqlc.Session, compiled *fsqlc.Job) {
		text, err := compiled.JSON()
		if err != nil {
			return
		}
		read, err := session.ReadPlan(source.NewFile("plan.json", string(text)))
		if err != nil {
			t.Fatalf("%s: %v", id, err)
		}
		stored := analysis.Describe(read.Plan, nil).Operators
		for i, o := range analysis.Describe(compiled.Plan, compiled.Origins).Operators {
			seen[execnode.TypeName(o.Node.Operator, compiled.Plan.Batch)] = true
			for _, fault := range disagreements(o, stored[i]) {
				t.Errorf("%s: %s %s", id, o.Label(), fault)
			}
		}
		if diff := plandiff.Compare(read.Plan, compiled.Plan); !diff.Unchanged() {
			t.Errorf("%s differs from its own plan:\n%s", id, plandiff.Report{Diff: diff}.Text())
		}
	}
	for id, sql := range scripts {
		// A script that gives no plan is for TestFlink to judge.
		session := newSession(t, 0)
		if script, err := session.Load(source.NewFile("case.sql", sql)); err == nil && len(script.Jobs()) > 0 {
			check(id, session, script.Jobs()[0])
		}
	}
	for flink, name := range describedScripts {
		session := newSession(t, flink, describedCatalog)
		for _, sql := range describedStatements(t, name) {
			if script, err := session.Load(source.NewFile("case.sql", sql)); err == nil && len(script.Jobs()) > 0 {
				check(sql, session, script.Jobs()[0])
			}
		}
	}
	for _, name := range slices.Concat(execnode.TypeNames(false), execnode.TypeNames(true)) {
		if !seen[name] {
			t.Errorf("no case has a %s", name)
		}
	}
}

func disagreements(o, stored *analysis.Operator) (faults []string) {
	require := func(holds bool, fault string) {
		if !holds {
			faults = append(faults, fault)
		}
	}
	_, hasNoTerms := o.Node.Operator.(*execnode.DropUpdateBefore)
	require(hasNoTerms || strings.HasPrefix(o.Node.Description, o.Name+"("), "is described as "+o.Node.Description)
	require(o.Family != "" && o.Noun != "", "has no family or noun")
	require(o.Family == execnode.Sinks || o.Changelog == o.Physical.Changelog,
		"emits "+o.Changelog.String()+", and for the planner "+o.Physical.Changelog.String())
	require(o.Changelog == stored.Changelog, "emits "+o.Changelog.String()+", and in the plan "+stored.Changelog.String())
	require(reflect.DeepEqual(o.UpsertKey, stored.UpsertKey), "has another upsert key in the plan")
	require(slices.EqualFunc(o.States, stored.States, func(a, b analysis.State) bool {
		return a.Keeps == b.Keeps && a.Bound == b.Bound && a.TTL == b.TTL && slices.Equal(a.Key, b.Key) && len(a.Stores) == len(b.Stores)
	}), "has other states in the plan")
	return faults
}
