package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/compile"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/tool/inorder"
	"github.com/fsqlc/fsqlc/internal/tool/manifest"
	"github.com/fsqlc/fsqlc/internal/tool/project"
)

// Against compares the jobs under some paths of the working tree with those of a commit.
type Against struct {
	Ref string
	// MergeBase takes the commit at which HEAD left Ref, in the place of Ref.
	MergeBase bool
	Paths     []string
	Config    fsqlc.Config
	// From is the version of Flink that the commit's jobs run on, or 0 for the one that its project names.
	From  settings.FlinkVersion
	Load  Loader
	Notef func(format string, args ...any)
}

// trees is the working tree and a revision.
type trees struct {
	Against
	*revision
	oldConfig fsqlc.Config
	projects  project.Cache
	// changed has the files that differ, and renamed the old name of each that moved. All are named from the top.
	changed map[string]bool
	renamed map[string]string
	// oneFlink says that a flag has named the version of both sides.
	oneFlink atomic.Bool
}

// Compare lists the jobs whose plans changed, and those that it cannot compare.
func (a Against) Compare(ctx context.Context) (c *Comparison, err error) {
	err = a.inTrees(ctx, func(t *trees) error {
		c, err = t.compare(ctx)
		return err
	})
	return c, err
}

// inTrees checks the revision out for the time of a call.
func (a Against) inTrees(ctx context.Context, look func(*trees) error) (err error) {
	if len(a.Paths) == 0 {
		a.Paths = []string{"."}
	}
	t := &trees{Against: a, revision: &revision{}}
	if t.temporary, err = os.MkdirTemp("", "fsqlc-diff"); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, os.RemoveAll(t.temporary)) }()
	if err := t.checkOut(ctx, a); err != nil {
		return err
	}
	var changesErr, configErr error
	t.changed, t.renamed, changesErr = t.changes(ctx)
	t.oldConfig, configErr = t.configThen(a.Config)
	if err := cmp.Or(changesErr, configErr); err != nil {
		return err
	}
	return look(t)
}

func (t *trees) compare(ctx context.Context) (*Comparison, error) {
	t.backdateProjects(project.Backdated)
	names, err := t.jobFiles(ctx, t.Paths)
	if err != nil {
		return nil, err
	}
	c := t.compareFiles(names)
	if t.oneFlink.Load() && t.Config.Flink > settings.FlinkTargets()[0] {
		t.Notef("Both sides are compiled for Flink %s. To see what an upgrade to it does, name today's version with --from-flink.", t.Config.Flink)
	}
	c.addOutputs(t.Config)
	if err := t.checkPlans(ctx, c); err != nil {
		return nil, err
	}
	c.Jobs = slices.DeleteFunc(c.Jobs, func(j *Job) bool { return j.Skipped == nil && j.Unchanged() && j.Outputs == nil })
	slices.SortStableFunc(c.Jobs, func(x, y *Job) int { return cmp.Compare(x.Path, y.Path) })
	return c, nil
}

// compareFiles pairs the jobs that write to one table: first within a file, and then across files, so that
// a job may move. The rest of a file's jobs are paired in order.
func (t *trees) compareFiles(names []string) *Comparison {
	moved := map[string]bool{}
	for _, name := range names {
		moved[t.renamed[name]] = true
	}
	c := &Comparison{}
	var olds, news [][]*version
	for name, file := range inorder.Map(slices.DeleteFunc(names, func(name string) bool { return moved[name] }), t.load) {
		before, after := file.before, file.after
		if file.oldErr != nil || file.newErr != nil {
			j := t.skipped(name, file.oldErr, file.newErr)
			if c.Jobs = append(c.Jobs, j); file.oldErr == nil && len(before) == 1 && before[0].Unchecked == nil {
				j.before = before[0]
				j.keep(j.before, cmp.Or(t.Config.Flink, projectOf(&t.projects, t.Config, t.here(name)).Flink))
			}
			before, after = pairPlanned(before, after)
		}
		pair(before, after, true)
		olds, news = append(olds, before), append(news, after)
	}
	pair(slices.Concat(olds...), slices.Concat(news...), true)
	for i := range olds {
		pair(olds[i], news[i], false)
	}
	c.add(slices.Concat(olds...), slices.Concat(news...), t.inputsChanged)
	return c
}

// bothSides is the jobs of a file in the revision and in the working tree.
type bothSides struct {
	before, after  []*version
	oldErr, newErr error
}

func (t *trees) load(name string) (file bothSides) {
	file.before, file.oldErr = t.then(cmp.Or(t.renamed[name], name), name)
	file.after, file.newErr = t.now(name)
	return file
}

func (t *trees) now(name string) ([]*version, error) { return t.versions(t.Config, t.here(name), name) }

