package join

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// walk emits, with a kind, every joined row that begins with the rows chosen of the inputs before this one.
func (j *multi) walk(input int, kind types.RowKind) {
	if input == len(j.inputs) {
		j.emit(kind)
		return
	}
	in := j.inputs[input]
	if input != j.changed {
		j.load(input)
	}
	matches := j.matching(in, in.decoded)
	choose := func(row int32, kind types.RowKind) {
		in.chosen = row
		j.walk(input+1, kind)
	}
	const own = 0
	switch {
	case input != j.changed && len(matches) == 0 && in.padded:
		choose(noRow, kind)
	case input != j.changed:
		for _, row := range matches {
			choose(row, kind)
		}
	case len(matches) == 0:
	case !in.padded || !j.flips || j.hasOtherMatch():
		choose(own, kind)
	case kind.Adds():
		choose(noRow, types.Delete)
		choose(own, types.Insert)
	default:
		choose(own, types.Delete)
		choose(noRow, types.Insert)
		in.chosen = own
	}
}

// candidates returns the first stored row of an input that may match, and the way to the next. all says that none is left out.
func (j *multi) candidates(input int) (first state.Entry, next func(state.Entry) state.Entry, all bool) {
	in := j.inputs[input]
	for _, p := range in.pins {
		switch to := j.inputs[p.to.input]; {
		case p.to.input > input && p.to.input != j.changed:
		case to.chosen == noRow || to.decoded.Columns[p.to.column].IsNull(int(to.chosen)):
			return 0, nil, false
		default:
			in.sought = state.AppendValue(in.sought[:0], to.decoded.Columns[p.to.column], int(to.chosen))
			finder := in.stored.findersOf(j.key)[p.finder]
			return finder.First(j.key, in.sought), finder.Next, false
		}
	}
	rows := in.stored.of(j.key)
	return rows.First(j.key), rows.Next, true
}

func (j *multi) load(input int) {
	in := j.inputs[input]
	if in.loaded {
		return
	}
	in.decoded.Reset(0)
	e, next, all := j.candidates(input)
	for rows := in.stored.of(j.key); e != 0; e = next(e) {
		state.DecodeRow(rows.Value(e), in.decoded.Columns, in.decoded.Grow(types.Insert))
	}
	in.loaded = all
}

// hasOtherMatch reports whether a stored row of the input that changes matches too. It tests ever more of them at a time.
func (j *multi) hasOtherMatch() bool {
	in := j.inputs[j.changed]
	e, next, _ := j.candidates(j.changed)
	for rows, count := in.stored.of(j.key), 1; e != 0; count = min(4*count, vec.BatchRows) {
		for in.others.Reset(0); e != 0 && in.others.Len() < count; e = next(e) {
			state.DecodeRow(rows.Value(e), in.others.Columns, in.others.Grow(types.Insert))
		}
		if len(j.matching(in, in.others)) > 0 {
			return true
		}
	}
	return false
}

// matching returns those of some rows of an input on which its condition holds, beside the rows chosen before it.
func (j *multi) matching(in *multiInput, rows *vec.Batch) []int32 {
	count := rows.Len()
	if count == 0 || j.err != nil {
		return nil
	}
	for i, read := range in.reads {
		from, to := j.inputs[read.input], in.pairs.Columns[i]
		switch {
		case from == in:
			to.ViewRows(rows.Columns[read.column], rows.Rows)
		case from.chosen == noRow:
			to.Reset(count)
			to.SetAllNull()
		default:
			in.repeated = in.repeated[:0]
			for range count {
				in.repeated = append(in.repeated, from.chosen)
			}
			to.ViewRows(from.decoded.Columns[read.column], in.repeated)
		}
	}
	var kept []int32
	kept, _, j.err = in.condition.Run(in.pairs.Columns, count, rows.Rows)
	in.matches = append(in.matches[:0], kept...)
	return in.matches
}

func (j *multi) emit(kind types.RowKind) {
	at := j.out.Add(kind)
	for _, in := range j.inputs {
		if in.chosen == noRow {
			j.out.SetNulls(at, in.first, len(in.decoded.Columns))
		} else {
			j.out.Copy(at, in.first, in.decoded.Columns, int(in.chosen))
		}
	}
}
