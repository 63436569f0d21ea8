package kafka

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/format"
)

// sink writes messages, by default in one transaction for each writer and checkpoint.
type sink struct {
	table
	spec                       connector.SinkSpec
	keyEncoding, valueEncoding format.Encoding
	// prefix starts every transactional id of this sink. It is empty where it has no transactions.
	prefix      string
	timeout     time.Duration
	partitioner string
	producing   []kgo.Opt
	// An upsert table may keep only the last message of each key, out of so many keys or so much time.
	bufferKeys int
	bufferTime time.Duration

	// spools says that barriers are further apart than a transaction may last, so that messages wait for them here.
	spools bool

	admin       admin
	parallelism int
	// window is that of each producer.
	window    int
	producers []*producer
	topicIDs  sync.Map
	pulse     pulse
	// stopPulse is nil where there is none.
	stopPulse func()
	// checkpoint is the number of the one that was committed last, and marks says that the brokers are told of it.
	checkpoint int64
	marks      bool

	mutex sync.Mutex
	// arrived has an entry for each writer that has reached the barrier: its spool, or nil.
	arrived []*spool
	// discarded holds the checkpoint's aborted transactions, until rewriter has their messages. loader sends the spools.
	discarded        []transaction
	rewriter, loader *producer
}

// A writer's two producers have the slots before these.
const (
	loaderSlot = 2 + iota
	rewriterSlot
)

func newSink(spec connector.SinkSpec) (connector.Sink, error) {
	s := &sink{table: readTable(spec.Use(spec.Table, catalog.Writing)), spec: spec}
	options := s.options
	s.valueEncoding = s.encoding(s.value, "value")
	if s.key.Format != "" {
		s.keyEncoding = s.encoding(s.key, "key")
	}
	if catalog.Guarantee(specs.KafkaGuarantee(options).Get(options)) == catalog.ExactlyOnce {
		s.prefix = specs.KafkaTransactionPrefix.Get(options) + "-" + spec.Identity + "-"
	}
	s.timeout = time.Duration(min(specs.KafkaTransactionTimeout.Get(options), math.MaxInt32)) * time.Millisecond
	s.spools = s.prefix != "" && (!spec.Checkpointing || spec.Interval > s.timeout/2)
	s.partitioner = specs.KafkaPartitioner.Get(options)
	if !specs.KafkaPartitioner.IsSet(options) && s.key.Format == "" && spec.Changelog.Updates() {
		s.partitioner = specs.FixedPartitioner // Changes that have no key keep their order only within one partition.
	}
	s.bufferKeys, s.bufferTime = int(specs.KafkaBufferKeys.Get(options)), specs.KafkaBufferTime.Get(options)
	s.producing = s.producerOptions()
	return s, options.Err()
}

func (s *sink) encoding(p specs.MessagePart, role string) format.Encoding {
	spec := format.EncodeSpec{Options: p.Options, Columns: p.Fields, Zone: s.spec.Zone}
	if len(s.topics) == 1 {
		spec.Subject = s.topics[0] + "-" + role
	}
	return s.spec.Formats.MessageEncoding(p.Format, spec)
}

