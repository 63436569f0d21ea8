package golden

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/runner/connector"
)

// player takes one job through the steps of a case. After each step it waits until the job has done
// all that follows from it, so that the order of the steps is the order of events.
type player struct {
	*trial
	session   *fsqlc.Session
	job       *fsqlc.Job
	variation Variation
	codec     *rowCodec
	tables    map[catalog.Identifier]*relplan.Table
	kinds     map[catalog.Identifier]types.ChangelogMode
	// periodic holds the tables that make one watermark after the rows of a step.
	periodic map[catalog.Identifier]bool
	clock    *runner.ManualClock
	// given holds, by table, the batches so far, for lookups.
	given       sync.Map
	checkpoints string

	// The run in hand. running is done once it has ended, and outcome then has its error.
	run     *runner.Job
	feeds   []*feed
	running context.Context
	stop    chan struct{}
	outcome error
}

// startOfClock is the processing time until a step sets it.
var startOfClock = time.Unix(0, 0)

func (t *trial) play(ctx context.Context, session *fsqlc.Session, job *fsqlc.Job) (err error) {
	p := &player{trial: t, session: session, job: job, codec: t.codec(job), clock: runner.NewManualClock(startOfClock)}
	p.tables, p.kinds = inputTables(job.Plan)
	if t.options.Variation != nil {
		p.variation = *t.options.Variation
	}
	if t.inOrder {
		p.variation.Parallelism = 1
	}
	p.periodic = t.useFixtures(job.Plan)
	if !job.Plan.Batch && (t.has("restart") || p.variation.RestartAfter > 0) {
		if p.checkpoints, err = os.MkdirTemp("", "fsqlc-test-"); err != nil {
			return err
		}
		defer os.RemoveAll(p.checkpoints)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := p.start(ctx); err != nil {
		return err
	}
	if err = p.playSteps(ctx); err != nil && p.running.Err() == nil && !errors.Is(err, runner.ErrEnded) {
		cancel()
		<-p.running.Done()
		return err
	}
	<-p.running.Done()
	return cmp.Or(p.outcome, err)
}

func (p *player) playSteps(ctx context.Context) error {
	for _, s := range p.steps {
		if err := p.playStep(ctx, s); err != nil {
			return err
		}
	}
	// A batch job picks the order in which it reads its tables, so none may wait for another.
	var feeding errgroup.Group
	if !p.job.Plan.Batch {
		feeding.SetLimit(1)
	}
	for _, f := range p.feeds {
		feeding.Go(func() error { return f.sendAll(p.running, append(f.backlog, connector.Input{End: true})) })
	}
	return feeding.Wait()
}

func (p *player) start(ctx context.Context) (err error) {
	parallelism := strconv.Itoa(max(p.variation.Parallelism, 1))
	opened := make(chan *feed, countScans(p.job.Plan))
	p.feeds, p.stop = nil, make(chan struct{})
	options := runner.Options{
		Settings: settings.Settings{settings.Parallelism.Name: parallelism, settings.TableParallelism.Name: parallelism},
		Clock:    p.clock, BatchRows: p.variation.BatchRows, Stop: p.stop, CheckpointDir: p.checkpoints,
		Connectors: &connector.Registry{Connectors: []connector.Factory{p.connector(opened)}},
		// The runner's notes would be about the test's own restarts and folders.
		Warn: func(*source.Diagnostic) {},
	}
	if o := p.outputs[queryOutput]; o != nil {
		options.Collect = o.record
	}
	p.job.Settings = withoutRecovery(p.job.Settings)
	run, err := p.session.NewRun(p.job, options)
	if err != nil {
		return err
	}
	running, ended := context.WithCancel(context.WithoutCancel(ctx))
	p.run, p.running = run, running
	go func() {
		defer ended()
		p.outcome = run.Run(ctx)
		for _, node := range run.Report().Nodes {
			p.result.LateRows += int(node.LateRows)
		}
	}()
	for range cap(opened) {
		select {
		case f := <-opened:
			p.feeds = append(p.feeds, f)
		case <-running.Done():
			return p.outcome
		}
	}
	return nil
}

func (p *player) connector(opened chan<- *feed) connector.Factory {
	return connector.Factory{
		Name: fixtureConnector,
		Source: func(spec connector.SourceSpec) (connector.Source, error) {
			return &feed{spec: spec, opened: opened}, nil
		},
		Lookup: func(spec connector.LookupSpec) (connector.Lookup, error) { return lookupTable{spec, &p.given}, nil },
		Sink: func(spec connector.SinkSpec) (connector.Sink, error) {
			return recorder{record: p.outputs[outputID(spec.Table)].record}, nil
		},
	}
}

func (p *player) playStep(ctx context.Context, s step) error {
	switch s.kind {
	case "rows":
		return p.giveRows(ctx, s.value)
	case "watermark":
		return p.giveWatermarks(s.value)
	case "clock":
		now, err := p.readTime(s.value, types.TimestampLTZ(3))
		if err != nil {
			return err
		}
		p.clock.Set(time.UnixMilli(now))
		return p.settle()
	case "restart":
		return p.restart(ctx)
	}
	if p.options.Variation != nil {
		return nil
	}
	return p.check(s.value, outputIDs(p.job.Plan))
}

func (p *player) settle() error {
	if p.job.Plan.Batch || len(p.feeds) == 0 {
		return nil
	}
	if p.run.Settle(p.running) != nil {
		// The job has failed, and its outcome has the first cause.
		return runner.ErrEnded
	}
	return nil
}

func (p *player) restart(ctx context.Context) error {
	if p.checkpoints == "" {
		return nil
	}
	close(p.stop)
	if <-p.running.Done(); p.outcome != nil {
		return p.outcome
	}
	return p.start(ctx)
}
