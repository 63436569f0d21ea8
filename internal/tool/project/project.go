// Package project reads fsqlc.yaml, which gives the scripts under its folder their catalogs, variables
// and settings, and says how much each finding matters.
package project

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/compile/finding"
)

// FileName is that of a project's file.
const FileName = "fsqlc.yaml"

// Project is what an fsqlc.yaml says. The zero value stands for none.
type Project struct {
	File *source.File
	// Flink is 0 where the file names no version.
	Flink               settings.FlinkVersion
	Catalogs            []*source.File
	Variables, Settings ast.Options
	// StandIns are values for the variables that have none, good enough to check a script.
	StandIns ast.Options
	// Markers are texts in the values of options that the deployment replaces.
	Markers []string
	// Severities maps codes to error, warning, note or off.
	Severities ast.Options
	// Exclude matches the files that are no scripts, and Include those that are though they do not end in .sql.
	Exclude, Include Patterns
	// Shared matches the scripts whose temporary and in-memory definitions the others see.
	Shared Patterns
	// Migrate says that the deployment migrates a job's savepoint where an edit needs it.
	Migrate bool

	functions      *source.File
	functionsAt    source.Span
	inits          []initScript
	absolute       func(path string) string
	absoluteFolder string
	catalogPaths   map[string]bool
}

// initScript runs before each script that a pattern matches, as the SQL client's -i does.
type initScript struct {
	file    *source.File
	scripts Patterns
}

// Folder returns that of the project's file.
func (p *Project) Folder() string { return filepath.Dir(p.File.Name) }

// InitOf returns the file that runs before a script, or nil.
func (p *Project) InitOf(script string) *source.File {
	for _, init := range p.inits {
		if p.Matches(init.scripts, script) && Absolute(init.file.Name) != Absolute(script) {
			return init.file
		}
	}
	return nil
}

// Repository returns the top folder of the Git repository that holds a folder, or "".
func Repository(folder string) string {
	for !exists(filepath.Join(folder, ".git")) {
		parent := filepath.Join(folder, "..")
		if Absolute(parent) == Absolute(folder) {
			return ""
		}
		folder = parent
	}
	return folder
}

// Find returns the nearest fsqlc.yaml in or above a folder, but not outside its Git repository, or "".
func Find(folder string) string {
	for {
		if path := filepath.Join(folder, FileName); exists(path) {
			return path
		}
		parent := filepath.Join(folder, "..")
		if exists(filepath.Join(folder, ".git")) || Absolute(parent) == Absolute(folder) {
			return ""
		}
		folder = parent
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Absolute returns the form in which two spellings of a path are equal.
func Absolute(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// Load reads a project's file and its catalogs. A path of "" gives the empty project.
// Its severities may name the findings of config.
func Load(path string, config fsqlc.Config) (*Project, error) {
	if path == "" {
		return &Project{}, nil
	}
	file, err := fsqlc.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Read(file, config)
}

// Cache loads each project once. The zero value is ready.
type Cache struct {
	byPath sync.Map
}

// Nearest returns the project of a file.
func (c *Cache) Nearest(file string, config fsqlc.Config) (*Project, error) {
	path := Find(filepath.Dir(file))
	load, _ := c.byPath.LoadOrStore(path, sync.OnceValues(func() (*Project, error) { return Load(path, config) }))
	return load.(func() (*Project, error))()
}

// Read is Load for a file that is in memory.
func Read(file *source.File, config fsqlc.Config) (*Project, error) {
	return read(file, finding.Kinds(config.Findings...).Codes())
}

// WithStandIns returns a configuration that has a stand-in for each variable that has no value. No plan made under it may be kept.
func (p *Project) WithStandIns(config fsqlc.Config) fsqlc.Config {
	config.Variables = settings.Settings(p.StandIns.Map()).Merged(p.Variables.Map()).Merged(config.Variables)
	if p.Markers != nil {
		config.Settings = config.Settings.Merged(settings.Settings{settings.Markers.Name: strings.Join(p.Markers, "\n")})
	}
	return config
}

// Under returns a configuration that has the project's catalogs first, and its values where config has none.
func (p *Project) Under(config fsqlc.Config) fsqlc.Config {
	config.Flink = cmp.Or(config.Flink, p.Flink)
	config.Settings = settings.Settings(p.Settings.Map()).Merged(config.Settings)
	config.Variables = settings.Settings(p.Variables.Map()).Merged(config.Variables)
	config.Catalogs = slices.Concat(p.Catalogs, slices.DeleteFunc(slices.Clone(config.Catalogs), func(file *source.File) bool {
		return Holds(p.Catalogs, file.Name)
	}))
	if p.functions != nil {
		config.Catalogs = slices.Insert(config.Catalogs, 0, p.functions)
	}
	return config
}

// Holds reports whether a path is that of one of the files.
func Holds(files []*source.File, path string) bool {
	return slices.ContainsFunc(files, func(file *source.File) bool {
		return filepath.Base(file.Name) == filepath.Base(path) && Absolute(file.Name) == Absolute(path)
	})
}

// Excludes reports whether the project leaves a file out.
func (p *Project) Excludes(path string) bool { return p.Matches(p.Exclude, path) }

// resolve returns the path that a name in the project's file stands for.
func (p *Project) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Folder(), name)
}

// readCatalogs reads the files that a name or a pattern beside the project's file stands for.
func (p *Project) readCatalogs(name ast.Text) error {
	paths := []string{p.resolve(name.Value)}
	if !exists(paths[0]) {
		if matched := p.glob(name.Value); matched != nil {
			paths = matched
		}
	}
	for _, path := range paths {
		if p.catalogPaths[Absolute(path)] {
			continue
		}
		file, err := readNamed(name, path)
		if err != nil {
			return err
		}
		p.Catalogs, p.catalogPaths[Absolute(path)] = append(p.Catalogs, file), true
	}
	return nil
}

func readNamed(name ast.Text, path string) (*source.File, error) {
	file, err := fsqlc.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, noFile(name)
	} else if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, source.Errorf(name.At, codeBadProject, "cannot read %s: %v", path, failure.Err)
	}
	return file, err
}

func noFile(name ast.Text) error {
	return source.Errorf(name.At, codeBadProject, "there is no file %s", name.Value).WithHelp("paths start from the folder of %s", FileName)
}
