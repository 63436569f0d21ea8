package checkpoint

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/vfs"
)

// The names in a folder.
const (
	lockFile        = "lock"
	identityFile    = "job"
	scriptEndFile   = "script-ended"
	runFolder       = "runs"
	runSuffix       = ".run"
	manifestPrefix  = "checkpoint-"
	manifestSuffix  = ".json"
	reachedPrefix   = "reached-"
	savepointPrefix = "savepoint-"
	// The first release kept its state on disk in scratchFolder, and marked with partialSuffix what it had not finished.
	scratchFolder = "pebble-scratch"
	partialSuffix = ".partial"
)

func numbered(prefix string, number int64, suffix string) string {
	return fmt.Sprintf("%s%08d%s", prefix, number, suffix)
}

// numberIn is the reverse of numbered.
func numberIn(name, prefix, suffix string) (int64, bool) {
	number, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimPrefix(name, prefix), suffix), 10, 64)
	return number, err == nil && name == numbered(prefix, number, suffix)
}

// numbers returns, ascending, the numbers in the names of a folder that have a prefix and a suffix.
func numbers(files vfs.FS, folder, prefix, suffix string) ([]int64, error) {
	entries, err := files.List(folder)
	var found []int64
	for _, entry := range entries {
		if number, ok := numberIn(entry.Name(), prefix, suffix); ok {
			found = append(found, number)
		}
	}
	slices.Sort(found)
	return found, err
}

// Manifests returns the paths of the checkpoints in a folder or a savepoint, the oldest first.
func Manifests(files vfs.FS, folder string) ([]string, error) {
	found, err := numbers(files, folder, manifestPrefix, manifestSuffix)
	var paths []string
	for _, number := range found {
		paths = append(paths, filepath.Join(folder, numbered(manifestPrefix, number, manifestSuffix)))
	}
	return paths, err
}

// Savepoints returns the paths of the savepoints in a folder.
func Savepoints(files vfs.FS, folder string) ([]string, error) {
	entries, err := files.List(folder)
	var paths []string
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(folder, entry.Name())
		if entry.IsDir() && strings.HasPrefix(name, savepointPrefix) && !strings.HasSuffix(name, partialSuffix) && isSavepoint(files, path) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// Load reads the checkpoint at a path: a manifest, a savepoint, or the latest of a folder.
func Load(files vfs.FS, path string) (*Manifest, error) {
	info, err := files.Stat(path)
	if _, _, onS3 := vfs.Object(path); source.DiagnosticsOf(err) != nil || onS3 && vfs.IgnoreMissing(err) != nil {
		return nil, err
	}
	if err == nil && !info.IsDir() {
		return ReadManifest(files, path)
	}
	if err == nil {
		if m, err := latest(files, path); m != nil || err != nil {
			return m, err
		}
	}
	return nil, source.Errorf(source.Span{}, "no-checkpoint", "there is no savepoint or checkpoint at %s", vfs.Location(path)).
		WithHelp("`fsqlc state DIR` lists those in a folder; `fsqlc migrate --for runner` converts a savepoint that Flink took")
}

// latest returns the newest checkpoint of a folder, or nil where it never had one.
func latest(files vfs.FS, folder string) (*Manifest, error) {
	taken, err := numbers(files, folder, manifestPrefix, manifestSuffix)
	if err != nil {
		return nil, err
	}
	reached, err := numbers(files, folder, reachedPrefix, "")
	if err != nil || len(taken)+len(reached) == 0 {
		return nil, err
	}
	// The marker shows where the newest manifest has gone missing.
	return ReadManifest(files, filepath.Join(folder, numbered(manifestPrefix, slices.Max(append(taken, reached...)), manifestSuffix)))
}
