package flinkstate

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/runner/connector"
)

const connectorName = "savepoint"

// Tables returns statements that declare each keyed state as a table, and the connector that reads those in batch mode.
func (j *Job) Tables() (ddl string, _ connector.Factory, _ error) {
	byName := map[string]*table{}
	var statements strings.Builder
	for _, o := range j.inOrder() {
		tables, err := j.tablesOf(o)
		if err != nil && (source.DiagnosticsOf(err) == nil || !source.DiagnosticsOf(err).OnlyUnsupported()) {
			return "", connector.Factory{}, err
		}
		for _, t := range tables {
			var columns []string
			for _, column := range t.schema() {
				columns = append(columns, types.QuoteName(column.Name)+" "+column.Type.SQL())
			}
			byName[t.name] = t
			fmt.Fprintf(&statements, "CREATE TABLE %s (%s) WITH ('connector' = '%s');\n", types.QuoteName(t.name), strings.Join(columns, ", "), connectorName)
		}
	}
	return statements.String(), connector.Factory{
		Name: connectorName, Spec: &catalog.Connector{Source: &catalog.SourceTraits{Scan: true, Bounded: true, Changelog: types.InsertOnly}},
		Source: func(spec connector.SourceSpec) (connector.Source, error) {
			t := byName[spec.Table.ID.Name]
			if t == nil {
				return nil, fmt.Errorf("%s has no state %s", j.Folder, spec.Table.ID.Name)
			}
			return &tableSource{j, t}, nil
		},
	}, nil
}

type tableSource struct {
	job *Job
	*table
}

func (*tableSource) Bounded() bool { return true }

// Open deals Flink's subtasks out to the readers.
func (s *tableSource) Open(_ context.Context, parallelism int, _ [][]byte) (readers []connector.Reader, _ error) {
	for reader := range parallelism {
		share := *s.operator
		share.Subtasks = slices.DeleteFunc(slices.Clone(share.Subtasks), func(t *savepoint.Subtask) bool { return t.Index%parallelism != reader })
		next, stop := iter.Pull2(s.batches(&share))
		readers = append(readers, &tableReader{next, stop})
	}
	return readers, nil
}

var errNoMoreWanted = errors.New("the reader was closed")

func (s *tableSource) batches(o *savepoint.Operator) iter.Seq2[*vec.Batch, error] {
	return func(yield func(*vec.Batch, error) bool) {
		r := s.newRows()
		batch, size := vec.NewBatch(r.schema.Types()), 0
		flush := func() error {
			batch.Reset(r.sizes.Len())
			for i, column := range r.columns {
				for row := range batch.Len() {
					batch.Columns[i].Set(row, column, row)
				}
			}
			r.Resize(0)
			r.times.Reset(0)
			r.sizes.Reset(0)
			if size = 0; batch.Len() > 0 && !yield(batch, nil) {
				return errNoMoreWanted
			}
			return nil
		}
		err := s.job.eachKeyed(o, func(k *savepoint.Keyed, h *savepoint.Header) error {
			state := h.State(s.state.Name)
			return s.job.Entries(o, k, h, func(e *savepoint.Entry) error {
				if e.State != state {
					return nil
				}
				r.Add(e)
				row := r.times.Grow()
				r.sizes.Grow()
				r.times.Ints[row], r.sizes.Ints[row] = e.Time, int64(e.Bytes)
				if size += e.Bytes; row+1 < vec.BatchRows && size < vec.BatchBytes {
					return nil
				}
				return flush()
			})
		})
		if err == nil {
			err = flush()
		}
		if err != nil && !errors.Is(err, errNoMoreWanted) {
			yield(nil, err)
		}
	}
}

type tableReader struct {
	next func() (*vec.Batch, error, bool)
	stop func()
}

func (r *tableReader) Read(context.Context) (connector.Input, error) {
	batch, err, more := r.next()
	return connector.Input{Batch: batch, End: !more}, err
}

func (*tableReader) Snapshot() ([]byte, error) { return nil, nil }

func (r *tableReader) Close() error {
	r.stop()
	return nil
}

// ForQuery writes a savepoint in which a query finds the runner's keyed states. The tables that it does not name stay empty,
// and a node that does not move has none unless it is named, which is then refused.
func ForQuery(ctx context.Context, state handover.Job, query string, to Target) (*Job, error) {
	shown, sites := handover.Job{}, to.Plan.Sites()
	for _, n := range to.Plan.Nodes {
		taken, site := state[n.ID], sites[n]
		if taken == nil || site.States() == nil {
			continue
		}
		if strings.Contains(strings.ToLower(query), plainName(operatorName(n))+"_") {
			shown[n.ID] = &handover.Node{Keys: taken.Keys, Refusal: taken.Refusal}
		} else if _, err := newKeyWriter(to, n, site); taken.Keys != nil && err == nil {
			shown[n.ID] = &handover.Node{Keys: func(context.Context, func(*handover.Key) error) error { return nil }}
		}
	}
	// This version has the operators' names, and no Flink reads it.
	to.Plan = to.Plan.Clone()
	to.Plan.Flink = max(to.Plan.Flink, settings.Flink22)
	if err := write(ctx, shown, to); err != nil {
		return nil, err
	}
	written, err := savepoint.Open(to.Files, to.Folder)
	if err != nil {
		return nil, err
	}
	return Tie(written, Match{Plan: to.Plan, HasIDs: true})
}
