package vfs

import (
	"errors"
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
	// ahead has the outcome of the sync that runs beside the writes, and unsynced counts the bytes since that began.
	ahead    chan error
	unsynced int
}

// syncAheadBytes is how much is written before a sync starts, so that Sync has little left to wait for.
const syncAheadBytes = 8 << 20

func (a *appender) Write(data []byte) (n int, err error) {
	err = use(a.path, os.O_WRONLY|os.O_APPEND, 0, func(file *os.File) (err error) {
		n, err = file.Write(data)
		return err
	})
	if a.unsynced += n; err != nil || a.unsynced < syncAheadBytes || a.ahead != nil && len(a.ahead) == 0 {
		return n, err
	}
	err = a.awaitAhead()
	done := make(chan error, 1)
	go func() { done <- a.syncContent() }()
	a.ahead, a.unsynced = done, 0
	return n, err
}

// awaitAhead must not lose an error, since the system reports that only once.
func (a *appender) awaitAhead() (err error) {
	if a.ahead != nil {
		err, a.ahead = <-a.ahead, nil
	}
	return err
}

func (a *appender) syncContent() error { return use(a.path, os.O_WRONLY, 0, a.disk.sync) }

func (a *appender) Sync() error {
	a.unsynced = 0
	err := errors.Join(a.syncContent(), a.awaitAhead())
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
