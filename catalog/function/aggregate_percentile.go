package function

import (
	"fmt"
	"math"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// Percentile is exact, so it keeps every distinct value.
var Percentile = &Definition{
	Name: "PERCENTILE", Flink: since22, Kind: KindAggregate, Returns: percentileType,
	Signature: "value NUMERIC, fraction NUMERIC, frequency INTEGER? | value NUMERIC, fractions ARRAY, frequency INTEGER?",
	Doc:       "The exact percentile, interpolated, for a fraction from 0 to 1 or for each of several.",
	Aggregate: Aggregate{
		Layout: func(AggregateCall) types.Schema {
			return javaObject(accumulatorClass("Percentile"),
				field("percentages", types.Array(types.Double)), field("valueCount", MapView(types.Double, types.BigInt)))
		},
		Merges: true, Bind: bindPercentile,
	},
}

func percentileType(args []Argument) (Inference, error) {
	fraction, result, casts := args[1].Type, types.Double, typesOf(args)
	casts[1] = types.Double.AsNotNull()
	if fraction.Kind == types.KindArray && fraction.NotNull {
		fraction, result, casts[1] = fraction.Element(), types.Array(types.Double), types.Array(casts[1]).AsNotNull()
	}
	if !fraction.IsNumeric() || fraction.Nullable() {
		return Inference{}, refusef("the fractions of PERCENTILE must be numbers that cannot be NULL")
	}
	if value := args[1].Constant; value != nil {
		// Only the field for the literal's layout is not zero.
		x := value.Float + decimal.ToFloat(value.Wide.Add(decimal.FromInt64(value.Int)), fraction.Scale)
		if x < 0 || x > 1 {
			return Inference{}, refusef("the fraction of PERCENTILE must be from 0 to 1, not %v", x)
		}
	}
	return Inference{Result: result, Arguments: casts}, nil
}

// percentile keeps the sum of the frequencies in its word. The fractions are those of a group's first row.
type percentile struct {
	values    Bag
	fractions Aggregator
	storage   Storage

	number, decodedFractions *vec.Vector
}

func bindPercentile(call AggregateCall, storage Storage) Aggregator {
	args := call.Arguments
	fraction, result := args[1], call.Result
	if fraction.Kind == types.KindArray && result.Kind == types.KindArray {
		fraction, result = fraction.Element(), result.Element()
	}
	if !args[0].IsNumeric() || !fraction.IsNumeric() || !result.IsApproximate() || len(args) == 3 && !args[2].IsInteger() {
		return nil
	}
	storage.Words(1, func(words, other []int64) { words[0] += other[0] })
	return &percentile{
		values: storage.Bag(types.Double), fractions: storage.Pick(args[1], PickFirst), storage: storage,
		number: vec.New(types.Double), decodedFractions: vec.New(args[1]),
	}
}

func floatAt(v *vec.Vector, row int) float64 {
	switch {
	case v.IsNull(row):
		return math.NaN()
	case v.Layout == vec.LayoutFloat:
		return v.Floats[row]
	}
	return decimal.ToFloat(v.Decimal(row), v.Type.Scale)
}

func (p *percentile) Update(group Group, args []*vec.Vector, row int, sign int64) {
	if len(args) == 3 {
		if args[2].IsNull(row) || args[2].Ints[row] <= 0 {
			return
		}
		sign *= args[2].Ints[row]
	}
	p.fractions.Update(group, args[1:], row, 1)
	p.number.Reset(1)
	p.number.Floats[0] = floatAt(args[0], row)
	p.values.Add(group, p.number, 0, sign)
	group.Words[0] += sign
}

func (p *percentile) Result(group Group, out *vec.Vector, row int) {
	if group.Words[0] <= 0 {
		out.SetNull(row)
		return
	}
	fractions := p.decodedFractions
	fractions.Reset(1)
	p.fractions.Result(group, fractions, 0)
	if out.Layout != vec.LayoutList {
		out.Floats[row] = p.at(group, floatAt(fractions, 0))
		return
	}
	wanted, results := fractions.Children[0], out.Children[0]
	if wanted.Len() == 0 {
		out.SetNull(row)
		return
	}
	start := results.Len()
	results.Extend(start + wanted.Len())
	for i := range wanted.Len() {
		results.Floats[start+i] = p.at(group, floatAt(wanted, i))
	}
	out.EndList(row, start)
}

// at interpolates between the two values around a position, which counts from 1.
func (p *percentile) at(group Group, fraction float64) float64 {
	if !(fraction >= 0 && fraction <= 1) {
		p.storage.Fail(fmt.Errorf("PERCENTILE takes a fraction from 0 to 1, and was given %v", fraction))
		return 0
	}
	position := float64(fraction*float64(group.Words[0]-1)) + 1
	below, above := math.Floor(position), math.Ceil(position)
	var lower float64
	for entry, passed, frequency := p.values.Seek(group, int64(below)); entry != 0; entry, frequency = p.values.Next(entry) {
		before := float64(passed)
		passed += frequency
		p.number.Reset(1)
		p.values.Read(entry, p.number, 0)
		if before >= below {
			return float64((above-position)*lower) + float64((position-below)*p.number.Floats[0])
		}
		if lower = p.number.Floats[0]; float64(passed) >= above {
			break
		}
	}
	return lower
}
