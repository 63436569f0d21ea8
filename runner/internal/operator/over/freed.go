package over

import (
	"math"

	"github.com/cespare/xxhash/v2"
)

// freedRanges tells whether a late row's RANGE may reach back to rows of a partition that has been freed. Partitions
// share its slots, so it stays small and errs only towards yes. It is in no checkpoint.
type freedRanges struct {
	// before is the watermark at which the run began. Nothing is known of what was freed until then.
	before int64
	// reached has, for each slot, the time up to which a row's frame would hold a freed row.
	reached []int64
}

const freedSlots = 1 << 14

func (f *freedRanges) note(partition []byte, reached int64) {
	if f.reached == nil {
		f.reached = make([]int64, freedSlots)
		for i := range f.reached {
			f.reached[i] = math.MinInt64
		}
	}
	slot := f.slot(partition)
	*slot = max(*slot, reached)
}

// slot takes the hash's high bits, since the low ones choose the subtask.
func (f *freedRanges) slot(partition []byte) *int64 {
	return &f.reached[xxhash.Sum64(partition)>>32%freedSlots]
}

func (f *freedRanges) mayReach(partition []byte, time int64) bool {
	return time < f.before || f.reached != nil && time <= *f.slot(partition)
}
