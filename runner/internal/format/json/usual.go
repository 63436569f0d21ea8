package json

import (
	"math/bits"
	"unsafe"

	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/format/stops"
)

// load reads eight bytes without a bounds check. No position passes the line break after its record,
// and format.Padding bytes follow that.
func load(base unsafe.Pointer, i int) uint64 { return stops.Load(base, i) }

// byteAt is load for one byte of the buffer.
func (p *Parser) byteAt(i int) byte {
	return *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(p.data)), i))
}

// readUsual is the decoder's inner loop. It reads members for as long as each follows
// the last in a way that was learned, and holds a plain string, an integer, or a timestamp in the minute of the one
// before. It calls nothing, which keeps its state in registers.
//
// It starts and stops either at a member's value or, if atValue is false, after it. The member is nil
// at the end of the object.
func (p *Parser) readUsual(at *member, i, row int, visit uint64, atValue bool) (_ *member, _ int, stoppedAtValue bool) {
	data := unsafe.Pointer(unsafe.SliceData(p.data))
	if atValue {
		goto value
	}
transition:
	{
		t := &at.follower
		for tried := false; (load(data, i)&t.mask[0]^t.head[0])|(load(data, i+8)&t.mask[1]^t.head[1]) != 0 ||
			t.size > 16 && (load(data, i+16)&t.mask[2]^t.head[2])|(load(data, i+24)&t.mask[3]^t.head[3]) != 0; tried = true {
			if t = at.others[p.transitionSlot(i)]; t == nil || tried || at.detours >= detoursToLearn {
				return at, i, false
			}
			at.detours++
		}
		if at, i = t.to, i+t.size; at == nil {
			return nil, i, false
		}
	}
value:
	at.lastVisit, at.start = visit, i
	switch word := load(data, i); {
	case byte(word) != '"':
		if at.method > readInteger {
			break
		}
		start := i
		if byte(word) == '-' {
			start++
			word = load(data, start)
		}
		word ^= stops.LowBits * '0'
		size := countDigits(word)
		if size == 0 || byte(word) == 0 && size > 1 {
			break
		}
		number := digitsValue(word << ((64 - 8*size) & 63))
		if size == 8 {
			word = load(data, start+8) ^ stops.LowBits*'0'
			more := countDigits(word)
			number, size = number*powersOfTen[more&7]+digitsValue(word<<(64-8*uint(more))), 8+more
		}
		if next := byte(load(data, start+size)); next == '.' || next|0x20 == 'e' || size == 16 || number > at.limit {
			break
		}
		if start != i {
			number = -number
		}
		if i = start + size; at.method == readInteger {
			at.vector.Ints[row] = number
			at.vector.ClearNull(row)
		}
		goto transition
	case at.method == readMillis:
		minute, same := at.minute.Start(load(data, i+1), load(data, i+9))
		// A digit stays below 0x80 in this sum, and any other character only if it is the pattern's.
		const pattern, limits = 0x22_30_30_30_2e_30_30_3a, 0x7f_76_76_76_7f_76_7a_7f // :00.000"
		if word = load(data, i+17) ^ pattern; !same || (word+limits|word)&stops.HighBits != 0 {
			break
		}
		at.vector.Ints[row] = minute + digitsValue(word&0x00ffffff00000000<<8|word&0xffff00<<16)
		at.vector.ClearNull(row)
		i += len(`"2024-03-01 10:00:00.000"`)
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
	return at, i, true
}

// transitionSlot hashes eight bytes at i, or those up to a colon or a closing brace.
func (p *Parser) transitionSlot(i int) uint8 {
	word := load(unsafe.Pointer(unsafe.SliceData(p.data)), i)
	ends := (((word ^ stops.LowBits*':') - stops.LowBits) | ((word ^ stops.LowBits*'}') - stops.LowBits)) & stops.HighBits
	return uint8(word & (ends ^ (ends - 1)) * 0x9e3779b97f4a7c15 >> 56)
}

var powersOfTen = [8]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7}

// countDigits returns how many of a word's first bytes are 9 at most.
func countDigits(word uint64) int {
	return bits.TrailingZeros64((word+stops.LowBits*(0x80-10)|word)&stops.HighBits) >> 3
}

// digitsValue joins eight digits, the first in the lowest byte, into pairs, fours and then all eight.
func digitsValue(word uint64) int64 {
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32)
}
