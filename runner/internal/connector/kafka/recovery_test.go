package kafka_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/connector/builtin"
	ct "github.com/fsqlc/fsqlc/runner/connector/connectortest"
)

// timeOut aborts the open transactions, as a broker does in time.
func (k fakeKafka) timeOut() {
	list := kmsg.NewPtrListTransactionsRequest()
	list.StateFilters = []string{"Ongoing"}
	open, err := list.RequestWith(k.t.Context(), k.client)
	ct.Check(k.t, err)
	for _, state := range open.TransactionStates {
		request := kmsg.NewPtrInitProducerIDRequest()
		request.TransactionalID, request.TransactionTimeoutMillis = &state.TransactionalID, 1000
		_, err := request.RequestWith(k.t.Context(), k.client)
		ct.Check(k.t, err)
	}
}

func TestAnAbortedCheckpointIsWrittenAgainOnce(t *testing.T) {
	k := newFakeKafka(t)
	spec := k.sinkSpec("job")
	crashed := k.crashing(spec, 3, nil)
	crashed.Write(0, `{"n":1}`)
	crashed.Write(2, `{"n":2}`)
	crashed.Write(0, `{"n":3}`)
	crashed.Write(1, `{"n":4}`)
	durable := crashed.Prepare(connector.Barrier{})
	crashed.Write(0, `{"n":-1}`)
	crashed.Prepare(connector.Barrier{})
	k.timeOut()

	k.crashing(spec, 2, durable).Prepare(connector.Barrier{})
	second := k.crashing(spec, 2, durable)
	second.Write(1, `{"n":5}`)
	durable = second.Prepare(connector.Barrier{})
	k.timeOut()
	k.expect(0)

	spec.Checkpointing = false
	third := ct.OpenInsert(t, spec, 2, durable)
	third.Write(1, `{"n":6}`)
	durable = third.Checkpoint(connector.Barrier{})
	third.Close()
	ct.OpenInsert(t, spec, 1, durable).Finish()
	k.expect(0, "+I[1]", "+I[2]", "+I[3]", "+I[4]", "+I[5]", "+I[6]")
	if rows := ct.Rows(t, k.table("out")); slices.Index(rows, "+I[4]") > slices.Index(rows, "+I[6]") {
		t.Errorf("a new row came before one of the checkpoint: %v", rows)
	}
}

func TestAbortedRowsThatAreGoneAreRefusedWithAWayOn(t *testing.T) {
	k := newFakeKafka(t)
	spec := k.sinkSpec("job")
	crashed := k.crashing(spec, 1, nil)
	crashed.Write(0, `{"n":1}`, `{"n":2}`)
	durable := crashed.Prepare(connector.Barrier{})
	k.timeOut()
	ct.Check(t, k.DeleteRecords("out", 0, 1))
	ct.Fails(t, k.restore(spec, durable), "not all of its messages", "--allow-non-restored-state")
	spec.AcceptsLoss = true
	ct.OpenInsert(t, spec, 1, durable).Finish()
	k.expect(0, "+I[2]")
}

func TestACheckpointThatLocatesOneMessageIsCommitted(t *testing.T) {
	k := newFakeKafka(t)
	spec := k.sinkSpec("job")
	crashed := k.crashing(spec, 1, nil)
	crashed.Write(0, `{"n":1}`)
	var older map[string]json.RawMessage
	ct.Check(t, json.Unmarshal(crashed.Prepare(connector.Barrier{})[0], &older))
	delete(older, "spans")
	older["witness"], older["offset"] = []byte(`{"topic":"out","partition":0}`), []byte("0")
	durable, err := json.Marshal(older)
	ct.Check(t, err)
	ct.Check(t, k.restore(spec, [][]byte{durable, nil}))
	k.expect(0, "+I[1]")
}

