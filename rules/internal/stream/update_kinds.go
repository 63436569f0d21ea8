package stream

import (
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

var inferUpdateKinds = rule.Rule{
	Name: "infer-update-kinds",
	Doc: "Works out, from the sinks down, where an update needs its old row (-U) and a delete more than its key. " +
		"It picks the strategy of each Top-N, and materializes upserts before a sink whose key is not that of its input.",
	Pass: func(ctx *rule.Context, roots []relplan.Node) ([]relplan.Node, error) {
		u := updatePlanner{flink: ctx.Flink, settings: ctx.Settings, props: props.New(), trends: trendFinder{}, done: map[request]*physical.Node{}}
		u.props.Flink = ctx.Flink
		for i, root := range roots {
			roots[i] = u.sink(root.(*physical.Node))
			u.refuseUnretracted(roots[i])
			if u.cautious {
				roots[i].(*physical.Node).Misled = u.misledOnFlink(root.(*physical.Node))
			}
		}
		return roots, u.errors.Err()
	},
}

// need is what a reader asks of the changes that it gets. Each asks less than the one before.
type need uint8

const (
	// retractions are updates as -U and +U.
	retractions need = iota
	// upserts are updates as +U alone.
	upserts
	// keyedUpserts go to a table with their own key, so that they may also repeat, or delete what never was.
	keyedUpserts
	// keyedDeletes are keyedUpserts in which a delete may hold only its key.
	keyedDeletes
)

// The versions that pass upserts through a filter on their key, and from a source to a sink with no ChangelogNormalize.
var filtersUpserts, skipsNormalize = settings.Since22, settings.Since22

type request struct {
	node *physical.Node
	need need
}

type updatePlanner struct {
	settings settings.Settings
	props    *props.Query
	trends   trendFinder
	done     map[request]*physical.Node
	flink    settings.FlinkVersion
	errors   source.Diagnostics
	// cautious says that some -U was kept that Flink drops.
	cautious bool
	// misled is set while planning as Flink does, and gathers the operators that then lack a -U.
	misled map[source.Span]bool
	// unretracted holds the calls of process table functions that were asked for a -U that they do not emit.
	unretracted []relplan.Node
}

func (u *updatePlanner) sink(n *physical.Node) *physical.Node {
	op := *n.Operator.(*execnode.Sink)
	taken, key := sinkKinds(n, &op), op.PrimaryKey()
	wanted := keyedUpserts
	switch {
	case taken.Has(types.UpdateBefore):
		wanted = retractions
	case key == nil:
		wanted = upserts
	case taken&types.KeyOnlyDeletes != 0:
		wanted = keyedDeletes
	}
	input := u.prefer(n.Input(0), wanted)
	if key != nil && !u.props.UpsertKeys(input).Has(key) {
		input = u.plan(n.Input(0), retractions)
	}
	op.InputChangelog, op.InputUpsertKey = input.Changelog, u.props.UpsertKeys(input).Smallest()
	op.Materialize = u.materializes(n, &op, input)
	return n.WithOperator(&op).Over(input)
}

// prefer meets a need if it can, and else gives retractions, which every node can.
func (u *updatePlanner) prefer(n *physical.Node, wanted need) *physical.Node {
	if planned := u.plan(n, wanted); planned != nil {
		return planned
	}
	return u.plan(n, retractions)
}

// plan returns the node as it meets a need, or nil.
func (u *updatePlanner) plan(n *physical.Node, wanted need) *physical.Node {
	if !n.Changelog.Has(types.UpdateAfter) {
		wanted = retractions
	}
	planned, ok := u.done[request{n, wanted}]
	if !ok {
		planned = u.derive(n, wanted)
		u.done[request{n, wanted}] = planned
	}
	return planned
}

func (u *updatePlanner) derive(n *physical.Node, wanted need) *physical.Node {
	before := wanted == retractions && n.Changelog.Has(types.UpdateAfter)
	switch op := n.Operator.(type) {
	case *execnode.Scan:
		if wanted == retractions || !n.Changelog.Has(types.UpdateBefore) {
			return n
		}
		return u.meeting(physical.Above(n, &execnode.DropUpdateBefore{}, n.Origin), wanted, n)
	case *execnode.ChangelogNormalize:
		return u.normalize(n, *op, wanted)
	case *execnode.GroupAggregate:
		c := *op
		c.UpdateBefore = before
		return u.meeting(n.WithOperator(&c), wanted, u.plan(n.Input(0), retractions))
	case *execnode.Rank, *execnode.SortLimit, *execnode.Limit:
		return u.rank(n, wanted)
	case *execnode.Join:
		return u.join(n, *op, wanted)
	case *execnode.ProcessTableFunction:
		return u.process(n, *op, wanted)
	case *execnode.MultiJoin:
		return u.multiJoin(n, *op, wanted)
	case *execnode.TemporalJoin:
		if wanted != retractions && !u.staysMatched(n, op) && u.insists(n) {
			return nil
		}
		return u.meeting(n, wanted, u.plan(n.Input(0), min(wanted, upserts)), u.prefer(n.Input(1), upserts))
	case *execnode.LookupJoin:
		return u.lookup(n, *op, wanted)
	case *execnode.Calc:
		// An update that stops passing the filter would be lost without its -U.
		if wanted != retractions && op.Condition != nil && (!filtersUpserts.Has(u.flink) || !u.fixedByKey(n.Input(0), rex.Inputs(op.Condition))) {
			return nil
		}
		return u.passOn(n, wanted)
	case *execnode.Exchange, *execnode.WatermarkAssigner:
		return u.passOn(n, wanted)
	}
	if n.Site(u.settings).Flow().Takes == execnode.TakesAsReaders {
		return u.passOn(n, min(wanted, upserts))
	}
	return u.meeting(n, wanted, u.inputs(n, retractions)...)
}

func (u *updatePlanner) inputs(n *physical.Node, wanted need) []*physical.Node {
	inputs := make([]*physical.Node, len(n.From))
	for i := range inputs {
		inputs[i] = u.plan(n.Input(i), wanted)
	}
	return inputs
}

// meeting returns the node over planned inputs, putting out what the need asks. It is nil where an input is.
func (u *updatePlanner) meeting(n *physical.Node, wanted need, inputs ...*physical.Node) *physical.Node {
	from := make([]relplan.Node, len(inputs))
	for i, input := range inputs {
		if input == nil {
			return nil
		}
		from[i] = input
	}
	planned := n.Over(from...)
	site := planned.Site(u.settings)
	if site.OldRows = execnode.OldRowsWanted; wanted != retractions {
		site.OldRows = execnode.OldRowsUnwanted
	}
	planned.Changelog = site.Infer()
	return planned
}

// passOn plans a node that asks of its inputs what its reader asks of it.
func (u *updatePlanner) passOn(n *physical.Node, wanted need) *physical.Node {
	return u.meeting(n, wanted, u.inputs(n, wanted)...)
}

// inputKeys returns the upsert keys of an operator's input as one task of the operator sees them.
func (u *updatePlanner) inputKeys(input relplan.Node) props.Keys {
	if physical.Is[*execnode.Exchange](input) {
		input = input.Inputs()[0]
	}
	return u.props.UpsertKeys(input)
}

// upsertKeys returns the inputKeys that a node has once it sends no -U. Those may be fewer, as for a Top-N.
func (u *updatePlanner) upsertKeys(n *physical.Node) props.Keys {
	if upserting := u.plan(n, upserts); upserting != nil {
		return u.inputKeys(upserting)
	}
	return nil
}

// fixedByKey reports whether a node can send upserts, and none of them changes the columns.
func (u *updatePlanner) fixedByKey(n *physical.Node, columns []int) bool {
	return len(u.upsertKeys(n).Containing(columns)) > 0
}

// staysMatched reports whether an updated left row of a temporal join cannot lose its match unnoticed.
func (u *updatePlanner) staysMatched(n *physical.Node, op *execnode.TemporalJoin) bool {
	return op.Spec.Type == relplan.LeftJoin || op.Spec.Condition == nil && u.fixedByKey(n.Input(0), op.Spec.LeftKeys)
}

// normalize leaves a ChangelogNormalize out where its reader can take the upserts of the source as they are.
func (u *updatePlanner) normalize(n *physical.Node, op execnode.ChangelogNormalize, wanted need) *physical.Node {
	input := u.prefer(n.Input(0), upserts)
	takesDeletes := wanted == keyedDeletes || wanted == keyedUpserts && input.Changelog&types.KeyOnlyDeletes == 0
	if takesDeletes && skipsNormalize.Has(u.flink) && op.Filter == nil && !settings.CDCEventsDuplicate.Get(u.settings) && !readsMetadata(input) {
		return input.Input(0)
	}
	op.UpdateBefore = wanted == retractions
	return u.meeting(n.WithOperator(&op), wanted, input)
}

func readsMetadata(node relplan.Node) bool {
	for below := range relplan.All(node) {
		if _, scan, ok := physical.As[*execnode.Scan](below); ok {
			return slices.ContainsFunc(scan.Source.Abilities, func(ability relplan.SourceAbility) bool {
				reading, ok := ability.(*relplan.ReadingMetadata)
				return ok && len(reading.Keys) > 0
			})
		}
	}
	return false
}

func (u *updatePlanner) join(n *physical.Node, op execnode.Join, wanted need) *physical.Node {
	wanted = min(wanted, upserts)
	offset := 0
	for i, keys := range [][]int{op.Spec.LeftKeys, op.Spec.RightKeys} {
		// Without its -U, an update must not change what the row matches.
		input, matchedBy := n.Input(i), slices.Clone(keys)
		for _, column := range rex.Inputs(op.Spec.Condition) {
			if column >= offset && column < offset+len(input.Columns) {
				matchedBy = append(matchedBy, column-offset)
			}
		}
		if wanted == upserts && input.Changelog.Has(types.UpdateAfter) &&
			(!u.fixedByKey(input, keys) || (!u.fixedByKey(input, matchedBy) || miscounts(op.Spec.Type, i, input)) && u.insists(n)) {
			return nil
		}
		offset += len(input.Columns)
	}
	planned := u.passOn(n.WithOperator(&op), wanted)
	if planned != nil {
		op.LeftUpsertKeys, op.RightUpsertKeys = u.inputKeys(planned.From[0]), u.inputKeys(planned.From[1])
	}
	return planned
}

// miscounts reports whether upserts from an input would mislead Flink's join. Where the other side counts its matches,
// it takes each upsert for one more, and so never sees that the last was deleted.
func miscounts(t relplan.JoinType, side int, input *physical.Node) bool {
	counted := t.PadsLeft()
	if side == 1 {
		counted = t.PadsRight() || !t.ProjectsRight()
	}
	return counted && input.Changelog.Has(types.Delete)
}

func (u *updatePlanner) lookup(n *physical.Node, op execnode.LookupJoin, wanted need) *physical.Node {
	var keys []int
	for _, key := range op.Keys {
		if key.Constant == nil {
			keys = append(keys, key.Column)
		}
	}
	if wanted != retractions && op.Type == relplan.InnerJoin && (op.Condition != nil || !u.fixedByKey(n.Input(0), keys)) && u.insists(n) {
		return nil
	}
	planned := u.passOn(n.WithOperator(&op), min(wanted, upserts))
	if planned != nil {
		op.InputChangelog, op.InputUpsertKey = planned.Changelog, u.props.UpsertKeys(planned.From[0]).Smallest()
	}
	return planned
}
