package kafka

import (
	"context"
	"sync"
	"time"
)

// groupCommitter gathers offsets for the consumer group, so that a slow coordinator holds up neither
// checkpoints nor readers.
type groupCommitter struct {
	// interval is the time between automatic commits. Where it is 0, only due starts one.
	interval time.Duration
	due      chan struct{}

	mutex   sync.Mutex
	pending map[partition]int64
}

func (c *groupCommitter) note(positions ...position) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.pending == nil {
		c.pending = map[partition]int64{}
	}
	for _, p := range positions {
		c.pending[p.partition] = p.Next
	}
}

func (c *groupCommitter) take() (offsets map[partition]int64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	offsets, c.pending = c.pending, nil
	return offsets
}

// commitOffsets runs until ctx ends, and then commits once more.
func (s *source) commitOffsets(ctx context.Context) {
	for ticks, last := time.Tick(s.committer.interval), false; !last; {
		select {
		case <-ticks:
		case <-s.committer.due:
		case <-ctx.Done():
			last = true
		}
		offsets := s.committer.take()
		if len(offsets) == 0 {
			continue
		}
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		if err := retry(limited, func() error { return s.admin.commitOffsets(limited, s.group, offsets, "") }); err != nil {
			s.warnOnce("committing the offsets of the group '"+s.group+"'", err)
		}
		cancel()
	}
}
