package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/tool/gateway/rest"
	"github.com/fsqlc/fsqlc/validate"
)

// result is what a statement gives.
type result struct {
	columns types.Schema
	// settings hold the time zone of the rows' text.
	settings settings.Settings
	kind     string
	isQuery  bool
	jobID    string
	rows     *pager
}

// encodedPage has its rows apart, since encoding/json would take longer to check them than it takes to spell them.
type encodedPage struct {
	rest.Page
	rows []byte
}

func (p *encodedPage) write(w io.Writer) error {
	text, err := json.Marshal(p.Page)
	if err != nil {
		return err
	}
	// Within a string, a quote is escaped.
	const noRows = `"data":[]`
	end := len(text)
	if p.Results != nil {
		end = bytes.LastIndex(text, []byte(noRows)) + len(noRows) - 1
	}
	_, err = (&net.Buffers{text[:end], p.rows, text[end:], []byte("\n")}).WriteTo(w)
	return err
}

func (r *result) page(ctx context.Context, token int64, format rest.RowFormat) (*encodedPage, error) {
	encode, err := newRowEncoder(r.columns, r.settings, format)
	if err != nil {
		return nil, statementError{error: err}
	}
	batch, err := r.rows.fetch(ctx, token)
	if err != nil {
		return nil, err
	}
	page := &encodedPage{Page: rest.Page{
		ResultType: rest.EndOfStream, IsQueryResult: &r.isQuery, JobID: r.jobID, ResultKind: r.kind,
		Results: &rest.Results{Columns: rest.ColumnsOf(r.columns), RowFormat: format, Data: []rest.Row{}},
	}}
	if batch != nil {
		page.ResultType = rest.Payload
		page.rows, err = encode(batch)
	}
	return page, err
}

// fixedResult is one whose rows are all known. fill adds them.
func fixedResult(columns types.Schema, fill func(*vec.Batch)) *result {
	r := &result{columns: columns, kind: rest.SuccessWithContent, rows: newPager(columns)}
	fill(r.rows.filling)
	r.rows.end(nil)
	return r
}

// The columns of SHOW and DESCRIBE that hold a truth value, and those in which an empty cell is NULL.
var (
	truthColumns    = []string{"null", "used"}
	optionalColumns = []string{"key", "extras", "watermark", "comment"}
)

func listingResult(listing *validate.Result) *result {
	columns := make(types.Schema, len(listing.Columns))
	for i, name := range listing.Columns {
		if columns[i] = (types.Field{Name: name, Type: types.String}); slices.Contains(truthColumns, name) {
			columns[i].Type = types.Boolean
		}
	}
	return fixedResult(columns, func(batch *vec.Batch) {
		for _, cells := range listing.Rows {
			row := batch.Grow(types.Insert)
			for i, cell := range cells {
				switch column := batch.Columns[i]; {
				case column.Type.Kind == types.KindBoolean:
					column.SetBool(row, cell == "TRUE")
				case cell == "" && slices.Contains(optionalColumns, columns[i].Name):
					column.SetNull(row)
				default:
					column.SetText(row, cell)
				}
			}
		}
	})
}

func textResult(column, text string) *result {
	return listingResult(&validate.Result{Columns: []string{column}, Rows: [][]string{{text}}})
}

func okResult() *result {
	r := textResult("result", "OK")
	r.kind = rest.Success
	return r
}
