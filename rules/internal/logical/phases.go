// Package logical holds the rules that rewrite a plan without choosing how it runs.
//
// Flink searches among these rewrites by cost. Here each rule fires only where that search would
// have kept its result, so the phases run in time that grows with the plan and give the same one.
package logical

import "github.com/fsqlc/fsqlc/rules/rule"

// Phases returns the logical phases, which take plans that have no subqueries. They leave no Project,
// no Filter, no grouping sets, and no set operation but UNION ALL.
func Phases() []rule.Phase {
	filters := []rule.Rule{
		MergeFilters, SimplifyConditions, FoldConstants, PushFilterIntoJoin, PushFilterIntoCorrelate, PushFilterPastAggregate,
		PushFilterPastProject, PushFilterPastSet, CoerceJoinKeys, ComputeJoinKeys,
	}
	return []rule.Phase{
		phase("normalize", rule.BottomUp,
			SimplifyConditions, JoinTableFunction, CoerceJoinKeys, ComputeJoinKeys, TrimCoalesce, CoalesceJoinKeys, FoldConstants),
		phase("merge", rule.BottomUp, RemoveConstantKeys, MergeProjects),
		phase("desugar", rule.Once, ExtractOver, CoerceSetInputs, GatherLists, EncodeJSONArguments, CountConstant),
		phase("push-filters", rule.TopDown, filters...),
		phase("derive-filters", rule.Once, DeriveJoinFilters),
		phase("push-derived-filters", rule.TopDown, filters...),
		phase("prune-empty", rule.BottomUp, PruneEmpty),
		phase("offer-filters", rule.Once, PushFilterIntoScan),
		phase("rewrite", rule.BottomUp,
			PushAntiJoinPastJoin, RewriteSetOperations, ExpandGroupingSets, PushFilterPastProject, PushFilterPastAggregate),
		phase("push-projects", rule.TopDown,
			MergeProjects, RemoveTrivialProject, RemoveUnusedJoin, RemoveUnusedCalls, PushProjectPastFilter, PushProjectPastJoin,
			PushProjectPastMultiJoin, PushProjectPastUnion, PushProjectPastWindow, PushPastSnapshot,
			RemoveInnerDistinct, RemoveRedundantAggregate, RemoveConstantKeys, ReduceAggregates),
		phase("narrow-sources", rule.TopDown, PushProjectPastWatermark, PushProjectIntoScan),
		phase("place-projects", rule.BottomUp,
			RemoveJoinUnderDistinct, AbsorbReordering, PushSortPastProject, MergeProjects, PushLimitIntoScan),
		phase("make-calcs", rule.BottomUp, MakeCalcs, MergeCalcs),
		phase("make-ranks", rule.Once, PushWatermarkIntoScan, MakeRank),
		phase("narrow-ranks", rule.BottomUp, RemoveTrivialCalc, PushCalcPastRank),
		phase("finish", rule.BottomUp, RemoveRankNumber, SplitDistinct, PushPastSnapshot, MergeCalcs, RemoveTrivialCalc),
	}
}

func phase(name string, order rule.Order, rules ...rule.Rule) rule.Phase {
	return rule.Phase{Name: name, Order: order, Rules: rules}
}
