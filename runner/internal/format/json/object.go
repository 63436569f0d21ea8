package json

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/fsqlc/fsqlc/runner/format"
)

// object reads JSON objects into the fields of a ROW, or checks objects or arrays that nothing reads.
//
// Writers spell their records alike, so the object learns them. Between two values lies a short run
// of bytes such as `, "price": `, and each member remembers the run that follows it. Where the
// input matches that, one comparison has checked the syntax and found the field.
type object struct {
	// owner is the member whose value this is, which readUsual goes on from at the end.
	owner *member
	// checked says that the end has to go through checkFields.
	checked bool
	// isArray says that other stands for the elements.
	isArray bool
	// depth counts the skipped values that are open within this one.
	depth int
	// misses counts the texts that readUsual has not known, since a visit.
	misses      int
	missedSince uint64

	start   member
	members map[string]*member
	// recent holds members by a quick hash of their keys, in the slot for that hash or the one beside it.
	recent [256]*member
	// openings and followers hold the texts that have led to a first member and to a later one, likewise by transitionSlot.
	openings, followers transitions
	// fields are the members that are read. other stands for keys that there is no room to learn.
	fields []*member
	other  member
	// miscased is a key that differs from a field's name only by letter case.
	miscased *member
}

// member is a key of an object, and how to read its value.
type member struct {
	follower transition
	// lastVisit numbers the last call of readObject that met the member, and start is where its value was then.
	lastVisit uint64
	start     int
	in        *object
	// others are the transitions to try where the follower does not match, and detours counts how often one did.
	others  *transitions
	detours uint8
	// toStop is how far the next stop lay behind the last number.
	toStop int //nolint:unused // The assembly uses it.
	Value
	// array is like object for a skipped value. isErratic says that neither is worth learning.
	array     *object
	isErratic bool
	keyEnds   keyEnds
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
	// maxSkipped and maxSkippedDepth do so for the objects and arrays that are only checked.
	maxSkipped, maxSkippedDepth = 64, 8
	// detoursToLearn keeps keys that come in random order from being learned again and again.
	detoursToLearn = 250
)

type transitions [256]*transition

func (o *object) newMember(key string, value Value) *member {
	m := &member{Value: value, key: key, in: o, others: &o.followers}
	m.follower.head[0] = 1 // Under an empty mask, this matches nothing.
	if m.object != nil {
		m.object.owner = m
	}
	return m
}

func newObject() *object {
	o := &object{members: map[string]*member{}}
	o.start, o.other = *o.newMember("", skipped()), *o.newMember("", skipped())
	o.start.others = &o.openings
	return o
}

// readObject reads the object at i. readUsual does most of the work, and comes back for the rest.
func (p *Parser) readObject(root *object, row, i int) int {
	p.visits++
	at, i, stop := p.readUsual(root, &root.start, i, row, p.visits, afterValue)
	if stop == atEnd && !at.in.checked {
		return i
	}
	return p.readRest(root, at, i, row, p.visits, stop)
}

func (p *Parser) readRest(root *object, at *member, i, row int, visit uint64, stop stop) int {
	for ; stop != atEnd || at.in.checked; at, i, stop = p.readUsual(root, at, i, row, visit, stop) {
		if p.end < 0 {
			p.findEnd(i)
		}
		switch stop {
		case atValue:
			i, stop = p.readMember(at, row, i), afterValue
		case afterValue:
			at, i, stop = p.nextMember(at, i)
		}
		if o := at.in; stop == atEnd && i >= 0 {
			if i = p.checkFields(o, visit, i); o == root {
				return i
			}
			at, stop = o.owner, afterValue
		}
		if i < 0 {
			return failed
		}
	}
	return i
}

func (p *Parser) readMember(m *member, row, i int) int {
	switch c := p.data[i]; {
	case c == '"' && (m.method == readMillis || m.method == readTimestamp):
		end := p.stops.Next(i + 1)
		if p.data[end] == '"' && m.vector.IsNull(row) && p.scalars.SetTimestamp(m.vector, row, p.data[i+1:end], &m.minute) == nil {
			return end + 1
		}
	case c == '"' && m.method == readString:
		return p.readString(m.vector, row, i)
	case m.method == skipValue:
		return p.skipMember(m, p.skipSpace(i))
	case m.method == readByFormat:
		return m.byFormat(p.skipSpace(i))
	}
	return p.Read(&m.Value, row, p.skipSpace(i))
}

