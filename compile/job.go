package compile

import (
	"errors"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/internal/plan/explain"
	"github.com/fsqlc/fsqlc/jsonplan"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/rules"
	"github.com/fsqlc/fsqlc/rules/rule"
	"github.com/fsqlc/fsqlc/validate"
	"github.com/fsqlc/fsqlc/vfs"
)

// Job is a query, an INSERT or a statement set, compiled.
type Job struct {
	// Span is the job's statement, or the start of its plan file.
	Span     source.Span
	Settings settings.Settings
	// SecretSettings are the keys of those that hold the value of a secret variable.
	SecretSettings []string
	// SetAt has the place of each of them that the job's script sets.
	SetAt map[string]source.Span
	// Logical and Physical are the job before and after the optimizer, one root a sink. A job that was
	// read from a plan file has neither.
	Logical, Physical []relplan.Node
	// Plan holds a placeholder in the place of each secret.
	Plan *execnode.Plan
	// Origins gives the physical node that each node of Plan came from.
	Origins map[*execnode.Node]*physical.Node
	// Secrets are the values of those placeholders, by name.
	Secrets map[string]string
	// Unchecked, unless nil, says what Plan had to guess. Such a plan is explained but never written or run.
	Unchecked *source.Diagnostic
	// Managed, unless nil, says why only Flink's SQL gateway can start the job. Its plan is written but not run or submitted.
	Managed *source.Diagnostic
}

// ExplainOptions asks EXPLAIN for details.
type ExplainOptions = explain.Options

// compile optimizes and lowers a validated job.
func (s *Session) compile(validated *validate.Job, statistics rule.Statistics) (*Job, source.Diagnostics, error) {
	job := &Job{Span: validated.Span, Settings: validated.Settings, Unchecked: validated.Guess, Managed: validated.Managed}
	job.SecretSettings = s.secretSettings(job.Settings)
	for _, sink := range validated.Sinks {
		job.Logical = append(job.Logical, sink)
	}
	ctx := &rule.Context{Flink: s.config.Flink, Settings: job.Settings, Statistics: statistics, Trace: s.config.Trace}
	var err error
	if job.Physical, err = rules.Optimize(ctx, s.config.Rules, validated.Sinks); err != nil {
		return nil, ctx.Warnings, atStatement(err, job.Span)
	}
	lowered, err := rules.Lower(ctx, job.Physical)
	if err != nil {
		return nil, ctx.Warnings, err
	}
	if err := lowered.Plan.CheckNodes(); err != nil {
		return nil, ctx.Warnings, atStatement(err, job.Span)
	}
	job.Plan, job.Origins, job.Secrets = lowered.Plan, lowered.Origins, s.extractSecrets(lowered.Plan)
	return job, ctx.Warnings, nil
}

// atStatement returns a planner's error as one about the statement that cannot run. Where the cause
// lies outside that statement, in a view that is fine in itself, a note shows it.
func atStatement(err error, statement source.Span) error {
	found := source.DiagnosticsOf(err)
	if found == nil {
		return err
	}
	var moved source.Diagnostics
	for _, d := range found {
		cause := d.Span
		moved.Add(d)
		if cause.File == statement.File && statement.To(cause) == statement {
			continue
		}
		d.Span = statement
		if cause.IsValid() {
			moved.Add(&source.Diagnostic{Severity: source.Note, Code: d.Code, Span: cause, Message: "the cause is here"})
		}
	}
	return moved
}

// ReadPlan returns the job of a compiled plan, ours or Flink's.
func (s *Session) ReadPlan(file *source.File) (*Job, error) {
	return s.readPlan(file, s.config.Settings)
}

