package physical

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// Describe returns the node in Flink's words. The style is rex.Prefix for the physical plan, and
// rex.Infix for the execution plan.
func (n *Node) Describe(style rex.Style) Description {
	d := describer{Node: n, exprs: rex.Formatter{Style: style}}
	if len(n.From) > 0 {
		d.in = n.From[0].Schema()
		d.exprs.Names = d.in.Names()
	}
	for _, family := range []func() Description{d.stateless, d.call, d.aggregate, d.window, d.join, d.ordered, d.batch} {
		if description := family(); description.Name != "" {
			return description
		}
	}
	return named(execnode.ClassOf(n.Operator).Name)
}

// describer has a method for each family of operators, which returns nothing for the others.
type describer struct {
	*Node
	// in is the columns of the first input, which exprs names.
	in    types.Schema
	exprs rex.Formatter
}

func (d describer) executable() bool { return d.exprs.Style == rex.Infix }

func (d describer) allColumns() string { return list(d.Columns.Names()) }

func (d describer) stateless() Description {
	switch op := d.Operator.(type) {
	case *execnode.Scan:
		return named("TableSourceScan").With("table", SourceText(op.Source.Table, op.Source.Abilities)).
			With("fields", d.allColumns()).WithOptionsHint(op.Source.Table, d.HintedOptions)
	case *execnode.Values:
		return named("Values").WithIf(!d.executable(), "type", rex.RecordTypeName(d.Columns)).With("tuples", TuplesText(op.Rows))
	case *execnode.Sink:
		return SinkDescription("Sink", op.Target.Table, op.Target.Abilities, d.in).
			WithIf(op.Materialize, "upsertMaterialize", true).WithIf(op.OnConflict.Action != "", "conflictStrategy", op.OnConflict.Action).
			WithOptionsHint(op.Target.Table, d.HintedOptions)
	case *execnode.Calc:
		return named("Calc").With("select", projectionList(op.Projection, d.exprs, d.Columns)).
			WithIf(op.Condition != nil, "where", formatOptional(op.Condition, d.exprs))
	case *execnode.Expand:
		return named("Expand").With("projects", ExpandText(op.Projections, d.in, d.Columns))
	case *execnode.Exchange:
		return named("Exchange").With("distribution", distributionText(d.Distribution, d.in))
	case *execnode.Union:
		return named("Union").With("all", true).With("union", d.allColumns())
	case *execnode.WatermarkAssigner:
		return named("WatermarkAssigner").With("rowtime", d.in[op.Rowtime].Name).With("watermark", d.exprs.Format(op.Watermark))
	case *execnode.MiniBatchAssigner:
		return named("MiniBatchAssigner").With("interval", fmt.Sprintf("%dms", op.Interval.Millis)).With("mode", op.Interval.Mode)
	case *execnode.DropUpdateBefore:
		return named("DropUpdateBefore")
	case *execnode.ChangelogNormalize:
		return named("ChangelogNormalize").With("key", columnList(d.in, op.Keys)).
			WithIf(op.Filter != nil, "condition", formatOptional(op.Filter, d.exprs))
	}
	return Description{}
}

func distributionText(distribution execnode.Distribution, in types.Schema) string {
	switch distribution.Kind {
	case execnode.Hash:
		return "hash[" + columnList(in, distribution.Keys) + "]"
	case execnode.Singleton:
		return "single"
	case execnode.KeepInput:
		return "forward"
	}
	return strings.ToLower(string(distribution.Kind))
}

// SinkDescription returns what logical and physical sinks show alike.
func SinkDescription(name string, table *relplan.Table, abilities relplan.SinkAbilities, input types.Schema) Description {
	d := named(name)
	if table != nil {
		d = d.With("table", table.ID)
	}
	paths := each(abilities.TargetColumns, func(path []int) string { return "[" + strings.Join(each(path, strconv.Itoa), ",") + "]" })
	return d.WithIf(len(paths) > 0, "targetColumns", strings.Join(paths, ",")).With("fields", list(input.Names()))
}

// TuplesText writes the rows of VALUES.
func TuplesText(rows [][]*rex.Literal) string {
	return "[" + list(each(rows, func(row []*rex.Literal) string { return "{ " + list(each(row, rex.UntypedValue)) + " }" })) + "]"
}

// ExpandText writes the projections of an Expand.
func ExpandText(projections [][]rex.Expr, input, output types.Schema) string {
	return list(each(projections, func(projection []rex.Expr) string {
		parts := make([]string, len(projection))
		for i, e := range projection {
			text := rex.Format(e, input.Names(), rex.Prefix)
			if literal, ok := e.(*rex.Literal); ok {
				text = rex.UntypedValue(literal)
			}
			parts[i] = aliased(text, output[i].Name)
		}
		return "{" + list(parts) + "}"
	}))
}

// SourceText writes a table's name and the work that was pushed into it.
func SourceText(table *relplan.Table, abilities []relplan.SourceAbility) string {
	parts := []string{table.ID.Catalog, table.ID.Database, table.ID.Name}
	add := func(key, value string) { parts = append(parts, key+"=["+value+"]") }
	row := table.Schema(relplan.Column.IsPhysical)
	for _, ability := range abilities {
		exprs := rex.Formatter{Style: rex.Prefix, Names: row.Names()}
		switch a := ability.(type) {
		case *relplan.ProjectPushDown:
			row = a.Produced
			add("project", list(row[:len(a.Paths)].Names()))
		case *relplan.ReadingMetadata:
			row = a.Produced
			add("metadata", list(a.Keys))
		case *relplan.FilterPushDown:
			add("filter", predicatesText(a.Predicates, exprs))
		case *relplan.PartitionPushDown:
			add("partitions", list(each(a.Partitions, func(values map[string]string) string {
				return "{" + list(each(table.PartitionKeys, func(key string) string { return key + "=" + values[key] })) + "}"
			})))
		case *relplan.LimitPushDown:
			add("limit", strconv.FormatInt(a.Limit, 10))
		case *relplan.SourceWatermark:
			add("watermark", "SOURCE_WATERMARK()")
		case *relplan.WatermarkPushDown:
			add("watermark", exprs.Format(a.Watermark))
			if a.IdleTimeoutMillis > 0 {
				add("idletimeout", strconv.FormatInt(a.IdleTimeoutMillis, 10))
			}
			strategy := "on-periodic"
			if a.OnEvent {
				strategy = "on-event"
			}
			add("watermarkEmitStrategy", strategy)
		}
	}
	return "[" + list(parts) + "]"
}

func predicatesText(predicates []rex.Expr, exprs rex.Formatter) string {
	if len(predicates) == 0 {
		return ""
	}
	texts := each(predicates, exprs.Format)
	return strings.Repeat("and(", len(texts)-1) + texts[0] +
		strings.Join(each(texts[1:], func(text string) string { return ", " + text + ")" }), "")
}

// StateTTL returns the value of the STATE_TTL hint on one of the node's inputs.
func (n *Node) StateTTL(input int) (hint relplan.Hint, ok bool) {
	i := slices.IndexFunc(n.Hints, func(h relplan.Hint) bool { return h.Name == relplan.StateTTLHint && h.Input == input })
	if i < 0 {
		return hint, false
	}
	return n.Hints[i], true
}
