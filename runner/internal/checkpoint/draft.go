package checkpoint

import (
	"fmt"
	"path/filepath"

	"github.com/fsqlc/fsqlc/vfs"
)

// Draft is a savepoint that is written from something other than a job's checkpoint. Its folder is none until Finish.
type Draft struct{ folder Folder }

// NewDraft takes a folder that is missing or empty.
func NewDraft(files vfs.FS, path string) (*Draft, error) {
	if entries, err := files.List(path); len(entries) > 0 {
		return nil, fmt.Errorf("%s is not empty", vfs.Location(path))
	} else if vfs.IgnoreMissing(err) != nil {
		return nil, err
	}
	return &Draft{Folder{files: files, path: path}}, files.MakeFolder(filepath.Join(path, runFolder), vfs.Private)
}

// NewLog returns an empty log for a node.
func (d *Draft) NewLog(node string) *Log { return d.folder.NewLog(node) }

// Finish writes the manifest, as the first of a job of its own.
func (d *Draft) Finish(m *Manifest) error {
	m.files, m.Job, m.Number = d.folder.files, NewIdentity(), 1
	return m.writeIn(d.folder.path)
}

// Discard removes what was written.
func (d *Draft) Discard() error {
	return d.folder.files.RemoveFolder(filepath.Join(d.folder.path, runFolder))
}
