package format

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// Builder holds a Decoder's rows, and is all of a Decoder but Decode. A new row is NULL throughout,
// so that an absent value costs nothing; whoever writes a value calls ClearNull.
type Builder struct {
	// Columns stay the same vectors for the builder's life.
	Columns []*vec.Vector
	// Data is what all strings are spans of: the loaded buffer, then strings that had to be rewritten.
	Data []byte

	batch    vec.Batch
	texts    []*vec.Vector
	required []requiredColumn
	rows     int
	capacity int

	skipped func(count int64)
	// onTrial says that the records may be decoded again, so that untold waits to be counted.
	onTrial bool
	untold  int64
}

type requiredColumn struct {
	name   string
	vector *vec.Vector
	// onlyAdded says that a retraction may lack it.
	onlyAdded bool
}

// NewBuilder returns a builder of the batches that a spec asks for.
func NewBuilder(spec DecodeSpec) *Builder {
	b := &Builder{batch: *vec.NewBatch(slices.Concat(spec.Columns, spec.Metadata).Types()), skipped: spec.Skipped}
	b.Columns = b.batch.Columns
	b.findTexts(b.Columns)
	for i, column := range spec.Columns {
		if column.Type.NotNull && !spec.Need.Field(i).Unread {
			onlyAdded := spec.RetractionKey != nil && !slices.Contains(spec.RetractionKey, column.Name)
			b.required = append(b.required, requiredColumn{column.Name, b.Columns[i], onlyAdded})
		}
	}
	return b
}

// Skip counts a record that could not be read, and that the table's options say to pass over.
func (b *Builder) Skip() {
	if b.untold++; !b.onTrial {
		b.endTrial(true)
	}
}

// trier is a Decoder that embeds a Builder.
type trier interface {
	beginTrial()
	endTrial(counts bool)
}

func (b *Builder) beginTrial() { b.onTrial, b.untold = true, 0 }

func (b *Builder) endTrial(counts bool) {
	if counts && b.untold > 0 && b.skipped != nil {
		b.skipped(b.untold)
	}
	b.onTrial, b.untold = false, 0
}

func (b *Builder) findTexts(vectors []*vec.Vector) {
	for _, v := range vectors {
		if v.Layout == vec.LayoutBytes {
			b.texts = append(b.texts, v)
		}
		b.findTexts(v.Children)
	}
}

// Load implements Decoder.
func (b *Builder) Load(buffer []byte) { b.Data = buffer }

// Len implements Decoder.
func (b *Builder) Len() int { return b.rows }

// AddRow adds a row of NULLs and returns its position.
func (b *Builder) AddRow(kind types.RowKind) int {
	if b.rows == b.capacity {
		b.grow()
	}
	b.batch.Kinds[b.rows] = kind
	b.rows++
	return b.rows - 1
}

// SetKind changes what a row does to its table.
func (b *Builder) SetKind(row int, kind types.RowKind) { b.batch.Kinds[row] = kind }

// AddRows adds inserts of NULLs.
func (b *Builder) AddRows(count int) {
	for b.rows+count > b.capacity {
		b.grow()
	}
	clear(b.batch.Kinds[b.rows:][:count])
	b.rows += count
}

func (b *Builder) grow() {
	if b.capacity == 0 {
		b.batch.Reset(0)
	}
	b.capacity = max(2*b.capacity, vec.BatchRows)
	for _, column := range b.Columns {
		column.ExtendNull(b.capacity)
	}
	b.batch.Kinds = slices.Grow(b.batch.Kinds, b.capacity-len(b.batch.Kinds))[:b.capacity]
}

// DropRows takes back the rows from a position on.
func (b *Builder) DropRows(from int) {
	for ; b.rows > from; b.rows-- {
		for _, column := range b.Columns {
			column.SetNull(b.rows - 1)
		}
	}
}

// CheckRequired returns an error if a row lacks a value for a NOT NULL column.
func (b *Builder) CheckRequired(row int) *DataError {
	for _, column := range b.required {
		if column.vector.IsNull(row) && (!column.onlyAdded || b.batch.Kinds[row].Adds()) {
			return &DataError{Column: column.name, Problem: "there is no value, but the column is NOT NULL"}
		}
	}
	return nil
}

// HasRequired reports whether CheckRequired can fail.
func (b *Builder) HasRequired() bool { return len(b.required) > 0 }

// HasAllRequired is CheckRequired for all rows at once, and only says whether they pass.
func (b *Builder) HasAllRequired() bool {
	return !slices.ContainsFunc(b.required, func(column requiredColumn) bool { return column.vector.HasNullBefore(b.rows) })
}

// AppendPadded is append that copies a short part in one move, with whatever follows it, where both slices have room to spare.
func AppendPadded(dst, part []byte) []byte {
	const short = 16
	if len(part) > short || min(cap(part), cap(dst)-len(dst)) < short {
		return append(dst, part...)
	}
	*(*[short]byte)(dst[len(dst):][:short]) = [short]byte(part[:short])
	return dst[:len(dst)+len(part)]
}

// SetSpan makes a string of Data[start:end].
func SetSpan(v *vec.Vector, row, start, end int) {
	v.Spans[row] = vec.SpanOf(start, end)
	v.ClearNull(row)
}

// SetAppended writes a string that was built in place: data is b.Data with the string appended.
func (b *Builder) SetAppended(v *vec.Vector, row int, data []byte) {
	SetSpan(v, row, len(b.Data), len(data))
	b.Data = data
}

// AddElement adds a NULL element to the children of a collection, and returns its position.
func AddElement(list *vec.Vector) int {
	at := list.Children[0].Len()
	for _, child := range list.Children {
		child.GrowNull()
	}
	return at
}

// Take implements Decoder.
func (b *Builder) Take() *vec.Batch {
	for _, column := range b.Columns {
		column.Truncate(b.rows)
	}
	for _, text := range b.texts {
		text.Borrow(b.Data)
	}
	b.batch.Kinds, b.batch.Rows = b.batch.Kinds[:b.rows], vec.AllRows(b.rows)
	b.rows, b.capacity = 0, 0
	return &b.batch
}
