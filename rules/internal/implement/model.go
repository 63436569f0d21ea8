package implement

import (
	"maps"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// Predict implements ML_PREDICT.
var Predict = rule.Rule{
	Name: "implement-predict",
	Doc:  "Asks a model about each row.",
	Apply: rule.Try(func(ctx *rule.Context, n *relplan.Predict) (relplan.Node, error) {
		if ctx.Settings.IsBatch() && !settings.Since23.Has(ctx.Flink) {
			return nil, streamingOnly(n.Origin, "ML_PREDICT")
		}
		op := &execnode.Predict{Model: execnode.ModelSpec{Model: n.Model}, Spec: execnode.PredictSpec{Config: map[string]string{}}}
		maps.Copy(op.Spec.Config, n.Config)
		for _, column := range n.Features {
			op.Spec.Features = append(op.Spec.Features, execnode.LookupKey{Column: column})
		}
		if n.Async {
			op.Async = AsyncOptions(settings.AsyncPredictions, ctx.Settings, n.Config)
		}
		return physical.Implement(n, op, n.Input), nil
	}),
}

// AsyncOptions returns the settings for one kind of call, with what a call's own configuration replaces.
func AsyncOptions(kind settings.AsyncCalls, inForce settings.Settings, config relplan.CallConfig) *execnode.AsyncOptions {
	own := settings.Settings{}
	for key, name := range map[string]string{
		relplan.ConfigCapacity.Name: kind.Capacity.Name, relplan.ConfigTimeout.Name: kind.Timeout.Name, relplan.ConfigOutputMode.Name: kind.OutputMode.Name,
	} {
		if value, ok := config[key]; ok {
			own[name] = value
		}
	}
	inForce = inForce.Merged(own)
	return &execnode.AsyncOptions{
		Capacity: kind.Capacity.Get(inForce), TimeoutMillis: kind.Timeout.Get(inForce).Milliseconds(),
		Order: strings.TrimPrefix(kind.OutputMode.Get(inForce), "ALLOW_"),
	}
}

// searchFor returns each row of left joined with the rows of a search. A vector that is no column is computed first.
func searchFor(ctx *rule.Context, left relplan.Node, variable int, joinType relplan.JoinType, scan *relplan.TableFunctionScan) relplan.Node {
	search, width := scan.Search, len(left.Schema())
	vector := decorrelate(scan.Call.Args[0], variable, 0)
	if wanted := search.Table.Columns[search.Column].Type; vector.Type().Element().Kind != wanted.Element().Kind {
		vector = rex.Cast(vector, wanted.AsNullable())
	}
	column, isColumn := vector.(*rex.InputRef)
	if !isColumn {
		left = withAsyncSplit(relplan.NewCalc(left, append(rex.Refs(left.Schema()), vector), nil, nil, scan.Origin))
		column = rex.Ref(left.Schema(), width)
	}
	op := &execnode.VectorSearch{
		Table: execnode.SearchedTable{Source: execnode.TableSource{Table: search.Table.Table, Abilities: search.Table.Abilities}, Output: search.Table.Columns},
		Spec: execnode.SearchSpec{
			Type: joinType, Columns: map[int]execnode.LookupKey{search.Column: {Column: column.Index}},
			Count: execnode.LookupKey{Constant: scan.Call.Args[1].(*rex.Literal)}, Config: search.Config, Output: scan.Columns,
		},
	}
	if search.Async {
		op.Async = AsyncOptions(settings.AsyncSearches, ctx.Settings, search.Config)
	}
	joined := physical.New(op, joinType.Schema(left.Schema(), scan.Columns), scan.Origin, left)
	joined.Source = search.Table.Traits
	return joined
}
