package flinkstate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/jsonplan"
	"github.com/fsqlc/fsqlc/vfs"
)

// Target is the savepoint that a migration writes.
type Target struct {
	Files  vfs.FS
	Folder string
	// Plan has its final ids, and Diff compares the job's plan with it. State that no node of it takes is left out.
	Plan *execnode.Plan
	Diff *plandiff.Diff
	// Now counts as the last access of the entries whose TTL is turned on.
	Now time.Time
	// Memory bounds what is sorted in memory, and has a default.
	Memory int
}

// Migrate writes a canonical savepoint, with its plan, for an edited job. Where it fails, it leaves no files.
func (j *Job) Migrate(ctx context.Context, to Target) error {
	return to.write(j.Metadata, func(out *savepoint.Output) error {
		for _, o := range j.Operators {
			if err := errors.Join(ctx.Err(), j.carry(ctx, o, out, to)); err != nil {
				return err
			}
		}
		return nil
	})
}

// write makes a savepoint of the operators that fill adds, and of the plan.
func (to Target) write(like *savepoint.Metadata, fill func(*savepoint.Output) error) error {
	plan, err := jsonplan.Write(to.Plan)
	if err != nil {
		return err
	}
	out, err := savepoint.NewOutput(to.Files, to.Folder, like)
	if err != nil {
		return err
	}
	if err = fill(out); err == nil {
		err = out.Put(PlanFile, func(w io.Writer) error { _, err := w.Write(plan); return err })
	}
	if err == nil {
		err = out.Finish()
	}
	if err != nil {
		return errors.Join(err, out.Discard())
	}
	return nil
}

func (to Target) newShuffle() *shuffle {
	return &shuffle{files: vfs.Local(), memory: cmp.Or(to.Memory, shuffleBytes)}
}

func (j *Job) carry(ctx context.Context, o *savepoint.Operator, out *savepoint.Output, to Target) error {
	owner := j.owners[o]
	switch {
	case o.Bytes() == 0 && !o.Finished:
		return nil
	case owner == nil:
		// Flink must learn that it has finished.
		return out.Add(j.Savepoint, o, "", nil)
	}
	change, isMain := to.Diff.OfOld(owner.Node), owner.part == mainPart(owner.Node)
	if !change.Continues() && (!change.KeepsCommits || isMain) {
		return nil
	}
	renamed, p := *o, owner.part
	if isMain {
		p = mainPart(change.New)
	}
	renamed.Name = renumbered(o.Name, owner.Node, change.New)
	if !isMain || change.Migration() == nil {
		return out.Add(j.Savepoint, &renamed, p.uid(to.Plan, change.New), nil)
	}
	for _, subtask := range o.Subtasks {
		if subtask.RawKeyed != nil || subtask.Keyed == nil || len(o.Subtasks) != o.Parallelism {
			return source.Unsupportedf(source.Span{}, "migrating %s, of which a part has finished or keeps its timers apart", j.label(o)).
				WithHelp("take a canonical savepoint while all of the job runs")
		}
	}
	w := &operatorWriter{ctx: ctx, job: j, operator: o, change: change, out: out, to: to}
	written, err := w.write()
	if err != nil {
		return err
	}
	return out.Add(j.Savepoint, &renamed, p.uid(to.Plan, change.New), func(s *savepoint.Subtask) (*savepoint.Keyed, error) { return written[s.Index], nil })
}

var numberInName = regexp.MustCompile(`\[\d+\]`)

// renumbered returns the name, such as "Join[7]", that an operator has as a part of another node.
func renumbered(name string, old, now *execnode.Node) string {
	if rest, ok := strings.CutPrefix(name, execnode.ClassOf(old.Operator).Name+"["); ok {
		name = execnode.ClassOf(now.Operator).Name + "[" + rest
	}
	return numberInName.ReplaceAllLiteralString(name, "["+strconv.Itoa(now.ID)+"]")
}
