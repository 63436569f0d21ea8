package aggregate

import (
	"fmt"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// builder lays out a Table: it binds the kernel of each call, and hands out words and states.
type builder struct {
	table *Table
	keys  *state.Keys
	name  string
	spec  Spec
	words int
}

// call builds the call at an index of the spec, and adds it to those that rows update.
func (b *builder) call(index int) (*call, error) {
	definition := b.spec.Calls[index]
	aggregate := definition.Function.Aggregate
	c := &call{
		index: index, offset: b.words, args: make([]*vec.Vector, len(definition.Args)),
		ordinals: definition.Args, filterOrdinal: definition.Filter, signature: definition.Function.Name,
	}
	// An exact count is the best estimate.
	distinct, retracts := definition.Distinct || aggregate.Estimates, b.spec.Retracts
	if aggregate.Extreme {
		distinct, retracts = false, retracts && (b.spec.CallRetracts == nil || b.spec.CallRetracts[index])
	}
	if err := b.bind(c, definition, definition.Typed(b.spec.Input, retracts), distinct); err != nil {
		return nil, err
	}
	if distinct && len(c.args) > 0 {
		c.signature += " DISTINCT"
		b.addDistinct(c)
		return c, nil
	}
	b.table.direct, b.table.containers = append(b.table.direct, c), append(b.table.containers, c.containers...)
	if held, ok := c.kernel.(*heldAggregate); ok {
		b.table.held = append(b.table.held, held)
	}
	return c, nil
}

// bind gives a call its kernel.
func (b *builder) bind(c *call, definition relplan.AggCall, typed function.AggregateCall, distinct bool) (err error) {
	f, s := definition.Function, &storage{builder: b, call: c, typed: typed, distinct: distinct}
	c.typed = typed
	switch {
	case f.User != nil:
		c.kernel, err = s.user(f)
		return err
	case f.Aggregate.Counts && typed.Result.IsInteger():
		c.strict = c.args
		b.words++
		return nil
	}
	if c.kernel = f.NewAggregator(typed, s); c.kernel == nil {
		return source.Unsupportedf(source.Span{}, "the aggregate function %s from %v to %s", f.Name, typed.Arguments, typed.Result)
	}
	if !typed.Retracts {
		c.growing, _ = c.kernel.(function.GrowingAggregator)
	}
	if !f.Aggregate.SeesNulls || f.TakesIgnoreNulls && definition.IgnoreNulls {
		c.strict = c.args[:1]
	}
	return nil
}

// stateSpec names one more state of the table.
func (b *builder) stateSpec(words int, stored ...types.Type) state.Spec {
	return state.Spec{Name: fmt.Sprintf("%s/%d", b.name, len(b.table.states)), Types: stored, Words: words}
}

func (b *builder) value(stored ...types.Type) *state.Value {
	value := b.keys.Value(b.stateSpec(0, stored...))
	b.table.states = append(b.table.states, value)
	return value
}

func (b *builder) sorted(words int, stored ...types.Type) *state.Sorted {
	sorted := b.keys.Sorted(b.stateSpec(words, stored...))
	b.table.states = append(b.table.states, sorted)
	return sorted
}
