package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/runner/internal/checkpoint"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// port is an operator that holds one key at a time.
type port struct {
	operator.Port
	operator operator.Operator
	store    *state.Store
	key      *handover.Key
}

// newPort returns nil for a node that keeps nothing by key, and a refusal for one whose state does not move.
func (j *Job) newPort(n *node, site *execnode.Site) (_ *port, err error) {
	if site.States() == nil || n.Role != graph.Operator && n.Role != graph.Materializer {
		return nil, nil
	}
	p := &port{}
	if _, splits := site.Operator.(*execnode.IncrementalGroupAggregate); splits || execnode.MergesSplit(site) {
		return nil, handover.Refuse(n.Exec, errors.New("a split DISTINCT"))
	}
	// An operator that needs a connector cannot be made alone, and does not move.
	p.operator, p.store, err = constructAlone(n.Node)
	portable, ok := p.operator.(operator.Portable)
	if !ok || err != nil {
		return nil, handover.Refuse(n.Exec, handover.ErrOperator)
	}
	if p.key, err = handover.NewKey(site); err == nil {
		p.Port, err = portable.Port(p.key.Declared())
	}
	return p, handover.Refuse(n.Exec, err)
}

// sites returns those of the plan as it was given, in which accumulators are Flink's, by their ids.
func (j *Job) sites() map[int]*execnode.Site {
	byID := map[int]*execnode.Site{}
	for n, site := range j.plan.Sites() {
		byID[n.ID] = site
	}
	return byID
}

// positioned returns the source of a node, or a refusal.
func (j *Job) positioned(n *node) (handover.Source, error) {
	if n.Exec.Table() == nil {
		return nil, handover.Refuse(n.Exec, handover.ErrOperator)
	}
	made, err := j.newSource(n.Node)
	s, ok := made.(handover.Source)
	if err == nil && !ok {
		err = handover.Refuse(n.Exec, handover.OtherConnector(n.Exec))
	}
	return s, j.withoutSecrets(err)
}

// ReadState is for fsqlc's own commands, on a job that is not run. It returns what the job's nodes take of a checkpoint, migrated
// as far as the diff from that checkpoint's plan says. Without a diff, the job's plan is that one.
func (j *Job) ReadState(from *Checkpoint, diff *plandiff.Diff) handover.Job {
	taken, sites, changes := handover.Job{}, j.sites(), map[int]*plandiff.Change{}
	for _, c := range cmp.Or(diff, &plandiff.Diff{}).Changes {
		if c.New != nil {
			changes[c.New.ID] = c
		}
	}
	for _, n := range j.nodes {
		id := n.ID()
		if diff != nil {
			id, n.earlier = savedID(n.Node, changes[n.Exec.ID]), earlierOf(n.Node, changes[n.Exec.ID])
		}
		i := slices.IndexFunc(from.Nodes, func(saved checkpoint.Node) bool { return saved.ID == id })
		if i < 0 || n.Role == graph.Enforcer {
			continue
		}
		// A sink's materializer comes first, and has the watermark.
		to := cmp.Or(taken[n.Exec.ID], &handover.Node{Watermark: from.Nodes[i].Watermark, Ended: from.Nodes[i].Finished})
		n.saved, taken[n.Exec.ID] = &from.Nodes[i], to
		to.Refusal = cmp.Or(to.Refusal, j.readNode(from, n, sites[n.Exec.ID], to))
	}
	return taken
}

func (j *Job) readNode(from *Checkpoint, n *node, site *execnode.Site, to *handover.Node) error {
	switch n.Role {
	case graph.Source:
		s, err := j.positioned(n)
		to.Position = func() (handover.Position, error) {
			position, err := s.ExportPosition(n.saved.Data)
			return position, j.withoutSecrets(handover.Refuse(n.Exec, err))
		}
		return err
	case graph.Sink:
		to.Pending = func() error {
			made, err := j.newSink(n.Node)
			if sink, ok := made.(handover.Sink); ok && err == nil {
				err = handover.Refuse(n.Exec, sink.Pending(n.saved.Data))
			}
			return j.withoutSecrets(err)
		}
		return nil
	}
	p, err := j.newPort(n, site)
	if p != nil && err == nil {
		to.Keys = func(ctx context.Context, visit func(*handover.Key) error) error {
			return guarded("reading a checkpoint", func() error { return j.readKeys(ctx, from, n, p, visit) })
		}
	}
	return err
}

