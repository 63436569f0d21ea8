// Package upgrade compares the jobs of two files, or of a repository and one of its commits, and writes the verdicts.
package upgrade

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/tool/inorder"
	"github.com/fsqlc/fsqlc/internal/tool/lineage"
	"github.com/fsqlc/fsqlc/internal/tool/project"
)

// Loader compiles a script or reads a plan, under the project that it lies in.
type Loader func(config fsqlc.Config, path string) (*fsqlc.Script, error)

// Comparison is the verdicts on some jobs.
type Comparison struct {
	Jobs []*Job
	// FromScripts says that some ids were not compared, since a script has none.
	FromScripts bool
}

// Job is the verdict on one job. It has no Diff where it is Skipped.
type Job struct {
	plandiff.Report
	// Path is that of its file, and Span its statement or the file's start.
	Path    string
	Span    source.Span
	Skipped *Skip
	Outputs []lineage.OutputChange
	Broken  []BrokenReader
	// migrated says that the deployment migrates the job's savepoint where the edit needs it.
	migrated bool

	before, after *version
}

// Skip says why a job was not compared.
type Skip struct {
	Reason string
	// Changed says that the job's file, project or catalogs changed. Invalid says that the fault is in the new version.
	Changed, Invalid bool
	// Waiver is set for a change whose new version is valid.
	Waiver string
}

// Fails reports whether the job has an unsafe verdict, breaks a reader, or changed and has no verdict, with no waiver.
// So does one that needs a migration which nothing is known to make.
func (j *Job) Fails() bool {
	if j.Skipped != nil {
		return j.Skipped.Changed && (j.Skipped.Waiver == "" || !slices.Contains(j.Waivers, j.Skipped.Waiver))
	}
	return j.Report.Fails() || j.breaksReader() || j.awaitsMigration()
}

// Waive adds waivers to those of each job's script.
func (c *Comparison) Waive(tokens ...string) {
	for _, j := range c.Jobs {
		j.Waivers = slices.Concat(j.Waivers, tokens)
	}
}

// WaiversOf returns those in the comments of a job's script.
func WaiversOf(job *fsqlc.Job) []string { return plandiff.WaiversIn(job.Span.File.Text) }

// version is one job of a file, on one side of a comparison.
type version struct {
	*fsqlc.Job
	// path is that of the file in the new tree, and title tells the job from the file's others.
	path, title string
	partner     *version
	// named is the version of Flink that a flag or the project names, or 0.
	named settings.FlinkVersion
	// migrated is what its project says of the deployment.
	migrated bool
}

func (v *version) isPlan() bool { return v.Logical == nil }

func (v *version) plan() *execnode.Plan {
	if v == nil {
		return &execnode.Plan{}
	}
	return v.Plan
}

// versionsOf loads a file's jobs. A statement that has no plan is an error, beside the jobs that have one.
func versionsOf(load Loader, config fsqlc.Config, nearest *project.Project, file, path string) (versions []*version, err error) {
	// What the compiler warns of is the business of check.
	config.Warn = nil
	script, err := load(config, file)
	if err != nil {
		return nil, err
	}
	jobs := script.SubmittedJobs()
	for i, job := range jobs {
		v := &version{Job: job, path: path, title: path, named: cmp.Or(config.Flink, nearest.Flink), migrated: nearest.Migrate}
		if len(jobs) > 1 {
			v.title = fmt.Sprintf("%s, job %d", path, i+1)
		}
		if versions = append(versions, v); !v.isPlan() {
			plandiff.RecordSettingsInFull(job.Plan, job.Settings, job.SecretSettings)
		}
	}
	if unplanned := script.Unchecked().Err(); unplanned != nil {
		return versions, noPlan{unplanned}
	}
	return versions, nil
}

// noPlan is the error of valid SQL that cannot be planned, for want of a description.
type noPlan struct{ error }

func (n noPlan) Unwrap() error { return n.error }

