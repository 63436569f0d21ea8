package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/golden"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// A trial is a query over a history, and one way to run it.
type trial struct {
	seed  uint64
	query relation
	// parts are the relations inside the query, which a failure may be reduced to.
	parts     []relation
	history   history
	settings  settings.Settings
	variation golden.Variation
}

func newTrial(seed uint64) trial {
	g := newGenerator(seed)
	g.keyed, g.crowded = true, g.chance(4)
	if g.tables = searchTables; g.chance(30) {
		g.tables = slices.DeleteFunc(slices.Clone(g.tables), func(t table) bool { return t.changes != inserts })
	}
	t := trial{seed: seed, query: g.query()}
	t.parts, t.history, t.settings = g.parts, g.history(t.query), g.tuning(t.query)
	t.variation = golden.Variation{BatchRows: pick(g, []int{0, 0, 1, 3}), Parallelism: pick(g, []int{1, 1, 2, 3})}
	if g.chance(15) {
		t.variation.RestartAfter = g.between(1, len(t.history))
	}
	return t
}

// tuning returns settings that must not change a result.
func (g *generator) tuning(query relation) settings.Settings {
	// A primary key takes no NULL, so rows that have one there are left out on both sides.
	chosen := settings.Settings{settings.NotNullEnforcer.Name: "DROP"}
	if g.chance(35) {
		chosen[settings.MiniBatch.Name], chosen[settings.MiniBatchLatency.Name] = "true", "1 s"
		chosen[settings.MiniBatchSize.Name] = g.oneOf("2", "3", "5", "1000")
		chosen[settings.AggregatePhases.Name] = g.oneOf("AUTO", "AUTO", "ONE_PHASE")
		chosen[settings.SplitDistinct.Name] = g.oneOf("true", "false")
		chosen[settings.DeduplicateCompact.Name] = g.oneOf("true", "false")
	}
	for _, name := range []string{settings.MultiJoin.Name, settings.JoinReorder.Name} {
		if g.chance(12) || g.crowded && g.chance(40) {
			chosen[name] = "true"
		}
	}
	if g.chance(15) && !strings.Contains(query.sql, "FROM moves") {
		chosen[settings.CDCEventsDuplicate.Name] = "true"
	}
	return chosen
}

// errNoAnswer marks a query that one of the two modes refuses, such as a sort by a key that folds to a constant.
var errNoAnswer = errors.New("no answer")

// A target is the table that a trial must leave. With no key, it takes retractions.
type target struct {
	key     []int
	rows    []fsqlc.Row
	updates bool
}

func (t trial) target(ctx context.Context) (target, error) {
	job, err := compileJob(t.settings, t.definitions()+t.query.sql)
	if err != nil {
		return target{}, refusal(err)
	}
	_, final := t.history.replay()
	rows, err := inBatchMode(ctx, t.query, final)
	if err != nil {
		return target{}, refusal(err)
	}
	derived := props.New().UpsertKeys(job.Physical[0].Inputs()[0])
	for _, key := range derived {
		if !isUnique(rows, key) {
			return target{rows: rows}, fmt.Errorf("the planner takes the columns %v for a key, and they repeat", key)
		}
	}
	key := newGenerator(^t.seed).sinkKey(derived, rows, len(t.query.columns))
	want := target{key: key, rows: slices.DeleteFunc(rows, func(row fsqlc.Row) bool { return slices.Contains(valuesAt(row, key), nil) })}
	want.updates = job.Plan.Sinks()[0].Operator.(*execnode.Sink).InputChangelog.Updates()
	return want, nil
}

// refusal tells a refusal of the SQL from a fault.
func refusal(err error) error {
	refused := []source.Code{"batch-only", "streaming-only", "missing-primary-key", "bad-temporal-join", "rank-range", source.CodeUnsupported}
	if found := source.DiagnosticsOf(err); len(found) > 0 && slices.Contains(refused, found[0].Code) {
		return fmt.Errorf("%w: %s", errNoAnswer, found[0].Message)
	}
	return err
}

// sinkKey picks a key that the planner has derived, or any columns in which the rows differ, or nil.
func (g *generator) sinkKey(derived props.Keys, rows []fsqlc.Row, width int) []int {
	if derived = slices.DeleteFunc(slices.Clone(derived), func(key []int) bool { return len(key) == 0 }); len(derived) > 0 && g.chance(70) {
		return pick(g, derived)
	}
	shuffled := g.Perm(width)
	for _, count := range rex.Ordinals(1, width+1) {
		if isUnique(rows, shuffled[:count]) && g.chance(80) {
			return shuffled[:count]
		}
	}
	return nil
}

