package state

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A record of a checkpoint is the length of its key, that of its value plus one or else 0 for a removal, the key and the value.
//
// The key is the address of a Key, the state's number and, for an entry, its sequence number. The address is the key group,
// the table's number, the encoded columns with their length, and the namespace. So the records of a Key sort together, and
// those of a collection in the order in which they were added.

// headState is the state number of the record that holds a key's age, Records and Values.
const headState = 0

// AppendRecord takes a nil value for a removal.
func AppendRecord(dst, key, value []byte) []byte {
	if value == nil {
		return append(appendLengths(dst, len(key), -1), key...)
	}
	return append(append(appendLengths(dst, len(key), len(value)), key...), value...)
}

func appendLengths(dst []byte, key, value int) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, uint64(key)), uint64(value+1))
}

// DecodeRecord reads what AppendRecord wrote, and returns the bytes left over.
func DecodeRecord(src []byte) (key, value, rest []byte) {
	keyLength, width := binary.Uvarint(src)
	valueLength, src := decodeLength(src[width:])
	if key, src = src[:keyLength], src[keyLength:]; valueLength < 0 {
		return key, nil, src
	}
	return key, src[:valueLength], src[valueLength:]
}

func (k *Keys) appendAddress(dst, encoded []byte, namespace int64) []byte {
	return k.appendAddressIn(dst, byte(KeyGroup(encoded)), encoded, namespace)
}

func (k *Keys) appendAddressIn(dst []byte, group byte, encoded []byte, namespace int64) []byte {
	return AppendInt(appendBytes(append(dst, group, k.number), encoded), namespace)
}

func decodeAddress(src []byte) (table byte, encoded []byte, namespace int64, rest []byte) {
	encoded, rest = decodeOptional(src[2:])
	namespace, rest = DecodeInt(rest)
	return src[1], encoded, namespace, rest
}

func (k *Keys) appendHead(dst []byte, key Key) []byte {
	dst = AppendInt(dst, k.expiry.ages.get(uint32(key)).written)
	for _, value := range k.values {
		dst = appendOptional(dst, value.raw(key))
	}
	return dst
}

// appendEntryName writes what follows the address in the key of an entry's record. The bytes of a sequence number sort as it does.
func (c *collection) appendEntryName(dst []byte, slot *entrySlot) []byte {
	const most = 10
	size := (bits.Len64(slot.sequence) + 7) >> 3
	name := slices.Grow(dst, most)[:len(dst)+most]
	name[len(dst)], name[len(dst)+1] = c.number, byte(size)
	binary.BigEndian.PutUint64(name[len(dst)+2:], slot.sequence<<((64-8*size)&63))
	return name[:len(dst)+2+size]
}

func decodeSequence(src []byte) uint64 {
	var sequence uint64
	for _, b := range src[1 : 1+src[0]] {
		sequence = sequence<<8 | uint64(b)
	}
	return sequence
}

// appendEntryFront writes what comes before an entry's contents in the value of its record.
func (c *collection) appendEntryFront(dst []byte, e Entry, slot *entrySlot) []byte {
	return AppendInt(AppendInt(dst, c.Written(e)), int64(slot.keyLength))
}

// appendOptional writes bytes that may be nil, with their length.
func appendOptional(dst, value []byte) []byte {
	if value == nil {
		return append(dst, nullTag)
	}
	return appendBytes(dst, value)
}

func decodeOptional(src []byte) (value, rest []byte) {
	length, src := decodeLength(src)
	if length < 0 {
		return nil, src
	}
	return src[:length], src[length:]
}
