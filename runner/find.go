package runner

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/internal/checkpoint"
	"github.com/fsqlc/fsqlc/vfs"
)

// findFolder returns the folder that the job's name leads to, unless the job has checkpoints only elsewhere.
func (j *Job) findFolder(named string) (string, error) {
	if found, _ := checkpoint.Manifests(j.options.Files, named); len(found) > 0 && !j.isTaken(named) {
		return named, nil
	}
	folder, err := j.findInIndexes()
	if folder == "" && err == nil && !j.interim {
		folder, err = j.findByTables()
	}
	if folder != "" || err != nil {
		return folder, err
	}
	for j.isTaken(named) {
		named += "-new"
	}
	return named, nil
}

func (j *Job) isTaken(folder string) bool {
	return slices.ContainsFunc(j.options.EarlierFolders, func(taken string) bool {
		path, err := vfs.Path(taken, source.Span{})
		return err == nil && taken != "" && vfs.Absolute(path) == vfs.Absolute(folder)
	})
}

// findInIndexes returns "" where the job has not run from another directory.
func (j *Job) findInIndexes() (string, error) {
	for _, entry := range j.indexEntries() {
		// An index is only an aid, and may be missing or another user's.
		if folder, err := vfs.ReadFile(j.options.Files, entry); err == nil && !j.isTaken(string(folder)) {
			if found, err := checkpoint.Manifests(j.options.Files, string(folder)); vfs.IgnoreMissing(err) != nil {
				return "", fmt.Errorf("the job has run before from another directory, and its checkpoints cannot be read: %w", err)
			} else if len(found) > 0 {
				return string(folder), nil
			}
		}
	}
	return "", nil
}

func (j *Job) indexEntries() (paths []string) {
	for _, index := range j.options.JobIndexes {
		if j.indexed != "" {
			paths = append(paths, filepath.Join(index, j.indexed))
		}
	}
	return paths
}

// enterInIndexes lets a run from another directory find the job's folder. An index that cannot be written is passed over.
func (j *Job) enterInIndexes() {
	for _, entry := range j.indexEntries() {
		if j.options.Files.MakeFolder(filepath.Dir(entry), vfs.Shared) == nil {
			_ = vfs.WriteFile(j.options.Files, entry, vfs.Shared, []byte(vfs.Absolute(j.folderPath)))
		}
	}
}

// findByTables returns the folder of an unfinished job of the same script that reads and writes some of the same
// places, or "". That is this job before its sinks were renamed or added to, or before it moved in its script.
func (j *Job) findByTables() (best string, _ error) {
	folders := []string{j.folderRoot}
	if j.config.jobName == "" {
		var err error
		if folders, err = j.subfolders(filepath.Dir(j.folderRoot), ""); err != nil {
			return "", err
		}
	}
	for _, folder := range folders {
		later, err := j.subfolders(folder, laterJobPrefix)
		if err != nil {
			return "", err
		}
		folders = append(folders, later...)
	}
	bestLikeness := 0.0
	for _, folder := range slices.DeleteFunc(folders, j.isTaken) {
		latest, err := checkpoint.Load(j.options.Files, folder)
		if connector.IsPassing(err) {
			return "", err
		} else if err != nil || latest.Finished || latest.Script != j.options.Script {
			continue
		}
		if likeness := shared(latest.Sources, j.launched.Sources) * shared(latest.Sinks, j.launched.Sinks); likeness > bestLikeness {
			best, bestLikeness = folder, likeness
		}
	}
	return best, nil
}

// subfolders passes over a folder that is missing or another user's.
func (j *Job) subfolders(parent, prefix string) (folders []string, _ error) {
	entries, err := j.options.Files.List(parent)
	if connector.IsPassing(err) {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			folders = append(folders, filepath.Join(parent, entry.Name()))
		}
	}
	return folders, nil
}

// shared returns 1 for equal sets, and 0 for those with nothing in common.
func shared(a, b []string) float64 {
	common := len(slices.DeleteFunc(slices.Clone(a), func(item string) bool { return !slices.Contains(b, item) }))
	return float64(common) / float64(max(len(a)+len(b)-common, 1))
}
