package flinkstate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/migration"
	"github.com/fsqlc/fsqlc/internal/savepoint/binaryrow"
	"github.com/fsqlc/fsqlc/internal/savepoint/serializer"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// addAccumulators adds the row of accumulators under its name, and the maps and lists that are kept apart from it.
func (r *rewrite) addAccumulators(name string) {
	stores, is := r.New.States()[0].Stores, migration.Accumulators(r.New)
	r.add(0, stores[0], name, r.convertAccumulators)
	for _, store := range stores[1:] {
		for i, from := range r.Calls {
			if field, ok := strings.CutPrefix(store.Name, viewPrefix(i)); ok && from.From != migration.None {
				r.add(0, store, viewPrefix(from.From)+field, unchanged)
			}
		}
		for set := range is.Distinct {
			for _, suffix := range []string{"", "_null_state"} {
				if old, places := r.oldSet(set); store.Name == setName(set)+suffix && old != migration.None {
					r.add(0, store, setName(old)+suffix, func(old layout) (layout, converter) {
						return convertMarks(old, places, is.Distinct[set].Counted)
					})
				}
			}
		}
	}
}

func viewPrefix(call int) string { return "agg" + strconv.Itoa(call) + "$" }

func setName(set int) string { return "distinctAcc_" + strconv.Itoa(set) }

// oldSet returns the set from which a new one goes on, if any, and the place that each of its calls had in that.
func (r *rewrite) oldSet(set int) (old int, places []int) {
	was := migration.Accumulators(r.Old)
	old = migration.None
	for _, call := range migration.Accumulators(r.New).CallsOf(set) {
		place := migration.None
		if from := r.Calls[call].From; from != migration.None {
			old = was.Calls[from].Set
			place = slices.Index(was.CallsOf(old), from)
		}
		places = append(places, place)
	}
	return old, places
}

// convertAccumulators moves the columns of the calls that go on, and then fills in those of the others.
func (r *rewrite) convertAccumulators(old layout) (layout, converter) {
	was, is := migration.Accumulators(r.Old), migration.Accumulators(r.New)
	starts := []int{0}
	for i, call := range was.Calls {
		starts = append(starts, starts[i]+len(call.Columns))
	}
	var places []int
	var fills []func(p *projection)
	for i, call := range is.Calls {
		from, at := r.Calls[i], len(places)
		for column := range call.Columns {
			if places = append(places, migration.None); from.From != migration.None {
				places[at+column] = starts[from.From] + column
			}
		}
		if from.From == migration.None && !call.Function.Aggregate.Extreme {
			fills = append(fills, func(p *projection) {
				var sum, count binaryrow.Value
				if from.Sum != migration.None {
					sum = p.read[starts[from.Sum]]
				}
				if from.Count != migration.None {
					count = p.read[starts[from.Count+1]-1]
				}
				fillSum(call, p.values[at:at+len(call.Columns)], sum, count)
			})
		}
	}
	// Each set has a placeholder in the row.
	sets := len(places)
	fills = append(fills, func(p *projection) {
		for i := range p.values[sets:] {
			p.values[sets+i] = binaryrow.Value{Bytes: binaryrow.Placeholder}
		}
	})
	p := newProjection(old.value, was.AllColumns(), is.AllColumns(), append(places, slices.Repeat([]int{migration.None}, len(is.Distinct))...), binaryrow.AsRow)
	return layout{value: p.serializer}, func(_, value *wire.Reader, _, newValue *wire.Writer) bool {
		kind := p.load(value.Bytes())
		for _, fill := range fills {
			fill(p)
		}
		p.write(newValue, kind)
		return true
	}
}

// fillSum sets the columns of a count, a sum or a mean. Only a SUM of no values is NULL.
func fillSum(call execnode.Accumulator, columns []binaryrow.Value, sum, count binaryrow.Value) {
	if count.Int == 0 && (sum.Null || call.Function == function.Sum) {
		sum = binaryrow.Value{Null: call.Function == function.Sum}
	}
	if columns[len(columns)-1] = count; call.Function != function.Count {
		columns[0] = sum
	}
}

// convertMarks converts what says which calls have seen a distinct value: a bit for each or, where they are
// counted, a count for each, which are an array unless there is only one.
func convertMarks(old layout, places []int, counted bool) (layout, converter) {
	now, wasArray, isArray := old, old.value.Type.Kind == types.KindArray, counted && len(places) > 1
	if wasArray && !isArray {
		now.value = serializer.Dialect{}.External(types.BigInt.AsNotNull(), false)
	}
	var counts []int64
	return now, func(mapKey, value *wire.Reader, newMapKey, newValue *wire.Writer) bool {
		newMapKey.Raw(mapKey.Take(len(*mapKey))...)
		var marks int64
		switch {
		case wasArray:
			counts = pickCounts(counts[:0], value.Bytes(), places)
			if marks = counts[0]; isArray {
				newValue.Bytes(binaryrow.AppendArray(nil, &types.BigInt, len(counts), func(i int, v *binaryrow.Value) { v.Int = counts[i] }))
				return slices.ContainsFunc(counts, func(count int64) bool { return count != 0 })
			}
		case counted:
			marks = value.Long()
		default:
			bits := value.Long()
			for i, place := range places {
				if place != migration.None {
					marks |= bits >> place & 1 << i
				}
			}
		}
		newValue.Long(marks)
		return marks != 0
	}
}

func pickCounts(counts []int64, data []byte, places []int) []int64 {
	element := types.BigInt
	array, length := binaryrow.OpenArray(data, &element)
	for _, place := range places {
		if place >= length {
			wire.Fail("a distinct value has only %d counts", length)
		}
		var count binaryrow.Value
		array.Field(place, &element, &count)
		counts = append(counts, count.Int)
	}
	return counts
}
