package kafka

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/connector"
)

// source deals a table's partitions out to its readers. Offsets live in checkpoints; a consumer
// group only gets a copy.
type source struct {
	table
	spec          connector.SourceSpec
	rows          rowLayout
	start, stop   boundary
	group         string
	reset         string
	committedOnly bool
	commits       bool
	discovery     time.Duration

	admin   admin
	readers []*reader
	known   map[partition]bool
	// close stops the background work. The first reader to close calls it.
	close     func()
	warned    sync.Map
	committer groupCommitter
	ends      endWatcher
	// topicIDs has the id of each topic that is read, by its name, and replaced says that one has it no more.
	topicIDs sync.Map
	replaced atomic.Pointer[error]
}

// position is how far a partition is read. A checkpoint is a list of these.
type position struct {
	partition
	TopicID string `json:"topicId,omitempty"`
	Next    int64  `json:"next"`
	// End is the first offset that is not read.
	End int64 `json:"end"`
}

const noEnd = handover.NoEnd

func sortPositions(positions []position) {
	slices.SortFunc(positions, func(a, b position) int { return a.compare(b.partition) })
}

func partitionsOf(positions []position) (partitions []partition) {
	for _, p := range positions {
		partitions = append(partitions, p.partition)
	}
	return partitions
}

func newSource(spec connector.SourceSpec) (connector.Source, error) {
	s := &source{table: readTable(spec.Use(spec.Table, catalog.Reading)), spec: spec}
	options := s.options
	s.start, s.stop = readBoundary(options, specs.KafkaStart), readBoundary(options, specs.KafkaStop)
	if s.upsert {
		s.start = boundary{mode: specs.EarliestOffset}
	}
	s.group, s.reset = specs.KafkaGroup.Get(options), specs.KafkaOffsetReset.Get(options)
	s.committedOnly = specs.KafkaIsolation.Get(options) == specs.ReadCommitted
	if s.group != "" && !spec.DryRun {
		s.commits = specs.KafkaCommitOnCheckpoint.Get(options)
		if !spec.Checkpointing && specs.KafkaAutoCommit.Get(options) {
			s.committer.interval = specs.KafkaAutoCommitInterval.Get(options)
		}
	}
	s.discovery = specs.KafkaDiscovery.Get(options)
	if specs.KafkaDiscoveryMillis.IsSet(options) {
		s.discovery = time.Duration(specs.KafkaDiscoveryMillis.Get(options)) * time.Millisecond
	}
	s.rows = newRowLayout(&s.table, spec)
	return s, s.options.Err()
}

func (s *source) Bounded() bool { return s.stop.mode != specs.Unbounded }

func (s *source) Open(ctx context.Context, parallelism int, restored [][]byte) ([]connector.Reader, error) {
	client, err := s.client.connect()
	if err != nil {
		return nil, connector.Failure(s.spec.Table, err)
	}
	s.admin, s.known, s.committer.due = admin{client}, map[partition]bool{}, make(chan struct{}, 1)
	s.ends.wanted = make(chan struct{}, 1)
	background, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	s.close = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		client.Close()
		for _, r := range s.readers {
			r.client.Close()
		}
	})
	positions, err := s.initialPositions(ctx, restored)
	var readers []connector.Reader
	for err == nil && len(readers) < parallelism {
		var r *reader
		if r, err = newReader(s); err == nil {
			s.readers, readers = append(s.readers, r), append(readers, r)
			running.Go(func() { r.fetch(background) })
		}
	}
	if err != nil {
		s.close()
		return nil, connector.Failure(s.spec.Table, s.client.failed("finding the partitions and their offsets", err))
	}
	s.deal(positions)
	for _, r := range s.readers {
		r.takeAssigned()
	}
	running.Go(func() { s.commitOffsets(background) })
	running.Go(func() { s.watchEnds(background) })
	running.Go(func() { s.watchTopics(background) })
	if !s.Bounded() && s.discovery > 0 {
		running.Go(func() { s.discover(background) })
	}
	return readers, nil
}

func decodePositions(snapshots [][]byte) (all []position, err error) {
	for _, snapshot := range snapshots {
		var positions []position
		if err := json.Unmarshal(snapshot, &positions); err != nil {
			return nil, fmt.Errorf("reading the offsets from the checkpoint: %w", err)
		}
		all = append(all, positions...)
	}
	sortPositions(all)
	return all, nil
}

// initialPositions goes on from a checkpoint. A partition that it lacks is new, and is read from its start.
func (s *source) initialPositions(ctx context.Context, restored [][]byte) ([]position, error) {
	saved, err := decodePositions(restored)
	if err != nil {
		return nil, err
	}
	present, err := s.admin.partitions(ctx, &s.table)
	if err != nil {
		return nil, err
	}
	if saved, err = s.stillValid(saved, present); err != nil {
		return nil, err
	}
	start, old := s.start, map[partition]bool{}
	if restored != nil {
		start = boundary{mode: specs.EarliestOffset}
	}
	for _, p := range saved {
		old[p.partition] = true
	}
	added, err := s.newPositions(ctx, present, old, start)
	if err != nil {
		return nil, err
	}
	positions := append(saved, added...)
	return positions, s.setEnds(ctx, positions)
}

