package execnode

import (
	"reflect"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/settings"
)

// kind ties an operator's struct to its name and version in a plan.
type kind struct {
	name     string
	operator reflect.Type
	// added is the first target that has the node, and revised the first that writes it as version 2,
	// with the same members. Each is 0 where there is none to name.
	added, revised settings.FlinkVersion
}

func kindOf[T Operator](name string) kind { return kind{name: name, operator: reflect.TypeFor[T]()} }

func (k kind) addedIn(flink settings.FlinkVersion) kind {
	k.added = flink
	return k
}

func (k kind) revisedIn(flink settings.FlinkVersion) kind {
	k.revised = flink
	return k
}

var streamKinds = []kind{
	kindOf[*Scan]("stream-exec-table-source-scan_1").revisedIn(settings.Flink23),
	kindOf[*Values]("stream-exec-values_1"),
	kindOf[*Sink]("stream-exec-sink_1").revisedIn(settings.Flink23),
	kindOf[*Calc]("stream-exec-calc_1"),
	kindOf[*Correlate]("stream-exec-correlate_1"),
	kindOf[*Expand]("stream-exec-expand_1"),
	kindOf[*Exchange]("stream-exec-exchange_1"),
	kindOf[*Union]("stream-exec-union_1"),
	kindOf[*WatermarkAssigner]("stream-exec-watermark-assigner_1"),
	kindOf[*MiniBatchAssigner]("stream-exec-mini-batch-assigner_1"),
	kindOf[*ChangelogNormalize]("stream-exec-changelog-normalize_1"),
	kindOf[*DropUpdateBefore]("stream-exec-drop-update-before_1"),
	kindOf[*GroupAggregate]("stream-exec-group-aggregate_1"),
	kindOf[*LocalGroupAggregate]("stream-exec-local-group-aggregate_1"),
	kindOf[*GlobalGroupAggregate]("stream-exec-global-group-aggregate_1"),
	kindOf[*IncrementalGroupAggregate]("stream-exec-incremental-group-aggregate_1"),
	kindOf[*OverAggregate]("stream-exec-over-aggregate_1"),
	kindOf[*WindowTableFunction]("stream-exec-window-table-function_1"),
	kindOf[*WindowAggregate]("stream-exec-window-aggregate_1"),
	kindOf[*LocalWindowAggregate]("stream-exec-local-window-aggregate_1"),
	kindOf[*GlobalWindowAggregate]("stream-exec-global-window-aggregate_1"),
	kindOf[*GroupWindowAggregate]("stream-exec-group-window-aggregate_1"),
	kindOf[*WindowRank]("stream-exec-window-rank_1"),
	kindOf[*WindowDeduplicate]("stream-exec-window-deduplicate_1"),
	kindOf[*WindowJoin]("stream-exec-window-join_1"),
	kindOf[*Join]("stream-exec-join_1"),
	kindOf[*IntervalJoin]("stream-exec-interval-join_1"),
	kindOf[*TemporalJoin]("stream-exec-temporal-join_1"),
	kindOf[*LookupJoin]("stream-exec-lookup-join_1"),
	kindOf[*Rank]("stream-exec-rank_1"),
	kindOf[*SortLimit]("stream-exec-sort-limit_1"),
	kindOf[*Limit]("stream-exec-limit_1"),
	kindOf[*Deduplicate]("stream-exec-deduplicate_1"),
	kindOf[*TemporalSort]("stream-exec-temporal-sort_1"),
	kindOf[*Match]("stream-exec-match_1"),
	kindOf[*StreamSort]("stream-exec-sort_1"),
	kindOf[*MultiJoin]("stream-exec-multi-join_1").addedIn(settings.Flink22),
	kindOf[*DeltaJoin]("stream-exec-delta-join_1").addedIn(settings.Flink22),
	kindOf[*AsyncCalc]("stream-exec-async-calc_1"),
	kindOf[*AsyncCorrelate]("stream-exec-async-correlate_1").addedIn(settings.Flink22),
	kindOf[*ProcessTableFunction]("stream-exec-process-table-function_1").addedIn(settings.Flink22),
	kindOf[*Predict]("stream-exec-ml-predict-table-function_1").addedIn(settings.Flink22),
	kindOf[*VectorSearch]("stream-exec-vector-search-table-function_1").addedIn(settings.Flink22),
}

// batchKinds are the batch nodes that Flink can load. Its sort-merge join, adaptive join and group
// window aggregates have no form in a plan file.
var batchKinds = []kind{
	kindOf[*Scan]("batch-exec-table-source-scan_1"),
	kindOf[*Values]("batch-exec-values_1"),
	kindOf[*Sink]("batch-exec-sink_1"),
	kindOf[*Calc]("batch-exec-calc_1"),
	kindOf[*Correlate]("batch-exec-correlate_1"),
	kindOf[*Expand]("batch-exec-expand_1"),
	kindOf[*Exchange]("batch-exec-exchange_1"),
	kindOf[*Union]("batch-exec-union_1"),
	kindOf[*OverAggregate]("batch-exec-over-aggregate_1"),
	kindOf[*WindowTableFunction]("batch-exec-window-table-function_1"),
	kindOf[*LookupJoin]("batch-exec-lookup-join_1"),
	kindOf[*Match]("batch-exec-match_1"),
	kindOf[*HashAggregate]("batch-exec-hash-aggregate_1"),
	kindOf[*SortAggregate]("batch-exec-sort-aggregate_1"),
	kindOf[*Sort]("batch-exec-sort_1"),
	kindOf[*BatchLimit]("batch-exec-limit_1"),
	kindOf[*BatchSortLimit]("batch-exec-sort-limit_1"),
	kindOf[*BatchRank]("batch-exec-rank_1"),
	kindOf[*HashJoin]("batch-exec-join_1"),
	kindOf[*NestedLoopJoin]("batch-exec-nested-loop-join_1"),
	kindOf[*Predict]("batch-exec-ml-predict-table-function_1").addedIn(settings.Flink23),
	// Flink writes this node under its streaming name.
	kindOf[*VectorSearch]("stream-exec-vector-search-table-function_1"),
}

func kinds(batch bool) []kind {
	if batch {
		return batchKinds
	}
	return streamKinds
}

// TypeName returns an operator's name and version in a streaming or batch plan, or "" if it has none there.
func TypeName(operator Operator, batch bool) string { return kindFor(operator, batch).name }

func kindFor(operator Operator, batch bool) kind {
	known := kinds(batch)
	if i := slices.IndexFunc(known, func(k kind) bool { return k.operator == reflect.TypeOf(operator) }); i >= 0 {
		return known[i]
	}
	return kind{}
}

// NewOperator returns an empty operator for a name such as "stream-exec-calc_1", or nil.
func NewOperator(typeName string, batch bool) Operator {
	known := kinds(batch)
	if i := slices.IndexFunc(known, func(k kind) bool { return k.isNamed(typeName) }); i >= 0 {
		return reflect.New(known[i].operator.Elem()).Interface().(Operator)
	}
	return nil
}

// TypeNames lists the names of all operators of streaming or of batch plans.
func TypeNames(batch bool) []string {
	var names []string
	for _, k := range kinds(batch) {
		names = append(names, k.name)
	}
	return names
}
