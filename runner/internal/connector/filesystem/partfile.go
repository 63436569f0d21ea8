package filesystem

import (
	"time"

	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/vfs"
)

// flushSize is how many bytes a file gathers for one write.
const flushSize = 256 << 10

// partFile is a staged file in progress.
type partFile struct {
	preparedFile
	folder string
	staged vfs.Appender
	buffer []byte
	// bulk writes the content of a format whose rows are not lines.
	bulk    format.FileWriter
	written time.Time
	// waiting are its rows in the batch that is being written.
	waiting []int32

	inCheckpoint bool
}

func (f *partFile) Write(data []byte) (int, error) {
	return len(data), f.setBuffer(append(f.buffer, data...))
}

// setBuffer takes the buffer back after something was appended to it.
func (f *partFile) setBuffer(buffer []byte) error {
	f.Size += int64(len(buffer) - len(f.buffer))
	if f.buffer = buffer; len(buffer) < flushSize {
		return nil
	}
	return f.flush(false)
}

// flush writes the buffer out. With durably, all of the file and its name survive a power cut.
func (f *partFile) flush(durably bool) error {
	if len(f.buffer) > 0 {
		_, err := f.staged.Write(f.buffer)
		if f.buffer = f.buffer[:0]; err != nil {
			return err
		}
	}
	if durably {
		return f.staged.Sync()
	}
	return nil
}
