package state

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/types"
)

// Schema describes the states that are declared, one a line. CanRestore compares two.
func (s *Store) Schema() []string {
	var lines []string
	describe := func(kind, table string, spec Spec) {
		lines = append(lines, fmt.Sprintf("%s %s%s words=%d (%s)", kind, table, spec.Name, spec.Words, encodings(spec.Types)))
	}
	for _, keys := range s.tables {
		describe("keys", "", keys.spec)
		for _, value := range keys.values {
			kind, spec := value.describe()
			describe(kind, keys.spec.Name+".", spec)
		}
		for _, c := range keys.collections {
			describe([...]string{"list", "map", "sorted", "timers", kindHeap: "sorted", kindUnsorted: "sorted"}[c.kind], keys.spec.Name+".", c.spec)
		}
	}
	return append(lines, s.revisions...)
}

const revisionPrefix = "revision: "

// Revise says that the states are used in a way that earlier releases would misread, and so must refuse. What those
// wrote can still be read.
func (k *Keys) Revise(how string) {
	if line := revisionPrefix + how; !slices.Contains(k.store.revisions, line) {
		k.store.revisions = append(k.store.revisions, line)
	}
}

// CanRestore reports whether a store with some schema reads the records of one with the saved schema. Only revisions may be new.
func CanRestore(schema, saved []string) bool {
	return slices.Equal(saved, slices.DeleteFunc(slices.Clone(schema), func(line string) bool {
		return strings.HasPrefix(line, revisionPrefix) && !slices.Contains(saved, line)
	}))
}

// encodings spells types by what decides the meaning of their bytes, and so with no names, lengths or nullability.
func encodings(list []types.Type) string {
	names := make([]string, len(list))
	for i, t := range list {
		switch {
		case t.IsText():
			names[i] = "STRING"
		case t.IsBinary():
			names[i] = "BYTES"
		case len(t.Fields) > 0:
			names[i] = fmt.Sprintf("%s<%s>", t.Kind, encodings(types.Schema(t.Fields).Types()))
		default:
			names[i] = t.Materialized().AsNullable().String()
		}
	}
	return strings.Join(names, ", ")
}

// Restore adds one record of a checkpoint. Records come in the order of their keys, and now is the processing time.
func (s *Store) Restore(recordKey, value []byte, now int64) error {
	table, encoded, namespace, rest := decodeAddress(recordKey)
	keys := s.tables[table]
	if address := recordKey[:len(recordKey)-len(rest)]; string(address) != string(s.restoring.address) {
		if err := s.Settle(); err != nil {
			return err
		}
		// No key is restored twice, so the disk need not be asked for it.
		s.restoring.address = append(s.restoring.address[:0], address...)
		s.restoring.key = keys.add(encoded, namespace, keyHash(encoded, namespace))
	}
	s.now = now
	keys.load(s.restoring.key, rest, value)
	return nil
}

// EndRestore follows the last record.
func (s *Store) EndRestore() error { return s.Settle() }

// load adds a record to a key, without counting that as a change. name is the record's key after the address.
func (k *Keys) load(key Key, name, value []byte) {
	written, value := DecodeInt(value)
	if written == 0 {
		// It was written when there was no TTL.
		written = k.store.now
	}
	if name[0] != headState {
		k.collections[name[0]-1].load(key, decodeSequence(name[1:]), written, value)
		if k.expiry.ttl > 0 && !k.expiry.ages.get(uint32(key)).live {
			k.expiry.wrote(uint32(key), k.store.now)
		}
		return
	}
	watched := k.watched
	k.watched = false
	for _, state := range k.values {
		var raw []byte
		if raw, value = decodeOptional(value); raw != nil {
			state.load(key, raw)
		}
	}
	k.watched = watched
	k.expiry.wrote(uint32(key), written)
	if k.store.journal != nil {
		k.journaled.add(uint32(key))
	}
}

func (c *collection) load(key Key, sequence uint64, written int64, value []byte) {
	keyLength, contents := DecodeInt(value)
	keyEnd := c.wordBytes + int(keyLength)
	watched, highest := c.watched, max(c.sequence, sequence)
	c.watched, c.sequence = false, sequence-1
	var e Entry
	if c.lookup == nil {
		e = c.insert(key, c.Last(key), nil, contents[keyEnd:])
	} else {
		e = c.lookup.relink(key, contents[c.wordBytes:keyEnd], contents[keyEnd:])
	}
	c.watched, c.sequence = watched, highest
	copy(c.contents(c.slot(e)), contents[:c.wordBytes])
	c.expiry.wrote(uint32(e), written)
	if c.keys.store.journal != nil {
		c.journaled.add(uint32(e))
	}
}
