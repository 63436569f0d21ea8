package editsearch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/runner"
)

// table is what a keyed sink holds. A key whose row was deleted has "".
type table map[string]string

var printedChange = regexp.MustCompile(`(?m)^(out\d+)(?::\d+)?> ([+-])[IUD]\[(.*), ([^,]*)\]$`)

// written applies what a job printed for one sink, by key.
func written(printed, sink string) table {
	rows := table{}
	for _, m := range printedChange.FindAllStringSubmatch(printed, -1) {
		if m[1] == sink && m[2] == "+" {
			rows[m[3]] = m[4]
		} else if m[1] == sink {
			rows[m[3]] = ""
		}
	}
	return rows
}

// expectation is the rows that a promise stands for, in one sink.
type expectation struct {
	sink    string
	promise plandiff.Promise
	// old is what the sink held at the savepoint, and want what the runner gives for the promised input.
	old, want table
	// oldValues lets a row that was not written again keep its value.
	oldValues bool
}

// broken says how a restored job's output breaks the promise, or is "".
func (e expectation) broken(printed string) string {
	changed := written(printed, e.sink)
	keys := maps.Clone(changed)
	if e.promise != plandiff.ChangesOnly {
		maps.Copy(keys, e.want)
	}
	if e.promise == plandiff.AsIfAlways {
		maps.Copy(keys, e.old)
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		got, isNew := changed[key]
		if !isNew && e.promise == plandiff.AsIfAlways {
			if got = e.old[key]; e.oldValues && got != "" && e.want[key] != "" {
				continue
			}
		}
		if got != e.want[key] {
			return fmt.Sprintf("%s has %q for the key [%s], and should have %q", e.sink, got, key, e.want[key])
		}
	}
	return ""
}

// expect works out the rows of a promise. It runs the edited statement from the start, with filters that give
// each scan just the early rows that the promise counts. It returns false where the promise names no such rows.
func (t *Trial) expect(ctx context.Context, sink *execnode.Node, promise plandiff.Promise, resumes func(*execnode.Node) bool) (expectation, bool, error) {
	e := expectation{sink: sink.Table().ID.Name, promise: promise}
	resumed, known := t.resumedTables(sink, resumes)
	if promise == plandiff.NoPromise || !known {
		return e, false, nil
	}
	job := t.Edit.clone()
	job.inserts = slices.DeleteFunc(job.inserts, func(i *insert) bool { return i.sink != e.sink })
	if promise == plandiff.ChangesOnly && t.inheritsByChance(job, sink, resumes) {
		return e, false, nil
	}
	job.settings = job.meaningfulSettings()
	oldFilters := map[int]string{}
	if promise != plandiff.Afresh {
		for _, s := range t.Old.scans() {
			filter, err := t.oldFilter(ctx, s)
			if oldFilters[s.serial] = filter; err != nil {
				return e, false, err
			}
		}
		t.keepLostBranches(job)
	}
	text, ok := job.script(writing{data: t.data, early: func(s *scan) string {
		// A table that is read once has only early rows, so a safe edit of its filter would have to reach them.
		reachesEarly := job.readsOnce(s.table) && promise != plandiff.Afresh && s.knobs["where"] != lostBranch
		if goesOn, isRead := resumed[job.tables[s.table]["name"]]; isRead && !goesOn || reachesEarly {
			return s.knobs["where"]
		}
		return cmp.Or(oldFilters[s.serial], "FALSE")
	}})
	// With its lost branches back, a query may no longer have one right table.
	if !ok {
		return e, false, nil
	}
	printed, err := runToEnd(ctx, text)
	if e.want = written(printed, e.sink); t.Diff.OfNew(sink).Old != nil {
		e.old = written(t.printed, t.Diff.OfNew(sink).Old.Table().ID.Name)
	}
	return e, err == nil, err
}

