package function

import (
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/types"
)

// Aggregate is what the planner, the tools and the runner need to know of a built-in aggregate.
// The zero value of each field promises nothing.
type Aggregate struct {
	// Layout gives the columns in which Flink keeps a call's accumulator. It is nil where no state or
	// plan holds one, as for a function that the planner rewrites.
	Layout func(call AggregateCall) types.Schema
	// Merges says that Flink can add one accumulator to another, as hopping and session windows need.
	Merges bool
	Keeps  Keeping
	Order  Ordering
	// Extreme marks a function that picks its least or greatest value. DISTINCT does not change that,
	// nor does the retraction of a value that a better one replaces.
	Extreme bool
	// Estimates says that a call counts distinct values, and that Flink only estimates their number.
	Estimates bool
	// SeesNulls gives the kernel the rows whose first argument is NULL, unless the call says IGNORE NULLS.
	SeesNulls bool

	// Counts stands for the kernel of a count of the rows with no NULL argument, which the runner keeps itself.
	Counts bool
	// Bind returns the kernel for one call, or nil where it does not take the call's types. What it asks
	// of the storage, and in which order, is part of the checkpoint format.
	Bind func(call AggregateCall, storage Storage) Aggregator
	// Translate relates the groups of a kernel that Bind made to the Layout. Without it, they do not move between Flink and the runner.
	Translate func(call AggregateCall, kernel Aggregator) Translation
}

// Keeping says when an accumulator holds the values of its rows, and so grows with them.
type Keeping uint8

// The ways of keeping.
const (
	KeepsValues Keeping = iota
	KeepsValuesToRetract
	KeepsNoValues
)

// Ordering says whether the order in which rows arrive can change the result.
type Ordering uint8

// The orderings. Under OrderRounds only the rounding of a FLOAT or DOUBLE can change.
const (
	OrderMatters Ordering = iota
	OrderRounds
	OrderFree
)

// AggregateCall is one use of an aggregate, as its layout and its kernel see it.
type AggregateCall struct {
	Arguments []types.Type
	Result    types.Type
	// Retracts says that the call must be able to take a row back.
	Retracts bool
}

// KeepsValues reports whether the function is an aggregate whose accumulator may hold its values, as any user's may.
func (d *Definition) KeepsValues(retracts bool) bool {
	keeps := d.Aggregate.Keeps
	return d.User != nil || d.Kind == KindAggregate && (keeps == KeepsValues || keeps == KeepsValuesToRetract && retracts)
}

// Commutes reports whether the rows of a group give the same result, of this type, in any order.
func (d *Definition) Commutes(result types.Type) bool {
	return d.Aggregate.Order == OrderFree || d.Aggregate.Order == OrderRounds && !result.IsApproximate()
}

// AccumulatorColumns returns the columns in which Flink keeps a call's accumulator, or nil where they are
// not known. A column that holds a Java object has the function's name.
func (d *Definition) AccumulatorColumns(call AggregateCall) types.Schema {
	if d.Aggregate.Layout == nil || !d.takes(len(call.Arguments)) {
		return nil
	}
	columns := d.Aggregate.Layout(call)
	if columns[0].Name == "" {
		columns[0].Name = strings.ToLower(d.Name)
	}
	return columns
}

// NewAggregator returns the kernel for a call of a built-in aggregate, or nil where it has none for the call.
func (d *Definition) NewAggregator(call AggregateCall, storage Storage) Aggregator {
	if d.Aggregate.Bind == nil || !d.takes(len(call.Arguments)) {
		return nil
	}
	return d.Aggregate.Bind(call, storage)
}

// takes reports whether a call may have so many arguments. A plan that was read may hold any number.
func (d *Definition) takes(arguments int) bool {
	return slices.ContainsFunc(overloads(d.Signature), func(parameters []parameter) bool {
		if arguments < len(parameters) {
			return parameters[arguments].optional || parameters[arguments].repeated
		}
		return arguments == len(parameters) || len(parameters) > 0 && parameters[len(parameters)-1].repeated
	})
}

func aggregateFunctions() []*Definition {
	return slices.Concat(sumAggregates(), pickingAggregates(), listAggregates(), []*Definition{Percentile}, jsonAggregates(), groupingFunctions())
}

// summary defines an aggregate of one value that is NULL over no rows.
func summary(name, signature string, returns typeRule, doc string, aggregate Aggregate) *Definition {
	return &Definition{Name: name, Kind: KindAggregate, NullWhenEmpty: true, Signature: signature, Returns: returns, Doc: doc, Aggregate: aggregate}
}
