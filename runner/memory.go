package runner

import (
	"math"
	"runtime/debug"
	"strconv"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// MemoryLimit returns the bytes that the process may use: the least that the machine, its cgroup, the process's
// resource limits and GOMEMLIMIT allow, as they were at the first call.
func MemoryLimit() int64 { return memoryLimit() }

var memoryLimit = sync.OnceValue(func() int64 {
	limit := min(debug.SetMemoryLimit(-1), resourceLimit())
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := provider(); err == nil && bytes > 0 {
			limit = min(limit, int64(min(bytes, math.MaxInt64)))
		}
	}
	return limit
})

// processMemory is what the states of all jobs share by default. The rest is for their slack, the changes that
// wait for a checkpoint, the disk's filter and buffers, batches and garbage.
var processMemory = sync.OnceValue(func() *state.Memory {
	const overhead = 256 << 20
	return state.NewMemory(max((MemoryLimit()-overhead)/3, MemoryLimit()/8))
})

// shareBatchMemory lowers the default budgets of a batch job's tasks, where together they would pass a limit.
func shareBatchMemory(g *graph.Graph, limit int64) {
	var tasks int64
	for _, n := range g.Nodes {
		switch n.Exec.Operator.(type) {
		case *execnode.Sort, *execnode.BatchSortLimit, *execnode.HashAggregate, *execnode.HashJoin, *execnode.NestedLoopJoin:
			tasks += int64(n.Parallelism)
		}
	}
	const least = 4 << 20
	share := max(limit/max(tasks, 1), least)
	for _, n := range g.Nodes {
		for _, budget := range []settings.Setting[int64]{settings.SortMemory, settings.AggregateMemory, settings.JoinMemory} {
			if !budget.IsSet(n.Settings) && share < budget.Get(n.Settings) {
				n.Settings = n.Settings.Merged(settings.Settings{budget.Name: strconv.FormatInt(share, 10)})
			}
		}
	}
}
