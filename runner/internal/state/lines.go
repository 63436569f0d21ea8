package state

import "unsafe"

const lineBytes = 64

// lines gathers addresses, and then reads them in a loop so short that the processor has many cache misses under way at once.
type lines struct {
	addresses []*byte
	// sum is kept only so that the compiler does not drop the loads.
	sum byte
}

func (l *lines) add(address unsafe.Pointer) { l.addresses = append(l.addresses, (*byte)(address)) }

// addAll adds the first lines of some bytes, which are at least one.
func (l *lines) addAll(start unsafe.Pointer, size int) {
	const mostLines = 8
	size = min(size, mostLines*lineBytes)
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
	var sum byte
	rest := l.addresses
	for ; len(rest) >= 4; rest = rest[4:] {
		sum += *rest[0] + *rest[1] + *rest[2] + *rest[3]
	}
	for _, address := range rest {
		sum += *address
	}
	l.addresses, l.sum = l.addresses[:0], sum
}

// addItems adds those of a column that some ids have.
func addItems[T any, ID ~uint32](l *lines, c *column[T], ids []ID) {
	for _, id := range ids {
		if c.covers(uint32(id)) {
			l.add(unsafe.Pointer(c.at(uint32(id))))
		}
	}
}
