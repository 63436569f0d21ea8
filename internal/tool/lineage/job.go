// Package lineage links jobs by the topics, paths and tables that they write and read. It holds each reader to
// what its writers write, and follows columns from job to job.
package lineage

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/compile"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/analysis"
	"github.com/fsqlc/fsqlc/relplan"
)

// Job is what a job reads and writes. It does not hold on to the plan.
type Job struct {
	// Name is the script's path, with the job's number where it has several.
	Name, Script  string
	PipelineName  string
	Span          source.Span
	Reads, Writes []*End
}

// End is one job's reading or writing of one table.
type End struct {
	Job   *Job
	Table *relplan.Table
	Span  source.Span
	// Places are set by Link. A table whose rows are nowhere, such as one of print, has none.
	Places []*Place
	// Sources has, after TraceColumns, the origins of each written column.
	Sources map[string][]ColumnSource

	addresses []address
	encoding  encoding
	// updates says that a writer is sent more than inserts.
	updates bool
	// used has the columns that a reader's job looks at. Nil stands for all.
	used map[string]bool
	node int
}

// ColumnSource is a column that a written one is made from.
type ColumnSource struct {
	End    *End
	Column string
	// Copied says that no function or aggregate lies on the way.
	Copied bool
}

// OfScript returns the jobs of a script, in their order.
func OfScript(script string, jobs []*compile.Job) []*Job {
	all := make([]*Job, len(jobs))
	for i, job := range jobs {
		if all[i] = of(script, job); len(jobs) > 1 {
			all[i].Name += fmt.Sprintf("#%d", i+1)
		}
	}
	return all
}

func of(script string, job *compile.Job) *Job {
	j := &Job{Name: filepath.ToSlash(script), Script: script, PipelineName: settings.JobName.Get(job.Settings), Span: job.Span}
	readers := map[*execnode.Node][]*execnode.Node{}
	for _, n := range job.Plan.Nodes {
		for _, input := range n.Inputs {
			readers[input] = append(readers[input], n)
		}
	}
	for i, n := range job.Plan.Nodes {
		if n.Table() == nil {
			continue
		}
		end := &End{Job: j, Table: n.Table(), Span: n.Span.Or(job.Span), node: i}
		role := catalog.Reading
		switch op := n.Operator.(type) {
		case *execnode.Sink:
			role, end.updates, j.Writes = catalog.Writing, op.InputChangelog.Updates(), append(j.Writes, end)
		case *execnode.Scan:
			end.used, j.Reads = usedColumns(n, readers[n]), append(j.Reads, end)
		default:
			j.Reads = append(j.Reads, end)
		}
		end.addresses, end.encoding = addressesOf(end.Table, role), encodingOf(end.Table, role)
	}
	return j
}

// usedColumns sees through the projections that follow a scan, and the columns of its watermark count.
func usedColumns(scan *execnode.Node, readers []*execnode.Node) map[string]bool {
	used := map[string]bool{}
	for _, reader := range readers {
		calc, ok := reader.Operator.(*execnode.Calc)
		if !ok {
			for _, column := range scan.Output {
				used[column.Name] = true
			}
			continue
		}
		for _, e := range append(slices.Clip(calc.Projection), calc.Condition) {
			if e == nil {
				continue
			}
			for _, column := range execnode.ColumnsRead(e) {
				used[scan.Output[column].Name] = true
			}
		}
	}
	if watermark := scan.Table().Watermark; watermark != nil {
		used[watermark.Column] = true
	}
	return used
}

// TraceColumns sets the Sources of what the job writes, from the job that it was made of.
func (j *Job) TraceColumns(job *compile.Job) {
	readers := map[string]*End{}
	for _, end := range slices.Backward(j.Reads) {
		readers[analysis.TableName(end.Table)] = end
	}
	described := analysis.Describe(job.Plan, job.Origins)
	traced := described.Lineage()
	for _, end := range j.Writes {
		sink := described.Of(job.Plan.Nodes[end.node])
		end.Sources = map[string][]ColumnSource{}
		for i, column := range sink.WrittenColumns() {
			end.Sources[column] = nil
			for _, from := range traced[sink][i] {
				end.Sources[column] = append(end.Sources[column], ColumnSource{readers[from.Table], from.Column, from.Copied})
			}
		}
	}
}
