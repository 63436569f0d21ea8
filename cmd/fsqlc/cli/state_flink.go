package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/tool/flinkstate"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/vfs"
)

// oldJob is what the user says of the job that took one of Flink's savepoints.
type oldJob struct {
	path    string
	matches map[string]int
}

const matchUsage = "for a job from bare SQL, take `OPERATOR=NODE`, a name or id and a node's id, for the same"

// locate returns the path of a location on this machine or on S3, and files that reach both.
func (a *app) locate(location string) (vfs.FS, string, error) {
	config, err := a.config()
	if err != nil {
		return nil, "", err
	}
	path, err := vfs.Path(location, source.Span{})
	return runner.WithS3(vfs.Local(), config.Settings), path, err
}

// loadedJob is a job, with the session that loaded it.
type loadedJob struct {
	job     *fsqlc.Job
	session *fsqlc.Session
}

// loadOnlyJob returns the one job of a script or a plan.
func (a *app) loadOnlyJob(path string) (loadedJob, error) {
	session, script, err := a.load(path)
	if err != nil {
		return loadedJob{}, err
	}
	jobs, err := jobsOf(script, path)
	switch {
	case err != nil:
		return loadedJob{}, err
	case len(jobs) > 1:
		return loadedJob{}, source.Errorf(jobs[1].Span, "several-jobs", "a savepoint is that of one job, and this is a second")
	case jobs[0].Unchecked != nil:
		return loadedJob{}, jobs[0].Unchecked
	case jobs[0].Logical != nil:
		plandiff.RecordSettings(jobs[0].Plan, jobs[0].Settings, jobs[0].SecretSettings)
	}
	return loadedJob{jobs[0], session}, nil
}

// openSavepoint ties one of Flink's savepoints to the plan that it holds, or else to the job that the user names, if any.
func (a *app) openSavepoint(files vfs.FS, path string, old oldJob) (*flinkstate.Job, error) {
	s, err := savepoint.Open(files, path)
	if err != nil {
		return nil, err
	}
	job, err := a.storedJob(files, s.Folder)
	if vfs.IgnoreMissing(err) != nil {
		return nil, err
	}
	if old.path != "" {
		named, err := a.loadOnlyJob(old.path)
		if err != nil {
			return nil, err
		} else if job == nil {
			job = named.job
		} else if !keepsSameState(job.Plan, named.job.Plan) {
			return nil, source.Errorf(source.Span{}, flinkstate.CodeMismatch, "%s holds its own plan, and %s is another job", vfs.Location(s.Folder), old.path).
				WithHelp("leave out the flag that names %s", old.path)
		}
	}
	if job == nil {
		return flinkstate.Tie(s, flinkstate.Match{})
	}
	return flinkstate.Tie(s, flinkstate.Match{Plan: job.Plan, HasIDs: job.Logical == nil, Chosen: old.matches})
}

// keepsSameState reports whether a job takes a plan's state as it is. The types in a savepoint cannot tell a SUM from a MAX.
func keepsSameState(stored, named *execnode.Plan) bool {
	replacePaths(named, movedPaths(named, stored))
	report := plandiff.Report{Diff: plandiff.CompareEngines(stored, named)}
	return !report.Fails() && !report.Migrates()
}

func (a *app) storedJob(files vfs.FS, folder string) (*fsqlc.Job, error) {
	path := filepath.Join(folder, flinkstate.PlanFile)
	text, err := vfs.ReadFile(files, path)
	if err != nil {
		return nil, err
	}
	return a.readPlan(path, text)
}

// readPlan reads the plan that a savepoint holds.
func (a *app) readPlan(path string, text []byte) (*fsqlc.Job, error) {
	config, err := a.config()
	if err != nil {
		return nil, err
	}
	session, err := fsqlc.NewSession(config)
	if err != nil {
		return nil, err
	}
	return session.ReadPlan(source.NewFile(path, string(text)))
}

func (a *app) showFlinkState(ctx context.Context, files vfs.FS, path string, f stateFlags) error {
	job, err := a.openSavepoint(files, path, f.old)
	switch {
	case err != nil:
		return err
	case f.query != "":
		return a.queryState(ctx, job, f.query)
	case !f.plan:
		return job.Summarize(ctx, a.stdout, f.verify)
	}
	text, err := vfs.ReadFile(files, filepath.Join(job.Folder, flinkstate.PlanFile))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s holds no plan, since Flink stores none", vfs.Location(job.Folder))
	} else if err == nil {
		_, err = a.stdout.Write(text)
	}
	return err
}

func (a *app) queryState(ctx context.Context, state *flinkstate.Job, query string) error {
	ddl, tables, err := state.Tables()
	if err != nil {
		return err
	}
	config, err := a.config()
	if err != nil {
		return err
	}
	config.Connectors, config.Catalogs = append(slices.Clone(config.Connectors), tables), append(config.Catalogs, source.NewFile("state.sql", ddl))
	config.Settings = config.Settings.Merged(settings.Settings{settings.RuntimeMode.Name: "batch"})
	session, err := fsqlc.NewSession(config)
	if err != nil {
		return err
	}
	script, err := session.Load(source.NewFile("--query", query))
	if err != nil {
		return err
	}
	return session.Execute(ctx, script, a.stdout, func(ctx context.Context, job *fsqlc.Job) error {
		options, table := runner.Options{Stdout: a.stdout, Stderr: a.stderr}, newResultTable(a.stdout, job)
		if table != nil {
			options.Collect = table.add
		}
		run, err := session.NewRun(job, options)
		if err == nil {
			err = run.Run(ctx)
		}
		if err == nil && table != nil {
			err = table.close()
		}
		return err
	})
}
