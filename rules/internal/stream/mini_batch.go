package stream

import (
	"cmp"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/rules/rule"
)

var assignMiniBatches = rule.Rule{
	Name: "assign-mini-batches",
	Doc: "With mini-batches enabled, marks their ends after each source: by watermarks where an operator further on " +
		"waits for those, and else by the clock. An aggregate in one phase gets none where it may meet the retraction of a row " +
		"that it does not have, since Flink then drops the rest of the mini-batch.",
	Pass: planMiniBatches,
}

// batchClock says what ends the mini-batches that reach a node. Each overrules the one before.
type batchClock uint8

const (
	byProcessingTime batchClock = iota
	byEventTime
	noMiniBatches
)

type clockedNode struct {
	node  relplan.Node
	clock batchClock
}

func planMiniBatches(ctx *rule.Context, roots []relplan.Node) ([]relplan.Node, error) {
	if !settings.MiniBatch.Get(ctx.Settings) || onlyCopiesRows(roots) {
		return roots, nil
	}
	latency := settings.MiniBatchLatency.Get(ctx.Settings).Milliseconds()
	switch {
	case latency <= 0:
		return nil, missingSetting(roots[0], settings.MiniBatchLatency.Name, "5 s")
	case settings.MiniBatchSize.Get(ctx.Settings) <= 0 && buffersRows(roots):
		return nil, missingSetting(roots[0], settings.MiniBatchSize.Name, "5000")
	}
	done := map[clockedNode]relplan.Node{}
	var visit func(relplan.Node, batchClock) relplan.Node
	visit = func(node relplan.Node, clock batchClock) relplan.Node {
		key := clockedNode{node, clock}
		switch {
		case done[key] != nil:
		case clock == noMiniBatches:
			done[key] = node
		case physical.Is[*execnode.Scan](node) || physical.Is[*execnode.WatermarkAssigner](node):
			interval := execnode.MiniBatchInterval{Millis: latency, Mode: [...]string{"ProcTime", "RowTime"}[clock]}
			done[key] = physical.Above(node, &execnode.MiniBatchAssigner{Interval: interval}, node.Span())
		default:
			clock = max(clock, clockOf(ctx, node.(*physical.Node)))
			done[key] = relplan.MapInputs(node, func(input relplan.Node) relplan.Node { return visit(input, clock) })
		}
		return done[key]
	}
	for i, root := range roots {
		roots[i] = visit(root, byProcessingTime)
	}
	return physical.Rewrite(roots, func(node relplan.Node) relplan.Node {
		n, op, ok := physical.As[*execnode.GroupAggregate](node)
		if !ok || !op.Retracts || !mayExpire(n, ctx.Settings) && !passesSourceRetractions(n.Input(0)) {
			return node
		}
		marked := *n
		marked.StrayRetractions = true
		return &marked
	}), nil
}

func mayExpire(aggregate *physical.Node, s settings.Settings) bool {
	_, hinted := aggregate.StateTTL(0)
	return hinted || settings.StateTTL.Get(s) > 0
}

// passesSourceRetractions reports whether a node may retract a row that came before the job began to read its source.
// Messages in a changelog format may start anywhere, while a connector that reads a database starts with its rows.
func passesSourceRetractions(n *physical.Node) bool {
	switch op := n.Operator.(type) {
	case *execnode.Scan:
		options := op.Source.Table.Options
		return n.Retracts() && cmp.Or(options["format"], options["value.format"]) != ""
	case *execnode.ChangelogNormalize, *execnode.GroupAggregate:
		return false
	}
	return slices.ContainsFunc(n.From, func(input relplan.Node) bool {
		return input.(*physical.Node).Retracts() && passesSourceRetractions(input.(*physical.Node))
	})
}

func missingSetting(root relplan.Node, name, example string) error {
	return source.Errorf(root.Span(), "missing-setting", "mini-batches need '%s' to be above 0", name).WithHelp("SET '%s' = '%s'", name, example)
}

func onlyCopiesRows(roots []relplan.Node) bool {
	for node := range relplan.All(roots...) {
		switch node.(*physical.Node).Operator.(type) {
		case *execnode.Scan, *execnode.Values, *execnode.Calc, *execnode.Union, *execnode.Sink, *execnode.DropUpdateBefore:
		default:
			return false
		}
	}
	return true
}

func buffersRows(roots []relplan.Node) bool {
	for node := range relplan.All(roots...) {
		n := node.(*physical.Node)
		_, deduplicates := n.Deduplication()
		if deduplicates || n.MiniBatch || physical.Is[*execnode.GroupAggregate](n) || physical.Is[*execnode.ChangelogNormalize](n) {
			return true
		}
	}
	return false
}

// rankNeedsWatermarks is the versions in which a Top-N by event time does, as a deduplication by it does in all.
var rankNeedsWatermarks = settings.Since22

// clockOf returns what an operator needs of the mini-batches below it. Those that end by the clock replace the watermarks.
func clockOf(ctx *rule.Context, n *physical.Node) batchClock {
	if physical.Is[*execnode.GroupWindowAggregate](n) {
		return noMiniBatches
	}
	_, deduplicates := n.Deduplication()
	if n.Site(ctx.Settings).Flow().IgnoresWatermarks || physical.Is[*execnode.Rank](n) && !deduplicates && !rankNeedsWatermarks.Has(ctx.Flink) {
		return byProcessingTime
	}
	return byEventTime
}
