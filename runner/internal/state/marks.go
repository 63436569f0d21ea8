package state

// mark is what a store knows of a key or an entry beside its contents.
type mark uint8

const (
	// dirty: it has changed since the journal last took it.
	dirty mark = 1 << iota
	// listed: it is the first of a stretch of ids that is in the list of those with dirty ones. That outlasts its removal.
	listed
	// journaled: the journal has a record of it, so its removal needs one too.
	journaled
	// pinned: the key is too large to move to the disk whole.
	pinned
	// recent: the key was used since eviction last looked at it.
	recent
)

// marks tracks the keys of a table, or the entries of a collection.
type marks struct {
	column[mark]
	changed []uint32
}

// stretchIDs is how many ids share a place in the list.
const stretchIDs = 64

// set adds marks, and lists the id's stretch where dirty is new among them.
func (m *marks) set(id uint32, added mark) {
	flags := m.reach(id)
	if added&^*flags&dirty != 0 {
		if first := id &^ (stretchIDs - 1); *m.at(first)&listed == 0 {
			*m.at(first) |= listed
			m.changed = append(m.changed, first)
		}
	}
	*flags |= added
}

// forget clears the marks of something that is removed, and returns them.
func (m *marks) forget(id uint32) mark {
	flags := m.get(id)
	if flags != 0 {
		*m.at(id) &= listed
	}
	return flags
}

// takeDirty returns the ids that are dirty, and makes them clean.
func (m *marks) takeDirty() []uint32 {
	count := 0
	for _, first := range m.changed {
		for _, flags := range m.stretch(first) {
			count += int(flags & dirty)
		}
	}
	ids, count := make([]uint32, count+1), 0
	for _, first := range m.changed {
		stretch := m.stretch(first)
		for i, flags := range stretch {
			ids[count], stretch[i] = first+uint32(i), flags&^(dirty|listed)
			count += int(flags & dirty)
		}
	}
	m.changed = m.changed[:0]
	return ids[:count]
}

func (m *marks) stretch(first uint32) *[stretchIDs]mark {
	return (*[stretchIDs]mark)(m.pages[first>>pageShift][first&(pageItems-1):])
}
