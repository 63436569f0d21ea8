package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/tool/manifest"
)

type compileFlags struct {
	output, baseline             string
	fresh, check, resolveSecrets bool
}

func (a *app) compileCommand() *cobra.Command {
	var f compileFlags
	command := &cobra.Command{
		Use:   "compile JOB [-o plan.json] | compile FOLDER -o FOLDER",
		Short: "Write each job as Flink's compiled-plan JSON",
		Long: "Write each job as Flink's compiled-plan JSON, which Flink's EXECUTE PLAN and 'fsqlc run' both take.\n" +
			"A script with several jobs gives plan-1.json, plan-2.json and so on.\n" +
			"Flink finds state by node id, so a node keeps the id that it has in the baseline if its state is safe.\n" +
			"The baseline is the file that the plan replaces, unless --baseline names another.",
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.compile(args[0], f) },
	}
	flags := command.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write to `FILE` and not to standard output")
	flags.StringVar(&f.baseline, "baseline", "", "keep the node ids of the plan in `FILE`")
	flags.BoolVar(&f.fresh, "fresh", false, "number the nodes from 1, for a job that starts with no state")
	flags.BoolVar(&f.check, "check", false, "write nothing, and fail if the output file is stale")
	flags.BoolVar(&f.resolveSecrets, "resolve-secrets", false, "fill in secrets and variables, in a file that only you can read")
	command.MarkFlagsMutuallyExclusive("baseline", "fresh")
	command.MarkFlagsMutuallyExclusive("check", "resolve-secrets")
	return command
}

func (a *app) compile(path string, f compileFlags) error {
	if f.output == "" && (f.check || f.resolveSecrets) {
		return usagef("--check and --resolve-secrets need -o")
	}
	if isFolder(path) {
		return a.compileFolder(path, f)
	}
	session, script, err := a.load(path)
	if err != nil {
		return err
	}
	jobs, err := jobsOf(script, path)
	if err != nil {
		return err
	}
	if len(jobs) > 1 && f.output == "" {
		return usagef("%s has %d jobs, so -o must name a file", path, len(jobs))
	}
	return a.writePlans(session, jobs, f)
}

func (a *app) writePlans(session *fsqlc.Session, jobs []*fsqlc.Job, f compileFlags) (err error) {
	if err := a.number(session, jobs, f); err != nil {
		return err
	}
	var stale source.Diagnostics
	for i, job := range jobs {
		output := numbered(f.output, i, len(jobs))
		switch {
		case f.check:
			err = checkPlanFile(job, output, &stale)
		case f.resolveSecrets:
			err = session.WriteResolvedFile(job, output)
		default:
			err = a.writePlan(job, output)
		}
		if err != nil {
			return err
		}
	}
	return stale.Err()
}

