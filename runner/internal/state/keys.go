package state

import (
	"encoding/binary"
	"iter"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/fsqlc/fsqlc/catalog/vec"
)

// Key is a slot in a table of Keys. The zero Key is none.
type Key uint32

type keySlot struct {
	namespace int64
	// inline is a short key itself, padded with zeros, or the block of a longer one.
	inline [shortBytes]byte
	// size is one more than the key's length, and 0 in a free slot.
	size uint32
	// uses counts the values and the collections, timers too, that the key has.
	uses uint16
	// group is one more than the key group, or 0 until the journal has needed it.
	group byte
}

// Keys maps encoded key columns and a namespace to slots. The namespace tells apart several scopes
// of one key, such as its window slices, and is 0 where there is only one.
type Keys struct {
	store   *Store
	spec    Spec
	scratch bool
	number  byte

	index index
	slots column[keySlot]
	ids   ids
	long  arena
	// maybeEmpty lists the keys that have had no uses at some time since the store last settled.
	maybeEmpty []Key

	values      []keyValue
	collections []*collection
	expiry      expiry
	// watched says that a write has more to do than to change the bytes.
	watched bool
	tracker
	marks column[mark]
	// hand is the key that eviction looked at last.
	hand uint32

	// The batch in hand.
	encoded          EncodedRows
	hashes, likely   []uint32
	resolved, inHand []Key
	// expected has the hashes of keys to prefetch.
	expected []uint32
}

func newKeys(store *Store, spec Spec) *Keys {
	k := &Keys{store: store, spec: spec, index: newIndex(), expiry: newExpiry(spec.TTL), watched: spec.TTL > 0}
	k.slots.pool, k.long.pool, k.marks.pool, k.expiry.ages.pool = &store.heap, &store.heap, &store.heap, &store.heap
	return k
}

// KeyGroup returns the key group of encoded key columns.
func KeyGroup(encoded []byte) int { return int(xxhash.Sum64(encoded) % KeyGroups) }

// Owner returns the subtask that holds a key group.
func Owner(keyGroup, parallelism int) int { return keyGroup * parallelism / KeyGroups }

func keyHash(encoded []byte, namespace int64) uint32 { return hashIn(encoded, uint64(namespace)) }

// Resolve returns the key of each of batch.Rows, in that order, adding those that are new. The
// result is valid until the next Resolve.
func (k *Keys) Resolve(batch *vec.Batch, ordinals []int) []Key {
	return k.ResolveIn(batch.Columns, ordinals, batch.Rows, nil)
}

// ResolveIn is Resolve for any rows, with namespaces[i] as the namespace of rows[i]. Nil stands for zeros.
func (k *Keys) ResolveIn(columns []*vec.Vector, ordinals []int, rows []int32, namespaces []int64) []Key {
	k.encoded.EncodeColumns(columns, ordinals, rows)
	return k.resolveEncoded(len(rows), namespaces)
}

func (k *Keys) resolveEncoded(count int, namespaces []int64) []Key {
	if k.encoded.alike && namespaces == nil {
		key := k.Lookup(k.encoded.At(0), 0)
		k.resolved = sized(k.resolved, count)
		for i := range k.resolved {
			k.resolved[i] = key
		}
		return k.resolved
	}
	k.hashEncoded(count, namespaces)
	var namespace int64
	for _, i := range k.confirmLikely(namespaces) {
		if namespaces != nil {
			namespace = namespaces[i]
		}
		k.resolved[i] = k.lookup(k.encoded.At(int(i)), namespace, k.hashes[i])
	}
	k.prefetchStates(k.resolved)
	return k.resolved
}

// FindAll is Resolve that adds nothing: it gives 0 for a key that is not there.
func (k *Keys) FindAll(batch *vec.Batch, ordinals []int) []Key {
	k.encoded.EncodeColumns(batch.Columns, ordinals, batch.Rows)
	k.hashEncoded(len(batch.Rows), nil)
	for _, i := range k.confirmLikely(nil) {
		k.resolved[i] = k.find(k.encoded.At(int(i)), 0, k.hashes[i])
	}
	return k.resolved
}

func (k *Keys) hashEncoded(count int, namespaces []int64) {
	k.hashes, k.resolved = sized(k.hashes, count), sized(k.resolved, count)
	var namespace int64
	for i := range k.hashes {
		if namespaces != nil {
			namespace = namespaces[i]
		}
		k.hashes[i] = k.encoded.hash(i, uint64(namespace))
	}
	k.likely = k.index.likeliest(k.likely, k.hashes)
	k.prefetchKeys(k.likely)
}

