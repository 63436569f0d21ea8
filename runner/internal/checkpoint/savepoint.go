package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/vfs"
)

func savepointPrefixOf(job string) string { return savepointPrefix + job[:min(6, len(job))] + "-" }

// CopyTo copies the checkpoint to a savepoint, a folder of its own under parent, and returns its path. The
// manifest is written last, so a folder that has none is not yet a savepoint.
func (m *Manifest) CopyTo(parent string) (string, error) {
	path := filepath.Join(parent, numbered(savepointPrefixOf(m.Job), m.Number, ""))
	if manifests, err := Manifests(m.files, path); vfs.IgnoreMissing(err) != nil {
		return "", err
	} else if len(manifests) > 0 {
		return "", fmt.Errorf("the savepoint %s is already there", path)
	}
	if err := m.files.MakeFolder(filepath.Join(path, runFolder), vfs.Private); err != nil {
		return "", err
	}
	for _, n := range m.Nodes {
		for _, run := range n.Runs {
			if err := m.files.Copy(filepath.Join(m.runFolder(), run.File), filepath.Join(path, runFolder, run.File)); err != nil {
				return "", err
			}
		}
	}
	copied := *m
	return path, copied.writeIn(path)
}

// isSavepoint takes a folder that cannot be listed for one, so that it is neither replaced nor swept up.
func isSavepoint(files vfs.FS, path string) bool {
	manifests, err := Manifests(files, path)
	return len(manifests) > 0 || vfs.IgnoreMissing(err) != nil
}

// isUnfinishedSavepoint reports whether a name in the folder is that of a savepoint which its job began and did not end.
func (f *Folder) isUnfinishedSavepoint(name string) bool {
	_, ours := numberIn(name, savepointPrefixOf(f.Job), "")
	return ours && !isSavepoint(f.files, filepath.Join(f.path, name))
}

// Stop returns the savepoint with which the job stopped at this checkpoint: itself, or its copy in the job's folder.
// After any other checkpoint, the sinks may have rows that only the runner could commit or take back.
func (m *Manifest) Stop() (*Manifest, error) {
	folder := filepath.Dir(m.Path)
	if _, err := m.files.Stat(filepath.Join(folder, identityFile)); errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err != nil {
		return nil, err
	} else if copied := filepath.Join(folder, numbered(savepointPrefixOf(m.Job), m.Number, "")); isSavepoint(m.files, copied) {
		return Load(m.files, copied)
	}
	return nil, source.Errorf(source.Span{}, "not-stopped", "%s is a checkpoint, and only a savepoint moves to Flink", vfs.Location(m.Path)).
		WithHelp("stop the job with Ctrl-C or SIGTERM, and give the savepoint that it names")
}
