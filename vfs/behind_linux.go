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

const stepBytes, cachedBytes = 4 << 20, 8 << 20

// writeBehind also returns what is to be called once the file is synced.
func writeBehind(file *os.File) (_ io.Writer, synced func()) {
	b := &behind{file: file}
	return b, func() { b.drop(0) }
}

func (b *behind) Write(data []byte) (int, error) {
	n, err := b.file.Write(data)
	if b.size += int64(n); err != nil || b.size-b.sent < stepBytes {
		return n, err
	}
	// This and drop are hints. Neither waits, and so neither takes an error that the sync has to report.
	_ = unix.SyncFileRange(int(b.file.Fd()), b.sent, b.size-b.sent, unix.SYNC_FILE_RANGE_WRITE)
	b.sent = b.size
	b.drop(cachedBytes)
	return n, nil
}

// drop takes all but the last bytes of a long file out of the page cache, as far as they are on the disk.
func (b *behind) drop(kept int64) {
	if b.size > cachedBytes {
		_ = unix.Fadvise(int(b.file.Fd()), 0, b.size-kept, unix.FADV_DONTNEED)
	}
}