// stillValid returns the positions in the table's topics, and refuses those in a topic that has been replaced.
func (s *source) stillValid(saved, present []position) (valid []position, _ error) {
	ids, replaced := map[string]string{}, map[string]bool{}
	for _, p := range present {
		ids[p.Topic] = p.TopicID
	}
	for _, p := range saved {
		// A topic that a pattern matched may have been deleted since.
		if id, exists := ids[p.Topic]; exists && isSameTopic(id, p.TopicID) {
			p.TopicID = id
			valid = append(valid, p)
		} else if exists && !replaced[p.Topic] {
			replaced[p.Topic] = true
			problem := fmt.Sprintf("the topic '%s' was made anew, or is on another cluster, so the checkpoint's offsets are not its own", p.Topic)
			if err := s.spec.Refuse(s.spec.Table, codeTopicChanged, problem, startAfresh, "reads the new topic from its start"); err != nil {
				return nil, err
			}
		}
	}
	return valid, nil
}

// newPositions returns the partitions that are not old, each at its start.
func (s *source) newPositions(ctx context.Context, present []position, old map[partition]bool, start boundary) ([]position, error) {
	positions := slices.DeleteFunc(present, func(p position) bool { return old[p.partition] })
	if len(positions) == 0 {
		return nil, nil
	}
	fallback := s.resetTime()
	if start.mode == specs.SpecificOffsets {
		fallback = cmp.Or(fallback, earliest)
	}
	offsets, err := s.resolve(ctx, start, partitionsOf(positions), fallback)
	for i, p := range positions {
		positions[i].Next = offsets[p.partition]
	}
	return positions, err
}

// resetTime returns where a partition goes on whose offset is missing, or 0 where it does not.
func (s *source) resetTime() int64 {
	return map[string]int64{"earliest": earliest, "latest": latest}[s.reset]
}

// setEnds gives a bounded table's partitions their ends, once: a resumed job stops where it first meant to.
func (s *source) setEnds(ctx context.Context, positions []position) error {
	var open []partition
	for i, p := range positions {
		if !s.Bounded() {
			positions[i].End = noEnd
		} else if p.End == noEnd {
			open = append(open, p.partition)
		}
	}
	if len(open) == 0 {
		return nil
	}
	fallback := int64(latest)
	if s.stop.mode == specs.GroupOffsets {
		fallback = earliest
	}
	ends, err := s.resolve(ctx, s.stop, open, fallback)
	for i, p := range positions {
		if end, ok := ends[p.partition]; ok {
			positions[i].End = end
		}
	}
	return err
}

func (s *source) deal(positions []position) {
	for _, p := range positions {
		s.readers[len(s.known)%len(s.readers)].assign(p)
		s.known[p.partition] = true
		s.ends.add(p.partition)
		s.topicIDs.LoadOrStore(p.Topic, p.TopicID)
	}
}

func (s *source) discover(ctx context.Context) {
	for sleep(ctx, s.discovery) == nil {
		added, err := s.admin.partitions(ctx, &s.table)
		if err == nil {
			added, err = s.newPositions(ctx, added, s.known, boundary{mode: specs.EarliestOffset})
		}
		if err == nil {
			s.deal(added)
		} else if ctx.Err() == nil {
			s.warnOnce("looking for new partitions", err)
		}
	}
}

// Checkpointed implements connector.CheckpointListener.
func (s *source) Checkpointed(_ context.Context, snapshots [][]byte) {
	if positions, err := decodePositions(snapshots); s.commits && err == nil {
		s.committer.note(positions...)
		signal(s.committer.due)
	}
}

// warnOnce reports a failure that loses nothing, and that a later try may mend.
func (s *source) warnOnce(doing string, err error) {
	if _, repeated := s.warned.LoadOrStore(doing, true); !repeated {
		s.spec.WarnOf(s.spec.Table, connector.CodeFailure, s.client.failed(doing, err).Error(), "the job goes on, and tries again")
	}
}

func (s *source) consumerOptions() []kgo.Opt {
	// Transaction markers take up offsets, so a reader must see them to know that it has reached an end.
	options := []kgo.Opt{kgo.KeepControlRecords(), kgo.WithHooks(connectionWatcher{s})}
	if s.committedOnly {
		options = append(options, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	// A reader resets an offset itself, since it must know where it then stands.
	return append(options, kgo.ConsumeResetOffset(kgo.NoResetOffset()))
}

// connectionWatcher says why a job is silent while a broker is down.
type connectionWatcher struct{ *source }

func (w connectionWatcher) OnBrokerConnect(_ kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		w.warnOnce("connecting to a broker", err)
	}
}
