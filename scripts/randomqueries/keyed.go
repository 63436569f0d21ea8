package main

import (
	"fmt"
	"slices"
)

// These shapes let the planner do without retractions, which those made wholly at random seldom do.

// tally has aggregates that only rise or only fall while its input grows.
func (g *generator) tally(depth int) relation {
	in := g.relation(depth)
	keys := g.some(in.columns[:min(2, len(in.columns))], 2)
	terms := termsOf(keys)
	for range pick(g, []int{1, 1, 1, 2}) {
		c := pick(g, []column{pick(g, in.columns), in.columns[len(in.columns)-1]})
		terms = append(terms, pick(g, []term{{"COUNT(*)", integer}, {"COUNT(*)", integer}, {"COUNT(" + c.name + ")", integer},
			{"COUNT(DISTINCT " + c.name + ")", integer}, {"MAX(" + c.name + ")", c.kind}, {"MAX(" + c.name + ")", c.kind}, {"MIN(" + c.name + ")", c.kind}}))
	}
	return g.selecting(terms, "FROM "+g.item(in)+" GROUP BY "+namesOf(keys))
}

func (g *generator) leaderboard(depth int) relation {
	in := pick(g, []func(int) relation{g.tally, g.tally, g.keyJoin})(depth)
	g.parts = append(g.parts, in)
	return g.topOf(in, " DESC", " DESC", " DESC", " DESC", " DESC", " DESC", " DESC NULLS FIRST", " NULLS LAST")
}

// keyJoin joins on what is likely a key of one side, and passes on every column.
func (g *generator) keyJoin(depth int) relation {
	side := func(depth int) relation { return pick(g, []func(int) relation{g.relation, g.tally})(depth) }
	left, right := side(depth), side(0)
	on := g.equality(left.columns[:1], right.columns[:1])
	if g.chance(25) {
		return g.selecting(termsOf(left.columns),
			fmt.Sprintf("FROM %s WHERE %sEXISTS (SELECT 1 FROM %s WHERE %s)", g.item(left), g.oneOf("", "NOT "), g.item(right), on))
	}
	both := slices.Concat(left.columns, right.columns)
	return g.selecting(termsOf(both), fmt.Sprintf("FROM %s %s %s ON %s%s", g.item(left), g.joinType(), g.item(right), on, g.andPerhaps(15, both)))
}

// chainJoin joins three tables on one key and on other columns, as a multi-way join can.
func (g *generator) chainJoin(int) relation {
	first := g.scan()
	from, scope := "FROM "+g.item(first), first.columns
	for range 2 {
		next := g.scan()
		from += fmt.Sprintf(" %s %s ON %s = %s%s", g.oneOf("JOIN", "LEFT JOIN"), g.item(next), first.columns[1].name, next.columns[1].name,
			g.perhaps(85, func() string { return " AND " + g.equality(g.some(scope, len(scope)), next.columns) }))
		scope = slices.Concat(scope, next.columns)
	}
	return g.selecting(termsOf(scope), from)
}

// runningTotal is OVER in the order of an ordinary column.
func (g *generator) runningTotal(depth int) relation {
	in := g.relation(depth)
	c := pick(g, in.columns)
	window := fmt.Sprintf(" OVER (%sORDER BY %s)", g.partition(in), pick(g, in.columns).name)
	total := pick(g, []term{{"COUNT(" + c.name + ")" + window, integer}, {"MAX(" + c.name + ")" + window, c.kind}})
	return g.selecting(append(termsOf(in.columns), total), "FROM "+g.item(in))
}
