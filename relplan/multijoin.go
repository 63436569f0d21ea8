package relplan

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// MultiJoin is a chain of inner and left joins. Its output is the columns of all operands.
type MultiJoin struct {
	Base
	Operands []Node
	// Types and Conditions say how each operand is joined with those before it.
	Types      []JoinType
	Conditions []rex.Expr
	Hints      []Hint
}

// Inputs returns the operands.
func (n *MultiJoin) Inputs() []Node { return n.Operands }

// WithInputs returns a copy over other operands. Its columns keep their names.
func (n *MultiJoin) WithInputs(inputs []Node) Node {
	c := *n
	c.Operands = inputs
	return &c
}

// JoinEquality equates a column of an input with one of a later input. The json tags are its names in a plan.
type JoinEquality struct {
	LeftInput   int `json:"leftInputId"`
	LeftColumn  int `json:"leftFieldIndex"`
	RightInput  int `json:"rightInputId"`
	RightColumn int `json:"rightFieldIndex"`
}

// JoinEqualities returns the terms of a multi-way join that equate a column of each input with an earlier one.
// It leaves out a term that would make two columns of one input stand for the same key.
func JoinEqualities(inputs []types.Schema, conditions []rex.Expr) (equalities []JoinEquality) {
	var owner, ordinal []int
	for i, input := range inputs {
		owner, ordinal = append(owner, slices.Repeat([]int{i}, len(input))...), append(ordinal, rex.Ordinals(0, len(input))...)
	}
	// class has, for each column, the first one that it equals.
	class := rex.Ordinals(0, len(owner))
	for i, condition := range conditions {
		var used []int
		for _, term := range rex.Conjuncts(condition) {
			equals, ok := rex.AsCall(term, function.Equals)
			if !ok || !is[*rex.InputRef](equals.Args[0]) || !is[*rex.InputRef](equals.Args[1]) || !equals.Args[0].Type().SameValues(equals.Args[1].Type()) {
				continue
			}
			columns := rex.Inputs(term)
			left, right := columns[0], columns[len(columns)-1]
			if owner[left] < i && owner[right] == i && class[right] == right && !slices.Contains(used, class[left]) {
				class[right], used = class[left], append(used, class[left])
				equalities = append(equalities, JoinEquality{owner[left], ordinal[left], i, ordinal[right]})
			}
		}
	}
	return equalities
}

// CommonJoinKey returns, for each input, the columns that the equalities tie to a column of every other input.
// Rows that differ in them never meet.
func CommonJoinKey(inputs int, equalities []JoinEquality) [][]int {
	// A chain has a column of each input so far, or -1.
	var chains [][]int
	for _, e := range equalities {
		at := slices.IndexFunc(chains, func(chain []int) bool { return chain[e.LeftInput] == e.LeftColumn })
		if at < 0 {
			at, chains = len(chains), append(chains, slices.Repeat([]int{-1}, inputs))
		}
		chains[at][e.LeftInput], chains[at][e.RightInput] = e.LeftColumn, e.RightColumn
	}
	slices.SortFunc(chains, slices.Compare)
	keys := make([][]int, inputs)
	for _, chain := range chains {
		for i := 0; i < inputs && !slices.Contains(chain, -1); i++ {
			keys[i] = append(keys[i], chain[i])
		}
	}
	return keys
}

// Schemas returns the columns of each node.
func Schemas(nodes []Node) []types.Schema {
	schemas := make([]types.Schema, len(nodes))
	for i, node := range nodes {
		schemas[i] = node.Schema()
	}
	return schemas
}
