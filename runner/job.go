package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/internal/checkpoint"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/operator/aggregate"
	"github.com/fsqlc/fsqlc/runner/internal/operator/batch"
	"github.com/fsqlc/fsqlc/runner/internal/state"
	"github.com/fsqlc/fsqlc/runner/internal/task"
	"github.com/fsqlc/fsqlc/vfs"
)

// Job is one run of a plan.
type Job struct {
	plan    *execnode.Plan
	stored  func() (*storedPlan, error)
	options Options
	config  config
	graph   *graph.Graph
	nodes   []*node
	byGraph map[*graph.Node]*node

	// prepare fills in the fields up to the next gap, once.
	prepare func() error
	endless bool
	// onlyExternal says that the rows of all sinks outlive the job.
	onlyExternal bool
	launched     checkpoint.Launch
	// folderPath is "" where the job keeps no checkpoints. folderRoot is that of the script's first job.
	folderPath, folderRoot string
	folderFiles            vfs.FS
	// indexed is the job's name in Options.JobIndexes, where its folder is the default one.
	indexed string
	// interim says that the folder only records the end of the job, until its script has ended too.
	interim bool

	// identity is the folder's, where there is one.
	identity string
	// superseded names the checkpoint of an earlier run that has finished, which this one does not go on from.
	superseded                                 string
	weighed, started, hasCheckpoint, committed bool
	attempt

	awaitTurn func(who string)
	progress  progress
	// settling takes the requests of Settle, and ended is closed when Run returns.
	settling chan chan error
	ended    chan struct{}
}

// attempt is what a restart makes anew.
type attempt struct {
	// resolved are the tables with their variables filled in, and secrets the values that no error may show.
	resolved []*relplan.Table
	secrets  []string
	// folder is nil where the job keeps no checkpoints, and restored where it starts afresh.
	folder              *checkpoint.Folder
	restored            *checkpoint.Manifest
	restoredIsCommitted bool
	origin              string
	// runsAgain says that the attempt only commits what an earlier run had left, and that this run comes next.
	runsAgain bool
	// cleanups run in reverse when the attempt ends.
	cleanups []func() error
}

// node is a node of the graph, with what runs it.
type node struct {
	*graph.Node
	*task.Binding
	// table is that of a source or a sink, with its variables filled in.
	table  *relplan.Table
	source connector.Source
	sink   connector.Sink
	// keySets are what a hash join fills for the sources that it prunes.
	keySets []*batch.KeySet
	// saved is the node's part of the checkpoint that the job starts from, or nil.
	saved *checkpoint.Node
	// earlier is set where that part must be migrated into the operators.
	earlier   *earlier
	operators []operator.Operator
	// log is nil unless the node has state and the job keeps checkpoints.
	log *checkpoint.Log
}

// Run runs a plan until its input ends, it fails, ctx is done or Options.Stop is closed.
func Run(ctx context.Context, plan *execnode.Plan, options Options) (Report, error) {
	job, err := NewJob(plan, options)
	if err != nil {
		return Report{}, err
	}
	err = job.Run(ctx)
	return job.Report(), err
}