// baselines returns the files whose ids the jobs keep. Those are the ones that they replace or, where a script's
// number of jobs has changed from or to one, the ones that it had. A job that is itself a plan has its own ids.
func (f compileFlags) baselines(jobs []*fsqlc.Job) (paths []string, ownFiles bool) {
	name := cmp.Or(f.baseline, f.output)
	if name == "" || f.fresh || f.baseline == "" && jobs[0].Logical == nil {
		return nil, false
	}
	for i := 0; isFile(numbered(name, i, 0)); i++ {
		paths = append(paths, numbered(name, i, 0))
	}
	switch one := len(jobs) == 1; {
	case (one || paths == nil) && isFile(name):
		return []string{name}, one || f.baseline != ""
	case paths == nil && f.baseline != "":
		return []string{numbered(name, 0, len(jobs))}, true
	default:
		return paths, !one || f.baseline != ""
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// number gives the jobs' nodes their ids. It pairs jobs and baselines as diff does.
func (a *app) number(session *fsqlc.Session, jobs []*fsqlc.Job, f compileFlags) error {
	var olds, news []*execnode.Plan
	for _, job := range jobs {
		if news = append(news, job.Plan); job.Logical != nil {
			plandiff.RecordSettings(job.Plan, job.Settings, job.SecretSettings)
		}
		if f.fresh {
			plandiff.Compare(&execnode.Plan{}, job.Plan).KeepIDs()
		}
	}
	paths, ownFiles := f.baselines(jobs)
	for _, path := range paths {
		old, err := readBaseline(session, path)
		if err != nil {
			return err
		}
		olds = append(olds, old.Plan)
	}
	for i, at := range plandiff.PairPlans(olds, news) {
		// A file with a name like the output's may be another script's.
		if at >= 0 && (ownFiles || plandiff.SharedSinks(olds[at], news[i]) > 0) {
			diff := plandiff.Compare(olds[at], news[i])
			a.warnOfUnsafe(diff, jobs[i], paths[at])
			diff.KeepIDs()
		}
	}
	return nil
}

func (a *app) warnOfUnsafe(diff *plandiff.Diff, job *fsqlc.Job, baseline string) {
	if diff.Migrates() {
		a.print(source.Warningf(job.Span, "needs-migration", "Flink can start this plan from a savepoint of %s only once that is migrated", baseline).
			WithHelp("fsqlc submit --replace does that, and so does fsqlc migrate SAVEPOINT --plan OLD --to NEW -o DIR"))
	}
	for _, c := range diff.Unsafe() {
		span := job.Span
		if c.New != nil {
			span = c.New.Span.Or(span)
		}
		if c.Verdict.Loses() && c.Old != nil {
			a.print(source.Warningf(span, "state-lost", "the state of %s in %s is left behind: %s", c.Name, baseline, c.Reason).
				WithHelp("no node of the new plan has its id, so Flink refuses the old savepoint unless told to ignore unclaimed state"))
		} else {
			a.print(source.Warningf(span, "unsafe-restore", "after a savepoint of %s, %s %v: %s", baseline, c.Name, c.Verdict, c.Reason).
				WithHelp("fsqlc diff lists the ways on"))
		}
	}
}

func readBaseline(session *fsqlc.Session, path string) (*fsqlc.Job, error) {
	file, err := manifest.Unwrapped(fsqlc.ReadFile(path))
	if err != nil {
		return nil, err
	}
	old, err := session.ReadPlan(file)
	if d, ok := errors.AsType[*source.Diagnostic](err); ok {
		return nil, d.WithHelp("this file is the baseline for node ids: restore it, or compile with --fresh for a job that starts with no state")
	} else if err != nil {
		return nil, err
	}
	if old.Unchecked != nil {
		return nil, old.Unchecked
	}
	return old, nil
}

func checkPlanFile(job *fsqlc.Job, path string, stale *source.Diagnostics) error {
	want, err := job.JSON()
	if err != nil {
		return err
	}
	const help = "run the same command without --check, and commit the file"
	switch file, err := fsqlc.ReadFile(path); {
	case errors.Is(err, fs.ErrNotExist):
		stale.Add(source.Errorf(job.Span, "stale-plan", "this job has no plan in %s", path).WithHelp(help))
	case err != nil:
		return err
	case strings.ReplaceAll(file.Text, "\r\n", "\n") != string(want):
		stale.Add(source.Errorf(job.Span, "stale-plan", "%s is not the plan of this job", path).WithHelp(help))
	}
	return nil
}

// plannedJobs returns the jobs of a JOB argument, of which there must be some, and all with a plan.
func (a *app) plannedJobs(path string) ([]*fsqlc.Job, error) {
	_, script, err := a.load(path)
	if err != nil {
		return nil, err
	}
	return jobsOf(script, path)
}

func jobsOf(script *fsqlc.Script, path string) ([]*fsqlc.Job, error) {
	if err := script.Unchecked().Err(); err != nil {
		return nil, err
	}
	if len(script.Jobs()) == 0 {
		return nil, fmt.Errorf("%s has no job: it needs a query, an INSERT or a statement set", path)
	}
	return script.Jobs(), nil
}

// numbered returns the file for one of several jobs.
func numbered(path string, index, count int) string {
	if count == 1 {
		return path
	}
	extension := filepath.Ext(path)
	return fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, extension), index+1, extension)
}

func (a *app) writePlan(job *fsqlc.Job, path string) error {
	if len(job.Secrets) > 0 {
		a.notef("The plan holds no secret. Running it needs these environment variables: %s",
			strings.Join(slices.Sorted(maps.Keys(job.Secrets)), ", "))
	}
	if path != "" {
		return job.WriteFile(path)
	}
	text, err := job.JSON()
	if err == nil {
		_, err = a.stdout.Write(text)
	}
	return err
}
