package upgrade

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/tool/lineage"
	"github.com/fsqlc/fsqlc/internal/tool/project"
	"github.com/fsqlc/fsqlc/internal/tool/workspace"
)

// BrokenReader is a job of the workspace that can read a job's old output, and not its new one.
type BrokenReader struct {
	lineage.Breach
	Waiver string
}

// addOutputs gives each job the changes to what it writes, and the readers that those break.
func (c *Comparison) addOutputs(config fsqlc.Config) {
	config.Warn = nil
	cache, jobsOf := workspace.Cache{StandIns: true}, map[*workspace.Workspace][]*lineage.Job{}
	for _, j := range c.Jobs {
		if j.Skipped != nil || j.before == nil || j.after == nil {
			continue
		}
		path := j.after.Span.File.Name
		pair := lineage.OfScript(path, []*fsqlc.Job{j.before.Job, j.after.Job})
		if j.Outputs = lineage.OutputChanges(pair[0], pair[1]); j.Outputs == nil {
			continue
		}
		w, err := cache.Of(config, path, nil)
		if err != nil || w.Start() != nil {
			continue // The job could not have been compiled.
		}
		if _, loaded := jobsOf[w]; !loaded {
			jobsOf[w] = nil
			for other := range w.Others(nil) {
				jobsOf[w] = append(jobsOf[w], lineage.OfScript(other.Path, other.Jobs())...)
			}
		}
		others := slices.DeleteFunc(slices.Clone(jobsOf[w]), func(other *lineage.Job) bool { return j.isVersion(other, pair[1]) })
		for _, breach := range lineage.NewBreaches(pair[0], pair[1], others) {
			// The path from the writer is the same wherever the command runs.
			reader, _ := filepath.Rel(filepath.Dir(project.Absolute(path)), project.Absolute(breach.Reader.Job.Script))
			token := sha256.Sum256(fmt.Append(nil, filepath.ToSlash(reader), breach.Place.Name, breach.Problems))
			j.Broken = append(j.Broken, BrokenReader{breach, fmt.Sprintf("%.4x", token)})
		}
	}
}

// isVersion reports whether a job of the workspace is this one, its old version, or the script of its plan.
func (j *Job) isVersion(other, after *lineage.Job) bool {
	script := project.Absolute(other.Script)
	if j.after.isPlan() {
		return slices.EqualFunc(other.Writes, after.Writes, func(a, b *lineage.End) bool { return a.Table.ID == b.Table.ID })
	}
	return script == project.Absolute(after.Script) && other.Span.Start == after.Span.Start ||
		script == project.Absolute(j.before.Span.File.Name) && other.Span.Start == j.before.Span.Start
}

func (j *Job) waives(reader BrokenReader) bool { return slices.Contains(j.Waivers, reader.Waiver) }

func (j *Job) breaksReader() bool {
	return slices.ContainsFunc(j.Broken, func(reader BrokenReader) bool { return !j.waives(reader) })
}

// outputSummary completes the summary of a job that was compared.
func (j *Job) outputSummary() string {
	switch {
	case j.breaksReader():
		return "its output changed, and a reader would break"
	case slices.ContainsFunc(j.Outputs, func(o lineage.OutputChange) bool { return o.Refused != nil }):
		return "its output changed, and the schema registry may refuse it"
	}
	return "its output changed"
}

func outputLines(o lineage.OutputChange) []string {
	lines := slices.Clone(o.Changes)
	for _, field := range o.Added {
		lines = append(lines, field+" is new")
	}
	for _, reason := range o.Refused {
		lines = append(lines, "the registry's default rule, BACKWARD, refuses it: "+reason)
	}
	return lines
}

func (r BrokenReader) String() string {
	return fmt.Sprintf("%s reads '%s' as `%s`: %s", r.Reader.Span, r.Place.Name, r.Reader.Table.ID.Name, r.Reason())
}

// outputText lists the changes and the broken readers. plain makes one line of users' text.
func (j *Job) outputText(bullet string, plain func(string) string) string {
	var text strings.Builder
	list := func(heading string, items []string) {
		fmt.Fprintf(&text, "\n%s\n", plain(heading))
		for _, item := range items {
			fmt.Fprintf(&text, "%s%s\n", bullet, plain(item))
		}
	}
	for _, o := range j.Outputs {
		list(fmt.Sprintf("What `%s` writes to '%s':", o.Table, o.Place), outputLines(o))
	}
	var readers []string
	for _, reader := range j.Broken {
		if j.waives(reader) {
			readers = append(readers, reader.String()+" (waived)")
		} else {
			readers = append(readers, reader.String()+". "+plandiff.HowToWaive(reader.Waiver))
		}
	}
	if readers != nil {
		list("Readers that would break:", readers)
	}
	return text.String()
}

const codeOutputChanged source.Code = "output-changed"

func (j *Job) outputFindings(add func(fails bool, d *source.Diagnostic)) {
	for _, o := range j.Outputs {
		add(false, source.Errorf(j.Span, codeOutputChanged, "what `%s` writes to '%s' changed: %s", o.Table, o.Place, strings.Join(outputLines(o), "; ")))
	}
	for _, reader := range j.Broken {
		add(!j.waives(reader), source.Errorf(j.Span, lineage.CodeBrokenContract, "a reader would break: %s", reader).
			WithHelp("%s", plandiff.HowToWaive(reader.Waiver)))
	}
}

type jsonOutput struct {
	Table   string   `json:"table"`
	Place   string   `json:"place"`
	Changes []string `json:"changes"`
}

type jsonReader struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Place  string `json:"place"`
	Reason string `json:"reason"`
	Waiver string `json:"waiver"`
	Waived bool   `json:"waived,omitempty"`
}

func (j *Job) outputsAsJSON() (outputs []jsonOutput, readers []jsonReader) {
	for _, o := range j.Outputs {
		outputs = append(outputs, jsonOutput{o.Table, o.Place, outputLines(o)})
	}
	for _, r := range j.Broken {
		at := r.Reader.Span
		readers = append(readers, jsonReader{filepath.ToSlash(at.File.Name), at.Position().Line, r.Place.Name, r.Reason(), r.Waiver, j.waives(r)})
	}
	return outputs, readers
}
