package flinkstate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
)

// operatorWriter writes the migrated keyed state of one operator, for the subtasks that it had.
type operatorWriter struct {
	ctx      context.Context
	job      *Job
	operator *savepoint.Operator
	change   *plandiff.Change
	out      *savepoint.Output
	to       Target

	rewrite *rewrite
}

// rewriteOf returns the one for all the subtasks of an operator.
func (j *Job) rewriteOf(o *savepoint.Operator, change *plandiff.Change, now time.Time) (*rewrite, error) {
	// A subtask has only the states that it has used, in an order of its own.
	var whole savepoint.Header
	err := j.eachKeyed(o, func(_ *savepoint.Keyed, h *savepoint.Header) error {
		whole.Compressed, whole.Key = h.Compressed, h.Key
		for _, state := range h.States {
			if i := whole.State(state.Name); i < 0 {
				whole.States = append(whole.States, state)
			} else if !whole.States[i].Value.Type.Equal(state.Value.Type) {
				return mismatch("the subtasks of %s differ in their state %q", j.label(o), state.Name)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return newRewrite(&whole, change, o.MaxParallelism, now), nil
}

// write returns the new state of each subtask, by its index.
func (w *operatorWriter) write() (_ []*savepoint.Keyed, err error) {
	if w.rewrite, err = w.job.rewriteOf(w.operator, w.change, w.to.Now); err != nil {
		return nil, err
	} else if w.rewrite.shuffles {
		return w.writeShuffled()
	}
	written := make([]*savepoint.Keyed, w.operator.Parallelism)
	for _, subtask := range w.operator.Subtasks {
		written[subtask.Index], err = w.out.WriteKeyed(w.operator, subtask.Index, &w.rewrite.header, func(out *savepoint.KeyedWriter) error {
			return w.read(subtask.Keyed, out.Add)
		})
		if err != nil {
			return nil, err
		}
	}
	return written, nil
}

// read calls emit with the new entries that those of a subtask become.
func (w *operatorWriter) read(k *savepoint.Keyed, emit func(*savepoint.Entry) error) error {
	h, err := w.job.Header(k)
	if err != nil {
		return err
	}
	rules, entries := w.rewrite.rulesFor(h), 0
	return w.job.Entries(w.operator, k, h, func(e *savepoint.Entry) error {
		if entries++; entries%4096 == 0 && w.ctx.Err() != nil {
			return w.ctx.Err()
		}
		return w.rewrite.apply(rules[e.State], e, emit)
	})
}

var errEnough = errors.New("no more entries are wanted")

// writeShuffled is for entries that change their key groups, or that may become equal.
func (w *operatorWriter) writeShuffled() ([]*savepoint.Keyed, error) {
	sorted := w.to.newShuffle()
	defer sorted.close()
	for _, subtask := range w.operator.Subtasks {
		err := w.read(subtask.Keyed, func(e *savepoint.Entry) error {
			return sorted.addEntry(e, &w.rewrite.header, w.operator.MaxParallelism)
		})
		if err != nil {
			return nil, err
		}
	}
	var failure error
	next, stop := iter.Pull(func(yield func(*stored) bool) { failure = w.merged(sorted, yield) })
	defer stop()
	written := make([]*savepoint.Keyed, w.operator.Parallelism)
	entry, more := next()
	for subtask := range written {
		_, end := w.operator.GroupsOf(subtask)
		var err error
		written[subtask], err = w.out.WriteKeyed(w.operator, subtask, &w.rewrite.header, func(out *savepoint.KeyedWriter) error {
			for ; more && entry.group < end; entry, more = next() {
				if err := entry.writeTo(out); err != nil {
					return err
				}
			}
			return cmp.Or(failure, w.ctx.Err())
		})
		if err != nil {
			return nil, err
		}
	}
	return written, nil
}

// merged yields each key once, in the order of the key groups.
func (w *operatorWriter) merged(sorted *shuffle, yield func(*stored) bool) error {
	var last stored
	err := sorted.drain(func(group int, key, value []byte) error {
		switch {
		case bytes.Equal(key, last.key):
			state := w.rewrite.header.States[last.state()]
			if merge := w.rewrite.merges[state.Name]; merge != nil {
				merge(last.value, value)
				return nil
			}
			return mismatch("two entries of %s in %s would have one key in the state %q", w.job.label(w.operator), w.job.Folder, state.Name).
				WithHelp("a primary key that the job declares does not hold in its data")
		case last.key != nil && !yield(&last):
			return errEnough
		}
		last = stored{group, append(last.key[:0], key...), append(last.value[:0], value...)}
		return nil
	})
	if err == nil && last.key != nil {
		yield(&last)
	}
	return err
}
