package filesystem

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/vfs"
)

// location spells a file as Flink does, with the scheme that the table has.
func (s *fileSource) location(path string) string {
	if bucket, key, onS3 := vfs.Object(path); onS3 {
		scheme, _, _ := strings.Cut(s.spec.Table.Options[specs.FilePath.Name], ":")
		return scheme + "://" + bucket + "/" + key
	}
	return "file:" + fullPath(path)
}

// ExportPosition implements handover.Source. Flink knows a file by its name alone, and reads it once.
func (s *fileSource) ExportPosition(snapshots [][]byte) (exported handover.Position, err error) {
	if s.known, s.gone, err = decodeFiles(snapshots); err != nil {
		return exported, err
	}
	files, err := s.listSelected()
	if err == nil {
		err = s.accountForMissing(files)
	}
	if err != nil {
		return exported, connector.Failure(s.spec.Table, err)
	}
	for _, f := range files {
		all := s.known[f.path]
		if all != nil && !all.untouched(f) {
			if all, err = s.goOn(all, f); err != nil {
				return exported, connector.Failure(s.spec.Table, err)
			}
		}
		switch {
		case !slices.ContainsFunc(all, func(p *piece) bool { return p.Done || p.Position != format.Position{} }):
			if s.Bounded() {
				exported.Unread = append(exported.Unread, handover.File{Location: s.location(f.path), Size: f.Size(), Modified: f.ModTime()})
			}
		case !all.done() || all[0].Size != f.Size():
			return exported, handover.PartlyRead(vfs.Location(f.path))
		case !s.Bounded():
			exported.Read = append(exported.Read, s.location(f.path))
		}
	}
	return exported, nil
}

// ImportPosition implements handover.Source.
func (s *fileSource) ImportPosition(from handover.Position) ([]byte, error) {
	named := slices.Clone(from.Read)
	for _, f := range from.Unread {
		named = append(named, f.Location)
	}
	isNamed, root := map[string]bool{}, vfs.Absolute(s.root)
	for _, location := range named {
		path, err := vfs.Path(location, source.Span{})
		if path = vfs.Absolute(path); err != nil || path != root && !strings.HasPrefix(path, strings.TrimSuffix(root, "/")+"/") {
			return nil, connector.Failure(s.spec.Table, fmt.Errorf("the savepoint has its file %s, which does not lie in %s", location, root))
		}
		isNamed[path] = true
	}
	files, err := s.listSelected()
	s.known = map[string]pieces{}
	for _, f := range files {
		if err == nil && isNamed[vfs.Absolute(f.path)] != s.Bounded() {
			err = s.countAsRead(f)
		}
	}
	if err != nil {
		return nil, connector.Failure(s.spec.Table, err)
	}
	return s.snapshot(0)
}

// Pending implements handover.Sink. A stop completes every file, but for those of an INSERT OVERWRITE.
func (s *fileSink) Pending(encoded [][]byte) error {
	all, err := decodePrepared(encoded)
	if err != nil {
		return err
	} else if s.holdsBack(all) {
		return errors.New("an INSERT OVERWRITE that has not ended")
	}
	for _, p := range all {
		folders := slices.Collect(maps.Keys(p.Waiting))
		for _, f := range p.Files {
			folders = append(folders, filepath.Dir(f.Final))
		}
		for _, folder := range folders {
			if _, err := s.files.Stat(filepath.Join(s.root, folder, s.partitions.marker)); s.partitions.marker != "" && err != nil {
				return handover.UnmarkedPartitions()
			}
		}
	}
	return nil
}
