package jsonplan_test

import (
	"encoding/json"
	"testing"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/jsonplan"
)

// planFor23 compiles a statement over the described tables, and returns the plan's text.
func planFor23(t *testing.T, sql string) string {
	t.Helper()
	tables, err := fsqlc.ReadFile("../golden/conformance/described/catalog.yaml")
	if err != nil {
		t.Fatal(err)
	}
	session, err := fsqlc.NewSession(fsqlc.Config{Flink: settings.Flink23, Catalogs: []*source.File{tables}})
	if err != nil {
		t.Fatal(err)
	}
	script, err := session.Load(source.NewFile("job.sql", sql+" ON CONFLICT DO DEDUPLICATE"))
	if err != nil {
		t.Fatal(err)
	}
	text, err := script.Jobs()[0].JSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func expectToReadAs(t *testing.T, text, want string) {
	t.Helper()
	plan, err := jsonplan.Read(source.NewFile("plan.json", text), function.Builtins())
	if err != nil || text == want {
		t.Fatalf("the plan is the same, or does not read: %v", err)
	}
	if written, err := jsonplan.Write(plan); err != nil || string(written) != want {
		t.Errorf("it is written as %s (%v)", written, err)
	}
}

func TestTheSecondDeltaJoinReadsAsTheFirst(t *testing.T) {
	first := planFor23(t, "INSERT INTO totals SELECT p.id, weight FROM payments p JOIN parcels x ON p.order_id = x.order_id")
	second := func(lookups int) string {
		var plan map[string]any
		if err := json.Unmarshal([]byte(first), &plan); err != nil {
			t.Fatal(err)
		}
		for _, n := range plan["nodes"].([]any) {
			if node := n.(map[string]any); node["type"] == "stream-exec-delta-join_1" {
				node["type"] = "stream-exec-delta-join_2"
				for spec, chain := range map[string]string{"lookupRightTableJoinSpec": "left2RightLookupChain", "lookupLeftTableJoinSpec": "right2LeftLookupChain"} {
					lookup := map[string]any{"deltaJoinSpec": node[spec]}
					node[spec], node[chain] = nil, map[string]any{"nodes": []any{lookup, lookup}[:lookups]}
				}
			}
		}
		text, _ := json.Marshal(plan)
		return string(text)
	}
	expectToReadAs(t, second(1), first)
	if _, err := jsonplan.Read(source.NewFile("plan.json", second(2)), function.Builtins()); !source.DiagnosticsOf(err).OnlyUnsupported() || err == nil {
		t.Errorf("a chain of delta joins gives %v", err)
	}
}
