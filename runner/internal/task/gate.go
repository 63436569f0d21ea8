package task

import (
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
)

type messageKind uint8

const (
	rowsMessage messageKind = iota
	idleMessage
	activeMessage
	barrierMessage
	endMessage
)

type message struct {
	channel *channel
	kind    messageKind
	batch   *vec.Batch
	barrier Barrier
}

// channel leads from one subtask to another. Its sender has only a few batches, and must wait for the
// receiver to give one back: that is the backpressure.
type channel struct {
	inbox chan<- message
	free  chan *vec.Batch

	// The rest is the receiver's.
	input *gateInput
	// number is the channel's place among those of its input.
	number  int
	blocked bool
}

// gate is the head of a task that reads from other tasks. All its channels share one inbox.
type gate struct {
	inbox  chan message
	inputs []*gateInput
	// channels has, for each edge, a channel from each subtask.
	channels map[*graph.Edge][]*channel
	count    int

	// aligned counts the channels that have delivered the coming barrier. What they send after it is
	// parked until all have, and is then replayed.
	aligned        int
	parked, replay []message
	ended          int
}

type gateInput struct {
	consumer
	watermarks *operator.Watermarks
	idle       bool
	empty      *vec.Batch
}

// batchesPerChannel keeps the batches of an edge few where it has many channels.
func batchesPerChannel(edge *graph.Edge) int { return max(2, 16/max(2, edge.To.Parallelism)) }

func newGate(n *graph.Node) *gate {
	const controlMessages = 2
	g := &gate{channels: map[*graph.Edge][]*channel{}}
	room, counts := 0, make([]int, len(n.Inputs))
	for _, edge := range n.In {
		room += edge.From.Parallelism * (batchesPerChannel(edge) + controlMessages)
	}
	g.inbox = make(chan message, room)
	for _, schema := range n.Inputs {
		g.inputs = append(g.inputs, &gateInput{empty: vec.NewBatch(schema.Types())})
	}
	for _, edge := range n.In {
		for range edge.From.Parallelism {
			c := &channel{inbox: g.inbox, input: g.inputs[edge.Input], number: counts[edge.Input]}
			c.free = make(chan *vec.Batch, batchesPerChannel(edge))
			g.channels[edge] = append(g.channels[edge], c)
			counts[edge.Input]++
			g.count++
		}
	}
	for i, input := range g.inputs {
		input.watermarks = operator.NewWatermarks(counts[i])
	}
	return g
}

func (g *gate) attach(consumers []consumer) {
	for i, input := range g.inputs {
		input.consumer = consumers[i]
	}
}

func (g *gate) run(t *Task) error {
	for {
		m, err := g.receive(t)
		if err != nil {
			return err
		}
		if m.channel != nil {
			if last, err := g.handle(t, m); err != nil || last {
				return err
			}
		}
		t.hasBacklog = len(g.inbox)+len(g.replay)+len(g.parked) > 0
		if err := t.keepTime(); err != nil {
			return err
		}
	}
}

// receive returns the next message, or one with no channel where the clock has work first.
func (g *gate) receive(t *Task) (m message, err error) {
	if len(g.replay) > 0 {
		m, g.replay = g.replay[0], g.replay[1:]
		return m, nil
	}
	if len(g.inbox) == 0 {
		if err := t.flush(); err != nil {
			return m, err
		}
	}
	if len(g.inbox) > 0 {
		return <-g.inbox, t.resume()
	}
	ring, stop := t.alarm()
	defer stop()
	select {
	case m = <-g.inbox:
	case <-ring:
	case <-t.ctx.Done():
	}
	return m, t.resume()
}

// handle reports whether the message completed the last barrier.
func (g *gate) handle(t *Task, m message) (last bool, err error) {
	c := m.channel
	switch {
	case c.blocked:
		g.parked = append(g.parked, m)
	case m.kind == rowsMessage:
		err = c.input.receive(c, m.batch)
		c.free <- m.batch
	case m.kind == barrierMessage:
		return g.align(t, m)
	case m.kind == endMessage:
		if g.ended++; g.ended == g.count {
			err = t.each(step.finish)
		}
	default:
		err = c.input.setChannelIdle(c, m.kind == idleMessage)
	}
	return false, err
}

func (g *gate) align(t *Task, m message) (last bool, err error) {
	m.channel.blocked = true
	if g.aligned++; g.aligned < g.count {
		return false, nil
	}
	for _, channels := range g.channels {
		for _, c := range channels {
			c.blocked = false
		}
	}
	g.aligned, g.parked, g.replay = 0, nil, append(g.parked, g.replay...)
	return m.barrier.Last, t.passBarrier(m.barrier)
}

// receive turns a channel's watermarks into those of the whole input, and passes the batch on.
func (in *gateInput) receive(c *channel, batch *vec.Batch) error {
	combined := batch.Watermarks[:0]
	for _, mark := range batch.Watermarks {
		if in.watermarks.Advance(c.number, mark.Time) {
			combined = append(combined, vec.Watermark{Before: mark.Before, Time: in.watermarks.Current()})
		}
	}
	if batch.Watermarks = combined; len(combined) > 0 || len(batch.Rows) > 0 {
		if err := in.push(batch); err != nil {
			return err
		}
	}
	return in.reportIdleness()
}

func (in *gateInput) setChannelIdle(c *channel, idle bool) error {
	if in.watermarks.SetIdle(c.number, idle) {
		in.empty.AddWatermark(in.watermarks.Current())
		if err := in.push(in.empty); err != nil {
			return err
		}
	}
	return in.reportIdleness()
}

func (in *gateInput) reportIdleness() error {
	if in.idle == in.watermarks.Idle() {
		return nil
	}
	in.idle = !in.idle
	return in.setIdle(in.idle)
}
