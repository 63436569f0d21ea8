package filesystem_test

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/connector/builtin"
	ct "github.com/fsqlc/fsqlc/runner/connector/connectortest"
)

// tree lists a folder's files, with the varying part of their names left out.
func tree(t *testing.T, folder string) (names []string) {
	ct.Check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, regexp.MustCompile(`part-[\w-]+`).ReplaceAllString(path[len(folder)+1:], "part"))
		}
		return err
	}))
	return names
}

func TestCrashesNeitherLoseNorDoubleRows(t *testing.T) {
	for _, rolling := range []string{"sink.parallelism=2", "sink.rolling-policy.file-size=1 mb"} {
		folder := t.TempDir()
		spec := connector.SinkSpec{Table: table(t, folder, "n INT", rolling)}
		first := ct.OpenInsert(t, spec, 2, nil)
		first.Write(0, `{"n":1}`)
		first.Checkpoint(connector.Barrier{})
		first.Write(1, `{"n":2}`)
		durable := first.Prepare(connector.Barrier{})
		first.Write(0, `{"n":-1}`)
		first.Write(1, `{"n":-2}`)
		first.Prepare(connector.Barrier{})

		second := ct.OpenInsert(t, spec, 3, durable)
		second.Write(2, `{"n":-3}`)
		second.Prepare(connector.Barrier{})
		ct.SameSet(t, ct.Rows(t, spec.Table), "+I[1]", "+I[2]")

		third := ct.OpenInsert(t, spec, 1, durable)
		third.Write(0, `{"n":3}`)
		third.Finish()
		ct.SameSet(t, ct.Rows(t, spec.Table), "+I[1]", "+I[2]", "+I[3]")
		ct.Equal(t, tree(t, folder), "part", "part", "part")
	}
}

func TestRollingBySize(t *testing.T) {
	folder := t.TempDir()
	insert := ct.OpenInsert(t, connector.SinkSpec{Table: table(t, folder, "n INT", "sink.rolling-policy.file-size=4")}, 1, nil)
	insert.Write(0, `{"n":1}`, `{"n":2}`, `{"n":3}`)
	insert.Checkpoint(connector.Barrier{})
	ct.SameSet(t, tree(t, folder), "part", ".part.inprogress.test")
	insert.Checkpoint(connector.Barrier{Stopping: true})
	ct.Equal(t, tree(t, folder), "part", "part")
}

func TestPartitionValuesStayInTheirFolder(t *testing.T) {
	folder := t.TempDir()
	sales := table(t, folder, "city STRING, n INT, d DATE")
	sales.PartitionKeys = []string{"d", "city"}
	ct.WriteAll(t, sales, `{"city":"../../x","n":1,"d":"2024-03-01"}`, `{"n":2,"d":"2024-03-01"}`, `{"city":"../../x","n":3,"d":"2024-03-01"}`)
	ct.Equal(t, tree(t, folder), "d=2024-03-01/city=..%2F..%2Fx/part", "d=2024-03-01/city=__DEFAULT_PARTITION__/part")
	ct.Equal(t, ct.Rows(t, sales), "+I[../../x, 1, 2024-03-01]", "+I[../../x, 3, 2024-03-01]", "+I[null, 2, 2024-03-01]")
}

func TestPartitionCommitWaitsForEveryWatermark(t *testing.T) {
	folder := t.TempDir()
	visits := table(t, folder, "n INT, dt STRING, hr STRING", "sink.partition-commit.policy.kind=success-file",
		"sink.partition-commit.trigger=partition-time", "sink.partition-commit.delay=1 h",
		"partition.time-extractor.timestamp-pattern=$dt $hr:00:00")
	visits.PartitionKeys = []string{"dt", "hr"}
	advance := func(insert *ct.Insert, subtask int) {
		batch := connector.NewBatch(visits.Schema(relplan.Column.IsPhysical))
		batch.AddWatermark(time.Date(2024, 3, 1, 11, 0, 1, 0, time.UTC).UnixMilli())
		ct.Check(t, insert.Writers[subtask].Write(t.Context(), batch))
	}
	insert := ct.OpenInsert(t, connector.SinkSpec{Table: visits}, 2, nil)
	insert.Write(1, `{"n":1,"dt":"2024-03-01","hr":"10"}`, `{"n":2,"dt":"2024-03-01","hr":"11"}`)
	advance(insert, 1)
	insert.Checkpoint(connector.Barrier{})
	durable := insert.Checkpoint(connector.Barrier{})
	ct.Equal(t, tree(t, folder), "dt=2024-03-01/hr=10/part", "dt=2024-03-01/hr=11/part")

	insert = ct.OpenInsert(t, connector.SinkSpec{Table: visits}, 1, durable)
	advance(insert, 0)
	insert.Checkpoint(connector.Barrier{})
	ct.Equal(t, tree(t, folder), "dt=2024-03-01/hr=10/_SUCCESS", "dt=2024-03-01/hr=10/part", "dt=2024-03-01/hr=11/part")
}

