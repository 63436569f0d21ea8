package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/internal/checkpoint"
	"github.com/fsqlc/fsqlc/vfs"
)

// digest sums the options of some tables that show picks, with their variables filled in and without secrets.
func (j *Job) digest(tables []*relplan.Table, show func(table *relplan.Table, spec *catalog.Connector, key, value string) (string, bool)) string {
	known := specs.Builtin.With(j.options.Connectors.Specs())
	var lines []string
	for _, table := range tables {
		spec := cmp.Or(known.Connector(table.Connector()), &catalog.Connector{})
		for key, value := range table.Options {
			if value, shown := show(table, spec, key, value); shown && !table.HasSecret(key) {
				lines = append(lines, key+"="+value)
			}
		}
	}
	slices.Sort(lines)
	return fmt.Sprintf("%016x", xxhash.Sum64(fmt.Appendf(nil, "%q", slices.Compact(lines))))
}

// launch is what a checkpoint holds of the job beside its plan.
func (j *Job) launch() checkpoint.Launch {
	return checkpoint.Launch{
		Script: j.options.Script, Sources: j.placesOf(graph.Source), Sinks: j.placesOf(graph.Sink),
		Places: j.digest(j.resolved, func(_ *relplan.Table, spec *catalog.Connector, key, value string) (string, bool) {
			return value, slices.Contains(spec.Place, key)
		}),
		Options: j.digest(j.resolved, func(_ *relplan.Table, _ *catalog.Connector, _, value string) (string, bool) { return value, true }),
	}
}

// absolutePlace picks the options that say where a table is, whatever the working directory.
func absolutePlace(table *relplan.Table, spec *catalog.Connector, key, value string) (string, bool) {
	if table.Connector() == specs.Filesystem.Name && key == specs.FilePath.Name {
		path, _ := vfs.Path(value, source.Span{})
		value = vfs.Absolute(path)
	}
	return value, slices.Contains(spec.Place, key) || slices.Contains(spec.Servers, key)
}

// placesOf returns a digest for each place that the job reads, or writes and keeps.
func (j *Job) placesOf(role graph.Role) (places []string) {
	nowhere := j.digest(nil, absolutePlace)
	for _, n := range j.withRole(role) {
		if table := n.table; table != nil {
			if place := j.digest([]*relplan.Table{table}, absolutePlace); place != nowhere || role == graph.Source {
				places = append(places, place)
			}
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// indexName is the same for one job from every working directory.
func (j *Job) indexName() string {
	places := j.digest(j.resolved, absolutePlace)
	return fmt.Sprintf("%s-%016x", j.folderName(), xxhash.Sum64String(fmt.Sprint(j.options.Script, j.options.EarlierJobs, places)))
}

// checkOwner refuses a folder that holds the checkpoints of another job, where no comparison of plans would tell.
func (j *Job) checkOwner(latest *checkpoint.Manifest) error {
	if j.config.from != "" || latest.Places == "" {
		return nil
	}
	plan, err := j.stored()
	if err != nil {
		return err
	}
	foundByName := j.options.CheckpointDir == "" && j.config.jobName == ""
	var whose, wayOn string
	switch edited := !bytes.Equal(plan.text, latest.Plan); {
	case !edited && latest.Places != j.launched.Places && !j.config.ignoreUnclaimed:
		whose, wayOn = "this script with other values for the variables that name its tables", "--allow-non-restored-state"
	case edited && foundByName && latest.Script != "" && latest.Script != j.options.Script:
		// Where the other script is gone, it was renamed.
		if _, err := j.options.Files.Stat(latest.Script); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		whose, wayOn = latest.Script, "--checkpoint-dir "+vfs.Location(cmp.Or(j.folderRoot, j.folderPath))
	default:
		return nil
	}
	return source.Errorf(source.Span{}, "folder-of-another-job", "%s holds the checkpoints of %s", vfs.Location(j.folderPath), whose).
		WithHelp("if this is another job, give it a 'pipeline.name' or a --checkpoint-dir of its own;\n"+
			"if it is to go on with the state of that one, run it with %s", wayOn)
}

// supersedes reports whether this run is a new one, and not the repeat of the one that has finished in the folder.
func (j *Job) supersedes(ctx context.Context, finished *checkpoint.Manifest) (bool, error) {
	if j.config.from != "" {
		return false, nil
	}
	changed, known, err := j.hasChangedSince(finished)
	if err != nil {
		return false, err
	}
	if j.interim && !changed {
		if committed, err := finished.Committed(); !committed || err != nil {
			return false, err
		}
		return j.outputIsGone(ctx, finished)
	}
	// Such a job was ended in order that a later one of its script could run, and that one has yet to finish.
	awaitsScript := j.options.ScriptJobs > 1 && !j.folder.ScriptEnded()
	switch {
	case j.interim:
		return true, nil
	case j.options.CheckpointDir == "" && awaitsScript:
		return j.plan.Batch && changed, nil
	case j.options.CheckpointDir == "":
		return j.plan.Batch || changed || !known, nil
	case changed && !j.plan.Batch && !awaitsScript:
		return false, source.Errorf(source.Span{}, "already-finished", "%s records that the job has finished, and the job or its input has changed since", finished.Path).
			WithHelp("to run it again from the start of its input, give an empty --checkpoint-dir")
	}
	return j.plan.Batch && changed, nil
}

func (j *Job) hasChangedSince(finished *checkpoint.Manifest) (changed, known bool, _ error) {
	plan, err := j.stored()
	if err != nil {
		return false, false, err
	}
	if finished.Options != "" && finished.Options != j.launched.Options {
		return true, true, nil
	}
	if !bytes.Equal(plan.text, finished.Plan) {
		// Another version of fsqlc may write the same plan in other bytes.
		return finished.Options != "" || j.options.CheckpointDir == "", false, nil
	}
	known = true
	for _, n := range j.withRole(graph.Source) {
		s, err := j.newSource(n.Node)
		if err != nil {
			return false, false, err
		}
		comparer, ok := s.(connector.Comparer)
		i := slices.IndexFunc(finished.Nodes, func(saved checkpoint.Node) bool { return saved.ID == n.ID() })
		if !ok || i < 0 {
			known = false
			continue
		}
		changed, sure, err := comparer.Changed(finished.Nodes[i].Data)
		if changed || err != nil {
			return changed, true, err
		}
		known = known && sure
	}
	return false, known, nil
}
