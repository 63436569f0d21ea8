package upgrade

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/compile/finding"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/tool/check"
)

// Formats holds the ways to write a comparison, by name.
func Formats() map[string]func(*Comparison, io.Writer) error {
	asFindings := func(format string) func(*Comparison, io.Writer) error {
		return func(c *Comparison, w io.Writer) error { return check.Formats()[format](c.findings(), w) }
	}
	return map[string]func(*Comparison, io.Writer) error{
		"text": (*Comparison).writeText, "markdown": (*Comparison).writeMarkdown, "json": (*Comparison).writeJSON,
		"sarif": asFindings("sarif"), "github": asFindings("github"),
	}
}

func (c *Comparison) writeText(w io.Writer) error {
	return c.writeEach(w, func(j *Job) string {
		heading := plandiff.OneLine(j.Title+": "+j.summary()) + "\n"
		if j.Skipped != nil {
			return heading + "\n  " + j.skippedText(plandiff.OneLine, "\n  ") + "\n" + j.skipHelp("\n%s\n")
		}
		_, verdicts, _ := strings.Cut(j.Text(), "\n")
		return heading + j.outputText("  - ", plandiff.OneLine) + verdicts + j.migrationHelp("\n%s\n")
	})
}

func (c *Comparison) writeMarkdown(w io.Writer) error {
	return c.writeEach(w, func(j *Job) string {
		heading := fmt.Sprintf("### %s: %s\n", plandiff.Escape(j.Title), j.summary())
		if j.Skipped != nil {
			return heading + "\n" + j.skippedText(plandiff.Escape, "\n- ") + "\n" + j.skipHelp("\n%s\n")
		}
		_, verdicts, _ := strings.Cut(j.Markdown(), "\n")
		return heading + j.outputText("- ", plandiff.Escape) + verdicts + j.migrationHelp("\n%s\n")
	})
}

func (c *Comparison) writeEach(w io.Writer, textOf func(*Job) string) error {
	var texts []string
	for _, j := range c.Jobs {
		texts = append(texts, textOf(j))
	}
	if texts == nil {
		texts = []string{"No job's plan has changed.\n"}
	}
	_, err := io.WriteString(w, strings.Join(texts, "\n"))
	return err
}

func (j *Job) summary() string {
	switch {
	case j.Outputs != nil && j.Unchanged():
		return j.outputSummary()
	case j.Outputs != nil:
		return j.Summary() + "; " + j.outputSummary()
	case j.Skipped == nil:
		return j.Summary()
	case j.Fails():
		return "changed, and cannot be compared"
	case j.Skipped.Changed:
		return "changed, and is not compared, as waived"
	}
	return "cannot be compared, but has not changed"
}

// skipHelp puts into a format how to go on with a job that cannot be compared, or returns "".
func (j *Job) skipHelp(format string) string {
	if !j.Fails() || j.Skipped.Waiver == "" {
		return ""
	}
	return fmt.Sprintf(format, "Compare the deployed plan with the script by hand. "+plandiff.HowToWaive(j.Skipped.Waiver))
}

const codeNotCompared source.Code = "not-compared"

// findings has an error for each verdict that fails, at the SQL that it is about, and a note for each that is waived.
func (c *Comparison) findings() *check.Report {
	kinds := finding.Set{{Code: codeNotCompared, Summary: "A job cannot be compared with its old version", Doc: "The message says which version does not compile."}}
	kinds = append(kinds, finding.Kind{Code: codeOutputChanged, Summary: "What a job writes has changed", Doc: "Readers outside the repository may depend on it."})
	kinds = append(kinds, finding.Kind{Code: codeNeedsMigration, Summary: "A job's savepoint must be migrated", Doc: howToMigrate})
	var found source.Diagnostics
	add := func(fails bool, d *source.Diagnostic) {
		if found.Add(d); !fails {
			d.Severity, d.Help = source.Note, ""
		}
	}
	for _, j := range c.Jobs {
		if j.Skipped != nil {
			add(j.Fails(), source.Errorf(j.Span, codeNotCompared, "%s %s: %s", j.Title, j.summary(), j.Skipped.Reason).WithHelp("%s", j.skipHelp("%s")))
			continue
		}
		j.outputFindings(add)
		if j.Migrates() {
			add(j.awaitsMigration(), source.Errorf(j.Span, codeNeedsMigration, "the savepoint of %s must be migrated", j.Title).WithHelp("%s", howToMigrate))
		}
		for _, change := range j.Unsafe() {
			span, code, help := j.Span, source.Code("state-"+change.Verdict.Code()), slices.Clone(change.Remedies)
			if change.New != nil && change.New.Span.File == span.File {
				span = change.New.Span
			}
			if change.Waiver != "" && change.Remedies != nil {
				help = slices.Concat(help, j.IfWaived(), []string{plandiff.HowToWaive(change.Waiver)})
			}
			add(!change.Waived(j.Waivers), source.Errorf(span, code, "%s %v: %s", change.Name, change.Verdict, change.Reason).WithHelp("%s", strings.Join(help, "\n")))
			kinds = append(kinds, finding.Kind{Code: code, Summary: "After an upgrade, a node " + change.Verdict.String(), Doc: "`fsqlc diff` lists the ways on."})
		}
	}
	return check.ReportOf(found, kinds)
}

