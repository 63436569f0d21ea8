package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/internal/tool/project"
)

// Past is a commit, checked out in a folder of its own.
type Past struct {
	// Paths are those of the comparison that the commit has, and Config has the catalogs as they were.
	Paths  []string
	Config fsqlc.Config

	trees    *trees
	newNames map[string]string
}

// InPast calls look with the commit. One from before the repository had its fsqlc.yaml is seen through today's.
func (a Against) InPast(ctx context.Context, look func(Past) error) error {
	return a.inTrees(ctx, func(t *trees) error {
		past := Past{Config: t.oldConfig, trees: t, newNames: map[string]string{}}
		for name, old := range t.renamed {
			past.newNames[old] = name
		}
		t.backdateProjects(func(text []byte) ([]byte, bool) { return text, true })
		for _, path := range t.Paths {
			if _, inside := t.name(path); !inside || path == "-" {
				return fmt.Errorf("%s is not in the repository", path)
			}
			if _, err := os.Stat(past.Then(path)); err == nil {
				past.Paths = append(past.Paths, past.Then(path))
			}
		}
		if len(past.Paths) > 0 {
			past.Config.Flink = t.flinkThen(filepath.Join(past.Paths[0], project.FileName), filepath.Join(t.Paths[0], project.FileName))
		}
		return look(past)
	})
}

// backdateProjects gives the commit a form of each fsqlc.yaml that is the first for its scripts, since that says how they
// were always meant to be read. One whose form is whole does not count as a change.
func (t *trees) backdateProjects(formOf func(text []byte) (form []byte, whole bool)) {
	var first []string
	for name := range t.changed {
		if path.Base(name) == project.FileName && project.Find(filepath.Dir(t.old(name))) == "" {
			first = append(first, name)
		}
	}
	for _, name := range first {
		// Without the copy the commit only has less in common with today.
		text, _ := os.ReadFile(t.here(name))
		form, whole := formOf(text)
		_ = os.WriteFile(t.old(name), form, 0o666)
		if _, err := project.Load(t.old(name), t.oldConfig); err != nil {
			_ = os.Remove(t.old(name))
		} else if whole {
			delete(t.changed, name)
		}
	}
}

// Then returns where the commit has a file of the working tree. One outside the repository stays where it is.
func (p Past) Then(path string) string {
	name, inside := p.trees.name(path)
	if !inside {
		return path
	}
	return p.trees.old(cmp.Or(p.trees.renamed[filepath.ToSlash(name)], name))
}

// Now is the reverse of Then.
func (p Past) Now(path string) string {
	name, err := filepath.Rel(p.trees.old("."), path)
	if err != nil || !filepath.IsLocal(name) {
		return path
	}
	return p.trees.here(cmp.Or(p.newNames[filepath.ToSlash(name)], name))
}
