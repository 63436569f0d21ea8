// Package filesystem is the connector 'filesystem': a table is a file, or a folder of files and partitions.
package filesystem

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/vfs"
)

// Factory returns the connector 'filesystem'.
func Factory() connector.Factory {
	return connector.Factory{Name: specs.Filesystem.Name, Spec: specs.Filesystem, Source: newSource, Sink: newSink}
}

// layout is where a table's files lie, and which columns they hold.
type layout struct {
	files vfs.FS
	root  string
	// partitionKeys are in folder order, and partitionColumns are their ordinals among the physical columns.
	partitionKeys    []string
	partitionColumns []int
	fileColumns      []int
	// nullFolder is the value in a folder's name that stands for NULL.
	nullFolder string
	// dangling is that of a vfs.Walker.
	dangling func(path string)
}

func readLayout(table *relplan.Table, options format.Options) layout {
	l := layout{
		files:         options.Files,
		root:          rootOf(options),
		partitionKeys: table.PartitionKeys,
		nullFolder:    specs.NullPartition.Get(options),
	}
	physical := table.Schema(relplan.Column.IsPhysical)
	for _, key := range l.partitionKeys {
		l.partitionColumns = append(l.partitionColumns, physical.Index(key))
	}
	for ordinal := range physical {
		if !slices.Contains(l.partitionColumns, ordinal) {
			l.fileColumns = append(l.fileColumns, ordinal)
		}
	}
	return l
}

func rootOf(options format.Options) string {
	path, _ := vfs.Path(specs.FilePath.Get(options), options.Span()) // The spec has refused any other file system.
	return filepath.Clean(path)
}

// fullPath is the path that Flink shows and matches, which has no scheme or bucket.
func fullPath(path string) string {
	if _, key, onS3 := vfs.Object(path); onS3 {
		return "/" + key
	}
	return filepath.ToSlash(vfs.Absolute(path))
}

// file is a data file that a listing found.
type file struct {
	path string
	fs.FileInfo
}

// list returns the visible files under a path in the order of their names.
func (l layout) list(path string) (found []file, err error) {
	err = vfs.Walker{Files: l.files, Hides: l.hides, Dangling: l.dangling}.Walk(path, func(path string, info fs.FileInfo) error {
		found = append(found, file{path, info})
		return nil
	})
	return found, err
}

// hides is false for the folder of a partition whose key starts as hidden names do.
func (l layout) hides(name string) bool {
	return vfs.IsHidden(name) && !slices.ContainsFunc(l.partitionKeys, func(key string) bool { return strings.HasPrefix(name, key+"=") })
}
