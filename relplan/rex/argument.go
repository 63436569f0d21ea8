package rex

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// TableArgument is a whole input, as the argument of a process table function.
type TableArgument struct {
	Input                    int
	PartitionKeys, OrderKeys []int
	// Directions has one for each of OrderKeys, such as ASC_NULLS_LAST.
	Directions []string
	// Result is the input's row.
	Result types.Type
}

func (e *TableArgument) Type() types.Type { return e.Result }

// Equal reports whether other is the same input, partitioned and ordered alike.
func (e *TableArgument) Equal(other Expr) bool {
	o, ok := other.(*TableArgument)
	return ok && e.Input == o.Input && slices.Equal(e.PartitionKeys, o.PartitionKeys) && slices.Equal(e.OrderKeys, o.OrderKeys) &&
		slices.Equal(e.Directions, o.Directions)
}

func (e *TableArgument) String() string {
	text := "TABLE(#" + strconv.Itoa(e.Input) + ")"
	for i, keys := range [][]int{e.PartitionKeys, e.OrderKeys} {
		var columns []string
		for j, key := range keys {
			if columns = append(columns, Formatter{}.column(key)); i == 1 && j < len(e.Directions) {
				columns[j] += " " + e.Directions[j]
			}
		}
		if columns != nil {
			text += [...]string{" PARTITION BY(", " ORDER BY("}[i] + strings.Join(columns, ", ") + ")"
		}
	}
	return text
}

// TableArguments returns those of a call, in order.
func TableArguments(call Expr) (tables []*TableArgument) {
	for part := range All(call) {
		if table, ok := part.(*TableArgument); ok {
			tables = append(tables, table)
		}
	}
	return tables
}

// Described returns DESCRIPTOR of some columns.
func Described(names []string) *Call {
	call := NewCall(function.Descriptor, types.Descriptor.AsNotNull())
	for _, name := range names {
		call.Args = append(call.Args, Text(name))
	}
	return call
}

// DescribedNames returns the columns of a DESCRIPTOR, and nil for any other expression.
func DescribedNames(e Expr) (names []string) {
	if call, ok := AsCall(e, function.Descriptor); ok {
		for _, arg := range call.Args {
			if name, ok := arg.(*Literal); ok {
				names = append(names, name.Value.Text)
			}
		}
	}
	return names
}
