package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/connector"
)

// reader consumes some partitions. A goroutine of its own waits for the broker.
type reader struct {
	*source
	client  *kgo.Client
	decoder *messageDecoder
	fetched chan kgo.Fetches
	wake    chan struct{}

	splits map[partition]*split
	byName map[string]*split
	// open counts the splits that have not ended, and changed says that Read must name them again.
	open    int
	changed bool
	// ready holds the splits with records at hand. They take turns, so that their watermarks stay close.
	ready []*split

	mutex    sync.Mutex
	assigned []position
}

type split struct {
	position
	name    string
	records []*kgo.Record
	// held says that Read passes over the split, and paused that the client does not fetch for it meanwhile.
	held, paused bool
	// missing says that the broker does not have the offset after records.
	missing bool
}

func (s *split) selector() map[string][]int32 { return map[string][]int32{s.Topic: {s.Number}} }

func newReader(s *source) (*reader, error) {
	client, err := s.client.connect(s.consumerOptions()...)
	return &reader{
		source: s, client: client, decoder: s.rows.newDecoder(), splits: map[partition]*split{}, byName: map[string]*split{}, changed: true,
		fetched: make(chan kgo.Fetches, 1), wake: make(chan struct{}, 1),
	}, err
}

func (r *reader) fetch(ctx context.Context) {
	for {
		fetches := r.client.PollFetches(ctx)
		if ctx.Err() != nil {
			return
		}
		select {
		case r.fetched <- fetches:
			signal(r.wake)
		case <-ctx.Done():
			return
		}
	}
}

// signal wakes whoever waits on a channel with room for one, now or next.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// assign gives the reader a partition, from any goroutine.
func (r *reader) assign(p position) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.assigned = append(r.assigned, p)
	signal(r.wake)
}

func (r *reader) takeAssigned() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, p := range r.assigned {
		s := &split{position: p, name: p.String()}
		r.splits[p.partition], r.byName[s.name] = s, s
		if p.Next < p.End {
			r.open, r.changed = r.open+1, true
			r.consume(s)
		}
	}
	r.assigned = nil
}

func (r *reader) consume(s *split) {
	r.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{s.Topic: {s.Number: kgo.NewOffset().At(s.Next)}})
}

func (r *reader) end(s *split) {
	s.Next, s.records, r.open, r.changed = s.End, nil, r.open-1, true
	r.client.RemoveConsumePartitions(s.selector())
}

func (r *reader) Read(ctx context.Context) (connector.Input, error) {
	if err := r.replaced.Load(); err != nil {
		return connector.Input{}, connector.Failure(r.spec.Table, *err)
	}
	next := slices.IndexFunc(r.ready, func(s *split) bool { return !s.held })
	if next < 0 {
		r.takeAssigned()
	}
	switch {
	case r.open == 0 && r.Bounded():
		return connector.Input{End: true}, nil
	case r.changed:
		r.changed = false
		return connector.Input{Splits: r.openSplits()}, nil
	case next >= 0:
		s := r.ready[next]
		if r.ready = slices.Delete(r.ready, next, next+1); len(s.records) == 0 {
			return connector.Input{}, connector.Failure(r.spec.Table, r.skipMissing(ctx, s))
		}
		return r.readReady(s)
	}
	select {
	case fetches := <-r.fetched:
		return connector.Input{}, connector.Failure(r.spec.Table, r.accept(fetches))
	default:
		return connector.Input{Paused: r.wake}, nil
	}
}

// HasBacklog implements connector.BacklogReader.
func (r *reader) HasBacklog(name string) bool {
	s := r.byName[name]
	return s != nil && s.Next < s.End && (len(s.records) > 0 || r.ends.mayExceed(s.position))
}

// Hold implements connector.BacklogReader.
func (r *reader) Hold(name string, held bool) {
	if s := r.byName[name]; s != nil && s.held != held {
		if s.held = held; !held {
			signal(r.wake)
		}
	}
}

func (r *reader) openSplits() []string {
	names := []string{}
	for _, s := range r.splits {
		if s.Next < s.End {
			names = append(names, s.name)
		}
	}
	slices.Sort(names)
	return names
}

func (r *reader) accept(fetches kgo.Fetches) (err error) {
	fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
		s := r.splits[partition{fetched.Topic, fetched.Partition}]
		switch {
		case s != nil && s.Next >= s.End:
		case fetched.Err != nil && (s == nil || !errors.Is(fetched.Err, kerr.OffsetOutOfRange)):
			err = r.source.client.failed("reading '"+fetched.Topic+"'", fetched.Err)
		case s != nil && !s.missing && (len(fetched.Records) > 0 || fetched.Err != nil):
			if len(s.records) == 0 {
				r.ready = append(r.ready, s)
			} else if !s.paused {
				s.paused = true
				r.client.PauseFetchPartitions(s.selector())
			}
			s.records, s.missing = append(s.records, fetched.Records...), fetched.Err != nil
		}
	})
	return err
}

// skipMissing moves a split whose next offset the broker does not have to where 'auto.offset.reset' says.
func (r *reader) skipMissing(ctx context.Context, s *split) error {
	if r.resetTime() == 0 {
		return fmt.Errorf("%s has no offset %d, so its messages were deleted before they were read; "+
			"to go on without them, set 'properties.auto.offset.reset' = 'earliest'", s.name, s.Next)
	}
	offsets, err := r.admin.offsetsAt(ctx, []partition{s.partition}, r.resetTime(), r.committedOnly)
	if err != nil {
		return r.source.client.failed("finding an offset of "+s.name, err)
	}
	r.spec.WarnOf(r.spec.Table, connector.CodeFailure, fmt.Sprintf("%s has no offset %d", s.name, s.Next),
		fmt.Sprintf("reading goes on at %d, as 'properties.auto.offset.reset' says", offsets[s.partition]))
	if s.Next, s.missing = offsets[s.partition], false; s.Next >= s.End {
		r.end(s)
		return nil
	}
	r.client.RemoveConsumePartitions(s.selector())
	r.consume(s)
	return nil
}

// batchBytes keeps a batch's messages in a core's own cache.
const batchBytes = 256 << 10

func (r *reader) readReady(s *split) (connector.Input, error) {
	count := 0
	for size := 0; count < min(len(s.records), vec.BatchRows) && size < batchBytes && s.records[count].Offset < s.End; count++ {
		size += len(s.records[count].Value)
	}
	records := s.records[:count]
	if s.records = s.records[count:]; count > 0 {
		s.Next = records[count-1].Offset + 1
	}
	switch {
	case s.Next >= s.End || count == 0:
		r.end(s)
	case len(s.records) > 0 || s.missing:
		r.ready = append(r.ready, s)
	default:
		s.records = nil
	}
	if s.paused && len(s.records) < vec.BatchRows {
		s.paused = false
		r.client.ResumeFetchPartitions(s.selector())
	}
	if r.committer.interval > 0 {
		r.committer.note(s.position)
	}
	batch, err := r.decoder.decode(slices.DeleteFunc(records, func(record *kgo.Record) bool { return record.Attrs.IsControl() }))
	return connector.Input{Batch: batch, Split: s.name}, connector.Failure(r.spec.Table, err)
}

func (r *reader) Snapshot() ([]byte, error) {
	positions := []position{}
	for _, s := range r.splits {
		positions = append(positions, s.position)
	}
	sortPositions(positions)
	return json.Marshal(positions)
}

func (r *reader) Close() error {
	r.close()
	return nil
}
