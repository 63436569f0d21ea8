package console

import (
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/cast"
)

// Cells turns rows into the text that a table shows, which is that of a CAST to STRING but for bytes.
type Cells struct {
	writers []cast.Writer
	text    []byte
}

// NewCells returns the text of the given columns, in the session's time zone.
func NewCells(columns types.Schema, inForce settings.Settings) *Cells {
	options, c := cast.Options{Zone: settings.TimeZone.Get(inForce), Display: true}, &Cells{}
	for _, column := range columns {
		c.writers = append(c.writers, options.Text(column.Type))
	}
	return c
}

// Text returns one cell, which is valid until the next call.
func (c *Cells) Text(batch *vec.Batch, column, row int) []byte {
	if v := batch.Columns[column]; v.IsNull(row) {
		c.text = append(c.text[:0], Null...)
	} else {
		c.text = c.writers[column](c.text[:0], v, row)
	}
	return c.text
}

// Row returns one cell a column.
func (c *Cells) Row(batch *vec.Batch, row int) []string {
	cells := make([]string, len(c.writers))
	for i := range cells {
		cells[i] = string(c.Text(batch, i, row))
	}
	return cells
}
