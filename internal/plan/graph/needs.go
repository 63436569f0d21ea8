package graph

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

var (
	everything = vec.Need{}
	nothing    = vec.Need{Unread: true}
)

// columnNeeds works out, from the sinks back, how much of each node's row is read. Flink's plans
// push only whole columns into most sources, so without this a decoder would fill every nested field.
//
// An operator with state needs all of its input where an edited job may read more of what was stored.
func columnNeeds(plan *execnode.Plan, sites map[*execnode.Node]*execnode.Site, keepsLateRows bool) map[*execnode.Node]vec.Need {
	needs := map[*execnode.Node]vec.Need{}
	for _, n := range plan.Nodes {
		needs[n] = nothing
	}
	for _, n := range slices.Backward(plan.Nodes) {
		flow, origins := sites[n].Flow(), sites[n].Columns()
		flow.Selective = flow.Selective && (!flow.DropsLate || !keepsLateRows)
		for _, input := range n.Inputs {
			reads := reading{row: input.Output, need: needs[input]}
			reads.operator(flow, origins, needs[n])
			needs[input] = reads.need
		}
		if scan, ok := n.Operator.(*execnode.Scan); ok {
			reads := reading{row: n.Output, need: needs[n]}
			reads.abilities(scan.Source.Abilities)
			needs[n] = withFields(reads.need, len(n.Output))
		}
	}
	return needs
}

// reading gathers what is read of a row.
type reading struct {
	row  types.Schema
	need vec.Need
}

func (r *reading) operator(flow execnode.Flow, origins []execnode.Origin, output vec.Need) {
	if !flow.Selective {
		r.need = everything
		return
	}
	for _, e := range flow.Reads {
		r.expr(e, everything)
	}
	for i, origin := range origins {
		for _, e := range origin.Exprs {
			r.expr(e, output.Field(i))
		}
	}
}

func (r *reading) abilities(abilities []relplan.SourceAbility) {
	for i, ability := range abilities {
		var exprs []rex.Expr
		switch ability := ability.(type) {
		case *relplan.WatermarkPushDown:
			exprs = []rex.Expr{ability.Watermark, ability.Rowtime}
		case *relplan.FilterPushDown:
			exprs = ability.Predicates
		}
		// The columns of a filter are not those of the output where a projection follows it.
		if exprs != nil && slices.ContainsFunc(abilities[i:], isProjection) {
			continue
		}
		for _, e := range exprs {
			r.expr(e, everything)
		}
	}
}

func isProjection(ability relplan.SourceAbility) bool {
	_, ok := ability.(*relplan.ProjectPushDown)
	return ok
}

func (r *reading) field(ordinal int, need vec.Need) {
	r.need = union(r.need, onlyField(len(r.row), ordinal, need))
}

// expr notes what an expression reads where need is what is read of its result. A call is computed
// even if nothing reads it, since it may fail.
func (r *reading) expr(e rex.Expr, need vec.Need) {
	switch e := e.(type) {
	case *rex.InputRef:
		r.field(e.Index, need)
	case *rex.PatternRef:
		r.field(e.Index, need)
	case *rex.CorrelVariable:
		if len(e.Result.Fields) != len(r.row) {
			need = everything
		}
		r.need = union(r.need, need)
	case *rex.FieldAccess:
		r.expr(e.Row, onlyField(len(e.Row.Type().Fields), e.Index, need))
	case rex.Parent:
		for _, operand := range e.Operands() {
			r.expr(operand, everything)
		}
	}
}

func onlyField(count, ordinal int, need vec.Need) vec.Need {
	if need.Unread {
		return nothing
	}
	row := withFields(nothing, count)
	row.Fields[ordinal] = need
	return row
}

func withFields(need vec.Need, count int) vec.Need {
	fields := make([]vec.Need, count)
	for i := range fields {
		fields[i] = need.Field(i)
	}
	return vec.Need{Fields: fields}
}

func union(a, b vec.Need) vec.Need {
	switch {
	case a.Unread:
		return b
	case b.Unread:
		return a
	case a.Fields == nil || b.Fields == nil:
		return everything
	}
	fields := make([]vec.Need, len(a.Fields))
	for i := range fields {
		fields[i] = union(a.Fields[i], b.Fields[i])
	}
	return vec.Need{Fields: fields}
}
