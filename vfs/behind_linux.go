package vfs

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// behind sends a long file to the disk as it grows, and drops it from the page cache. So the sync at its end is
// short, and a checkpoint does not push out of memory what is in use.
type behind struct {
	file *os.File
	// The bytes up to sent are on their way.
	sent, size int64
}

func writeBehind(file *os.File) io.Writer { return &behind{file: file} }

func (b *behind) Write(data []byte) (int, error) {
	const step, cached = 4 << 20, 32 << 20
	n, err := b.file.Write(data)
	if b.size += int64(n); err != nil || b.size-b.sent < step {
		return n, err
	}
	// Both are hints. Neither waits, and so neither takes an error that the sync has to report.
	_ = unix.SyncFileRange(int(b.file.Fd()), b.sent, b.size-b.sent, unix.SYNC_FILE_RANGE_WRITE)
	if b.sent = b.size; b.size > cached {
		_ = unix.Fadvise(int(b.file.Fd()), 0, b.size-cached, unix.FADV_DONTNEED)
	}
	return n, nil
}
