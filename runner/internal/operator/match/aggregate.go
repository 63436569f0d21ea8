package match

import (
	"cmp"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/internal/operator/aggregate"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

const (
	// A condition remembers its aggregate over more than fewRows, so that the next row adds only itself.
	fewRows = 16
	// rememberedBytes bounds what one call remembers.
	rememberedBytes = 16 << 20
)

// runs folds an aggregate over runs of a partition's rows.
type runs struct {
	history   history
	arguments *eval.Program
	rows      *vec.Batch
	// groups has one for each run that is remembered, under its partition and the serial of its first row.
	groups    *state.Keys
	table     *aggregate.Table
	remembers bool
}

// aggregate folds the rows of the one variable that the call's arguments name.
func (f *formula) aggregate(call *rex.Call) rex.Expr {
	f.readsOnlyNewRow = false
	term := allTerms
	args := rex.Rewrite(call, func(e rex.Expr) rex.Expr {
		if ref, ok := e.(*rex.PatternRef); ok {
			term = f.m.termOf(ref.Variable)
			return rex.Ref(f.ctx.Inputs[0], ref.Index)
		}
		return e
	}).(*rex.Call).Args
	f.reads(term, navigation{fromFirst: true})
	spec := aggregate.Spec{Env: f.ctx.Env, Calls: []relplan.AggCall{{Function: call.Function, Filter: relplan.NoFilter, Result: call.Result}}}
	for i, arg := range args {
		spec.Input, spec.Calls[0].Args = append(spec.Input, types.Field{Type: arg.Type()}), append(spec.Calls[0].Args, i)
	}
	r := &runs{history: f.m.history, rows: f.rows, groups: state.NewScratch(), remembers: f.term != allTerms && !rex.IsVolatile(call)}
	var compileErr, tableErr error
	r.arguments, compileErr = eval.Compile(nil, args, f.ctx.Env)
	r.table, tableErr = aggregate.NewTable(r.groups, "runs", spec)
	f.err = cmp.Or(f.err, compileErr, tableErr)
	return f.add(call.Result, func(a attempt, value *vec.Vector) error {
		from, to := a.rows(term)
		return r.fold(from, to, value)
	})
}

func (r *runs) fold(from, to int, result *vec.Vector) error {
	group := r.groupOf(from, to)
	for from += int(r.table.Rows(group)); from < to; from += r.rows.Len() {
		r.rows.Reset(min(to-from, vec.BatchRows))
		for row := range r.rows.Len() {
			state.DecodeRow(r.history.row(from+row), r.rows.Columns, row)
		}
		rows, columns, err := r.arguments.Run(r.rows.Columns, r.rows.Len(), r.rows.Rows)
		if err != nil {
			return err
		}
		r.table.Bind(columns)
		for _, row := range rows {
			r.table.Update(group, int(row), types.Insert)
		}
	}
	r.table.Results(group, []*vec.Vector{result}, 0)
	return r.table.Err()
}

// groupOf returns a group that has had some of the first rows of a run, or none.
func (r *runs) groupOf(from, to int) state.Key {
	if !r.remembers || to-from <= fewRows {
		group := r.groups.Lookup(nil, -1)
		r.table.Clear(group)
		return group
	}
	partition, serial := r.history.partition(), int64(r.history.serial(from))
	group := r.groups.Find(partition, serial)
	if group == 0 && r.groups.Size() > rememberedBytes {
		r.groups.Reset()
	} else if group != 0 && r.table.Rows(group) > int64(to-from) {
		r.table.Clear(group)
	}
	return r.groups.Lookup(partition, serial)
}
