package datetime

import (
	"strings"
	"time"
)

// Parsed is a wall-clock time that a pattern read, with the offset from UTC if the text had one.
type Parsed struct {
	Millis    int64
	Nanos     int32
	Offset    int64
	HasOffset bool
}

// reading is the state of a parse: the text that is left, and the value of each letter so far.
type reading struct {
	rest   string
	values ['z' - 'A' + 1]int32
	seen   uint64
}

func (r *reading) set(letter byte, value int) {
	r.values[letter-'A'], r.seen = int32(value), r.seen|1<<(letter-'A')
}

func (r *reading) has(letter byte) bool { return r.seen>>(letter-'A')&1 != 0 }

func (r *reading) get(letter byte, absent int) int {
	if r.has(letter) {
		return int(r.values[letter-'A'])
	}
	return absent
}

// Parse reads text. What the pattern leaves out is that of 1970-01-01 00:00.
func (p *Pattern) Parse(text string) (Parsed, bool) {
	r := reading{rest: text}
	ok := p.readFixed(&r)
	if !ok {
		r.seen = 0
		_, ok = p.readSection(&r, p.fields)
	}
	if !ok || p.dialect == Formatter && (r.rest != "" || !r.inRange()) {
		return Parsed{}, false
	}
	hour := r.get('H', 0)
	switch {
	case r.has('k'):
		hour = r.get('k', 0) % 24
	case !r.has('H') && (r.has('a') || p.dialect == Simple):
		hour = r.get('K', r.get('h', 0)%12) + 12*r.get('a', 0)
	}
	seconds := (int64(hour)*60+int64(r.get('m', 0)))*60 + int64(r.get('s', 0))
	nanos := int64(r.get('S', r.get('n', 0)))
	if p.dialect == Simple {
		nanos *= NanosPerMilli
	}
	return Parsed{
		Millis: p.date(&r)*MillisPerDay + seconds*MillisPerSecond + nanos/NanosPerMilli, Nanos: int32(nanos % NanosPerMilli),
		Offset: int64(r.get('Z', 0)) * MillisPerMinute, HasOffset: r.has('Z'),
	}, true
}

func (r *reading) inRange() bool {
	within := func(letter byte, low, high int) bool { return r.get(letter, low) >= low && r.get(letter, low) <= high }
	midnight := r.get('H', 0) == 24 && r.get('m', 0)+r.get('s', 0)+r.get('S', 0) == 0
	return within('M', 1, 12) && within('d', 1, 31) && within('D', 1, 366) && (within('H', 0, 23) || midnight) &&
		within('h', 0, 12) && within('K', 0, 11) && within('k', 0, 24) && within('m', 0, 59) && within('s', 0, 59)
}

func (p *Pattern) date(r *reading) int64 {
	year, month, day := r.get('y', 1970), r.get('M', 1), r.get('d', 1)
	switch {
	case r.has('D'):
		return Days(year, 1, r.get('D', 1))
	case p.dialect == Formatter:
		return Days(year, month, min(day, MonthLength(year, month)))
	case r.has('Y') || r.has('w'):
		return sundayBefore(Days(r.get('Y', year), 1, 1)) + int64(7*(r.get('w', 1)-1)+r.get('E', r.get('u', 0))%7)
	}
	return Days(year+int(FloorDiv(int64(month-1), 12)), int(FloorMod(int64(month-1), 12))+1, 1) + int64(day-1)
}

func fixedWidthOf(fields []field) (width int) {
	for _, f := range fields {
		isNumber := f.width == 2 && strings.IndexByte("MdHms", f.letter) >= 0 || f.width == 4 && f.letter == 'y' || f.width <= secondDigits && f.letter == 'S'
		if !isNumber && (f.letter != 0 || len(f.literal) != 1 || leadingDigits(f.literal) > 0) {
			return 0
		}
		width += max(f.width, 1)
	}
	return width
}

// readFixed is readSection for a text in which each number has just the width of its field.
func (p *Pattern) readFixed(r *reading) bool {
	text := r.rest
	if len(text) != p.fixedWidth || text == "" {
		return false
	}
	for i := range p.fields {
		f := &p.fields[i]
		if f.width == 0 {
			if text[0] != f.literal[0] {
				return false
			}
			text = text[1:]
			continue
		}
		value := 0
		for _, c := range []byte(text[:f.width]) {
			if c-'0' > 9 {
				return false
			}
			value = 10*value + int(c-'0')
		}
		if f.letter == 'S' && p.dialect == Formatter {
			value *= int(powersOfTen[secondDigits-f.width])
		}
		r.set(f.letter, value)
		text = text[f.width:]
	}
	r.rest = ""
	return true
}

// readSection reads the fields up to a closing bracket, and returns those after it.
func (p *Pattern) readSection(r *reading, fields []field) (after []field, ok bool) {
	for ok = true; len(fields) > 0; {
		f := fields[0]
		switch fields = fields[1:]; f.letter {
		case ']':
			return fields, ok
		case '[':
			before := *r
			rest, present := p.readSection(r, fields)
			if fields = rest; !present {
				*r = before
			}
		default:
			ok = ok && p.readField(r, f, fields)
		}
	}
	return nil, ok
}

