package golden

import (
	"context"
	"slices"
	"sync"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/cast"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector"
)

// fixtureConnector stands in for the connector of every table.
const fixtureConnector = "fixture"

// storedColumns returns the columns for which a fixture gives values.
func storedColumns(table *relplan.Table) types.Schema {
	return table.Schema(func(c relplan.Column) bool { return c.Kind != relplan.ComputedColumn })
}

// produced returns the columns that a source with these abilities makes of a fixture's.
func produced(spec connector.SourceSpec, stored *vec.Batch) []*vec.Vector {
	var physical []*vec.Vector
	metadata := map[string]*vec.Vector{}
	columns := slices.DeleteFunc(slices.Clone(spec.Table.Columns), func(c relplan.Column) bool { return c.Kind == relplan.ComputedColumn })
	for i, column := range columns {
		if column.IsPhysical() {
			physical = append(physical, stored.Columns[i])
		} else {
			metadata[column.Key()] = stored.Columns[i]
		}
	}
	var vectors []*vec.Vector
	for _, column := range spec.Columns() {
		v := &vec.Vector{Children: physical}
		for _, step := range column.Path {
			v = v.Children[step]
		}
		if column.Path == nil {
			v = converted(metadata[column.MetadataKey], column.Type, spec)
		}
		vectors = append(vectors, v)
	}
	return vectors
}

// converted returns a metadata column in the connector's own type, from which the plan casts it back.
func converted(v *vec.Vector, to types.Type, spec connector.SourceSpec) *vec.Vector {
	out := vec.New(to)
	out.Reset(v.Len())
	convert, err := cast.New(v.Type, to, cast.Options{Zone: spec.Zone})
	for row := range v.Len() {
		if v.IsNull(row) || err != nil || !convert(out, row, v, row) {
			out.SetNull(row)
		}
	}
	return out
}

// feed is one scan of a table. Its first reader gets all the rows, and each gets the watermarks.
type feed struct {
	spec    connector.SourceSpec
	readers []*feedReader
	opened  chan<- *feed
	// backlog holds the inputs of a batch job until the last step.
	backlog []connector.Input
}

func (*feed) Bounded() bool { return true }

func (f *feed) Open(_ context.Context, parallelism int, _ [][]byte) ([]connector.Reader, error) {
	readers := make([]connector.Reader, parallelism)
	for i := range readers {
		f.readers = append(f.readers, &feedReader{inputs: make(chan connector.Input, 1), wake: make(chan struct{}, 1), taken: make(chan struct{}, 1)})
		readers[i] = f.readers[i]
	}
	f.opened <- f
	return readers, nil
}

// send gives readers an input, and waits until they have taken it. A barrier sent after that follows it.
func (f *feed) send(ctx context.Context, input connector.Input) error {
	readers := f.readers
	if input.Batch != nil && len(input.Batch.Rows) > 0 {
		readers = readers[:1]
	}
	for _, r := range readers {
		r.inputs <- input
		select {
		case r.wake <- struct{}{}:
		default:
		}
		if err := wait(ctx, r.taken); err != nil {
			return err
		}
	}
	return nil
}

func (f *feed) sendAll(ctx context.Context, inputs []connector.Input) error {
	for _, input := range inputs {
		if err := f.send(ctx, input); err != nil {
			return err
		}
	}
	return nil
}

// wait prefers the event, since a job that has just taken its last input may already be over.
func wait(ctx context.Context, event <-chan struct{}) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
	}
	select {
	case <-event:
		return nil
	default:
		return ctx.Err()
	}
}

type feedReader struct {
	inputs      chan connector.Input
	wake, taken chan struct{}
}

func (r *feedReader) Read(context.Context) (connector.Input, error) {
	select {
	case input := <-r.inputs:
		r.taken <- struct{}{}
		return input, nil
	default:
		return connector.Input{Paused: r.wake}, nil
	}
}

func (*feedReader) Snapshot() ([]byte, error) { return nil, nil }
func (*feedReader) Close() error              { return nil }

// lookupTable answers lookups from the rows that a test has given so far.
type lookupTable struct {
	spec connector.LookupSpec
	rows *sync.Map
}

func (t lookupTable) Find(_ context.Context, keys []*vec.Vector, row int, found *vec.Batch) error {
	given, _ := t.rows.Load(t.spec.Table.ID)
	batches, _ := given.([]*vec.Batch)
	var live []*vec.Batch
	for _, batch := range batches {
		columns := produced(t.spec.SourceSpec, batch)
		for _, at := range batch.Rows {
			matches := true
			for k, column := range t.spec.Keys {
				matches = matches && !keys[k].IsNull(row) && vec.Compare(keys[k], row, columns[column], int(at)) == 0
			}
			if !matches {
				continue
			}
			// Any change but an insert replaces or removes what the key had.
			if batch.Kinds[at] != types.Insert {
				live = nil
			}
			if batch.Kinds[at].Adds() {
				live = append(live, &vec.Batch{Columns: columns, Kinds: batch.Kinds, Rows: []int32{at}})
			}
		}
	}
	for _, one := range live {
		found.AppendRows(one, one.Rows)
	}
	return nil
}

func (lookupTable) Close() error { return nil }

// recorder is a sink that hands each batch to a function.
type recorder struct {
	connector.Immediate
	record func(*vec.Batch) error
}

func (recorder) External() bool { return false }

func (r recorder) Open(_ context.Context, parallelism int, _ [][]byte) ([]connector.Writer, error) {
	return slices.Repeat([]connector.Writer{r}, parallelism), nil
}

func (r recorder) Write(_ context.Context, batch *vec.Batch) error          { return r.record(batch) }
func (recorder) Flush(context.Context) error                                { return nil }
func (recorder) Prepare(context.Context, connector.Barrier) ([]byte, error) { return nil, nil }
