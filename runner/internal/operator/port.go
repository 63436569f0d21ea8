package operator

import (
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// Portable is an operator whose state moves between the runner and Flink.
type Portable interface {
	// Port is given the stores that the node declares. Its error is an obstacle, for handover.Refuse.
	Port(stores []execnode.Store) (Port, error)
}

// Port translates the state of one key, which is given as state.AppendRow encodes its columns.
type Port struct {
	// Export may change the state as it goes. An entry whose Written stays 0 gets that of its key.
	Export func(key []byte, to *handover.Key) error
	// Import fills a store that is empty.
	Import func(key []byte, from *handover.Key)
}

// ExportRow adds an encoded row to a store whose values are rows.
func ExportRow(to *handover.Entries, encoded []byte) {
	state.DecodeRow(encoded, to.Values.Children, to.Add(handover.Window{}))
}

// CopyColumns writes some columns of a row, as a content lists them, into an unwritten row of a vector of that content.
func CopyColumns(to *vec.Vector, toRow int, content execnode.Content, columns []*vec.Vector, row int) {
	for i, column := range content.From {
		to.Children[i].Set(toRow, columns[column], row)
	}
}
