package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/tool/flinkstate"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/vfs"
)

// loadStopped returns the runner's savepoint at a path. A checkpoint folder stands for the savepoint of its latest checkpoint.
func loadStopped(files vfs.FS, path string) (*runner.Checkpoint, error) {
	latest, err := runner.LoadCheckpoint(files, path)
	if source.DiagnosticsOf(err) != nil && source.DiagnosticsOf(err)[0].Code == "no-checkpoint" {
		return nil, fmt.Errorf("%s is no savepoint: it has neither Flink's %s nor a checkpoint of the runner", vfs.Location(path), savepoint.MetadataFile)
	} else if err != nil {
		return nil, err
	}
	return latest.Stop()
}

// moveToFlink writes Flink's savepoint for what a job takes of the runner's.
func (a *app) moveToFlink(ctx context.Context, from *runner.Checkpoint, to loadedJob, target flinkstate.Target) error {
	run, err := to.session.NewRun(to.job, runner.Options{})
	if err != nil {
		return err
	}
	target.Plan = target.Plan.Clone()
	replaced := replacePaths(target.Plan, absolutePaths(target.Plan))
	for _, table := range slices.Sorted(maps.Keys(replaced)) {
		a.notef("In the new plan, the 'path' of `%s` is %s.", table, replaced[table])
	}
	return flinkstate.Write(ctx, run.ReadState(from, target.Diff), target)
}

// moveToRunner writes the runner's savepoint for what a job takes of Flink's.
func moveToRunner(ctx context.Context, from *flinkstate.Job, to loadedJob, target flinkstate.Target) error {
	run, err := to.session.NewRun(to.job, runner.Options{})
	if err != nil {
		return err
	}
	return run.WriteSavepoint(ctx, target.Folder, from.State(target.Plan, target.Diff, target.Now))
}

// queryCheckpoint runs SQL over the runner's state. The states that the query names go through a savepoint of Flink's in the temporary folder.
func (a *app) queryCheckpoint(ctx context.Context, files vfs.FS, path, query string) (err error) {
	from, err := runner.LoadCheckpoint(files, path)
	if err != nil {
		return err
	}
	job, err := a.readPlan(from.Path, from.Plan)
	if err != nil {
		return err
	}
	run, err := runner.NewJob(job.Plan, runner.Options{})
	if err != nil {
		return err
	}
	temporary, folder, err := files.TempFolder("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, temporary.RemoveFolder(folder)) }()
	tables, err := flinkstate.ForQuery(ctx, run.ReadState(from, nil), query, flinkstate.Target{Files: temporary, Folder: folder, Plan: job.Plan, Now: time.Now()})
	if err != nil {
		return err
	}
	return a.queryState(ctx, tables, query)
}
