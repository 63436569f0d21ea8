package json

import (
	"unsafe"

	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/format/scalar"
	"github.com/fsqlc/fsqlc/runner/internal/format/stops"
)

// load reads eight bytes without a bounds check. No position passes the line break after its record,
// and format.Padding bytes follow that.
func load(base unsafe.Pointer, i int) uint64 { return stops.Load(base, i) }

// byteAt is load for one byte of the buffer.
func (p *Parser) byteAt(i int) byte {
	return *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(p.data)), i))
}

// stop says where readUsual starts or has ended.
type stop uint8

const (
	afterValue stop = iota
	atValue
	// atEnd is after the object that the member is in.
	atEnd
)

const (
	millisSize = len(`"2024-03-01 10:00:00.000"`)
	// secondsPattern is :00.000". With secondsLimits added, a digit stays below 0x80, and any other character only if it is the pattern's.
	secondsPattern, secondsLimits = 0x22_30_30_30_2e_30_30_3a, 0x7f_76_76_76_7f_76_7a_7f
)

// readPortable is readUsual, the decoder's inner loop, for any processor. It reads members for as long as each follows
// the last in a way that was learned, and holds a plain string, an integer, a timestamp in the minute of the one
// before, or such an object. It calls nothing, which keeps its state in registers.
func (p *Parser) readPortable(root *object, at *member, i, row int, visit uint64, from stop) (*member, int, stop) {
	data := unsafe.Pointer(unsafe.SliceData(p.data))
	if from == atValue {
		goto value
	}
transition:
	{
		t := &at.follower
		for tried := uint8(0); (load(data, i)&t.mask[0]^t.head[0])|(load(data, i+8)&t.mask[1]^t.head[1]) != 0 ||
			t.size > 16 && (load(data, i+16)&t.mask[2]^t.head[2])|(load(data, i+24)&t.mask[3]^t.head[3]) != 0; tried++ {
			if t = at.others[p.transitionSlot(i)^tried]; t == nil || tried > 1 || at.detours >= detoursToLearn-1 {
				return at, i, afterValue
			}
			at.detours++
		}
		if i += t.size; t.to == nil {
			if at.in == root || at.in.checked {
				return at, i, atEnd
			}
			at = at.in.owner
			goto transition
		}
		at = t.to
	}
value:
	at.lastVisit, at.start = visit, i
	switch word := load(data, i); {
	case byte(word) == '{':
		if at.object == nil || at.method == readRow && !at.vector.IsNull(row) {
			break
		} else if at.method == readRow {
			at.vector.ClearNull(row)
		}
		at = &at.object.start
		goto transition
	case byte(word) != '"':
		if at.method > readExact {
			break
		}
		start := i
		if byte(word) == '-' {
			start++
			word = load(data, start)
		}
		word ^= stops.LowBits * '0'
		size := stops.CountDigits(word)
		if size == 0 || byte(word) == 0 && size > 1 {
			break
		}
		number := stops.DigitsValue(word << ((64 - 8*size) & 63))
		if size == 8 {
			word = load(data, start+8) ^ stops.LowBits*'0'
			more := stops.CountDigits(word)
			number, size = number*scalar.PowersOfTen[more&7]+stops.DigitsValue(word<<(64-8*uint(more))), 8+more
		}
		if next := byte(load(data, start+size)); next == '.' || next|0x20 == 'e' || size == 16 || number > at.limit {
			break
		}
		if start != i {
			number = -number
		}
		if i = start + size; at.method == readExact {
			at.vector.Ints[row] = number * scalar.PowersOfTen[at.scale]
			at.vector.ClearNull(row)
		}
		goto transition
	case at.method == readMillis:
		minute, same := at.minute.Start(load(data, i+1), load(data, i+9))
		if word = load(data, i+17) ^ secondsPattern; !same || (word+secondsLimits|word)&stops.HighBits != 0 {
			break
		}
		at.vector.Ints[row] = minute + stops.DigitsValue(word&0x00ffffff00000000<<8|word&0xffff00<<16)
		at.vector.ClearNull(row)
		i += millisSize
		goto transition
	case at.method == readString, at.method == skipValue:
		end := p.stops.Next(i + 1)
		if byte(load(data, end)) != '"' {
			break
		}
		if at.method == readString {
			format.SetSpan(at.vector, row, i+1, end)
		}
		i = end + 1
		goto transition
	}
	return at, i, atValue
}

// transitionSlot hashes sixteen bytes at i, or those up to a colon or a closing bracket.
func (p *Parser) transitionSlot(i int) uint8 {
	const colons, toBrace, braces = stops.LowBits * ':', stops.LowBits * ('}' - ']'), stops.LowBits * '}'
	data := unsafe.Pointer(unsafe.SliceData(p.data))
	first, second := load(data, i), load(data, i+8)
	firstEnds, secondEnds := zeroBytes(first^colons)|zeroBytes(first|toBrace^braces), zeroBytes(second^colons)
	if firstEnds != 0 {
		second = 0
	}
	return keyEnds{first & (firstEnds ^ (firstEnds - 1)), second & (secondEnds ^ (secondEnds - 1))}.slot()
}

// zeroBytes sets the high bit of a word's first byte that is zero, and none before it.
func zeroBytes(word uint64) uint64 { return (word - stops.LowBits) &^ word & stops.HighBits }
