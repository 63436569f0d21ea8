package finding

import (
	"regexp"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/relplan/simplify"
)

var wrongQueries = []trap{
	{
		what: "a filter that compares a column with itself", wrong: "may keep the rows where it is NULL", fix: "write IS NOT NULL",
		planAvoids: true, node: at(comparesWithItself),
	},
	{
		what: "ALL, or an IN that is no plain filter, of a stream", wrong: "drops every row while the subquery has none",
		fix: "write EXISTS or a LEFT JOIN", planAvoids: true, subquery: needsRowCount,
	},
	{
		what: "NOT IN a subquery whose filter never holds", wrong: "drops every row", fix: "drop the test", planAvoids: true,
		subquery: func(s subqueryUse) bool {
			filter, ok := belowProjections(s.Query).(*relplan.Filter)
			return s.Kind == relplan.InSubquery && s.negated && ok && rex.IsBool(simplify.Condition(filter.Condition), false)
		},
	},
	{
		what: "a subquery whose filter can hold where the outer row is NULL, as under OR", wrong: "finds no match for such a row",
		fix: "write a join", planAvoids: true,
		subquery: func(s subqueryUse) bool { return !s.filters && outerRow(s.ID).matchesNull(s.Query) },
		node: at(func(n *relplan.Correlate) bool {
			return !isTableFunction(n.Right) && outerRow(n.ID).matchesNull(n.Right)
		}),
	},
	{
		what: "EXISTS with the outer row under HAVING or LIMIT", wrong: "tests other rows than that row's own",
		fix: "drop the LIMIT, or join with the grouped query", planAvoids: true, subquery: existsOfReducedRows,
	},
	{
		what: "a LATERAL aggregate with no GROUP BY", wrong: "drops the outer rows that have no match, or counts NULL",
		fix: "LEFT JOIN a grouped query, and COALESCE its count with 0", planAvoids: true, node: at(aggregatesLaterally),
	},
	{
		what: "a window function in a LATERAL query", wrong: "takes the rows of all outer rows together",
		fix: "join first, and partition by the outer row's key", planAvoids: true, node: at(numbersLaterally),
	},
	{
		what: "INTERSECT ALL with a constant column on its right", wrong: "emits rows that the left side lacks",
		fix: "swap the two sides", planAvoids: true, node: at(intersectsConstant),
	},
	{
		what: "SELECT DISTINCT of constants", wrong: "may emit a row where there is none", fix: "write LIMIT 1", planAvoids: true,
		node: at(func(n *relplan.Aggregate) bool {
			rows, ok := n.Input.(*relplan.Project)
			return ok && len(n.Calls) == 0 && len(n.Keys) > 0 && !slices.ContainsFunc(n.Keys, func(key int) bool { return !isConstant(rows.Exprs[key]) })
		}),
	},
	{
		what: "SELECT DISTINCT of the keys of grouping sets", wrong: "keeps equal rows of two sets",
		fix: "write a UNION of the sets", planAvoids: true,
		node: at(func(n *relplan.Aggregate) bool {
			sets, ok := belowProjections(n.Input).(*relplan.Aggregate)
			return ok && len(n.Calls) == 0 && len(sets.GroupingSets) > 1 && len(sets.Calls) == 0 && len(n.Keys) == len(sets.Keys)
		}),
	},
	{
		what: "a WHERE between SESSION and its aggregate", wrong: "filters first, which splits sessions",
		fix: "move the condition into the calls' FILTER, or before SESSION if that is what you mean", planAvoids: true, node: at(filtersSessions),
	},
	{
		what: "JSON_ARRAYAGG of strings in a group window", wrong: "leaves them unquoted", fix: "use the window's table function",
		node: at(func(n *relplan.GroupWindowAggregate) bool {
			return slices.ContainsFunc(n.Calls, func(call relplan.AggCall) bool {
				return (call.Function == function.JSONArrayAggAbsentOnNull || call.Function == function.JSONArrayAggNullOnNull) &&
					n.Input.Schema()[call.Args[0]].Type.IsText()
			})
		}),
	},
	{
		what: "JSON_OBJECTAGG with one column as key and value", wrong: "puts quotes inside the key",
		fix: "write the key as key || ''", planAvoids: true, node: at(keysByEncodedValue),
	},
	{
		what: "a filter on the versions of a temporal join", wrong: "may join a version that was replaced",
		fix: "filter after the join", planAvoids: true, node: at(filtersVersions),
	},
	{
		what: "a temporal join whose key may be NULL in both tables", wrong: "matches NULL with NULL",
		fix: "add IS NOT NULL of the left table's key to ON", planAvoids: true, node: at(joinsVersionsByNullableKey),
	},
	{
		what: "a multi-way join with OR in a condition", wrong: "loses matches", fix: "drop the MULTI_JOIN hint or setting for this query",
		node: joinsManyByDisjunction,
	},
	{
		what: "GROUP BY over an outer join on a unique key and a further condition, in batch mode", wrong: "merges matched and unmatched groups",
		fix: "apply the further condition in a CASE after the join", planAvoids: true,
		node: func(n relplan.Node, s settings.Settings) bool {
			return s.IsBatch() && at(groupsPartlyMatchedKeys)(n, s)
		},
	},
	{
		what: "a NEST_LOOP hint that names the outer side of a join", wrong: "loses its unmatched rows", fix: "name the other side",
		planAvoids: true,
		node:       func(n relplan.Node, s settings.Settings) bool { return s.IsBatch() && at(buildsOuterSide)(n, s) },
	},
}

