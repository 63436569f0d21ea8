package physical

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// call describes the operators that call a table function, a model or an asynchronous function.
func (d describer) call() Description {
	name := named(execnode.ClassOf(d.Operator).Name)
	switch op := d.Operator.(type) {
	case *execnode.Correlate:
		return d.correlate(name, op)
	case *execnode.AsyncCorrelate:
		return d.correlate(name, &op.Correlate)
	case *execnode.AsyncCalc:
		return name.With("select", projectionList(op.Projection, d.exprs, d.Columns))
	case *execnode.ProcessTableFunction:
		return name.With("invocation", rex.String(op.Call)).With("uid", *cmp.Or(op.UID, new("null"))).
			With("select", strings.Join(d.Columns.Names(), ",")).With("rowType", rex.RecordTypeName(d.Columns))
	case *execnode.Predict:
		features := each(op.Spec.Features, func(key execnode.LookupKey) string { return d.in[key.Column].Name })
		return name.With("invocation", PredictText(op.Model.Model, features, op.Spec.Config)).With("rowType", rex.RecordTypeName(d.Columns))
	case *execnode.VectorSearch:
		return d.vectorSearch(name, op)
	}
	return Description{}
}

func (d describer) correlate(name Description, op *execnode.Correlate) Description {
	brief := rex.Formatter{Style: rex.BriefPrefix, Names: d.exprs.Names}
	call, rowType := op.Call.(*rex.Call), rex.RecordTypeName(d.Columns)
	// With no input column, Flink's node has the very type that the function returns.
	if len(d.in) == 0 && call.Result.Kind == types.KindRow {
		rowType = rex.TypeName(d.Columns.Row())
	}
	return name.With("invocation", rex.String(call)).
		With("correlate", "table("+call.Function.Name+"("+strings.Join(each(call.Args, brief.Format), ",")+"))").
		With("select", strings.Join(d.Columns.Names(), ",")).With("rowType", rowType).
		With("joinType", strings.ToUpper(op.Type.String())).
		WithIf(op.Condition != nil, "condition", formatOptional(op.Condition, rex.Formatter{}))
}

// PredictText writes a call of ML_PREDICT.
func PredictText(model *relplan.Table, features []string, config map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(config)) {
		pairs = append(pairs, rex.String(rex.Text(key)), rex.String(rex.Text(config[key])))
	}
	last := "DEFAULT()"
	if pairs != nil {
		last = "MAP(" + list(pairs) + ")"
	}
	return fmt.Sprintf("ML_PREDICT(TABLE(#0), Model(MODEL %s), %s, %s)", model.ID, rex.String(rex.Described(features)), last)
}

func (d describer) vectorSearch(name Description, op *execnode.VectorSearch) Description {
	name = name.With("table", op.Table.Source.Table.ID).With("joinType", joinTypeText(op.Spec.Type))
	for column, key := range op.Spec.Columns {
		name = name.With("columnToSearch", op.Table.Output[column].Name).With("columnToQuery", d.in[key.Column].Name)
	}
	config := each(slices.Sorted(maps.Keys(op.Spec.Config)), func(key string) string { return key + "=" + op.Spec.Config[key] })
	return name.With("topK", op.Spec.Count.Constant.Value.Int).WithIf(len(config) > 0, "config", "{"+list(config)+"}").
		With("select", list(slices.Concat(d.in, op.Spec.Output).Names()))
}
