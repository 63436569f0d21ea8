package stateless

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
)

type correlate struct {
	out       *operator.Output
	outer     bool
	arguments *eval.Program
	function  tableFunction
	// condition is nil where every row of the function joins.
	condition *eval.Program
	// found takes the function's rows, and hands them to join.
	found *operator.Output
	parts *operator.Copier

	input *vec.Batch
	// row is the input row in hand, and origins has the input row of each row found before it.
	row     int32
	origins []int32
	// paddings are the found rows that stand for none. An outer join adds one after those of each input row.
	paddings []int32
	// matched says that a row was kept since the last padding.
	matched            bool
	candidates, padded []int32
	joined             vec.Batch
}

// NewCorrelate returns an operator that joins each row with the rows that a table function gives for it.
func NewCorrelate(ctx *operator.Context, node *execnode.Correlate) (operator.Operator, error) {
	c := &correlate{out: ctx.Out, outer: node.Type == relplan.LeftJoin}
	var columns []types.Type
	for _, column := range ctx.Out.Columns[len(ctx.Inputs[0]):] {
		columns = append(columns, column.Type)
	}
	c.found = operator.NewOutput(columns, vec.BatchRows, c.join)
	c.joined.Columns = append(vec.NewBatch(ctx.Inputs[0].Types()).Columns, c.found.Columns...)
	call := readingInput(node.Call, ctx.Inputs[0]).(*rex.Call)
	arguments, function, err := bindTableFunction(call, columns)
	if err != nil {
		return nil, err
	}
	c.function, c.parts = function, c.found.Copier(0)
	if c.arguments, err = eval.Compile(nil, arguments, ctx.Env); err != nil || node.Condition == nil {
		return c, err
	}
	c.condition, err = eval.Compile(node.Condition, nil, ctx.Env)
	return c, err
}

// readingInput turns the fields of a correlation variable into columns of the input.
func readingInput(e rex.Expr, input types.Schema) rex.Expr {
	return rex.Rewrite(e, func(part rex.Expr) rex.Expr {
		if access, ok := part.(*rex.FieldAccess); ok && access.Index < len(input) {
			if _, ok := access.Row.(*rex.CorrelVariable); ok {
				return rex.Ref(input, access.Index)
			}
		}
		return part
	})
}

func (c *correlate) Process(_ int, batch *vec.Batch) error {
	_, arguments, err := c.arguments.Run(batch.Columns, batch.Len(), batch.Rows)
	if err != nil {
		return err
	}
	c.input = batch
	c.parts.From(c.function.parts(arguments))
	for _, c.row = range batch.Rows {
		if c.function.generate(c.found, c.parts, arguments, int(c.row)); c.outer {
			at := c.found.Add(types.Insert)
			c.found.SetNulls(at, 0, len(c.found.Columns))
			c.paddings = append(c.paddings, int32(at))
		}
		if c.noteOrigins(c.found.Len()); c.found.Err() != nil {
			return c.found.Err()
		}
	}
	c.found.Flush()
	return c.found.Err()
}

func (c *correlate) noteOrigins(count int) {
	for len(c.origins) < count {
		c.origins = append(c.origins, c.row)
	}
}

func (c *correlate) join(found *vec.Batch) error {
	c.noteOrigins(found.Len())
	rows, err := c.keptOf(found)
	if err != nil {
		return err
	}
	for i, column := range c.input.Columns {
		c.joined.Columns[i].Mirror(column, c.origins)
	}
	c.joined.Kinds = c.joined.Kinds[:0]
	for _, origin := range c.origins {
		c.joined.Kinds = append(c.joined.Kinds, c.input.Kinds[origin])
	}
	// Whoever copies the rows copies an input row as often as it repeats.
	const mostBatches = 16
	repeats := max(mostBatches*vec.BatchBytes/max(c.input.DataSize(), 1), 1)
	for len(rows) > 0 {
		end := min(repeats, len(rows))
		for end < len(rows) && c.origins[rows[end]] != c.origins[rows[end-repeats]] {
			end++
		}
		c.joined.Rows, rows = rows[:end], rows[end:]
		c.out.Forward(&c.joined)
	}
	c.origins, c.paddings = c.origins[:0], c.paddings[:0]
	return c.out.Err()
}

// keptOf returns the found rows that pass the condition, and the padding of each input row that has none.
func (c *correlate) keptOf(found *vec.Batch) (rows []int32, err error) {
	rows = found.Rows
	if c.outer {
		c.candidates = c.candidates[:0]
		next := 0
		for _, row := range rows {
			if next < len(c.paddings) && c.paddings[next] == row {
				next++
			} else {
				c.candidates = append(c.candidates, row)
			}
		}
		rows = c.candidates
	}
	if c.condition != nil {
		if rows, _, err = c.condition.Run(found.Columns, found.Len(), rows); err != nil {
			return nil, err
		}
	}
	if !c.outer {
		return rows, nil
	}
	c.padded = c.padded[:0]
	for _, padding := range c.paddings {
		for ; len(rows) > 0 && rows[0] < padding; rows = rows[1:] {
			c.padded, c.matched = append(c.padded, rows[0]), true
		}
		if !c.matched {
			c.padded = append(c.padded, padding)
		}
		c.matched = false
	}
	c.padded, c.matched = append(c.padded, rows...), c.matched || len(rows) > 0
	return c.padded, nil
}
