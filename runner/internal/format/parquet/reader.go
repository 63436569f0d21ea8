package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
)

// fileReader reads the row groups that start within a split.
type fileReader struct {
	*format.Builder
	split  format.Split
	zone   *datetime.Zone
	inUTC  bool
	file   *parquet.File
	leaves []*leaf
	// byFlink says that Flink wrote the file. It moves every timestamp by its zone, whatever the file says of it.
	byFlink bool
	content *watchedContent
	filter  partFilter
	// skipped marks the row groups in which no row passes the filter.
	skipped []bool
	// group is the next row group. position is the current one's number from 1 and the rows passed, and wanted is what is left of it.
	group    int
	position format.Position
	wanted   []span
	// batchRows follows the width of the last rows, which a file's sizes do not tell where it has dictionaries.
	batchRows int
}

// watchedContent remembers a read that failed, which the library reports as damage.
type watchedContent struct {
	io.ReaderAt
	failure error
}

func (c *watchedContent) ReadAt(data []byte, offset int64) (int, error) {
	n, err := c.ReaderAt.ReadAt(data, offset)
	if err != nil && !errors.Is(err, io.EOF) && offset >= 0 {
		c.failure = err
	}
	return n, err
}

// guard turns the library's panics over damaged files into errors, and names the file in all errors.
func (r *fileReader) guard(err *error) {
	if problem := recover(); problem != nil {
		*err = fmt.Errorf("the file is damaged: %v", problem)
	}
	if *err = cmp.Or(r.content.failure, *err); *err != nil && !errors.Is(*err, io.EOF) {
		*err = format.Locate(*err, r.split.Path)
	}
}

// lenientCodec takes the empty content that a page of only NULLs may have.
type lenientCodec struct{ compress.Codec }

func (c lenientCodec) Decode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return c.Codec.Decode(dst, src)
}

