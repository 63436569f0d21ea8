// Package lower turns a physical plan into the nodes of a compiled plan.
package lower

import (
	"slices"
	"strconv"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// Result is a compiled plan, and the way back from it.
type Result struct {
	Plan *execnode.Plan
	// Origins has the physical node of each node of the plan.
	Origins map[*execnode.Node]*physical.Node
}

// Plan lowers the roots that the optimizer returned. Nodes are numbered from 1, each after its inputs.
func Plan(roots []relplan.Node, s settings.Settings, flink settings.FlinkVersion) (*Result, error) {
	l := lowerer{
		Result:   &Result{Plan: &execnode.Plan{Flink: flink.OrDefault(), Batch: s.IsBatch()}, Origins: map[*execnode.Node]*physical.Node{}},
		settings: s,
		lowered:  map[*physical.Node]*execnode.Node{},
	}
	for _, root := range roots {
		if _, err := l.node(root.(*physical.Node)); err != nil {
			return nil, err
		}
	}
	return l.Result, nil
}

type lowerer struct {
	*Result
	settings settings.Settings
	lowered  map[*physical.Node]*execnode.Node
}

func (l *lowerer) node(origin *physical.Node) (*execnode.Node, error) {
	if done := l.lowered[origin]; done != nil {
		return done, nil
	}
	site := origin.Site(l.settings)
	site.Batch = l.Plan.Batch
	n := origin.WithOperator(site.Operator)
	node := &execnode.Node{
		Operator:        withEscapesNamed(n.Operator),
		InputProperties: inputProperties(site),
		Config:          site.Recorded(),
		Output:          withoutTimePrecision(n.Columns),
		Description:     n.Describe(rex.Infix).For(l.Plan.Flink).String(),
		Span:            n.Origin,
	}
	var err error
	if node.State, err = expiring(n, site); err != nil {
		return nil, err
	}
	for i := range n.From {
		input, err := l.node(n.Input(i))
		if err != nil {
			return nil, err
		}
		node.Inputs = append(node.Inputs, input)
	}
	l.Plan.Nodes = append(l.Plan.Nodes, node)
	node.ID = len(l.Plan.Nodes)
	l.complete(node)
	l.lowered[origin], l.Origins[node] = node, origin
	return node, nil
}

// complete fills in what Flink wants of some nodes, and the planner has no use for.
func (l *lowerer) complete(node *execnode.Node) {
	switch op := node.Operator.(type) {
	case *execnode.Sink:
		node.Output = node.Inputs[0].Output
	case *execnode.TemporalJoin:
		node.Operator = withNullKeysUnmatched(*op, node.Inputs[0].Output, node.Inputs[1].Output)
	case *execnode.ProcessTableFunction:
		node.Operator = withDefaultsAsNull(*op)
	case *execnode.Exchange:
		if l.Plan.Batch {
			node.Operator = &execnode.Exchange{Mode: "UNDEFINED"}
		}
	case *execnode.Scan:
		if l.Plan.Batch {
			node.Operator = &execnode.Scan{Source: op.Source, ListenerID: "scan-" + strconv.Itoa(node.ID)}
		}
	}
}

// withoutTimePrecision returns columns in which every TIME is TIME(0). Flink's generated code knows no
// other, though the values keep their fractions.
func withoutTimePrecision(columns types.Schema) types.Schema {
	columns = slices.Clone(columns)
	for i := range columns {
		t := &columns[i].Type
		if t.Fields = withoutTimePrecision(t.Fields); t.Kind == types.KindTime {
			t.Precision = 0
		}
	}
	return columns
}