// NewJob checks a plan and lays out its graph. It touches nothing outside the process.
func NewJob(plan *execnode.Plan, options Options) (*Job, error) {
	j := &Job{plan: plan, options: options.withDefaults(), byGraph: map[*graph.Node]*node{}}
	j.stored = sync.OnceValues(func() (*storedPlan, error) { return store(plan) })
	j.prepare = sync.OnceValue(func() error { return j.withoutSecrets(guarded("the job", j.locate)) })
	j.awaitTurn = operator.TurnsOf(j.options.Clock)
	j.settling, j.ended = make(chan chan error), make(chan struct{})
	for _, n := range plan.Nodes {
		if err := n.Check(); err != nil {
			return nil, source.Errorf(n.Span, "bad-plan", "node %d cannot run: %v", n.ID, err)
		}
	}
	var err error
	if j.config, err = readConfig(plan, j.options); err != nil {
		return nil, err
	}
	j.options.Files = WithS3(j.options.Files, j.filledSettings())
	running := aggregate.WithOwnPartials(plan)
	if j.graph, err = graph.Build(running, options.Settings); err != nil {
		return nil, err
	}
	if j.options.LateRows != nil {
		j.graph.KeepLateRows(running)
	}
	useSpareCore(j.graph)
	if plan.Batch {
		shareBatchMemory(j.graph, j.config.memory.Limit())
	}
	for _, g := range j.graph.Nodes {
		n := &node{Node: g, Binding: task.NewBinding(g)}
		j.nodes, j.byGraph[g] = append(j.nodes, n), n
	}
	return j, nil
}

// Endless reports whether the job has a source that never ends. It is not called beside Run.
func (j *Job) Endless() (bool, error) {
	err := j.prepare()
	return j.endless, err
}

// Run runs the job, once, and restarts it after a passing fault. Report tells of it meanwhile and afterwards.
func (j *Job) Run(ctx context.Context) (err error) {
	defer close(j.ended)
	j.progress.start()
	defer j.progress.stop()
	if err := j.prepare(); err != nil {
		return err
	}
	if j.folderPath == "" && j.endless && j.config.savepointDir != "" {
		// A savepoint is a copy of a checkpoint, so there has to be a folder.
		if j.folderFiles, j.folderPath, err = j.options.Files.TempFolder(""); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, j.folderFiles.RemoveFolder(j.folderPath)) }()
	}
	return j.runWithRestarts(ctx)
}

func (j *Job) runAttempt(ctx context.Context) error {
	j.attempt = attempt{}
	for _, n := range j.nodes {
		n.Reset()
		n.source, n.sink, n.keySets, n.saved, n.log = nil, nil, nil, nil, nil
	}
	err := guarded("the job", func() error { return j.run(ctx) })
	for _, cleanup := range slices.Backward(j.cleanups) {
		if failure := guarded("the end of the job", cleanup); err == nil {
			err = failure
		}
	}
	return err
}

// ErrEnded is the answer of Settle where the job has ended.
var ErrEnded = errors.New("the job has ended")

// Settle takes a checkpoint now, beside Run. When it returns, the rows that the sources had read and all
// that the clock had made due have reached the sinks, and are committed.
func (j *Job) Settle(ctx context.Context) error {
	done := make(chan error, 1)
	select {
	case j.settling <- done:
	case <-j.ended:
		return ErrEnded
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-done:
		return err
	case <-j.ended:
		if len(done) > 0 {
			return <-done
		}
		return ErrEnded
	case <-ctx.Done():
		return ctx.Err()
	}
}

// runsWhole reports whether the job can only start from the start of its input.
func (j *Job) runsWhole() bool { return j.plan.Batch || j.interim || j.folderPath == "" && !j.endless }

func (j *Job) atEnd(cleanup func() error) { j.cleanups = append(j.cleanups, cleanup) }

func (j *Job) run(ctx context.Context) error {
	// Connectors may still need their context while they close, so it is cancelled last.
	ctx, cancel := context.WithCancel(ctx)
	j.atEnd(func() error { cancel(); return nil })
	running, abort := context.WithCancel(ctx)
	defer abort()

	if err := j.openFolder(ctx); err != nil {
		return err
	}
	var subtasks int
	for _, chain := range j.graph.Chains {
		subtasks += chain[0].Parallelism
	}
	events := make(chan task.Event, task.EventsPerTask*subtasks)
	tasks, err := j.buildTasks(running, events)
	if err != nil {
		return err
	}
	if err := j.restore(ctx); err != nil {
		return err
	}
	if err := j.openSinks(ctx); err != nil {
		return err
	}
	if j.restored != nil && j.restored.Finished {
		return j.endFinished(ctx)
	}
	if err := j.openSources(ctx); err != nil {
		return err
	}
	if j.options.Started != nil && !j.started {
		j.options.Started(j.folder != nil && !j.runsWhole())
	}
	j.started = true
	group, failed := errgroup.WithContext(running)
	context.AfterFunc(failed, abort)
	for _, t := range tasks {
		group.Go(t.Run)
	}
	c := &coordinator{Job: j, tasks: tasks, events: events}
	group.Go(func() error { return guarded("a checkpoint", func() error { return c.run(running) }) })
	defer j.awaitTurn("the job")
	return group.Wait()
}

