package govalue

import (
	"fmt"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// simpleWriter writes a type that has no parts.
func simpleWriter(sql types.Type, t reflect.Type) Writer {
	switch {
	case sql.Kind == types.KindDecimal:
		return oneByOne(writeDecimal)
	case t == timeType:
		return timeWriter(sql)
	case t == durationType:
		return oneByOne(writeDuration)
	}
	switch t.Kind() {
	case reflect.Bool:
		return oneByOne(func(v *vec.Vector, row int, src unsafe.Pointer) error { v.SetBool(row, *(*bool)(src)); return nil })
	case reflect.String:
		return writeTexts
	case reflect.Slice:
		return oneByOne(func(v *vec.Vector, row int, src unsafe.Pointer) error { v.SetBytes(row, *(*[]byte)(src)); return nil })
	case reflect.Float32:
		return writeFloats[float32]
	case reflect.Float64:
		return writeFloats[float64]
	}
	return bySize(t, integerWriter[int8], integerWriter[int16], integerWriter[int32], integerWriter[int64])(natural(sql).Bits())
}

func writeFloats[T float32 | float64](v *vec.Vector, first int, src Values) error {
	floats := v.Floats[first:][:src.count]
	for i := range floats {
		floats[i] = float64(*(*T)(src.at(i)))
	}
	return nil
}

func writeDecimal(v *vec.Vector, row int, src unsafe.Pointer) error {
	text := *(*string)(src)
	digits, err := decimal.Parse(text, v.Type.Precision, v.Type.Scale)
	if err != nil {
		return fmt.Errorf("%q is not a %s: %w", text, v.Type.AsNullable(), err)
	}
	v.SetDecimal(row, digits)
	return nil
}

// writeTexts replaces what is not UTF-8. Texts are valid if they are so together, and none starts within a character.
func writeTexts(v *vec.Vector, first int, src Values) error {
	start, startWhole := len(v.Data), true
	for i := range src.count {
		text := *(*string)(src.at(i))
		startWhole = startWhole && (text == "" || utf8.RuneStart(text[0]))
		v.SetText(first+i, text)
	}
	if !startWhole || !utf8.Valid(v.Data[start:]) {
		v.Data = v.Data[:start]
		for i := range src.count {
			v.SetText(first+i, strings.ToValidUTF8(*(*string)(src.at(i)), "\uFFFD"))
		}
	}
	return nil
}

func writeDuration(v *vec.Vector, row int, src unsafe.Pointer) error {
	duration := *(*time.Duration)(src)
	v.Ints[row] = duration.Milliseconds()
	if v.Type.Kind == types.KindTime && (v.Ints[row] < 0 || v.Ints[row] >= datetime.MillisPerDay) {
		return fmt.Errorf("%s is not a time of day", duration)
	}
	return nil
}

func integerWriter[T integer](columnBits int) Writer {
	unused := (64 - columnBits) & 63
	return func(v *vec.Vector, first int, src Values) error {
		ints := v.Ints[first:][:src.count]
		for i := range ints {
			n := int64(*(*T)(src.at(i)))
			if ints[i] = n; n<<unused>>unused != n {
				return fmt.Errorf("%s does not hold %d", v.Type.AsNullable(), n)
			}
		}
		return nil
	}
}

// timeWriter takes the instant for a TIMESTAMP_LTZ, and the wall clock for the others.
func timeWriter(sql types.Type) Writer {
	const milli = uint32(time.Millisecond)
	step, kind := uint32(time.Second), sql.Kind
	for range sql.Precision {
		step /= 10
	}
	return func(v *vec.Vector, first int, src Values) error {
		for i := range src.count {
			t := (*time.Time)(src.at(i))
			seconds, nanos := t.Unix(), uint32(t.Nanosecond())/step*step
			if kind != types.KindTimestampLTZ && t.Location() != time.UTC {
				_, offset := t.Zone()
				seconds += int64(offset)
			}
			millis := seconds*datetime.MillisPerSecond + int64(nanos/milli)
			if kind == types.KindDate {
				v.Ints[first+i] = datetime.FloorDiv(millis, datetime.MillisPerDay)
			} else {
				v.SetTimestamp(first+i, millis, int32(nanos%milli))
			}
		}
		return nil
	}
}
