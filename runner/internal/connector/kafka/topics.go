package kafka

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/fsqlc/fsqlc/runner/connector"
)

// A topic counts as deleted after maxAbsences looks in a row, since a broker that starts may not know it yet.
const topicInterval, maxAbsences = 2 * time.Second, 5

// watchTopics fails the readers once a topic is not the one that they began on. The client would wait for that in
// silence. The restart then decides, as any resume does.
func (s *source) watchTopics(ctx context.Context) {
	absences := map[string]int{}
	for sleep(ctx, topicInterval) == nil {
		if err := s.checkTopics(ctx, absences); err != nil {
			s.replaced.Store(new(connector.Passing(err)))
			for _, r := range s.readers {
				signal(r.wake)
			}
			return
		}
	}
}

func (s *source) checkTopics(ctx context.Context, absences map[string]int) error {
	request := kmsg.NewPtrMetadataRequest()
	for name := range s.topicIDs.Range {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: new(name.(string))})
	}
	if len(request.Topics) == 0 {
		return nil
	}
	var topics []kmsg.MetadataResponseTopic
	// The readers report a broker that is down.
	if response, err := request.RequestWith(ctx, s.admin); err == nil {
		topics = response.Topics
	}
	for _, topic := range topics {
		if topic.Topic == nil {
			continue
		}
		name := *topic.Topic
		if id, known := s.topicIDs.Load(name); known && topic.ErrorCode == 0 && !isSameTopic(id.(string), idOf(topic)) {
			return fmt.Errorf("the topic '%s' was made anew while it was read", name)
		}
		// A topic that a pattern has matched may go.
		if absences[name]++; topic.ErrorCode != kerr.UnknownTopicOrPartition.Code || s.pattern != nil {
			delete(absences, name)
		} else if absences[name] >= maxAbsences {
			return fmt.Errorf("the topic '%s' was deleted while it was read", name)
		}
	}
	return nil
}
