// Package workspace lets the scripts of a repository see what the others define: in the catalogs that outlast a
// session and, where fsqlc.yaml says so, in the session itself.
package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/compile"
	"github.com/fsqlc/fsqlc/internal/tool/project"
)

// Workspace is the scripts that share definitions. It reads them only when a script needs a name that it lacks.
// Many goroutines may use it at once.
type Workspace struct {
	Project *project.Project
	// Config has the project's catalogs, variables and settings.
	Config fsqlc.Config

	absolute func(path string) string
	folders  []string
	flat     bool
	starts   *starts
	index    func() *index
	catalogs map[string]*source.File
}

// extentOf returns the folder that bounds a script's workspace where it has no project: its Git repository, or else the
// first of some paths that holds it. With neither it returns "", and the workspace is the files beside the script.
func extentOf(script string, paths []string) string {
	if top := project.Repository(filepath.Dir(script)); top != "" {
		return top
	}
	for _, path := range paths {
		name, err := filepath.Rel(project.Absolute(path), project.Absolute(script))
		if err == nil && name != "." && filepath.IsLocal(name) {
			return path
		}
	}
	return ""
}

// New returns the workspace of a script, under its project and the command line's configuration. The paths are the
// command line's too. start returns a session of Config, and is called at most once.
func New(p *project.Project, config fsqlc.Config, script string, paths []string, start func(fsqlc.Config) (*fsqlc.Session, error)) *Workspace {
	w := &Workspace{Project: p, Config: p.Under(config), absolute: project.Absolutes(), catalogs: map[string]*source.File{}}
	if p.File != nil {
		w.folders = []string{p.Folder()}
	} else if extent := extentOf(script, paths); extent == "" {
		w.folders, w.flat = []string{filepath.Dir(script)}, true
	} else if w.folders = []string{extent}; slices.Contains(paths, extent) {
		w.folders = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" })
	}
	for _, file := range w.Config.Catalogs {
		w.catalogs[w.absolute(file.Name)] = file
	}
	base := sync.OnceValues(func() (*fsqlc.Session, error) { return start(w.Config) })
	w.starts = &starts{base: base, project: p, see: w.seenFrom}
	w.index = sync.OnceValue(func() *index { return build(w, base) })
	return w
}

// Quietly starts a session that reports no warning and traces no rule.
func Quietly(config fsqlc.Config) (*fsqlc.Session, error) {
	config.Warn, config.Trace = nil, nil
	return fsqlc.NewSession(config)
}

// Start loads the catalogs, and returns what is wrong with them.
func (w *Workspace) Start() error {
	_, err := w.starts.base()
	return err
}

// Session returns a new session for a script. Start must have succeeded.
func (w *Workspace) Session(script string, warn func(*source.Diagnostic)) *fsqlc.Session {
	return w.starts.session(script, warn)
}

// IsJob tells a script from a catalog that has no job, and from the files that the project leaves out.
func (w *Workspace) IsJob(script project.Script) bool {
	file := w.catalogs[w.absolute(script.Path)]
	return w.Project.IsScript(script) && (file == nil || compile.HasJobs(file))
}

// scripts lists those of the workspace. A folder with an fsqlc.yaml of its own is another workspace.
func (w *Workspace) scripts() (paths []string) {
	var found []project.Script
	if w.flat {
		entries, _ := os.ReadDir(w.folders[0])
		for _, entry := range entries {
			if !entry.IsDir() {
				found = append(found, project.Script{Path: filepath.Join(w.folders[0], entry.Name())})
			}
		}
	} else {
		// A script that cannot be listed defines nothing, and what it would define is then reported as missing.
		found, _ = project.FindScripts(w.folders)
	}
	own, nested := project.Absolute(project.Find(w.folders[0])), map[string]bool{}
	for _, script := range found {
		folder := filepath.Dir(script.Path)
		if _, known := nested[folder]; !known {
			nested[folder] = project.Absolute(project.Find(folder)) != own
		}
		if !nested[folder] && w.IsJob(script) {
			paths = append(paths, script.Path)
		}
	}
	return paths
}

// sight is a workspace as one script sees it.
type sight struct {
	workspace *Workspace
	absolute  string
}

func (w *Workspace) seenFrom(script string) catalog.Workspace {
	return sight{w, w.absolute(script)}
}

func (s sight) Find(address catalog.Address) catalog.Definition {
	if !address.Lasting && s.workspace.Project.Shared.IsEmpty() {
		return catalog.Definition{}
	}
	return s.workspace.index().find(address, s.absolute)
}

// starts makes the session in which each script starts, and runs each init script once.
type starts struct {
	base      func() (*fsqlc.Session, error)
	project   *project.Project
	see       func(script string) catalog.Workspace
	afterInit sync.Map
}

func (s *starts) session(script string, warn func(*source.Diagnostic)) *fsqlc.Session {
	start, _ := s.base()
	if init := s.project.InitOf(script); init != nil {
		base := start
		once, _ := s.afterInit.LoadOrStore(init, sync.OnceValue(func() *fsqlc.Session {
			session := base.Clone(nil)
			session.Catalogs().Workspace = s.see(init.Name)
			session.Define(init)
			session.Catalogs().Freeze()
			return session
		}))
		start = once.(func() *fsqlc.Session)()
	}
	session := start.Clone(warn)
	session.Catalogs().Workspace = s.see(script)
	return session
}
