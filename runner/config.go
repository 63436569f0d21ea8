package runner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// config is what the settings and options say of checkpoints and state.
type config struct {
	// all are the settings that the rest is read from.
	all     settings.Settings
	jobName string
	// root holds a folder for each job. It may name a file system that fsqlc cannot use.
	root, savepointDir, from    string
	interval, minPause, timeout time.Duration
	retain                      int
	ignoreUnclaimed             bool
	// periodic says that barriers come on the interval, and not only at the end.
	periodic bool

	// maxLead is 0 where a watermark follows any time.
	maxLead      time.Duration
	restart      restartStrategy
	restartIsSet bool

	memory   *state.Memory
	stateDir string
}

func readConfig(plan *execnode.Plan, options Options) (config, error) {
	var s settings.Settings
	for _, sink := range plan.Sinks() {
		s = s.Merged(sink.Config)
	}
	s = s.Merged(options.Settings)
	if err := s.CheckAll(); err != nil {
		return config{}, source.Errorf(source.Span{}, "bad-setting", "%v", err)
	}
	backend := settings.StateBackend.Get(s)
	if strings.Contains(backend, ".") {
		return config{}, source.Unsupportedf(source.Span{}, "the state backend %s, a Java class,", backend).
			WithHelp("SET '%s' = 'disk' keeps state on disk", settings.StateBackend.Name)
	}
	restart, err := newRestartStrategy(s)
	if err != nil {
		return config{}, err
	}
	// Event time bears no relation to a clock that a program sets.
	var maxLead time.Duration
	if _, isReal := options.Clock.(operator.SystemClock); isReal || settings.MaxWatermarkLead.IsSet(s) {
		maxLead = settings.MaxWatermarkLead.Get(s)
	}
	memory := processMemory()
	if onDisk := slices.Contains([]string{"disk", "pebble", "rocksdb", "forst"}, backend); onDisk || settings.StateMemory.IsSet(s) && !settings.StateBackend.IsSet(s) {
		// The stores get a third. Their slack, the disk's filter and buffers, and the changes that wait for a checkpoint get the rest.
		memory = state.NewMemory(min(settings.StateMemory.Get(s)/3, memory.Limit()))
	}
	return config{
		all: s, maxLead: maxLead, restart: restart, restartIsSet: settings.RestartStrategy.IsSet(s),
		jobName: settings.JobName.Get(s), savepointDir: settings.SavepointDir.Get(s),
		root: settings.CheckpointDir.Get(s), from: cmp.Or(options.From, settings.RecoveryPath.Get(s)),
		interval: settings.CheckpointInterval.Get(s), minPause: settings.CheckpointMinPause.Get(s), timeout: settings.CheckpointTimeout.Get(s),
		retain: int(max(settings.CheckpointsRetained.Get(s), 1)), ignoreUnclaimed: settings.IgnoreUnclaimedState.Get(s),
		memory: memory, stateDir: settings.StateDir.Get(s),
	}, nil
}

// maxLead is 0 for a bounded job, which no row can silence for good.
func (j *Job) maxLead() time.Duration {
	if !j.endless {
		return 0
	}
	return j.config.maxLead
}

// alignAboveBytes is how much state may wait for a watermark before the sources that are ahead are held.
func (j *Job) alignAboveBytes() int64 { return min(64<<20, j.config.memory.Limit()/4) }
