package runner_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/internal/runnertest"
	"github.com/fsqlc/fsqlc/vfs"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed of the simulation")
	seeds     = flag.Uint64("seeds", 40, "how many seeds the simulation runs")
)

// orderFree are the jobs whose result is the same however the files are dealt out to readers.
var orderFree = []string{"aggregate-retracting", "aggregate-incremental", "window-hop", "window-cumulate", "window-session", "window-session-rows",
	"window-group", "window-rank", "window-deduplicate", "window-join", "over-unbounded", "over-rows", "over-range", "join",
	"join-updating", "join-anti", "join-interval", "top-append", "top-update", "top-retract", "keep-last", "keep-first",
	"sort-by-time", "match"}

// simulatedJobs are those of statefulJobs that are a query over the orders.
var simulatedJobs = slices.DeleteFunc(slices.Sorted(maps.Keys(statefulJobs)), func(name string) bool {
	return strings.Contains(statefulJobs[name], "CREATE TABLE")
})

var (
	simulatedPlans sync.Map
	simulatedTime  = time.UnixMilli(2e12)
)

// planOf returns a statement set that writes the changes of each job to a folder of its name.
func planOf(t *testing.T, jobs []string, options string) *execnode.Plan {
	name := fmt.Sprint(jobs, options)
	if plan, ok := simulatedPlans.Load(name); ok {
		return plan.(*execnode.Plan)
	}
	var definitions, inserts string
	for i, job := range jobs {
		// The keys of a JSON object are strings.
		sql := strings.ReplaceAll(statefulJobs[job], "COLLECT(MOD(amount, 4))", "COLLECT(CAST(MOD(amount, 4) AS STRING))")
		columns, _ := load(t, sql).Query()
		var declared []string
		for i, column := range columns {
			declared = append(declared, fmt.Sprint("c", i, " ", column.Type.AsNullable().SQL()))
		}
		last := strings.LastIndex(sql, ";") + 1
		definitions += fmt.Sprintf(`%s CREATE TABLE out%d (%s) WITH ('connector' = 'filesystem', 'path' = '/out/%s', 'format' = 'debezium-json' %s);`, sql[:last], i, strings.Join(declared, ", "), job, options)
		inserts += fmt.Sprintf("INSERT INTO out%d %s;", i, sql[last:])
	}
	plan := load(t, definitions+"EXECUTE STATEMENT SET BEGIN "+inserts+" END").Plan
	simulatedPlans.Store(name, plan)
	return plan
}