// at makes a trap's test of one for a kind of node.
func at[N relplan.Node](test func(N) bool) func(relplan.Node, settings.Settings) bool {
	return func(node relplan.Node, _ settings.Settings) bool {
		n, ok := node.(N)
		return ok && test(n)
	}
}

func belowProjections(node relplan.Node) relplan.Node {
	if project, ok := node.(*relplan.Project); ok {
		return belowProjections(project.Input)
	}
	return node
}

func isConstant(e rex.Expr) bool { _, ok := e.(*rex.Literal); return ok }

func isTableFunction(node relplan.Node) bool {
	return hasNode(node, func(*relplan.TableFunctionScan) bool { return true }) || hasNode(node, func(*relplan.Snapshot) bool { return true })
}

func comparesWithItself(filter *relplan.Filter) bool {
	return slices.ContainsFunc(rex.Conjuncts(filter.Condition), func(term rex.Expr) bool {
		return slices.ContainsFunc(rex.Disjuncts(term), func(e rex.Expr) bool {
			c, ok := e.(*rex.Call)
			return ok && slices.Contains([]*function.Definition{function.Equals, function.LessOrEqual, function.GreaterOrEqual}, c.Function) &&
				isNullable(c.Args[0]) && rex.Equal(c.Args[0], c.Args[1])
		})
	})
}

// needsRowCount reports whether a subquery is joined with the count of its rows, of which a stream has none at first.
func needsRowCount(s subqueryUse) bool {
	if s.batch || outerRow(s.ID).reaches(s.Query) {
		return false
	}
	if _, isList := belowProjections(s.Query).(*relplan.Values); isList {
		return false
	}
	return s.Kind == relplan.SomeSubquery && (s.negated || !s.filters) || s.Kind == relplan.InSubquery && !s.filters && !s.Result.NotNull
}

func existsOfReducedRows(s subqueryUse) bool {
	if s.Kind != relplan.ExistsSubquery {
		return false
	}
	row := outerRow(s.ID)
	// The query no longer has a LIMIT at its end, which EXISTS has no use for.
	endsInLimit := s.Span.IsValid() && regexp.MustCompile(`(?i)\b(LIMIT\s+\d+|ROWS?\s+ONLY)\s*\)$`).MatchString(s.Span.Text())
	return row.reaches(s.Query) && (endsInLimit || isReadUnder(row, s.Query, isLimited) || isReadUnder(row, s.Query, func(having *relplan.Filter) bool {
		groups, ok := having.Input.(*relplan.Aggregate)
		return ok && len(groups.Keys) > 0
	}))
}

func isLimited(sort *relplan.Sort) bool { return sort.Fetch != relplan.NoLimit }

func aggregatesLaterally(n *relplan.Correlate) bool {
	total, ok := belowProjections(n.Right).(*relplan.Aggregate)
	return ok && len(total.Keys) == 0 && outerRow(n.ID).reaches(total) &&
		(n.Type == relplan.InnerJoin || slices.ContainsFunc(total.Calls, func(call relplan.AggCall) bool { return call.Result.NotNull }))
}

func numbersLaterally(n *relplan.Correlate) bool {
	row := outerRow(n.ID)
	return isReadUnder(row, n.Right, func(project *relplan.Project) bool {
		return slices.ContainsFunc(project.Exprs, func(e rex.Expr) bool {
			return rex.Contains(e, func(part rex.Expr) bool {
				over, ok := part.(*relplan.Over)
				return ok && !row.picksPartitions(over, project.Input)
			})
		})
	})
}

func intersectsConstant(n *relplan.SetOp) bool {
	return n.Kind == relplan.Intersect && n.All && slices.ContainsFunc(n.Operands[1:], func(operand relplan.Node) bool {
		project, ok := operand.(*relplan.Project)
		return ok && slices.ContainsFunc(project.Exprs, isConstant)
	})
}

