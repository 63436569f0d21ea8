package spill

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
)

// place names a record. No two ever have the same serial number.
type place struct {
	serial         uint64
	offset, length uint32
}

// log holds records in the order in which they came, in segments that go when none of their records is left.
type log struct {
	*Config
	// segments are in the order of their serial numbers. Only the last may grow.
	segments   []*segment
	nextSerial uint64
	liveBytes  int64

	// window is a copy of a part of one segment, and lastAt the offset that was asked for last.
	window           []byte
	windowOf         *segment
	windowAt, lastAt int64
}

type segment struct {
	tape
	firstSerial uint64
	count       int
	// live has a bit for each record that is left.
	live      []uint64
	liveBytes int64
}

const (
	// A record starts with its length.
	lengthBytes = 4
	// largestSegment and largestRecord keep an offset within 32 bits.
	largestSegment = 1 << 30
	largestRecord  = 1 << 31
)

func (s *segment) holds(serial uint64) bool {
	n := serial - s.firstSerial
	return n < uint64(s.count) && s.live[n/64]>>(n%64)&1 != 0
}

// segmentBytes grows with the log, so that the number of open files hardly does.
func (l *log) segmentBytes() int64 { return min(max(l.Memory/4, l.liveBytes/8), largestSegment) }

// append takes a record whose first bytes are left for its length.
func (l *log) append(record []byte) place {
	var last *segment
	if len(l.segments) > 0 {
		last = l.segments[len(l.segments)-1]
	}
	if last == nil || last.size() > l.segmentBytes() || last.firstSerial+uint64(last.count) != l.nextSerial {
		if last != nil {
			last.seal()
		}
		last = &segment{tape: tape{Config: l.Config}, firstSerial: l.nextSerial}
		l.segments = append(l.segments, last)
	}
	at := place{l.nextSerial, uint32(last.size()), uint32(len(record))}
	binary.LittleEndian.PutUint32(record, at.length)
	last.append(record)
	if last.count%64 == 0 {
		last.live = append(last.live, 0)
	}
	last.live[last.count/64] |= 1 << (last.count % 64)
	last.count++
	l.nextSerial++
	last.liveBytes += int64(at.length)
	l.liveBytes += int64(at.length)
	return at
}

// holder returns the segment of a record, or nil where that was removed.
func (l *log) holder(serial uint64) *segment {
	low, high := 0, len(l.segments)
	for low < high {
		if middle := (low + high) / 2; l.segments[middle].firstSerial <= serial {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low == 0 || !l.segments[low-1].holds(serial) {
		return nil
	}
	return l.segments[low-1]
}

// read returns a record, which is valid until the next read.
func (l *log) read(at place) []byte {
	return l.bytesAt(l.holder(at.serial), int64(at.offset), int64(at.length))
}

// bytesAt reads what lies around the bytes too, where they are near the last ones: keys often come back much as they left.
func (l *log) bytesAt(s *segment, offset, length int64) []byte {
	if s != l.windowOf || offset < l.windowAt || offset+length > l.windowAt+int64(len(l.window)) {
		start, end := offset, offset+length
		if around := int64(l.bufferBytes() / 4); s == l.windowOf && max(offset-l.lastAt, l.lastAt-offset) < around/8 {
			if offset < l.lastAt {
				start = max(start-around, 0)
			} else {
				end = min(end+around, s.size())
			}
		}
		l.window, l.windowOf, l.windowAt = slices.Grow(l.window[:0], int(end-start))[:end-start], s, start
		s.readAt(l.window, start)
	}
	l.lastAt = offset
	return l.window[offset-l.windowAt:][:length]
}

func (l *log) remove(at place) {
	s := l.holder(at.serial)
	n := at.serial - s.firstSerial
	s.live[n/64] &^= 1 << (n % 64)
	l.liveBytes -= int64(at.length)
	if s.liveBytes -= int64(at.length); s.liveBytes == 0 {
		s.close()
		l.segments = slices.DeleteFunc(l.segments, func(other *segment) bool { return other == s })
	}
}

// places yields those of the records that are left in a segment, and came before a serial number.
func (l *log) places(s *segment, before uint64) iter.Seq[place] {
	return func(yield func(place) bool) {
		for at := (place{serial: s.firstSerial}); at.serial < min(before, s.firstSerial+uint64(s.count)) && s.liveBytes > 0; at.serial++ {
			at.offset += at.length
			at.length = binary.LittleEndian.Uint32(l.bytesAt(s, int64(at.offset), lengthBytes))
			if s.holds(at.serial) && !yield(at) {
				return
			}
		}
	}
}

// wasteful returns the emptiest full segment while more than half of the log is removed records, and else nil.
func (l *log) wasteful() *segment {
	full := l.segments[:max(len(l.segments)-1, 0)]
	var waste int64
	for _, s := range full {
		waste += s.size() - s.liveBytes
	}
	if waste <= l.liveBytes+l.Memory {
		return nil
	}
	share := func(s *segment) float64 { return float64(s.liveBytes) / float64(s.size()) }
	return slices.MinFunc(full, func(a, b *segment) int { return cmp.Compare(share(a), share(b)) })
}
