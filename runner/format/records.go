package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/fsqlc/fsqlc/catalog/vec"
)

const (
	// chunkSize keeps a read buffer in a core's own cache from the read until the operators are done with it.
	chunkSize = 256 << 10
	// MaxRecordSize bounds the memory that a file without line breaks can take.
	MaxRecordSize = 128 << 20
)

// FileDecoder is a Decoder that looks at the head of a file before its records.
type FileDecoder interface {
	Decoder
	// StartFile gets the file's first bytes, up to some hundred thousand.
	StartFile(head []byte) (Framing, error)
}

// Framing says how a file falls into records.
type Framing struct {
	// Skip is the length of what comes before the first record.
	Skip int
	// RecordEnd returns the index of the line break that ends the first record in data, or -1.
	// Nil means that each line is a record, so that reading can start anywhere.
	RecordEnd func(data []byte) int
	// DecodeLines, if set, is tried before RecordEnd. It is Decode for lines in a row that it can tell to be whole and
	// sound records, up to a batch. Each line that starts before the limit has its line feed. It returns the first that it has left.
	DecodeLines func(start, limit int) (next int)
	// SkipLines, if set, is DecodeLines that only passes over any number of records, on the way to the start of a split.
	SkipLines func(start, limit int) (next int)
}

// ByteOrderMarkSize returns the length of the UTF-8 byte-order mark that starts text, or 0.
func ByteOrderMarkSize(text []byte) int {
	return len(text) - len(bytes.TrimPrefix(text, []byte("\uFEFF")))
}

// recordReader feeds a file's records to a Decoder, a chunk at a time.
type recordReader struct {
	decoder Decoder
	split   Split
	stream  io.Reader
	framing Framing
	// buffer[:filled] are the file's bytes from the offset base on; the next record starts at next.
	buffer                     []byte
	base                       int64
	next, filled, lastLineFeed int
	drained                    bool
	// readSize is how many bytes a fill takes, unless a record is longer.
	readSize int
}

func (r *recordReader) open(split Split) (err error) {
	if IsCompressed(split.Path) {
		split.End = math.MaxInt64
	}
	if r.decoder.Len() > 0 {
		r.decoder.Take() // These rows came before a problem in the last split.
	}
	*r = recordReader{decoder: r.decoder, buffer: r.buffer, split: split, readSize: chunkSize}
	if r.stream, err = split.Stream(); err != nil {
		return Locate(err, split.Path)
	}
	if err := r.fill(); err != nil {
		return err
	}
	if decoder, ok := r.decoder.(FileDecoder); ok {
		if r.framing, err = decoder.StartFile(r.buffer[:r.filled]); err != nil {
			return r.locate(err, r.framing.Skip)
		}
		r.next = r.framing.Skip
	}
	return r.skipTo(max(split.Start, split.Resume.Offset))
}

// skipTo moves to the first record that starts at or after an offset.
func (r *recordReader) skipTo(offset int64) error {
	resumes := offset == r.split.Resume.Offset
	if _, ok := r.stream.(io.Seeker); ok && offset > r.offset() && (resumes || r.framing.RecordEnd == nil) {
		from := offset
		if !resumes {
			from-- // The line that holds the byte before the split is another's.
		}
		r.seek(from)
	}
	for r.offset() < offset && !r.atEnd() {
		if limit := r.linesBefore(offset); r.framing.SkipLines != nil && r.next < limit {
			if r.next = r.framing.SkipLines(r.next, limit); r.offset() >= offset {
				break
			}
		}
		if end := r.recordEnd(); end >= 0 {
			r.next = min(end+1, r.filled)
		} else if err := r.fill(); err != nil {
			return err
		}
	}
	return nil
}

// seek empties the buffer, and has the next fill read from an offset of a file that is not compressed.
func (r *recordReader) seek(offset int64) {
	r.base, r.next, r.filled, r.lastLineFeed, r.drained = offset, 0, 0, 0, false
	r.stream = io.NewSectionReader(r.split.Content, offset, max(r.split.Content.Size()-offset, 0))
}

func (r *recordReader) offset() int64 { return r.base + int64(r.next) }

func (r *recordReader) remaining() int64 {
	return min(r.split.End, r.split.Content.Size()) - r.offset()
}

func (r *recordReader) atEnd() bool { return r.drained && r.next == r.filled }

