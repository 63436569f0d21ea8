package cli

import (
	"io"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/console"
)

// resultTable prints the rows of a bare query as they come.
type resultTable struct {
	stream *console.Stream
	cells  *console.Cells
}

// newResultTable returns nil for a job that writes to tables.
func newResultTable(w io.Writer, job *fsqlc.Job) *resultTable {
	columns, isQuery := job.Query()
	if !isQuery {
		return nil
	}
	return &resultTable{stream: console.NewStream(w, columns, !job.Plan.Batch), cells: console.NewCells(columns, job.Settings)}
}

func (t *resultTable) add(batch *vec.Batch) error { return t.stream.Batch(batch, t.cells) }

func (t *resultTable) close() error { return t.stream.Close() }
