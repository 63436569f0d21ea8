package runnertest

import (
	"context"
	"slices"
	"sync"

	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/connector/builtin"
)

// Pacer lets each reader of a job's real sources read a given number of batches, so that a test's barriers
// fall at the same rows in every run.
type Pacer struct {
	// OneReader leaves all input to the first subtask, for a job whose result depends on the order of rows.
	OneReader bool

	mutex   sync.Mutex
	allowed int
	readers []*pacedReader
}

// NewPacer returns one that has allowed nothing yet.
func NewPacer() *Pacer { return &Pacer{} }

// Registry returns the built-in connectors, with their sources paced.
func (p *Pacer) Registry() *connector.Registry {
	registry := builtin.Registry()
	registry.Connectors = slices.Clone(registry.Connectors)
	for i, factory := range registry.Connectors {
		if factory.Source != nil {
			registry.Connectors[i].Source = func(spec connector.SourceSpec) (connector.Source, error) {
				inner, err := factory.Source(spec)
				return pacedSource{inner, p}, err
			}
		}
	}
	return &registry
}

// Allow lets each reader read so many more batches.
func (p *Pacer) Allow(batches int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.allowed += batches
	for _, r := range p.readers {
		signal(r.wake)
	}
}

func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// AllWait reports whether the readers have read all that they may.
func (p *Pacer) AllWait() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return len(p.readers) > 0 && !slices.ContainsFunc(p.readers, func(r *pacedReader) bool { return !r.ended && r.batches < p.allowed })
}

type pacedSource struct {
	connector.Source
	pacer *Pacer
}

func (s pacedSource) Open(ctx context.Context, parallelism int, restored [][]byte) ([]connector.Reader, error) {
	count := parallelism
	if s.pacer.OneReader {
		count = 1
	}
	readers, err := s.Source.Open(ctx, count, restored)
	if err != nil {
		return nil, err
	}
	s.pacer.mutex.Lock()
	defer s.pacer.mutex.Unlock()
	for i, inner := range readers {
		paced := &pacedReader{Reader: inner, pacer: s.pacer, wake: make(chan struct{}, 1)}
		readers[i], s.pacer.readers = paced, append(s.pacer.readers, paced)
	}
	return append(readers, slices.Repeat([]connector.Reader{emptyReader{}}, parallelism-count)...), nil
}

type pacedReader struct {
	connector.Reader
	pacer   *Pacer
	wake    chan struct{}
	batches int
	ended   bool
}

func (r *pacedReader) Read(ctx context.Context) (connector.Input, error) {
	r.pacer.mutex.Lock()
	defer r.pacer.mutex.Unlock()
	if r.batches >= r.pacer.allowed {
		return connector.Input{Paused: r.wake}, nil
	}
	input, err := r.Reader.Read(ctx)
	if r.ended = input.End; input.Batch != nil {
		r.batches++
	}
	return input, err
}

func (r *pacedReader) Close() error {
	r.pacer.mutex.Lock()
	defer r.pacer.mutex.Unlock()
	r.pacer.readers = slices.DeleteFunc(r.pacer.readers, func(other *pacedReader) bool { return other == r })
	return r.Reader.Close()
}

type emptyReader struct{}

func (emptyReader) Read(context.Context) (connector.Input, error) {
	return connector.Input{End: true}, nil
}
func (emptyReader) Snapshot() ([]byte, error) { return []byte("[]"), nil }
func (emptyReader) Close() error              { return nil }
