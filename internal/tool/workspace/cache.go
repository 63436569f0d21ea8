package workspace

import (
	"fmt"
	"iter"
	"path/filepath"
	"sync"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/internal/tool/inorder"
	"github.com/fsqlc/fsqlc/internal/tool/project"
)

// Cache opens each workspace once, for a command that loads many scripts. The zero value is ready, and many goroutines may use it.
type Cache struct {
	// StandIns says that no plan is kept, so that a project's stand-ins may fill variables.
	StandIns bool

	mutex sync.Mutex
	open  map[string]*Workspace
}

// Key is equal for two scripts of one workspace. The paths are those of the command line.
func Key(projectFile, script string, paths []string) string {
	if projectFile != "" {
		return project.Absolute(projectFile)
	}
	if extent := extentOf(script, paths); extent != "" {
		return project.Absolute(extent)
	}
	return project.Absolute(filepath.Dir(script)) + "\x00"
}

// Of returns the workspace of a script.
func (c *Cache) Of(config fsqlc.Config, script string, paths []string) (*Workspace, error) {
	file := project.Find(filepath.Dir(script))
	key := fmt.Sprint(Key(file, script, paths), " ", config.Flink)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.open[key] == nil {
		p, err := project.Load(file, config)
		if err != nil {
			return nil, err
		}
		if c.open == nil {
			c.open = map[string]*Workspace{}
		}
		if c.StandIns {
			config = p.WithStandIns(config)
		}
		c.open[key] = New(p, config, script, paths, Quietly)
	}
	return c.open[key], nil
}

// Configure returns the configuration of one script: under its nearest fsqlc.yaml, and with its workspace.
func (c *Cache) Configure(config fsqlc.Config, script string) (fsqlc.Config, error) {
	w, err := c.Of(config, script, nil)
	if err != nil {
		return config, err
	}
	config = w.Project.Under(config)
	config.Workspace, config.Init = w.seenFrom(script), w.Project.InitOf(script)
	return config, nil
}

// Loaded is a script of a workspace. Where it has an Err, it still holds the jobs that have none.
type Loaded struct {
	Path    string
	Session *fsqlc.Session
	*fsqlc.Script
	Err error

	warnings *source.Diagnostics
}

// Load compiles the scripts at and under some paths, in order. An error that is not a script's own is the last item.
func (c *Cache) Load(config fsqlc.Config, paths []string) iter.Seq2[Loaded, error] {
	return func(yield func(Loaded, error) bool) {
		jobs, err := c.jobsUnder(config, paths)
		for _, loaded := range inorder.Map(jobs, func(job script) Loaded { return job.workspace.load(job.path) }) {
			if config.Warn != nil {
				for _, d := range *loaded.warnings {
					config.Warn(d)
				}
				loaded.Session = loaded.Session.Clone(config.Warn)
			}
			if !yield(loaded, nil) {
				return
			}
		}
		if err != nil {
			yield(Loaded{}, err)
		}
	}
}

type script struct {
	workspace *Workspace
	path      string
}

// jobsUnder returns the scripts with jobs, up to the first whose workspace does not start.
func (c *Cache) jobsUnder(config fsqlc.Config, paths []string) (jobs []script, err error) {
	scripts, err := project.FindScripts(paths)
	for _, found := range scripts {
		w, err := c.Of(config, found.Path, paths)
		if err != nil {
			return jobs, err
		}
		if !w.IsJob(found) {
			continue
		}
		if err := w.Start(); err != nil {
			return jobs, err
		}
		jobs = append(jobs, script{w, found.Path})
	}
	return jobs, err
}

// Others compiles the workspace's scripts but for some, with no warnings. Start must have succeeded.
func (w *Workspace) Others(but []string) iter.Seq[Loaded] {
	known := map[string]bool{}
	for _, path := range but {
		known[w.absolute(path)] = true
	}
	return func(yield func(Loaded) bool) {
		for _, path := range w.scripts() {
			if !known[w.absolute(path)] && !yield(w.load(path)) {
				return
			}
		}
	}
}

func (w *Workspace) load(path string) (loaded Loaded) {
	warnings := &source.Diagnostics{}
	loaded = Loaded{Path: path, Session: w.Session(path, warnings.Add), Script: &fsqlc.Script{}, warnings: warnings}
	defer func() {
		if value := recover(); value != nil {
			loaded.Err = source.NewFault(path, value)
		}
	}()
	file, err := fsqlc.ReadFile(path)
	if loaded.Err = err; err == nil {
		loaded.Script, loaded.Err = loaded.Session.Load(file)
	}
	return loaded
}
