package checkpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/vfs"
)

// Folder is a checkpoint folder that one run has to itself.
type Folder struct {
	files vfs.FS
	path  string
	lock  io.Closer
	// Job is the folder's identity: the same for every run in it, and for no other folder.
	Job string
	// Latest is the newest checkpoint, or nil.
	Latest *Manifest
	// AwaitTurn is that of an operator.Scheduler.
	AwaitTurn func(who string)

	retain int
	// kept are the checkpoints in the folder, the oldest first.
	kept []*Manifest
	// reached are the markers of how far the folder has come.
	reached []string

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
	started atomic.Int64
}

// NewIdentity returns a random name for a job.
func NewIdentity() string { return strings.ToLower(rand.Text()[:12]) }

// Open locks a folder, making it if need be, and reads its latest checkpoint. The folder keeps the last
// retain checkpoints.
func Open(files vfs.FS, path string, retain int) (*Folder, error) {
	f := &Folder{files: files, path: filepath.Clean(path), retain: retain, AwaitTurn: func(string) {}}
	f.ctx, f.cancel = context.WithCancel(context.Background())
	if err := f.open(); err != nil {
		if source.DiagnosticsOf(err) == nil {
			err = fmt.Errorf("cannot use the checkpoint folder %s: %w", vfs.Location(path), err)
		}
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Folder) open() error {
	if err := f.files.MakeFolder(filepath.Join(f.path, runFolder), vfs.Private); err != nil {
		return err
	}
	var err error
	if f.lock, err = f.files.Lock(filepath.Join(f.path, lockFile)); errors.Is(err, vfs.ErrLocked) {
		return source.Errorf(source.Span{}, "folder-in-use", "another run is using the checkpoint folder %s", vfs.Location(f.path)).
			WithHelp("stop that run, or give this one a --checkpoint-dir of its own")
	} else if err != nil {
		return err
	}
	if f.Latest, err = latest(f.files, f.path); err != nil {
		return err
	}
	if err := f.readIdentity(); err != nil {
		return err
	}
	return f.sweep()
}

func (f *Folder) readIdentity() error {
	if f.Latest != nil {
		f.Job = f.Latest.Job
		return nil
	}
	path := filepath.Join(f.path, identityFile)
	text, err := vfs.ReadFile(f.files, path)
	if errors.Is(err, fs.ErrNotExist) {
		f.Job = NewIdentity()
		return vfs.WriteFile(f.files, path, vfs.Private, []byte(f.Job+"\n"))
	}
	f.Job = strings.TrimSpace(string(text))
	if err == nil && (f.Job == "" || strings.Trim(f.Job, "abcdefghijklmnopqrstuvwxyz0123456789") != "") {
		return damaged(path, "it does not hold the name of a job")
	}
	return err
}

// sweep removes what a run that died has left half made.
func (f *Folder) sweep() error {
	paths, err := Manifests(f.files, f.path)
	if err != nil {
		return err
	}
	for _, path := range paths {
		// Read again, the latest could fail, and its runs would be swept up.
		m := f.Latest
		if path != m.Path {
			m, err = ReadManifest(f.files, path)
		}
		if connector.IsPassing(err) {
			return err
		} else if err != nil {
			// Nothing restores from a damaged older checkpoint, and it is the first to be retired.
			m, err = &Manifest{Path: path}, nil
		}
		f.kept = append(f.kept, m)
	}
	reached, err := numbers(f.files, f.path, reachedPrefix, "")
	if err != nil {
		return err
	}
	for _, number := range reached {
		f.reached = append(f.reached, f.markerPath(number))
	}
	live := f.liveRuns()
	return errors.Join(
		f.removeWhere(filepath.Join(f.path, runFolder), func(name string) bool { return strings.HasSuffix(name, runSuffix) && !live[name] }),
		f.removeWhere(f.path, func(name string) bool {
			ours := strings.HasPrefix(name, manifestPrefix) || strings.HasPrefix(name, savepointPrefix)
			return name == scratchFolder || f.isUnfinishedSavepoint(name) || ours && strings.HasSuffix(name, partialSuffix)
		}))
}

func (f *Folder) removeWhere(folder string, stale func(name string) bool) error {
	entries, err := f.files.List(folder)
	if err != nil {
		return err
	}
	var paths []string
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); !vfs.IsLeftover(entry.Name()) && !stale(entry.Name()) {
			continue
		} else if !entry.IsDir() {
			paths = append(paths, path)
		} else if err := f.files.RemoveFolder(path); err != nil {
			return err
		}
	}
	return f.files.Remove(paths...)
}

func (f *Folder) markerPath(number int64) string {
	return filepath.Join(f.path, numbered(reachedPrefix, number, ""))
}

func (f *Folder) liveRuns() map[string]bool {
	live := map[string]bool{}
	for _, m := range f.kept {
		for _, n := range m.Nodes {
			for _, run := range n.Runs {
				live[run.File] = true
			}
		}
	}
	return live
}

// EndScript marks the folder of a job whose whole script has finished.
func EndScript(files vfs.FS, folder string) error {
	return vfs.WriteFile(files, filepath.Join(folder, scriptEndFile), vfs.Private, nil)
}

// ScriptEnded reports whether EndScript was called since the latest checkpoint.
func (f *Folder) ScriptEnded() bool {
	_, err := f.files.Stat(filepath.Join(f.path, scriptEndFile))
	return err == nil
}

// Path returns where the folder is.
func (f *Folder) Path() string { return f.path }

func (f *Folder) runPath(run Run) string { return filepath.Join(f.path, runFolder, run.File) }

// holds reports whether a checkpoint is the folder's own latest, as Open read it.
func (f *Folder) holds(m *Manifest) bool { return m == f.Latest }

func (f *Folder) background(work func(ctx context.Context, who string)) {
	who := fmt.Sprint("writer ", f.started.Add(1))
	f.workers.Go(func() {
		f.AwaitTurn(who)
		work(f.ctx, who)
	})
}

// Save makes a checkpoint durable. It fills in the manifest's Job, Number and Path.
func (f *Folder) Save(m *Manifest) error {
	m.files, m.Job, m.Number = f.files, f.Job, 1
	if f.Latest != nil {
		m.Number = f.Latest.Number + 1
	}
	if f.Latest != nil && f.Latest.Finished {
		if err := f.files.Remove(filepath.Join(f.path, scriptEndFile)); err != nil {
			return err
		}
	}
	if err := m.writeIn(f.path); err != nil {
		return err
	}
	f.Latest, f.kept = m, append(f.kept, m)
	return nil
}

// Tidy follows a Save. It marks how far the folder has come, and removes the checkpoints that are no longer kept.
func (f *Folder) Tidy() error {
	marker := f.markerPath(f.Latest.Number)
	if err := vfs.WriteFile(f.files, marker, vfs.Private, nil); err != nil {
		return err
	}
	stale, before := slices.DeleteFunc(f.reached, func(path string) bool { return path == marker }), f.liveRuns()
	for f.reached = []string{marker}; len(f.kept) > f.retain; f.kept = f.kept[1:] {
		stale = append(stale, f.kept[0].Path)
	}
	live := f.liveRuns()
	for _, file := range slices.Sorted(maps.Keys(before)) {
		if !live[file] {
			stale = append(stale, f.runPath(Run{File: file}))
		}
	}
	return f.files.Remove(stale...)
}

// Close stops the merges that are under way, and unlocks the folder.
func (f *Folder) Close() error {
	f.cancel()
	f.workers.Wait()
	if f.lock == nil {
		return nil
	}
	return f.lock.Close()
}
