package function

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// The aggregates whose result has all their values.
var (
	ListAgg = &Definition{
		Name: "LISTAGG", Kind: KindAggregate, Signature: "text STRING, separator STRING?", Returns: listAggType,
		Doc:       "The values, joined by a literal separator or by commas.",
		Aggregate: Aggregate{Layout: listAggLayout, Merges: true, Bind: bindListAgg, Translate: translateListAgg},
	}
	ArrayAgg = &Definition{
		Name: "ARRAY_AGG", Kind: KindAggregate, Signature: "value ANY", TakesIgnoreNulls: true,
		Returns: derived(func(args []Argument) types.Type {
			return types.Array(first(args)).WithNullable(args[0].Type.Nullable() || args[0].Type.IsComposite())
		}),
		Doc: "An array of the values, with NULLs unless the call says IGNORE NULLS.",
		Aggregate: Aggregate{
			Layout: func(call AggregateCall) types.Schema {
				values := linkedList(call.value())
				return javaObject("ArrayAggFunction$ArrayAggAccumulator", field("list", values), field("retractList", values))
			},
			Merges: true, SeesNulls: true, Bind: bindArrayAgg, Translate: translateArrayAgg,
		},
	}
	Collect = &Definition{
		Name: "COLLECT", Kind: KindAggregate, Signature: "value ANY",
		Returns: derived(func(args []Argument) types.Type { return types.Multiset(first(args)).AsNotNull() }),
		Doc:     "A multiset of the values.",
		Aggregate: Aggregate{
			Layout: func(call AggregateCall) types.Schema {
				return javaObject(accumulatorClass("Collect"), field("map", MapView(call.value().AsNotNull(), types.Int)))
			},
			Merges: true, Bind: bindCollect, Translate: translateCollect,
		},
	}
)

func listAggregates() []*Definition { return []*Definition{ListAgg, ArrayAgg, Collect} }

func listAggType(args []Argument) (Inference, error) {
	if len(args) > 1 && args[1].Constant == nil {
		return Inference{}, refusef("the separator of LISTAGG must be a literal")
	}
	return strictResult(args[0].Type, args), nil
}

func listAggLayout(call AggregateCall) types.Schema {
	texts := listView(types.String.AsNotNull())
	added, retracted := field("list", texts), field("retractList", texts)
	switch {
	case !call.Retracts:
		return types.Schema{field("accDelimiter", types.String), field("concatAcc", types.String)}
	case len(call.Arguments) == 1:
		return javaObject(accumulatorClass("ListAggWithRetract"), added, retracted)
	}
	return javaObject(accumulatorClass("ListAggWsWithRetract"), added, retracted, field("delimiter", types.String))
}

// GrowingAggregator is an Aggregator whose result, where no row is ever retracted, grows at its end with each row.
type GrowingAggregator interface {
	// ExtendResult is Result where an earlier row, not NULL, holds the one before the last Update.
	ExtendResult(group Group, out *vec.Vector, row, earlier int)
}

type listAgg struct{ Sequence }

func bindListAgg(call AggregateCall, storage Storage) Aggregator {
	if !call.isAllText() {
		return nil
	}
	return &listAgg{storage.Sequence()}
}

func (l *listAgg) Result(group Group, out *vec.Vector, row int) {
	first := l.First(group)
	if first == 0 {
		out.SetNull(row)
		return
	}
	joined := out.Data
	for entry := first; entry != 0; entry = l.Next(entry) {
		joined = l.appendText(joined, entry, entry != first)
	}
	out.SetAppended(row, joined)
}

func (l *listAgg) appendText(dst []byte, entry Entry, separated bool) []byte {
	texts := l.Texts(entry)
	switch {
	case !separated:
	case len(texts) == 1:
		dst = append(dst, ',')
	default:
		dst = append(dst, texts[1]...)
	}
	return append(dst, texts[0]...)
}

func (l *listAgg) ExtendResult(group Group, out *vec.Vector, row, earlier int) {
	out.SetAppended(row, l.appendText(append(out.Data, out.Bytes(earlier)...), l.Last(group), true))
}

type arrayAgg struct{ Sequence }

func bindArrayAgg(call AggregateCall, storage Storage) Aggregator {
	if call.Result.Kind != types.KindArray || !readsAs(call.Arguments[0], call.Result.Element()) {
		return nil
	}
	return &arrayAgg{storage.Sequence()}
}

func (a *arrayAgg) Result(group Group, out *vec.Vector, row int) {
	if a.Len(group) == 0 {
		out.SetNull(row)
		return
	}
	a.list(group, out, row)
}

func (a *arrayAgg) ExtendResult(group Group, out *vec.Vector, row, earlier int) {
	elements := out.Children[0]
	start := elements.Len()
	listAt(out, earlier).appendTo(elements)
	a.Read(a.Last(group), elements, elements.Grow())
	out.EndList(row, start)
}

func (a *arrayAgg) list(group Group, out *vec.Vector, row int) {
	elements := out.Children[0]
	start := elements.Len()
	for entry := a.First(group); entry != 0; entry = a.Next(entry) {
		a.Read(entry, elements, elements.Grow())
	}
	out.EndList(row, start)
}

type multiset struct{ values Bag }

func bindCollect(call AggregateCall, storage Storage) Aggregator {
	if call.Result.Kind != types.KindMultiset || !readsAs(call.Arguments[0], call.Result.Element()) {
		return nil
	}
	return &multiset{storage.Bag(call.Arguments[0])}
}

func (m *multiset) Update(group Group, args []*vec.Vector, row int, sign int64) {
	m.values.Add(group, args[0], row, sign)
}

func (m *multiset) Result(group Group, out *vec.Vector, row int) {
	elements, counts := out.Children[0], out.Children[1]
	start := elements.Len()
	for entry, count := m.values.First(group); entry != 0; entry, count = m.values.Next(entry) {
		m.values.Read(entry, elements, elements.Grow())
		position := counts.Grow()
		counts.Ints[position] = count
	}
	out.EndList(row, start)
}
