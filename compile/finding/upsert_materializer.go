package finding

import (
	"fmt"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/analysis"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

var upsertMaterializer = Kind{
	Code:    "upsert-materializer",
	Summary: "A sink keeps a copy of its rows, because the key of the changes is not its own",
	Doc: "Changes reach a keyed table in the right order only if the planner can see that their key is the table's primary key. " +
		"Where it cannot, it puts an operator before the sink that stores every row, and that slows down as rows pile up under one key.\n\n" +
		"The finding points at the expression or join at which the key was lost. Apply such an expression before the aggregate " +
		"and not after it, select the key as it is, or make it the table's primary key.",
	Example: "INSERT INTO totals SELECT UPPER(region), SUM(amount) FROM customers GROUP BY region;",
	Fixed:   "INSERT INTO totals SELECT UPPER(region), SUM(amount) FROM customers GROUP BY UPPER(region);",
	Job: func(p *JobPass) {
		for _, o := range p.Operators {
			sink, ok := o.Node.Operator.(*execnode.Sink)
			if !ok || !sink.Materialize || o.Ends || settings.UpsertMaterialize.Get(o.Node.Config) == "FORCE" {
				continue
			}
			p.blamed[o] = true
			loss := findKeyLoss(o)
			p.ReportOn(o, loss.span, "writing to `%s` needs an upsert materializer, which stores every row: %s",
				sink.Target.Table.ID.Name, loss.cause).Help = loss.fix
		}
	},
}

type keyLoss struct {
	span       source.Span
	cause, fix string
}

func findKeyLoss(sink *analysis.Operator) keyLoss {
	if key := sink.Table().PrimaryKey; sink.UpsertKey != nil && key != nil {
		return keyLoss{
			cause: fmt.Sprintf("the changes have the key %s, and the table has %s", quoted(spoken(sink, sink.UpsertKey)), quoted(key.Columns)),
			fix:   "make the key of the changes the table's PRIMARY KEY, or group by the table's key",
		}
	}
	// The key was lost at the first operator that has none, going by the inputs that change.
	reader, o := sink, sink.Inputs[0]
	for {
		i := slices.IndexFunc(o.Inputs, func(input *analysis.Operator) bool { return input.UpsertKey == nil && input.Changelog.Updates() })
		if i < 0 {
			return lossAt(o, reader)
		}
		reader, o = o, o.Inputs[i]
	}
}

func lossAt(o, reader *analysis.Operator) keyLoss {
	switch op := o.Node.Operator.(type) {
	case *execnode.Calc:
		return lossInProjection(o, op)
	case *execnode.Scan:
		table := op.Source.Table
		if table.PrimaryKey == nil {
			return keyLoss{table.Span, fmt.Sprintf("`%s` has no primary key", table.ID.Name),
				"declare its PRIMARY KEY, and write that to the key of the sink"}
		}
		return keyLoss{o.Node.Span, fmt.Sprintf("the query does not read the primary key of `%s`", table.ID.Name), "write it to the key of the sink"}
	case *execnode.Exchange:
		by := o.Node.Output.Select(o.Site.Distribution.Keys).Names()
		return keyLoss{reader.Node.Span,
			fmt.Sprintf("this %s spreads rows that have the key %s by %s, so two changes of a row can pass each other",
				reader.Noun, quoted(o.Inputs[0].UpsertKey), quoted(by)),
			"if " + quoted(by) + " never changes for a row, add it to the primary keys; a lookup join also keeps the key"}
	}
	return keyLoss{o.Node.Span, fmt.Sprintf("the rows of this %s have no key", o.Noun),
		"give each input a key and select it, or group by the table's primary key last"}
}

func lossInProjection(o *analysis.Operator, calc *execnode.Calc) keyLoss {
	input := o.Inputs[0]
	for _, name := range input.UpsertKey {
		key := rex.Ref(input.Node.Output, input.Node.Output.Index(name))
		if slices.ContainsFunc(calc.Projection, func(e rex.Expr) bool {
			column, kept := props.KeptColumn(e)
			return kept && column == key.Index
		}) {
			continue
		}
		for _, e := range calc.Projection {
			if slices.Contains(rex.Inputs(e), key.Index) {
				return keyLoss{
					spanOf(e).Or(o.Node.Span),
					fmt.Sprintf("the key `%s` is lost in %s", name, asWritten(e, input)),
					"compute this before the rows begin to change, as in GROUP BY, or write the key as it is",
				}
			}
		}
		return keyLoss{o.Node.Span, fmt.Sprintf("%s, of the key of the changes, is not selected", quoted(spoken(input, []string{name}))),
			"select it, and make it a part of the table's PRIMARY KEY"}
	}
	return keyLoss{o.Node.Span, "the key of the changes is lost here", "select the key as it is"}
}
