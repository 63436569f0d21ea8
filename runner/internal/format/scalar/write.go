package scalar

import (
	"encoding/base64"
	"strconv"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
	"github.com/fsqlc/fsqlc/internal/value/javatext"
)

// Style says how to spell values in text formats.
type Style struct {
	ISOTimestamps bool
	// PlainDecimals writes 100.00 as it is. Otherwise it becomes 1E+2, as in Flink.
	PlainDecimals bool
}

// Append writes a value that is not NULL, so that Parser.Set reads it back.
func (s Style) Append(dst []byte, v *vec.Vector, row int) []byte {
	switch t := &v.Type; t.Kind {
	case types.KindBoolean:
		return strconv.AppendBool(dst, v.Bool(row))
	case types.KindFloat:
		return javatext.AppendFloat(dst, v.Floats[row])
	case types.KindDouble:
		return javatext.AppendDouble(dst, v.Floats[row])
	case types.KindDecimal:
		if s.PlainDecimals {
			return decimal.Append(dst, v.Decimal(row), t.Scale)
		}
		digits, scale := decimal.TrimZeros(v.Decimal(row), t.Scale)
		return decimal.AppendJava(dst, digits, scale)
	case types.KindChar, types.KindVarChar:
		return append(dst, v.Bytes(row)...)
	case types.KindBinary, types.KindVarBinary:
		return base64.StdEncoding.AppendEncode(dst, v.Bytes(row))
	case types.KindDate:
		return datetime.AppendDate(dst, v.Ints[row])
	case types.KindTime:
		return datetime.AppendTime(dst, v.Ints[row], datetime.Shortest)
	case types.KindTimestamp, types.KindTimestampLTZ:
		millis, nanos := v.Timestamp(row)
		if dst = s.appendTimestamp(dst, millis, nanos); t.Kind == types.KindTimestampLTZ {
			dst = append(dst, 'Z')
		}
		return dst
	}
	return strconv.AppendInt(dst, v.Ints[row], 10)
}

func (s Style) appendTimestamp(dst []byte, millis int64, nanos int32) []byte {
	if s.ISOTimestamps {
		return datetime.AppendISOTimestamp(dst, millis, nanos, datetime.Shortest)
	}
	return datetime.AppendTimestamp(dst, millis, nanos, datetime.Shortest)
}

// Writer is a Style that remembers the minute of its last timestamp, which most of the next share. It belongs to one goroutine.
type Writer struct {
	Style
	minute int64
	// upToSeconds is the text of the minute, or empty.
	upToSeconds []byte
}

// Append is that of the Style.
func (w *Writer) Append(dst []byte, v *vec.Vector, row int) []byte {
	if v.Type.Kind != types.KindTimestamp {
		return w.Style.Append(dst, v, row)
	}
	millis, nanos := v.Timestamp(row)
	if uint64(millis-w.minute) >= datetime.MillisPerMinute || len(w.upToSeconds) == 0 {
		w.minute = millis - datetime.FloorMod(millis, datetime.MillisPerMinute)
		text := w.appendTimestamp(w.upToSeconds[:0], w.minute, 0)
		w.upToSeconds = text[:len(text)-len("00")]
	}
	return datetime.AppendSeconds(append(dst, w.upToSeconds...), millis-w.minute, nanos, datetime.Shortest)
}
