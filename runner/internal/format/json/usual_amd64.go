//go:build !purego

package json

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/format/scalar"
	"github.com/fsqlc/fsqlc/runner/internal/format/stops"
)

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// What the assembly needs of other packages, which go_asm.h does not list by itself.
//
//nolint:unused // The assembly reads them.
const (
	lowBits      = stops.LowBits
	batchRows    = vec.BatchRows
	stopsReach   = stops.Reach
	vectorInts   = unsafe.Offsetof(vec.Vector{}.Ints)
	vectorSpans  = unsafe.Offsetof(vec.Vector{}.Spans)
	minuteText   = unsafe.Offsetof(scalar.Minute{}.Text)
	minuteMillis = unsafe.Offsetof(scalar.Minute{}.Millis)
	minuteKnown  = unsafe.Offsetof(scalar.Minute{}.Known)
)

// powersOfTen has a name that the assembly can use.
var powersOfTen = scalar.PowersOfTen //nolint:unused // The assembly reads it.

func (p *Parser) readUsual(root *object, at *member, i, row int, visit uint64, from stop) (*member, int, stop) {
	if p.vectorized {
		return readAVX2(p, root, at, i, row, visit, from)
	}
	return p.readPortable(root, at, i, row, visit, from)
}

// readAVX2 is readPortable that also takes fractions, null, any skipped value without an exponent or a Unicode escape,
// and further lines up to p.linesEnd.
//
//go:noescape
func readAVX2(p *Parser, root *object, at *member, i, row int, visit uint64, from stop) (to *member, end int, stopped stop)