func (s *Session) readPlan(file *source.File, inForce settings.Settings) (*Job, error) {
	plan, err := jsonplan.Read(file, s.functions)
	if err != nil {
		return nil, err
	}
	job := &Job{Span: file.Span(0, 0), Settings: inForce, Plan: plan}
	// Flink leaves a temporary table's definition out of a plan and, if it is asked to, the options of any other.
	for _, table := range plan.Tables() {
		if (*table).Specs = s.Specs(); (*table).Columns != nil && (*table).Options != nil {
			continue
		}
		switch defined := s.definedTable(*table); {
		case defined != nil && (*table).Columns == nil:
			*table = defined
		case defined != nil && !sameStoredColumns(*table, defined):
			return nil, source.Errorf(defined.Span, "changed-table", "the plan was compiled for other columns than `%s` has here", defined.ID.Name).
				WithHelp("the plan has %s", (*table).Schema(relplan.Column.IsPhysical).Row())
		case defined != nil:
			(*table).Options, (*table).Span = defined.Options, defined.Span
		case (*table).Columns == nil:
			job.Unchecked = source.Errorf(job.Span, "undefined-table", "the plan names the table %s but does not define it", (*table).ID).
				WithHelp("Flink leaves temporary tables out of its plans: give the definition with --catalog")
		default:
			job.Unchecked = source.Errorf(job.Span, "undefined-table", "the plan has the columns of %s but not its options", (*table).ID).
				WithHelp("give the table's definition with --catalog")
		}
	}
	job.Secrets = s.extractSecrets(plan)
	return job, nil
}

func sameStoredColumns(a, b *relplan.Table) bool {
	return slices.EqualFunc(a.Schema(relplan.Column.IsPhysical), b.Schema(relplan.Column.IsPhysical), func(x, y types.Field) bool {
		return x.Name == y.Name && x.Type.SameValues(y.Type)
	})
}

// definedTable returns what the catalogs hold under the name of a plan's table or model, or nil.
func (s *Session) definedTable(named *relplan.Table) *relplan.Table {
	catalogs := s.validator.Catalogs
	for _, temporary := range []bool{true, false} {
		if model := catalogs.FindModel(named.ID, temporary); model != nil && named.Model != nil {
			return validate.ResolveModel(model)
		}
		if table, ok := catalogs.FindRelation(named.ID, temporary).(*catalog.Table); ok && named.Model == nil {
			resolved, _ := s.validator.ResolveTable(table)
			return resolved
		}
	}
	return nil
}

// Explain returns the text of Flink's EXPLAIN.
func (j *Job) Explain(options ExplainOptions) string {
	return explain.Job{Logical: j.Logical, Physical: j.Physical, Plan: j.Plan}.Text(options)
}

// Query returns the columns of a bare query, whose rows go to the caller, or false for any other job.
func (j *Job) Query() (types.Schema, bool) {
	for _, sink := range j.Plan.Sinks() {
		if sink.Operator.(*execnode.Sink).Target.Table == nil {
			return sink.Inputs[0].Output, true
		}
	}
	return nil, false
}

// JSON returns the compiled plan that Flink and the runner execute. It holds no secret.
func (j *Job) JSON() ([]byte, error) {
	if _, isQuery := j.Query(); isQuery {
		return nil, source.Errorf(j.Span, "query-has-no-plan", "a query with no sink cannot be written as a plan").
			WithHelp("put INSERT INTO before it; a table with 'connector' = 'print' shows the rows")
	}
	if err := j.Plan.CheckLoads(); err != nil {
		return nil, err
	}
	return j.encode()
}

func (j *Job) encode() ([]byte, error) {
	if j.Unchecked != nil {
		return nil, j.Unchecked
	}
	text, err := jsonplan.Write(j.Plan)
	if d, ok := errors.AsType[*source.Diagnostic](err); ok {
		d.Span = d.Span.Or(j.Span)
	}
	return text, err
}

// WriteFile writes the job's plan so that a reader sees all of it or none.
func (j *Job) WriteFile(path string) error { return j.writeTo(vfs.Local(), path) }

func (j *Job) writeTo(files vfs.FS, path string) error {
	text, err := j.JSON()
	if err != nil {
		return err
	}
	return vfs.WriteFile(files, path, vfs.Shared, text)
}