// confirmLikely resolves the keys in hand whose likeliest slots are theirs, and returns the positions of the others.
// It takes no branch on a short key's slot.
func (k *Keys) confirmLikely(namespaces []int64) []uint32 {
	if k.ids.last == 0 || k.store.disk != nil {
		for i := range k.likely {
			k.likely[i] = uint32(i)
		}
		return k.likely
	}
	var namespace int64
	left, resolved := 0, k.resolved[:len(k.likely)]
	for i, id := range k.likely {
		if namespaces != nil {
			namespace = namespaces[i]
		}
		slot, key := k.slots.at(id), k.encoded.At(i)
		differs := uint64(slot.namespace^namespace) | uint64(slot.size^uint32(len(key)+1))
		if len(key) <= shortBytes {
			words := padded(key)
			differs |= (words.first ^ binary.LittleEndian.Uint64(slot.inline[:])) | (words.second ^ binary.LittleEndian.Uint64(slot.inline[8:]))
		} else if differs == 0 && string(k.bytesOf(slot)) != string(key) {
			differs = 1
		}
		resolved[i], k.likely[left] = Key(id), uint32(i)
		left += int((differs | -differs) >> 63)
	}
	return k.likely[:left]
}

// Lookup returns the key for columns that AppendColumns encoded, adding it if it is new. An operator
// with no key, which has one subtask, keeps its state under Lookup(nil, 0).
func (k *Keys) Lookup(encoded []byte, namespace int64) Key {
	return k.lookup(encoded, namespace, keyHash(encoded, namespace))
}

// Find is Lookup that adds nothing: it returns 0 for a key that is not there. A key that is there
// may still be empty.
func (k *Keys) Find(encoded []byte, namespace int64) Key {
	return k.find(encoded, namespace, keyHash(encoded, namespace))
}

// FindEach is Find in each of some namespaces. It appends the keys to dst.
func (k *Keys) FindEach(dst []Key, encoded []byte, namespaces []int64) []Key {
	for _, namespace := range namespaces {
		k.Expect(encoded, namespace)
	}
	k.likely = k.index.likeliest(k.likely, k.expected)
	k.prefetchKeys(k.likely)
	for i, id := range k.likely {
		key := Key(id)
		if key == 0 || k.store.disk != nil || k.Namespace(key) != namespaces[i] || string(k.Bytes(key)) != string(encoded) {
			key = k.find(encoded, namespaces[i], k.expected[i])
		}
		dst = append(dst, key)
	}
	k.expected = k.expected[:0]
	return dst
}

func (k *Keys) find(encoded []byte, namespace int64, hash uint32) Key {
	if k.store.disk != nil {
		return k.fetch(encoded, namespace, hash)
	}
	key, _ := k.probe(encoded, namespace, hash)
	return key
}

func (k *Keys) lookup(encoded []byte, namespace int64, hash uint32) (key Key) {
	position := hash
	if k.store.disk != nil {
		key = k.fetch(encoded, namespace, hash)
	} else {
		key, position = k.probe(encoded, namespace, hash)
	}
	if key != 0 {
		return key
	}
	return k.addAt(position, encoded, namespace, hash)
}

// probe returns a key, or else where the index has room for it.
func (k *Keys) probe(encoded []byte, namespace int64, hash uint32) (_ Key, position uint32) {
	id, next := k.index.candidate(hash, hash)
	for ; id != 0; id, next = k.index.candidate(hash, next) {
		if slot := k.slots.at(id); slot.namespace == namespace && string(k.bytesOf(slot)) == string(encoded) {
			break
		}
	}
	return Key(id), next - 1
}

func (k *Keys) add(encoded []byte, namespace int64, hash uint32) Key {
	return k.addAt(hash, encoded, namespace, hash)
}

func (k *Keys) addAt(position uint32, encoded []byte, namespace int64, hash uint32) Key {
	id := k.ids.take()
	// A composite literal would be built on the stack, and copying it from there waits for its stores.
	slot := k.slots.reach(id)
	slot.namespace, slot.size, slot.uses, slot.group = namespace, uint32(len(encoded))+1, 0, 0
	var words short
	if len(encoded) <= shortBytes {
		words = shortOf(encoded)
	} else {
		long := k.long.allocate(len(encoded))
		copy(k.long.bytes(long, len(encoded)), encoded)
		words.first = uint64(long)
	}
	binary.LittleEndian.PutUint64(slot.inline[:], words.first)
	binary.LittleEndian.PutUint64(slot.inline[8:], words.second)
	k.index.insertAt(position, hash, id)
	if !k.scratch {
		k.maybeEmpty = append(k.maybeEmpty, Key(id))
	}
	return Key(id)
}

func (k *Keys) bytesOf(slot *keySlot) []byte {
	length := int(slot.size) - 1
	if length <= shortBytes {
		return slot.inline[:length]
	}
	return k.long.bytes(block(binary.LittleEndian.Uint32(slot.inline[:])), length)
}

