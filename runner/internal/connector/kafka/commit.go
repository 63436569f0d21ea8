package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/fsqlc/fsqlc/runner/connector"
)

var errPartlyCommitted = errors.New("a part of the load is committed, since all of it outlasts a transaction")

// Rewrites implements connector.Rewriter.
func (s *sink) Rewrites() bool { return len(s.discarded) > 0 || s.rewriter != nil }

// prepare adds a producer's transaction, if it has one, to those for a checkpoint.
func (s *sink) prepare(ctx context.Context, p *producer, prepared []byte) ([]byte, error) {
	t, err := p.prepare(ctx)
	if t == nil {
		return prepared, s.explain(p, err)
	}
	slices.SortFunc(t.Spans, func(a, b span) int { return a.compare(b.partition) })
	for i, sp := range t.Spans {
		id, known := s.topicIDs.Load(sp.Topic)
		if !known {
			if id, _, err = s.admin.topicID(ctx, sp.Topic); err != nil {
				return nil, err
			}
			s.topicIDs.Store(sp.Topic, id)
		}
		t.Spans[i].TopicID = id.(string)
	}
	encoded, err := json.Marshal(t)
	return append(prepared, encoded...), err
}

// explain tells a transaction that was aborted because its run stalled from one that a second run has taken over.
func (s *sink) explain(p *producer, err error) error {
	if isFenced(err) && (time.Since(p.began) >= s.timeout || s.pulse.wasMissed()) {
		return connector.Passing(fmt.Errorf("the transaction %s was aborted while the job stalled: %w", p.id, err))
	}
	return err
}

// arrive notes that a writer has reached the barrier. The last one prepares the transactions that all share.
func (s *sink) arrive(ctx context.Context, spooled *spool, prepared []byte) (_ []byte, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.arrived = append(s.arrived, spooled); len(s.arrived) < s.parallelism {
		return prepared, nil
	}
	if err := s.rewrite(ctx); err != nil {
		return nil, err
	}
	if s.rewriter != nil {
		if prepared, err = s.prepare(ctx, s.rewriter, prepared); err != nil {
			return nil, err
		}
	}
	if s.loader != nil {
		prepared, err = s.load(ctx, prepared)
	}
	s.arrived, s.rewriter = nil, nil
	return prepared, err
}

// load sends the writers' spools in one transaction. Only where that alone would outlast it are there several.
func (s *sink) load(ctx context.Context, prepared []byte) (_ []byte, err error) {
	p, partly := s.loader, false
	send := func(records []*kgo.Record) error {
		if p.open && time.Since(p.began) > s.timeout/2 {
			if _, err := p.prepare(ctx); err != nil {
				return err
			}
			if err := p.commit(ctx); err != nil {
				return err
			}
			partly = true
		}
		return p.send(ctx, records)
	}
	for _, spooled := range s.arrived {
		if err == nil {
			err = s.explain(p, spooled.drain(send))
		}
		spooled.close()
	}
	if err == nil {
		prepared, err = s.prepare(ctx, p, prepared)
	}
	if err != nil && partly {
		return nil, fmt.Errorf("%w: %s", errPartlyCommitted, err.Error()) // A restart would write that part twice.
	}
	return prepared, err
}

func (s *sink) Commit(ctx context.Context, prepared [][]byte) error {
	transactions, err := decodeTransactions(prepared)
	if err != nil {
		return err
	}
	s.markReached(ctx, transactions)
	var commits errgroup.Group
	for _, t := range transactions {
		p := s.producers[slices.IndexFunc(s.producers, func(p *producer) bool { return p.id == t.ID })]
		commits.Go(func() error { return s.explain(p, p.commit(ctx)) })
	}
	return s.failure("committing a transaction", commits.Wait())
}