func openFile(spec format.DecodeSpec, zone *time.Location, filter rex.Expr, split format.Split) (_ format.FileReader, err error) {
	r := &fileReader{Builder: format.NewBuilder(spec), split: split, zone: datetime.NewZone(zone), content: &watchedContent{ReaderAt: split.Content}}
	r.batchRows, r.inUTC = operator.UnmeasuredRows, isUTC(zone)
	defer r.guard(&err)
	var lenient []compress.Codec
	for _, codec := range codecs {
		lenient = append(lenient, lenientCodec{codec})
	}
	r.file, err = parquet.OpenFile(r.content, split.Content.Size(), parquet.FileCompressionCodecs(lenient...),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
	if err != nil {
		return nil, format.Problemf("the file is not Parquet, or is damaged: %v", err)
	}
	r.byFlink = r.file.Root().Name() == flinkSchema && strings.HasPrefix(r.file.Metadata().CreatedBy, "parquet-mr")
	if err = r.bindFields(r.file.Root(), nil, "", spec.Columns, r.Columns, spec.Need); err == nil {
		err = r.bindFilter(filter, spec.Columns)
	}
	if err == nil {
		r.skipped, err = r.ruledOut(len(r.file.RowGroups()), r.groupBound)
	}
	return r, err
}

// bindFields finds the leaves that the needed fields of a ROW are stored in. A field that the file lacks stays NULL.
func (r *fileReader) bindFields(
	group *parquet.Column, path []step, prefix string, fields []types.Field, vectors []*vec.Vector, need format.Need,
) error {
	var names []string
	for _, column := range group.Columns() {
		names = append(names, column.Name())
	}
	for i, field := range fields {
		if at := format.FindField(names, field.Name); at >= 0 && !need.Field(i).Unread {
			if err := r.bind(group.Columns()[at], false, path, prefix+field.Name, vectors[i], need.Field(i)); err != nil {
				return err
			}
		}
	}
	return nil
}

// bind ties a vector to a column. isElement says that the column's own repetition is already a list in the path.
func (r *fileReader) bind(column *parquet.Column, isElement bool, path []step, name string, v *vec.Vector, need format.Need) error {
	defined := byte(column.MaxDefinitionLevel())
	switch {
	case v.Type.IsCollection():
		return r.bindCollection(column, isElement, path, name, v)
	case column.Repeated() && !isElement, column.Leaf() == v.Type.IsComposite():
		return mismatch(column, name, v)
	case column.Leaf():
		convert := r.converter(column.Type(), v)
		if convert == nil {
			return mismatch(column, name, v)
		}
		r.leaves = append(r.leaves, newLeaf(column, path, name, v, convert))
		return nil
	}
	path, before := append(slices.Clip(path), step{vector: v, defined: defined}), len(r.leaves)
	if err := r.bindFields(column, path, name+".", v.Type.Fields, v.Children, need); err != nil {
		return err
	}
	if len(r.leaves) == before { // Any leaf's levels say where the ROW is NULL.
		for !column.Leaf() {
			column = column.Columns()[0]
		}
		r.leaves = append(r.leaves, newLeaf(column, path, name, nil, nil))
	}
	return nil
}

// bindCollection takes a list or map in the standard three levels, or in the two or one of older writers.
func (r *fileReader) bindCollection(column *parquet.Column, isElement bool, path []step, name string, v *vec.Vector) error {
	repeated, defined := column, column.MaxDefinitionLevel()-1
	if !column.Repeated() || isElement {
		if len(column.Columns()) != 1 || !column.Columns()[0].Repeated() {
			return mismatch(column, name, v)
		}
		repeated, defined = column.Columns()[0], column.MaxDefinitionLevel()
	}
	path = append(slices.Clip(path), step{vector: v, defined: byte(defined), repeats: byte(repeated.MaxRepetitionLevel())})
	parts := repeated.Columns()
	if v.Type.Kind != types.KindArray {
		if len(parts) != 2 {
			return mismatch(column, name, v)
		}
		return cmp.Or(r.bind(parts[0], false, path, name, v.Children[0], format.Need{}),
			r.bind(parts[1], false, path, name, v.Children[1], format.Need{}))
	}
	if len(parts) == 1 && repeated != column && repeated.Name() != "array" && !strings.HasSuffix(repeated.Name(), "_tuple") {
		return r.bind(parts[0], false, path, name, v.Children[0], format.Need{})
	}
	return r.bind(repeated, true, path, name, v.Children[0], format.Need{})
}

func mismatch(column *parquet.Column, name string, v *vec.Vector) error {
	stored := "a group"
	if column.Repeated() {
		stored = "a list"
	} else if column.Leaf() {
		stored = column.Type().String()
	}
	return format.Problemf("the file has %s, which cannot be read as %s", stored, v.Type.AsNullable()).In(name)
}

func (r *fileReader) Position() format.Position { return r.position }

func (r *fileReader) Read() (_ *vec.Batch, err error) {
	defer r.guard(&err)
	for {
		if err := r.reachWanted(); err != nil {
			return nil, err
		}
		rows, resume := min(r.wanted[0].end-r.position.Rows, int64(r.batchRows)), r.split.Resume
		alreadyRead := r.position.Before(resume)
		if alreadyRead {
			rows = min(rows, resume.Rows-r.position.Rows)
		}
		if err := r.readRows(int(rows)); err != nil {
			return nil, err
		}
		if batch := r.Take(); !alreadyRead {
			return batch, nil
		}
	}
}

// reachWanted goes on to the next row that may pass the filter, or returns io.EOF.
func (r *fileReader) reachWanted() error {
	for len(r.wanted) == 0 || r.position.Rows >= r.wanted[0].end {
		if len(r.wanted) > 0 {
			r.wanted = r.wanted[1:]
		} else if err := r.nextGroup(); err != nil {
			return err
		}
	}
	if start := r.wanted[0].start; r.position.Rows < start {
		for _, l := range r.leaves {
			if err := l.skip(r.position.Rows, start); err != nil {
				return err
			}
		}
		r.position.Rows = start
	}
	return nil
}

func (r *fileReader) nextGroup() (err error) {
	for _, l := range r.leaves {
		l.close()
	}
	for groups := r.file.RowGroups(); r.group < len(groups); {
		group, stored := groups[r.group], r.file.Metadata().RowGroups[r.group]
		r.group++
		// The middle deals groups of even size out evenly.
		first, last := stored.Columns[0].MetaData, stored.Columns[len(stored.Columns)-1].MetaData
		middle := (first.DataPageOffset + last.DataPageOffset) / 2
		if middle < r.split.Start || middle >= r.split.End || int64(r.group) < r.split.Resume.Offset || r.skipped[r.group-1] {
			continue
		}
		for _, l := range r.leaves {
			l.chunk = group.ColumnChunks()[l.index]
			l.pages = l.chunk.Pages()
		}
		r.position = format.Position{Offset: int64(r.group)}
		r.wanted, err = r.wantedSpans(group)
		return err
	}
	return io.EOF
}

func (r *fileReader) readRows(rows int) error {
	r.Load(r.Data[:0])
	r.AddRows(rows)
	for _, l := range r.leaves {
		if err := l.read(rows); err != nil {
			return err
		}
	}
	for row, complete := 0, r.HasAllRequired(); row < rows && !complete; row++ {
		if problem := r.CheckRequired(row); problem != nil {
			return format.Locate(problem, fmt.Sprintf("%s, row group %d, row %d", r.split.Path, r.group, r.position.Rows+int64(row)+1))
		}
	}
	r.position.Rows += int64(rows)
	if rows == r.batchRows || len(r.Data) > vec.BatchBytes {
		r.batchRows = min(operator.RowsWithin(rows, len(r.Data)), vec.BatchRows)
	}
	return nil
}
