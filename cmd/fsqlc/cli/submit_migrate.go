package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/tool/flinkstate"
	"github.com/fsqlc/fsqlc/vfs"
)

// reachSavepoints returns why this machine could not migrate the state to start from, or nil.
func (s *submission) reachSavepoints(ctx context.Context) error {
	switch {
	case s.replace == "" && s.from == "":
		return nil
	case s.replace == "":
		files, stopped, err := s.locate(s.from)
		if err == nil {
			_, err = savepoint.Open(files, stopped)
		}
		return err
	}
	// A folder of the same name proves nothing, so the gateway writes a file, which must show up here.
	location, err := s.cluster.MarkSavepointDir(ctx)
	if err != nil {
		return err
	}
	files, mark, err := s.locate(location)
	if err != nil {
		return err
	}
	if _, err := files.Stat(mark); err != nil {
		return fmt.Errorf("what the gateway writes to the folder of savepoints does not show up here: %w", err)
	}
	// The gateway's mark may belong to another user, and does no harm.
	_ = files.RemoveFolder(mark)
	return errors.Join(vfs.WriteFile(files, mark+"-answer", vfs.Shared, nil), files.Remove(mark+"-answer"))
}

// migrateState writes the savepoint for the new plan beside the old one, and returns where.
func (s *submission) migrateState(ctx context.Context) (string, error) {
	files, stopped, err := s.locate(s.from)
	if err != nil {
		return "", err
	}
	from, err := savepoint.Open(files, stopped)
	if err != nil {
		return "", err
	}
	old, err := flinkstate.Tie(from, flinkstate.Match{Plan: s.old.Plan, HasIDs: true})
	if err != nil {
		return "", err
	}
	now := time.Now()
	// The name does not start as the old one does, which would tie it to the old job's plan.
	parent, name := path.Split(strings.TrimSuffix(strings.TrimSuffix(s.from, savepoint.MetadataFile), "/"))
	location := parent + now.UTC().Format("migrated-20060102T150405-") + name
	folder, err := vfs.Path(location, source.Span{})
	if err == nil {
		err = old.Migrate(ctx, flinkstate.Target{Files: files, Folder: folder, Plan: s.job.Plan, Diff: s.diff, Now: now})
	}
	return location, err
}

// storedPlan returns the path of the plan that migrate left in the savepoint to start from, or "" where none is seen from here.
func (s *submission) storedPlan() (vfs.FS, string) {
	if s.replace != "" || s.from == "" {
		return nil, ""
	}
	files, stopped, err := s.locate(s.from)
	if err != nil {
		return nil, ""
	}
	stored := filepath.Join(strings.TrimSuffix(stopped, savepoint.MetadataFile), flinkstate.PlanFile)
	if _, err := files.Stat(stored); err != nil {
		return nil, ""
	}
	return files, stored
}
