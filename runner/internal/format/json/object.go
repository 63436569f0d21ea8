package json

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/fsqlc/fsqlc/runner/format"
)

// object reads JSON objects into the fields of a ROW.
//
// Writers spell their records alike, so the object learns them. Between two values lies a short run
// of bytes such as `, "price": `, and each member remembers the run that follows it. Where the
// input matches that, two word comparisons have checked the syntax and found the field.
type object struct {
	start   member
	members map[string]*member
	// recent holds members by a quick hash of their keys, in the slot for that hash or the one beside it.
	recent [256]*member
	// openings and followers hold, by transitionSlot, the texts that have led to a first member and to a later one.
	openings, followers transitions
	// fields are the members that are read. other stands for keys that there is no room to learn.
	fields []*member
	other  member
	// visits numbers the objects read, so that a member can tell whether it came in this one.
	visits uint64
	// miscased is a key that differs from a field's name only by letter case.
	miscased *member
}

// member is a key of an object, and how to read its value.
type member struct {
	Value
	follower transition
	// lastVisit numbers the last object that had the member, and start is where its value was there.
	lastVisit uint64
	start     int
	// others are the transitions to try where the follower does not match, and detours counts how often one did.
	others  *transitions
	detours uint8
	keyEnds keyEnds
	// resembles is the field whose name this key has in another letter case.
	resembles *member
	key       string
}

// transition is the text from the end of one value to the start of the next, or to the object's end.
type transition struct {
	// head and mask cover the text's first bytes.
	head, mask [headSize / 8]uint64
	size       int
	// to is nil at the end of the object.
	to *member
}

const (
	headSize = 32
	// maxLearned and maxKeySize bound the memory spent on objects whose keys never repeat.
	maxLearned = 512
	maxKeySize = 128
	// detoursToLearn keeps keys that come in random order from being learned again and again.
	detoursToLearn = 64
)

type transitions [256]*transition

func (o *object) newMember(key string, value Value) *member {
	m := &member{Value: value, key: key, others: &o.followers}
	m.follower.head[0] = 1 // Under an empty mask, this matches nothing.
	return m
}

func newObject() *object {
	o := &object{members: map[string]*member{}}
	o.start, o.other = *o.newMember("", skipped()), *o.newMember("", skipped())
	o.start.others = &o.openings
	return o
}

// readObject reads the object at i. readUsual does most of the work, and comes back for the rest.
func (p *Parser) readObject(o *object, row, i int) int {
	o.visits++
	for at, atValue := &o.start, false; ; {
		if at, i, atValue = p.readUsual(at, i, row, o.visits, atValue); at == nil {
			break
		}
		if atValue {
			i = p.readMember(at, row, i)
		} else if at, i = p.nextMember(o, at, i); at == nil {
			break
		}
		if atValue = !atValue; i < 0 {
			break
		}
	}
	if i >= 0 && (o.miscased != nil || p.FailOnMissing) {
		return p.checkFields(o, i)
	}
	return i
}

func (p *Parser) readMember(m *member, row, i int) int {
	switch c := p.data[i]; {
	case c == '{' && m.method == readRow && m.vector.IsNull(row):
		m.vector.ClearNull(row)
		return p.readObject(m.object, row, i)
	case c == '"' && (m.method == readMillis || m.method == readTimestamp):
		end := p.stops.Next(i + 1)
		if p.data[end] == '"' && m.vector.IsNull(row) && p.scalars.SetTimestamp(m.vector, row, p.data[i+1:end], &m.minute) == nil {
			return end + 1
		}
	case c == '"' && m.method == readString:
		return p.readString(m.vector, row, i)
	case c > ' ' && m.method == skipValue:
		return p.Skip(i)
	case m.method == readByFormat:
		return m.byFormat(p.skipSpace(i))
	}
	return p.Read(&m.Value, row, p.skipSpace(i))
}

