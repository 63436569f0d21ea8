package runner

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/internal/checkpoint"
)

func (j *Job) journal(sink *graph.Node) *connector.Journal {
	if j.folder == nil {
		return nil
	}
	journal := j.folder.Journal(j.sinkIdentity(sink))
	if j.options.Witnesses != "" && !j.runsWhole() {
		journal.Witness = filepath.Join(j.options.Witnesses, j.sinkIdentity(sink))
	}
	return journal
}

// commitRewritten completes a job that had finished but for its last commit. The rows that a sink writes
// again get a checkpoint before their commit, like any others, so that no later run writes them once more.
func (j *Job) commitRewritten(ctx context.Context) error {
	amended := *j.restored
	amended.Nodes = slices.Clone(amended.Nodes)
	for _, n := range j.withRole(graph.Sink) {
		if rewriter, ok := n.sink.(connector.Rewriter); !ok || !rewriter.Rewrites() {
			continue
		}
		var prepared [][]byte
		for _, writer := range n.Writers {
			data, err := writer.Prepare(ctx, connector.Barrier{EndOfInput: true})
			if err != nil {
				return err
			}
			prepared = append(prepared, data)
		}
		if j.folder != nil {
			for i := range amended.Nodes {
				amended.Nodes[i].Runs = nil // Nothing restores the state of a finished job.
			}
			saved := &amended.Nodes[slices.IndexFunc(amended.Nodes, func(saved checkpoint.Node) bool { return saved.ID == n.saved.ID })]
			saved.Data, saved.Parallelism, amended.Origin = prepared, n.Parallelism, j.origin
			if err := j.folder.Save(new(amended)); err != nil {
				return err
			}
		}
		if err := n.sink.Commit(ctx, prepared); err != nil {
			return err
		}
	}
	return nil
}
