package project

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Patterns match paths from a project's folder. ** stands for any number of folders.
type Patterns struct {
	// Most patterns are plain paths, and a set finds those in constant time.
	plain map[string]bool
	wild  []string
}

func (p *Patterns) add(pattern string) (valid bool) {
	pattern = path.Clean(filepath.ToSlash(pattern))
	if strings.ContainsAny(pattern, `*?[{\`) {
		p.wild = append(p.wild, pattern)
		return doublestar.ValidatePattern(pattern)
	}
	if p.plain == nil {
		p.plain = map[string]bool{}
	}
	p.plain[pattern] = true
	return true
}

// IsEmpty reports whether there is no pattern.
func (p Patterns) IsEmpty() bool { return p.plain == nil && p.wild == nil }

// Literal returns the pattern that matches one path.
func Literal(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(filepath.ToSlash(name))
}

// Matches reports whether one of the project's patterns matches a file, or a folder that holds it.
func (p *Project) Matches(patterns Patterns, file string) bool {
	if patterns.IsEmpty() {
		return false
	}
	relative, err := filepath.Rel(p.absoluteFolder, p.absolute(file))
	if err != nil {
		return false
	}
	for name := filepath.ToSlash(relative); ; name = path.Dir(name) {
		matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }
		if patterns.plain[name] || name != "." && slices.ContainsFunc(patterns.wild, matches) {
			return true
		}
		if name == "." || name == ".." {
			return false
		}
	}
}

// glob returns the files that a pattern beside the project's file matches.
func (p *Project) glob(pattern string) []string {
	base, rest := doublestar.SplitPattern(path.Clean(filepath.ToSlash(pattern)))
	base = p.resolve(base)
	names, _ := doublestar.Glob(os.DirFS(base), rest, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	for i, name := range names {
		names[i] = filepath.Join(base, name)
	}
	slices.Sort(names)
	return names
}
