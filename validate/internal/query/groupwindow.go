package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// groupWindow is TUMBLE, HOP or SESSION in GROUP BY.
type groupWindow struct {
	relplan.Window
	// args are the time and the lengths, which TUMBLE_START and its kin have to repeat.
	args []rex.Expr
	// timeInput is the time's position among the grouping's inputs.
	timeInput      int
	usesProperties bool
}

// groupWindowFunction takes apart a name such as HOP or HOP_END.
func groupWindowFunction(name string) (kind relplan.WindowKind, property string, ok bool) {
	prefix, property, _ := strings.Cut(name, "_")
	kind, ok = windowKindNamed(prefix)
	return kind, property, ok && kind != relplan.Cumulate &&
		slices.Contains([]string{"", "START", "END", "ROWTIME", "PROCTIME"}, property)
}

// groupByWindow registers an item of GROUP BY, if it is a window.
func (b *builder) groupByWindow(call *ast.Call, g *grouping) bool {
	kind, property, ok := groupWindowFunction(b.callee(call.Name).name)
	if !ok || property != "" {
		return false
	}
	args := b.typedExprs(call.Args, g.input)
	window, ok := b.groupWindowOf(kind, call, args)
	if ok && g.window != nil && !slices.EqualFunc(args, g.window.args, rex.Equal) {
		b.errorf(call, codeBadWindow, "GROUP BY can have only one window")
	}
	if !ok {
		g.lenient++
	} else if g.window == nil {
		g.window = &groupWindow{Window: window, args: args, timeInput: g.addInput(args[0])}
	}
	return true
}

func (b *builder) groupWindowOf(kind relplan.WindowKind, call *ast.Call, args []rex.Expr) (relplan.Window, bool) {
	lengths := windowLengthNames(kind)
	switch {
	case slices.ContainsFunc(args, isUnknown):
	case len(args) != 1+len(lengths):
		b.errorf(call, codeBadArguments, "%s in GROUP BY takes a time and its %s", kind,
			strings.ToLower(strings.Join(lengths, " and ")))
	case !args[0].Type().IsTimestamp():
		b.errorf(call, codeBadArguments, "%s needs a timestamp first, but is given %s", kind, typeName(args[0].Type()))
	default:
		return b.windowOf(kind, rex.Each(args[1:], func(length rex.Expr) rex.Expr {
			if folded, ok := b.fold(length); ok {
				return folded
			}
			return length
		}), call)
	}
	return relplan.Window{}, false
}

// windowProperty stands for TUMBLE_START or one of its kin until the aggregate is built.
type windowProperty struct {
	property relplan.WindowProperty
	result   *types.Type
}

func (p windowProperty) Type() types.Type { return *p.result }

// Equal lets ORDER BY find the property among the select items.
func (p windowProperty) Equal(other rex.Expr) bool {
	o, ok := other.(windowProperty)
	return ok && o.property == p.property
}

func (b *builder) groupWindowProperty(call *ast.Call, s *scope) rex.Expr {
	name := strings.ToUpper(call.Name.String())
	kind, property, _ := groupWindowFunction(name)
	if property == "" {
		return b.report(source.Errorf(call.Span(), codeMisplaced, "%s is allowed only in GROUP BY or in FROM", kind).
			WithHelp("for the bounds of the window, write %s_START and %[1]s_END", kind))
	}
	if s.observe != nil || s.groups != nil && s.groups.lenient > 0 && s.groups.window == nil {
		return unknown()
	}
	if s.groups == nil || s.groups.window == nil {
		return b.errorf(call, codeBadWindow, "%s needs %s in the GROUP BY of its own SELECT", name, kind)
	}
	window, args := s.groups.window, b.exprs(call.Args, s.groups.input)
	if slices.ContainsFunc(args, isUnknown) {
		return unknown()
	}
	if window.Kind != kind || !slices.EqualFunc(args, window.args, rex.Equal) {
		return b.errorf(call, codeBadWindow, "%s has to have the same arguments as a %s in GROUP BY", name, kind)
	}
	window.usesProperties = true
	result, time := types.Timestamp(3).AsNotNull(), args[0].Type()
	switch {
	case property == "START":
		return windowProperty{relplan.WindowStart, &result}
	case property == "END":
		return windowProperty{relplan.WindowEnd, &result}
	case property == "ROWTIME" && time.TimeAttribute == types.Proctime:
		return b.errorf(call, codeBadWindow, "the window is in processing time, so it has %s_PROCTIME and no %s", kind, name)
	case property == "ROWTIME":
		return windowProperty{relplan.WindowRowtime, &time}
	case b.Settings.IsBatch():
		return b.errorf(call, codeBadWindow, "batch mode has no %s", name)
	}
	if time.TimeAttribute != types.Proctime {
		time = proctimeType()
	}
	return windowProperty{relplan.WindowProctime, &time}
}