func filtersSessions(n *relplan.Aggregate) bool {
	filter, ok := belowProjections(n.Input).(*relplan.Filter)
	if !ok || props.New().AggregateWindow(n) == nil {
		return false
	}
	sessions, ok := filter.Input.(*relplan.WindowTableFunction)
	return ok && sessions.Window.Kind == relplan.Session && slices.ContainsFunc(rex.Inputs(filter.Condition), func(column int) bool {
		return column < len(sessions.Input.Schema()) && !slices.Contains(sessions.Window.PartitionKeys, column)
	})
}

// keysByEncodedValue finds where Flink turns a column into JSON as a value, and so for its use as a key too.
func keysByEncodedValue(n *relplan.Aggregate) bool {
	return slices.ContainsFunc(n.Calls, func(call relplan.AggCall) bool {
		return (call.Function == function.JSONObjectAggNullOnNull || call.Function == function.JSONObjectAggAbsentOnNull) &&
			call.Args[0] == call.Args[1]
	})
}

func filtersVersions(n *relplan.Snapshot) bool {
	filter, ok := belowProjections(n.Input).(*relplan.Filter)
	return ok && n.Time.Type().TimeAttribute == types.Rowtime &&
		!hasNode(filter, func(project *relplan.Project) bool { return relplan.HasOver(project.Exprs...) })
}

func joinsVersionsByNullableKey(n *relplan.Correlate) bool {
	on, ok := n.Right.(*relplan.Filter)
	if !ok {
		return false
	}
	snapshot, ok := on.Input.(*relplan.Snapshot)
	terms := rex.Conjuncts(on.Condition)
	mayBeNull := func(e rex.Expr) bool {
		return e.Type().Nullable() && !slices.ContainsFunc(terms, func(term rex.Expr) bool {
			test, ok := rex.AsCall(term, function.IsNotNull)
			return ok && rex.Equal(test.Args[0], e)
		})
	}
	return ok && snapshot.Time.Type().TimeAttribute == types.Rowtime && slices.ContainsFunc(terms, func(term rex.Expr) bool {
		equal, ok := rex.AsCall(term, function.Equals)
		return ok && mayBeNull(equal.Args[0]) && mayBeNull(equal.Args[1])
	})
}

func joinsManyByDisjunction(node relplan.Node, s settings.Settings) bool {
	join, ok := node.(*relplan.Join)
	if !ok || s.IsBatch() || join.Type != relplan.InnerJoin && join.Type != relplan.LeftJoin {
		return false
	}
	width := len(join.Left.Schema())
	return (settings.MultiJoin.Get(s) || slices.ContainsFunc(join.Hints, func(hint relplan.Hint) bool { return hint.Name == "MULTI_JOIN" })) &&
		slices.ContainsFunc(rex.Conjuncts(join.Condition), func(term rex.Expr) bool {
			return isAny(term, function.Or.Name) && rex.Contains(term, func(part rex.Expr) bool {
				_, _, _, joins := props.EqualColumns(part, width)
				return joins
			})
		})
}

// groupsPartlyMatchedKeys finds where Flink takes a join's key to determine the columns that it pads.
func groupsPartlyMatchedKeys(n *relplan.Aggregate) bool {
	node, keys := n.Input, n.Keys
	for project, ok := node.(*relplan.Project); ok; project, ok = node.(*relplan.Project) {
		var read []int
		for _, key := range keys {
			if ref, ok := project.Exprs[key].(*rex.InputRef); ok {
				read = append(read, ref.Index)
			}
		}
		node, keys = project.Input, read
	}
	join, ok := node.(*relplan.Join)
	if !ok || join.Type.PadsLeft() == join.Type.PadsRight() {
		return false
	}
	spec, width := props.SpecOf(join), len(join.Left.Schema())
	padded, paddedKeys, keptKeys, keptColumns := join.Right, spec.RightKeys, spec.LeftKeys, rex.Ordinals(0, width)
	if join.Type.PadsLeft() {
		padded, paddedKeys, keptKeys, keptColumns = join.Left, spec.LeftKeys, nil, rex.Ordinals(width, len(join.Schema()))
		for _, key := range spec.RightKeys {
			keptKeys = append(keptKeys, width+key)
		}
	}
	return !props.Subset(props.Among(rex.Inputs(spec.Condition), keptColumns), keys) && props.Subset(keptKeys, keys) &&
		!props.Subset(keys, keptColumns) && props.New().UniqueKeys(padded).Within(paddedKeys)
}

func buildsOuterSide(join *relplan.Join) bool {
	return slices.ContainsFunc(join.Hints, func(hint relplan.Hint) bool {
		return hint.Name == "NEST_LOOP" && (join.Type == relplan.LeftJoin && hint.Input == 0 || join.Type == relplan.RightJoin && hint.Input == 1)
	})
}
