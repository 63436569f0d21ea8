package match

import (
	"fmt"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// formula is a condition or the measures. Each part of it that reads an attempt's rows becomes an
// operand, so that the rest is an ordinary expression over one row of operands.
type formula struct {
	ctx *operator.Context
	m   *automaton
	// term is the one that a condition defines.
	term int

	operands []operand
	values   []*vec.Vector
	program  *eval.Program
	rows     *vec.Batch
	err      error

	// A condition that reads only the new row has one answer for all attempts.
	readsOnlyNewRow, known, answer bool
	// columns has the input column of each operand, and answers the condition's for each row of a batch, or is empty.
	columns []int
	answers []bool
}

// operand writes the value that an attempt gives it into row 0.
type operand func(a attempt, value *vec.Vector) error

// navigation picks one of a term's rows.
type navigation struct {
	fromFirst bool
	offset    int
}

func newCondition(ctx *operator.Context, m *automaton, term int, condition rex.Expr) (*formula, error) {
	f := &formula{ctx: ctx, m: m, term: term, rows: vec.NewBatch(ctx.Inputs[0].Types()), readsOnlyNewRow: !rex.IsVolatile(condition)}
	m.volatile = m.volatile || rex.IsVolatile(condition)
	return f, f.compile(f.lift(condition, navigation{}), nil)
}

func newMeasures(ctx *operator.Context, m *automaton, columns types.Schema) (*formula, error) {
	f := &formula{ctx: ctx, m: m, term: allTerms, rows: vec.NewBatch(ctx.Inputs[0].Types())}
	measures := make([]rex.Expr, len(columns))
	for i, column := range columns {
		at := slices.IndexFunc(m.spec.Measures, func(e relplan.NamedExpr) bool { return e.Name == column.Name })
		if at < 0 {
			return nil, fmt.Errorf("the column %s is not a measure", column.Name)
		}
		measures[i] = f.lift(m.spec.Measures[at].Expr, navigation{})
	}
	return f, f.compile(nil, measures)
}

func (f *formula) compile(condition rex.Expr, measures []rex.Expr) error {
	if f.err == nil {
		f.program, f.err = eval.Compile(condition, measures, f.ctx.Env)
	}
	return f.err
}

// lift replaces the parts of an expression that read rows with references to operands.
func (f *formula) lift(e rex.Expr, nav navigation) rex.Expr {
	switch e := e.(type) {
	case *rex.PatternRef:
		return f.column(f.m.termOf(e.Variable), e.Index, nav)
	case *rex.InputRef:
		return f.column(allTerms, e.Index, nav)
	case *rex.Call:
		switch {
		case e.Function.Kind == function.KindAggregate:
			return f.aggregate(e)
		case e.Function == function.MatchRowtime, e.Function == function.MatchProctime:
			f.readsOnlyNewRow = false
			return f.add(e.Result, func(_ attempt, value *vec.Vector) error {
				value.SetTimestamp(0, f.m.now, 0)
				return nil
			})
		case len(e.Args) == 0:
		case e.Function == function.First, e.Function == function.Last:
			return f.lift(e.Args[0], navigation{fromFirst: e.Function == function.First, offset: offsetOf(e)})
		case e.Function == function.Prev && offsetOf(e) != 0:
			f.err = source.Unsupportedf(e.Span, "PREV with an offset, and neither does Flink")
		case e.Function == function.Prev, e.Function == function.Final, e.Function == function.Running:
			return f.lift(e.Args[0], nav)
		}
	}
	// A variable may have taken no row, which makes even a NOT NULL column NULL.
	lifted := rex.MapOperands(e, func(operand rex.Expr) rex.Expr { return f.lift(operand, nav) })
	if call, ok := lifted.(*rex.Call); ok && lifted != e {
		return rex.NewCall(call.Function, call.Result.AsNullable(), call.Args...)
	}
	return lifted
}

func offsetOf(call *rex.Call) int {
	if offset, ok := call.Args[len(call.Args)-1].(*rex.Literal); ok && len(call.Args) > 1 {
		return int(offset.Value.Int)
	}
	return 0
}

func (f *formula) add(t types.Type, read operand) rex.Expr {
	f.operands, f.values = append(f.operands, read), append(f.values, vec.New(t))
	return &rex.InputRef{Index: len(f.operands) - 1, Result: t.AsNullable()}
}

func (f *formula) reads(term int, nav navigation) {
	if r := (reading{term, nav}); f.term != allTerms && !slices.Contains(f.m.readings, r) {
		f.m.readings = append(f.m.readings, r)
	}
}

func (f *formula) column(term, column int, nav navigation) rex.Expr {
	f.readsOnlyNewRow = f.readsOnlyNewRow && nav == navigation{} && (term == f.term || term == allTerms)
	f.reads(term, nav)
	f.columns = append(f.columns, column)
	return f.add(f.ctx.Inputs[0][column].Type, func(a attempt, value *vec.Vector) error {
		from, to := a.rows(term)
		position := to - 1 - nav.offset
		if nav.fromFirst {
			position = from + nav.offset
		}
		if position < from || position >= to {
			value.SetNull(0)
			return nil
		}
		state.DecodeValue(state.SkipRow(f.m.history.row(position), f.rows.Columns[:column]), value, 0)
		return nil
	})
}

func (f *formula) evaluate(a attempt) (holds bool, measures []*vec.Vector, err error) {
	for i, read := range f.operands {
		f.values[i].Reset(1)
		if err := read(a, f.values[i]); err != nil {
			return false, nil, err
		}
	}
	kept, measures, err := f.program.Run(f.values, 1, vec.AllRows(1))
	return len(kept) > 0, measures, err
}

// holds tests a condition on an attempt that has just taken the new row. A nil condition holds.
func (f *formula) holds(a attempt) (_ bool, err error) {
	if f == nil {
		return true, nil
	}
	if !f.known {
		f.answer, _, err = f.evaluate(a)
		f.known = f.readsOnlyNewRow
	}
	return f.answer, err
}

func (f *formula) isKnownToFail() bool { return f != nil && f.known && !f.answer }

// foresee leaves no answers where a row fails the evaluation, since no attempt may ever ask about that row.
func (f *formula) foresee(rows *vec.Batch) {
	if f == nil || !f.readsOnlyNewRow {
		return
	}
	f.answers = f.answers[:0]
	if kept, _, err := f.program.Run(state.Select(nil, rows.Columns, f.columns), rows.Len(), rows.Rows); err == nil {
		f.answers = append(f.answers, make([]bool, rows.Len())...)
		for _, row := range kept {
			f.answers[row] = true
		}
	}
}

// begin says that there is a new row, at a place among the foreseen ones or at -1.
func (f *formula) begin(foreseen int) {
	if f == nil {
		return
	}
	if f.known = foreseen >= 0 && len(f.answers) > 0; f.known {
		f.answer = f.answers[foreseen]
	}
}
