package plandiff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Report is a diff as it is shown to people.
type Report struct {
	// Title names the job.
	Title string
	*Diff
	Waivers []string
	// Kept, for a job that has a Move, is the verdicts on its old plan as it is.
	Kept *Diff
}

// WaiversIn returns the waivers in a script's comments, such as "-- fsqlc:waive 3fa9c1d2 the totals start again".
func WaiversIn(script string) []string {
	var waivers []string
	for _, match := range regexp.MustCompile(`(?i)(?:--|/\*)\s*fsqlc:waive\s+([0-9a-f]{8})\b`).FindAllStringSubmatch(script, -1) {
		waivers = append(waivers, strings.ToLower(match[1]))
	}
	return waivers
}

// HowToWaive is a sentence for people.
func HowToWaive(token string) string {
	return fmt.Sprintf("To accept %s, pass --waive %[1]s or add the comment: -- fsqlc:waive %[1]s", token)
}

// Fails reports whether a verdict is unsafe and has no waiver.
func (r Report) Fails() bool { return len(r.Unsafe(r.Waivers...)) > 0 }

// Text returns the report for a terminal.
func (r Report) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", OneLine(r.Title), r.Summary())
	if lines := r.planLines(); len(lines) > 0 {
		fmt.Fprintf(&text, "\n%s\n", strings.Join(lines, "\n"))
	}
	if rows := r.stateRows(); len(rows) > 0 {
		text.WriteString("\n")
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, row := range rows {
			fmt.Fprintf(table, "  %s\t%s\n", row.operator, strings.TrimSuffix(row.verdict+": "+row.reason, ": "))
		}
		_ = table.Flush() // A strings.Builder takes every write.
	}
	for _, section := range r.advice() {
		fmt.Fprintf(&text, "\n%s\n", OneLine(section.heading))
		for _, item := range section.items {
			fmt.Fprintf(&text, "  - %s\n", OneLine(item))
		}
	}
	for i, waiver := range r.wantedWaivers() {
		fmt.Fprintf(&text, "%s%s\n", either(i == 0, "\n", ""), HowToWaive(waiver))
	}
	return text.String()
}

// Markdown returns the report for a pull request.
func (r Report) Markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "### %s: %s\n", Escape(r.Title), r.Summary())
	if rows := r.stateRows(); len(rows) > 0 {
		text.WriteString("\n| operator | state | why |\n|---|---|---|\n")
		for _, row := range rows {
			verdict := row.verdict
			if row.fails {
				verdict = "**" + verdict + "**"
			}
			fmt.Fprintf(&text, "| %s | %s | %s |\n", Escape(row.operator), verdict, Escape(row.reason))
		}
	}
	for _, section := range r.advice() {
		fmt.Fprintf(&text, "\n%s\n\n", Escape(section.heading))
		for _, item := range section.items {
			fmt.Fprintf(&text, "- %s\n", Escape(item))
		}
	}
	for _, waiver := range r.wantedWaivers() {
		fmt.Fprintf(&text, "\nTo accept %s, add `-- fsqlc:waive %[1]s` to the script.\n", waiver)
	}
	if lines := r.planLines(); len(lines) > 0 {
		// Each line starts with a sign or a node's name, so none can close the fence.
		fmt.Fprintf(&text, "\n<details><summary>Changes to the plan</summary>\n\n```diff\n%s\n```\n\n</details>\n", strings.Join(lines, "\n"))
	}
	return text.String()
}

// Summary is the verdict on the whole job, as a clause.
func (r Report) Summary() string {
	switch {
	case r.Unchanged():
		return "the plan is unchanged"
	case len(r.before.Nodes) == 0:
		return "the job is new"
	case slices.ContainsFunc(r.Unsafe(r.Waivers...), func(c *Change) bool { return c.Verdict.Loses() }):
		return "state would be lost or misread"
	case r.Fails() && r.Move != nil && r.StateDoubts() == nil:
		return "results may change on Flink " + r.Move.To.String()
	case r.Fails():
		return "results may be wrong after a restore"
	case r.LeavesState():
		return "state is lost, as waived"
	case len(r.Unsafe()) > 0:
		return "no state is lost, and the rest is waived"
	}
	return "no state is lost" + either(r.Migrates(), ", once it is migrated", "")
}

type section struct {
	heading string
	items   []string
}

// advice lists the ways on from the verdicts that fail, and what the job writes once they are waived.
func (r Report) advice() (sections []section) {
	sections = r.moveSections()
	var remedies []string
	for _, c := range r.Unsafe(r.Waivers...) {
		remedies = union(remedies, c.Remedies...)
	}
	if remedies != nil {
		sections = append(sections, section{"Ways on:", remedies})
	}
	if slices.ContainsFunc(r.Unsafe(), func(c *Change) bool { return c.Waiver == "" }) {
		return sections
	}
	for _, o := range r.Outlooks() {
		if o.Waived != nil {
			sections = append(sections, section{either(r.Fails(), "If waived, for ", "As waived, for ") + o.Sink.Name + ":", o.Waived})
		}
	}
	return sections
}

// IfWaived says, a line for each consequence, what the job writes once its unsafe verdicts are waived.
func (r Report) IfWaived() (lines []string) {
	for _, o := range r.Outlooks() {
		for _, consequence := range o.Waived {
			lines = append(lines, "if waived, for "+o.Sink.Name+": "+consequence)
		}
	}
	return lines
}

func (r Report) planLines() []string {
	var lines []string
	for _, c := range r.Changes {
		if c.Edit == Same || len(r.before.Nodes) == 0 || len(r.after.Nodes) == 0 {
			continue
		}
		if c.Edit == Edited {
			lines = append(lines, "@ "+OneLine(c.Name))
		}
		for _, detail := range c.Details() {
			if detail.Old != "" {
				lines = append(lines, "- "+OneLine(detail.Old))
			}
			if detail.New != "" {
				lines = append(lines, "+ "+OneLine(detail.New))
			}
		}
	}
	return lines
}

type stateRow struct {
	operator, verdict, reason string
	fails                     bool
}

func (r Report) stateRows() []stateRow {
	var rows []stateRow
	for _, c := range r.Changes {
		if c.Verdict == Stateless || len(r.before.Nodes) == 0 {
			continue
		}
		row := stateRow{operator: OneLine(c.Name), verdict: c.Verdict.String(), reason: OneLine(c.Reason)}
		if c.Old != nil {
			row.operator += fmt.Sprintf(" [%d]", c.Old.ID)
		}
		if c.Waived(r.Waivers) {
			row.verdict += " (waived)"
		} else if row.fails = c.Verdict.Unsafe(); c.Waiver != "" {
			row.reason += " (" + c.Waiver + ")"
		}
		rows = append(rows, row)
	}
	return rows
}

func (r Report) wantedWaivers() []string {
	var waivers []string
	for _, c := range r.Unsafe(r.Waivers...) {
		if c.Waiver != "" && !slices.Contains(waivers, c.Waiver) {
			waivers = append(waivers, c.Waiver)
		}
	}
	return waivers
}

// OneLine keeps a name or a literal from breaking a line or steering a terminal.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Escape keeps text from being read as Markdown, HTML or a mention.
func Escape(text string) string {
	var escaped strings.Builder
	for _, r := range OneLine(text) {
		switch {
		case r == '@':
			escaped.WriteString("@&#8203;")
		case strings.ContainsRune("\\`*_[]<>|&~#!$", r):
			escaped.WriteString(`\` + string(r))
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
