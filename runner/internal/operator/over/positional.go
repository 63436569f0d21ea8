package over

import (
	"fmt"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/eval"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// positional is a function of a row's position in its partition, and not of its frame.
type positional interface {
	// step writes the result for the row that is loaded, which is the partition's next.
	step(key state.Key, followsPeer bool, results []*vec.Vector, row int) error
	clear(key state.Key)
}

// newPositional returns nil for a call that is an ordinary aggregate.
func (p *partitions) newPositional(index int, arguments types.Schema) (positional, error) {
	call := p.group.Calls[index]
	name := fmt.Sprintf("%s/%d", call.Function.Name, index)
	switch call.Function {
	case function.RowNumber, function.Rank, function.DenseRank:
		return &ranking{column: index, function: call.Function, counts: p.keys.Record(state.Spec{Name: name, Words: 2})}, nil
	case function.Lag:
		return p.newLag(index, name, arguments)
	}
	return nil, nil
}

// ranking is ROW_NUMBER, RANK or DENSE_RANK. Its words are the rows so far, and the last result.
type ranking struct {
	column   int
	function *function.Definition
	counts   *state.Record
}

func (r *ranking) step(key state.Key, followsPeer bool, results []*vec.Vector, row int) error {
	words, _ := r.counts.Edit(key)
	switch words[0]++; {
	case followsPeer && r.function != function.RowNumber:
	case r.function == function.DenseRank:
		words[1]++
	default:
		words[1] = words[0]
	}
	results[r.column].Ints[row] = words[1]
	return nil
}

func (r *ranking) clear(key state.Key) { r.counts.Clear(key) }

// lag is LAG(value [, offset [, default]]). It keeps as many values as the offset reaches back.
type lag struct {
	*partitions
	column       int
	program      *eval.Program
	ignoresNulls bool
	recent       *state.List
	encoded      []byte
}

func (p *partitions) newLag(index int, name string, arguments types.Schema) (positional, error) {
	call := p.group.Calls[index]
	if len(call.Args) > 1 && call.Args[1] < len(arguments)-len(p.constants) {
		return nil, source.Unsupportedf(source.Span{}, "LAG on a stream by an offset that is not a constant")
	}
	program, err := CompileOffsetArguments(call, arguments, p.ctx.Env)
	recent := p.keys.List(state.Spec{Name: name, Types: []types.Type{call.Result}})
	return &lag{partitions: p, column: index, program: program, ignoresNulls: call.IgnoreNulls, recent: recent}, err
}

func (l *lag) step(key state.Key, _ bool, results []*vec.Vector, row int) error {
	_, args, err := l.program.Run(l.arguments, 1, vec.AllRows(1))
	if err != nil {
		return err
	}
	value, offset, fallback, out := args[0], args[1].Ints[0], args[2], results[l.column]
	switch {
	case args[1].IsNull(0) || offset < 0:
		return operator.Failf("on a stream, the offset of LAG cannot be NULL or negative")
	case offset == 0:
		out.Set(row, value, 0)
		return nil
	case int64(l.recent.Len(key)) >= offset:
		state.DecodeValue(l.recent.Value(l.recent.First(key)), out, row)
	default:
		out.Set(row, fallback, 0)
	}
	if !l.ignoresNulls || !value.IsNull(0) {
		l.encoded = state.AppendValue(l.encoded[:0], value, 0)
		if l.recent.Append(key, l.encoded); int64(l.recent.Len(key)) > offset {
			l.recent.Remove(l.recent.First(key))
		}
	}
	return nil
}

func (l *lag) clear(key state.Key) { l.recent.Clear(key) }
