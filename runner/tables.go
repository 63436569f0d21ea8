package runner

import (
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/internal/operator/batch"
	"github.com/fsqlc/fsqlc/runner/internal/operator/join"
	"github.com/fsqlc/fsqlc/runner/internal/task"
)

func (j *Job) connectorEnv(n *graph.Node) connector.Env {
	return connector.Env{
		Zone: settings.TimeZone.Get(n.Settings), Stdout: j.options.Stdout, Stderr: j.options.Stderr, Warn: j.options.Warn,
		Batch: j.plan.Batch, Checkpointing: j.config.periodic, Files: j.options.Files, AcceptsLoss: j.config.ignoreUnclaimed,
		Skipped: func(count int64) { j.byGraph[n].Meters[0].SkippedRows.Add(count) },
	}
}

func (j *Job) sourceSpec(n *graph.Node, from execnode.TableSource) (connector.SourceSpec, error) {
	table, err := j.resolve(from.Table)
	return connector.SourceSpec{
		Env: j.connectorEnv(n), Table: table, Abilities: from.Abilities, Needs: n.Needs, AnyOrder: n.AnyOrder, Wanted: j.orderKeySets(n),
		KeepsLastRows: isNormalized(n),
	}, err
}

// isNormalized reports whether all of a node's rows reach a ChangelogNormalize before any state or sink.
func isNormalized(n *graph.Node) bool {
	return len(n.Out) > 0 && !slices.ContainsFunc(n.Out, func(e *graph.Edge) bool {
		switch e.To.Exec.Operator.(type) {
		case *execnode.ChangelogNormalize:
			return false
		case *execnode.DropUpdateBefore, *execnode.MiniBatchAssigner, *execnode.WatermarkAssigner, *execnode.Calc:
			return !isNormalized(e.To)
		}
		return true
	})
}

// orderKeySets asks the joins that prune a source, which are bound after it, to fill a set each.
func (j *Job) orderKeySets(source *graph.Node) map[int][]connector.ValueSet {
	wanted := map[int][]connector.ValueSet{}
	for _, pruning := range source.Prunings {
		join := j.nodes[slices.IndexFunc(j.nodes, func(n *node) bool { return n.Exec == pruning.Join })]
		set := batch.NewKeySet(pruning.BuildKey, join.Parallelism)
		join.keySets, wanted[pruning.Column] = append(join.keySets, set), append(wanted[pruning.Column], set)
		reader := j.byGraph[source]
		reader.JoinFilters = append(reader.JoinFilters, task.JoinFilter{Column: pruning.Column, Keys: set})
	}
	return wanted
}

func (j *Job) newSource(n *graph.Node) (source connector.Source, err error) {
	switch op := n.Exec.Operator.(type) {
	case *execnode.Values:
		source = &values{rows: op.Rows, columns: n.Output}
	case *execnode.Scan:
		spec, err := j.sourceSpec(n, op.Source)
		if err != nil {
			return nil, err
		}
		j.byGraph[n].table = spec.Table
		if source, err = j.options.Connectors.NewSource(spec); err != nil {
			return nil, err
		}
	}
	return source, nil
}

func (j *Job) newLookup(n *graph.Node, op *execnode.LookupJoin) (connector.Lookup, error) {
	spec, err := j.sourceSpec(n, op.Table.Source)
	if err != nil {
		return nil, err
	}
	lookup, err := j.options.Connectors.NewLookup(connector.LookupSpec{SourceSpec: spec, Keys: join.LookupKeys(op)})
	if err == nil {
		j.atEnd(lookup.Close)
	}
	return lookup, err
}

func (j *Job) newSink(n *graph.Node) (connector.Sink, error) {
	op := n.Exec.Operator.(*execnode.Sink)
	if op.Target.Table == nil {
		return collector{collect: j.options.Collect}, nil
	}
	table, err := j.resolve(op.Target.Table)
	if err != nil {
		return nil, err
	}
	j.byGraph[n].table = table
	return j.options.Connectors.NewSink(connector.SinkSpec{
		Env: j.connectorEnv(n), Table: table, Abilities: op.Target.Abilities,
		Changelog: op.InputChangelog | types.InsertOnly, Identity: j.sinkIdentity(n), Interval: j.config.interval, Journal: j.journal(n),
		Committed: j.restoredIsCommitted, Bounded: !j.endless,
	})
}

// collectors returns the sinks of bare queries.
func (j *Job) collectors() []*node {
	return slices.DeleteFunc(j.withRole(graph.Sink), func(n *node) bool { return n.Exec.Operator.(*execnode.Sink).Target.Table != nil })
}

// sinkIdentity does not use the node's id, which an edit of the job changes.
func (j *Job) sinkIdentity(n *graph.Node) string {
	name := func(n *graph.Node) string {
		if table := n.Exec.Operator.(*execnode.Sink).Target.Table; table != nil {
			return table.ID.Name
		}
		return ""
	}
	alike := slices.DeleteFunc(j.withRole(graph.Sink), func(other *node) bool { return name(other.Node) != name(n) })
	return fmt.Sprintf("%s-%08x-%d", j.identity, uint32(xxhash.Sum64String(name(n))), slices.Index(alike, j.byGraph[n]))
}
