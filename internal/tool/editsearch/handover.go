package editsearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/internal/tool/flinkstate"
	"github.com/fsqlc/fsqlc/internal/tool/realflink"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/vfs"
)

// Handover is one job that runs on the runner, then on Flink, and then on the runner again.
type Handover struct {
	Seed   uint64
	Number int
	// SQL has the script of each of the three runs. Edited says that they differ in more than their parallelism and backend.
	SQL    [3]string
	Edited bool
	// ToKafka says that the sinks are topics, and FromKafka that all the sources are.
	FromKafka, ToKafka bool
	// Refused says why the job does not move. Why says what failed, or which row is wrong.
	Refused, Why string

	last               *Job
	jobs               [3]*fsqlc.Job
	savepoint, printed string
}

func (h *Handover) String() string {
	return fmt.Sprintf("seed %d, job %d: %s%s\n  first:\n%s  on Flink:\n%s  last:\n%s", h.Seed, h.Number, h.Refused, h.Why, indented(h.SQL[0]), indented(h.SQL[1]), indented(h.SQL[2]))
}

// HandOver moves so many random jobs to Flink and back, and compares their sinks with those of a run from the start.
// report also gets the jobs that are refused, which do not count.
func (f *Flink) HandOver(ctx context.Context, seed uint64, jobs int, report func(*Handover)) error {
	random := rand.New(rand.NewPCG(seed, 0))
	var moving []*Handover
	step := func(do func(*Handover, *Data) error) func(*Data) error {
		return func(data *Data) error {
			for _, h := range moving {
				if h.Why == "" {
					if err := do(h, data); ctx.Err() != nil {
						return ctx.Err()
					} else if err != nil {
						h.Why = err.Error()
					}
				}
			}
			return nil
		}
	}
	err := withParts(ctx, f, random, []int{18, 34}, func(data *Data) error {
		for number := 1; len(moving) < jobs && ctx.Err() == nil; number++ {
			h := &Handover{Seed: seed, Number: number}
			if !f.draw(h, random, data) {
				continue
			}
			err := f.leaveRunner(ctx, h, data)
			if found := source.DiagnosticsOf(err); found != nil && found.OnlyUnsupported() {
				h.Refused = found[0].Message
				report(h)
			} else if moving = append(moving, h); err != nil {
				h.Why = err.Error()
			}
		}
		return ctx.Err()
	}, step(func(h *Handover, data *Data) error { return f.visitFlink(ctx, h, data) }), step(func(h *Handover, data *Data) error { return h.end(ctx, data) }))
	for _, h := range moving {
		report(h)
	}
	return err
}

// draw gives a handover a random job, and reports whether that compiles. A wide job may be edited, in a way that migrates, at one move.
func (f *Flink) draw(h *Handover, random *rand.Rand, data *Data) bool {
	versions, editedAt := [3]*Job{NewJob(random, f)}, 0
	if random.IntN(2) == 0 {
		versions[0], editedAt = newWideJob(random, f), random.IntN(3)
	}
	w := writing{traits: f.traits(), data: data}
	if h.ToKafka = random.IntN(3) == 0; h.ToKafka {
		w.sinks = fmt.Sprintf("'connector' = 'upsert-kafka', 'topic' = '%s%d_{sink}', 'properties.bootstrap.servers' = '%s', 'key.format' = 'json', 'value.format' = 'json', "+
			"'sink.delivery-guarantee' = '%s', 'sink.transactional-id-prefix' = '%[1]s%[2]d_{sink}', 'properties.transaction.timeout.ms' = '600000'",
			data.prefix, h.Number, f.brokers, pick(random, []string{"at-least-once", "exactly-once"}))
	}
	for i := range versions {
		if i > 0 {
			versions[i] = versions[i-1].clone()
			versions[i].settings = merge(versions[i].settings, roll(random, []knob{tasks, backend}, 0))
		}
		for tries := 0; i > 0 && i == editedAt && !h.Edited && tries < 20; tries++ {
			edit := versions[i-1].editedWidely(random, f)
			if text, _ := edit.script(w); keepsResults(versions[i-1], edit) {
				after, err := compile(text)
				if h.Edited = err == nil && (&Trial{before: h.jobs[i-1], after: after}).migratesExactly(); h.Edited {
					versions[i] = edit.Job
				}
			}
		}
		var err error
		h.SQL[i], _ = versions[i].script(w)
		if h.jobs[i], err = compile(h.SQL[i]); err != nil {
			return false
		}
		h.jobs[i].Plan = printing(h.jobs[i])
	}
	h.last = versions[2]
	h.FromKafka = !slices.ContainsFunc(scansOf(h.jobs[0].Plan), func(n *execnode.Node) bool { return n.Table().Connector() == specs.Filesystem.Name })
	return true
}

