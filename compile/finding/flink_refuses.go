package finding

import (
	"cmp"
	"slices"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/analysis"
	"github.com/fsqlc/fsqlc/relplan"
)

var flinkRefuses = Kind{
	Code:    catalog.CodeFlinkRefuses,
	Summary: "Flink refuses a table, a setting or a statement that is no mistake on the runner",
	Doc: "The runner takes [some options and column types](differences.md#tables-that-flink-does-not-take) that Flink's connectors and " +
		"formats do not, [some values of settings](differences.md#settings-that-flink-does-not-take) and " +
		"[some statements](differences.md#statements-that-flink-does-not-take). Since Flink would not start the job, this finding is an error unless `fsqlc.yaml` gives it another severity. " +
		"`fsqlc run` and `fsqlc compile` pass over it.\n\nChange it. If the job never runs on Flink, turn the finding off.",
	Example: "CREATE TABLE archive (id BIGINT, ts TIMESTAMP(9))\n" +
		"WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db/shop', 'table-name' = 'archive');\nSELECT id FROM archive;",
	Fixed: "CREATE TABLE archive (id BIGINT, ts TIMESTAMP(6))\n" +
		"WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db/shop', 'table-name' = 'archive');\nSELECT id FROM archive;",
	Job: func(p *JobPass) {
		reportObjections(p)
		reportRefusedSettings(p)
		reportResizedSinks(p)
	},
	Text: reportRefusedStatements,
}

const changeOrTurnOff = "change that, or turn the finding off if the job never runs on Flink"

// reportObjections reports those of the job's tables that have the code of the present kind.
func reportObjections(p *JobPass) {
	report := func(table *relplan.Table, verdict catalog.Verdict) {
		for _, objection := range verdict.Objections {
			if objection.Code == p.code && (objection.Column == "" || p.reads(table, objection.Column)) {
				p.Report(objection.Span, "%s", objection.Message).Help = cmp.Or(objection.Help, changeOrTurnOff)
			}
		}
	}
	for _, n := range p.query.nodes {
		switch n := n.part.(type) {
		case *relplan.Scan:
			report(n.Table, n.Traits.Verdict)
		case *relplan.Sink:
			report(n.Table, n.Traits.Verdict)
		}
	}
	for _, o := range p.Operators {
		if table := o.Table(); p.Logical == nil && table != nil && o.Family == execnode.Sinks {
			report(table, table.SinkTraits().Verdict)
		} else if p.Logical == nil && table != nil {
			report(table, table.SourceTraits().Verdict)
		}
	}
}

func (p *JobPass) reads(table *relplan.Table, column string) bool {
	return slices.ContainsFunc(p.Operators, func(o *analysis.Operator) bool {
		source, read, ok := o.Site.TableRead()
		return ok && source.Table.ID == table.ID && read.Index(column) >= 0
	})
}

// reportResizedSinks reports a parallelism that would deal out the changes of one row among several writers.
func reportResizedSinks(p *JobPass) {
	for _, o := range p.Operators {
		sink, ok := o.Node.Operator.(*execnode.Sink)
		if !ok || ownParallelism(o) < 1 || sink.PrimaryKey() != nil || !sink.InputChangelog.Updates() {
			continue
		}
		// Flink leaves the parallelism after a shuffle by keys open, so that no number equals it. That of a source is the cluster's to say.
		if shuffle := lastShuffle(o); shuffle == execnode.Hash || shuffle == execnode.Singleton && ownParallelism(o) > 1 {
			p.ReportOn(o, o.Node.Span, "Flink refuses '%s' for `%s`, which gets updates and has no primary key", catalog.SinkParallelism.Name, o.Table().ID.Name).
				Help = "declare a PRIMARY KEY, or delete the option"
		}
	}
}

// lastShuffle returns how the rows were last dealt out on their way to an operator, or "".
func lastShuffle(o *analysis.Operator) execnode.DistributionKind {
	for ; len(o.Inputs) > 0; o = o.Inputs[0] {
		switch o.Node.Operator.(type) {
		case *execnode.Exchange:
			return o.Site.Distribution.Kind
		case *execnode.Union:
			return ""
		}
	}
	return ""
}