func proctimeType() types.Type {
	return types.TimestampLTZ(3).AsNotNull().WithTimeAttribute(types.Proctime)
}

// windowAggregate builds the aggregate. Its second result rewrites expressions to read from it.
func (b *builder) windowAggregate(g *grouping, input relplan.Node) (relplan.Node, func(rex.Expr) rex.Expr) {
	used, moved := g.usedInputs()
	exprs := make([]rex.Expr, len(used))
	for i, position := range used {
		exprs[i] = g.inputs.Exprs[position]
	}
	names := make([]string, len(exprs))
	if !slices.Contains(relplan.CallInputs(g.calls), g.window.timeInput) {
		names[moved[g.window.timeInput]] = clockName(input, g.window.args[0])
	}
	input = windowInput(input, b.simplified(exprs), names, g.span)
	calls := relplan.RemapCalls(g.calls, moved)
	for i, call := range calls {
		calls[i].Result = resultOver(call.Function, call.Result, len(g.keyColumns) == 0)
	}
	node := &relplan.GroupWindowAggregate{
		Input: input, Keys: moved.Columns(g.keyInputs), Calls: calls, Window: g.window.Window, TimeColumn: moved[g.window.timeInput],
	}
	node.Base = relplan.Base{Columns: relplan.AggregatedSchema(input.Schema(), node.Keys, calls), Origin: g.span}
	properties := map[relplan.WindowProperty]int{}
	if g.window.usesProperties {
		for _, property := range b.windowProperties(g.window.args[0].Type()) {
			properties[property.Property] = len(node.Columns)
			node.Properties = append(node.Properties, property.NamedWindowProperty)
			node.Columns = append(node.Columns, types.Field{Name: property.Name, Type: property.result})
		}
	}
	return node, func(e rex.Expr) rex.Expr {
		switch e := e.(type) {
		case *rex.InputRef:
			return rex.Cast(rex.Ref(node.Columns, e.Index), e.Result)
		case windowProperty:
			return rex.Cast(rex.Ref(node.Columns, properties[e.property]), e.Type())
		case groupID:
			return rex.Int(0, types.BigInt)
		}
		return e
	}
}

// clockName is Flink's name for a window's time that is a call of PROCTIME(): that of one more column of what the
// projections read. It is "" for any other time.
func clockName(input relplan.Node, time rex.Expr) string {
	for project, ok := input.(*relplan.Project); ok; project, ok = input.(*relplan.Project) {
		if ref, ok := time.(*rex.InputRef); ok {
			time = project.Exprs[ref.Index]
		}
		input = project.Input
	}
	if _, ok := rex.AsCall(time, function.Proctime); !ok {
		return ""
	}
	return "$f" + strconv.Itoa(len(input.Schema()))
}

// windowInput projects the inputs of a group window. Flink merges that with a projection below it,
// and keeps no alias of either.
func windowInput(input relplan.Node, exprs []rex.Expr, names []string, span source.Span) relplan.Node {
	below, ok := input.(*relplan.Project)
	if !ok || slices.ContainsFunc(slices.Concat(exprs, below.Exprs), func(e rex.Expr) bool {
		return relplan.HasSubquery(e) || relplan.HasOver(e) || rex.IsVolatile(e)
	}) {
		return projectIfNeeded(input, exprs, names, span)
	}
	exprs = rex.Each(exprs, func(e rex.Expr) rex.Expr { return rex.Inline(e, below.Exprs) })
	for i, e := range exprs {
		if ref, ok := e.(*rex.InputRef); ok && strings.HasPrefix(below.Input.Schema()[ref.Index].Name, "w$") {
			names[i] = "$f" + strconv.Itoa(i)
		}
	}
	return projectIfNeeded(below.Input, exprs, names, span)
}

type typedProperty struct {
	relplan.NamedWindowProperty
	result types.Type
}

// windowProperties lists all that a window over a time has. A plan has either all or none.
func (b *builder) windowProperties(time types.Type) []typedProperty {
	property := func(name string, p relplan.WindowProperty, result types.Type) typedProperty {
		return typedProperty{relplan.NamedWindowProperty{Name: name, Property: p, TimeType: time}, result}
	}
	bound := types.Timestamp(3).AsNotNull()
	properties := []typedProperty{property("w$start", relplan.WindowStart, bound), property("w$end", relplan.WindowEnd, bound)}
	if time.TimeAttribute != types.Proctime {
		properties = append(properties, property("w$rowtime", relplan.WindowRowtime, time))
	}
	if !b.Settings.IsBatch() {
		properties = append(properties, property("w$proctime", relplan.WindowProctime, proctimeType().AsNullable()))
	}
	return properties
}
