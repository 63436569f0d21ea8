package runner

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/jsonplan"
	"github.com/fsqlc/fsqlc/runner/internal/checkpoint"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// storedPlan is a job's plan as its checkpoints hold it, with no secret in it.
type storedPlan struct {
	*execnode.Plan
	text []byte
}

func store(plan *execnode.Plan) (*storedPlan, error) {
	copied := plan.Clone()
	for _, n := range copied.Nodes {
		n.Config = shown(n.Config)
	}
	for _, table := range copied.Tables() {
		*table = new(**table)
		(*table).Options = shown((*table).Options)
	}
	text, err := jsonplan.Write(copied)
	if err != nil {
		return nil, err
	}
	text, err = json.Marshal(json.RawMessage(text))
	return &storedPlan{copied, text}, err
}

func shown(options map[string]string) map[string]string {
	options = maps.Clone(options)
	for key, value := range options {
		options[key] = catalog.Shown(key, value)
	}
	return options
}

const codeIncompatible source.Code = "incompatible-checkpoint"

// claimSaved gives each node its part of the checkpoint that the job starts from. In an edited job,
// that is the part of its old counterpart, if the verdict is that it restores or migrates.
func (j *Job) claimSaved() error {
	diff, current, err := j.compareWithSaved()
	if err != nil {
		return err
	}
	unclaimed := map[string]*checkpoint.Node{}
	for i, saved := range j.restored.Nodes {
		unclaimed[saved.ID] = &j.restored.Nodes[i]
	}
	for _, n := range j.nodes {
		id := n.ID()
		if n.earlier = nil; diff != nil {
			change := diff.OfNew(current[n.Exec.ID])
			id, n.earlier = savedID(n.Node, change), earlierVersion(n, change)
		}
		// The schemas guard against a verdict that is wrong, and against another version's layout.
		if saved := unclaimed[id]; saved != nil && (len(saved.Runs) == 0 || state.CanRestore(n.savedSchema(), saved.Schema)) {
			n.saved = saved
			delete(unclaimed, id)
		}
	}
	return j.checkClaims(unclaimed, diff)
}

// compareWithSaved returns nil for a job that is as it was, and else the diff and its new nodes by id.
func (j *Job) compareWithSaved() (*plandiff.Diff, map[int]*execnode.Node, error) {
	after, err := j.stored()
	if err != nil || bytes.Equal(after.text, j.restored.Plan) {
		return nil, nil, err
	}
	functions := j.options.Functions
	if functions == nil {
		functions = function.Builtins()
	}
	before, err := jsonplan.Read(source.NewFile(j.restored.Path, string(j.restored.Plan)), functions)
	if err != nil {
		return nil, nil, source.Errorf(source.Span{}, codeIncompatible,
			"the job has changed, and cannot be compared with its checkpoint: %v", err)
	}
	// A checkpoint does not say what its connectors and formats are, so the job's catalog does.
	if current := after.Tables(); len(current) > 0 {
		for _, table := range before.Tables() {
			(*table).Specs = (*current[0]).Specs
		}
	}
	byID := map[int]*execnode.Node{}
	for _, n := range after.Nodes {
		byID[n.ID] = n
	}
	return plandiff.Compare(before, after.Plan), byID, nil
}

// savedID returns the id under which the checkpoint holds what a node may take, or "".
func savedID(n *graph.Node, change *plandiff.Change) string {
	if !change.TakesState() && (n.Role != graph.Sink || !change.KeepsCommits) {
		return ""
	}
	// All that a stateless operator has saved is its progress, by which a new source's rows would be late.
	if change.Verdict == plandiff.Stateless && !change.Resumes() {
		return ""
	}
	return (&graph.Node{Exec: change.Old, Role: n.Role}).ID()
}

// checkClaims refuses a start that would lose or misread state.
func (j *Job) checkClaims(unclaimed map[string]*checkpoint.Node, diff *plandiff.Diff) error {
	var found source.Diagnostics
	for _, saved := range j.restored.Nodes {
		switch {
		case unclaimed[saved.ID] == nil:
		case len(saved.Runs) == 0 && !slices.ContainsFunc(saved.Data, func(data []byte) bool { return len(data) > 0 }):
		case j.config.ignoreUnclaimed:
			j.options.Warn(source.Warningf(source.Span{}, "state-dropped", "the state of %s in %s is dropped", saved.Name, j.restored.Path))
		default:
			found.Add(source.Errorf(source.Span{}, codeIncompatible,
				"%s holds state for %s, which %s", j.restored.Path, saved.Name, whyUnclaimed(saved, diff)).
				WithHelp("undo the edit, start afresh with an empty --checkpoint-dir, or drop that state with --allow-non-restored-state"))
		}
	}
	if !found.HasErrors() {
		found = j.checkResults(diff)
	}
	if found.HasErrors() {
		return found
	}
	for _, n := range j.nodes {
		if n.saved == nil && n.Role == graph.Source {
			j.note("new-state", "%s is not in the checkpoint, so it reads from its start", n.Name())
		} else if n.saved == nil && n.hasState() {
			j.note("new-state", "%s is not in the checkpoint, so it starts empty and knows only the rows from here on", n.Name())
		}
	}
	return nil
}

// checkResults refuses a start that would give wrong results, as where a new node joins a changelog midway.
// The settings that a plan records are Flink's alone.
func (j *Job) checkResults(diff *plandiff.Diff) (found source.Diagnostics) {
	if diff == nil {
		return nil
	}
	for _, change := range diff.Unsafe() {
		switch {
		case change.New == nil || change.OnlyOnFlink:
		case j.config.ignoreUnclaimed:
			j.options.Warn(source.Warningf(source.Span{}, "unsafe-restore", "%s %v: %s", change.Name, change.Verdict, change.Reason))
		default:
			found.Add(source.Errorf(source.Span{}, codeIncompatible, "after %s, %s %v: %s", j.restored.Path, change.Name, change.Verdict, change.Reason).
				WithHelp("undo the edit, start afresh with an empty --checkpoint-dir, or accept that with --allow-non-restored-state"))
		}
	}
	return found
}

func whyUnclaimed(saved checkpoint.Node, diff *plandiff.Diff) string {
	if diff != nil {
		id, _, _ := strings.Cut(saved.ID, "-")
		for _, change := range diff.Unsafe() {
			if change.Old != nil && strconv.Itoa(change.Old.ID) == id {
				return change.Verdict.String() + ": " + change.Reason
			}
		}
	}
	return "this job stores in another form"
}
