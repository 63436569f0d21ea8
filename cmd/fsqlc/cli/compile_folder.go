package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/internal/tool/project"
)

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// compileFolder writes the plans of each script under a folder to the same place under the output folder. It goes on
// after a script that fails, and passes over one that only defines or only queries.
func (a *app) compileFolder(folder string, f compileFlags) error {
	if f.output == "" {
		return usagef("%s is a folder, so -o must name the folder of its plans", folder)
	}
	config, err := a.config()
	if err != nil {
		return err
	}
	var failures source.Diagnostics
	compiled, claims := 0, planClaims{}
	for script, err := range a.workspaces.Load(config, []string{folder}) {
		if err != nil {
			return err
		}
		name, err := filepath.Rel(folder, script.Path)
		if err != nil {
			return err
		}
		name = strings.TrimSuffix(name, filepath.Ext(name)) + ".json"
		jobs := slices.DeleteFunc(script.SubmittedJobs(), func(job *fsqlc.Job) bool { return !hasSink(job) })
		if err = cmp.Or(script.Err, script.Unchecked().Err()); err != nil {
			claims.failed = append(claims.failed, filepath.Join(f.output, name))
		} else if err = claims.add(script.Path, filepath.Join(f.output, name), len(jobs)); err == nil && len(jobs) > 0 {
			err, compiled = a.compileInFolder(script.Session, jobs, name, f), compiled+1
		}
		if source.FaultOf(err) != nil {
			return err
		}
		failures.AddError(err, source.NewFile(script.Path, "").Span(0, 0), "not-compiled")
	}
	for _, orphan := range claims.orphans(f.output) {
		d := source.Errorf(source.NewFile(orphan, "").Span(0, 0), "stale-plan", "no script under %s has this plan", folder).
			WithHelp("delete it. If its job has moved, first compile that with this file as --baseline")
		if f.check {
			failures.Add(d)
		} else {
			d.Severity = source.Warning
			a.print(d)
		}
	}
	if compiled == 0 && failures == nil {
		return fmt.Errorf("no script under %s has an INSERT or a statement set", folder)
	}
	return failures.Err()
}

func hasSink(job *fsqlc.Job) bool {
	_, isQuery := job.Query()
	return !isQuery
}

func (a *app) compileInFolder(session *fsqlc.Session, jobs []*fsqlc.Job, name string, f compileFlags) error {
	if f.output = filepath.Join(f.output, name); f.baseline != "" {
		// A new job has no baseline yet.
		if f.baseline = filepath.Join(f.baseline, name); !isFile(f.baseline) && !isFile(numbered(f.baseline, 0, 0)) {
			f.baseline = ""
		}
	}
	if !f.check {
		if err := os.MkdirAll(filepath.Dir(f.output), 0o777); err != nil {
			return err
		}
	}
	return a.writePlans(session, jobs, f)
}

// planClaims knows which script each plan file belongs to.
type planClaims struct {
	scripts map[string]string
	// failed has the output of each script whose number of jobs is not known.
	failed []string
}

// add refuses a file that another script has, as the second job of a.sql and a-2.sql would.
func (c *planClaims) add(script, output string, jobs int) error {
	if c.scripts == nil {
		c.scripts = map[string]string{}
	}
	for i := range jobs {
		path := numbered(output, i, jobs)
		if other := c.scripts[path]; other != "" {
			return fmt.Errorf("%s would be the plan of both this script and %s; rename one", path, other)
		}
		c.scripts[path] = script
	}
	return nil
}

// orphans lists the plans under a folder that belong to no script.
func (c *planClaims) orphans(folder string) (paths []string) {
	excused := map[string]bool{}
	for _, output := range c.failed {
		excused[output] = true
		for i := 0; isFile(numbered(output, i, 0)); i++ {
			excused[numbered(output, i, 0)] = true
		}
	}
	// A folder that is not there yet has no plans.
	_ = project.Walk(folder, func(path string) {
		if filepath.Ext(path) != ".json" || c.scripts[path] != "" || excused[path] {
			return
		}
		if file, err := fsqlc.ReadFile(path); err == nil && strings.Contains(file.Text, `"flinkVersion"`) {
			paths = append(paths, path)
		}
	})
	return paths
}
