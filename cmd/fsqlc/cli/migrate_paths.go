package cli

import (
	"path/filepath"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/vfs"
)

// Flink knows a file by its absolute path, and its processes have working directories of their own. So the plan of a job
// that moves to Flink has absolute paths, while its script may keep relative ones.

// absolutePaths gives, for each relative 'path' of a plan's tables, what it stands for in the working directory.
func absolutePaths(plan *execnode.Plan) map[string]string {
	paths := map[string]string{}
	for _, table := range plan.Tables() {
		path := (*table).Options[specs.FilePath.Name]
		if (*table).Connector() == specs.Filesystem.Name && !filepath.IsAbs(path) && !strings.Contains(path, ":") && !strings.HasPrefix(path, "${") {
			paths[path] = vfs.Absolute(path)
		}
	}
	return paths
}

// movedPaths is absolutePaths for those that an earlier plan has only in their absolute form.
func movedPaths(plan, earlier *execnode.Plan) map[string]string {
	had, paths := map[string]bool{}, map[string]string{}
	for _, table := range earlier.Tables() {
		had[(*table).Options[specs.FilePath.Name]] = true
	}
	for relative, absolute := range absolutePaths(plan) {
		if had[absolute] && !had[relative] {
			paths[relative] = absolute
		}
	}
	return paths
}

// replacePaths changes the plan, but no table that it shares with another. It returns the new paths by the names of their tables.
func replacePaths(plan *execnode.Plan, paths map[string]string) map[string]string {
	replaced := map[string]string{}
	for _, table := range plan.Tables() {
		if path, ok := paths[(*table).Options[specs.FilePath.Name]]; ok && (*table).Connector() == specs.Filesystem.Name {
			*table = new(**table)
			(*table).Options = settings.Settings((*table).Options).Merged(settings.Settings{specs.FilePath.Name: path})
			replaced[(*table).ID.Name] = path
		}
	}
	return replaced
}

func inverted(paths map[string]string) map[string]string {
	reverse := map[string]string{}
	for from, to := range paths {
		reverse[to] = from
	}
	return reverse
}
