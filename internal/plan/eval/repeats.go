package eval

import (
	"bytes"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// repeats runs a costly kernel of one string once for each value in a batch. Columns such as a user agent hold few.
type repeats struct {
	kernel function.Kernel
	// varying is the argument that is no constant.
	varying int
	// worthwhile is the time for a row above which finding repeats costs less than computing them.
	worthwhile time.Duration
	// resting counts the batches to go before it looks for repeats again.
	resting int
	// seen holds, by hash, one more than the last row that was new.
	seen                  []int32
	fresh, again, earlier []int32
}

// sparingRepeats returns the kernel itself unless just one argument varies, which is a string.
func sparingRepeats(kernel function.Kernel, args []node, described []function.Argument) function.Kernel {
	varying := -1
	for i, arg := range args {
		if _, isConstant := arg.(*constant); isConstant {
			continue
		} else if varying >= 0 || vec.LayoutOf(described[i].Type) != vec.LayoutBytes {
			return kernel
		}
		varying = i
	}
	if varying < 0 {
		return kernel
	}
	return (&repeats{kernel: kernel, varying: varying, worthwhile: 40 * time.Nanosecond}).run
}

func (r *repeats) run(out *vec.Vector, args []*vec.Vector, rows []int32) error {
	const fewRows, rest = 64, 64
	if len(rows) < fewRows || args[r.varying].HasNullIn(rows) {
		return r.kernel(out, args, rows)
	} else if r.resting > 0 {
		r.resting--
		return r.kernel(out, args, rows)
	}
	r.sift(args[r.varying], rows)
	began := time.Now()
	if err := r.kernel(out, args, r.fresh); err != nil {
		return err
	}
	if saved := time.Since(began) / time.Duration(len(r.fresh)) * time.Duration(len(r.again)); saved < r.worthwhile*time.Duration(len(rows)) {
		r.resting = rest
	}
	for i, row := range r.again {
		repeat(out, int(row), int(r.earlier[i]))
	}
	return nil
}

// sift sorts the rows into those with a new value, and those that have one again.
func (r *repeats) sift(texts *vec.Vector, rows []int32) {
	const slots = 1024
	r.seen = sized(r.seen, slots)
	clear(r.seen)
	r.fresh, r.again, r.earlier = r.fresh[:0], r.again[:0], r.earlier[:0]
	for _, row := range rows {
		text := texts.Bytes(int(row))
		if seen := &r.seen[xxhash.Sum64(text)%slots]; *seen > 0 && bytes.Equal(texts.Bytes(int(*seen-1)), text) {
			r.again, r.earlier = append(r.again, row), append(r.earlier, *seen-1)
		} else {
			r.fresh, *seen = append(r.fresh, row), row+1
		}
	}
}
