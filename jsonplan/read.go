package jsonplan

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
)

// CodeBadPlan marks a plan file that cannot be read.
const CodeBadPlan source.Code = "bad-plan"

// Read parses and checks a plan. Functions are looked up in the given registry. Each node's Span is
// the start of its JSON. The error is a *source.Diagnostic.
func Read(file *source.File, functions *function.Registry) (*execnode.Plan, error) {
	r := &reader{file: file, nodes: map[int]*execnode.Node{}}
	var parsed planJSON
	if err := json.Unmarshal([]byte(file.Text), &parsed); err != nil {
		return nil, r.syntaxError(err)
	}
	if err := r.readVersion(parsed.FlinkVersion); err != nil {
		return nil, err
	}
	r.options = newCodec(functions.For(r.flink), r.flink).unmarshalers()
	var listed []*execnode.Node
	for _, text := range parsed.Nodes {
		n, err := r.node(text)
		if err != nil {
			return nil, err
		}
		listed = append(listed, n)
	}
	if err := r.connect(parsed.Edges); err != nil {
		return nil, err
	}
	return r.assemble(listed)
}

type reader struct {
	file    *source.File
	options json.Options
	nodes   map[int]*execnode.Node
	flink   settings.FlinkVersion
	batch   bool
	// offset is the end of the last node that was read.
	offset int
}

func (r *reader) errorf(format string, args ...any) *source.Diagnostic {
	return source.Errorf(r.file.Span(0, 0), CodeBadPlan, format, args...)
}

func nodeErrorf(n *execnode.Node, format string, args ...any) *source.Diagnostic {
	return source.Errorf(n.Span, CodeBadPlan, "node %d: %s", n.ID, fmt.Sprintf(format, args...))
}

func (r *reader) syntaxError(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return r.errorf("this is not a compiled plan: %s", reason(err))
	}
	d := r.errorf("the plan is not valid JSON: %v", syntax.Err)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		d = r.errorf("the plan is cut short, within %q", syntax.JSONPointer)
	}
	offset := min(int(syntax.ByteOffset), len(r.file.Text))
	d.Span = r.file.Span(offset, offset)
	return d
}

// reason says where and why a value was refused, in the plan's terms and not in Go's.
func reason(err error) string {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err.Error()
	}
	why := "the value has the wrong type"
	if semantic.Err != nil {
		why = reason(semantic.Err)
	}
	if semantic.JSONPointer == "" {
		return why
	}
	return fmt.Sprintf("at %s, %s", semantic.JSONPointer, why)
}

func (r *reader) readVersion(text string) (err error) {
	if r.flink, err = settings.ParseFlinkVersion(text); err != nil {
		return r.errorf("this is not a compiled plan: it has no flinkVersion")
	}
	if newest, loads := r.flink.Target(); !loads {
		return source.Unsupportedf(r.file.Span(0, 0), "plans of Flink %s", r.flink).
			WithHelp("compile the job with fsqlc, or with Flink %s or older", newest)
	}
	return nil
}

func (r *reader) node(text jsontext.Value) (*execnode.Node, error) {
	start := r.offset + strings.Index(r.file.Text[r.offset:], string(text))
	r.offset = start + len(text)

	var parsed nodeJSON
	err := json.Unmarshal(text, &parsed, r.options)
	n := &execnode.Node{
		ID: parsed.ID, Config: parsed.Config, State: parsed.State, InputProperties: parsed.InputProperties,
		Output: parsed.Output, Description: parsed.Description, Span: r.file.Span(start, start+1),
	}
	if len(r.nodes) == 0 {
		r.batch = strings.HasPrefix(parsed.Type, "batch-")
	}
	if n.Operator = execnode.NewOperator(parsed.Type, r.batch); parsed.Type == secondDeltaJoin && !r.batch {
		n.Operator = &execnode.DeltaJoin{}
	}
	if n.Operator == nil && err == nil {
		return nil, unknownNode(n, parsed.Type, r.batch)
	}
	if err == nil && len(parsed.Operator) > 0 {
		err = json.Unmarshal(parsed.Operator, n.Operator, r.options)
	}
	if join, ok := n.Operator.(*execnode.DeltaJoin); ok && err == nil && parsed.Type == secondDeltaJoin {
		err = readLookupChains(join, parsed.Operator, r.options)
	}
	if unsupported, ok := errors.AsType[*source.Diagnostic](err); ok && unsupported.Code == source.CodeUnsupported {
		return nil, source.Errorf(n.Span, source.CodeUnsupported, "node %d: %s", n.ID, unsupported.Message)
	}
	if err != nil {
		return nil, nodeErrorf(n, "%s", reason(err))
	}
	supplyOlderDefaults(n.Operator, r.flink)
	(&execnode.Plan{Flink: r.flink, Batch: r.batch}).KeepType(n, parsed.Type)
	if r.nodes[n.ID] != nil {
		return nil, nodeErrorf(n, "another node has the same id")
	}
	r.nodes[n.ID] = n
	return n, nil
}

func unknownNode(n *execnode.Node, typeName string, batch bool) error {
	if execnode.NewOperator(typeName, !batch) != nil {
		return nodeErrorf(n, "%s does not belong with the plan's other nodes", typeName)
	}
	if strings.HasPrefix(typeName, "stream-exec-") || strings.HasPrefix(typeName, "batch-exec-") {
		return source.Unsupportedf(n.Span, "the type of node %d, %s", n.ID, typeName)
	}
	return nodeErrorf(n, "its type %q is unknown", typeName)
}

func (r *reader) connect(edges []edgeJSON) error {
	for _, edge := range edges {
		from, to := r.nodes[edge.Source], r.nodes[edge.Target]
		switch {
		case to == nil:
			return r.errorf("an edge leads to node %d, which is not in the plan", edge.Target)
		case from == nil:
			return nodeErrorf(to, "its input, node %d, is not in the plan", edge.Source)
		}
		if _, isSink := from.Operator.(*execnode.Sink); isSink {
			return nodeErrorf(to, "its input, node %d, is a sink", edge.Source)
		}
		to.Inputs = append(to.Inputs, from)
	}
	return nil
}

// assemble orders the nodes so that each follows its inputs, and checks them in that order.
func (r *reader) assemble(listed []*execnode.Node) (*execnode.Plan, error) {
	plan := &execnode.Plan{Flink: r.flink, Batch: r.batch}
	finished, read := map[*execnode.Node]bool{}, map[*execnode.Node]bool{}
	var visit func(n *execnode.Node) error
	visit = func(n *execnode.Node) error {
		if done, seen := finished[n]; done {
			return nil
		} else if seen {
			return nodeErrorf(n, "it is its own input: the plan has a cycle")
		}
		finished[n] = false
		for _, input := range n.Inputs {
			read[input] = true
			if err := visit(input); err != nil {
				return err
			}
		}
		finished[n] = true
		plan.Nodes = append(plan.Nodes, n)
		if err := n.Check(); err != nil {
			return nodeErrorf(n, "%v", err)
		}
		return nil
	}
	var err error
	for _, n := range listed {
		if err = visit(n); err != nil {
			return nil, err
		}
	}
	for _, n := range listed {
		if _, isSink := n.Operator.(*execnode.Sink); !isSink && !read[n] {
			err = cmp.Or[error](err, nodeErrorf(n, "nothing reads its rows"))
		}
	}
	if len(listed) == 0 {
		err = r.errorf("the plan has no nodes")
	}
	if err != nil {
		return nil, err
	}
	return plan, nil
}
