package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"

	"github.com/fsqlc/fsqlc/runner/internal/state"
	"github.com/fsqlc/fsqlc/vfs"
)

// Log is the runs that hold the state of one operator, in a Folder.
type Log struct {
	folder *Folder
	node   string
	runs   []Run
	// merging is the merge that is under way, or done and not yet part of a checkpoint.
	merging  *merging
	spillers int

	mutex   sync.Mutex
	spilled []*pendingRun
	// writing has room for the spilled runs that may be on their way to the disk at once.
	writing chan struct{}
}

// pendingRun is a run that is being written in the background.
type pendingRun struct {
	epoch  int
	done   chan struct{}
	result Run
	err    error
}

type merging struct {
	pendingRun
	first, end int
}

// NewLog returns an empty log for a node.
func (f *Folder) NewLog(node string) *Log {
	const mostWriting = 8
	return &Log{folder: f, node: node, writing: make(chan struct{}, mostWriting)}
}

// Inherit starts the log with the runs of a checkpoint that was restored.
func (l *Log) Inherit(from *Manifest, n *Node) error {
	for _, run := range n.Runs {
		if !l.folder.holds(from) {
			original := filepath.Join(from.runFolder(), run.File)
			run.File = l.newName()
			if err := l.folder.files.Copy(original, l.folder.runPath(run)); err != nil {
				return err
			}
		}
		l.runs = append(l.runs, run)
	}
	return nil
}

func (l *Log) newName() string { return l.node + "-" + NewIdentity() + runSuffix }

// Spiller returns the function with which one subtask writes changes ahead of the checkpoint that they belong to.
// It waits only until the changes that it was given before are out of memory.
func (l *Log) Spiller() func(*state.Changes) error {
	l.spillers++
	inMemory, who := make(chan struct{}, 1), fmt.Sprint("spiller ", l.spillers, " of ", l.node)
	// pieces leads to the writer of the run that the next changes continue, or is nil.
	var pieces chan *state.Changes
	return func(changes *state.Changes) error {
		if inMemory <- struct{}{}; pieces == nil {
			l.writing <- struct{}{}
		}
		if l.folder.AwaitTurn(who); pieces == nil {
			pieces = make(chan *state.Changes, 1)
			l.writeSpilled(changes.Epoch, pieces, inMemory)
		}
		continues := changes.Continues
		if pieces <- changes; !continues {
			close(pieces)
			pieces = nil
		}
		return nil
	}
}

// writeSpilled makes one run of some changes, in the background. It takes from inMemory for each that it has released.
func (l *Log) writeSpilled(epoch int, pieces <-chan *state.Changes, inMemory <-chan struct{}) {
	p := &pendingRun{epoch: epoch, done: make(chan struct{})}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.spilled = append(l.spilled, p)
	l.folder.background(func(ctx context.Context, who string) {
		each := func(read func(*state.Changes)) error {
			for {
				var changes *state.Changes
				select {
				case changes = <-pieces:
				case <-ctx.Done():
				}
				if l.folder.AwaitTurn(who); changes == nil || ctx.Err() != nil {
					return ctx.Err()
				}
				read(changes)
				changes.Release()
				<-inMemory
			}
		}
		if p.result, p.err = l.writeRun(func(w *runWriter) error { return each(w.addChanges) }); p.err != nil {
			_ = each(func(*state.Changes) {}) // The subtask goes on until its barrier, which reports the error.
		}
		<-l.writing
		close(p.done)
	})
}

// adoptSpilled waits for the runs that were spilled before a barrier.
func (l *Log) adoptSpilled(epoch int) error {
	var due []*pendingRun
	l.mutex.Lock()
	l.spilled = slices.DeleteFunc(l.spilled, func(p *pendingRun) bool {
		if p.epoch <= epoch {
			due = append(due, p)
		}
		return p.epoch <= epoch
	})
	l.mutex.Unlock()
	for _, p := range due {
		<-p.done
		if l.folder.AwaitTurn("the log of " + l.node); p.err != nil {
			return p.err
		}
		l.runs = append(l.runs, p.result)
	}
	return nil
}

