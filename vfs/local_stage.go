package vfs

import (
	"fmt"
	"os"
	"path/filepath"
)

func (l local) Stage(hidden, _ string) (Appender, error) {
	if err := l.MakeFolder(filepath.Dir(hidden), Shared); err != nil {
		return nil, err
	}
	err := use(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, Shared.fileMode(), func(*os.File) error { return nil })
	return &appender{disk: l, path: hidden}, err
}

type appender struct {
	disk local
	path string
	// listed says that the file's name survives a power cut.
	listed bool
	// The disk has been asked to write the bytes up to started.
	size, started int64
}

const writebackBytes = 4 << 20

func (a *appender) Write(data []byte) (n int, err error) {
	err = use(a.path, os.O_WRONLY|os.O_APPEND, 0, func(file *os.File) (err error) {
		n, err = file.Write(data)
		if a.size += int64(n); a.size-a.started >= writebackBytes {
			startWriteback(file, a.started, a.size)
			a.started = a.size
		}
		return err
	})
	return n, err
}

func (a *appender) Sync() error {
	err := use(a.path, os.O_WRONLY, 0, a.disk.sync)
	if err == nil && !a.listed {
		err = a.disk.syncFoldersOf(a.path)
		a.listed = err == nil
	}
	return err
}

func (l local) Publish(files ...Staged) error {
	var published []string
	for _, file := range files {
		err := l.cutBack(file)
		if err == nil {
			err = os.Rename(file.Hidden, file.Final)
		}
		if IgnoreMissing(err) != nil {
			return err
		}
		// An earlier try may have renamed the file and not synced its folder.
		published = append(published, file.Final)
	}
	return l.syncFoldersOf(published...)
}

func (l local) cutBack(staged Staged) error {
	info, err := os.Stat(staged.Hidden)
	switch {
	case err != nil || info.Size() == staged.Size:
		return err
	case info.Size() < staged.Size:
		return fmt.Errorf("%s is shorter than the %d bytes that were written to it", staged.Hidden, staged.Size)
	}
	return use(staged.Hidden, os.O_WRONLY, 0, func(file *os.File) error {
		if err := file.Truncate(staged.Size); err != nil {
			return err
		}
		return l.sync(file)
	})
}