func (r *recordReader) Position() Position { return Position{Offset: r.offset()} }

// recordEnd returns where the next record ends, or -1 if that lies beyond the buffer.
func (r *recordReader) recordEnd() int {
	var length int
	if data := r.buffer[r.next:r.filled]; r.framing.RecordEnd == nil {
		length = bytes.IndexByte(data, '\n')
	} else {
		length = r.framing.RecordEnd(data)
	}
	switch {
	case length >= 0:
		return r.next + length
	case r.drained:
		return r.filled
	}
	return -1
}

func (r *recordReader) Read() (*vec.Batch, error) {
	for {
		if at, problem := r.decodeBuffered(); problem != nil {
			return nil, r.locate(problem, at)
		}
		if r.decoder.Len() > 0 {
			return r.decoder.Take(), nil
		}
		if r.finished() {
			return nil, io.EOF
		}
		if err := r.fill(); err != nil {
			return nil, err
		}
	}
}

func (r *recordReader) finished() bool { return r.offset() >= r.split.End || r.atEnd() }

// linesBefore returns the limit of the buffer's whole lines that start before an offset.
func (r *recordReader) linesBefore(offset int64) int {
	return int(min(int64(r.lastLineFeed), offset-r.base))
}

// decodeBuffered decodes the buffer's records up to a batch of rows. With a problem, it returns where that record starts.
func (r *recordReader) decodeBuffered() (start int, problem error) {
	limit := r.linesBefore(r.split.End)
	for problem == nil && r.decoder.Len() < vec.BatchRows && !r.finished() {
		if start = r.next; r.framing.DecodeLines != nil && start < limit {
			if r.next = r.framing.DecodeLines(start, limit); r.decoder.Len() >= vec.BatchRows || r.finished() {
				break
			}
			start = r.next
		}
		end := r.recordEnd()
		if end < 0 {
			break
		}
		r.next = min(end+1, r.filled)
		problem = r.decoder.Decode(start, WithoutReturn(r.buffer, start, end))
	}
	return start, problem
}

// WithoutReturn returns where a line ends, less the carriage return before its line feed.
func WithoutReturn(buffer []byte, start, end int) int {
	if end > start && buffer[end-1] == '\r' {
		return end - 1
	}
	return end
}

// fill drops the records that were read, and reads on behind the partial one that is left.
func (r *recordReader) fill() error {
	left := r.buffer[r.next:r.filled]
	if len(left) >= MaxRecordSize {
		return r.locate(Problemf("the record is longer than %d MiB", MaxRecordSize>>20).
			WithHelp("look for a quote that is not closed, or put each row on a line of its own"), r.next)
	}
	size := max(r.readSize, min(2*len(left), MaxRecordSize))
	if len(r.buffer) < size+Padding {
		// The spare capacity is for the strings that the decoder rewrites.
		r.buffer = make([]byte, size+Padding, size+chunkSize+Padding)
	}
	r.base, r.next = r.offset(), 0
	n, err := readFull(r.stream, r.buffer[copy(r.buffer, left):size])
	r.filled, r.drained = len(left)+n, errors.Is(err, io.EOF)
	if err != nil && !r.drained {
		return Locate(err, r.split.Path)
	}
	r.lastLineFeed, r.buffer[r.filled] = bytes.LastIndexByte(r.buffer[:r.filled], '\n'), '\n'
	r.decoder.Load(r.buffer[:r.filled+Padding])
	return nil
}

// readFull differs from io.ReadFull in that io.ErrUnexpectedEOF only ever means a damaged archive.
func readFull(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	return n, err
}

// locate names the line of a place in the buffer. Lines are only counted once something is wrong.
func (r *recordReader) locate(problem error, at int) error {
	lines := lineCounter{}
	stream, err := r.split.Stream()
	if err == nil {
		_, err = io.CopyN(&lines, stream, r.base+int64(at))
	}
	if err != nil {
		return Locate(problem, r.split.Path)
	}
	return Locate(problem, fmt.Sprintf("%s:%d", r.split.Path, max(lines.feeds, lines.returns)+1))
}

type lineCounter struct{ feeds, returns int }

func (c *lineCounter) Write(data []byte) (int, error) {
	c.feeds += bytes.Count(data, []byte{'\n'})
	c.returns += bytes.Count(data, []byte{'\r'})
	return len(data), nil
}
