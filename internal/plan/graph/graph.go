// Package graph turns a plan into the graph that the runner executes. It is plain data, so that
// tools can draw it.
//
// Each exec node becomes one or more transformations. Those that only route rows, partitions and
// unions, then become edges, and nodes that rows can reach by a call are put into one chain.
package graph

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
)

// Graph is a stream graph.
type Graph struct {
	// Nodes are ordered so that each follows those that it reads.
	Nodes []*Node
	// Chains lists the nodes that share a task, the head first. Each subtask of a chain is a goroutine.
	Chains [][]*Node
}

// Role says which part of its exec node a Node does.
type Role uint8

// The roles. A sink's exec node may have an Enforcer and a Materializer before its Sink.
const (
	Source Role = iota
	Operator
	Enforcer
	Materializer
	Sink
)

// Node is a source, an operator or a sink.
type Node struct {
	Exec *execnode.Node
	Role Role
	// Flink is the version of the plan.
	Flink settings.FlinkVersion
	// Settings are the job's, over the exec node's own.
	Settings    settings.Settings
	Parallelism int
	// Inputs are the columns of each input. Several edges lead to an input that is a union.
	Inputs  []types.Schema
	Output  types.Schema
	In, Out []*Edge
	// Chain is an index into the graph's Chains.
	Chain int

	// Needs says, for a Source, how much of each column the job reads.
	Needs []vec.Need
	// AnyOrder says, for a Source, that the job leaves the same tables for any order of inserts.
	AnyOrder bool
	// Prunings lists, for a Source, the joins whose build keys decide which partitions it must read.
	Prunings []Pruning
}

// ID names the node in a checkpoint and in metrics.
func (n *Node) ID() string {
	id := strconv.Itoa(n.Exec.ID)
	switch n.Role {
	case Enforcer:
		return id + "-enforcer"
	case Materializer:
		return id + "-materializer"
	}
	return id
}

// Name is a short label, such as "GroupAggregate[4]" or "Source: orders[1]".
func (n *Node) Name() string { return fmt.Sprintf("%s[%d]", n.label(), n.Exec.ID) }

func (n *Node) label() string {
	switch table := n.Exec.Table(); {
	case n.Role == Enforcer:
		return "ConstraintEnforcer"
	case n.Role == Materializer:
		return "SinkMaterializer"
	case n.Role == Source && table != nil:
		return "Source: " + table.ID.Name
	case n.Role == Sink && table != nil:
		return "Sink: " + table.ID.Name
	}
	return execnode.ClassOf(n.Exec.Operator).Name
}

// Edge carries the rows of one node to an input of another.
type Edge struct {
	From, To *Node
	Input    int
	Partitioning
}

// Chained reports whether rows cross the edge by a call, and not through a channel.
func (e *Edge) Chained() bool { return e.From.Chain == e.To.Chain }

// Partitioning says which subtasks get a row.
type Partitioning struct {
	Kind PartitionKind
	// Keys are the columns of a Hash.
	Keys []int
}

// PartitionKind names a Partitioning.
type PartitionKind uint8

// The kinds of partitioning.
const (
	// Forward sends all of a subtask's rows to one subtask, so they keep their order.
	Forward PartitionKind = iota
	// Hash sends a row to the owner of its key group.
	Hash
	// Global sends every row to the only subtask.
	Global
	// Rebalance deals batches out in turn.
	Rebalance
	// Broadcast sends every row to every subtask.
	Broadcast
)

func (k PartitionKind) String() string {
	return [...]string{"FORWARD", "HASH", "GLOBAL", "REBALANCE", "BROADCAST"}[k]
}

// Build returns the graph of a plan whose nodes pass their Check.
func Build(plan *execnode.Plan, overrides settings.Settings) (*Graph, error) {
	t := translator{flink: plan.Flink, overrides: overrides, done: map[*execnode.Node]*transformation{}}
	for _, exec := range plan.Nodes {
		if err := t.translate(exec); err != nil {
			return nil, err
		}
	}
	g := &Graph{}
	for _, step := range t.steps {
		g.add(step)
	}
	sites := plan.Sites()
	needs, ordered, pruned := columnNeeds(plan, sites, false), orderMatters(plan, sites), prunings(plan)
	for _, n := range g.Nodes {
		if n.Role == Source {
			n.Needs, n.AnyOrder, n.Prunings = needs[n.Exec].Fields, !ordered[n.Exec], pruned[n.Exec]
		}
	}
	return g, nil
}

// KeepLateRows has the sources fill the columns that only a late row shows, for a job that writes those out.
func (g *Graph) KeepLateRows(plan *execnode.Plan) {
	needs := columnNeeds(plan, plan.Sites(), true)
	for _, n := range g.Nodes {
		if n.Role == Source {
			n.Needs = needs[n.Exec].Fields
		}
	}
}

func (g *Graph) add(step *transformation) {
	n := step.node
	for input, upstream := range step.inputs {
		connect(upstream, n, input, Partitioning{})
	}
	if len(n.In) == 1 && n.In[0].Kind == Forward && n.In[0].From.Parallelism == n.Parallelism {
		n.Chain = n.In[0].From.Chain
	} else {
		n.Chain = len(g.Chains)
		g.Chains = append(g.Chains, nil)
	}
	g.Nodes, g.Chains[n.Chain] = append(g.Nodes, n), append(g.Chains[n.Chain], n)
}

// Detach gives a sink a task of its own.
func (g *Graph) Detach(sink *Node) {
	if chain := g.Chains[sink.Chain]; len(chain) > 1 {
		g.Chains[sink.Chain] = slices.DeleteFunc(chain, func(n *Node) bool { return n == sink })
		sink.Chain, g.Chains = len(g.Chains), append(g.Chains, []*Node{sink})
	}
}

// connect looks through partitions and unions for the nodes that feed an input. The partition
// nearest to the input is the one that counts.
func connect(from *transformation, to *Node, input int, partitioning Partitioning) {
	if from.node != nil {
		edge := &Edge{From: from.node, To: to, Input: input, Partitioning: partitioning}
		from.node.Out, to.In = append(from.node.Out, edge), append(to.In, edge)
		return
	}
	if partitioning.Kind == Forward {
		partitioning = from.partitioning
	}
	for _, upstream := range from.inputs {
		connect(upstream, to, input, partitioning)
	}
}
