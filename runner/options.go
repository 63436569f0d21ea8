// Package runner runs a compiled plan on this machine.
package runner

import (
	"io"
	"os"
	"sync"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/connector/builtin"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/vfs"
)

// Options say how to run a plan. The zero value runs it with the built-in connectors and no checkpoints.
type Options struct {
	// Settings override those in the plan's nodes.
	Settings settings.Settings
	// Variables give the values of ${NAME} in table options. Environment, which is os.LookupEnv where nil,
	// gives the rest.
	Variables   map[string]string
	Environment func(name string) (string, bool)
	// Files holds all that the plan, its settings and these options name, and is vfs.Local() where nil.
	Files vfs.FS
	// Connectors is builtin.Registry() where nil.
	Connectors *connector.Registry
	// Functions, which are the built-in ones where nil, are for reading the plan in a checkpoint.
	Functions *function.Registry
	// Collect takes the rows of a bare query, one call at a time. It must not keep the batch.
	Collect func(batch *connector.Batch) error
	// Stdout and Stderr are for the print connector, and are the process's own where nil.
	Stdout, Stderr io.Writer
	// Warn takes the warnings and notes of the job, one call at a time.
	Warn func(*source.Diagnostic)
	// LateRows takes each row that is dropped for being late, as a line of JSON.
	LateRows io.Writer

	// CheckpointDir is where the job keeps checkpoints, and resumes from.
	CheckpointDir string
	// DefaultCheckpointRoot is where an endless job with an external sink makes a checkpoint folder
	// when it is given none. If this is empty too, such a job commits its sinks but cannot resume.
	DefaultCheckpointRoot string
	// JobIndexes are folders in which such a job notes where that is, so that it resumes from any working directory.
	JobIndexes []string
	// Witnesses is a folder in which sinks note their last commit, so that an old copy of a checkpoint folder is known as that.
	Witnesses string
	// Script is the absolute path of the file that the job comes from, if any. It tells apart jobs whose sinks have one name.
	Script string
	// EarlierJobs counts the jobs that the same script has run before. Each gets a folder of its own.
	EarlierJobs int
	// EarlierFolders are where those keep their checkpoints, as their reports say.
	EarlierFolders []string
	// ScriptJobs counts all the jobs of the script. Where there are several, none runs anew before Job.EndScript.
	ScriptJobs int
	// From is a savepoint or checkpoint to start from.
	From string
	// Stop, once closed, ends the job at a barrier, with a savepoint if it keeps checkpoints.
	Stop <-chan struct{}
	// Started, if set, is called once the job's tables are open, and learns whether Stop would give a savepoint.
	Started func(savepoints bool)

	// Clock gives processing time, and is the machine's where nil.
	Clock Clock
	// BatchRows is the number of rows at which a batch goes out, where it is not 0. No result depends on it.
	BatchRows int
}

// withDefaults also makes the writers and callbacks safe for the job's goroutines.
func (o Options) withDefaults() Options {
	if o.Connectors == nil {
		registry := builtin.Registry()
		o.Connectors = &registry
	}
	if o.Files == nil {
		o.Files = vfs.Local()
	}
	if o.Clock == nil {
		o.Clock = operator.SystemClock{}
	}
	o.Stdout, o.Stderr = newLockedWriter(o.Stdout, os.Stdout), newLockedWriter(o.Stderr, os.Stderr)
	if o.LateRows != nil {
		o.LateRows = &lockedWriter{to: o.LateRows}
	}
	var mutex sync.Mutex
	warn := o.Warn
	o.Warn = func(d *source.Diagnostic) {
		if warn != nil {
			mutex.Lock()
			defer mutex.Unlock()
			warn(d)
		}
	}
	return o
}

func (o Options) batchRows() int {
	if o.BatchRows > 0 {
		return o.BatchRows
	}
	return vec.BatchRows
}

type lockedWriter struct {
	mutex sync.Mutex
	to    io.Writer
}

func newLockedWriter(to, byDefault io.Writer) io.Writer {
	if to == nil {
		to = byDefault
	}
	return &lockedWriter{to: to}
}

func (w *lockedWriter) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.to.Write(data)
}
