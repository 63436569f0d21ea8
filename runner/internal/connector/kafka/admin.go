package kafka

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// partition names a partition of a topic.
type partition struct {
	Topic  string `json:"topic"`
	Number int32  `json:"partition"`
}

func (p partition) String() string { return fmt.Sprintf("%s-%d", p.Topic, p.Number) }

func (p partition) compare(other partition) int {
	return cmp.Or(cmp.Compare(p.Topic, other.Topic), cmp.Compare(p.Number, other.Number))
}

func byTopic(partitions []partition) map[string][]int32 {
	numbers := map[string][]int32{}
	for _, p := range partitions {
		numbers[p.Topic] = append(numbers[p.Topic], p.Number)
	}
	return numbers
}

// admin asks brokers about topics, offsets and transactions.
type admin struct{ *kgo.Client }

// retry repeats a request while the answer is that a broker is not ready for it.
func retry(ctx context.Context, request func() error) error {
	for deadline := time.Now().Add(time.Minute); ; {
		err := request()
		if !kerr.IsRetriable(err) && !errors.Is(err, kerr.ConcurrentTransactions) || time.Now().After(deadline) {
			return err
		}
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

// idOf returns what tells a topic from an earlier one of its name. It is empty before Kafka 2.8.
func idOf(topic kmsg.MetadataResponseTopic) string {
	if topic.TopicID == [16]byte{} {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(topic.TopicID[:])
}

// isSameTopic goes by the name alone where a broker or an older checkpoint gives no id.
func isSameTopic(id, other string) bool { return id == other || id == "" || other == "" }

func (a admin) topicID(ctx context.Context, name string) (id string, exists bool, err error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &name}}
	response, err := request.RequestWith(ctx, a)
	if err != nil || len(response.Topics) == 0 || response.Topics[0].ErrorCode == kerr.UnknownTopicOrPartition.Code {
		return "", false, err
	}
	return idOf(response.Topics[0]), true, kerr.ErrorForCode(response.Topics[0].ErrorCode)
}

// batchLimits returns 'max.message.bytes' of those topics that exist and let the client see it.
func (a admin) batchLimits(ctx context.Context, topics []string) (limits []int) {
	if len(topics) == 0 {
		return nil
	}
	request := kmsg.NewPtrDescribeConfigsRequest()
	for _, topic := range topics {
		request.Resources = append(request.Resources, kmsg.DescribeConfigsRequestResource{
			ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic, ConfigNames: []string{"max.message.bytes"},
		})
	}
	response, err := request.RequestWith(ctx, a)
	if err != nil {
		return nil
	}
	for _, resource := range response.Resources {
		if len(resource.Configs) == 1 && resource.Configs[0].Value != nil {
			if limit, err := strconv.Atoi(*resource.Configs[0].Value); err == nil {
				limits = append(limits, limit)
			}
		}
	}
	return limits
}

// partitions lists a table's partitions in order, each with its topic's id and no offset yet.
func (a admin) partitions(ctx context.Context, t *table) ([]position, error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range t.topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	response, err := request.RequestWith(ctx, a)
	if err != nil {
		return nil, err
	}
	var found []position
	for _, topic := range response.Topics {
		if topic.Topic == nil || !t.hasTopic(*topic.Topic) || topic.IsInternal && t.pattern != nil {
			continue
		}
		if err := kerr.ErrorForCode(topic.ErrorCode); errors.Is(err, kerr.UnknownTopicOrPartition) {
			return nil, fmt.Errorf("the topic '%s' does not exist", *topic.Topic)
		} else if err != nil {
			return nil, fmt.Errorf("the topic '%s': %w", *topic.Topic, err)
		}
		for _, p := range topic.Partitions {
			found = append(found, position{partition: partition{*topic.Topic, p.Partition}, TopicID: idOf(topic), End: noEnd})
		}
	}
	sortPositions(found)
	return found, nil
}

// The times that stand for the ends of a partition.
const (
	latest   = -1
	earliest = -2
)

// offsetsAt returns each partition's first offset at or after a time. Where there is none, it has no entry.
func (a admin) offsetsAt(ctx context.Context, partitions []partition, millis int64, committedOnly bool) (map[partition]int64, error) {
	offsets := map[partition]int64{}
	if len(partitions) == 0 {
		return offsets, nil
	}
	request := kmsg.NewPtrListOffsetsRequest()
	if committedOnly {
		request.IsolationLevel = 1
	}
	for topic, numbers := range byTopic(partitions) {
		asked := kmsg.ListOffsetsRequestTopic{Topic: topic}
		for _, number := range numbers {
			asked.Partitions = append(asked.Partitions,
				kmsg.ListOffsetsRequestTopicPartition{Partition: number, Timestamp: millis, CurrentLeaderEpoch: -1, MaxNumOffsets: 1})
		}
		request.Topics = append(request.Topics, asked)
	}
	return offsets, retry(ctx, func() error {
		response, err := request.RequestWith(ctx, a)
		if err != nil {
			return err
		}
		for _, topic := range response.Topics {
			for _, p := range topic.Partitions {
				if err = cmp.Or(err, kerr.ErrorForCode(p.ErrorCode)); p.ErrorCode == 0 && p.Offset >= 0 {
					offsets[partition{topic.Topic, p.Partition}] = p.Offset
				}
			}
		}
		return err
	})
}

// groupOffsets returns the offsets that a consumer group has committed.
func (a admin) groupOffsets(ctx context.Context, group string, partitions []partition) (map[partition]int64, error) {
	offsets, _, err := a.groupOffsetsAndNotes(ctx, group, partitions)
	return offsets, err
}

// groupOffsetsAndNotes also returns the offsets' metadata. No partitions stand for all.
func (a admin) groupOffsetsAndNotes(ctx context.Context, group string, partitions []partition) (offsets map[partition]int64, notes []string, _ error) {
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group = group
	for topic, numbers := range byTopic(partitions) {
		request.Topics = append(request.Topics, kmsg.OffsetFetchRequestTopic{Topic: topic, Partitions: numbers})
	}
	offsets = map[partition]int64{}
	err := retry(ctx, func() error {
		response, err := request.RequestWith(ctx, a)
		if err != nil {
			return err
		}
		err = kerr.ErrorForCode(response.ErrorCode)
		for _, topic := range response.Topics {
			for _, p := range topic.Partitions {
				if err = cmp.Or(err, kerr.ErrorForCode(p.ErrorCode)); p.ErrorCode == 0 && p.Offset >= 0 {
					offsets[partition{topic.Topic, p.Partition}] = p.Offset
					notes = append(notes, *cmp.Or(p.Metadata, new("")))
				}
			}
		}
		return err
	})
	return offsets, notes, err
}

func (a admin) commitOffsets(ctx context.Context, group string, offsets map[partition]int64, note string) error {
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group = group
	for topic, numbers := range byTopic(slices.Collect(maps.Keys(offsets))) {
		committed := kmsg.OffsetCommitRequestTopic{Topic: topic}
		for _, number := range numbers {
			committed.Partitions = append(committed.Partitions, kmsg.OffsetCommitRequestTopicPartition{
				Partition: number, Offset: offsets[partition{topic, number}], LeaderEpoch: -1, Timestamp: -1, Metadata: &note,
			})
		}
		request.Topics = append(request.Topics, committed)
	}
	response, err := request.RequestWith(ctx, a)
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			err = cmp.Or(err, kerr.ErrorForCode(p.ErrorCode))
		}
	}
	return err
}
