package execnode

import (
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/relplan"
)

var batchPlans = settings.Feature{
	Name: "compiled plans of batch jobs", Since: settings.Flink22, Instead: "give the script itself to Flink's SQL client",
}

// TypeName returns the name of one of the plan's nodes, with the node's version, or "" if it has none.
func (p *Plan) TypeName(n *Node) string {
	k := kindFor(n.Operator, p.Batch)
	if k.revised != 0 && p.Flink.OrDefault() >= k.revised && !n.Unrevised {
		return k.secondName()
	}
	return k.name
}

// KeepType gives one of the plan's nodes the version that a name has, if that is an earlier one of its own.
func (p *Plan) KeepType(n *Node, typeName string) {
	if p.TypeName(n) != typeName && kindFor(n.Operator, p.Batch).name == typeName {
		n.Unrevised = true
	}
}

func (k kind) secondName() string { return strings.TrimSuffix(k.name, "_1") + "_2" }

func (k kind) isNamed(name string) bool {
	return name == k.name || k.revised != 0 && name == k.secondName()
}

// CheckLoads refuses a plan that its own version of Flink cannot load from a file.
func (p *Plan) CheckLoads() error {
	if flink, _ := p.Flink.Target(); p.Batch && !batchPlans.In(flink) {
		return batchPlans.Refusal(flink, p.Sinks()[0].Span)
	}
	return p.CheckNodes()
}

// CheckNodes refuses a plan that has a kind of node which its own version of Flink lacks.
func (p *Plan) CheckNodes() error {
	flink, _ := p.Flink.Target()
	isLacking := func(n *Node) bool { return kindFor(n.Operator, p.Batch).added > flink }
	if i := slices.IndexFunc(p.Nodes, isLacking); i >= 0 {
		k := kindFor(p.Nodes[i].Operator, p.Batch)
		return settings.Feature{Name: "the operator " + ClassOf(p.Nodes[i].Operator).Name, Since: k.added}.Refusal(flink, p.Nodes[i].Span)
	}
	return nil
}

// KeepsRunningMean reports an aggregate that has Flink 2.3's accumulator for a variance. Flink 2.3.0 cannot load it from a file.
func KeepsRunningMean(operator Operator) bool {
	aggregate, ok := operator.(interface{ calls() []relplan.AggCall })
	return ok && slices.ContainsFunc(aggregate.calls(), func(call relplan.AggCall) bool { return call.Function == function.WelfordM2 })
}

func (a *Aggregation) calls() []relplan.AggCall      { return a.Calls }
func (a *BatchAggregation) calls() []relplan.AggCall { return a.Calls }