// nextMember finds what follows a member where readUsual does not.
func (p *Parser) nextMember(o *object, from *member, i int) (*member, int) {
	to, end := p.parseTransition(o, from == &o.start, i)
	if end < 0 || end-i > headSize {
		return to, end
	}
	other := &from.others[p.transitionSlot(i)]
	// Text with a line break could match past the end of a record.
	if from.detours++; from.detours < detoursToLearn && from.follower.size > 0 && *other != nil || bytes.ContainsAny(p.data[i:end], "\r\n") {
		return to, end
	}
	from.follower.learn(p.data[i:end], to)
	if from.detours = 0; *other == nil {
		*other = new(transition)
	}
	**other = from.follower
	return to, end
}

func (t *transition) learn(text []byte, to *member) {
	var head, mask [headSize]byte
	for i := range copy(head[:], text) {
		mask[i] = 0xff
	}
	for i := range t.head {
		t.head[i], t.mask[i] = binary.LittleEndian.Uint64(head[8*i:]), binary.LittleEndian.Uint64(mask[8*i:])
	}
	t.size, t.to = len(text), to
}

// parseTransition reads on from an object's opening brace, or from the end of a value.
func (p *Parser) parseTransition(o *object, opening bool, i int) (*member, int) {
	if opening {
		i++
	}
	if i = p.skipSpace(i); p.data[i] == '}' {
		return nil, i + 1
	}
	if !opening {
		if p.data[i] != ',' {
			return nil, p.unexpected(i, "',' or '}'")
		}
		i = p.skipSpace(i + 1)
	}
	if p.byteAt(i) == '"' {
		if end := p.stops.Next(i + 1); p.byteAt(end) == '"' && p.byteAt(end+1) == ':' {
			return p.plainMember(o, i+1, end), p.skipSpace(end + 2)
		}
	}
	key, value := p.scanKey(i)
	if value < 0 {
		return nil, failed
	}
	return o.member(key), value
}

// keyEnds is a key's first and last eight bytes, which are all of most keys.
type keyEnds struct{ first, last uint64 }

// plainMember is object.member for a key that is p.data[start:end] as it stands.
func (p *Parser) plainMember(o *object, start, end int) *member {
	data, size := unsafe.Pointer(unsafe.SliceData(p.data)), end-start
	mask := uint64(1)<<uint(8*size) - 1
	ends := keyEnds{load(data, start) & mask, load(data, max(end-8, start)) & mask}
	slot := uint8((ends.first + bits.RotateLeft64(ends.last, 29)) * 0x9e3779b97f4a7c15 >> 56)
	for range 2 {
		if m := o.recent[slot]; m != nil && m.keyEnds == ends && len(m.key) == size && (size <= 16 || m.key == string(p.data[start:end])) {
			return m
		}
		slot ^= 1
	}
	m := o.member(p.data[start:end])
	if m != &o.other {
		m.keyEnds, o.recent[slot], o.recent[slot^1] = ends, m, o.recent[slot]
	}
	return m
}

func (o *object) member(key []byte) *member {
	if m, ok := o.members[string(key)]; ok {
		return m
	}
	if len(o.members) >= len(o.fields)+maxLearned || len(key) > maxKeySize {
		return &o.other
	}
	m := o.newMember(string(key), skipped())
	o.members[m.key] = m
	for _, field := range o.fields {
		if strings.EqualFold(field.key, strings.TrimSpace(m.key)) {
			m.resembles, o.miscased = field, m
		}
	}
	return m
}

// checkFields looks, at the end of an object, for fields that it lacks.
func (p *Parser) checkFields(o *object, end int) int {
	if m := o.miscased; m != nil && m.lastVisit == o.visits && m.resembles.lastVisit != o.visits {
		if m.resembles.lastVisit == 0 {
			// The table is at fault rather than this record, so skipping bad records must not hide it.
			p.tableAtFault = true
			return p.fail(format.Problemf("the record has no key %s, but it has %s", format.Quote([]byte(m.resembles.key)),
				format.Quote([]byte(m.key))).In(m.resembles.name).
				WithHelp("keys match exactly, in letter case too: name the column as the key is spelt"))
		}
		p.scalars.Note("the key " + format.Quote([]byte(m.key)) + " is not read as the column `" + m.resembles.name +
			"`, which other records spell exactly")
	}
	for _, field := range o.fields {
		if p.FailOnMissing && field.lastVisit != o.visits {
			return p.fail(format.Problemf("the record has no such key, and 'fail-on-missing-field' is set").In(field.name))
		}
	}
	return end
}