// endFinished follows the commit of a checkpoint that was taken at the end of all input.
func (j *Job) endFinished(ctx context.Context) error {
	if err := j.commitRewritten(ctx); err != nil {
		return err
	}
	if j.folder != nil && j.folder.Latest != nil {
		if err := j.folder.Tidy(); err != nil {
			return err
		}
	}
	j.progress.update(func(r *Report) {
		if j.started {
			r.Outcome = Finished
		} else if !j.runsAgain {
			r.Outcome = AlreadyFinished
		}
	})
	return nil
}

// buildTasks makes the connectors and operators. All that a job is refused for shows here or in restore,
// before any table is touched.
func (j *Job) buildTasks(ctx context.Context, events chan<- task.Event) ([]*task.Task, error) {
	bindings := map[*graph.Node]*task.Binding{}
	for _, n := range j.nodes {
		if err := j.bind(n); err != nil {
			return nil, err
		}
		bindings[n.Node] = n.Binding
	}
	config := task.Config{Bindings: bindings, Clock: j.options.Clock, Files: j.options.Files, BatchRows: j.options.batchRows(), Events: events}
	config.MaxLead, config.AlignAboveBytes = j.maxLead(), j.alignAboveBytes()
	if j.plan.Batch {
		config.QueryStart = j.options.Clock.Now()
	}
	tasks, err := task.Build(ctx, j.graph, config)
	for _, t := range tasks {
		j.atEnd(t.Close)
	}
	return tasks, err
}

func (j *Job) bind(n *node) (err error) {
	switch n.Role {
	case graph.Source:
		n.source, err = j.newSource(n.Node)
	case graph.Sink:
		n.sink, err = j.newSink(n.Node)
	default:
		for range n.Parallelism {
			n.Stores = append(n.Stores, state.NewStore())
		}
		if j.options.LateRows != nil {
			n.NewLateWriter = func() task.LateWriter { return lateRowWriter(n.Node, j.options.LateRows) }
		}
		n.Construct, err = j.constructor(n.Node)
		n.Construct = n.remembering(n.Construct)
	}
	return err
}

func (j *Job) withRole(role graph.Role) []*node {
	return slices.DeleteFunc(slices.Clone(j.nodes), func(n *node) bool { return n.Role != role })
}

func (n *node) savedData() [][]byte {
	if n.saved == nil {
		return nil
	}
	return n.saved.Data
}

func (j *Job) openSinks(ctx context.Context) error {
	for _, n := range j.withRole(graph.Sink) {
		j.atEnd(n.sink.Close)
		var err error
		if n.Writers, err = n.sink.Open(ctx, n.Parallelism, n.savedData()); err != nil {
			return err
		}
		for _, writer := range n.Writers {
			j.atEnd(writer.Close)
		}
	}
	return nil
}

func (j *Job) openSources(ctx context.Context) error {
	for _, n := range j.withRole(graph.Source) {
		var err error
		if n.Readers, err = n.source.Open(ctx, n.Parallelism, n.savedData()); err != nil {
			return err
		}
		for _, reader := range n.Readers {
			j.atEnd(reader.Close)
		}
	}
	return nil
}

// guarded turns a panic into an error.
func guarded(where string, work func() error) (err error) {
	defer task.Recover(where, &err)
	return work()
}
