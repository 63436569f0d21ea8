package json

import "slices"

// Envelope finds where the members of an object are, for a format that wraps rows in one.
type Envelope struct {
	parser *Parser
	object *object
	// start is where the last object was, and visit numbers the call that read it.
	start int
	visit uint64
	// asked are the few members that the format has looked for.
	asked []*member
}

// Envelope returns one that has read take the values of some keys, and only checks the others. read returns the end, as Skip does.
func (p *Parser) Envelope(keys []string, read func(value int) int) *Envelope {
	e := &Envelope{parser: p, object: newObject()}
	for _, key := range keys {
		e.object.members[key] = e.object.newMember(key, Value{method: readByFormat, byFormat: read})
	}
	return e
}

// Read finds the members of the object at i, and returns its end as Skip does.
func (e *Envelope) Read(i int) int {
	if e.start = i; e.parser.data[i] != '{' {
		return e.parser.unexpected(i, "'{'")
	}
	e.visit = e.parser.visits + 1
	return e.parser.readObject(e.object, 0, i)
}

// Find returns where the value of a member starts, or a negative number.
func (e *Envelope) Find(key string) int {
	at := slices.IndexFunc(e.asked, func(m *member) bool { return m.key == key })
	if at < 0 {
		m := e.object.members[key]
		if m == nil && e.has(&e.object.other) {
			return e.parser.Find(e.start, key)
		} else if m == nil {
			return failed
		}
		at, e.asked = len(e.asked), append(e.asked, m)
	}
	if !e.has(e.asked[at]) {
		return failed
	}
	return e.parser.skipSpace(e.asked[at].start)
}

func (e *Envelope) has(m *member) bool { return m.lastVisit == e.visit }

// Len returns the number of members.
func (e *Envelope) Len() (count int) {
	e.parser.Members(e.start, func(_ []byte, value int) int {
		count++
		return e.parser.Skip(value)
	})
	return count
}

// Find returns where the value of a member of the checked object at i starts, or a negative number.
func (p *Parser) Find(i int, key string) int {
	found := failed
	p.Members(i, func(name []byte, value int) int {
		if string(name) == key {
			found = value
		}
		return p.Skip(value)
	})
	return found
}
