package settings

import (
	"fmt"
	"time"
)

// The session.
var (
	RuntimeMode = define(Enum("execution.runtime-mode", "STREAMING", "BATCH", "AUTOMATIC"))
	Parallelism = define(Key[int64]{"parallelism.default", "1", parseParallelism})
	JobName     = define(Text("pipeline.name", ""))
	Dialect     = define(Enum("table.sql-dialect", "default", "mysql", "hive"))
	TimeZone    = define(Key[*time.Location]{"table.local-time-zone", "default", ParseZone})
	OptionHints = define(Bool("table.dynamic-table-options.enabled", "true"))
	LegacyCast  = define(Enum("table.exec.legacy-cast-behaviour", "DISABLED", "ENABLED"))

	// Platform is fsqlc's own. It names the type of the catalogs of a managed service, and counts only at a session's start.
	Platform = define(Text("fsqlc.platform", ""))
	// ExternalCatalogs is like it. It lists, with commas, the catalogs that exist though no script creates them.
	ExternalCatalogs = define(Text("fsqlc.external-catalogs", ""))
	// Markers is fsqlc's own too. Each of its lines is a text in the values of options that stands for an unknown value.
	Markers = define(Text("fsqlc.markers", ""))

	ColumnExpansion = define(Text("table.column-expansion-strategy", ""))
	ForceRecompile  = define(Bool("table.plan.force-recompile", "false"))
)

// The gateway and the shell.
var (
	AwaitInserts = define(Bool("table.dml-sync", "false"))
	ResultMode   = define(Enum("sql-client.execution.result-mode", "TABLE", "CHANGELOG", "TABLEAU"))
	MaxTableRows = define(Int("sql-client.execution.max-table-result.rows", "1000000"))
)

// Execution.
var (
	TableParallelism   = define(Key[int64]{"table.exec.resource.default-parallelism", "-1", parseParallelism})
	StateTTL           = define(Duration("table.exec.state.ttl", "0 ms"))
	WatermarkInterval  = define(Duration("pipeline.auto-watermark-interval", "200 ms"))
	SourceIdleTimeout  = define(Duration("table.exec.source.idle-timeout", "0 ms"))
	CDCEventsDuplicate = define(Bool("table.exec.source.cdc-events-duplicate", "false"))
	MiniBatch          = define(Bool("table.exec.mini-batch.enabled", "false"))
	MiniBatchLatency   = define(Duration("table.exec.mini-batch.allow-latency", "0 ms"))
	MiniBatchSize      = define(Int("table.exec.mini-batch.size", "-1"))
	KeyedShuffle       = define(Enum("table.exec.sink.keyed-shuffle", "AUTO", "NONE", "FORCE"))
	NotNullEnforcer    = define(Enum("table.exec.sink.not-null-enforcer", "ERROR", "DROP"))
	NestedEnforcer     = define(Enum("table.exec.sink.nested-constraint-enforcer", "IGNORE", "ROWS", "ROWS_AND_COLLECTIONS"))
	RowtimeInserter    = define(Enum("table.exec.sink.rowtime-inserter", "ENABLED", "DISABLED"))
	TypeLengthEnforcer = define(Enum("table.exec.sink.type-length-enforcer", "IGNORE", "TRIM_PAD", "ERROR"))
	UpsertMaterialize  = define(Enum("table.exec.sink.upsert-materialize", "AUTO", "NONE", "FORCE"))
	TopNCacheSize      = define(Int("table.exec.rank.topn-cache-size", "10000"))

	DeduplicateSensitive = define(Bool("table.exec.deduplicate.insert-update-after-sensitive-enabled", "true"))
	DeduplicateCompact   = define(Bool("table.exec.deduplicate.mini-batch.compact-changes-enabled", "false"))
)

// The optimizer.
var (
	AggregatePhases      = define(Enum("table.optimizer.agg-phase-strategy", "AUTO", "TWO_PHASE", "ONE_PHASE"))
	SplitDistinct        = define(Bool("table.optimizer.distinct-agg.split.enabled", "false"))
	SplitDistinctBuckets = define(Int("table.optimizer.distinct-agg.split.bucket-num", "1024"))
	IncrementalAggregate = define(Bool("table.optimizer.incremental-agg-enabled", "true"))
	ReuseSubPlans        = define(Bool("table.optimizer.reuse-sub-plan-enabled", "true"))
	ReuseSources         = define(Bool("table.optimizer.reuse-source-enabled", "true"))
	ReuseSinks           = define(Bool("table.optimizer.reuse-sink-enabled", "true"))
	JoinReorder          = define(Bool("table.optimizer.join-reorder-enabled", "false"))
	BroadcastThreshold   = define(Int("table.optimizer.join.broadcast-threshold", "1048576"))
	NonDeterminism       = define(Enum("table.optimizer.non-deterministic-update.strategy", "IGNORE", "TRY_RESOLVE"))
)

// parseParallelism takes -1 too, which leaves the choice to the next setting.
func parseParallelism(text string) (int64, error) {
	n, err := ParseInt(text)
	if err == nil && n < 1 && n != -1 {
		err = fmt.Errorf("'%s' is not a number of tasks, which is 1 or more", text)
	}
	return n, err
}
