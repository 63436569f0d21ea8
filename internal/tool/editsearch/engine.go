package editsearch

import (
	"context"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/specs"
)

// Engine runs jobs: the runner, or Flink.
type Engine interface {
	traits() traits
	// publish makes one part of the data readable, beside its files.
	publish(ctx context.Context, d *Data, part int) error
	// stop runs a job over the first part, and returns its savepoint and what it printed.
	stop(ctx context.Context, d *Data, job *fsqlc.Job) (savepoint, printed string, err error)
	// resume runs a job from a savepoint to the end of the data.
	resume(ctx context.Context, d *Data, r restore) (printed string, err error)
}

// restore is a start from a savepoint.
type restore struct {
	job       *fsqlc.Job
	savepoint string
	// old is the plan that took the savepoint.
	old  *execnode.Plan
	diff *plandiff.Diff
	// waived lets the job leave state behind. forced has it take the state of each node id, whatever the verdicts.
	waived, forced bool
}

// refusal is the error of a job that an engine would not start, or that failed.
type refusal struct{ error }

// printing returns a job's plan with each sink but Kafka's turned into one that prints the same changes, after its name.
func printing(job *fsqlc.Job) *execnode.Plan {
	plan := job.Plan.Clone()
	for _, n := range plan.Sinks() {
		table := *n.Table()
		if table.Connector() == specs.UpsertKafka.Name {
			continue
		}
		table.Options = map[string]string{catalog.ConnectorOption: specs.Print.Name, specs.PrintIdentifier.Name: table.ID.Name}
		n.Operator.(*execnode.Sink).Target.Table = &table
	}
	return plan
}
