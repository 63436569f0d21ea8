package datetime

import (
	"fmt"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
)

// Dialect is one of Java's two languages of date patterns. Flink uses both, and both in English.
type Dialect uint8

const (
	// Formatter is that of DateTimeFormatter, which parses strictly.
	Formatter Dialect = iota
	// Simple is that of SimpleDateFormat, which rolls over a field that is out of range and ignores trailing text.
	Simple
)

var patternLetters = [...]string{Formatter: "GuyDMLdQqYwWEecFahKkHmsSAnNVzOXxZ", Simple: "GyYMLwWDdFEuaHkKhmsSzZX"}

// lackedLetters are those of DateTimeFormatter that only Flink has.
const lackedLetters = "Bgpv"

// Pattern is a compiled date pattern such as "yyyy-MM-dd HH:mm".
type Pattern struct {
	dialect Dialect
	fields  []field
	// fixedWidth is the length of a text where the fields are only literals and plain numbers, and else 0.
	fixedWidth int
}

// field is a letter that is written width times, a bracket of an optional section, or else literal text.
type field struct {
	letter  byte
	width   int
	literal string
}

// CompilePattern reads a pattern.
func CompilePattern(pattern string, dialect Dialect) (*Pattern, error) {
	p := &Pattern{dialect: dialect}
	for rest := pattern; rest != ""; {
		switch c := rest[0]; {
		case c == '\'':
			literal, after, ok := cutQuoted(rest)
			if !ok {
				return nil, fmt.Errorf("the date pattern '%s' has a quote that is not closed", pattern)
			}
			p.fields, rest = append(p.fields, field{literal: literal}), after
		case dialect == Formatter && (c == '[' || c == ']'):
			p.fields, rest = append(p.fields, field{letter: c}), rest[1:]
		case c|0x20 < 'a' || c|0x20 > 'z':
			p.fields, rest = append(p.fields, field{literal: rest[:1]}), rest[1:]
		case dialect == Formatter && strings.IndexByte(lackedLetters, c) >= 0:
			return nil, source.Unsupportedf(source.Span{}, "the letter %c in a date pattern", c)
		case strings.IndexByte(patternLetters[dialect], c) < 0:
			return nil, fmt.Errorf("the date pattern '%s' has the unknown letter %c: put plain text in quotes", pattern, c)
		default:
			after := strings.TrimLeft(rest, rest[:1])
			p.fields, rest = append(p.fields, field{letter: c, width: len(rest) - len(after)}), after
		}
	}
	p.fixedWidth = fixedWidthOf(p.fields)
	return p, nil
}

// cutQuoted takes quoted text off the start of a pattern. Two quotes stand for one.
func cutQuoted(pattern string) (literal, rest string, ok bool) {
	if rest, ok = strings.CutPrefix(pattern, "''"); ok {
		return "'", rest, true
	}
	for rest = pattern; strings.HasPrefix(rest, "'"); literal += "'" {
		var part string
		if part, rest, ok = strings.Cut(rest[1:], "'"); !ok {
			return "", "", false
		}
		literal += part
	}
	return strings.TrimSuffix(literal, "'"), rest, true
}

func (p *Pattern) hasAny(letters string) bool {
	for _, f := range p.fields {
		if strings.IndexByte(letters, f.letter) >= 0 {
			return true
		}
	}
	return false
}

const zoneLetters = "VzOXxZ"

// HasZone reports whether the pattern shows a time zone or an offset.
func (p *Pattern) HasZone() bool { return p.hasAny(zoneLetters) }

// Resolution returns a length of time in milliseconds, within each multiple of which every wall-clock time
// has the same text. It is 0 where there is none.
func (p *Pattern) Resolution() int64 {
	switch {
	case p.hasAny("SAnN" + zoneLetters):
		return 0
	case p.hasAny("s"):
		return MillisPerSecond
	case p.hasAny("m"):
		return MillisPerMinute
	case p.hasAny("aHkKh"):
		return MillisPerHour
	}
	return MillisPerDay
}

// sundayBefore returns the start of a date's week. Patterns count weeks as the United States do: from Sunday,
// and with the first of January in week 1.
func sundayBefore(days int64) int64 { return days - int64(Weekday(days)%7) }

func patternWeek(days int64) (year, week int) {
	saturday := sundayBefore(days) + 6
	year, _, _ = Civil(saturday)
	return year, (DayOfYear(saturday)-1)/7 + 1
}
