package kafka

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

// A sink keeps the offsets that it has written up to in a consumer group of its own, each with the number of its
// checkpoint. So the brokers can tell that a checkpoint folder is an old copy, and forget that with the topic.
const (
	reachedName    = "reached"
	reachedTimeout = 5 * time.Second
)

// checkReached refuses a checkpoint after which the sink has committed, and else takes back the later numbers.
func (s *sink) checkReached(ctx context.Context, restored [][]byte) error {
	if s.marks = s.prefix != "" && s.spec.Journal != nil; !s.marks {
		return nil
	}
	s.checkpoint = s.spec.Journal.Checkpoint
	if s.checkpoint == 0 && restored == nil {
		return nil
	}
	offsets, notes, err := s.admin.groupOffsetsAndNotes(ctx, s.prefix+reachedName, nil)
	if errors.Is(err, kerr.GroupAuthorizationFailed) || errors.Is(err, kerr.GroupIDNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	reached := s.checkpoint
	for _, note := range notes {
		number, _ := strconv.ParseInt(note, 10, 64)
		reached = max(reached, number)
	}
	if reached == s.checkpoint {
		return nil
	}
	if s.spec.ResumesInFolder(restored) {
		if err := s.spec.RefuseOldCheckpoint(fmt.Sprintf("it ends at checkpoint %d, and Kafka has the messages of checkpoint %d", s.checkpoint, reached)); err != nil {
			return err
		}
	}
	return s.admin.commitOffsets(ctx, s.prefix+reachedName, offsets, fmt.Sprint(s.checkpoint))
}

// markReached precedes the commit of a checkpoint's transactions. That does not depend on it, since writing to a
// topic needs no permission for a group.
func (s *sink) markReached(ctx context.Context, transactions []transaction) {
	if s.checkpoint++; !s.marks || len(transactions) == 0 {
		return
	}
	offsets := map[partition]int64{}
	for _, t := range transactions {
		for _, sp := range t.Spans {
			offsets[sp.partition] = max(offsets[sp.partition], sp.Last+1)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, reachedTimeout)
	defer cancel()
	err := retry(ctx, func() error {
		return s.admin.commitOffsets(ctx, s.prefix+reachedName, offsets, fmt.Sprint(s.checkpoint))
	})
	s.marks = !errors.Is(err, kerr.GroupAuthorizationFailed) && !errors.Is(err, kerr.TopicAuthorizationFailed)
}
