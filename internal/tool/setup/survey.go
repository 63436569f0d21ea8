package setup

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/yamlfile"
	"github.com/fsqlc/fsqlc/internal/tool/project"
	"github.com/fsqlc/fsqlc/internal/tool/udfjar"
)

// repository is the files that matter, by their names from its top, with slashes.
type repository struct {
	root    string
	scripts []*script
	// builds may name a version of Flink, and catalogs are fsqlc's own, in YAML.
	builds, catalogs, shellScripts, programs []string
	// folders holds those with a script in or under them.
	folders map[string]bool
}

// maxSurveyed keeps a data dump from being read as a script or a build file.
const maxSurveyed = 4 << 20

func survey(root string) (*repository, error) {
	r := &repository{root: root, folders: map[string]bool{}}
	own := project.Absolute(filepath.Join(root, project.FileName))
	err := project.Walk(root, func(file string) {
		relative, _ := filepath.Rel(root, file)
		name := filepath.ToSlash(relative)
		switch {
		case project.SuggestsSQL(name):
			if nearest := project.Find(filepath.Dir(file)); nearest == "" || len(project.Absolute(nearest)) <= len(own) {
				r.scripts = append(r.scripts, r.newScript(name))
			}
		case r.isBuildOutput(name):
		case r.isCatalog(name):
			r.catalogs = append(r.catalogs, name)
		case isBuildFile(name):
			r.builds = append(r.builds, name)
		case udfjar.IsSource(name):
			r.programs = append(r.programs, name)
		case path.Ext(name) == ".sh":
			r.shellScripts = append(r.shellScripts, name)
		}
	})
	for _, s := range r.scripts {
		for folder := range foldersOf(s.name) {
			r.folders[folder] = true
		}
	}
	r.settleUnmarked()
	return r, err
}

// read returns nil for a file that is too large or cannot be read.
func (r *repository) read(name string) *source.File {
	file := filepath.Join(r.root, name)
	if info, err := os.Stat(file); err != nil || info.Size() > maxSurveyed || !info.Mode().IsRegular() {
		return nil
	}
	read, _ := fsqlc.ReadFile(file)
	return read
}

func (r *repository) isCatalog(name string) bool {
	if extension := path.Ext(name); extension != ".yaml" && extension != ".yml" || path.Base(name) == project.FileName {
		return false
	}
	file := r.read(name)
	if file == nil || !strings.Contains(file.Text, "columns:") && !strings.Contains(file.Text, "returns:") && !strings.Contains(file.Text, "changelog:") {
		return false
	}
	documents, faults := yamlfile.Read(file, settings.DefaultFlink, nil)
	return faults == nil && len(documents) > 0
}

// isBuildOutput tells the copies that a build tool or a package manager makes.
func (r *repository) isBuildOutput(name string) bool {
	for folder := range foldersOf(name) {
		beside := map[string][]string{"target": {"pom.xml", "build.sbt", "dbt_project.yml"}, "build": {"build.gradle", "build.gradle.kts"}}[path.Base(folder)]
		if slices.Contains([]string{"node_modules", "site-packages", "dbt_packages"}, path.Base(folder)) || slices.ContainsFunc(beside, func(file string) bool {
			_, err := os.Stat(filepath.Join(r.root, path.Dir(folder), file))
			return err == nil
		}) {
			return true
		}
	}
	return false
}

func (r *repository) ofKind(k kind) (scripts []*script) {
	for _, s := range r.scripts {
		if s.kind == k {
			scripts = append(scripts, s)
		}
	}
	return scripts
}

// foldersOf yields those that hold a file, from its own up to ".".
func foldersOf(name string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for folder := path.Dir(name); yield(folder) && folder != "."; {
			folder = path.Dir(folder)
		}
	}
}

// cover returns few patterns that match each wanted script and no barred one. It names a folder where it can, so that
// the pattern holds for the scripts to come, and never a wider one than it needs.
func (r *repository) cover(wanted, barred func(*script) bool) (patterns []string) {
	closed, counts := map[string]bool{".": true}, map[string]int{}
	for _, s := range r.scripts {
		for folder := range foldersOf(s.name) {
			if barred(s) {
				closed[folder] = true
			} else if wanted(s) {
				counts[folder]++
			}
		}
	}
	for _, s := range r.scripts {
		if !wanted(s) {
			continue
		}
		widest, count := s.name, 1
		for folder := range foldersOf(s.name) {
			if !closed[folder] && counts[folder] > count {
				widest, count = folder, counts[folder]
			}
		}
		patterns = append(patterns, project.Literal(widest))
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}
