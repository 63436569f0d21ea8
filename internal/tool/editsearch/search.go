package editsearch

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/tool/flinkstate"
)

// Trial is one edit of one job.
type Trial struct {
	// Seed is that of the trial's round, and Number its place in it.
	Seed           uint64
	Number         int
	Old            *Job
	Edit           *Edit
	OldSQL, NewSQL string
	Diff           *plandiff.Diff
	Outcome        Outcome
	// Why says what the engine refused, or which row is wrong.
	Why string
	// Waived says that the job was also restored with every verdict waived, and held to an exact promise.
	Waived bool

	data               *Data
	before, after      *fsqlc.Job
	savepoint, printed string
}

func (t *Trial) String() string {
	return fmt.Sprintf("seed %d, trial %d: %v: %s\n  edit: %s\n  old:\n%s  new:\n%s  diff:\n%s", t.Seed, t.Number, t.Outcome, t.Why,
		strings.Join(t.Edit.Steps, "; "), indented(t.OldSQL), indented(t.NewSQL), indented(plandiff.Report{Diff: t.Diff}.Text()))
}

// Round is some trials on the same data. They all follow from its seed.
type Round struct {
	Engine Engine
	Seed   uint64
	// Jobs are each stopped once, and restored into Edits edits.
	Jobs, Edits int
	// Waivers also tries each unsafe edit with its verdicts waived.
	Waivers bool
	// Migrations has jobs with wide states, and only edits that migrate.
	Migrations bool
}

// Run hands each finished trial to report.
func (r Round) Run(ctx context.Context, report func(*Trial)) error {
	random := rand.New(rand.NewPCG(r.Seed, 0))
	var trials []*Trial
	return r.withData(ctx, random, func(data *Data) error {
		for len(trials) < r.Jobs*r.Edits {
			more, err := r.stopOne(ctx, random, data)
			if err != nil {
				return err
			}
			trials = append(trials, more...)
		}
		return nil
	}, func() error {
		for i, t := range trials {
			t.Number = i + 1
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := r.try(ctx, t); err != nil {
				return fmt.Errorf("%v%w", t, err)
			}
			report(t)
		}
		return nil
	})
}

// withData calls early once the first part of some random rows can be read, and late once all can.
func (r Round) withData(ctx context.Context, random *rand.Rand, early func(*Data) error, late func() error) error {
	return withParts(ctx, r.Engine, random, []int{earlyRows}, early, func(*Data) error { return late() })
}

// withParts calls each step once one more part of some random rows can be read.
func withParts(ctx context.Context, engine Engine, random *rand.Rand, cuts []int, steps ...func(*Data) error) (err error) {
	folder, err := os.MkdirTemp("", "editsearch")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	data := NewData(random, folder, cuts)
	for part, step := range steps {
		if err := errors.Join(data.write(part), engine.publish(ctx, data, part)); err != nil {
			return err
		} else if err := step(data); err != nil {
			return err
		}
	}
	return nil
}

// stopOne takes the savepoint of a random job, and returns edits of it. It returns none for a job that does not compile.
func (r Round) stopOne(ctx context.Context, random *rand.Rand, data *Data) (trials []*Trial, err error) {
	w := writing{traits: r.Engine.traits(), data: data}
	newJob, edited := NewJob, (*Job).Edited
	if r.Migrations {
		newJob, edited = newWideJob, (*Job).editedWidely
	}
	first := Trial{Seed: r.Seed, Old: newJob(random, r.Engine), data: data}
	first.OldSQL, _ = first.Old.script(w)
	if first.before, err = compile(first.OldSQL); source.FaultOf(err) != nil {
		return nil, fmt.Errorf("%s%w", indented(first.OldSQL), err)
	} else if err != nil {
		return nil, nil
	}
	if first.savepoint, first.printed, err = r.Engine.stop(ctx, data, first.before); err != nil {
		return nil, fmt.Errorf("seed %d:\n%s%w", r.Seed, indented(first.OldSQL), err)
	}
	for tries := 0; len(trials) < r.Edits && tries < 40*r.Edits; tries++ {
		t := first
		t.Edit = edited(first.Old, random, r.Engine)
		t.NewSQL, _ = t.Edit.script(w)
		if t.after, err = compile(t.NewSQL); err == nil && (!r.Migrations || t.migratesExactly()) {
			trials = append(trials, &t)
		}
	}
	return trials, nil
}