func (t *trees) then(oldName, name string) ([]*version, error) {
	config := t.oldConfig
	config.Flink = t.flinkThen(t.old(oldName), t.here(name))
	return t.versions(config, t.old(oldName), name)
}

// flinkThen returns the target of a file of the commit. A flag names the version to go to. Where the commit names
// none, the flag goes from that of the working tree, and failing that stands for both sides.
func (t *trees) flinkThen(then, now string) settings.FlinkVersion {
	named := cmp.Or(t.From, projectOf(&t.projects, t.oldConfig, then).Flink)
	if named == 0 && t.Config.Flink != 0 {
		if named = projectOf(&t.projects, t.Config, now).Flink; named == 0 {
			t.oneFlink.Store(true)
		}
	}
	return cmp.Or(named, t.Config.Flink)
}

// versions returns none for a file that is missing, is JSON or YAML of another kind, or that its project excludes or has as a catalog with no job.
func (t *trees) versions(config fsqlc.Config, path, name string) ([]*version, error) {
	file, err := fsqlc.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !manifest.Is(file) &&
		(manifest.HasName(path) || compile.IsPlan(file) && !strings.Contains(file.Text, `"flinkVersion"`)) {
		return nil, nil
	}
	nearest, err := t.projects.Nearest(path, config)
	if err != nil || nearest.Excludes(path) || !mayBePlan(path) && !nearest.IsScript(project.Script{Path: path}) ||
		project.Holds(slices.Concat(nearest.Catalogs, config.Catalogs), path) && file != nil && !compile.HasJobs(file) {
		return nil, err
	}
	return versionsOf(t.Load, config, nearest, path, name)
}

// skipped stands for the jobs of a file that does not load on one side.
func (t *trees) skipped(name string, oldErr, newErr error) *Job {
	j := &Job{Path: name, Span: startOf(t.here(name))}
	j.Title = name
	// A file that is not there has no text, and so no waivers.
	before, _ := os.ReadFile(t.old(cmp.Or(t.renamed[name], name)))
	after, _ := os.ReadFile(t.here(name))
	j.Waivers = plandiff.WaiversIn(string(after))
	// Another script of the workspace may be what changed.
	changed := t.inputsChanged(name) || (oldErr == nil) != (newErr == nil)
	switch _, unplanned := errors.AsType[noPlan](newErr); {
	case newErr == nil:
		j.Skipped = skip(fmt.Sprintf("it does not compile at %s: %s", t.Ref, t.cause(oldErr)), changed, string(before))
	case unplanned || source.DiagnosticsOf(newErr).OnlyUnsupported():
		j.Skipped = skip("it has no plan: "+t.cause(newErr), changed, string(before))
	default:
		j.Skipped = &Skip{Reason: "it does not compile: " + t.cause(newErr), Changed: changed, Invalid: true}
	}
	return j
}

// cause is an error's first message, with no temporary folder in it.
func (t *trees) cause(err error) string {
	return strings.ReplaceAll(firstMessage(err), t.old(".")+string(filepath.Separator), "")
}

// inputsChanged reports whether a file differs, or its project, one of its catalogs or a script that it may see, on either side.
func (t *trees) inputsChanged(name string) bool {
	if t.changed[name] {
		return true
	}
	for _, path := range []string{t.here(name), t.old(name)} {
		inputs, catalogs := []string{project.Find(filepath.Dir(path))}, t.Config.Catalogs
		// A project that does not load has no catalogs to go by.
		if nearest, err := t.projects.Nearest(path, t.Config); err == nil {
			if catalogs = slices.Concat(catalogs, nearest.Catalogs); t.seesChange(nearest, path) {
				return true
			}
		}
		for _, file := range catalogs {
			inputs = append(inputs, file.Name)
		}
		if slices.ContainsFunc(inputs, func(input string) bool { return t.changed[t.nameInEither(input)] }) {
			return true
		}
	}
	return false
}

// seesChange reports whether a script that may define something for the one at a path has changed.
func (t *trees) seesChange(nearest *project.Project, path string) bool {
	init := nearest.InitOf(path)
	opensCatalog := namesCatalog(path) || init != nil && namesCatalog(init.Name) ||
		slices.ContainsFunc(nearest.Catalogs, func(file *source.File) bool { return namesCatalog(file.Name) })
	for name := range t.changed {
		for _, other := range []string{t.here(name), t.old(name)} {
			if init != nil && name == t.nameInEither(init.Name) || nearest.File != nil && nearest.Matches(nearest.Shared, other) ||
				opensCatalog && project.SuggestsSQL(other) && namesCatalog(other) {
				return true
			}
		}
	}
	return false
}

// namesCatalog errs towards yes: a comment may have the word too. A file that is not there names none.
func namesCatalog(path string) bool {
	text, _ := os.ReadFile(path)
	return strings.Contains(strings.ToUpper(string(text)), "CATALOG ")
}
