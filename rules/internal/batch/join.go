package batch

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/rules/rule"
)

var join = rule.Rule{
	Name: "batch-join",
	Doc: "Runs a join on equal keys by building a hash table of its smaller input, and any other by testing every pair of rows. " +
		"A small input is sent to every task, so that the other need not move.",
	Apply: rule.Try(implementJoin),
}

// strategy is how the rows of a join meet.
type strategy struct {
	nestedLoop, broadcast, leftIsBuild, hinted bool
}

func implementJoin(ctx *rule.Context, n *relplan.Join) (relplan.Node, error) {
	if _, ok := n.Right.(*relplan.Snapshot); ok {
		return nil, nil
	}
	q, spec := props.NewWith(ctx.Statistics), props.SpecOf(n)
	s := chooseStrategy(n, spec, q, float64(settings.BroadcastThreshold.Get(ctx.Settings)))
	inputs := []relplan.Node{physical.KeyBy(n.Left, spec.LeftKeys, n.Origin), physical.KeyBy(n.Right, spec.RightKeys, n.Origin)}
	if s.broadcast {
		build := 1
		if s.leftIsBuild {
			build = 0
		}
		inputs = n.Inputs()
		inputs[build] = physical.Distribute(inputs[build], execnode.Distribution{Kind: execnode.Broadcast}, n.Origin)
	}
	var op execnode.Operator = &execnode.HashJoin{
		Spec: spec, Broadcast: s.broadcast, LeftIsBuild: s.leftIsBuild, Hinted: s.hinted,
		LeftRows: int64(q.Rows(n.Left)), LeftRowBytes: props.RowBytes(n.Left.Schema()),
		RightRows: int64(q.Rows(n.Right)), RightRowBytes: props.RowBytes(n.Right.Schema()),
	}
	if s.nestedLoop {
		op = &execnode.NestedLoopJoin{Type: n.Type, Condition: n.Condition, LeftIsBuild: s.leftIsBuild}
	}
	joined := physical.Implement(n, op, inputs...)
	joined.Condition = n.Condition
	return joined, nil
}

func chooseStrategy(n *relplan.Join, spec execnode.JoinSpec, q *props.Query, threshold float64) strategy {
	// Only a task that sees all matches of a row can tell that it has none, so such rows are never broadcast.
	canBroadcast := func(left bool) bool {
		if left {
			return n.Type == relplan.InnerJoin || n.Type == relplan.RightJoin
		}
		return !n.Type.PadsLeft()
	}
	s := strategy{nestedLoop: len(spec.LeftKeys) == 0, leftIsBuild: buildCost(q, n.Left, n.Right) < buildCost(q, n.Right, n.Left)}
	if s.broadcast = q.Bytes(n.Right) <= threshold; s.leftIsBuild {
		s.broadcast = q.Bytes(n.Left) <= threshold
	}
	names := relplan.BatchJoinHints()
	if i := slices.IndexFunc(n.Hints, func(h relplan.Hint) bool { return slices.Contains(names, h.Name) }); i >= 0 {
		hint := n.Hints[i]
		s.hinted, s.leftIsBuild, s.broadcast = true, hint.Input == 0, hint.Name == "BROADCAST" || hint.Name == "NEST_LOOP"
		s.nestedLoop = s.nestedLoop || hint.Name == "NEST_LOOP" && n.Type != relplan.FullJoin
	}
	if s.nestedLoop {
		if s.broadcast = n.Type != relplan.FullJoin; s.broadcast && !canBroadcast(s.leftIsBuild) {
			s.leftIsBuild = !s.leftIsBuild
		}
	}
	s.broadcast = s.broadcast && canBroadcast(s.leftIsBuild)
	return s
}

// buildCost estimates the size of a hash table of one input. In a job that runs here it adds the rows of the other
// that would still probe it, since the runner filters their scan by the keys that were built.
func buildCost(q *props.Query, build, probe relplan.Node) float64 {
	const bytesPerRow = 56
	cost := q.Bytes(build) + bytesPerRow*q.Rows(build)
	if q.HasStatistics() {
		cost += q.Bytes(probe) * q.Rows(build) / q.TableRows(build)
	}
	return cost
}
