package function

import (
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// WelfordM2 is the sum of the squared distances from the mean, from which the planner derives a variance.
var WelfordM2 = &Definition{
	Name: "$WELFORD_M2$1", InternalName: "$WELFORD_M2$1", Flink: since23, Kind: KindAggregate, Signature: "value NUMERIC", Returns: exactly(types.Double),
	Changes: []Change{{Flink: since23, What: "computes a variance from a running mean in DOUBLE, which rounds in another way"}},
	Aggregate: Aggregate{
		Merges: true, Keeps: KeepsNoValues, Order: OrderRounds, Translate: translateMoments,
		Layout: func(AggregateCall) types.Schema {
			return javaObject(accumulatorClass("WelfordM2"),
				field("n", types.BigInt.AsNotNull()), field("mean", types.Double.AsNotNull()), field("m2", types.Double.AsNotNull()))
		},
		Bind: func(call AggregateCall, storage Storage) Aggregator {
			if !call.Arguments[0].IsNumeric() || call.Result.Kind != types.KindDouble {
				return nil
			}
			storage.Words(3, func(words, other []int64) { momentsIn(words).plus(momentsIn(other)).store(words) })
			return welford{}
		},
	},
}

// IsSpread reports whether the function is a variance or a standard deviation.
func (d *Definition) IsSpread() bool {
	return slices.Contains([]*Definition{StddevPop, StddevSamp, Stddev, VarPop, VarSamp, Variance}, d)
}

// meanDrift is the share by which rounding may have moved a mean away from the last value that is left.
const meanDrift = 1e-12

// moments describes some values. A negative count stands for values that are taken back.
type moments struct {
	count         int64
	mean, squares float64
}

func momentsIn(words []int64) moments {
	return moments{words[0], math.Float64frombits(uint64(words[1])), math.Float64frombits(uint64(words[2]))}
}

func (m moments) store(words []int64) {
	words[0], words[1], words[2] = m.count, int64(math.Float64bits(m.mean)), int64(math.Float64bits(m.squares))
}

// plus combines two sets by the formula of Chan, Golub and LeVeque. Where their counts cancel out, there
// is no mean, and the result holds the plain sum of the values and that of their squares.
func (m moments) plus(other moments) moments {
	count := m.count + other.count
	if m.count != 0 && other.count != 0 && count != 0 {
		distance := other.mean - m.mean
		mean := m.mean + distance*float64(other.count)/float64(count)
		return moments{count, mean, m.squares + other.squares + float64(other.count)*distance*(other.mean-mean)}
	}
	switch {
	case other == moments{}:
		return m
	case m == moments{}:
		return other
	case m.count == 1 && count == 0 && math.Abs(m.mean-other.mean) <= meanDrift*math.Abs(m.mean):
		return moments{}
	}
	sum, squares := m.sums()
	otherSum, otherSquares := other.sums()
	if sum, squares = sum+otherSum, squares+otherSquares; count == 0 {
		return moments{0, sum, squares}
	}
	mean := sum / float64(count)
	return moments{count, mean, squares - sum*mean}
}

func (m moments) sums() (values, squares float64) {
	if m.count == 0 {
		return m.mean, m.squares
	}
	values = m.mean * float64(m.count)
	return values, m.squares + values*m.mean
}

type welford struct{}

func (welford) Update(group Group, args []*vec.Vector, row int, sign int64) {
	momentsIn(group.Words).plus(moments{count: sign, mean: floatAt(args[0], row)}).store(group.Words)
}

func (welford) Result(group Group, out *vec.Vector, row int) {
	// Rounding can leave the squares of equal values just below zero.
	if m := momentsIn(group.Words); m.count > 0 {
		out.Floats[row] = max(m.squares, 0)
	} else {
		out.SetNull(row)
	}
}
