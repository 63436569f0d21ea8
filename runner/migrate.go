package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/internal/plan/migration"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// earlier is the version of a node whose state must be migrated.
type earlier struct {
	*migration.Migration
	node *graph.Node
}

// earlierVersion returns nil for a node that takes its state as it is, or has none.
func earlierVersion(n *node, change *plandiff.Change) *earlier {
	if !n.hasState() {
		return nil
	}
	return earlierOf(n.Node, change)
}

func earlierOf(n *graph.Node, change *plandiff.Change) *earlier {
	m := change.Migration()
	if m == nil {
		return nil
	}
	// Its store only ever holds one record, which must not expire.
	exec := *change.Old
	exec.State = nil
	old := &graph.Node{Exec: &exec, Role: n.Role, Settings: n.Settings.Merged(exec.Config), Output: exec.Output}
	for _, input := range exec.Inputs {
		old.Inputs = append(old.Inputs, input.Output)
	}
	return &earlier{m, old}
}

// constructAlone returns the operator of a node outside any task, with an empty store.
func constructAlone(n *graph.Node) (built operator.Operator, store *state.Store, err error) {
	store = state.NewStore()
	_, err = operator.NewDriver(operator.Config{
		Flink: n.Flink, Settings: n.Settings, Inputs: n.Inputs, Output: n.Output, State: store, Send: func(*vec.Batch) error { return nil },
	}, func(ctx *operator.Context) (operator.Operator, error) {
		built, err = newOperator(ctx, n, false)
		return built, err
	})
	return built, store, err
}

// savedSchema returns the schema that the node's part of the checkpoint must have.
func (n *node) savedSchema() []string {
	if n.earlier == nil {
		return n.Stores[0].Schema()
	}
	if _, store, err := constructAlone(n.earlier.node); err == nil {
		return store.Schema()
	}
	return nil
}

// remembering has the node keep the operators that a constructor makes, by subtask.
func (n *node) remembering(construct operator.Constructor) operator.Constructor {
	n.operators = make([]operator.Operator, n.Parallelism)
	return func(ctx *operator.Context) (built operator.Operator, err error) {
		built, err = construct(ctx)
		n.operators[ctx.Subtask] = built
		return built, err
	}
}

// migration returns the way into an operator and its store, for no key groups yet.
func (e *earlier) migration(into operator.Operator, store *state.Store, now int64) (*state.Migration, error) {
	old, oldStore, err := constructAlone(e.node)
	if err != nil {
		return nil, err
	}
	migrator, ok := into.(operator.Migrator)
	if !ok {
		return nil, fmt.Errorf("%s cannot migrate its state", e.node.Name())
	}
	return &state.Migration{
		From: oldStore, To: store, Carry: migrator.Migrate(old, e.Migration), Now: now, Rekey: operator.NewMover(e.Old.Key(), e.New.Key(), e.Key).Encode,
	}, nil
}

// migrateSubtask is restoreSubtask for a node that has an earlier version. All that it writes is in the next checkpoint.
func (j *Job) migrateSubtask(ctx context.Context, n *node, subtask int) error {
	m, err := n.earlier.migration(n.operators[subtask], n.Stores[subtask], j.options.Clock.Now().UnixMilli())
	if err != nil {
		return err
	}
	how := n.earlier.Migration
	m.FirstGroup, m.EndGroup = state.GroupsOf(subtask, n.Parallelism)
	first, end := m.FirstGroup, m.EndGroup
	sameEncoding := func(a, b types.Field) bool { return vec.LayoutOf(a.Type) == vec.LayoutOf(b.Type) }
	if !slices.IsSorted(how.Key) || !slices.EqualFunc(how.Old.Key(), how.New.Key(), sameEncoding) {
		// The subtask's keys may have been in any group.
		first, end = 0, state.KeyGroups
	}
	if err := j.restored.Records(ctx, n.saved, first, end, m.Add); err != nil {
		return err
	}
	return m.End()
}
