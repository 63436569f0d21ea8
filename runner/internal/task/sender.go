package task

import (
	"time"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// sender is one subtask's end of an edge. It copies rows into a batch for each receiver, and sends that
// when it is full again or when input pauses. Watermarks go to every receiver.
type sender struct {
	passive
	place
	partitioning graph.Partitioning
	columns      []types.Type
	batchRows    int
	outlets      []outlet
	turn         int
	keys         state.EncodedRows
	groups       []uint8
}

type outlet struct {
	channel *channel
	// batch is being filled. made counts the batches that exist.
	batch *vec.Batch
	made  int
	rows  []int32
}

func newSender(at place, edge *graph.Edge, receivers []*gate, batchRows int) *sender {
	s := &sender{place: at, partitioning: edge.Partitioning, columns: edge.From.Output.Types(), batchRows: batchRows}
	s.turn = at.subtask % len(receivers)
	for _, receiver := range receivers {
		s.outlets = append(s.outlets, outlet{channel: receiver.channels[edge][at.subtask]})
	}
	return s
}

func (s *sender) push(batch *vec.Batch) error {
	hashed := s.partitioning.Kind == graph.Hash && len(s.outlets) > 1
	if hashed {
		s.partition(batch)
	}
	for i := range s.outlets {
		o := &s.outlets[i]
		var rows []int32
		switch {
		case hashed:
			rows = o.rows
		case i == s.turn || s.partitioning.Kind == graph.Broadcast:
			rows = batch.Rows
		}
		if err := s.fill(o, batch, rows); err != nil {
			return err
		}
	}
	if s.partitioning.Kind == graph.Rebalance {
		s.turn = (s.turn + 1) % len(s.outlets)
	}
	return nil
}

func (s *sender) partition(batch *vec.Batch) {
	s.keys.EncodeColumns(batch.Columns, s.partitioning.Keys, batch.Rows)
	for i := range s.outlets {
		s.outlets[i].rows = s.outlets[i].rows[:0]
	}
	if s.keys.Alike() {
		o := &s.outlets[state.Owner(state.KeyGroup(s.keys.At(0)), len(s.outlets))]
		o.rows = append(o.rows, batch.Rows...)
		return
	}
	// Hashes are worked out apart from the appends, which would make each wait for the one before.
	groups := s.groups[:0]
	for i := range batch.Rows {
		groups = append(groups, uint8(state.KeyGroup(s.keys.At(i))))
	}
	for i, row := range batch.Rows {
		o := &s.outlets[state.Owner(int(groups[i]), len(s.outlets))]
		o.rows = append(o.rows, row)
	}
	s.groups = groups
}

func (s *sender) fill(o *outlet, from *vec.Batch, rows []int32) error {
	if len(rows) == 0 && len(from.Watermarks) == 0 {
		return nil
	}
	if o.batch == nil {
		if err := s.takeBatch(o); err != nil {
			return err
		}
	}
	to, before := o.batch, 0
	for _, mark := range from.Watermarks {
		for before < len(rows) && rows[before] < mark.Before {
			before++
		}
		to.Watermarks = vec.AppendWatermark(to.Watermarks, vec.Watermark{Before: int32(to.Len() + before), Time: mark.Time})
	}
	to.AppendRows(from, rows)
	if to.Len() >= s.batchRows || to.DataSize() >= vec.BatchBytes {
		return s.sendBatch(o)
	}
	return nil
}

func (s *sender) takeBatch(o *outlet) error {
	if len(o.channel.free) == 0 && o.made < cap(o.channel.free) {
		o.batch = vec.NewBatch(s.columns)
		o.made++
		return nil
	}
	began := time.Now()
	select {
	case o.batch = <-o.channel.free:
		o.batch.Reset(0)
		s.task.inner += time.Since(began)
	case <-s.task.ctx.Done():
	}
	return s.task.resume()
}

func (s *sender) sendBatch(o *outlet) error {
	batch := o.batch
	if o.batch = nil; batch == nil {
		return nil
	}
	return s.send(o, message{kind: rowsMessage, batch: batch})
}

func (s *sender) send(o *outlet, m message) error {
	m.channel = o.channel
	select {
	case o.channel.inbox <- m:
	case <-s.task.ctx.Done():
	}
	return s.task.resume()
}

func (s *sender) flush() error {
	for i := range s.outlets {
		if err := s.sendBatch(&s.outlets[i]); err != nil {
			return err
		}
	}
	return nil
}

// broadcast sends a message to every receiver, after the rows so far.
func (s *sender) broadcast(m message) error {
	if err := s.flush(); err != nil {
		return err
	}
	for i := range s.outlets {
		if err := s.send(&s.outlets[i], m); err != nil {
			return err
		}
	}
	return nil
}

func (s *sender) setIdle(idle bool) error {
	if idle {
		return s.broadcast(message{kind: idleMessage})
	}
	return s.broadcast(message{kind: activeMessage})
}

func (s *sender) finish() error { return s.broadcast(message{kind: endMessage}) }

func (s *sender) barrier(b Barrier, parts []Part) ([]Part, error) {
	return parts, s.broadcast(message{kind: barrierMessage, barrier: b})
}
