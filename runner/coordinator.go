package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/internal/checkpoint"
	"github.com/fsqlc/fsqlc/runner/internal/state"
	"github.com/fsqlc/fsqlc/runner/internal/task"
	"github.com/fsqlc/fsqlc/vfs"
)

// coordinator sends barriers, one at a time. It makes what the tasks report durable, and only then commits the sinks.
type coordinator struct {
	*Job
	tasks  []*task.Task
	events <-chan task.Event
	// reading counts the source tasks that have not ended.
	reading int
}

const coordinatorName = "the coordinator"

// cut is what each subtask of each node reported at one barrier.
type cut map[*graph.Node][]task.Part

func (c *coordinator) run(ctx context.Context) error {
	c.awaitTurn(coordinatorName)
	for _, t := range c.tasks {
		if t.IsSource() {
			c.reading++
		}
	}
	// A source may fix its start as it opens, as Kafka's latest offset does. A job that died before its
	// first checkpoint would fix another, and miss the rows between the two.
	if c.folder != nil && c.config.periodic {
		if _, err := c.checkpoint(ctx, false); err != nil {
			return err
		}
	}
	due := c.after(c.config.interval)
	for c.reading > 0 && ctx.Err() == nil {
		// The end of a source comes before a stop, so that a job which has read everything finishes.
		if len(c.events) > 0 {
			<-c.events
			c.reading--
			continue
		}
		select {
		case <-c.events:
			c.reading--
		case <-due:
			began := time.Now()
			if _, err := c.checkpoint(ctx, false); err != nil {
				return err
			}
			due = c.after(max(c.config.interval-time.Since(began), c.config.minPause))
		case done := <-c.settling:
			if c.plan.Batch {
				done <- errors.New("a batch job has a checkpoint only at its end")
				continue
			}
			_, err := c.checkpoint(ctx, false)
			if done <- err; err != nil {
				return err
			}
		case <-c.options.Stop:
			return c.end(ctx)
		case <-ctx.Done():
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.end(ctx)
}

func (c *coordinator) after(wait time.Duration) <-chan time.Time {
	if !c.config.periodic {
		return nil
	}
	return time.After(wait)
}

func (c *coordinator) end(ctx context.Context) error {
	// Such a job could only be run again from its start, which would double what a commit now published.
	if c.reading > 0 && c.runsWhole() {
		return source.Errorf(source.Span{}, "stopped", "the job was stopped before the end of its input, and committed nothing").
			WithHelp("with --checkpoint-dir, a streaming job goes on from where it was stopped")
	}
	finished, err := c.checkpoint(ctx, true)
	if err != nil {
		return err
	}
	outcome, savepoint := Finished, ""
	if !finished {
		outcome = Stopped
	}
	if !finished && c.folder != nil {
		if savepoint, err = c.folder.Latest.CopyTo(c.savepointParent()); err != nil {
			return fmt.Errorf("the job has stopped at a checkpoint, but cannot copy that to a savepoint: %w", err)
		}
	}
	c.progress.update(func(r *Report) { r.Outcome, r.Savepoint = outcome, vfs.Location(savepoint) })
	return nil
}

// checkpoint takes one, and reports whether all input had ended by then.
func (c *coordinator) checkpoint(ctx context.Context, last bool) (finished bool, err error) {
	began := time.Now()
	c.awaitTurn(coordinatorName)
	parts, err := c.cutStreams(ctx, task.Barrier{Last: last, Snapshot: c.folder != nil})
	if c.awaitTurn(coordinatorName); err != nil || ctx.Err() != nil {
		return false, cmp.Or(ctx.Err(), err)
	}
	finished = !slices.ContainsFunc(c.withRole(graph.Source), func(n *node) bool { return !parts.progress(n, c.graph).Finished })
	if c.folder != nil {
		if err := c.save(parts, finished); err != nil {
			return false, fmt.Errorf("cannot write a checkpoint, so nothing after the last one was committed: %w", err)
		}
		c.hasCheckpoint = true
	}
	c.committed = true
	for _, n := range c.withRole(graph.Sink) {
		if err := n.sink.Commit(ctx, parts.data(n)); err != nil {
			return false, err
		}
	}
	if c.folder == nil {
		return finished, nil
	}
	c.progress.update(func(r *Report) {
		r.Checkpoints.Count++
		r.Checkpoints.Bytes, r.Checkpoints.Took, r.Checkpoints.At = c.folder.Latest.Bytes(), time.Since(began), time.Now()
	})
	return finished, c.afterCommit(ctx, parts, last)
}

// cutStreams sends a barrier, and waits until every task has passed it.
func (c *coordinator) cutStreams(ctx context.Context, barrier task.Barrier) (cut, error) {
	for _, t := range c.tasks {
		if t.IsSource() {
			t.Inject(barrier)
		}
	}
	var timeout <-chan time.Time
	// At the end of input, the barrier waits for all the work that the end sets off.
	if c.reading > 0 && c.config.timeout > 0 {
		timeout = time.After(c.config.timeout)
	}
	parts := cut{}
	for _, n := range c.nodes {
		parts[n.Node] = make([]task.Part, n.Parallelism)
	}
	for waiting := len(c.tasks); waiting > 0; {
		select {
		case event := <-c.events:
			if event.SourceEnded {
				c.reading--
				continue
			}
			for _, part := range event.Parts {
				parts[part.Node][part.Subtask] = part
			}
			waiting--
		case <-timeout:
			return nil, connector.Passing(source.Errorf(source.Span{}, "checkpoint-timeout", "a checkpoint has waited %s for its barrier to reach the sinks", c.config.timeout).
				WithHelp("a sink or a lookup is stalled; '%s' sets this limit", settings.CheckpointTimeout.Name))
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return parts, nil
}

func (c *coordinator) save(parts cut, finished bool) (err error) {
	plan, err := c.stored()
	if err != nil {
		return err
	}
	m := &checkpoint.Manifest{Time: time.Now().UTC(), Finished: finished, Origin: c.origin, Launch: c.launched, Plan: plan.text}
	for _, n := range c.nodes {
		progress := parts.progress(n, c.graph)
		saved := checkpoint.Node{ID: n.ID(), Name: n.Name(), Parallelism: n.Parallelism, Watermark: progress.Watermark, Finished: progress.Finished}
		if n.Stores == nil {
			saved.Data = parts.data(n)
		}
		if n.log != nil {
			saved.Schema = n.Stores[0].Schema()
			if saved.Runs, err = n.log.Append(parts.changes(n)); err != nil {
				return err
			}
		}
		m.Nodes = append(m.Nodes, saved)
	}
	return c.folder.Save(m)
}

func (c *coordinator) afterCommit(ctx context.Context, parts cut, last bool) error {
	for _, n := range c.nodes {
		if listener, ok := n.source.(connector.CheckpointListener); ok && !c.interim {
			listener.Checkpointed(ctx, parts.data(n))
		}
		if n.log != nil && !last {
			n.log.Compact()
		}
	}
	if err := c.folder.Tidy(); err != nil {
		return errors.Join(errors.New("cannot remove old checkpoints"), err)
	}
	return nil
}

func (c cut) data(n *node) (data [][]byte) {
	for _, part := range c[n.Node] {
		data = append(data, part.Data)
	}
	return data
}

func (c cut) changes(n *node) (changes []*state.Changes) {
	for _, part := range c[n.Node] {
		changes = append(changes, part.State)
	}
	return changes
}

// progress combines that of a node's subtasks. Beside a source each has a watermark of its own, and only
// the least holds for all. After an exchange they differ only by idleness, and the highest keeps a window
// that has fired from opening again.
func (c cut) progress(n *node, g *graph.Graph) task.Progress {
	combined := c[n.Node][0].Progress
	for _, part := range c[n.Node] {
		combined.Finished = combined.Finished && part.Progress.Finished
		if g.Chains[n.Chain][0].Role == graph.Source {
			combined.Watermark = min(combined.Watermark, part.Progress.Watermark)
		} else {
			combined.Watermark = max(combined.Watermark, part.Progress.Watermark)
		}
	}
	return combined
}
