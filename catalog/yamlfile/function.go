package yamlfile

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
)

var functionKinds = map[string]function.Kind{
	"scalar": function.KindScalar, "table": function.KindTable, "aggregate": function.KindAggregate, "process": function.KindTable,
}

func (r *reader) function(name ast.Ident, node *yaml.Node) *Function {
	before := len(r.Diagnostics)
	f := &Function{CreateFunction: &ast.CreateFunction{Loc: name.Loc, Name: ast.Path{name}}}
	signature := &f.Signature
	kind, process := "scalar", &function.Process{Changelog: types.InsertOnly}
	r.fields(node, append(r.overloadFields(&signature.Overload),
		into("class", &f.Class, r.text),
		field{"kind", func(node *yaml.Node) { kind = r.oneOf(node, "scalar", "table", "aggregate", "process") }},
		field{"parameters", func(node *yaml.Node) {
			for _, p := range named(r, r.parameter)(node) {
				process.Parameters = append(process.Parameters, *p)
			}
		}},
		field{"changelog", func(node *yaml.Node) { process.Changelog = changelogs[r.oneOf(node, "insert", "upsert", "retract")] }},
		into("async", &signature.Async, r.boolean),
		into("overloads", &signature.Overloads, each(r, r.overload)),
		field{"deterministic", func(node *yaml.Node) { signature.Volatile = !r.boolean(node) }},
		field{"language", func(node *yaml.Node) { f.Language = r.oneOf(node, "JAVA", "SCALA", "PYTHON") }},
		into("jars", &f.Jars, each(r, r.text)),
		into("options", &f.Options, r.options),
		into("temporary", &f.Temporary, r.boolean),
		into("system", &f.System, r.boolean),
	)...)
	f.Temporary, signature.Kind = f.Temporary || f.System, functionKinds[kind]
	switch {
	case len(r.Diagnostics) > before:
	case f.Class.Value == "":
		r.Fail(name.At, "function `%s` has no `class`", name.Name)
	case signature.Result.IsUnknown() && (signature.Parameters != nil || signature.Overloads != nil):
		r.Fail(name.At, "function `%s` has `args` but no `returns`", name.Name)
	case signature.Async && kind != "scalar" && kind != "table":
		r.Fail(name.At, "only a scalar or a table function can be `async`")
	case kind != "process" && (process.Parameters != nil || process.Changelog != types.InsertOnly):
		r.Fail(name.At, "`parameters` and `changelog` are for a function of the kind `process`")
	case kind == "process" && (signature.Parameters != nil || signature.Overloads != nil || signature.Result.IsUnknown()):
		r.Fail(name.At, "a function of the kind `process` has `returns`, and `parameters` in the place of `args`")
	case kind == "process":
		if err := process.Check(); err != nil {
			r.Fail(name.At, "function `%s`: %v", name.Name, err)
			return nil
		}
		if signature.Process, process.Output = process, signature.Result.Fields; !signature.Result.IsComposite() {
			process.Output = types.Schema{{Name: "EXPR$0", Type: signature.Result}}
		}
		return f
	default:
		return f
	}
	return nil
}

var tableTraits = map[string]function.TableTraits{
	"row_semantics": function.RowSemantics, "set_semantics": function.SetSemantics,
	"optional_partition_by": function.OptionalPartitionBy, "pass_columns_through": function.PassColumnsThrough,
	"support_updates": function.SupportsUpdates, "require_update_before": function.RequiresUpdateBefore,
	"require_on_time": function.RequiresOnTime,
}

// parameter reads one of a process table function: a type, or a mapping.
func (r *reader) parameter(name ast.Ident, node *yaml.Node) *function.Parameter {
	p := &function.Parameter{Name: name.Name}
	parameterType := sql(r, func(in *ast.Input) (types.Type, error) {
		if strings.EqualFold(in.Text, types.Descriptor.String()) {
			return types.Descriptor, nil
		}
		return flink.ParseColumnType(in)
	})
	if !r.Is(node, yaml.MappingNode) {
		p.Type = parameterType(node)
		return p
	}
	r.fields(node, into("type", &p.Type, parameterType), into("optional", &p.Optional, r.boolean), field{"table", func(node *yaml.Node) {
		for _, item := range r.Items(node) {
			p.Table |= tableTraits[r.oneOf(item, slices.Sorted(maps.Keys(tableTraits))...)]
		}
	}})
	return p
}

func (w *writer) parameters(process *function.Process) *yaml.Node {
	parameters := mapping()
	for _, p := range process.Parameters {
		node := mapping()
		node.Style = yaml.FlowStyle
		put(node, "table", sequence(slices.DeleteFunc(slices.Sorted(maps.Keys(tableTraits)), func(name string) bool { return !p.Table.Has(tableTraits[name]) })))
		putIf(!p.Type.IsUnknown(), node, "type", p.Type.String())
		putIf(p.Optional, node, "optional", "true")
		put(parameters, p.Name, node)
	}
	return parameters
}

func (w *writer) function(f *catalog.Function) *yaml.Node {
	node, signature := mapping(), f.Signature
	put(node, "class", scalar(f.Class.Value))
	putSignature(node, signature)
	if process := signature.Process; process != nil {
		put(node, "parameters", w.parameters(process))
		for name, mode := range changelogs {
			putIf(mode == process.Changelog && mode.Updates(), node, "changelog", name)
		}
	}
	var jars []string
	for _, jar := range f.Jars {
		jars = append(jars, catalog.Shown("", jar.Value))
	}
	putIf(f.Language != "", node, "language", f.Language)
	put(node, "jars", sequence(jars))
	put(node, "options", w.options(f.ID.Name, f.Options))
	putIf(f.Temporary && f.ID.Catalog != "", node, "temporary", "true")
	putIf(f.ID.Catalog == "", node, "system", "true")
	return node
}