// Bytes returns a key's encoded columns, which DecodeRow reads.
func (k *Keys) Bytes(key Key) []byte { return k.bytesOf(k.slots.at(uint32(key))) }

// Namespace returns a key's namespace.
func (k *Keys) Namespace(key Key) int64 { return k.slots.at(uint32(key)).namespace }

// Len returns the number of keys of a scratch table. They are 1 to Len, so they can index a slice.
func (k *Keys) Len() int { return k.ids.inUse() }

// Entries returns the number of entries in all collections of a scratch table.
func (k *Keys) Entries() (count int) {
	for _, c := range k.collections {
		count += c.ids.inUse()
	}
	return count
}

// All yields every key. The loop may change and clear states, but must look up no key in this table, and
// keep no Key or Entry from one turn to the next.
func (k *Keys) All() iter.Seq[Key] {
	if k.store.disk != nil {
		return k.eachSpilled
	}
	return k.inMemory()
}

func (k *Keys) inMemory() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for id := uint32(1); id <= k.ids.last; id++ {
			if slot := k.slots.at(id); slot.size != 0 && (slot.uses > 0 || k.scratch) && !yield(Key(id)) {
				return
			}
		}
	}
}

// Clear removes every state of a key but its timers.
func (k *Keys) Clear(key Key) {
	for _, value := range k.values {
		value.Clear(key)
	}
	for _, c := range k.collections {
		if c.kind != kindTimers {
			c.Clear(key)
		}
	}
}

// Reset empties a scratch table and its states, and keeps their memory.
func (k *Keys) Reset() {
	for _, value := range k.values {
		value.reset()
	}
	for _, c := range k.collections {
		c.reset()
	}
	k.index.reset()
	k.long.reset()
	k.ids.reset()
}

// Touch counts as a write to the key, which restarts its TTL.
func (k *Keys) Touch(key Key) {
	if k.watched {
		k.noteWrite(key)
	}
}

func (k *Keys) noteWrite(key Key) {
	k.expiry.wrote(uint32(key), k.store.now)
	if !k.dirty.has(uint32(key)) && k.store.journal != nil {
		k.dirty.add(uint32(key))
	}
	if k.store.disk != nil {
		*k.marks.reach(uint32(key)) |= recent
	}
}

func (k *Keys) retain(key Key) { k.slots.at(uint32(key)).uses++ }

func (k *Keys) release(key Key) {
	slot := k.slots.at(uint32(key))
	if slot.uses--; slot.uses == 0 && !k.scratch {
		k.maybeEmpty = append(k.maybeEmpty, key)
	}
}

func (k *Keys) freeEmpty() {
	for _, key := range k.maybeEmpty {
		if slot := k.slots.at(uint32(key)); slot.uses == 0 && slot.size != 0 {
			k.free(key, slot)
		}
	}
	k.maybeEmpty = k.maybeEmpty[:0]
}

func (k *Keys) free(key Key, slot *keySlot) {
	if k.forget(uint32(key)) {
		k.store.pendingChanges().remove(append(k.addressOf(key), headState))
	}
	if k.marks.covers(uint32(key)) {
		*k.marks.at(uint32(key)) = 0
	}
	encoded := k.bytesOf(slot)
	k.index.remove(keyHash(encoded, slot.namespace), uint32(key))
	if len(encoded) > shortBytes {
		k.long.release(block(binary.LittleEndian.Uint32(slot.inline[:])), len(encoded))
	}
	slot.size = 0
	k.expiry.forget(uint32(key))
	k.ids.release(uint32(key))
}

// waitsForWatermark reports whether a key has an event-time timer, and so rows that its TTL must not take.
func (k *Keys) waitsForWatermark(key Key) bool {
	for _, t := range k.store.timers {
		if t.set.keys == k && t.domain == EventTime && t.Len(key) > 0 {
			return true
		}
	}
	return false
}

func (k *Keys) expire(now int64) {
	for id := k.expiry.pop(now); id != 0; id = k.expiry.pop(now) {
		if !k.waitsForWatermark(Key(id)) {
			k.Clear(Key(id))
			k.expiry.forget(id)
		}
	}
	for _, c := range k.collections {
		for id := c.expiry.pop(now); id != 0; id = c.expiry.pop(now) {
			c.remove(Entry(id))
		}
	}
}

// Size returns about how many bytes the keys and their states take.
func (k *Keys) Size() int64 {
	const indexBytes = 16
	keys := int64(k.ids.inUse())
	bytes := k.long.used + keys*(int64(unsafe.Sizeof(keySlot{}))+indexBytes)
	if k.expiry.ttl > 0 {
		bytes += keys * expiryBytes
	}
	for _, value := range k.values {
		bytes += value.size(keys)
	}
	for _, c := range k.collections {
		bytes += c.size(keys)
	}
	return bytes
}
