package main

import (
	"fmt"
	"slices"
)

func (g *generator) query() relation {
	g.names, g.parts = 0, nil
	if g.crowded {
		return pick(g, []func(int) relation{g.join, g.chainJoin, g.subqueryFilter, g.subqueryFilter, g.topN, g.leaderboard})(0)
	}
	return g.operator(g.between(1, 3))
}

func (g *generator) relation(depth int) relation {
	if depth == 0 || g.chance(25) {
		return g.scan()
	}
	return g.operator(depth)
}

func (g *generator) operator(depth int) relation {
	shapes := []func(int) relation{g.project, g.group, g.group, g.join, g.join, g.join, g.subqueryFilter, g.subqueryFilter,
		g.scalarSubquery, g.setOperation, g.topN, g.distinct, g.unnest, g.timed, g.timed, g.timed, g.timed}
	if g.keyed {
		shapes = append(shapes[:len(shapes)-2], g.project, g.group, g.group, g.join, g.join, g.setOperation, g.topN, g.topN, g.topN, g.topN,
			g.tally, g.tally, g.leaderboard, g.leaderboard, g.keyJoin, g.keyJoin, g.runningTotal, g.sessions, g.temporalJoin)
	}
	r := pick(g, shapes)(depth - 1)
	g.parts = append(g.parts, r)
	return r
}

func (g *generator) scan() relation {
	if g.keyed {
		columns := append([]column{baseColumns[0], baseColumns[1]}, g.some(baseColumns[2:], 1)...)
		return g.selecting(termsOf(columns), "FROM "+pick(g, g.tables).name+g.where(12, baseColumns))
	}
	columns := baseColumns
	if g.chance(20) {
		columns = append(slices.Clone(columns), column{"CAST(ts AS TIMESTAMP(3))", timestamp})
	}
	return g.selecting(termsOf(columns), "FROM "+pick(g, allTables)+g.where(20, baseColumns))
}

func (g *generator) project(depth int) relation {
	in := g.relation(depth)
	return g.selecting(g.terms(in.columns), "FROM "+g.item(in)+g.where(70, in.columns))
}

func (g *generator) distinct(depth int) relation {
	in := g.relation(depth)
	columns := g.some(in.columns, 3)
	return relation{sql: "SELECT DISTINCT " + namesOf(columns) + " FROM " + g.item(in), columns: columns}
}

func (g *generator) unnest(depth int) relation {
	in := g.relation(depth)
	element := column{g.name("e"), integer}
	scope := append(slices.Clone(in.columns), element)
	array := g.fill("ARRAY[COALESCE({i}, 0), COALESCE({i}, 1)]", integer, in.columns, 0)
	return g.selecting(append(g.terms(scope), term{element.name, integer}),
		fmt.Sprintf("FROM %s CROSS JOIN UNNEST(%s) AS %s (%s)", g.item(in), array, g.name("t"), element.name))
}

func (g *generator) group(depth int) relation {
	in := g.relation(depth)
	rest := "FROM " + g.item(in) + g.where(20, in.columns)
	if g.chance(15) {
		return g.selecting(g.aggregateTerms(in.columns), rest+g.ofSomeRows(""))
	}
	keys := g.some(in.columns, 2)
	grouping := g.oneOf("%s", "%s", "%s", "%s", "%s", "ROLLUP (%s)", "CUBE (%s)", "GROUPING SETS ((%s), ())")
	having := g.perhaps(25, func() string {
		return " HAVING " + g.aggregate(integer, in.columns) + g.oneOf(" > 1", " <= 3", " IS NOT NULL")
	})
	terms := append(termsOf(keys), g.aggregateTerms(in.columns)...)
	return g.selecting(terms, rest+" GROUP BY "+fmt.Sprintf(grouping, namesOf(keys))+having+g.ofSomeRows(having))
}

// ofSomeRows is a clause for the search's batch query alone, since a streaming aggregate of no rows has no result.
func (g *generator) ofSomeRows(having string) string {
	switch {
	case !g.keyed:
		return ""
	case having == "":
		return " /*batch HAVING COUNT(*) > 0*/"
	}
	return " /*batch AND COUNT(*) > 0*/"
}

// pair is an expression of each side, both of one kind.
func (g *generator) pair(left, right []column) (string, string) {
	if g.keyed && left[0].kind == right[0].kind && g.chance(50) {
		return left[0].name, right[0].name
	}
	for _, c := range g.some(left, len(left)) {
		if matching := ofKind(right, c.kind); len(matching) > 0 {
			return c.name, pick(g, matching).name
		}
	}
	length := func(scope []column) string { return "CHAR_LENGTH(CAST(" + pick(g, scope).name + " AS STRING))" }
	return length(left), length(right)
}

func (g *generator) equality(left, right []column) string {
	a, b := g.pair(left, right)
	return a + " = " + b
}

