// Package physical defines the relational nodes that say how a job runs.
//
// A physical node holds the operator that it will be in the compiled plan, and beside it what only
// the planner and its tools need: the SQL that it came from, its changelog mode and its hints.
package physical

import (
	"time"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// Node is an operator and its inputs. Neither the node nor its operator changes once it is in a plan.
type Node struct {
	relplan.Base
	Operator execnode.Operator
	// From holds the inputs. They may still be logical while a plan is being converted.
	From []relplan.Node
	// Changelog is the kinds of row that the node emits. It has none for a sink.
	Changelog types.ChangelogMode
	Details
}

// Details is what the planner knows of some operators, and a compiled plan does not keep.
type Details struct {
	// Distribution is how an Exchange sends rows on.
	Distribution execnode.Distribution
	// Condition is a join's whole condition, before it was split into keys and the rest.
	Condition rex.Expr
	Hints     []relplan.Hint
	// HintedOptions are those of an OPTIONS hint on a source or sink.
	HintedOptions map[string]string
	Source        catalog.SourceTraits
	Sink          catalog.SinkTraits
	// Misled has, for a sink, the joins before it that give wrong rows in Flink's own plan, for want of a -U that this one keeps.
	Misled []*Node
	// FailsAsDelta marks a join of which Flink's planner makes a delta join that it cannot run.
	FailsAsDelta bool
	// Stage is set for the two aggregates that a split DISTINCT makes.
	Stage relplan.Stage
	// MiniBatch says that a join buffers its input.
	MiniBatch bool
	// StrayRetractions says that an aggregate with mini-batches may meet the retraction of a row that it does not have.
	// If it stays in one phase, it takes its rows one by one.
	StrayRetractions bool
	// NumberUnread says that a Rank emits a number that the query does not ask for.
	NumberUnread bool
	// EarlyFire and LateFire say how often a group window emits results before and after it closes.
	EarlyFire, LateFire *time.Duration
}

// New returns a node that emits only inserts, until changelog inference says otherwise.
func New(operator execnode.Operator, columns types.Schema, span source.Span, inputs ...relplan.Node) *Node {
	return &Node{Base: relplan.Base{Columns: columns, Origin: span}, Operator: operator, From: inputs, Changelog: types.InsertOnly}
}

// Implement returns a node with the columns and the SQL of a logical one.
func Implement(logical relplan.Node, operator execnode.Operator, inputs ...relplan.Node) *Node {
	return New(operator, logical.Schema(), logical.Span(), inputs...)
}

// Above returns a node that has the columns and the kinds of row of its input.
func Above(input relplan.Node, operator execnode.Operator, span source.Span) *Node {
	n := New(operator, input.Schema(), span, input)
	if converted, ok := input.(*Node); ok {
		n.Changelog = converted.Changelog
	}
	return n
}

// Distribute returns an exchange.
func Distribute(input relplan.Node, distribution execnode.Distribution, span source.Span) *Node {
	n := Above(input, &execnode.Exchange{}, span)
	n.Distribution = distribution
	return n
}

// KeyBy returns an exchange that brings rows with equal keys together. With no keys, all rows go to one task.
func KeyBy(input relplan.Node, keys []int, span source.Span) *Node {
	if len(keys) == 0 {
		return Distribute(input, execnode.Distribution{Kind: execnode.Singleton}, span)
	}
	return Distribute(input, execnode.Distribution{Kind: execnode.Hash, Keys: keys}, span)
}

// As returns a physical node and its operator, if that is of the given type.
func As[O execnode.Operator](node relplan.Node) (n *Node, operator O, ok bool) {
	if n, ok = node.(*Node); ok {
		operator, ok = n.Operator.(O)
	}
	return n, operator, ok
}

// Is reports whether a node is physical and has an operator of the given type.
func Is[O execnode.Operator](node relplan.Node) bool {
	_, _, ok := As[O](node)
	return ok
}

// Input returns an input of a node in a plan that is wholly physical.
func (n *Node) Input(i int) *Node { return n.From[i].(*Node) }

// Inputs returns the inputs.
func (n *Node) Inputs() []relplan.Node { return n.From }

// WithInputs returns a copy over other inputs that have the same column types.
func (n *Node) WithInputs(inputs []relplan.Node) relplan.Node { return n.Over(inputs...) }

// Over is WithInputs for those who go on with a physical node.
func (n *Node) Over(inputs ...relplan.Node) *Node {
	c := *n
	c.From = inputs
	switch n.Operator.(type) {
	case *execnode.Exchange, *execnode.MiniBatchAssigner, *execnode.DropUpdateBefore, *execnode.ChangelogNormalize:
		c.Columns = inputs[0].Schema()
	}
	return &c
}

// WithOperator returns a copy that has another operator.
func (n *Node) WithOperator(operator execnode.Operator) *Node {
	c := *n
	c.Operator = operator
	return &c
}

// Retracts reports whether the node may take back or replace a row that it has emitted.
func (n *Node) Retracts() bool { return n.Changelog.Updates() }

// Site returns the node among its inputs, as the operator that it will run as, under the settings in force.
func (n *Node) Site(inForce settings.Settings) *execnode.Site {
	s := n.alone()
	if s.Config = inForce; n.StrayRetractions && Is[*execnode.GroupAggregate](n) {
		s.Config = inForce.Merged(settings.Settings{settings.MiniBatch.Name: "false"})
	}
	for _, input := range n.From {
		if converted, ok := input.(*Node); ok {
			s.Inputs = append(s.Inputs, converted.alone())
		} else {
			s.Inputs = append(s.Inputs, &execnode.Site{Output: input.Schema()})
		}
	}
	if deduplicate, ok := n.Deduplication(); ok {
		s.Operator = deduplicate
	}
	return s
}

func (n *Node) alone() *execnode.Site {
	return &execnode.Site{
		Operator: n.Operator, Output: n.Columns, Distribution: n.Distribution,
		Source: n.Source, Changelog: n.Changelog, Span: n.Origin,
	}
}

// DeriveKeys makes the node a props.Keyed.
func (n *Node) DeriveKeys(in props.InputKeys) props.Keys { return n.Site(nil).Keys(in) }

// Deduplication returns the cheaper operator that a Rank node can run as, where it keeps the first
// or last row by time of an input that only grows.
func (n *Node) Deduplication() (*execnode.Deduplicate, bool) {
	if !n.KeepsOneRowByTime() || !n.readsInserts() {
		return nil, false
	}
	rank := n.Operator.(*execnode.Rank)
	attribute := n.From[0].Schema()[rank.Order[0].Index].Type.TimeAttribute
	return &execnode.Deduplicate{
		Keys:         rank.PartitionKeys,
		Rowtime:      attribute == types.Rowtime,
		KeepLast:     rank.Order[0].Descending,
		InsertOnly:   !n.Retracts(),
		UpdateBefore: rank.UpdateBefore,
	}, true
}

// KeepsOneRowByTime reports whether the node is a Rank of the first or last row by a time attribute.
func (n *Node) KeepsOneRowByTime() bool {
	rank, ok := n.Operator.(*execnode.Rank)
	return ok && rank.KeepsOneRow() && len(rank.Order) == 1 && n.From[0].Schema()[rank.Order[0].Index].Type.TimeAttribute != types.NoTimeAttribute
}

func (n *Node) readsInserts() bool {
	input, ok := n.From[0].(*Node)
	return ok && !input.Retracts()
}

// Rewrite rebuilds plans from their leaves up, visiting a shared node once. replace gets each node over its new inputs.
func Rewrite(roots []relplan.Node, replace func(relplan.Node) relplan.Node) []relplan.Node {
	done := map[relplan.Node]relplan.Node{}
	var visit func(relplan.Node) relplan.Node
	visit = func(node relplan.Node) relplan.Node {
		if done[node] == nil {
			done[node] = replace(relplan.MapInputs(node, visit))
		}
		return done[node]
	}
	rewritten := make([]relplan.Node, len(roots))
	for i, root := range roots {
		rewritten[i] = visit(root)
	}
	return rewritten
}
