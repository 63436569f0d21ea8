package scalar

import (
	"encoding/binary"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/runner/format"
)

const dateLength = len("2024-03-01")

// dashed respells a date that starts with its year, such as 2024/03/01, with dashes.
func (p *Parser) dashed(text string) string {
	if len(text) < dateLength || text[4] != text[7] || text[4] != '/' && text[4] != '.' {
		return text
	}
	p.Note("a date such as 2024/03/01 is read as year, month and day")
	return strings.Replace(text, text[4:5], "-", 2)
}

func (p *Parser) date(text string) (days int64, ok bool) {
	text = p.dashed(text)
	if len(text) <= dateLength {
		return datetime.ParseDate(text)
	}
	millis, nanos, ok := datetime.ParseTimestamp(strings.TrimSuffix(text, "Z"))
	days, sinceMidnight := datetime.Split(millis)
	if ok = ok && sinceMidnight == 0 && nanos == 0; ok {
		p.Note("a timestamp at midnight is read as its DATE")
	}
	return days, ok
}

func (p *Parser) timestamp(text string, isInstant bool) (millis int64, nanos int32, ok bool) {
	text = p.dashed(text)
	if millis, nanos, ok = p.wallClock(text); ok && isInstant {
		p.Note("a TIMESTAMP_LTZ without Z or an offset is read in the session's time zone")
		millis = p.zone.ToInstant(millis)
	} else if !ok && isInstant {
		millis, nanos, ok = datetime.ParseInstant(text)
	} else if !ok {
		utc := strings.TrimSuffix(strings.TrimSuffix(text, "Z"), "+00:00")
		if millis, nanos, ok = datetime.ParseTimestamp(utc); ok {
			p.Note("a TIMESTAMP that is marked as UTC is read as the time that it shows")
		}
	}
	if ok && len(text) > dateLength && text[dateLength] != p.Separator {
		p.Note("timestamps are read with a T or a space between date and time")
	}
	return millis, nanos, ok
}

func (p *Parser) wallClock(text string) (millis int64, nanos int32, ok bool) {
	if days, ok := datetime.ParseDate(text); ok {
		p.Note("a date without a time is read as its midnight")
		return days * datetime.MillisPerDay, 0, true
	}
	return datetime.ParseTimestamp(text)
}

// Minute remembers the minute of the last timestamp in a column. Most rows share it with the row
// before, and then only their seconds are left to read.
type Minute struct {
	// Text is the first 16 bytes of its timestamps, and Millis when it starts.
	Text   [2]uint64
	Millis int64
	Known  bool
}

// Start returns when the minute starts, if these are the first 16 bytes of its text.
func (m *Minute) Start(first, second uint64) (millis int64, same bool) {
	return m.Millis, first == m.Text[0] && second == m.Text[1] && m.Known
}

const minuteLength = len("2024-03-01 10:00")

// SetTimestamp is Set for a TIMESTAMP or TIMESTAMP_LTZ, made fast by the column's last minute.
func (p *Parser) SetTimestamp(v *vec.Vector, row int, text []byte, last *Minute) *format.DataError {
	body := text
	if v.Type.Kind == types.KindTimestampLTZ {
		if len(text) == 0 || text[len(text)-1] != 'Z' {
			return p.Set(v, row, text)
		}
		body = text[:len(text)-1]
	}
	if len(body) <= minuteLength {
		return p.Set(v, row, text)
	}
	seconds, ok := withinMinute(body[minuteLength:])
	minute := [2]uint64{binary.LittleEndian.Uint64(body), binary.LittleEndian.Uint64(body[8:])}
	if start, same := last.Start(minute[0], minute[1]); ok && same {
		v.SetTimestamp(row, start+seconds, 0)
		v.ClearNull(row)
		return nil
	}
	problem := p.Set(v, row, text)
	if ok && problem == nil {
		millis, _ := v.Timestamp(row)
		*last = Minute{Text: minute, Millis: millis - seconds, Known: text[minuteLength-3] == ':'}
	}
	return problem
}

// withinMinute reads ":05" or ":05.250" as milliseconds.
func withinMinute(text []byte) (millis int64, ok bool) {
	if len(text) < 3 || text[0] != ':' {
		return 0, false
	}
	tens, ones := text[1]-'0', text[2]-'0'
	millis, ok = int64(tens)*10000+int64(ones)*1000, tens <= 5 && ones <= 9
	if len(text) != 7 {
		return millis, ok && len(text) == 3
	}
	a, b, c := text[4]-'0', text[5]-'0', text[6]-'0'
	return millis + int64(a)*100 + int64(b)*10 + int64(c), ok && text[3] == '.' && a <= 9 && b <= 9 && c <= 9
}