// simulation is one seed's job, input and faults.
type simulation struct {
	*testing.T
	*rand.Rand
	plan      *execnode.Plan
	oneReader bool
	input     []string
	disk      *runnertest.Disk
	clock     *runnertest.Scheduler
	story     []string
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	s := &simulation{T: t, Rand: rand.New(rand.NewPCG(seed, 15))}
	var jobs []string
	for _, i := range s.Perm(len(simulatedJobs))[:1+s.IntN(2)] {
		jobs = append(jobs, simulatedJobs[i])
	}
	slices.Sort(jobs)
	s.plan = planOf(t, jobs, oneOf(s.Rand, "", ", 'sink.rolling-policy.file-size' = '2 kb'"))
	s.oneReader = slices.ContainsFunc(jobs, func(job string) bool { return !slices.Contains(orderFree, job) })
	s.story = append(s.story, fmt.Sprint(jobs))
	// Rows are out of order but never late, and no two times or amounts are equal.
	customers, file := 2+s.IntN(20), ""
	for id, amount := range s.Perm(40 + s.IntN(160)) {
		at := time.Date(2024, 3, 1, 10, 0, id, id*1e6, time.UTC).Add(-time.Duration(s.IntN(4)) * time.Second)
		if file += fmt.Sprintf("%d,c%d,%d,%s\n", id, s.IntN(customers), amount, at.Format("2006-01-02 15:04:05.000")); s.IntN(8) == 0 {
			s.input, file = append(s.input, file), ""
		}
	}
	s.input = append(s.input, file)
	return s
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (s *simulation) reset() runner.Options {
	s.disk = runnertest.NewDisk()
	check(s.T, s.disk.MakeFolder("/in", vfs.Shared))
	for i, content := range s.input {
		check(s.T, vfs.WriteFile(s.disk, fmt.Sprintf("/in/%03d", i), vfs.Shared, []byte(content)))
	}
	return runner.Options{Variables: map[string]string{"ORDERS": "/in"}, Files: s.disk}
}

// output counts the rows that the published changes leave in each table.
func (s *simulation) output() map[string]int {
	rows := map[string]int{}
	check(s.T, vfs.Walk(s.disk, "/out", func(path string, _ fs.FileInfo) error {
		content, err := vfs.ReadFile(s.disk, path)
		for line := range strings.Lines(string(content)) {
			var change struct{ Before, After json.RawMessage }
			err = errors.Join(err, json.Unmarshal([]byte(line), &change))
			table := strings.Split(path, "/")[2]
			rows[table+string(change.After)]++
			rows[table+string(change.Before)]--
		}
		return err
	}))
	maps.DeleteFunc(rows, func(row string, count int) bool { return count == 0 || strings.HasSuffix(row, "null") })
	return rows
}

var errPowerCut = errors.New("the power is cut")

// faults fails the operations of one process, which it counts apart for each kind. afterwards is the kind that
// stands for the moment when a change has taken effect.
type faults struct {
	mutex   sync.Mutex
	planned map[moment]error
	counts  map[vfs.Operation]int
	cut     bool
}

// moment is the nth operation of a kind.
type moment struct {
	vfs.Operation
	nth int
}

const afterwards vfs.Operation = "the end of a change"

func (f *faults) intercept(operation vfs.Operation, _ string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.cut {
		return errPowerCut
	}
	f.counts[operation]++
	err := f.planned[moment{operation, f.counts[operation]}]
	f.cut = errors.Is(err, errPowerCut)
	return err
}

func (f *faults) cutPower() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.cut = true
}

func (s *simulation) planFaults() *faults {
	f := &faults{planned: map[moment]error{}, counts: map[vfs.Operation]int{}}
	for range s.IntN(5) {
		operation := oneOf(s.Rand, afterwards, afterwards, vfs.OpPut, vfs.OpPublish, vfs.OpRemove, vfs.OpWrite, vfs.OpSync, vfs.OpStage,
			vfs.OpRead, vfs.OpOpen, vfs.OpStat, vfs.OpList, vfs.OpCopy)
		f.planned[moment{operation, 1 + s.IntN(oneOf(s.Rand, 4, 12, 40))}] = oneOf[error](s.Rand, errPowerCut, syscall.EIO, syscall.EIO)
	}
	return f
}

