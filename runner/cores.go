package runner

import (
	"runtime"

	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/internal/specs"
)

// useSpareCore has a job that would be one task encode its files in another.
func useSpareCore(g *graph.Graph) {
	if len(g.Chains) > 1 || g.Nodes[0].Parallelism > 1 || runtime.GOMAXPROCS(0) == 1 {
		return
	}
	for _, n := range g.Nodes {
		if table := n.Exec.Table(); n.Role == graph.Sink && table != nil && table.Connector() == specs.Filesystem.Name {
			g.Detach(n)
		}
	}
}
