package stream

import (
	"cmp"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/internal/implement"
	"github.com/fsqlc/fsqlc/rules/rule"
)

var deltaJoin = rule.Rule{
	Name:  "stream-delta-join",
	Doc:   "Runs an inner join of two indexed tables by lookups in both, so that it keeps no rows, where its sink takes repeated upserts.",
	Flink: settings.Since22,
	Pass: func(ctx *rule.Context, roots []relplan.Node) ([]relplan.Node, error) {
		strategy := settings.DeltaJoin.Get(ctx.Settings)
		if strategy == "NONE" {
			return roots, nil
		}
		d := deltaPlanner{settings: ctx.Settings, props: props.New()}
		for i, root := range roots {
			if n, sink, _ := physical.As[*execnode.Sink](root); takesRepeats(n, sink) {
				roots[i] = n.Over(d.below(n.Input(0)))
			}
		}
		if strategy != "FORCE" || d.found {
			return roots, nil
		}
		for node := range relplan.All(roots...) {
			if physical.Is[*execnode.Join](node) {
				return nil, source.Errorf(node.Span(), "no-delta-join", "'%s' is FORCE, and this join cannot be a delta join", settings.DeltaJoin.Name).
					WithHelp("that is an inner join on an index of each table, whose connector has asynchronous lookups, into an upsert sink")
			}
		}
		return roots, nil
	},
}

func takesRepeats(n *physical.Node, sink *execnode.Sink) bool {
	return sink.PrimaryKey() != nil && !sink.Materialize && n.Sink.Changelog.Has(types.UpdateAfter) && !n.Sink.Changelog.Has(types.UpdateBefore)
}

type deltaPlanner struct {
	settings settings.Settings
	props    *props.Query
	found    bool
}

// below returns a node whose rows may repeat, with a delta join in the place of a join that can be one.
func (d *deltaPlanner) below(n *physical.Node) *physical.Node {
	switch op := n.Operator.(type) {
	case *execnode.Exchange:
		return n.Over(d.below(n.Input(0)))
	case *execnode.Calc:
		if repeatable(op) {
			return n.Over(d.below(n.Input(0)))
		}
	case *execnode.Join:
		return cmp.Or(d.convert(n, op), n)
	}
	return n
}

func repeatable(calc *execnode.Calc) bool {
	return !rex.IsVolatile(calc.Condition) && !slices.ContainsFunc(calc.Projection, rex.IsVolatile)
}

// stable reports whether a condition gives one answer for all versions of a row.
func (d *deltaPlanner) stable(condition rex.Expr, rows *physical.Node) bool {
	return condition == nil || !rex.IsVolatile(condition) && (!rows.Retracts() || len(d.props.UpsertKeys(rows).Containing(rex.Inputs(condition))) > 0)
}

func (d *deltaPlanner) convert(n *physical.Node, join *execnode.Join) *physical.Node {
	spec := join.Spec
	if spec.Type != relplan.InnerJoin || len(spec.LeftKeys) == 0 || slices.Contains(spec.FilterNulls, false) || !d.stable(spec.Condition, n) {
		return nil
	}
	left, leftOK := d.lookupIn(n.Input(0), spec.LeftKeys, spec.RightKeys)
	right, rightOK := d.lookupIn(n.Input(1), spec.RightKeys, spec.LeftKeys)
	if !leftOK || !rightOK {
		return nil
	}
	if !typedAsInTable(spec.Condition, left, 0) || !typedAsInTable(spec.Condition, right, len(n.Input(0).Columns)) {
		regular := n.WithOperator(join)
		regular.FailsAsDelta = true
		return regular
	}
	left.Condition, right.Condition, d.found = spec.Condition, spec.Condition, true
	async := implement.AsyncOptions(settings.AsyncLookups, d.settings, nil)
	async.KeyOrdered, async.Order = true, "ORDERED"
	return n.WithOperator(&execnode.DeltaJoin{
		Type: spec.Type, LeftKeys: spec.LeftKeys, RightKeys: spec.RightKeys, Left: left, Right: right, Async: async,
		LeftUpsertKey: props.KeysOf(join.LeftUpsertKeys...).Smallest(), RightUpsertKey: props.KeysOf(join.RightUpsertKeys...).Smallest(),
	})
}

// typedAsInTable reports whether a condition reads only such columns of a side as have the type of the table's column at their
// position. Flink generates its code for the table's row, and gives that code the projected row.
func typedAsInTable(condition rex.Expr, side execnode.DeltaLookup, offset int) bool {
	read, table := rex.Inputs(condition), side.Table.Output
	for i, column := range side.Projection {
		if !slices.Contains(read, offset+i) {
			continue
		}
		if i >= len(table) || !table[i].Type.SameValues(column.Type()) || table[i].Type.NotNull && column.Type().Nullable() {
			return false
		}
	}
	return true
}

// lookupIn returns how the other input of a join, which has the asking keys, finds the rows of this one in its table.
func (d *deltaPlanner) lookupIn(n *physical.Node, keys, asking []int) (lookup execnode.DeltaLookup, ok bool) {
	if n.Changelog.Has(types.UpdateBefore) || n.Changelog.Has(types.Delete) {
		return lookup, false
	}
	for ; len(n.From) > 0; n = n.Input(0) {
		if calc, isCalc := n.Operator.(*execnode.Calc); isCalc && lookup.Projection == nil && repeatable(calc) {
			lookup.Projection, lookup.Filter = calc.Projection, calc.Condition
		} else if !physical.Is[*execnode.Exchange](n) && !physical.Is[*execnode.DropUpdateBefore](n) {
			return lookup, false
		}
	}
	scan, ok := n.Operator.(*execnode.Scan)
	if !ok || !n.Source.AsyncLookup || !d.findsWhatItScans(n, scan) {
		return lookup, false
	}
	lookup.Table, lookup.Keys = execnode.LookupTable{Source: scan.Source, Output: n.Columns}, map[int]execnode.LookupKey{}
	var names []string
	for i, key := range keys {
		if lookup.Projection != nil {
			column, isColumn := implement.TableColumn(lookup.Projection[key])
			if !isColumn {
				return lookup, false
			}
			key = column.Index
		}
		if _, taken := lookup.Keys[key]; taken {
			return lookup, false
		}
		lookup.Keys[key], names = execnode.LookupKey{Column: asking[i]}, append(names, n.Columns[key].Name)
	}
	return lookup, slices.ContainsFunc(scan.Source.Table.Indexes, func(index catalog.Index) bool {
		return !slices.ContainsFunc(index.Columns, func(name string) bool { return !slices.Contains(names, name) })
	})
}

// findsWhatItScans reports whether all that was pushed into a scan holds for a lookup too.
func (d *deltaPlanner) findsWhatItScans(n *physical.Node, scan *execnode.Scan) bool {
	return !slices.ContainsFunc(scan.Source.Abilities, func(ability relplan.SourceAbility) bool {
		switch a := ability.(type) {
		case *relplan.ProjectPushDown, *relplan.PartitionPushDown:
			return false
		case *relplan.ReadingMetadata:
			return len(a.Keys) > 0
		case *relplan.FilterPushDown:
			// The predicates read the table's own columns, of which a later projection may have dropped some.
			key := scan.Source.Table.KeyIn(scan.Source.Table.Schema(relplan.Column.IsPhysical))
			return slices.ContainsFunc(a.Predicates, rex.IsVolatile) || n.Retracts() && !props.Subset(rex.Inputs(a.Predicates...), key)
		}
		return true
	})
}