func (j *Job) readKeys(ctx context.Context, from *Checkpoint, n *node, p *port, visit func(*handover.Key) error) error {
	now, stored := j.options.Clock.Now().UnixMilli(), p.store
	add := func(key, value []byte) error { return p.store.Restore(key, value, now) }
	rekey := func(encoded []byte) []byte { return encoded }
	if n.earlier != nil {
		m, err := n.earlier.migration(p.operator, p.store, now)
		if err != nil {
			return err
		}
		m.EndGroup = state.KeyGroups
		add, rekey, stored = m.Add, m.Rekey, m.From
	}
	if len(n.saved.Runs) > 0 && !state.CanRestore(stored.Schema(), n.saved.Schema) {
		return source.Errorf(source.Span{}, codeIncompatible, "%s holds state for %s, which this job stores in another form", from.Path, n.saved.Name)
	}
	return from.RecordsByKey(ctx, n.saved, stored.Tables(), add, func(encoded []byte) error {
		encoded, written := rekey(encoded), p.store.Written()
		p.key.Reset()
		state.DecodeRow(encoded, p.key.Columns.Children, 0)
		if err := p.Export(encoded, p.key); err != nil {
			return handover.Refuse(n.Exec, err)
		}
		p.key.Date(written)
		return cmp.Or(visit(p.key), stored.Eject(), p.store.Eject())
	})
}

// WriteSavepoint is for fsqlc's own commands, on a job that is not run. It writes a savepoint from which the job goes on with
// some state, into a folder that is missing or empty. Where it fails, it leaves no files.
func (j *Job) WriteSavepoint(ctx context.Context, folder string, taken handover.Job) (err error) {
	plan, err := j.stored()
	if err != nil {
		return err
	}
	sites, ports, sources := j.sites(), map[*node]*port{}, map[*node]handover.Source{}
	err = taken.Check(j.plan, func(exec *execnode.Node) (err error) {
		for _, n := range j.nodes {
			if n.Exec.ID == exec.ID && n.Role == graph.Source {
				sources[n], err = j.positioned(n)
			} else if n.Exec.ID == exec.ID && err == nil {
				ports[n], err = j.newPort(n, sites[exec.ID])
			}
		}
		return err
	})
	if err != nil {
		// Flink's savepoint names files with their variables filled in. Resolving a table learns its secrets.
		for _, table := range j.plan.Tables() {
			_, _ = j.resolve(*table)
		}
		return j.withoutSecrets(err)
	}
	draft, err := checkpoint.NewDraft(j.options.Files, folder)
	if err != nil {
		return err
	}
	m := &checkpoint.Manifest{Time: time.Now().UTC(), Plan: plan.text}
	for _, n := range j.nodes {
		from := cmp.Or(taken[n.Exec.ID], &handover.Node{Watermark: NoWatermark})
		saved := checkpoint.Node{ID: n.ID(), Name: n.Name(), Parallelism: 1, Watermark: from.Watermark, Finished: from.Ended}
		switch {
		case sources[n] != nil && from.Position != nil:
			saved.Data, err = importPosition(sources[n], from)
		case n.Role == graph.Source:
			continue
		case ports[n] != nil && from.Keys != nil:
			saved.Schema = ports[n].store.Schema()
			err = guarded("writing a savepoint", func() (err error) {
				saved.Runs, err = j.writeKeys(ctx, ports[n], from, draft.NewLog(n.ID()))
				return err
			})
		}
		if m.Nodes = append(m.Nodes, saved); err != nil {
			break
		}
	}
	if err == nil {
		err = draft.Finish(m)
	}
	if err != nil {
		return j.withoutSecrets(errors.Join(err, draft.Discard()))
	}
	return nil
}

func importPosition(s handover.Source, from *handover.Node) ([][]byte, error) {
	position, err := from.Position()
	if err != nil {
		return nil, err
	}
	snapshot, err := s.ImportPosition(position)
	return [][]byte{snapshot}, err
}

// runBytes is how much state is sorted in memory for one run.
const runBytes = 32 << 20

func (j *Job) writeKeys(ctx context.Context, p *port, from *handover.Node, log *checkpoint.Log) (runs []checkpoint.Run, _ error) {
	p.store.KeepJournal(state.Journal{EndGroup: state.KeyGroups})
	flush := func() (err error) {
		runs, err = log.Append([]*state.Changes{p.store.TakeChanges()})
		return err
	}
	var encoded []byte
	now := j.options.Clock.Now().UnixMilli()
	err := from.Keys(ctx, func(key *handover.Key) error {
		// This sets the time of the writes that follow.
		p.store.Expire(cmp.Or(key.Written(), now))
		encoded = state.AppendRow(encoded[:0], key.Columns.Children, 0)
		p.Import(encoded, key)
		if err := p.store.Eject(); err != nil || p.store.Journaled() < runBytes {
			return err
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	return runs, err
}
