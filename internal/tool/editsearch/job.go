// Package editsearch tries the verdicts of fsqlc diff on random jobs and random edits. It stops a job at a
// savepoint, restores that into the edited job, and compares what each keyed sink holds with what was promised.
//
// A Job is a tree of knobs, from which its SQL is written. Every job has one right result, whatever the order
// in which its sources are read.
package editsearch

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// knob is a choice between fragments of SQL. The first is the usual one.
type knob struct {
	name    string
	choices []string
	// value says that the choice only computes a value, and picks no row and no key.
	value bool
}

func choice(name string, choices ...string) knob { return knob{name: name, choices: choices} }

func valueChoice(name string, choices ...string) knob { return knob{name, choices, true} }

// knobs has a choice for each knob of something, by name.
type knobs map[string]string

// roll chooses for each knob. The usual choice comes up with the given chance, and else any.
func roll(r *rand.Rand, all []knob, usual float64) knobs {
	chosen := knobs{}
	for _, k := range all {
		if chosen[k.name] = k.choices[0]; usual < 1 && r.Float64() >= usual {
			chosen[k.name] = pick(r, k.choices)
		}
	}
	return chosen
}

// fill puts each choice in the place of its {name}.
func (k knobs) fill(template string, more ...string) string {
	for name, chosen := range k {
		more = append(more, "{"+name+"}", chosen)
	}
	return strings.NewReplacer(more...).Replace(template)
}

func pick[T any](r *rand.Rand, items []T) T { return items[r.IntN(len(items))] }

// Job is a streaming job: settings, source tables, and statements that each write to a keyed sink.
type Job struct {
	settings knobs
	tables   map[string]knobs
	inserts  []*insert
	// serial numbers the job's scans and sinks, those of its earlier versions included.
	serial int
}

type insert struct {
	sink string
	// upserts says that the sink takes no -U.
	upserts bool
	knobs   knobs
	query   *relation
}

const (
	parallelism = "parallelism.default"
	stateTTL    = "table.exec.state.ttl"
	miniBatch   = "table.exec.mini-batch.enabled"
	timeZone    = "table.local-time-zone"
	legacyCast  = "table.exec.legacy-cast-behaviour"
	// shortTTL is passed between a savepoint and its restore on the runner. No job starts with it.
	shortTTL = "1 d"
)

var tasks, backend = choice(parallelism, "1", "2", "3"), choice("state.backend.type", "hashmap", "rocksdb")

var settingKnobs = []knob{
	tasks, backend,
	choice(stateTTL, "", "7 d", "30 d", shortTTL),
	choice(miniBatch, "", "true"),
	choice(timeZone, "UTC", "Asia/Tokyo"),
	choice("table.optimizer.agg-phase-strategy", "", "ONE_PHASE", "TWO_PHASE"),
	choice("table.optimizer.distinct-agg.split.enabled", "", "true"),
	choice("table.optimizer.reuse-source-enabled", "", "false"),
	choice("table.exec.sink.upsert-materialize", "", "FORCE"),
	choice("table.exec.source.cdc-events-duplicate", "", "true"),
	choice(legacyCast, "", "ENABLED"),
}

// flinkKnobs are the settings that mean nothing to the runner.
var flinkKnobs = []knob{
	choice("pipeline.max-parallelism", "", "128", "360"),
	choice("table.exec.uid.format", "", "<id>_<type>_<transformation>"),
}

var insertKnobs = []knob{
	valueChoice("n", "a", "a + b", "a * 2", "b"),
	// The key's text is written as it is, or another way. A wider key takes in the value.
	choice("text", "%s", "UPPER(%s)"),
	choice("width", "narrow", "wide"),
	choice("alias", "n", "total"),
}

// NewJob returns a random job for an engine.
func NewJob(r *rand.Rand, e Engine) *Job {
	for {
		j := &Job{settings: roll(r, e.traits().settings(), 0.7), tables: map[string]knobs{}}
		for _, name := range tableNames {
			j.tables[name] = roll(r, e.traits().tableKnobs(name), 0.6)
		}
		j.settings = merge(j.settings, roll(r, []knob{tasks, backend}, 0))
		for range 1 + r.IntN(5)/4 {
			j.addInsert(r, j.newRelation(r, 1+r.IntN(5)/2))
		}
		if _, ok := j.script(e.traits().text()); ok && j.runsOn() && j.settings[stateTTL] != shortTTL {
			return j
		}
	}
}

