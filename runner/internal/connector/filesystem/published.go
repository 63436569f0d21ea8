package filesystem

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/vfs"
)

// tagLength letters start the name of each run of one sink, so that it knows its own files among those of other jobs.
const tagLength = 8

func newRunName(identity string) string {
	sum := sha256.Sum256([]byte(identity))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:tagLength] + rand.Text()[:6])
}

// ownStamp returns the stamp of a file that this sink has published, in any run, and else 0.
func (s *fileSink) ownStamp(path string) (stamp int64) {
	if m := stampedName().FindStringSubmatch(filepath.Base(path)); m != nil && strings.Contains(m[0], "-"+s.run[:tagLength]) {
		stamp, _ = strconv.ParseInt(m[1], 10, 64)
	}
	return stamp
}

// checkNothingLater refuses a checkpoint after which the sink has published rows. It raises the stamp past
// all those files, so that the next checkpoint covers them.
func (s *fileSink) checkNothingLater(all []prepared, resumes bool) error {
	covered, named := int64(math.MaxInt64), map[string]preparedFile{}
	for _, p := range all {
		covered = min(covered, p.Stamp)
		for _, f := range p.Files {
			named[s.path(f.Final)] = f
		}
	}
	own, err := s.filesWhere(func(path string) bool { return s.ownStamp(path) > 0 })
	if err != nil {
		return err
	}
	var later string
	for path := range own {
		stamp := s.ownStamp(path)
		s.stamp.Store(max(s.stamp.Load(), stamp))
		f, isNamed := named[path]
		isLater := !isNamed && stamp > covered
		if f.Growing {
			info, err := s.files.Stat(path)
			if err != nil {
				return err
			}
			isLater = info.Size() > f.Size
		}
		if isLater {
			later = max(later, path)
		}
	}
	if later == "" || !resumes {
		return nil
	}
	return s.spec.RefuseOldCheckpoint(vfs.Location(later) + " has rows that were published after its checkpoint")
}
