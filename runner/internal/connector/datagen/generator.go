package datagen

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// generator writes one value. Readers share it.
type generator func(v *vec.Vector, row int, at moment)

// moment is a row's number and the time at which it is made.
type moment struct {
	number int64
	// now is the instant and wallClock the session's time, in milliseconds.
	now, wallClock int64
}

func (s *source) newGenerator(field specs.Generated) generator {
	if field.Sequence {
		return s.sequence(field)
	}
	generate := s.random(field)
	if field.NullRate == 0 {
		return generate
	}
	return func(v *vec.Vector, row int, at moment) {
		if rand.Float64() < field.NullRate {
			v.SetNull(row)
		} else {
			generate(v, row, at)
		}
	}
}

// sequence counts from start to end, and ends the table there.
func (s *source) sequence(field specs.Generated) generator {
	t, start := field.Type, field.Low
	if count := uint64(field.High - start); count < endless {
		s.rows = min(s.rows, int64(count)+1)
	}
	switch {
	case t.IsInteger():
		return func(v *vec.Vector, row int, at moment) { v.Ints[row] = start + at.number }
	case t.IsApproximate():
		return func(v *vec.Vector, row int, at moment) { setFloat(v, row, float64(start+at.number)) }
	case t.Kind == types.KindDecimal:
		return func(v *vec.Vector, row int, at moment) {
			digits, _ := decimal.Rescale(decimal.FromInt64(start+at.number), 0, t.Scale)
			v.SetDecimal(row, digits)
		}
	case t.IsText():
		return func(v *vec.Vector, row int, at moment) {
			v.SetAppended(row, strconv.AppendInt(v.Data, start+at.number, 10))
		}
	}
	return func(v *vec.Vector, row int, at moment) {
		v.SetAppended(row, binary.BigEndian.AppendUint64(v.Data, uint64(start+at.number)))
	}
}

func setFloat(v *vec.Vector, row int, x float64) {
	if v.Type.Kind == types.KindFloat {
		x = float64(float32(x))
	}
	v.Floats[row] = x
}

func (s *source) random(field specs.Generated) generator {
	switch t := field.Type; {
	case t.Kind == types.KindBoolean:
		return func(v *vec.Vector, row int, _ moment) { v.Ints[row] = rand.Int64N(2) }
	case t.IsInteger(), t.IsInterval():
		return randomInteger(field.Low, field.High)
	case t.IsNumeric():
		return randomFraction(field.Least, field.Most, t)
	case t.IsText(), t.IsBinary():
		return randomString(field.Length, field.Varies, t)
	case t.IsDatetime():
		return clock(field.MaxPastMillis, t)
	}
	var parts []generator
	for _, part := range field.Parts {
		parts = append(parts, s.newGenerator(part))
	}
	if field.Type.IsCollection() {
		return randomCollection(field.Length, parts, field.Type)
	}
	return func(v *vec.Vector, row int, at moment) {
		for i, generate := range parts {
			generate(v.Children[i], row, at)
		}
	}
}

func randomInteger(low, high int64) generator {
	return func(v *vec.Vector, row int, _ moment) {
		if count := uint64(high-low) + 1; count == 0 {
			v.Ints[row] = int64(rand.Uint64())
		} else {
			v.Ints[row] = low + int64(rand.Uint64N(count))
		}
	}
}

func randomFraction(low, high float64, t types.Type) generator {
	draw := func() float64 {
		share := rand.Float64()
		return min(max(low*(1-share)+high*share, low), high)
	}
	if t.IsApproximate() {
		return func(v *vec.Vector, row int, _ moment) { setFloat(v, row, draw()) }
	}
	if least, most, ok := digitsWithin(low, high, t); ok {
		return randomInteger(least, most)
	}
	return func(v *vec.Vector, row int, _ moment) {
		digits, _ := decimal.FromFloat(draw(), v.Type.Precision, v.Type.Scale)
		v.SetDecimal(row, digits)
	}
}

// digitsWithin returns those of the first and the last value of a short DECIMAL between two bounds, if there is any.
func digitsWithin(low, high float64, t types.Type) (least, most int64, ok bool) {
	first, firstErr := decimal.FromFloat(low, t.Precision, t.Scale)
	last, lastErr := decimal.FromFloat(high, t.Precision, t.Scale)
	least, most, unit := int64(first.Lo), int64(last.Lo), math.Pow10(t.Scale)
	if float64(least)/unit < low {
		least++
	}
	if float64(most)/unit > high {
		most--
	}
	return least, most, vec.LayoutOf(t) == vec.LayoutInt && firstErr == nil && lastErr == nil && least <= most
}

func randomString(longest int, varies bool, t types.Type) generator {
	isText := t.IsText()
	return func(v *vec.Vector, row int, _ moment) {
		size, data := longest, v.Data
		if varies && longest > 0 {
			size = 1 + rand.IntN(longest)
		}
		for len(data) < len(v.Data)+size {
			var bits [8]byte
			if binary.LittleEndian.PutUint64(bits[:], rand.Uint64()); isText {
				data = hex.AppendEncode(data, bits[:])
			} else {
				data = append(data, bits[:]...)
			}
		}
		v.SetAppended(row, data[:len(v.Data)+size])
	}
}

// clock gives the present time, or for a timestamp one up to 'max-past' earlier.
func clock(maxPast int64, t types.Type) generator {
	return func(v *vec.Vector, row int, at moment) {
		millis := at.wallClock
		if t.Kind == types.KindTimestampLTZ {
			millis = at.now
		}
		if maxPast > 0 {
			millis -= rand.Int64N(maxPast + 1)
		}
		millis, _ = datetime.Truncate(millis, 0, t.Precision)
		switch t.Kind {
		case types.KindDate:
			v.Ints[row], _ = datetime.Split(millis)
		case types.KindTime:
			_, v.Ints[row] = datetime.Split(millis)
		default:
			v.SetTimestamp(row, millis, 0)
		}
	}
}

func randomCollection(size int, parts []generator, t types.Type) generator {
	if t.Kind == types.KindMultiset {
		parts = append(parts, func(v *vec.Vector, row int, _ moment) { v.Ints[row] = 1 + rand.Int64N(10) })
	}
	return func(v *vec.Vector, row int, at moment) {
		start := v.Children[0].Len()
		var key *vec.Vector
		if len(parts) == 2 {
			key = vec.New(t.Element())
		}
		for range size {
			if key == nil {
				parts[0](v.Children[0], v.Children[0].Grow(), at)
				continue
			}
			key.Reset(1)
			if parts[0](key, 0, at); !holds(v.Children[0], start, key) {
				v.Children[0].Append(key, 0)
				parts[1](v.Children[1], v.Children[1].Grow(), at)
			}
		}
		v.EndList(row, start)
	}
}

// holds reports whether the keys from start on include the first row of key.
func holds(keys *vec.Vector, start int, key *vec.Vector) bool {
	for at := start; at < keys.Len(); at++ {
		if vec.Compare(keys, at, key, 0) == 0 {
			return true
		}
	}
	return false
}
