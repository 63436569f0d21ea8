package upgrade

import (
	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/tool/project"
)

// projectOf returns that of a file. One that does not load is reported when the file is, and says nothing here.
func projectOf(projects *project.Cache, config fsqlc.Config, file string) *project.Project {
	nearest, err := projects.Nearest(file, config)
	if err != nil {
		return &project.Project{}
	}
	return nearest
}

// flink returns the version on which a job runs. A plan runs on any from its own on.
func (v *version) flink() settings.FlinkVersion { return max(v.named, v.Plan.Flink.OrDefault()) }

// judgeMove adds the verdicts on a change of Flink, for the new plan and for the old one as it is.
func (j *Job) judgeMove() {
	if j.before == nil || j.after == nil {
		return
	}
	j.MoveTo(j.before.flink(), j.after.flink(), j.after.Logical)
	if j.after.isPlan() && j.after.Span.File.Text == j.before.Span.File.Text {
		j.Kept = j.Diff
	} else {
		j.keep(j.before, j.after.flink())
	}
}

func (j *Job) keep(plan *version, to settings.FlinkVersion) {
	if from := j.before.flink(); from != to.OrDefault() {
		j.Kept = plandiff.Kept(plan.Plan, from, to)
	}
}

// skippedText is why a job is not compared, and what becomes of its old plan.
func (j *Job) skippedText(escape func(string) string, separator string) string {
	text := escape(j.Skipped.Reason)
	for _, line := range j.KeptLines() {
		text += separator + escape(line)
	}
	return text
}

type jsonMove struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Compiled is nil for a script that does not compile for the new version.
	Compiled *jsonOutcome `json:"compiled,omitempty"`
	Kept     *jsonOutcome `json:"kept"`
}

type jsonOutcome struct {
	Restores bool     `json:"restores"`
	State    []string `json:"state"`
	Results  []string `json:"results"`
}

func (j *Job) moveAsJSON() *jsonMove {
	outcome := func(d *plandiff.Diff) *jsonOutcome {
		if d == nil {
			return nil
		}
		return &jsonOutcome{d.StateDoubts() == nil, append([]string{}, d.StateDoubts()...), append([]string{}, d.Move.Results...)}
	}
	if j.KeptLines() == nil {
		return nil
	}
	return &jsonMove{j.Kept.Move.From.String(), j.Kept.Move.To.String(), outcome(j.Diff), outcome(j.Kept)}
}
