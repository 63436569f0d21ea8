package filesystem

import (
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/vfs"
)

// freshFiles are those of a listing that are new or changed, by what a renamed file keeps.
type freshFiles struct {
	all    []file
	byTime map[int64][]file
	// byStart has each under every part of its path that ends before a dot, a dash or an underscore in its name.
	byStart map[string][]file
}

func indexFresh(files []file) freshFiles {
	fresh := freshFiles{files, map[int64][]file{}, map[string][]file{}}
	for _, f := range files {
		fresh.byTime[f.ModTime().UnixNano()] = append(fresh.byTime[f.ModTime().UnixNano()], f)
		for end := len(f.path) - len(filepath.Base(f.path)); end < len(f.path); end++ {
			if strings.IndexByte(".-_", f.path[end]) >= 0 {
				fresh.byStart[f.path[:end]] = append(fresh.byStart[f.path[:end]], f)
			}
		}
	}
	return fresh
}

// movedFrom returns the files that may be one which was read, going by their time or their inode.
func (fresh freshFiles) movedFrom(read *piece) []file {
	found := slices.DeleteFunc(slices.Clone(fresh.byTime[read.Modified]), func(f file) bool {
		return f.Size() != read.Size && format.IsCompressed(f.path) == format.IsCompressed(read.Path)
	})
	if len(found) > 0 || read.listed == nil {
		return found
	}
	return slices.DeleteFunc(slices.Clone(fresh.all), func(f file) bool { return f.Size() <= read.Size || !vfs.SameFile(read.listed, f.FileInfo) })
}

// rotatedFrom returns the files that are named as the rotation of a log names its copy: app.log.1 and app.log.gz
// or, where app.log has begun anew, app-2024.log.
func (fresh freshFiles) rotatedFrom(path string, begunAnew bool) []file {
	if begunAnew {
		path = strings.TrimSuffix(path, filepath.Ext(path))
	}
	return fresh.byStart[path]
}

var rotationSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\.\d+|-\d{8,})$`) })

// mayBeRotating reports whether a new file is named as the copy of a log, which is truncated once that is complete.
func (s *fileSource) mayBeRotating(f file) bool {
	return s.known[f.path] == nil && s.known[rotationSuffix().ReplaceAllString(f.path, "")] != nil
}

// followRenames finds, among the files that are new or changed, those that were read under a name which has lost them.
func (s *fileSource) followRenames(files []file, present map[string]bool) error {
	left, atPath := map[string]pieces{}, map[string]file{}
	for path, all := range s.known {
		if !present[path] && !all.inHand() {
			left[path] = all
		}
	}
	for _, f := range files {
		if all := s.known[f.path]; all != nil {
			left[f.path], atPath[f.path] = all, f
		}
	}
	if len(left) == 0 {
		return nil
	}
	fresh, taken := indexFresh(files), map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(left)) {
		all := left[path]
		candidates := fresh.movedFrom(all[0])
		rotated := slices.DeleteFunc(slices.Clone(fresh.rotatedFrom(path, present[path])), func(f file) bool { return f.path == path })
		if len(rotated) > 0 && present[path] {
			// A file that has only grown has no copy to go on in.
			if stays, err := s.startsAs(atPath[path], all); vfs.IgnoreMissing(err) != nil {
				return err
			} else if stays {
				rotated = nil
			}
		}
		for _, f := range append(candidates, rotated...) {
			if f.path == path || taken[f.path] {
				continue
			}
			if same, err := s.startsAs(f, all); vfs.IgnoreMissing(err) != nil {
				return err
			} else if same {
				if err := s.rename(all, f); vfs.IgnoreMissing(err) != nil {
					return err
				}
				taken[f.path] = true
				break
			}
		}
	}
	return nil
}

// startsAs reports whether a file has what was read of another, as far as a quick look can tell.
func (s *fileSource) startsAs(f file, all pieces) (bool, error) {
	i := slices.IndexFunc(all, func(p *piece) bool { return p.Read.Length > 0 })
	if i < 0 || !maps.Equal(partitionValues(filepath.Dir(f.path)), partitionValues(filepath.Dir(all[0].Path))) {
		return false, nil
	}
	content, err := s.files.Open(f.path)
	if err != nil {
		return false, err
	}
	defer content.Close()
	switch read := all[i]; {
	case s.isPlain(f.path):
		return read.Read.isAt(content, read.readFrom(), false)
	case !s.isPlain(read.Path):
		return read.Read.isAt(content, 0, false)
	default:
		return len(all) == 1 && unpacksTo(format.Split{Path: f.path, Content: io.NewSectionReader(content, 0, f.Size())}, read.Read), nil
	}
}

// unpacksTo reports whether a compressed file starts with the text that was read. One that is damaged does not.
func unpacksTo(packed format.Split, read fingerprint) bool {
	var sum checksum
	text, err := packed.Stream()
	if err == nil {
		_, err = io.CopyN(&sum, text, read.Length)
	}
	return err == nil && uint32(sum) == read.Whole
}

// rename moves pieces to a file that starts as theirs did. Where that is a compressed copy, reading goes on in its text.
func (s *fileSource) rename(all pieces, to file) error {
	from := all[0].Path
	if s.isPlain(from) && !s.isPlain(to.path) {
		content, err := s.files.Open(to.path)
		if err != nil {
			return err
		}
		defer content.Close()
		ends, err := checksumOfEnds(content, 0, to.Size())
		if err != nil {
			return err
		}
		p := all[0]
		p.Size, p.Modified, p.Done, p.listed = to.Size(), to.ModTime().UnixNano(), false, nil
		p.Read = fingerprint{Length: to.Size(), Ends: ends}
	}
	if s.known[from] != nil && s.known[from][0] == all[0] {
		delete(s.known, from)
	}
	for _, p := range all {
		p.Path = to.path
	}
	s.known[to.path] = all
	return nil
}