// Files compares two scripts or plans. The old one runs on the version from, unless that is 0.
func Files(load Loader, config fsqlc.Config, from settings.FlinkVersion, oldPath, newPath string) (*Comparison, error) {
	var projects project.Cache
	oldConfig := config
	oldConfig.Flink = cmp.Or(from, config.Flink)
	before, oldErr := versionsOf(load, oldConfig, projectOf(&projects, config, oldPath), oldPath, newPath)
	for _, v := range before {
		// An old plan is taken to have run on its own version, whichever is named for the new one.
		v.named = from
	}
	after, newErr := versionsOf(load, config, projectOf(&projects, config, newPath), newPath, newPath)
	c := &Comparison{}
	switch {
	case before == nil:
		return nil, cmp.Or(oldErr, noJob(oldPath))
	case after == nil:
		return nil, cmp.Or(newErr, noJob(newPath))
	case oldErr != nil || newErr != nil:
		before, after = pairPlanned(before, after)
		j := &Job{Path: newPath, Span: startOf(newPath), Skipped: &Skip{Reason: "a job has no plan: " + firstMessage(cmp.Or(oldErr, newErr)), Changed: true}}
		j.Title, c.Jobs = newPath, append(c.Jobs, j)
	}
	pair(before, after, false)
	c.add(before, after, func(string) bool { return true })
	c.addOutputs(config)
	return c, nil
}

func noJob(path string) error {
	return fmt.Errorf("%s has no job: it needs a query, an INSERT or a statement set", path)
}

// firstMessage is that of an error, with no line of its source.
func firstMessage(err error) string {
	found := source.DiagnosticsOf(err)
	if i := slices.IndexFunc(found, func(d *source.Diagnostic) bool { return d.Severity == source.Error }); i >= 0 {
		err = found[i]
	}
	text, _, _ := strings.Cut(err.Error(), "\n")
	return text
}

// pairPlanned keeps the jobs that pair by their sinks, of a file in which others have no plan.
func pairPlanned(olds, news []*version) (pairedOlds, pairedNews []*version) {
	pair(olds, news, true)
	alone := func(v *version) bool { return v.partner == nil }
	return slices.DeleteFunc(olds, alone), slices.DeleteFunc(news, alone)
}

// pair gives partners to the versions that have none. With bySink, both must write to one table.
func pair(olds, news []*version, bySink bool) {
	var plans [2][]*execnode.Plan
	var free [2][]*version
	for i, side := range [][]*version{olds, news} {
		for _, v := range side {
			if v.partner == nil {
				free[i], plans[i] = append(free[i], v), append(plans[i], v.Plan)
			}
		}
	}
	for i, at := range plandiff.PairPlans(plans[0], plans[1]) {
		if at >= 0 && (!bySink || plandiff.SharedSinks(plans[0][at], plans[1][i]) > 0) {
			free[0][at].partner, free[1][i].partner = free[1][i], free[0][at]
		}
	}
}

// add judges each new version against its partner, and then the old ones that have none.
func (c *Comparison) add(olds, news []*version, changed func(path string) bool) {
	for _, j := range inorder.Map(news, func(v *version) *Job { return judge(v.partner, v, changed(v.path)) }) {
		c.Jobs = append(c.Jobs, j)
	}
	for _, v := range olds {
		if v.partner == nil {
			c.Jobs = append(c.Jobs, judge(v, nil, changed(v.path)))
		}
	}
	c.FromScripts = slices.ContainsFunc(c.Jobs, func(j *Job) bool {
		return j.Skipped == nil && j.before != nil && j.after != nil && !j.Unchanged() && (!j.before.isPlan() || !j.after.isPlan())
	})
}

func judge(before, after *version, changed bool) *Job {
	v := cmp.Or(after, before)
	j := &Job{Path: v.path, Span: startOf(v.path), before: before, after: after}
	if j.Title = v.title; after != nil {
		j.Span, j.Waivers, j.migrated = after.Span, WaiversOf(after.Job), after.migrated
	}
	switch {
	case before != nil && before.Unchecked != nil:
		j.Skipped = skip("its old plan is a guess: "+before.Unchecked.Message, changed, before.Span.File.Text, v.title)
	case before != nil && after != nil && after.Unchecked != nil:
		j.Skipped = skip("its plan is a guess: "+after.Unchecked.Message, changed, before.Span.File.Text, v.title)
	default:
		if j.Diff = plandiff.Compare(before.plan(), after.plan()); before != nil && after != nil && before.isPlan() && after.isPlan() {
			j.HoldToIDs()
		}
		j.judgeMove()
	}
	return j
}

// skip returns a Skip whose waiver holds for one old version of a job.
func skip(reason string, changed bool, old ...string) *Skip {
	s := &Skip{Reason: reason, Changed: changed}
	if changed {
		s.Waiver = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(old, "\x00"))))[:8]
	}
	return s
}

func startOf(path string) source.Span { return source.NewFile(path, "").Span(0, 0) }
