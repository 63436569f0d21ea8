package vfs

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// Local returns the machine's own file system.
func Local() FS { return local{sync: (*os.File).Sync} }

type local struct {
	// sync is replaced by the test that learns what a power cut would leave.
	sync func(*os.File) error
}

const leftoverPrefix, leftoverSuffix = ".fsqlc-", ".partial"

// IsLeftover reports whether a name is that of a file which Put has not finished.
func IsLeftover(name string) bool {
	return strings.HasPrefix(name, leftoverPrefix) && strings.HasSuffix(name, leftoverSuffix)
}

func (a Access) folderMode() fs.FileMode {
	if a == Shared {
		return 0o777
	}
	return 0o700
}

func (a Access) fileMode() fs.FileMode { return a.folderMode() &^ 0o111 }

func (local) Open(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (local) Stat(path string) (fs.FileInfo, error)     { return os.Stat(path) }
func (local) List(folder string) ([]fs.DirEntry, error) { return os.ReadDir(folder) }
func (local) NativePath(path string) (string, error)    { return path, nil }
func (local) Confined() bool                            { return false }

func (l local) MakeFolder(path string, access Access) error {
	if _, _, onS3 := Object(path); onS3 {
		return &fs.PathError{Op: "mkdir", Path: Location(path), Err: errors.ErrUnsupported}
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil
	} else if err == nil {
		return &fs.PathError{Op: "mkdir", Path: path, Err: syscall.ENOTDIR}
	}
	if parent := filepath.Dir(filepath.Clean(path)); parent != path {
		if err := l.MakeFolder(parent, access); err != nil {
			return err
		}
	}
	if err := os.Mkdir(path, access.folderMode()); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return l.syncFoldersOf(path)
}

// syncFoldersOf makes it durable that paths exist, or that they do not.
func (l local) syncFoldersOf(paths ...string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows cannot sync a folder.
	}
	var folders []string
	for _, path := range paths {
		folders = append(folders, filepath.Dir(filepath.Clean(path)))
	}
	slices.Sort(folders)
	for _, path := range slices.Compact(folders) {
		if err := IgnoreMissing(use(path, os.O_RDONLY, 0, l.sync)); err != nil {
			return err
		}
	}
	return nil
}

// use has a file open during work.
func use(path string, flags int, mode fs.FileMode, work func(*os.File) error) error {
	file, err := os.OpenFile(path, flags, mode)
	if err != nil {
		return err
	}
	return cmp.Or(work(file), file.Close())
}

func (l local) Put(path string, access Access, fill func(io.Writer) error) error {
	partial := filepath.Join(filepath.Dir(path), leftoverPrefix+rand.Text()+leftoverSuffix)
	err := use(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, access.fileMode(), func(file *os.File) error {
		if replaced, err := os.Stat(path); err == nil && access == Shared {
			if err := file.Chmod(replaced.Mode().Perm()); err != nil {
				return err
			}
		}
		out, synced := writeBehind(file)
		if err := fill(out); err != nil {
			return err
		}
		defer synced()
		return l.sync(file)
	})
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err == nil {
		return l.syncFoldersOf(path)
	}
	_ = os.Remove(partial) // The first error says more.
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == partial {
		failure.Path = path
	}
	return err
}

func (l local) Copy(from, to string) error {
	if os.Link(from, to) == nil {
		return l.syncFoldersOf(to)
	}
	return use(from, os.O_RDONLY, 0, func(original *os.File) error {
		return l.Put(to, Private, func(w io.Writer) error {
			_, err := io.Copy(w, original)
			return err
		})
	})
}

func (l local) Remove(paths ...string) error {
	for _, path := range paths {
		if err := IgnoreMissing(os.Remove(path)); err != nil {
			return err
		}
	}
	return l.syncFoldersOf(paths...)
}

func (l local) RemoveFolder(path string) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return l.syncFoldersOf(path)
}

func (local) Lock(path string) (io.Closer, error) {
	lock := flock.New(path)
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, ErrLocked)
	}
	return lock, nil
}

func (local) Scratch(folder string) (ScratchFile, error) {
	file, err := os.CreateTemp(folder, "fsqlc-spill-*")
	if err != nil {
		return nil, err
	}
	// Without a name, the file goes away even if the process is killed.
	if os.Remove(file.Name()) != nil {
		return removedOnClose{file}, nil
	}
	return file, nil
}

// removedOnClose is for a system that cannot remove an open file.
type removedOnClose struct{ *os.File }

func (f removedOnClose) Close() error { return errors.Join(f.File.Close(), os.Remove(f.Name())) }

func (l local) TempFolder(parent string) (FS, string, error) {
	path, err := os.MkdirTemp(parent, "fsqlc-state-")
	return l, path, err
}
