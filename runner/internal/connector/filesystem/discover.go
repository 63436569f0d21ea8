package filesystem

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/vfs"
)

const (
	// minPieceSize keeps small files whole.
	minPieceSize = 4 << 20
	// settleTime is how long a monitored file whose end may be cut off must stay as it is.
	settleTime = 5 * time.Second

	codeChanged source.Code = "input-changed"
)

// unsettled is a monitored file that may still be being written.
type unsettled struct {
	size  int64
	since time.Time
	grows bool
}

func (s *fileSource) listSelected() ([]file, error) {
	files, err := s.list(s.root)
	files = slices.DeleteFunc(files, func(f file) bool { return !s.selects(f.path) })
	for start, end := 0, 0; start < len(files); start = end {
		// Where the result depends on the order, that of writing holds across partitions too.
		across := s.decoding.Changelog || s.spec.Table.Watermark != nil
		for end < len(files) && (across || filepath.Dir(files[end].path) == filepath.Dir(files[start].path)) {
			end++
		}
		orderPartFiles(files[start:end])
	}
	return files, err
}

// discover deals out what is new, each piece to the reader with the least to read. The deal does not
// depend on timing, since lateness depends on which files a reader gets.
func (s *fileSource) discover() error {
	s.listed = time.Now()
	files, err := s.listSelected()
	// On S3 a folder is gone once its last file is.
	if (s.running || s.resumed && !s.Bounded()) && errors.Is(err, fs.ErrNotExist) {
		s.warnOfMissingFolder.Do(func() { s.spec.WarnOf(s.spec.Table, codeChanged, err.Error(), "the job waits for it to come back") })
		return nil
	} else if err != nil {
		return err
	}
	if err := s.accountForMissing(files); err != nil {
		return err
	}
	var total int64
	for _, f := range files {
		total += f.Size()
	}
	blocked := false
	for _, f := range files {
		if s.known[f.path].inHand() {
			continue
		}
		waits, err := s.take(f, total, blocked)
		if err != nil && (s.Bounded() || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
		blocked = blocked || waits && s.inOrder
	}
	return nil
}

// inHand reports whether a reader of this run has yet to end the file.
func (all pieces) inHand() bool { return all != nil && all[0].listed != nil && !all.done() }

// take deals out what is unread of a file, and reports whether later files should wait for its end.
func (s *fileSource) take(f file, total int64, blocked bool) (waits bool, err error) {
	all := s.known[f.path]
	if all != nil && all.done() && all.untouched(f) {
		_, err := s.follow(all, f)
		return false, err
	}
	size := f.Size()
	if !s.Bounded() {
		// A file that was just emptied may be about to get what it had, and more.
		if all != nil && all.done() && size == 0 && (s.listed.Sub(f.ModTime()) < settleTime || s.isBeingWritten(f)) {
			return false, nil
		}
		if size, waits, err = s.readableSize(f); err != nil {
			return false, err
		}
	}
	if (blocked || size == 0 && f.Size() > 0) && (all == nil || all.done()) {
		return waits, nil
	}
	if all != nil {
		if all, err = s.goOn(all, f); err != nil {
			return false, err
		}
	}
	if all == nil {
		all = s.cut(f, total)
	}
	if last := all[len(all)-1]; len(all) == 1 && s.isPlain(f.path) {
		last.Size = max(size, last.Position.Offset)
	}
	s.known[f.path] = all
	s.deal(all, f)
	return waits, nil
}

// goOn returns the pieces of a file that was begun, or nil where it is to be read as a new one.
func (s *fileSource) goOn(all pieces, f file) (pieces, error) {
	if all[0].Size == 0 {
		return nil, nil
	}
	switch found, err := s.follow(all, f); {
	case err != nil || found == intact:
		return all, err
	case found == readTooSoon:
		return nil, s.refuse(f.path+" was read while it was still being written, so its last row was cut off", "reads all of the file again",
			"write files under a name that starts with . or _, and rename them when they are complete")
	case !s.Bounded() && all.done():
		s.spec.WarnOf(s.spec.Table, codeChanged, f.path+" was replaced, and is read as a new file", "the rows of the earlier file stay in the output")
		return nil, nil
	}
	return nil, s.refuse(f.path+" has changed in the part that was already read", "reads all of the file again",
		"put back what it held, or start afresh with an empty --checkpoint-dir and an empty output")
}

// refuse fails the job, unless the user has accepted what going on does.
func (s *fileSource) refuse(problem, otherwise, remedy string) error {
	return s.spec.Refuse(s.spec.Table, codeChanged, problem, remedy, otherwise)
}

func (s *fileSource) deal(all pieces, f file) {
	for _, p := range all {
		// Readers pass a barrier one by one, so a piece that went to another could be missing from a checkpoint.
		stays := p.begun && s.running
		if p.listed = f.FileInfo; p.Done {
			continue
		}
		if !stays {
			p.reader = slices.Index(s.loads, slices.Min(s.loads))
		}
		s.queues[p.reader] = append(s.queues[p.reader], p)
		s.loads[p.reader] += p.Size/p.Pieces + 1
	}
}

// cut returns a new file's pieces. A file is cut where it is well over one reader's share, and cannot grow.
func (s *fileSource) cut(f file, total int64) pieces {
	whole, readers := progress{Path: f.path, Size: f.Size(), Pieces: 1, Modified: f.ModTime().UnixNano()}, int64(len(s.loads))
	if s.spec.AnyOrder && s.Bounded() && !format.IsCompressed(f.path) && f.Size() > total/readers*9/8 {
		whole.Pieces = max(1, min(readers, f.Size()/minPieceSize))
	}
	return newPieces(whole)
}

// readableSize returns how much of a monitored file is known to be whole records, and whether the rest is soon to follow.
func (s *fileSource) readableSize(f file) (size int64, waits bool, err error) {
	seen, before := s.unsettled[f.path]
	if !before || seen.size != f.Size() {
		seen = unsettled{size: f.Size(), since: s.listed, grows: before}
	}
	isStill := max(s.listed.Sub(f.ModTime()), s.listed.Sub(seen.since)) >= settleTime
	if f.Size() == 0 || isStill && !s.isBeingWritten(f) {
		size = f.Size()
	} else if s.isPlain(f.path) && !s.mayBeRotating(f) {
		size, err = s.endOfLastLine(f)
	}
	if s.unsettled[f.path] = seen; size == f.Size() {
		delete(s.unsettled, f.path)
	}
	return size, size < f.Size() && !seen.grows && !isStill, err
}

func (s *fileSource) endOfLastLine(f file) (int64, error) {
	const window = 64 << 10
	content, err := s.files.Open(f.path)
	if err != nil {
		return 0, err
	}
	defer content.Close()
	start := max(f.Size()-window, 0)
	tail, err := bytesAt(content, start, f.Size()-start)
	if end := bytes.LastIndexByte(tail, '\n'); end >= 0 {
		return start + int64(end) + 1, err
	}
	return 0, err
}

// accountForMissing follows the files that were renamed, and forgets those that were read and deleted.
func (s *fileSource) accountForMissing(files []file) error {
	present := make(map[string]bool, len(files))
	var fresh []file
	for _, f := range files {
		if present[f.path] = true; s.known[f.path] == nil || !s.known[f.path].inHand() && !s.known[f.path].untouched(f) {
			fresh = append(fresh, f)
		}
	}
	maps.DeleteFunc(s.unsettled, func(path string, _ unsettled) bool { return !present[path] })
	if err := s.followRenames(fresh, present); err != nil {
		return err
	}
	for path, all := range s.known {
		switch {
		case present[path] || all.inHand() || !s.selects(path):
			continue
		case !all.done():
			err := s.refuse(path+" was partly read at the checkpoint, and is gone", "goes on without the rest of its rows", "put the file back")
			if err != nil {
				return err
			}
		default:
			s.gone.add(all[0].progress)
		}
		delete(s.known, path)
	}
	return s.recognizeReturned(fresh)
}

// Changed implements connector.Comparer.
func (s *fileSource) Changed(snapshots [][]byte) (changed, known bool, err error) {
	read, _, err := decodeFiles(snapshots)
	if err != nil {
		return false, false, connector.Failure(s.spec.Table, err)
	}
	files, err := s.listSelected()
	if err != nil {
		// Input that was cleared away is no reason to run again.
		return false, false, connector.Failure(s.spec.Table, vfs.IgnoreMissing(err))
	}
	known = true
	for _, f := range files {
		switch all := read[f.path]; {
		case all == nil && (s.limit != nil || len(s.spec.Wanted) > 0):
			known = false
		case all == nil || !all.untouched(f):
			return true, true, nil
		}
	}
	return false, known, nil
}
