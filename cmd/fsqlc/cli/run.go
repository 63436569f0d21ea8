package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/internal/tool/status"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/validate"
	"github.com/fsqlc/fsqlc/vfs"
)

// scriptRun is one `fsqlc run`: its flags, and what its jobs share.
type scriptRun struct {
	*app
	options           runner.Options
	lateRows, metrics string
	dropState, quiet  bool

	session *fsqlc.Session
	watcher *watcher
	// stop ends all the jobs as a signal does.
	stop context.CancelFunc
	// endless holds the jobs that run while the script goes on, and runs all that were started.
	endless errgroup.Group
	runs    []*runner.Job
}

func (a *app) runCommand() *cobra.Command {
	r := &scriptRun{app: a}
	command := &cobra.Command{
		Use:   "run JOB",
		Short: "Run a script or a compiled plan on this machine",
		Long: "Run a script or a compiled plan on this machine.\n" +
			"SIGINT or SIGTERM stops it, with a savepoint if it keeps checkpoints. The same command then goes on from there.",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return r.run(command.Context(), args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&r.options.CheckpointDir, "checkpoint-dir", "", "keep checkpoints in `DIR`, and resume from there")
	flags.StringVar(&r.options.From, "from", "", "start from the `SAVEPOINT`")
	flags.BoolVar(&r.dropState, "allow-non-restored-state", false, "drop state for which an edited job has no use")
	flags.StringVar(&r.lateRows, "late-rows", "", "append the rows that are dropped as late to `FILE`, as lines of JSON")
	flags.StringVar(&r.metrics, "metrics", "", "serve Prometheus metrics at `ADDR`: a port on loopback, or host:port")
	flags.BoolVarP(&r.quiet, "quiet", "q", false, "leave out the progress line, notes and the summary")
	return command
}

func (r *scriptRun) run(ctx context.Context, path string) (err error) {
	r.runsJobs = true
	var script *fsqlc.Script
	if r.session, script, err = r.load(path); err != nil {
		return err
	}
	if r.options.From != "" && len(script.Jobs()) > 1 {
		return usagef("--from needs a script of one job, and this one has %d", len(script.Jobs()))
	}
	// The collector would let garbage grow as large as the state, past what the machine has.
	debug.SetMemoryLimit(runner.MemoryLimit() / 4 * 3)
	r.watcher = newWatcher(r.app, r.quiet)
	r.options.Stdout, r.options.Stderr, r.options.Warn = r.watcher.around(r.stdout), r.watcher.around(r.stderr), r.watcher.warn
	r.options.DefaultCheckpointRoot, r.options.ScriptJobs = filepath.Join(".fsqlc", "checkpoints"), countRuns(script)
	if path != "-" {
		r.options.Script = vfs.Absolute(path)
		r.options.JobIndexes = jobIndexes(r.options.Script)
	}
	if cache, err := os.UserCacheDir(); err == nil {
		r.options.Witnesses = filepath.Join(cache, "fsqlc", "commits")
	}
	if r.dropState {
		r.options.Settings = settings.Settings{settings.IgnoreUnclaimedState.Name: "true"}
	}
	if r.lateRows != "" {
		file, openErr := os.OpenFile(r.lateRows, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		r.options.LateRows = file
	}
	if r.metrics != "" {
		stop, err := r.watcher.serveMetrics(r.metrics)
		if err != nil {
			return err
		}
		defer stop()
	}
	// After the first signal the handler goes, so that a second one ends the process. It stays for a moment, since
	// timeout(1) sends one signal twice: to the process and to its group.
	signalled, release := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt, syscall.SIGTERM)
	defer release()
	context.AfterFunc(signalled, func() { time.AfterFunc(100*time.Millisecond, release) })
	stopping, stop := context.WithCancel(signalled)
	defer stop()
	r.options.Stop, r.stop = stopping.Done(), stop
	defer r.watcher.start()()
	return r.execute(ctx, script)
}

func countRuns(script *fsqlc.Script) (count int) {
	for _, step := range script.Steps {
		switch op := step.Operation.(type) {
		case *validate.Job, *validate.ExecutePlan:
			count++
		case *validate.CompilePlan:
			if op.Execute {
				count++
			}
		case nil:
			if step.Job != nil {
				count++
			}
		}
	}
	return count
}

// jobIndexes are two, since the folder of a script may be read-only, and its job may be run by another user.
func jobIndexes(script string) []string {
	indexes := []string{filepath.Join(filepath.Dir(script), ".fsqlc", "jobs")}
	if cache, err := os.UserCacheDir(); err == nil {
		indexes = append(indexes, filepath.Join(cache, "fsqlc", "jobs"))
	}
	return indexes
}

// errStopped keeps the script's later jobs from starting.
var errStopped = errors.New("the script was stopped")

func (r *scriptRun) execute(ctx context.Context, script *fsqlc.Script) error {
	err := r.session.Execute(ctx, script, r.options.Stdout, r.runJob)
	if err != nil {
		r.stop()
	}
	stopped := errors.Is(err, errStopped)
	if stopped {
		err = nil
	}
	if err = cmp.Or(r.endless.Wait(), err); err != nil || stopped {
		return err
	}
	if slices.ContainsFunc(r.runs, func(run *runner.Job) bool { return run.Report().Outcome == runner.Stopped }) {
		return nil
	}
	for _, run := range r.runs {
		err = errors.Join(err, run.EndScript())
	}
	return err
}

// runJob returns when the job has ended or, if that is an INSERT which never ends, when it has started.
func (r *scriptRun) runJob(ctx context.Context, job *fsqlc.Job) error {
	select {
	case <-r.options.Stop:
		if len(r.runs) > 0 {
			return errStopped
		}
	default:
	}
	options, started := r.options, make(chan struct{})
	r.options.EarlierJobs++
	options.Started = func(bool) { close(started) }
	table := newResultTable(options.Stdout, job)
	if table != nil {
		options.Collect = table.add
	}
	run, err := r.session.NewRun(job, options)
	if err != nil {
		return err
	}
	endless, err := run.Endless()
	if err != nil {
		return err
	}
	r.runs, r.options.EarlierFolders = append(r.runs, run), append(r.options.EarlierFolders, run.Report().Checkpoints.Dir)
	if !endless || table != nil || settings.AwaitInserts.Get(job.Settings) {
		if err := r.runToEnd(ctx, run, table); err != nil || run.Report().Outcome != runner.Stopped {
			return err
		}
		return errStopped
	}
	ended := make(chan struct{})
	r.endless.Go(func() error {
		defer close(ended)
		err := r.runToEnd(ctx, run, nil)
		if err != nil {
			r.stop()
		}
		return err
	})
	select {
	case <-started:
	case <-ended:
	}
	return nil
}

func (r *scriptRun) runToEnd(ctx context.Context, run *runner.Job, table *resultTable) error {
	err := r.watcher.watch(ctx, run)
	if err == nil && table != nil {
		err = table.close()
	}
	report := run.Report()
	for _, warning := range status.DroppedRows(report) {
		r.watcher.warn(warning)
	}
	// A job that does nothing says so even when it is to be quiet.
	if err == nil && (report.Outcome == runner.AlreadyFinished || !r.quiet && (table == nil || report.Checkpoints.Dir != "")) {
		r.watcher.withoutLine(func() { r.notef("%s", status.Summary(report)) })
	}
	return err
}
