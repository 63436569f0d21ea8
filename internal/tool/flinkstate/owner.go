// Package flinkstate ties one of Flink's savepoints to the nodes of a plan. It sums the state up, offers it as tables,
// rewrites it for an edited job, and hands it over. It also writes a savepoint of what the runner hands over.
package flinkstate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
)

// PlanFile, in a savepoint that fsqlc wrote, is the plan that it is for.
const PlanFile = "plan.json"

// CodeMismatch marks a savepoint that cannot be shown to belong to a plan.
const CodeMismatch source.Code = "savepoint-mismatch"

func mismatch(format string, args ...any) *source.Diagnostic {
	return source.Errorf(source.Span{}, CodeMismatch, format, args...)
}

// Owner is the node that one of Flink's operators is a part of.
type Owner struct {
	Node *execnode.Node
	Site *execnode.Site
	part part
}

// part names one of a node's operators. Its uid is the prefix, and then the job's pattern with the name in it.
type part struct{ prefix, name string }

const committer = "Sink Committer: "

// partNames are those of the operators that Flink makes of nodes. Before 2.0 a savepoint has only the hashes of uids.
var partNames = strings.Fields(`source upsert-kafka values sink streaming-writer compact-coordinator compact-operator partition-committer
	upsert-materialize changelog-normalize deduplicate rank sort temporal-sort match process over-aggregate group-aggregate
	global-group-aggregate incremental-group-aggregate group-window-aggregate window window-aggregate global-window-aggregate
	window-deduplicate window-join window-rank join multi-join delta-join interval-join temporal-join lookup-join
	lookup-join-materialize lookup-join-key-ordered async-calc async-correlate ml-predict-table-function vector-search-table-function
	calc correlate expand watermark-assigner mini-batch-assigner drop-update-before local-group-aggregate local-window-aggregate
	filter-left filter-right pad-left pad-right constraint-validator timestamp-inserter discarding-sink`)

func (p part) uid(plan *execnode.Plan, n *execnode.Node) string {
	return p.in(uidPattern(plan, n), n)
}

// uidPattern returns the job's pattern with all that a node fills in.
func uidPattern(plan *execnode.Plan, n *execnode.Node) string {
	name, version, _ := strings.Cut(plan.TypeName(n), "_")
	return strings.NewReplacer("<id>", strconv.Itoa(n.ID), "<type>", name, "<version>", version).Replace(plandiff.UIDFormat(plan))
}

func (p part) in(pattern string, n *execnode.Node) string {
	if call, ok := n.Operator.(*execnode.ProcessTableFunction); ok && call.UID != nil && p == mainPart(n) {
		return *call.UID
	}
	return p.prefix + strings.ReplaceAll(pattern, "<transformation>", p.name)
}

// mainPart returns the operator that has the keyed state of a node.
func mainPart(n *execnode.Node) part {
	switch n.Operator.(type) {
	case *execnode.Sink:
		return part{name: "upsert-materialize"}
	case *execnode.SortLimit, *execnode.Limit:
		return part{name: "rank"}
	case *execnode.LookupJoin:
		return part{name: "lookup-join-materialize"}
	case *execnode.WindowTableFunction:
		return part{name: "window"}
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(execnode.TypeName(n.Operator, false), "stream-exec-"), "_")
	return part{name: strings.TrimSuffix(name, "-table-function")}
}

// Job is a savepoint and, where a plan was given, the owners of its operators.
type Job struct {
	*savepoint.Savepoint
	Plan   *execnode.Plan
	owners map[*savepoint.Operator]*Owner
	// Adopted says that the owners were found by names and types, and not by ids.
	Adopted bool
}

// Match says how the operators of a savepoint are found in a plan.
type Match struct {
	Plan *execnode.Plan
	// HasIDs says that the plan's ids may be those that the job ran with. A script has none.
	HasIDs bool
	// Chosen gives, for the name or the id of an operator, the id of its node.
	Chosen map[string]int
}