func (s *sink) producerOptions() []kgo.Opt {
	codecs := map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
		"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}
	options := []kgo.Opt{
		kgo.ProducerBatchCompression(codecs[specs.KafkaCompression.Get(s.options)]),
		kgo.AllowAutoTopicCreation(), kgo.StopProducerOnDataLossDetected(),
	}
	switch s.partitioner {
	case specs.RoundRobinPartitioner:
		options = append(options, kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
	case specs.FixedPartitioner:
		// A writer puts its subtask in the place of the partition.
		options = append(options, kgo.RecordPartitioner(kgo.BasicConsistentPartitioner(func(string) func(*kgo.Record, int) int {
			return func(record *kgo.Record, partitions int) int { return int(record.Partition) % partitions }
		})))
	}
	if specs.KafkaIsIdempotent(s.options) {
		return options
	}
	required := map[string]kgo.Acks{"all": kgo.AllISRAcks(), "-1": kgo.AllISRAcks(), "1": kgo.LeaderAck(), "0": kgo.NoAck()}
	return append(options, kgo.DisableIdempotentWrite(), kgo.RequiredAcks(required[specs.KafkaAcks.Get(s.options)]))
}

func (*sink) External() bool { return true }

// Appends is false too for a sink without transactions, which does not know where its messages are.
func (s *sink) Appends() bool { return !s.upsert && s.prefix != "" }

// StillHolds reports whether the topics are still the same.
func (s *sink) StillHolds(ctx context.Context, prepared [][]byte) (bool, error) {
	transactions, err := decodeTransactions(prepared)
	if err != nil {
		return false, connector.Failure(s.spec.Table, err)
	}
	client, err := s.client.connect()
	if err != nil {
		return false, connector.Failure(s.spec.Table, err)
	}
	defer client.Close()
	for _, t := range transactions {
		for _, written := range t.Spans {
			if id, exists, err := (admin{client}).topicID(ctx, written.Topic); !exists || err != nil || !isSameTopic(id, written.TopicID) {
				return false, s.failure("looking for the messages of an earlier run", err)
			}
		}
	}
	return true, nil
}

func (s *sink) failure(doing string, err error) error {
	return connector.Failure(s.spec.Table, s.client.failed(doing, err))
}

func (s *sink) Open(ctx context.Context, parallelism int, restored [][]byte) ([]connector.Writer, error) {
	client, err := s.client.connect()
	if err != nil {
		return nil, connector.Failure(s.spec.Table, err)
	}
	s.admin, s.parallelism = admin{client}, parallelism
	if err := client.Ping(ctx); err != nil {
		return nil, s.failure("connecting", err)
	}
	if limit := s.topicBatchBytes(ctx); limit < s.client.batchBytes {
		s.window = limit
	}
	if err := s.recover(ctx, restored); err != nil {
		return nil, s.failure("completing the transactions of an earlier run", err)
	}
	if s.spools {
		if s.loader, err = s.newProducer(0, loaderSlot); err != nil {
			return nil, connector.Failure(s.spec.Table, err)
		}
	}
	writers := make([]connector.Writer, parallelism)
	for i := range writers {
		if writers[i], err = newWriter(s, i); err != nil {
			return nil, connector.Failure(s.spec.Table, err)
		}
	}
	return writers, nil
}

// recover commits a checkpoint's transactions, or begins to write them again, and aborts all that came after.
func (s *sink) recover(ctx context.Context, restored [][]byte) error {
	if err := s.checkReached(ctx, restored); err != nil {
		return err
	}
	if s.prefix != "" {
		if err := s.beat(ctx); err != nil {
			return err
		}
		beating, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		running.Go(func() { s.keepBeating(beating) })
		s.stopPulse = func() { cancel(); running.Wait() }
	}
	if err := s.recommit(ctx, restored); err != nil {
		return err
	}
	if s.prefix != "" {
		if err := s.abortOrphans(ctx); err != nil {
			return err
		}
	}
	if s.spools {
		return nil
	}
	return s.rewrite(ctx)
}

// topicBatchBytes returns the largest batch that all the sink's topics take. Of a topic that does not say, it
// assumes 'batch.size' or else a broker's default.
func (s *sink) topicBatchBytes(ctx context.Context) int {
	const brokerDefault = 1<<20 + batchFrame
	limits := s.admin.batchLimits(ctx, s.topics)
	if len(limits) < max(len(s.topics), 1) {
		limits = append(limits, int(max(1, min(specs.KafkaBatchSize.GetOr(s.options, brokerDefault), brokerDefault))))
	}
	return slices.Min(limits)
}

func (s *sink) newProducer(subtask, slot int, more ...kgo.Opt) (p *producer, err error) {
	options := slices.Concat(s.producing, more)
	p = &producer{window: s.window, spans: map[partition]*span{}}
	if s.prefix != "" {
		p.id = fmt.Sprintf("%s%d-%d", s.prefix, subtask, slot)
		options = append(options, kgo.TransactionalID(p.id), kgo.TransactionTimeout(s.timeout))
	}
	if p.client, err = s.client.connect(options...); err != nil {
		return nil, err
	}
	s.producers = append(s.producers, p)
	return p, nil
}

func (s *sink) Close() error {
	var closing sync.WaitGroup
	for _, p := range s.producers {
		closing.Go(func() {
			p.abort()
			p.client.Close()
		})
	}
	closing.Wait()
	for _, spooled := range s.arrived {
		spooled.close()
	}
	if s.stopPulse != nil {
		s.stopPulse()
	}
	if s.admin.Client != nil {
		s.admin.Close()
	}
	return nil
}
