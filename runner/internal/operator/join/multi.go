package join

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// multi keeps the rows of each input under the key that all share, and no joined row. For each change it
// walks the inputs from left to right, with one row chosen of each, and tests the next input's rows as a vector.
type multi struct {
	out    *operator.Output
	table  *state.Keys
	inputs []*multiInput

	// The change in hand: its key and its input. Its row is the only one of that input's decoded rows.
	key     state.Key
	changed int
	// flips says that the change adds or removes a row, and does not only replace one.
	flips bool
	err   error
}

type multiInput struct {
	stored    *storedRows
	keys      []int
	padded    bool
	condition *eval.Program
	// reads are the columns that the condition reads, and tested those of this input that any condition does.
	reads  []multiColumn
	tested []int
	first  int
	// pins are the equalities, beside the common key, by which its rows are looked up.
	pins []pin

	// decoded has the stored rows that may match, and loaded says that they are all those of the key in hand.
	decoded *vec.Batch
	loaded  bool
	// others has some of the stored rows of the input that changes.
	others *vec.Batch
	// chosen is the row of decoded that the walk has picked, or noRow.
	chosen                int32
	pairs                 *vec.Batch
	repeated, matches     []int32
	before, after, sought []byte
}

type multiColumn struct{ input, column int }

// pin says that an input's rows match only where one of their finders gives the value of another input's column.
type pin struct {
	finder int
	to     multiColumn
}

// noRow stands for the NULLs with which a left join pads.
const noRow = -1

// NewMulti returns a multi-way join.
func NewMulti(ctx *operator.Context, node *execnode.Node, join *execnode.MultiJoin) (operator.Operator, error) {
	j := &multi{out: ctx.Out}
	equalities := relplan.JoinEqualities(ctx.Inputs, join.Conditions)
	common := relplan.CommonJoinKey(len(ctx.Inputs), equalities)
	j.table = ctx.State.Keys(state.Spec{Name: "join-keys", Types: ctx.Inputs[0].Select(common[0]).Types()})
	var columns []multiColumn
	for i, input := range ctx.Inputs {
		sent := node.Inputs[i].InputProperty(0).Distribution
		if !slices.Equal(sent.Keys, common[i]) || sent.Kind != execnode.Hash && sent.Kind != execnode.Singleton {
			return nil, source.Unsupportedf(node.Span, "a multi-way join whose inputs are not distributed by the key that its conditions give them").
				WithHelp("compile the job with fsqlc")
		}
		spec := state.Spec{Name: "input-" + strconv.Itoa(i), Types: input.Types(), TTL: node.TTL(i)}
		in := &multiInput{
			stored: newStoredRows(j.table, spec, common[i], join.InputKeys[i]), keys: common[i],
			padded: join.Types[i] == relplan.LeftJoin, first: len(columns), decoded: vec.NewBatch(spec.Types), others: vec.NewBatch(spec.Types),
		}
		j.inputs = append(j.inputs, in)
		for column := range input {
			columns = append(columns, multiColumn{i, column})
		}
		read := rex.Inputs(join.Conditions[i])
		for _, ordinal := range read {
			c := columns[ordinal]
			in.reads, j.inputs[c.input].tested = append(in.reads, c), append(j.inputs[c.input].tested, c.column)
		}
		in.pairs = vec.NewBatch(node.Output.Select(read).AsNullable().Types())
		var err error
		if in.condition, err = eval.Compile(rex.Keeping(len(columns), read).Expr(join.Conditions[i]), nil, ctx.Env); err != nil {
			return nil, err
		}
	}
	for _, e := range equalities {
		a, b := multiColumn{e.LeftInput, e.LeftColumn}, multiColumn{e.RightInput, e.RightColumn}
		if !slices.Contains(common[b.input], b.column) && operator.EqualByBytes(ctx.Inputs[a.input][a.column].Type, ctx.Inputs[b.input][b.column].Type) {
			j.inputs[a.input].pin(a.column, b)
			j.inputs[b.input].pin(b.column, a)
		}
	}
	return j, nil
}

func (in *multiInput) pin(column int, to multiColumn) {
	in.pins = append(in.pins, pin{in.stored.findBy(state.ColumnOf(in.decoded.Columns, column)), to})
}

func (j *multi) Process(input int, batch *vec.Batch) error {
	in := j.inputs[input]
	j.changed = input
	for i, key := range j.table.Resolve(batch, in.keys) {
		row := int(batch.Rows[i])
		j.key = key
		if slices.ContainsFunc(in.keys, func(column int) bool { return batch.Columns[column].IsNull(row) }) {
			j.passUnmatched(batch, row)
		} else {
			j.apply(in, batch, row)
		}
	}
	return j.err
}

// passUnmatched handles a row whose key has a NULL. It matches nothing, now or later, and so is not stored.
func (j *multi) passUnmatched(batch *vec.Batch, row int) {
	if j.changed == 0 && !slices.ContainsFunc(j.inputs[1:], func(in *multiInput) bool { return !in.padded }) {
		at := j.out.Add(batch.Kinds[row])
		j.out.Copy(at, 0, batch.Columns, row)
		j.out.SetNulls(at, len(batch.Columns), len(j.out.Columns)-len(batch.Columns))
	}
}

// apply takes the row that a change retracts or replaces out of the state, joins, and stores what it adds.
func (j *multi) apply(in *multiInput, batch *vec.Batch, row int) {
	kind := batch.Kinds[row]
	var old []byte
	if !kind.Adds() || in.stored.upsertKey != nil {
		if chain, e := in.stored.find(j.key, batch.Columns, row); e != 0 {
			old = slices.Clone(chain.Value(e))
			chain.Remove(e)
		}
	}
	j.flips = old != nil || kind.Adds()
	if old != nil {
		at := j.changedRow()
		state.DecodeRow(old, in.decoded.Columns, at)
		in.before = state.AppendColumns(in.before[:0], in.decoded.Columns, in.tested, at)
		in.after = state.AppendColumns(in.after[:0], batch.Columns, in.tested, row)
		switch {
		case !kind.Adds():
			j.walk(0, kind)
			return
		case bytes.Equal(in.before, in.after):
			j.flips = false
		default:
			// The new version may match other rows than the old did.
			j.walk(0, types.Delete)
		}
	}
	at := j.changedRow()
	for c, column := range batch.Columns {
		in.decoded.Columns[c].Set(at, column, row)
	}
	if j.walk(0, kind); kind.Adds() {
		in.stored.add(j.key, batch.Columns, row)
	}
}

// changedRow makes room for the row of the change.
func (j *multi) changedRow() int {
	for _, in := range j.inputs {
		in.loaded = false
	}
	in := j.inputs[j.changed]
	in.decoded.Reset(0)
	in.chosen = int32(in.decoded.Grow(types.Insert))
	return int(in.chosen)
}
