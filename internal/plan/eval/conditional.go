package eval

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// narrowing compiles expressions of which each runs on the rows that those before it left undecided.
func (c *compiler) narrowing(exprs []rex.Expr, t types.Type) []node {
	nodes := []node{c.compileAs(exprs[0], t)}
	c.onFewerRows(func() {
		for _, e := range exprs[1:] {
			nodes = append(nodes, c.compileAs(e, t))
		}
	})
	return nodes
}

// connective is AND or OR.
type connective struct {
	terms []node
	// decisive is the value of a term that settles the result: 0 for AND, and 1 for OR.
	decisive int64

	undecided []int32
	out       *vec.Vector
}

func (c *compiler) connective(e *rex.Call) node {
	n := &connective{terms: c.narrowing(e.Args, types.Boolean), out: vec.New(e.Result)}
	if e.Function == function.Or {
		n.decisive = 1
	}
	return folded(n, e.Result, n.terms...)
}

func (n *connective) eval(in *input, rows []int32) (*vec.Vector, error) {
	n.out.Reset(in.length)
	n.undecided = sized(n.undecided, len(rows))
	for _, term := range n.terms {
		truth, err := term.eval(in, rows)
		if err != nil {
			return nil, err
		}
		if rows = n.absorb(truth, rows); len(rows) == 0 {
			break
		}
	}
	return n.out, nil
}

// absorb takes in one term, and returns the rows that it leaves undecided.
func (n *connective) absorb(truth *vec.Vector, rows []int32) []int32 {
	open, nulls := 0, truth.MayHaveNulls() || n.out.MayHaveNulls()
	for _, row := range rows {
		value := truth.Ints[row]
		if nulls && truth.IsNull(int(row)) {
			value = 1 - n.decisive
			n.out.SetNull(int(row))
		} else if nulls && value == n.decisive {
			n.out.ClearNull(int(row))
		}
		n.out.Ints[row], n.undecided[open] = value, row
		open += int(value ^ n.decisive)
	}
	return n.undecided[:open]
}

// choice is CASE or IF. It has one more value than conditions.
type choice struct {
	conditions []condition
	values     []node

	taken, rest []int32
	out         *vec.Vector
}

func (c *compiler) choice(e *rex.Call) node {
	n := &choice{conditions: []condition{c.condition(e.Args[0])}, out: vec.New(e.Result)}
	c.onFewerRows(func() {
		for i := 1; i < len(e.Args); i++ {
			if i%2 == 0 && i+1 < len(e.Args) {
				n.conditions = append(n.conditions, c.condition(e.Args[i]))
				continue
			}
			c.onFewerRows(func() { n.values = append(n.values, c.compileAs(e.Args[i], e.Result)) })
		}
	})
	if len(n.values) == len(n.conditions) {
		n.values = append(n.values, nullOf(e.Result))
	}
	operands := slices.Clone(n.values)
	for _, condition := range n.conditions {
		operands = append(operands, condition.value)
	}
	return folded(n, e.Result, operands...)
}

func (n *choice) eval(in *input, rows []int32) (_ *vec.Vector, err error) {
	n.out.Reset(in.length)
	for i, condition := range n.conditions {
		if n.taken, n.rest, err = condition.split(n.taken, n.rest, in, rows); err != nil {
			return nil, err
		}
		if err := n.take(n.values[i], in, n.taken); err != nil {
			return nil, err
		}
		if rows = n.rest; len(rows) == 0 {
			return n.out, nil
		}
	}
	return n.out, n.take(n.values[len(n.conditions)], in, rows)
}

func (n *choice) take(branch node, in *input, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	value, err := branch.eval(in, rows)
	if err == nil {
		copyRows(n.out, value, rows)
	}
	return err
}

// coalesce is COALESCE or IFNULL.
type coalesce struct {
	values []node

	missing []int32
	out     *vec.Vector
}

func (c *compiler) coalesce(e *rex.Call) node {
	n := &coalesce{values: c.narrowing(e.Args, e.Result), out: vec.New(e.Result)}
	return folded(n, e.Result, n.values...)
}

func (n *coalesce) eval(in *input, rows []int32) (*vec.Vector, error) {
	n.out.Reset(in.length)
	for _, candidate := range n.values {
		value, err := candidate.eval(in, rows)
		if err != nil {
			return nil, err
		}
		n.missing = n.missing[:0]
		for _, row := range rows {
			if value.IsNull(int(row)) {
				n.missing = append(n.missing, row)
			} else {
				n.out.Set(int(row), value, int(row))
			}
		}
		if rows = n.missing; len(rows) == 0 {
			break
		}
	}
	for _, row := range rows {
		n.out.SetNull(int(row))
	}
	return n.out, nil
}
