package implement

import (
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// Scan implements reading a table.
var Scan = rule.Rule{
	Name:  "implement-scan",
	Doc:   "Reads a table. A batch job needs one that ends and holds only inserts.",
	Apply: rule.Try(implementScan),
}

// Sink implements writing a table.
var Sink = rule.Rule{
	Name:  "implement-sink",
	Doc:   "Writes a table, or hands the rows of a bare query to the caller.",
	Apply: rule.Try(implementSink),
}

func implementScan(ctx *rule.Context, n *relplan.Scan) (relplan.Node, error) {
	name, batch := n.Table.ID.Name, ctx.Settings.IsBatch()
	switch {
	case n.Traits.Lookup && !n.Traits.Scan:
		return nil, source.Errorf(n.Origin, "lookup-only-table", "table `%s` can be looked up but not scanned", name).
			WithHelp("join it FOR SYSTEM_TIME AS OF a processing-time attribute")
	case batch && n.Traits.Changelog.Updates():
		return nil, source.Errorf(n.Origin, "changelog-in-batch", "table `%s` is a changelog, and a batch job reads only inserts", name).
			WithHelp("run the job with 'execution.runtime-mode' = 'streaming'")
	case batch && !n.Traits.Bounded && !n.Traits.Unchecked:
		return nil, source.Errorf(n.Origin, "unbounded-source", "table `%s` never ends, so a batch job cannot read it", name).
			WithHelp("give the table an end in its options, or run the job with 'execution.runtime-mode' = 'streaming'")
	}
	scan := physical.Implement(n, &execnode.Scan{Source: execnode.TableSource{Table: n.Table, Abilities: n.Abilities}})
	scan.Source, scan.HintedOptions = n.Traits, n.HintedOptions
	if n.Traits.Changelog.Updates() {
		scan.Changelog = n.Traits.Changelog
	}
	return scan, nil
}

// enforcesNested is the versions that have the setting NestedEnforcer. The others ignore it.
var enforcesNested = settings.Since22

func implementSink(ctx *rule.Context, n *relplan.Sink) (relplan.Node, error) {
	op := &execnode.Sink{Target: execnode.TableSink{Table: n.Table, Abilities: n.Abilities}}
	if enforcesNested.Has(ctx.Flink) && settings.TypeLengthEnforcer.Get(ctx.Settings) == "TRIM_PAD" &&
		settings.NestedEnforcer.Get(ctx.Settings) == "ROWS_AND_COLLECTIONS" {
		return nil, source.Errorf(n.Origin, "bad-setting", "Flink cannot trim and pad where it also checks the elements of collections").
			WithHelp("SET '%s' = 'ROWS'", settings.NestedEnforcer.Name)
	}
	if n.Table != nil && !ctx.Settings.IsBatch() {
		op.OnConflict = n.OnConflict
		if err := checkStreamingSink(ctx, n); err != nil {
			return nil, err
		}
	}
	sink := physical.Implement(n, op, n.Input)
	sink.Sink, sink.HintedOptions, sink.Changelog = n.Traits, n.HintedOptions, 0
	return sink, nil
}

func checkStreamingSink(ctx *rule.Context, n *relplan.Sink) error {
	if n.Abilities.Overwrite {
		return source.Errorf(n.Origin, "overwrite-in-streaming", "a streaming job cannot overwrite a table").
			WithHelp("write INSERT INTO, or SET 'execution.runtime-mode' = 'batch'")
	}
	var rowtimes []string
	for _, column := range n.Input.Schema() {
		if column.Type.TimeAttribute == types.Rowtime {
			rowtimes = append(rowtimes, column.Name)
		}
	}
	if len(rowtimes) > 1 && settings.RowtimeInserter.Get(ctx.Settings) == "ENABLED" {
		return source.Errorf(n.Origin, "several-rowtimes", "`%s` and `%s` are both event-time attributes, and a written row has one event time",
			rowtimes[0], rowtimes[1]).WithHelp("make all but one an ordinary column, as in CAST(%s AS TIMESTAMP(3))", rowtimes[1])
	}
	return nil
}
