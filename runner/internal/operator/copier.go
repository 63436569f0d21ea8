package operator

import "github.com/fsqlc/fsqlc/catalog/vec"

// Copier is Output.Copy that waits for many rows, and then copies a column at a time.
type Copier struct {
	to, from         []*vec.Vector
	toRows, fromRows []int32
}

// Copier returns one for the output's columns from first onwards.
func (o *Output) Copier(first int) *Copier {
	c := &Copier{to: o.Columns[first:]}
	o.copiers = append(o.copiers, c)
	return c
}

// From says which vectors later rows lie in. They must not change before Complete, which follows each call of Process.
func (c *Copier) From(columns []*vec.Vector) {
	c.Complete()
	c.from = columns
}

// Copy fills a row of the output.
func (c *Copier) Copy(row, fromRow int) {
	c.toRows, c.fromRows = append(c.toRows, int32(row)), append(c.fromRows, int32(fromRow))
}

// Complete copies the rows that wait.
func (c *Copier) Complete() {
	if len(c.toRows) == 0 {
		return
	}
	for i, column := range c.from {
		c.to[i].SetRows(c.toRows, column, c.fromRows)
	}
	c.toRows, c.fromRows = c.toRows[:0], c.fromRows[:0]
}

func (o *Output) completeCopies() {
	for _, c := range o.copiers {
		c.Complete()
	}
}
