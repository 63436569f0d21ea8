package project

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Script is a file that may hold Flink SQL.
type Script struct {
	Path string
	// Named says that the user gave this very file, and not a folder above it.
	Named bool
}

// FindScripts returns each named file, and the files under each folder whose names suggest SQL, once. It leaves out
// what is hidden. Project.IsScript has the last word.
func FindScripts(paths []string) (scripts []Script, err error) {
	seen, absolute := map[string]bool{}, Absolutes()
	add := func(path string, named bool) {
		if key := absolute(path); !seen[key] {
			seen[key], scripts = true, append(scripts, Script{filepath.Clean(path), named})
		}
	}
	for _, root := range paths {
		if root == "-" {
			add(root, true)
			continue
		}
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			add(root, true)
			continue
		}
		err = Walk(root, func(path string) {
			if SuggestsSQL(path) {
				add(path, false)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return scripts, nil
}

// Walk visits the files under a folder in the order of their names, but for hidden ones.
func Walk(root string, visit func(path string)) error {
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch hidden := path != "." && strings.HasPrefix(filepath.Base(path), "."); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err == nil && !hidden && !entry.IsDir():
			visit(filepath.Join(root, path))
		}
		return err
	})
}

// IsSQL reports whether a file's name ends in .sql.
func IsSQL(path string) bool { return strings.EqualFold(filepath.Ext(path), ".sql") }

// SuggestsSQL is IsSQL, but also true of a name such as job.sql.tmpl or job.fql.
func SuggestsSQL(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return strings.Contains(name, ".sql.") || slices.Contains([]string{".sql", ".fql", ".flinksql", ".ddl"}, filepath.Ext(name))
}

// IsScript reports whether the project counts a file among its scripts.
func (p *Project) IsScript(script Script) bool {
	return filepath.Base(script.Path) != FileName &&
		(script.Named || (IsSQL(script.Path) || p.Matches(p.Include, script.Path)) && !p.Excludes(script.Path))
}

// FoldersAbove yields those that hold a file, the nearest first.
func FoldersAbove(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for folder := filepath.Dir(path); yield(folder) && folder != filepath.Dir(folder); {
			folder = filepath.Dir(folder)
		}
	}
}

// AreApart reports whether two scripts lie under different Docker Compose files, so that one host name means two servers.
func AreApart(a, b string) bool {
	x, y := stackOf(a), stackOf(b)
	return x != "" && y != "" && !strings.HasPrefix(x, y) && !strings.HasPrefix(y, x)
}

func stackOf(script string) string {
	for folder := range FoldersAbove(Absolute(script)) {
		for _, name := range []string{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"} {
			if exists(filepath.Join(folder, name)) {
				return folder + string(filepath.Separator)
			}
		}
	}
	return ""
}

// Absolutes returns Absolute for many paths. It asks for the working folder once.
func Absolutes() func(path string) string {
	here := sync.OnceValue(func() string { return Absolute(".") })
	return func(path string) string {
		if filepath.IsLocal(path) {
			return filepath.Join(here(), path)
		}
		return Absolute(path)
	}
}
