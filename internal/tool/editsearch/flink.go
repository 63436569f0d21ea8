package editsearch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/internal/tool/realflink"
	"github.com/fsqlc/fsqlc/jsonplan"
)

// Flink is real Flink, with tables in files and in topics of its own on a Kafka broker.
type Flink struct {
	// Bare starts the old jobs from their SQL, so that their savepoints must be adopted. Native has RocksDB save its own files.
	Bare, Native bool

	jvm     *realflink.JVM
	start   func() (*realflink.JVM, error)
	kafka   *kgo.Client
	brokers string
	topics  []string
}

// StartFlink starts a JVM. Close it.
func StartFlink(ctx context.Context, version, brokers string) (f *Flink, err error) {
	f = &Flink{brokers: brokers}
	if f.kafka, err = kgo.NewClient(kgo.SeedBrokers(brokers)); err != nil {
		return nil, err
	}
	f.start = func() (*realflink.JVM, error) {
		return realflink.Start(ctx, realflink.Options{Version: version, With: []string{"kafka"}})
	}
	if f.jvm, err = f.start(); err != nil {
		f.kafka.Close()
		return nil, err
	}
	return f, nil
}

// Close ends the JVM and deletes the topics.
func (f *Flink) Close(ctx context.Context) error {
	defer f.kafka.Close()
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.TopicNames = f.topics
	for _, topic := range f.topics {
		request.Topics = append(request.Topics, kmsg.DeleteTopicsRequestTopic{Topic: &topic})
	}
	_, err := request.RequestWith(ctx, f.kafka)
	return errors.Join(f.jvm.Close(), err)
}

func (f *Flink) traits() traits { return traits{flink: true, bare: f.Bare, brokers: f.brokers} }

func (f *Flink) publish(ctx context.Context, d *Data, part int) error {
	var records []*kgo.Record
	topics := slices.Sorted(maps.Keys(d.parts))
	for _, topic := range topics {
		for _, m := range d.parts[topic][part] {
			records = append(records, &kgo.Record{Topic: topic, Key: m.Key, Value: m.Value})
		}
	}
	if part == 0 {
		if err := f.createTopics(ctx, topics...); err != nil {
			return err
		}
	}
	return f.kafka.ProduceSync(ctx, records...).FirstErr()
}

func (f *Flink) createTopics(ctx context.Context, topics ...string) error {
	create := kmsg.NewPtrCreateTopicsRequest()
	for _, topic := range topics {
		create.Topics = append(create.Topics, kmsg.CreateTopicsRequestTopic{Topic: topic, NumPartitions: 1, ReplicationFactor: 1})
	}
	f.topics = append(f.topics, topics...)
	_, err := create.RequestWith(ctx, f.kafka)
	return err
}

// stopAfter has a job stop once it has read one part of the data.
func (f *Flink) stopAfter(d *Data, job *fsqlc.Job, part int) *realflink.Stop {
	stop := &realflink.Stop{Folder: filepath.Join(d.folder, "savepoints"), Native: f.Native && job.Settings[backend.name] == "rocksdb"}
	for _, scan := range scansOf(job.Plan) {
		stop.AfterRows += d.rows(placeOf(scan), part)
	}
	return stop
}

func (f *Flink) stop(_ context.Context, d *Data, job *fsqlc.Job) (savepoint, printed string, err error) {
	answer, err := f.ask(job, realflink.Request{Stop: f.stopAfter(d, job, 0)})
	return answer.Savepoint, answer.Printed, err
}

func (f *Flink) resume(ctx context.Context, d *Data, r restore) (string, error) {
	stop := &realflink.Stop{Folder: filepath.Join(d.folder, "savepoints"), Drain: true}
	for _, scan := range scansOf(r.job.Plan) {
		stop.AfterRows += d.rows(placeOf(scan), 1)
		if !slices.ContainsFunc(r.old.Nodes, func(old *execnode.Node) bool { return old.ID == scan.ID && placeOf(old) == placeOf(scan) }) {
			stop.AfterRows += d.rows(placeOf(scan), 0)
		}
	}
	from, err := f.migrated(ctx, d, r)
	if err != nil {
		return "", refusal{err}
	}
	answer, err := f.ask(r.job, realflink.Request{Stop: stop, Restore: from, AllowNonRestoredState: r.waived})
	return answer.Printed, err
}

func (f *Flink) ask(job *fsqlc.Job, request realflink.Request) (realflink.Answer, error) {
	plan, err := jsonplan.Write(printing(job))
	if err != nil {
		return realflink.Answer{}, err
	}
	request.Plan, request.Settings, request.Timeout = string(plan), job.Settings, 3*time.Minute
	if f.Bare && request.Restore == "" {
		request.Plan, request.Statements = "", bareStatements(job.Span.File.Text)
	}
	answer, err := f.askPatiently(request)
	if why := answer.Err(); why != nil {
		causes := strings.Split(why.Error(), "Exception: ")
		err = refusal{errors.New(strings.Join(strings.Fields(causes[len(causes)-1]), " "))}
	}
	return answer, err
}

// askPatiently keeps the troubles of a busy machine from passing for a refusal of the job.
func (f *Flink) askPatiently(request realflink.Request) (answer realflink.Answer, err error) {
	for try := 1; ; try++ {
		answer, err = f.jvm.Ask(request)
		lostTaskManager := strings.Contains(answer.Fails, "NoResourceAvailableException")
		// A savepoint also fails if it meets a task that is just ending.
		passing := lostTaskManager || answer.TimedOut || strings.Contains(answer.Fails, "CheckpointException")
		switch {
		case err != nil || !passing || try == 3 && !lostTaskManager:
			return answer, err
		case try == 3:
			return realflink.Answer{}, answer.Err()
		case lostTaskManager:
			// How the old JVM ends says no more than the answer has.
			_ = f.jvm.Close()
			fresh, err := f.start()
			if err != nil {
				return realflink.Answer{}, err
			}
			f.jvm = fresh
		}
	}
}

func scansOf(plan *execnode.Plan) []*execnode.Node {
	return slices.DeleteFunc(slices.Clone(plan.Nodes), func(n *execnode.Node) bool { return len(n.Inputs) > 0 || n.Table() == nil })
}

// placeOf returns the name of the topic or the folder that a node reads, or ".".
func placeOf(n *execnode.Node) string {
	if n.Table() == nil {
		return "."
	}
	return filepath.Base(cmp.Or(n.Table().Options[specs.KafkaTopics.Name], n.Table().Options[specs.FilePath.Name]))
}
