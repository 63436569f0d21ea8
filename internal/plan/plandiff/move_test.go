package plandiff_test

import (
	"os"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
)

func compileFor(t *testing.T, flink settings.FlinkVersion, sql string) *fsqlc.Job {
	t.Helper()
	session, err := fsqlc.NewSession(fsqlc.Config{Flink: flink, Variables: map[string]string{"ORDERS": "orders", "TOPIC": "t", "BROKERS": "b:9092"}})
	check(t, err)
	script, err := session.Load(source.NewFile("job.sql", sql))
	check(t, err)
	return script.Jobs()[0]
}

func TestVerdictsOnMovesAreThoseThatFlinkShowed(t *testing.T) {
	var file struct {
		Tables string
		Jobs   []struct{ Name, SQL, Since, Loses, Breaks string }
	}
	text, err := os.ReadFile("testdata/moves.yaml")
	check(t, err)
	check(t, yaml.Unmarshal(text, &file))
	targets := settings.FlinkTargets()
	for _, job := range file.Jobs {
		for i, from := range targets[:len(targets)-1] {
			if to := targets[i+1]; job.Since != to.String() {
				before, after := compileFor(t, from, file.Tables+job.SQL), compileFor(t, to, file.Tables+job.SQL)
				if doubts := plandiff.Kept(before.Plan, from, to).StateDoubts(); (doubts != nil) != (job.Breaks == to.String()) {
					t.Errorf("%s, kept on %s: %v", job.Name, to, doubts)
				}
				diff := plandiff.Compare(before.Plan, after.Plan)
				if diff.MoveTo(from, to, after.Logical); (diff.StateDoubts() != nil) != (job.Loses == to.String() || job.Breaks == to.String()) {
					t.Errorf("%s, compiled for %s: %v", job.Name, to, diff.StateDoubts())
				}
			}
		}
	}
}

func TestAConnectorThatWasNeverMovedIsNotProven(t *testing.T) {
	job := compileFor(t, settings.Flink120, `CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen');
		CREATE TABLE shown (n INT) WITH ('connector' = 'print'); INSERT INTO shown SELECT n FROM numbers`)
	if kept := plandiff.Kept(job.Plan, settings.Flink120, settings.Flink22); len(kept.StateDoubts()) != 1 || kept.LeavesState() {
		t.Error(plandiff.Report{Diff: kept}.Text())
	}
}