func merge(all ...knobs) knobs {
	merged := knobs{}
	for _, k := range all {
		maps.Copy(merged, k)
	}
	return merged
}

func (j *Job) next() int {
	j.serial++
	return j.serial
}

func (j *Job) addInsert(r *rand.Rand, query *relation) {
	j.inserts = append(j.inserts, &insert{fmt.Sprintf("out%d", j.next()), r.IntN(2) == 0, roll(r, insertKnobs, 0.8), query})
}

func (j *Job) clone() *Job {
	c := &Job{settings: maps.Clone(j.settings), tables: map[string]knobs{}, serial: j.serial}
	for name, k := range j.tables {
		c.tables[name] = maps.Clone(k)
	}
	for _, i := range j.inserts {
		c.inserts = append(c.inserts, &insert{i.sink, i.upserts, maps.Clone(i.knobs), i.query.clone()})
	}
	return c
}

func (j *Job) relations() (all []*relation) {
	for _, i := range j.inserts {
		all = append(all, i.query.all()...)
	}
	return all
}

// writing is how a job's SQL is written.
type writing struct {
	traits
	data *Data
	// early, if set, gives a scan's filter for the rows from before the savepoint.
	early func(*scan) string
	// sinks, if set, are the options of every sink, whose name stands for {sink}.
	sinks string
	job   *Job
}

// script returns the job's SQL, or false where its parts do not fit together.
func (j *Job) script(w writing) (string, bool) {
	var lines, statements []string
	w.job = j
	for _, key := range slices.Sorted(maps.Keys(j.settings)) {
		if value := j.settings[key]; value != "" {
			lines = append(lines, fmt.Sprintf("SET '%s' = '%s';", key, value))
		}
	}
	if j.settings[miniBatch] != "" {
		lines = append(lines, "SET 'table.exec.mini-batch.size' = '7'; SET 'table.exec.mini-batch.allow-latency' = '1 s';")
	}
	for _, name := range tableNames {
		if j.reads(name) {
			lines = append(lines, w.table(name))
		}
	}
	for _, i := range j.inserts {
		s, ok := i.query.shape(w)
		if !ok {
			return "", false
		}
		sink, statement := i.write(s, w.sinks)
		lines, statements = append(lines, sink), append(statements, statement)
	}
	return strings.Join(slices.Concat(lines, []string{"EXECUTE STATEMENT SET BEGIN"}, statements, []string{"END;\n"}), "\n"), true
}

func (j *Job) reads(table string) bool {
	return slices.ContainsFunc(j.scans(), func(s *scan) bool { return s.table == table })
}

func (j *Job) scans() (all []*scan) {
	for _, rel := range j.relations() {
		all = append(all, rel.scans...)
	}
	return all
}

// write returns the sink's DDL and the statement. A sink has its key's columns, and then one value.
func (i *insert) write(s shape, options string) (sink, statement string) {
	var columns, values []string
	key := s.key
	if i.knobs["width"] == "wide" {
		key = with(key, "g")
	}
	for _, column := range key {
		if column == "k" || column == "g" {
			columns, values = append(columns, column+" STRING"), append(values, fmt.Sprintf(i.knobs["text"], column))
		} else {
			columns, values = append(columns, column+" BIGINT"), append(values, column)
		}
	}
	if options = strings.ReplaceAll(options, "{sink}", i.sink); options == "" && !i.upserts {
		options = "'connector' = 'print'"
	} else if options == "" {
		options = "'connector' = 'jdbc', 'url' = 'jdbc:postgresql://127.0.0.1/unused', 'table-name' = '" + i.sink + "'"
	}
	sink = fmt.Sprintf("CREATE TABLE %s (%s, n BIGINT, PRIMARY KEY (%s) NOT ENFORCED) WITH (%s);", i.sink, strings.Join(columns, ", "), strings.Join(key, ", "), options)
	return sink, i.knobs.fill(fmt.Sprintf("INSERT INTO %s SELECT %s, CAST({n} AS BIGINT) AS {alias} FROM (%s);", i.sink, strings.Join(values, ", "), s.sql))
}

func with(columns []string, more ...string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(columns, more)), cmp.Compare))
}