func TestAJobWhoseLastCommitWasAbortedCompletesOnce(t *testing.T) {
	k := newFakeKafka(t)
	session, err := fsqlc.NewSession(fsqlc.Config{Variables: map[string]string{"BROKER": k.ListenAddrs()[0]}})
	ct.Check(t, err)
	job, err := session.Compile(`SET 'execution.runtime-mode' = 'batch';
		CREATE TABLE o (n INT) WITH ('connector' = 'kafka', 'topic' = 'out', 'format' = 'json', 'properties.bootstrap.servers' = '${BROKER}');
		INSERT INTO o VALUES (1), (2)`)
	ct.Check(t, err)
	options := runner.Options{CheckpointDir: t.TempDir()}
	run := func() error {
		run, err := session.NewRun(job, options)
		ct.Check(t, err)
		return run.Run(t.Context())
	}
	k.ControlKey(int16(kmsg.EndTxn), func(request kmsg.Request) (kmsg.Response, error, bool) {
		response := request.ResponseKind().(*kmsg.EndTxnResponse)
		response.ErrorCode = kerr.TransactionalIDAuthorizationFailed.Code
		return response, nil, true
	})
	ct.Fails(t, run(), "committing a transaction")
	k.timeOut()
	ct.Check(t, run())
	k.expect(0, "+I[1]", "+I[2]")
}

func TestARunAbortsTheTransactionsOfADeadOne(t *testing.T) {
	k := newFakeKafka(t)
	spec := k.sinkSpec("killed")
	sink, err := builtin.Registry().NewSink(spec)
	ct.Check(t, err)
	defer sink.Close()
	life, kill := context.WithCancel(t.Context())
	writers, err := sink.Open(life, 1, nil)
	ct.Check(t, err)
	ct.Check(t, writers[0].Write(t.Context(), ct.Batch(t, ct.Schema(t, "n INT"), `{"n":-1}`)))
	_, err = writers[0].Prepare(t.Context(), connector.Barrier{})
	ct.Check(t, err)
	kill()

	ct.WriteAll(t, spec.Table, `{"n":1}`)
	k.expect(0, "+I[1]")
}

func TestALoadOpensNoTransactionBeforeItsBarrier(t *testing.T) {
	k := newFakeKafka(t)
	for _, spec := range []connector.SinkSpec{{}, {Env: connector.Env{Checkpointing: true}, Interval: time.Hour}} {
		spec.Table = ct.Table(t, "n INT, s STRING", "connector=kafka", "topic=out", "properties.bootstrap.servers="+k.ListenAddrs()[0], "format=json")
		want := ct.Rows(t, k.table("out"))
		insert := ct.OpenInsert(t, spec, 2, nil)
		for n := range 50 {
			insert.Write(n%2, fmt.Sprintf(`{"n":%d,"s":"%s"}`, n, strings.Repeat("x", 200_000)))
		}
		k.expect(0, want...)
		insert.Finish()
		for n := range 50 {
			want = append(want, fmt.Sprintf("+I[%d]", n))
		}
		k.expect(0, want...)
	}
}

func TestASourceKnowsItsTopicByItsID(t *testing.T) {
	k := newFakeKafka(t)
	k.produce(0, 1)
	spec := connector.SourceSpec{Table: k.table("in", "scan.bounded.mode=unbounded")}
	scan, err := ct.OpenScan(t, spec, 1, nil)
	ct.Check(t, err)
	_, err = scan.Read(1)
	ct.Check(t, err)
	snapshots := scan.Snapshot()

	ct.Check(t, k.DeleteTopic("in"))
	ct.Check(t, k.CreateTopic("in", 2, nil))
	k.client.PurgeTopicsFromClient("in")
	k.produce(0, 2, 3)
	if lines, err := scan.Read(1); !connector.IsPassing(err) {
		t.Errorf("the running source gave %v and %v, want a restart", lines, err)
	}
	_, err = ct.OpenScan(t, spec, 1, snapshots)
	ct.Fails(t, err, "'in' was made anew", "--allow-non-restored-state")
	spec.AcceptsLoss = true
	scan, err = ct.OpenScan(t, spec, 1, snapshots)
	ct.Check(t, err)
	lines, err := scan.Read(2)
	ct.Check(t, err)
	ct.Equal(t, lines, "+I[2]", "+I[3]")
}

func TestAMissingOffsetIsResetAndABoundedReadEnds(t *testing.T) {
	k := newFakeKafka(t)
	k.produce(0, 1, 2, 3)
	k.produce(1, 4, 5, 6)
	ct.Check(t, k.DeleteRecords("in", 0, 3))
	ct.Check(t, k.DeleteRecords("in", 1, 2))
	from := []string{"scan.startup.mode=specific-offsets", "scan.startup.specific-offsets=partition:0,offset:1;partition:1,offset:1"}
	ct.Equal(t, ct.Rows(t, k.table("in", append(from, "properties.auto.offset.reset=earliest")...)), "+I[6]")
	ct.Equal(t, ct.Rows(t, k.table("in", append(from, "properties.auto.offset.reset=latest")...)))
}

