package runner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/graph"
	"github.com/fsqlc/fsqlc/runner/internal/checkpoint"
	"github.com/fsqlc/fsqlc/vfs"
)

// locate decides whether and where the job keeps checkpoints.
func (j *Job) locate() error {
	j.identity, j.folderFiles = checkpoint.NewIdentity(), j.options.Files
	endless, external, appending, err := j.askConnectors()
	if err != nil {
		return err
	}
	j.endless, j.launched = endless, j.launch()
	if err := j.chooseFolder(external, appending); err != nil {
		return err
	}
	j.config.periodic = (j.folderPath != "" || external) && !j.runsWhole() && j.config.interval > 0
	if j.folderPath != "" && !j.interim || endless {
		if j.config.savepointDir, err = vfs.Path(j.config.savepointDir, source.Span{}); err != nil {
			return err
		}
		if err := j.checkAllowed(j.config.savepointDir); err != nil {
			return err
		}
	}
	if !j.interim {
		j.progress.update(func(r *Report) { r.Checkpoints.Dir = vfs.Location(j.folderPath) })
	}
	return j.checkScratchFolders()
}

// laterJobPrefix starts the name of the subfolder of each job of a script but the first.
const laterJobPrefix = "job-"

func (j *Job) chooseFolder(external, appending bool) (err error) {
	switch {
	case j.options.CheckpointDir != "":
		j.folderRoot, err = vfs.Path(j.options.CheckpointDir, source.Span{})
	case external && j.config.root != "":
		j.folderRoot, err = vfs.Path(j.config.root, source.Span{})
		j.folderRoot = filepath.Join(j.folderRoot, j.folderName())
	case external && j.endless && j.options.DefaultCheckpointRoot != "":
		j.folderRoot, j.indexed = filepath.Join(j.options.DefaultCheckpointRoot, j.folderName()), j.indexName()
	case appending && j.options.ScriptJobs > 1 && j.options.DefaultCheckpointRoot != "":
		return j.chooseInterimFolder()
	default:
		return nil
	}
	if j.folderPath = j.folderRoot; j.options.EarlierJobs > 0 {
		j.folderPath = filepath.Join(j.folderRoot, fmt.Sprint(laterJobPrefix, j.options.EarlierJobs+1))
	}
	if err != nil || j.options.CheckpointDir != "" {
		return err
	}
	if j.folderPath, err = j.findFolder(j.folderPath); err == nil {
		j.note("checkpoint-folder", "checkpoints go to %s; --checkpoint-dir names another folder", vfs.Location(j.folderPath))
	}
	return err
}

// openFolder locks the job's folder, if it has one, and decides which checkpoint the attempt starts from.
func (j *Job) openFolder(ctx context.Context) (err error) {
	if j.folderPath != "" {
		if j.folder, err = checkpoint.Open(j.folderFiles, j.folderPath, j.config.retain); err != nil {
			return err
		}
		j.atEnd(j.folder.Close)
		j.folder.AwaitTurn = j.awaitTurn
		j.identity, j.restored = j.folder.Job, j.folder.Latest
		if err := j.weighLatest(ctx); err != nil {
			return err
		}
	}
	if err := j.chooseStart(); err != nil {
		return err
	}
	if j.restored != nil {
		j.restoredIsCommitted, err = j.restored.Committed()
	}
	return err
}

// weighLatest decides, the first time, whether the job goes on from the folder's latest checkpoint.
func (j *Job) weighLatest(ctx context.Context) error {
	latest := j.folder.Latest
	if !j.weighed && latest != nil && latest.Finished {
		if anew, err := j.supersedes(ctx, latest); err != nil {
			return err
		} else if anew {
			j.superseded = latest.Name()
		}
	} else if !j.weighed && latest != nil {
		if err := j.checkOwner(latest); err != nil {
			return err
		}
		j.hasCheckpoint = true
	}
	if !j.weighed {
		j.enterInIndexes()
	}
	if j.weighed = true; latest != nil && latest.Name() == j.superseded {
		committed, err := latest.Committed()
		if j.runsAgain = !committed; committed {
			j.restored = nil
		}
		return err
	}
	return nil
}

// checkAllowed refuses a folder now that the job would be refused when it came to need it.
func (j *Job) checkAllowed(folder string) error {
	if folder == "" {
		return nil
	}
	return vfs.Refusal(j.options.Files, folder)
}

// askConnectors reports whether the job is endless, whether it writes rows that outlive it, and whether it adds them. Connectors are
// made here only to be asked: the job's own are made once they can be told the answer.
func (j *Job) askConnectors() (endless, external, appending bool, _ error) {
	warn := j.options.Warn
	j.options.Warn = func(*source.Diagnostic) {}
	defer func() { j.options.Warn = warn }()
	j.config.periodic = !j.plan.Batch
	for _, n := range j.withRole(graph.Source) {
		s, err := j.newSource(n.Node)
		if err != nil {
			return false, false, false, err
		}
		endless = endless || !s.Bounded()
	}
	j.onlyExternal = true
	for _, n := range j.withRole(graph.Sink) {
		s, err := j.newSink(n.Node)
		if err != nil {
			return false, false, false, err
		}
		external, appending = external || s.External(), appending || appends(s)
		j.onlyExternal = j.onlyExternal && s.External()
	}
	return endless, external, appending, nil
}

// folderName is the job's name, or else the names of its sinks.
func (j *Job) folderName() string {
	var sinks []string
	for _, n := range j.plan.Sinks() {
		if table := n.Operator.(*execnode.Sink).Target.Table; table != nil {
			sinks = append(sinks, table.ID.Name)
		}
	}
	slices.Sort(sinks)
	name := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, cmp.Or(j.config.jobName, strings.Join(slices.Compact(sinks), "-"))))
	const longest = 60
	return string(name[:min(len(name), longest)])
}

// chooseStart weighs a savepoint that was asked for against what the folder holds.
func (j *Job) chooseStart() error {
	latest := j.restored
	if latest != nil {
		j.origin = latest.Origin
	}
	if j.config.from == "" {
		return nil
	}
	path, err := vfs.Path(j.config.from, source.Span{})
	if err != nil {
		return err
	}
	from, err := checkpoint.Load(j.options.Files, path)
	switch {
	case err != nil:
		return err
	case latest == nil:
		j.restored = from
	case latest.Name() != from.Name() && latest.Origin != from.Name():
		return source.Errorf(source.Span{}, "folder-not-empty", "%s holds a checkpoint that does not follow from %s", j.folder.Path(), j.config.from).
			WithHelp("leave out --from to go on from that checkpoint, or give an empty --checkpoint-dir;\n" +
				"output that was committed after the savepoint is then written again")
	}
	// So the same command, run again, resumes from the folder and not from the savepoint.
	j.origin = from.Name()
	return nil
}

func (j *Job) savepointParent() string { return cmp.Or(j.config.savepointDir, j.folder.Path()) }

func (j *Job) note(code source.Code, format string, args ...any) {
	d := source.Errorf(source.Span{}, code, format, args...)
	d.Severity = source.Note
	j.options.Warn(d)
}
