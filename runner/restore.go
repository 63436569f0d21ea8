package runner

import (
	"context"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/fsqlc/fsqlc/runner/internal/state"
	"github.com/fsqlc/fsqlc/runner/internal/task"
	"github.com/fsqlc/fsqlc/vfs"
)

func (n *node) hasState() bool { return n.Stores != nil && len(n.Stores[0].Schema()) > 0 }

// restore connects the stores, whose states are now declared, to the checkpoint folder and the disk, and
// fills them from the checkpoint that the job starts from.
func (j *Job) restore(ctx context.Context) error {
	if j.restored != nil {
		if err := j.claimSaved(); err != nil {
			return err
		}
		j.progress.update(func(r *Report) { r.Resumed = vfs.Location(j.restored.Path) })
		if j.restored.Finished {
			return nil
		}
		j.note("resumed", "resuming from %s, taken at %s", vfs.Location(j.restored.Path), j.restored.Time.Format("2006-01-02 15:04:05 MST"))
	}
	j.keepJournals()
	j.limitMemory()
	group, ctx := errgroup.WithContext(ctx)
	start := func(who string, work func() error) {
		group.Go(func() error {
			j.awaitTurn(who)
			return guarded(who, work)
		})
	}
	for _, n := range j.nodes {
		// The first release stored 0 for the watermark of a source.
		if n.saved == nil || n.Stores == nil && n.saved.Watermark == 0 {
			continue
		}
		n.Restored = task.Progress{Watermark: j.restoredWatermark(n.saved.Watermark), Finished: n.saved.Finished}
		for subtask := range n.Stores {
			start(fmt.Sprint("restore ", subtask+1, " of ", n.Name()), func() error { return j.restoreSubtask(ctx, n, subtask) })
		}
		if n.earlier != nil {
			j.note("migrated", "the state of %s is migrated", n.Name())
		} else if n.log != nil {
			start("the copy of the runs of "+n.Name(), func() error { return n.log.Inherit(j.restored, n.saved) })
		}
	}
	defer j.awaitTurn("the job")
	return group.Wait()
}

// restoredWatermark drops one that is far ahead of the clock, so that a restart cures a job to which all rows are late.
func (j *Job) restoredWatermark(saved int64) int64 {
	if lead := j.maxLead(); lead > 0 && saved != EndWatermark && saved > j.options.Clock.Now().Add(lead).UnixMilli() {
		return NoWatermark
	}
	return saved
}

func (j *Job) keepJournals() {
	for _, n := range j.nodes {
		if j.folder == nil || j.runsWhole() || !n.hasState() {
			continue
		}
		var rounds atomic.Int64
		n.log = j.folder.NewLog(n.ID())
		for subtask, store := range n.Stores {
			first, end := state.GroupsOf(subtask, n.Parallelism)
			store.KeepJournal(state.Journal{FirstGroup: first, EndGroup: end, Spill: n.log.Spiller(), Rounds: &rounds})
		}
	}
}

func (j *Job) restoreSubtask(ctx context.Context, n *node, subtask int) error {
	if n.earlier != nil {
		return j.migrateSubtask(ctx, n, subtask)
	}
	store, now := n.Stores[subtask], j.options.Clock.Now().UnixMilli()
	first, end := state.GroupsOf(subtask, n.Parallelism)
	err := j.restored.Records(ctx, n.saved, first, end, func(key, value []byte) error { return store.Restore(key, value, now) })
	if err != nil {
		return err
	}
	return store.EndRestore()
}
