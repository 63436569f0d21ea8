// Package plandiff compares two plans of one job. It pairs their nodes by what they compute, and gives
// each node that keeps state a verdict on whether the new node may take the old one's state.
//
// The verdicts hold on Flink and on the runner, which restores by them. Where the package cannot show
// that state is safe, it says that it is not.
package plandiff

import (
	"slices"

	"github.com/fsqlc/fsqlc/execnode"
)

// Verdict says what becomes of a node's state when the new plan starts from a savepoint of the old.
type Verdict uint8

// The verdicts.
const (
	// Stateless is for nodes that keep nothing in either plan.
	Stateless Verdict = iota
	Restores
	StartsEmpty
	// Migrates is for state that can be rewritten for the new node, which then goes on as if it had always run.
	Migrates
	// Unproven is for a change that fsqlc cannot judge, such as that of a format's option.
	Unproven
	// MigratesInexactly is for state that can be rewritten, though it lacks something that the new node would have kept.
	MigratesInexactly
	// ExpiresSooner is for state with a shorter TTL.
	ExpiresSooner
	// Ended is for a source that has brought all its rows, so that an edit after it would reach none.
	Ended
	// Repeats is for a sink that would get rows a second time.
	Repeats
	// Stale is for a sink whose rows the new job would no longer replace or delete.
	Stale
	// Midway is for a node that starts empty on changes to rows that it has not seen.
	Midway
	Dropped
	// CannotRestore is for state that is stored in another form.
	CannotRestore
	// AnotherMeaning is for state that could be loaded, and would then give wrong results.
	AnotherMeaning
)

var verdicts = [...]struct{ code, words string }{
	Stateless: {"stateless", "keeps no state"}, Restores: {"restores", "restores"}, StartsEmpty: {"starts-empty", "starts empty"},
	Migrates: {"migrates", "migrates"}, MigratesInexactly: {"inexact", "migrates inexactly"},
	Unproven: {"unproven", "is not proven safe"}, ExpiresSooner: {"expires-sooner", "expires sooner"}, Repeats: {"repeated", "gets rows twice"},
	Stale: {"stale", "keeps stale rows"}, Midway: {"midway", "starts midway"}, Dropped: {"dropped", "is dropped"},
	Ended: {"ended", "has already ended"}, CannotRestore: {"incompatible", "cannot restore"}, AnotherMeaning: {"misread", "restores with another meaning"},
}

func (v Verdict) String() string { return verdicts[v].words }

// Code names the verdict for programs.
func (v Verdict) Code() string { return verdicts[v].code }

// Unsafe reports whether the verdict needs a waiver.
func (v Verdict) Unsafe() bool { return v >= Unproven }

// Loses reports whether the old state is left behind. Under any other verdict, a waiver keeps it.
func (v Verdict) Loses() bool { return v >= Dropped }

// Edit says how a node differs between the plans, its id aside.
type Edit uint8

// The edits.
const (
	Same Edit = iota
	Edited
	Added
	Removed
)

func (e Edit) String() string { return [...]string{"same", "edited", "added", "removed"}[e] }

// Change is a node of the old plan, of the new one, or a pair of both. One with neither is the job's settings.
type Change struct {
	// Old is nil for an added node, and New for a removed one.
	Old, New *execnode.Node
	// Name is a short label with no id, such as "GroupAggregate" or "Source: orders".
	Name    string
	Edit    Edit
	Verdict Verdict
	// Reason is a clause for people, and empty where there is nothing to say.
	Reason string
	// Waiver is set for an unsafe verdict. It is a token for just this change, and for those that follow from it.
	Waiver string
	// Remedies are the ways on from an unsafe verdict. They are nil for one that follows from another.
	Remedies []string
	// KeepsCommits says, for a sink, that what it has yet to commit is safe even where its materializer is not.
	KeepsCommits bool
	// OnlyOnFlink says that an unsafe verdict need not stop the runner.
	OnlyOnFlink bool

	before, after *operator
	settings      []Detail
	migration     *migrator
}

// TakesState reports whether the new node goes on from whatever the old one kept.
func (c *Change) TakesState() bool {
	return c.Old != nil && c.New != nil && !c.Verdict.Loses() && (c.before.keeps || !c.after.keeps)
}

