package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/internal/tool/manifest"
	"github.com/fsqlc/fsqlc/internal/tool/project"
)

// revision is a commit of the working directory's repository, checked out in a folder of its own.
type revision struct {
	commit string
	// top is the top folder of the repository.
	top       string
	temporary string
}

func git(ctx context.Context, environment []string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Env = append(os.Environ(), environment...)
	output, err := command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git: %s", strings.TrimSpace(string(failure.Stderr)))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

func (r *revision) checkOut(ctx context.Context, a Against) (err error) {
	if r.top, err = git(ctx, nil, "rev-parse", "--show-toplevel"); err != nil {
		return err
	}
	if r.commit, err = git(ctx, nil, "rev-parse", "--verify", "--end-of-options", a.Ref+"^{commit}"); err != nil {
		return fmt.Errorf("there is no commit %s here; a shallow clone has to fetch it first", a.Ref)
	}
	if a.MergeBase {
		if base, err := git(ctx, nil, "merge-base", r.commit, "HEAD"); err == nil {
			r.commit = base
		} else {
			a.Notef("This clone has no merge base of %s and HEAD, so the comparison is with %[1]s itself.", a.Ref)
		}
	}
	// An index of our own leaves the user's as it is.
	environment := []string{"GIT_INDEX_FILE=" + filepath.Join(r.temporary, "index"), "GIT_LFS_SKIP_SMUDGE=1"}
	if _, err := git(ctx, environment, "-C", r.top, "read-tree", r.commit); err != nil {
		return err
	}
	_, err = git(ctx, environment, "-C", r.top, "checkout-index", "--all", "--prefix="+r.old(".")+"/")
	// The mark bounds the revision's workspace, and the search for its fsqlc.yaml.
	return cmp.Or(err, os.MkdirAll(r.old(".git"), 0o777))
}

// old returns where the revision has a file that is named from the top of the repository.
func (r *revision) old(name string) string { return filepath.Join(r.temporary, "tree", name) }

// here returns the path, from the working directory, of a file that is named from the top of the repository.
func (r *revision) here(name string) string {
	folder, _ := r.name(".")
	path, _ := filepath.Rel(folder, name) // Both are relative.
	return path
}

// nameInEither is name for a path in the working tree or in the revision.
func (r *revision) nameInEither(path string) string {
	name, err := filepath.Rel(r.old("."), path)
	if err != nil || !filepath.IsLocal(name) {
		name, _ = r.name(path)
	}
	return filepath.ToSlash(name)
}

// name returns a path's name from the top of the repository, or false where it lies outside.
func (r *revision) name(path string) (string, bool) {
	if real, err := filepath.EvalSymlinks(project.Absolute(path)); err == nil {
		path = real
	}
	name, err := filepath.Rel(r.top, project.Absolute(path))
	return name, err == nil && filepath.IsLocal(name)
}

// mayBePlan goes by the name, which is that of JSON or of a manifest.
func mayBePlan(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".json") || manifest.HasName(path)
}

func mayBePlans(files []string) (found []string) {
	for _, file := range files {
		if mayBePlan(file) {
			found = append(found, file)
		}
	}
	return found
}

func isManifest(path string) bool {
	file, err := fsqlc.ReadFile(path)
	return err == nil && manifest.Is(file)
}

// files lists those under a folder that is named from the top, as they are now and as they were.
func (r *revision) files(ctx context.Context, folder string) ([]string, error) {
	listed, err := git(ctx, nil, "-C", r.top, "--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard",
		"--with-tree="+r.commit, "--", folder)
	return strings.Split(listed, "\x00"), err
}

// jobFiles lists the scripts under each path, or its plans where it has none, as they are now and as they were.
func (r *revision) jobFiles(ctx context.Context, paths []string) ([]string, error) {
	var names []string
	for _, path := range paths {
		name, ok := r.name(path)
		if !ok {
			return nil, fmt.Errorf("%s is not in the repository", path)
		}
		files, err := r.files(ctx, name)
		if err != nil {
			return nil, err
		}
		jobs := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !project.SuggestsSQL(file) || mayBePlan(file) })
		if len(jobs) == 0 {
			jobs = slices.DeleteFunc(mayBePlans(files), func(file string) bool {
				return manifest.HasName(file) && !isManifest(r.here(file)) && !isManifest(r.old(file))
			})
		}
		if len(jobs) == 0 {
			return nil, fmt.Errorf("the repository has no script or plan at %s", path)
		}
		names = append(names, jobs...)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// changes returns the files that differ from the revision's, and the old name of each script that Git takes to have moved.
// Plans are too alike for that.
func (r *revision) changes(ctx context.Context) (changed map[string]bool, renamed map[string]string, err error) {
	tracked, trackedErr := git(ctx, nil, "-C", r.top, "diff", "-z", "--name-only", "--no-renames", r.commit, "--")
	untracked, untrackedErr := git(ctx, nil, "-C", r.top, "ls-files", "-z", "--others", "--exclude-standard")
	moves, movesErr := git(ctx, nil, "-C", r.top, "diff", "-z", "--name-status", "--find-renames", "--diff-filter=R", r.commit, "--")
	changed, renamed = map[string]bool{}, map[string]string{}
	for _, name := range strings.FieldsFunc(tracked+untracked, func(r rune) bool { return r == 0 }) {
		changed[name] = true
	}
	for fields := strings.Split(moves, "\x00"); len(fields) >= 3; fields = fields[3:] {
		if !mayBePlan(fields[2]) {
			renamed[fields[2]] = fields[1]
		}
	}
	return changed, renamed, cmp.Or(trackedErr, untrackedErr, movesErr)
}

// configThen returns the configuration with the catalogs that the repository holds as they were.
func (r *revision) configThen(config fsqlc.Config) (fsqlc.Config, error) {
	catalogs := config.Catalogs
	config.Catalogs = nil
	for _, file := range catalogs {
		if name, ok := r.name(file.Name); ok {
			if old, err := fsqlc.ReadFile(r.old(name)); err == nil {
				file = old
			} else if !errors.Is(err, fs.ErrNotExist) {
				return config, err
			}
		}
		config.Catalogs = append(config.Catalogs, file)
	}
	return config, nil
}
