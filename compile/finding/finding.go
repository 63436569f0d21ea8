// Package finding looks for trouble in valid SQL: state that grows, settings that do nothing, results
// that Flink gets wrong. Each kind of finding is a value in a file of its own, and a program adds its own
// in fsqlc.Config.Findings.
package finding

import (
	"slices"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/compile"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/analysis"
)

// Kind is one kind of finding.
type Kind struct {
	// Code names the kind in reports, in fsqlc.yaml and in comments: lower-case words with hyphens between.
	Code source.Code
	// Summary is one line, and Doc the cause and the fix in Markdown.
	Summary, Doc string
	// Example has the finding and Fixed does not. Only the built-in kinds need them: they read the tables of
	// testdata/tables.sql, and a test runs them.
	Example, Fixed string
	// Job looks at a compiled job, and Text at how a file is written. Either may be nil. Several goroutines
	// may call them at once, and they must not change what they look at.
	Job  func(*JobPass)
	Text func(*TextPass)
}

// Set is the kinds of finding that a program looks for.
type Set []Kind

// Kinds returns the built-in kinds, and then a program's own. Where two built-in ones could blame the same state,
// the earlier knows the better cause.
func Kinds(own ...Kind) Set {
	return append(Set{
		missedTimeJoin, upsertMaterializer, unboundedState, changelogNormalize, nonDeterministicUpdate, missingMaterializer,
		overwrittenRows, expiringTable, staleTable, partialChangelog, noCheckpoints, stalledCommit, earlyWatermark,
		idlePartition, singleTask, unusedTTL, unusedHint, unknownSetting,
		missingUnit, literalSecret, failingConstant, datePattern, flinkWrongResult, flinkFails, flinkRefuses, unplanned, unusedIgnore,
	}, own...)
}

// Found is a finding.
type Found struct {
	*source.Diagnostic
	// Node is the operator that it is about, if any.
	Node *execnode.Node
	// Statement is the job that it was found in, if any. Its own span may lie elsewhere, in a view.
	Statement source.Span
}

type reporter struct {
	code      source.Code
	statement source.Span
	found     []Found
}

// Report reports a finding at span, or at the job's statement if span is not valid. The caller may add Help to the result.
func (r *reporter) Report(span source.Span, format string, args ...any) *source.Diagnostic {
	d := source.Warningf(span.Or(r.statement), r.code, format, args...)
	r.found = append(r.found, Found{Diagnostic: d, Statement: r.statement})
	return d
}

// JobPass is one job, while the kinds look at it. A job from a plan file has no Logical plan and no spans.
type JobPass struct {
	reporter
	*compile.Job
	// Operators describes the nodes of the plan, each after its inputs.
	Operators []*analysis.Operator
	// blamed holds the operators whose state already has a finding.
	blamed map[*analysis.Operator]bool
	query  *queryParts
}

// ReportOn reports a finding about an operator, at the operator's own SQL unless span is valid.
func (p *JobPass) ReportOn(o *analysis.Operator, span source.Span, format string, args ...any) *source.Diagnostic {
	d := p.Report(span.Or(o.Node.Span), format, args...)
	p.found[len(p.found)-1].Node = o.Node
	return d
}

// ForJob returns the findings about a job's plan.
func (s Set) ForJob(job *compile.Job) []Found {
	p := &JobPass{
		reporter: reporter{statement: job.Span}, Job: job, query: partsOf(job.Logical, job.Settings),
		Operators: analysis.Describe(job.Plan, job.Origins).Operators, blamed: map[*analysis.Operator]bool{},
	}
	for _, kind := range s {
		if p.code = kind.Code; kind.Job != nil {
			kind.Job(p)
		}
	}
	return distinct(p.found)
}

// Text is a file as it is written: a script, a catalog or fsqlc.yaml.
type Text struct {
	// Flink is the target.
	Flink settings.FlinkVersion
	// Platform is the managed service that the file is for, or nil.
	Platform   *catalog.Type
	Statements []ast.Statement
	// Variables are those that the file gives values.
	Variables ast.Options
	// Jobs is nil unless all the file's jobs could be planned.
	Jobs []*compile.Job
}

// TextPass is one file, while the kinds look at it.
type TextPass struct {
	reporter
	Text
	// Nodes holds the statements, and all the syntax within them.
	Nodes []ast.Node
}

// ForText returns the findings about how a file is written.
func (s Set) ForText(text Text) []Found {
	p := &TextPass{Text: text}
	for _, statement := range text.Statements {
		ast.Inspect(statement, func(node ast.Node) bool {
			p.Nodes = append(p.Nodes, node)
			return true
		})
	}
	for _, kind := range s {
		if p.code = kind.Code; kind.Text != nil {
			kind.Text(p)
		}
	}
	return distinct(p.found)
}

// distinct keeps one finding for SQL that the plan holds twice, such as a view with two readers.
func distinct(found []Found) []Found {
	seen := map[source.Diagnostic]bool{}
	return slices.DeleteFunc(found, func(f Found) bool {
		repeated := seen[*f.Diagnostic]
		seen[*f.Diagnostic] = true
		return repeated
	})
}
