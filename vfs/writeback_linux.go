package vfs

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback has the disk begin on some bytes, so that a later sync has little left to wait for. That sync reports any failure.
func startWriteback(file *os.File, from, to int64) {
	_ = unix.SyncFileRange(int(file.Fd()), from, to-from, unix.SYNC_FILE_RANGE_WRITE)
}