func (p *Pattern) readField(r *reading, f field, following []field) (ok bool) {
	if f.width == 0 {
		if len(f.literal) == 1 && r.rest != "" && r.rest[0] == f.literal[0] {
			r.rest = r.rest[1:]
			return true
		}
		r.rest, ok = strings.CutPrefix(r.rest, f.literal)
		return ok
	}
	for p.dialect == Simple && r.rest != "" && (r.rest[0] == ' ' || r.rest[0] == '\t') {
		r.rest = r.rest[1:]
	}
	switch {
	case f.isZone():
		return r.readOffset()
	case f.isName():
		return p.readName(r, f)
	}
	least, most := p.digits(f, following, leadingDigits(r.rest))
	value, ok := number(r.rest[:max(most, 0)], secondDigits)
	if !ok || most < least {
		return false
	}
	switch r.rest = r.rest[most:]; {
	case f.letter == 'L':
		f.letter = 'M'
	case f.letter == 'S' && p.dialect == Formatter:
		value *= int(powersOfTen[secondDigits-most])
	case f.letter == 'u' && p.dialect == Formatter:
		f.letter = 'y'
	}
	if f.letter|0x20 == 'y' && f.width <= 2 && most == 2 {
		value = p.fullYear(value)
	}
	r.set(f.letter, value)
	return true
}

func leadingDigits(text string) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// digits returns how many digits a number needs, and how many it takes of those that are there.
func (p *Pattern) digits(f field, following []field, there int) (least, most int) {
	reserved := 0
	for _, next := range following {
		if next.width == 0 || next.isName() || next.isZone() {
			break
		}
		reserved += next.width
	}
	switch {
	case p.dialect == Simple && reserved > 0:
		return 1, min(there, f.width)
	case p.dialect == Simple:
		return 1, there
	case f.width == 1 && f.letter != 'S':
		return 1, there - reserved
	}
	return f.width, min(there, f.width)
}

// fullYear completes a year of two digits. SimpleDateFormat puts it within 80 years before today and 20 after.
func (p *Pattern) fullYear(year int) int {
	if year += 2000; p.dialect == Simple && year > time.Now().Year()+20 {
		return year - 100
	}
	return year
}

func (p *Pattern) readName(r *reading, f field) bool {
	letter, count, nameOf := f.letter, 2, func(i int) string { return [...]string{"AM", "PM"}[i] }
	switch f.letter {
	case 'G':
		count, nameOf = 1, func(int) string { return "AD" }
	case 'Q', 'q':
		count, nameOf = 4, func(i int) string { return [...]string{"Q1", "Q2", "Q3", "Q4"}[i] }
	case 'M', 'L':
		letter, count, nameOf = 'M', 13, func(i int) string { return time.Month(i).String() }
	case 'E', 'e', 'c':
		letter, count, nameOf = 'E', 7, func(i int) string { return time.Weekday(i).String() }
	}
	for i := range count {
		long := nameOf(i)
		short := long[:min(len(long), 3)]
		if p.dialect == Formatter && f.width < 4 {
			long = short
		} else if p.dialect == Formatter {
			short = long
		}
		if r.eat(long, p.dialect == Simple) || r.eat(short, p.dialect == Simple) {
			r.set(letter, i)
			return true
		}
	}
	return false
}

func (r *reading) eat(word string, anyCase bool) bool {
	found := r.rest[:min(len(word), len(r.rest))]
	if found != word && (!anyCase || !strings.EqualFold(found, word)) {
		return false
	}
	r.rest = r.rest[len(word):]
	return true
}

// abbreviations are the zone names that a text may give, in minutes ahead of UTC.
var abbreviations = []struct {
	name    string
	minutes int
}{
	{"Z", 0}, {"EST", -300}, {"EDT", -240}, {"CST", -360}, {"CDT", -300}, {"MST", -420}, {"MDT", -360},
	{"PST", -480}, {"PDT", -420}, {"CET", 60}, {"CEST", 120}, {"BST", 60}, {"JST", 540}, {"KST", 540},
}

// readOffset reads "+02", "+0200" or "+02:00", maybe after GMT or UTC, or a zone's abbreviation.
func (r *reading) readOffset() bool {
	for _, zone := range abbreviations {
		if r.eat(zone.name, false) {
			r.set('Z', zone.minutes)
			return true
		}
	}
	named, sign := r.eat("GMT", false) || r.eat("UTC", false), 1
	if r.eat("-", false) {
		sign = -1
	} else if !r.eat("+", false) {
		r.set('Z', 0)
		return named
	}
	hours, ok := r.readUpToTwoDigits()
	r.eat(":", false)
	minutes, _ := r.readUpToTwoDigits()
	r.set('Z', sign*(hours*60+minutes))
	return ok
}

func (r *reading) readUpToTwoDigits() (int, bool) {
	digits := r.rest[:min(leadingDigits(r.rest), 2)]
	r.rest = r.rest[len(digits):]
	return number(digits, 2)
}
