package task

import (
	"context"
	"fmt"
	"time"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
	"github.com/fsqlc/fsqlc/vfs"
)

// Binding is what runs one node. Its slices have an entry for each subtask.
type Binding struct {
	Meters []Meter

	// Construct, Stores and NewLateWriter, which may be nil, are for an operator.
	Construct     operator.Constructor
	Stores        []*state.Store
	NewLateWriter func() LateWriter

	// JoinFilters are for a source.
	JoinFilters []JoinFilter

	// These are needed only once the tasks run, so that no outside system is touched for a job that cannot.
	Restored Progress
	Readers  []connector.Reader
	Writers  []connector.Writer
}

// LateWriter keeps the rows that one subtask drops as late.
type LateWriter func(input int, batch *vec.Batch, row int) error

// NewBinding returns a binding with meters, for a node that starts afresh.
func NewBinding(n *graph.Node) *Binding {
	b := &Binding{Meters: make([]Meter, n.Parallelism)}
	b.Reset()
	return b
}

// Reset readies the binding for a restart. The meters go on counting.
func (b *Binding) Reset() {
	b.JoinFilters = nil
	b.Stores, b.Readers, b.Writers, b.Restored = nil, nil, nil, Progress{Watermark: operator.NoWatermark}
	for i := range b.Meters {
		b.Meters[i].Watermark.Store(operator.NoWatermark)
		b.Meters[i].Idle.Store(false)
	}
}

// Config is what all the tasks of a job share.
type Config struct {
	Bindings  map[*graph.Node]*Binding
	Clock     operator.Clock
	Files     vfs.FS
	BatchRows int
	// QueryStart is zero unless the job runs in batch mode.
	QueryStart time.Time
	Events     chan<- Event
	// MaxLead is the Limit of each operator.Lead.
	MaxLead time.Duration
	// AlignAboveBytes is how much state may wait for a watermark before the sources that are ahead are held.
	AlignAboveBytes int64
}

// Build constructs the operators of a graph, and wires them into tasks that stop when ctx is done.
// Where it fails, it still returns the tasks that need closing.
func Build(ctx context.Context, g *graph.Graph, config Config) ([]*Task, error) {
	b := builder{Config: config, gates: map[*graph.Node][]*gate{}}
	for _, chain := range g.Chains {
		if first := chain[0]; first.Role != graph.Source {
			for range first.Parallelism {
				b.gates[first] = append(b.gates[first], newGate(first))
			}
		}
	}
	var tasks []*Task
	for _, chain := range g.Chains {
		for subtask := range chain[0].Parallelism {
			t := &Task{name: fmt.Sprintf("task %d of %s", subtask+1, chain[0].Name()), ctx: ctx, clock: config.Clock, events: config.Events}
			t.awaitTurn = operator.TurnsOf(config.Clock)
			tasks = append(tasks, t)
			if err := b.wire(t, chain, subtask); err != nil {
				return tasks, err
			}
		}
	}
	b.alignSources(g)
	return tasks, nil
}

type builder struct {
	Config
	gates   map[*graph.Node][]*gate
	sources []*sourceStep
}

// place is where a step stands in the job.
type place struct {
	task    *Task
	node    *graph.Node
	subtask int
	binding *Binding
	meter   *Meter
}

func (p place) part() Part { return Part{Node: p.node, Subtask: p.subtask} }

func (p place) lead(config Config) operator.Lead {
	return operator.Lead{
		Limit: config.MaxLead.Milliseconds(), Stray: func() { p.meter.StrayRows.Add(1) },
		Restored: func() int64 { return p.binding.Restored.Watermark },
	}
}

func (b *builder) wire(t *Task, chain []*graph.Node, subtask int) (err error) {
	defer Recover(t.name, &err)
	outputs := map[*graph.Node]*fanOut{}
	var senders []step
	for i, n := range chain {
		binding := b.Bindings[n]
		at := place{task: t, node: n, subtask: subtask, binding: binding, meter: &binding.Meters[subtask]}
		out := &fanOut{meter: at.meter}
		outputs[n] = out
		inputs, err := b.addStep(at, out)
		switch {
		case err != nil:
			return err
		case i > 0:
			upstream := outputs[n.In[0].From]
			upstream.consumers = append(upstream.consumers, inputs[0])
		case n.Role != graph.Source:
			b.gates[n][subtask].attach(inputs)
			t.head = b.gates[n][subtask]
		}
		for _, edge := range n.Out {
			if !edge.Chained() {
				s := newSender(at, edge, b.gates[edge.To], b.BatchRows)
				out.consumers, senders = append(out.consumers, s), append(senders, s)
			}
		}
	}
	t.steps = append(t.steps, senders...)
	return nil
}

// addStep adds a node to its task, and returns a consumer for each of its inputs.
func (b *builder) addStep(at place, out *fanOut) ([]consumer, error) {
	t := at.task
	switch at.node.Role {
	case graph.Source:
		s, err := newSourceStep(at, out, b.Config)
		if err != nil {
			return nil, err
		}
		t.head, t.barriers, t.steps = s, make(chan Barrier, 1), append(t.steps, s)
		b.sources = append(b.sources, s)
		return nil, nil
	case graph.Sink:
		s := &sinkStep{place: at}
		t.steps = append(t.steps, s)
		return []consumer{s}, nil
	}
	s, err := newOperatorStep(at, out, b.Config)
	if err != nil {
		return nil, err
	}
	if source, ok := t.head.(*sourceStep); ok && source.assigned == nil {
		if _, assigns := at.node.Exec.Operator.(*execnode.WatermarkAssigner); assigns {
			source.assigned = at.meter
		}
	}
	t.steps = append(t.steps, s)
	return s.inputs(), nil
}
