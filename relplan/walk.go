package relplan

import (
	"iter"
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/relplan/rex"
)

// All yields each node under the roots once, parents first. It does not enter subqueries.
func All(roots ...Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		seen := map[Node]bool{}
		var visit func(nodes []Node) bool
		visit = func(nodes []Node) bool {
			for _, node := range nodes {
				if seen[node] {
					continue
				}
				seen[node] = true
				if !yield(node) || !visit(node.Inputs()) {
					return false
				}
			}
			return true
		}
		visit(roots)
	}
}

// AllWithSubqueries is All that goes on to the nodes of their subqueries.
func AllWithSubqueries(roots ...Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		seen := map[Node]bool{}
		for level := roots; len(level) > 0; {
			var below []Node
			for node := range All(level...) {
				if seen[node] {
					continue
				} else if seen[node] = true; !yield(node) {
					return
				}
				below = append(below, subqueriesOf(node)...)
			}
			level = below
		}
	}
}

func subqueriesOf(node Node) (queries []Node) {
	for _, e := range ExpressionsOf(node) {
		for part := range rex.All(e) {
			if subquery, ok := part.(*Subquery); ok {
				queries = append(queries, subquery.Query)
			}
		}
	}
	return queries
}

// ExpressionsOf returns those of a logical node.
func ExpressionsOf(node Node) (exprs []rex.Expr) {
	switch n := node.(type) {
	case *Project:
		return n.Exprs
	case *Filter:
		return []rex.Expr{n.Condition}
	case *Join:
		return []rex.Expr{n.Condition}
	case *TableFunctionScan:
		return []rex.Expr{n.Call}
	case *Match:
		for _, named := range slices.Concat(n.Measures, n.Definitions) {
			exprs = append(exprs, named.Expr)
		}
	}
	return exprs
}

// MapInputs returns the node with each input replaced, or the node itself where none changes.
func MapInputs(node Node, replace func(Node) Node) Node {
	var changed []Node
	inputs := node.Inputs()
	for i, input := range inputs {
		if replacement := replace(input); replacement != input {
			if changed == nil {
				changed = slices.Clone(inputs)
			}
			changed[i] = replacement
		}
	}
	if changed == nil {
		return node
	}
	return node.WithInputs(changed)
}

// TreeSize counts the nodes under the roots, a shared node once for each use. It stops at 2^31.
func TreeSize(roots ...Node) int {
	sizes := map[Node]int{}
	var total func(nodes []Node) int
	total = func(nodes []Node) int {
		sum := 0
		for _, node := range nodes {
			if sizes[node] == 0 {
				sizes[node] = 1 + total(node.Inputs())
			}
			sum = min(sum+sizes[node], math.MaxInt32)
		}
		return sum
	}
	return total(roots)
}
