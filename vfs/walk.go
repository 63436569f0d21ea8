package vfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IsHidden reports whether readers of a table pass over a file or folder with this name.
func IsHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

// Walk visits a file, or each file under a folder that is not hidden, in the order of their names. It follows
// symbolic links, but not round a loop. An error from visit ends it.
func Walk(files FS, path string, visit func(path string, info fs.FileInfo) error) error {
	return Walker{Files: files, Hides: IsHidden}.Walk(path, visit)
}

// Walker is Walk with other rules.
type Walker struct {
	Files FS
	// Hides reports whether to pass over a name.
	Hides func(name string) bool
	// Dangling, if set, is told of each link that leads nowhere, which is otherwise an error.
	Dangling func(path string)
}

// Walk is like the function of that name.
func (w Walker) Walk(path string, visit func(path string, info fs.FileInfo) error) error {
	info, err := w.Files.Stat(path)
	if err != nil {
		return err
	}
	return w.walk(path, info, nil, visit)
}

func (w Walker) walk(path string, info fs.FileInfo, parents []fs.FileInfo, visit func(string, fs.FileInfo) error) error {
	if info.Mode().IsRegular() {
		return visit(path, info)
	}
	if !info.IsDir() {
		return &fs.PathError{Op: "read", Path: path, Err: errors.New("neither a regular file nor a folder")}
	}
	if slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
		return nil
	}
	entries, err := w.Files.List(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if w.Hides(entry.Name()) {
			continue
		}
		child := filepath.Join(path, entry.Name())
		childInfo, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue // It was moved away after the folder was read.
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			if childInfo, err = w.Files.Stat(child); w.Dangling != nil && errors.Is(err, fs.ErrNotExist) {
				w.Dangling(child)
				continue
			}
		}
		if err == nil {
			err = w.walk(child, childInfo, append(parents, info), visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// SameFile reports whether two descriptions are of one file on a disk, whatever its names. It is false for any other store.
func SameFile(a, b fs.FileInfo) bool { return os.SameFile(a, b) }