// live runs one process of the job, until it finishes, is stopped or loses power. It reports whether it has finished.
func (s *simulation) live(options runner.Options, f *faults) (finished bool, _ error) {
	pacer, stop := runnertest.NewPacer(), make(chan struct{})
	pacer.OneReader, s.disk.AfterChange = s.oneReader, func() error { return f.intercept(afterwards, "") }
	options.Connectors, options.Stop, options.Clock = pacer.Registry(), stop, s.clock
	options.Files = vfs.Intercept(s.disk, func(operation vfs.Operation, path string) error {
		// Others may run between the steps of a checkpoint or a commit. Nobody holds a lock at these.
		if operation == vfs.OpPut || operation == vfs.OpPublish || operation == vfs.OpSync {
			s.clock.AwaitTurn(string(operation))
		}
		return f.intercept(operation, path)
	})
	options.CheckpointDir, options.BatchRows = "/checkpoints", oneOf(s.Rand, 1, 3, 1024)
	options.Settings = settings.Settings{
		settings.Parallelism.Name: fmt.Sprint(1 + s.IntN(4)), settings.StateMemory.Name: oneOf(s.Rand, "1", "8 kb", "1 gb", "1 gb", "1 gb"),
		settings.CheckpointInterval.Name: "1 d", settings.RestartStrategy.Name: "exponential-delay",
	}
	options.Warn = func(d *source.Diagnostic) {
		if d.Code == "restarting" {
			s.clock.Set(s.clock.Now().Add(time.Minute))
		}
	}
	steps := make([]int, 1+s.IntN(8))
	for i := range steps {
		steps[i] = s.IntN(4)
	}
	stops := s.IntN(2) == 0
	s.story = append(s.story, fmt.Sprint(options.Settings, " batch ", options.BatchRows, " steps ", steps, " stops ", stops, " faults ", f.planned))

	job, err := runner.NewJob(s.plan, options)
	if err != nil {
		return false, err
	}
	ctx, kill := context.WithCancel(s.Context())
	defer kill()
	hasEnded := false
	go func() {
		s.clock.AwaitTurn("the job")
		err = job.Run(ctx)
		s.clock.AwaitTurn("the job")
		hasEnded = true
	}()
	for i, batches := range steps {
		pacer.Allow(batches)
		if s.clock.Await("the user", func() bool { return hasEnded || pacer.AllWait() }); i < len(steps)-1 {
			s.clock.Set(s.clock.Now().Add(time.Duration(batches) * time.Second))
			_ = job.Settle(ctx) // It fails where the job does.
			s.clock.AwaitTurn("the user")
		}
	}
	if stops {
		close(stop)
	} else {
		f.cutPower()
		kill()
	}
	s.clock.Await("the user", func() bool { return hasEnded })
	if s.disk.AfterChange = nil; f.cut {
		s.disk.LosePower(s.IntN)
	}
	// An I/O error ends only a job that is being stopped.
	if err != nil && !errors.Is(err, context.Canceled) && !strings.Contains(err.Error(), errPowerCut.Error()) && !connector.IsPassing(err) {
		return false, err
	}
	outcome := job.Report().Outcome
	return err == nil && (outcome == runner.Finished || outcome == runner.AlreadyFinished), nil
}

// liveToTheEnd runs the job again and again.
func (s *simulation) liveToTheEnd(options runner.Options) (err error) {
	for finished := false; !finished && err == nil; {
		if finished, err = s.live(options, s.planFaults()); len(s.story) > 500 {
			return errors.New("the job gets no further")
		}
	}
	return err
}

// simulate returns the turns that the goroutines of a seed have taken.
func simulate(t *testing.T, seed uint64) []string {
	s := newSimulation(t, seed)
	cryptotest.SetGlobalRandom(t, seed)
	undisturbed := s.reset()
	undisturbed.Clock = runner.NewManualClock(simulatedTime)
	_, err := runner.Run(t.Context(), s.plan, undisturbed)
	check(t, err)
	want, options := s.output(), s.reset()
	synctest.Test(t, func(t *testing.T) {
		s.T, s.clock = t, runnertest.NewScheduler(simulatedTime, rand.New(rand.NewPCG(seed, 16)))
		if stuck := s.clock.Run(func() { err = s.liveToTheEnd(options) }); stuck != nil || err != nil {
			t.Fatalf("%v\n%s", errors.Join(stuck, err), strings.Join(s.story, "\n"))
		}
		if diff := cmp.Diff(want, s.output()); diff != "" {
			t.Errorf("the output differs (-want +got):\n%s\n%s", diff, strings.Join(s.story, "\n"))
		}
	})
	return s.clock.Trace
}

func forEachSeed(t *testing.T, count uint64, test func(t *testing.T, seed uint64)) {
	// Only one goroutine runs at a time, and a seed leaves little but garbage.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, seed) })
	}
}

func TestSimulatedFaultsLeaveTheOutputOfAnUndisturbedRun(t *testing.T) {
	forEachSeed(t, *seeds, func(t *testing.T, seed uint64) { simulate(t, seed) })
}

func TestASeedOfTheSimulationRepeatsTurnByTurn(t *testing.T) {
	forEachSeed(t, *seeds/4, func(t *testing.T, seed uint64) {
		first, again := simulate(t, seed), simulate(t, seed)
		for i := range max(len(first), len(again)) {
			if i == min(len(first), len(again)) || first[i] != again[i] {
				t.Fatalf("after %q come\n%q, and the second time\n%q", first[max(i-12, 0):i], first[i:min(i+4, len(first))], again[i:min(i+4, len(again))])
			}
		}
	})
}
