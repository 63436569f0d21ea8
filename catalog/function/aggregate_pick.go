package function

import (
	"errors"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// The aggregates whose result is one of their values.
var (
	Min = summary("MIN", "value ANY", derived(sameType), "The smallest value.", extremeValue("Min", PickLeast))
	Max = summary("MAX", "value ANY", derived(sameType), "The largest value.", extremeValue("Max", PickGreatest))

	FirstValue = endAggregate("First", PickFirst)
	LastValue  = endAggregate("Last", PickLast)

	SingleValue = summary("SINGLE_VALUE", "value ANY", derived(sameType), "The value of the only row. A second row fails the job.", Aggregate{
		Layout: func(call AggregateCall) types.Schema {
			return types.Schema{field("value", call.Result.AsNullable()), field("count", types.Int)}
		},
		Merges: true, Keeps: KeepsNoValues, SeesNulls: true, Bind: bindSingleValue, Translate: translateSingleValue,
	})
)

func pickingAggregates() []*Definition {
	return []*Definition{Min, Max, FirstValue, LastValue, SingleValue}
}

func endAggregate(stem string, choice Choice) *Definition {
	d := summary(strings.ToUpper(stem)+"_VALUE", "value ANY", derived(sameType), "The "+strings.ToLower(stem)+" value that is not NULL.", endValue(stem, choice))
	d.LaterForms = []LaterForm{{
		settings.Feature{
			Name: d.Name + " of other types than numbers, BOOLEAN and STRING", Since: settings.Flink22,
			Instead: "cast the value to STRING, and the result back",
		},
		func(args []Argument) bool {
			return !args[0].Type.IsNumeric() && !kindIs(types.KindBoolean, types.KindVarChar)(args[0].Type)
		},
	}}
	return d
}

// sameType keeps a time attribute, which the planner drops later.
func sameType(args []Argument) types.Type { return args[0].Type }

// extremeValue is MIN or MAX. stem is how Flink's names for it start.
func extremeValue(stem string, choice Choice) Aggregate {
	return Aggregate{
		Merges: true, Keeps: KeepsValuesToRetract, Order: OrderFree, Extreme: true, Translate: translateExtreme,
		Layout: func(call AggregateCall) types.Schema {
			if !call.Retracts {
				return types.Schema{field(strings.ToLower(stem), storedExtreme(call.Result))}
			}
			return javaObject(accumulatorClass(stem+"WithRetract"), field(strings.ToLower(stem), call.value().AsNullable()),
				field("mapSize", types.BigInt), field("map", MapView(call.value().AsNotNull(), types.BigInt)))
		},
		Bind: func(call AggregateCall, storage Storage) Aggregator {
			switch value := call.Arguments[0]; {
			case !readsAs(value, call.Result):
				return nil
			case call.Retracts:
				return &retractingExtreme{storage.Heap(value, choice == PickGreatest)}
			case vec.LayoutOf(value) != vec.LayoutInt:
				return storage.Pick(value, choice)
			}
			best := &integerExtreme{greatest: choice == PickGreatest}
			storage.Words(2, best.merge)
			return best
		},
	}
}

// storedExtreme is the type in which Flink keeps the best value of inserts. It forgets the length of text, and the digits of a TIME.
func storedExtreme(result types.Type) types.Type {
	switch {
	case result.IsText():
		return types.String
	case result.Kind == types.KindTime:
		return types.Time(0)
	}
	return result.AsNullable()
}

// integerExtreme keeps two words: whether there is a value, and the value.
type integerExtreme struct {
	greatest bool
}

func (e *integerExtreme) Update(group Group, args []*vec.Vector, row int, sign int64) {
	if sign > 0 {
		e.offer(group.Words, args[0].Ints[row])
	}
}

func (e *integerExtreme) merge(words, other []int64) {
	if other[0] != 0 {
		e.offer(words, other[1])
	}
}

func (e *integerExtreme) offer(words []int64, value int64) {
	if words[0] == 0 || (value > words[1]) == e.greatest {
		words[0], words[1] = 1, value
	}
}

func (*integerExtreme) Result(group Group, out *vec.Vector, row int) {
	if group.Words[0] == 0 {
		out.SetNull(row)
	} else {
		out.Ints[row] = group.Words[1]
	}
}

// retractingExtreme keeps every value.
type retractingExtreme struct{ values Heap }

func (e *retractingExtreme) Update(group Group, args []*vec.Vector, row int, sign int64) {
	e.values.Add(group, args[0], row, sign)
}

func (e *retractingExtreme) Result(group Group, out *vec.Vector, row int) {
	e.values.ReadFirst(group, out, row)
}

// endValue is FIRST_VALUE or LAST_VALUE, by arrival. stem is how Flink's names for it start.
func endValue(stem string, choice Choice) Aggregate {
	return Aggregate{
		Keeps: KeepsValuesToRetract, Translate: choice.translateEnd,
		Layout: func(call AggregateCall) types.Schema {
			end, stored := strings.ToLower(stem), call.value().AsNotNull()
			value, order := field(end+"Value", stored.AsNullable()), field(end+"Order", types.BigInt)
			if !call.Retracts {
				return types.Schema{{Type: types.Row(value, order)}}
			}
			return javaObject(accumulatorClass(stem+"ValueWithRetract"), value, order,
				field("valueToOrderMap", MapView(stored, types.Array(types.BigInt))),
				field("orderToValueMap", MapView(types.BigInt, types.Array(stored))))
		},
		Bind: func(call AggregateCall, storage Storage) Aggregator {
			switch {
			case !readsAs(call.Arguments[0], call.Result):
				return nil
			case call.Retracts:
				return &sequenceEnd{storage.Sequence(), choice == PickLast}
			}
			return storage.Pick(call.Arguments[0], choice)
		},
	}
}

// sequenceEnd keeps every value, for the first or the last of those that stay.
type sequenceEnd struct {
	Sequence
	last bool
}

func (e *sequenceEnd) Result(group Group, out *vec.Vector, row int) {
	var entry Entry
	if e.last {
		entry = e.Last(group)
	} else {
		entry = e.First(group)
	}
	if entry != 0 {
		e.Read(entry, out, row)
	} else {
		out.SetNull(row)
	}
}

// singleValue is the value of a scalar subquery.
type singleValue struct {
	sequenceEnd
	retracts bool
	storage  Storage
}

func bindSingleValue(call AggregateCall, storage Storage) Aggregator {
	if !readsAs(call.Arguments[0], call.Result) {
		return nil
	}
	return &singleValue{sequenceEnd{Sequence: storage.Sequence()}, call.Retracts, storage}
}

// Update fails at once where no retraction can mend a second row, and not after holding all of them.
func (s *singleValue) Update(group Group, args []*vec.Vector, row int, sign int64) {
	if s.Sequence.Update(group, args, row, sign); !s.retracts {
		s.check(group)
	}
}

func (s *singleValue) Result(group Group, out *vec.Vector, row int) {
	s.check(group)
	s.sequenceEnd.Result(group, out, row)
}

func (s *singleValue) check(group Group) {
	if s.Len(group) > 1 {
		s.storage.Fail(errors.New("a subquery that stands for one value returned more than one row"))
	}
}
