package specs

import (
	"math"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// The options of Datagen.
var (
	DatagenRate = catalog.IntegerKey("rows-per-second", "10000").Where("more than 0", func(n int64) bool { return n > 0 })
	DatagenRows = catalog.IntegerKey("number-of-rows", "")

	// The rest are under a field's prefix.
	fieldKind     = catalog.ExactChoiceKey("kind", "random", "sequence")
	sequenceStart = catalog.IntegerKey("start", "")
	sequenceEnd   = catalog.IntegerKey("end", "")
	integerMin    = catalog.IntegerKey("min", "")
	integerMax    = catalog.IntegerKey("max", "")
	numberMin     = catalog.NumberKey("min", "0")
	numberMax     = catalog.NumberKey("max", "")
	fieldLength   = catalog.IntegerKey("length", "").Where("at least 0", func(n int64) bool { return n >= 0 })
	varyingLength = catalog.BooleanKey("var-len", "false")
	maxPast       = catalog.DurationKey("max-past", "0")
	nullRate      = catalog.NumberKey("null-rate", "0")
)

// Datagen makes up rows: sequences and random values.
var Datagen = &catalog.Connector{
	Name:   "datagen",
	Source: &catalog.SourceTraits{Scan: true, Changelog: types.InsertOnly, Limit: true},
	Place:  []string{}, Incidental: []string{"*"},
	OptionSet: catalog.OptionSet{Options: catalog.Declare(DatagenRate, DatagenRows, catalog.ScanParallelism)},
	Validate: func(u *catalog.Use) {
		u.Source.Bounded = slices.ContainsFunc(DatagenFields(u), func(g Generated) bool { return g.Sequence }) || DatagenRows.IsSet(u.Options)
		ends := slices.DeleteFunc(u.Names(), func(key string) bool {
			return key != DatagenRows.Name && !strings.HasSuffix(key, "."+sequenceStart.Name) && !strings.HasSuffix(key, "."+sequenceEnd.Name)
		})
		u.Source.Position = []catalog.Dependency{{Name: "sequences", Options: ends}}
	},
}

// Generated says how the values of a column, or of a part of one, are made.
type Generated struct {
	Type types.Type
	// Sequence counts from Low to High. Otherwise those bound a random integer, and Least and Most any other number.
	Sequence    bool
	Low, High   int64
	Least, Most float64
	// Length is that of a string or a collection, and the longest where it Varies.
	Length        int
	Varies        bool
	MaxPastMillis int64
	NullRate      float64
	// Parts are a ROW's fields, a collection's element, or a MAP's key and value.
	Parts []Generated
}

// maxGeneratedLength bounds the strings and collections of one row.
const maxGeneratedLength = 1 << 20

// DatagenFields reads how each physical column is made.
func DatagenFields(u *catalog.Use) (fields []Generated) {
	for _, column := range u.Columns {
		own := u.Within("fields." + column.Name + ".")
		if own.Allow(fieldKind); !fieldKind.IsKnown(own.Options) {
			own.Allow(sequenceStart, sequenceEnd)
		}
		if fieldKind.Get(own.Options) == fieldKind.Default {
			fields = append(fields, readRandom(own, column.Type))
		} else {
			fields = append(fields, readSequence(own, column))
		}
	}
	return fields
}

func readSequence(u *catalog.Use, column types.Field) Generated {
	u.Allow(sequenceStart, sequenceEnd)
	t := column.Type
	g := Generated{Type: t, Sequence: true, Low: sequenceStart.Get(u.Options), High: sequenceEnd.Get(u.Options)}
	if !t.IsNumeric() && !t.IsText() && !t.IsBinary() {
		u.Reject(fieldKind, "a sequence cannot fill `%s`, which is %s", column.Name, t)
		return g
	}
	u.Require(sequenceStart, sequenceEnd)
	if sequenceStart.IsSet(u.Options) && sequenceEnd.IsSet(u.Options) {
		checkRange(u, g, sequenceStart, sequenceEnd)
	}
	return g
}

func checkRange(u *catalog.Use, g Generated, low, high catalog.Key[int64]) {
	if g.Type.IsInteger() && g.Type.Kind != types.KindBigInt {
		refuseBeyond32Bits(u, low, high)
	}
	switch {
	case !areKnown(u.Options, low, high):
	case !holdsInteger(g.Type, g.Low) || !holdsInteger(g.Type, g.High):
		// Flink wraps such values around, or makes them NULL.
		u.Unsupportedf("values from '%s' to '%s' that %s cannot hold", low.In(u.Options), high.In(u.Options), g.Type)
	case g.Low > g.High:
		u.Reject(low, "'%s' is more than '%s'", low.In(u.Options), high.In(u.Options))
	}
}

func refuseBeyond32Bits(u *catalog.Use, keys ...catalog.Key[int64]) {
	for _, key := range keys {
		if n := key.Get(u.Options); n > math.MaxInt32 || n < math.MinInt32 {
			u.FlinkRefuses(key, "'%s' is beyond 32 bits", key.In(u.Options))
		}
	}
}

func holdsInteger(t types.Type, value int64) bool {
	if t.Kind == types.KindDecimal {
		_, ok := decimal.Convert(decimal.FromInt64(value), 0, t.Precision, t.Scale)
		return ok
	}
	return value <= t.Kind.MaxInteger() && value >= -t.Kind.MaxInteger()-1
}

func readRandom(u *catalog.Use, t types.Type) Generated {
	g := Generated{Type: t}
	if t.Kind == types.KindDate || t.Kind == types.KindTime {
		return g
	}
	u.Allow(nullRate)
	if g.NullRate = nullRate.Get(u.Options); g.NullRate > 0 && t.NotNull {
		u.Unsupportedf("a '%s' for a value that is NOT NULL", nullRate.In(u.Options))
	}
	switch {
	case t.Kind == types.KindBoolean, t.IsUnknown():
	case t.IsInteger(), t.IsInterval():
		g.readIntegers(u)
	case t.IsNumeric():
		g.readNumbers(u)
	case t.IsText(), t.IsBinary():
		g.readString(u)
	case t.IsTimestamp():
		u.Allow(maxPast)
		g.MaxPastMillis = maxPast.Get(u.Options).Milliseconds()
	case t.Kind == types.KindMap:
		g.Length, g.Parts = readLength(u, 3), []Generated{readRandom(u.Within("key."), t.Element()), readRandom(u.Within("value."), t.MapValue())}
	case t.IsCollection():
		g.Length, g.Parts = readLength(u, 3), []Generated{readRandom(u.Within("element."), t.Element())}
	case t.IsComposite():
		for _, f := range t.Fields {
			g.Parts = append(g.Parts, readRandom(u.Within(f.Name+"."), f.Type))
		}
	default:
		u.Errorf(catalog.CodeUnsupportedType, "datagen cannot make values of %s", t)
	}
	return g
}

func (g *Generated) readIntegers(u *catalog.Use) {
	u.Allow(integerMin, integerMax)
	low, high := -g.Type.Kind.MaxInteger()-1, g.Type.Kind.MaxInteger()
	if g.Type.Kind == types.KindIntervalYearMonth {
		low, high = 0, 120000
	}
	g.Low, g.High = integerMin.GetOr(u.Options, low), integerMax.GetOr(u.Options, high)
	checkRange(u, *g, integerMin, integerMax)
}

func (g *Generated) readNumbers(u *catalog.Use) {
	u.Allow(numberMin, numberMax)
	limit := math.MaxFloat64
	switch t := g.Type; t.Kind {
	case types.KindFloat:
		limit = math.MaxFloat32
	case types.KindDecimal:
		limit = math.Pow10(t.Precision-t.Scale) * (1 - max(math.Pow10(-t.Precision), 1e-15))
	}
	g.Least, g.Most = max(numberMin.Get(u.Options), -limit), min(numberMax.GetOr(u.Options, limit), limit)
	if g.Least > g.Most && areKnown(u.Options, numberMin, numberMax) {
		u.Reject(numberMin, "'%s' and '%s' are no range of %s", numberMin.In(u.Options), numberMax.In(u.Options), g.Type)
	}
	if g.Least == g.Most && areKnown(u.Options, numberMin, numberMax) {
		object := u.FlinkFails
		if g.Type.Kind == types.KindDecimal {
			object = u.FlinkRefuses
		}
		object(numberMax, "'%s' must be more than '%s'", numberMax.In(u.Options), numberMin.In(u.Options)).Help = "widen the range"
	}
}

func (g *Generated) readString(u *catalog.Use) {
	t, byDefault := g.Type, g.Type.Precision
	if t.Precision == types.MaxLength {
		byDefault = 100
	}
	if g.Length = readLength(u, byDefault); g.Length == 0 {
		u.FlinkFails(fieldLength, "its datagen connector makes no empty strings")
	}
	if t.Kind == types.KindChar || t.Kind == types.KindBinary {
		if fieldLength.IsSet(u.Options) {
			u.Reject(fieldLength, "the length of %s is fixed", t.AsNullable())
		}
		return
	}
	u.Allow(varyingLength)
	if g.Varies = varyingLength.Get(u.Options); g.Length > t.Precision {
		u.Reject(fieldLength, "a length of %d does not fit in %s", g.Length, t.AsNullable())
	}
}

func readLength(u *catalog.Use, byDefault int) int {
	u.Allow(fieldLength)
	length := fieldLength.GetOr(u.Options, int64(byDefault))
	if length > maxGeneratedLength {
		u.Unsupportedf("a '%s' above %d", fieldLength.In(u.Options), maxGeneratedLength)
	}
	return int(length)
}
