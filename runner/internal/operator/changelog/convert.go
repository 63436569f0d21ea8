package changelog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
)

// NewConverter returns the operator of TO_CHANGELOG or FROM_CHANGELOG.
func NewConverter(ctx *operator.Context, node *execnode.ProcessTableFunction) (operator.Operator, error) {
	codes, err := rex.ChangeCodes(node.Call.(*rex.Call))
	switch {
	case err != nil:
		return nil, err
	case !slices.EqualFunc(codes.Output.Types(), types.Schema(node.Call.Type().Fields).Types(), types.Type.SameValues):
		return nil, fmt.Errorf("the call's columns are not those of %s", codes.Output.Row())
	case codes.Codes != nil:
		return &toChangelog{codes, ctx.Out}, nil
	}
	return &fromChangelog{codes, ctx.Out}, nil
}

type toChangelog struct {
	function.ChangeCodes
	out *operator.Output
}

func (t *toChangelog) Process(_ int, batch *vec.Batch) error {
	for _, row := range batch.Rows {
		if code, ok := t.Codes[batch.Kinds[row]]; ok {
			added := t.out.Add(types.Insert)
			t.out.Columns[0].SetText(added, code)
			t.out.Copy(added, 1, batch.Columns, int(row))
		}
	}
	return nil
}

type fromChangelog struct {
	function.ChangeCodes
	out *operator.Output
}

func (f *fromChangelog) Process(_ int, batch *vec.Batch) error {
	codes := batch.Columns[f.Column]
	for _, row := range batch.Rows {
		if codes.IsNull(int(row)) {
			return f.unknown("NULL")
		}
		kind, ok := f.Kinds[codes.Text(int(row))]
		if !ok {
			return f.unknown(fmt.Sprintf("%.40q", codes.Text(int(row))))
		}
		added := f.out.Add(kind)
		f.out.Copy(added, 0, batch.Columns[:f.Column], int(row))
		f.out.Copy(added, f.Column, batch.Columns[f.Column+1:], int(row))
	}
	return nil
}

func (f *fromChangelog) unknown(code string) error {
	return operator.Failf("FROM_CHANGELOG gets the code %s, and knows only %s", code, strings.Join(slices.Sorted(maps.Keys(f.Kinds)), ", "))
}
