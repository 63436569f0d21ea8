// Package eval computes expressions over column vectors.
//
// An expression compiles to a tree of nodes, each with a vector of its own that it fills again for each
// batch. A node computes only the rows that it is asked for, which is how a filter spares the projections
// and a CASE spares the branches that a row does not take.
package eval

import (
	"math"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// Program is an optional condition and a list of projections, compiled. It belongs to one goroutine.
type Program struct {
	// conditions are the terms of an AND. Each sees only the rows that those before it kept.
	conditions  []condition
	projections []node
	// expressions are what the conditions, and then the projections, were compiled from.
	expressions []rex.Expr

	input   input
	made    []*vec.Vector
	kept    []int32
	results []*vec.Vector
}

// Compile prepares a condition, which may be nil, and projections over the same input. Where env or a
// part of it is nil, the zone is UTC, the clock is the machine's, and there is no watermark.
func Compile(condition rex.Expr, projections []rex.Expr, env *function.Env) (*Program, error) {
	c := newCompiler(withDefaults(env))
	p := &Program{results: make([]*vec.Vector, len(projections)), expressions: slices.Concat(rex.Conjuncts(condition), projections)}
	for _, term := range rex.Conjuncts(condition) {
		p.conditions = append(p.conditions, c.condition(term))
	}
	for _, e := range projections {
		p.projections = append(p.projections, c.compile(e))
	}
	if c.err != nil {
		return nil, c.err
	}
	p.made = c.made
	return p, nil
}

func withDefaults(env *function.Env) *function.Env {
	var full function.Env
	if env != nil {
		full = *env
	}
	if full.Zone == nil {
		full.Zone = time.UTC
	}
	if full.Now == nil {
		full.Now = time.Now
	}
	if full.Watermark == nil {
		full.Watermark = func(int) (int64, bool) { return 0, false }
	}
	return &full
}

// Run evaluates the program on the given ascending rows of columns that are length rows long. It returns
// the rows on which the condition is true, and one vector a projection, of the same length, written at
// those rows. Both results may be the inputs themselves: they are read-only, and valid until the next Run.
func (p *Program) Run(columns []*vec.Vector, length int, rows []int32) (kept []int32, results []*vec.Vector, err error) {
	p.input = input{columns: columns, length: length}
	if kept, _, err = p.run(rows); err != nil {
		return nil, nil, p.explain(err, rows)
	}
	return kept, p.results, nil
}

// run returns, with an error, the ordinal of the expression that has failed.
func (p *Program) run(rows []int32) (kept []int32, failed int, err error) {
	for i, condition := range p.conditions {
		if p.kept, err = condition.keep(p.kept, &p.input, rows); err != nil {
			return nil, i, err
		}
		rows = p.kept
	}
	for i, projection := range p.projections {
		if p.results[i], err = projection.eval(&p.input, rows); err != nil {
			return nil, len(p.conditions) + i, err
		}
	}
	return rows, 0, nil
}

// DataSize returns the bytes of the strings that the last Run made, those of inner calls too.
func (p *Program) DataSize() int {
	made := vec.Batch{Columns: p.made}
	return made.DataSize()
}

// Fold computes an expression that reads no column and calls nothing volatile. It returns false for any
// other, for one that fails or needs Java, for a nested value, NaN or an infinity, which no literal can hold,
// and for JSON that an enclosing call must know from a string.
func Fold(e rex.Expr, env *function.Env) (*rex.Literal, bool) {
	if call, ok := e.(*rex.Call); ok && call.Function.MakesJSON {
		return nil, false
	}
	c := newCompiler(withDefaults(env))
	folded, ok := c.compile(e).(*constant)
	if !ok || c.err != nil {
		return nil, false
	}
	value, ok := folded.vector.Value(0)
	if !ok || math.IsNaN(value.Float) || math.IsInf(value.Float, 0) {
		return nil, false
	}
	return &rex.Literal{Value: value, Result: e.Type().WithNullable(value.Null)}, true
}
