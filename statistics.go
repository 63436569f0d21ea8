package fsqlc

import (
	"cmp"
	"errors"
	"io/fs"
	"math"

	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/vfs"
)

// WithFileSizes returns a view of the session that orders the joins of a batch job by the sizes of its
// tables' files, where the catalog has no row count. Exec and Query use it. Statements that either loads
// change both. It is for jobs that run here: a plan to be stored should depend on no data.
func (s *Session) WithFileSizes() *Session {
	return &Session{Session: s.WithStatistics(s.rowsInFiles), config: s.config, plugins: s.plugins}
}

// rowsInFiles rounds its estimate to a power of two, so that a plan does not change with each row that a table gains.
func (s *Session) rowsInFiles(table *relplan.Table) int64 {
	traits := table.SourceTraits()
	sizes, ok := sizesOfFiles(s.Files(), traits.Path)
	if !ok {
		return 0
	}
	rowBytes := float64(props.RowBytes(table.Schema(relplan.Column.IsPhysical))) * cmp.Or(traits.RowSize, 1)
	if rows := s.countRows(table, sizes.largest, sizes.largestBytes); rows > 0 {
		rowBytes = float64(sizes.largestBytes) / float64(rows)
	}
	return int64(math.Exp2(math.Round(math.Log2(max(float64(sizes.bytes)/rowBytes, 1)))))
}

// countRows returns those of one of a table's files, or 0 where its format cannot tell. The job reports a file that it cannot read.
func (s *Session) countRows(table *relplan.Table, path string, size int64) int64 {
	count := withPlugins(nil, s.plugins).Formats.Find(table.Options["format"]).CountRows
	if count == nil || size == 0 {
		return 0
	}
	file, err := s.Files().Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	rows, _ := count(file, size)
	return rows
}

type fileSizes struct {
	bytes, largestBytes int64
	largest             string
}

func sizesOfFiles(files vfs.FS, path string) (sizes fileSizes, ok bool) {
	// This bounds the time spent on a table of very many files, which is then large anyway.
	const mostFiles = 10_000
	if path == "" {
		return sizes, false
	}
	count := 0
	err := vfs.Walk(files, path, func(path string, info fs.FileInfo) error {
		if count++; count > mostFiles {
			return errors.New("too many files")
		}
		if sizes.bytes += info.Size(); info.Size() > sizes.largestBytes {
			sizes.largest, sizes.largestBytes = path, info.Size()
		}
		return nil
	})
	return sizes, err == nil
}