// Tie finds the node of each operator that has state, and checks that it holds what the node keeps.
func Tie(s *savepoint.Savepoint, m Match) (*Job, error) {
	j := &Job{Savepoint: s, Plan: m.Plan, owners: map[*savepoint.Operator]*Owner{}}
	if m.Plan == nil {
		return j, nil
	}
	if m.HasIDs {
		j.findByID()
	}
	if j.Adopted = len(j.owners) == 0 && (len(j.Operators) > 0 || !m.HasIDs); j.Adopted {
		if err := j.adopt(m.Chosen); err != nil {
			return nil, err
		}
	}
	return j, j.check()
}

func (j *Job) findByID() {
	sites := j.Plan.Sites()
	byID := map[savepoint.ID]*savepoint.Operator{}
	names := slices.Clone(partNames)
	for _, o := range j.Operators {
		// A connector may give its operators any name.
		byID[o.ID], names = o, append(names, o.UID[strings.LastIndex(o.UID, "_")+1:])
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, n := range j.Plan.Nodes {
		pattern := uidPattern(j.Plan, n)
		for _, name := range names {
			for _, p := range []part{{"", name}, {committer, name}} {
				if o := byID[savepoint.IDOf(p.in(pattern, n))]; o != nil {
					j.owners[o] = &Owner{n, sites[n], p}
				}
			}
		}
	}
}

// isLeftOut reports whether Flink makes no operator of a node's state. Before 2.3, that is so of a materializer that gets only inserts.
func isLeftOut(plan *execnode.Plan, n *execnode.Node) bool {
	sink, ok := n.Operator.(*execnode.Sink)
	return ok && !sink.InputChangelog.Updates() && plan.Flink.OrDefault() < settings.Flink23
}

const giveItsPlan = "give the plan that the job ran, or its script if it was started from bare SQL"

func (j *Job) check() error {
	held := map[*execnode.Node]bool{}
	for _, o := range j.Operators {
		owner := j.owners[o]
		if owner == nil && o.Bytes() > 0 {
			return mismatch("%s has state for %s, which is no node of the plan", j.Folder, j.label(o)).WithHelp(giveItsPlan)
		} else if owner == nil {
			continue
		}
		held[owner.Node] = true
		if why, err := j.misfit(o, owner.Site); err != nil {
			return err
		} else if why != "" && owner.part == mainPart(owner.Node) {
			return mismatch("%s in %s is not the plan's node %d: %s", j.label(o), j.Folder, owner.Node.ID, why).WithHelp(giveItsPlan)
		}
	}
	sites := j.Plan.Sites()
	for _, n := range j.Plan.Nodes {
		if site := sites[n]; j.Adopted && !held[n] && !isLeftOut(j.Plan, n) && (site.States() != nil || site.Class().Family == execnode.Scans) {
			return mismatch("%s has nothing for the plan's %s [%d]", j.Folder, site.Class().Name, n.ID).WithHelp(giveItsPlan)
		}
	}
	return nil
}

// label names an operator for people.
func (j *Job) label(o *savepoint.Operator) string {
	name := fmt.Sprintf("operator %x", o.ID[:4])
	if owner := j.owners[o]; owner != nil {
		name = fmt.Sprintf("%s%s[%d]", owner.part.prefix, owner.Site.Class().Name, owner.Node.ID)
	}
	return plandiff.OneLine(cmp.Or(o.Name, name))
}

// eachKeyed calls visit for each subtask of an operator that has keyed state.
func (j *Job) eachKeyed(o *savepoint.Operator, visit func(*savepoint.Keyed, *savepoint.Header) error) error {
	for _, subtask := range o.Subtasks {
		if subtask.Keyed == nil {
			continue
		}
		h, err := j.Header(subtask.Keyed)
		if err == nil {
			err = visit(subtask.Keyed, h)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isKeyed(o *savepoint.Operator) bool {
	return slices.ContainsFunc(o.Subtasks, func(s *savepoint.Subtask) bool { return s.Keyed != nil })
}