func valuesAt(row fsqlc.Row, columns []int) (values fsqlc.Row) {
	for _, i := range columns {
		values = append(values, row[i])
	}
	return values
}

func isUnique(rows []fsqlc.Row, columns []int) bool {
	seen := map[string]bool{}
	for _, row := range rows {
		seen[inJSON(valuesAt(row, columns))] = true
	}
	return len(seen) == len(rows)
}

func compileJob(inForce settings.Settings, script string) (*fsqlc.Job, error) {
	session, err := fsqlc.NewSession(fsqlc.Config{Settings: inForce.Merged(settings.Settings{settings.TimeZone.Name: "UTC"})})
	if err != nil {
		return nil, err
	}
	loaded, err := session.Load(source.NewFile("job.sql", script))
	if err != nil {
		return nil, err
	}
	return loaded.Jobs()[0], nil
}

func (t trial) definitions() (sql string) {
	for _, table := range searchTables {
		if table.isReadBy(t.query) {
			sql += table.definition(table.name)
		}
	}
	return sql
}

func (w target) definition(name string, columns []column) string {
	schema := joined(columns, func(c column) string { return c.name + " " + c.kind.widestType() })
	if w.key == nil {
		return fmt.Sprintf("CREATE TABLE %s (%s) WITH ('connector' = 'print');\n", name, schema)
	}
	key := joined(w.key, func(i int) string { return columns[i].name })
	return fmt.Sprintf("CREATE TABLE %s (%s, PRIMARY KEY (%s) NOT ENFORCED) WITH (%s);\n", name, schema, key, upsertOptions)
}

// testFile returns the trial as a file for `fsqlc test`.
func (t trial) testFile(want target) string {
	var text strings.Builder
	fmt.Fprintf(&text, "tests:\n  - name: seed %d\n    # Run with %+v.\n    settings: %s\n    sql: |\n", t.seed, t.variation, inJSON(t.settings))
	for line := range strings.Lines(t.definitions() + want.definition("target", t.query.columns) + "INSERT INTO target " + t.query.sql + ";\n") {
		text.WriteString("      " + line)
	}
	text.WriteString("    steps:\n")
	changes, _ := t.history.replay()
	for i, c := range changes {
		if i == 0 || changes[i-1].table != c.table {
			fmt.Fprintf(&text, "      - rows:\n          %s:\n", c.table.name)
		}
		for _, row := range c.fixtures() {
			fmt.Fprintf(&text, "            - %s\n", inJSON(row))
		}
	}
	fmt.Fprintf(&text, "    expect: {target: {table: %s}}\n", inJSON(append([]fsqlc.Row{}, want.rows...)))
	return text.String()
}

func inJSON(value any) string {
	// The values are our own, so they always encode.
	text, _ := json.Marshal(value)
	return string(text)
}

// An attempt runs a trial, and returns how its result is wrong.
type attempt func(trial) (target, error)

func (t trial) onRunner(ctx context.Context) (target, error) {
	want, err := t.target(ctx)
	if err != nil {
		return want, err
	}
	suite, err := golden.Read(source.NewFile("trial"+golden.Suffix, t.testFile(want)))
	if err != nil {
		return want, err
	}
	return want, refusal(suite.Cases[0].Run(ctx, golden.Options{Variation: &t.variation}).Err)
}

func isFault(err error) bool { return err != nil && !errors.Is(err, errNoAnswer) }

// reduced returns the simplest trial that it finds to fail as well.
func (t trial) reduced(try attempt) trial {
	take := func(simpler trial) bool {
		_, err := try(simpler)
		if isFault(err) {
			t = simpler
		}
		return isFault(err)
	}
	for _, part := range t.parts {
		simpler := t
		simpler.query = part
		simpler.history = slices.DeleteFunc(slices.Clone(t.history), func(w write) bool { return !w.table.isReadBy(part) })
		if take(simpler) {
			break
		}
	}
	for _, v := range []golden.Variation{{}, {Parallelism: t.variation.Parallelism}, {RestartAfter: t.variation.RestartAfter}} {
		simpler := t
		if simpler.variation = v; take(simpler) {
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.settings)) {
		if t.settings[name] == "true" {
			simpler := t
			simpler.settings = maps.Clone(t.settings)
			delete(simpler.settings, name)
			take(simpler)
		}
	}
	for i := len(t.history) - 1; i >= 0; i-- {
		simpler := t
		simpler.history = slices.Delete(slices.Clone(t.history), i, i+1)
		take(simpler)
	}
	return t
}