func TestOverwriteReplacesItsPartitionsAtTheEnd(t *testing.T) {
	sales := table(t, t.TempDir(), "n INT, city STRING")
	sales.PartitionKeys = []string{"city"}
	ct.WriteAll(t, sales, `{"n":1,"city":"a"}`, `{"n":2,"city":"b"}`)
	spec := connector.SinkSpec{Table: sales, Abilities: relplan.SinkAbilities{Overwrite: true}}
	insert := ct.OpenInsert(t, spec, 2, nil)
	insert.Write(1, `{"n":3,"city":"a"}`)
	durable := insert.Checkpoint(connector.Barrier{})
	ct.Equal(t, ct.Rows(t, sales), "+I[1, a]", "+I[2, b]")

	durable = ct.OpenInsert(t, spec, 1, durable).Checkpoint(connector.Barrier{EndOfInput: true})
	ct.Equal(t, ct.Rows(t, sales), "+I[3, a]", "+I[2, b]")

	spec.Abilities.StaticPartition = map[string]string{"city": "a"}
	ct.OpenInsert(t, spec, 1, durable).Finish()
	ct.Equal(t, ct.Rows(t, sales), "+I[3, a]", "+I[2, b]")
	ct.OpenInsert(t, spec, 1, nil).Finish()
	ct.Equal(t, ct.Rows(t, sales), "+I[2, b]")
}

func TestAnOldCopyOfACheckpointIsRefused(t *testing.T) {
	for _, rolling := range []string{"sink.parallelism=2", "sink.rolling-policy.file-size=1 mb"} {
		spec := connector.SinkSpec{Table: table(t, t.TempDir(), "n INT", rolling), Identity: "job", Journal: &connector.Journal{Checkpoint: 1}}
		first := ct.OpenInsert(t, spec, 2, nil)
		first.Write(0, `{"n":1}`)
		old := first.Checkpoint(connector.Barrier{})
		ct.WriteAll(t, spec.Table, `{"n":100}`) // Another job shares the folder.
		first.Write(0, `{"n":2}`)
		newest := first.Checkpoint(connector.Barrier{Stopping: true})
		ct.OpenInsert(t, spec, 1, newest).Close()

		sink, err := builtin.Registry().NewSink(spec)
		ct.Check(t, err)
		_, err = sink.Open(t.Context(), 1, old)
		ct.Fails(t, err, "an old copy", "--allow-non-restored-state")

		fromSavepoint, accepting := spec, spec
		fromSavepoint.Journal, accepting.AcceptsLoss = &connector.Journal{}, true
		ct.OpenInsert(t, fromSavepoint, 1, old).Close()
		ct.OpenInsert(t, spec, 1, ct.OpenInsert(t, accepting, 1, old).Checkpoint(connector.Barrier{})).Close()
		ct.SameSet(t, ct.Rows(t, spec.Table), "+I[1]", "+I[2]", "+I[100]")
	}
}

func TestAPartitionKeyMayStartAsHiddenNamesDo(t *testing.T) {
	partitioned := table(t, t.TempDir(), "n INT, _day STRING")
	partitioned.PartitionKeys = []string{"_day"}
	ct.WriteAll(t, partitioned, `{"n":1,"_day":"x"}`)
	ct.Equal(t, ct.Rows(t, partitioned), "+I[1, x]")
}
