package query

import (
	"regexp"
	"slices"
	"sync"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

var orderedTables = settings.Feature{Name: "ORDER BY in the table of a process table function", Since: settings.Flink23}

// processCall builds a call of a process table function.
func (b *builder) processCall(f *function.Definition, call *ast.Call, ctx fromContext) *rows {
	parameters := f.Process.AllParameters()
	args, ok := b.placeArguments(call, parameters)
	if !ok {
		return openRows()
	}
	node := &relplan.ProcessCall{Call: &rex.Call{Function: f, Span: call.Span()}}
	var passed types.Schema
	for i, parameter := range parameters {
		var arg rex.Expr
		if parameter.Table == 0 {
			arg = b.processValue(parameter, args[i], constantScope(call, ctx))
		} else if arg = b.processTable(node, parameter, args[i], ctx); !isUnknown(arg) {
			passed = append(passed, node.Passed(arg.(*rex.TableArgument))...)
		}
		node.Call.Args = append(node.Call.Args, arg)
	}
	if slices.ContainsFunc(node.Call.Args, isUnknown) {
		return openRows()
	}
	b.checkCopartitioned(node, call)
	b.checkUID(node, call)
	own := f.Process.Output
	if rex.ConvertsChanges(node.Call) {
		codes, err := rex.ChangeCodes(node.Call)
		if own = codes.Output; err != nil {
			b.reportAll(source.DiagnosticsOf(err))
			return openRows()
		}
	}
	node.Base = relplan.Base{Columns: slices.Concat(passed, own, b.processTime(node, call)).Uniquified(), Origin: call.Span()}
	node.Call.Result = node.Columns.Row().AsNotNull()
	return rowsOf(node)
}

// processValue builds an argument that is no table. It is nil where the call leaves it out.
func (b *builder) processValue(parameter function.Parameter, arg ast.Expr, s *scope) rex.Expr {
	if arg == nil {
		return rex.NewCall(function.Default, parameter.Type.AsNullable())
	}
	if parameter.Type.Kind == types.KindDescriptor {
		names, ok := b.describedNames(arg)
		if !ok {
			return unknown()
		}
		return rex.Described(ast.Names(names))
	}
	value := b.expr(arg, s)
	switch {
	case isUnknown(value):
		return value
	case rex.Contains(value, isVariable) || relplan.HasSubquery(value):
		return b.errorf(arg, codeBadArguments, "an argument of a process table function reads no row")
	case !assignable(value.Type(), parameter.Type):
		return b.errorf(arg, codeTypeMismatch, "this is %s, and `%s` is %s", typeName(value.Type()), parameter.Name, parameter.Type)
	case isNullLiteral(value):
		return rex.Null(parameter.Type)
	}
	return value
}

// processTable adds an input to a call, and returns the argument that stands for it.
func (b *builder) processTable(node *relplan.ProcessCall, parameter function.Parameter, arg ast.Expr, ctx fromContext) rex.Expr {
	r, clauses := b.tableArgument(arg, "`"+parameter.Name+"`", ctx)
	if r.open {
		return unknown()
	}
	input := r.asInput(arg.Span())
	switch traits := parameter.Table; {
	case clauses.OrderBy != nil && !orderedTables.In(b.Functions.Flink()):
		return b.report(orderedTables.Refusal(b.Functions.Flink(), arg.Span()))
	case traits.Has(function.RowSemantics) && clauses.OrderBy != nil:
		return b.errorf(arg, codeBadArguments, "`%s` has row semantics, so it takes no ORDER BY", parameter.Name)
	case traits.Has(function.RowSemantics) && clauses.PartitionBy != nil:
		return b.errorf(arg, codeBadArguments, "`%s` has row semantics, so it takes no PARTITION BY", parameter.Name)
	case traits.Has(function.SetSemantics) && !traits.Has(function.OptionalPartitionBy) && clauses.PartitionBy == nil:
		return b.errorf(arg, codeBadArguments, "`%s` has set semantics, so it needs PARTITION BY", parameter.Name)
	case !types.CanAssign(input.Schema().Row(), parameter.Type):
		return b.errorf(arg, codeTypeMismatch, "this table is %s, and `%s` is %s", input.Schema().Row(), parameter.Name, parameter.Type)
	case !parameter.Type.IsUnknown():
		input = castToColumns(input, parameter.Type.Fields)
	}
	table := &rex.TableArgument{Input: len(node.Operands), Result: input.Schema().Row().AsNotNull()}
	columns := (&scope{}).over(newRelation(r, nil, arg.Span()))
	for _, key := range clauses.PartitionBy {
		if column, ok := b.plainColumn(key, columns.in("PARTITION BY"), "partitioned"); ok {
			table.PartitionKeys = append(table.PartitionKeys, column)
		}
	}
	for _, item := range clauses.OrderBy {
		if column, ok := b.plainColumn(item.Expr, columns.in("ORDER BY"), "ordered"); ok {
			b.addOrderKey(table, item, column)
		}
	}
	node.Operands = append(node.Operands, input)
	return table
}

func (b *builder) plainColumn(key ast.Expr, s *scope, use string) (int, bool) {
	column := b.expr(key, s)
	if ref, ok := column.(*rex.InputRef); ok {
		return ref.Index, true
	}
	if !isUnknown(column) {
		b.errorf(key, codeBadArguments, "a table is %s by plain columns", use)
	}
	return 0, false
}

// addOrderKey takes NULL for the greatest value, as Flink does here and nowhere else.
func (b *builder) addOrderKey(table *rex.TableArgument, item ast.OrderItem, column int) {
	direction, nulls := "ASC", "_NULLS_LAST"
	if item.Descending {
		direction = "DESC"
	}
	if item.Nulls == ast.NullsFirst || item.Nulls == ast.DefaultNullOrder && item.Descending {
		nulls = "_NULLS_FIRST"
	}
	switch field := table.Result.Fields[column]; {
	case slices.Contains(table.OrderKeys, column):
		b.errorf(item.Expr, codeBadOrder, "the table is already ordered by `%s`", field.Name)
	case table.OrderKeys == nil && (!isEventTime(field.Type) || direction+nulls != "ASC_NULLS_LAST"):
		b.errorf(item.Expr, codeBadOrder, "a table is ordered first by a time attribute, ascending")
	default:
		b.checkOrderable(field.Type, item.Expr)
	}
	table.OrderKeys, table.Directions = append(table.OrderKeys, column), append(table.Directions, direction+nulls)
}

func (b *builder) checkCopartitioned(node *relplan.ProcessCall, call *ast.Call) {
	tables := rex.TableArguments(node.Call)
	keyTypes := func(table *rex.TableArgument) []types.Type {
		return types.Schema(table.Result.Fields).Select(table.PartitionKeys).Types()
	}
	for _, table := range tables {
		if !slices.EqualFunc(keyTypes(table), keyTypes(tables[0]), types.Type.SameValues) {
			b.errorf(call, codeBadArguments, "the tables of `%s` must be partitioned by columns of the same types", call.Name)
			return
		}
	}
}

var uidPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-zA-Z_][a-zA-Z_0-9-]*$`) })

func (b *builder) checkUID(node *relplan.ProcessCall, call *ast.Call) {
	written := node.Call.Args[len(node.Call.Args)-1]
	_, isDefault := rex.AsCall(written, function.Default)
	_, isLiteral := written.(*rex.Literal)
	if uid := node.UID(); !isDefault && !isLiteral || uid != nil && !uidPattern().MatchString(*uid) {
		b.errorf(call, codeBadArguments, "this call needs a `uid` that is a string literal of letters, digits, _ and -, and starts with a letter or _")
	}
}

// processTime checks the argument on_time, and returns the column `rowtime` that it adds.
func (b *builder) processTime(node *relplan.ProcessCall, call *ast.Call) types.Schema {
	names := node.OnTime()
	unused, tables := slices.Clone(names), node.Call.Function.Process.Tables()
	var time types.Type
	for i, input := range node.Operands {
		named := slices.DeleteFunc(slices.Clone(input.Schema()), func(f types.Field) bool { return !slices.Contains(names, f.Name) })
		switch {
		case len(names) == 0 && !tables[i].Table.Has(function.RequiresOnTime):
			continue
		case len(named) != 1:
			b.report(source.Errorf(call.Span(), codeBadArguments, "`on_time` must name one column of the table `%s`", tables[i].Name).
				WithHelp("write on_time => DESCRIPTOR(time_column)"))
			return nil
		case !isEventTime(named[0].Type) || i > 0 && named[0].Type.Kind != time.Kind:
			b.errorf(call, codeTypeMismatch, "`%s` is %s, and `on_time` takes an event time of one type for all tables", named[0].Name, typeName(named[0].Type))
			return nil
		}
		if order := rex.TableArguments(node.Call)[i].OrderKeys; order != nil && input.Schema()[order[0]].Name != named[0].Name {
			b.errorf(call, codeBadOrder, "the table `%s` must be ordered first by `%s`, which `on_time` names", tables[i].Name, named[0].Name)
		}
		time, unused = named[0].Type, slices.DeleteFunc(unused, func(name string) bool { return name == named[0].Name })
	}
	if len(unused) > 0 {
		b.errorf(call, codeUnknownColumn, "`on_time` names `%s`, which no table of the call has", unused[0])
	}
	if time.IsUnknown() {
		return nil
	}
	return types.Schema{{Name: "rowtime", Type: time.AsNotNull()}}
}
