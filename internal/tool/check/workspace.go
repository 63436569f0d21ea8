package check

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/yamlfile"
	"github.com/fsqlc/fsqlc/compile"
	"github.com/fsqlc/fsqlc/compile/finding"
	"github.com/fsqlc/fsqlc/internal/tool/project"
	sharing "github.com/fsqlc/fsqlc/internal/tool/workspace"
)

// workspace is a project with its catalogs loaded. Its scripts read it side by side, and none changes it.
type workspace struct {
	options Options
	kinds   finding.Set
	project *project.Project
	config  fsqlc.Config
	// shared is nil where the project has an error, and started is false where a catalog has one too.
	shared  *sharing.Workspace
	started bool
	scripts []*checked
	// ignores are the comments in the project's file and catalogs.
	ignores []finding.Ignore
	outcome *File
}

// workspaces loads each project once.
type workspaces struct {
	options         Options
	kinds           finding.Set
	paths           []string
	byFolder, byKey map[string]*workspace
}

func newWorkspaces(options Options, paths []string) *workspaces {
	return &workspaces{options, finding.Kinds(options.Config.Findings...), paths, map[string]*workspace{}, map[string]*workspace{}}
}

func (all *workspaces) of(script string) (w *workspace, isNew bool) {
	folder := filepath.Dir(script)
	if w = all.byFolder[folder]; w != nil {
		return w, false
	}
	path := cmp.Or(all.options.Project, project.Find(folder))
	key := sharing.Key(path, script, all.paths)
	if isNew = all.byKey[key] == nil; isNew {
		all.byKey[key] = &workspace{options: all.options, kinds: all.kinds, project: &project.Project{}, outcome: &File{Path: path}}
		all.byKey[key].load(path, script, all.paths)
	}
	all.byFolder[folder] = all.byKey[key]
	return all.byKey[key], isNew
}

func (w *workspace) load(path, script string, paths []string) {
	defer w.contain(w.outcome)
	loaded, err := project.Load(path, w.options.Config)
	if err != nil {
		w.outcome.Findings = w.judge(asFound(w.failure(path, err)), nil)
		return
	}
	var compiler source.Diagnostics
	w.shared = sharing.New(loaded, loaded.WithStandIns(w.options.Config), script, paths, func(config fsqlc.Config) (*fsqlc.Session, error) {
		config.Warn = compiler.Add
		return fsqlc.NewSession(config)
	})
	w.project, w.config = loaded, w.shared.Config
	if path == "" && len(w.config.Catalogs) > 0 {
		w.outcome.Path = w.config.Catalogs[0].Name
	}
	err = w.shared.Start()
	found := asFound(append(compiler, w.failure(w.outcome.Path, err)...))
	if loaded.File != nil {
		text := finding.Text{Flink: w.config.Flink, Variables: loaded.Variables}
		for _, option := range loaded.Settings {
			text.Statements = append(text.Statements, &ast.Set{Option: &option})
		}
		found, w.ignores = append(found, w.kinds.ForText(text)...), finding.Ignores(loaded.File, nil)
	}
	for _, file := range w.config.Catalogs {
		if compile.HasJobs(file) {
			continue // It is checked as a script.
		}
		statements := w.definitionsIn(file)
		found = append(found, w.kinds.ForText(finding.Text{Flink: w.config.Flink, Statements: statements})...)
		w.ignores = append(w.ignores, finding.Ignores(file, statements)...)
	}
	w.outcome.Findings, w.started = w.judge(found, nil), err == nil
}

// definitionsIn returns the statements of a catalog. The session has already reported what is wrong with them.
func (w *workspace) definitionsIn(file *source.File) (statements []ast.Statement) {
	if !yamlfile.Is(file) {
		statements, _ = flink.ParseScript(ast.NewInput(file).For(w.config.Flink))
		return statements
	}
	documents, _ := yamlfile.Read(file, w.config.Flink, w.config.Variables)
	for _, document := range documents {
		for _, namespace := range document.Namespaces {
			statements = append(statements, namespace)
		}
		for _, table := range document.Tables {
			statements = append(statements, table.CreateTable)
		}
		for _, view := range document.Views {
			statements = append(statements, view.CreateView)
		}
	}
	return statements
}

// isJob tells a script from the files that the workspace has loaded itself, and those that its project leaves out.
func (w *workspace) isJob(script project.Script) bool {
	if w.shared == nil {
		return w.project.IsScript(script)
	}
	return w.shared.IsJob(script)
}

// judge drops what comments silence, gives the rest the project's severities, and puts it in the order of the text.
func (w *workspace) judge(found []finding.Found, ignores []finding.Ignore) (kept source.Diagnostics) {
	var groups []source.Diagnostics
	silenced := false
	for i, f := range found {
		severity, shown := w.severityOf(f, ignores)
		// A note goes with the finding before it.
		if silenced = !shown || silenced && i > 0 && isNoteOf(f.Diagnostic, found[i-1].Diagnostic); silenced {
			continue
		}
		d := scrub(atCause(f.Diagnostic))
		d.Severity, d.Span = severity, w.project.Located(d.Span)
		// The compiler's note on where a cause lies stays with its error.
		if last := len(groups) - 1; last >= 0 && isNoteOf(f.Diagnostic, groups[last][0]) {
			groups[last] = append(groups[last], d)
		} else if i := slices.IndexFunc(groups, func(g source.Diagnostics) bool { return g[0].Code == d.Code }); f.Severity == source.Note && i >= 0 {
			groups[i] = append(groups[i], d)
		} else {
			groups = append(groups, source.Diagnostics{d})
		}
	}
	slices.SortStableFunc(groups, func(a, b source.Diagnostics) int {
		return cmp.Or(cmp.Compare(fileOf(a[0]), fileOf(b[0])), cmp.Compare(a[0].Span.Start, b[0].Span.Start))
	})
	return slices.Concat(groups...)
}

// severityOf applies the project's severities and the comments to a warning.
func (w *workspace) severityOf(f finding.Found, ignores []finding.Ignore) (severity source.Severity, shown bool) {
	if f.Severity != source.Warning {
		return f.Severity, true
	}
	silences := func(i finding.Ignore) bool { return i.Silences(f) }
	option, _ := w.project.Severities.Find(string(f.Code))
	switch word := option.Value.Value; {
	case word == project.Off, slices.ContainsFunc(ignores, silences), slices.ContainsFunc(w.ignores, silences):
		return f.Severity, false
	case word == source.Error.String(), word == "" && f.Code == catalog.CodeFlinkRefuses:
		return source.Error, true
	case word == source.Note.String():
		return source.Note, true
	}
	return f.Severity, true
}

// scrub returns a copy of a diagnostic whose words hold no secret.
func scrub(d *source.Diagnostic) *source.Diagnostic {
	return &source.Diagnostic{Severity: d.Severity, Code: d.Code, Span: d.Span, Message: catalog.Redact(d.Message), Help: catalog.Redact(d.Help)}
}

func fileOf(d *source.Diagnostic) string {
	if !d.Span.IsValid() {
		return ""
	}
	return d.Span.File.Name
}
