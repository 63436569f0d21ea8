package stream

import (
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/internal/implement"
	"github.com/fsqlc/fsqlc/rules/rule"
)

var checkProcessUIDs = rule.Rule{
	Name: "check-process-uids",
	Doc:  "Refuses two different calls of process table functions that would keep their state under one name.",
	Pass: func(_ *rule.Context, roots []relplan.Node) ([]relplan.Node, error) {
		named := map[string]relplan.Node{}
		for node := range relplan.All(roots...) {
			_, op, ok := physical.As[*execnode.ProcessTableFunction](node)
			if !ok || op.UID == nil {
				continue
			}
			if first := named[*op.UID]; first != nil && first != node {
				return nil, source.Errorf(node.Span(), "duplicate-name", "the call at %s already keeps its state under the name `%s`", first.Span(), *op.UID).
					WithHelp("give each call a name of its own, as in uid => 'first'")
			}
			named[*op.UID] = node
		}
		return roots, nil
	},
}

// AfterReuse returns the rules that need equal parts of a plan to be one.
func AfterReuse() []rule.Rule { return implement.InStreaming(checkProcessUIDs) }

func processTables(op *execnode.ProcessTableFunction) []function.Parameter {
	return op.Call.(*rex.Call).Function.Process.Tables()
}

// checkProcess refuses changes that a process table function cannot take or make.
func (k *kindFinder) checkProcess(n *physical.Node, op *execnode.ProcessTableFunction) {
	name, tables := op.Call.(*rex.Call).Function.Name, processTables(op)
	for i, table := range tables {
		if op.Timed() || !table.Table.Has(function.SupportsUpdates) {
			k.requireInserts(n.Over(n.From[i]), "the table `"+table.Name+"` of this call of `"+name+"`")
		}
	}
	keyed := len(tables) > 0 && len(op.Tables()[0].PartitionKeys) > 0
	switch {
	case op.Timed() && op.Changelog.Updates():
		k.errors.Add(source.Errorf(n.Origin, "updating-input", "`%s` updates its results, so it takes no `on_time`", name))
	case op.Changelog.Updates() && !op.Changelog.Has(types.UpdateBefore) && !keyed:
		k.errors.Add(source.Errorf(n.Origin, "updating-input", "`%s` emits upserts, whose key is that of PARTITION BY, and the call has none", name))
	}
}

// process asks for upserts only where they come by the partition key. A function's own changes are as it declares them.
func (u *updatePlanner) process(n *physical.Node, op execnode.ProcessTableFunction, wanted need) *physical.Node {
	inputs := u.inputs(n, retractions)
	op.InputChangelogs = slices.Clone(op.InputChangelogs)
	for i, table := range processTables(&op) {
		key := op.Tables()[i].PartitionKeys
		if !table.Table.Has(function.RequiresUpdateBefore) && len(key) > 0 && u.inputKeys(n.Input(i)).Has(key) {
			inputs[i] = u.prefer(n.Input(i), upserts)
		}
		if inputs[i] != nil {
			op.InputChangelogs[i] = inputs[i].Changelog
		}
	}
	planned := u.meeting(n.WithOperator(&op), wanted, inputs...)
	switch retracts := op.Changelog.Has(types.UpdateBefore); {
	case planned == nil:
	case wanted != retractions && retracts:
		return u.meeting(physical.Above(planned, &execnode.DropUpdateBefore{}, n.Origin), wanted, planned)
	case wanted == retractions && !retracts && op.Changelog.Has(types.UpdateAfter):
		u.unretracted = append(u.unretracted, planned)
	}
	return planned
}

// refuseUnretracted reports each function of a finished plan whose reader needs the old rows of its upserts.
func (u *updatePlanner) refuseUnretracted(root relplan.Node) {
	for _, call := range u.unretracted {
		if slices.Contains(slices.Collect(relplan.All(root)), call) {
			u.errors.Add(source.Errorf(call.Span(), "updating-input", "this function emits upserts, and what reads them needs the old row of each").
				WithHelp("write them to a table whose primary key is that of PARTITION BY, or have the function emit retractions"))
		}
	}
}
