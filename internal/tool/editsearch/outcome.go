package editsearch

import (
	"fmt"
	"strings"
)

// Outcome is what a trial showed of a verdict.
type Outcome uint8

// The outcomes.
const (
	// RightlySafe is a safe verdict whose promise held, and SafeUnchecked one that restored, but promised no exact rows.
	RightlySafe Outcome = iota
	SafeUnchecked
	// RightlyUnsafe is an unsafe verdict on an edit that, with the old ids forced on it, was refused or gave wrong rows.
	RightlyUnsafe
	// UnsafeOnOtherRows is one on an edit that gave the right rows by chance: on the runner, other rows showed it wrong.
	UnsafeOnOtherRows
	// UnsafeOnFlink is a verdict that state is dropped or stored in another form, where only the runner has no such difference.
	UnsafeOnFlink
	// Needless is an unsafe verdict on an edit that gave the right rows all the same.
	Needless
	// NotAdopted is a savepoint from bare SQL that is ambiguous, or whose job Flink planned in another way.
	NotAdopted
	// WronglySafe and BrokenWaiver are promises that did not hold, without a waiver and with one.
	WronglySafe
	BrokenWaiver
	outcomes
)

func (o Outcome) String() string {
	return [...]string{
		"rightly safe", "safe with no exact promise", "rightly unsafe", "unsafe on other rows", "unsafe for Flink's sake",
		"needlessly unsafe", "not adopted", "WRONGLY SAFE", "BROKEN WAIVER",
	}[o]
}

// Fails reports whether the outcome is a fault.
func (o Outcome) Fails() bool { return o >= WronglySafe }

// Tally counts trials.
type Tally struct {
	Outcomes [outcomes]int
	Waived   int
	// Migrated counts the edits that were safe with a migration.
	Migrated int
}

// Add counts a trial.
func (t *Tally) Add(trial *Trial) {
	if t.Outcomes[trial.Outcome]++; trial.Waived {
		t.Waived++
	}
	if trial.Outcome == RightlySafe && trial.Diff.Migrates() {
		t.Migrated++
	}
}

// NeedlessShare is the part of the unsafe verdicts that were needless.
func (t *Tally) NeedlessShare() float64 {
	return float64(t.Outcomes[Needless]) / float64(max(t.Outcomes[Needless]+t.Outcomes[RightlyUnsafe]+t.Outcomes[UnsafeOnOtherRows]+t.Outcomes[UnsafeOnFlink], 1))
}

func (t *Tally) String() string {
	var parts []string
	total := 0
	for outcome, count := range t.Outcomes {
		parts, total = append(parts, fmt.Sprintf("%d %v", count, Outcome(outcome))), total+count
	}
	return fmt.Sprintf("%d edits: %s. %.1f%% of the unsafe verdicts were needless, %d waivers were tried, and %d edits migrated",
		total, strings.Join(parts, ", "), 100*t.NeedlessShare(), t.Waived, t.Migrated)
}
