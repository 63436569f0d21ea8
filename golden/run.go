package golden

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/explain"
	"github.com/fsqlc/fsqlc/internal/value/cast"
	"github.com/fsqlc/fsqlc/relplan"
)

// CodeMismatch marks a result that is not what a test expects.
const CodeMismatch source.Code = "test-mismatch"

// Options say how to run a case.
type Options struct {
	// Config is under the test file's catalogs, variables and settings.
	Config fsqlc.Config
	// Update makes the suite expect what comes out. Suite.Save then writes it.
	Update bool
	// Variation, unless nil, runs the job in another way, and compares only its final tables.
	Variation *Variation
	// Sessions, unless nil, is shared by the cases of one run.
	Sessions *Sessions
}

// Variation is a way to run a job that must not change its final tables.
type Variation struct {
	// BatchRows and Parallelism are the defaults where they are 0. A case with `in_order` keeps parallelism 1.
	BatchRows, Parallelism int
	// RestartAfter, unless it is 0, restarts the job from a checkpoint after so many input rows.
	RestartAfter int
}

// Result is the outcome of a case.
type Result struct {
	// Err is nil where the case holds. Otherwise it has the mismatches, or says why the job did not run.
	Err     error
	Elapsed time.Duration
	// InputRows and LateRows count the rows that were given, and those that were dropped as late.
	InputRows, LateRows int
}

// trial is one run of a case.
type trial struct {
	*Case
	options Options
	outputs map[catalog.Identifier]*output
	inputs  []catalog.Identifier
	// checked holds the expectations that were reached.
	checked    map[*yaml.Node]bool
	mismatches source.Diagnostics
	result     Result
}

// Run runs the case.
func (c *Case) Run(ctx context.Context, options Options) Result {
	began := time.Now()
	t := &trial{Case: c, options: options, outputs: map[catalog.Identifier]*output{}, checked: map[*yaml.Node]bool{}}
	if t.result.Err = t.run(ctx); t.result.Err == nil {
		t.result.Err = t.mismatches.Err()
	}
	t.result.Elapsed = time.Since(began)
	return t.result
}

func (t *trial) run(ctx context.Context) error {
	config, err := t.config(t.options.Config)
	if err != nil {
		return err
	}
	if t.explain != nil && t.options.Variation == nil {
		if err := t.checkExplain(config); err != nil {
			return err
		}
	}
	if !t.runs() {
		return nil
	}
	err = t.runJobs(ctx, config)
	switch {
	case err != nil && (t.fails == nil || isNotTheJobs(err)):
		return err
	case err != nil:
		if !strings.Contains(withoutFileNames(err), t.fails.Value) {
			t.mismatch(t.fails, "the job failed in another way", err.Error())
		}
		if t.reportUnreached(); len(t.outputs) == 0 && t.expect != nil {
			t.mismatch(t.expect, "the job failed before it ran", err.Error())
			return nil
		}
		// How far a failing job gets depends on how it is run.
		if t.options.Variation != nil {
			return nil
		}
	case t.fails != nil:
		t.mismatch(t.fails, "the job did not fail", "")
	}
	return t.check(t.expect, slices.Collect(maps.Keys(t.outputs)))
}

// setupError is a mistake in a catalog or in the choice of a script.
type setupError struct{ error }

func (e setupError) Unwrap() error { return e.error }

// isNotTheJobs tells the errors that no `fails` may accept: those of the test itself, and what fsqlc cannot do.
func isNotTheJobs(err error) bool {
	_, inSetup := errors.AsType[setupError](err)
	return inSetup || source.FaultOf(err) != nil || slices.ContainsFunc(source.DiagnosticsOf(err), func(d *source.Diagnostic) bool {
		return d.Severity == source.Error && (d.Code == CodeBadTest || d.Code == catalog.CodeNotChecked || d.Code == source.CodeUnsupported)
	})
}

// withoutFileNames keeps the name of a test from passing for a part of the error.
func withoutFileNames(err error) string {
	text := err.Error()
	for _, d := range source.DiagnosticsOf(err) {
		if d.Span.IsValid() {
			text = strings.ReplaceAll(text, d.Span.File.Name+":", "")
		}
	}
	return text
}

// compile returns the jobs of the case. Where a view is replaced, a table takes its place.
func (t *trial) compile(config fsqlc.Config, replace func(*catalog.View) *catalog.Table) (*fsqlc.Session, []*fsqlc.Job, error) {
	file, err := t.script()
	if err != nil {
		return nil, nil, err
	}
	config.Connectors = append(slices.Clip(config.Connectors), viewFactory)
	start := fsqlc.NewSession
	if t.options.Sessions != nil && len(t.functions) == 0 {
		start = t.options.Sessions.start
	}
	session, err := start(config)
	if err != nil {
		return nil, nil, setupError{err}
	}
	session.ReplaceViews(replace)
	script, err := session.Load(file)
	if err != nil {
		return nil, nil, err
	}
	if len(script.Jobs()) == 0 && script.Unchecked() == nil {
		return nil, nil, setupError{fmt.Errorf("%s has no job", file.Name)}
	}
	return session, script.Jobs(), script.Unchecked().Err()
}

func (t *trial) checkExplain(config fsqlc.Config) error {
	_, jobs, err := t.compile(config, nil)
	if err != nil {
		return err
	}
	var plans []string
	for _, job := range jobs {
		plans = append(plans, explain.Execution(job.Plan))
	}
	got := strings.TrimSpace(strings.Join(plans, "\n"))
	switch want := strings.TrimSpace(t.explain.Value); {
	case got == want:
	case t.options.Update:
		t.suite.replace(t.explain, &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.LiteralStyle, Value: got + "\n"})
	default:
		t.mismatch(t.explain, "the plan differs", difference(strings.Split(want, "\n"), strings.Split(got, "\n")))
	}
	return nil
}

func (t *trial) runJobs(ctx context.Context, config fsqlc.Config) error {
	session, jobs, err := t.compile(config, t.tableFor)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		for _, sink := range job.Plan.Sinks() {
			if id := outputID(sink.Operator.(*execnode.Sink).Target.Table); t.outputs[id] == nil {
				t.outputs[id] = newOutput(sink, t.codec(job))
			}
		}
		tables, _ := inputTables(job.Plan)
		t.inputs = slices.AppendSeq(t.inputs, maps.Keys(tables))
		// The SQL may name a table whose rows the optimizer has found to change nothing.
		for node := range relplan.AllWithSubqueries(job.Logical...) {
			if scan, ok := node.(*relplan.Scan); ok {
				t.inputs = append(t.inputs, scan.Table.ID)
			}
		}
		// A script's job was planned on a guess only about connectors, and fixtures replace those.
		if job.Logical != nil {
			job.Unchecked = nil
		}
	}
	for _, job := range jobs {
		if err := t.play(ctx, session, job); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) codec(job *fsqlc.Job) *rowCodec {
	return &rowCodec{suite: t.suite, casts: cast.Options{Zone: settings.TimeZone.Get(job.Settings), Flink: job.Plan.Flink}}
}

func (t *trial) mismatch(at *yaml.Node, message, help string) {
	t.mismatches.Add(source.Errorf(t.suite.reader().Span(at), CodeMismatch, "%s", message).WithHelp("%s", help))
}
