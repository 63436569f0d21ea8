//go:build integration

package flinkstate

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/tool/realflink"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/vfs"
)

func TestEveryKindOfStateGoesOnInEachFlink(t *testing.T) {
	for version, backends := range map[settings.FlinkVersion][]string{
		settings.Flink120: {"hashmap"}, settings.Flink22: {"hashmap", "rocksdb"}, settings.Flink23: {"hashmap"},
	} {
		t.Run(version.String(), func(t *testing.T) {
			flink, err := realflink.Start(t.Context(), realflink.Options{Version: version.String()})
			check(t, err)
			defer flink.Close()
			for _, backend := range backends {
				m := &mover{T: t, flink: version, folder: t.TempDir(), queries: movingQueries}
				addRows(t, m.folder, 0, 26)
				moved := m.toFlink(m.run("", 26))
				addRows(t, m.folder, 26, 47)
				answer := m.ask(flink, settings.Settings{"state.backend.type": backend}, realflink.Request{Restore: moved, Stop: &realflink.Stop{AfterRows: 21}})
				check(t, answer.Err())
				back := m.toRunner(answer.Savepoint)
				addRows(t, m.folder, 47, 70)
				m.run(back, 23)
				m.expectAsOneRun(70)
			}
		})
	}
}

func (m *mover) ask(flink *realflink.JVM, s settings.Settings, request realflink.Request) realflink.Answer {
	request.Plan, request.Settings, request.Timeout = string(must(m.job().JSON())), s, cmp.Or(request.Timeout, 10*time.Minute)
	answer := must(flink.Ask(request))
	m.printed.WriteString(answer.Printed)
	return answer
}

var keptCheckpoints = flag.String("keep-checkpoints", "", "a folder that gets the retained checkpoints of TestARetainedCheckpointIsRead")

// A job that is cancelled leaves incremental checkpoints, whose files lie in a folder that they share.
func TestARetainedCheckpointIsRead(t *testing.T) {
	flink, err := realflink.Start(t.Context(), realflink.Options{})
	check(t, err)
	defer flink.Close()
	m, folder := &mover{T: t, folder: t.TempDir(), queries: []string{movingQueries[2], movingQueries[4], movingQueries[19]}}, cmp.Or(*keptCheckpoints, t.TempDir())
	addRows(t, m.folder, 0, 38)
	m.ask(flink, settings.Settings{
		"state.backend.type": "rocksdb", "execution.checkpointing.incremental": "true", "execution.checkpointing.interval": "1 s",
		"execution.checkpointing.dir": "file://" + folder, "execution.checkpointing.externalized-checkpoint-retention": "RETAIN_ON_CANCELLATION",
		"execution.checkpointing.data-inline-threshold": "0",
	}, realflink.Request{Timeout: 30 * time.Second})
	retained := must(filepath.Glob(filepath.Join(folder, "*", "chk-*", savepoint.MetadataFile)))
	if len(retained) == 0 || len(must(filepath.Glob(filepath.Join(folder, "*", "shared", "*")))) == 0 {
		t.Fatal("no checkpoint with shared files was retained")
	}
	back := m.toRunner(retained[0])
	addRows(t, m.folder, 38, 70)
	m.run(back, 32)
	m.expectAsOneRun(70)
}

func TestFilesThatAreUnreadOrGrowing(t *testing.T) {
	flink, err := realflink.Start(t.Context(), realflink.Options{})
	check(t, err)
	defer flink.Close()
	in, out, moved := filepath.Join(t.TempDir(), "a größe"), t.TempDir(), t.TempDir()
	check(t, os.Mkdir(in, 0o700))
	addRows(t, in, 0, 2)
	addRows(t, in, 2, 3)
	job := func(monitor, sink string) *fsqlc.Job {
		script := fmt.Sprintf("CREATE TABLE t (id INT) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'json' %s);"+
			"CREATE TABLE o (id INT) WITH (%s); INSERT INTO o SELECT * FROM t", in, monitor, sink)
		return must(must(fsqlc.NewSession(fsqlc.Config{})).Load(source.NewFile("job.sql", script))).Jobs()[0]
	}
	once, unread := job("", "'connector' = 'print'"), handover.File{Location: "file:" + filepath.Join(in, "2"), Size: must(os.Stat(filepath.Join(in, "2"))).Size()}
	state := handover.Job{1: {Position: func() (handover.Position, error) { return handover.Position{Unread: []handover.File{unread}}, nil }}}
	check(t, Write(t.Context(), state, Target{Files: vfs.Local(), Folder: moved, Plan: once.Plan}))
	if answer := must(flink.Ask(realflink.Request{Plan: string(must(once.JSON())), Restore: moved, Timeout: time.Hour})); answer.Printed != "+I[2]\n" {
		t.Errorf("%+v", answer)
	}
	taken := func(folder string, job *fsqlc.Job, next *execnode.Plan) handover.Job {
		return must(Tie(must(savepoint.Open(vfs.Local(), folder)), Match{Plan: job.Plan, HasIDs: true})).State(next, plandiff.CompareEngines(job.Plan, next), time.Now())
	}
	if back := must(taken(moved, once, once.Plan.Clone())[1].Position()); len(back.Unread) != 1 || back.Unread[0].Location != unread.Location {
		t.Error(back)
	}
	writing := job(", 'source.monitor-interval' = '100 ms'", "'connector' = 'filesystem', 'format' = 'json', 'path' = '"+out+"'")
	for drain, want := range map[bool]string{false: "a file that is still being written", true: "<nil>"} {
		answer, next := must(flink.Ask(realflink.Request{Plan: string(must(writing.JSON())), Stop: &realflink.Stop{AfterRows: 3, Drain: drain}, Timeout: time.Hour})), writing.Plan.Clone()
		check(t, answer.Err())
		state := taken(answer.Savepoint, writing, next)
		if err := must(runner.NewJob(next, runner.Options{})).WriteSavepoint(t.Context(), t.TempDir(), state); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with a drain, %v: %v", drain, err)
		} else if drain && len(must(state[1].Position()).Read) != 2 {
			t.Error("the files that were read are forgotten")
		}
	}
}
