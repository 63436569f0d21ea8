package settings

import (
	"regexp"
)

// Checkpoints and savepoints.
var (
	CheckpointDir       = define(Text("execution.checkpointing.dir", ""), "state.checkpoints.dir")
	CheckpointInterval  = define(Duration("execution.checkpointing.interval", "10 s"))
	CheckpointMinPause  = define(Duration("execution.checkpointing.min-pause", "0 ms"))
	CheckpointTimeout   = define(Duration("execution.checkpointing.timeout", "10 min"))
	CheckpointsRetained = define(Int("execution.checkpointing.num-retained", "1"), "state.checkpoints.num-retained")
	SavepointDir        = define(Text("execution.checkpointing.savepoint-dir", ""), "state.savepoints.dir")
	RecoveryPath        = define(Text("execution.state-recovery.path", ""), "execution.savepoint.path")
	// IgnoreUnclaimedState lets a job start from a checkpoint that holds state for which it has no use.
	IgnoreUnclaimedState = define(Bool("execution.state-recovery.ignore-unclaimed-state", "false"), "execution.savepoint.ignore-unclaimed-state")
)

// MaxParallelism names the setting for the number of Flink's key groups, which is at most MostKeyGroups.
const (
	MaxParallelism = "pipeline.max-parallelism"
	MostKeyGroups  = 1 << 15
)

// Where state is kept.
var (
	StateBackend = define(orJavaClass(Enum("state.backend.type", "memory", "disk", "hashmap", "pebble", "rocksdb", "forst", "filesystem", "jobmanager")), "state.backend")
	StateMemory  = define(Size("state.backend.disk.memory", "512 mb"), "state.backend.pebble.memory")
	StateDir     = define(Text("state.backend.disk.localdir", ""), "state.backend.pebble.localdir", "state.backend.rocksdb.localdir")
)

// MaxWatermarkLead is how far ahead of the clock a stray row's time may be and still move the watermark of an endless job.
var MaxWatermarkLead = define(Duration("table.exec.source.max-watermark-lead", "1 d"))

var javaClass = regexp.MustCompile(`^[\pL_$][\pL\d_$]*(\.[\pL_$][\pL\d_$]*)+$`)

// orJavaClass lets a key also name a factory, which a Flink cluster loads.
func orJavaClass(key Key[string]) Key[string] {
	return Key[string]{key.Name, key.Default, func(text string) (string, error) {
		if javaClass.MatchString(text) {
			return text, nil
		}
		return key.Parse(text)
	}}
}
