package implement

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// MergeJoins makes one operator of a chain of joins.
var MergeJoins = rule.Rule{
	Name: "merge-joins",
	Doc: "With `table.optimizer.multi-join.enabled` or the hint `MULTI_JOIN`, turns each regular inner or left join into a multi-way join, " +
		"and merges it with the one to its left where all their inputs share a key.",
	Optional: true,
	Flink:    settings.Since22,
	Apply:    rule.On(mergeJoins),
}

func mergeJoins(ctx *rule.Context, j *relplan.Join) relplan.Node {
	hinted := slices.ContainsFunc(j.Hints, func(hint relplan.Hint) bool { return hint.Name == relplan.MultiJoinHint })
	if !hinted && !settings.MultiJoin.Get(ctx.Settings) || j.Type != relplan.InnerJoin && j.Type != relplan.LeftJoin || readsSnapshot(j.Right) {
		return nil
	}
	// A multi-way join tests a pair anew to retract it, so its condition must give the same answer each time.
	if _, isInterval := FindInterval(j); isInterval || rex.IsVolatile(j.Condition) {
		return nil
	}
	if left, ok := j.Left.(*relplan.MultiJoin); ok {
		merged := withOperand(*left, j)
		equalities := relplan.JoinEqualities(relplan.Schemas(merged.Operands), merged.Conditions)
		if relplan.CommonJoinKey(len(merged.Operands), equalities)[0] != nil {
			return merged
		}
	}
	return withOperand(relplan.MultiJoin{
		Operands: []relplan.Node{j.Left}, Types: []relplan.JoinType{relplan.InnerJoin}, Conditions: []rex.Expr{rex.Bool(true)},
	}, j)
}

// withOperand returns a chain that goes on with the right input of a join.
func withOperand(chain relplan.MultiJoin, j *relplan.Join) *relplan.MultiJoin {
	chain.Hints = slices.Clip(chain.Hints)
	for _, hint := range j.Hints {
		if hint.Input == 1 || len(chain.Operands) == 1 {
			hint.Input *= len(chain.Operands)
			chain.Hints = append(chain.Hints, hint)
		}
	}
	chain.Base, chain.Operands = j.Base, append(slices.Clip(chain.Operands), j.Right)
	chain.Types, chain.Conditions = append(slices.Clip(chain.Types), j.Type), append(slices.Clip(chain.Conditions), j.Condition)
	return &chain
}

func readsSnapshot(node relplan.Node) bool {
	_, ok := node.(*relplan.Snapshot)
	return ok || len(node.Inputs()) == 1 && readsSnapshot(node.Inputs()[0])
}

// materializeMultiJoin ends every time attribute, as a regular join does.
func materializeMultiJoin(n relplan.MultiJoin) relplan.Node {
	n.Operands = slices.Clone(n.Operands)
	for i, operand := range n.Operands {
		n.Operands[i] = materializeColumns(operand, everyColumn)
	}
	n.Columns = withAttributes(n.Columns, nil)
	n.Conditions = rex.Each(n.Conditions, func(condition rex.Expr) rex.Expr {
		return rex.ReplaceInputs(condition, func(ref *rex.InputRef) rex.Expr {
			return &rex.InputRef{Index: ref.Index, Result: ref.Result.Materialized()}
		})
	})
	return &n
}