// inheritsByChance reports whether a statement that was written anew is so like an old one that it takes over its state.
// Nothing then tells which old filter stands for which of its scans.
func (t *Trial) inheritsByChance(statement *Job, sink *execnode.Node, resumes func(*execnode.Node) bool) bool {
	for _, s := range statement.scans() {
		if slices.ContainsFunc(t.Old.scans(), func(old *scan) bool { return old.serial == s.serial }) {
			return false
		}
	}
	for queue := sink.Inputs; len(queue) > 0; queue = slices.Concat(queue[1:], queue[0].Inputs) {
		if n := queue[0]; len(n.Inputs) > 0 && resumes(n) && t.Diff.OfNew(n).Verdict == plandiff.Restores {
			return true
		}
	}
	return false
}

// meaningfulSettings returns those that decide a job's result.
func (j *Job) meaningfulSettings() knobs {
	return knobs{parallelism: "1", timeZone: j.settings[timeZone], legacyCast: j.settings[legacyCast]}
}

// oldFilter returns a condition, for the edited job, that holds for the early rows which an old scan let through.
func (t *Trial) oldFilter(ctx context.Context, s *scan) (string, error) {
	sameTable := maps.Equal(t.Old.tables[s.table], t.Edit.tables[s.table]) && t.Old.settings[timeZone] == t.Edit.settings[timeZone]
	if sameTable || s.knobs["where"] == "TRUE" || s.table == accounts {
		return s.knobs["where"], nil
	}
	job := &Job{settings: t.Old.meaningfulSettings(), tables: t.Old.tables, inserts: []*insert{
		{"out0", false, roll(nil, insertKnobs, 1), &relation{scans: []*scan{{table: s.table, knobs: s.knobs}}}},
	}}
	text, _ := job.script(writing{data: t.data})
	printed, err := runToEnd(ctx, text)
	return "id IN (" + strings.Join(slices.AppendSeq([]string{"-1"}, maps.Keys(written(printed, "out0"))), ", ") + ")", err
}

func runToEnd(ctx context.Context, sql string) (printed string, err error) {
	job, err := compile(sql)
	if err == nil {
		_, printed, err = runUntilRead(ctx, job, nil, runner.Options{Clock: runner.NewManualClock(stoppedAt)})
	}
	if err != nil {
		return "", fmt.Errorf("the reference fails:\n%s%w", indented(sql), err)
	}
	return printed, nil
}

// resumedTables says, for each table that a sink reads, whether its scans go on from the savepoint. They must agree.
func (t *Trial) resumedTables(sink *execnode.Node, resumes func(*execnode.Node) bool) (resumed map[string]bool, agree bool) {
	resumed = map[string]bool{}
	for queue := []*execnode.Node{sink}; len(queue) > 0; queue = append(queue[1:], queue[0].Inputs...) {
		if n := queue[0]; len(n.Inputs) == 0 && n.Table() != nil {
			if was, seen := resumed[n.Table().ID.Name]; seen && was != resumes(n) {
				return nil, false
			}
			resumed[n.Table().ID.Name] = resumes(n)
		}
	}
	return resumed, true
}

const lostBranch = "FALSE"

// keepLostBranches puts back the branches of inserts that the edit took from a union, for their early rows only.
func (t *Trial) keepLostBranches(job *Job) {
	for _, old := range t.Old.relations() {
		for _, rel := range job.relations() {
			has := func(s *scan) bool {
				return slices.ContainsFunc(rel.scans, func(other *scan) bool { return other.serial == s.serial })
			}
			if !slices.ContainsFunc(old.scans, func(s *scan) bool { return has(s) || slices.Contains(rel.removed, s.serial) }) {
				continue
			}
			for _, s := range old.scans {
				if !has(s) && s.table != accounts {
					rel.scans = append(rel.scans, &scan{s.serial, s.table, s.offset, merge(s.knobs, knobs{"where": lostBranch})})
				}
			}
		}
	}
}

func indented(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ") + "\n"
}
