package yamlfile

import (
	"cmp"
	"io"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// In a list of parameters, anyType takes any argument, and a last type that ends in repeated takes any number.
const anyType, repeated = "ANY", "..."

func (r *reader) overloadFields(o *catalog.Overload) []field {
	return []field{
		{"args", func(node *yaml.Node) {
			for _, item := range r.Items(node) {
				if o.Variadic {
					r.Fail(r.Span(item), "only the last argument may end in %s", repeated)
				}
				bare := *r.Resolve(item)
				bare.Value, o.Variadic = strings.CutSuffix(bare.Value, repeated)
				parameter := types.Unknown
				if !strings.EqualFold(strings.TrimSpace(bare.Value), anyType) {
					parameter = sql(r, flink.ParseColumnType)(&bare)
				}
				o.Parameters = append(o.Parameters, parameter)
			}
		}},
		into("returns", &o.Result, sql(r, flink.ParseColumnType)),
	}
}

func (r *reader) overload(node *yaml.Node) (o catalog.Overload) {
	before := len(r.Diagnostics)
	if r.fields(node, r.overloadFields(&o)...); o.Result.IsUnknown() && len(r.Diagnostics) == before {
		r.Fail(r.Span(node), "this overload has no `returns`")
	}
	return o
}

func putSignature(node *yaml.Node, signature catalog.Signature) {
	for name, kind := range functionKinds {
		putIf(kind == signature.Kind && name != "scalar" && (name == "process") == (signature.Process != nil), node, "kind", name)
	}
	putIf(signature.Async, node, "async", "true")
	putOverload(node, signature.Overload)
	if signature.Overloads != nil {
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, o := range signature.Overloads {
			list.Content = append(list.Content, putOverload(mapping(), o))
		}
		put(node, "overloads", list)
	}
	putIf(signature.Volatile, node, "deterministic", "false")
}

func putOverload(node *yaml.Node, o catalog.Overload) *yaml.Node {
	args := make([]string, len(o.Parameters))
	for i, t := range o.Parameters {
		if args[i] = anyType; !t.IsUnknown() {
			args[i] = t.String()
		}
	}
	if o.Variadic {
		args[len(args)-1] += repeated
	}
	put(node, "args", sequence(args))
	putIf(!o.Result.IsUnknown(), node, "returns", o.Result.String())
	return node
}

// Class is a function's class, and its signature.
type Class struct {
	Name string
	// Registered, if set, is a name that a program gives it in SQL. Such an entry needs no signature of its own.
	Registered string
	catalog.Signature
}

// WriteClasses writes a catalog that gives each CREATE FUNCTION of these classes its signature.
func WriteClasses(out io.Writer, classes []Class) error {
	functions, document := mapping(), mapping()
	for _, class := range classes {
		node := mapping()
		put(node, "class", scalar(class.Name))
		putSignature(node, class.Signature)
		putIf(class.Registered != "", node, "system", "true")
		put(functions, cmp.Or(class.Registered, class.Name), node)
	}
	put(document, "functions", functions)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	return encoder.Close()
}
