package state

import "unsafe"

const (
	lineBytes = 64
	// mostTouched is how many bytes of one thing are worth loading ahead.
	mostTouched = 8 * lineBytes
)

// lines gathers addresses, and then touches them in a loop so short that the processor has many cache misses under way at once.
type lines struct{ addresses []*byte }

func (l *lines) add(address unsafe.Pointer) { l.addresses = append(l.addresses, (*byte)(address)) }

// addAll adds the first lines of some bytes, which are at least one.
func (l *lines) addAll(start unsafe.Pointer, size int) {
	size = min(size, mostTouched)
	for at := 0; at < size-1; at += lineBytes {
		l.add(unsafe.Add(start, at))
	}
	l.add(unsafe.Add(start, size-1))
}

func (l *lines) addBytes(bytes []byte) {
	if len(bytes) > 0 {
		l.addAll(unsafe.Pointer(&bytes[0]), len(bytes))
	}
}

func (l *lines) read() {
	touchAddresses(l.addresses)
	l.addresses = l.addresses[:0]
}

// touch starts to load the items that some ids have.
func (c *column[T]) touch(ids []uint32) {
	var item T
	touchItems(unsafe.Slice((*unsafe.Pointer)(unsafe.Pointer(unsafe.SliceData(c.pages))), len(c.pages)), int(unsafe.Sizeof(item)), ids)
}
