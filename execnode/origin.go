package execnode

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// Origin says where the values of an output column come from. Columns that only choose rows, as in a
// filter, are no part of it. The zero Origin is that of a column made from none, such as a row number.
type Origin struct {
	// Scope is the row whose columns Exprs and Reads name.
	Scope Scope
	// Exprs has an expression for each way in which a value is made. An InputRef is a copy.
	Exprs []rex.Expr
	// Reads lists the columns from which a value is made by no expression, as by an aggregate.
	Reads []int
	// Window is set for a column that a window adds, and Property says which.
	Window   *relplan.Window
	Property relplan.WindowProperty
}

// Scope is a row that an Origin reads.
type Scope uint8

// The scopes.
const (
	// EachInput is the row of an input, whichever it came from.
	EachInput Scope = iota
	// BothInputs is the columns of all inputs, side by side.
	BothInputs
	// TableRow is what the operator's TableSource reads.
	TableRow
	// FirstPhaseInput is the row that the calls of an aggregate read before its first phase.
	FirstPhaseInput
)

func computed(scope Scope, exprs []rex.Expr) []Origin {
	origins := make([]Origin, len(exprs))
	for i := range exprs {
		origins[i] = Origin{Scope: scope, Exprs: exprs[i : i+1 : i+1]}
	}
	return origins
}

func refs(row types.Schema, columns []int) []rex.Expr {
	exprs := make([]rex.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = rex.Ref(row, column)
	}
	return exprs
}

// copied returns the origins of an operator that hands on every column of its input.
func (s *Site) copied() []Origin { return computed(EachInput, rex.Refs(s.in())) }

func (s *Site) picked(columns []int) []Origin { return computed(EachInput, refs(s.in(), columns)) }

func (s *Site) joined() []Origin { return computed(BothInputs, rex.Refs(s.Output)) }

// results returns the origins of calls. An argument past the row's end is a constant.
func results(scope Scope, calls []relplan.AggCall) []Origin {
	origins := make([]Origin, len(calls))
	for i, call := range calls {
		origins[i] = Origin{Scope: scope, Reads: call.Args}
	}
	return origins
}

// origins returns those of the columns that a window adds.
func (w Windowing) origins(properties ...relplan.NamedWindowProperty) []Origin {
	origins := make([]Origin, len(properties))
	for i, named := range properties {
		origins[i] = Origin{Reads: w.telling(), Window: &w.Window, Property: named.Property}
	}
	return origins
}

// telling returns the input column that tells a row's window, if one does.
func (w Windowing) telling() []int {
	switch {
	case w.Strategy != ByTimeAttribute:
		return []int{w.End}
	case w.Time == ByClock:
		return nil
	}
	return []int{w.Time}
}

// ColumnsRead returns the columns that an expression reads: directly, as a table function's argument
// or through a pattern variable.
func ColumnsRead(e rex.Expr) []int {
	columns := rex.Inputs(e)
	for part := range rex.All(e) {
		switch part := part.(type) {
		case *rex.PatternRef:
			columns = append(columns, part.Index)
		case *rex.FieldAccess:
			if _, isRow := part.Row.(*rex.CorrelVariable); isRow {
				columns = append(columns, part.Index)
			}
		}
	}
	return columns
}
