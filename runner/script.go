package runner

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/internal/checkpoint"
	"github.com/fsqlc/fsqlc/vfs"
)

// chooseInterimFolder gives one to a bounded job that adds rows, so that it does not add them again when its script
// goes on after a failure or a stop. A job whose working directory cannot be written runs without.
func (j *Job) chooseInterimFolder() (err error) {
	if j.options.Files.MakeFolder(j.options.DefaultCheckpointRoot, vfs.Private) != nil {
		return nil
	}
	j.interim, j.indexed = true, j.indexName()
	j.folderPath, err = j.findFolder(filepath.Join(j.options.DefaultCheckpointRoot, j.indexed))
	return err
}

// outputIsGone reports whether a table has lost rows that the finished job added, as when it was emptied for a new run.
func (j *Job) outputIsGone(ctx context.Context, finished *checkpoint.Manifest) (bool, error) {
	for _, n := range j.withRole(graph.Sink) {
		sink, err := j.newSink(n.Node)
		if err != nil {
			return false, err
		}
		if !appends(sink) {
			continue
		}
		i := slices.IndexFunc(finished.Nodes, func(saved checkpoint.Node) bool { return saved.ID == n.ID() })
		if i < 0 {
			return true, nil
		}
		if holds, err := sink.(connector.Appender).StillHolds(ctx, finished.Nodes[i].Data); !holds || err != nil {
			return true, err
		}
	}
	return false, nil
}

func appends(sink connector.Sink) bool {
	appender, ok := sink.(connector.Appender)
	return ok && appender.Appends()
}

// EndScript records, once all the jobs of a script have finished, that its next run is a new one.
func (j *Job) EndScript() error {
	switch {
	case j.folderPath == "" || j.options.ScriptJobs < 2:
		return nil
	case !j.interim:
		return checkpoint.EndScript(j.folderFiles, j.folderPath)
	}
	err := j.folderFiles.RemoveFolder(j.folderPath)
	// The two folders above each of these go too, unless they hold something else.
	for _, path := range append(j.indexEntries(), j.folderPath) {
		_ = j.folderFiles.Remove(path, filepath.Dir(path), filepath.Dir(filepath.Dir(path)))
	}
	return err
}
