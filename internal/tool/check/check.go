// Package check plans many scripts side by side, and reports their errors and findings.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/compile"
	"github.com/fsqlc/fsqlc/compile/finding"
	"github.com/fsqlc/fsqlc/internal/tool/lineage"
	"github.com/fsqlc/fsqlc/internal/tool/project"
)

// The codes of what goes wrong outside the SQL.
const (
	// CodeFault is a fault in fsqlc.
	CodeFault      source.Code = "internal-error"
	codeUnreadable source.Code = "unreadable"
)

// ErrNoScript is the error of paths that have nothing to check.
var ErrNoScript = errors.New("no script was found: the name of a script ends with .sql")

// Options say how to check.
type Options struct {
	// Config overrides that of each script's project.
	Config fsqlc.Config
	// Project, unless empty, is the one fsqlc.yaml for all scripts, in the place of each one's nearest.
	Project string
	// Strict makes warnings fail.
	Strict bool
	// Stdin is the script whose path is "-".
	Stdin io.Reader
	// Stacks, if set, takes the stack of each panic.
	Stacks io.Writer
}

// File is the outcome for a script, or for a project and its catalogs.
type File struct {
	Path string
	// Script is false for a project.
	Script bool
	// Unplanned counts those of the Jobs that have no plan, or one that rests on a guess.
	Jobs, Unplanned int
	// Skipped says that the script was not checked, since its project has an error.
	Skipped  bool
	Findings source.Diagnostics
}

// Run checks the scripts at and under some paths. What is wrong with a file is a finding, and not the error.
func Run(paths []string, options Options) (*Report, error) {
	if err := finding.Check(options.Config.Findings); err != nil {
		return nil, err
	}
	scripts, err := project.FindScripts(paths)
	if err != nil {
		return nil, err
	}
	all := newWorkspaces(options, paths)
	report := &Report{Strict: options.Strict, kinds: all.kinds}
	var tasks []func()
	for _, script := range scripts {
		w, isNew := all.of(script.Path)
		if isNew && (len(w.outcome.Findings) > 0 || w.outcome.Path != "") {
			report.Files = append(report.Files, w.outcome)
		}
		if w.isJob(script) {
			file := &File{Path: script.Path, Script: true, Skipped: !w.started}
			if report.Files = append(report.Files, file); !file.Skipped {
				script := &checked{outcome: file}
				w.scripts, tasks = append(w.scripts, script), append(tasks, func() { w.checkScript(script) })
			}
		}
	}
	if len(report.Files) == 0 {
		return nil, ErrNoScript
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, task := range tasks {
		group.Go(func() error { task(); return nil })
	}
	err = group.Wait()
	for _, w := range all.byKey {
		w.conclude()
	}
	return report, err
}

func (w *workspace) checkScript(c *checked) {
	outcome := c.outcome
	defer w.contain(outcome)
	file, err := w.read(outcome.Path)
	if err != nil {
		outcome.Findings = w.failure(outcome.Path, err)
		return
	}
	var compiler source.Diagnostics
	session := w.shared.Session(outcome.Path, compiler.Add)
	script, err := session.Load(file)
	found := asFound(slices.Concat(compiler, w.failure(outcome.Path, err), w.shared.Conflicts(session, file)))
	c.jobs = lineage.OfScript(outcome.Path, script.Jobs())
	jobs := slices.DeleteFunc(script.Jobs(), func(job *compile.Job) bool { return job.Unchecked != nil })
	stored, unread := w.storedJobs(session.Session, script)
	script.Unplanned = append(script.Unplanned, unread...)
	outcome.Jobs, outcome.Unplanned = len(jobs)+stored+len(script.Unplanned), len(script.Unplanned)
	ignores := finding.Ignores(file, script.Statements)
	var reasons []finding.Found
	for _, job := range script.Unplanned {
		if job.Guessed != nil {
			jobs = append(jobs, job.Guessed)
		}
		found = append(found, finding.Unplanned(job, func(reason finding.Found) bool {
			reasons = append(reasons, reason)
			severity, shown := w.severityOf(reason, ignores)
			return !shown || severity == source.Note
		})...)
	}
	for _, job := range jobs {
		found = append(found, w.kinds.ForJob(job)...)
	}
	text := finding.Text{Flink: w.config.Flink, Platform: session.Catalogs().Platform(), Statements: script.Statements}
	complete := err == nil && len(jobs)+stored == outcome.Jobs
	if complete {
		text.Jobs = jobs
	}
	found = append(found, w.kinds.ForText(text)...)
	if complete {
		for _, ignore := range ignores {
			if !slices.ContainsFunc(slices.Concat(found, reasons), ignore.Silences) {
				c.unused = append(c.unused, ignore)
			}
		}
	}
	c.found, c.ignores = found, ignores
}

func (w *workspace) read(path string) (*source.File, error) {
	if path == "-" {
		return compile.Read("<stdin>", w.options.Stdin)
	}
	return fsqlc.ReadFile(path)
}

// contain makes a finding of a panic, so that the other files still get theirs.
func (w *workspace) contain(outcome *File) {
	if value := recover(); value != nil {
		outcome.Findings = append(outcome.Findings, scrub(w.failure(outcome.Path, source.NewFault("the check", value))[0]))
	}
}

// failure returns the diagnostics of an error, each with a file to point at.
func (w *workspace) failure(path string, err error) (found source.Diagnostics) {
	if fault := source.FaultOf(err); fault != nil {
		if w.options.Stacks != nil {
			fmt.Fprintf(w.options.Stacks, "%s\n", fault.Stack)
		}
		return source.Diagnostics{source.Errorf(wholeFile(path), CodeFault, "fsqlc failed on this file: %v", fault).
			WithHelp("this is a fault in fsqlc; please report it. FSQLC_STACK=1 shows where it lies")}
	}
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot read this file: %w", unreadable.Err)
	}
	found.AddError(err, wholeFile(cmp.Or(path, "catalog")), codeUnreadable)
	return found
}

func wholeFile(path string) source.Span { return source.NewFile(path, "").Span(0, 0) }

func asFound(diagnostics source.Diagnostics) []finding.Found {
	found := make([]finding.Found, len(diagnostics))
	for i, d := range diagnostics {
		found[i].Diagnostic = d
	}
	return found
}
