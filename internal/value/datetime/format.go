package datetime

import (
	"strconv"
	"strings"
)

// AppendDate writes "2024-03-01".
func AppendDate(dst []byte, days int64) []byte {
	year, month, day := Civil(days)
	switch {
	case year < 0:
		dst = appendPadded(append(dst, '-'), int64(-year), 4)
	case year > 9999:
		dst = appendPadded(append(dst, '+'), int64(year), 4)
	default:
		century, rest := digitPair(year/100), digitPair(year%100)
		dst = append(dst, century[0], century[1], rest[0], rest[1])
	}
	m, d := digitPair(month), digitPair(day)
	return append(dst, '-', m[0], m[1], '-', d[0], d[1])
}

// Shortest is a precision that stands for as many fractional digits as the value needs, maybe none.
const Shortest = -1

// AppendTime writes "10:00:00", with exactly precision fractional digits, or the Shortest.
func AppendTime(dst []byte, millisOfDay int64, precision int) []byte {
	return appendFraction(appendClock(dst, millisOfDay), nanoOfSecond(millisOfDay, 0), precision)
}

// AppendTimestamp writes "2024-03-01 10:00:00", with exactly precision fractional digits, or the Shortest.
func AppendTimestamp(dst []byte, millis int64, nanos int32, precision int) []byte {
	return appendDateTime(dst, millis, nanos, ' ', precision)
}

// AppendISOTimestamp is AppendTimestamp with a T between date and time.
func AppendISOTimestamp(dst []byte, millis int64, nanos int32, precision int) []byte {
	return appendDateTime(dst, millis, nanos, 'T', precision)
}

// AppendSeconds writes what follows the last colon of a timestamp.
func AppendSeconds(dst []byte, millisOfMinute int64, nanos int32, precision int) []byte {
	return appendFraction(appendTwo(dst, int(millisOfMinute/MillisPerSecond)), nanoOfSecond(millisOfMinute, nanos), precision)
}

// AppendLocalTime writes as Java's LocalTime.toString does: "10:00", "10:00:01" or "10:00:01.500".
func AppendLocalTime(dst []byte, millisOfDay int64, nanos int32) []byte {
	dst = appendClock(dst, millisOfDay)
	if millisOfDay%MillisPerMinute == 0 && nanos == 0 {
		return dst[:len(dst)-len(":00")]
	}
	return appendFraction(dst, nanoOfSecond(millisOfDay, nanos), groupedDigits(millisOfDay, nanos))
}

// AppendLocalDateTime writes as Java's LocalDateTime.toString does: "2024-03-01T10:00".
func AppendLocalDateTime(dst []byte, millis int64, nanos int32) []byte {
	days, millisOfDay := Split(millis)
	return AppendLocalTime(append(AppendDate(dst, days), 'T'), millisOfDay, nanos)
}

// AppendInstant writes as Java's Instant.toString does: "2024-03-01T10:00:00Z".
func AppendInstant(dst []byte, millis int64, nanos int32) []byte {
	return append(appendDateTime(dst, millis, nanos, 'T', groupedDigits(millis, nanos)), 'Z')
}

func appendDateTime(dst []byte, millis int64, nanos int32, separator byte, precision int) []byte {
	days, millisOfDay := Split(millis)
	dst = appendClock(append(AppendDate(dst, days), separator), millisOfDay)
	return appendFraction(dst, nanoOfSecond(millisOfDay, nanos), precision)
}

func appendClock(dst []byte, millisOfDay int64) []byte {
	seconds := int(millisOfDay / MillisPerSecond)
	h, m, s := digitPair(seconds/3600), digitPair(seconds/60%60), digitPair(seconds%60)
	return append(dst, h[0], h[1], ':', m[0], m[1], ':', s[0], s[1])
}

func nanoOfSecond(millisOfDay int64, nanos int32) int32 {
	return int32(millisOfDay%MillisPerSecond)*NanosPerMilli + nanos
}

// groupedDigits returns the fewest of 0, 3, 6 and 9 fractional digits that lose nothing.
func groupedDigits(millis int64, nanos int32) int {
	switch {
	case nanos%1000 != 0:
		return 9
	case nanos != 0:
		return 6
	case millis%MillisPerSecond != 0:
		return 3
	}
	return 0
}

func appendFraction(dst []byte, nanoOfSecond int32, precision int) []byte {
	if precision == 0 || precision == Shortest && nanoOfSecond == 0 {
		return dst
	}
	dst = append(dst, '.')
	end := len(dst) + precision
	for rest := uint32(nanoOfSecond); rest > 0 || len(dst) < end; rest = rest % NanosPerMilli * 1000 {
		three := rest / NanosPerMilli
		dst = append(dst, byte('0'+three/100), byte('0'+three/10%10), byte('0'+three%10))
	}
	if precision != Shortest {
		return dst[:end]
	}
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

func digitPair(n int) [2]byte { return [2]byte{byte('0' + uint32(n)/10), byte('0' + uint32(n)%10)} }

func appendTwo(dst []byte, n int) []byte {
	digits := digitPair(n)
	return append(dst, digits[0], digits[1])
}

// appendPadded writes a number that is not negative, with zeros before it up to a width.
func appendPadded(dst []byte, n int64, width int) []byte {
	if width == 2 && uint64(n) < 100 {
		return appendTwo(dst, int(n))
	}
	if width == 4 && uint64(n) < 10_000 {
		return appendTwo(appendTwo(dst, int(n/100)), int(n%100))
	}
	if width == 3 && uint64(n) < 1000 {
		return appendTwo(append(dst, byte('0'+n/100)), int(n%100))
	}
	for rest := n / 10; rest > 0; rest /= 10 {
		width--
	}
	for ; width > 1; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, n, 10)
}

// TrimFraction returns a time or a timestamp without the zeros at the end of its fraction.
func TrimFraction(text []byte) string {
	whole, fraction, _ := strings.Cut(string(text), ".")
	return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
}
