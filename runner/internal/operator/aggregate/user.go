package aggregate

import (
	"fmt"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// userCode is a function that is written in Go.
type userCode struct {
	name   string
	merger function.Merger
	table  *Table
}

// passes fails the table where there is an error.
func (u *userCode) passes(err error) bool {
	if err != nil {
		u.table.Fail(fmt.Errorf("%s: %w", u.name, err))
	}
	return err == nil
}

func (u *userCode) canMerge() bool {
	if u.merger == nil {
		u.table.Fail(fmt.Errorf("this query merges groups of %s, which has no Merge method", u.name))
	}
	return u.merger != nil
}

// userAggregate runs a function that is written in Go, and whose groups are bytes.
type userAggregate struct {
	userCode
	code      function.Accumulator
	retractor function.Retractor
	states    *state.Value
	// working is a copy of a group's state, which the function is free to change.
	working []byte
}

func (s *storage) user(definition *function.Definition) (function.Aggregator, error) {
	if definition.BindAggregate == nil {
		return nil, source.Unsupportedf(source.Span{}, "running the Java function %s", definition.Name)
	}
	call := function.Call{Result: s.typed.Result, Env: s.spec.Env}
	for _, arg := range s.typed.Arguments {
		call.Arguments = append(call.Arguments, function.Argument{Type: arg})
	}
	code, err := definition.BindAggregate(call)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", definition.Name, err)
	}
	u := &userAggregate{userCode: userCode{name: definition.Name, table: s.table}, code: code}
	u.retractor, _ = code.(function.Retractor)
	u.merger, _ = code.(function.Merger)
	if s.typed.Retracts && u.retractor == nil {
		return nil, fmt.Errorf("this query takes rows back from %s, which has no Retract method", u.name)
	}
	s.table.mergeable = s.table.mergeable && u.merger != nil
	if holder, ok := code.(function.Holder); ok && holder.Holds() {
		return s.held(u.userCode, holder), nil
	}
	u.states = s.value(types.Bytes)
	if storer, ok := code.(function.Storer); ok {
		u.states.Stored = storer.Stored
	}
	return hold(s, u), nil
}

func (u *userAggregate) load(key state.Key) []byte {
	u.working = append(u.working[:0], u.states.Get(key)...)
	return u.working
}

func (u *userAggregate) store(key state.Key, next []byte, err error) {
	if u.passes(err) {
		u.states.Set(key, next)
	}
}

func (u *userAggregate) Update(group function.Group, args []*vec.Vector, row int, sign int64) {
	key, step := keyOf(group), u.code.Accumulate
	if sign < 0 {
		step = u.retractor.Retract
	}
	next, err := step(u.load(key), args, row)
	u.store(key, next, err)
}

func (u *userAggregate) appendContents(dst []byte, key state.Key) []byte {
	return appendChunk(dst, u.states.Get(key))
}

func (u *userAggregate) merge(key state.Key, _, _ []int64, contents []byte) []byte {
	other, contents := decodeChunk(contents)
	switch own := u.load(key); {
	case len(other) == 0:
	case len(own) == 0:
		u.states.Set(key, other)
	case u.canMerge():
		next, err := u.merger.Merge(own, other)
		u.store(key, next, err)
	}
	return contents
}

func (u *userAggregate) Result(group function.Group, out *vec.Vector, row int) {
	if !u.passes(u.code.Result(u.load(keyOf(group)), out, row)) {
		out.SetNull(row)
	}
}
