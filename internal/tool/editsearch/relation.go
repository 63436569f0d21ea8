package editsearch

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// relation is a step of a query. Each has the columns id, k, g, a and b, so any may read any other.
type relation struct {
	kind   *kind
	knobs  knobs
	inputs []*relation
	// scans are the branches of a relation with no kind, which is their UNION ALL.
	scans []*scan
	// removed has the serials of the branches that an edit took away.
	removed []int
}

// scan reads a table. Its serial stays the same through edits.
type scan struct {
	serial int
	table  string
	// offset keeps its ids apart from those of other branches.
	offset int
	knobs  knobs
}

// shape is a relation's SQL, and what is known of its rows.
type shape struct {
	sql string
	// key lists the columns that tell its rows apart.
	key []string
	// timed says that it also has the rowtime column ts, and distinct that no two rows have one time.
	updates, timed, distinct, ordered bool
}

var scanKnobs = []knob{
	choice("where", "TRUE", "tax > 2", "{x} < 70", "who <> 'c1'", "tax > 2 AND {x} < 70", "{x} < 70 AND tax > 2", "CAST(opened AS DATE) > DATE '2024-03-01'"),
	valueChoice("a", "{x}", "{x} * 2", "tax", "{x} + tax"),
	choice("k", "who", "who", "UPPER(who)", "DATE_FORMAT(opened, 'yyyy-MM-dd')", "CAST(FLOOR(opened TO DAY) = TO_TIMESTAMP_LTZ(1709337600000, 3) AS STRING)",
		"CAST(tax > 5 AS STRING)"),
}

func (j *Job) newScan(r *rand.Rand, beside []*scan) *scan {
	s := &scan{serial: j.next(), table: pick(r, []string{orders, orders, refunds, accounts}), knobs: roll(r, scanKnobs, 0.6)}
	if slices.ContainsFunc(beside, func(other *scan) bool { return other.table == s.table }) {
		s.offset = 1000 * s.serial
	}
	return s
}

func (j *Job) newRelation(r *rand.Rand, depth int) *relation {
	if depth == 0 || r.IntN(12) == 0 {
		rel := &relation{}
		for range 1 + r.IntN(5)/4 {
			rel.scans = append(rel.scans, j.newScan(r, rel.scans))
		}
		return rel
	}
	return j.wrap(r, j.newRelation(r, depth-1))
}

// wrap puts a random step after a relation.
func (j *Job) wrap(r *rand.Rand, input *relation) *relation {
	k := pick(r, kinds)
	rel := &relation{kind: k, knobs: roll(r, k.knobs, 0.4), inputs: []*relation{input}}
	if k.joins {
		rel.inputs = append(rel.inputs, j.newRelation(r, 0))
	}
	return rel
}

func (rel *relation) clone() *relation {
	c := &relation{kind: rel.kind, knobs: maps.Clone(rel.knobs), removed: slices.Clone(rel.removed)}
	for _, input := range rel.inputs {
		c.inputs = append(c.inputs, input.clone())
	}
	for _, s := range rel.scans {
		c.scans = append(c.scans, &scan{s.serial, s.table, s.offset, maps.Clone(s.knobs)})
	}
	return c
}

func (rel *relation) all() []*relation {
	all := []*relation{rel}
	for _, input := range rel.inputs {
		all = append(all, input.all()...)
	}
	return all
}

func (rel *relation) shape(w writing) (shape, bool) {
	if rel.kind == nil {
		return rel.union(w), true
	}
	var in []shape
	for _, input := range rel.inputs {
		s, ok := input.shape(w)
		if !ok || rel.kind.timed && (!s.timed || !s.distinct || s.updates) {
			return shape{}, false
		}
		in = append(in, s)
	}
	s := rel.kind.write(rel.knobs, in)
	s.sql = rel.knobs.fill(s.sql, "{in}", "("+in[0].sql+")", "{right}", "("+in[len(in)-1].sql+")", "{key}", strings.Join(in[0].key, ", "))
	return s, s.key != nil
}

func (rel *relation) union(w writing) shape {
	s := shape{key: []string{"id"}, distinct: true, ordered: len(rel.scans) == 1 && w.ordered(rel.scans[0].table)}
	for i, one := range rel.scans {
		s.updates = s.updates || one.table == accounts
		s.distinct = s.distinct && !slices.ContainsFunc(rel.scans[:i], func(other *scan) bool { return other.table == one.table })
	}
	s.timed, s.distinct = !s.updates, s.distinct || w.early != nil
	var branches []string
	for _, one := range rel.scans {
		branches = append(branches, one.sql(w, s.timed))
	}
	s.sql = strings.Join(branches, " UNION ALL ")
	return s
}

func (s *scan) sql(w writing, timed bool) string {
	id, where, time := "id", s.knobs["where"], ""
	if s.offset > 0 {
		id = fmt.Sprintf("id + %d AS id", s.offset)
	}
	if w.early != nil && s.table != accounts {
		where = fmt.Sprintf("IF(%s, %s, %s)", isEarly, w.early(s), where)
	}
	if timed {
		time = ", {time} AS ts"
	}
	return w.job.tables[s.table].fill(s.knobs.fill("SELECT " + id + ", {k} AS k, tag AS g, CAST({a} AS BIGINT) AS a, tax AS b" + time + " FROM {name} WHERE " + where))
}
