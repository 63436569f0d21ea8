package datetime

import (
	"strconv"
	"time"
)

// moment is a wall-clock time, taken apart.
type moment struct {
	days, millisOfDay int64
	nanos             int32
	year, month, day  int
}

// Append writes an instant as the wall clock of a zone shows it.
func (p *Pattern) Append(dst []byte, instant int64, nanos int32, zone *Zone) []byte {
	m := moment{nanos: nanos}
	m.days, m.millisOfDay = Split(zone.ToLocal(instant))
	m.year, m.month, m.day = Civil(m.days)
	for _, f := range p.fields {
		switch {
		case len(f.literal) == 1:
			dst = append(dst, f.literal[0])
		case f.width == 0:
			dst = append(dst, f.literal...)
		case f.isName():
			dst = append(dst, p.name(f, &m)...)
		case f.letter == 'S' && p.dialect == Formatter:
			dst = appendPadded(dst, int64(nanoOfSecond(m.millisOfDay, nanos)/powersOfTen[max(secondDigits-f.width, 0)]), f.width)
		case f.isZone():
			dst = p.appendZone(dst, f, instant, zone)
		default:
			dst = appendPadded(dst, p.number(f, &m), f.width)
		}
	}
	return dst
}

func (f field) isZone() bool {
	return f.letter|0x20 == 'z' || f.letter|0x20 == 'x' || f.letter == 'V' || f.letter == 'O'
}

func (f field) isName() bool {
	switch f.letter {
	case 'G', 'E', 'a':
		return true
	case 'M', 'L', 'Q', 'q', 'e', 'c':
		return f.width > 2
	}
	return false
}

func (p *Pattern) name(f field, m *moment) (name string) {
	switch quarter := (m.month - 1) / 3; f.letter {
	case 'G':
		if m.year < 1 {
			return "BC"
		}
		return "AD"
	case 'a':
		return [...]string{"AM", "PM"}[m.millisOfDay/(MillisPerDay/2)]
	case 'Q', 'q':
		if f.width == 4 {
			return [...]string{"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}[quarter]
		}
		return [...]string{"Q1", "Q2", "Q3", "Q4"}[quarter]
	case 'M', 'L':
		name = time.Month(m.month).String()
	default:
		name = time.Weekday(Weekday(m.days) % 7).String()
	}
	switch {
	case f.width < 4:
		return name[:3]
	case f.width > 4 && p.dialect == Formatter:
		return name[:1]
	}
	return name
}

func (p *Pattern) number(f field, m *moment) int64 {
	switch hour := m.millisOfDay / MillisPerHour; f.letter {
	case 'H':
		return hour
	case 'k':
		return (hour+23)%24 + 1
	case 'K':
		return hour % 12
	case 'h':
		return (hour+11)%12 + 1
	case 'm':
		return m.millisOfDay / MillisPerMinute % 60
	case 's':
		return m.millisOfDay / MillisPerSecond % 60
	case 'S':
		return m.millisOfDay % MillisPerSecond
	case 'A':
		return m.millisOfDay
	case 'n':
		return int64(nanoOfSecond(m.millisOfDay, m.nanos))
	case 'N':
		return m.millisOfDay*NanosPerMilli + int64(m.nanos)
	}
	return int64(p.dateNumber(f, m))
}

func (p *Pattern) dateNumber(f field, m *moment) int {
	year := m.year
	switch f.letter {
	case 'M', 'L':
		return m.month
	case 'd':
		return m.day
	case 'D':
		return DayOfYear(m.days)
	case 'Q', 'q':
		return (m.month-1)/3 + 1
	case 'F':
		if p.dialect == Formatter {
			return (m.day-1)%7 + 1
		}
		return (m.day-1)/7 + 1
	case 'e', 'c':
		return Weekday(m.days)%7 + 1
	case 'W':
		return int(m.days-sundayBefore(m.days-int64(m.day)+1))/7 + 1
	case 'w':
		_, week := patternWeek(m.days)
		return week
	case 'Y':
		year, _ = patternWeek(m.days)
	case 'u':
		if p.dialect == Simple {
			return Weekday(m.days)
		}
	}
	if year = max(year, 1-year); f.width == 2 {
		return year % 100
	}
	return year
}

func (p *Pattern) appendZone(dst []byte, f field, instant int64, zone *Zone) []byte {
	minutes := zone.Offset(instant) / MillisPerMinute
	colon := f.width == 3 && f.letter != 'Z' || f.width == 5 && p.dialect == Formatter
	switch {
	case f.letter == 'V':
		return append(dst, zone.location.String()...)
	case f.letter == 'z':
		abbreviation, _ := time.UnixMilli(instant).In(zone.location).Zone()
		return append(dst, abbreviation...)
	case minutes == 0 && (f.letter == 'X' || f.letter == 'Z' && colon):
		return append(dst, 'Z')
	case f.letter == 'O' || f.letter == 'Z' && f.width == 4 && p.dialect == Formatter:
		if dst, colon = append(dst, "GMT"...), true; minutes == 0 {
			return dst
		}
	}
	if dst, minutes = appendSign(dst, minutes); f.letter == 'O' && f.width == 1 {
		dst = strconv.AppendInt(dst, minutes/60, 10)
	} else {
		dst = appendTwo(dst, int(minutes/60))
	}
	if f.width == 1 && f.letter != 'Z' && minutes%60 == 0 {
		return dst
	}
	if colon {
		dst = append(dst, ':')
	}
	return appendTwo(dst, int(minutes%60))
}
