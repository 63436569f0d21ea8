package eval

import (
	"fmt"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/cast"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// compiler builds nodes in the order in which they run. It keeps the first error and goes on.
type compiler struct {
	env    *function.Env
	shapes shapes
	// computed holds, by shape, the calls that will have run on every row that the next node sees.
	computed map[int]node
	// order lists the keys of computed, oldest first.
	order []int
	// made holds the vectors that calls write.
	made []*vec.Vector
	err  error
}

func newCompiler(env *function.Env) *compiler { return &compiler{env: env, computed: map[int]node{}} }

func (c *compiler) fail(err error, t types.Type) node {
	if c.err == nil {
		c.err = err
	}
	return nullOf(t)
}

// onFewerRows compiles what runs on only some of the present rows, so that nothing after it reuses its results.
func (c *compiler) onFewerRows(compile func()) {
	mark := len(c.order)
	compile()
	c.forgetSince(mark)
}

func (c *compiler) forgetSince(mark int) {
	for _, shape := range c.order[mark:] {
		delete(c.computed, shape)
	}
	c.order = c.order[:mark]
}

func (c *compiler) compile(e rex.Expr) node {
	switch e := e.(type) {
	case *rex.InputRef:
		return column(e.Index)
	case *rex.Literal:
		return newConstant(e.Result, e.Value)
	case *rex.FieldAccess:
		row := c.compile(e.Row)
		return folded(&field{row: row, index: e.Index}, e.Type(), row)
	case *rex.Call:
		return c.shared(e)
	}
	return c.fail(fmt.Errorf("an expression of kind %T cannot be computed from one row", e), e.Type())
}

// shared compiles a call, or reuses the result of an equal one.
func (c *compiler) shared(e *rex.Call) node {
	shape := c.shapes.of(e)
	if earlier, ok := c.computed[shape]; ok {
		return earlier
	}
	mark := len(c.order)
	n := c.call(e)
	_, isConstant := n.(*constant)
	if isConstant {
		c.forgetSince(mark) // The arguments will never run.
	}
	switch {
	case shape == volatile:
		return n
	case isConstant:
		c.computed[shape], c.order = n, append(c.order, shape)
		return n
	}
	first := &remembered{node: n}
	c.computed[shape], c.order = recalled{first}, append(c.order, shape)
	return first
}

func (c *compiler) call(e *rex.Call) node {
	switch e.Function {
	case function.And, function.Or:
		return c.connective(e)
	case function.Case, function.If:
		return c.choice(e)
	case function.Coalesce, function.IfNull:
		return c.coalesce(e)
	case function.Search:
		return c.search(e)
	}
	args, described := make([]node, len(e.Args)), rex.Arguments(e.Args)
	for i, arg := range e.Args {
		args[i] = c.compile(arg)
		inner, isCall := arg.(*rex.Call)
		described[i].IsJSON = isCall && inner.Function.MakesJSON
	}
	if e.Function == function.Cast || e.Function == function.TryCast {
		if (cast.Options{KeepLength: c.env.LegacyCast}).IsFree(e.Args[0].Type(), e.Result) {
			return retype(args[0], e.Result)
		}
	}
	if e.Function.Digest != nil {
		args = c.withDigest(e, args)
	}
	return c.apply(e.Function, args, function.Call{Arguments: described, Result: e.Result, Env: c.env}, e.Span)
}

// withDigest adds the digest of a call's first argument to the compiled ones.
func (c *compiler) withDigest(e *rex.Call, args []node) []node {
	digest := rex.NewCall(e.Function.Digest, types.Bytes, e.Args[0])
	if !rex.IsVolatile(digest) {
		return append(args, c.shared(digest))
	}
	first := &remembered{node: args[0]}
	args[0] = first
	call := function.Call{Arguments: rex.Arguments(digest.Args), Result: digest.Result, Env: c.env}
	return append(args, c.apply(digest.Function, []node{recalled{first}}, call, e.Span))
}

// apply binds a function's kernel to compiled arguments.
func (c *compiler) apply(f *function.Definition, args []node, call function.Call, span source.Span) node {
	switch {
	case f.Bind == nil && f.User != nil:
		return c.fail(source.Unsupportedf(span, "running the Java function `%s`", f.Name).
			WithHelp("compile the job and run its plan on Flink"), call.Result)
	case f.Bind == nil:
		return c.fail(source.Unsupportedf(span, "%s in this place", f.Name), call.Result)
	case !f.SeesNulls && slices.ContainsFunc(args, isNullConstant):
		return nullOf(call.Result)
	}
	if f.Coerce != nil {
		for i, t := range f.Coerce(call) {
			args[i], call.Arguments[i].Type = c.coerceFor(f, args[i], call.Arguments[i].Type, t), t
		}
	}
	for i := range call.Arguments {
		call.Arguments[i].Constant = valueOf(args[i])
	}
	kernel, err := f.Bind(call)
	if err != nil {
		return c.fail(err, call.Result)
	}
	if !f.Volatile && f.User == nil {
		kernel = sparingRepeats(kernel, args, call.Arguments)
	}
	n := &application{
		kernel: kernel, args: args, values: make([]*vec.Vector, len(args)), strict: !f.SeesNulls, out: vec.New(call.Result),
	}
	var result node = n
	if !f.Volatile {
		result = folded(n, call.Result, args...)
	}
	if result == node(n) {
		c.made = append(c.made, n.out)
	}
	return result
}

// coerceFor is coerce for an argument. Where = or <> reads computed text as a datetime, one that does not parse is NULL.
func (c *compiler) coerceFor(f *function.Definition, n node, from, to types.Type) node {
	_, isConstant := n.(*constant)
	if isConstant || !from.IsText() || !to.IsDatetime() || f != function.Equals && f != function.NotEquals {
		return c.coerce(n, from, to)
	}
	call := function.Call{Arguments: []function.Argument{{Type: from}}, Result: to.AsNullable(), Env: c.env}
	return c.apply(function.TryCast, []node{n}, call, source.Span{})
}

// coerce converts a value that the plan does not cast. Unlike CAST, it never cuts or pads a string.
func (c *compiler) coerce(n node, from, to types.Type) node {
	switch {
	case from.SameValues(to):
		return n
	case cast.Options{KeepLength: true}.IsFree(from, to):
		return retype(n, to)
	}
	call := function.Call{Arguments: []function.Argument{{Type: from}}, Result: to, Env: c.env}
	return c.apply(function.Coercion, []node{n}, call, source.Span{})
}

func (c *compiler) compileAs(e rex.Expr, t types.Type) node {
	return c.coerce(c.compile(e), e.Type(), t)
}

func retype(n node, t types.Type) node { return folded(&retyped{node: n, as: t}, t, n) }

// folded returns a node's value as a constant where all its operands are constant. One that fails stays
// as it is, since no row may ever reach it.
func folded(n node, t types.Type, operands ...node) node {
	for _, operand := range operands {
		if _, ok := operand.(*constant); !ok {
			return n
		}
	}
	value, err := n.eval(&input{length: 1}, vec.AllRows(1))
	if err != nil {
		return n
	}
	result := &constant{vector: vec.New(t), filled: 1}
	result.vector.Append(value, 0)
	return result
}
