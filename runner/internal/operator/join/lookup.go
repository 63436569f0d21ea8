package join

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/catalog/types"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
)

// Finder appends to found the rows of a table that have the keys at row.
type Finder interface {
	Find(ctx context.Context, keys []*vec.Vector, row int, found *vec.Batch) error
}

// batchFinder also takes many rows at once, and returns the row that asked for each that it found.
type batchFinder interface {
	FindAll(ctx context.Context, keys []*vec.Vector, rows []int32, found *vec.Batch) ([]int32, error)
}

// lookup asks an outside table for each row, and keeps nothing.
type lookup struct {
	ctx    *operator.Context
	table  Finder
	padded bool
	retry  execnode.LookupRetry
	// keys gives the rows worth a lookup and their keys, project the table's side of the joined rows.
	keys, project, condition *eval.Program

	found, joined *vec.Batch
	// askerAt and foundAt are where the columns of each side start in joined.
	askerAt, foundAt int
	// askers has, for each row of found, the input row that asked for it.
	askers []int32
}

// LookupKeys returns the key columns of the table, in the order in which a Finder gets their values.
func LookupKeys(join *execnode.LookupJoin) []int { return slices.Sorted(maps.Keys(join.Keys)) }

// NewLookup returns a join with the present rows of an outside table.
func NewLookup(ctx *operator.Context, join *execnode.LookupJoin, table Finder) (operator.Operator, error) {
	return newLookup(ctx, join, table, left)
}

// newLookup returns the lookups of one input. The joined rows have the columns of the left input first, whichever that is.
func newLookup(ctx *operator.Context, join *execnode.LookupJoin, table Finder, asker int) (_ *lookup, err error) {
	if join.Materialize {
		return nil, source.Unsupportedf(source.Span{}, "a lookup join that materializes its results")
	}
	j := &lookup{ctx: ctx, table: table, padded: join.Type.PadsRight(), found: vec.NewBatch(join.Table.Output.Types())}
	if join.Retry != nil {
		j.retry = *join.Retry
	}
	var keys []rex.Expr
	for _, column := range LookupKeys(join) {
		var key rex.Expr = join.Keys[column].Constant
		if join.Keys[column].Constant == nil {
			key = rex.Ref(ctx.Inputs[asker], join.Keys[column].Column)
		}
		if want := join.Table.Output[column].Type; !key.Type().SameValues(want) && !want.IsText() {
			key = rex.Cast(key, want.AsNullable())
		}
		keys = append(keys, key)
	}
	projection := join.Projection
	if projection == nil {
		projection = rex.Refs(join.Table.Output)
	}
	var foundTypes []types.Type
	for _, e := range projection {
		foundTypes = append(foundTypes, e.Type())
	}
	if j.foundAt = len(ctx.Inputs[asker]); asker == right {
		j.askerAt, j.foundAt = len(foundTypes), 0
	}
	j.joined = vec.NewBatch(slices.Insert(ctx.Inputs[asker].Types(), j.foundAt, foundTypes...))
	if j.keys, err = eval.Compile(join.PreFilter, keys, ctx.Env); err != nil {
		return nil, err
	}
	if j.project, err = eval.Compile(join.Filter, projection, ctx.Env); err != nil {
		return nil, err
	}
	j.condition, err = eval.Compile(join.Condition, nil, ctx.Env)
	return j, err
}

func (j *lookup) Process(_ int, batch *vec.Batch) error {
	asking, keys, err := j.keys.Run(batch.Columns, batch.Len(), batch.Rows)
	if err != nil {
		return err
	}
	if err := j.findAll(keys, asking); err != nil {
		return err
	}
	matches, err := j.match(batch)
	if err != nil {
		return err
	}
	width := len(batch.Columns)
	for _, row := range batch.Rows {
		if j.padded && (len(matches) == 0 || j.askers[matches[0]] != row) {
			at := j.ctx.Out.Add(batch.Kinds[row])
			j.ctx.Out.Copy(at, 0, batch.Columns, int(row))
			j.ctx.Out.SetNulls(at, width, len(j.joined.Columns)-width)
		}
		for ; len(matches) > 0 && j.askers[matches[0]] == row; matches = matches[1:] {
			j.ctx.Out.Copy(j.ctx.Out.Add(batch.Kinds[row]), 0, j.joined.Columns, int(matches[0]))
		}
	}
	return nil
}

func (j *lookup) findAll(keys []*vec.Vector, rows []int32) (err error) {
	j.found.Reset(0)
	if table, ok := j.table.(batchFinder); ok && j.retry.MaxAttempts <= 1 {
		j.askers, err = table.FindAll(j.ctx.Job, keys, rows, j.found)
		return err
	}
	j.askers = j.askers[:0]
	for _, row := range rows {
		if err := j.find(keys, row); err != nil {
			return err
		}
	}
	return nil
}

func (j *lookup) find(keys []*vec.Vector, row int32) error {
	for attempt := 1; ; attempt++ {
		if err := j.table.Find(j.ctx.Job, keys, int(row), j.found); err != nil {
			return err
		}
		if j.found.Len() > len(j.askers) || attempt >= j.retry.MaxAttempts {
			break
		}
		select {
		case <-time.After(time.Duration(j.retry.DelayMillis) * time.Millisecond):
		case <-j.ctx.Job.Done():
			return j.ctx.Job.Err()
		}
	}
	for len(j.askers) < j.found.Len() {
		j.askers = append(j.askers, row)
	}
	return nil
}

// match lays each found row beside its asker in joined, and returns the positions that pass both conditions.
func (j *lookup) match(batch *vec.Batch) ([]int32, error) {
	kept, projected, err := j.project.Run(j.found.Columns, j.found.Len(), j.found.Rows)
	if err != nil {
		return nil, err
	}
	for i, position := range kept {
		j.askers[i] = j.askers[position]
	}
	j.askers = j.askers[:len(kept)]
	view(j.joined.Columns[j.askerAt:], batch.Columns, j.askers)
	view(j.joined.Columns[j.foundAt:], projected, kept)
	matches, _, err := j.condition.Run(j.joined.Columns, len(kept), vec.AllRows(len(kept)))
	return matches, err
}
