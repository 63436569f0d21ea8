package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/tool/flinkstate"
	"github.com/fsqlc/fsqlc/internal/tool/upgrade"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/vfs"
)

type migrateFlags struct {
	old                oldJob
	to, output, engine string
	waivers            []string
}

func (a *app) migrateCommand() *cobra.Command {
	var f migrateFlags
	command := &cobra.Command{
		Use:   "migrate SAVEPOINT --to JOB -o DIR",
		Short: "Rewrite a savepoint for an edited job, or move it between Flink and the runner",
		Long: "Write a savepoint from which Flink starts a job, with the plan to start as DIR/" + flinkstate.PlanFile + ".\n" +
			"SAVEPOINT is Flink's or the runner's, and is only read. It may be that of a job which Flink started from bare SQL.\n" +
			"With --for runner, write the runner's savepoint from Flink's. The runner migrates its own as it resumes.",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return a.migrate(ctx, args[0], f)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.to, "to", "", "the script or plan `JOB` that is to start from the new savepoint")
	flags.StringVar(&f.old.path, "plan", "", "the plan `OLD` that took the savepoint, or the script of a job from bare SQL")
	flags.StringVarP(&f.output, "output", "o", "", "write the savepoint into the empty folder `DIR`")
	flags.StringArrayVar(&f.waivers, "waive", nil, "accept the one unsafe verdict that `TOKEN` names (repeatable)")
	flags.StringToIntVar(&f.old.matches, "match", nil, matchUsage)
	flags.StringVar(&f.engine, "for", "flink", "the `ENGINE` that is to start from the new savepoint: flink or runner")
	command.MarkFlagsOneRequired("to")
	command.MarkFlagsOneRequired("output")
	return command
}

// stopped is a savepoint of Flink's or of the runner's, with the plan that took it.
type stopped struct {
	onFlink  *flinkstate.Job
	onRunner *runner.Checkpoint
	plan     *execnode.Plan
	folder   string
}

func (a *app) openStopped(files vfs.FS, path string, old oldJob) (s stopped, err error) {
	if savepoint.IsAt(files, path) {
		if s.onFlink, err = a.openSavepoint(files, path, old); err != nil {
			return s, err
		} else if s.plan, s.folder = s.onFlink.Plan, s.onFlink.Folder; s.plan == nil {
			return s, usagef("%s holds no plan: give the one that took it with --plan, or the script of a job from bare SQL", vfs.Location(path))
		}
		return s, nil
	}
	if s.onRunner, err = loadStopped(files, path); err != nil {
		return s, err
	} else if old.path != "" {
		return s, usagef("%s is the runner's, and holds its own plan: leave out --plan", vfs.Location(path))
	}
	job, err := a.readPlan(s.onRunner.Path, s.onRunner.Plan)
	if err == nil {
		s.plan, s.folder = job.Plan, filepath.Dir(s.onRunner.Path)
	}
	return s, err
}

func (a *app) migrate(ctx context.Context, location string, f migrateFlags) error {
	forRunner := strings.EqualFold(f.engine, "runner")
	if !forRunner && !strings.EqualFold(f.engine, "flink") {
		return usagef("--for is flink or runner, not %q", f.engine)
	}
	files, path, err := a.locate(location)
	if err != nil {
		return err
	}
	folder, err := vfs.Path(f.output, source.Span{})
	if err != nil {
		return err
	}
	old, err := a.openStopped(files, path, f.old)
	switch {
	case err != nil:
		return err
	case forRunner && old.onRunner != nil:
		return usagef("%s is the runner's already, and `fsqlc run --from` migrates it for an edited job", location)
	case strings.HasPrefix(vfs.Absolute(folder), vfs.Absolute(old.folder)+string(filepath.Separator)):
		return usagef("-o lies in the savepoint, which is only read")
	}
	to, err := a.loadOnlyJob(f.to)
	if err != nil {
		return err
	}
	if moved := movedPaths(to.job.Plan, old.plan); forRunner {
		// The runner's savepoint must hold the plan that the script gives.
		replacePaths(old.plan, inverted(moved))
	} else if old.onFlink != nil {
		replacePaths(to.job.Plan, moved)
	}
	compare := plandiff.Compare
	if forRunner || old.onRunner != nil {
		compare = plandiff.CompareEngines
	}
	report := plandiff.Report{Title: f.to, Diff: compare(old.plan, to.job.Plan), Waivers: slices.Concat(f.waivers, upgrade.WaiversOf(to.job))}
	if _, err := io.WriteString(a.stdout, report.Text()); err != nil {
		return err
	} else if report.Fails() {
		return errors.New("the change is not safe, so nothing was written")
	}
	if to.job.Logical != nil {
		report.KeepIDs()
	}
	target := flinkstate.Target{Files: files, Folder: folder, Plan: to.job.Plan, Diff: report.Diff, Now: time.Now()}
	next := "Start " + vfs.Location(filepath.Join(folder, flinkstate.PlanFile)) + " from it."
	switch {
	case forRunner:
		err, next = moveToRunner(ctx, old.onFlink, to, target), "Go on with: fsqlc run "+f.to+" --from "+f.output
	case old.onRunner != nil:
		err = a.moveToFlink(ctx, old.onRunner, to, target)
	default:
		err = old.onFlink.Migrate(ctx, target)
	}
	if err != nil {
		return err
	}
	if old.onFlink != nil && old.onFlink.Adopted {
		a.notef("The savepoint's operators were matched with the old job's nodes by their names and types.")
	}
	_, err = fmt.Fprintf(a.stdout, "\nWrote %s. %s\n", f.output, next)
	return err
}
