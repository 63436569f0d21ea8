package stateless

import (
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
)

type expand struct {
	out      *operator.Output
	programs []*eval.Program
	copiers  []*operator.Copier
}

// NewExpand returns an operator that emits each row once for each projection.
func NewExpand(ctx *operator.Context, node *execnode.Expand) (operator.Operator, error) {
	e := &expand{out: ctx.Out}
	for _, projection := range node.Projections {
		program, err := eval.Compile(nil, projection, ctx.Env)
		if err != nil {
			return nil, err
		}
		e.programs, e.copiers = append(e.programs, program), append(e.copiers, ctx.Out.Copier(0))
	}
	return e, nil
}

func (e *expand) Process(_ int, batch *vec.Batch) error {
	for i, program := range e.programs {
		_, results, err := program.Run(batch.Columns, batch.Len(), batch.Rows)
		if err != nil {
			return err
		}
		e.copiers[i].From(results)
	}
	for _, row := range batch.Rows {
		for _, copier := range e.copiers {
			copier.Copy(e.out.Add(batch.Kinds[row]), int(row))
		}
	}
	return nil
}