// Resumes reports whether all the rows that reach the new node come from sources that go on from the savepoint.
func (c *Change) Resumes() bool {
	return c.New != nil && !slices.ContainsFunc(sourcesOf(c.after), func(source *operator) bool { return !source.goesOn() })
}

// Diff is how a plan changed.
type Diff struct {
	// Changes has the new plan's nodes in its order, and then the removed ones.
	Changes []*Change
	// Move is nil for a job that stays on one version of Flink.
	Move *Move

	before, after *execnode.Plan
	ofOld, ofNew  map[*execnode.Node]*Change
}

// Compare pairs the nodes of two plans whatever their ids. Its verdicts hold on the runner, and on
// Flink once KeepIDs has numbered the new plan.
func Compare(before, after *execnode.Plan) *Diff { return compare(before, after, true) }

// CompareEngines is Compare for a job that moves between Flink and the runner. Its savepoint is written anew, so the
// settings by which Flink finds state may differ.
func CompareEngines(before, after *execnode.Plan) *Diff {
	d := Compare(before, after)
	d.Changes = slices.DeleteFunc(d.Changes, func(c *Change) bool { return c.Old == nil && c.New == nil && c.Name == settingsName })
	return d
}

// CompareAsStored is Compare for a savepoint that cannot be rewritten, so that nothing migrates.
func CompareAsStored(before, after *execnode.Plan) *Diff { return compare(before, after, false) }

func compare(before, after *execnode.Plan, migrates bool) *Diff {
	d := &Diff{before: before, after: after, ofOld: map[*execnode.Node]*Change{}, ofNew: map[*execnode.Node]*Change{}}
	olds, news := analyze(before, nil), analyze(after, renamedTables(before, after))
	pair(olds, news)
	for _, n := range news {
		d.add(n.partner, n)
	}
	for _, o := range olds {
		if o.partner == nil {
			d.add(o, nil)
		}
	}
	for _, o := range olds {
		if o.partner == nil {
			o.change.judge()
		}
	}
	// Each verdict decides what the operators downstream take their input to be.
	for _, n := range news {
		n.describe()
		if n.change.judge(); migrates && n.partner != nil && n.change.Verdict.Loses() {
			n.change.migrate()
		}
		if n.change.judgeNewAfterEnd(); n.goesOn() {
			n.identity = n.partner.identity
		}
		n.trace()
		n.change.judgeRows(olds)
	}
	for _, c := range d.Changes {
		c.judgeEnded()
		c.judgeLostSink(news)
	}
	d.judgeSettings()
	d.judgeDescriptions()
	return d
}

func (d *Diff) add(before, after *operator) {
	c := &Change{before: before, after: after}
	if before != nil {
		c.Old, c.Name, c.Edit = before.Node, before.label(), Removed
		d.ofOld[c.Old], before.change = c, c
	}
	if after != nil {
		c.New, c.Name, c.Edit = after.Node, after.label(), Added
		d.ofNew[c.New], after.change = c, c
	}
	if before != nil && after != nil {
		if c.Edit = Same; len(c.Details()) > 0 {
			c.Edit = Edited
		}
	}
	d.Changes = append(d.Changes, c)
}

// OfOld returns the change of a node of the old plan.
func (d *Diff) OfOld(n *execnode.Node) *Change { return d.ofOld[n] }

// OfNew returns the change of a node of the new plan.
func (d *Diff) OfNew(n *execnode.Node) *Change { return d.ofNew[n] }

// Unsafe returns the changes with an unsafe verdict, without those that a waiver names.
func (d *Diff) Unsafe(waivers ...string) []*Change {
	return slices.DeleteFunc(slices.Clone(d.Changes), func(c *Change) bool {
		return !c.Verdict.Unsafe() || c.Waived(waivers)
	})
}

// Unchanged reports whether the plans do the same, and all state restores.
func (d *Diff) Unchanged() bool {
	return !slices.ContainsFunc(d.Changes, func(c *Change) bool { return c.Edit != Same || c.Verdict > Restores })
}

// LeavesState reports whether a savepoint of the old job holds state that no new node takes.
func (d *Diff) LeavesState() bool {
	return slices.ContainsFunc(d.Changes, func(c *Change) bool { return c.Verdict.Loses() })
}

// Waived reports whether one of the waivers is this change's.
func (c *Change) Waived(waivers []string) bool {
	return c.Waiver != "" && slices.Contains(waivers, c.Waiver)
}