// Append adds what each subtask had changed at one barrier, and returns the runs for that checkpoint.
func (l *Log) Append(subtasks []*state.Changes) ([]Run, error) {
	if err := errors.Join(l.adoptMerged(), l.adoptSpilled(subtasks[0].Epoch)); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(subtasks, func(c *state.Changes) bool { return c.Len() > 0 }) {
		run, err := l.writeRun(func(w *runWriter) error {
			// The key groups of the subtasks come in their order.
			for _, changes := range subtasks {
				w.addChanges(changes)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		l.runs = append(l.runs, run)
	}
	for _, changes := range subtasks {
		changes.Release()
	}
	return slices.Clone(l.runs), nil
}

// runBuffers are far larger than most runs.
var runBuffers = sync.Pool{New: func() any { return new([2 * writeBytes]byte) }}

func (l *Log) writeRun(fill func(*runWriter) error) (Run, error) {
	run := Run{File: l.newName(), Salt: rand.Uint32()}
	err := l.folder.files.Put(l.folder.runPath(run), vfs.Private, func(out io.Writer) error {
		buffer := runBuffers.Get().(*[2 * writeBytes]byte)
		defer runBuffers.Put(buffer)
		w := &runWriter{out: out, run: &run, buffer: buffer[:0]}
		if err := fill(w); err != nil {
			return err
		}
		return w.finish()
	})
	return run, err
}

// Compact starts to merge runs in the background, where enough have gathered. A later Append takes the result.
func (l *Log) Compact() {
	first := firstToMerge(l.runs)
	if l.merging != nil || first == len(l.runs) {
		return
	}
	m, runs := &merging{pendingRun: pendingRun{done: make(chan struct{})}, first: first, end: len(l.runs)}, slices.Clone(l.runs[first:])
	l.merging = m
	l.folder.background(func(ctx context.Context, _ string) {
		defer close(m.done)
		m.result, m.err = l.writeRun(func(w *runWriter) error {
			return merge(ctx, l.folder.files, filepath.Join(l.folder.path, runFolder), runs, 0, state.KeyGroups, func(key, value []byte) error {
				// A removal matters only while there is an older run.
				if value != nil || first > 0 {
					w.add(key, value)
				}
				return nil
			})
		})
		if first > 0 {
			records, replaced := totals(runs)
			m.result.Replaced = max(replaced-(records-m.result.Records), 0)
		}
	})
}

func totals(runs []Run) (records, replaced int64) {
	for _, run := range runs {
		records, replaced = records+run.Records, replaced+run.Replaced
	}
	return records, replaced
}

// firstToMerge picks the oldest run that has no more records than all after it. So runs shrink by half
// or more with age, and each record is written again only a few times. Where a merge would free little, as in
// state that only grows, it waits until there are many runs.
func firstToMerge(runs []Run) int {
	const fewRuns, manyRuns = 6, 64
	first := len(runs)
	var later, replaced int64
	for i, run := range slices.Backward(runs) {
		count := len(runs) - i
		if run.Records <= later && (count >= manyRuns || count >= fewRuns && 3*replaced >= later+run.Records) {
			first = i
		}
		later, replaced = later+run.Records, replaced+run.Replaced
	}
	return first
}

func (l *Log) adoptMerged() error {
	m := l.merging
	if m == nil {
		return nil
	}
	select {
	case <-m.done:
	default:
		return nil
	}
	if l.merging = nil; m.err != nil {
		return m.err
	}
	if m.result.Records == 0 {
		l.runs = slices.Delete(l.runs, m.first, m.end)
		return l.folder.files.Remove(l.folder.runPath(m.result))
	}
	l.runs = slices.Replace(l.runs, m.first, m.end, m.result)
	return nil
}