// skipMember also readies readUsual for an object or array in the member's place.
func (p *Parser) skipMember(m *member, i int) int {
	inner := &m.object
	if p.data[i] == '[' {
		inner = &m.array
	}
	if c := p.data[i]; *inner == nil && (c == '{' || c == '[') && !m.isErratic && p.skipped < maxSkipped && m.in.depth < maxSkippedDepth {
		o := newObject()
		o.owner, o.isArray, o.depth = m, c == '[', m.in.depth+1
		*inner, p.skipped = o, p.skipped+1
	}
	p.depth += m.in.depth
	i = p.Skip(i)
	p.depth -= m.in.depth
	return i
}

// nextMember finds what follows a member where readUsual does not.
func (p *Parser) nextMember(from *member, i int) (at *member, end int, _ stop) {
	o := from.in
	o.noteMiss(p.visits)
	to, end := p.parseTransition(o, from == &o.start, i)
	// Text with a line break could match past the end of a record.
	if end >= 0 && end-i <= headSize && !bytes.ContainsAny(p.data[i:end], "\r\n") {
		from.learn(p.data[i:end], to, p.transitionSlot(i))
	}
	if to == nil {
		o.checked = o.checked || p.FailOnMissing && len(o.fields) > 0
		return from, end, atEnd
	}
	return to, end, atValue
}

// noteMiss leaves to Skip, for good, a skipped value in which readUsual stops more often than once for each record.
func (o *object) noteMiss(visit uint64) {
	const trial = 4096
	if o.misses++; o.depth == 0 || o.misses < trial {
		return
	}
	if visit-o.missedSince < trial {
		o.owner.object, o.owner.array, o.owner.isErratic = nil, nil, true
	}
	o.misses, o.missedSince = 0, visit
}

// learn notes a text that has followed a member, and makes it the follower where that has often been wrong.
func (m *member) learn(text []byte, to *member, slot uint8) {
	var t transition
	t.learn(text, to)
	// The slot of a comma in an array depends on the element after it, so only the follower can hold that.
	if m.in.isArray && to != nil {
		m.follower = t
		return
	}
	if m.detours++; !m.in.isArray && (m.detours >= detoursToLearn || m.follower.size == 0) {
		m.follower = t
	}
	m.detours %= detoursToLearn
	for _, place := range [2]**transition{&m.others[slot], &m.others[slot^1]} {
		if *place == nil {
			*place = new(t)
		}
		if **place == t {
			return
		}
	}
	if m.detours == 0 {
		*m.others[slot] = t
	}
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
	closing := byte('}')
	if o.isArray {
		closing = ']'
	}
	if i = p.skipSpace(i); p.data[i] == closing {
		return nil, i + 1
	}
	if !opening {
		if p.data[i] != ',' {
			return nil, p.unexpected(i, "',' or '"+string(closing)+"'")
		}
		i = p.skipSpace(i + 1)
	}
	if o.isArray {
		return &o.other, i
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

// The constants of keyEnds.slot.
const (
	slotRotation   = 29
	slotMultiplier = 0x9e3779b97f4a7c15
)

func (e keyEnds) slot() uint8 {
	return uint8((e.first + bits.RotateLeft64(e.last, slotRotation)) * slotMultiplier >> 56)
}

// plainMember is object.member for a key that is p.data[start:end] as it stands.
func (p *Parser) plainMember(o *object, start, end int) *member {
	data, size := unsafe.Pointer(unsafe.SliceData(p.data)), end-start
	mask := uint64(1)<<uint(8*size) - 1
	ends := keyEnds{load(data, start) & mask, load(data, max(end-8, start)) & mask}
	slot := ends.slot()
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
			m.resembles, o.miscased, o.checked = field, m, true
		}
	}
	return m
}

// checkFields looks, at the end of an object, for fields that it lacks.
func (p *Parser) checkFields(o *object, visit uint64, end int) int {
	if m := o.miscased; m != nil && m.lastVisit == visit && m.resembles.lastVisit != visit {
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
		if p.FailOnMissing && field.lastVisit != visit {
			return p.fail(format.Problemf("the record has no such key, and 'fail-on-missing-field' is set").In(field.name))
		}
	}
	return end
}
