package filesystem

import (
	"errors"
	"io"
	"sync"

	"github.com/fsqlc/fsqlc/runner/internal/crc32c"
)

// fingerprint tells whether a file still holds the Length bytes that were read of a piece.
type fingerprint struct {
	Length int64 `json:"length"`
	// Ends is the CRC-32C of their first and last sampleBytes, and Whole that of all. Only a plain text file has Whole.
	Ends  uint32 `json:"ends"`
	Whole uint32 `json:"whole,omitempty"`
}

const sampleBytes = 4 << 10

// checksum is a CRC that goes on with what is written to it.
type checksum uint32

func (c *checksum) Write(data []byte) (int, error) {
	*c = checksum(crc32c.Update(uint32(*c), data))
	return len(data), nil
}

func (c *checksum) add(content io.ReaderAt, start, length int64) error {
	const bufferBytes = 1 << 20
	_, err := io.CopyBuffer(c, io.NewSectionReader(content, start, length), make([]byte, max(min(length, bufferBytes), 1)))
	return err
}

func checksumOfEnds(content io.ReaderAt, start, length int64) (uint32, error) {
	var sum checksum
	head := min(length, sampleBytes)
	tail := min(length-head, sampleBytes)
	err := errors.Join(sum.add(content, start, head), sum.add(content, start+length-tail, tail))
	return uint32(sum), err
}

// isAt reports whether the bytes lie at an offset. Without thoroughly, it looks only at their ends.
func (f fingerprint) isAt(content io.ReaderAt, start int64, thoroughly bool) (bool, error) {
	if ends, err := checksumOfEnds(content, start, f.Length); err != nil || ends != f.Ends || !thoroughly {
		return ends == f.Ends, err
	}
	var sum checksum
	err := sum.add(content, start, f.Length)
	return uint32(sum) == f.Whole, err
}

// summingReader sums a file's bytes as a format reads them, so that a checkpoint need not read them again.
type summingReader struct {
	io.ReaderAt
	mutex sync.Mutex
	// marks ascend. The format reads ahead of its position, and the first mark is never past that.
	marks []mark
}

type mark struct {
	offset int64
	sum    checksum
}

func (r *summingReader) ReadAt(data []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(data, offset)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if last := r.marks[len(r.marks)-1]; offset <= last.offset && last.offset < offset+int64(n) {
		_, _ = last.sum.Write(data[last.offset-offset : n])
		r.marks = append(r.marks, mark{offset + int64(n), last.sum})
	}
	return n, err
}

// markBefore returns the last mark that is not past a position, and drops those before it.
func (r *summingReader) markBefore(position int64) mark {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for len(r.marks) > 1 && r.marks[1].offset <= position {
		r.marks = r.marks[1:]
	}
	return r.marks[0]
}

func (r *summingReader) sumUpTo(position int64) (uint32, error) {
	from := r.markBefore(position)
	err := from.sum.add(r.ReaderAt, from.offset, position-from.offset)
	return uint32(from.sum), err
}