func (g *generator) joinType() string {
	return g.oneOf("JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
}

func (g *generator) andPerhaps(percent int, scope []column) string {
	return g.perhaps(percent, func() string { return " AND " + g.condition(scope) })
}

func (g *generator) join(depth int) relation {
	left, right := g.relation(depth), g.relation(g.IntN(depth+1))
	both := slices.Concat(left.columns, right.columns)
	a, b := g.pair(left.columns, right.columns)
	on := a + g.oneOf(" = ", " = ", " = ", " = ", " = ", " IS NOT DISTINCT FROM ", " < ") + b
	if g.keyed && g.chance(20) {
		on = "(" + on + " OR " + g.oneOf(g.equality(left.columns, right.columns), a+" IS NULL", b+" IS NULL") + ")"
	}
	on += g.andPerhaps(40, both)
	return g.selecting(g.terms(both), fmt.Sprintf("FROM %s %s %s ON %s%s", g.item(left), g.joinType(), g.item(right), on, g.where(30, both)))
}

func (g *generator) subqueryFilter(depth int) relation {
	outer, inner := g.relation(depth), g.relation(g.IntN(depth+1))
	correlation := " WHERE " + g.equality(outer.columns, inner.columns) + g.andPerhaps(30, inner.columns)
	test := "EXISTS (SELECT 1 FROM " + g.item(inner) + correlation + ")"
	if g.chance(50) {
		a, b := g.pair(outer.columns, inner.columns)
		test = fmt.Sprintf("%s IN (SELECT %s FROM %s%s)", a, b, g.item(inner), g.oneOf("", "", correlation))
	}
	return g.selecting(g.terms(outer.columns),
		"FROM "+g.item(outer)+" WHERE "+g.oneOf("", "NOT ")+test+g.andPerhaps(25, outer.columns))
}

func (g *generator) scalarSubquery(depth int) relation {
	outer, inner := g.relation(depth), g.relation(g.IntN(depth+1))
	correlation := g.perhaps(60, func() string { return " WHERE " + g.equality(outer.columns, inner.columns) })
	if correlation == "" {
		correlation = g.ofSomeRows("")
	}
	value := "(SELECT " + g.aggregate(integer, inner.columns) + " FROM " + g.item(inner) + correlation + ")"
	if g.chance(50) {
		return g.selecting(append(g.terms(outer.columns), term{value, integer}), "FROM "+g.item(outer))
	}
	comparison := g.expression(integer, outer.columns, 0) + g.oneOf(" < ", " >= ", " <> ") + value
	return g.selecting(g.terms(outer.columns), "FROM "+g.item(outer)+" WHERE "+comparison)
}

func (g *generator) setOperation(depth int) relation {
	left, right := g.relation(depth), g.relation(g.IntN(depth+1))
	columns := g.some(left.columns, 2)
	others := joined(columns, func(c column) string { return g.expression(c.kind, right.columns, 0) })
	operation := g.oneOf("UNION", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
	return relation{columns: columns,
		sql: fmt.Sprintf("SELECT %s FROM %s %s SELECT %s FROM %s", namesOf(columns), g.item(left), operation, others, g.item(right))}
}

// topN sorts by all that it selects, so rows that tie are equal. A suite keeps the first two or more, as Flink's
// Top-1 and OFFSET lose retractions.
func (g *generator) topN(depth int) relation { return g.topOf(g.relation(depth), "", " DESC") }

func (g *generator) topOf(in relation, directions ...string) relation {
	columns := g.some(in.columns, 4)
	least, skipped := 2, 0
	if g.keyed {
		least, skipped = 1, pick(g, []int{0, 0, 0, 0, 0, 1})
		if g.crowded {
			least, skipped = pick(g, []int{2, 50}), pick(g, []int{0, 0, 55})
		}
		columns = append(columns, slices.DeleteFunc(slices.Clone(in.columns), func(c column) bool { return slices.Contains(columns, c) })...)
	}
	order := joined(columns, func(c column) string { return c.name + g.oneOf(directions...) })
	if g.chance(20) {
		from, limit := g.item(in), fmt.Sprint(g.between(least, 3*least))
		if skipped > 0 {
			limit += fmt.Sprint(" OFFSET ", skipped)
		}
		return g.selecting(termsOf(columns), fmt.Sprintf("FROM %s ORDER BY %s LIMIT %s", from, order, limit))
	}
	partition := g.perhaps(75, func() string { return "PARTITION BY " + pick(g, in.columns).name + " " })
	if g.keyed && g.chance(50) {
		partition = g.oneOf("", "PARTITION BY "+in.columns[0].name+" ")
	}
	number := column{g.name("r"), integer}
	numbered := fmt.Sprintf("SELECT *, ROW_NUMBER() OVER (%sORDER BY %s) AS %s FROM %s", partition, order, number.name, g.item(in))
	if g.chance(50) {
		columns = append(columns, number)
	}
	rest := fmt.Sprintf("FROM (%s) WHERE %s <= %d", numbered, number.name, skipped+g.between(least, least+2))
	if skipped > 0 {
		rest += fmt.Sprintf(" AND %s > %d", number.name, skipped)
	}
	return g.selecting(termsOf(columns), rest)
}