func TestAHeldPartitionKeepsItsBacklog(t *testing.T) {
	k := newFakeKafka(t)
	k.produce(0, 1)
	k.produce(1, 2)
	scan, err := ct.OpenScan(t, connector.SourceSpec{Table: k.table("in", "scan.bounded.mode=unbounded")}, 1, nil)
	ct.Check(t, err)
	reader := scan.Readers[0].(connector.BacklogReader)
	reader.Hold("in-0", true)
	lines, err := scan.Read(1)
	ct.Check(t, err)
	ct.Equal(t, lines, "+I[2]")
	for reader.HasBacklog("in-1") {
		time.Sleep(10 * time.Millisecond)
	}
	if !reader.HasBacklog("in-0") {
		t.Error("the held partition has no backlog")
	}
	reader.Hold("in-0", false)
	lines, err = scan.Read(1)
	ct.Check(t, err)
	ct.Equal(t, lines, "+I[1]")
}

func TestTheRangesOfJavasClientAreTaken(t *testing.T) {
	k := newFakeKafka(t)
	table := k.table("out", "properties.connections.max.idle.ms=-1", "properties.metadata.max.age.ms=7200000", "properties.linger.ms=70000",
		"properties.request.timeout.ms=1200000", "properties.max.request.size=2147483647", "properties.fetch.max.bytes=2147483647",
		"properties.max.partition.fetch.bytes=2147483647", "properties.delivery.timeout.ms=2147483647", "properties.fetch.max.wait.ms=0")
	ct.WriteAll(t, table, `{"n":1}`)
	ct.Equal(t, ct.Rows(t, table), "+I[1]")
}

func TestABrokerThatIsDownIsAPassingFault(t *testing.T) {
	k := newFakeKafka(t)
	table := k.table("out", "properties.default.api.timeout.ms=100")
	k.Close()
	_, err := ct.ReadAll(t, connector.SourceSpec{Table: table})
	for _, err := range []error{err, k.restore(connector.SinkSpec{Table: table}, nil)} {
		if !connector.IsPassing(err) {
			t.Errorf("%v is not passing", err)
		}
	}
}

func TestAnOldCopyOfACheckpointIsRefused(t *testing.T) {
	k := newFakeKafka(t)
	at := func(checkpoint int64) connector.SinkSpec {
		spec := k.sinkSpec("job")
		spec.Journal, spec.Committed = &connector.Journal{Checkpoint: checkpoint}, true
		return spec
	}
	first := ct.OpenInsert(t, at(0), 1, nil)
	first.Write(0, `{"n":1}`)
	old := first.Checkpoint(connector.Barrier{})
	first.Write(0, `{"n":2}`)
	lastWithRows := first.Checkpoint(connector.Barrier{})
	first.Checkpoint(connector.Barrier{})
	first.Close()
	ct.Check(t, k.restore(at(2), lastWithRows))
	ct.Fails(t, k.restore(at(1), old), "an old copy", "--allow-non-restored-state")
	accepting := at(1)
	accepting.AcceptsLoss = true
	ct.Check(t, k.restore(accepting, old))
	ct.Check(t, k.restore(at(1), old))
	k.expect(0, "+I[1]", "+I[2]")
}

func TestATopicThatIsMadeAnewWhileItIsReadRestartsTheJob(t *testing.T) {
	k := newFakeKafka(t)
	ct.WriteAll(t, k.table("out"), `{"n":1}`)
	endless := k.table("out")
	delete(endless.Options, "scan.bounded.mode")
	scan, err := ct.OpenScan(t, connector.SourceSpec{Table: endless}, 1, nil)
	ct.Check(t, err)
	_, err = scan.Read(1)
	ct.Check(t, err)
	remove, create := kmsg.NewPtrDeleteTopicsRequest(), kmsg.NewPtrCreateTopicsRequest()
	remove.TopicNames, remove.Topics = []string{"out"}, []kmsg.DeleteTopicsRequestTopic{{Topic: new("out")}}
	create.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: "out", NumPartitions: 1, ReplicationFactor: 1}}
	for _, request := range []kmsg.Request{remove, create} {
		_, err := k.client.Request(t.Context(), request)
		ct.Check(t, err)
	}
	if _, err = scan.Read(1); !connector.IsPassing(err) {
		t.Errorf("%v is not passing", err)
	}
}
