package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/tool/gateway/rest"
	"github.com/fsqlc/fsqlc/internal/tool/project"
	"github.com/fsqlc/fsqlc/internal/tool/submit"
	"github.com/fsqlc/fsqlc/internal/tool/upgrade"
	"github.com/fsqlc/fsqlc/validate"
	"github.com/fsqlc/fsqlc/vfs"
)

// submission is one run of submit: its flags, and what it has worked out so far.
type submission struct {
	*app
	gateway, planDir, from, replace, baseline string
	waivers                                   []string
	wait, plainHTTP                           bool
	steady                                    time.Duration

	session      *fsqlc.Session
	job          *fsqlc.Job
	cluster      *submit.Cluster
	clusterFlink settings.FlinkVersion
	// old is the job whose state the new one takes, if it is known.
	old  *fsqlc.Job
	diff *plandiff.Diff
	// movedPaths are the job's relative paths that the old job has as absolute ones.
	movedPaths map[string]string
}

func (a *app) submitCommand() *cobra.Command {
	s := &submission{app: a}
	command := &cobra.Command{
		Use:   "submit JOB --gateway URL",
		Short: "Have a Flink cluster execute a job's plan",
		Long: "Have a Flink cluster execute a job's compiled plan, through its SQL gateway, and print the job's id.\n" +
			"With --replace, compare the plan with that of a running job, stop that with a savepoint, and start from there.\n" +
			"FSQLC_GATEWAY_TOKEN is sent as a bearer token.",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return s.submit(ctx, args[0])
		},
	}
	flags := command.Flags()
	flags.StringVar(&s.gateway, "gateway", "", "the `URL` of Flink's SQL gateway")
	flags.BoolVar(&s.wait, "wait", false, "wait for the job to end, and fail unless it finishes")
	flags.StringVar(&s.from, "from", "", "start from Flink's `SAVEPOINT`")
	flags.StringVar(&s.replace, "replace", "", "take over the state of the running job `JOBID`")
	flags.StringVar(&s.baseline, "baseline", "", "the plan `FILE` of the old job, where the gateway does not have it")
	flags.StringArrayVar(&s.waivers, "waive", nil, "accept the one unsafe change that `TOKEN` names (repeatable)")
	flags.StringVar(&s.planDir, "plan-dir", "", "have the gateway keep plans under `URI` (default: beside its savepoints)")
	flags.DurationVar(&s.steady, "steady", 10*time.Second, "how long a job from a savepoint must run to count as started")
	flags.BoolVar(&s.plainHTTP, "allow-http-secrets", false, "send secrets to another host over plain HTTP")
	command.MarkFlagsMutuallyExclusive("from", "replace")
	command.MarkFlagsOneRequired("gateway")
	return command
}

func (s *submission) submit(ctx context.Context, path string) (err error) {
	client := &rest.Client{URL: s.gateway, Token: os.Getenv("FSQLC_GATEWAY_TOKEN")}
	if err := s.checkPrivacy(client.Token != ""); err != nil {
		return err
	}
	if s.clusterFlink, err = submit.VersionOf(ctx, client); err != nil {
		return err
	}
	if err := s.loadOneJob(path); err != nil {
		return err
	}
	if err := submit.CheckLoads(s.job.Plan, s.clusterFlink); err != nil {
		return err
	}
	resolved, err := s.session.ResolvedPlan(s.job)
	if err != nil {
		return err
	}
	secrets := s.session.ResolvedSecrets(s.job)
	if err := s.checkPrivacy(secrets != nil); err != nil {
		return err
	}
	if s.cluster, err = submit.Connect(ctx, client, s.job.Settings, secrets, s.planDir); err != nil {
		return err
	}
	defer func() {
		if err := s.cluster.Close(ctx); err != nil {
			s.notef("The gateway's session is left to expire: %v", err)
		}
	}()
	dropsState, err := s.takeOverIDs(ctx, path)
	if err != nil {
		return err
	}
	replacePaths(resolved, s.movedPaths)
	for i, n := range resolved.Nodes {
		n.ID, n.Unrevised = s.job.Plan.Nodes[i].ID, s.job.Plan.Nodes[i].Unrevised
	}
	staged, err := s.cluster.Stage(ctx, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), s.job.Plan, resolved)
	if err != nil {
		return err
	}
	id, err := s.start(ctx, staged, dropsState)
	if err != nil || !s.wait {
		return err
	}
	return s.cluster.AwaitEnd(ctx, id)
}

func (s *submission) checkPrivacy(sendsSecrets bool) error {
	if sendsSecrets && !s.plainHTTP && !isPrivate(s.gateway) {
		return errors.New("secrets would cross the network in plain text: use https or a tunnel, or pass --allow-http-secrets")
	}
	return nil
}

// loadForCluster compiles a script for the newest target that the cluster loads, unless --flink names one.
func (s *submission) loadForCluster(path string) (*fsqlc.Session, *fsqlc.Script, error) {
	config, err := s.config()
	if err != nil {
		return nil, nil, err
	}
	if config.Flink == 0 && filepath.Ext(path) == ".json" {
		// A plan has a version of its own, which is compared with the cluster's once it is loaded.
		config.Flink = slices.Max(settings.FlinkTargets())
	} else if config.Flink == 0 {
		config.Flink = s.clusterFlink.NewestTarget()
		if named, err := project.Load(project.Find(filepath.Dir(path)), config); err == nil && named.Flink != 0 && named.Flink != config.Flink {
			s.notef("The project names Flink %s, and the gateway runs %s, so a script is compiled for %s.", named.Flink, s.clusterFlink, config.Flink)
		}
	}
	return s.loadWith(config, path)
}

