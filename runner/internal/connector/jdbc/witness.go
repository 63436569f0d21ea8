package jdbc

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/fsqlc/fsqlc/vfs"
)

// tellWitness notes the checkpoint up to which the table has rows, for which the database has no place.
// The witness is only an aid, and may be on a disk that cannot be written.
func (s *appendSink) tellWitness() {
	if s.journal != nil && s.journal.Witness != "" && s.options.Files.MakeFolder(filepath.Dir(s.journal.Witness), vfs.Private) == nil {
		_ = vfs.WriteFile(s.options.Files, s.journal.Witness, vfs.Private, strconv.AppendInt(nil, s.last, 10))
	}
}

// askWitness refuses a checkpoint after which the sink has committed, unless the table has been emptied since.
func (s *appendSink) askWitness(ctx context.Context, restored [][]byte) error {
	if s.journal.Witness == "" {
		return nil
	}
	text, _ := vfs.ReadFile(s.options.Files, s.journal.Witness)
	reached, _ := strconv.ParseInt(string(text), 10, 64)
	if reached <= s.last {
		return nil
	}
	if s.spec.ResumesInFolder(restored) {
		holds, err := s.holdsAtLeast(ctx, 1)
		if s.isPassing(err) {
			return s.failure(err)
		}
		if holds || err != nil {
			if err := s.spec.RefuseOldCheckpoint(fmt.Sprintf("it ends at checkpoint %d, and %s has got the rows of checkpoint %d", s.last, s.name, reached)); err != nil {
				return err
			}
		}
	}
	s.tellWitness()
	return nil
}