func compile(sql string) (*fsqlc.Job, error) {
	session, err := fsqlc.NewSession(fsqlc.Config{})
	if err != nil {
		return nil, err
	}
	script, err := session.Load(source.NewFile("job.sql", sql))
	if err != nil {
		return nil, err
	}
	job := script.Jobs()[0]
	plandiff.RecordSettings(job.Plan, job.Settings, job.SecretSettings)
	return job, nil
}

func (r Round) try(ctx context.Context, t *Trial) error {
	before, after := t.before, t.after
	t.Diff = plandiff.Compare(before.Plan, after.Plan)
	t.Diff.KeepIDs()
	if !advises(t.Diff) {
		return errors.New("the verdict names no way on, or does not say what the waived job writes")
	}
	start, safe := restore{job: after, savepoint: t.savepoint, old: before.Plan, diff: t.Diff}, len(t.Diff.Unsafe()) == 0
	promised := map[*execnode.Node]plandiff.Promise{}
	for _, o := range t.Diff.Outlooks() {
		promised[o.Sink.New] = o.Promise
	}
	if start.waived = !safe; safe || r.Waivers && slices.ContainsFunc(t.Diff.Outlooks(), func(o plandiff.Outlook) bool { return o.Promise != plandiff.NoPromise }) {
		exact, err := r.check(ctx, t, start, promised)
		switch t.Waived = !safe; {
		case err != nil:
			return err
		case r.Engine.traits().bare && strings.Contains(t.Why, string(flinkstate.CodeMismatch)):
			t.Outcome = NotAdopted
			return nil
		case t.Why != "":
			t.Outcome = map[bool]Outcome{true: WronglySafe, false: BrokenWaiver}[safe]
			return nil
		case safe:
			t.Outcome = map[bool]Outcome{true: RightlySafe, false: SafeUnchecked}[exact]
			return nil
		}
	}
	if err := r.force(ctx, t); err != nil || t.Outcome != Needless {
		return err
	}
	return t.tryOtherRows(ctx)
}

func advises(diff *plandiff.Diff) bool {
	return len(diff.Unsafe()) == 0 || slices.ContainsFunc(diff.Unsafe(), func(c *plandiff.Change) bool { return c.Remedies != nil }) &&
		slices.ContainsFunc(diff.Outlooks(), func(o plandiff.Outlook) bool { return o.Waived != nil })
}

// check restores a job, and sets the trial's Why if that fails or breaks a promise. It reports whether each sink had an exact one.
func (r Round) check(ctx context.Context, t *Trial, start restore, promised map[*execnode.Node]plandiff.Promise) (exact bool, err error) {
	printed, err := r.Engine.resume(ctx, t.data, start)
	if cause, ok := errors.AsType[refusal](err); ok {
		t.Why = fmt.Sprintf("%s%.300s", refused, cause)
		return true, nil
	} else if err != nil {
		return false, err
	}
	resumes := func(n *execnode.Node) bool { return t.Diff.OfNew(n).Old != nil && t.Diff.OfNew(n).Old.ID == n.ID }
	exact = true
	for _, sink := range start.job.Plan.Sinks() {
		e, known, err := t.expect(ctx, sink, promised[sink], resumes)
		if exact = exact && known; err != nil {
			return false, err
		}
		// Only a value that is computed after the last state may stay as it was. An aggregate that a migration works out is one.
		derived := !start.forced && slices.ContainsFunc(t.Diff.Changes, func(c *plandiff.Change) bool {
			return c.Verdict == plandiff.Migrates && slices.ContainsFunc(t.Edit.Steps, func(step string) bool { return strings.Contains(step, ": call from") })
		})
		e.oldValues = (t.Edit.values || derived) && !slices.ContainsFunc(t.Diff.Changes, func(c *plandiff.Change) bool {
			return start.forced && c.Verdict.Loses() && c.New != nil && len(c.New.Inputs) > 0 && c.New != sink
		})
		if known && t.Why == "" {
			t.Why = e.broken(printed)
		}
	}
	return exact, nil
}