// keepsResults reports whether an edit of a wide job leaves the rows that its sink has as they should be.
func keepsResults(old *Job, e *Edit) bool {
	return maps.Equal(old.meaningfulSettings(), e.meaningfulSettings()) && e.settings[stateTTL] != shortTTL &&
		!slices.ContainsFunc(e.Steps, func(step string) bool {
			return strings.Contains(step, "table: ") || strings.Contains(step, " uses ") || strings.Contains(step, " ids ")
		})
}

func (f *Flink) leaveRunner(ctx context.Context, h *Handover, data *Data) (err error) {
	for _, sink := range h.jobs[0].Plan.Sinks() {
		if h.ToKafka {
			err = cmp.Or(err, f.createTopics(ctx, placeOf(sink)))
		}
	}
	if err != nil {
		return err
	}
	stopped, printed, err := stopRunner(ctx, data, h.jobs[0], nil)
	if err != nil {
		return err
	}
	saved, err := runner.LoadCheckpoint(vfs.Local(), stopped)
	if err != nil {
		return err
	}
	diff, job, err := h.prepare(1)
	if err != nil {
		return err
	}
	h.savepoint, h.printed = stopped+"-for-flink", printed
	// So little memory has even these jobs sort on disk.
	return flinkstate.Write(ctx, job.ReadState(saved, diff), flinkstate.Target{Files: vfs.Local(), Folder: h.savepoint, Plan: h.jobs[1].Plan, Now: time.Now(), Memory: 2048})
}

// prepare compares one of the runs with the one before it.
func (h *Handover) prepare(run int) (*plandiff.Diff, *runner.Job, error) {
	diff := plandiff.CompareEngines(h.jobs[run-1].Plan, h.jobs[run].Plan)
	if len(diff.Unsafe()) > 0 {
		return nil, nil, errors.New(plandiff.Report{Diff: diff}.Text())
	}
	diff.KeepIDs()
	job, err := runner.NewJob(h.jobs[run].Plan, runner.Options{Settings: h.jobs[run].Settings})
	return diff, job, err
}

func (f *Flink) visitFlink(ctx context.Context, h *Handover, data *Data) error {
	answer, err := f.ask(h.jobs[1], realflink.Request{Restore: h.savepoint, Stop: f.stopAfter(data, h.jobs[1], 1)})
	if h.printed += answer.Printed; err != nil {
		return err
	}
	stopped, err := savepoint.Open(vfs.Local(), answer.Savepoint)
	if err != nil {
		return err
	}
	old, err := flinkstate.Tie(stopped, flinkstate.Match{Plan: h.jobs[1].Plan, HasIDs: true})
	if err != nil {
		return err
	}
	diff, job, err := h.prepare(2)
	if err != nil {
		return err
	}
	h.savepoint = answer.Savepoint + "-for-runner"
	return job.WriteSavepoint(ctx, h.savepoint, old.State(h.jobs[2].Plan, diff, time.Now()))
}

var topicSink = regexp.MustCompile(`(?m)^CREATE TABLE (out\d+) (.*'upsert-kafka'.*)\);$`)

// end runs the job to the end of its input, and returns how a sink differs from that of a run from the start.
func (h *Handover) end(ctx context.Context, data *Data) error {
	_, printed, err := runUntilRead(ctx, h.jobs[2], nil, runner.Options{From: h.savepoint, CheckpointDir: h.savepoint + "-checkpoints"})
	h.printed += printed
	for _, sink := range topicSink.FindAllStringSubmatch(h.SQL[2], -1) {
		if err == nil {
			printed, err = runToEnd(ctx, fmt.Sprintf("CREATE TABLE held %s, 'properties.isolation.level' = 'read_committed');\n"+
				"CREATE TABLE %s WITH ('connector' = 'print') LIKE held (EXCLUDING OPTIONS); INSERT INTO %[2]s SELECT * FROM held", sink[2], sink[1]))
			h.printed += printed
		}
	}
	if err != nil {
		return err
	}
	reference := h.last.clone()
	reference.settings = reference.meaningfulSettings()
	text, _ := reference.script(writing{data: data})
	printed, err = runToEnd(ctx, text)
	for _, i := range reference.inserts {
		if why := (expectation{sink: i.sink, promise: plandiff.AsIfAlways, want: written(printed, i.sink)}).broken(h.printed); why != "" && err == nil {
			err = errors.New(why)
		}
	}
	return err
}
