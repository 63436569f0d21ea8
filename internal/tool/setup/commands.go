package setup

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc/ast/source"
)

// clientCommand matches the SQL client's options for an init script and a job.
var clientCommand = sync.OnceValue(func() *regexp.Regexp {
	const file = `[\s"',\\]+([^\s"',]+\.sql[\w.]*)`
	return regexp.MustCompile(`\s(?:-i|--init)` + file + `[\s"',\\]+(?:-f|--file)` + file)
})

// commandedInits gives each job the init script that a command runs before it. A comment in the job itself counts first.
func (r *repository) commandedInits(scripts []*script) map[*script]*script {
	byName := map[[2]string][]*script{}
	for _, s := range scripts {
		for folder := range foldersOf(s.name) {
			key := [2]string{folder, renderedName(s.name)}
			byName[key] = append(byName[key], s)
		}
	}
	// A command names the path in a container, so only the file's name counts.
	nearest := func(to, named string) *script {
		for folder := range foldersOf(to) {
			if found := byName[[2]string{folder, renderedName(named)}]; len(found) == 1 {
				return found[0]
			} else if found != nil {
				break
			}
		}
		return nil
	}
	inits := map[*script]*script{}
	read := func(name string, file *source.File, only *script) {
		if file == nil || !strings.Contains(file.Text, "-i") {
			return
		}
		for _, m := range clientCommand().FindAllStringSubmatch(file.Text, -1) {
			if job := nearest(name, m[2]); job != nil && inits[job] == nil && (only == nil || only == job) {
				if init := nearest(job.name, m[1]); init != nil && init != job {
					inits[job] = init
				}
			}
		}
	}
	for _, s := range scripts {
		read(s.name, s.file, s)
	}
	for _, name := range slices.Concat(r.builds, r.shellScripts) {
		read(name, r.read(name), nil)
	}
	return inits
}

// renderedName is job.sql for a/job.sql.tmpl, since a command runs what the template becomes.
func renderedName(name string) string {
	stem, _, _ := strings.Cut(path.Base(name), ".sql.")
	return strings.TrimSuffix(stem, ".sql") + ".sql"
}
