package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A kind is a family of types that mix in one expression. There is no DOUBLE: its sums depend on the order of rows.
type kind int

const (
	integer kind = iota
	decimal
	text
	boolean
	timestamp
	kindCount
)

func (k kind) widestType() string {
	return [...]string{"BIGINT", "DECIMAL(38, 10)", "STRING", "BOOLEAN", "TIMESTAMP(3)"}[k]
}

// A column's name is unique in its query, so it needs no qualifier.
type column struct {
	name string
	kind kind
}

// A term is an expression that can be selected.
type term struct {
	sql  string
	kind kind
}

// A relation is a query and what it emits.
type relation struct {
	sql     string
	columns []column
	// rowtime names the event time of an insert-only relation in which no two rows share a time. It is not among the columns.
	rowtime string
}

type generator struct {
	*rand.Rand
	names int
	// keyed favours what the keys of changes depend on: tables that change, joins on keys, and columns that are passed on.
	keyed bool
	// crowded asks for one operator over many rows of a key, among which the runner searches by index.
	crowded bool
	// tables are those that a keyed query reads.
	tables []table
	// parts are the relations that the latest query is made of.
	parts []relation
}

func newGenerator(seed uint64) *generator { return &generator{Rand: rand.New(rand.NewPCG(seed, 0))} }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) between(least, most int) int { return least + g.IntN(most-least+1) }

func (g *generator) oneOf(choices ...string) string { return pick(g, choices) }

// perhaps calls for a clause that often, and is empty otherwise.
func (g *generator) perhaps(percent int, clause func() string) string {
	if g.chance(percent) {
		return clause()
	}
	return ""
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) anyKind() kind {
	return pick(g, []kind{integer, integer, integer, decimal, decimal, text, text, boolean, timestamp})
}

// some picks from one to most of the columns, none twice.
func (g *generator) some(columns []column, most int) []column {
	shuffled := slices.Clone(columns)
	g.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	return shuffled[:g.between(1, min(most, len(shuffled)))]
}

// selecting names the terms and puts them before the rest of a query.
func (g *generator) selecting(terms []term, rest string) relation {
	var r relation
	items := joined(terms, func(t term) string {
		c := column{g.name("c"), t.kind}
		r.columns = append(r.columns, c)
		return t.sql + " AS " + c.name
	})
	r.sql = "SELECT " + items + " " + rest
	return r
}

// item is the relation as it stands in FROM.
func (g *generator) item(r relation) string { return "(" + r.sql + ") " + g.name("t") }

func pick[T any](g *generator, choices []T) T { return choices[g.IntN(len(choices))] }

func joined[T any](items []T, show func(T) string) string {
	shown := make([]string, len(items))
	for i, item := range items {
		shown[i] = show(item)
	}
	return strings.Join(shown, ", ")
}

func namesOf(columns []column) string {
	return joined(columns, func(c column) string { return c.name })
}

func termsOf(columns []column) []term {
	terms := make([]term, len(columns))
	for i, c := range columns {
		terms[i] = term{c.name, c.kind}
	}
	return terms
}

func ofKind(columns []column, k kind) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.kind != k })
}