func (s *submission) loadOneJob(path string) error {
	session, script, err := s.loadForCluster(path)
	if err != nil {
		return err
	}
	jobs, err := jobsOf(script, path)
	if err != nil {
		return err
	}
	if len(jobs) > 1 {
		return source.Errorf(jobs[1].Span, "several-jobs", "submit takes one job, and this is a second").
			WithHelp("put the INSERTs into one statement set, or into a script each")
	}
	for _, step := range script.Steps {
		if _, runs := step.Operation.(*validate.Job); step.Job != nil && step.Operation != nil && !runs {
			return source.Errorf(step.Job.Span, "no-job", "this statement only explains or compiles its job, so there is nothing to submit")
		}
	}
	s.session, s.job = session, jobs[0]
	if s.job.Managed != nil {
		return s.job.Managed
	}
	plandiff.RecordSettings(s.job.Plan, s.job.Settings, s.job.SecretSettings)
	s.from = cmp.Or(s.from, settings.RecoveryPath.Get(s.job.Settings))
	return nil
}

// isPrivate reports whether nobody else can read what is sent to an address.
func isPrivate(gateway string) bool {
	if !strings.Contains(gateway, "://") {
		gateway = "http://" + gateway
	}
	u, err := url.Parse(gateway)
	return err == nil && (u.Scheme == "https" || u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// takeOverIDs numbers the plan after the one whose state it gets, and refuses a loss that has no
// waiver. It reports whether there is one that has.
func (s *submission) takeOverIDs(ctx context.Context, title string) (dropsState bool, err error) {
	old, err := s.oldPlan(ctx, title)
	if err != nil || old == nil {
		return false, err
	}
	s.movedPaths = movedPaths(s.job.Plan, old.Plan)
	replacePaths(s.job.Plan, s.movedPaths)
	if s.old, s.diff = old, plandiff.Compare(old.Plan, s.job.Plan); s.diff.Migrates() {
		if err := s.reachSavepoints(ctx); err != nil {
			s.notef("This edit needs its state migrated, which cannot be done from here: %v\n"+
				"Stop the job with a savepoint, and run fsqlc migrate where that can be reached. Without it:\n", err)
			s.diff = plandiff.CompareAsStored(old.Plan, s.job.Plan)
		}
	}
	report := plandiff.Report{Title: title, Diff: s.diff, Waivers: slices.Concat(s.waivers, upgrade.WaiversOf(s.job))}
	// A job that is replaced runs on this cluster. Any other is taken to have run on its plan's version.
	if s.replace == "" || old.Plan.Flink != s.job.Plan.Flink {
		report.MoveTo(old.Plan.Flink, s.clusterFlink, s.job.Logical)
	}
	if s.notef("%s", report.Text()); report.Fails() {
		return false, errors.New("the change is not safe, so no job was stopped or started")
	}
	report.KeepIDs()
	return report.LeavesState(), nil
}

// oldPlan returns the plan that made the state to start from, or nil where there is none to compare with.
func (s *submission) oldPlan(ctx context.Context, path string) (*fsqlc.Job, error) {
	var old submit.Job
	var err error
	switch {
	case s.replace != "":
		if old, err = s.cluster.Job(ctx, s.replace); err == nil && old.State != submit.Running {
			err = fmt.Errorf("job %s is %s, and only a running job can be replaced", old.ID, old.State)
		}
		err = cmp.Or(err, s.cluster.CanStop())
	case s.from != "":
		old, err = s.cluster.JobOf(ctx, s.from)
	}
	switch {
	case err != nil:
		return nil, err
	case s.baseline != "":
		return readBaseline(s.session, s.baseline)
	case old.HasPlan():
		text, err := s.cluster.Plan(ctx, old)
		if err != nil {
			return nil, fmt.Errorf("%w; give that plan with --baseline", err)
		}
		return s.session.ReadPlan(source.NewFile("the plan of job "+old.ID, text))
	}
	switch files, stored := s.storedPlan(); {
	case stored != "" && vfs.Absolute(stored) == vfs.Absolute(path):
		// The savepoint was written for this very plan.
	case stored != "":
		return s.storedJob(files, filepath.Dir(stored))
	case s.replace != "" || s.from != "" && s.job.Logical != nil:
		return nil, errors.New("the old job's plan is not known, so its state cannot be matched: give the plan that it ran with --baseline. " +
			"A job that was started from bare SQL has no stable ids")
	case s.from != "":
		s.notef("The savepoint's plan is not known, so Flink matches its state by the ids in this plan, unchecked.")
	}
	return nil, nil
}

// start stops the job to replace, if any, starts the new one, and prints its id.
func (s *submission) start(ctx context.Context, staged *submit.Staged, dropsState bool) (id string, err error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	// An interrupt between the stop and the start would leave no job running.
	committed := context.WithoutCancel(ctx)
	if s.replace != "" {
		if s.from, err = s.cluster.Stop(committed, s.replace); err != nil {
			return "", fmt.Errorf("cannot stop job %s with a savepoint: %w", s.replace, err)
		}
		s.notef("Stopped job %s with the savepoint %s", s.replace, s.from)
	}
	from := s.from
	if from != "" && s.diff != nil && s.diff.Migrates() {
		if from, err = s.migrateState(committed); err == nil {
			s.notef("Migrated its state to %s", from)
		}
	}
	if err == nil {
		id, err = s.cluster.Start(committed, staged, from, dropsState)
	}
	if err == nil {
		_, err = fmt.Fprintln(s.stdout, id)
	}
	if err == nil && s.from != "" {
		err = s.cluster.AwaitStart(ctx, id, s.steady)
	}
	if err != nil && s.replace != "" {
		return id, fmt.Errorf("the new job did not start: %w\nThe old job is stopped, and its state is in %s\n"+
			"Submit either version with --from and that savepoint", err, s.from)
	}
	return id, err
}