// jsonVersion changes when a key of the JSON report goes or takes another meaning.
const jsonVersion = 1

type jsonJob struct {
	File    string `json:"file"`
	Title   string `json:"title"`
	Status  string `json:"status"`
	Fails   bool   `json:"fails"`
	Summary string `json:"summary"`
	// Reason and Waiver are those of a job that is not compared.
	Reason        string              `json:"reason,omitempty"`
	Waiver        string              `json:"waiver,omitempty"`
	Flink         *jsonMove           `json:"flink,omitempty"`
	Nodes         []jsonNode          `json:"nodes"`
	IfWaived      map[string][]string `json:"ifWaived,omitempty"`
	Outputs       []jsonOutput        `json:"outputs,omitempty"`
	BrokenReaders []jsonReader        `json:"brokenReaders,omitempty"`
}

type jsonNode struct {
	Name    string            `json:"name"`
	OldID   int               `json:"oldId,omitempty"`
	Edit    string            `json:"edit"`
	Changes []plandiff.Detail `json:"changes,omitempty"`
	Verdict string            `json:"verdict"`
	Unsafe  bool              `json:"unsafe"`
	Reason  string            `json:"reason,omitempty"`
	Waiver  string            `json:"waiver,omitempty"`
	Waived  bool              `json:"waived,omitempty"`
	WaysOn  []string          `json:"waysOn,omitempty"`
}

func (c *Comparison) writeJSON(w io.Writer) error {
	jobs := []jsonJob{}
	for _, j := range c.Jobs {
		jobs = append(jobs, j.asJSON())
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Version int       `json:"version"`
		Fails   bool      `json:"fails"`
		Jobs    []jsonJob `json:"jobs"`
	}{jsonVersion, slices.ContainsFunc(c.Jobs, (*Job).Fails), jobs})
}

func (j *Job) asJSON() jsonJob {
	job := jsonJob{File: j.Path, Title: j.Title, Status: j.status(), Fails: j.Fails(), Summary: j.summary(), Flink: j.moveAsJSON(), Nodes: []jsonNode{}}
	if j.Skipped != nil {
		job.Reason, job.Waiver = j.Skipped.Reason, j.Skipped.Waiver
		return job
	}
	for _, c := range j.Changes {
		node := jsonNode{
			Name: c.Name, Edit: c.Edit.String(), Changes: c.Details(), Verdict: c.Verdict.Code(), Unsafe: c.Verdict.Unsafe(),
			Reason: c.Reason, Waiver: c.Waiver, Waived: c.Waived(j.Waivers), WaysOn: c.Remedies,
		}
		if c.Old != nil {
			node.OldID = c.Old.ID
		}
		job.Nodes = append(job.Nodes, node)
	}
	job.Outputs, job.BrokenReaders = j.outputsAsJSON()
	job.IfWaived = map[string][]string{}
	for _, o := range j.Outlooks() {
		if o.Waived != nil {
			job.IfWaived[o.Sink.Name] = append(job.IfWaived[o.Sink.Name], o.Waived...)
		}
	}
	return job
}

func (j *Job) status() string {
	switch {
	case j.Skipped != nil:
		return "not-compared"
	case j.Report.Fails() || j.breaksReader():
		return "unsafe"
	case j.awaitsMigration():
		return string(codeNeedsMigration)
	case len(j.Unsafe()) > 0 || j.Broken != nil:
		return "waived"
	case j.before == nil:
		return "new"
	case j.Unchanged() && j.Outputs == nil:
		return "unchanged"
	}
	return "safe"
}
