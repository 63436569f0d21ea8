package format

import (
	"compress/bzip2"
	"compress/zlib"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// Split is a part of a file: the records, or blocks of them, whose first byte lies from Start to just before End.
type Split struct {
	Path       string
	Content    *io.SectionReader
	Start, End int64
	// Resume is what an earlier reader of the split gave as its position, or zero.
	Resume Position
}

// Position is a place in a file. Its meaning is the format's, but it only ever grows.
type Position struct {
	Offset int64 `json:"offset,omitempty"`
	Rows   int64 `json:"rows,omitempty"`
}

// Before reports whether p comes before other.
func (p Position) Before(other Position) bool {
	return p.Offset < other.Offset || p.Offset == other.Offset && p.Rows < other.Rows
}

// FileReader reads a Split.
type FileReader interface {
	// Read returns some rows, valid until the next Read, or io.EOF.
	Read() (*vec.Batch, error)
	// Position returns the place after those rows.
	Position() Position
}

// ParallelFileOpener returns a function that opens splits one after another, for one goroutine. Its readers may keep
// so many cores busy, and their rows keep their order.
func (d Decoding) ParallelFileOpener(cores int) func(Split) (FileReader, error) {
	if d.OpenFile != nil {
		return d.OpenFile
	}
	alone, ahead := &recordReader{decoder: d.NewDecoder()}, &aheadReader{newDecoder: d.NewDecoder, cores: cores, waiting: make(chan *lane, mostLanes)}
	return func(split Split) (FileReader, error) {
		ahead.stop()
		if err := alone.open(split); err != nil || cores < 2 || d.Sequential || IsCompressed(split.Path) || alone.remaining() < leastToShare {
			return alone, err
		}
		return ahead, ahead.start(alone)
	}
}

// IsCompressed reports whether a file's name marks it as one compressed stream, which cannot be split.
func IsCompressed(path string) bool { return decompressor(path) != nil }

func decompressor(path string) func(io.Reader) (io.Reader, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".gz", ".gzip":
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case ".deflate":
		return func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) }
	case ".bz2":
		return func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
	case ".zst":
		return func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) }
	case ".xz":
		return func(io.Reader) (io.Reader, error) {
			return nil, source.Unsupportedf(source.Span{}, "xz compression (%s)", path).WithHelp("use gzip, zstd or bzip2")
		}
	}
	return nil
}

// Stream returns the file's bytes from its start, decompressed.
func (s Split) Stream() (io.Reader, error) {
	content := io.NewSectionReader(s.Content, 0, s.Content.Size())
	if decompress := decompressor(s.Path); decompress != nil && content.Size() > 0 {
		return decompress(content)
	}
	return content, nil
}
