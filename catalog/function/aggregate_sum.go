package function

import (
	"math"
	"math/bits"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

var countType = exactly(types.BigInt.AsNotNull())

// The counts and sums.
var (
	Count = &Definition{
		Name: "COUNT", Kind: KindAggregate, Syntax: SyntaxFunctionStar, Signature: "value ANY...", Returns: countType,
		Usage: "COUNT(*) | COUNT(value)", Doc: "The number of rows, or of those where the value is not NULL.",
		Aggregate: Aggregate{Layout: countLayout, Merges: true, Keeps: KeepsNoValues, Order: OrderFree, Counts: true},
	}
	ApproxCountDistinct = &Definition{
		Name: "APPROX_COUNT_DISTINCT", Kind: KindAggregate, Syntax: SyntaxFunctionStar, Signature: "value ANY", Returns: countType,
		Doc:       "An estimate of the number of distinct values.",
		Aggregate: Aggregate{Estimates: true, Counts: true},
	}
	Sum = summary("SUM", "value NUMERIC", derived(sumType), "The sum, in the type of the values. A DECIMAL widens to 38 digits.",
		summing(total, sumLayout))
	Sum0 = &Definition{
		Name: "$SUM0", Kind: KindAggregate, Signature: "value NUMERIC",
		Returns:   derived(func(args []Argument) types.Type { return sumType(args).AsNotNull() }),
		Aggregate: summing(totalOrZero, bareSumLayout),
	}
	Avg = summary("AVG", "value NUMERIC", derived(averageType), "The mean, in the type of the values, so the mean of integers is truncated.",
		summing(mean, averageLayout))

	StddevPop  = spread("STDDEV_POP", "The standard deviation of a population.")
	StddevSamp = spread("STDDEV_SAMP", "The standard deviation of a sample.")
	Stddev     = spread("STDDEV", "The same as STDDEV_SAMP.")
	VarPop     = spread("VAR_POP", "The variance of a population.")
	VarSamp    = spread("VAR_SAMP", "The variance of a sample.")
	Variance   = spread("VARIANCE", "The same as VAR_SAMP.")
)

func sumAggregates() []*Definition {
	return []*Definition{Count, ApproxCountDistinct, Sum, Avg, StddevPop, StddevSamp, Stddev, VarPop, VarSamp, Variance}
}

// spread defines a function that the planner turns into sums and counts.
func spread(name, doc string) *Definition {
	return summary(name, "value NUMERIC", derived(averageType), doc, Aggregate{})
}

func sumType(args []Argument) types.Type {
	t := args[0].Type
	if t.Kind == types.KindDecimal {
		t.Precision = types.MaxDecimalPrecision
	}
	return t
}

func averageType(args []Argument) types.Type {
	t := sumType(args)
	if t.Kind == types.KindDecimal {
		t.Scale = max(t.Scale, minDecimalScale)
	}
	return t
}

func countLayout(call AggregateCall) types.Schema {
	if len(call.Arguments) == 0 {
		return types.Schema{field("count1", types.BigInt)}
	}
	return types.Schema{field("count", types.BigInt)}
}

func bareSumLayout(call AggregateCall) types.Schema {
	return types.Schema{field("sum", call.Result.AsNullable())}
}

func sumLayout(call AggregateCall) types.Schema {
	if call.Retracts {
		return append(bareSumLayout(call), field("count", types.BigInt))
	}
	return bareSumLayout(call)
}

func averageLayout(call AggregateCall) types.Schema {
	sum := types.BigInt
	if value := call.value(); value.Kind == types.KindDecimal {
		sum = types.Decimal(types.MaxDecimalPrecision, value.Scale)
	} else if value.IsApproximate() {
		sum = types.Double
	}
	return types.Schema{field("sum", sum), field("count", types.BigInt)}
}

// sumResult is what a function makes of a sum and a count.
type sumResult uint8

const (
	total sumResult = iota
	totalOrZero
	mean
)

// The words of a sum. Only a DECIMAL has the last two.
const (
	sumCount = iota
	sumLow
	sumHigh
	sumCarry
)

func summing(of sumResult, layout func(AggregateCall) types.Schema) Aggregate {
	return Aggregate{Layout: layout, Merges: true, Keeps: KeepsNoValues, Order: OrderRounds, Bind: of.bind, Translate: of.translate}
}

func (of sumResult) bind(call AggregateCall, storage Storage) Aggregator {
	switch arg := call.Arguments[0]; {
	case arg.IsInteger() && call.Result.IsInteger():
		storage.Words(2, mergeIntegerSums)
		return &integerSum{of: of, unusedBits: 64 - 8<<(call.Result.Kind-types.KindTinyInt)}
	case arg.IsApproximate() && call.Result.IsApproximate():
		sum := &floatSum{of: of, narrowSum: arg.Kind == types.KindFloat && of != mean}
		storage.Words(2, sum.merge)
		return sum
	case arg.Kind == types.KindDecimal && call.Result.Kind == types.KindDecimal:
		storage.Words(4, mergeDecimalSums)
		return &decimalSum{of: of, scale: arg.Scale}
	}
	return nil
}

// integerSum wraps on overflow, as + does: a total at the width of its type, and a mean at 64 bits.
type integerSum struct {
	of         sumResult
	unusedBits uint
}

func (*integerSum) Update(group Group, args []*vec.Vector, row int, sign int64) {
	group.Words[sumLow] += sign * args[0].Ints[row]
	group.Words[sumCount] += sign
}

// WrapSum cuts the words of a sum or a mean down to the type in which Flink adds, before they go on in a wider one.
func WrapSum(words []int64, t types.Type) {
	if unusedBits := 64 - t.IntegerBits(); unusedBits > 0 {
		words[sumLow] = words[sumLow] << unusedBits >> unusedBits
	}
}

func mergeIntegerSums(words, other []int64) {
	words[sumLow] += other[sumLow]
	words[sumCount] += other[sumCount]
}

func (s *integerSum) Result(group Group, out *vec.Vector, row int) {
	words := group.Words
	sum := words[sumLow]
	switch {
	case words[sumCount] == 0 && s.of != totalOrZero:
		out.SetNull(row)
		return
	case s.of == mean:
		sum /= words[sumCount]
	}
	out.Ints[row] = sum << s.unusedBits >> s.unusedBits
}

// floatSum adds in the order of arrival. The total of FLOATs is rounded to a FLOAT at each step.
type floatSum struct {
	of        sumResult
	narrowSum bool
}

func (s *floatSum) Update(group Group, args []*vec.Vector, row int, sign int64) {
	s.add(group.Words, float64(sign)*args[0].Floats[row], sign)
}

func (s *floatSum) merge(words, other []int64) {
	s.add(words, math.Float64frombits(uint64(other[sumLow])), other[sumCount])
}

func (s *floatSum) add(words []int64, value float64, count int64) {
	sum := math.Float64frombits(uint64(words[sumLow])) + value
	if s.narrowSum {
		sum = float64(float32(sum))
	}
	words[sumLow] = int64(math.Float64bits(sum))
	words[sumCount] += count
}

func (s *floatSum) Result(group Group, out *vec.Vector, row int) {
	words := group.Words
	sum := math.Float64frombits(uint64(words[sumLow]))
	switch {
	case words[sumCount] == 0 && s.of != totalOrZero:
		out.SetNull(row)
		return
	case s.of == mean:
		sum /= float64(words[sumCount])
	}
	if out.Type.Kind == types.KindFloat {
		sum = float64(float32(sum))
	}
	out.Floats[row] = sum
}

// decimalSum adds in 192 bits, so that a sum is NULL only while it is too large for its type.
type decimalSum struct {
	of    sumResult
	scale int
}

func (*decimalSum) Update(group Group, args []*vec.Vector, row int, sign int64) {
	digits := args[0].Decimal(row)
	if sign < 0 {
		digits = digits.Neg()
	}
	addWords(group.Words, sign, int64(digits.Lo), digits.Hi, digits.Hi>>63)
}

func mergeDecimalSums(words, other []int64) {
	addWords(words, other[sumCount], other[sumLow], other[sumHigh], other[sumCarry])
}

func addWords(words []int64, count, low, high, top int64) {
	newLow, carry := bits.Add64(uint64(words[sumLow]), uint64(low), 0)
	newHigh, carry := bits.Add64(uint64(words[sumHigh]), uint64(high), carry)
	words[sumCarry] += top + int64(carry)
	words[sumLow], words[sumHigh] = int64(newLow), int64(newHigh)
	words[sumCount] += count
}

func (s *decimalSum) Result(group Group, out *vec.Vector, row int) {
	words := group.Words
	digits := decimal.Int128{Hi: words[sumHigh], Lo: uint64(words[sumLow])}
	ok := words[sumCarry] == digits.Hi>>63 && (words[sumCount] != 0 || s.of == totalOrZero)
	ok = ok && digits.Fits(decimal.MaxPrecision)
	if ok && s.of == mean {
		digits, ok = decimal.Div(digits, s.scale, decimal.FromInt64(words[sumCount]), 0, out.Type.Precision, out.Type.Scale)
	} else if ok && (out.Type.Scale != s.scale || out.Type.Precision < decimal.MaxPrecision) {
		digits, ok = decimal.Convert(digits, s.scale, out.Type.Precision, out.Type.Scale)
	}
	if ok {
		out.SetDecimal(row, digits)
	} else {
		out.SetNull(row)
	}
}

// BatchAggregator is an Aggregator that keeps only words, and can add many rows in one call.
type BatchAggregator interface {
	// AddAll adds each of the rows, none of which is NULL, to the words from offset on of the record beside it.
	AddAll(records [][]int64, offset int, values *vec.Vector, rows []int32)
}

func (*integerSum) AddAll(records [][]int64, offset int, values *vec.Vector, rows []int32) {
	for i, row := range rows {
		words := records[i][offset:]
		words[sumLow] += values.Ints[row]
		words[sumCount]++
	}
}

func (*decimalSum) AddAll(records [][]int64, offset int, values *vec.Vector, rows []int32) {
	for i, row := range rows {
		digits := values.Decimal(int(row))
		addWords(records[i][offset:], 1, int64(digits.Lo), digits.Hi, digits.Hi>>63)
	}
}
