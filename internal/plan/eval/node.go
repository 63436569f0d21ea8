package eval

import (
	"errors"
	"math"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// input is the batch that a program is running on.
type input struct {
	columns []*vec.Vector
	length  int
}

// node is a compiled expression. eval returns a vector as long as the input, written at the given rows.
type node interface {
	eval(in *input, rows []int32) (*vec.Vector, error)
}

type column int

func (n column) eval(in *input, _ []int32) (*vec.Vector, error) { return in.columns[n], nil }

// field needs no copy, since the fields of a NULL row are NULL.
type field struct {
	row   node
	index int
}

func (n *field) eval(in *input, rows []int32) (*vec.Vector, error) {
	row, err := n.row.eval(in, rows)
	if err != nil {
		return nil, err
	}
	return row.Children[n.index], nil
}

// retyped shows another node's memory as a type that lies there the same way.
type retyped struct {
	node node
	as   types.Type
	view vec.Vector
}

func (n *retyped) eval(in *input, rows []int32) (*vec.Vector, error) {
	v, err := n.node.eval(in, rows)
	if err != nil {
		return nil, err
	}
	n.view = *v
	n.view.Type = n.as
	return &n.view, nil
}

// remembered keeps a node's latest result for the recalled nodes that follow it.
type remembered struct {
	node   node
	latest *vec.Vector
}

func (n *remembered) eval(in *input, rows []int32) (_ *vec.Vector, err error) {
	n.latest, err = n.node.eval(in, rows)
	return n.latest, err
}

type recalled struct{ from *remembered }

func (n recalled) eval(*input, []int32) (*vec.Vector, error) { return n.from.latest, nil }

// constant repeats the value in its first row, and writes each row only once.
type constant struct {
	vector *vec.Vector
	filled int
}

func newConstant(t types.Type, value vec.Value) *constant {
	n := &constant{vector: vec.New(t), filled: 1}
	n.vector.Fill(1, value)
	return n
}

func nullOf(t types.Type) node { return newConstant(t, vec.Value{Null: true}) }

func (n *constant) eval(in *input, _ []int32) (*vec.Vector, error) {
	n.vector.Extend(in.length)
	for ; n.filled < in.length; n.filled++ {
		repeat(n.vector, n.filled, 0)
	}
	return n.vector, nil
}

// repeat writes the value of one row at another, sharing its bytes or elements.
func repeat(v *vec.Vector, row, from int) {
	switch {
	case v.IsNull(from):
		v.SetNull(row)
	case v.Layout == vec.LayoutBytes || v.Layout == vec.LayoutList:
		v.Spans[row] = v.Spans[from]
	case v.Layout == vec.LayoutStruct:
		for _, child := range v.Children {
			repeat(child, row, from)
		}
	default:
		v.Set(row, v, from)
	}
}

// valueOf returns the value of a constant that is not nested, and nil for any other node.
func valueOf(n node) *vec.Value {
	if c, ok := n.(*constant); ok {
		if value, ok := c.vector.Value(0); ok {
			return &value
		}
	}
	return nil
}

func isNullConstant(n node) bool {
	c, ok := n.(*constant)
	return ok && c.vector.IsNull(0)
}

// application runs a kernel.
type application struct {
	kernel function.Kernel
	args   []node
	// strict keeps from the kernel the rows where an argument is NULL, and makes them NULL.
	strict bool

	values  []*vec.Vector
	present []int32
	out     *vec.Vector
}

func (n *application) eval(in *input, rows []int32) (_ *vec.Vector, err error) {
	for i, arg := range n.args {
		if n.values[i], err = arg.eval(in, rows); err != nil {
			return nil, err
		}
	}
	n.out.Reset(in.length)
	for _, value := range n.values {
		if n.strict && value.HasNullIn(rows) {
			rows = n.withoutNulls(value, rows)
		}
	}
	if err = n.kernel(n.out, n.values, rows); len(n.out.Data) > math.MaxUint32 {
		return nil, errTooLong
	}
	return n.out, err
}

var errTooLong = errors.New("the strings that an expression makes for one batch of rows pass 4 GiB")

func (n *application) withoutNulls(value *vec.Vector, rows []int32) []int32 {
	present := n.present[:0]
	for _, row := range rows {
		if value.IsNull(int(row)) {
			n.out.SetNull(int(row))
		} else {
			present = append(present, row)
		}
	}
	n.present = present
	return present
}
