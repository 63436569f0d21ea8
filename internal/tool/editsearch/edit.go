package editsearch

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Edit is a job after one or more changes.
type Edit struct {
	*Job
	// Steps name the changes.
	Steps []string
	// values says that one of them computes a value in another way.
	values bool
}

type editor struct {
	*Edit
	*rand.Rand
	traits
}

// edits lists the kinds of change, each as often as it is to come up. One that does not apply adds no step.
var edits = []func(*editor){
	(*editor).turnSetting, (*editor).turnSetting, (*editor).turnSetting, (*editor).turnTable, (*editor).turnTable, (*editor).turnTable,
	(*editor).turnScan, (*editor).turnScan, (*editor).turnScan, (*editor).turnStep, (*editor).turnStep, (*editor).turnInsert, (*editor).turnInsert,
	(*editor).addBranch, (*editor).removeBranch, (*editor).reorderBranches, (*editor).addStep, (*editor).removeStep,
	(*editor).addStatement, (*editor).removeStatement, (*editor).reorderStatements,
}

// Edited returns the job after one to three random changes.
func (j *Job) Edited(r *rand.Rand, engine Engine) *Edit {
	for {
		e := &editor{&Edit{Job: j.clone()}, r, engine.traits()}
		for steps := pick(r, []int{1, 1, 1, 2, 2, 3}); len(e.Steps) < steps; {
			pick(r, edits)(e)
		}
		before, _ := j.script(e.text())
		if after, ok := e.script(e.text()); ok && e.runsOn() && after != before {
			return e.Edit
		}
	}
}

func (e *editor) did(format string, args ...any) {
	e.Steps = append(e.Steps, fmt.Sprintf(format, args...))
}

// turn makes another choice for one knob.
func (e *editor) turn(of string, all []knob, chosen knobs) {
	k := pick(e.Rand, all)
	if now := pick(e.Rand, k.choices); now != chosen[k.name] {
		e.did("%s: %s from %q to %q", of, k.name, chosen[k.name], now)
		chosen[k.name], e.values = now, e.values || k.value
	}
}

func (e *editor) turnSetting() { e.turn("setting", e.settings(), e.Job.settings) }

func (e *editor) turnTable() {
	table := pick(e.Rand, e.scans()).table
	// A table stays in its files or its topic. A copy of them stands for a move.
	all := slices.DeleteFunc(e.tableKnobs(table), func(k knob) bool { return k.name == "via" || k.name == "format" })
	e.turn("table", all, e.tables[table])
	e.values = true
}

func (e *editor) turnScan() {
	e.turn("scan", scanKnobs, pick(e.Rand, e.scans()).knobs)
}

func (e *editor) turnStep() {
	if rel := pick(e.Rand, e.relations()); rel.kind != nil {
		e.turn(rel.kind.name, rel.kind.knobs, rel.knobs)
	}
}

func (e *editor) turnInsert() { e.turn("sink", insertKnobs, pick(e.Rand, e.inserts).knobs) }

func (e *editor) addBranch() {
	if rel := pick(e.Rand, e.relations()); rel.kind == nil {
		s := e.newScan(e.Rand, rel.scans)
		rel.scans = slices.Insert(rel.scans, e.IntN(len(rel.scans)+1), s)
		e.did("union: a branch more of %s", s.table)
	}
}

func (e *editor) removeBranch() {
	if rel := pick(e.Rand, e.relations()); len(rel.scans) > 1 {
		i := e.IntN(len(rel.scans))
		e.did("union: a branch less of %s", rel.scans[i].table)
		rel.removed = append(rel.removed, rel.scans[i].serial)
		rel.scans = slices.Delete(rel.scans, i, i+1)
	}
}

func (e *editor) reorderBranches() {
	for _, rel := range e.relations() {
		if len(rel.scans) > 1 {
			slices.Reverse(rel.scans)
			e.did("union: the other order")
			return
		}
	}
}

func (e *editor) addStep() {
	rel := pick(e.Rand, e.relations())
	*rel = *e.wrap(e.Rand, new(*rel))
	e.did("query: one more %s", rel.kind.name)
}

func (e *editor) removeStep() {
	if rel := pick(e.Rand, e.relations()); rel.kind != nil {
		e.did("query: no %s", rel.kind.name)
		*rel = *rel.inputs[0]
	}
}

// addStatement adds a query of its own, or one that shares a part of another.
func (e *editor) addStatement() {
	query := pick(e.Rand, e.relations()).clone()
	switch e.IntN(3) {
	case 0:
		query = e.newRelation(e.Rand, 1)
	case 1:
		query = e.wrap(e.Rand, query)
	}
	e.addInsert(e.Rand, query)
	e.did("statements: one more")
}

func (e *editor) removeStatement() {
	if len(e.inserts) > 1 {
		e.inserts = e.inserts[1:]
		e.did("statements: one less")
	}
}

func (e *editor) reorderStatements() {
	if len(e.inserts) > 1 {
		slices.Reverse(e.inserts)
		e.did("statements: the other order")
	}
}
