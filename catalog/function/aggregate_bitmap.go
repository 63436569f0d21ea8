package function

import (
	"strings"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/bitmap"
)

// bitmapFold is a way to make one set of the rows of a group.
type bitmapFold struct {
	// stem is the word for it in the names of Flink's functions and classes.
	stem, signature, doc string
	// keeps says whether a number is in the result, given how many of how many rows have it.
	keeps func(having, rows int64) bool
	// retracting are the fields of Flink's accumulator where rows are taken back.
	retracting []types.Field
}

func bitmapAggregates() (all []*Definition) {
	integer := types.Int.AsNotNull()
	rows, set, counts := field("bitmapCount", integer), field("bitmap", types.Bitmap.AsNotNull()), field("valueCount", MapView(integer, integer))
	some := func(having, _ int64) bool { return having > 0 }
	for _, fold := range []bitmapFold{
		{"Build", "number INT", "The set of the numbers", some, []types.Field{set, counts}},
		{"Or", "set BITMAP", "The numbers in any of the sets", some, []types.Field{rows, set, counts}},
		{"And", "set BITMAP", "The numbers in all the sets", func(having, rows int64) bool { return having == rows }, []types.Field{rows, counts}},
		{"Xor", "set BITMAP", "The numbers in an odd count of the sets", func(having, _ int64) bool { return having%2 != 0 }, []types.Field{rows, set}},
	} {
		name := "BITMAP_" + strings.ToUpper(fold.stem)
		all = append(all, fold.define(name+"_AGG", types.Bitmap, fold.doc+", or NULL where there are none to take."),
			fold.define(name+"_CARDINALITY_AGG", types.BigInt, "The size of "+name+"_AGG."))
	}
	return all
}

func (f bitmapFold) define(name string, result types.Type, doc string) *Definition {
	return &Definition{
		Name: name, Flink: since23, Kind: KindAggregate, Signature: f.signature, Returns: exactly(result), Doc: doc,
		Aggregate: Aggregate{Layout: f.layout, Merges: true, Order: OrderFree, Bind: f.bind},
	}
}

func (f bitmapFold) layout(call AggregateCall) types.Schema {
	class := func(name string) string { return "Abstract" + name + "AggFunction$" + name + "Accumulator" }
	switch {
	case call.Retracts:
		return javaObject(class("Bitmap"+f.stem+"WithRetract"), f.retracting...)
	case f.stem == "Build":
		return types.Schema{field("", types.Bitmap.AsNotNull())}
	}
	return javaObject(class("Bitmap"+f.stem), field("bitmap", types.Bitmap))
}

func (f bitmapFold) bind(call AggregateCall, storage Storage) Aggregator {
	ofSets := call.Arguments[0].Kind == types.KindBitmap
	if !ofSets && !call.Arguments[0].IsInteger() || call.Result.Kind != types.KindBitmap && call.Result.Kind != types.KindBigInt {
		return nil
	}
	storage.Words(1, func(words, other []int64) { words[0] += other[0] })
	return &bitmapAggregate{f.keeps, storage.Bag(types.Int), vec.New(types.Int), ofSets, call.Result.Kind == types.KindBigInt}
}

// bitmapAggregate counts the rows in its one word, and in its bag those that have each number.
type bitmapAggregate struct {
	keeps            func(having, rows int64) bool
	numbers          Bag
	scratch          *vec.Vector
	ofSets, sizeOnly bool
}

func (a *bitmapAggregate) Update(group Group, args []*vec.Vector, row int, sign int64) {
	if group.Words[0] += sign; !a.ofSets {
		a.numbers.Add(group, args[0], row, sign)
		return
	}
	a.scratch.Reset(1)
	for _, number := range bitmap.Of(args[0].Bytes(row)).ToArray() {
		a.scratch.Ints[0] = int64(int32(number))
		a.numbers.Add(group, a.scratch, 0, sign)
	}
}

func (a *bitmapAggregate) Result(group Group, out *vec.Vector, row int) {
	var set bitmap.Set
	for entry, having := a.numbers.First(group); entry != 0; entry, having = a.numbers.Next(entry) {
		if a.keeps(having, group.Words[0]) {
			a.scratch.Reset(1)
			a.numbers.Read(entry, a.scratch, 0)
			set.Add(uint32(a.scratch.Ints[0]))
		}
	}
	switch {
	case group.Words[0] <= 0:
		out.SetNull(row)
	case a.sizeOnly:
		out.Ints[row] = int64(set.GetCardinality())
	default:
		out.SetAppended(row, bitmap.Append(out.Data, &set))
	}
}
